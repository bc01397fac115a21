//! Converts between Bevy's transforms and the library's.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::Vec3;
use bevy_transform::prelude::*;
use ik::{Placement, nalgebra::Vector3};

pub fn wide(vector: Vec3) -> Vector3<f64> {
    vector.as_dvec3().into()
}

pub fn narrow(vector: Vector3<f64>) -> Vec3 {
    vector.cast::<f32>().into()
}

pub fn to_ik(local: &Transform) -> ik::Transform {
    ik::Transform {
        translation: local.translation.into(),
        rotation: ik::nalgebra::UnitQuaternion::new_unchecked(local.rotation.into()),
        scale: local.scale.into(),
    }
}

pub fn to_bevy(local: &ik::Transform) -> Transform {
    Transform {
        translation: local.translation.into(),
        rotation: local.rotation.into(),
        scale: local.scale.into(),
    }
}

pub fn placement(world: &Transform) -> Placement {
    Placement::new(wide(world.translation), world.rotation.as_dquat()).with_scale(wide(world.scale))
}

/// This frame's transforms. Every `GlobalTransform` is a frame old until they propagate, so these are composed from local ones.
#[derive(SystemParam)]
pub struct Transforms<'w, 's> {
    pub locals: Query<'w, 's, &'static Transform>,
    pub parents: Query<'w, 's, &'static ChildOf>,
}

impl Transforms<'_, '_> {
    /// An entity's transform in the first of its ancestors that `stops`, with that one, or else in the world.
    pub fn below(
        &self,
        entity: Entity,
        stops: impl Fn(Entity) -> bool,
    ) -> Option<(Transform, Option<Entity>)> {
        let mut composed = Transform::IDENTITY;
        self.locals.get(entity).ok()?;
        for own in [entity].into_iter().chain(self.parents.iter_ancestors(entity)) {
            if stops(own) {
                return Some((composed, Some(own)));
            }
            composed = self.locals.get(own).map_or(composed, |local| *local * composed);
        }
        Some((composed, None))
    }

    pub fn world(&self, entity: Entity) -> Option<Transform> {
        Some(self.below(entity, |_| false)?.0)
    }
}
