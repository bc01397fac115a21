//! A walk that the planter makes up.

use ik::feet::Motion;
use support::{Vector, Z, world};

use crate::{
    assert_under,
    character::Character,
    measures::most,
    walker::{FLAT, Leg, RUBBLE, STAIRS, Terrain, Walker, crossing, sink, slip},
};

/// Two seconds of a steady walk at this speed, once it is under way.
fn steady(walker: &mut Walker, speed: f64) -> Vec<Vec<Leg>> {
    walker.velocity = Z * speed;
    walker.walk(3.0, FLAT);
    walker.walk(2.0, FLAT)
}

/// The share of the frames in which two feet are both down or both up.
fn together(frames: &[Vec<Leg>], [one, other]: [usize; 2]) -> f64 {
    frames.iter().filter(|it| it[one].is_planted == it[other].is_planted).count() as f64
        / frames.len() as f64
}

fn fewest_down(frames: &[Vec<Leg>]) -> usize {
    frames.iter().map(|legs| legs.iter().filter(|it| it.is_planted).count()).min().unwrap()
}

/// The worst sink, slip and crossing over some plays at 30, 60 and 144 frames a second.
fn faults(
    walker: &Walker,
    seeds: std::ops::Range<u64>,
    play: (f64, f64),
    terrain: Terrain,
) -> [[f64; 2]; 3] {
    let each = seeds.map(|seed| {
        let dt = 1.0 / [60.0, 30.0, 144.0][seed as usize % 3];
        let frames = Walker { dt, ..walker.clone() }.play(seed, play, terrain);
        [sink(&frames, terrain), slip(&frames, terrain), crossing(&frames)]
    });
    let worse = |a: [[f64; 2]; 3], b: [[f64; 2]; 3]| {
        [0, 1, 2].map(|it| [0, 1].map(|end| a[it][end].max(b[it][end])))
    };
    each.reduce(worse).unwrap()
}

/// Holds plays on each ground to the limits that a walk on a clip keeps to.
pub fn assert_within_a_walk_s_limits(walker: &Walker, seeds: std::ops::Range<u64>, seconds: f64) {
    let rough = [[2.0, 9.0], [24.0, 85.0], [0.1, 6.0]];
    for (terrain, limits) in
        [(FLAT, [[0.1, 0.5], [20.0, 75.0], [0.1, 3.0]]), (STAIRS, rough), (RUBBLE, rough)]
    {
        let found = faults(walker, seeds.clone(), (seconds, 1.6), terrain);
        for (&figure, &limit) in found.as_flattened().iter().zip(limits.as_flattened()) {
            assert_under!(figure, limit, (walker.body.legs().len(), found));
        }
    }
}

#[test]
fn a_biped_a_dog_and_a_spider_keep_to_a_walk_s_limits_under_a_player() {
    for scene in ["walk", "quadruped", "spider"] {
        assert_within_a_walk_s_limits(&Walker::new(scene), 30..32, 15.0);
    }
}

#[test]
fn many_legs_slide_far_less_than_with_no_ik() {
    for (scene, speed) in [("quadruped", 1.6), ("spider", 0.9)] {
        let walker = Walker::new(scene);
        let [ours, without] = [1.0, 0.0].map(|weight| {
            faults(&Walker { weight, ..walker.clone() }, 30..31, (10.0, speed), RUBBLE)
        });
        assert_under!(ours[1][1], 0.5 * without[1][1], (scene, ours, without));
        assert_under!(ours[0][1], 9.0, scene);
    }
}

/// Prints a body's rows of the table in `docs/generated-walk.md`.
pub fn tabulate(name: &str, walker: &Walker, speed: f64) {
    for (ground, terrain) in [("flat", FLAT), ("stairs", STAIRS), ("rubble", RUBBLE)] {
        let [ours, without] = [1.0, 0.0].map(|weight| {
            faults(&Walker { weight, ..walker.clone() }, 400..403, (40.0, speed), terrain)
        });
        println!("{name}, {speed}, {ground}: {ours:.1?}, and without {without:.1?}");
        assert_under!(ours[1][0], without[1][0], (name, ground));
    }
}

#[test]
#[ignore = "plays an hour of walking"]
fn every_body_is_measured_under_a_player() {
    for (scene, speed) in [("walk", 1.6), ("walk", 4.5), ("quadruped", 1.6), ("spider", 1.6)] {
        tabulate(scene, &Walker::new(scene), speed);
    }
}

#[test]
fn the_pattern_follows_from_the_body_and_its_speed() {
    let person = Walker::new("walk");
    let [walk, run] = [1.2, 4.0].map(|speed| steady(&mut person.clone(), speed));
    assert_eq!([fewest_down(&walk), fewest_down(&run)], [1, 0]);
    assert_under!(together(&walk, [0, 1]), 0.3);

    // A dog's legs are left front, left hind, right front and right hind.
    let dog = Walker::new("quadruped");
    let [walk, trot] = [0.5, 1.8].map(|speed| steady(&mut dog.clone(), speed));
    assert_eq!([fewest_down(&walk), fewest_down(&trot)], [3, 2]);
    assert_under!(0.9, together(&trot, [0, 3]).min(together(&trot, [1, 2])));

    let scuttle = steady(&mut Walker::new("spider"), 1.2);
    assert_eq!(fewest_down(&scuttle), 4);
    assert_under!(together(&scuttle, [0, 1]).max(together(&scuttle, [1, 2])), 0.2);
}

#[test]
fn a_game_may_set_the_phases_the_duty_the_cadence_and_the_lift() {
    let mut dog = Walker { phases: vec![0.0, 0.0, 0.5, 0.5], ..Walker::new("quadruped") };
    let pace = steady(&mut dog, 1.5);
    assert_under!(0.9, together(&pace, [0, 1]).min(together(&pace, [2, 3])));

    let mut person = Walker::new("walk");
    let usual = steady(&mut person.clone(), 0.6);
    let mut settings = person.planter.settings();
    (settings.duty, settings.cadence, settings.step_lift) = (0.75, 2.0, 3.0);
    person.planter.set_settings(settings);
    let own = steady(&mut person, 0.6);
    let down = own.iter().filter(|it| it[0].is_planted).count() as f64 / own.len() as f64;
    assert_under!((down - 0.75).abs(), 0.06);
    let steps =
        |frames: &[Vec<Leg>]| frames.chunk_by(|a, b| a[0].is_planted == b[0].is_planted).count();
    assert!(steps(&own) >= steps(&usual) + 3, "{}, {}", steps(&own), steps(&usual));
    let [high, low] = [own, usual].map(|frames| most(frames.iter().map(|it| it[0].sole[1].y)));
    assert_under!(2.5 * low, high);
}

#[test]
fn it_settles_into_its_own_stance_and_stays_there() {
    for scene in ["walk", "quadruped", "spider"] {
        let mut walker = Walker::new(scene);
        let stance = walker.step(FLAT);
        walker.play(1, (6.0, 1.0), FLAT);
        walker.velocity = Vector::zeros();
        walker.walk(3.0, FLAT);
        let (frames, back) = (walker.walk(1.0, FLAT), support::turn(support::Y, -walker.degrees));
        assert_eq!(fewest_down(&frames), stance.len(), "{scene}");
        assert_under!(slip(&frames, FLAT)[1], 0.01, scene);
        for (now, first) in frames[0].iter().zip(&stance) {
            assert_under!(
                (back * (now.joints[2] - walker.at) - first.joints[2]).norm(),
                0.08,
                scene
            );
        }
    }
}

#[test]
fn arms_hang_and_swing_against_the_legs() {
    let mut person = Walker::new("walk");
    steady(&mut person, 1.4);
    let hand = person.skeleton.find("hand_l").unwrap();
    let mut against = 0.0;
    for _ in 0..120 {
        let foot = person.step(FLAT)[0].joints[1] - person.at;
        let hand =
            person.placed(world(&person.skeleton, &person.pose, hand).position()) - person.at;
        assert_under!(hand.y, 1.25);
        against -= foot.z * hand.z / 120.0;
    }
    assert_under!(0.02, against);
}

/// The game cuts between its clip and a stand, which by itself would throw each foot by a stride.
#[test]
fn it_changes_to_and_from_a_clip_with_no_pop_at_the_toes() {
    for frames in (60..120).step_by(7) {
        let mut person = Character::person("Walk");
        let (speed, mut shots) = (person.speed, Vec::new());
        for is_generated in [false, true, false] {
            person.play(if is_generated { "Idle" } else { "Walk" });
            person.speed = speed;
            for _ in 0..frames {
                person.advance();
                shots.push(person.plant_with(crate::character::ground(crate::level), |it| {
                    if is_generated { it.generated() } else { it }
                }));
            }
        }
        // A pop is a step that is longer than both of its neighbours.
        let pops = shots.windows(4).flat_map(|it| {
            [0, 1].map(|leg| {
                let [before, step, after] =
                    [0, 1, 2].map(|at| (it[at + 1].legs[leg].toe - it[at].legs[leg].toe).norm());
                step - before.max(after)
            })
        });
        assert_under!(most(pops), 0.03, frames);
    }
}

#[test]
fn it_rolls_back_to_the_bit_and_never_allocates() {
    let mut walker = Walker::new("quadruped");
    walker.play(2, (3.0, 1.6), RUBBLE);
    let mut other = Walker { planter: Walker::new("quadruped").planter, ..walker.clone() };
    let (mut pose, motion) =
        (walker.body.pose().clone(), Motion::new(walker.placement(), 0.01).generated());
    let counted = allocation_counter::measure(|| {
        other.planter.restore(walker.planter.state());
        assert_eq!(other.planter.update(&mut pose, motion, ()), None);
        other.planter.restore(walker.planter.state());
    });
    assert_eq!(counted.count_total, 0);
    assert_eq!(walker.play(3, (2.0, 1.6), RUBBLE), other.play(3, (2.0, 1.6), RUBBLE));
}
