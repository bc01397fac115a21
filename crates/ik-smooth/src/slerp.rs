//! Turning at even speed.

use nalgebra::UnitQuaternion;

use crate::Real;

/// The rotation `share` of the way from `from` to `to`, by the short way and at even speed.
pub fn slerp<T: Real>(
    from: UnitQuaternion<T>,
    to: UnitQuaternion<T>,
    share: T,
) -> UnitQuaternion<T> {
    let cosine = from.dot(&to);
    let to = to.into_inner() * T::one().copysign(cosine);
    // So near, a straight line is as good, and the sine below would be all rounding.
    if T::one() - cosine.abs() < T::default_epsilon().sqrt() {
        return UnitQuaternion::new_normalize(from.into_inner() * (T::one() - share) + to * share);
    }
    let angle = cosine.abs().acos();
    let sum = from.into_inner() * (angle - angle * share).sin() + to * (angle * share).sin();
    UnitQuaternion::new_normalize(sum)
}
