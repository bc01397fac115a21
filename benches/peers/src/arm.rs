//! The Franka Panda, beside `dynibo`.

use std::{
    fmt::Write,
    time::{Duration, Instant},
};

use dynibo::{Frame, InverseKinematicsOptions, Robot};
use dynibo_nalgebra as na;
use ik::{Dls, Tolerance, Transform};
use support::{
    Random, degrees_apart, excess,
    rigs::{self, PANDA, PANDA_FLANGE},
    workloads::{self, ARM_TOLERANCE},
    world,
};

use crate::race::{Row, Side, race};

/// The peer restarts after so many iterations. Ours has the default budget.
const ITERATIONS: usize = 30;

/// It goes on restarting until this has passed.
const PATIENCE: Duration = Duration::from_millis(5);

pub fn panda(warm: bool) -> Row {
    let cases = workloads::arms(warm);
    let count = cases.goals.len();
    let judge = |pose: &[Transform<f64>], case: usize| {
        let (flange, goal) = (world(&cases.skeleton, pose, 7), &cases.goals[case]);
        (flange.position() - goal.position).norm() <= ARM_TOLERANCE
            && degrees_apart(flange.rotation(), goal.rotation).to_radians() <= ARM_TOLERANCE
            && cases
                .skeleton
                .joints()
                .iter()
                .zip(pose)
                .all(|(joint, local)| excess(joint, local) < 1e-6)
    };
    let mut solver = Dls::new(&cases.skeleton, 0, &[7]).unwrap();
    solver.set_tolerance(Tolerance::new().distance(ARM_TOLERANCE).angle(ARM_TOLERANCE));

    let goals: Vec<_> = cases
        .goals
        .iter()
        .map(|goal| [workloads::pose_goal((goal.position, goal.rotation))])
        .collect();
    let ours = Side {
        state: (solver, cases.poses.clone()),
        reset: &|(_, poses)| workloads::reset(poses, &cases.poses),
        solve: &|(solver, poses), span| {
            for (pose, goals) in poses[span.clone()].iter_mut().zip(&goals[span]) {
                std::hint::black_box(solver.solve(pose, goals));
            }
        },
        is_solved: &|(_, poses), case| judge(&poses[case], case),
    };

    let robot = their_panda();
    let flange = robot.link_id("link8").unwrap();
    let options = InverseKinematicsOptions {
        max_iterations: ITERATIONS,
        translation_tolerance: ARM_TOLERANCE,
        rotation_tolerance: ARM_TOLERANCE,
        max_step_norm: 1.5,
        ..Default::default()
    };
    let frame = |goal: &workloads::ArmGoal| {
        let ([x, y, z], [i, j, k, w]) = (goal.position.into(), goal.rotation.coords.into());
        Frame::from_parts(
            na::Translation3::new(x, y, z),
            na::Unit::new_normalize(na::Quaternion::new(w, i, j, k)),
        )
    };
    let frames: Vec<Frame> = cases.goals.iter().map(frame).collect();
    let theirs = Side {
        state: (robot, vec![[0.0; 7]; count]),
        reset: &|(_, answers)| answers.fill([0.0; 7]),
        solve: &|(robot, answers), span| {
            for case in span {
                let (answer, frame, goal) = (&mut answers[case], &frames[case], &cases.goals[case]);
                let mut random = Random::new(case as u64);
                let (mut start, mut began) = (goal.start, None);
                while robot.inverse_kinematics(&start, flange, frame, options, answer).is_err()
                    && !warm
                    && began.get_or_insert_with(Instant::now).elapsed() < PATIENCE
                {
                    start = PANDA.map(|(.., [low, high])| random.between(low, high).to_radians());
                }
            }
        },
        is_solved: &|(_, answers), case| judge(&rigs::panda(answers[case]).pose, case),
    };
    race(count, ours, "dynibo 0.5.3", Some(theirs))
}

/// The peer reads only URDF files.
fn their_panda() -> Robot {
    let mut urdf = String::from(r#"<robot name="panda"><link name="link0"/>"#);
    let mut joint =
        |index: usize, kind: &str, [x, y, z]: [f64; 3], roll: f64, [low, high]: [f64; 2]| {
            let child = index + 1;
            write!(
                urdf,
                r#"<link name="link{child}"/>
            <joint name="joint{index}" type="{kind}">
              <parent link="link{index}"/><child link="link{child}"/>
              <origin xyz="{x} {y} {z}" rpy="{roll} 0 0"/><axis xyz="0 0 1"/>
              <limit lower="{low}" upper="{high}" effort="1" velocity="1"/>
            </joint>"#
            )
            .unwrap();
        };
    for (index, (offset, roll, range)) in PANDA.into_iter().enumerate() {
        joint(index, "revolute", offset, roll.to_radians(), range.map(f64::to_radians));
    }
    joint(7, "fixed", [0.0, 0.0, PANDA_FLANGE], 0.0, [0.0; 2]);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, urdf + "</robot>").unwrap();
    Robot::from_urdf(&file).unwrap()
}
