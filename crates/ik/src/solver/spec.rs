//! Which solver, on which joints.

use alloc::vec::Vec;

use crate::{Real, Skeleton, rig::tap::Origin};

/// A kind of solver. Recordings store one by its place in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs, reason = "each is named after its solver's type")]
pub enum SolverKind {
    TwoBone,
    Ccd,
    Fabrik,
    FabrikTree,
    Dls,
    Aim,
    WholeBody,
    Planter,
    Climber,
    Spline,
}

impl SolverKind {
    /// Its name in a scene file, such as "two-bone". FABRIK has one name for chains and trees.
    pub fn name(self) -> &'static str {
        match self {
            Self::TwoBone => "two-bone",
            Self::Ccd => "ccd",
            Self::Fabrik | Self::FabrikTree => "fabrik",
            Self::Dls => "dls",
            Self::Aim => "aim",
            Self::WholeBody => "whole-body",
            Self::Planter => "planter",
            Self::Climber => "climber",
            Self::Spline => "spline",
        }
    }
}

/// What a solver is made from, beside its skeleton.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SolverSpec {
    /// Which solver it is.
    pub kind: SolverKind,
    /// The topmost joint that may move.
    pub root: usize,
    /// The knee or the elbow, which only the two-bone solver has.
    pub mid: Option<usize>,
    /// The joint of each goal.
    pub tips: Vec<usize>,
}

impl SolverSpec {
    /// One with no [`mid`](Self::mid).
    pub fn new(kind: SolverKind, root: usize, tips: &[usize]) -> Self {
        Self { kind, root, mid: None, tips: tips.into() }
    }

    pub(crate) fn origin<T: Real>(self, skeleton: &Skeleton<T>) -> Origin {
        Origin::new(&skeleton.origin, || self)
    }

    /// For a solver that is made from a body too.
    pub(crate) fn origin_with<T: Real>(
        self,
        skeleton: &Skeleton<T>,
        body: &crate::Body<T>,
    ) -> Origin {
        Origin::new(&skeleton.origin, || (self, body.clone()))
    }
}
