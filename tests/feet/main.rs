//! The foot planter, driven as a game drives it, and measured by independent kinematics.

mod character;
mod clinging;
mod corpus;
mod crowd;
mod faults;
mod gaits;
mod game_loop;
mod generated;
mod grounds;
mod ledges;
mod manoeuvres;
mod measures;
mod player;
mod posture;
mod room;
mod settings;
mod stance;
mod walker;

use support::assert_under;

fn level(_: support::Vector) -> f64 {
    0.0
}

/// Rising along Z.
fn slope(degrees: f64) -> impl Fn(support::Vector) -> f64 + Copy {
    move |at| at.z * degrees.to_radians().tan()
}

/// A run of 0.28 m, from `start` along Z.
fn stairs(start: f64, rise: f64) -> impl Fn(support::Vector) -> f64 + Copy {
    move |at| ((at.z - start) / 0.28).ceil().max(0.0) * rise
}
