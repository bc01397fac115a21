//! Work at ten times its usual size, beside the usual.

use ik::{Dls, DlsGoal, Goal, Limit, Pose, TwoBone};
use support::{
    Random, Rig, Vector, Y, narrow, rigs, turn,
    workloads::{self, Cases},
    world,
};

use crate::race::{Row, Side, race};

const CASES: usize = 128;

/// Bent poses of a rig, in each of which every tip is asked to move 2 cm toward the origin.
fn cases(rig: &Rig, tips: &[usize]) -> Cases<f32, Vec<Vector>> {
    let mut random = Random::new(12);
    let case = |_| {
        let posed = (0..rig.joints.len())
            .fold(rig.clone(), |rig, joint| rig.turned(joint, turn(random.direction(), 30.0)));
        let goal = |&tip: &usize| {
            let at = posed.world(tip).position();
            at - at.normalize() * 0.02
        };
        (posed.input(), tips.iter().map(goal).collect())
    };
    let (poses, goals) = (0..CASES).map(case).unzip();
    Cases { skeleton: rig.skeleton(), poses, goals }
}

fn with_side<S>(
    cases: &Cases<f32, Vec<Vector>>,
    tips: &[usize],
    solver: S,
    solve: impl Fn(&mut S, &mut Pose, usize),
    run: impl FnOnce(Side<'_, (S, Vec<Pose>)>) -> Row,
) -> Row {
    run(Side {
        state: (solver, cases.poses.clone()),
        reset: &|(_, poses)| workloads::reset(poses, &cases.poses),
        solve: &|(solver, poses), span| span.for_each(|case| solve(solver, &mut poses[case], case)),
        is_solved: &|(_, poses), case| {
            let at = |tip| world(&cases.skeleton, &poses[case], tip).position();
            tips.iter().zip(&cases.goals[case]).all(|(&tip, goal)| (at(tip) - goal).norm() < 1e-3)
        },
    })
}

fn with_leg(joints: usize, run: impl FnOnce(Side<'_, (TwoBone, Vec<Pose>)>) -> Row) -> Row {
    let mut rig = rigs::rope(2);
    while rig.joints.len() < joints {
        rig.add("other", Some(0), Y * 0.1, Limit::Unlimited);
    }
    let cases = cases(&rig, &[2]);
    let goals: Vec<Goal> = cases.goals.iter().map(|goals| Goal::at(narrow(goals[0]))).collect();
    let leg = TwoBone::new(&cases.skeleton, 0, 1, 2).unwrap();
    with_side(
        &cases,
        &[2],
        leg,
        |leg, pose, case| _ = std::hint::black_box(leg.solve(pose, goals[case])),
        run,
    )
}

/// A leg in a skeleton of 300 joints, and of 30.
pub fn skeleton() -> Row {
    with_leg(300, |large| with_leg(30, |small| race(CASES, large, "ik, 30 joints", Some(small))))
}

/// Limbs of three bones, all on one trunk.
fn with_limbs(limbs: usize, run: impl FnOnce(Side<'_, (Dls, Vec<Pose>)>) -> Row) -> Row {
    let (mut rig, mut random) = (Rig::default(), Random::new(13));
    let root = rig.add("root", None, Vector::zeros(), Limit::Unlimited);
    let trunk = rig.add("trunk", Some(root), Y * 0.2, Limit::Unlimited);
    let limb = |_| {
        let bone = (random.direction() + Y * 1.5).normalize() * 0.2;
        (0..4).fold(trunk, |parent, _| rig.add("limb", Some(parent), bone, Limit::Unlimited))
    };
    let tips: Vec<usize> = (0..limbs).map(limb).collect();
    let cases = cases(&rig, &tips);
    let goals: Vec<Vec<DlsGoal>> = cases
        .goals
        .iter()
        .map(|goals| goals.iter().map(|&at| DlsGoal::at(narrow(at))).collect())
        .collect();
    let solver = Dls::new(&cases.skeleton, root, &tips).unwrap();
    with_side(&cases, &tips, solver, |solver, pose, case| _ = solver.solve(pose, &goals[case]), run)
}

/// DLS with 40 goals, and with 4.
pub fn effectors() -> Row {
    with_limbs(40, |large| with_limbs(4, |small| race(CASES, large, "ik, 4 goals", Some(small))))
}
