//! Finds what is wrong with IK: the [`advice`] about a rig before it runs, and the [`survey`] of a whole run for
//! misses, flips, pops, jitter, sliding feet and poor postures. `docs/recording.md` gives the test for each.

mod advice;
mod flips;
mod history;
mod jolts;
mod misses;
mod posture;
mod survey;
mod suspects;

pub use advice::advice;
pub use survey::{Survey, survey};
pub use suspects::{Fault, Suspect};
