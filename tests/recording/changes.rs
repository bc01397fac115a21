//! A recording, solved again with something changed.

use ik_analysis::Fault;
use support::{assert_under, world};

use crate::{
    at, bits,
    games::{self, Course, Walk},
    joint, record, survey,
    suspects::{example, faults},
};

const ARM: &str = "[[solve]]\nsolver = 'two-bone'\nroot = 'shoulder_r'\nmid = 'elbow_r'\n[[solve.goal]]\njoint = 'hand_r'\nrecorded = 1\n";

#[test]
fn a_pole_a_limit_and_a_solver_can_each_be_changed() {
    let (saved, ()) = record(|recorder| example::play(recorder, true).unwrap());
    let kinds =
        |lines: &str| faults(&saved.scene(lines)).into_iter().map(|it| it.0).collect::<Vec<_>>();
    let tables = saved.scene("").write_recorded_solves();
    assert!(!saved.scene(&tables).changes_recording());
    assert_eq!(survey(&saved.scene(&tables)).first_difference, None);

    assert_eq!(kinds(&format!("{ARM}pole_direction = [0, -1, 0]")), [Fault::Invalid, Fault::Stop]);
    let knee = "[limits]\nknee_l = { hinge = [1, 0, 0], degrees = [0, 150] }";
    assert_eq!(kinds(knee), [Fault::Invalid, Fault::Flip]);
    assert_eq!(survey(&saved.scene(knee)).first_significant.unwrap().0, 114);

    let dls = saved.scene(
        &(ARM.replace("two-bone", "dls").replace("mid = 'elbow_r'\n", "")
            + "position = [0, 0.1, 0]"),
    );
    at(&dls, 10, |frame| {
        let hand = |pose| world(dls.skeleton(), pose, joint(dls.skeleton(), "hand_r")).position();
        assert!(frame.reports(0)[0].iterations() > 1);
        assert_under!(
            (hand(frame.solved()) - hand(frame.recorded().unwrap()) - support::Y * 0.1).norm(),
            1e-3
        );
    });
}

#[test]
fn what_a_recording_has_settled_is_refused() {
    let (saved, ()) = record(|recorder| example::play(recorder, true).unwrap());
    for (lines, cause) in [
        ("clip = 0".into(), "fix.toml:3:8: a scene that plays a recording has no use for `clip`"),
        ("[play]".into(), "no use for [play]"),
        ("[feet]".into(), "no recorded feet"),
        (ARM.replace("= 1", "= 3"), "`recorded` should be under 3"),
        (format!("{ARM}attach = 'head'"), "takes no `path` or `attach`"),
        (
            ARM.replace("two-bone", "whole-body").replace("mid = 'elbow_r'\n", ""),
            "only stand for a recorded one",
        ),
    ] {
        let error = saved.with(&lines).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_probe_that_was_never_recorded_gets_the_nearest_plane_and_is_marked() {
    let (saved, _) = record(|recorder| games::walk(recorder, Walk::Plain, 400));
    let scene = saved.scene("[feet]\nlook_ahead = false");
    let (mut guesses, mut right) = (0, 0);
    let survey = ik_analysis::survey(&scene, |frame| {
        for (_, (_, hit)) in
            frame.probes().iter().enumerate().filter(|it| frame.probe_is_guessed(it.0))
        {
            let error = hit.map(|it| it.point().y - Course(frame.time()).height(it.point().z));
            (guesses, right) =
                (guesses + 1, right + usize::from(error.is_some_and(|it| it.abs() < 1e-3)));
        }
        Some(())
    });
    assert!(!survey.unwrap().guessed.is_empty());
    // The rest are by an edge, where the nearest plane is the other tread's.
    assert!(guesses > 400 && right * 10 > guesses * 8, "{right} of {guesses}");
}

#[test]
fn a_changed_frame_is_the_same_however_it_is_come_to() {
    let (saved, live) = record(|recorder| games::climb(recorder, true, 260));
    let scene = saved.scene("[stiffness]\nchest = 0.6");
    let (mut player, mut poses) = (scene.player(), Vec::new());
    while let Some(frame) = player.advance() {
        poses.push(bits(frame.solved()));
        let on_holds = frame.climb().unwrap().climber().holds().flatten().count();
        assert_eq!(on_holds == 0, (200..205).contains(&frame.index()), "frame {}", frame.index());
    }
    assert!(poses[100] != bits(&live[100]));
    for index in [250, 100] {
        player.head_for(index);
        while player.advance().unwrap().index() < index {}
        assert!(bits(player.current().unwrap().solved()) == poses[index]);
    }
}
