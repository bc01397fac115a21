//! Animation for the `ik` library: clips that are sampled into a pose before a solve, and meshes
//! that are skinned after it.

mod clip;
mod mesh;
mod skin;

pub use clip::{Channel, Clip};
pub use mesh::{Binding, Mesh, MeshError};
pub use skin::Skin;
