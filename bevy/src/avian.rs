//! Ground and rock from Avian.

use avian3d::prelude::*;
use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::{Dir3, Isometry3d, Ray3d, Vec3};
use bevy_reflect::Reflect;

use crate::{IkPhysics, SurfaceHit, spaces::Transforms};

/// A point that is nearer than this to a surface shows no normal, so it is asked again from ten times as far.
const TOUCHING: f32 = 1e-3;

/// Avian's colliders, as the ground of an [`IkPlugin`](crate::IkPlugin).
///
/// It leaves out sensors, whatever is [`NotGround`], and the character's own colliders: those on it or below it, and any
/// capsule of a body that it hangs from. A body that is not static is a moving platform.
pub struct Avian;

/// Keeps feet and hands off a collider, or off all those of a rigid body.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component)]
pub struct NotGround;

/// A number of the game's own on a collider, such as its material, which each [`Footstep`](crate::Footstep) on it has.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component)]
pub struct SurfaceTag(pub u32);

#[doc(hidden)]
#[derive(SystemParam)]
pub struct Colliders<'w, 's> {
    spatial: SpatialQuery<'w, 's>,
    colliders: Query<
        'w,
        's,
        (&'static Collider, Option<&'static ColliderOf>, Option<&'static SurfaceTag>),
    >,
    bodies: Query<'w, 's, &'static RigidBody>,
    left_out: Query<'w, 's, (), With<NotGround>>,
    sensors: Query<'w, 's, (), With<Sensor>>,
    transforms: Transforms<'w, 's>,
}

impl Colliders<'_, '_> {
    fn body(&self, collider: Entity) -> Option<Entity> {
        Some(self.colliders.get(collider).ok()?.1?.body)
    }

    fn is_ground(&self, collider: Entity, character: Entity) -> bool {
        let lineage =
            |entity| [entity].into_iter().chain(self.transforms.parents.iter_ancestors(entity));
        let body = self.body(collider).unwrap_or(collider);
        // What a character hangs from may be its capsule, or a ship that it stands on.
        let is_capsule =
            || self.colliders.get(collider).is_ok_and(|it| it.0.shape().as_capsule().is_some());
        let is_own = lineage(collider).any(|it| it == character)
            || lineage(character).any(|it| it == body) && is_capsule();
        !is_own
            && !self.sensors.contains(collider)
            && ![collider, body].iter().any(|&it| self.left_out.contains(it))
    }

    /// A collider that moves, where it is drawn. Avian has it where the last fixed step left it.
    fn drawn(&self, collider: Entity) -> Option<(&Collider, Isometry3d)> {
        self.bodies.get(self.body(collider)?).ok().filter(|it| !it.is_static())?;
        Some((self.colliders.get(collider).ok()?.0, self.transforms.world(collider)?.to_isometry()))
    }

    fn hit(&self, collider: Entity, point: Vec3, normal: Vec3) -> SurfaceHit {
        let surface = self.colliders.get(collider).ok().and_then(|it| it.2).map_or(0, |it| it.0);
        SurfaceHit { point, normal, platform: self.drawn(collider).map(|_| collider), surface }
    }

    /// The nearest collider and its nearest point, with the way out of it, which is as long as they are apart.
    fn project(&self, character: Entity, point: Vec3) -> Option<(Entity, Vec3, Vec3)> {
        let is_ground = |it| self.is_ground(it, character);
        let found = self.spatial.project_point_predicate(
            point,
            false,
            &SpatialQueryFilter::DEFAULT,
            &is_ground,
        )?;
        let (nearest, is_inside) = match self.drawn(found.entity) {
            Some((shape, at)) => {
                shape.project_point(Vec3::from(at.translation), at.rotation, point, false)
            }
            None => (found.point, found.is_inside),
        };
        Some((found.entity, nearest, if is_inside { nearest - point } else { point - nearest }))
    }
}

impl IkPhysics for Avian {
    type Param = Colliders<'static, 'static>;

    fn cast_ray(
        param: &Colliders,
        character: Entity,
        ray: Ray3d,
        length: f32,
    ) -> Option<SurfaceHit> {
        let (Ray3d { origin, direction }, is_ground) = (ray, |it| param.is_ground(it, character));
        let filter = &SpatialQueryFilter::DEFAULT;
        let found = param
            .spatial
            .cast_ray_predicate(origin, direction, length, true, filter, &is_ground)?;
        let again = |(shape, at): (&Collider, Isometry3d)| {
            shape.cast_ray(
                Vec3::from(at.translation),
                at.rotation,
                origin,
                *direction,
                length,
                true,
            )
        };
        let (distance, normal) =
            param.drawn(found.entity).and_then(again).unwrap_or((found.distance, found.normal));
        // A ray that starts inside a collider has no normal, and is taken to meet a face at once.
        let normal = if distance > 0.0 { normal } else { -*direction };
        Some(param.hit(found.entity, ray.get_point(distance), normal))
    }

    fn nearest(param: &Colliders, character: Entity, point: Vec3) -> Option<SurfaceHit> {
        let (collider, nearest, mut out) = param.project(character, point)?;
        if out.length() < TOUCHING {
            let around = Vec3::AXES
                .into_iter()
                .flat_map(|it| [it, -it])
                .map(|it| point + it * 10.0 * TOUCHING);
            out = around.filter_map(|it| param.project(character, it)).map(|it| it.2).sum();
        }
        Some(param.hit(collider, nearest, *Dir3::new(out).ok()?))
    }

    fn platform(param: &Colliders, platform: Entity) -> Option<Isometry3d> {
        Some(param.drawn(platform)?.1)
    }
}
