//! A character that crosses a scene's ground, as a game would move it, with its feet planted.

mod gauge;
mod terrain;
mod walker;

pub(crate) use gauge::Sole;
pub use gauge::Tread;
pub use terrain::Terrain;
pub(crate) use terrain::{Platform, Rough, Shape};
pub(crate) use walker::{Clock, Walker};
pub use walker::{FootState, Walk};
