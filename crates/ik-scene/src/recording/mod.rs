//! Recordings: reading one, and solving it again. `docs/recording.md` describes the file.

mod blocks;
mod climber;
mod difference;
mod ground;
mod index;
mod planter;
mod recorded_frame;
mod recorded_solve;
mod replay;
mod rock;
mod save;
mod track;

use std::path::Path;

pub use difference::Difference;
pub use index::Recording;
pub(crate) use planter::note_foot_errors;
pub(crate) use recorded_solve::{Change, RecordedSolve};
pub(crate) use replay::Replay;
pub(crate) use track::CharacterTrack;

/// The names of the notes by which a scene records what it does beside IK.
pub(crate) const MOVE_NOTE: &str = "ik.move";
const FOOT_ERRORS_NOTE: &str = "ik.treads";

/// Whether a file's name ends in `.ikrec`, in any letter case.
pub fn is_recording(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ikrec"))
}
