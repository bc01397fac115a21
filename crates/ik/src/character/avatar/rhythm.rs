//! Keeps an avatar's steps in time with its player's arms, each of which swings forward with the opposite foot.
//!
//! It is a phase-locked loop. Lengths are in legs.

use core::f64::consts::TAU;

use ik_smooth::{Angle, Smooth};
use nalgebra::RealField;

use crate::math::Lane;

/// The radians a second of an ordinary walk's cycle.
const FREQUENCY: f64 = 6.0;
/// The time constants of a swing's middle, and of its smoothing.
const SECONDS: [f64; 2] = [0.7, 0.04];
/// The steps gain this many times their lag in a second, and at most this many cycles.
const LOCKING: [f64; 2] = [4.0, 0.3];
/// Hands that swing by this much count in full.
const CLEAR_SWING: f64 = 0.2;

/// How far one of a pair is ahead of the other.
#[derive(Clone, Copy, Debug, Default)]
struct Swing {
    middle: f64,
    value: f64,
    rate: f64,
}

impl Swing {
    /// Gives its phase in radians, and its size.
    fn follow(&mut self, ahead: f64, dt: f64) -> (Angle<f64>, f64) {
        let [slow, quick] = SECONDS.map(|it| dt / (dt + it));
        self.middle += (ahead - self.middle) * slow;
        let change = (ahead - self.middle - self.value) * quick;
        self.value += change;
        self.rate += (change / dt.at_least(1e-6) - self.rate) * quick;
        let across = self.rate / FREQUENCY;
        (Angle(RealField::atan2(self.value, across)), (self.value * self.value + across * across).square_root())
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rhythm {
    hands: Swing,
    feet: Swing,
    /// The share of a cycle at which the first foot lifts.
    phase: f64,
}

impl Rhythm {
    pub fn phases(&self) -> [f32; 2] {
        [self.phase as f32, self.phase as f32 + 0.5]
    }

    /// The left hand is so far ahead of the right, and the right foot so far ahead of the left. `speed` is the body's forward.
    pub fn follow(&mut self, [hands, feet]: [f64; 2], speed: f64, dt: f64) {
        let ((hands, size), (feet, _)) = (self.hands.follow(hands, dt), self.feet.follow(feet, dt));
        let trust = (size / CLEAR_SWING).smooth_step() * (speed / 0.5).smooth_step();
        let rate = (LOCKING[0] * feet.delta_to(hands) / TAU).within(-LOCKING[1], LOCKING[1]);
        self.phase = (self.phase - rate * trust * dt) % 1.0;
    }
}
