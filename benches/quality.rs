//! How often each iterative solver arrives, and how far its joints jump, on rigs with limits.
//! Nothing here is timed, so the figures are the same on any machine.

use ik::Goal;
use support::{
    Random, Rig, Vector, degrees_apart, narrow, narrow_rotation,
    rigs::{self, ball},
    solvers::{ITERATIVE, Kind, Solver},
    world,
};

const GOALS: u32 = 2000;
const SWEEPS: usize = 100;
const STEPS: u32 = 200;

/// The percentage of goals, each the tip of a random legal pose, that are reached from rest.
fn solve_rate(kind: Kind, rig: &Rig, with_rotation: bool) -> f64 {
    let (mut random, tip, tolerance) = (Random::new(1), rig.tip(), 1e-3 * rig.bones());
    let is_reached = |_: &u32| {
        let rig = rig.with_random_axes(&mut random);
        let wanted = rig.randomly_posed(&mut random, 1.0).world(tip);
        let goal = Goal::at(narrow(wanted.position()));
        let goal =
            if with_rotation { goal.rotation(narrow_rotation(wanted.rotation())) } else { goal };
        let got = rig
            .solve_with(|skeleton, pose| {
                Solver::new(kind, skeleton, 0, tip, tolerance).solve(pose, goal)
            })
            .world(tip);
        (got.position() - wanted.position()).norm() <= tolerance
            && (!with_rotation || degrees_apart(got.rotation(), wanted.rotation()) <= 0.5)
    };
    100.0 * (0..GOALS).filter(is_reached).count() as f64 / f64::from(GOALS)
}

/// A goal leaves the tip of a random pose by 12% of the chain's length, and each step is solved from
/// that pose. Gives each sweep's largest move of a joint in one step, in steps of the goal, sorted.
fn jumps(kind: Kind, rig: &Rig) -> Vec<f64> {
    let (mut random, skeleton, tip) = (Random::new(2), rig.skeleton::<f32>(), rig.tip());
    let mut solver = Solver::new(kind, &skeleton, 0, tip, 1e-4 * rig.bones());
    let sweep = |_| {
        let posed = rig.randomly_posed(&mut random, 0.8);
        let (from, step) = (
            posed.world(tip).position(),
            random.direction() * 0.12 * rig.bones() / f64::from(STEPS),
        );
        let joints = |count: u32| -> Vec<Vector> {
            let mut pose = posed.input();
            solver.solve(&mut pose, Goal::at(narrow(from + step * f64::from(count))));
            (0..=tip).map(|joint| world(&skeleton, &pose, joint).position()).collect()
        };
        let frames: Vec<_> = (0..=STEPS).map(joints).collect();
        let moves = frames
            .windows(2)
            .flat_map(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| (a - b).norm()));
        moves.fold(0.0, f64::max) / step.norm()
    };
    let mut jumps: Vec<f64> = (0..SWEEPS).map(sweep).collect();
    jumps.sort_by(f64::total_cmp);
    jumps
}

fn main() {
    let with_wrist = |rig: Rig, axis| {
        let tip = rig.tip();
        rig.limited(tip, ball(axis, 40.0, 30.0))
    };
    let rigs = [
        ("arm", with_wrist(rigs::limited_arm(), Vector::x())),
        ("tail", with_wrist(rigs::tail(), Vector::y())),
        ("panda", rigs::panda(rigs::panda_mid_range())),
    ];
    println!("rig    solver  position  and rotation  jump: median     90%   worst");
    for (name, rig) in &rigs {
        for kind in ITERATIVE {
            let ([position, pose], jumps) =
                ([false, true].map(|it| solve_rate(kind, rig, it)), jumps(kind, rig));
            let [median, most, worst] =
                [SWEEPS / 2, SWEEPS * 9 / 10, SWEEPS - 1].map(|rank| jumps[rank]);
            println!(
                "{name:6} {:6} {position:8.1}% {pose:12.1}% {median:13.1} {most:7.1} {worst:7.1}",
                format!("{kind:?}")
            );
        }
    }
}
