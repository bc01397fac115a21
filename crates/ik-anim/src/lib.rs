//! Animation for the `ik` library: clips that are sampled into a pose, ready for a solve.

mod clip;

pub use clip::{Channel, Clip};
