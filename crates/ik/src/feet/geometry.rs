//! The small shapes and curves that the planter's stages share.

use super::space::Drift;
use crate::math::{HalfAngle, Lane, Quat, Vec3};

pub(crate) type Vector = Vec3<f32>;
pub(crate) type Rotation = Quat<f32>;

pub(super) const LEFT: Vector = Vec3 { x: 1.0, y: 0.0, z: 0.0 };
pub(super) const UP: Vector = Vec3 { x: 0.0, y: 1.0, z: 0.0 };
pub(super) const FORWARD: Vector = Vec3 { x: 0.0, y: 0.0, z: 1.0 };

/// The part of a vector that is square to the up axis.
#[inline]
pub(super) fn level(vector: Vector) -> Vector {
    Vec3 { y: 0.0, ..vector }
}

/// The vector, cut down to this length if it is longer.
#[inline]
pub(super) fn capped(vector: Vector, length: f32) -> Vector {
    let squared = vector.length_squared();
    if squared > length * length { vector * (length / squared.square_root()) } else { vector }
}

/// The share of the way that a low-pass filter with this time constant goes in `dt`.
#[inline]
pub(super) fn easing(dt: f32, time_constant: f32) -> f32 {
    dt / (dt + time_constant)
}

/// `max(x, 0)`, rounded off between 0 and `width`, and so `width / 2` lower beyond.
#[inline]
pub(super) fn ramp(x: f32, width: f32) -> f32 {
    let rounded = x.within(0.0, width);
    rounded * rounded * (0.5 / width) + (x - width).at_least(0.0)
}

/// The rotation about a unit axis by about this angle. It is within 2% for up to a radian.
#[inline]
pub(super) fn about(axis: Vector, angle: f32) -> Rotation {
    Quat::about(axis, HalfAngle::from_approx_angle(angle))
}

/// The rotation that lays level ground on a gradient.
#[inline]
pub(super) fn tilt_onto(gradient: Vector) -> Rotation {
    if gradient == Vector::zero() {
        return Rotation::identity();
    }
    let steepness = (1.0 + gradient.length_squared()).square_root();
    Quat::new(-gradient.z, 0.0, gradient.x, 1.0 + steepness).unit()
}

/// A rotation about the up axis. Its angles are approximate in the same way as [`about`]'s.
#[derive(Clone, Copy, Debug)]
pub(super) struct Yaw(HalfAngle<f32>);

impl Yaw {
    #[inline]
    pub fn new(angle: f32) -> Self {
        Self(HalfAngle::from_approx_angle(angle))
    }

    /// The part of a rotation that is about the up axis.
    #[inline]
    pub fn of(rotation: Rotation) -> Self {
        Self(HalfAngle { cos: rotation.w + 1e-12, sin: rotation.v.y }.unit().shortest())
    }

    /// The yaw from one level direction to another.
    pub fn between(from: Vector, to: Vector) -> Self {
        Self(HalfAngle::of_point(from.dot(to) + 1e-12, from.cross(to).y).shortest())
    }

    #[inline]
    pub fn angle(self) -> f32 {
        self.0.approx_angle()
    }

    #[inline]
    pub fn then(self, other: Self) -> Self {
        Self(self.0.plus(other.0))
    }

    #[inline]
    pub fn rotation(self) -> Rotation {
        Quat::about(UP, self.0)
    }

    #[inline]
    pub fn rotate(self, vector: Vector) -> Vector {
        let HalfAngle { cos, sin } = self.0;
        let (cos, sin) = (cos * cos - sin * sin, 2.0 * cos * sin);
        Vec3::new(cos * vector.x + sin * vector.z, vector.y, cos * vector.z - sin * vector.x)
    }
}

/// A plane through a point. Its gradient is the level vector that points uphill, as long as the rise in a run of 1.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Plane {
    pub at: Vector,
    pub gradient: Vector,
}

impl Plane {
    #[inline]
    pub fn level_at(at: Vector) -> Self {
        Self { at, gradient: Vector::zero() }
    }

    /// Its height over or under a point.
    #[inline]
    pub fn height(&self, point: Vector) -> f32 {
        self.at.y
            + self.gradient.x * (point.x - self.at.x)
            + self.gradient.z * (point.z - self.at.z)
    }

    /// Its point over or under another.
    #[inline]
    pub fn under(&self, point: Vector) -> Vector {
        Vec3 { y: self.height(point), ..point }
    }

    #[inline]
    pub fn carry(&mut self, drift: &Drift) {
        *self = Self { at: drift.point(self.at), gradient: drift.gradient(self.gradient) };
    }
}

/// The sums for fitting a plane to points by least squares.
#[derive(Clone, Copy, Default)]
pub(super) struct PlaneFit {
    count: f32,
    sum: Vector,
    /// The sums of each point times its x, and times its z.
    products: [Vector; 2],
}

impl PlaneFit {
    pub fn add(&mut self, point: Vector, weight: f32) {
        let weighted = point * weight;
        (self.count, self.sum) = (self.count + weight, self.sum + weighted);
        self.products =
            [self.products[0] + weighted * point.x, self.products[1] + weighted * point.z];
    }

    /// It keeps the `prior` gradient along any direction in which the points' variance is much under `narrow`.
    pub fn plane(&self, prior: Vector, narrow: f32) -> Plane {
        let share = 1.0 / self.count.at_least(1e-6);
        let at = self.sum * share;
        let [x, z] = [self.products[0] * share - at * at.x, self.products[1] * share - at * at.z];
        let (xx, zz) = (x.x + narrow, z.z + narrow);
        let (xy, zy) = (x.y + narrow * prior.x, z.y + narrow * prior.z);
        let gradient = Vec3::new(xy * zz - zy * x.z, 0.0, zy * xx - xy * x.z);
        Plane { at, gradient: gradient * (1.0 / (xx * zz - x.z * x.z).at_least(1e-9)) }
    }
}
