//! Each kind of limit allows all that it should, and stops where it should.

use ik::{AxisOrder, Limit};
use support::{
    Random, Rig, Rotation, Vector, X, Y, Z, degrees_apart, excess, narrow_rotation,
    rigs::{self, hinge},
    solvers::{ALL, ITERATIVE, Kind},
    turn, widen,
};

use crate::{assert_near, at};

/// Asks a leg's ankle for a rotation, with the rest of the leg fixed.
fn ask(kind: Kind, ankle: Limit<f64>, rotation: Rotation) -> (Rotation, String) {
    let rig = rigs::leg().limited(0, Limit::Fixed).limited(1, Limit::Fixed).limited(2, ankle);
    let solved = rig.solve(kind, at(-Y * 0.85).rotation(narrow_rotation(rotation)));
    (solved.pose[2].rotation.cast(), solved.words())
}

#[test]
fn every_legal_rotation_is_allowed() {
    let mut random = Random::new(1);
    for _ in 0..2000 {
        let limit = rigs::random_limit(&mut random, 1.0);
        if !matches!(limit, Limit::Slider { .. } | Limit::Free) {
            let legal =
                rigs::leg().limited(2, limit).randomly_posed(&mut random, 1.2).pose[2].rotation;
            assert!(degrees_apart(ask(Kind::TwoBone, limit, legal).0, legal) < 0.01, "{limit:?}");
        }
    }
}

#[test]
fn stops_are_where_they_were_put_and_are_named() {
    let radians = |low: f64, high: f64| low.to_radians()..=high.to_radians();
    let oval = Limit::oval_ball(Y, Z, [60.0, 20.0].map(f64::to_radians), radians(-10.0, 40.0));
    let leaning = rigs::ball(Y, 30.0, 10.0).centred_on(turn(X, 20.0) * Y);
    let angles = Limit::angles(
        AxisOrder::Zyx,
        [radians(-10.0, 30.0), radians(-45.0, 45.0), radians(-70.0, 5.0)],
    );
    let cases = [
        (hinge(Z, 135.0, 225.0), Z, 240.0, 225.0, "225° stop"),
        (hinge(Z, 135.0, 225.0), Z, 120.0, 135.0, "135° stop"),
        (oval, X, 80.0, 60.0, "60° swing stop"),
        (oval, Z, -50.0, -20.0, "20° swing stop"),
        (oval, Y, 70.0, 40.0, "40° twist stop"),
        (oval, Y, -30.0, -10.0, "-10° twist stop"),
        (leaning, X, 70.0, 50.0, "30° swing stop"),
        (leaning, X, -40.0, -10.0, "30° swing stop"),
        (angles, X, 50.0, 30.0, "30° stop about X"),
        (angles, Y, -60.0, -45.0, "-45° stop about Y"),
        (angles, Z, 20.0, 5.0, "5° stop about Z"),
    ];
    for (kind, (limit, axis, asked, stop, words)) in
        ALL.into_iter().flat_map(|kind| cases.map(|case| (kind, case)))
    {
        let (got, said) = ask(kind, limit, turn(axis, asked));
        assert!(
            degrees_apart(got, turn(axis, stop)) < 0.3,
            "{kind:?} {limit:?}, asked for {asked}°"
        );
        assert!(said.ends_with(&format!("tip is at its {words}")), "{kind:?}: {said}");
    }
}

#[test]
fn a_hinge_with_no_stops_turns_all_the_way_round() {
    for (kind, degrees) in
        ITERATIVE.into_iter().flat_map(|kind| [179.0, 180.0, -179.0, 90.0].map(|it| (kind, it)))
    {
        let rig = Rig::chain([(X, hinge(Z, -180.0, 180.0))]).turned(0, turn(Z, 170.0));
        assert_near(rig.solve(kind, at(turn(Z, degrees) * X)).at(1), turn(Z, degrees) * X, 1e-4);
    }
}

#[test]
fn sliders_slide_to_their_stops_and_free_joints_go_anywhere() {
    let rail = Rig::chain([(Y, Limit::slider(X, -0.1..=0.5))]);
    for kind in ITERATIVE {
        assert_near(rail.solve(kind, at(Y + X * 0.3)).at(0), X * 0.3, 1e-4);
        assert_eq!(
            rail.solve(kind, at(Y - X * 0.3)).words(),
            "0.2 short: j0 has slid to its stop at -0.1"
        );
        let far = Vector::new(7.0, -3.0, 2.0);
        assert_near(rigs::leg().limited(0, Limit::Free).solve(kind, at(far)).at(2), far, 1e-4);
    }
}

#[test]
fn an_excess_in_the_input_fades_with_the_weight() {
    let rig = rigs::leg().limited(1, hinge(X, 0.0, 90.0)).turned(1, turn(X, 110.0));
    for (kind, weight) in
        ALL.into_iter().flat_map(|kind| [0.25, 0.5, 1.0].map(|weight| (kind, weight)))
    {
        // The goal asks for still more bend.
        let solved = rig.solve(kind, at(rig.world(2).position() * 0.5).weight(weight));
        let out = excess(&rig.joints[1], &widen(&solved.pose[1]));
        assert!(
            (out - 20.0 * (1.0 - f64::from(weight))).abs() < 0.01,
            "{kind:?} at {weight}: {out}°"
        );
    }
}
