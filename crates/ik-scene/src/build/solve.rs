//! One `[[solve]]` table.

use std::ops::Range;

use ik::{Aim, Budget, Ccd, Dls, Fabrik, FabrikTree, Real, Skeleton, Tolerance, TwoBone};
use ik_formats::Rig;
use toml::Spanned;

use super::{goal::goal, radians};
use crate::{
    Solve, SolverKind,
    error::{Problem, checked, non_negative, share},
    file::{self, Whole},
    gearing::Gearing,
    names::Names,
    solve::Solver,
};

const MOST_ITERATIONS: i64 = 100_000;
const MOST_RESTARTS: i64 = 10_000;

/// Refuses a key that this solver would ignore.
pub(super) fn only_for(
    kind: SolverKind,
    key: &str,
    span: Option<Range<usize>>,
) -> Result<(), Problem> {
    if span.is_none() || !kind.refuses(key) {
        return Ok(());
    }
    let users: Vec<_> =
        SolverKind::ALL.iter().filter(|it| !it.refuses(key)).map(|it| it.name()).collect();
    Err(Problem {
        span,
        message: format!(
            "{} has no use for `{key}`, which is for {}",
            kind.name(),
            users.join(", ")
        ),
    })
}

pub(super) fn span<V>(value: &Option<Spanned<V>>) -> Option<Range<usize>> {
    value.as_ref().map(Spanned::span)
}

pub(super) fn solve<T: Real>(
    table: &file::Solve,
    rig: &Rig<T>,
    joints: &Names,
) -> Result<Solve<T>, Problem> {
    let kinds = Names::new("solver", SolverKind::ALL.iter().map(|kind| kind.name()));
    let kind = SolverKind::ALL[kinds.find(&table.solver)?];
    only_for(kind, "mid", span(&table.mid))?;
    only_for(kind, "soften", span(&table.soften))?;
    only_for(kind, "stretch", span(&table.stretch))?;
    only_for(kind, "max_step", span(&table.max_step))?;
    only_for(kind, "taper", span(&table.taper))?;
    only_for(kind, "pull", span(&table.pull))?;
    let root = joints.find(&table.root)?;
    let goals: Vec<_> =
        table.goal.iter().map(|table| goal(table, kind, joints)).collect::<Result<_, _>>()?;
    let tips: Vec<usize> = goals.iter().map(|goal| goal.joint).collect();
    let tip = match tips[..] {
        [] => {
            return Err(Problem::at(
                &table.solver,
                "this solve has no goal: add a [[solve.goal]] table",
            ));
        }
        [tip, _, ..] if kind == SolverKind::Fabrik => {
            table.goal.iter().try_for_each(only_a_position)?;
            tip
        }
        [_, _, ..] if kind != SolverKind::Dls => {
            let message =
                format!("{} takes one goal: add another [[solve]], or use dls", kind.name());
            return Err(Problem::at(&table.goal[1].joint, message));
        }
        [tip, ..] => tip,
    };
    let (tolerance, budget) = (tolerance(table)?, budget(table)?);
    let misfit = |error: ik::Error| Problem::at(&table.root, error);
    let setting = |value: Option<f64>| T::of(value.unwrap_or(0.0));
    let build = |skeleton: &Skeleton<T>| -> Result<_, Problem> {
        Ok(match kind {
            SolverKind::TwoBone => {
                let no_mid =
                    || Problem::at(&table.solver, "two-bone needs `mid`: the knee or the elbow");
                let mid = joints.find(table.mid.as_ref().ok_or_else(no_mid)?)?;
                let mut solver = TwoBone::new(skeleton, root, mid, tip).map_err(misfit)?;
                solver.set_tolerance(tolerance);
                solver.set_soften(setting(share(&table.soften, "soften")?));
                solver.set_stretch(setting(non_negative(&table.stretch, "stretch")?));
                Solver::TwoBone(solver)
            }
            SolverKind::Ccd => {
                let mut solver = Ccd::new(skeleton, root, tip).map_err(misfit)?;
                solver.set_tolerance(tolerance);
                solver.set_budget(budget);
                solver.set_max_step(radians(
                    non_negative(&table.max_step, "max_step")?.unwrap_or(360.0),
                ));
                solver.set_taper(setting(share(&table.taper, "taper")?));
                Solver::Ccd(solver)
            }
            SolverKind::Fabrik if tips.len() > 1 => {
                let mut solver = FabrikTree::new(skeleton, root, &tips).map_err(misfit)?;
                solver.set_tolerance(tolerance);
                solver.set_budget(budget);
                Solver::FabrikTree(Box::new(solver), Vec::with_capacity(tips.len()))
            }
            SolverKind::Fabrik => {
                let mut solver = Fabrik::new(skeleton, root, tip).map_err(misfit)?;
                solver.set_tolerance(tolerance);
                solver.set_budget(budget);
                Solver::Fabrik(solver)
            }
            SolverKind::Dls => {
                let mut solver = Dls::new(skeleton, root, &tips).map_err(misfit)?;
                solver.set_tolerance(tolerance);
                solver.set_budget(budget);
                solver.set_pull(setting(share(&table.pull, "pull")?));
                Solver::Dls(Box::new(solver), Vec::with_capacity(tips.len()))
            }
            SolverKind::Aim => {
                let mut solver = Aim::new(skeleton, root, tip).map_err(misfit)?;
                solver.set_tolerance(tolerance);
                Solver::Aim(solver)
            }
        })
    };
    let gearing = Gearing::new(rig, root, &tips, build)?;
    Ok(Solve::new(kind, build(&rig.skeleton)?, root, goals, gearing))
}

fn only_a_position(goal: &file::Goal) -> Result<(), Problem> {
    let keys = [
        ("rotation", goal.rotation.is_some()),
        ("offset", goal.offset.is_some()),
        ("twist", goal.twist.is_some()),
        ("pole", goal.pole.is_some()),
        ("pole_direction", goal.pole_direction.is_some()),
        ("pole_from_tip", goal.pole_from_tip.is_some()),
    ];
    let Some((key, _)) = keys.iter().find(|(_, is_given)| *is_given) else { return Ok(()) };
    let message = format!(
        "fabrik with several goals takes only positions, and has no use for `{key}`: use dls"
    );
    Err(Problem::at(&goal.joint, message))
}

fn tolerance<T: Real>(table: &file::Solve) -> Result<Tolerance<T>, Problem> {
    let mut tolerance = Tolerance::new();
    if let Some(distance) = non_negative(&table.tolerance, "tolerance")? {
        tolerance = tolerance.distance(T::of(distance));
    }
    if let Some(degrees) = non_negative(&table.angle_tolerance, "angle_tolerance")? {
        tolerance = tolerance.angle(radians(degrees));
    }
    Ok(tolerance)
}

fn budget(table: &file::Solve) -> Result<Budget, Problem> {
    let count = |value, key, most: i64| {
        let count = checked(value, key, &format!("from 0 to {most}"), |Whole(count)| {
            (0..=most).contains(&count)
        })?;
        Ok::<_, Problem>(count.map(|Whole(count)| count as u32))
    };
    let iterations = count(&table.iterations, "iterations", MOST_ITERATIONS)?;
    Ok(iterations
        .map_or_else(Budget::default, Budget::iterations)
        .restarts(count(&table.restarts, "restarts", MOST_RESTARTS)?.unwrap_or(0))
        .seed(count(&table.seed, "seed", u32::MAX.into())?.unwrap_or(0).into()))
}
