//! Interpolation of numbers, vectors and rotations, and tracks of keys.

#![no_std]

extern crate alloc;

mod curve;
mod real;
mod slerp;
mod smooth;
mod track;

pub use curve::hermite;
pub use nalgebra;
pub use real::Real;
pub use slerp::slerp;
pub use smooth::{Delta, Smooth};
pub use track::{Track, TrackError};
