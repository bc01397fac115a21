//! Where a scene's text comes from.

use std::{fs, path::Path};

use crate::{Error, builtin, error::Problem, names::Names};

const MOST_BYTES: u64 = 32 << 20;
/// The parser takes some hundred bytes for a value and two thousand for a table, however few they have in the file.
const MOST_VALUES: usize = 3_000_000;
const MOST_TABLES: usize = 400_000;

/// The text of a scene file or, if there is no such file, of the [built-in](crate::builtin_scenes)
/// scene of that name.
///
/// # Errors
/// If there is neither, or the file is too large or is not text.
pub fn read_scene(source: impl AsRef<Path>) -> Result<String, Error> {
    let path = source.as_ref();
    let name = path.to_string_lossy();
    let refusal = |message: String| Problem::whole(message).in_file(&name, "");
    if !path.is_file() {
        let builtins = Names::new("built-in scene", builtin::builtin_scenes());
        return match builtins.search(&name) {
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

/// The text of a TOML file.
pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let name = path.to_string_lossy();
    let refusal = |message: String| Problem::whole(message).in_file(&name, "");
    let unreadable = |error| refusal(format!("cannot be read: {error}"));
    let about = fs::metadata(path).map_err(unreadable)?;
    let size = about.len();
    if !about.is_file() {
        return Err(refusal("this is not a regular file".into()));
    }
    if size > MOST_BYTES {
        return Err(refusal(format!("the file has {size} bytes, and the limit is 32 MiB")));
    }
    let bytes = fs::read(path).map_err(unreadable)?;
    let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
    if let (true, Some(at)) = (damaged, text.find(char::REPLACEMENT_CHARACTER)) {
        let message = "this is not UTF-8: save the file as UTF-8".into();
        return Err(Problem { span: Some(at..at), message }.in_file(&name, &text));
    }
    if has_too_many_parts(&text) {
        let why = format!("it passes the limit of {MOST_VALUES} values or {MOST_TABLES} tables");
        return Err(refusal(why));
    }
    Ok(text.into_owned())
}

/// It goes by punctuation alone, so comments and names can add to the count.
fn has_too_many_parts(text: &str) -> bool {
    let (mut values, mut tables) = (0, 0);
    for piece in text.split_inclusive([',', '=', '\n']).map(str::trim) {
        let count = |mark: char| piece.matches(mark).count();
        let is_header = piece.starts_with('[') && piece.contains(']');
        values += usize::from(!piece.is_empty()) + count('[');
        tables += count('{') + usize::from(is_header);
        tables += if is_header || piece.ends_with('=') { count('.') } else { 0 };
    }
    values > MOST_VALUES || tables > MOST_TABLES
}
