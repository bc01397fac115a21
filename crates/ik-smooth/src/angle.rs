//! Angles, which go round the short way.

use crate::{Real, Smooth};

/// Radians that are smoothed the short way round. Exactly opposite, they go the positive way.
///
/// Results are not wrapped, so one may differ by whole turns from what you expect.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Angle<T = f32>(pub T);

impl<T: Real> Smooth for Angle<T> {
    type Scalar = T;
    type Delta = T;

    #[inline]
    fn delta_to(self, to: Self) -> T {
        let apart = to.0 - self.0;
        apart - T::two_pi() * (apart / T::two_pi() - T::of(0.5)).ceil()
    }

    #[inline]
    fn moved_by(self, delta: T) -> Self {
        Self(self.0 + delta)
    }
}

/// The radians `share` of the way from `from` to `to`, the short way round. The result is not wrapped.
#[inline]
pub fn lerp_angle<T: Real>(from: T, to: T, share: T) -> T {
    Angle(from).toward(Angle(to), share).0
}
