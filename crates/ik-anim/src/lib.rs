//! Animation for the `ik` library: clips that are sampled into a pose before a solve, and meshes
//! that are skinned after it.

mod baker;
mod clip;
mod learn;
mod mesh;
mod skin;

pub use baker::Baker;
pub use clip::{Channel, Clip};
pub use learn::learn_limits;
pub use mesh::{Binding, Mesh, MeshError};
pub use skin::Skin;
