//! When a goal counts as reached, and how long a solver may search.

use crate::math::Real;

/// How near counts as reached.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Tolerance<T: Real = f32> {
    pub(super) distance: Option<T>,
    pub(super) angle: T,
    half_angle_sine: T,
}

/// The default distance, as a share of the chain's bones.
const SHARE_OF_BONES: f64 = 1e-3;

impl<T: Real> Tolerance<T> {
    /// A thousandth of the sum of the chain's bones, and half a degree.
    pub fn new() -> Self {
        Self { distance: None, angle: T::zero(), half_angle_sine: T::zero() }
            .angle(T::of(0.5_f64.to_radians()))
    }

    /// In model units. Below 0, or NaN, counts as 0.
    pub fn distance(self, distance: T) -> Self {
        Self { distance: Some(non_negative(distance)), ..self }
    }

    /// In radians, for rotations and aims. Below 0, or NaN, counts as 0.
    pub fn angle(self, radians: T) -> Self {
        let angle = non_negative(radians).min(T::pi());
        Self { angle, half_angle_sine: (angle * T::of(0.5)).sin(), ..self }
    }

    /// The distance for a chain whose bones add up to this, in model units.
    #[inline(always)]
    pub(crate) fn distance_for(&self, bones: T) -> T {
        self.distance.unwrap_or(bones * T::of(SHARE_OF_BONES))
    }

    #[inline(always)]
    pub(crate) fn cast<U: Real>(&self) -> Tolerance<U> {
        let cast = |number: T| U::of(number.widen());
        Tolerance {
            distance: self.distance.map(cast),
            angle: cast(self.angle),
            half_angle_sine: cast(self.half_angle_sine),
        }
    }

    pub(crate) fn half_angle_sine(&self) -> T {
        self.half_angle_sine
    }
}

impl<T: Real> Default for Tolerance<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// How long an iterative solver may search. It stops sooner when it arrives or stalls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Budget {
    pub(super) iterations: u32,
    /// `None` leaves it to the solver.
    pub(super) restarts: Option<u32>,
    pub(super) seed: u64,
}

impl Budget {
    /// At most this many iterations for an attempt. The default is 100.
    pub fn iterations(iterations: u32) -> Self {
        Self { iterations, restarts: None, seed: 0 }
    }

    /// After a miss, tries again up to this many times from random legal poses.
    ///
    /// This is for cold solves. In an animation, a restart can land anywhere and shows as a pop.
    ///
    /// By default only [`Dls`](crate::Dls) restarts, and only on a robot: a chain that is mostly hinges and sliders,
    /// where one search often ends against a stop. It tries up to 32 times, and keeps a restart only if that meets
    /// every goal. It does not try while a goal is fading, or if the bones rule one out. 0 turns that off.
    pub fn restarts(self, restarts: u32) -> Self {
        Self { restarts: Some(restarts), ..self }
    }

    /// Picks the random poses. Every solve starts from this seed, which is 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::iterations(100)
    }
}

/// NaN becomes 0.
pub(crate) fn non_negative<T: Real>(value: T) -> T {
    if value > T::zero() { value } else { T::zero() }
}

/// From 0 to 1. NaN becomes 0.
pub(crate) fn share<T: Real>(value: T) -> T {
    non_negative(value).at_most(T::one())
}
