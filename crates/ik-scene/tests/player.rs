//! What the `ik` command does not use: seeking, trials, drags, crowds, and writing limits.

use ik::{AxisOrder, Limit, Pose};
use ik_scene::{AnyScene, Player, Scene};
use ik_scene_file::write_limit;

/// The arm's solve begins where the spine's leaves it.
const WAVE: &str = r#"
rig.builtin = "humanoid"
solve = [
    { solver = "ccd", root = "spine", goal = [{ joint = "head", path = [[0, 0, 1.5, 0.2], [1, 0.2, 1.5, 0]] }] },
    { solver = "fabrik", root = "shoulder_l", goal = [{ joint = "hand_l", position = [0.4, 1.5, 0.4] }] },
]
[play]
"#;

fn scene(text: &str) -> Scene {
    let AnyScene::F32(scene) = AnyScene::parse(text, "test").unwrap() else { panic!("not f32") };
    scene
}

#[test]
fn a_frame_and_its_trial_are_the_same_however_they_are_come_to() {
    for (warm, skips) in [("", false), ("warm = false", true), ("warm = true", false)] {
        let (scene, mut poses) = (scene(&format!("{WAVE}{warm}")), Vec::new());
        let mut player = scene.player();
        while let Some(frame) = player.advance() {
            poses.push(frame.solved().clone());
        }
        for index in [30, 5, 5, 60] {
            player.head_for(index);
            let solved = (1..).find(|_| player.advance().unwrap().index() == index).unwrap();
            assert_eq!(solved == 1, skips);
            let frame = player.current().unwrap();
            let mut trial = frame.trial(1);
            assert_eq!(trial.run(&mut ()), frame.reports(1));
            assert!(*frame.solved() == poses[index] && *trial.pose() == poses[index]);
            trial.move_goal(0, [9.0, 0.0, 0.0].into());
            assert!(!trial.run(&mut ())[0].reached());
            // A goal that has been moved is solved with no memory.
            if !warm.is_empty() {
                trial.move_goal(0, frame.goals(1).next().unwrap().goal.position.unwrap());
                trial.rewind();
                assert_eq!(trial.run(&mut ()), frame.reports(1));
                assert!(*trial.pose() == poses[index]);
            }
        }
    }
}

#[test]
fn a_dragged_goal_is_tracked_and_comes_to_the_scene_s_own_answer_when_let_go() {
    let start = |z: f64| {
        let mut player = scene(&format!(
            "rig.builtin = 'humanoid'\n[[solve]]\nsolver = 'ccd'\nroot = 'hip_l'\n\
             goal = [{{ joint = 'foot_l', position = [0.092, 1.6, {z}] }}]\n\
             [limits]\nhip_l = {{ ball = [0, -1, 0], swing = 80 }}\nknee_l = 'fixed'"
        ))
        .player();
        player.advance();
        player
    };
    let knee = |player: &Player| {
        let skeleton = player.scene().skeleton();
        let knee = skeleton.find("knee_l").unwrap();
        skeleton.model_transform(player.current().unwrap().solved(), knee).position()
    };
    let mut player = start(-0.1);
    for step in 1..=20 {
        let mut next = start(-0.1 + 0.0051 * f64::from(step));
        next.follow_drag(Some(&player), 1.0 / 60.0);
        assert!((knee(&next) - knee(&player)).norm() < 0.06, "{step}");
        player = next;
    }
    let own = knee(&start(-0.1 + 0.0051 * 20.0));
    assert!((knee(&player) - own).norm() > 0.1);
    let has_arrived = (0..90).any(|frame| {
        let before = knee(&player);
        player.let_go();
        let is_swinging = player.follow_drag(None, 1.0 / 60.0);
        assert!((knee(&player) - before).norm() < 0.06, "{frame}");
        !is_swinging
    });
    assert!(has_arrived);
    assert!((knee(&player) - own).norm() < 1e-4);
}

#[test]
fn a_written_limit_reads_back() {
    let span = |low: f64, high: f64| low.to_radians() as f32..=high.to_radians() as f32;
    let (thirty, seventy) = span(30.0, 70.0).into_inner();
    let joints = "joint = [{ name = 'a' }, { name = 'b' }]\nlimits.b = { slider = [1, 0, 0], range = [0, 1] }";
    let bare = scene(joints);
    for limit in [
        Limit::Fixed,
        Limit::Free,
        Limit::Unlimited,
        Limit::hinge([0.1, -2e-9, 3e9], span(135.0, 225.5)),
        Limit::ball([0.0, 1.0, 0.0], thirty, span(-10.0, 20.0)),
        Limit::oval_ball([1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [seventy, thirty], span(0.0, 0.0))
            .centred_on([1.0, 0.2, 0.0]),
        Limit::angles(AxisOrder::Zxy, [span(-35.0, 50.0), span(0.0, 0.0), span(1.0, 2.0)]),
        Limit::slider([0.0, 0.0, 1.0], -0.25..=1e-3),
        Limit::planar([0.0, 1.0, 0.0]),
        Limit::slider([0.0, 0.0, 1.0], -0.25..=1.0).mimicking(1, -0.5, 0.125),
        Limit::hinge([1.0, 0.0, 0.0], span(-30.0, 70.0)).mimicking(1, 2.0, thirty),
    ] {
        let text = write_limit(&limit, bare.skeleton());
        let scene = scene(&format!("{joints}\nlimits.a = {text}"));
        assert_eq!(*scene.skeleton().joints()[0].limit(), limit);
    }
}

#[test]
fn a_crowd_walks_out_of_step_with_its_feet_on_a_ramp() {
    let scene = scene(
        "rig = { builtin = 'humanoid', clip = 'Walk' }
        feet.crowd = { rows = 4, columns = 5, spacing = 2 }
        ground.profile = [[-20, -6], [20, 6]]
        play.seconds = 1",
    );
    let (skeleton, mut player) = (scene.skeleton(), scene.player());
    let at =
        |pose: &Pose, name| skeleton.model_transform(pose, skeleton.find(name).unwrap()).position();
    // A toe's joint is 0.02 above its sole.
    let depth = |pose: &Pose| {
        let [left, right] =
            ["toe_l", "toe_r"].map(|toe| at(pose, toe)).map(|at| 0.3 * at.z + 0.02 - at.y);
        left.max(right)
    };
    let mut deepest = [0_f32; 2];
    while let Some(frame) = player.advance() {
        assert_eq!(frame.crowd_solved().len(), 19);
        for (deepest, poses) in deepest.iter_mut().zip([frame.crowd_input(), frame.crowd_solved()])
        {
            *deepest = poses.iter().map(depth).fold(*deepest, f32::max);
        }
    }
    assert!(deepest[0] > 0.05 && deepest[1] < 0.01, "{deepest:?}");

    let frame = player.current().unwrap();
    let all: Vec<_> = frame.crowd_solved().iter().chain([frame.solved()]).collect();
    for (index, pose) in all.iter().enumerate() {
        assert!(all[..index].iter().all(|it| (at(it, "pelvis") - at(pose, "pelvis")).norm() > 1.0));
    }
    let leads = all.iter().filter(|pose| at(pose, "toe_l").z > at(pose, "toe_r").z).count();
    assert!((5..=15).contains(&leads), "{leads} lead with the left");
}
