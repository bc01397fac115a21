//! Finds a character's joints among the entities below it, and lets go of them when they are gone.

use bevy_animation::{AnimatedBy, AnimationTargetId, graph::AnimationGraphHandle};
use bevy_ecs::{entity::EntityHashSet, prelude::*, system::SystemParam};
use bevy_mesh::{Mesh3d, skinning::SkinnedMesh};
use bevy_transform::prelude::*;
use bevy_world_serialization::{
    WorldAssetRoot, WorldInstance, WorldInstanceReady, WorldInstanceSpawner,
};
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
    /// Whether it was spawned in this frame, so that no one has seen it without IK.
    pub is_new: bool,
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
    locals: Query<'w, 's, Ref<'static, Transform>>,
    spawner: Option<Res<'w, WorldInstanceSpawner>>,
    scenes: Query<'w, 's, Option<&'static WorldInstance>, With<WorldAssetRoot>>,
    animated: Query<'w, 's, &'static AnimatedBy>,
}

impl Hierarchy<'_, '_> {
    /// What is below an entity, each after its parent, without the scenes of props.
    fn below(&self, top: Entity) -> Vec<Entity> {
        let (mut all, mut waiting) = (Vec::new(), vec![top]);
        while let Some(entity) = waiting.pop() {
            all.extend((entity != top).then_some(entity));
            let children = self.children.get(entity).into_iter().flatten().copied();
            waiting.extend(children.rev().filter(|&it| !self.scenes.contains(it)));
        }
        all
    }

    /// The entity whose space its skeleton is in: the loaded scene that has the most joints, or with no scene, itself.
    fn model(&self, character: Entity) -> Option<Entity> {
        let all = [character].into_iter().chain(self.children.iter_descendants(character));
        let mut scenes = all.filter_map(|it| Some((it, self.scenes.get(it).ok()?))).peekable();
        if scenes.peek().is_none() {
            return Some(character);
        }
        let is_ready = |it: &WorldInstance| {
            self.spawner.as_ref().is_some_and(|spawner| spawner.instance_is_ready(**it))
        };
        let ready = scenes.filter(|it| it.1.is_some_and(is_ready)).map(|it| it.0);
        ready.max_by_key(|&it| self.below(it).iter().filter(|&&it| self.nodes.contains(it)).count())
    }

    /// `None` until it has joints.
    fn find(&self, character: Entity) -> Option<Found> {
        let model = self.model(character)?;
        let all = self.below(model);
        let skinned: Vec<_> = all
            .iter()
            .filter_map(|&it| self.meshes.get(it).ok()?)
            .flat_map(|it| it.joints.iter().copied())
            .collect();
        // A skin may leave out the joints that only mark a toe's tip, or that carry others. A node that holds a mesh is no joint.
        let is_holder = |it| {
            self.children.get(it).is_ok_and(|all| all.iter().all(|it| self.meshes.contains(it)))
        };
        let others = all.iter().filter(|&&it| {
            (skinned.is_empty() || self.animated.contains(it))
                && self.nodes.contains(it)
                && !is_holder(it)
        });
        let lineage = |&it| {
            [it].into_iter().chain(self.parents.iter_ancestors(it)).take_while(|&it| it != model)
        };
        let wanted: EntityHashSet = skinned.iter().chain(others).flat_map(lineage).collect();

        let entities: Vec<_> = all.iter().copied().filter(|it| wanted.contains(it)).collect();
        let mut found = Found {
            meshes: all.iter().copied().filter(|&it| self.meshes.contains(it)).collect(),
            is_new: self.locals.get(*entities.first()?).is_ok_and(|it| it.is_added()),
            player: skinned
                .iter()
                .chain(&entities)
                .find_map(|&it| Some(self.animated.get(it).ok()?.0)),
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
                Err(_) => {
                    ("", self.locals.get(entity).map(|it| *it).unwrap_or_default(), None, None)
                }
            };
            found.joints.push(Joint::new(name, parent, to_ik(rest.map_or(&local, |it| &it.0))));
            found.targets.push(target.copied());
        }
        Some(found)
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

/// A character below which something has come that may show another skeleton or another body.
#[derive(Component)]
pub struct Doubtful;

type Characters<'w, 's> = Query<'w, 's, (), With<IkCharacter>>;

fn mark(entity: Entity, mut commands: Commands, parents: Query<&ChildOf>, characters: Characters) {
    for character in [entity]
        .into_iter()
        .chain(parents.iter_ancestors(entity))
        .filter(|&it| characters.contains(it))
    {
        commands.entity(character).try_insert(Doubtful);
    }
}

pub fn on_scene(
    ready: On<WorldInstanceReady>,
    commands: Commands,
    parents: Query<&ChildOf>,
    characters: Characters,
) {
    mark(ready.entity, commands, parents, characters);
}

pub fn on_graph(
    added: On<Add, AnimationGraphHandle>,
    commands: Commands,
    parents: Query<&ChildOf>,
    characters: Characters,
) {
    mark(added.entity, commands, parents, characters);
}

type Unbound = Or<((Without<IkState>, Without<Unusable>), With<Doubtful>)>;
type Candidate = (
    Entity,
    &'static IkCharacter,
    Option<&'static Name>,
    Option<&'static mut IkState>,
    Option<&'static Unusable>,
);

pub fn bind(
    mut commands: Commands,
    mut characters: Query<Candidate, Unbound>,
    hierarchy: Hierarchy,
    (skins, clips): (Skins, Clips),
    mut rigs: ResMut<Rigs>,
) {
    for (entity, character, name, state, unusable) in &mut characters {
        let Some(found) = hierarchy.find(entity) else { continue };
        let name = name.map_or_else(|| entity.to_string(), |it| format!("{it} ({entity})"));
        let mut own = commands.entity(entity);
        own.try_remove::<Doubtful>();
        match rigs.get(&found, character, &skins, &clips) {
            Ok(rig) => match state {
                Some(mut state) if state.fits(&rig, &found) => state.confirmed_by = Some(rig),
                // Its joints get their animated pose back first.
                Some(mut state) => state.is_broken = true,
                None => _ = own.try_insert(IkState::new(name, rig, found)).try_remove::<Unusable>(),
            },
            Err(_) if state.is_some() || unusable.is_some_and(|it| it.0 == found.entities[0]) => {}
            Err(why) => {
                log::warn!("{name} gets no IK: {why}");
                own.try_insert(Unusable(found.entities[0]));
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
