//! The rest of a frame, around the `ik` library: sample clips, blend them, solve, and skin.
//!
//! | To | Use |
//! |---|---|
//! | Play a clip, at any speed and with events | [`Clip`], [`Playhead`] |
//! | Mix poses by hand | [`blend`], [`overlay`], [`add_difference`], with a [`Mask`] |
//! | Find the weights for that, and keep walks in step | [`BlendLine`], [`BlendPlane`], [`Cadence`] |
//! | Have blend trees and state machines do it | [`graph`] |
//! | Deform a mesh | [`Mesh`], [`Skin`], [`Morph`] |
//! | Play one character's motion on another | [`Retargeter`] |
//! | Make clips small | [`Compressor`] |
//!
//! Poses are slices of local [`Transform`](ik::Transform)s, and times are seconds. Set-up allocates and may
//! fail. What runs in every frame does neither, though an index that is out of range panics, as for a slice.

mod baker;
mod blend;
mod blend_space;
mod cadence;
mod clip;
mod compress;
mod error;
mod event;
pub mod graph;
mod learn;
mod mask;
mod mesh;
mod morph;
mod playhead;
mod retarget;
mod root_motion;
mod root_path;
mod skin;

pub use baker::Baker;
pub use blend::{add_difference, blend, overlay};
pub use blend_space::{BlendLine, BlendPlane};
pub use cadence::Cadence;
pub use clip::{Channel, Clip};
pub use compress::{Compressed, Compressor};
pub use error::Error;
pub use event::Event;
pub use learn::learn_limits;
pub use mask::Mask;
pub use mesh::{Binding, Mesh};
pub use morph::{Morph, MorphTarget};
pub use playhead::Playhead;
pub use retarget::{Actor, Figures, Footing, Retargeter, Travel};
pub use root_motion::RootMotion;
pub use skin::Skin;

fn widened<T: ik::Real>(skeleton: &ik::Skeleton<T>) -> ik::Skeleton<f64> {
    skeleton.cast().expect("f64 holds any skeleton")
}

/// Every joint's transform in model space. It allocates, so it is for set-up.
fn model_pose(skeleton: &ik::Skeleton<f64>, pose: &ik::Pose<f64>) -> Vec<ik::ModelTransform<f64>> {
    let mut model = Vec::new();
    skeleton.model_pose(pose, &mut model);
    model
}
