//! What a scene's solves do by default, and the solvers that take several goals.

use ik::nalgebra::Vector3;

use crate::{LEG, SOLVERS, distance, play, solve};

#[test]
fn a_scene_is_tracked_unless_it_gives_warm() {
    // The goal passes over the hip, whose limit makes the leg go round the other way.
    let goal = "path = [[0, 0.002, 0.6, 0.5], [2, 0.002, 0.6, -0.5]]";
    let limits = "[limits]\nhip = { ball = [0, -1, 0], swing = 80, twist = [-20, 20] }\n";
    for solver in SOLVERS {
        let [tracked, plain] = ["", "warm = false"].map(|warm| {
            let played = play(format!("{LEG}{}{limits}[play]\n{warm}", solve(solver, goal)));
            let knee = |frame| played.row(frame, "world", "knee");
            (0..120).map(|frame| distance(&knee(frame), &knee(frame + 1))).fold(0.0, f64::max)
        });
        assert!(tracked < 0.07 && plain > 0.2, "{solver}: {tracked}, {plain}");
    }
}

#[test]
fn a_detected_elbow_keeps_to_its_hinge_behind_the_back() {
    let sideways = |hinge: &str| {
        let played = play(format!(
            "rig = {{ builtin = 'humanoid' }}\nlimits = {{ elbow_l = 'free', shoulder_l = 'free' }}\n\
             [[solve]]\nsolver = 'two-bone'\nroot = 'shoulder_l'\nmid = 'elbow_l'\n{hinge}\n\
             goal = [{{ joint = 'hand_l', position = [0.05, 1.1, -0.2], pole = [1, 2, 0] }}]"
        ));
        assert_eq!(played.goal(0, 0)["reached"], true);
        // The arm lies along X at rest, and its hinge along Y.
        let turn = played.row(0, "local", "elbow_l");
        turn[3].hypot(turn[5])
    };
    assert!(sideways("") < 1e-4, "{}", sideways(""));
    assert!(sideways("hinge = [0, 0, 1]") > 0.3);
}

#[test]
fn a_spline_passes_through_its_goals() {
    let played = play(include_str!("../../../ik-scene/builtin/tentacle.toml"));
    let joints = played.0["joints"].as_array().unwrap().iter();
    let places: Vec<_> = joints
        .map(|it| Vector3::from_row_slice(&played.row(120, "world", it["name"].as_str().unwrap())))
        .collect();
    for goal in [[-0.15, 0.35, 0.05], [0.15, 0.65, -0.1], [-0.1, 0.9, 0.0]].map(Vector3::from) {
        let gaps = places.windows(2).map(|bone| {
            let share = (goal - bone[0]).dot(&(bone[1] - bone[0])) / 0.01;
            (bone[0].lerp(&bone[1], share.clamp(0.0, 1.0)) - goal).norm()
        });
        // A straight bone cuts the curve's corner.
        assert!(gaps.fold(f64::MAX, f64::min) < 0.03);
    }
}

#[test]
fn a_whole_body_stoops_for_a_low_goal_and_keeps_its_contacts() {
    let played = play(
        "rig.builtin = 'humanoid'\n[[solve]]\nsolver = 'whole-body'\nroot = 'pelvis'\ngoal = [\n\
         { joint = 'hand_l', position = [0.3, 0.5, 0.5] },\n\
         { joint = 'foot_l', position = [0.1, 0.08, 0], contact = true },\n\
         { joint = 'foot_r', position = [-0.1, 0.08, 0], contact = true }]",
    );
    let goals =
        [("hand_l", [0.3, 0.5, 0.5]), ("foot_l", [0.1, 0.08, 0.0]), ("foot_r", [-0.1, 0.08, 0.0])];
    for (joint, goal) in goals {
        assert!(distance(&played.row(0, "world", joint), &goal) < 0.002, "{joint}");
    }
}
