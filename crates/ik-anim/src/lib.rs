//! Animation for the `ik` library: clips that are sampled into a pose before a solve, and meshes
//! that are skinned after it.

mod baker;
mod clip;
mod learn;
mod mesh;
mod root_motion;
mod skin;

pub use baker::Baker;
pub use clip::{Channel, Clip};
pub use learn::learn_limits;
pub use mesh::{Binding, Mesh, MeshError};
pub use root_motion::RootMotion;
pub use skin::Skin;
