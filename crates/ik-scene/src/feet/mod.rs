//! A character that crosses a scene's ground, as a game would move it, with its feet planted.

mod capsule;
mod crowd;
mod drive;
mod gauge;
mod terrain;
mod walker;

pub(crate) use capsule::Capsule;
pub(crate) use crowd::{CrowdStart, CrowdWalkers};
pub use drive::Drive;
pub use gauge::FootErrors;
pub(crate) use gauge::{Sole, ankle_and_toe, slid};
pub use terrain::Terrain;
pub(crate) use terrain::{Platform, Rough, Shape};
pub(crate) use walker::{Clock, Lead, Travel, Walker};
pub use walker::{FootState, Walk};
