//! A whole humanoid. Its peer is Momentum, where that is installed.

use ik::{Dls, Pose, Tolerance};
use support::{
    Rig, Rotation, Vector, degrees_apart, excess, rigs, widen,
    workloads::{self, BODY_TOLERANCE, CASES, Cases},
    world,
};

use crate::{
    momentum::Momentum,
    race::{Row, Side, race},
};

pub fn humanoid() -> Row {
    let (cases, tips, rig) = (workloads::bodies(), workloads::body_tips(), rigs::humanoid());
    let is_solved = |peer: &Momentum, case| is_solved(&rig, tips, &cases, &peer.answer(case), case);
    let theirs = Momentum::start(&rig, tips, &cases).map(|state| Side {
        state,
        reset: &|_| {},
        solve: &|peer, span| peer.solve(span),
        is_solved: &is_solved,
    });
    let row = with_humanoid(|ours| race(CASES, ours, "Momentum 0.1.114", theirs));
    // One case would be timed with the pipe to its process.
    Row { peer_p99_ns: None, ..row }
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
        is_solved: &|(_, poses), case| is_solved(&rig, tips, &cases, &poses[case], case),
    };
    run(ours)
}

fn is_solved(
    rig: &Rig,
    tips: [usize; 4],
    cases: &Cases<f32, [(Vector, Rotation); 4]>,
    pose: &Pose,
    case: usize,
) -> bool {
    let [metres, radians] = BODY_TOLERANCE;
    let is_met = |(&tip, (position, rotation)): (_, (Vector, _))| {
        let at = world(&cases.skeleton, pose, tip);
        (at.position() - position).norm() <= metres
            && degrees_apart(at.rotation(), rotation).to_radians() <= radians
    };
    tips.iter().zip(cases.goals[case]).all(is_met)
        && rig
            .joints
            .iter()
            .zip(pose.iter())
            .all(|(joint, local)| excess(joint, &widen(local)) < 0.05)
}
