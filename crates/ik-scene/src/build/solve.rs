//! One `[[solve]]` table.

use std::ops::Range;

use ik::{
    AnySolver, Body, Limb, Limit, Real, SettingRange, Settings, Skeleton, SolverKind, SolverSpec,
    whole_body::WholeBody,
};
use ik_scene_file::{
    Names, Problem, SOLVERS, checked, non_negative, refuses, share,
    tables::{self, Whole},
};
use toml::Spanned;

use super::{finite, goal::goal};
use crate::{Solve, goal::AnimatedGoal};

/// Refuses a key that this solver would ignore.
pub(super) fn only_for(
    kind: SolverKind,
    key: &str,
    span: Option<Range<usize>>,
) -> Result<(), Problem> {
    let Some(span) = span.filter(|_| refuses(kind, key)) else { return Ok(()) };
    let users = SOLVERS.iter().filter(|&&it| !refuses(it, key)).map(|it| it.name());
    let (solver, users) = (kind.name(), Vec::from_iter(users).join(", "));
    Err(Problem::within(span, format!("{solver} has no use for `{key}`, which is for {users}")))
}

pub(super) fn span<V>(value: &Option<Spanned<V>>) -> Option<Range<usize>> {
    value.as_ref().map(Spanned::span)
}

pub(super) fn solve<T: Real>(
    table: &tables::Solve,
    (skeleton, body): (&Skeleton<T>, &Body<T>),
    joints: &Names,
) -> Result<Solve<T>, Problem> {
    let is_recorded = table.goal.iter().any(|goal| goal.recorded.is_some());
    let kind = SOLVERS
        [Names::new("solver", SOLVERS.iter().map(|kind| kind.name())).find(&table.solver)?];
    only_for(kind, "hinge", span(&table.hinge))?;
    only_for(kind, "mid", span(&table.mid))?;
    let (root, is_link) = joints.find_with_link(&table.root)?;
    let mut goals: Vec<AnimatedGoal<T>> =
        table.goal.iter().map(|table| goal(table, kind, joints)).collect::<Result<_, _>>()?;
    let tips: Vec<usize> = goals.iter().map(|goal| goal.joint).collect();
    match tips[..] {
        [] => {
            let message = "this solve has no goal: add a [[solve.goal]] table";
            return Err(Problem::at(&table.solver, message));
        }
        [_, _, ..] if kind == SolverKind::Fabrik => {
            table.goal.iter().try_for_each(only_a_position)?
        }
        [_, ..] if kind == SolverKind::Spline => only_points(&table.goal, &tips)?,
        [_, _, ..] if !matches!(kind, SolverKind::Dls | SolverKind::WholeBody) => {
            let message =
                format!("{} takes one goal: add another [[solve]], or use dls", kind.name());
            return Err(Problem::at(&table.goal[1].joint, message));
        }
        _ => {}
    }
    let settings = settings(table, kind)?;
    if kind == SolverKind::TwoBone && table.mid.is_none() {
        return Err(Problem::at(&table.solver, "two-bone needs `mid`: the knee or the elbow"));
    }
    let mid = table.mid.as_ref().map(|mid| joints.find(mid)).transpose()?;
    if mid == Some(tips[0]) && table.goal[0].offset.is_none() {
        let limb = body.limbs().find(|it| it.end() == tips[0] && it.mid() == tips[0]);
        let message = "the goal's joint is not below `mid`: for a limb that has no joint at its end, give the goal an `offset`";
        goals[0].keys.offset =
            limb.ok_or_else(|| Problem::at(&table.goal[0].joint, message))?.offset();
    }
    let is_loose = |tip: usize| {
        let mut ends = body.loose_ends();
        !skeleton.is_at_or_below(tip, root)
            && ends.any(|it| it.0 == tip && skeleton.is_at_or_below(it.1, root))
    };
    if let Some(goal) = tips.iter().position(|&tip| {
        is_loose(tip) && !matches!(kind, SolverKind::TwoBone | SolverKind::WholeBody)
    }) {
        let message = "this joint is loose: it is no child of its limb. Use two-bone, or put the goal on the limb's last joint";
        return Err(Problem::at(&table.goal[goal].joint, message));
    }
    // A chain from a link begins at the joint below it. If several lead on, it begins at the link's own, held still.
    let below = is_link.then(|| only_way_down(skeleton, root, &tips)).flatten();
    let holds_root = is_link && below.is_none();
    let kind =
        if kind == SolverKind::Fabrik && tips.len() > 1 { SolverKind::FabrikTree } else { kind };
    let spec = SolverSpec { kind, root: below.unwrap_or(root), mid, tips };
    let held = holds_root.then(|| skeleton.with_limits([(root, Limit::Fixed)])).transpose();
    let refusal = |error| Problem::at(&table.root, error);
    let held = held.map_err(refusal)?;
    let (skeleton, mut solve) =
        (held.as_ref().unwrap_or(skeleton), Solve::new(spec.clone(), settings, None, goals));
    if kind != SolverKind::WholeBody {
        solve.solver.insert(AnySolver::new(skeleton, &spec).map_err(refusal)?).configure(&settings);
    } else if !is_recorded {
        let mut poser = WholeBody::new(skeleton, body, spec.root, &spec.tips).map_err(refusal)?;
        poser.set_tolerance(settings.tolerance());
        poser.set_explains(true);
        solve.poser = Some((poser.into(), skeleton.rest_pose()));
    }
    let limb = body
        .limbs()
        .find(|it| (it.root(), Some(it.mid()), it.end()) == (spec.root, mid, spec.tips[0]));
    solve.given_hinge = finite(&table.hinge, "hinge")?.map(|axis| axis.map(T::of));
    solve.set_hinge(limb.and_then(Limb::hinge));
    solve.holds_root = holds_root;
    Ok(solve)
}

/// A spline's goals are the points of its curve, and the last has the keys that are for the whole chain.
fn only_points(goals: &[tables::Goal], tips: &[usize]) -> Result<(), Problem> {
    if let Some((goal, _)) = goals.iter().zip(tips).find(|(_, tip)| **tip != tips[0]) {
        return Err(Problem::at(
            &goal.joint,
            "each goal of a spline is a point of its curve, and names the same joint: the chain's tip",
        ));
    }
    let keys = |it: &tables::Goal| {
        span(&it.rotation).or(span(&it.rpy)).or(span(&it.twist)).or(span(&it.weight))
    };
    let message = "this key is for the whole spline, so only its last goal may have it";
    goals
        .iter()
        .rev()
        .skip(1)
        .find_map(keys)
        .map_or(Ok(()), |key| Err(Problem::within(key, message)))
}

/// The child of `joint` that leads to all the `tips`, if one does.
fn only_way_down<T: Real>(skeleton: &Skeleton<T>, joint: usize, tips: &[usize]) -> Option<usize> {
    let is_child = |&it: &usize| skeleton.joints()[it].parent() == Some(joint);
    let mut ways = tips.iter().map(|&tip| skeleton.lineage(tip).find(is_child));
    ways.next()?.filter(|&first| ways.all(|other| other == Some(first)))
}

fn only_a_position(goal: &tables::Goal) -> Result<(), Problem> {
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

fn settings(table: &tables::Solve, kind: SolverKind) -> Result<Settings, Problem> {
    table.settings.iter().try_fold(Settings::default(), |all, (setting, value)| {
        let (key, given) = (setting.name(), &Some(value.clone()));
        only_for(kind, key, span(given))?;
        Ok(match setting.range() {
            SettingRange::Share => all.with_real(*setting, share(given, key)?),
            SettingRange::NonNegative => all.with_real(*setting, non_negative(given, key)?),
            SettingRange::Angle => {
                all.with_real(*setting, non_negative(given, key)?.map(f64::to_radians))
            }
            SettingRange::Count(most) => {
                let count =
                    Whole::try_from(*value.get_ref()).map_err(|why| Problem::at(value, why))?;
                let (count, range) =
                    (Spanned::new(value.span(), count), format!("from 0 to {most}"));
                let count = checked(&count, key, &range, |it| (0..=most.into()).contains(&it.0))?;
                all.with_whole(*setting, count.map(|Whole(it)| it as u64))
            }
        })
    })
}
