//! The files that a scene has read, and what had to be judged in them.

use std::path::{Path, PathBuf};

use ik::{Body, Real, Skeleton};

use crate::{Scene, explain_doubt};

/// What building a scene has met, beside its rig's own file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    pub files: Vec<PathBuf>,
    /// Those of the readers. Each names its file.
    pub warnings: Vec<String>,
    /// About each body that the scene uses.
    doubts: Vec<String>,
}

impl Inputs {
    /// Says that the scene uses this body.
    pub fn add_body<T: Real>(&mut self, body: &Body<T>, skeleton: &Skeleton<T>) {
        for &doubt in body.doubts() {
            let words =
                format!("{}; a [body] table can settle that", explain_doubt(doubt, skeleton));
            if !self.doubts.contains(&words) {
                self.doubts.push(words);
            }
        }
    }
}

/// Whether two paths lead to one regular file, however they are spelled or linked.
pub(crate) fn is_same_file(first: &Path, second: &Path) -> bool {
    // To open a pipe would wait for its other end.
    first.is_file() && second.is_file() && same_file::is_same_file(first, second).unwrap_or(false)
}

/// Refuses an `output` that is one of the `inputs`.
pub(crate) fn spare<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    output: &Path,
) -> Result<(), String> {
    let Some(input) = inputs.into_iter().find(|input| is_same_file(input, output)) else {
        return Ok(());
    };
    let alias = if input == output { String::new() } else { format!(" as {}", input.display()) };
    Err(format!(
        "{}: this file is read{alias}, and would be lost: give the output another name",
        output.display()
    ))
}

impl<T: Real> Scene<T> {
    /// What the readers of its files left out or had to judge, and the doubts about a body that it uses, in words.
    pub fn warnings(&self) -> Vec<String> {
        let file =
            self.rig_file.as_ref().map(|it| format!("{}: ", it.path.display())).unwrap_or_default();
        let of_rig = self.rig.warnings.iter().map(|warning| format!("{file}{warning}"));
        of_rig.chain(self.inputs.warnings.iter().chain(&self.inputs.doubts).cloned()).collect()
    }

    /// Those of the [warnings](Self::warnings) that are about files other than its rig's.
    #[doc(hidden)]
    pub fn ground_warnings(&self) -> &[String] {
        &self.inputs.warnings
    }

    /// Checks that to write `output` would replace no file that the scene reads.
    ///
    /// # Errors
    /// Words that name the file.
    #[doc(hidden)]
    pub fn check_output(&self, output: &Path) -> Result<(), String> {
        let rig = self.rig_file.iter().map(|file| &file.path).chain(&self.rig.linked_files);
        spare(rig.chain(&self.inputs.files).map(PathBuf::as_path), output)
    }
}
