//! Why something could not be set up.

/// Why something could not be set up, in words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

impl From<ik::Error> for Error {
    fn from(error: ik::Error) -> Self {
        Self(error.to_string())
    }
}

/// Fails with these words unless the condition holds.
macro_rules! require {
    ($holds:expr, $($words:tt)+) => {
        match $holds {
            true => {}
            false => return Err($crate::Error(format!($($words)+))),
        }
    };
}

pub(crate) use require;
