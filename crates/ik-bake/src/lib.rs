//! Stores motion as glTF or BVH: [`bake`] plays a scene and keeps the solved poses, and [`retarget`] puts one rig's
//! clip on another.

mod bake;
mod motion;
mod retarget;

pub use bake::bake;
pub use ik_scene_file::Failure;
pub use retarget::{RetargetOptions, Retargeted, retarget};
