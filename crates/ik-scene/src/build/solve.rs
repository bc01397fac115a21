//! One `[[solve]]` table.

use std::ops::Range;

use ik::{AnySolver, Body, Limit, Real, SettingRange, Settings, Skeleton, SolverKind, SolverSpec};
use ik_scene_file::{
    Names, Problem, SOLVERS, checked, non_negative, refuses, share,
    tables::{self, Whole},
};
use toml::Spanned;

use super::goal::goal;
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
    let kinds: Vec<_> =
        SOLVERS.iter().copied().chain(is_recorded.then_some(SolverKind::WholeBody)).collect();
    let kind =
        kinds[Names::new("solver", kinds.iter().map(|kind| kind.name())).find(&table.solver)?];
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
    if let Some(goal) = tips.iter().position(|&tip| is_loose(tip) && kind != SolverKind::TwoBone) {
        let message = "this joint is loose: it is no child of its limb. Use two-bone, or put the goal on the limb's last joint";
        return Err(Problem::at(&table.goal[goal].joint, message));
    }
    // A chain from a link begins at the joint below it. If several lead on, it begins at the link's own, held still.
    let below = is_link.then(|| only_way_down(skeleton, root, &tips)).flatten();
    let holds_root = is_link && below.is_none();
    let kind =
        if kind == SolverKind::Fabrik && tips.len() > 1 { SolverKind::FabrikTree } else { kind };
    let spec = SolverSpec { kind, root: below.unwrap_or(root), mid, tips };
    let solver = (kind != SolverKind::WholeBody).then(|| match holds_root {
        true => AnySolver::new(&skeleton.with_limits([(root, Limit::Fixed)])?, &spec),
        false => AnySolver::new(skeleton, &spec),
    });
    let mut solver = solver.transpose().map_err(|error| Problem::at(&table.root, error))?;
    solver.iter_mut().for_each(|solver| solver.configure(&settings));
    let mut solve = Solve::new(spec, settings, solver, goals);
    solve.holds_root = holds_root;
    Ok(solve)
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
