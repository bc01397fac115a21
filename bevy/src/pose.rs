//! Reads a pose from a character's entities, and writes the solved one back.

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use ik::{Pose, Skeleton};

use crate::{
    IkState,
    spaces::{to_bevy, to_ik},
};

pub struct JointPoses {
    pub entities: Vec<Entity>,
    /// What each joint had before IK, and what IK left on its entity.
    animated: Vec<Transform>,
    written: Vec<Transform>,
    /// Whether each entity has something else than that now.
    is_stale: Vec<bool>,
    pub pose: Pose,
}

/// Bevy leaves a property alone if no clip animates it, so one that is as IK left it still has its old input.
fn input<V: PartialEq>(found: V, written: V, animated: V) -> V {
    if found == written { animated } else { found }
}

impl JointPoses {
    pub fn new(entities: Vec<Entity>, skeleton: &Skeleton) -> Self {
        let rest: Vec<_> = skeleton.rest_pose().iter().map(to_bevy).collect();
        Self {
            is_stale: vec![false; entities.len()],
            animated: rest.clone(),
            written: rest,
            pose: skeleton.rest_pose(),
            entities,
        }
    }

    fn input(&self, joint: usize, found: &Transform) -> Transform {
        let (written, animated) = (&self.written[joint], &self.animated[joint]);
        Transform {
            translation: input(found.translation, written.translation, animated.translation),
            rotation: input(found.rotation, written.rotation, animated.rotation),
            scale: found.scale,
        }
    }

    /// `None` if a joint is gone.
    pub fn read(&mut self, locals: &Query<&Transform>) -> Option<()> {
        for joint in 0..self.entities.len() {
            let found = locals.get(self.entities[joint]).ok()?;
            (self.animated[joint], self.written[joint]) = (self.input(joint, found), *found);
            self.pose[joint] = to_ik(&self.animated[joint]);
        }
        Some(())
    }

    /// The pose before IK.
    #[cfg(feature = "gizmos")]
    pub fn animated(&self) -> impl Iterator<Item = ik::Transform> {
        self.animated.iter().map(to_ik)
    }

    /// Notes which joints have to be written. The others are left alone, so that Bevy sees no change in them.
    pub fn finish(&mut self) {
        for ((written, is_stale), solved) in
            self.written.iter_mut().zip(&mut self.is_stale).zip(self.pose.iter().map(to_bevy))
        {
            (*is_stale, *written) = (*written != solved, solved);
        }
    }

    pub fn restore(&self, locals: &mut Query<&mut Transform>) {
        for (joint, &entity) in self.entities.iter().enumerate() {
            if let Ok(mut local) = locals.get_mut(entity) {
                local.set_if_neq(self.input(joint, &local.clone()));
            }
        }
    }
}

pub fn write(states: Query<(Entity, &IkState)>, mut locals: Query<&mut Transform>) {
    for (character, state) in states.iter().filter(|it| !it.1.is_broken) {
        let JointPoses { entities, written, is_stale, .. } = &state.poses;
        let joints = entities.iter().zip(written).zip(is_stale).filter(|it| *it.1).map(|it| it.0);
        for (&entity, &solved) in joints.chain(state.climb.moved.iter().map(|it| (&character, it)))
        {
            locals.get_mut(entity).into_iter().for_each(|mut local| *local = solved);
        }
    }
}
