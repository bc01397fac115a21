//! What is wrong with a scene, and where.

use std::{fmt, ops::Range, path::Path};

use toml::Spanned;

/// Why a scene could not be opened. Its text names the file, the place and the cause.
#[derive(Debug)]
pub struct Error {
    source: String,
    /// Line and column, from 1.
    place: Option<(usize, usize)>,
    message: String,
}

/// An error that does not yet know its file.
#[derive(Debug)]
pub struct Problem {
    /// Its place in the text, in bytes.
    pub span: Option<Range<usize>>,
    /// What is wrong.
    pub message: String,
}

impl Problem {
    /// A problem with one value.
    pub fn at<V>(value: &Spanned<V>, message: impl fmt::Display) -> Self {
        Self::within(value.span(), message)
    }

    /// A problem with these bytes of the text.
    pub fn within(span: Range<usize>, message: impl fmt::Display) -> Self {
        Self { span: Some(span), message: message.to_string() }
    }

    /// A problem that has no place.
    pub fn whole(message: impl fmt::Display) -> Self {
        Self { span: None, message: message.to_string() }
    }

    /// The error, for the file that has this name and this text.
    pub fn in_file(self, source: &str, text: &str) -> Error {
        let place = self.span.map(|span| {
            let before = &text[..text.floor_char_boundary(span.start)];
            let line = before.rsplit('\n').next().unwrap_or_default();
            (before.matches('\n').count() + 1, line.chars().count() + 1)
        });
        Error { source: source.into(), place, message: self.message }
    }
}

impl From<toml::de::Error> for Problem {
    fn from(error: toml::de::Error) -> Self {
        let mut message = error
            .message()
            .replace("unknown field", "unknown key")
            .replace("missing field", "missing key")
            .replace("expected f64", "expected a number");
        if message.ends_with("map, expected a sequence") {
            message =
                "this table is one of a list, so it needs double brackets, as in [[solve]]".into();
        } else if message.contains("expected one of `hinge`")
            || message.ends_with("map, expected a number")
        {
            message += r#"; if a joint's name has a dot in it, put it in quotes, as in "shin.L""#;
        }
        Self { span: error.span(), message }
    }
}

impl Error {
    /// An error about a whole file.
    pub fn of_file(path: &Path, message: impl fmt::Display) -> Self {
        Problem::whole(message).in_file(&path.to_string_lossy(), "")
    }
    /// What is wrong, without the file and the place.
    pub fn cause(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Some((line, column)) => write!(f, "{}:{line}:{column}: {}", self.source, self.message),
            None => write!(f, "{}: {}", self.source, self.message),
        }
    }
}

impl std::error::Error for Error {}

/// Fails at a value's place unless `holds` of it, with words for what it should be. The value may be a key that the
/// file can leave out.
pub fn checked<'a, V: Copy + fmt::Debug + 'a>(
    value: impl Into<Option<&'a Spanned<V>>>,
    key: &str,
    should_be: &str,
    holds: impl Fn(V) -> bool,
) -> Result<Option<V>, Problem> {
    let Some(place) = value.into() else { return Ok(None) };
    match *place.get_ref() {
        value if holds(value) => Ok(Some(value)),
        value => Err(Problem::at(place, format!("`{key}` should be {should_be}, not {value:?}"))),
    }
}

/// As [`checked`], for a number from 0 to 1.
pub fn share(value: &Option<Spanned<f64>>, key: &str) -> Result<Option<f64>, Problem> {
    checked(value, key, "from 0 to 1", |value| (0.0..=1.0).contains(&value))
}

/// As [`checked`], for a finite number of 0 or more.
pub fn non_negative(value: &Option<Spanned<f64>>, key: &str) -> Result<Option<f64>, Problem> {
    checked(value, key, "0 or more", |value| value >= 0.0 && value.is_finite())
}
