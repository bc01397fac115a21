//! What the explaining panels work out, against geometry.

use approx::assert_abs_diff_eq;
use ik::{Phase, nalgebra::Vector3};
use ik_analysis::Fault;

use super::*;
use crate::{
    explain::{
        job::Cancel,
        reach_map::{ReachMap, Slice, Verdict},
        steps::Steps,
        survey::survey,
    },
    smoothing::SmoothingDemo,
};

fn map(text: &str) -> ReachMap {
    let (_folder, session) = open(text);
    let (goal, mut probe) = (session.picked_goal().unwrap(), session.stage.probe(0).unwrap());
    ReachMap::new(
        &mut *probe,
        0,
        &[0, 1, 2],
        goal.length,
        Slice::new(goal, 2, 0.0),
        &Cancel::default(),
    )
    .unwrap()
}

#[test]
fn the_map_agrees_with_the_law_of_cosines() {
    let map = map(&format!("{ARM}[limits]\nelbow = {{ hinge = [0, 0, 1], degrees = [0, 90] }}"));
    let edges = [0.1, 0.5_f64.hypot(0.4), 0.9];
    let verdicts = [Verdict::TooClose, Verdict::Limited, Verdict::Reached, Verdict::TooFar];
    for (index, &cell) in map.cells.iter().enumerate() {
        let distance = (map.slice.cell(index) - Point3::new(0.0, 1.0, 0.0)).norm();
        if edges.iter().all(|edge| (distance - edge).abs() > 0.002) {
            assert_eq!(
                cell,
                verdicts[edges.partition_point(|&edge| edge < distance)],
                "at {distance}"
            );
        }
    }
    assert!(verdicts.into_iter().all(|verdict| map.share(verdict) > 0.0));
}

#[test]
fn flips_lie_on_the_line_to_the_pole_and_vanish_when_it_leaves_the_slice() {
    let (flips, line) = (map(ARM).flips, Vector3::new(0.3, -0.6, 0.0).normalize());
    assert!(flips.len() > 40, "{}", flips.len());
    for flip in flips {
        let from_root = flip.at - Point3::new(0.0, 1.0, 0.0);
        assert!(from_root.cross(&line).norm() < 0.09 * from_root.norm() + 0.014, "{from_root}");
    }
    assert_eq!(
        map(&ARM.replace("[0.3, 0.4, 0]", "[0, 1, -1]"))
            .flips
            .iter()
            .filter(|flip| flip.in_reach)
            .count(),
        0
    );
}

#[test]
fn the_survey_finds_the_manuals_flip_and_none_once_it_is_mended() {
    let broken = include_str!("../../../../examples/scenes/elbow-flip.toml");
    let found = |text: &str| {
        survey(&AnyScene::parse(text, "").unwrap(), &Cancel::default()).unwrap().suspects
    };
    let [flip] = &found(broken)[..] else { panic!("{:?}", found(broken)) };
    assert_eq!(
        (flip.fault, flip.words.as_str()),
        (Fault::Flip, "elbow_r flips: the goal passes in line with the pole")
    );
    assert!(found(&broken.replace("[-0.18, 1.08, 0.62]", "[-0.7, 1.1, -0.2]")).is_empty());

    let [miss] = &found(include_str!("../../../../examples/scenes/knee-stop.toml"))[..] else {
        panic!()
    };
    assert_eq!((miss.fault, miss.frames.clone(), miss.worst), (Fault::Stop, 28..=30, 30));
}

#[test]
fn the_steps_show_both_passes_and_end_on_the_pose_on_show() {
    let (session, mut steps) = (Session::open("fabrik".as_ref()).unwrap(), Steps::default());
    steps.update(&session);
    let (goal, inward) = (session.picked_goal().unwrap(), steps.current().unwrap());
    assert_eq!(inward.phase, Phase::Inward);
    assert_abs_diff_eq!(inward.joints[8].1, goal.place(), epsilon = 1e-5);
    assert!(inward.joints[0].1.coords.norm() > 0.01);
    steps.next_iteration();
    assert_eq!(
        (steps.current().unwrap().phase, steps.current().unwrap().joints[0].1),
        (Phase::Outward, goal.root)
    );
    steps.go_to(usize::MAX);
    for &(joint, at) in &steps.current().unwrap().joints {
        assert_abs_diff_eq!(at, session.stage.moment.at(joint), epsilon = 1e-5);
    }
}

#[test]
fn a_warm_scene_is_the_same_however_a_frame_is_come_to() {
    let moving = ARM.replace(
        "position = [0.6, 1.2, 0]",
        "smooth = { half_life = 0.2 }\npath = [[0, 0.6, 1.2, 0], [1, 0, 1, 0.6]]",
    );
    let (folder, mut session) = open(&format!("{moving}[play]\nwarm = true"));
    for frame in [40, 10, 11, 60] {
        session.go_to(frame);
        while !session.stage.show(frame) {}
        assert_solves_alike(&session, &folder.path().join("scene.toml"));
    }
}

#[test]
fn only_the_lerp_lags_more_at_a_lower_frame_rate() {
    let lags = |fps| {
        let mut demo = SmoothingDemo::default();
        demo.fps = fps;
        for part in 1..=200 {
            demo.held = Some(Point3::new(f64::from(part) * 0.01, 0.0, 0.0));
            demo.advance(0.100_000_1);
        }
        [0, 1, 2].map(|chaser| demo.measured_lag(chaser).unwrap())
    };
    assert_abs_diff_eq!(lags(60.0)[..], [0.2, 0.2, 0.2][..], epsilon = 0.002);
    assert_abs_diff_eq!(lags(20.0)[..], [0.6, 0.2, 0.2][..], epsilon = 0.002);
}
