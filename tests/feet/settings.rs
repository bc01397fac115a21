//! What a game can tell the planter: its settings, its own predicted path, and a way of travel that is not the clip's.

use ik::{Placement, feet::PathPoint};
use support::{Vector, X, Y, turn};

use crate::{
    assert_under,
    character::{Character, ground},
    level,
    measures::{legs, most, slip},
};

#[test]
fn a_kerb_above_the_step_height_is_a_wall() {
    let kerb = |at: Vector| if at.x > 0.03 { 0.25 } else { 0.0 };
    let left_ankle = |step_height: f32| {
        let mut person = Character::person("Idle");
        let mut settings = person.planter.settings();
        settings.step_height = step_height;
        person.planter.set_settings(settings);
        person.walk(2.0, kerb).pop().unwrap().legs[0].ankle
    };
    assert_under!((left_ankle(0.42).y - 0.33).abs(), 0.03);
    let beside = left_ankle(0.2);
    assert!(beside.y < 0.1 && beside.x < 0.03, "{beside:?}");
}

#[test]
fn unusable_settings_are_brought_into_range() {
    let mut planter = Character::person("Idle").planter;
    let (usual, mut settings) = (planter.settings(), planter.settings());
    (settings.step_height, settings.foot_width) = (f32::NAN, -1.0);
    planter.set_settings(settings);
    assert_eq!(
        (planter.settings().step_height, planter.settings().foot_width),
        (usual.step_height, 0.01)
    );
}

#[test]
fn a_strafe_turns_the_stride() {
    let mut person = Character { speed: 0.0, ..Character::person("Walk") };
    let strafe = |_| {
        person.at += (X + Vector::z()).normalize() * 1.1 * person.dt;
        person.step(level)
    };
    let shots: Vec<_> = (0..240).map(strafe).skip(90).collect();
    let planted = legs(&shots).filter(|leg| leg.is_planted);
    assert_under!(
        most(planted.map(|leg| (leg.heading.x.atan2(leg.heading.z).to_degrees() - 45.0).abs())),
        12.0
    );
    assert_under!(slip(&shots), 5e-3);
}

#[test]
fn the_games_own_path_moves_the_next_foothold() {
    let foothold = |degrees: f64| {
        let mut person = Character::person("Walk");
        person.walk(1.0, level);
        for _ in 0..6 {
            person.advance();
            let rotation = turn(Y, degrees);
            let later = Placement::new(person.at + rotation * Vector::z() * 1.1, rotation);
            let (mut pose, gait, path) = (
                person.animated(),
                person.gait.clone(),
                [PathPoint { seconds: 1.0, placement: later }],
            );
            let motion = person.motion(&gait).path(&path);
            assert_eq!(person.planter.update(&mut pose, motion, ground(level)), None);
        }
        most(person.planter.feet().filter_map(|foot| Some(foot.landing()?.x)))
    };
    assert_under!(foothold(0.0) + 0.1, foothold(40.0));
}
