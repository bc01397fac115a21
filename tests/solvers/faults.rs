//! Faults that users report in other IK systems, each with its right answer.

use ik::{Aim, AimGoal, Goal, Limit, Reason, Transform, nalgebra::UnitQuaternion};
use support::{
    Rig, Rotation, Vector, X, Y, Z, degrees_apart, narrow, narrow_rotation,
    rigs::{arm, ball, hinge, leg},
    solvers::{ALL, ITERATIVE, Kind, Solver},
    turn, world,
};

use crate::{assert_near, at};

/// The arm bent toward -Y, with its wrist at (0.45, 0, 0).
fn bent_arm() -> Rig {
    let solved = arm().solve(Kind::TwoBone, at(X * 0.45).pole(narrow(-Y)));
    assert_near(solved.at(1), Vector::new(0.25556, -0.15713, 0.0), 1e-5);
    (0..2).fold(arm(), |rig, joint| rig.turned(joint, solved.pose[joint].rotation.cast()))
}

fn bent_leg() -> Rig {
    leg().turned(0, turn(X, -20.0)).turned(1, turn(X, 40.0))
}

#[test]
fn nan_does_not_spread() {
    let (fine, nan) = (at(-Y * 0.6), [f32::NAN, 0.0, 0.0]);
    let no_rotation = UnitQuaternion::new_unchecked([0.0; 4].into());
    let broken = [
        Goal::at(nan),
        Goal::at([0.0, f32::INFINITY, 0.0]),
        Goal::at([3e38; 3]),
        fine.pole(nan),
        fine.pole_direction(nan),
        fine.offset(nan),
        fine.weight(f32::NAN),
        fine.twist(f32::NAN),
        fine.rotation(no_rotation),
    ];
    for (kind, rig) in ALL
        .into_iter()
        .flat_map(|kind| [(kind, bent_leg()), (kind, bent_leg().limited(1, hinge(X, 0.0, 30.0)))])
    {
        let mut solver = Solver::new(kind, &rig.skeleton(), 0, 2, 1e-4);
        for goal in broken {
            let mut pose = rig.input();
            let report = solver.solve(&mut pose, goal);
            assert_eq!(
                report.miss().map(|miss| miss.reason()),
                Some(Reason::Invalid),
                "{kind:?} {goal:?}"
            );
            assert_eq!(pose, rig.input());
        }
        let mut pose = rig.input();
        solver.solve(&mut pose, fine);
        assert_eq!(pose, rig.solve(kind, fine).pose, "{kind:?} kept something of the bad goals");
    }
}

#[test]
fn a_broken_pose_is_left_alone_and_its_joint_is_named() {
    let rig = bent_leg().mounted(Transform::identity());
    type Damage = fn(&mut Transform);
    let breakages: [(usize, Damage); 4] = [
        (1, |local| local.translation.x = f32::NAN),
        (0, |local| local.rotation = UnitQuaternion::new_unchecked([0.0; 4].into())),
        (3, |local| local.scale.y = 0.0),
        (3, |local| local.translation.z = f32::INFINITY),
    ];
    for (kind, (joint, damage)) in ALL.into_iter().flat_map(|kind| breakages.map(|it| (kind, it))) {
        let (mut solver, mut pose) = (Solver::new(kind, &rig.skeleton(), 0, 2, 1e-4), rig.input());
        damage(&mut pose[joint]);
        let before = format!("{pose:?}");
        let miss = solver.solve(&mut pose, at(-Y * 0.6)).miss().unwrap();
        assert_eq!(
            (miss.reason(), miss.joint(), format!("{pose:?}")),
            (Reason::Invalid, Some(joint), before)
        );
        let miss = solver.solve(&mut pose[..3].to_vec(), at(-Y * 0.6)).miss().unwrap();
        assert_eq!(
            miss.explain(&rig.skeleton()).to_string(),
            "not solved: the pose is too short to hold armature"
        );
    }
}

#[test]
fn aiming_a_joint_at_its_own_position_is_refused() {
    let rig = bent_leg();
    let own = AimGoal::new(narrow(Z), narrow(rig.world(2).position()));
    let solved =
        rig.solve_with(|skeleton, pose| Aim::new(skeleton, 0, 2).unwrap().solve(pose, own));
    assert_eq!(solved.words(), "not solved: tip is aimed at its own position");
    assert_eq!(solved.pose, rig.input());
}

#[test]
fn the_elbow_does_not_jump() {
    let rig = bent_arm();
    let goals = (0..=720).map(|step| at(turn(-Z, 0.5 * f64::from(step)) * X * 0.45));
    let elbows: Vec<_> = goals.clone().map(|goal| rig.solve(Kind::TwoBone, goal).at(1)).collect();
    elbows.windows(2).for_each(|pair| assert_near(pair[0], pair[1], 0.005));

    let weak = |goal: Goal| rig.solve(Kind::TwoBone, goal.pole(narrow(-Y))).report.pole_is_weak();
    let weak: Vec<bool> = goals.map(weak).collect();
    assert!(weak[172..=188].iter().all(|&weak| weak), "within 4° of the pole");
    assert!(!weak[..168].contains(&true) && !weak[192..500].contains(&true));
}

#[test]
fn the_knee_follows_the_foot_and_not_the_pelvis() {
    let pelvis = Transform { rotation: turn(Y, 40.0), ..Transform::identity() };
    let rig = bent_leg().limited(1, hinge(X, 0.0, 150.0)).mounted(pelvis);
    let planted = at(-Y * 0.7).rotation(UnitQuaternion::identity());
    let heading = |knee: Vector| knee.x.atan2(knee.z).to_degrees();
    assert!((heading(rig.solve(Kind::TwoBone, planted).at(1)) - 40.0).abs() < 1.0);
    for kind in ALL {
        assert!(
            heading(rig.solve(kind, planted.pole_from_tip(narrow(Z))).at(1)).abs() < 1.0,
            "{kind:?}"
        );
    }
}

#[test]
fn the_shin_does_not_roll() {
    for rig in [bent_leg(), leg().limited(1, hinge(X, 0.0, 150.0))] {
        for step in -30..=30 {
            let solved =
                rig.solve(Kind::TwoBone, at(X * 0.01 * f64::from(step) - Y * 0.7).pole(narrow(Z)));
            let knee: Rotation = solved.pose[1].rotation.cast();
            assert!(solved.report.reached() && (knee * X).cross(&X).norm().to_degrees() < 0.01);
        }
    }
}

#[test]
fn roll_does_not_build_up() {
    let rig = bent_leg();
    for kind in ALL {
        let mut solver = Solver::new(kind, &rig.skeleton(), 0, 2, 1e-4);
        let mut lap = || -> Vec<_> {
            let solve = |step| {
                let mut pose = rig.input::<f32>();
                assert!(
                    solver
                        .solve(
                            &mut pose,
                            at(turn(Y, 6.0 * f64::from(step)) * turn(X, 30.0) * -Y * 0.7)
                        )
                        .reached()
                );
                pose
            };
            (0..60).map(solve).collect()
        };
        let laps: Vec<_> = (0..10).map(|_| lap()).collect();
        assert_eq!(laps[0], laps[9], "{kind:?}");
    }
}

#[test]
fn a_hinge_turns_both_ways_whatever_the_sign_of_its_quaternion() {
    for (kind, sign) in ITERATIVE.into_iter().flat_map(|kind| [(kind, 1.0), (kind, -1.0)]) {
        let mut rig = Rig::chain([(X, hinge(Z, -90.0, 90.0))]);
        rig.pose[0].rotation = Rotation::new_unchecked(turn(Z, 10.0).into_inner() * sign);
        let solved = rig.solve(kind, at(turn(Z, -30.0) * X));
        assert!(degrees_apart(solved.pose[0].rotation.cast(), turn(Z, -30.0)) < 0.01, "{kind:?}");
    }
    for sign in [1.0, -1.0] {
        let rig = leg().limited(1, hinge(X, -90.0, 90.0));
        let wanted = Rotation::new_unchecked(turn(X, -30.0).into_inner() * sign);
        let rig = rig.limited(2, hinge(X, -90.0, 90.0));
        let solved = rig.solve(Kind::TwoBone, at(-Y * 0.85).rotation(narrow_rotation(wanted)));
        assert!(degrees_apart(solved.world(2).rotation(), wanted) < 0.01);
    }
}

#[test]
fn a_hinge_takes_the_nearer_stop() {
    for (kind, start) in
        ITERATIVE.into_iter().flat_map(|kind| [0.0, 75.0, 150.0].map(|start| (kind, start)))
    {
        let rig = Rig::chain([(X, hinge(Z, 0.0, 150.0))]).turned(0, turn(Z, start));
        let solved = rig.solve(kind, at(turn(Z, -170.0) * X));
        assert!(
            degrees_apart(solved.pose[0].rotation.cast(), turn(Z, 150.0)) < 0.01,
            "{kind:?} from {start}°"
        );
        assert_eq!(solved.words(), "0.684 short: j0 is at its 150° stop");
    }
}

#[test]
fn limits_do_not_creep() {
    let rig = leg().limited(0, ball(-Y, 30.0, 10.0));
    for kind in ALL {
        let (mut solver, mut pose) = (Solver::new(kind, &rig.skeleton(), 0, 2, 1e-4), rig.input());
        for _ in 0..1000 {
            solver.solve(&mut pose, at(X * 0.85));
            let swing = world(&rig.skeleton(), &pose, 1).position().angle(&-Y).to_degrees();
            assert!((29.9..30.01).contains(&swing), "{kind:?}: {swing}");
        }
    }
}

#[test]
fn fading_in_does_not_pop() {
    for (kind, bend) in ALL.into_iter().flat_map(|kind| [(kind, -5.0), (kind, 155.0), (kind, 0.0)])
    {
        let rig = leg().limited(1, hinge(X, 0.0, 150.0)).turned(1, turn(X, bend));
        let goal = at(Vector::new(0.1, -0.6, 0.2)).pole(narrow(X + Z));
        assert_eq!(rig.solve(kind, goal.weight(0.0)).pose, rig.input());
        let pop = rig.solve(kind, goal.weight(0.001)).degrees_from(&rig.input());
        assert!(pop < 0.1, "{kind:?} from {bend}°: {pop}°");
    }
}

#[test]
fn there_is_no_gimbal_lock() {
    let wide = || -3.0..=3.0;
    for (kind, ankle) in ALL.into_iter().flat_map(|kind| {
        [
            (kind, Limit::Unlimited),
            (kind, Limit::angles(ik::AxisOrder::Yxz, [wide(), wide(), wide()])),
        ]
    }) {
        let rig = leg().limited(2, ankle);
        let pitches = (160..=200).map(|step| turn(X, 0.5 * f64::from(step)));
        let solved: Vec<_> = pitches
            .map(|pitch| (pitch, rig.solve(kind, at(-Y * 0.85).rotation(narrow_rotation(pitch)))))
            .collect();
        for pair in solved.windows(2) {
            assert!(degrees_apart(pair[1].1.world(2).rotation(), pair[1].0) < 0.1, "{kind:?}");
            assert!(pair[0].1.degrees_from(&pair[1].1.pose) < 1.0, "{kind:?}");
        }
    }
}

#[test]
fn a_hand_does_not_trail_a_prop() {
    let mut rig = bent_arm();
    let prop = rig.add("prop", None, Vector::new(0.3, -0.25, 0.1), Limit::Free);
    for (kind, frame) in ALL.into_iter().flat_map(|kind| (0..10).map(move |frame| (kind, frame))) {
        rig.pose[prop].translation.y = -0.25 + 3.0 * f64::from(frame) / 60.0;
        let grip = rig.skeleton::<f32>().model_transform(&rig.input(), prop).position();
        let solved = rig.solve(kind, Goal::at(grip));
        assert_near(solved.at(2), solved.at(prop), 1e-4);
    }
}

#[test]
fn there_is_no_jitter_far_from_the_origin() {
    let (far, away) = (X * 8192.0, Vector::new(0.125, -0.625, 0.25));
    let mut moved = bent_leg();
    moved.pose[0].translation = far;
    for kind in ALL {
        let near = bent_leg().solve(kind, at(away).pole(narrow(Z)));
        for rig in [&moved, &bent_leg().mounted(Transform::from_translation(far))] {
            assert!(
                rig.solve(kind, at(far + away).pole(narrow(far + Z))).degrees_from(&near.pose)
                    < 1e-4,
                "{kind:?}"
            );
        }
    }
}

#[test]
fn a_knee_with_two_equal_answers_keeps_to_one() {
    // Above the pole, the knee is asked to point backward, and the hip lets it roll only part way.
    let rig = leg()
        .limited(0, ball(-Y, 70.0, 45.0).centred_on(Z * 0.7 - Y))
        .limited(1, hinge(X, 0.0, 150.0));
    let knee = |step: u32| {
        let goal = Vector::new(0.0, 0.1 + f64::from(step) * 2e-4, 0.5);
        rig.solve(Kind::TwoBone, at(goal).pole(narrow(Z - Y * 0.3))).at(1).x
    };
    let knees: Vec<f64> = (0..200).map(knee).collect();
    assert!(knees.iter().all(|x| x * knees[0].signum() > 0.01), "{knees:.2?}");
}
