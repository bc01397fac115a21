//! Why a program could not turn its input into its output.

use std::{fmt::Display, io};

use crate::Error;

/// Why a bake, a retarget or a command failed. Its text names the file and the cause.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// What was read or asked for does not allow it.
    #[error("{0}")]
    Input(String),
    /// The output could not be written.
    #[error(transparent)]
    Output(#[from] io::Error),
}

impl Failure {
    /// A fault of the input, in these words.
    pub fn input(why: impl Display) -> Self {
        Self::Input(why.to_string())
    }
}

impl From<String> for Failure {
    fn from(why: String) -> Self {
        Self::Input(why)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::input(error)
    }
}
