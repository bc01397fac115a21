//! Stores motion as glTF or BVH: [`bake`] plays a scene and keeps the solved poses, and a [`Retargeting`] puts other
//! rigs' clips on one, or cleans its own.

mod bake;
mod motion;
mod retarget;

pub use bake::bake;
pub use ik_scene_file::Failure;
pub use retarget::{Pairing, RetargetOptions, Retargeted, Retargeting};
