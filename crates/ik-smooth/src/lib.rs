//! Interpolation and smoothing that feel the same at any frame rate.
//!
//! `lerp(current, goal, 0.1)` in every frame is a different motion on every monitor. These are
//! solved in closed form instead, so any split of a second into steps gives the same result:
//!
//! ```
//! use ik_smooth::{Decay, Rate};
//!
//! for fps in [10, 60, 144] {
//!     let mut height = Decay::new(0.0_f64, Rate::half_life(0.1));
//!     for _ in 0..fps / 2 {
//!         height.update(1.0, 1.0 / f64::from(fps));
//!     }
//!     assert!((height.value() - 0.96875).abs() < 1e-12);
//! }
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Chase a goal, starting at once | [`Decay`] |
//! | Chase a goal with no jump in velocity, or with a bounce | [`Spring`] |
//! | Go from one value to another in a set time | [`Tween`], with an [`Easing`] |
//! | Hide a jump in something that is otherwise smooth | [`Inertializer`] |
//! | Play timed keys | [`Track`] |
//! | Follow a character with a camera | [`FollowCamera`] |
//!
//! They work on anything [`Smooth`]: numbers, [`Angle`]s, vectors, points, directions, rotations
//! and isometries, in `f32` or `f64`, and types of your own.
//!
//! Times are seconds and angles are radians. A `dt` that is negative or NaN counts as zero, and a
//! goal that is not finite is ignored. Only building a [`Track`] allocates. For `no_std`, turn off
//! the default features and turn on `libm`. The features `glam`, `glam032` and `mint` turn on nalgebra's conversions
//! for glam 0.33, for glam 0.32 and for mint.

#![no_std]

extern crate alloc;

mod angle;
mod camera;
mod chase;
mod curve;
mod decay;
mod direction;
mod easing;
mod inertializer;
mod interpolate;
mod real;
mod rotation;
mod smooth;
mod spring;
mod track;
mod tween;

pub use angle::{Angle, lerp_angle};
pub use camera::FollowCamera;
pub use curve::{bezier, catmull_rom, cubic_in_time, hermite};
pub use decay::{Decay, Rate};
pub use direction::{slerp_direction, slerp_direction_2d};
pub use easing::{Easing, UnknownEasing};
pub use inertializer::Inertializer;
pub use interpolate::{inverse_lerp, lerp, move_toward, remap};
pub use nalgebra;
pub use real::Real;
pub use rotation::{nlerp, slerp};
pub use smooth::{Delta, Smooth};
pub use spring::{Response, Spring};
pub use track::{Track, TrackError};
pub use tween::Tween;
