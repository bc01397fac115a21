//! A crowd against a planter for each of its characters.

use std::sync::Arc;

use ik::{
    Joint, Placement, Pose, Skeleton,
    feet::{Crowd, Motion, Planter, PlanterState, Trouble},
    ground::{Ground, HeightFunction, Hit, Probe},
};
use support::{Random, Vector, Y, turn};

use crate::character::Character;

/// Enough for several threads to share.
const COUNT: usize = 35;

fn height(at: Vector) -> f64 {
    0.14 * (at.z / 0.4).floor().clamp(0.0, 6.0) + 0.2 * (0.9 * at.x).sin()
}

/// Hilly stairs, of which a part is a platform that has slid so far.
#[derive(Clone, Copy)]
struct Yard(f64);

impl Ground for Yard {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let hit = HeightFunction::new(Y, |at| height(at.coords)).probe(probe)?;
        Some(if hit.point().z > 2.4 { hit.on_platform(7) } else { hit })
    }

    fn platform(&mut self, _: u64) -> Option<Placement> {
        Some(Placement::at([0.0, 0.0, self.0]))
    }
}

/// Characters of all sizes and headings, of whom some are mirrored and some have no gait.
fn people(like: &Character, count: usize) -> Vec<Character> {
    let mut random = Random::new(9);
    let person = |index: usize| {
        let size = random.between(0.7, 1.4);
        Character {
            at: Vector::new(random.between(-3.0, 3.0), 0.0, random.between(-1.0, 3.0)),
            rotation: turn(Y, random.between(-180.0, 180.0)),
            scale: Vector::new(if index % 6 == 1 { -size } else { size }, size, size),
            time: random.between(0.0, 1.0),
            looks_ahead: index % 5 != 2,
            ..like.clone()
        }
    };
    (0..count).map(person).collect()
}

/// Lets a frame pass, and gives the animated poses. Now and then one is broken.
fn advance(people: &mut [Character], frame: usize) -> Vec<Pose> {
    let pose = |(index, person): (usize, &mut Character)| {
        person.rotation *= turn(Y, 0.4 * (index % 3) as f64);
        person.advance();
        person.at.y = height(person.at);
        let mut pose = person.animated();
        if (index + frame) % 97 == 50 {
            pose[person.body.legs()[1].mid()].translation.x = f32::NAN;
        }
        pose
    };
    people.iter_mut().enumerate().map(pose).collect()
}

fn motions(people: &[Character], frame: usize) -> Vec<Motion<'_>> {
    let varied = people.iter().enumerate().map(|(index, person)| {
        let motion = person.motion(&person.gait);
        match (index % 7, frame) {
            (0, 30..45) => motion.airborne(true),
            (1, 20..60) => motion.weight((frame / 10 - 2) as f32 / 4.0),
            (2, 40) => motion.velocity([f64::NAN; 3]),
            _ => motion,
        }
    });
    varied.collect()
}

/// Tells -0 from 0, and finds NaN equal to itself.
fn bits(pose: &Pose) -> Vec<u32> {
    let numbers = pose.iter().flat_map(|it| it.translation.iter().chain(&it.rotation.coords));
    numbers.map(|number| number.to_bits()).collect()
}

fn without_limits(mut person: Character) -> Character {
    let free = |joint: &Joint| Joint::new(joint.name(), joint.parent(), *joint.rest());
    person.skeleton = Skeleton::new(person.skeleton.joints().iter().map(free)).unwrap();
    person.planter = Planter::new(&person.skeleton, &person.body).unwrap();
    person.gait = Arc::new(person.clip.gait(&person.planter).unwrap());
    person
}

#[test]
fn each_gets_the_bits_of_a_planter_of_its_own() {
    let person = || Character::person("Walk");
    for like in [person(), without_limits(person()), Character::dog()] {
        let (mut crowd, mut people) = (Crowd::new(&like.planter), people(&like, COUNT));
        let (mut states, mut troubles) = (vec![crowd.new_state(); COUNT], vec![None; COUNT]);
        let (mut planters, mut troubled) = (vec![like.planter.clone(); COUNT], 0);
        for frame in 0..100 {
            let mut alone = advance(&mut people, frame);
            let (mut together, motions) = (alone.clone(), motions(&people, frame));
            let yard = Yard(0.003 * frame as f64);
            _ = crowd.update(&mut states, &mut together, &motions, yard, &mut troubles);
            for (index, planter) in planters.iter_mut().enumerate() {
                let trouble = planter.update(&mut alone[index], motions[index], yard);
                troubled += usize::from(trouble.is_some());
                assert_eq!(troubles[index], trouble, "{index} in frame {frame}");
                assert!(bits(&together[index]) == bits(&alone[index]), "{index} in frame {frame}");
                assert_eq!(states[index].suggested_speed(), planter.suggested_speed());
                for (ours, theirs) in crowd.feet(&states[index]).zip(planter.feet()) {
                    assert_eq!(ours.footstep(), theirs.footstep());
                    assert!(trouble.is_some() || ours.contact() == theirs.contact());
                }
            }
        }
        assert!((COUNT..2 * COUNT).contains(&troubled), "{troubled} frames had trouble");
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let like = Character::person("Walk");
    let play = |threads: Option<usize>| {
        let pool =
            threads.map(|it| rayon::ThreadPoolBuilder::new().num_threads(it).build().unwrap());
        let (mut crowd, mut people) = (Crowd::new(&like.planter), people(&like, 2 * COUNT));
        let (mut states, mut troubles) =
            (vec![crowd.new_state(); 2 * COUNT], vec![None; 2 * COUNT]);
        let frame = |frame: usize| {
            let (mut poses, yard) = (advance(&mut people, frame), Yard(0.0));
            let motions = motions(&people, frame);
            match &pool {
                Some(pool) => pool.install(|| {
                    crowd.par_update(&mut states, &mut poses, &motions, yard, &mut troubles)
                }),
                None => crowd.update(&mut states, &mut poses, &motions, yard, &mut troubles),
            };
            (poses.iter().map(bits).collect::<Vec<_>>(), troubles.clone())
        };
        (0..20).map(frame).collect::<Vec<_>>()
    };
    let expected = play(None);
    for threads in [1, 2, 5] {
        assert!(play(Some(threads)) == expected, "{threads} threads");
    }
}

#[test]
fn a_character_can_join_and_leave() {
    let (mut person, yard) = (Character::person("Walk"), Yard(0.0));
    person.walk(0.7, height);
    let (mut crowd, mut twin) = (Crowd::new(&person.planter), person.clone());
    let mut states = vec![person.planter.state().clone(); 16];
    for _ in 0..30 {
        let expected = person.step(height).pose;
        let (mut poses, motion) = (vec![person.animated(); 16], person.motion(&person.gait));
        _ = crowd.update(&mut states, &mut poses, &[motion; 16], yard, &mut [None; 16]);
        assert_eq!(poses[9], expected);
    }
    twin.planter.restore(&states[9]);
    (twin.at, twin.time) = (person.at, person.time);
    assert_eq!(twin.walk(0.3, height), person.walk(0.3, height));
}

#[test]
fn a_frame_does_not_allocate() {
    let like = Character::person("Walk");
    let (mut crowd, mut people) = (Crowd::new(&like.planter), people(&like, COUNT));
    let (mut states, mut troubles) = (vec![crowd.new_state(); COUNT], vec![None; COUNT]);
    for frame in 0..50 {
        let mut poses = advance(&mut people, frame);
        let motions = motions(&people, frame);
        let counted = allocation_counter::measure(|| {
            _ = crowd.update(&mut states, &mut poses, &motions, Yard(0.0), &mut troubles);
        });
        assert_eq!(counted.count_total, 0);
    }
}

#[test]
fn what_does_not_belong_is_refused_and_left_alone() {
    let like = Character::person("Walk");
    let (mut crowd, mut people) = (Crowd::new(&like.planter), people(&like, 16));
    let mut states: Vec<PlanterState> = vec![crowd.new_state(); 16];
    let (animated, mut troubles) = (advance(&mut people, 0), [None; 16]);
    let (mut poses, motions) = (animated.clone(), motions(&people, 0));

    let unheard = crowd.update(&mut states, &mut poses, &motions, Yard(0.0), &mut []);
    assert_eq!(unheard, Some(Trouble::Crowd));
    _ = crowd.update(&mut states[1..], &mut poses, &motions, Yard(0.0), &mut troubles);
    assert_eq!((troubles, &poses), ([Some(Trouble::Crowd); 16], &animated));

    states[3] = Character::dog().planter.state().clone();
    poses[5] = Skeleton::new([like.skeleton.joints()[0].clone()]).unwrap().rest_pose();
    _ = crowd.update(&mut states, &mut poses, &motions, Yard(0.0), &mut troubles);
    assert_eq!(troubles[2..7], [None, Some(Trouble::Crowd), None, Some(Trouble::Pose), None]);
    assert!(poses[3] == animated[3] && poses[4] != animated[4]);
}

#[test]
fn a_crowd_that_appears_at_once_does_not_plan_at_once() {
    let like = Character::person("Walk");
    let (mut crowd, mut random) = (Crowd::new(&like.planter), Random::new(3));
    let person = |_| Character { time: random.between(0.0, 9.0), ..like.clone() };
    let mut people: Vec<_> = (0..160).map(person).collect();
    let (mut states, mut troubles) = (vec![crowd.new_state(); 160], vec![None; 160]);
    let frame = |_| {
        people.iter_mut().for_each(Character::advance);
        let mut poses: Vec<_> = people.iter().map(Character::animated).collect();
        let motions: Vec<_> = people.iter().map(|it| it.motion(&it.gait)).collect();
        let mut probes = 0;
        let ground = HeightFunction::new(Y, |_| {
            probes += 1;
            0.0
        });
        _ = crowd.update(&mut states, &mut poses, &motions, ground, &mut troubles);
        probes
    };
    let probes: Vec<usize> = (0..60).map(frame).skip(24).collect();
    let (most, mean) = (*probes.iter().max().unwrap(), probes.iter().sum::<usize>() / probes.len());
    assert!(most < 2 * mean, "{probes:?}");
}
