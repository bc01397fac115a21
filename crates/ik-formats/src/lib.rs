//! Reads skeletons, clips and meshes for the `ik` library from `.gltf` and `.glb` files.
//!
//! ```no_run
//! let rig = ik_formats::Rig::<f32>::open("Fox.glb")?;
//! let mut pose = rig.skeleton.rest_pose();
//! rig.clips[0].sample(0.3, &mut pose);
//! # Ok::<(), ik_formats::Error>(())
//! ```

mod gltf;
mod names;
mod read;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use ik::{Real, Skeleton};
use ik_anim::{Clip, Mesh};

/// A skeleton and its clips, in the file's own units and axes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rig<T: Real = f32> {
    /// Parents come before children, and names are unique: one that the file omits or repeats is
    /// made up.
    pub skeleton: Skeleton<T>,
    /// In the file's order. Their names are unique too. Clones of a rig share them.
    pub clips: Arc<[Clip<T>]>,
    /// What the file holds that was left out, in words.
    pub warnings: Vec<String>,
}

/// The meshes of a rig file, bound to the joints that [`Rig::open`] gives for it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Meshes {
    /// Skinned and rigid alike, with one for each place where the file uses a mesh.
    pub meshes: Vec<Mesh>,
    /// What the file holds that was left out, in words.
    pub warnings: Vec<String>,
}

/// Why a file could not be read. Its text names the file, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    path: PathBuf,
    problem: String,
}

impl<T: Real> Rig<T> {
    /// Reads a file in the format that its extension names, in any letter case.
    ///
    /// # Errors
    /// If it cannot be read, is damaged anywhere in its skeleton or clips, or is past a size limit.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        open(path.as_ref(), gltf::read)
    }
}

impl Meshes {
    /// Reads a file in the format that its extension names, in any letter case.
    ///
    /// # Errors
    /// If it cannot be read, is damaged anywhere in its nodes or meshes, or is past a size limit.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        open(path.as_ref(), gltf::read_meshes)
    }
}

fn open<V>(path: &Path, parse: fn(&[u8], &Path) -> Result<V, String>) -> Result<V, Error> {
    let parsed = match is_rig_file(path) {
        true => read::bytes(path).and_then(|bytes| parse(&bytes, path)),
        false => Err("this is not a kind of file that can be read: use .gltf or .glb".into()),
    };
    parsed.map_err(|problem| Error { path: path.into(), problem })
}

/// Whether the path has an extension that [`Rig::open`] reads.
pub fn is_rig_file(path: impl AsRef<Path>) -> bool {
    let extension = path.as_ref().extension().unwrap_or_default();
    // A VRM file is a GLB.
    ["gltf", "glb", "vrm"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// A skeleton with no clips.
impl<T: Real> From<Skeleton<T>> for Rig<T> {
    fn from(skeleton: Skeleton<T>) -> Self {
        Self { skeleton, clips: Arc::default(), warnings: Vec::new() }
    }
}
