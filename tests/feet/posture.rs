//! What an animator looks at: knees on stairs, and the back, the head and the tail of a four-legged body.

use ik_scene::AnyScene;
use support::{Vector, Y, world};

use crate::{
    assert_under,
    character::{Character, Shot, ground},
    measures::{clearance, legs, most, sink},
    room::{Room, Scaled},
    slope, stairs,
};

#[test]
fn the_built_in_walk_does_not_sit_on_its_way_down_stairs() {
    let Ok(AnyScene::F32(scene)) = AnyScene::open("walk") else { panic!("no built-in walk") };
    let (body, mut player, mut knees) = (scene.body(), scene.player(), Vec::new());
    while let Some(frame) = player.advance() {
        for (leg, foot) in body.legs().iter().zip(frame.feet()) {
            let [hip, knee, ankle] = [leg.root(), leg.mid(), leg.end()]
                .map(|joint| world(scene.skeleton(), frame.solved(), joint).position());
            if foot.report.is_planted() && (4.0..5.0).contains(&hip.z) {
                knees.push((knee - hip).angle(&(ankle - knee)).to_degrees());
            }
        }
    }
    assert_under!(60.0, knees.len() as f64);
    assert_under!(knees.iter().sum::<f64>() / knees.len() as f64, 55.0);
}

#[test]
fn a_walker_does_not_lunge_down_the_first_two_stairs() {
    for start in 0..12 {
        let mut person = Character::person("Walk");
        let height = stairs(2.0 + 0.05 * f64::from(start), -0.15);
        let frame = |_| person.step(height).pelvis.y - person.shot(person.animated()).pelvis.y;
        // Its hips never sink as far as the second tread while the capsule is on the top one.
        assert_under!(most((0..200).map(frame).map(|rise| -rise)), 0.3, start);
    }
}

#[test]
fn the_hips_stay_with_a_capsule_that_darts_up_and_down_stairs() {
    for period in [1.0, 1.3, 1.7] {
        let (mut person, height) = (Character::person("Walk"), stairs(-20.0, 0.15));
        let frame = |frame: u32| {
            person.speed =
                4.0 * (f64::from(frame) * person.dt / period * std::f64::consts::TAU).sin();
            person.rate = person.speed / 1.1;
            let shot = person.step(height);
            shot.pelvis.y - person.shot(person.animated()).pelvis.y
        };
        // The capsule snaps by 0.15, and a leg may need as much again to reach.
        assert_under!(most((0..300).map(frame).map(f64::abs)), 0.3, period);
    }
}

#[test]
fn a_body_keeps_to_the_middle_of_a_narrow_passage() {
    const PASSAGE: Room = Room(&[
        [[-9.0, -3.0, -9.0], [9.0, 0.0, 15.0]],
        [[-9.0, -3.0, -9.0], [-0.3, 3.0, 15.0]],
        [[0.3, -3.0, -9.0], [9.0, 3.0, 15.0]],
    ]);
    for x in [-0.08, 0.08] {
        let mut person = Character { at: Vector::x() * x, ..Character::person("Walk") };
        let leg = person.planter.leg_length();
        let frame = |_| {
            person.advance();
            let shot = person.plant(Scaled(PASSAGE, leg));
            x + shot.pelvis.x - person.shot(person.animated()).pelvis.x
        };
        let places: Vec<_> = (0..180).map(frame).collect();
        assert_under!(most(places[90..].iter().map(|it| it.abs())), 0.05, x);
    }
}

/// How many degrees the planter has pitched each of these joints up by.
fn pitches<const N: usize>(dog: &Character, shot: &Shot, joints: [&str; N]) -> [f64; N] {
    joints.map(|name| {
        let joint = dog.skeleton.find(name).unwrap_or_else(|| panic!("no joint {name}"));
        let [ours, own] =
            [&shot.pose, &dog.animated()].map(|it| world(&dog.skeleton, it, joint).rotation());
        let up = ours * own.inverse() * Y;
        (-up.z).atan2(up.y).to_degrees()
    })
}

#[test]
fn a_dog_keeps_its_head_and_its_tail_up_on_a_slope() {
    for degrees in [25.0, -25.0] {
        let mut dog = Character::dog();
        let shots = dog.walk(2.0, slope(degrees));
        let [body, head, tail] =
            pitches(&dog, &shots[shots.len() - 1], ["pelvis", "head", "tail_3"]);
        assert_under!((body - degrees).abs(), 2.0);
        assert_under!(head.abs().max(tail.abs()), 0.5 * degrees.abs(), (head, tail));
    }
}

#[test]
fn a_dogs_back_arches_over_a_ridge_and_hollows_in_a_dip() {
    for side in [1.0, -1.0] {
        let (mut dog, height) = (Character::dog(), |at: Vector| -0.35 * side * (at.z - 1.0).abs());
        let frame = |_| {
            let shot = dog.step(height);
            let [hips, chest] = pitches(&dog, &shot, ["pelvis", "chest"]);
            (side * (hips - chest), shot)
        };
        let (bends, shots): (Vec<_>, Vec<_>) = (0..240).map(frame).unzip();
        assert_under!(10.0, most(bends.iter().copied()), side);
        assert_under!(bends[239].abs(), 1.0, side);
        assert_under!(sink(&shots, height), 0.01, side);
    }
}

#[test]
fn a_dog_that_turns_round_keeps_its_paws_within_reach() {
    for start in 0..6 {
        let mut dog = Character::dog();
        let leg = dog.planter.leg_length();
        dog.walk(1.0 + 0.13 * f64::from(start), crate::level);
        for _ in 0..24 {
            dog.rotation *= support::turn(Y, 7.5);
            let shot = dog.step(crate::level);
            let astray = shot.legs.iter().map(|it| (it.ankle - it.animated).norm() / leg);
            assert_under!(most(astray), 0.75, start);
            assert_under!(most(dog.planter.feet().map(|it| it.shortfall() / leg)), 0.25, start);
        }
    }
}

#[test]
fn a_walker_that_stops_short_of_its_feet_leans_over_them() {
    let mut leans = Vec::new();
    for start in 0..10 {
        let (mut person, height) = (Character::person("Walk"), stairs(0.5, 0.15));
        person.walk(2.0 + 0.11 * f64::from(start), height);
        person.play("Idle");
        let head = person.body.head().unwrap();
        let shots = person.walk(2.0, height);
        let ahead = |shot: &Shot| shot.legs.iter().map(|it| it.ankle.z).fold(f64::MAX, f64::min);
        let lean = |shot: &Shot| {
            world(&person.skeleton, &shot.pose, head).position().z + person.at.z - shot.pelvis.z
        };
        let (settled, upright) = (&shots[12..], lean(&shots[shots.len() - 1]));
        let hanging_back = settled.iter().filter(|it| ahead(it) - it.pelvis.z > 0.1);
        leans.extend(hanging_back.map(|it| lean(it) - upright));
    }
    assert_under!(20.0, leans.len() as f64);
    assert_under!(0.03, leans.iter().sum::<f64>() / leans.len() as f64);
}

/// A round capsule rests on the edge of the next stair up, so its lowest point is above the tread under it.
#[test]
fn a_body_on_a_round_capsule_sinks_until_both_feet_reach_their_stairs() {
    let height = stairs(0.0, 0.15);
    for place in [0.02, 0.04, 0.06] {
        let mut person = Character::person("Idle");
        person.rotation = support::turn(Y, 90.0);
        person.at = Vector::new(0.0, 0.25, place);
        let frame = |_| {
            person.advance();
            person.plant(ground(height))
        };
        let shots: Vec<_> = (0..180).map(frame).collect();
        let gaps = legs(&shots[120..]).map(|leg| clearance(leg, height).abs());
        assert_under!(most(gaps), 0.005, place);
    }
}
