//! What a game needs of a planter beside good poses: batches, rollback, events, and no surprises.

use ik::{
    Placement,
    feet::{Footstep, Motion, Trouble},
    ground::{Ground, Hit, Probe},
};
use support::{Random, Y, excess, turn, widen};

use crate::{
    assert_under,
    character::{Character, ground},
    level,
    measures::{legs, most},
    slope, stairs,
};

/// Counts probes, and tags the ground with the number of its stair.
struct Tagged<G>(G, usize);

impl<G: Ground> Ground for Tagged<G> {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        self.1 += 1;
        self.0.probe(probe).map(|hit| hit.with_surface((hit.point().y / 0.18).round() as u32))
    }
}

#[test]
fn a_batch_of_probes_gives_the_same_bits() {
    for looks_ahead in [true, false] {
        let (mut direct, height) =
            (Character { looks_ahead, ..Character::person("Walk") }, stairs(1.0, 0.18));
        let mut planter = direct.planter.clone();
        for _ in 0..240 {
            direct.rotation *= turn(Y, 0.2);
            let expected = direct.step(height).pose;
            let (mut pose, motion) = (direct.animated(), direct.motion(&direct.gait));
            let probes: Vec<_> = planter.ask(&pose, motion, |_| None).collect();
            let hits = probes.iter().map(|probe| ground(height).probe(probe));
            _ = planter.answer(&mut pose, motion, hits, |_| None);
            assert_eq!(pose, expected);
        }
    }
}

#[test]
fn a_rollback_plays_the_same_bits() {
    let (mut person, height) = (Character::person("Walk"), stairs(1.0, 0.18));
    person.walk(1.7, height);
    let (state, at, time) = (person.planter.state().clone(), person.at, person.time);
    let first = person.walk(1.0, height);
    person.walk(1.0, level);
    (person.at, person.time) = (at, time);
    person.planter.restore(&state);
    assert_eq!(person.walk(1.0, height), first);
}

#[test]
fn the_weight_fades_from_the_animation() {
    let lift = |weight: f32| {
        let mut person = Character::person("Idle");
        let kerb = ground(|at| if at.x > 0.0 { 0.2 } else { 0.0 });
        let shot = person.plant_with(kerb, |motion| motion.weight(weight));
        assert_eq!(shot.pose == person.animated(), weight == 0.0);
        shot.legs[0].toe.y - person.shot(person.animated()).legs[0].toe.y
    };
    for weight in [0.0, 0.01, 0.5, 1.0] {
        assert_under!((lift(weight) - 0.2 * f64::from(weight)).abs(), 1e-3, weight);
    }
}

#[test]
fn footsteps_alternate_and_say_what_was_stepped_on() {
    let (mut person, height) = (Character::person("Walk"), stairs(1.0, 0.18));
    let (mut ground, mut events) = (Tagged(ground(height), 0), Vec::new());
    for _ in 0..330 {
        person.advance();
        person.at.y = height(person.at);
        let shot = person.plant(&mut ground);
        for (index, (foot, leg)) in person.planter.feet().zip(&shot.legs).enumerate() {
            events.extend(foot.footstep().map(|step| (index, step)));
            if foot.footstep() == Some(Footstep::Landed) {
                assert_eq!(f64::from(foot.surface()), (height(leg.toe) / 0.18).round());
                assert_under!((foot.contact().coords - leg.sole[0]).norm(), 0.03);
                assert_under!(foot.normal().angle(&Y), 1e-3);
            }
        }
    }
    let cycle = [
        (1, Footstep::Lifted),
        (1, Footstep::Landed),
        (0, Footstep::Lifted),
        (0, Footstep::Landed),
    ];
    assert_eq!(events[..19], cycle.repeat(5)[..19]);
    assert_under!(ground.1 as f64 / 330.0, 8.0);
}

#[test]
fn nothing_allocates() {
    for mut character in [Character::person("Walk"), Character::dog()] {
        let (height, gait, rest) =
            (stairs(1.0, 0.12), character.gait.clone(), character.animated());
        let (mut pose, mut saved) = (rest.clone(), character.planter.state().clone());
        let mut hits = Vec::with_capacity(1000);
        let counted = allocation_counter::measure(|| {
            for frame in 0..400 {
                character.looks_ahead = frame % 100 < 70;
                character.advance();
                character.at.y = height(character.at);
                character.clip.sample(character.clip.wrap(character.time).1, &mut pose);
                let (motion, planter) =
                    (character.motion(&gait).airborne(frame > 380), &mut character.planter);
                saved.clone_from(planter.state());
                hits.extend(
                    planter.ask(&pose, motion, |_| None).map(|probe| ground(height).probe(&probe)),
                );
                _ = planter.answer(&mut pose, motion, hits.drain(..), |_| None);
                planter.restore(&saved);
                _ = planter.update(&mut pose, motion, ground(height));
                pose.copy_from_slice(&rest);
            }
        });
        assert_eq!(counted.count_total, 0);
    }
}

#[test]
fn a_paused_game_holds_its_pose() {
    let (mut person, height) = (Character::person("Walk"), stairs(1.0, 0.18));
    let last = person.walk(2.0, height).pop().unwrap();
    person.dt = 0.0;
    let paused: Vec<_> = (0..30).map(|_| person.step(height)).collect();
    assert_under!(
        most(legs(&paused).zip(last.legs.iter().cycle()).map(|(a, b)| (a.knee - b.knee).norm())),
        1e-4
    );
}

#[test]
fn what_is_not_finite_leaves_the_pose_alone_for_one_frame() {
    let changes: [fn(Motion) -> Motion; 3] = [
        |motion| motion.weight(f32::NAN),
        |motion| motion.velocity([0.0, f64::INFINITY, 0.0]),
        |_| Motion::new(Placement::at([f64::NAN; 3]), 0.1),
    ];
    for change in changes {
        let (mut person, height) = (Character::person("Idle"), slope(20.0));
        person.walk(0.2, height);
        assert_eq!(person.plant_with(ground(height), change).pose, person.animated());
        assert_under!(crate::measures::sink(&person.walk(0.2, height), height), 1e-3);
    }
}

/// Answers at random, and often with nonsense.
struct Chaos(Random);

impl Ground for Chaos {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let random = &mut self.0;
        let distance = probe.length()
            * random.between(0.3, 0.7)
            * random.pick(&[1.0, 1.0, 1.0, 1.0, 1e30, f64::NAN]);
        let normal = (Y + random.direction()) * random.pick(&[1.0, 1.0, 1.0, 0.0, f64::NAN]);
        let hit = Hit::new(probe.at(distance), normal);
        let hit = if random.chance(0.3) { hit.on_platform(random.below(9) as u64) } else { hit };
        random.chance(0.95).then_some(hit)
    }

    fn platform(&mut self, _: u64) -> Option<Placement> {
        let at = self.0.direction() * self.0.pick(&[0.0, 0.01, 0.01, 1e20, f64::NAN]);
        self.0
            .chance(0.9)
            .then(|| Placement::new(at, turn(self.0.direction(), self.0.pick(&[0.0, 1.0, 170.0]))))
    }
}

#[test]
fn wild_input_gives_finite_and_legal_poses() {
    for seed in 0..12 {
        let (mut random, mut chaos) = (Random::new(seed), Chaos(Random::new(seed + 100)));
        let mut character =
            if seed % 3 == 0 { Character::dog() } else { Character::person("Walk") };
        let skeleton = character.skeleton.cast::<f64>().unwrap();
        for frame in 0..500 {
            if random.chance(0.1) {
                character.dt = random.pick(&[0.0, 1e-9, 0.004, 0.016, 0.016, 0.1, 0.29, 5.0, -1.0]);
                character.rate = random.pick(&[1.0, 1.0, 0.0, -1.0, 7.0]);
                character.speed = random.pick(&[0.0, 1.0, -2.0, 11.0]);
                character.looks_ahead = random.chance(0.7);
                character.rotation *=
                    turn(Y + random.direction() * 0.1, random.between(-90.0, 90.0));
            }
            character.advance();
            let velocity = random.direction() * random.pick(&[1.0, 1.0, 1e4, 1e30]);
            let tells = random.chance(0.1);
            let shot = character
                .plant_with(&mut chaos, |it| if tells { it.velocity(velocity) } else { it });
            for (joint, local) in skeleton.joints().iter().zip(shot.pose.iter()) {
                assert_under!((local.rotation.norm() - 1.0).abs().into(), 1e-4, (seed, frame));
                assert_under!(
                    (widen(local).translation - joint.rest().translation).norm(),
                    2.0,
                    (seed, frame)
                );
                let allowed = excess(
                    joint,
                    &widen(&character.animated()[skeleton.find(joint.name()).unwrap()]),
                );
                assert_under!(
                    excess(joint, &widen(local)),
                    allowed.max(0.0) + 0.05,
                    (seed, frame, joint.name())
                );
            }
        }
    }
}

#[test]
fn unusable_input_is_named() {
    let (person, dog) = (Character::person("Walk"), Character::dog());
    let (mut planter, motion) = (person.planter.clone(), person.motion(&person.gait));
    let mut pose = person.animated();
    assert_eq!(planter.update(&mut pose[..3], motion, ground(level)), Some(Trouble::Pose));
    assert_eq!(
        planter.update(&mut pose, motion.weight(f32::NAN), ground(level)),
        Some(Trouble::Motion)
    );
    assert_eq!(planter.answer(&mut pose, motion, [], |_| None), Some(Trouble::NotAsked));
    let asked = planter.ask(&pose, motion, |_| None).count();
    assert!((2..=planter.most_probes()).contains(&asked) && planter.most_probes() <= 100);
    assert_eq!(
        planter.answer(&mut pose, motion, vec![None; asked - 1], |_| None),
        Some(Trouble::Answers)
    );
    assert_eq!(pose, person.animated());
    assert_eq!(
        planter.update(&mut pose, motion.gait(&dog.gait, 0.0), ground(level)),
        Some(Trouble::Gait)
    );
    assert_eq!(planter.update(&mut pose, motion, ground(level)), None);
}

#[test]
fn a_contact_stays_on_the_ground_during_a_leap() {
    let mut person = Character::person("Walk");
    person.walk(1.0, level);
    let contact = |person: &Character| person.planter.feet().next().unwrap().contact();
    let last = contact(&person);
    for _ in 0..30 {
        person.advance();
        person.at.y += 0.03;
        person.plant_with(ground(level), |motion| motion.airborne(true));
    }
    assert_under!((contact(&person) - last).norm(), 1e-4);
    assert!(person.planter.feet().all(|foot| foot.landing().is_none()));
}
