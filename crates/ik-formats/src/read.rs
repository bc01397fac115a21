//! Reading a whole file, and the limits on its size.

use std::{borrow::Cow, fs, path::Path};

/// Of a file, and of all its buffers and images together.
pub(crate) const MOST_BYTES: u64 = 1 << 30;
/// Of a text, which takes up to three times as much again to decode.
const MOST_TEXT_BYTES: usize = 256 << 20;
/// In all of a file's clips, or all its meshes.
#[cfg(any(feature = "bvh", feature = "fbx", feature = "gltf"))]
pub(crate) const MOST_NUMBERS: u64 = 100_000_000;
/// Over every use of every mesh. It also keeps each index exact as an `f32`.
#[cfg(any(feature = "fbx", feature = "gltf", feature = "urdf"))]
pub(crate) const MOST_VERTICES: u64 = 5_000_000;

/// Over every use of every mesh.
#[cfg(feature = "gltf")]
pub(crate) const MOST_MORPHS: usize = 100_000;

pub(crate) fn bytes(path: &Path) -> Result<Vec<u8>, String> {
    let about = fs::metadata(path).map_err(|error| format!("cannot be read: {error}"))?;
    if !about.is_file() {
        return Err("this is not a regular file".into());
    }
    if about.len() > MOST_BYTES {
        let (size, most) = (about.len(), MOST_BYTES >> 20);
        return Err(format!("the file has {size} bytes, and the limit is {most} MiB"));
    }
    let bytes = fs::read(path).map_err(|error| format!("cannot be read: {error}"))?;
    if bytes.is_empty() {
        return Err("the file is empty".into());
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("this is a Git LFS pointer, not the file itself: run `git lfs pull`".into());
    }
    Ok(bytes)
}

/// UTF-8, or what a byte-order mark names. Bytes that are neither become replacement characters.
pub(crate) fn text(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    let (size, most) = (bytes.len(), MOST_TEXT_BYTES >> 20);
    if size > MOST_TEXT_BYTES {
        return Err(format!("its text has {size} bytes, and the limit is {most} MiB"));
    }
    Ok(encoding_rs::UTF_8.decode(bytes).0)
}
