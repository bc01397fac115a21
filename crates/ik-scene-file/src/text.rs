//! Reads a TOML file as text, within limits.

use std::{fs, path::Path};

use crate::{Error, Problem};

const MOST_BYTES: u64 = 32 << 20;
/// The parser takes some hundred bytes for a value and two thousand for a table, however few they have in the file.
const MOST_VALUES: usize = 3_000_000;
const MOST_TABLES: usize = 400_000;

/// The text of a TOML file.
///
/// # Errors
/// If it cannot be read, is not UTF-8, or passes the limits on size.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let refusal = |message: String| Error::of_file(path, message);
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
        let problem = Problem::within(at..at, "this is not UTF-8: save the file as UTF-8");
        return Err(problem.in_file(&path.to_string_lossy(), &text));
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
