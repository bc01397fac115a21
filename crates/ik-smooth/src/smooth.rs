//! The trait for values that can be interpolated, and those that lie in a flat space.

use core::{
    fmt::Debug,
    ops::{Add, Mul, Sub},
};

use nalgebra::{Point, SVector};

use crate::Real;

/// A value that can be interpolated, decayed, sprung and tweened.
///
/// It only has to say how to get from one value to another, and how to move by such a difference.
///
/// ```
/// use ik_smooth::{Smooth, lerp};
///
/// /// A zoom, which looks even when it is multiplied, not added to.
/// #[derive(Clone, Copy)]
/// struct Zoom(f32);
///
/// impl Smooth for Zoom {
///     type Scalar = f32;
///     type Delta = f32;
///
///     fn delta_to(self, to: Self) -> f32 {
///         (to.0 / self.0).ln()
///     }
///
///     fn moved_by(self, delta: f32) -> Self {
///         Self(self.0 * delta.exp())
///     }
/// }
///
/// assert!((lerp(Zoom(1.0), Zoom(16.0), 0.5).0 - 4.0).abs() < 1e-5);
/// ```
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
pub trait Delta<T>:
    Copy + Debug + Add<Output = Self> + Sub<Output = Self> + Mul<T, Output = Self>
{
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
