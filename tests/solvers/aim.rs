//! Heads and turrets.

use ik::{Aim, AimGoal, Limit, Transform};
use support::{
    Random, Rig, Vector, X, Y, Z, narrow,
    rigs::{ball, hinge},
    solvers::Solved,
    turn,
};

fn aim(rig: &Rig, goal: AimGoal) -> Solved {
    rig.solve_with(|skeleton, pose| {
        Aim::new(skeleton, 0, rig.find("tip")).unwrap().solve(pose, goal)
    })
}

fn ahead_to(point: Vector) -> AimGoal {
    AimGoal::new(narrow(Z), narrow(point))
}

fn neck() -> Rig {
    Rig::chain([(Y * 0.1, Limit::Unlimited); 2])
}

fn degrees(solved: &Solved) -> Vec<f32> {
    solved.pose.iter().map(|local| local.rotation.angle().to_degrees().round()).collect()
}

#[test]
fn the_turn_is_shared_by_stiffness_and_limits() {
    let goal = ahead_to(turn(Y, 60.0) * Z * 5.0 + Y * 0.2);
    assert_eq!(degrees(&aim(&neck(), goal)), [20.0; 3]);
    assert_eq!(degrees(&aim(&neck(), goal.weight(0.5))), [10.0; 3]);
    let mut stiff = neck();
    stiff.joints[0] = stiff.joints[0].clone().with_stiffness(0.5);
    assert_eq!(degrees(&aim(&stiff, goal)), [12.0, 24.0, 24.0]);
    assert_eq!(degrees(&aim(&neck().limited(2, ball(Y, 30.0, 10.0)), goal)), [25.0, 25.0, 10.0]);
    let stopped = (0..3).fold(neck(), |rig, joint| rig.limited(joint, ball(Y, 0.0, 10.0)));
    assert_eq!(aim(&stopped, goal).words(), "30° off: tip is at its 10° twist stop");
}

#[test]
fn an_eye_off_the_joint_looks_at_the_point_with_its_crown_up() {
    let mut random = Random::new(1);
    for _ in 0..300 {
        let scale = Vector::from_fn(|_, _| random.pick(&[1.0, -1.0]));
        let rig = neck().turned(1, random.rotation()).mounted(Transform {
            scale,
            rotation: random.rotation(),
            ..Default::default()
        });
        let (point, eye) = (random.direction() * 1.5, Vector::new(0.03, 0.1, 0.08));
        let solved = aim(&rig, ahead_to(point).offset(narrow(eye)).up(narrow(Y), narrow(Y)));
        let (head, sight) = (solved.world(2), point - solved.world(2).point(eye));
        assert!(solved.report.reached() && head.direction(Z).angle(&sight) < 1e-3);
        if sight.normalize().y.abs() < 0.95 {
            assert!(
                head.direction(Y).cross(&sight).angle(&Y.cross(&sight)) < 0.01,
                "the crown leans"
            );
        }
    }
}

#[test]
fn a_turret_yaws_and_pitches_to_any_side() {
    let rig = Rig::chain([(Y * 0.5, hinge(Y, -180.0, 180.0))]).limited(1, hinge(-X, -10.0, 80.0));
    let muzzle = Vector::new(0.2, 0.0, 1.0);
    for (yaw, pitch) in
        (-6..=6).flat_map(|yaw| [-5.0, 30.0, 70.0].map(|pitch| (30.0 * f64::from(yaw), pitch)))
    {
        let pointed = rig.clone().turned(0, turn(Y, yaw)).turned(1, turn(-X, pitch)).world(1);
        let solved = aim(&rig, ahead_to(pointed.point(muzzle + Z * 9.0)).offset(narrow(muzzle)));
        assert!(
            solved.world(1).direction(Z).angle(&pointed.direction(Z)) < 0.005,
            "{yaw}°, {pitch}°: {}",
            solved.words()
        );
    }
    assert!(aim(&rig, ahead_to(Z * 5.0 - Y * 5.0)).words().ends_with("tip is at its -10° stop"));
}

#[test]
fn an_up_vector_gives_way_to_the_aim_without_a_snap() {
    let rig = Rig::chain([(Y * 0.1, ball(Y, 30.0, 35.0))]).limited(1, ball(Y, 30.0, 45.0));
    let look = |step: i32| {
        let goal = ahead_to(turn(Y, 60.0 + 0.25 * f64::from(step)) * Z * 2.0 + Y * 0.6);
        (aim(&rig, goal.up(narrow(Y), narrow(Y))), aim(&rig, goal))
    };
    let looks: Vec<_> = (0..360).map(look).collect();
    for pair in looks.windows(2) {
        let (upright, plain) = &pair[1];
        assert!(
            upright.degrees_from(&pair[0].0.pose) < 5.0
                && upright.report.angle() < plain.report.angle() + 0.1
        );
    }
    assert!(!looks[0].0.report.pole_is_blocked() && looks[359].0.report.pole_is_blocked());
}
