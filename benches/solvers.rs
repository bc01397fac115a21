//! Each solver on the seeded workloads, and how the time grows with the chain. Each benchmark's
//! name ends with the share of its cases that are reached, since speed means nothing without it.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use ik::{
    Aim, AimGoal, Budget, Ccd, Dls, Fabrik, Goal, LimbPoints, LimbTurns, Pose, Real, Report,
    Tolerance, TwoBone,
};
use support::{
    X, Y, Z, narrow, rigs,
    solvers::{ITERATIVE, Solver},
    turn,
    workloads::{self, ARM_TOLERANCE, BODY_TOLERANCE, CASES, LEG, ROPE_BONES, Rope},
};

/// Times `solve_all` on fresh copies of `poses`. It returns how many it reached.
fn bench<T: Real>(
    criterion: &mut Criterion,
    name: &str,
    poses: &[Pose<T>],
    mut solve_all: impl FnMut(&mut [Pose<T>]) -> usize,
) {
    let reached = 100.0 * solve_all(&mut poses.to_vec()) as f64 / poses.len() as f64;
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(poses.len() as u64)).sample_size(20);
    group.bench_function(format!("{reached:.1}% reached"), |bencher| {
        bencher.iter_batched_ref(
            || poses.to_vec(),
            |poses| solve_all(poses),
            BatchSize::PerIteration,
        );
    });
}

/// Solves one pose after another.
fn each<T: Real>(
    mut solve: impl FnMut(&mut Pose<T>, usize) -> bool,
) -> impl FnMut(&mut [Pose<T>]) -> usize {
    move |poses| {
        poses.iter_mut().enumerate().map(|(case, pose)| usize::from(solve(pose, case))).sum()
    }
}

fn two_bone(criterion: &mut Criterion) {
    let limbs: Vec<LimbPoints> = workloads::limb_points().iter().map(workloads::limb).collect();
    let mut turns = vec![LimbTurns::default(); CASES];
    let mut group = criterion.benchmark_group("two-bone");
    group.throughput(Throughput::Elements(CASES as u64));
    group.bench_function("one at a time", |bencher| {
        bencher.iter(|| {
            black_box(&mut turns)
                .iter_mut()
                .zip(&limbs)
                .for_each(|(turns, limb)| *turns = limb.solve())
        });
    });
    group.bench_function("batch", |bencher| {
        bencher.iter(|| LimbPoints::solve_batch(&limbs, black_box(&mut turns)))
    });
    group.finish();

    let cases = workloads::legs();
    let goals: Vec<Goal> = cases.goals.iter().map(workloads::leg_goal).collect();
    let mut leg = TwoBone::new(&cases.skeleton, LEG[0], LEG[1], LEG[2]).unwrap();
    bench(
        criterion,
        "two-bone-pose",
        &cases.poses,
        each(|pose, case| leg.solve(pose, goals[case]).reached()),
    );
    let soled = each(|pose, case| leg.solve(pose, goals[case].offset([0.0, -0.01, 0.0])).reached());
    bench(criterion, "two-bone-pose-offset", &cases.poses, soled);
    let mut reports = vec![Report::default(); CASES];
    bench(criterion, "two-bone-pose-batch", &cases.poses, |poses| {
        leg.solve_batch(poses, &goals, &mut reports);
        reports.iter().filter(|report| report.reached()).count()
    });
}

fn chains(criterion: &mut Criterion) {
    for (name, kind) in [("cold", Rope::Cold), ("warm", Rope::Warm), ("cones", Rope::Cones)] {
        let cases = workloads::ropes(kind);
        let goal = |case: usize| Goal::at(narrow(cases.goals[case]));
        let mut fabrik = Fabrik::new(&cases.skeleton, 0, ROPE_BONES).unwrap();
        bench(
            criterion,
            &format!("fabrik-{name}"),
            &cases.poses,
            each(|pose, case| fabrik.solve(pose, goal(case)).reached()),
        );
        let mut ccd = Ccd::new(&cases.skeleton, 0, ROPE_BONES).unwrap();
        bench(
            criterion,
            &format!("ccd-{name}"),
            &cases.poses,
            each(|pose, case| ccd.solve(pose, goal(case)).reached()),
        );
    }
    let cases = workloads::ropes(Rope::Cones);
    let mut neck = Aim::new(&cases.skeleton, ROPE_BONES - 2, ROPE_BONES).unwrap();
    let look = each(|pose, case| {
        neck.solve(pose, AimGoal::new(narrow(Z), narrow(cases.goals[case]))).reached()
    });
    bench(criterion, "aim", &cases.poses, look);
}

/// Each fast path beside the general one. A rotation that is a little too long, or a call with an observer, rules the
/// fast one out.
fn fast_paths(criterion: &mut Criterion) {
    let cases = workloads::ropes(Rope::Warm);
    let goal = |case: usize| Goal::at(narrow(cases.goals[case]));
    let mut rope = Fabrik::new(&cases.skeleton, 0, ROPE_BONES).unwrap();
    let fast = each(|pose, case| rope.solve(pose, goal(case)).reached());
    bench(criterion, "fast_path-fabrik", &cases.poses, fast);
    let general = each(|pose, case| rope.solve_observed(pose, goal(case), &mut ()).reached());
    bench(criterion, "fast_path-fabrik-without", &cases.poses, general);

    let cases = workloads::legs();
    let goals: Vec<Goal> = cases.goals.iter().map(workloads::leg_goal).collect();
    let mut leg = TwoBone::new(&cases.skeleton, LEG[0], LEG[1], LEG[2]).unwrap();
    for (name, length) in [("fast_path-two-bone", 1.0), ("fast_path-two-bone-without", 1.0 + 1e-5)]
    {
        let mut poses = cases.poses.clone();
        poses.iter_mut().for_each(|pose| *pose[LEG[0]].rotation.as_mut_unchecked() *= length);
        bench(criterion, name, &poses, each(|pose, case| leg.solve(pose, goals[case]).reached()));
    }
}

fn dls(criterion: &mut Criterion) {
    for (name, warm, restarts) in [("dls-arm-cold", false, 100), ("dls-arm-warm", true, 0)] {
        let cases = workloads::arms(warm);
        let goals: Vec<_> = cases
            .goals
            .iter()
            .map(|goal| [workloads::pose_goal((goal.position, goal.rotation))])
            .collect();
        let mut arm = Dls::new(&cases.skeleton, 0, &[7]).unwrap();
        arm.set_tolerance(Tolerance::new().distance(ARM_TOLERANCE).angle(ARM_TOLERANCE));
        arm.set_budget(Budget::iterations(30).restarts(restarts));
        bench(
            criterion,
            name,
            &cases.poses,
            each(|pose, case| arm.solve(pose, &goals[case])[0].reached()),
        );
    }
    let cases = workloads::bodies();
    let goals: Vec<_> = cases.goals.iter().map(|goals| goals.map(workloads::pose_goal)).collect();
    let mut body = Dls::new(&cases.skeleton, 0, &workloads::body_tips()).unwrap();
    body.set_tolerance(
        Tolerance::new().distance(BODY_TOLERANCE[0] as f32).angle(BODY_TOLERANCE[1] as f32),
    );
    bench(
        criterion,
        "dls-humanoid",
        &cases.poses,
        each(|pose, case| body.solve(pose, &goals[case]).iter().all(Report::reached)),
    );
}

/// A chain bent into a half circle, whose goal is 2% of its length away.
fn growth(criterion: &mut Criterion) {
    for (kind, bones) in
        ITERATIVE.into_iter().flat_map(|kind| [10, 100, 1000].map(|bones| (kind, bones)))
    {
        let rig = (0..bones)
            .fold(rigs::rope(bones), |rig, joint| rig.turned(joint, turn(Z, 180.0 / bones as f64)));
        let goal = Goal::<f32>::at(narrow(
            rig.world(bones).position() + (X + Y + Z).normalize() * 0.02 * rig.bones(),
        ));
        let mut solver = Solver::new(kind, &rig.skeleton(), 0, bones, 1e-3 * rig.bones());
        bench(
            criterion,
            &format!("growth-{kind:?}-{bones}"),
            &[rig.input()],
            each(|pose, _| solver.solve(pose, goal).reached()),
        );
    }
}

criterion_group!(benches, two_bone, chains, fast_paths, dls, growth);
criterion_main!(benches);
