//! When a goal counts as reached, and how long a solver may search.

use super::settings::{Setting, Settings, non_negative};
use crate::math::Real;

/// How near counts as reached.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Tolerance<T: Real = f32> {
    pub(super) distance: Option<T>,
    angle: T,
    half_angle_sine: T,
}

/// The default distance, as a share of the chain's bones.
const SHARE_OF_BONES: f64 = 1e-3;

impl<T: Real> Tolerance<T> {
    /// The default, which is a thousandth of the sum of the chain's bones, and half a degree.
    pub fn new() -> Self {
        Self { distance: None, angle: T::zero(), half_angle_sine: T::zero() }
            .angle(T::of(0.5_f64.to_radians()))
    }

    /// Sets the distance, in model units. Below 0, or NaN, counts as 0.
    pub fn distance(self, distance: T) -> Self {
        Self { distance: Some(non_negative(distance)), ..self }
    }

    /// Sets the angle for rotations and aims, in radians. Below 0, or NaN, counts as 0.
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
    /// where one search often ends against a stop. It tries up to 64 times, and keeps a restart only if that meets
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

impl<T: Real> From<Tolerance<T>> for Settings {
    fn from(tolerance: Tolerance<T>) -> Self {
        let settings = Self::default().with_real(Setting::Tolerance, tolerance.distance);
        settings.with_real(Setting::AngleTolerance, Some(tolerance.angle))
    }
}

impl Settings {
    /// The tolerance that these give, with defaults for what they leave out.
    pub fn tolerance<T: Real>(&self) -> Tolerance<T> {
        let usual = Tolerance::new();
        let near = self.real(Setting::Tolerance).map_or(usual, |it| usual.distance(it));
        self.real(Setting::AngleTolerance).map_or(near, |radians| near.angle(radians))
    }

    /// The budget that these give, with defaults for what they leave out.
    pub fn budget(&self) -> Budget {
        let count = |setting| self.whole(setting).map(|it| it.try_into().unwrap_or(u32::MAX));
        Budget {
            iterations: count(Setting::Iterations).unwrap_or(Budget::default().iterations),
            restarts: count(Setting::Restarts),
            seed: self.whole(Setting::Seed).unwrap_or(0),
        }
    }

    pub(super) fn with_budget(self, budget: Budget) -> Self {
        self.with_whole(Setting::Iterations, Some(budget.iterations.into()))
            .with_whole(Setting::Restarts, budget.restarts.map(u64::from))
            .with_whole(Setting::Seed, Some(budget.seed).filter(|&seed| seed > 0))
    }
}
