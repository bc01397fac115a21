//! Scenes that run.

use ik::nalgebra::{Quaternion, UnitQuaternion};
use serde_json::{Value, json};

use crate::{LEG, SOLVERS, distance, ik, play, run, solve};

const KNEE: [f64; 3] = [0.0, -0.380357, 0.240475];

#[test]
fn the_built_in_scene_reaches_its_four_goals() {
    let output: Value = serde_json::from_str(&ik(["solve", "reach", "--json"]).unwrap()).unwrap();
    let goals = output["frames"][0]["solves"][0]["goals"].as_array().unwrap();
    assert_eq!(
        goals.iter().filter(|goal| goal["reached"] == true && goal["reason"].is_null()).count(),
        4
    );
    assert_eq!(ik(["solve", "reach"]).unwrap().matches(" yes ").count(), 4);
    assert!(ik(["inspect", "reach"]).unwrap().contains("\n  knee_l "));
}

#[test]
fn each_solver_bends_the_knee_to_the_pole_in_either_precision() {
    for (solver, precision) in
        SOLVERS.into_iter().flat_map(|solver| [(solver, "f32"), (solver, "f64")])
    {
        let played = play(format!(
            "precision = '{precision}'{LEG}{}",
            solve(solver, "position = [0, -0.7, 0]\npole = [0, 0, 1]")
        ));
        assert_eq!(
            played.0["joints"],
            json!([{"name": "hip", "parent": null}, {"name": "knee", "parent": 0}, {"name": "ankle", "parent": 1}])
        );
        assert!(distance(&played.row(0, "world", "knee"), &KNEE) < 5e-5, "{solver}");
        assert_eq!(played.row(0, "input", "knee")[1] == -0.45, precision == "f64");
    }
}

#[test]
fn a_miss_has_its_reason_in_json_and_in_the_table() {
    let scene = include_str!("../../../../examples/scenes/knee-stop.toml");
    let words = "0.0452 short: knee is at its 150° stop";
    assert_eq!(
        play(scene).goal(30, 0)["reason"],
        json!({"kind": "limit", "joint": "knee", "text": words})
    );
    let table = run(scene, &[]).unwrap();
    assert!(table.contains("28 of 31") && table.contains(&format!("at 1 s, {words}")), "{table}");
    let invalid = play(format!("{LEG}{}", solve("ccd", "position = [nan, 0, 0]")));
    assert_eq!(
        (&invalid.goal(0, 0)["reason"]["kind"], &invalid.goal(0, 0)["distance"]),
        (&json!("invalid"), &Value::Null)
    );
}

#[test]
fn an_attached_goal_follows_its_joint_within_the_frame() {
    let rig = LEG.replace("joint = [", "joint = [{ name = 'prop', rotation = [0, 1, 0, 0] },");
    let carry = "[[solve]]\nsolver = 'dls'\nroot = 'prop'\ngoal = [{ joint = 'prop', path = [[0, -0.3, -0.6, 0], [0.2, 0.3, -0.6, 0]] }]\n";
    let played = play(format!(
        "{rig}[limits]\nprop = 'free'\n{carry}{}[play]\nseconds = 0.2",
        solve("two-bone", "attach = 'prop'\nposition = [0, 0, 0.1]")
    ));
    for frame in 0..=12 {
        let mut grip = played.row(frame, "world", "prop");
        assert!((grip[0] - (0.05 * frame as f64 - 0.3)).abs() < 1e-3);
        grip[2] -= 0.1;
        assert!(distance(&played.row(frame, "world", "ankle"), &grip) < 1e-4);
    }
}

#[test]
fn a_rotation_is_the_product_of_local_ones_below_any_mirror() {
    let wanted = UnitQuaternion::new_normalize(Quaternion::new(0.8, 0.1, 0.5, -0.3));
    let above = LEG.replace(
        r#"{ name = "hip" }"#,
        "{ name = 'hip', parent = 'top' }, { name = 'top', scale = [-1, 1, 1] }",
    );
    let inside = LEG.replace(r#"name = "hip""#, "name = 'hip', scale = [1, 1, -1]");
    for (solver, rig) in
        SOLVERS.into_iter().flat_map(|solver| [(solver, &above), (solver, &inside)])
    {
        let played = play(format!(
            "{rig}{}",
            solve(
                solver,
                "position = [0.2, -0.6, 0]\npole = [0, 0, 1]\nrotation = [0.1, 0.5, -0.3, 0.8]"
            )
        ));
        assert!(played.orientation(0).angle_to(&wanted).to_degrees() < 0.5, "{solver}");
        assert_eq!(played.goal(0, 0)["reached"], true);
    }
}

#[test]
fn warm_frames_start_from_the_last_result() {
    let iterations = |warm| {
        let played = play(format!(
            "{LEG}{}[play]\nseconds = 1\nfps = 1\nwarm = {warm}",
            solve("ccd", "position = [0.2, -0.5, 0]")
        ));
        played.0["frames"][1]["solves"][0]["iterations"].as_u64().unwrap()
    };
    assert!(iterations(false) > 0 && iterations(true) == 0);
}

#[test]
fn every_kind_of_limit_can_be_written() {
    let cases = [
        ("{ ball = [0, -1, 0], toward = [0, 0, 1], swing = [10, 50] }", "10° swing stop"),
        ("{ ball = [0, -1, 0], centre = [0, -1, -1], swing = 45 }", "45° swing stop"),
        ("{ angles = 'ZXY', x = [-15, 20], z = [-5, 5] }", "-15° stop about X"),
        ("{ slider = [0, 0, 1], range = [0, 0.25] }", "stop at 0.25"),
        ("'fixed'", "hip may not turn"),
    ];
    for (limit, words) in cases {
        let played = play(format!(
            "{LEG}[limits]\nhip = {limit}\n[stiffness]\nknee = 1\n{}",
            solve("dls", "position = [0, -0.6, 0.6]")
        ));
        let text = played.goal(0, 0)["reason"]["text"].as_str().unwrap();
        assert!(text.ends_with(words), "{text}");
    }
}

#[test]
fn aims_and_twist_bones_run_from_a_scene() {
    let goal = "aim = [0, 0, 1]\nposition = [5, -0.85, 0]\nup_axis = [0, 1, 0]\nup = [0, 1, 0]";
    let aim = solve("aim", goal).replace("root = 'hip'", "root = 'ankle'");
    let played =
        play(format!("{LEG}{aim}[[twist_bones]]\nupper = 'hip'\ntip = 'ankle'\nbones = ['knee']"));
    let yaw = |joint| 2.0 * played.row(0, "local", joint)[4].asin().to_degrees();
    assert!(
        (yaw("knee") - 90.0 * 0.45 / 0.85).abs() < 0.01
            && (yaw("knee") + yaw("ankle") - 90.0).abs() < 0.01
    );
}

#[test]
fn a_scene_reads_the_same_however_it_was_saved_or_typed() {
    let clean =
        format!("{LEG}{}", solve("ccd", "position = [0.2, -0.5, 0]")).replace("ankle", "Knöchel");
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "  \n\n").replace("'ccd'", "'CCD'").replace("'hip'", "'Hip '"),
        clean.replace("'Knöchel'", "'Kno\u{308}chel'"),
        format!("version = 1.0\n{}", clean.replace("tolerance", "iterations = 100.0\ntolerance")),
    ];
    for form in forms.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(play(form), play(&clean));
    }
}

#[test]
fn a_name_stays_text() {
    let scene = format!("{LEG}{}", solve("ccd", "position = [0, -2, 0]"))
        .replace("'ankle'", r#""ankle""#)
        .replace("ankle", r#"a\u001b[2J\"\n"#);
    assert_eq!(play(&scene).goal(0, 0)["reason"]["joint"], "a\u{1b}[2J\"\n");
    let table = run(&scene, &[]).unwrap();
    assert!(!table.contains('\u{1b}') && table.lines().count() == 4, "{table}");
}
