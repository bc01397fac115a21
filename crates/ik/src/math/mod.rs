//! The arithmetic inside the solvers, written once for a single number and for SIMD lanes.
//!
//! nalgebra's types are the public face. They cannot hold lanes whose width is chosen at run time.

mod half_angle;
mod lane;
mod lanes;
mod quat;
mod real;
#[cfg(test)]
mod tests;
mod vector;
mod wide;

pub(crate) use half_angle::HalfAngle;
pub(crate) use lane::Lane;
pub(crate) use lanes::Lanes;
pub(crate) use quat::Quat;
pub use real::Real;
pub(crate) use vector::Vec3;
pub(crate) use wide::{Wide, accelerated, keep_scalar, simd_level};
