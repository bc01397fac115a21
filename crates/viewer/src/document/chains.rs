//! Edits that need the skeleton: new chains and goals, and a change of solver.

use std::collections::BTreeSet;

use ik::{
    SolverKind,
    nalgebra::{Point3, Vector3},
};
use toml_edit::{Item, Table, Value, value};

use super::{Draft, Place, draft::tidy_list, guess};
use crate::stage::{GoalId, GoalState, Stage};

pub const POLE_KEYS: [&str; 3] = ["pole", "pole_direction", "pole_from_tip"];

/// A point as a file's value, with as many digits as the rig's size calls for.
pub fn point(stage: &Stage, at: Point3<f64>) -> Value {
    tidy_list(at.iter(), stage.info.size)
}

fn goal_table(stage: &Stage, tip: usize) -> Table {
    let mut goal = Table::new();
    goal["joint"] = value(stage.info.name(tip));
    goal["position"] = value(point(stage, stage.moment.at(tip)));
    goal
}

/// A solve, and its goal where the tip is now.
pub fn tables(stage: &Stage, kind: SolverKind, root: usize, tip: usize) -> (Table, Table) {
    let mut solve = Table::new();
    solve["solver"] = value(kind.name());
    solve["root"] = value(stage.info.name(root));
    (solve, goal_table(stage, tip))
}

/// Adds a solve whose goal is where the tip is now. `chain` runs from root to tip.
pub fn add_chain(draft: &mut Draft, stage: &Stage, chain: &[usize]) {
    let kind = if chain.len() == 3 { SolverKind::TwoBone } else { SolverKind::Ccd };
    let (mut solve, mut goal) = tables(stage, kind, chain[0], chain[chain.len() - 1]);
    if kind == SolverKind::TwoBone {
        solve["mid"] = value(stage.info.name(chain[1]));
        goal["pole"] = value(point(stage, guess::pole_place(stage, chain)));
    }
    draft.rearrange(|solves| solves.push((solve, vec![goal])));
}

pub fn add_goal(draft: &mut Draft, stage: &Stage, solve: usize, tip: usize) {
    draft.rearrange(|solves| solves[solve].1.push(goal_table(stage, tip)));
}

/// Has a goal ride on its own joint in the input pose, or stand in the world, from where it is now.
pub fn attach(draft: &mut Draft, stage: &Stage, goal: &GoalState, rides: bool) {
    let place = Place::Goal(goal.id);
    let anchor = if rides {
        stage.info.skeleton.model_transform(&stage.moment.input, goal.joint)
    } else {
        Default::default()
    };
    let Some(at) = goal.unsmoothed.and_then(|at| anchor.inverse_point(at)) else { return };
    let size = stage.info.size / anchor.direction(Vector3::x()).norm();
    draft.set(place, "position", tidy_list(at.iter(), size));
    if let Some(rotation) = goal.rotation {
        draft.set_rotation(place, anchor.rotation().inverse() * rotation);
    }
    if let Some(written) = draft.numbers::<3>(place, "direction") {
        let model = (goal.anchor * Vector3::from(written)).normalize();
        let direction = anchor.rotation().inverse() * model;
        draft.set(place, "direction", tidy_list(&direction, 1.0));
    }
    match rides {
        true => draft.set(place, "attach", stage.info.name(goal.joint)),
        false => draft.unset(place, "attach"),
    }
}

/// A solve goes with its last goal.
pub fn remove_goal(draft: &mut Draft, id: GoalId) {
    draft.rearrange(|solves| {
        solves[id.solve].1.remove(id.goal);
        solves.retain(|(_, goals)| !goals.is_empty());
    });
}

/// Drops the keys that the new solver refuses, and adds those that it needs. Only DLS takes several
/// goals, so those become a solve each, on the joints that they do not share. Says what was lost.
pub fn switch_solver(
    draft: &mut Draft,
    stage: &Stage,
    index: usize,
    kind: SolverKind,
) -> Option<String> {
    if stage.info.solves[index].kind == kind {
        return None;
    }
    let goals: Vec<_> = stage.moment.goals.iter().filter(|goal| goal.id.solve == index).collect();
    let splits = goals.len() > 1 && !matches!(kind, SolverKind::Dls | SolverKind::WholeBody);
    let places = goals.iter().map(|goal| Place::Goal(goal.id)).chain([Place::Solve(index)]);
    let dropped: BTreeSet<_> = places
        .flat_map(|place| draft.keys(place))
        .filter(|&key| ik_scene_file::refuses(kind, key) && key != "mid")
        .collect();
    let losses = [
        splits.then(|| format!("split it into {} solves", goals.len())),
        (!dropped.is_empty()).then(|| format!("dropped {}", Vec::from_iter(dropped).join(", "))),
    ];
    let losses: Vec<_> = losses.into_iter().flatten().collect();
    draft.rearrange(|solves| {
        let (solve, tables) = solves.remove(index);
        let switched = tables.into_iter().enumerate().map(|(number, mut goal)| {
            let mut chain = stage.info.branch(goals[number].id);
            let mut solve = solve.clone();
            solve.retain(|key, _| !ik_scene_file::refuses(kind, key));
            goal.retain(|key, _| !ik_scene_file::refuses(kind, key));
            if number > 0 {
                solve.decor_mut().clear();
            }
            if kind == SolverKind::TwoBone && chain.len() >= 3 {
                let (root, mid) = limb(stage, chain, splits);
                put(&mut solve, "mid", stage.info.name(chain[mid]).into());
                chain = &chain[root..];
            }
            put(&mut solve, "solver", kind.name().into());
            if splits {
                put(&mut solve, "root", stage.info.name(chain[0]).into());
            }
            if goals[number].position.is_none() {
                put(&mut goal, "position", point(stage, goals[number].tip));
            }
            if kind == SolverKind::Aim && goals[number].aim.is_none() {
                goal.retain(|key, _| !POLE_KEYS.contains(&key) && key != "twist");
                let rest = stage.info.skeleton.joints()[goals[number].joint].rest();
                let bone = (rest.rotation.inverse() * rest.translation).try_normalize(0.0);
                put(&mut goal, "aim", tidy_list(&bone.unwrap_or(Vector3::z()), 10.0));
            }
            (solve, vec![goal])
        });
        let mut switched: Vec<_> = switched.collect();
        if !splits && !switched.is_empty() {
            let others: Vec<_> = switched.drain(1..).flat_map(|(_, goals)| goals).collect();
            switched[0].1.extend(others);
        }
        solves.splice(index..index, switched);
    });
    (!losses.is_empty()).then(|| {
        format!("Switching to {} {}. Undo restores that", kind.name(), losses.join(" and "))
    })
}

fn put(table: &mut Table, key: &str, new: Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => super::draft::overwrite(old, new),
        None => table[key] = value(new),
    }
}

/// The places in `chain` of the root and the middle joint that give two long and even bones.
fn limb(stage: &Stage, chain: &[usize], may_move_root: bool) -> (usize, usize) {
    let (last, at) = (chain.len() - 1, |place: usize| stage.moment.at(chain[place]));
    let merit = |&(root, mid): &(usize, usize)| {
        let (upper, lower) = ((at(mid) - at(root)).norm(), (at(last) - at(mid)).norm());
        upper.min(lower).powi(2) / upper.max(lower).max(f64::MIN_POSITIVE)
    };
    // A limb hangs from a clavicle or two, not from farther down.
    let roots = if may_move_root { 0..3 } else { 0..1 };
    let pairs = roots.flat_map(|root| (root + 1..last).map(move |mid| (root, mid)));
    pairs.max_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap_or((0, 1))
}
