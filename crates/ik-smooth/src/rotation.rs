//! Rotations, and transforms that have one.

use nalgebra::{Isometry3, Quaternion, UnitQuaternion, Vector3, Vector4, Vector6};

use crate::{Real, Smooth};

/// The rotation `share` of the way from `from` to `to`, by the short way and at even speed.
///
/// Between `q` and `-q`, which are one rotation, nothing moves. Between rotations exactly half a turn
/// apart, it goes the way that their signs say.
#[inline(always)]
pub fn slerp<T: Real>(
    from: UnitQuaternion<T>,
    to: UnitQuaternion<T>,
    share: T,
) -> UnitQuaternion<T> {
    let dot = from.dot(&to);
    let gap = T::one() - dot.abs();
    if !(T::zero()..=T::one()).contains(&share) {
        return extrapolate(from, to, share);
    }
    // So near, a straight line is as good.
    if gap < T::default_epsilon().sqrt() {
        return nlerp(from, to, share);
    }
    // The arc runs an angle `φ` either side of its middle, and the answer is `u φ` from there.
    let (u, cos_phi) = (share + share - T::one(), (T::of(0.5) + dot.abs() * T::of(0.5)).sqrt());
    let y = T::of(0.5) - cos_phi * T::of(0.5);
    let (cos, sin) = match (size_of::<T>() == size_of::<f32>(), gap < T::of(0.02)) {
        (true, true) => multiple_angle::<T, 3>(u, y),
        (true, false) => multiple_angle::<T, 7>(u, y),
        (false, true) => multiple_angle::<T, 6>(u, y),
        (false, false) => multiple_angle::<T, 15>(u, y),
    };
    let (middle, side) = (cos * (T::of(0.5) / cos_phi), sin * T::of(0.5));
    let to = to.coords * T::one().copysign(dot);
    UnitQuaternion::new_unchecked((from.coords * (middle - side) + to * (middle + side)).into())
}

#[cold]
#[inline(never)]
fn extrapolate<T: Real>(
    from: UnitQuaternion<T>,
    to: UnitQuaternion<T>,
    share: T,
) -> UnitQuaternion<T> {
    from.moved_by(from.delta_to(to) * share)
}

/// `cos(u φ)` and `sin(u φ) / sin φ`, for `y = sin²(φ / 2)` and `u` from -1 to 1.
///
/// Both are hypergeometric series in `y`, which share their terms. With `φ` at most 45°, each term is
/// about a seventh of the last or less, so a few come sooner than trigonometry would.
#[inline(always)]
fn multiple_angle<T: Real, const TERMS: u32>(u: T, y: T) -> (T, T) {
    let (mut term, mut cos, mut sin, shrink) = (u, u + u, u, u * u * y);
    for k in (1..TERMS).map(f64::from) {
        let scale = 1.0 / (k * (k + 0.5));
        term *= y * T::of(k * k * scale) - shrink * T::of(scale);
        sin += term;
        cos += term * T::of(2.0 / (k + 1.0));
    }
    (T::one() - u * y * cos, sin)
}

/// The same path as [`slerp`] with no trigonometry, but not at even speed: up to 0.9° ahead or
/// behind on a turn of 90°, and 8.1° on one of 180°.
#[inline]
pub fn nlerp<T: Real>(
    from: UnitQuaternion<T>,
    to: UnitQuaternion<T>,
    share: T,
) -> UnitQuaternion<T> {
    let to = to.coords * T::one().copysign(from.dot(&to));
    UnitQuaternion::new_normalize((from.coords + (to - from.coords) * share).into())
}

/// A difference is an axis times radians, in the space that the rotations are in.
impl<T: Real> Smooth for UnitQuaternion<T> {
    type Scalar = T;
    type Delta = Vector3<T>;

    #[inline]
    fn delta_to(self, to: Self) -> Vector3<T> {
        let delta = to * self.inverse();
        let sine = delta.imag().norm();
        let radians = sine.atan2(delta.w.abs()) * T::of(2.0).copysign(delta.w);
        if sine == T::zero() { Vector3::zeros() } else { delta.imag() * (radians / sine) }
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

/// A difference is the translation's, then the rotation's. Each goes its own straight way.
impl<T: Real> Smooth for Isometry3<T> {
    type Scalar = T;
    type Delta = Vector6<T>;

    #[inline]
    fn delta_to(self, to: Self) -> Vector6<T> {
        let translation = to.translation.vector - self.translation.vector;
        let rotation = self.rotation.delta_to(to.rotation);
        Vector6::from_iterator(translation.iter().chain(&rotation).copied())
    }

    #[inline]
    fn moved_by(self, delta: Vector6<T>) -> Self {
        let translation = self.translation.vector + delta.xyz();
        let rotation = self.rotation.moved_by(delta.fixed_rows::<3>(3).into());
        Self::from_parts(translation.into(), rotation)
    }
}
