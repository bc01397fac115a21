//! Where a scene's text comes from.

use std::path::Path;

use ik_scene_file::{Error, Names, read_text};

use crate::builtin;

/// The text of a scene file or, if there is no such file, of the [built-in](crate::builtin_scenes)
/// scene of that name.
///
/// # Errors
/// If there is neither, or the file is too large or is not text.
pub fn read_scene(source: impl AsRef<Path>) -> Result<String, Error> {
    let path = source.as_ref();
    let refusal = |message: String| Error::of_file(path, message);
    if !path.is_file() {
        let builtins = Names::new("built-in scene", builtin::builtin_scenes());
        return match builtins.search(&path.to_string_lossy()) {
            Ok(index) => Ok(builtin::SCENES[index].1.into()),
            Err(_) if path.exists() => read_text(path),
            Err(_) if path.extension().is_some() => Err(refusal("there is no such file".into())),
            Err(why) => Err(refusal(format!("there is no such file, and {why}"))),
        };
    }
    if ik_formats::is_rig_file(path) {
        let hint = format!("[rig] file = {:?}", path.file_name().unwrap_or_default());
        return Err(refusal(format!(
            "this is a rig, not a scene: name it in a scene file, as {hint}"
        )));
    }
    read_text(path)
}
