//! `ik solve --record`, and `ik replay`.

#[path = "../../../../examples/record.rs"]
#[allow(dead_code, reason = "the example's `main`")]
mod example;

use std::{fs::File, path::Path};

use ik::record::{Recorder, format::prefix};
use serde_json::json;

use super::*;

fn record_example(path: &Path, has_faults: bool) -> &str {
    example::play(&Recorder::stream(File::create(path).unwrap()), has_faults).unwrap();
    path.to_str().unwrap()
}

fn report(file: &str) -> Value {
    serde_json::from_str::<Value>(&ik(["replay", file, "--json", "--suspects"]).unwrap()).unwrap()["characters"][0].take()
}

#[test]
fn the_examples_three_faults_are_found_and_none_once_they_are_removed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.ikrec");
    let file = record_example(&path, true);
    let found = report(file);
    let [invalid, flip, stop] = &found["suspects"].as_array().unwrap()[..] else {
        panic!("{found}")
    };
    let summary = |it: &Value| json!([it["kind"], it["joint"], it["text"]]);
    let frames = |it: &Value| [&it["first"], &it["last"]].map(|it| it.as_u64().unwrap());

    let words = "not solved: the goal for head is not finite, or has a zero axis or rotation";
    assert_eq!(
        (summary(invalid), frames(invalid)),
        (json!(["invalid", "head", words]), [200, 202])
    );

    // The pole is on the line at frame 60, and within 5° of it for 2.4 frames on either side.
    assert_eq!(
        summary(flip),
        json!(["flip", "elbow_r", "elbow_r flips: the pole crosses the line to the goal"])
    );
    assert_eq!(frames(flip), [58, 63]);

    // Bones of 0.43 and 0.41, bent by 80°, span this much, and the tolerance is a thousandth of their sum.
    let span =
        (0.43_f64.powi(2) + 0.41_f64.powi(2) + 2.0 * 0.43 * 0.41 * 80_f64.to_radians().cos())
            .sqrt();
    let is_too_near = |&frame: &u64| {
        let seconds = frame as f64 / 60.0;
        let lift = (((seconds - 1.5) / 1.5).clamp(0.0, 1.0) * std::f64::consts::PI).sin().powi(2);
        (0.8 + 0.01 * (seconds * std::f64::consts::PI).sin() - 0.3 * lift).hypot(0.15 * lift)
            < span - 0.00084
    };
    assert_eq!(
        frames(stop),
        [(0..240).find(is_too_near).unwrap(), (0..240).rfind(is_too_near).unwrap()]
    );
    assert_eq!(
        summary(stop),
        json!(["stop", "knee_l", "foot_l is 0.115 short: knee_l is at its 80° stop"])
    );

    let table = ik(["replay", file]).unwrap();
    assert!(
        table.contains("bit for bit") && table.contains("3 suspect moments, worst first"),
        "{table}"
    );
    let file = record_example(&path, false);
    assert_eq!(report(file)["suspects"], json!([]));
    assert!(ik(["replay", file]).unwrap().ends_with("No suspect moments.\n"));
}

#[test]
fn a_replay_prints_what_the_live_run_did() {
    let folder = tempfile::tempdir().unwrap();
    let gripper = r#"<robot name="r"><link name="a"/><link name="b"/><link name="c"/><link name="d"/>
        <joint name="lead" type="continuous"><parent link="a"/><child link="b"/><axis xyz="0 0 1"/></joint>
        <joint name="follow" type="continuous"><parent link="b"/><child link="c"/><origin xyz="1 0 0"/><axis xyz="0 0 1"/><mimic joint="lead" multiplier="0.5"/></joint>
        <joint name="tip" type="fixed"><parent link="c"/><child link="d"/><origin xyz="1 0 0"/></joint></robot>"#;
    fs::write(folder.path().join("geared.urdf"), gripper).unwrap();
    let path = "path = [[0, 0, -0.7, 0.1], [1, 0.3, -0.9, 0]]\nsmooth = { half_life = 0.1 }\nrotation = [0, 0.6, 0, 0.8]";
    let play = "[play]\nseconds = 1.2\nfps = 30\nwarm = true\n";
    let mirrored = LEG.replace("-0.45, 0] }", "-0.45, 0], scale = [-1, 1, 1] }");
    let arm = "[[solve]]\nsolver = 'ccd'\nroot = 'shoulder_l'\n[[solve.goal]]\njoint = 'hand_l'\nattach = 'head'\nposition = [0.2, 0, 0.2]\n";
    let wall = "[climb]\nwall = { point = [0, 0, 0.35], normal = [0, 0, -1] }\nstart = [0, 1, 2, 3]\nlimbs = ['hand_l', 'hand_r', 'toe_l', 'toe_r']\nmove_seconds = 0.3\n\
        holds = [[0.2, 1.6, 0.3], [-0.2, 1.6, 0.3], [0.2, 0.2, 0.3], { path = [[0, -0.2, 0.2, 0.3], [1, -0.2, 0.3, 0.3]] }, [0.4, 1.8, 0.3], [0, 3, 0.3]]\n\
        moves = [{ limb = 'hand_l', hold = 4 }, { limb = 'hand_r', hold = 5 }]\n";
    let scenes = [
        format!(
            "precision = 'f64'\n{LEG}{play}{}{}",
            solve("fabrik", path),
            solve("dls", "position = [nan, 0, 0]")
        ),
        format!("{mirrored}{play}{}", solve("two-bone", path)),
        format!(
            "[rig]\nfile = 'geared.urdf'\n{play}[[solve]]\nsolver = 'dls'\nroot = 'lead'\n[[solve.goal]]\njoint = 'tip'\nposition = [1.5, 1.2, 0]"
        ),
        format!(
            "[rig]\nbuiltin = 'humanoid'\nclip = 'Walk'\n[feet]\nturn = 30\n[ground]\nprofile = [[0.5, 0], [0.5, 0.15]]\n{play}{arm}"
        ),
        format!("[rig]\nbuiltin = 'humanoid'\n{wall}{play}"),
    ];
    let [scene, recording] = ["scene.toml", "scene.IKREC"]
        .map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    for text in scenes {
        fs::write(&scene, &text).unwrap();
        let live = ik(["solve", &scene, "--json"]).unwrap();
        assert!(ik(["solve", &scene, "--json", "--record", &recording]).unwrap() == live);
        assert!(ik(["replay", &recording, "--json"]).unwrap() == live, "{text}");
        assert_eq!(report(&recording)["first_difference"], Value::Null);
    }
}

#[test]
fn a_result_that_differs_names_its_frame_and_sets_the_exit_status() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.ikrec");
    let file = record_example(&path, true);
    // As if the knee's stop had been elsewhere when the game ran.
    let mut bytes = fs::read(file).unwrap();
    let (stop, mut at) = (f64::from(80_f32.to_radians()).to_le_bytes(), 12);
    while at < bytes.len() {
        let block =
            at + 12..at + 12 + u32::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize;
        if let Some(place) = bytes[block.clone()].windows(8).position(|it| it == stop) {
            bytes[block.start + place..][..8].copy_from_slice(&100_f64.to_radians().to_le_bytes());
            let prefix = prefix(&bytes[block.clone()]);
            bytes[at..block.start].copy_from_slice(&prefix);
        }
        at = block.end;
    }
    fs::write(file, bytes).unwrap();
    for flags in [&[][..], &["--json"]] {
        let output = Command::new(env!("CARGO_BIN_EXE_ik"))
            .args(["replay", file])
            .args(flags)
            .output()
            .unwrap();
        let words = String::from_utf8(if flags.is_empty() { output.stdout } else { output.stderr })
            .unwrap();
        assert_eq!(output.status.code(), Some(3));
        assert!(
            words.contains("hero differs from what ik") && words.contains("at frame 114 (1.9 s)"),
            "{words}"
        );
    }
}

#[test]
fn a_frame_is_exported_and_a_fix_is_checked() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.ikrec");
    let (file, scene) = (record_example(&path, true), folder.path().join("frame.toml"));
    let scene = scene.to_str().unwrap();
    for (frame, cause) in [
        ("134", "0.115 short: knee_l is at its 80° stop"),
        ("201", "the goal for head is not finite"),
    ] {
        ik(["replay", file, "--export", scene, "--frame", frame]).unwrap();
        assert!(ik(["solve", scene]).unwrap().contains(cause));
        assert!(fs::metadata(scene).unwrap().len() < 3000);
    }
    fs::write(
        scene,
        "[rig]\nfile = 'game.ikrec'\n[limits]\nknee_l = { hinge = [1, 0, 0], degrees = [0, 150] }",
    )
    .unwrap();
    let table = ik(["replay", scene]).unwrap();
    assert!(
        table.contains("with the scene's changes") && table.contains("2 suspect moments"),
        "{table}"
    );

    for (arguments, cause) in [
        (
            &["replay", file, "--export", scene, "--frame", "240"][..],
            "there is no frame 240: the last is 239",
        ),
        (&["replay", file, "--export", file, "--frame", "0"], "should end in .toml"),
        (&["replay", file, "--character", "heor"], "\"hero\""),
        (&["replay", "missing.ikrec"], "missing.ikrec: there is no such file"),
        (&["solve", "reach", "--record", scene], "should end in .ikrec"),
        (&["solve", scene, "--record", file], "cannot be recorded again"),
    ] {
        let error = ik(arguments).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
