//! The files that a rig file names, and which of them may be read.
//!
//! A rig file may come from anyone, and a bake copies what it names into the output. So it cannot name just any file.

use std::path::{Component, Path, PathBuf};

/// What a file is named as.
#[derive(Clone, Copy)]
#[cfg_attr(not(all(feature = "gltf", feature = "urdf")), allow(dead_code))]
pub(crate) enum Linked {
    Buffer,
    Image,
    Shape,
}

impl Linked {
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Buffer => &["bin"],
            Self::Shape => &["stl", "obj", "dae"],
            Self::Image => &["png", "jpg", "jpeg", "webp", "ktx2", "avif", "dds"],
        }
    }

    /// Where `name` leads from the rig's `file`. It has to be relative, and may leave the file's folder only for one
    /// with the extension of its kind.
    pub fn resolve(self, file: &Path, name: &str) -> Result<PathBuf, String> {
        let relative = name.replace('\\', "/");
        let parts = || Path::new(&relative).components();
        let has_drive = relative.get(1..).is_some_and(|rest| rest.starts_with(":/"));
        let has_root =
            parts().any(|part| matches!(part, Component::Prefix(_) | Component::RootDir));
        if has_drive || has_root || relative.contains("://") {
            return Err(format!(
                "{name:?} is not a relative path: move it beside the file, and name it from there"
            ));
        }
        let folder = file.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        let path = folder.join(&relative);
        // A symbolic link counts as what it leads to. The rig's file may be one too.
        let (target, stays) = match path.canonicalize() {
            Ok(target) => {
                let own = file.canonicalize().ok().and_then(|it| Some(it.parent()?.to_owned()));
                let stays =
                    folder.canonicalize().into_iter().chain(own).any(|it| target.starts_with(it));
                (target, stays)
            }
            Err(_) => (path.clone(), parts().all(|part| part != Component::ParentDir)),
        };
        let is_its_kind =
            |it: &&str| target.extension().is_some_and(|own| own.eq_ignore_ascii_case(it));
        match stays || self.extensions().iter().any(is_its_kind) {
            true => Ok(path),
            false => Err(format!(
                "{name:?} is outside the file's folder, where only .{} files are read: move it beside the file or below",
                self.extensions().join(", .")
            )),
        }
    }
}
