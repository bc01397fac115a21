//! One `[[solve]]` table.

use std::ops::Range;

use ik::{
    Limit, Real, Skeleton,
    record::format::{Joints, Settings},
};
use toml::Spanned;

use super::goal::goal;
use crate::{
    Solve, SolverKind,
    error::{Problem, checked, non_negative, share},
    file::{self, Whole},
    names::Names,
    solver::Solver,
};

pub(crate) const MOST_ITERATIONS: i64 = 100_000;
pub(crate) const MOST_RESTARTS: i64 = 10_000;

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
    skeleton: &Skeleton<T>,
    joints: &Names,
) -> Result<Solve<T>, Problem> {
    let is_recorded = table.goal.iter().any(|goal| goal.recorded.is_some());
    let kinds: Vec<_> = SolverKind::ALL
        .iter()
        .copied()
        .chain(is_recorded.then_some(SolverKind::WholeBody))
        .collect();
    let kind =
        kinds[Names::new("solver", kinds.iter().map(|kind| kind.name())).find(&table.solver)?];
    only_for(kind, "mid", span(&table.mid))?;
    only_for(kind, "soften", span(&table.soften))?;
    only_for(kind, "stretch", span(&table.stretch))?;
    only_for(kind, "max_step", span(&table.max_step))?;
    only_for(kind, "taper", span(&table.taper))?;
    only_for(kind, "pull", span(&table.pull))?;
    let (root, is_link) = joints.find_with_link(&table.root)?;
    let goals: Vec<_> =
        table.goal.iter().map(|table| goal(table, kind, joints)).collect::<Result<_, _>>()?;
    let tips: Vec<usize> = goals.iter().map(|goal| goal.joint).collect();
    match tips[..] {
        [] => {
            return Err(Problem::at(
                &table.solver,
                "this solve has no goal: add a [[solve.goal]] table",
            ));
        }
        [_, _, ..] if kind == SolverKind::Fabrik => {
            table.goal.iter().try_for_each(only_a_position)?
        }
        [_, _, ..] if !matches!(kind, SolverKind::Dls | SolverKind::WholeBody) => {
            let message =
                format!("{} takes one goal: add another [[solve]], or use dls", kind.name());
            return Err(Problem::at(&table.goal[1].joint, message));
        }
        _ => {}
    }
    let settings = settings(table)?;
    if kind == SolverKind::TwoBone && table.mid.is_none() {
        return Err(Problem::at(&table.solver, "two-bone needs `mid`: the knee or the elbow"));
    }
    let mid = table.mid.as_ref().map(|mid| joints.find(mid)).transpose()?;
    // A chain from a link begins at the joint below it. If several lead on, it begins at the link's own, held still.
    let below = is_link.then(|| only_way_down(skeleton, root, &tips)).flatten();
    let holds_root = is_link && below.is_none();
    let joints = Joints { kind: kind.for_tips(tips.len()), root: below.unwrap_or(root), mid, tips };
    let solver = match holds_root {
        true => {
            skeleton.with_limits([(root, Limit::Fixed)]).and_then(|it| Solver::new(&it, &joints))
        }
        false => Solver::new(skeleton, &joints),
    };
    let mut solver = solver.map_err(|error| Problem::at(&table.root, error))?;
    solver.configure(&settings);
    Ok(Solve { holds_root, ..Solve::new(joints, settings, solver, goals) })
}

/// The child of `joint` that leads to all the `tips`, if one does.
fn only_way_down<T: Real>(skeleton: &Skeleton<T>, joint: usize, tips: &[usize]) -> Option<usize> {
    let is_child = |&it: &usize| skeleton.joints()[it].parent() == Some(joint);
    let mut ways = tips.iter().map(|&tip| skeleton.lineage(tip).find(is_child));
    ways.next()?.filter(|&first| ways.all(|other| other == Some(first)))
}

fn only_a_position(goal: &file::Goal) -> Result<(), Problem> {
    let keys = [
        ("rotation", goal.rotation.is_some()),
        ("rpy", goal.rpy.is_some()),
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

fn settings(table: &file::Solve) -> Result<Settings, Problem> {
    let count = |value, key, most: i64| {
        let count = checked(value, key, &format!("from 0 to {most}"), |Whole(count)| {
            (0..=most).contains(&count)
        })?;
        Ok::<_, Problem>(count.map(|Whole(count)| count as u32))
    };
    Ok(Settings {
        tolerance: non_negative(&table.tolerance, "tolerance")?,
        angle_tolerance: non_negative(&table.angle_tolerance, "angle_tolerance")?
            .map(f64::to_radians),
        iterations: count(&table.iterations, "iterations", MOST_ITERATIONS)?,
        restarts: count(&table.restarts, "restarts", MOST_RESTARTS)?,
        seed: count(&table.seed, "seed", u32::MAX.into())?.map(u64::from),
        soften: share(&table.soften, "soften")?,
        stretch: non_negative(&table.stretch, "stretch")?,
        max_step: non_negative(&table.max_step, "max_step")?.map(f64::to_radians),
        taper: share(&table.taper, "taper")?,
        pull: share(&table.pull, "pull")?,
    })
}
