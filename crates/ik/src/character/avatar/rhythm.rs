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
/// For a whole cycle of lag, the cadence is raised by the first share at once, and by the second in each second.
const LOCKING: [f64; 2] = [3.5, 1.5];
/// It is changed by at most this share.
const MOST_HASTE: f64 = 0.35;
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
        (
            Angle(RealField::atan2(self.value, across)),
            (self.value * self.value + across * across).square_root(),
        )
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rhythm {
    hands: Swing,
    feet: Swing,
    /// The share by which the steps are quickened: what has been learnt of the player's pace, and that with the lag's part.
    pace: f64,
    haste: f64,
}

impl Rhythm {
    /// The factor for the planter's cadence.
    pub fn cadence(&self) -> f32 {
        1.0 + self.haste as f32
    }

    /// The left hand is so far ahead of the right, and the right foot so far ahead of the left. `speed` is the body's forward.
    pub fn follow(&mut self, [hands, feet]: [f64; 2], speed: f64, dt: f64) {
        let ((hands, size), (feet, _)) = (self.hands.follow(hands, dt), self.feet.follow(feet, dt));
        let trust = (size / CLEAR_SWING).smooth_step() * (speed / 0.5).smooth_step();
        let lag = trust * feet.delta_to(hands) / TAU;
        // A pace is forgotten once the arms no longer bear it out.
        let change = LOCKING[1] * lag - 0.3 * (1.0 - trust) * self.pace;
        self.pace = (self.pace + change * dt).within(-MOST_HASTE, MOST_HASTE);
        self.haste = (self.pace + LOCKING[0] * lag).within(-MOST_HASTE, MOST_HASTE);
    }
}
