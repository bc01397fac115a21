//! Tracked solves beside our own plain ones, on the other rows' cases with their goals set moving.

use std::{f64::consts::TAU, hint::black_box};

use ik::{Ccd, Dls, Fabrik, Goal, Pose, Real, Report, Tracker, TwoBone};
use support::{
    Vector, narrow, narrow_rotation,
    workloads::{self, Cases, LEG, ROPE_BONES, Rope},
    world,
};

use crate::race::{FRAMES, Row, Side, race_frames};

const DT: f64 = 1.0 / 60.0;

/// Each goal goes round a circle once a second, whose radius is this share of the chain's length.
const RADIUS: f64 = 0.1;

struct Crowd<T: Real, S> {
    solver: S,
    frame: usize,
    poses: Vec<Pose<T>>,
    trackers: Vec<Tracker<T>>,
    positions: Vec<Vector>,
    goals: Vec<Goal<T>>,
}

/// `goal` is given a case and a shift. A case is solved if the `tip` is within a thousandth of the `length`.
fn beside_plain<T: Real, G, S: Clone>(
    (cases, tip, length): (&Cases<T, G>, usize, f64),
    goal: impl Fn(&G, Vector) -> (Vector, Goal<T>),
    (solver, tracker): (S, Tracker<T>),
    track: impl Fn(&mut S, &mut Tracker<T>, &mut Pose<T>, Goal<T>) -> Report<T>,
    solve: impl Fn(&mut S, &mut Pose<T>, Goal<T>) -> Report<T>,
) -> Row {
    let count = cases.goals.len();
    let crowd = || Crowd {
        solver: solver.clone(),
        frame: 0,
        poses: cases.poses.clone(),
        trackers: vec![tracker.clone(); count],
        positions: Vec::new(),
        goals: Vec::new(),
    };
    let reset = |it: &mut Crowd<T, S>| {
        it.frame += 1;
        workloads::reset(&mut it.poses, &cases.poses);
        let moved = cases.goals.iter().enumerate().map(|(case, own)| {
            let (sin, cos) = (TAU * DT * (it.frame + case) as f64).sin_cos();
            goal(own, Vector::new(cos, 0.0, sin) * RADIUS * length)
        });
        (it.positions, it.goals) = moved.unzip();
    };
    let is_solved = |it: &Crowd<T, S>, case: usize| {
        (world(&cases.skeleton, &it.poses[case], tip).position() - it.positions[case]).norm()
            < 1.001e-3 * length
    };
    let tracked = Side {
        state: crowd(),
        reset: &reset,
        solve: &|it, span| {
            for case in span {
                black_box(track(
                    &mut it.solver,
                    &mut it.trackers[case],
                    &mut it.poses[case],
                    it.goals[case],
                ));
            }
        },
        is_solved: &is_solved,
    };
    let plain = Side {
        state: crowd(),
        reset: &reset,
        solve: &|it, span| {
            for case in span {
                black_box(solve(&mut it.solver, &mut it.poses[case], it.goals[case]));
            }
        },
        is_solved: &is_solved,
    };
    race_frames(FRAMES, (count, tracked), "ik, plain", (count, plain))
}

/// With `wild_poles`, they are anywhere, so that some goals pass them and the leg swings over. Otherwise they are ahead.
pub fn leg(wild_poles: bool) -> Row {
    let (cases, [hip, knee, ankle]) = (workloads::legs(), LEG);
    let solver = TwoBone::new(&cases.skeleton, hip, knee, ankle).unwrap();
    beside_plain(
        (&cases, ankle, 0.85),
        |&[goal, pole], shift| {
            let pole = if wild_poles { pole } else { goal + Vector::new(0.0, 0.4, 2.0) };
            (goal + shift, workloads::leg_goal(&[goal + shift, pole + shift]))
        },
        (solver.clone(), solver.tracker()),
        |solver, tracker, pose, goal| solver.track(tracker, pose, goal, DT as f32),
        TwoBone::solve,
    )
}

fn shifted(goal: &Vector, shift: Vector) -> (Vector, Goal) {
    (goal + shift, Goal::at(narrow(goal + shift)))
}

pub fn fabrik(kind: Rope) -> Row {
    let cases = workloads::ropes(kind);
    let solver = Fabrik::new(&cases.skeleton, 0, ROPE_BONES).unwrap();
    beside_plain(
        (&cases, ROPE_BONES, ROPE_BONES as f64),
        shifted,
        (solver.clone(), solver.tracker()),
        |solver, tracker, pose, goal| solver.track(tracker, pose, goal, DT as f32),
        Fabrik::solve,
    )
}

pub fn ccd() -> Row {
    let cases = workloads::ropes(Rope::Cold);
    let solver = Ccd::new(&cases.skeleton, 0, ROPE_BONES).unwrap();
    beside_plain(
        (&cases, ROPE_BONES, ROPE_BONES as f64),
        shifted,
        (solver.clone(), solver.tracker()),
        |solver, tracker, pose, goal| solver.track(tracker, pose, goal, DT as f32),
        Ccd::solve,
    )
}

pub fn arm() -> Row {
    let cases = workloads::arms(false);
    let solver = Dls::new(&cases.skeleton, 0, &[7]).unwrap();
    beside_plain(
        (&cases, 7, 0.99),
        |goal, shift| {
            let position = goal.position + shift;
            (position, Goal::at(position).rotation(narrow_rotation(goal.rotation)))
        },
        (solver.clone(), solver.tracker()),
        |solver, tracker, pose, goal| solver.track(tracker, pose, &[goal.into()], DT)[0],
        |solver, pose, goal| solver.solve(pose, &[goal.into()])[0],
    )
}
