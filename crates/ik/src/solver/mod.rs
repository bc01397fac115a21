//! The solvers, and what they share. They know nothing of time, files or drawing.

mod aim;
mod ccd;
pub(crate) mod chain;
mod dls;
mod fabrik;
mod goal;
mod iterate;
pub(crate) mod miss;
mod observer;
mod report;
pub(crate) mod settings;
mod twist_bones;
mod two_bone;

pub use aim::{Aim, AimGoal};
pub use ccd::Ccd;
pub use dls::{Dls, DlsGoal};
pub use fabrik::Fabrik;
pub use goal::Goal;
pub use miss::{Miss, Reason};
pub use observer::{Observer, Phase, Step};
pub use report::Report;
pub use settings::{Budget, Tolerance};
pub use twist_bones::TwistBones;
pub use two_bone::{LimbPoints, LimbTurns, TwoBone};
