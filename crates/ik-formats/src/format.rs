//! Which reader a file's name calls for.

use std::path::{Path, PathBuf};

use crate::read;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// A VRM file is a GLB, and so is a VRM animation.
    Gltf,
    Bvh,
    Fbx,
    Urdf,
}

const EXTENSIONS: [(&str, Format); 7] = [
    ("gltf", Format::Gltf),
    ("glb", Format::Gltf),
    ("vrm", Format::Gltf),
    ("vrma", Format::Gltf),
    ("bvh", Format::Bvh),
    ("fbx", Format::Fbx),
    ("urdf", Format::Urdf),
];

/// Why a file could not be read. Its text names the file, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    pub(crate) path: PathBuf,
    pub(crate) problem: String,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_ascii_lowercase();
        EXTENSIONS.into_iter().find(|(known, _)| extension == *known).map(|(_, format)| format)
    }

    pub fn left_out(self) -> String {
        let feature = format!("{self:?}").to_lowercase();
        format!("this program was built without the `{feature}` feature of ik-formats")
    }
}

/// Whether the path has the extension of a format that [`Rig::open`](crate::Rig::open) knows.
pub fn is_rig_file(path: impl AsRef<Path>) -> bool {
    Format::of(path.as_ref()).is_some()
}

pub(crate) fn open<V>(
    path: &Path,
    parse: impl FnOnce(Format, Vec<u8>) -> Result<V, String>,
) -> Result<V, Error> {
    let unknown = || {
        let known = EXTENSIONS.map(|(it, _)| it).join(", .");
        format!("this is not a kind of file that can be read: use .{known}")
    };
    let parsed =
        Format::of(path).ok_or_else(unknown).and_then(|format| parse(format, read::bytes(path)?));
    parsed.map_err(|problem| Error { path: path.into(), problem })
}
