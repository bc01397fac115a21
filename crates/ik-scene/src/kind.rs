//! The solvers that a scene can name, and the keys that only some of them have.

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
}

impl SolverKind {
    /// Every solver.
    pub const ALL: &[Self] = &[Self::TwoBone, Self::Ccd, Self::Fabrik, Self::Dls, Self::Aim];

    /// As a scene file spells it, such as "two-bone".
    pub fn name(self) -> &'static str {
        match self {
            Self::TwoBone => "two-bone",
            Self::Ccd => "ccd",
            Self::Fabrik => "fabrik",
            Self::Dls => "dls",
            Self::Aim => "aim",
        }
    }

    /// Whether it refuses this key of a solve or a goal, which other solvers take.
    pub fn refuses(self, key: &str) -> bool {
        match key {
            "mid" | "soften" | "stretch" => self != Self::TwoBone,
            "max_step" | "taper" => self != Self::Ccd,
            "pull" | "priority" | "importance" => self != Self::Dls,
            "up" | "up_axis" => self != Self::Aim,
            "aim" => !matches!(self, Self::Dls | Self::Aim),
            "rotation" => self == Self::Aim,
            _ => false,
        }
    }
}
