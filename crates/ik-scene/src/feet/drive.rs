//! What a player does with the stick, as keys of speed and heading.

use std::f64::consts::{PI, TAU};

use ik_smooth::Track;

/// The speed goes from nothing to its top in so many seconds.
const PICK_UP: f64 = 0.35;
/// A character turns at this many times the angle that is left, in a second, and no faster than 360° a second.
const TURN_GAIN: f64 = 8.0;
const FASTEST_TURN: f64 = TAU;

/// The stick from one time on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DriveKey {
    pub seconds: f64,
    /// In the rig's units a second.
    pub speed: f64,
    /// In radians about up, from the way that the character faced at the start.
    pub heading: f64,
}

/// Keys in order of time. Before the first, the character stands.
#[derive(Clone, Debug)]
pub(crate) struct Drive(pub Vec<DriveKey>);

impl Drive {
    /// A player who stands, turns on the spot, walks on, curves and turns sharply, for so many `seconds`.
    pub fn random(seed: u64, seconds: f64, top_speed: f64) -> Self {
        /// A curve is made of keys that are so many seconds apart.
        const CURVE_KEYS: f64 = 0.1;
        let mut random = oorandom::Rand64::new(seed.into());
        let mut between = |low: f64, high: f64| low + (high - low) * random.rand_float();
        let (mut keys, mut now, mut heading) = (Vec::new(), 0.5, 0.0);
        while now < seconds {
            let (act, lasts, side) =
                (between(0.0, 1.0), between(0.8, 2.4), between(-1.0, 1.0).signum());
            let speed = if act < 0.3 { 0.0 } else { top_speed * between(0.5, 1.0) };
            let (turn, curve) = match act {
                ..0.15 | 0.3..0.55 => (0.0, 0.0),
                0.55..0.8 => (0.0, side * between(0.5, 2.0)),
                _ => (side * between(0.25 * PI, 0.95 * PI), 0.0),
            };
            heading += turn;
            let count = if curve == 0.0 { 1 } else { (lasts / CURVE_KEYS) as usize };
            for index in 0..count {
                heading += curve * CURVE_KEYS;
                keys.push(DriveKey { seconds: now + CURVE_KEYS * index as f64, speed, heading });
            }
            now += lasts;
        }
        Self(keys)
    }

    /// The character's speed over time, which follows the stick at a steady acceleration.
    pub fn speed_track(&self, top_speed: f64) -> Option<Track<f64>> {
        let (mut points, mut speed) = (vec![(0.0, 0.0)], 0.0);
        for (index, key) in self.0.iter().enumerate() {
            let until = self.0.get(index + 1).map_or(f64::MAX, |next| next.seconds);
            let needed = PICK_UP * (key.speed - speed).abs() / top_speed;
            let taken = needed.min(until - key.seconds);
            points.push((key.seconds, speed));
            if taken > 0.0 {
                speed += (key.speed - speed) * taken / needed;
                points.push(((key.seconds + taken).min(until), speed));
            }
        }
        Track::linear(points).ok()
    }

    /// How fast a character that has this `heading` should yaw at a time. It goes the short way round.
    pub fn yaw_rate(&self, seconds: f64, heading: f64) -> f64 {
        let asked = self.0[..self.0.partition_point(|key| key.seconds <= seconds)]
            .last()
            .map_or(0.0, |key| key.heading);
        let left = PI - (PI - (asked - heading)).rem_euclid(TAU);
        (TURN_GAIN * left).clamp(-FASTEST_TURN, FASTEST_TURN)
    }
}
