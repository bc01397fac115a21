//! `ik retarget`, and what `ik inspect` says of compression.

use std::{fs, path::Path};

use serde_json::Value;

use crate::{LEG, Played, distance, ik, play};

const WALK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/walk.bvh");

fn clips(file: &str) -> Vec<Value> {
    let listing: Value = serde_json::from_str(&ik(["inspect", file, "--json"]).unwrap()).unwrap();
    listing["clips"].as_array().unwrap().clone()
}

fn inside(folder: &Path, name: &str) -> String {
    folder.join(name).to_str().unwrap().into()
}

fn play_clip(file: &str, clip: &str) -> Played {
    play(format!("[rig]\nfile = {}\nclip = '{clip}'\n[play]\nseconds = 1", Value::from(file)))
}

#[test]
fn the_motion_is_the_targets_last_clip_and_a_map_corrects_the_pairing() {
    let folder = tempfile::tempdir().unwrap();
    let [output, map] = ["out.glb", "map.toml"].map(|name| inside(folder.path(), name));
    let said = ik(["retarget", WALK, "reach", "-o", &output, "--name", "stroll"]).unwrap();
    assert!(said.contains("added \"stroll\"") && said.contains("foot_l"), "{said}");

    fs::write(&map, "\u{feff}[joints]\r\nKNEE_L = ''\r\n").unwrap();
    ik(["retarget", WALK, &output, "-o", &output, "--name", "stiff", "--map", &map, "--no-feet"])
        .unwrap();
    let (clips, source) = (clips(&output), clips(WALK));
    let [.., own, stroll, stiff] = &clips[..] else { panic!("{clips:?}") };
    assert!(own["name"] == "AimDown" && stroll["name"] == "stroll" && stiff["name"] == "stiff");
    assert_eq!(stroll["duration"], source[0]["duration"]);
    let [bending, held] = ["stroll", "stiff"].map(|clip| {
        let played = play_clip(&output, clip);
        let bend = |frame| {
            distance(&played.row(frame, "local", "knee_l"), &played.row(0, "local", "knee_l"))
        };
        (0..50).map(bend).fold(0.0, f64::max)
    });
    assert!(bending > 0.2 && held == 0.0, "{bending} {held}");
}

#[test]
fn what_cannot_be_retargeted_is_refused_and_nothing_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let [output, map, leg] =
        ["out.glb", "map.toml", "leg.toml"].map(|name| inside(folder.path(), name));
    fs::write(&map, "[joints]\n\nhed = 'x'").unwrap();
    fs::write(&leg, LEG).unwrap();
    for (arguments, words) in [
        (&[WALK, "quadruped"][..], "4"),
        (&[&leg, "reach"], "the source has no clips"),
        (&["walk", "reach", "--clip", "Wlak"], r#"did you mean "Walk"?"#),
        (&[WALK, "reach", "--start", "99"], "at 99 s, lies outside"),
        (&[WALK, "reach", "--map", &map], "map.toml:3:"),
    ] {
        let found = ik([&["retarget", "-o", &output], arguments].concat()).unwrap_err();
        assert!(found.contains(words) && !Path::new(&output).exists(), "{found}");
    }
    assert!(
        ik(["retarget", WALK, "reach", "-o", &leg]).unwrap_err().contains("should end in .glb")
    );
}

#[test]
fn inspect_gives_a_clips_ratio_and_worst_error() {
    let listing: Value = serde_json::from_str(&ik(["inspect", WALK, "--json"]).unwrap()).unwrap();
    let (clip, joints) = (&listing["clips"][0], listing["joints"].as_array().unwrap().len());
    let [bytes, ratio, error, height] =
        ["bytes", "ratio", "error", "height"].map(|key| clip["compression"][key].as_f64().unwrap());
    let rows = fs::read_to_string(WALK)
        .unwrap()
        .lines()
        .skip_while(|it| !it.starts_with("Frame Time"))
        .count()
        - 1;
    assert!(clip["frames"] == rows && (bytes * ratio - (40 * joints * rows) as f64).abs() < 1e-3);
    assert!(ratio > 5.0 && error > 0.0 && error < 1e-3 * height, "{clip}");
    assert!(ik(["inspect", WALK]).unwrap().contains(&format!("{ratio:.1}")));
}
