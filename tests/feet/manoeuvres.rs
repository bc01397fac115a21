//! What a player does: turns, stops, jumps, and walks over anything.

use ik::feet::Footstep;
use support::{Random, Vector, X, Y, Z, excess, turn, widen, world};

use crate::{
    assert_under,
    character::{Character, Shot, ground},
    level,
    measures::{clearance, hover, kick, legs, most, sink, slip},
    slope, stairs,
};

fn landings(shots: &[Shot]) -> usize {
    legs(shots).filter(|leg| leg.footstep == Some(Footstep::Landed)).count()
}

/// Walks for so many seconds before and after a turn. In a sharp one, the only planted foot may have to slide, so that
/// the legs do not cross.
fn walk_and_turn(
    person: &mut Character,
    height: impl Fn(Vector) -> f64 + Copy,
    [before, after]: [f64; 2],
    (degrees, frames): (f64, u32),
) -> Vec<Shot> {
    let mut shots = person.walk(before, height);
    for _ in 0..frames {
        person.rotation *= turn(Y, degrees / f64::from(frames));
        shots.push(person.step(height));
    }
    shots.extend(person.walk(after, height));
    shots
}

#[test]
fn level_ground_leaves_a_clean_walk_as_it_is() {
    let shots = Character::person("Walk").walk(3.0, level);
    assert_under!(most(legs(&shots).map(|leg| (leg.ankle - leg.animated).norm())), 2e-3);
}

#[test]
fn a_turn_is_planned_again_without_a_pop() {
    for (start, degrees) in
        (0..8).flat_map(|it| [90.0, -180.0].map(|degrees| (1.0 + f64::from(it) * 0.14, degrees)))
    {
        let height = slope(15.0);
        let [shots, with_no_ik] = [1.0, 0.0].map(|weight| {
            let mut person = Character { weight, ..Character::person("Walk") };
            walk_and_turn(&mut person, height, [start, 1.5], (degrees, 30))
        });
        let case = (start, degrees);
        // The turn starts and ends at once, which itself kicks a foot by 4 cm for each 180°.
        assert_under!(kick(&shots), if degrees == 90.0 { 0.08 } else { 0.11 }, case);
        assert_under!(sink(&shots, height), 0.015, case);
        assert_under!(
            slip(&shots),
            if degrees == 90.0 { 0.01 } else { 0.5 * slip(&with_no_ik) },
            case
        );
    }
}

#[test]
fn a_turn_on_stairs_keeps_the_feet_on_treads() {
    for (start, rise) in
        (0..8).flat_map(|it| [0.15, -0.15].map(|rise| (2.0 + f64::from(it) * 0.14, rise)))
    {
        let height = stairs(0.5, rise);
        let [shots, with_no_ik] = [1.0, 0.0].map(|weight| {
            let mut person = Character { speed: 0.7, weight, ..Character::person("Walk") };
            walk_and_turn(&mut person, height, [start, 1.0], (180.0, 60))
        });
        let deep = legs(&shots).filter(|leg| clearance(leg, height) < -0.02).count();
        // A late change of plan may take a foot through an edge, but only for a moment.
        assert!(deep <= 10, "{deep} at {start}, {rise}");
        assert_under!(hover(&shots, height), 0.02, (start, rise));
        assert_under!(slip(&shots), 0.1 * slip(&with_no_ik), (start, rise));
    }
}

#[test]
fn a_sudden_stop_on_stairs_ends_with_both_feet_down() {
    for start in (0..8).map(|it| 2.0 + f64::from(it) * 0.14) {
        let (mut person, height) = (Character::person("Walk"), stairs(1.0, 0.15));
        let mut shots = person.walk(start, height);
        person.play("Idle");
        shots.extend(person.walk(2.0, height));
        // The clip cuts, so a raised heel may jump. A foot does not jump to its place, up to 0.7 m away.
        let moves = legs(&shots).zip(legs(&shots[1..])).map(|(a, b)| (b.ankle - a.ankle).norm());
        assert_under!(most(moves), 0.11, start);
        assert!(shots.iter().all(|shot| shot.legs.iter().any(|leg| leg.is_planted)), "{start}");
        let rest = &shots[shots.len() - 60..];
        assert!(legs(rest).all(|leg| leg.is_planted), "{start}");
        assert_under!(sink(rest, height).max(hover(rest, height)).max(slip(rest)), 5e-3, start);
        assert_under!(sink(&shots, height), 0.02, start);
    }
}

#[test]
fn a_step_in_a_jerky_turn_on_the_spot_slows_down_to_land() {
    let (mut person, mut random) =
        (Character { dt: 1.0 / 30.0, ..Character::person("Idle") }, Random::new(5));
    let mut shots = person.walk(0.5, level);
    for _ in 0..300 {
        let degrees = random.pick(&[-180.0, 0.0, 180.0]) * person.dt;
        for _ in 0..random.between(3.0, 15.0) as usize {
            person.rotation *= turn(Y, degrees);
            shots.push(person.step(level));
        }
    }
    let landing =
        legs(&shots).zip(legs(&shots[1..])).filter(|it| it.1.footstep == Some(Footstep::Landed));
    let mut moves: Vec<f64> = landing.map(|(a, b)| (b.toe - a.toe).xz().norm()).collect();
    moves.sort_by(f64::total_cmp);
    assert!(moves.len() > 100);
    assert_under!(moves[moves.len() * 95 / 100], 0.015);
}

#[test]
fn a_standing_foot_that_has_to_move_takes_a_step() {
    for looks_ahead in [true, false] {
        let mut person = Character { looks_ahead, ..Character::person("Idle") };
        let mut shots = person.walk(0.5, level);
        for _ in 0..180 {
            person.at += X * 0.25 * person.dt;
            person.rotation *= turn(Y, 30.0 * person.dt);
            shots.push(person.step(level));
        }
        assert!(landings(&shots) >= 4, "{looks_ahead}");
        assert_under!(slip(&shots), 2e-3, looks_ahead);
        assert_under!(0.02, most(legs(&shots).map(|leg| leg.sole[0].y)), looks_ahead);
        assert_under!(
            most(legs(&shots).map(|leg| (leg.ankle - leg.animated).norm())),
            0.3,
            looks_ahead
        );
        assert!(
            shots.iter().all(|shot| shot.legs.iter().any(|leg| leg.is_planted)),
            "{looks_ahead}"
        );
    }
}

#[test]
fn a_body_that_has_turned_on_stairs_comes_to_rest() {
    for character in [Character::person("Idle"), Character::dog(), Character::eight_legged()] {
        for degrees in (0..6).map(|it| 30.0 + 60.0 * f64::from(it)) {
            let (mut it, height) = (character.clone(), stairs(-3.1, 0.12));
            it.play("Idle");
            for _ in 0..120 {
                it.rotation *= turn(Y, degrees / 120.0);
                it.step(height);
            }
            it.walk(4.0, height);
            let (shots, case) = (it.walk(4.0, height), (it.body.legs().len(), degrees));
            assert_eq!(landings(&shots), 0, "{case:?}");
            assert_under!(sink(&shots, height), 0.02, case);
        }
    }
}

#[test]
fn a_jump_fades_it_out_and_a_landing_fades_it_in() {
    for is_told in [true, false] {
        let (mut person, height) = (Character::person("Idle"), slope(20.0));
        let mut shots = person.walk(0.5, height);
        for frame in 1..=60 {
            let seconds = f64::from(frame) / 60.0;
            person.advance();
            person.at.y = 4.9 * seconds * (1.0 - seconds);
            let shot = person.plant_with(ground(height), |it| it.airborne(is_told && frame < 60));
            if frame == 30 {
                assert!(
                    !person.planter.is_grounded() && shot.legs.iter().all(|leg| !leg.is_planted)
                );
                assert_eq!(shot.pose, person.animated());
            }
            shots.push(shot);
        }
        shots.extend(person.walk(1.0, height));
        assert_eq!(landings(&shots), 2, "{is_told}");
        let offsets: Vec<_> =
            shots.iter().map(|shot| shot.legs[0].ankle - shot.legs[0].animated).collect();
        assert_under!(
            most(offsets.windows(2).map(|pair| (pair[1] - pair[0]).norm())),
            0.09,
            is_told
        );
        let rest = &shots[shots.len() - 20..];
        assert_under!(sink(rest, height).max(hover(rest, height)), 2e-3, is_told);
    }
}

#[test]
fn a_foot_over_a_ledge_steps_onto_it_and_does_not_reach_for_the_bottom() {
    for below in [f64::NAN, -3.0] {
        let shots = Character::person("Idle").walk(2.0, |at| if at.x > 0.03 { below } else { 0.0 });
        assert_under!(most(legs(&shots).map(|leg| leg.animated.y - leg.ankle.y)), 0.01, below);
        let rest = &shots[shots.len() - 30..];
        assert!(legs(rest).all(|leg| leg.is_planted && leg.toe.x < 0.03), "{below}");
    }
}

#[test]
fn the_torso_leans_into_a_climb() {
    let lean = |degrees: f64, scale: f32| {
        let mut person = Character::person("Walk");
        person.planter.set_lean(scale);
        let pose = person.walk(2.0, slope(degrees)).pop().unwrap().pose;
        let chest = person.skeleton.find("chest").unwrap();
        let [ours, own] =
            [pose, person.animated()].map(|it| world(&person.skeleton, &it, chest).direction(Y));
        (ours.z.asin() - own.z.asin()).to_degrees()
    };
    assert!((5.0..15.0).contains(&lean(25.0, 1.0)));
    assert!((-5.0..0.0).contains(&lean(-25.0, 1.0)));
    assert_under!(lean(25.0, 0.0).abs(), 1e-3);
}

#[test]
fn at_the_suggested_speed_stairs_are_mostly_taken_one_at_a_time() {
    let (mut person, height) = (Character::person("Walk"), stairs(1.6, 0.18));
    let pace = |_| {
        person.speed = 1.1 * f64::from(person.planter.suggested_speed());
        (person.speed, person.step(height))
    };
    let (speeds, shots): (Vec<_>, Vec<_>) = (0..480).map(pace).unzip();
    assert!(
        speeds[10] > 1.05 && (0.45..0.65).contains(&speeds[400]),
        "{} {}",
        speeds[10],
        speeds[400]
    );
    let landed = legs(&shots[200..]).filter(|leg| leg.footstep == Some(Footstep::Landed));
    let treads: Vec<_> = landed.map(|leg| (height(leg.toe) / 0.18).round() as i32).collect();
    let singles = treads.windows(2).filter(|pair| pair[1] - pair[0] == 1).count();
    assert!(treads.len() == 8 && singles >= 5 && treads[7] - treads[0] <= 8, "{treads:?}");
    assert_under!(sink(&shots, height).max(slip(&shots)), 3e-3);
}

#[test]
fn rubble_is_crossed_within_the_limits() {
    for seed in 0..6 {
        let mut random = Random::new(seed);
        let blocks: Vec<_> = (0..256).map(|_| random.between(0.0, 0.14)).collect();
        let height =
            |at: Vector| blocks[(at.z / 0.35 + 8.0) as usize * 2 + usize::from(at.x > 0.0)];
        let mut person = Character::person("Walk");
        let shots = person.walk(5.0, height);
        assert_under!(sink(&shots, height), 5e-3, seed);
        assert_under!(hover(&shots, height), 0.015, seed);
        assert_under!(slip(&shots), 5e-3, seed);
        let skeleton = person.skeleton.cast::<f64>().unwrap();
        let locals = shots.iter().flat_map(|shot| skeleton.joints().iter().zip(shot.pose.iter()));
        assert_under!(most(locals.map(|(joint, local)| excess(joint, &widen(local)))), 0.05, seed);
    }
}

#[test]
fn a_long_body_stays_grounded_on_steep_stairs() {
    for rise in [0.17, -0.17] {
        let (mut dog, height) = (Character { speed: 0.4, ..Character::dog() }, stairs(-1.0, rise));
        let shots: Vec<_> = (0..180)
            .map(|_| {
                dog.advance();
                // Its origin is on the ground under its pelvis, and its middle is well ahead of that.
                dog.at.y = height(dog.at + Z * f64::from(dog.animated()[0].translation.z));
                let shot = dog.plant(ground(height));
                assert!(dog.planter.is_grounded(), "{rise} at {}", dog.time);
                shot
            })
            .collect();
        assert_under!(sink(&shots, height), 0.01, rise);
        assert_under!(slip(&shots), 0.01, rise);
    }
}

#[test]
fn knees_bend_forward_on_any_ground() {
    for height in [stairs(1.0, 0.2), stairs(1.0, -0.2)] {
        let shots = Character::person("Walk").walk(4.0, height);
        let bends =
            legs(&shots).map(|leg| (leg.knee - leg.hip).cross(&(leg.ankle - leg.knee)).normalize());
        assert_under!(most(bends.map(|axis| axis.angle(&X))), 0.3);
    }
}

#[test]
fn with_no_gait_it_still_follows_the_ground() {
    let (mut person, height) =
        (Character { looks_ahead: false, ..Character::person("Walk") }, slope(20.0));
    let shots = person.walk(4.0, height);
    assert!((6..=9).contains(&landings(&shots)));
    assert_under!(sink(&shots, height), 0.01);
    assert_under!(hover(&shots, height), 0.02);
    assert_under!(slip(&shots), 0.02);
}

#[test]
fn any_up_scale_or_mirror_gives_the_same_pose() {
    let (height, mut usual) = (stairs(1.0, 0.18), Character::person("Walk"));
    for (rotation, scale) in [
        (turn(X + Z, 130.0), [1.0; 3]),
        (turn(X, 90.0), [100.0; 3]),
        (turn(Y, 40.0), [-0.5, 0.5, 0.5]),
    ] {
        let (scale, up) = (Vector::from(scale), rotation * Y);
        let mut other = Character { rotation, scale, ..Character::person("Walk") };
        (usual.time, usual.at) = (0.0, Vector::zeros());
        usual.planter.reset();
        for frame in 0..200 {
            let expected = usual.step(height).pose;
            (other.time, other.at) = (usual.time, rotation * usual.at * scale.y);
            let turned = |at: ik::nalgebra::Point3<f64>| {
                height(rotation.inverse() * at.coords / scale.y) * scale.y
            };
            let pose = other.plant(ik::ground::HeightFunction::new(up, turned)).pose;
            let gap = |joint| {
                (world(&usual.skeleton, &pose, joint).position()
                    - world(&usual.skeleton, &expected, joint).position())
                .norm()
            };
            assert_under!(most((0..pose.len()).map(gap)), 1e-3, (scale, frame));
        }
    }
}
