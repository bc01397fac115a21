//! Whole characters: which joints are which part of a body, and how those parts may move.

mod anatomy;
pub(crate) mod body;

pub use body::{Body, BodyHints, Doubt, Limb, Side};
