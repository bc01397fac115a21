//! Notices when a scene's file or its rig's has been written.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

/// Differs once a file has been written. A missing file has none.
pub type Stamp = Option<(SystemTime, u64)>;

pub struct Watched {
    pub path: PathBuf,
    pub stamp: Stamp,
}

fn stamp(path: &Path) -> Stamp {
    let file = fs::metadata(path).ok()?;
    Some((file.modified().ok()?, file.len()))
}

impl Watched {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { stamp: stamp(&path), path }
    }

    pub fn is_stale(&self) -> bool {
        stamp(&self.path) != self.stamp
    }

    /// Says whether it has changed since the last call.
    pub fn refresh(&mut self) -> bool {
        std::mem::replace(&mut self.stamp, stamp(&self.path)) != self.stamp
    }
}
