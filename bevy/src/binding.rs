//! Finds a character's joints among the entities below it, and lets go of them when they are gone.

use bevy_animation::{AnimatedBy, AnimationTargetId};
use bevy_ecs::{entity::EntityHashSet, prelude::*, system::SystemParam};
use bevy_mesh::{Mesh3d, skinning::SkinnedMesh};
use bevy_transform::prelude::*;
use bevy_world_serialization::WorldAssetRoot;
use ik::Joint;

use crate::{
    IkCharacter, IkState,
    clips::Clips,
    rig::{Rigs, Skins},
    spaces::to_ik,
};

/// An animated entity's transform as it was spawned, since a character may be given IK in the middle of a clip.
#[derive(Component)]
pub struct RestPose(Transform);

/// A character that could not be used. It is tried again if this joint goes, as when its asset is reloaded.
#[derive(Component)]
pub struct Unusable(Entity);

/// A character's skeleton, as entities.
pub struct Found {
    /// The entity whose space is model space.
    pub model: Entity,
    /// Each comes after its parent.
    pub entities: Vec<Entity>,
    pub joints: Vec<Joint>,
    pub targets: Vec<Option<AnimationTargetId>>,
    /// The entities that draw it.
    pub meshes: Vec<Entity>,
    /// The one that has its `AnimationPlayer`.
    pub player: Option<Entity>,
}

type Node = (
    &'static Name,
    &'static Transform,
    Option<&'static RestPose>,
    Option<&'static AnimationTargetId>,
);

#[derive(SystemParam)]
pub struct Hierarchy<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    parents: Query<'w, 's, &'static ChildOf>,
    nodes: Query<'w, 's, Node, Without<Mesh3d>>,
    meshes: Query<'w, 's, Option<&'static SkinnedMesh>, With<Mesh3d>>,
    unnamed: Query<'w, 's, &'static Transform>,
    scenes: Query<'w, 's, (), With<WorldAssetRoot>>,
    animated: Query<'w, 's, &'static AnimatedBy>,
}

impl Hierarchy<'_, '_> {
    /// `None` until it has joints.
    fn find(&self, character: Entity) -> Option<Found> {
        let below = |top| self.children.iter_descendants_depth_first(top);
        let is_loading = |it| self.scenes.contains(it) && !self.children.contains(it);
        if below(character).any(is_loading) {
            return None;
        }
        // Its largest skin is its body's, where others may be a prop's.
        let skins = below(character).filter_map(|it| self.meshes.get(it).ok()?);
        let skin =
            skins.max_by_key(|it| it.joints.len()).map(|it| &it.joints[..]).unwrap_or_default();
        let is_animated = |&it: &Entity| self.animated.contains(it);
        let first = skin.first().copied().or_else(|| below(character).find(is_animated));
        let first = first.or_else(|| below(character).find(|&it| self.nodes.contains(it)))?;
        let model = self
            .parents
            .iter_ancestors(first)
            .find(|&it| it == character || self.scenes.contains(it))?;

        // A skin may leave out the joints that only mark a toe's tip, or that carry others. A node that holds a mesh is no joint.
        let is_holder = |it| {
            self.children.get(it).is_ok_and(|all| all.iter().all(|it| self.meshes.contains(it)))
        };
        let skins = below(model)
            .filter_map(|it| self.meshes.get(it).ok()?)
            .flat_map(|it| it.joints.iter().copied());
        let others = below(model).filter(|it| {
            (skin.is_empty() || is_animated(it)) && self.nodes.contains(*it) && !is_holder(*it)
        });
        let lineage = |it| {
            [it].into_iter().chain(self.parents.iter_ancestors(it)).take_while(|&it| it != model)
        };
        let wanted: EntityHashSet = skins.chain(others).flat_map(lineage).collect();

        let entities: Vec<_> = below(model).filter(|it| wanted.contains(it)).collect();
        let mut found = Found {
            meshes: below(model).filter(|&it| self.meshes.contains(it)).collect(),
            player: entities.iter().find_map(|&it| Some(self.animated.get(it).ok()?.0)),
            joints: Vec::new(),
            targets: Vec::new(),
            entities,
            model,
        };
        for (index, &entity) in found.entities.iter().enumerate() {
            let parent = self.parents.get(entity).ok()?.parent();
            let parent = found.entities[..index].iter().rposition(|&it| it == parent);
            let (name, local, rest, target) = match self.nodes.get(entity) {
                Ok((name, local, rest, target)) => (name.as_str(), *local, rest, target),
                Err(_) => ("", self.unnamed.get(entity).copied().unwrap_or_default(), None, None),
            };
            found.joints.push(Joint::new(name, parent, to_ik(rest.map_or(&local, |it| &it.0))));
            found.targets.push(target.copied());
        }
        (!found.entities.is_empty()).then_some(found)
    }
}

pub fn note_rest_poses(
    mut commands: Commands,
    new: Query<(Entity, &Transform), Added<AnimationTargetId>>,
) {
    for (entity, &local) in &new {
        commands.entity(entity).try_insert_if_new(RestPose(local));
    }
}

type Unbound = (Without<IkState>, Without<Unusable>);

pub fn bind(
    mut commands: Commands,
    characters: Query<(Entity, &IkCharacter, Option<&Name>), Unbound>,
    hierarchy: Hierarchy,
    (skins, clips): (Skins, Clips),
    mut rigs: ResMut<Rigs>,
) {
    for (entity, character, name) in &characters {
        let Some(found) = hierarchy.find(entity) else { continue };
        let name = name.map_or_else(|| entity.to_string(), |it| format!("{it} ({entity})"));
        match rigs.get(&found, character, &skins, &clips) {
            Ok(rig) => _ = commands.entity(entity).try_insert(IkState::new(name, rig, found)),
            Err(why) => {
                log::warn!("{name} gets no IK: {why}");
                commands.entity(entity).try_insert(Unusable(found.entities[0]));
            }
        }
    }
}

/// Forgets the skeletons whose joints are gone, and gives a character that has lost its [`IkCharacter`] its animated pose.
pub fn unbind(
    mut commands: Commands,
    bound: Query<(Entity, &IkState, Has<IkCharacter>)>,
    unusable: Query<(Entity, &Unusable)>,
    mut locals: Query<&mut Transform>,
) {
    for (entity, state, _) in
        bound.iter().filter(|(_, state, is_wanted)| !is_wanted || state.is_broken)
    {
        state.poses.restore(&mut locals);
        commands.entity(entity).try_remove::<IkState>();
    }
    for (entity, _) in unusable.iter().filter(|(_, it)| !locals.contains(it.0)) {
        commands.entity(entity).try_remove::<Unusable>();
    }
}
