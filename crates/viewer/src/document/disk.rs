//! Writes files.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{self, Path},
};

/// Replaces a file whole or not at all. It keeps its permissions, and a link to it stays a link.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let write = || -> io::Result<()> {
        let path = path.canonicalize().or_else(|_| path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        let mut file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        file.write_all(bytes)?;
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
    write().map_err(|error| format!("{}: cannot be written: {error}", path.display()))
}
