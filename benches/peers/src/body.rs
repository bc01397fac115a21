//! A whole humanoid. Its peer, Momentum, is a Python package that this program does not run.

use ik::{Dls, Pose, Tolerance};
use support::{
    degrees_apart, excess, rigs, widen,
    workloads::{self, BODY_TOLERANCE, CASES},
    world,
};

use crate::race::{Row, Side, race};

pub fn humanoid() -> Row {
    with_humanoid(|ours| race::<_, ()>(CASES, ours, "Momentum", None))
}

/// Races any side of [`CASES`] cases against that row.
pub fn beside_humanoid<S>(ours: Side<'_, S>) -> Row {
    with_humanoid(|theirs| race(CASES, ours, "dls-humanoid", Some(theirs)))
}

fn with_humanoid(run: impl FnOnce(Side<'_, (Dls, Vec<Pose>)>) -> Row) -> Row {
    let (cases, tips, rig) = (workloads::bodies(), workloads::body_tips(), rigs::humanoid());
    let [metres, radians] = BODY_TOLERANCE;
    let mut solver = Dls::new(&cases.skeleton, 0, &tips).unwrap();
    solver.set_tolerance(Tolerance::new().distance(metres as f32).angle(radians as f32));
    let goals: Vec<_> = cases.goals.iter().map(|goals| goals.map(workloads::pose_goal)).collect();
    let ours = Side {
        state: (solver, cases.poses.clone()),
        reset: &|(_, poses)| workloads::reset(poses, &cases.poses),
        solve: &|(solver, poses), span| {
            for (pose, goals) in poses[span.clone()].iter_mut().zip(&goals[span]) {
                std::hint::black_box(solver.solve(pose, goals));
            }
        },
        is_solved: &|(_, poses), case| {
            let is_met = |(&tip, (position, rotation))| {
                let at = world(&cases.skeleton, &poses[case], tip);
                let gap: support::Vector = at.position() - position;
                gap.norm() <= metres
                    && degrees_apart(at.rotation(), rotation).to_radians() <= radians
            };
            tips.iter().zip(cases.goals[case]).all(is_met)
                && rig
                    .joints
                    .iter()
                    .zip(poses[case].iter())
                    .all(|(joint, local)| excess(joint, &widen(local)) < 0.05)
        },
    };
    run(ours)
}
