//! Recordings: reading one, and solving it again. `docs/recording.md` describes the file.

mod blocks;
mod catalogue;
mod climber;
mod ground;
mod planter;
mod reel;
mod save;
mod stand_in;
mod take;
mod tape;
mod verdict;

use std::path::Path;

pub use catalogue::Recording;
pub(crate) use planter::note_treads;
pub(crate) use reel::Reel;
pub(crate) use stand_in::{Change, StandIn};
pub(crate) use tape::Tape;
pub use verdict::Difference;

/// The names of the notes by which a scene records what it does beside IK.
pub(crate) const MOVE_NOTE: &str = "ik.move";
const TREAD_NOTE: &str = "ik.treads";

/// Whether a file's name ends in `.ikrec`, in any letter case.
pub fn is_recording(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ikrec"))
}
