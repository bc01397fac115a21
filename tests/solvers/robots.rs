//! Geared and planar joints, goals of one axis, and cold starts.

use ik::{Budget, Dls, DlsGoal, Joint, Limit, Observer, Phase, Pose, Reason, Step, Transform};
use support::{
    Random, Rig, Vector, X, Y, Z, assert_under, degrees_apart, narrow,
    solvers::{ITERATIVE, Kind, Solver},
    turn, widen, workloads, world,
};

use crate::{assert_near, at};

/// The transform of a hinge, a slider or a mimic at a coordinate.
fn local_at(joint: &Joint<f64>, coordinate: f64) -> Transform<f64> {
    let mut local = *joint.rest();
    match *joint.limit() {
        Limit::Slider { axis, .. } | Limit::Mimic { axis, slides: true, .. } => {
            local.translation += local.rotation * axis * coordinate
        }
        Limit::Hinge { axis, .. } | Limit::Mimic { axis, .. } => {
            local.rotation *= turn(axis, coordinate.to_degrees())
        }
        _ => {}
    }
    local
}

/// A chain of hinges and sliders of which some follow others, above or below them or off the chain.
/// Joint 0 is a root that stays, and the last joint but one is the tip.
fn geared_chain(random: &mut Random) -> Rig {
    let mut rig = Rig::default();
    rig.add("root", None, Vector::zeros(), Limit::Fixed);
    let leaders = [1 + random.below(3), 4 + random.below(3), 8];
    for index in 1..=8 {
        let (axis, slides) = (random.direction(), random.chance(0.25));
        let own = |end: f64| match slides {
            true => Limit::slider(axis, -end..=end),
            false => Limit::hinge(axis, -end..=end),
        };
        let limit = match index {
            7 => Limit::Fixed,
            _ if leaders.contains(&index) || random.chance(0.5) => own(1.0),
            _ => own(3.0).mimicking(
                random.pick(&leaders),
                random.pick(&[-2.0, 0.5, 1.0]),
                random.between(-0.3, 0.3),
            ),
        };
        let parent = if index == 8 { 0 } else { index - 1 };
        rig.add(&format!("j{index}"), Some(parent), random.direction() * 0.4, limit);
    }
    rig
}

/// A pose with random coordinates within `-spread..spread`, and each follower where its leader has it.
fn geared_pose(rig: &Rig, random: &mut Random, spread: f64) -> Vec<Transform<f64>> {
    let own: Vec<_> = rig.joints.iter().map(|_| random.between(-spread, spread)).collect();
    let local = |(joint, &coordinate): (&Joint<f64>, &f64)| match *joint.limit() {
        Limit::Mimic { leader, multiplier, offset, .. } => {
            local_at(joint, own[leader] * multiplier + offset)
        }
        _ => local_at(joint, coordinate),
    };
    rig.joints.iter().zip(&own).map(local).collect()
}

#[test]
fn every_solver_keeps_followers_with_their_leaders_and_meets_their_goals() {
    let (mut random, mut reached) = (Random::new(1), 0);
    for case in 0..300 {
        let mut rig = geared_chain(&mut random);
        rig.pose = geared_pose(&rig, &mut random, 0.5);
        let goal = world(&rig.skeleton(), &geared_pose(&rig, &mut random, 1.0), 7).position();
        let (skeleton, mut pose) = (rig.skeleton(), rig.input());
        let kind = if skeleton.mimics().is_empty() { Kind::Dls } else { ITERATIVE[case % 3] };
        let (mut solver, weight) = (Solver::new(kind, &skeleton, 0, 7, 1e-3), [1.0, 0.4][case % 2]);
        let mut report = Default::default();
        let work = || report = solver.solve(&mut pose, at(goal).weight(weight));
        assert_eq!(allocation_counter::measure(work).count_total, 0);

        let off = (world(&skeleton, &pose, 7).position() - goal).norm();
        assert_under!((off - f64::from(report.distance())).abs(), 1e-5, case);
        reached += usize::from(weight == 1.0 && off < 1.1e-3);
        for (joint, local) in rig.joints.iter().zip(pose.iter().map(widen)) {
            let Limit::Mimic { leader, multiplier, offset, .. } = *joint.limit() else { continue };
            let led = rig.joints[leader].coordinate(&widen(&pose[leader])).unwrap();
            let expected = local_at(joint, led * multiplier + offset);
            assert_under!(led.abs(), 1.0 + 1e-5, case);
            assert_under!(degrees_apart(local.rotation, expected.rotation), 1e-2, case);
            assert_near(local.translation, expected.translation, 1e-5);
        }
    }
    assert!(reached >= 147, "{reached} of 150");
}

#[test]
fn a_telescope_stops_where_its_shortest_stage_does() {
    let stage = |length: f64| Limit::slider(X, 0.0..=length);
    let stages = [stage(1.0), stage(0.5).mimicking(0, 1.0, 0.0), stage(4.0).mimicking(1, 2.0, 0.0)];
    let rig = Rig::chain(stages.map(|limit| (X * 0.1, limit)));
    assert!(rig.solve(Kind::Dls, at(X * 2.2)).report.reached());
    let solved = rig.solve(Kind::Dls, at(X * 3.0));
    assert_near(solved.at(3), X * 2.3, 1e-5);
    assert_eq!(solved.report.miss().unwrap().reason(), Reason::TooFar);
}

#[test]
fn a_follower_off_the_chain_goes_on_as_its_leader_passes_half_a_turn() {
    let mut rig = Rig::chain([(X, Limit::hinge(Z, -4.0..=4.0))]);
    let half_speed = Limit::hinge(Z, -100.0..=100.0).mimicking(0, 0.5, 0.0);
    let follower = rig.add("follower", None, Y, half_speed);
    let (skeleton, mut pose) = (rig.skeleton(), rig.input());
    let mut solver = Solver::new(Kind::Ccd, &skeleton, 0, 1, 1e-4);
    for degrees in (0..80).map(|step| f64::from(step) * 10.0) {
        solver.solve(&mut pose, at(turn(Z, degrees) * X));
        let off = degrees_apart(widen(&pose[follower]).rotation, turn(Z, degrees / 2.0));
        assert_under!(off, 0.1, degrees);
    }
}

#[test]
fn a_planar_base_drives_and_turns_but_does_not_rise() {
    let rig = Rig::chain([(X + Z, Limit::planar(Z))]);
    for kind in ITERATIVE {
        let solved = rig.solve(kind, at(Vector::new(-3.0, 5.0, 1.0)));
        assert!(solved.report.reached(), "{kind:?}: {}", solved.words());
        assert_near(rig.solve(kind, at(Y * 4.0 + Z * 2.0)).at(1), Y * 4.0 + Z, 2e-2);
    }
}

#[test]
fn a_coordinate_lies_in_its_joints_range() {
    for [low, high] in [[0.0, 360.0], [-360.0, 0.0], [-10.0, 340.0], [400.0, 500.0_f64]] {
        let limit = Limit::hinge(Z, low.to_radians()..=high.to_radians());
        let joint = Joint::new("", None, Transform::identity()).with_limit(limit);
        for degrees in [low + 1.0, low.midpoint(high), high - 1.0] {
            let read = joint.coordinate(&local_at(&joint, degrees.to_radians())).unwrap();
            assert_under!((read.to_degrees() - degrees).abs(), 1e-6);
        }
    }
}

#[derive(Default)]
struct Restarts(usize);

impl Observer<f64> for Restarts {
    fn observe(&mut self, step: &Step<f64>) {
        self.0 += usize::from(step.phase() == Phase::Restart);
    }
}

#[test]
fn an_arm_restarts_unasked_only_where_that_can_help() {
    let cases = workloads::arms(false);
    let mut arm = Dls::new(&cases.skeleton, 0, &[7]).unwrap();
    let solve = |arm: &mut Dls<f64>, pose: &mut Pose<f64>, goal| {
        let mut restarts = Restarts::default();
        (arm.solve_observed(pose, &[goal], &mut restarts)[0], restarts.0)
    };
    let (mut reached, mut restarted) = (0, Vec::new());
    for goal in &cases.goals[..200] {
        let (wanted, mut pose) =
            (DlsGoal::at(goal.position).rotation(goal.rotation), cases.skeleton.rest_pose());
        let (report, restarts) = solve(&mut arm, &mut pose, wanted);
        let off = (world(&cases.skeleton, &pose, 7).position() - goal.position).norm();
        reached += usize::from(report.reached() && off < 2e-3);
        restarted.extend((restarts > 0).then_some(wanted));
        assert!(!report.reached() || solve(&mut arm, &mut pose, wanted).1 == 0);
    }
    assert!(reached >= 198 && restarted.len() > 10, "{reached}, {}", restarted.len());

    let rest = || cases.skeleton.rest_pose();
    let (far, restarts) = solve(&mut arm, &mut rest(), DlsGoal::at(X * 9.0));
    assert_eq!((far.miss().unwrap().reason(), restarts), (Reason::TooFar, 0));
    arm.set_budget(Budget::default().restarts(0));
    assert!(restarted.iter().all(|&goal| solve(&mut arm, &mut rest(), goal).1 == 0));
}

#[test]
fn a_goal_of_one_axis_leaves_the_yaw_free() {
    // With no wrist that rolls, the yaw follows from the position.
    let hinge = |axis| Limit::hinge(axis, -3.0..=3.0);
    let rig = Rig::chain([(Z, hinge(Z)), (X, hinge(Y)), (X, hinge(Y)), (X * 0.2, hinge(Y))]);
    let mut random = Random::new(2);
    for _ in 0..20 {
        let position = turn(Z, random.between(-170.0, 170.0)) * X * random.between(0.5, 1.6) + Z;
        let solved = rig.solve_with(|skeleton, pose| {
            let goal = DlsGoal::at(narrow(position)).align(narrow(X), narrow(-Z));
            Dls::new(skeleton, 0, &[4]).unwrap().solve(pose, &[goal])[0]
        });
        assert_near(solved.at(4), position, 5e-3);
        assert_near(solved.world(4).direction(X), -Z, 1e-2);
    }
}
