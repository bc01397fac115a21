//! Reads and writes skeletons, clips and meshes for the `ik` library.
//!
//! ```no_run
//! let rig = ik_formats::Rig::<f32>::open("Fox.glb")?;
//! let mut pose = rig.skeleton.rest_pose();
//! rig.clips[0].sample(0.3, &mut pose);
//! # Ok::<(), ik_formats::Error>(())
//! ```
//!
//! Each format is a feature, and all are on by default: `gltf`, `meshopt` for glTF that is
//! compressed so, `vrm`, `bvh`, `fbx` and `urdf`. `fbx` needs a C compiler, and `meshopt` a C++ one.
#![cfg_attr(
    not(any(feature = "bvh", feature = "fbx", feature = "gltf", feature = "urdf")),
    allow(unused)
)]

#[cfg(any(feature = "fbx", feature = "gltf"))]
mod bind_pose;
#[cfg(feature = "bvh")]
mod bvh;
#[cfg(feature = "fbx")]
mod fbx;
mod format;
#[cfg(feature = "gltf")]
mod gltf;
#[cfg(any(feature = "fbx", feature = "gltf"))]
mod hierarchy;
#[cfg(any(feature = "fbx", feature = "gltf", feature = "urdf"))]
mod linked;
mod names;
mod read;
mod rig;
mod surface;
#[cfg(feature = "urdf")]
mod urdf;

#[cfg(feature = "bvh")]
pub use bvh::write::write_bvh;
pub use format::{Error, is_rig_file};
#[cfg(feature = "gltf")]
pub use gltf::write::{Glb, Props};
pub use ik::Mimic;
pub use names::unique as unique_names;
pub use rig::{Meshes, Rig};
pub use surface::{Material, Part, Surfaces};
