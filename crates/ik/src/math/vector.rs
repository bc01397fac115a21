//! A vector of three lanes.

use core::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use nalgebra::{Point3, Vector3};

use super::{Lane, Real};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Vec3<L> {
    pub x: L,
    pub y: L,
    pub z: L,
}

impl<L: Lane> Vec3<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(x: L, y: L, z: L) -> Self {
        Self { x, y, z }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn dot(self, other: Self) -> L {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn length_squared(self) -> L {
        self.dot(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn length(self) -> L {
        self.length_squared().square_root()
    }

    /// Normalizes it. Zero stays zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unit(self) -> Self {
        self * self.length_squared().inverse_root()
    }

    /// The part at right angles to a unit `axis`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn across(self, axis: Self) -> Self {
        self - axis * self.dot(axis)
    }

    /// Some vector at right angles, of comparable length.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn perpendicular(self) -> Self {
        let zero = self.x.like(0.0);
        Self::select(
            self.y.unsigned().below(self.x.unsigned()),
            Self::new(-self.z, zero, self.x),
            Self::new(zero, self.z, -self.y),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn scaled(self, scale: Self) -> Self {
        Self::new(self.x * scale.x, self.y * scale.y, self.z * scale.z)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unscaled(self, scale: Self) -> Self {
        Self::new(self.x / scale.x, self.y / scale.y, self.z / scale.z)
    }

    /// Whether this scale reverses any axis.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reverses(self) -> L::Mask {
        let zero = self.x.like(0.0);
        self.x.below(zero) | self.y.below(zero) | self.z.below(zero)
    }

    /// -1 on each axis that this scale reverses, and 1 on the others.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn signs(self) -> Self {
        let (zero, one) = (self.x.like(0.0), self.x.like(1.0));
        Self::new(
            L::select(self.x.below(zero), -one, one),
            L::select(self.y.below(zero), -one, one),
            L::select(self.z.below(zero), -one, one),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lerp(self, to: Self, share: L) -> Self {
        self + (to - self) * share
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self::new(
            L::select(mask, yes.x, no.x),
            L::select(mask, yes.y, no.y),
            L::select(mask, yes.z, no.z),
        )
    }
}

impl<T: Real> Vec3<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn zero() -> Self {
        Self::default()
    }

    /// The same vector in every lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn splat<L: Lane>(self, like: L) -> Vec3<L> {
        Vec3::new(like.splat(self.x), like.splat(self.y), like.splat(self.z))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn one() -> Self {
        Self::new(T::one(), T::one(), T::one())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn axes() -> [Self; 3] {
        let (o, l) = (T::zero(), T::one());
        [Self::new(l, o, o), Self::new(o, l, o), Self::new(o, o, l)]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn to_array(self) -> [T; 3] {
        [self.x, self.y, self.z]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cast<U: Real>(self) -> Vec3<U> {
        Vec3::new(U::of(self.x.widen()), U::of(self.y.widen()), U::of(self.z.widen()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_finite(self) -> bool {
        (self.x + self.y + self.z).is_finite()
    }

    /// Whether this scale is the same on all axes, but for its signs. Such a scale keeps angles.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_even(self) -> bool {
        let size = self.x.abs();
        let spread = (self.y.abs() - size).abs() + (self.z.abs() - size).abs();
        spread <= size * T::of(4.0 * T::ROUNDING)
    }
}

impl<L: Lane> Add for Vec3<L> {
    type Output = Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<L: Lane> Sub for Vec3<L> {
    type Output = Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<L: Lane> AddAssign for Vec3<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<L: Lane> SubAssign for Vec3<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl<L: Lane> Mul<L> for Vec3<L> {
    type Output = Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn mul(self, factor: L) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl<L: Lane> Neg for Vec3<L> {
    type Output = Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<T: Real> From<Vector3<T>> for Vec3<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from(vector: Vector3<T>) -> Self {
        let [[x, y, z]] = vector.data.0;
        Self::new(x, y, z)
    }
}

impl<T: Real> From<Point3<T>> for Vec3<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from(point: Point3<T>) -> Self {
        point.coords.into()
    }
}

impl<T: Real> From<Vec3<T>> for Vector3<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from(vector: Vec3<T>) -> Self {
        Self::new(vector.x, vector.y, vector.z)
    }
}

impl<T: Real> From<Vec3<T>> for Point3<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from(vector: Vec3<T>) -> Self {
        Self::new(vector.x, vector.y, vector.z)
    }
}
