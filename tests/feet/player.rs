//! A seeded player who starts, stops, turns and jumps, and walks on and off a moving platform. Each play is measured
//! beside the same one with no IK.

use ik::{
    Placement,
    ground::{Ground, Hit, Probe},
};
use support::{Random, Rotation, Vector, Y, turn};

use crate::{
    assert_under,
    character::{Character, Leg, Shot, ground},
    measures::{clearance, legs, most, stances},
};

/// Rolling ground, with a platform that rises and falls by 6 cm on the side where X is above 1.
#[derive(Clone, Copy)]
struct Yard {
    seconds: f64,
}

impl Yard {
    fn deck(self) -> f64 {
        0.06 * self.seconds.sin()
    }

    fn height(self, at: Vector) -> f64 {
        if at.x > 1.0 { self.deck() } else { 0.12 * (1.0 - at.x).sin() * (0.9 * at.z).cos() }
    }
}

impl Ground for Yard {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let yard = *self;
        let hit = ground(move |at| yard.height(at)).probe(probe)?;
        Some(if hit.point().x > 1.0 { hit.on_platform(1) } else { hit })
    }

    fn platform(&mut self, _: u64) -> Option<Placement> {
        Some(Placement::new(Y * self.deck(), Rotation::identity()))
    }
}

/// Twelve seconds of play, with how long it had been on the ground in each frame.
fn play(mut character: Character, seed: u64) -> (Vec<Shot>, Vec<(Yard, f64)>) {
    let mut random = Random::new(seed);
    let (usual, dt) = (character.speed, character.dt);
    let (mut pace, mut spin, mut jumped) = (0.0, 0.0, -1.0);
    character.rate = 0.0;
    let frame = |frame: u32| {
        let seconds = f64::from(frame) * dt;
        if frame.is_multiple_of(40) {
            pace = random.between(-0.3, 1.3).max(0.0);
            // It heads back toward the platform's edge, so that it crosses that often.
            let is_leaving = (character.rotation * Vector::z()).x * (character.at.x - 1.0) > 0.3;
            spin = if is_leaving { 220.0 } else { random.between(-120.0, 120.0) };
        }
        if frame % 300 == 250 {
            jumped = seconds;
        }
        character.rate += (pace - character.rate) * 8.0 * dt;
        character.speed = usual * character.rate;
        character.rotation *= turn(Y, spin * character.rate.min(1.0) * dt);
        character.advance();
        let (yard, flight) = (Yard { seconds }, (seconds - jumped).min(0.6));
        character.at.y = yard.height(character.at) + 4.9 * flight * (0.6 - flight);
        (character.plant(yard), (yard, seconds - jumped - 0.6))
    };
    (0..720).map(frame).unzip()
}

/// How deep soles are in the ground and how far planted feet slide, each summed over the frames on the ground.
fn faults(character: &Character, seed: u64) -> [f64; 2] {
    let (shots, times) = play(character.clone(), seed);
    let depth = |(shot, &(yard, grounded)): (&Shot, &(Yard, f64))| {
        let deepest = most(shot.legs.iter().map(|leg| -clearance(leg, |at| yard.height(at))));
        if grounded > 0.0 { deepest.max(0.0) } else { 0.0 }
    };
    let slid = |stance: &Vec<Leg>| -> f64 {
        let moved = |a: Vector, b: Vector| (b - a).xz().norm();
        stance
            .windows(2)
            .map(|it| moved(it[0].ankle, it[1].ankle).min(moved(it[0].toe, it[1].toe)))
            .sum()
    };
    let length = character.planter.leg_length();
    assert_under!(
        most(legs(&shots).map(|leg| (leg.ankle - leg.animated).norm())),
        1.5 * length,
        seed
    );
    [shots.iter().zip(&times).map(depth).sum(), stances(&shots).iter().map(slid).sum()]
}

#[test]
fn any_body_sinks_and_slides_far_less_than_with_no_ik() {
    for character in [Character::person("Walk"), Character::dog(), Character::eight_legged()] {
        for seed in 0..3 {
            let [ours, no_ik] =
                [1.0, 0.0].map(|weight| faults(&Character { weight, ..character.clone() }, seed));
            let case = (character.body.legs().len(), seed, ours, no_ik);
            assert_under!(ours[0], 0.2 * no_ik[0], case);
            assert_under!(ours[1], 0.5 * no_ik[1], case);
        }
    }
}

#[test]
fn a_walker_keeps_its_ankles_apart() {
    for seed in 3..7 {
        let (shots, _) = play(Character::person("Walk"), seed);
        let nearest =
            -most(shots.iter().map(|shot| -(shot.legs[0].ankle - shot.legs[1].ankle).norm()));
        assert_under!(0.07, nearest, seed);
    }
}
