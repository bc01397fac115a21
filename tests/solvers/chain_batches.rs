//! Batches of CCD and FABRIK, against single solves and the independent kinematics.

use ik::{
    Budget, Ccd, Fabrik, Goal, Limit, Observer, Phase, Pose, Real, Reason, Report, Step, Transform,
};
use support::{
    Random, Rig, Vector, X, Y, excess, narrow, narrow_rotation, rigs, turn, widen, world,
};

/// Not a whole number of lanes of any width.
const POSES: usize = 67;

/// The last joint is the armature above the chain.
fn tip(rig: &Rig) -> usize {
    rig.tip() - 1
}

fn rigs(random: &mut Random) -> Vec<Rig> {
    let oval = Limit::oval_ball(Y, X, [0.7, 0.3], -0.3..=0.2);
    let stubby = [Y, Y * 0.5, Vector::zeros(), X, Y].map(|bone| (bone, Limit::Unlimited));
    let plain = [
        rigs::rope(10),
        rigs::rope(40),
        rigs::tail(),
        Rig::chain((0..31).map(|_| (Y, rigs::ball(Y, 30.0, 180.0)))),
        rigs::limited_arm(),
        rigs::panda(rigs::panda_mid_range()),
        Rig::chain(stubby),
        rigs::rope(6).limited(2, oval).limited(3, Limit::Fixed),
    ];
    let mount = |rig: Rig| {
        let scale =
            random.pick(&[Vector::repeat(1.0), Vector::repeat(0.01), Vector::new(-1.0, 1.0, 1.0)]);
        let armature = Transform { rotation: random.rotation(), scale, ..Transform::identity() };
        rig.with_random_axes(random).mounted(armature)
    };
    plain.into_iter().map(mount).collect()
}

/// From rest or from a bent pose, to where another has its tip, with every option now and then.
fn case<T: Real>(rig: &Rig, random: &mut Random) -> (Pose<T>, Goal<T>, Vector) {
    let posed = |random: &mut Random| {
        let mut posed = rig.randomly_posed(random, 0.6);
        posed.pose[rig.tip()] = rig.pose[rig.tip()];
        posed
    };
    let mut start = if random.chance(0.3) { rig.clone() } else { posed(random) };
    if random.chance(0.05) {
        start = start.turned(2, turn(X, 100.0));
    }
    let end = posed(random).world(tip(rig));
    let position = end.position() * random.pick(&[1.0, 1.0, 1.0, 1.0, 1.0, 3.0]);
    let goal = Goal::at(narrow(position));
    let options = [
        goal.rotation(narrow_rotation(end.rotation())),
        goal.pole_direction(narrow(random.direction())),
        goal.weight(T::of(0.5)),
        Goal::at(narrow(Y * f64::NAN)),
    ];
    (start.input(), if random.chance(0.3) { random.pick(&options) } else { goal }, position)
}

fn agrees<T: Real, S>(
    new: impl Fn(&Rig) -> S,
    alone: impl Fn(&mut S, &mut Pose<T>, Goal<T>) -> Report<T>,
    together: impl Fn(&mut S, &mut [Pose<T>], &[Goal<T>], &mut [Report<T>]),
) {
    let mut random = Random::new(11);
    let (mut reached, mut by_lanes) = (0, 0);
    for (index, rig) in rigs(&mut random).iter().enumerate() {
        let (skeleton, mut solver) = (rig.skeleton::<T>(), new(rig));
        let at = |pose: &Pose<T>, joint| world(&skeleton, pose, joint);
        let bone = |joint| (rig.world(joint).position() - rig.world(joint - 1).position()).norm();
        let tolerance = 1e-3 * (1..=tip(rig)).map(bone).sum::<f64>();
        let cases: Vec<_> = (0..POSES).map(|_| case::<T>(rig, &mut random)).collect();
        let (mut poses, goals): (Vec<_>, Vec<_>) =
            cases.iter().map(|it| (it.0.clone(), it.1)).unzip();
        let mut reports = [Report::default(); POSES];
        together(&mut solver, &mut poses, &goals, &mut reports);
        for (((mut single, goal, position), pose), report) in
            cases.into_iter().zip(poses).zip(reports)
        {
            let expected = alone(&mut solver, &mut single, goal);
            let reason = |report: Report<T>| report.miss().map(|miss| miss.reason());
            assert_eq!(reason(report), reason(expected), "rig {index}, {goal:?}");
            for joint in 0..=tip(rig) {
                let (ours, theirs) = (at(&pose, joint), at(&single, joint));
                let apart = (ours.position() - theirs.position()).norm();
                assert!(apart <= tolerance, "rig {index}, joint {joint}: {apart} for {goal:?}");
                assert!(support::degrees_apart(ours.rotation(), theirs.rotation()) < 0.5);
            }
            if report.reached() {
                let distance = (at(&pose, tip(rig)).position() - position).norm();
                assert!(distance <= tolerance * 1.01, "rig {index}: {distance} for {goal:?}");
                let untruth = (distance - report.distance().widen()).abs() / tolerance;
                assert!(
                    untruth < 0.01,
                    "rig {index}: {untruth} in {report:?}, beside {expected:?}"
                );
                for (joint, (ours, theirs)) in rig.joints.iter().zip(pose.iter().zip(single.iter()))
                {
                    assert!(excess(joint, &widen(ours)) <= excess(joint, &widen(theirs)) + 0.01);
                }
                reached += 1;
                by_lanes += usize::from(pose != single);
            }
        }
    }
    // Lanes round differently, which is the only sign that they were used.
    assert!(by_lanes * 5 > reached && reached > 3 * POSES, "{by_lanes} of {reached}");
}

fn ccd_agrees<T: Real>() {
    agrees::<T, _>(
        |rig| {
            let mut solver = Ccd::new(&rig.skeleton(), 0, tip(rig)).unwrap();
            if tip(rig).is_multiple_of(2) {
                solver.set_taper(T::of(0.3));
                solver.set_max_step(T::of(0.4));
            }
            solver
        },
        |solver, pose, goal| solver.solve(pose, goal),
        Ccd::solve_batch,
    );
}

fn fabrik_agrees<T: Real>() {
    agrees::<T, _>(
        |rig| Fabrik::new(&rig.skeleton(), 0, tip(rig)).unwrap(),
        |solver, pose, goal| solver.solve(pose, goal),
        Fabrik::solve_batch,
    );
}

#[test]
fn a_batch_of_ccd_agrees_with_each_alone() {
    ccd_agrees::<f32>();
    ccd_agrees::<f64>();
}

#[test]
fn a_batch_of_fabrik_agrees_with_each_alone() {
    fabrik_agrees::<f32>();
    fabrik_agrees::<f64>();
}

#[test]
fn a_batch_of_chains_leaves_alone_what_it_should() {
    let rig = rigs::rope(5).turned(2, turn(X, 40.0));
    let (input, tip) = (rig.input::<f32>(), rig.world(5).position());
    let mut rope = Fabrik::new(&rig.skeleton(), 0, 5).unwrap();
    let (mut poses, mut reports) = (vec![input.clone(); 48], [Report::default(); 48]);
    let mut goals = [crate::at(tip * 0.8); 48];
    goals[1] = crate::at(tip);
    poses[2][3].translation.x = f32::NAN;
    poses[40] = input[..3].iter().copied().collect();

    rope.solve_batch(&mut poses, &goals[1..], &mut reports);
    assert!(poses[0] == input && reports.iter().all(|report| !report.reached()));
    rope.set_budget(Budget::iterations(0));
    rope.solve_batch(&mut poses, &goals, &mut reports);
    assert!(poses[0] == input && !reports[0].reached());

    rope.set_budget(Budget::default());
    rope.solve_batch(&mut poses, &goals, &mut reports);
    assert!(poses[1] == input && reports[1].iterations() == 0);
    for (index, report) in reports.iter().enumerate() {
        let expected = [2, 40].contains(&index).then_some(Reason::Invalid);
        assert_eq!(report.miss().map(|miss| miss.reason()), expected, "{index}");
    }
}

/// A rope that nobody watches is solved by a shorter way.
#[test]
fn watching_fabrik_changes_nothing() {
    struct Passes(usize);
    impl Observer for Passes {
        fn observe(&mut self, step: &Step) {
            self.0 += usize::from(step.phase() == Phase::Outward);
        }
    }
    let (mut random, mut passes) = (Random::new(12), Passes(0));
    for (index, rig) in rigs(&mut random).iter().enumerate() {
        let mut solver = Fabrik::new(&rig.skeleton(), 0, tip(rig)).unwrap();
        for _ in 0..POSES {
            let (mut pose, goal, _) = case::<f32>(rig, &mut random);
            // The second time, most are there already.
            for _ in 0..2 {
                let mut watched = pose.clone();
                let reports = [
                    solver.solve(&mut pose, goal),
                    solver.solve_observed(&mut watched, goal, &mut passes),
                ];
                assert_eq!(format!("{:?}", reports[0]), format!("{:?}", reports[1]), "rig {index}");
                assert_eq!(pose, watched, "rig {index}");
            }
        }
    }
    assert!(passes.0 > 8 * POSES);
}
