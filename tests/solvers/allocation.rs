//! Nothing allocates after set-up, whether a goal is reached, missed, faded or broken.

use std::{fmt::Write, hint::black_box};

use ik::{
    Aim, AimGoal, Budget, Ccd, Dls, DlsGoal, Fabrik, Goal, LimbPoints, LimbTurns, Report, Step,
    TwistBones, TwoBone,
};
use support::{
    Random, X, Y, Z, narrow, narrow_rotation, rigs,
    solvers::{ALL, Solver},
    workloads::body_tips,
};

use crate::at;

#[track_caller]
fn assert_no_allocation(work: impl FnOnce()) {
    assert_eq!(allocation_counter::measure(work).count_total, 0);
}

fn goals() -> Vec<Goal> {
    let mut random = Random::new(1);
    let goal = |_| {
        let goal = at(random.direction() * random.pick(&[0.3, 0.5, 2.0, f64::NAN]))
            .weight(random.pick(&[1.0, 0.5, 0.01]));
        let rotation = narrow_rotation(random.rotation());
        random.pick(&[goal, goal.pole(narrow(Z)), goal.rotation(rotation).offset(narrow(X * 0.1))])
    };
    (0..200).map(goal).collect()
}

#[test]
fn the_counter_counts() {
    assert_eq!(allocation_counter::measure(|| drop(black_box(vec![1]))).count_total, 1);
}

#[test]
fn solving_watching_and_explaining_do_not_allocate() {
    let (goals, mut words) = (goals(), String::with_capacity(1000));
    for (kind, rig) in
        ALL.into_iter().flat_map(|kind| [(kind, rigs::limited_arm()), (kind, rigs::rope(3))])
    {
        let (skeleton, mut pose) = (rig.skeleton(), rig.input());
        // A clone must have all the room of the original.
        let mut solver = Solver::new(kind, &skeleton, 0, 3, 1e-3).clone();
        let mut watch = |step: &Step| _ = black_box((step.positions().count(), step.distance()));
        assert_no_allocation(|| {
            for &goal in &goals {
                solver.solve(&mut pose, goal);
                if let Some(miss) = solver.solve_observed(&mut pose, goal, &mut watch).miss() {
                    words.clear();
                    write!(words, "{}", miss.explain(&skeleton)).unwrap();
                }
            }
        });
    }
}

#[test]
fn a_whole_body_does_not_allocate() {
    let (rig, goals) = (rigs::humanoid(), goals());
    let (skeleton, mut pose) = (rig.skeleton(), rig.input());
    let mut body = Dls::new(&skeleton, 0, &body_tips()).unwrap();
    body.set_budget(Budget::iterations(20).restarts(1));
    body.set_pull(0.1);
    let mut gaze = Aim::new(&skeleton, 1, 2).unwrap();
    let forearm = TwistBones::new(&skeleton, 3, 5, &[4]).unwrap();
    assert_no_allocation(|| {
        for four in goals.chunks(4) {
            let ranked = [0, 1, 2, 3].map(|index| {
                DlsGoal::from(four[index]).priority(index as i32 / 2).aim(narrow(X), narrow(Y))
            });
            body.solve(&mut pose, &ranked);
            gaze.solve(&mut pose, AimGoal::new(narrow(Z), narrow(X)).up(narrow(Y), narrow(Y)));
            forearm.apply(&mut pose);
        }
    });
}

/// Job systems have small stacks, and debug builds large frames.
#[test]
fn batches_neither_allocate_nor_need_much_stack() {
    let small = std::thread::Builder::new().stack_size(256 << 10);
    small.spawn(run_batches).unwrap().join().unwrap();
}

fn run_batches() {
    let (rig, goals) = (rigs::leg(), goals());
    let mut leg = TwoBone::new(&rig.skeleton(), 0, 1, 2).unwrap();
    let (mut poses, mut reports) =
        (vec![rig.input(); goals.len()], vec![Report::default(); goals.len()]);
    let mut tail = Ccd::new(&rig.skeleton(), 0, 2).unwrap();
    let mut rope = Fabrik::new(&rigs::rope(2).skeleton(), 0, 2).unwrap();
    let limbs = [LimbPoints::<f32>::new([0.0; 3], narrow(X), narrow(Y), narrow(Z)); 50];
    assert_no_allocation(|| {
        leg.solve_batch(&mut poses, &goals, &mut reports);
        tail.solve_batch(&mut poses, &goals, &mut reports);
        rope.solve_batch(&mut poses, &goals, &mut reports);
        LimbPoints::solve_batch(&limbs, &mut [LimbTurns::default(); 50]);
    });
}
