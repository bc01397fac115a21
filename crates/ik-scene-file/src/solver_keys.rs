//! The solvers that a scene can name, and the keys that only some of them have.

use ik::{
    Setting,
    SolverKind::{self, *},
};

/// Every solver that a scene can choose. With several goals, FABRIK is the one for trees.
pub const SOLVERS: &[SolverKind] = &[TwoBone, Ccd, Fabrik, Dls, Aim, Spline, WholeBody];

/// Whether a solver refuses this key of a solve or a goal, which other solvers take.
pub fn refuses(solver: SolverKind, key: &str) -> bool {
    match key {
        // A solver that needs no budget accepts one, so that a scene can switch solvers freely.
        "iterations" | "restarts" | "seed" => false,
        "mid" | "hinge" => solver != TwoBone,
        "priority" | "importance" | "axis" | "direction" => solver != Dls,
        "up" | "up_axis" => solver != Aim,
        "aim" => !matches!(solver, Dls | Aim),
        "rotation" | "rpy" => solver == Aim,
        "contact" => solver != WholeBody,
        "pole" | "pole_direction" | "offset" => solver == Spline,
        "pole_from_tip" => matches!(solver, Spline | WholeBody),
        "twist" => solver == WholeBody,
        _ => Setting::named(key).is_some_and(|setting| !setting.is_for(solver)),
    }
}
