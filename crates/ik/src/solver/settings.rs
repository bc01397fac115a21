//! The solvers' settings by name. Scene files, recordings and the viewer all go by this one table.

use super::SolverKind::{self, *};
use crate::math::Real;

/// Each row is a variant, its name, its range, the solvers that have it, and what it means.
macro_rules! settings {
    ($($variant:ident, $name:literal, $range:expr, $solvers:expr, $about:literal;)*) => {
        /// One number that a solver can be given. Each is also a `set_` method of the solvers that have it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Setting {
            $(#[doc = $about] $variant,)*
        }

        impl Setting {
            /// Every one. Recordings store a setting by its index here, so new ones go at the end.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        const TABLE: &[(&str, SettingRange, &[SolverKind], &str)] = {
            use SettingRange::*;
            &[$(($name, $range, $solvers, $about)),*]
        };
    };
}

const ITERATIVE: &[SolverKind] = &[Ccd, Fabrik, FabrikTree, Dls];
const WITH_GOALS: &[SolverKind] = &[TwoBone, Ccd, Fabrik, FabrikTree, Dls, Aim, WholeBody, Spline];

settings! {
    Tolerance, "tolerance", NonNegative, WITH_GOALS, "The distance that counts as reached.";
    AngleTolerance, "angle_tolerance", Angle, WITH_GOALS, "The angle that counts as reached.";
    Iterations, "iterations", Count(100_000), ITERATIVE, "The most iterations in each attempt.";
    Restarts, "restarts", Count(10_000), ITERATIVE,
        "Further attempts from random legal poses. Until it is set, dls makes up to 32 on a robot.";
    Seed, "seed", Count(u32::MAX), ITERATIVE, "Picks the random poses of the restarts.";
    Soften, "soften", Share, &[TwoBone], "The last share of the reach, in which the tip lags its goal.";
    Stretch, "stretch", NonNegative, &[TwoBone], "The share by which the bones may grow.";
    MaxStep, "max_step", Angle, &[Ccd], "The most that a joint turns in a sweep.";
    Taper, "taper", Share, &[Ccd], "How much less the root turns than the tip.";
    Pull, "pull", Share, &[Dls], "How far toward the preferred pose each solve starts.";
}

/// The values that make sense for a [`Setting`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingRange {
    /// From 0 to 1.
    Share,
    /// 0 or more.
    NonNegative,
    /// Radians, 0 or more.
    Angle,
    /// A whole number, of which a file may ask for up to this much.
    Count(u32),
}

impl Setting {
    /// Its key in a scene file, such as "max_step".
    pub fn name(self) -> &'static str {
        TABLE[self as usize].0
    }

    /// The one with this [name](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|setting| setting.name() == name)
    }

    /// The values that make sense for it.
    pub fn range(self) -> SettingRange {
        TABLE[self as usize].1
    }

    /// Whether this kind of solver has it.
    pub fn is_for(self, solver: SolverKind) -> bool {
        TABLE[self as usize].2.contains(&solver)
    }

    /// What it means, in a sentence.
    pub fn about(self) -> &'static str {
        TABLE[self as usize].3
    }
}

/// The value of a [`Setting`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum SettingValue {
    /// For any range but a count.
    Real(f64),
    /// For a [count](SettingRange::Count).
    Whole(u64),
}

/// A value for some of the settings. The others have their defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Settings([Option<SettingValue>; Setting::ALL.len()]);

impl Settings {
    /// The same, with a value for one setting, or with its default again.
    pub fn with(mut self, setting: Setting, value: Option<SettingValue>) -> Self {
        self.0[setting as usize] = value;
        self
    }

    /// As [`with`](Self::with), for a real number.
    pub fn with_real<T: Real>(self, setting: Setting, value: Option<T>) -> Self {
        self.with(setting, value.map(|it| SettingValue::Real(it.widen())))
    }

    /// As [`with`](Self::with), for a count.
    pub fn with_whole(self, setting: Setting, value: Option<u64>) -> Self {
        self.with(setting, value.map(SettingValue::Whole))
    }

    /// For a setting whose default is 0.
    pub(super) fn unless_zero<T: Real>(self, setting: Setting, value: T) -> Self {
        self.with_real(setting, Some(value).filter(|&it| it != T::zero()))
    }

    /// A setting's value, if it has been given a real one.
    pub fn real<T: Real>(&self, setting: Setting) -> Option<T> {
        let SettingValue::Real(value) = self.0[setting as usize]? else { return None };
        Some(T::of(value))
    }

    /// A setting's value, if it has been given a whole one.
    pub fn whole(&self, setting: Setting) -> Option<u64> {
        let SettingValue::Whole(value) = self.0[setting as usize]? else { return None };
        Some(value)
    }

    /// The settings that have been given a value.
    pub fn iter(&self) -> impl Iterator<Item = (Setting, SettingValue)> {
        Setting::ALL.iter().zip(&self.0).filter_map(|(&setting, &value)| Some((setting, value?)))
    }

    /// These, and where they have no value, that of `others`.
    pub fn or(self, others: Self) -> Self {
        Self(core::array::from_fn(|index| self.0[index].or(others.0[index])))
    }
}

/// NaN becomes 0.
pub(crate) fn non_negative<T: Real>(value: T) -> T {
    if value > T::zero() { value } else { T::zero() }
}

/// From 0 to 1. NaN becomes 0.
pub(crate) fn share<T: Real>(value: T) -> T {
    non_negative(value).at_most(T::one())
}
