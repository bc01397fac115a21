//! The scene that a bare rig opens as: a solve for each limb, whose goal leaves the pose as it is.

use ik::{
    Body, Limb, Limit, Pose, SolverKind, Transform,
    nalgebra::{Point3, Vector3},
};
use toml_edit::value;

use super::{
    Draft, chains,
    draft::{numbers, tidy_list},
    guess,
};
use crate::stage::Stage;

/// Replaces any solves. With no limbs, a robot gets its longest chain.
pub fn add_solves(draft: &mut Draft, stage: &Stage, body: &Body<f64>) {
    let (info, joints) = (&stage.info, stage.info.skeleton.joints());
    let is_hinge = |joint: usize| matches!(joints[joint].limit(), Limit::Hinge { .. });
    let legs = body.legs().iter().map(|leg| (leg, 1.0));
    let mut solves: Vec<_> = legs
        .chain(body.arms().iter().map(|arm| (arm, -1.0)))
        .map(|(limb, facing)| {
            let kind = if is_hinge(limb.root()) { SolverKind::Dls } else { SolverKind::TwoBone };
            let (mut solve, mut goal) = chains::tables(stage, kind, limb.root(), limb.end());
            if kind == SolverKind::TwoBone {
                solve["mid"] = value(info.name(limb.mid()));
            }
            let offset = limb.offset::<f64>();
            if offset != Vector3::zeros() {
                goal["offset"] = value(tidy_list(&offset, offset.norm()));
                goal["position"] = value(chains::point(stage, end(stage, limb)));
            }
            if kind == SolverKind::TwoBone && info.clip.is_none() && !limb.is_one_bone() {
                goal["pole"] = value(chains::point(stage, pole(stage, body, limb, facing)));
            }
            (solve, vec![goal])
        })
        .collect();
    if solves.is_empty() {
        solves.extend(
            longest_run_of_hinges(stage)
                .map(|(root, tip)| chains::tables(stage, SolverKind::Dls, root, tip))
                .map(|(solve, goal)| (solve, vec![goal])),
        );
    }
    // A robot may rest outside its limits, and a goal at such a tip could not be reached.
    let legal = joints.iter().zip(stage.moment.input.iter());
    let legal: Pose<f64> = legal
        .map(|(joint, local)| Transform { rotation: joint.nearest_legal(local.rotation), ..*local })
        .collect();
    for (_, goals) in solves
        .iter_mut()
        .filter(|(solve, _)| solve["solver"].as_str() == Some(SolverKind::Dls.name()))
    {
        let tip = goals[0]["joint"].as_str().and_then(|name| info.skeleton.find(name));
        if let (Some(tip), false) = (tip, goals[0].contains_key("offset")) {
            goals[0]["position"] =
                value(chains::point(stage, info.skeleton.model_transform(&legal, tip).position()));
        }
    }
    // Under a clip, a goal rides on its own joint, and a drag is an offset from the animation.
    for goal in solves.iter_mut().flat_map(|(_, goals)| goals).filter(|_| info.clip.is_some()) {
        goal["attach"] = goal["joint"].clone();
        goal["position"] = goal.get("offset").cloned().unwrap_or_else(|| value(numbers([0.0; 3])));
    }
    draft.rearrange(|old| *old = solves);
}

fn end(stage: &Stage, limb: &Limb) -> Point3<f64> {
    stage.moment.model[limb.end()].point(limb.offset::<f64>())
}

/// On the side that the limb is bent to. A straight knee's is in front, and a straight elbow's behind.
fn pole(stage: &Stage, body: &Body<f64>, limb: &Limb, facing: f64) -> Point3<f64> {
    let (root, mid, end) =
        (stage.moment.at(limb.root()), stage.moment.at(limb.mid()), end(stage, limb));
    let (line, length) = ((end - root).normalize(), (mid - root).norm() + (end - mid).norm());
    let out = (mid - root) - line * line.dot(&(mid - root));
    // Under about 2° of bend, the two-bone solver takes its side from the pole.
    let side = out.try_normalize(length * 0.008).unwrap_or(*body.forward() * facing);
    guess::beyond_reach([root, mid], side, length)
}

fn longest_run_of_hinges(stage: &Stage) -> Option<(usize, usize)> {
    let skeleton = &stage.info.skeleton;
    // For each joint, the hinges down to it, and the first of them.
    let mut runs = vec![(0, 0); skeleton.joints().len()];
    for &index in skeleton.parents_first() {
        let joint = &skeleton.joints()[index];
        let (count, first) =
            joint.parent().map(|parent| runs[parent]).filter(|run| run.0 > 0).unwrap_or((0, index));
        runs[index] = (count + usize::from(matches!(joint.limit(), Limit::Hinge { .. })), first);
    }
    let tip =
        (0..runs.len()).rev().max_by_key(|&joint| runs[joint].0).filter(|&tip| runs[tip].0 >= 2)?;
    // The tool is the farthest of the fixed frames that the last hinge carries.
    let is_fixed = |joint: usize| *skeleton.joints()[joint].limit() == Limit::Fixed;
    let is_carried =
        |&joint: &usize| skeleton.lineage(joint).find(|&it| !is_fixed(it)) == Some(tip);
    let away = |&joint: &usize| (stage.moment.at(joint) - stage.moment.at(tip)).norm();
    let tool = (0..runs.len()).filter(is_carried).max_by(|a, b| away(a).total_cmp(&away(b)))?;
    Some((runs[tip].1, tool))
}
