//! `ik::debug`, against geometry.

use ik::{
    Limit, Transform,
    debug::{Drawing, Kind, Standing},
};
use support::{
    Random, Rig, Vector, X, Y, Z, excess,
    rigs::{arm, ball, hinge, humanoid, leg, random_limit},
    turn,
};

use crate::assert_near;

fn ends(drawing: &Drawing<f64>, kind: Kind) -> Vec<Vector> {
    let lines = drawing.lines().iter().filter(|line| line.kind == kind);
    lines.flat_map(|line| [line.from.coords, line.to.coords]).collect()
}

fn drawn(rig: &Rig, joints: &[usize]) -> Drawing<f64> {
    let (mut drawing, skeleton) = (Drawing::new(0.02), rig.skeleton());
    drawing.bones(&skeleton, &rig.pose);
    drawing.limits(&skeleton, &rig.pose, joints.iter().copied());
    drawing
}

#[test]
fn a_hinges_arc_spans_its_range_wherever_the_joint_is_in_it() {
    let mirror = Transform::new([1.0, 2.0, 3.0], turn(Y, 30.0), [-2.0, 2.0, 2.0]);
    for degrees in [20.0, 75.0, 140.0] {
        let rig = leg()
            .limited(1, hinge(X, 20.0, 140.0))
            .turned(0, turn(Z, 50.0))
            .turned(1, turn(X, degrees));
        for rig in [rig.mounted(mirror), rig] {
            let knee = rig.joints.iter().position(|it| *it.limit() != Limit::Unlimited).unwrap();
            let (hub, thigh) = (rig.world(knee).position(), rig.world(knee - 1));
            let drawing = drawn(&rig, &[knee]);
            let spokes = ends(&drawing, Kind::Limit)
                .into_iter()
                .map(|end| end - hub)
                .filter(|it| it.norm() > 1e-9);
            let bend = |spoke: Vector| {
                (-spoke.dot(&thigh.direction(Z)))
                    .atan2(-spoke.dot(&thigh.direction(Y)))
                    .to_degrees()
            };
            let (low, high) = spokes
                .map(bend)
                .fold((360.0_f64, 0.0_f64), |(low, high), it| (low.min(it), high.max(it)));
            assert_near(
                Vector::new(low, high, bend(ends(&drawing, Kind::Needle)[0] - hub)),
                Vector::new(20.0, 140.0, degrees),
                1e-6,
            );
            assert_eq!(ends(&drawing, Kind::Stop).is_empty(), degrees == 75.0);
        }
    }
}

#[test]
fn a_cones_rim_is_the_edge_of_what_is_legal() {
    let oval = Limit::oval_ball(X, Y, [1.2, 0.5], -0.0..=0.0).centred_on(X + Z * 0.4);
    for limit in [ball(X, 35.0, 0.0), ball(X, 120.0, 0.0), oval] {
        let rig = arm().limited(0, limit);
        let Limit::Ball { centre, .. } = limit else { unreachable!() };
        let rim: Vec<_> = ends(&drawn(&rig, &[0]), Kind::Limit)
            .into_iter()
            .filter(|it| it.norm() > 0.0)
            .collect();
        assert!(rim.len() > 60);
        for direction in rim {
            let between = |from: Vector, to: Vector| {
                turn(from.cross(&to).try_normalize(0.0).unwrap_or(X), from.angle(&to).to_degrees())
            };
            let swing = |more: f64| {
                turn(centre.cross(&direction), centre.angle(&direction).to_degrees() + more)
            };
            let over = |more| {
                excess(
                    &rig.joints[0],
                    &rig.clone().turned(0, swing(more) * between(X, centre)).pose[0],
                )
            };
            assert!(
                over(-0.1) < 1e-4 && over(0.1) > 0.01,
                "{limit:?}: {} and {}",
                over(-0.1),
                over(0.1)
            );
        }
    }
}

#[test]
fn a_joint_stands_outside_exactly_when_it_breaks_its_limit() {
    let (mut random, mut seen) = (Random::new(4), std::collections::HashSet::new());
    for _ in 0..3000 {
        let mut rig =
            arm().limited(0, random_limit(&mut random, 1.0)).randomly_posed(&mut random, 1.3);
        if matches!(rig.joints[0].limit(), Limit::Fixed | Limit::Slider { .. }) {
            continue;
        }
        rig.pose[0].rotation *= turn(random.direction(), random.pick(&[0.0, 20.0]));
        let (standing, over) =
            (Standing::of(&rig.joints[0], &rig.pose[0]), excess(&rig.joints[0], &rig.pose[0]));
        assert!(
            if standing == Standing::Outside { over > 0.01 } else { over < 1.0 },
            "{standing:?} at {over}: {:?}",
            rig.joints[0]
        );
        seen.insert(standing);
    }
    assert_eq!(seen.len(), 3);
}

#[test]
fn the_keel_turns_with_a_bones_roll() {
    let keel = |degrees| {
        let corners = ends(&drawn(&arm().turned(0, turn(X, degrees)), &[]), Kind::Roll);
        corners.iter().map(|at| Vector::new(0.0, at.y, at.z)).sum::<Vector>().normalize()
    };
    assert_near(keel(70.0), turn(X, 70.0) * keel(0.0), 1e-9);
}

#[test]
fn the_reach_and_a_miss_are_drawn_where_they_are() {
    let (rig, mut drawing) = (leg(), Drawing::new(0.02));
    drawing.reach(X, &rig.skeleton().reach(&rig.pose, 0, 2).unwrap(), Z * 4.0);
    for (kind, radius) in [(Kind::Reach, 0.85), (Kind::BlindZone, 0.05)] {
        let ends = ends(&drawing, kind);
        assert!(!ends.is_empty() && ends.iter().all(|at| ((at - X).norm() - radius).abs() < 1e-9));
    }
    drawing.clear();
    drawing.goal(X, Y, true);
    drawing.goal(X, Y * f64::NAN, false);
    assert!(ends(&drawing, Kind::Miss).is_empty() && !ends(&drawing, Kind::Goal).is_empty());
    drawing.goal(X, Y, false);
    assert!(ends(&drawing, Kind::Miss).contains(&X));
}

#[test]
fn drawing_again_does_not_allocate() {
    let rig = humanoid();
    let (skeleton, mut drawing) = (rig.skeleton::<f64>(), Drawing::new(0.03));
    let mut draw = || {
        drawing.clear();
        drawing.bones(&skeleton, &rig.pose);
        drawing.ghost(&skeleton, &rig.pose);
        drawing.limits(&skeleton, &rig.pose, 0..rig.joints.len());
    };
    assert!(allocation_counter::measure(&mut draw).count_total > 0);
    assert_eq!(allocation_counter::measure(draw).count_total, 0);
}
