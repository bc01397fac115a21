//! Reading a whole file, within a limit.

use std::{fs, path::Path};

const MOST_BYTES: u64 = 1 << 30;

pub(crate) fn bytes(path: &Path) -> Result<Vec<u8>, String> {
    let about = fs::metadata(path).map_err(|error| format!("cannot be read: {error}"))?;
    if !about.is_file() {
        return Err("this is not a regular file".into());
    }
    if about.len() > MOST_BYTES {
        return Err(format!("the file has {} bytes, and the limit is 1 GiB", about.len()));
    }
    let bytes = fs::read(path).map_err(|error| format!("cannot be read: {error}"))?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("this is a Git LFS pointer, not the file itself: run `git lfs pull`".into());
    }
    Ok(bytes)
}
