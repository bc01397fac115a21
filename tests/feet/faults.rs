//! Faults that users report in other foot placement systems.

use ik::{
    Placement,
    ground::{Ground, Hit, Probe},
};
use support::{Rotation, Vector, Y, Z, turn, world};

use crate::{
    assert_under,
    character::{Character, Shot, ground},
    level,
    measures::{clearance, hover, legs, most, sink, slip, stances},
    slope, stairs,
};

#[test]
fn toes_do_not_hover_on_a_slope() {
    for (degrees, looks_ahead) in [(25.0, true), (-25.0, true), (25.0, false), (-25.0, false)] {
        let mut person = Character { looks_ahead, ..Character::person("Idle") };
        let (height, case) = (slope(degrees), (degrees, looks_ahead));
        for leg in legs(&person.walk(2.0, height)) {
            assert_under!((leg.ankle.y - height(leg.ankle) - 0.08827).abs(), 1e-4, case);
            assert_under!(most(leg.sole.map(|at| (at.y - height(at)).abs())), 2e-3, case);
        }
    }
}

#[test]
fn the_body_does_not_shake_on_stairs() {
    for (rise, start) in
        [0.18, -0.18].into_iter().flat_map(|it| [1.0, 1.07, 1.14, 1.21].map(|start| (it, start)))
    {
        let mut person = Character { speed: 1.2, rate: 1.2 / 1.1, ..Character::person("Walk") };
        let (height, case) = (stairs(start, rise), (rise, start));
        let shots = person.walk(5.0, height);
        let rises = shots.windows(2).map(|pair| (pair[1].pelvis.y - pair[0].pelvis.y).abs());
        assert_under!(most(rises), 0.03, case);
        assert_under!(sink(&shots, height), 5e-3, case);
        assert_under!(hover(&shots, height), 0.01, case);
        // The tip of the toes is 5 cm beyond their joint.
        let tips = legs(&shots).map(|leg| leg.toe + Z * 0.05);
        assert_under!(most(tips.map(|tip| height(tip) - tip.y)), 0.0, case);
    }
}

#[test]
fn feet_do_not_skate_at_another_speed() {
    for speed in [1.4, 0.9] {
        let mut person = Character { speed, rate: 1.2 / 1.1, ..Character::person("Walk") };
        let shots = person.walk(5.0, level);
        assert!(stances(&shots).len() >= 10);
        assert_under!(slip(&shots), 1e-3, speed);
    }
}

/// Level, endless, and moving.
struct Deck {
    at: Vector,
    rotation: Rotation,
}

impl Ground for Deck {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let distance = probe.origin().y - self.at.y;
        let hit = Hit::new(probe.at(distance), Y).on_platform(7);
        (0.0..=probe.length()).contains(&distance).then_some(hit)
    }

    fn platform(&mut self, id: u64) -> Option<Placement> {
        (id == 7).then(|| Placement::new(self.at, self.rotation))
    }
}

/// The frames, as seen from the deck.
fn ride(mut person: Character, deck: impl Fn(f64) -> Deck) -> Vec<Shot> {
    let ride = |frame: u32| {
        person.advance();
        let (deck, aboard) = (deck(f64::from(frame) * person.dt), (person.at, person.rotation));
        (person.at, person.rotation) =
            (deck.at + deck.rotation * aboard.0, deck.rotation * aboard.1);
        let pose = person.plant(deck).pose;
        (person.at, person.rotation) = aboard;
        person.shot(pose)
    };
    (0..180).map(ride).collect()
}

#[test]
fn feet_do_not_lag_a_platform() {
    let decks: [fn(f64) -> Deck; 3] = [
        |seconds| Deck { at: Y * 2.0 * seconds, rotation: Rotation::identity() },
        |seconds| Deck {
            at: Vector::new(3.0, -2.0, 1.0) * seconds,
            rotation: Rotation::identity(),
        },
        |seconds| Deck { at: Vector::zeros(), rotation: turn(Y, 90.0 * seconds) },
    ];
    for (index, deck) in decks.into_iter().enumerate() {
        for (clip, looks_ahead) in [("Idle", true), ("Idle", false), ("Walk", true)] {
            let at = Vector::new(2.0, 0.0, 0.0);
            let rider = Character { at, looks_ahead, ..Character::person(clip) };
            let shots = ride(rider.clone(), deck);
            let case = (index, clip, looks_ahead);
            assert!(clip == "Walk" || stances(&shots).len() == 2, "{case:?}");
            assert_under!(slip(&shots), 1e-3, case);
            let still = ride(rider.clone(), |_| Deck {
                at: Vector::zeros(),
                rotation: Rotation::identity(),
            });
            assert_under!(
                most(legs(&shots).zip(legs(&still)).map(|(a, b)| (a.toe - b.toe).norm())),
                1e-3,
                case
            );
        }
    }
}

#[test]
fn legs_do_not_cross_in_a_spin() {
    for (clip, looks_ahead) in [("Idle", true), ("Idle", false), ("Walk", true)] {
        let mut person = Character { looks_ahead, ..Character::person(clip) };
        assert!(legs(&person.walk(0.5, level)).any(|leg| leg.is_planted));
        for frame in 0..120 {
            person.rotation *= turn(Y, 720.0 * person.dt);
            let (shot, case) = (person.step(level), (clip, looks_ahead, frame));
            for leg in shot.legs.iter().filter(|leg| leg.is_planted) {
                let heading = person.rotation.inverse() * leg.heading;
                assert_under!(heading.x.atan2(heading.z).abs().to_degrees(), 45.0, case);
                assert_under!((leg.ankle - leg.animated).xz().norm(), 0.25, case);
            }
            let [left, right] = [0, 1].map(|leg| person.rotation.inverse() * shot.legs[leg].ankle);
            assert!(clip == "Walk" || left.x > right.x, "{case:?}");
        }
    }
}

#[test]
fn legs_do_not_stretch_after_a_teleport() {
    let (mut person, height) = (Character::person("Walk"), slope(15.0));
    person.walk(1.3, height);
    person.at.z += 50.0;
    let mut newcomer = Character { at: person.at, time: person.time, ..Character::person("Walk") };
    let shots = person.walk(1.0, height);
    assert_eq!(shots[0].pose, newcomer.step(height).pose);
    assert_under!(sink(&shots, height).max(hover(&shots, height)), 3e-3);
}

#[test]
fn locks_survive_a_shift_of_the_origin() {
    let (mut person, height) =
        (Character { speed: 1.3, ..Character::person("Walk") }, stairs(0.5, 0.18));
    person.walk(1.3, height);
    let (mut shifted, shift) = (person.clone(), Vector::new(-10_000.0, 300.0, 20_000.0));
    shifted.at += shift;
    shifted.planter.shift_origin(shift);
    let shots = [person.walk(2.0, height), shifted.walk(2.0, |at| height(at - shift) + shift.y)];
    let gaps =
        legs(&shots[0]).zip(legs(&shots[1])).map(|(a, b)| (b.ankle - shift - a.ankle).norm());
    assert_under!(most(gaps), 1e-4);
}

#[test]
fn front_paws_do_not_float() {
    for (degrees, yaw) in [(20.0, 0.0), (-20.0, 0.0), (20.0, 90.0)] {
        let (mut dog, height) =
            (Character { rotation: turn(Y, yaw), ..Character::dog() }, slope(degrees));
        for _ in 0..180 {
            let shot = dog.step(height);
            let pelvis =
                |pose: &[_]| world(&dog.skeleton, pose, dog.body.pelvis().unwrap()).rotation();
            let up = dog.rotation * pelvis(&shot.pose) * pelvis(&dog.animated()).inverse() * Y;
            assert_under!(((-up.z).atan2(up.y).to_degrees() - degrees).abs(), 2.0, (degrees, yaw));
            for leg in shot.legs.iter().filter(|leg| leg.is_planted) {
                assert_under!((leg.sole[1].y - height(leg.sole[1])).abs(), 5e-3, (degrees, yaw));
            }
        }
    }
}

#[test]
fn nothing_flickers_at_high_rates() {
    let height =
        |at: Vector| stairs(1.0, 0.18)(at).min(0.9) + slope(-15.0)(Z * (at.z - 3.0).max(0.0));
    let sixths = |rate: u32| -> Vec<Shot> {
        let mut person = Character { dt: 1.0 / f64::from(rate), ..Character::person("Walk") };
        person.plant(ground(height));
        let each = rate as usize / 6;
        person.walk(5.0, height).into_iter().skip(each - 1).step_by(each).collect()
    };
    let usual = sixths(60);
    for rate in [30, 144, 240] {
        let shots = sixths(rate);
        let planted = legs(&usual).zip(legs(&shots)).filter(|(a, b)| a.is_planted && b.is_planted);
        let gaps = planted.map(|(a, b)| (clearance(a, height) - clearance(b, height)).abs());
        assert_under!(most(gaps), 1e-3, rate);
    }
}

#[test]
fn a_fixed_joint_keeps_its_rotation() {
    let mut person = Character::person("Walk");
    let fixed = ["knee_l", "foot_r", "spine"].map(|name| person.skeleton.find(name).unwrap());
    let mut joints = person.skeleton.joints().to_vec();
    fixed.into_iter().for_each(|it| joints[it] = joints[it].clone().with_limit(ik::Limit::Fixed));
    person.planter =
        ik::feet::Planter::new(&ik::Skeleton::new(joints).unwrap(), &person.body).unwrap();
    for _ in 0..90 {
        let (shot, animated) = (person.step(crate::slope(20.0)), person.animated());
        assert_eq!(fixed.map(|it| shot.pose[it]), fixed.map(|it| animated[it]));
    }
}
