//! Between upright space and the world, and how the ground moves through upright space as the
//! character and its platforms move.

use alloc::vec::Vec;

use nalgebra::{Point3, UnitVector3, Vector3};

use super::geometry::{FORWARD, Rotation, UP, Vector, Yaw, capped, level};
use crate::{
    Placement,
    ground::Probe,
    math::{Quat, Vec3},
};

/// Upright space, as model space sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Upright {
    /// The rotation from model axes to upright ones.
    pub rotation: Quat<f64>,
    /// A leg's length, in model units.
    pub leg: f64,
}

/// Upright space, as the world sees it in one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Space {
    upright: Upright,
    placement: Placement,
    /// Its axes in the world, and the rows of their inverse.
    axes: [Vec3<f64>; 3],
    inverse: [Vec3<f64>; 3],
    /// The world direction of a downward probe, and the length of a leg along it.
    down: (UnitVector3<f64>, f64),
}

impl Upright {
    #[inline]
    pub fn to_model(self, vector: Vector) -> Vec3<f64> {
        self.rotation.unrotate(vector.cast()) * self.leg
    }
}

impl Space {
    pub fn new(upright: Upright, placement: Placement) -> Self {
        let axis = |way| placement.rotation.rotate(upright.to_model(way).scaled(placement.scale));
        let [x, y, z] = [axis(UP.cross(FORWARD)), axis(UP), axis(FORWARD)];
        let factor = 1.0 / x.dot(y.cross(z));
        let inverse = [y.cross(z) * factor, z.cross(x) * factor, x.cross(y) * factor];
        Self {
            upright,
            placement,
            axes: [x, y, z],
            inverse,
            down: UnitVector3::new_and_get((-y).into()),
        }
    }

    #[inline]
    pub fn move_to(&mut self, placement: &Placement) {
        if (placement.rotation, placement.scale) != (self.placement.rotation, self.placement.scale)
        {
            *self = Self::new(self.upright, *placement);
        }
        self.placement.origin = placement.origin;
    }

    #[inline]
    pub fn way_to_world(&self, way: Vector) -> Vec3<f64> {
        let (way, [x, y, z]) = (way.cast::<f64>(), self.axes);
        x * way.x + y * way.y + z * way.z
    }

    #[inline]
    pub fn point_to_world(&self, point: Vector) -> Point3<f64> {
        (self.placement.origin + self.way_to_world(point)).into()
    }

    pub fn normal_to_world(&self, normal: Vector) -> Vector3<f64> {
        self.placement.normal_to_world(self.upright.to_model(normal).into()).normalize()
    }

    #[inline]
    pub fn way_from_world(&self, way: Vec3<f64>) -> Vector {
        let [x, y, z] = self.inverse;
        Vec3::new(x.dot(way), y.dot(way), z.dot(way)).cast()
    }

    #[inline]
    pub fn point_from_world(&self, point: Point3<f64>) -> Vector {
        self.way_from_world(Vec3::from(point) - self.placement.origin)
    }

    /// The result is a unit vector, or is not finite.
    #[inline]
    pub fn normal_from_world(&self, normal: Vector3<f64>) -> Vector {
        let (normal, [x, y, z]) = (normal.into(), self.axes);
        let normal = Vec3::new(x.dot(normal), y.dot(normal), z.dot(normal));
        (normal * (1.0 / normal.length())).cast()
    }

    /// The probe from one point to another.
    #[inline]
    pub fn probe(&self, from: Vector, way: Vector) -> Probe {
        let (origin, (direction, leg)) = (self.point_to_world(from), self.down);
        if level(way) == Vector::zero() {
            return Probe { origin, direction, length: leg * f64::from(-way.y) };
        }
        Probe::new(origin, self.way_to_world(way))
    }

    /// How something that stands still in the world has moved in upright space, since the character was at `before`.
    #[inline]
    pub fn drift_since(&self, before: &Placement) -> Drift {
        let (now, mut rotation) = (&self.placement, Rotation::identity());
        if now.rotation != before.rotation {
            let Quat { v, w } = (now.rotation.inverse() * before.rotation).mirrored(now.scale);
            rotation =
                Quat { v: self.upright.rotation.rotate(v).cast(), w: w as f32 }.ensure_unit();
        }
        Drift::new(rotation, self.way_from_world(before.origin - now.origin))
    }
}

/// A rigid motion in upright space.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Drift {
    pub rotation: Rotation,
    pub shift: Vector,
    /// Most drifts do not rotate, and skipping the rotation saves much of a frame's time.
    rotates: bool,
}

impl Drift {
    #[inline]
    pub fn new(rotation: Rotation, shift: Vector) -> Self {
        Self { rotation, shift, rotates: rotation.v != Vector::zero() }
    }

    /// The motion that rotates about a `pivot`, and then shifts.
    #[inline]
    pub fn about(pivot: Vector, rotation: Rotation, shift: Vector) -> Self {
        let rotated = Self::new(rotation, Vector::zero());
        Self { shift: pivot - rotated.way(pivot) + shift, ..rotated }
    }

    #[inline]
    pub fn rotates(&self) -> bool {
        self.rotates
    }

    /// The angle by which it rotates about the up axis.
    #[inline]
    pub fn yaw(&self) -> f32 {
        if self.rotates { Yaw::of(self.rotation).angle() } else { 0.0 }
    }

    #[inline]
    pub fn point(&self, point: Vector) -> Vector {
        self.shift + self.way(point)
    }

    #[inline]
    pub fn way(&self, way: Vector) -> Vector {
        if self.rotates { self.rotation.rotate(way) } else { way }
    }

    /// Carries the gradient of a surface.
    #[inline]
    pub fn gradient(&self, gradient: Vector) -> Vector {
        if !self.rotates {
            return gradient;
        }
        let normal = self.rotation.rotate(UP - gradient);
        // A surface that is turned past the vertical would otherwise grow steeper without end.
        capped(level(normal) * (-1.0 / normal.y.max(0.5)), 10.0)
    }
}

/// The things that are stood on: the world, and the platforms that feet are on or are heading for.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Supports {
    /// The character's placement in the last frame.
    pub placement: Placement,
    still: Drift,
    platforms: Vec<Option<Platform>>,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Platform {
    id: u64,
    placement: Placement,
    drift: Drift,
}

pub(crate) type Platforms<'a> = &'a mut dyn FnMut(u64) -> Option<Placement>;

impl Clone for Supports {
    fn clone(&self) -> Self {
        Self { platforms: self.platforms.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        (self.placement, self.still) = (source.placement, source.still);
        self.platforms.clone_from(&source.platforms);
    }
}

impl Supports {
    /// A platform beyond `room` is taken to stand still.
    pub fn new(room: usize) -> Self {
        let platforms = alloc::vec![None; room];
        Self { placement: Placement::default(), still: Drift::default(), platforms }
    }

    /// Works out how each has moved since the last frame, and forgets those no longer `in_use`.
    pub fn advance(&mut self, space: &Space, find: Platforms, in_use: impl Fn(u64) -> bool) {
        let before = core::mem::replace(&mut self.placement, space.placement);
        self.still = space.drift_since(&before);
        for slot in self.platforms.iter_mut().filter(|slot| slot.is_some()) {
            *slot = slot.filter(|it| in_use(it.id)).and_then(
                |Platform { id, placement: old, .. }| {
                    let placement = find(id).filter(is_finite)?;
                    let rotation = placement.rotation * old.rotation.inverse();
                    let carried = Placement {
                        origin: placement.origin + rotation.rotate(before.origin - old.origin),
                        rotation: rotation * before.rotation,
                        ..before
                    };
                    Some(Platform { id, placement, drift: space.drift_since(&carried) })
                },
            );
        }
    }

    /// Takes the world's ground at a `place` to have risen or fallen with the character in this frame.
    pub fn ride(&mut self, place: Vector) {
        self.still.shift.y -= self.still.point(place).y;
    }

    /// Starts to follow a platform, if it is new.
    pub fn follow(&mut self, id: Option<u64>, find: Platforms) {
        let is_new = |&id: &u64| self.platforms.iter().flatten().all(|it| it.id != id);
        if let Some(id) = id.filter(is_new)
            && let Some(slot) = self.platforms.iter_mut().find(|slot| slot.is_none())
        {
            let drift = self.still;
            *slot = find(id).filter(is_finite).map(|placement| Platform { id, placement, drift });
        }
    }

    #[inline]
    pub fn drift(&self, id: Option<u64>) -> &Drift {
        let platform = id.and_then(|id| self.platforms.iter().flatten().find(|it| it.id == id));
        platform.map_or(&self.still, |it| &it.drift)
    }

    pub fn shift_origin(&mut self, shift: Vec3<f64>) {
        self.placement.origin += shift;
        self.platforms.iter_mut().flatten().for_each(|it| it.placement.origin += shift);
    }
}

pub(super) fn is_finite(placement: &Placement) -> bool {
    placement.origin.is_finite() && placement.rotation.is_finite()
}
