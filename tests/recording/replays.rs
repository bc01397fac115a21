//! A replay is the game's own run.

use ik::{Goal, Joint, LocalPose, Reason, Report, Skeleton, Transform, TwistBones, TwoBone};
use ik_scene::AnyScene;
use support::{assert_under, rigs, world};

use crate::{
    DT, assert_replays, at, builtin,
    games::{self, Walk},
    joint, narrow, record, survey,
};

#[test]
fn every_solver_for_chains_replays_in_both_precisions() {
    let (saved, live) = record(|recorder| games::chains::<f32>(recorder, 40));
    let scene = saved.scene("");
    assert_replays(&scene, &live);
    let names: Vec<_> = scene.solves().iter().map(|it| it.solver().name()).collect();
    assert_eq!(names, ["two-bone", "ccd", "fabrik", "dls", "aim", "fabrik", "ccd"]);
    assert!(at(&scene, 4, |frame| frame.reports(5).is_empty() && frame.goals(5).next().is_none()));
    assert_eq!(
        at(&scene, 7, |frame| frame.reports(3)[0].miss().unwrap().reason()),
        Reason::Invalid
    );

    let (saved, live) = record(|recorder| games::chains::<f64>(recorder, 40));
    let Ok(AnyScene::F64(scene)) = saved.with("") else { panic!("it is not in f64") };
    assert_replays(&scene, &live);
}

#[test]
fn recording_changes_no_result() {
    let off = Default::default();
    assert_eq!(record(|it| games::chains::<f32>(it, 10)).1, games::chains(&off, 10));
    assert_eq!(
        record(|it| games::walk(it, Walk::Batched, 120)).1,
        games::walk(&off, Walk::Batched, 120)
    );
    assert_eq!(record(|it| games::climb(it, true, 120)).1, games::climb(&off, true, 120));
}

#[test]
fn a_planter_replays_whatever_the_game_does_to_it() {
    for kind in [Walk::Plain, Walk::Batched, Walk::Eventful] {
        let (saved, live) = record(|recorder| games::walk(recorder, kind, 400));
        let scene = saved.scene("");
        assert_replays(&scene, &live);
        assert_eq!(survey(&scene).guessed, []);
        let last = live.len() - 1;
        assert!(at(&scene, last, |frame| frame.feet().any(|it| it.report.platform() == Some(9))));
    }
}

#[test]
fn a_climber_and_a_whole_body_replay_whatever_the_game_does_to_them() {
    let (saved, live) = record(|recorder| games::climb(recorder, true, 300));
    assert_replays(&saved.scene(""), &live);
    let (saved, live) = record(|recorder| games::reach(recorder, 240));
    assert_replays(&saved.scene(""), &live);
}

#[test]
fn characters_on_several_threads_share_one_file() {
    let (saved, (walker, climber)) = record(|recorder| {
        std::thread::scope(|scope| {
            let walker = scope.spawn(|| games::walk(recorder, Walk::Plain, 100));
            let climber = games::climb(recorder, false, 100);
            (walker.join().unwrap(), climber)
        })
    });
    assert_replays(&saved.scene("character = 'walker'"), &walker);
    assert_replays(&saved.scene("character = 'Climber'"), &climber);
    assert!(saved.with("character = 'waker'").unwrap_err().contains("\"walker\""));
}

#[test]
fn a_batch_is_recorded_for_each_of_its_characters() {
    let skeleton = rigs::leg().skeleton::<f32>();
    let (saved, live) = record(|recorder| {
        let mut characters: Vec<_> =
            (0..19).map(|_| recorder.character("leg", &skeleton)).collect();
        let mut poses = vec![skeleton.rest_pose(); 19];
        let goals: Vec<_> = (0..19).map(|it| Goal::at([0.01 * it as f32, -0.6, 0.1])).collect();
        let mut recorded: Vec<_> =
            characters.iter_mut().zip(&mut poses).map(|(it, pose)| it.record(pose, 0.0)).collect();
        TwoBone::new(&skeleton, 0, 1, 2).unwrap().solve_batch(
            &mut recorded,
            &goals,
            &mut [Report::default(); 19],
        );
        drop(recorded);
        poses
    });
    let recording = saved.open().unwrap();
    assert_eq!(recording.characters().take(2).collect::<Vec<_>>(), ["leg", "leg_1"]);
    for (index, live) in live.iter().enumerate() {
        let scene = narrow(AnyScene::replay(&recording, index).unwrap());
        assert_eq!(scene.solves().len(), 1);
        assert_replays(&scene, std::slice::from_ref(live));
    }
}

#[test]
fn a_game_may_have_its_own_order_no_names_short_poses_and_new_solvers_in_every_frame() {
    let down = Transform::from_translation([0.0, -0.4, 0.0]);
    let joints = [Some(1), Some(3), Some(0), None].map(|parent| Joint::new("", parent, down));
    let (skeleton, stranger) = (Skeleton::new(joints).unwrap(), rigs::leg().skeleton::<f32>());
    let (saved, live) = record(|recorder| {
        let mut character = recorder.character("", &skeleton);
        let frame = |frame: usize| {
            let mut pose = skeleton.rest_pose();
            let mut recorded =
                character.record(&mut pose[..if frame == 5 { 2 } else { 4 }], frame as f64 * DT);
            let goal = Goal::at([0.3, -1.0, frame as f32 * 0.001]).pole([0.0, 0.0, 1.0]);
            TwoBone::new(&skeleton, 3, 1, 0).unwrap().solve(&mut recorded, goal);
            TwistBones::new(&skeleton, 1, 2, &[0]).unwrap().apply(&mut recorded);
            if frame == 9 {
                TwoBone::new(&stranger, 0, 1, 2).unwrap().solve(&mut recorded, goal);
                recorded.set_translation(2, [1.0; 3].into());
            }
            drop(recorded);
            pose
        };
        (0..100).map(frame).collect::<Vec<_>>()
    });
    let scene = saved.scene("");
    assert_replays(&scene, &live);
    assert_eq!(scene.solves().len(), 1);
    assert!(saved.open().unwrap().warnings()[0].contains("a solver of another skeleton"));
    let worst = &survey(&scene).suspects[0];
    assert_eq!(
        (worst.worst, &*worst.words),
        (5, "not solved: the pose is too short to hold joint_3")
    );
}

#[test]
fn an_exported_frame_solves_as_it_did() {
    let (saved, _) = record(|recorder| games::chains::<f64>(recorder, 3));
    let Ok(AnyScene::F64(scene)) = saved.with("") else { panic!("it is not in f64") };
    let (text, expected, reached) = at(&scene, 0, |frame| {
        (frame.export(), frame.solved().clone(), frame.reports(0)[0].distance())
    });
    let Ok(AnyScene::F64(small)) = AnyScene::parse(&text, "frame.toml") else { panic!("{text}") };
    assert!(small.skeleton().joints().len() < scene.skeleton().joints().len());
    assert_eq!(small.solves().len(), 5);
    at(&small, 0, |frame| {
        assert_under!((frame.reports(0)[0].distance() - reached).abs(), 1e-9);
        let tip = scene.solves()[0].tips().next().unwrap();
        let own = joint(small.skeleton(), scene.skeleton().joints()[tip].name());
        let [ours, theirs] =
            [world(small.skeleton(), frame.solved(), own), world(scene.skeleton(), &expected, tip)];
        assert_under!((ours.position() - theirs.position()).norm(), 1e-9);
    });
    for frame in 1..3 {
        assert!(AnyScene::parse(&at(&scene, frame, |it| it.export()), "frame.toml").is_ok());
    }
}

#[test]
fn an_exported_walker_or_climber_stands_where_it_stood() {
    for (name, index, bound) in [("walk", 200, [0.1, 0.03]), ("climb", 600, [1e-3, 1e-3])] {
        let scene = builtin(name);
        let toes = |scene: &ik_scene::Scene, frame: ik_scene::Frame| {
            let place = |pose, name| {
                world(scene.skeleton(), pose, joint(scene.skeleton(), name)).position()
            };
            ["toe_l", "toe_r"]
                .map(|toe| place(frame.solved(), toe) - place(frame.input(), "pelvis"))
        };
        let (text, expected) = at(&scene, index, |frame| (frame.export(), toes(&scene, frame)));
        let small = narrow(
            AnyScene::parse(&text, "frame.toml").unwrap_or_else(|error| panic!("{error}\n{text}")),
        );
        let found = at(&small, 0, |frame| toes(&small, frame));
        let gap = |toe: usize| (found[toe] - expected[toe]).norm();
        // The walker is on the landing. Its stride has been shortened for the ramp, which a still scene cannot know.
        assert_under!(gap(0).min(gap(1)), bound[0], name);
        assert_under!(
            (0..2).map(|toe| (found[toe] - expected[toe]).y.abs()).fold(1.0, f64::min),
            bound[1],
            name
        );
    }
}
