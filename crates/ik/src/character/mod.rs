//! Whole characters: which joints are which part of a body, and how those parts may move.

mod anatomy;
mod body;

pub use body::{Body, BodyHints, Doubt, Limb, Side};
