//! What all the characters of one model share: its skeleton, its body and its clips' gaits.

use std::{
    cell::RefCell,
    collections::HashMap,
    sync::{Arc, RwLock, Weak},
};

use bevy_animation::{AnimationClip, AnimationTargetId};
use bevy_asset::{AssetId, Assets};
use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::{Mat4, Vec3};
use bevy_mesh::{
    Mesh, Mesh3d,
    skinning::{InfluenceIterator, SkinnedMesh, SkinnedMeshInverseBindposes},
};
use ik::{
    Body, BodyHints, Error, Joint, Skeleton,
    character::CharacterRig,
    feet::{Gait, standing},
    nalgebra::Point3,
};
use thread_local::ThreadLocal;

use crate::{IkCharacter, binding::Found, clips::Clips, spaces::Transforms};

pub struct Rig {
    pub skeleton: Skeleton,
    /// Each thread works with a clone of these.
    pub solvers: CharacterRig,
    pub on_threads: ThreadLocal<RefCell<CharacterRig>>,
    pub targets: Vec<Option<AnimationTargetId>>,
    /// Each is found when its clip is first played. A clip that has none has `None`.
    pub gaits: RwLock<HashMap<AssetId<AnimationClip>, Option<Arc<Gait>>>>,
}

/// What a rig was made from.
#[derive(PartialEq)]
struct Key {
    joints: Vec<Joint>,
    targets: Vec<Option<AnimationTargetId>>,
    meshes: Vec<AssetId<Mesh>>,
    has_limits: bool,
    clips: Vec<AssetId<AnimationClip>>,
}

/// The rigs that are in use.
#[derive(Resource, Default)]
pub struct Rigs(Vec<(Key, Weak<Rig>)>);

#[derive(SystemParam)]
pub struct Skins<'w, 's> {
    drawn: Query<'w, 's, (&'static Mesh3d, Option<&'static SkinnedMesh>)>,
    meshes: Option<Res<'w, Assets<Mesh>>>,
    bind_poses: Option<Res<'w, Assets<SkinnedMeshInverseBindposes>>>,
    transforms: Transforms<'w, 's>,
}

impl Skins<'_, '_> {
    /// Each vertex in the frame of each joint that moves it, with that one's weight. `None` for a mesh that lives on the GPU alone.
    fn influences(&self, found: &Found, entity: Entity) -> Option<Vec<(usize, Point3<f32>, f32)>> {
        let (handle, skin) = self.drawn.get(entity).ok()?;
        let mesh = self.meshes.as_ref()?.get(handle)?;
        let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.as_float3()?;
        let index = |entity: Entity| found.entities.iter().position(|&it| it == entity);
        let placed = |matrix: &Mat4, vertex: usize| {
            Point3::from(matrix.transform_point3(Vec3::from(positions[vertex])))
        };
        let Some(skin) = skin else {
            let (local, joint) = self.transforms.below(entity, |it| index(it).is_some())?;
            let (matrix, joint) = (local.to_matrix(), index(joint?)?);
            return Some(
                (0..positions.len()).map(|vertex| (joint, placed(&matrix, vertex), 1.0)).collect(),
            );
        };
        let matrices = self.bind_poses.as_ref()?.get(&skin.inverse_bindposes)?;
        let joints: Vec<_> = skin.joints.iter().map(|&it| index(it)).collect();
        let influences = InfluenceIterator::new(mesh).ok()?.filter_map(|it| {
            let own = usize::from(it.joint_index.0);
            Some((
                (*joints.get(own)?)?,
                placed(matrices.get(own)?, it.vertex_index),
                it.joint_weight,
            ))
        });
        Some(influences.collect())
    }
}

impl Rigs {
    pub fn iter(&self) -> impl Iterator<Item = Arc<Rig>> {
        self.0.iter().filter_map(|it| it.1.upgrade())
    }

    pub fn get(
        &mut self,
        found: &Found,
        character: &IkCharacter,
        skins: &Skins,
        clips: &Clips,
    ) -> Result<Arc<Rig>, Error> {
        let key = Key {
            joints: found.joints.clone(),
            targets: found.targets.clone(),
            meshes: found
                .meshes
                .iter()
                .filter_map(|&it| Some(skins.drawn.get(it).ok()?.0.id()))
                .collect(),
            has_limits: character.has_anatomical_limits,
            clips: clips.of(found.player),
        };
        self.0.retain(|it| it.1.strong_count() > 0);
        if let Some(rig) = self.0.iter().find(|it| it.0 == key).and_then(|it| it.1.upgrade()) {
            return Ok(rig);
        }
        let mut skeleton = Skeleton::new(found.joints.clone())?;
        let influences =
            found.meshes.iter().filter_map(|&it| skins.influences(found, it)).flatten();
        let hints = BodyHints::new().likely_up([0.0, 1.0, 0.0]).skin(influences);
        let poses = clips.poses(&key.clips, found, &skeleton);
        let body =
            Body::detect_among(&skeleton, &skeleton.rest_pose(), poses.iter().cloned(), &hints)?;
        if key.has_limits {
            skeleton = skeleton.with_limits(body.anatomical_limits(&skeleton, poses))?;
        }
        let body = if body.legs().is_empty() { body } else { standing(&skeleton, &body)? };
        let solvers = CharacterRig::new(&skeleton, &body)?;
        let rig = Arc::new(Rig {
            skeleton,
            solvers,
            targets: found.targets.clone(),
            on_threads: ThreadLocal::new(),
            gaits: RwLock::default(),
        });
        self.0.push((key, Arc::downgrade(&rig)));
        Ok(rig)
    }
}
