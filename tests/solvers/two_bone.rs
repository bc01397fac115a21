//! What only the two-bone solver does.

use ik::{Goal, LimbPoints, Limit, Reason, Report, Transform, TwoBone};
use support::{
    Random, Rig, Vector, X, Y, Z, degrees_apart, excess, narrow, narrow_rotation,
    rigs::{ball, hinge, leg},
    solvers::{Kind, Solved},
    turn, widen,
};

use crate::{assert_near, at};

const ANKLE: Vector = Vector::new(0.0, -0.7, 0.0);
const KNEE: Vector = Vector::new(0.0, -0.380357, 0.240475);

fn solve(rig: &Rig, goal: Goal) -> Solved {
    rig.solve(Kind::TwoBone, goal)
}

fn solve_with(rig: &Rig, goal: Goal, soften: f32, stretch: f32) -> Solved {
    rig.solve_with(|skeleton, pose| {
        let mut leg = TwoBone::new(skeleton, 0, 1, 2).unwrap();
        leg.set_soften(soften);
        leg.set_stretch(stretch);
        leg.solve(pose, goal)
    })
}

#[test]
fn any_axes_units_and_mirrors_give_the_same_knee() {
    let mut random = Random::new(1);
    for case in 0..300 {
        let scale =
            Vector::from_fn(|_, _| random.pick(&[1.0, -1.0])) * random.pick(&[1.0, 0.01, 100.0]);
        let armature = Transform {
            translation: random.direction() * scale.x,
            rotation: random.rotation(),
            scale,
        };
        let knee = if case % 2 == 0 { Limit::Unlimited } else { hinge(X, 0.0, 150.0) };
        let posed = leg()
            .limited(1, knee)
            .turned(0, random.rotation())
            .turned(1, turn(X, random.between(0.0, 140.0)));
        let mut rig = posed.with_random_axes(&mut random).mounted(armature);
        let frame = rig.world(3);
        // The mirror may be the hip's own, too.
        rig.pose[0].scale.x = random.pick(&[1.0, -1.0]);
        let rotation = random.rotation();
        let solved = solve(
            &rig,
            at(frame.point(ANKLE)).pole(narrow(frame.point(Z))).rotation(narrow_rotation(rotation)),
        );
        assert_near(solved.at(1), frame.point(KNEE), 2e-5 * scale.x.abs());
        assert_near(solved.at(2), frame.point(ANKLE), 2e-5 * scale.x.abs());
        assert!(degrees_apart(solved.world(2).rotation(), rotation) < 1e-3);
    }
}

/// A rotation that is a little too long sends a limb the general way, which normalizes it.
#[test]
fn the_direct_and_the_general_way_agree() {
    let mut random = Random::new(2);
    let mut reasons = Vec::new();
    for _ in 0..6000 {
        let knees = [
            Limit::Unlimited,
            hinge(X, -2.0, 150.0),
            hinge(X, 20.0, 110.0),
            hinge(X + Y * 0.3, 0.0, 170.0),
            hinge(X, -120.0, 120.0),
        ];
        let knee = (-Y * 0.2, random.pick(&knees));
        let free = |length: f64| (-Y * length, Limit::Unlimited);
        let (rig, joints) = match random.chance(0.5) {
            true => {
                let rig = Rig::chain([free(0.2), free(0.25), knee, free(0.2)]);
                (rig.turned(1, turn(Y, 20.0)).turned(3, turn(Y, -30.0)), [0, 2, 4])
            }
            false => (Rig::chain([free(0.45), (knee.0 * 2.0, knee.1)]), [0, 1, 2]),
        };
        let rig = rig.turned(0, random.rotation()).turned(joints[2], random.rotation());
        let bend = turn(X, random.pick(&[0.0, 1.0, 3.0, 30.0, 100.0]));
        let rig = if knees[2..4].contains(&knee.1) {
            rig.randomly_posed(&mut random, 1.0)
        } else {
            rig.turned(joints[1], bend)
        };
        let scale =
            Vector::new(random.pick(&[1.0, 1.0, -1.0]), 1.0, 1.0) * random.pick(&[1.0, 0.01]);
        let armature = Transform { translation: X * scale.y, rotation: random.rotation(), scale };
        let rig = rig.with_random_axes(&mut random).mounted(armature);
        let mut goal = at((X + random.direction() * random.between(0.02, 0.95)) * scale.y);
        if random.chance(0.5) {
            goal = goal.rotation(narrow_rotation(random.rotation()));
        }
        goal = match random.below(4) {
            0 => goal,
            1 => goal.pole_from_tip(narrow(random.direction())),
            _ => goal.pole(narrow((X + random.direction()) * scale.y)),
        };
        goal = goal
            .offset(narrow(random.direction() * random.pick(&[0.0, 0.1])))
            .weight(random.pick(&[1.0, 1.0, 0.15, 0.6]))
            .twist(random.pick(&[0.0, 0.0, 1.0]));
        let soften = random.pick(&[0.0, 0.2]);
        let [direct, general] = [1.0, 1.0 + 1e-5].map(|length| {
            rig.solve_with(|skeleton, pose| {
                let mut leg = TwoBone::new(skeleton, joints[0], joints[1], joints[2]).unwrap();
                leg.set_soften(soften);
                *pose[0].rotation.as_mut_unchecked() *= length;
                leg.solve(pose, goal)
            })
        });
        let apart = direct.degrees_from(&general.pose);
        assert!(apart < 0.2, "{apart}°: {goal:?}");
        let [direct, general] = [direct.report, general.report];
        let cause = |report: Report| report.miss().map(|miss| (miss.reason(), miss.joint()));
        assert_eq!(cause(direct), cause(general), "{goal:?}: {direct:?} {general:?}");
        assert!((direct.distance() - general.distance()).abs() < 1e-4 * scale.y as f32);
        assert!((direct.angle() - general.angle()).abs() < 1e-3);
        reasons.push(cause(direct).map(|it| it.0));
    }
    for reason in [Reason::TooFar, Reason::TooClose, Reason::Limit, Reason::Eased] {
        assert!(reasons.contains(&Some(reason)));
    }
}

#[test]
fn a_straight_or_locked_knee_bends_toward_the_pole_without_rolling_over() {
    for (limit, bend) in [Limit::Unlimited, hinge(X, -2.0, 150.0), hinge(X, -150.0, 150.0)]
        .into_iter()
        .flat_map(|limit| [(limit, 0.0), (limit, -1.5)])
    {
        let solved = solve(
            &leg().limited(1, limit).turned(1, turn(X, bend)),
            at(ANKLE).pole_direction(narrow(Z)),
        );
        assert_near(solved.at(1), KNEE, 1e-5);
        assert!(solved.pose[0].rotation.angle().to_degrees() < 35.0);
    }
}

#[test]
fn a_twist_rolls_the_knee_about_the_goal_line_even_under_a_mirror() {
    for mirror in [1.0, -1.0] {
        let rig = leg()
            .mounted(Transform { scale: Vector::new(mirror, 1.0, 1.0), ..Transform::identity() });
        let solved = solve(&rig, at(ANKLE).pole(narrow(Z)).twist(0.5));
        assert_near(solved.at(1), turn(ANKLE, 0.5_f64.to_degrees()) * KNEE, 1e-5);
    }
}

#[test]
fn misses_name_their_cause() {
    let cases = [
        (leg(), at(-Y * 1.2), "0.35 short: the goal is beyond the reach of tip"),
        (leg(), at(Y * 0.0), "0.05 short: the bones cannot fold enough to bring tip so close"),
        (leg().limited(1, hinge(X, 0.0, 90.0)), at(-Y * 0.3), "0.302 short: j1 is at its 90° stop"),
        (leg().limited(1, Limit::Fixed), at(ANKLE), "0.15 short: j1 may not turn"),
        (
            leg(),
            at(-Y * 0.95).offset(narrow(Z * 0.2)).pole(narrow(Z)),
            "0.0528 short: the goal is beyond the reach of tip",
        ),
        (
            leg().limited(0, hinge(X, -90.0, 90.0)).limited(1, hinge(X, 0.0, 150.0)),
            at(X * 0.2 - Y * 0.6),
            "0.2 short: the goal is off the plane that the hinge of j0 turns in",
        ),
        (leg(), at(ANKLE).weight(0.5), "0.075 short: the goal's weight holds tip back"),
        (
            leg().limited(2, Limit::Fixed),
            at(-Y * 0.85).rotation(narrow_rotation(turn(X, 20.0))),
            "20° off: tip may not turn",
        ),
        (
            leg().limited(2, ball(-Y, 15.0, 5.0)),
            at(-Y * 0.85).rotation(narrow_rotation(turn(Z, 20.0))),
            "5° off: tip is at its 15° swing stop",
        ),
    ];
    for (rig, goal, words) in cases {
        let said = solve(&rig, goal).words();
        // At full stretch the knee's angle is the square root of rounding, which shows in a digit.
        assert_eq!(said.split_once(' ').unwrap().1, words.split_once(' ').unwrap().1);
        let size = |text: &str| text.split([' ', '°']).next().unwrap().parse::<f64>().unwrap();
        assert!((size(&said) / size(words) - 1.0).abs() < 0.01, "{said}");
    }
}

#[test]
fn a_limited_hip_gives_up_the_pole_before_the_goal() {
    let rig = leg().limited(0, ball(-Y, 80.0, 20.0)).limited(1, hinge(X, 0.0, 150.0));
    let solved = solve(&rig, at(ANKLE).pole(narrow(X)));
    assert!(solved.report.reached() && solved.report.pole_is_blocked());
    let out = excess(&rig.joints[0], &widen(&solved.pose[0]));
    assert!(out.abs() < 0.02 && solved.at(1).x > 0.05, "it should go as far as the twist stop");
}

#[test]
fn every_goal_that_a_legal_pose_reaches_is_reached() {
    let mut random = Random::new(3);
    let limbs = [
        leg().limited(0, ball(-Y, 70.0, 30.0)).limited(1, hinge(X, 0.0, 150.0)),
        leg().limited(0, hinge(X, -100.0, 100.0)).limited(1, hinge(X, -140.0, 140.0)),
        leg().limited(1, ball(-Y, 100.0, 10.0)),
    ];
    for (index, rig) in limbs.iter().enumerate() {
        for _ in 0..500 {
            let rig = rig.randomly_posed(&mut random, 1.0).with_random_axes(&mut random);
            let goal = at(rig.randomly_posed(&mut random, 1.0).world(2).position());
            let solved = solve(&rig, goal.pole(narrow(random.direction())));
            assert!(solved.report.distance() < 8.5e-4, "limb {index}: {}", solved.words());
        }
    }
}

#[test]
fn soft_extension_eases_the_knee_straight_but_leaves_a_standing_leg() {
    let rig = leg().turned(0, turn(X, -25.0)).turned(1, turn(X, 50.0));
    let solved: Vec<_> = (800..=900)
        .map(|mm| solve_with(&rig, at(-Y * f64::from(mm) / 1000.0), 0.03, 0.0))
        .collect();
    assert!(solved.windows(2).all(|pair| pair[0].degrees_from(&pair[1].pose) < 0.7));
    assert!(solved[20].report.reached() && solved[100].at(2).y < -0.845);
    assert_eq!(solved[49].report.miss().unwrap().reason(), Reason::Eased);

    let standing = leg().turned(1, turn(X, 5.0));
    let ankle = standing.world(2).position();
    assert_near(solve_with(&standing, at(ankle), 0.03, 0.0).at(2), ankle, 1e-6);
}

#[test]
fn stretch_makes_up_the_rest_and_no_more() {
    let rig = leg().turned(1, turn(X, 50.0));
    for soften in [0.0, 0.05] {
        let solved = solve_with(&rig, at(-Y * 0.9).offset(narrow(Z * 0.01)), soften, 0.1);
        assert_near(solved.world(2).point(Z * 0.01), -Y * 0.9, 1e-5);
        let ratio = solved.pose[1].translation.norm() / solved.pose[2].translation.norm();
        assert!(solved.report.reached() && (ratio - 0.45 / 0.4).abs() < 1e-5);
    }
    let capped = solve_with(&rig, at(-Y * 2.0), 0.0, 0.1);
    assert_near(capped.at(2), -Y * 0.935, 1e-5);
    assert_eq!(capped.report.miss().unwrap().reason(), Reason::TooFar);
    assert_eq!(
        solve_with(&rig, at(ANKLE), 0.0, 0.1).pose[1].translation,
        rig.input::<f32>()[1].translation
    );
}

#[test]
fn the_pure_function_survives_degenerate_limbs() {
    let spots = [Vector::zeros(), -Y * 0.5, -Y, Y, X * 1e-30, Z * 0.7, X * f64::NAN];
    for case in 0..spots.len().pow(4) {
        let [mid, tip, goal, pole] =
            [0, 1, 2, 3].map(|digit| spots[case / spots.len().pow(digit) % spots.len()]);
        let turns = LimbPoints::<f32>::new([0.0; 3], narrow(mid), narrow(tip), narrow(goal))
            .pole(narrow(pole))
            .solve();
        let (root, bend) = (turns.root().cast::<f64>(), turns.mid().cast::<f64>());
        assert!(
            (turns.root().norm() - 1.0).abs() < 1e-5 && (turns.mid().norm() - 1.0).abs() < 1e-5,
            "case {case}"
        );
        if (mid + tip + goal + pole).x.is_nan() {
            assert_eq!((root.angle(), bend.angle()), (0.0, 0.0), "case {case}");
            continue;
        }
        let (upper, lower) = (mid.norm(), (tip - mid).norm());
        let least = (goal.norm() - goal.norm().clamp((upper - lower).abs(), upper + lower)).abs();
        assert!((root * (mid + bend * (tip - mid)) - goal).norm() < least + 1e-5, "case {case}");
    }
}

#[test]
fn a_stopped_hip_neither_pops_as_the_goal_leaves_its_reach_nor_shakes() {
    let rig = leg().limited(0, ball(-Y, 50.0, 60.0)).limited(1, hinge(X, 0.0, 150.0));
    let line = turn(X, 75.0) * turn(Z, 20.0) * -Y;
    let ankles: Vec<_> = (800..1000)
        .map(|mm| solve(&rig, at(line * f64::from(mm) / 1000.0).pole(narrow(Z + X))).at(2))
        .collect();
    ankles.windows(2).for_each(|pair| assert_near(pair[0], pair[1], 0.004));

    let (mut solver, mut pose) = (TwoBone::new(&rig.skeleton(), 0, 1, 2).unwrap(), rig.input());
    (0..20).for_each(|_| assert!(!solver.solve(&mut pose, at(line * 2.0)).reached()));
    let settled = pose.clone();
    solver.solve(&mut pose, at(line * 2.0));
    assert_eq!(pose, settled);
}
