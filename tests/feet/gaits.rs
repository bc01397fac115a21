//! What is found in a clip. The built-in walk has a stride of 1.21 m in 1.1 s, and each foot is down
//! for 0.6 of it: the left from its start, and the right from halfway.

use ik::{
    Body, BodyHints, Error, Joint, Skeleton, Transform,
    feet::{Gait, Planter},
};
use support::Z;

use crate::{
    assert_under,
    character::{Character, ground},
    measures::{hover, sink, slip},
    stairs,
};

fn is_down(leg: usize, seconds: f64) -> bool {
    (seconds / 1.1 + 0.5 * leg as f64).fract() < 0.6
}

#[test]
fn a_walk_in_place_gives_its_velocity_and_contacts() {
    let gait = Character::person("Walk").gait;
    assert!(gait.is_looped() && !gait.has_root_motion());
    assert_under!((gait.velocity() - Z * 1.1).norm(), 1e-3);
    for (leg, seconds) in
        (0..220).flat_map(|it| [0, 1].map(|leg| (leg, 1.0 + f64::from(it) / 100.0)))
    {
        let near = [-0.04, 0.04].map(|by| is_down(leg, seconds + by));
        assert!(near.contains(&gait.is_down(leg, seconds)), "{leg} at {seconds}");
    }
}

#[test]
fn a_stand_has_both_feet_down_and_goes_nowhere() {
    let gait = Character::person("Idle").gait;
    assert_eq!(gait.velocity().norm(), 0.0);
    assert!((0..30).all(|tenth| gait.is_down(tenth % 2, tenth as f64 / 10.0)));
}

#[test]
fn contact_curves_are_believed() {
    let person = Character::person("Walk");
    let sample = |seconds, pose: &mut ik::Pose| person.clip.sample(seconds, pose);
    let curve = |leg, seconds| f32::from(leg == 0 && (0.2..0.4).contains(&seconds));
    let gait = Gait::with_contacts(&person.planter, 1.1, sample, curve).unwrap();
    assert_eq!([0.1, 0.3, 0.5, 1.4].map(|it| gait.is_down(0, it)), [false, true, false, true]);
    assert!(!gait.is_down(1, 0.8));
}

#[test]
fn root_motion_may_stay_in_the_pose() {
    let (mut person, height) = (Character::person("Walk"), stairs(1.0, 0.18));
    let clip = person.clip.clone();
    let sample = |seconds: f32, pose: &mut ik::Pose| {
        clip.sample(seconds % 1.1, pose);
        pose[0].translation.z += 1.1 * seconds;
    };
    let gait = Gait::new(&person.planter, 4.0, sample).unwrap();
    assert!(gait.has_root_motion() && !gait.is_looped());
    let frame = |frame: u16| {
        let mut pose = person.skeleton.rest_pose();
        person.time = f64::from(frame) / 60.0;
        sample(person.time as f32, &mut pose);
        person.at.y = height(Z * 1.1 * person.time);
        let motion = person.motion(&gait);
        _ = person.planter.update(&mut pose, motion, ground(height));
        person.shot(pose)
    };
    let shots: Vec<_> = (0..240).map(frame).collect();
    assert_under!(sink(&shots, height).max(slip(&shots)), 3e-3);
    assert_under!(hover(&shots, height), 0.01);
}

#[test]
fn what_cannot_be_planted_is_refused_in_words() {
    let words = |error: Error| error.to_string();
    let stick = Skeleton::<f32>::new([Joint::new("stick", None, Transform::identity())]).unwrap();
    let legless = Body::detect(&stick, &stick.rest_pose(), &BodyHints::new()).unwrap();
    assert!(words(Planter::new(&stick, &legless).unwrap_err()).contains("no legs"));
    let person = Character::person("Walk");
    assert!(words(Planter::new(&stick, &person.body).unwrap_err()).contains("another skeleton"));
    for seconds in [-1.0, f32::NAN, 1e9] {
        assert!(
            words(Gait::new(&person.planter, seconds, |_, _| {}).unwrap_err())
                .contains("3600 seconds")
        );
    }
    let broken = Gait::new(&person.planter, 1.0, |_, pose| pose[0].translation.x = f32::NAN);
    assert!(words(broken.unwrap_err()).contains("not finite"));
}

#[test]
fn a_clip_too_far_off_for_f32_to_see_its_floor_has_no_speed() {
    let person = Character::person("Walk");
    let gait = Gait::new(&person.planter, 1.0, |_, pose| pose[0].translation.y = 1e9).unwrap();
    assert_eq!(gait.velocity().norm(), 0.0);
}
