//! Each kind of suspect moment, planted by itself, and runs that have none.

#[path = "../../examples/record.rs"]
#[allow(dead_code, reason = "the example's `main`")]
pub mod example;

use std::ops::RangeInclusive;

use ik::{
    Aim, AimGoal, Goal, Placement, TwoBone,
    feet::{Motion, Planter},
    nalgebra::Point3,
    record::Recorder,
};
use ik_analysis::Fault;
use ik_scene::Scene;
use support::{Random, X, rigs};

use crate::{
    DT, builtin,
    games::{self, Course, Walk},
    record, survey,
};

pub fn faults(scene: &Scene) -> Vec<(Fault, RangeInclusive<usize>, String)> {
    survey(scene).suspects.into_iter().map(|it| (it.fault, it.frames, it.words)).collect()
}

fn of_game(game: impl FnOnce(&Recorder)) -> Vec<(Fault, RangeInclusive<usize>, String)> {
    faults(&record(game).0.scene(""))
}

/// Two seconds of a leg, with a goal that `change` may replace or leave out.
fn of_leg(
    mut change: impl FnMut(usize, Point3<f32>) -> Option<Goal>,
) -> Vec<(Fault, RangeInclusive<usize>, String)> {
    of_game(|recorder| {
        let skeleton = rigs::leg().skeleton();
        let (mut leg, mut character) =
            (TwoBone::new(&skeleton, 0, 1, 2).unwrap(), recorder.character("leg", &skeleton));
        for frame in 0..120 {
            let (mut pose, sway) = (skeleton.rest_pose(), (frame as f32 * 0.1).sin());
            let mut pose = character.record(&mut pose, frame as f64 * DT);
            if let Some(goal) = change(frame, Point3::new(0.0, -0.6, 0.2 * sway)) {
                leg.solve(&mut pose, goal.pole_direction([0.0, 0.0, 1.0]));
            }
        }
    })
}

#[track_caller]
fn assert_only(
    found: &[(Fault, RangeInclusive<usize>, String)],
    fault: Fault,
    frames: RangeInclusive<usize>,
    cause: &str,
) {
    let [(kind, run, words)] = found else { panic!("{found:?}") };
    let is_there =
        run.start().abs_diff(*frames.start()) <= 2 && run.end().abs_diff(*frames.end()) <= 2;
    assert!(*kind == fault && is_there && words.contains(cause), "{found:?}");
}

#[test]
fn clean_runs_have_none() {
    assert_eq!(of_leg(|_, at| Some(Goal::at(at))), []);
    assert_eq!(of_leg(|frame, at| Some(Goal::at(at).weight((frame as f32 / 60.0).powi(2)))), []);
    assert_eq!(of_game(|recorder| drop(games::walk(recorder, Walk::Plain, 400))), []);
    assert_eq!(of_game(|recorder| drop(games::climb(recorder, false, 300))), []);
    for name in ["two-bone", "walk", "quadruped"] {
        assert_eq!(faults(&builtin(name)), [], "{name}");
    }
}

#[test]
fn a_miss_is_listed_with_its_reason() {
    let far = |frame: usize| 0.3 * (-((frame as f32 - 60.0) / 20.0).powi(2)).exp();
    let found = of_leg(|frame, _| Some(Goal::at([0.0, -0.6 - far(frame), 0.0])));
    // 0.85 is passed where the exponent is ln(0.25 / 0.3).
    assert_only(&found, Fault::Miss, 52..=68, "0.05 short: the goal is beyond the reach");
}

#[test]
fn a_pop_is_blamed_on_what_jumped() {
    let found = of_leg(|frame, at| {
        Some(Goal::at(at + X.cast() * if (50..53).contains(&frame) { 0.2 } else { 0.0 }))
    });
    assert_only(&found, Fault::Pop, 50..=53, "the goal jumps");
    let found = of_leg(|frame, at| Some(Goal::at(at).weight(if frame < 70 { 1.0 } else { 0.2 })));
    assert_only(&found, Fault::Pop, 70..=70, "weight changes at once");
    assert_only(
        &of_leg(|frame, at| (frame < 30).then(|| Goal::at(at))),
        Fault::Pop,
        30..=30,
        "IK goes off",
    );
}

#[test]
fn jitter_is_found_in_noise_and_in_a_tremor() {
    let mut random = Random::new(1);
    let shakes = |frame: usize| f32::from((40..80).contains(&frame));
    let found =
        of_leg(|frame, at| Some(Goal::at(at + random.direction().cast() * 0.008 * shakes(frame))));
    assert_only(&found, Fault::Jitter, 41..=78, "the goal shakes");
    let found = of_leg(|frame, at| {
        Some(Goal::at(at + X.cast() * 0.01 * (frame % 2) as f32 * shakes(frame)))
    });
    assert_only(&found, Fault::Jitter, 41..=78, "the goal shakes");
}

#[test]
fn a_joint_that_hits_its_stop_is_listed_though_its_goal_is_reached() {
    let found = of_game(|recorder| {
        let skeleton = rigs::leg()
            .limited(0, rigs::ball(-support::Y, 120.0, 30.0))
            .limited(1, rigs::hinge(X, 0.0, 150.0))
            .skeleton();
        let (mut leg, mut character) =
            (TwoBone::new(&skeleton, 0, 1, 2).unwrap(), recorder.character("leg", &skeleton));
        for frame in 0..30 {
            let (mut pose, angle) = (skeleton.rest_pose(), (frame as f32 - 10.0).max(0.0) * 0.11);
            let goal = Goal::at([0.0, -0.8, 0.0]).pole_direction([angle.sin(), 0.0, angle.cos()]);
            assert!(leg.solve(&mut character.record(&mut pose, frame as f64 * DT), goal).reached());
        }
    });
    assert_only(&found, Fault::Stop, 15..=15, "hits its stop");
}

#[test]
fn a_foot_that_a_later_solve_drags_is_sliding() {
    let found = of_game(|recorder| {
        let scene = builtin("walk");
        let (skeleton, body) = (scene.skeleton(), scene.body());
        let (mut planter, limb) = (Planter::new(skeleton, &body).unwrap(), &body.legs()[0]);
        let mut leg = TwoBone::new(skeleton, limb.root(), limb.mid(), limb.end()).unwrap();
        let mut character = recorder.character("stander", skeleton);
        for frame in 0..100 {
            let mut pose = skeleton.rest_pose();
            let mut pose = character.record(&mut pose, frame as f64 * DT);
            _ = planter.update(
                &mut pose,
                Motion::new(Placement::at([1e4, 0.0, -1e4]), DT),
                Course(0.0),
            );
            let ankle = skeleton.model_transform(&*pose, limb.end());
            let dragged =
                ankle.position() + ik::nalgebra::Vector3::new(0.0, 0.02, 0.001 * frame as f32);
            leg.solve(&mut pose, Goal::at(dragged).rotation(ankle.rotation()));
        }
    });
    // A twentieth of 0.98 m, from the hip to the toe, at a millimetre a frame.
    assert_only(&found, Fault::Slide, 50..=99, "foot_l slides");
}

#[test]
fn a_raised_toe_that_is_laid_flat_has_not_sunk_and_a_foot_that_is_pushed_down_has() {
    let sinks = |push: f32| {
        let found = of_game(|recorder| {
            let scene = builtin("walk");
            let (skeleton, body) = (scene.skeleton(), scene.body());
            let (mut planter, limb) = (Planter::new(skeleton, &body).unwrap(), &body.legs()[0]);
            let mut character = recorder.character("stander", skeleton);
            for frame in 0..60 {
                let mut pose = skeleton.rest_pose();
                pose[limb.end()].rotation *= support::narrow_rotation(support::turn(X, -35.0));
                let mut pose = character.record(&mut pose, frame as f64 * DT);
                let motion = Motion::new(Placement::default(), DT).contacts(&[1.0, 1.0]);
                _ = planter.update(&mut pose, motion, Course(0.0));
                *pose.edit() = skeleton.rest_pose();
                pose.edit()[body.pelvis().unwrap()].translation.y -= push;
            }
        });
        found.iter().any(|it| it.0 == Fault::Sink)
    };
    assert_eq!([sinks(0.0), sinks(0.07)], [false, true]);
}

#[test]
fn bad_input_is_the_worst_and_its_jumps_are_not_listed_again() {
    let found = of_game(|recorder| drop(games::walk(recorder, Walk::Eventful, 135)));
    assert_eq!((found[0].0, &found[0].1), (Fault::Invalid, &(117..=117)), "{found:?}");
    assert_eq!(found[0].2, "the input transform of pelvis is not finite");
    assert!(found[1..].iter().all(|it| *it.1.end() < 112), "{found:?}");
}

#[test]
fn systems_that_record_in_turn_make_one_frame_and_a_rollback_hides_nothing() {
    let (saved, live) = record(|recorder| {
        let scene = builtin("walk");
        let (skeleton, body) = (scene.skeleton(), scene.body());
        let (mut planter, limb) = (Planter::new(skeleton, &body).unwrap(), &body.arms()[0]);
        let mut arm = TwoBone::new(skeleton, limb.root(), limb.mid(), limb.end()).unwrap();
        let mut character = recorder.character("stander", skeleton);
        let frame = |frame: usize| {
            // In every eighth frame, the last four are played again.
            let tick = frame - frame / 8 * 4;
            let (mut pose, seconds, origin) =
                (skeleton.rest_pose(), tick as f64 * DT, if tick < 20 { 0.0 } else { -500.0 });
            planter.shift_origin([if tick == 20 && frame == 36 { -500.0 } else { 0.0 }, 0.0, 0.0]);
            let motion = Motion::new(Placement::at([origin, 0.0, 0.0]), DT);
            _ = planter.update(&mut character.record(&mut pose, seconds), motion, Course(0.0));
            pose[limb.end()].scale *= 1.5;
            arm.solve(
                &mut character.record(&mut pose, seconds),
                Goal::at([0.3, if tick < 51 { 1.2 } else { 1.4 }, 0.3]),
            );
            pose
        };
        (0..140).map(frame).collect::<Vec<_>>()
    });
    let scene = saved.scene("");
    crate::assert_replays(&scene, &live);
    let found = faults(&scene);
    assert!(
        matches!(&found[..], [(Fault::Pop, _, words)] if words.ends_with("the goal jumps")),
        "{found:?}"
    );
}

#[test]
fn an_aim_that_passes_overhead_flips_and_a_goal_that_is_undone_is_missed() {
    let skeleton = rigs::leg().skeleton();
    let found = of_game(|recorder| {
        let (mut aim, mut character) =
            (Aim::new(&skeleton, 2, 2).unwrap(), recorder.character("eye", &skeleton));
        for frame in 0..100 {
            let goal = AimGoal::new([0.0, 0.0, 1.0], [0.01, 1.0, 1.0 - frame as f32 * 0.02])
                .up([0.0, 1.0, 0.0], [0.0, 1.0, 0.0]);
            aim.solve(&mut character.record(&mut skeleton.rest_pose(), frame as f64 * DT), goal);
        }
    });
    // It is within 5° of straight up for 8 frames on either side.
    assert_only(&found, Fault::Flip, 42..=58, "its aim passes in line with its up direction");

    let found = of_game(|recorder| {
        let (mut leg, mut character) =
            (TwoBone::new(&skeleton, 0, 1, 2).unwrap(), recorder.character("leg", &skeleton));
        for frame in 0..20 {
            let mut pose = skeleton.rest_pose();
            let mut pose = character.record(&mut pose, frame as f64 * DT);
            leg.solve(&mut pose, Goal::at([0.0, -0.6, 0.0]));
            pose.edit()[0].translation.x = 0.085;
        }
    });
    assert_only(&found, Fault::Miss, 0..=19, "a later solve or edit takes it 10% of the limb away");
}
