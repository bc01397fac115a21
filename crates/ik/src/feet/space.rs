//! Between upright space and the world, and how the ground moves through upright space as the
//! character and its platforms move.

use alloc::vec::Vec;

use nalgebra::{Point3, UnitVector3, Vector3};

use super::{FORWARD, Turn, UP, Vector};
use crate::{
    Placement,
    ground::Probe,
    math::{Quat, Vec3},
};

/// Upright space, as model space sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Upright {
    /// From model axes to upright ones.
    pub turn: Quat<f64>,
    /// A leg, in model units.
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
    /// The direction of a probe, and the length of a leg along it.
    down: (UnitVector3<f64>, f64),
}

impl Upright {
    #[inline]
    pub fn to_model(self, vector: Vector) -> Vec3<f64> {
        self.turn.unrotate(vector.cast()) * self.leg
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
    pub fn height_of(&self, point: Point3<f64>) -> f32 {
        self.inverse[1].dot(Vec3::from(point) - self.placement.origin) as f32
    }

    /// Of any length.
    #[inline]
    pub fn normal_from_world(&self, normal: Vector3<f64>) -> Vec3<f64> {
        let (normal, [x, y, z]) = (normal.into(), self.axes);
        Vec3::new(x.dot(normal), y.dot(normal), z.dot(normal))
    }

    /// Straight down from `top`.
    #[inline]
    pub fn probe(&self, top: Vector, depth: f32) -> Probe {
        let (direction, leg) = self.down;
        Probe { origin: self.point_to_world(top), direction, length: leg * f64::from(depth) }
    }

    /// For something that `before` saw in the last frame, and that has not moved in the world.
    #[inline]
    fn drift_since(&self, before: &Placement) -> Drift {
        let (now, mut turn) = (&self.placement, Turn::identity());
        if now.rotation != before.rotation {
            let Quat { v, w } = (now.rotation.inverse() * before.rotation).mirrored(now.scale);
            turn = Quat { v: self.upright.turn.rotate(v).cast(), w: w as f32 }.ensure_unit();
        }
        Drift::new(turn, self.way_from_world(before.origin - now.origin))
    }
}

/// A rigid motion in upright space.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Drift {
    pub turn: Turn,
    pub shift: Vector,
    /// Most are not, and turning a vector is most of what a planter spends its time on.
    is_turning: bool,
}

impl Drift {
    #[inline]
    pub fn new(turn: Turn, shift: Vector) -> Self {
        Self { turn, shift, is_turning: turn.v != Vector::zero() }
    }

    /// The one with this turn that takes one point to another.
    #[inline]
    pub fn taking(from: Vector, to: Vector, turn: Turn) -> Self {
        let turned = Self::new(turn, Vector::zero());
        Self { shift: to - turned.way(from), ..turned }
    }

    #[inline]
    pub fn is_turning(&self) -> bool {
        self.is_turning
    }

    #[inline]
    pub fn point(&self, point: Vector) -> Vector {
        self.shift + self.way(point)
    }

    #[inline]
    pub fn way(&self, way: Vector) -> Vector {
        if self.is_turning() { self.turn.rotate(way) } else { way }
    }
}

/// The things that are stood on: the world, and the platforms that feet are on or are heading for.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Supports {
    /// The character's, in the last frame.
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
                    let turn = placement.rotation * old.rotation.inverse();
                    let carried = Placement {
                        origin: placement.origin + turn.rotate(before.origin - old.origin),
                        rotation: turn * before.rotation,
                        ..before
                    };
                    Some(Platform { id, placement, drift: space.drift_since(&carried) })
                },
            );
        }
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

fn is_finite(placement: &Placement) -> bool {
    placement.origin.is_finite() && placement.rotation.is_finite()
}
