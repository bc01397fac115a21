//! The solvers, and what they share. They know nothing of files or drawing, and only a tracker knows of time.

mod aim;
mod any;
mod any_goal;
mod batch;
mod budget;
mod ccd;
pub(crate) mod chain;
mod dls;
mod driver;
mod fabrik;
mod geared;
mod goal;
mod iterate;
pub(crate) mod linkage;
mod local_goal;
pub(crate) mod miss;
mod observer;
mod report;
pub(crate) mod settings;
mod spec;
mod spline;
pub(crate) mod tracking;
mod twist_bones;
mod two_bone;

pub use aim::{Aim, AimGoal};
pub use any::AnySolver;
pub use any_goal::AnyGoal;
pub use budget::{Budget, Tolerance};
pub use ccd::Ccd;
pub use dls::{Dls, DlsGoal};
pub use fabrik::{Fabrik, FabrikTree, TreeGoal};
pub use goal::{Goal, Pole};
pub use miss::{Miss, Reason};
pub use observer::{Observer, Phase, Step};
pub use report::Report;
pub use settings::{Setting, SettingRange, SettingValue, Settings};
pub use spec::{SolverKind, SolverSpec};
pub use spline::Spline;
pub use tracking::Tracker;
pub use twist_bones::TwistBones;
pub(crate) use two_bone::bend_hinged;
pub use two_bone::{LimbPoints, LimbTurns, TwoBone};

/// Setting a solver up, and explaining its misses, compare each goal with every other.
pub(crate) const MOST_TIPS: usize = 256;

/// For a solver that takes several tips.
pub(crate) fn check_tips(tips: &[usize]) -> Result<(), crate::Error> {
    let refusal =
        crate::Error::Count { what: "tips", given: tips.len(), least: 1, most: MOST_TIPS };
    (1..=MOST_TIPS).contains(&tips.len()).then_some(()).ok_or(refusal)
}
