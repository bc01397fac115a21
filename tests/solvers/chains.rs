//! What CCD, FABRIK and DLS have in common, and the settings of each.

use ik::{Budget, Ccd, Fabrik, Limit, Phase, Reason, Step, Transform};
use support::{
    Random, Rig, Vector, X, Y, Z, degrees_apart, narrow, narrow_rotation,
    rigs::{self, ball, hinge},
    solvers::{ALL, ITERATIVE, Kind, Solver},
    turn,
};

use crate::{assert_near, at};

fn three_bones() -> Rig {
    Rig::chain([(Y * 0.3, Limit::Unlimited); 3])
}

#[test]
fn goals_on_the_line_of_a_straight_chain_are_reached() {
    for (kind, height) in
        ITERATIVE.into_iter().flat_map(|kind| [0.7, 0.3, 0.0, -0.7].map(|height| (kind, height)))
    {
        assert_near(three_bones().solve(kind, at(Y * height)).at(3), Y * height, 1e-4);
    }
}

#[test]
fn most_goals_of_legal_poses_are_reached_from_rest() {
    let mut random = Random::new(1);
    for (rig, least) in [(rigs::limited_arm(), [475, 475, 498]), (rigs::tail(), [495, 498, 498])] {
        for (kind, least) in ITERATIVE.into_iter().zip(least) {
            let is_reached = |_: &usize| {
                let goal = rig.randomly_posed(&mut random, 1.0).world(rig.tip()).position();
                let solved = rig.with_random_axes(&mut random).solve(kind, at(goal));
                (solved.at(rig.tip()) - goal).norm() < 1e-3 * rig.bones()
            };
            let reached = (0..500).filter(is_reached).count();
            assert!(reached >= least, "{kind:?} reached {reached} of 500");
        }
    }
}

#[test]
fn a_pole_a_rotation_and_an_offset_are_met_under_mirrors() {
    let mut random = Random::new(2);
    for (kind, _) in ALL.into_iter().flat_map(|kind| (0..100).map(move |case| (kind, case))) {
        let scale = Vector::from_fn(|_, _| random.pick(&[2.0, -2.0]));
        let armature =
            Transform { translation: random.direction(), rotation: random.rotation(), scale };
        let knee = random.pick(&[Limit::Unlimited, hinge(X, 0.0, 150.0)]);
        let rig = rigs::leg()
            .limited(1, knee)
            .turned(1, turn(X, 30.0))
            .with_random_axes(&mut random)
            .mounted(armature);
        let (hip, rotation, offset) =
            (armature.translation, random.rotation(), random.direction() * 0.05);
        let line = random.direction();
        let (position, side) = (hip + line * 1.2, line.cross(&random.direction()).normalize());
        let goal = at(position)
            .rotation(narrow_rotation(rotation))
            .offset(narrow(offset))
            .pole(narrow(hip + side * 3.0));
        let solved = rig.solve(kind, goal);
        assert!(solved.report.reached(), "{kind:?}: {}", solved.words());
        assert_near(solved.world(2).point(offset), position, 1.1e-4);
        assert!(degrees_apart(solved.world(2).rotation(), rotation) < 0.051);
        let line = solved.at(2) - hip;
        assert!((solved.at(1) - hip).cross(&line).angle(&side.cross(&line)) < 0.01, "{kind:?}");
    }
}

#[test]
fn the_chain_helps_a_limited_tip_to_its_rotation() {
    let rig = three_bones().limited(3, ball(Y, 20.0, 20.0));
    let rotation = turn(Z, -110.0);
    for kind in ITERATIVE {
        let solved = rig.solve(kind, at(X * 0.5 + Y * 0.3).rotation(narrow_rotation(rotation)));
        assert!(solved.report.reached(), "{kind:?}: {}", solved.words());
    }
}

#[test]
fn ccd_and_fabrik_meet_the_position_when_the_rotation_cannot_be() {
    let rig = Rig::chain([(Y * 0.3, hinge(Z, -120.0, 120.0)); 3]).limited(3, Limit::Fixed);
    for kind in [Kind::Ccd, Kind::Fabrik] {
        let solved = rig.solve(
            kind,
            at(X * 0.5 + Y * 0.3).rotation(narrow_rotation(turn(Z, -70.0) * turn(X, 60.0))),
        );
        assert!((solved.at(3) - X * 0.5 - Y * 0.3).norm() < 1e-4, "{kind:?}: {}", solved.words());
        assert!(solved.words().ends_with("° off: tip may not turn"), "{}", solved.words());
    }
}

#[test]
fn half_a_weight_goes_halfway() {
    let (rig, position) = (rigs::leg().turned(1, turn(X, 40.0)), Vector::new(0.2, -0.4, 0.3));
    let (from, rotation) = (rig.world(2), turn(Y, 80.0));
    for kind in ALL {
        let solved = rig.solve(kind, at(position).rotation(narrow_rotation(rotation)).weight(0.5));
        assert_near(solved.at(2), from.position().lerp(&position, 0.5), 1e-4);
        assert!(
            degrees_apart(solved.world(2).rotation(), from.rotation().slerp(&rotation, 0.5))
                < 0.051
        );
        assert_eq!(solved.report.miss().unwrap().reason(), Reason::Eased);
    }
}

#[test]
fn a_solved_pose_is_left_alone_and_an_unreachable_goal_leaves_it_still() {
    let rig = rigs::limited_arm().randomly_posed(&mut Random::new(3), 0.8);
    for kind in ITERATIVE {
        assert_eq!(rig.solve(kind, at(rig.world(3).position() + X * 5e-5)).pose, rig.input());
        for goal in [Y * 2.0, -X * 0.66] {
            let (mut solver, mut pose) =
                (Solver::new(kind, &rig.skeleton(), 0, 3, 1e-3), rig.input());
            (0..30).for_each(|_| assert!(!solver.solve(&mut pose, at(goal)).reached()));
            let settled = pose.clone();
            solver.solve(&mut pose, at(goal));
            assert_eq!(pose, settled, "{kind:?}");
        }
    }
}

#[test]
fn a_goal_that_moves_slowly_moves_the_joints_slowly() {
    let mut random = Random::new(4);
    for (kind, _) in ITERATIVE.into_iter().flat_map(|kind| (0..10).map(move |case| (kind, case))) {
        let rig = rigs::limited_arm().randomly_posed(&mut random, 0.6);
        let (from, way) = (rig.world(3).position(), random.direction() * 0.05);
        let elbows: Vec<_> = (0..=100)
            .map(|step| rig.solve(kind, at(from * 0.95 + way * f64::from(step) / 100.0)).at(1))
            .collect();
        elbows.windows(2).for_each(|pair| assert_near(pair[0], pair[1], 0.004));
    }
}

#[test]
fn uneven_scale_inside_a_chain_is_solved() {
    let mut rig = rigs::leg().turned(1, turn(X, 30.0));
    rig.pose[0].scale = Vector::new(0.8, 1.2, 0.9);
    for kind in ALL {
        assert_near(rig.solve(kind, at(X * 0.2 - Y * 0.6)).at(2), X * 0.2 - Y * 0.6, 1e-4);
        assert_eq!(rig.solve(kind, at(X * 20.0)).report.miss().unwrap().reason(), Reason::TooFar);
    }
}

#[test]
fn a_stiffer_joint_turns_less() {
    let turn_of_root = |kind, stiffness| {
        let mut rig = three_bones().turned(1, turn(Z, 40.0)).turned(2, turn(Z, 50.0));
        rig.joints[0] = rig.joints[0].clone().with_stiffness(stiffness);
        let solved = rig.solve(kind, at(rig.world(3).position() + X * 0.1));
        assert!(solved.report.reached(), "{kind:?}");
        solved.pose[0].rotation.angle()
    };
    for kind in ITERATIVE {
        let [loose, stiff, locked] =
            [0.01, 0.9, 1.0].map(|stiffness| turn_of_root(kind, stiffness));
        assert!(stiff < 0.7 * loose && locked == 0.0, "{kind:?}: {loose}, {stiff}, {locked}");
    }
}

#[test]
fn ccd_caps_each_step_and_tapers_toward_the_root() {
    let (rig, goal) = (rigs::rope(5).turned(2, turn(Z, -30.0)), at(X * 3.0 + Y));
    let one_sweep = |configure: fn(&mut Ccd)| {
        rig.solve_with(|skeleton, pose| {
            let mut ccd = Ccd::new(skeleton, 0, 5).unwrap();
            ccd.set_budget(Budget::iterations(1));
            configure(&mut ccd);
            ccd.solve(pose, goal)
        })
    };
    let (plain, capped) = (one_sweep(|_| {}), one_sweep(|ccd| ccd.set_max_step(0.1)));
    assert!(plain.degrees_from(&rig.input()) > 20.0);
    assert!((capped.degrees_from(&rig.input()).to_radians() - 0.1).abs() < 1e-4);
    assert_eq!(
        (capped.report.iterations(), capped.report.miss().unwrap().reason()),
        (1, Reason::Budget)
    );

    let curved = (1..5).fold(rigs::rope(5), |rig, joint| rig.turned(joint, turn(Z, 30.0)));
    let roots = [0.0, 0.8, 1.0].map(|taper| {
        let mut ccd = Ccd::new(&curved.skeleton(), 0, 5).unwrap();
        ccd.set_taper(taper);
        let solved =
            curved.solve_with(|_, pose| ccd.solve(pose, at(curved.world(5).position() + Z * 0.5)));
        assert!(solved.report.reached());
        [solved.pose[0].rotation.angle().into(), (solved.at(3) - curved.world(3).position()).norm()]
    });
    assert!(
        roots[1][0] < roots[0][0] * 0.5 && roots[1][1] < roots[0][1] && roots[2][0] < 1e-3,
        "{roots:?}"
    );
}

#[test]
fn fabrik_adds_no_roll() {
    let solved = rigs::rope(6).solve(Kind::Fabrik, at(Vector::new(2.0, 3.0, -1.5)));
    assert!(
        solved.report.reached() && solved.pose.iter().all(|local| local.rotation.j.abs() < 0.02)
    );
}

#[test]
fn an_observer_sees_both_of_fabriks_passes_in_model_space() {
    let goal = Vector::new(5.3, 0.5, 0.1);
    for rig in [three_bones(), three_bones().limited(1, hinge(Z, -120.0, 120.0))] {
        let (rig, mut seen) = (rig.mounted(Transform::from_translation(X * 5.0)), Vec::new());
        let mut watch = |step: &Step| {
            seen.push((
                step.phase(),
                step.iteration(),
                step.positions().map(|(_, at)| at.coords.cast()).collect::<Vec<_>>(),
            ))
        };
        let solved = rig.solve_with(|skeleton, pose| {
            Fabrik::new(skeleton, 0, 3).unwrap().solve_observed(pose, at(goal), &mut watch)
        });
        let phases: Vec<_> =
            seen.iter().map(|(phase, iteration, _)| (*phase, *iteration)).collect();
        assert_eq!(
            phases[..4],
            [(Phase::Start, 0), (Phase::Unbend, 0), (Phase::Inward, 1), (Phase::Outward, 1)]
        );
        assert_near(seen[2].2[3], goal, 1e-5);
        assert_near(seen[3].2[0], X * 5.0, 1e-5);
        assert_eq!(phases.last(), Some(&(Phase::Finish, solved.report.iterations())));
        (0..4).for_each(|joint| assert_near(seen[seen.len() - 1].2[joint], solved.at(joint), 1e-5));
    }
}

#[test]
fn equal_stiffness_changes_nothing() {
    let (rig, goal) = (three_bones().limited(1, hinge(Z, -120.0, 120.0)), at(X * 0.5 + Y * 0.2));
    let mut stiff = rig.clone();
    (0..3).for_each(|joint| stiff.joints[joint] = rig.joints[joint].clone().with_stiffness(0.95));
    for kind in [Kind::Ccd, Kind::Fabrik] {
        assert_eq!(stiff.solve(kind, goal).pose, rig.solve(kind, goal).pose);
    }
}

#[test]
fn a_pole_is_blocked_only_if_the_chain_cannot_bend_to_it() {
    let planar = Rig::chain([(Y * 0.3, hinge(Z, -120.0, 120.0)); 3]);
    for (kind, side) in ITERATIVE.into_iter().flat_map(|kind| [X, -X, Z].map(|side| (kind, side))) {
        let solved = planar.solve(kind, at(Y * 0.7).pole_direction(narrow(side)));
        assert!(solved.report.reached() && solved.at(1).dot(&side) >= 0.0, "{kind:?}");
        assert_eq!(solved.report.pole_is_blocked(), side == Z, "{kind:?} toward {side:?}");
    }
}
