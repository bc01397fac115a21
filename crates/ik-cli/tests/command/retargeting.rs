//! `ik retarget` and `ik clean`, and what `ik inspect` says of compression.

use std::{fs, path::Path, process::Command};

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
fn a_folder_goes_into_one_file_and_a_bad_file_does_not_stop_it() {
    let folder = tempfile::tempdir().unwrap();
    let output = inside(folder.path(), "out.glb");
    for name in ["Marche é.BVH", "amble.bvh"] {
        fs::copy(WALK, folder.path().join(name)).unwrap();
    }
    for name in ["broken.bvh", "notes.txt", "._amble.bvh"] {
        fs::write(folder.path().join(name), "nothing").unwrap();
    }
    let arguments = ["retarget", folder.path().to_str().unwrap(), "reach", "-o", &output];
    let done = Command::new(env!("CARGO_BIN_EXE_ik")).args(arguments).output().unwrap();
    let said = String::from_utf8_lossy(&done.stderr);
    assert!(
        done.status.code() == Some(2)
            && said.contains("broken.bvh")
            && said.contains("1 clip of 3"),
        "{said}"
    );
    let [.., own, first, second] = &clips(&output)[..] else { panic!() };
    assert_eq!([own, first, second].map(|it| &it["name"]), ["AimDown", "Marche é", "amble"]);
    // The output is now one of the folder's rig files.
    assert!(ik(arguments).unwrap_err().contains("would be lost"));
    let said =
        ik(["retarget", WALK, WALK, "reach", "-o", &inside(folder.path(), "two.bvh")]).unwrap_err();
    assert!(said.contains("only one clip"), "{said}");
}

#[test]
fn a_clip_is_cleaned_and_written_as_bvh() {
    let folder = tempfile::tempdir().unwrap();
    let [glb, bvh] = ["out.glb", "out.bvh"].map(|name| inside(folder.path(), name));
    let said = ik(["clean", WALK, "-o", &glb]).unwrap();
    assert!(said.contains("slide") && said.contains("→ 0.00%"), "{said}");
    assert_eq!(
        clips(&glb).iter().map(|it| &it["name"]).collect::<Vec<_>>(),
        ["motion", "motion clean"]
    );
    ik(["clean", WALK, "-o", &bvh]).unwrap();
    let [own, other] =
        [(&glb, "motion clean"), (&bvh, "motion")].map(|(file, clip)| play_clip(file, clip));
    let name = "foot_l";
    assert!(
        (0..50).all(|it| distance(
            &own.row(it, "world", name)[..3],
            &other.row(it, "world", name)[..3]
        ) < 1e-3)
    );
}

#[test]
fn a_robots_angles_are_written_as_csv_within_its_velocity_limits() {
    let folder = tempfile::tempdir().unwrap();
    let [robot, csv] = ["robot.urdf", "out.csv"].map(|name| inside(folder.path(), name));
    let mut text = String::from("<robot name='r'><link name='base'/>");
    let mut add = |name: &str, parent: &str, at: String, axis: &str| {
        text += &format!(
            "<link name='{name}'/><joint name='{name}' type='revolute'><parent link='{parent}'/><child link='{name}'/>\
             <origin xyz='{at}'/><axis xyz='{axis}'/><limit lower='-2' upper='2' velocity='3'/></joint>"
        );
    };
    add("=waist, &quot;top&quot;", "base", "0 0 0.1".into(), "0 0 1");
    add("head", "=waist, &quot;top&quot;", "0 0 0.45".into(), "0 1 0");
    for (side, y) in [("left", 1.0), ("right", -1.0)] {
        for (top, joints, z, y) in [
            ("base", ["hip", "knee", "ankle"], -0.1, 0.1 * y),
            ("=waist, &quot;top&quot;", ["shoulder", "elbow", "wrist"], 0.3, 0.2 * y),
        ] {
            let [root, mid, end] = joints.map(|it| format!("{side}_{it}"));
            let bone = if z < 0.0 { 0.35 } else { 0.22 };
            add(&root, top, format!("0 {y} {z}"), "0 1 0");
            add(&mid, &root, format!("0.01 0 -{bone}"), "0 1 0");
            add(&end, &mid, format!("-0.01 0 -{bone}"), "0 1 0");
        }
    }
    fs::write(&robot, text + "</robot>").unwrap();
    assert!(ik(["retarget", WALK, &robot, "-o", &csv]).unwrap().contains("at top speed"));
    let written = fs::read_to_string(&csv).unwrap();
    let (heading, rows) = written.split_once('\n').unwrap();
    assert!(
        heading.starts_with(
            r#"time,base_x,base_y,base_z,base_qx,base_qy,base_qz,base_qw,"'=waist, ""top""",head,"#
        ),
        "{heading}"
    );
    let rows: Vec<Vec<f64>> =
        rows.lines().map(|row| row.split(',').map(|it| it.parse().unwrap()).collect()).collect();
    let speed = |it: &[Vec<f64>]| {
        (8..22).map(|at| (it[1][at] - it[0][at]).abs() / (it[1][0] - it[0][0])).fold(0.0, f64::max)
    };
    assert!((2.9..=3.0).contains(&rows.windows(2).map(speed).fold(0.0, f64::max)));
    assert!(rows.iter().all(|row| (0.7..0.9).contains(&row[3])));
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
