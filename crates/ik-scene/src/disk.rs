//! Writes files.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{self, Path},
};

/// Replaces a file whole or not at all. It keeps its permissions, and a link to it stays a link.
///
/// # Errors
/// Those of `fill` and of the disk, in words that name the file.
pub fn write_whole(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let write = || -> io::Result<()> {
        let path = path.canonicalize().or_else(|_| path::absolute(path))?;
        if path.exists() && !path.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let folder = path.parent().unwrap_or(&path);
        let mut file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        let mut out = BufWriter::new(&mut file);
        fill(&mut out)?;
        out.into_inner()?;
        file.as_file().sync_all()?;
        if let Ok(old) = fs::metadata(&path) {
            if old.permissions().readonly() {
                return Err(io::Error::other("the file is read-only"));
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        file.persist(path)?;
        Ok(())
    };
    write().map_err(|error| {
        io::Error::new(error.kind(), format!("{}: cannot be written: {error}", path.display()))
    })
}
