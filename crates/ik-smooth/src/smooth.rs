//! The trait for values that can be interpolated, and the usual ones.

use core::ops::{Add, Mul, Sub};

use nalgebra::{Point, Quaternion, SVector, UnitQuaternion, Vector3, Vector4};

use crate::{Real, slerp};

/// A value that can be interpolated, decayed, sprung and tweened.
///
/// It only has to say how to get from one value to another, and how to move by such a difference.
pub trait Smooth: Copy {
    /// `f32` or `f64`.
    type Scalar: Real;

    /// A difference between two values. Velocities are of this type too, per second.
    type Delta: Delta<Self::Scalar>;

    /// The shortest way from `self` to `to`.
    fn delta_to(self, to: Self) -> Self::Delta;

    /// Undoes [`delta_to`](Self::delta_to): `a.moved_by(a.delta_to(b))` is `b`.
    #[must_use]
    fn moved_by(self, delta: Self::Delta) -> Self;

    /// The value `share` of the way to `to`, at even speed. Override it only to be faster.
    #[inline]
    #[must_use]
    fn toward(self, to: Self, share: Self::Scalar) -> Self {
        self.moved_by(self.delta_to(to) * share)
    }
}

/// A difference between [`Smooth`] values: a number, or a vector of any fixed size.
pub trait Delta<T>: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<T, Output = Self> {
    /// No difference.
    fn none() -> Self;

    /// Its length.
    fn size(self) -> T;
}

impl<T: Real, const N: usize> Delta<T> for SVector<T, N> {
    #[inline]
    fn none() -> Self {
        Self::zeros()
    }

    #[inline]
    fn size(self) -> T {
        self.norm()
    }
}

impl<T: Real, const N: usize> Smooth for SVector<T, N> {
    type Scalar = T;
    type Delta = Self;

    #[inline]
    fn delta_to(self, to: Self) -> Self {
        to - self
    }

    #[inline]
    fn moved_by(self, delta: Self) -> Self {
        self + delta
    }
}

impl<T: Real, const N: usize> Smooth for Point<T, N> {
    type Scalar = T;
    type Delta = SVector<T, N>;

    #[inline]
    fn delta_to(self, to: Self) -> SVector<T, N> {
        to - self
    }

    #[inline]
    fn moved_by(self, delta: SVector<T, N>) -> Self {
        self + delta
    }
}

/// A difference is an axis times radians, in the space that the rotations are in.
impl<T: Real> Smooth for UnitQuaternion<T> {
    type Scalar = T;
    type Delta = Vector3<T>;

    #[inline]
    fn delta_to(self, to: Self) -> Vector3<T> {
        let turn = to * self.inverse();
        let sine = turn.imag().norm();
        let radians = sine.atan2(turn.w.abs()) * T::of(2.0).copysign(turn.w);
        if sine == T::zero() { Vector3::zeros() } else { turn.imag() * (radians / sine) }
    }

    #[inline]
    fn moved_by(self, delta: Vector3<T>) -> Self {
        let radians = delta.norm();
        if radians == T::zero() {
            return self;
        }
        let (sin, cos) = (radians * T::of(0.5)).sin_cos();
        Self::new_normalize(Quaternion::from_parts(cos, delta * (sin / radians)) * *self)
    }

    #[inline]
    fn toward(self, to: Self, share: T) -> Self {
        slerp(self, to, share)
    }
}

/// Four plain numbers, which is how glTF's cubic splines treat a rotation.
impl<T: Real> Smooth for Quaternion<T> {
    type Scalar = T;
    type Delta = Vector4<T>;

    #[inline]
    fn delta_to(self, to: Self) -> Vector4<T> {
        to.coords - self.coords
    }

    #[inline]
    fn moved_by(self, delta: Vector4<T>) -> Self {
        Self::from(self.coords + delta)
    }
}
