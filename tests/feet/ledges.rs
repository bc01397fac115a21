//! Leaving the ground's old height behind: over a ledge, or on a lift that is not tagged as a platform.

use ik::{
    Placement,
    feet::PathPoint,
    ground::{Ground, Hit, Probe},
};
use support::{Vector, Y, Z};

use crate::{
    assert_under,
    character::{Character, Shot, ground},
    measures::{hover, kick, legs, most, sink},
};

fn ledge(edge: f64, drop: f64) -> impl Fn(Vector) -> f64 + Copy {
    move |at| if at.z > edge { -drop } else { 0.0 }
}

/// Walks off a ledge and on from its foot. It gives each frame with how far the hips are above the animation's.
fn walk_off(
    mut person: Character,
    height: impl Fn(Vector) -> f64 + Copy,
    is_told: bool,
) -> (Vec<Shot>, Vec<f64>) {
    let mut rise_rate = 0.0;
    let frame = |_| {
        person.advance();
        rise_rate -= 9.8 * person.dt;
        person.at.y += rise_rate * person.dt;
        // The capsule rests on the ledge until its axis is 17 cm past.
        let floor = height(person.at - Z * 0.17);
        let is_falling = person.at.y > floor;
        if !is_falling {
            (person.at.y, rise_rate) = (floor, 0.0);
        }
        let shot = person.plant_with(ground(height), |it| it.airborne(is_told && is_falling));
        let lift = shot.pelvis.y - person.shot(person.animated()).pelvis.y;
        (shot, lift)
    };
    (0..270).map(frame).unzip()
}

#[test]
fn a_fall_from_a_ledge_neither_pops_nor_leaves_the_hips_behind() {
    for (drop, is_told) in [(0.5, true), (0.5, false), (1.2, true), (1.2, false)] {
        for edge in (0..10).map(|it| 2.0 + 0.055 * f64::from(it)) {
            let (height, case) = (ledge(edge, drop), (drop, is_told, edge));
            let (shots, lifts) = walk_off(Character::person("Walk"), height, is_told);
            let no_ik = Character { weight: 0.0, ..Character::person("Walk") };
            assert_under!(kick(&shots), kick(&walk_off(no_ik, height, is_told).0) + 0.07, case);
            assert_under!(most(lifts), 0.15, case);
            let rest = &shots[shots.len() - 30..];
            assert_under!(sink(rest, height).max(hover(rest, height)), 5e-3, case);
        }
    }
}

#[test]
fn a_body_does_not_hang_back_from_a_drop_that_its_path_goes_over() {
    let hung_back = |has_path: bool| {
        let (mut person, height) = (Character::person("Walk"), ledge(2.0, 3.0));
        let frame = |_| {
            person.advance();
            let (mut pose, gait) = (person.animated(), person.gait.clone());
            let placement = Placement::new(person.at + Z * person.speed, person.rotation);
            let path = [PathPoint { seconds: 1.0, placement }];
            let motion = person.motion(&gait).path(&path[..usize::from(has_path)]);
            assert_eq!(person.planter.update(&mut pose, motion, ground(height)), None);
            person.shot(person.animated()).pelvis.z - person.shot(pose).pelvis.z
        };
        most((0..108).map(frame))
    };
    assert_under!(hung_back(true), 0.03);
    assert_under!(0.08, hung_back(false));
}

#[test]
fn a_body_rides_a_lift_that_is_not_tagged() {
    for speed in [0.3, 1.0, 5.0, -0.3, -1.0, -5.0] {
        let mut person = Character::person("Idle");
        let frame = |frame: u32| {
            // It eases away, and comes to a stop after three seconds.
            let share = (f64::from(frame) / 180.0).min(1.0);
            let floor = 2.0 * speed * share * share * (3.0 - 2.0 * share);
            person.step(|_| floor)
        };
        let shots: Vec<_> = (0..240).map(frame).collect();
        let strayed = legs(&shots).map(|leg| (leg.ankle - leg.animated).dot(&Y).abs());
        assert_under!(most(strayed), 0.015, speed);
        assert!(legs(&shots[239..]).all(|leg| leg.is_planted), "{speed}");
    }
}

/// A ground that works its normals out from differences gets those of risers a little wrong.
#[test]
fn stairs_are_not_taken_for_a_wall_when_their_normals_are_rough() {
    struct Rough<G>(G);
    impl<G: Ground> Ground for Rough<G> {
        fn probe(&mut self, probe: &Probe) -> Option<Hit> {
            let hit = self.0.probe(probe)?;
            Some(Hit::new(hit.point(), support::turn(Y, 12.0) * hit.normal()))
        }
    }
    let height = crate::stairs(-20.0, 0.15);
    for heading in 0..12 {
        let mut person = Character::person("Walk");
        person.rotation = support::turn(Y, 15.0 * f64::from(heading) - 82.5);
        for frame in 0..360 {
            person.advance();
            person.at.y = height(person.at);
            let shot = person.plant(Rough(crate::character::ground(height)));
            let aside = (shot.pelvis - person.shot(person.animated()).pelvis).xz().norm();
            // A body hangs back toward its feet by 0.11 of a leg at most, and farther only from a barrier.
            assert_under!(aside, 0.115 * person.planter.leg_length(), (heading, frame));
        }
    }
}
