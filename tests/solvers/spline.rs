//! A chain along a curve.

use ik::{Goal, Reason, Spline};
use support::{
    Random, Rig, Vector, X, Y, Z, assert_under, degrees_apart, excess, narrow, narrow_rotation,
    rigs, turn, widen, world,
};

fn rope() -> Rig {
    Rig::chain([(Y * 0.1, ik::Limit::Unlimited); 12])
}

fn solve(rig: &Rig, goals: &[Goal]) -> (ik::Pose, Vec<ik::Report>) {
    let (mut pose, mut spline) =
        (rig.input(), Spline::new(&rig.skeleton(), 0, 12.min(rig.tip()), goals.len()).unwrap());
    let reports = spline.solve(&mut pose, goals).to_vec();
    (pose, reports)
}

#[test]
fn it_lies_on_a_circle_that_its_points_are_on_whatever_its_axes() {
    let on_circle = |degrees: f64| X * 0.5 - turn(Z, -degrees) * X * 0.5;
    let goals: Vec<_> =
        (1..=10).map(|it| Goal::at(narrow(on_circle(15.0 * f64::from(it))))).collect();
    let rig = rope().with_random_axes(&mut Random::new(1));
    let (pose, reports) = solve(&rig, &goals);
    for joint in 0..=12 {
        let at = world(&rig.skeleton(), &pose, joint).position();
        // A bone is a chord, and this is the angle that one spans.
        assert_under!(
            (at - on_circle(joint as f64 * 2.0 * 0.1_f64.asin().to_degrees())).norm(),
            0.003,
            joint
        );
    }
    assert!(reports[..9].iter().all(|it| it.reached()));
    assert_eq!(reports[9].miss().unwrap().reason(), Reason::TooFar);
    assert_under!(
        (f64::from(reports[9].distance())
            - (on_circle(150.0) - world(&rig.skeleton(), &pose, 12).position()).norm())
        .abs(),
        1e-5
    );
}

#[test]
fn a_twist_and_a_tips_roll_are_spread_evenly() {
    let up = Goal::at(narrow(Y * 0.7));
    for (goal, each) in [
        (up.twist(400_f32.to_radians()), 400.0 / 12.0),
        (up.rotation(narrow_rotation(turn(Y, -120.0))), -10.0),
    ] {
        let (pose, reports) = solve(&rope(), &[goal]);
        assert!(reports[0].reached());
        pose[..12]
            .iter()
            .for_each(|it| assert_under!(degrees_apart(it.rotation.cast(), turn(Y, each)), 0.01));
    }
}

#[test]
fn it_keeps_its_limits_and_names_the_one_in_the_way() {
    let (rig, random) = (rigs::tail(), &mut Random::new(2));
    for _ in 0..100 {
        let goals = [(); 3]
            .map(|()| Goal::at(narrow(random.direction() * random.pick(&[0.0, 0.02, 0.4, 1e6]))));
        let (pose, _) = solve(&rig, &goals);
        rig.joints
            .iter()
            .zip(pose.iter())
            .for_each(|(joint, it)| assert_under!(excess(joint, &widen(it)), 0.01));
    }
    let miss = solve(&rig, &[Goal::at(narrow(X * 0.5))]).1[0].miss().unwrap();
    assert!(miss.explain(&rig.skeleton()).to_string().ends_with("j0 is at its 35° swing stop"));
}

#[test]
fn no_weight_and_bad_points_leave_the_pose_alone() {
    let aside = Goal::at(narrow(Vector::new(0.4, 0.4, 0.0)));
    assert_eq!(solve(&rope(), &[aside, aside.weight(0.0)]).0, rope().input());
    let (pose, reports) = solve(&rope(), &[Goal::at([f32::NAN; 3]), aside]);
    assert_eq!((pose, reports[1].miss().unwrap().reason()), (rope().input(), Reason::Invalid));
    assert!(Spline::<f32>::new(&rope().skeleton(), 0, 12, 0).is_err());
}
