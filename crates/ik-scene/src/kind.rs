//! The solvers that a scene can name, and the keys that only some of them have.

use ik::record::format::Kind;

/// A `solver` of a scene file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SolverKind {
    /// [`ik::TwoBone`].
    TwoBone,
    /// [`ik::Ccd`].
    Ccd,
    /// [`ik::Fabrik`].
    Fabrik,
    /// [`ik::Dls`].
    Dls,
    /// [`ik::Aim`].
    Aim,
    /// [`ik::whole_body::WholeBody`], which only a recording can have.
    WholeBody,
}

impl SolverKind {
    /// Every solver that a scene can choose.
    #[doc(hidden)]
    pub const ALL: &[Self] = &[Self::TwoBone, Self::Ccd, Self::Fabrik, Self::Dls, Self::Aim];

    /// As a scene file spells it, such as "two-bone".
    pub fn name(self) -> &'static str {
        match self {
            Self::TwoBone => "two-bone",
            Self::Ccd => "ccd",
            Self::Fabrik => "fabrik",
            Self::Dls => "dls",
            Self::Aim => "aim",
            Self::WholeBody => "whole-body",
        }
    }

    /// Whether it refuses this key of a solve or a goal, which other solvers take.
    #[doc(hidden)]
    pub fn refuses(self, key: &str) -> bool {
        match key {
            "mid" | "soften" | "stretch" => self != Self::TwoBone,
            "max_step" | "taper" => self != Self::Ccd,
            "pull" | "priority" | "importance" | "axis" | "direction" => self != Self::Dls,
            "up" | "up_axis" => self != Self::Aim,
            "aim" => !matches!(self, Self::Dls | Self::Aim),
            "rotation" | "rpy" => self == Self::Aim,
            _ => false,
        }
    }

    pub(crate) fn of(kind: Kind) -> Self {
        match kind {
            Kind::TwoBone => Self::TwoBone,
            Kind::Ccd => Self::Ccd,
            Kind::Fabrik | Kind::FabrikTree => Self::Fabrik,
            Kind::Dls => Self::Dls,
            Kind::Aim => Self::Aim,
            Kind::WholeBody | Kind::Planter | Kind::Climber => Self::WholeBody,
        }
    }

    pub(crate) fn for_tips(self, count: usize) -> Kind {
        match self {
            Self::TwoBone => Kind::TwoBone,
            Self::Ccd => Kind::Ccd,
            Self::Fabrik if count > 1 => Kind::FabrikTree,
            Self::Fabrik => Kind::Fabrik,
            Self::Dls => Kind::Dls,
            Self::Aim => Kind::Aim,
            Self::WholeBody => Kind::WholeBody,
        }
    }
}
