//! Straight-line interpolation.

use core::ops::RangeInclusive;

use crate::{Delta, Real, Smooth};

/// The value `share` of the way from `from` to `to`, by the short way and at even speed.
///
/// It gives exactly `from` at 0 and `to` at 1, and carries on beyond them.
#[inline]
pub fn lerp<T: Real, V: Smooth<Scalar = T>>(from: V, to: V, share: T) -> V {
    if share == T::zero() {
        from
    } else if share == T::one() {
        to
    } else {
        from.toward(to, share)
    }
}

/// The share of the way from `from` to `to` at which `value` lies, not clamped. It is 0 if they
/// are the same.
#[inline]
pub fn inverse_lerp<T: Real>(from: T, to: T, value: T) -> T {
    if from == to { T::zero() } else { (value - from) / (to - from) }
}

/// Carries `value` from one range to the same place in another, not clamped. Either may run
/// backward. If `from` is a single number, the result is the start of `to`.
#[inline]
pub fn remap<T: Real, V: Smooth<Scalar = T>>(
    value: T,
    from: RangeInclusive<T>,
    to: RangeInclusive<V>,
) -> V {
    lerp(*to.start(), *to.end(), inverse_lerp(*from.start(), *from.end(), value))
}

/// Moves by at most `distance` toward `to`, and lands exactly on it. A distance that is negative or
/// NaN moves nothing.
#[inline]
pub fn move_toward<T: Real, V: Smooth<Scalar = T>>(from: V, to: V, distance: T) -> V {
    let delta = from.delta_to(to);
    match delta.size() {
        size if size <= distance => to,
        size if size > distance && distance > T::zero() => from.moved_by(delta * (distance / size)),
        _ => from,
    }
}
