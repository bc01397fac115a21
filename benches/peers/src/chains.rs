//! Ten bones: FABRIK beside `rebirth-ik`, and CCD beside `skelly`.

use ik::{Ccd, Fabrik, Goal, Pose, Report, nalgebra::Quaternion};
use rebirth_ik::{Config, Constraint, Effector, NodeId};
use skelly::{
    Posture, Skelly,
    ik::{StepResult, rotor::RotorSolver},
};
use skelly_nalgebra as na;
use support::{
    Rotation, Vector, Y, narrow,
    workloads::{self, CASES, Cases, ROPE_BEND_DEGREES, ROPE_BONES, ROPE_TOLERANCE, Rope},
    world,
};

use crate::{
    race::{Row, Side, race},
    two_bone::{PEER, our_rotation, their_local, their_vector},
};

const ITERATIONS: u32 = 100;

/// Judges the rotations alone, on the original bones. A goal that is out of reach is solved by
/// getting as near as the bones allow.
fn is_solved(
    cases: &Cases<f32, Vector>,
    kind: Rope,
    case: usize,
    rotation: impl Fn(usize) -> Rotation,
) -> bool {
    let mut pose = cases.poses[case].clone();
    (0..ROPE_BONES).for_each(|joint| pose[joint].rotation = rotation(joint).cast());
    let is_legal = |joint| (rotation(joint) * Y).angle(&Y).to_degrees() < ROPE_BEND_DEGREES + 0.05;
    let (goal, tip) = (cases.goals[case], world(&cases.skeleton, &pose, ROPE_BONES).position());
    let beyond = (goal.norm() - ROPE_BONES as f64).max(0.0);
    (tip - goal).norm() <= beyond + ROPE_TOLERANCE * 1.001
        && (kind != Rope::Cones || (1..ROPE_BONES).all(is_legal))
}

/// Our side, with either solver. Its default tolerance and iterations are the row's.
fn one_by_one<S>(
    cases: &Cases<f32, Vector>,
    kind: Rope,
    solver: S,
    solve: impl Fn(&mut S, &mut Pose, Goal) -> Report,
    run: impl FnOnce(Side<'_, (S, Vec<Pose>)>) -> Row,
) -> Row {
    let goals: Vec<Goal> = cases.goals.iter().map(|&goal| Goal::at(narrow(goal))).collect();
    let ours = Side {
        state: (solver, cases.poses.clone()),
        reset: &|(_, poses)| workloads::reset(poses, &cases.poses),
        solve: &|(solver, poses), span| {
            for (pose, &goal) in poses[span.clone()].iter_mut().zip(&goals[span]) {
                std::hint::black_box(solve(solver, pose, goal));
            }
        },
        is_solved: &|(_, poses), case| {
            is_solved(cases, kind, case, |joint| poses[case][joint].rotation.cast())
        },
    };
    run(ours)
}

/// A batch beside our own single solves.
fn beside_single<S: Clone>(
    cases: &Cases<f32, Vector>,
    kind: Rope,
    solver: S,
    together: impl Fn(&mut S, &mut [Pose], &[Goal], &mut [Report]),
    alone: impl Fn(&mut S, &mut Pose, Goal) -> Report,
) -> Row {
    let goals: Vec<Goal> = cases.goals.iter().map(|&goal| Goal::at(narrow(goal))).collect();
    let batch = Side {
        state: (solver.clone(), cases.poses.clone(), vec![Report::default(); CASES]),
        reset: &|(_, poses, _)| workloads::reset(poses, &cases.poses),
        solve: &|(solver, poses, reports), span| {
            together(solver, &mut poses[span.clone()], &goals[span.clone()], &mut reports[span]);
        },
        is_solved: &|(_, poses, _), case| {
            is_solved(cases, kind, case, |joint| poses[case][joint].rotation.cast())
        },
    };
    one_by_one(cases, kind, solver, alone, |single| {
        race(CASES, batch, "ik, one by one", Some(single)).batched(true)
    })
}

pub fn fabrik_batch(kind: Rope) -> Row {
    let cases = workloads::ropes(kind);
    let solver = Fabrik::new(&cases.skeleton, 0, ROPE_BONES).unwrap();
    beside_single(&cases, kind, solver, Fabrik::solve_batch, Fabrik::solve)
}

pub fn ccd_batch(kind: Rope) -> Row {
    let cases = workloads::ropes(kind);
    let solver = Ccd::new(&cases.skeleton, 0, ROPE_BONES).unwrap();
    beside_single(&cases, kind, solver, Ccd::solve_batch, Ccd::solve)
}

pub fn fabrik(kind: Rope) -> Row {
    let cases = workloads::ropes(kind);
    let skeletons: Vec<_> = cases
        .poses
        .iter()
        .zip(&cases.goals)
        .map(|(pose, &goal)| their_rope(pose, goal, kind))
        .collect();
    let config = Config {
        max_iterations: ITERATIONS,
        tolerance: ROPE_TOLERANCE as f32,
        joint_rotations: true,
        constraints: kind == Rope::Cones,
        ..Config::default()
    };
    let theirs = Side {
        state: (rebirth_ik::Fabrik::new(&skeletons[0], config), skeletons.clone()),
        reset: &|(_, ropes)| ropes.clone_from(&skeletons),
        solve: &|(solver, ropes), span| {
            for rope in &mut ropes[span] {
                std::hint::black_box(solver.solve(rope));
            }
        },
        is_solved: &|(_, ropes), case| {
            is_solved(&cases, kind, case, |joint| {
                our_rotation(ropes[case].node(NodeId(joint as u32)).rotation)
            })
        },
    };
    let solver = Fabrik::new(&cases.skeleton, 0, ROPE_BONES).unwrap();
    one_by_one(&cases, kind, solver, Fabrik::solve, |ours| race(CASES, ours, PEER, Some(theirs)))
}

fn their_rope(pose: &Pose, goal: Vector, kind: Rope) -> rebirth_ik::Skeleton {
    let mut rope = rebirth_ik::Skeleton::new();
    let mut node = rope.add_root(rebirth_ik::Vec3::ZERO);
    for (joint, local) in pose.iter().enumerate() {
        let (position, rotation) = their_local(local);
        if joint > 0 {
            node = rope.add_child(node, position);
        }
        rope.node_mut(node).rotation = rotation;
        if kind == Rope::Cones && joint > 0 {
            rope.node_mut(node).constraint =
                Constraint::Cone { max_angle: ROPE_BEND_DEGREES.to_radians() as f32 };
        }
    }
    rope.node_mut(node).effector = Some(Effector::new(their_vector(goal)));
    rope
}

pub fn ccd() -> Row {
    let cases = workloads::ropes(Rope::Cold);
    let mut skelly = Skelly::<f32>::new();
    let root = skelly.add_root(na::Point3::origin());
    let tip = (0..ROPE_BONES).fold(root, |parent, _| skelly.attach(na::Vector3::y(), parent));
    let theirs = Side {
        state: (
            RotorSolver::new(ROPE_TOLERANCE as f32),
            (0..CASES).map(|_| Posture::new(&skelly)).collect::<Vec<_>>(),
        ),
        reset: &|(_, postures)| {
            for (posture, pose) in postures.iter_mut().zip(&cases.poses) {
                for (joint, local) in pose.iter().enumerate() {
                    let [x, y, z, w] = local.rotation.coords.into();
                    posture.set_orientation(
                        joint,
                        na::Unit::new_normalize(na::Quaternion::new(w, x, y, z)),
                    );
                }
            }
        },
        solve: &|(solver, postures), span| {
            for (posture, goal) in postures[span.clone()].iter_mut().zip(&cases.goals[span]) {
                solver.set_position_goal(
                    tip,
                    na::Point3::new(goal.x as f32, goal.y as f32, goal.z as f32),
                );
                (0..ITERATIONS).find(|_| solver.solve_step(&skelly, posture) == StepResult::Solved);
            }
        },
        is_solved: &|(_, postures), case| {
            let mut globals = [na::Isometry3::identity(); ROPE_BONES + 1];
            postures[case].write_globals(&skelly, &na::Isometry3::identity(), &mut globals);
            is_solved(&cases, Rope::Cold, case, |joint| {
                let parent = joint
                    .checked_sub(1)
                    .map_or(na::UnitQuaternion::identity(), |parent| globals[parent].rotation);
                let local = parent.inverse() * globals[joint].rotation;
                Rotation::new_normalize(Quaternion::new(local.w, local.i, local.j, local.k).cast())
            })
        },
    };
    let solver = Ccd::new(&cases.skeleton, 0, ROPE_BONES).unwrap();
    one_by_one(&cases, Rope::Cold, solver, Ccd::solve, |ours| {
        race(CASES, ours, "skelly 0.4.0", Some(theirs))
    })
}
