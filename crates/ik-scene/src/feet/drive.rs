//! What a player does with the stick, as keys of speed and heading.

use std::f64::consts::{PI, TAU};

use ik::nalgebra::Vector3;
use ik_smooth::{Angle, Smooth};

/// The speed goes from nothing to its top in so many seconds.
const PICK_UP: f64 = 0.35;
/// A character turns at this many times the angle that is left, in a second, and no faster than 360° a second.
const TURN_GAIN: f64 = 8.0;
const FASTEST_TURN: f64 = TAU;

/// The stick from one time on.
#[derive(Clone, Copy, Debug)]
struct DriveKey {
    seconds: f64,
    /// In the rig's units a second.
    speed: f64,
    /// In radians about up, from the way that the character faced at the start.
    heading: f64,
    /// The character's own speed at that time.
    start_speed: f64,
}

/// What steers a scene's character: its `drive` or its `player`.
#[derive(Clone, Debug)]
pub struct Drive {
    /// In order of time. Before the first, the character stands.
    keys: Vec<DriveKey>,
    /// The index of the blend's parameter that takes the speed.
    pub parameter: usize,
    /// That of the blend's slowest clip that travels, in the rig's units a second.
    pub walking_speed: f64,
    /// The end of the parameter's range.
    pub top_speed: f64,
    /// The way that the character travels, in model space.
    pub(crate) forward: Vector3<f64>,
}

impl Drive {
    pub(crate) fn new(
        parameter: usize,
        [walking_speed, top_speed]: [f64; 2],
        forward: Vector3<f64>,
    ) -> Self {
        Self { keys: Vec::new(), parameter, walking_speed, top_speed, forward }
    }

    /// Adds a key as a file has it, with its heading in degrees. It changes nothing before its own time.
    pub(crate) fn push(&mut self, [seconds, speed, degrees]: [f64; 3]) -> Result<(), &'static str> {
        if !(seconds + speed + degrees).is_finite() || speed < 0.0 {
            return Err("a key of `drive` is a time, a speed of 0 or more, and a heading");
        }
        if seconds < self.keys.last().map_or(0.0, |key| key.seconds) {
            return Err("the times of `drive` should go forward from 0");
        }
        self.add(seconds, speed, degrees.to_radians());
        Ok(())
    }

    fn add(&mut self, seconds: f64, speed: f64, heading: f64) {
        self.keys.push(DriveKey { seconds, speed, heading, start_speed: self.speed(seconds) });
    }

    /// Adds the keys of a player who stands, turns on the spot, walks on, curves and turns sharply, for so many `seconds`.
    pub(crate) fn play_at_random(&mut self, seed: u64, seconds: f64) {
        /// A curve is made of keys that are so many seconds apart.
        const CURVE_KEYS: f64 = 0.1;
        let mut random = oorandom::Rand64::new(seed.into());
        let mut between = |low: f64, high: f64| low + (high - low) * random.rand_float();
        let (mut now, mut heading) = (0.5, 0.0);
        while now < seconds {
            let (act, lasts, side) =
                (between(0.0, 1.0), between(0.8, 2.4), between(-1.0, 1.0).signum());
            let speed = if act < 0.3 { 0.0 } else { self.top_speed * between(0.5, 1.0) };
            let (turn, curve) = match act {
                ..0.15 | 0.3..0.55 => (0.0, 0.0),
                0.55..0.8 => (0.0, side * between(0.5, 2.0)),
                _ => (side * between(0.25 * PI, 0.95 * PI), 0.0),
            };
            heading += turn;
            let count = if curve == 0.0 { 1 } else { (lasts / CURVE_KEYS) as usize };
            for index in 0..count {
                heading += curve * CURVE_KEYS;
                self.add(now + CURVE_KEYS * index as f64, speed, heading);
            }
            now += lasts;
        }
    }

    fn key_at(&self, seconds: f64) -> Option<&DriveKey> {
        self.keys[..self.keys.partition_point(|key| key.seconds <= seconds)].last()
    }

    /// The character's speed, which follows the stick at a steady acceleration.
    pub(crate) fn speed(&self, seconds: f64) -> f64 {
        self.key_at(seconds).map_or(0.0, |key| {
            let change = self.top_speed * (seconds - key.seconds) / PICK_UP;
            key.speed.clamp(key.start_speed - change, key.start_speed + change)
        })
    }

    /// How fast a character that has this `heading` should yaw at a time. It goes the short way round.
    pub(crate) fn yaw_rate(&self, seconds: f64, heading: f64) -> f64 {
        let asked = self.key_at(seconds).map_or(0.0, |key| key.heading);
        (TURN_GAIN * Angle(heading).delta_to(Angle(asked))).clamp(-FASTEST_TURN, FASTEST_TURN)
    }
}
