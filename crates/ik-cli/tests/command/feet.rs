//! `[feet]`, `[ground]` and `[[platform]]`.

use std::fs;

use serde_json::json;

use crate::{LEG, Played, ik, play, run};

/// Its ankles rest 0.08 above the floor and 0.09 to each side, on legs of 0.84.
fn person(clip: &str, seconds: f64, rest: &str) -> String {
    format!(
        "[rig]\nbuiltin = 'humanoid'\nclip = '{clip}'\n[play]\nseconds = {seconds}\n[feet]\n{rest}"
    )
}

/// The worst sink, hover and slip.
pub fn worst(played: &Played) -> [f64; 3] {
    let frames = played.0["frames"].as_array().unwrap();
    let feet = || frames.iter().flat_map(|frame| frame["feet"].as_array().unwrap());
    ["sink", "hover", "slip"]
        .map(|key| feet().map(|foot| foot[key].as_f64().unwrap()).reduce(f64::max).unwrap())
}

#[test]
fn a_walk_in_place_travels_and_snaps_to_the_ground() {
    let ground = "[ground]\nprofile = [[1, 0], [1, 0.18], [1.5, 0.18], [2.5, 0.5]]";
    let played = play(person("Walk", 3.3, ground));
    let (start, end) = (played.row(0, "input", "pelvis"), played.row(198, "input", "pelvis"));
    assert!((end[2] - start[2] - 3.63).abs() < 5e-3 && (end[1] - start[1] - 0.5).abs() < 1e-4);
    assert!(worst(&played).iter().all(|&it| it < 0.012), "{:?}", worst(&played));
    let frames = played.0["frames"].as_array().unwrap();
    assert_eq!(frames.iter().filter(|frame| frame["feet"][1]["footstep"] == "landed").count(), 3);
    assert_eq!(frames[0]["feet"][0]["ankle"], "foot_l");
}

#[test]
fn the_table_measures_what_is_left() {
    let scene = |weight, kerb| {
        person(
            "Idle",
            0.2,
            &format!(
                "weight = {weight}\n[ground]\nalong = [1, 0, 0]\nprofile = [[0.03, 0], [0.03, {kerb}]]"
            ),
        )
    };
    let row = |scene| {
        let table = run(scene, &[]).unwrap();
        let row = table.lines().find(|line| line.starts_with("foot_l")).unwrap();
        row.split_whitespace()
            .filter(|word| word.ends_with("%)") || *word == "0")
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(row(scene(1.0, 0.042)), "0 0 0 0");
    assert_eq!(row(scene(0.0, 0.042)), "0 (5.0%) 0 0");
    assert_eq!(row(scene(0.5, -0.084)), "0 0 (5.0%) 0");
    // Without IK, a foot that stands is carried along with the body.
    let slid = worst(&play(person("Idle", 0.2, "weight = 0\nvelocity = [0.1, 0, 0]")))[2];
    assert!((slid - 0.02).abs() < 1e-4, "{slid}");
}

#[test]
fn a_platform_carries_the_character() {
    let platform =
        "[[platform]]\nsize = [2, 2]\npath = [[0, 0, 0.3, 0], [1, 0.5, 1.3, 0]]\nspin = 90";
    let played = play(person("Idle", 1.0, platform));
    let ankle = played.row(60, "world", "foot_l");
    assert!(crate::distance(&ankle, &[0.5, 1.38, -0.09]) < 1e-3, "{ankle:?}");
    assert!(worst(&played).iter().all(|&it| it < 1e-3));
}

#[test]
fn the_ground_may_be_a_mesh() {
    let folder = tempfile::tempdir().unwrap();
    // One triangle that rises by a quarter along X.
    let corners: [f32; 9] = [-4.0, -1.0, -4.0, 0.0, 0.0, 8.0, 4.0, 1.0, -4.0];
    fs::write(folder.path().join("hill.bin"), corners.map(f32::to_le_bytes).concat()).unwrap();
    let hill = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "hill.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0, "translation": [0, 2, 0]}],
    });
    let path = folder.path().join("hill.gltf");
    fs::write(&path, hill.to_string()).unwrap();
    let played = play(person("Idle", 0.1, &format!("[ground]\nmesh = {}", json!(path))));
    for joint in ["foot_l", "foot_r"] {
        let ankle = played.row(6, "world", joint);
        assert!(
            (ankle[1] - 2.0 - 0.25 * ankle[0] - 0.08 * 1_f64.hypot(0.25)).abs() < 1e-3,
            "{ankle:?}"
        );
    }
}

#[test]
fn the_built_in_walks_are_clean_and_ride_their_lifts() {
    for (name, foot, top) in [("walk", "toe_l", 1.3), ("quadruped", "toe_l", 0.6)] {
        let played = Played(serde_json::from_str(&ik(["solve", name, "--json"]).unwrap()).unwrap());
        assert!(worst(&played).iter().all(|&it| it < 0.01), "{name}: {:?}", worst(&played));
        let heights: Vec<_> = (0..played.0["frames"].as_array().unwrap().len())
            .map(|frame| played.row(frame, "world", foot)[1])
            .collect();
        assert!(heights.iter().all(|&height| height > -0.01), "{name} fell into the lift's pit");
        assert!(heights[heights.len() - 1] > top);
    }
}

#[test]
fn wrong_walks_are_refused_at_their_line() {
    let leg = |keys| format!("legs = [{{ {keys} }}]");
    for (rest, words) in [
        (leg("root = 'hip_l', ankle = 'foot_x'"), r#":7:35: there is no joint "foot_x""#),
        (leg("root = 'hip_l', ankle = 'knee_l'"), ":7:35: a leg needs a knee"),
        (leg("root = 'hip_l', ankle = 'foot_r'"), r#"joint "foot_r" is not below "hip_l""#),
        ("up = [0, 0, 0]".into(), ":7:6: `up`"),
        ("velocity = [nan, 0, 0]".into(), ":7:12: `velocity` should be finite"),
        ("crowd = { rows = 0, columns = 3 }".into(), ":7:9: a `crowd` needs at least one row"),
        ("crowd = { rows = 400, columns = 400 }".into(), ":7:9: the limit for a `crowd`"),
        ("crowd = { rows = 2, columns = 2, spacing = 0 }".into(), ":7:44: `spacing` should be"),
        ("[ground]\nprofile = []".into(), ":8:11: a `profile` needs at least one"),
        ("[ground]\nprofile = [[1, 0], [0.5, 1]]".into(), ":8:20: a `profile` should be in order"),
        ("[ground]\nalong = [0, 1, 0]".into(), ":8:9: `along` should be square to up"),
        ("[ground]\nmesh = 'level.glb'".into(), "level.glb"),
        ("[[platform]]\nsize = [1, 1]".into(), "needs a `position` or a `path`"),
    ] {
        let refusal = run(person("Walk", 1.0, &rest), &[]).unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
    assert!(run(format!("{LEG}[feet]"), &[]).unwrap_err().contains("no legs were found"));
    assert!(run(format!("{LEG}[ground]"), &[]).unwrap_err().contains("add a [feet] table"));
}

#[test]
fn a_rig_that_stands_along_z_walks_on_its_feet() {
    let humanoid = include_str!("../../../ik-scene/builtin/humanoid.toml");
    let turned =
        humanoid.replacen(r#"name = "pelvis","#, r#"name = "pelvis", rotation = [1, 0, 0, 1],"#, 1);
    assert_ne!(turned, humanoid);
    assert_eq!(play(turned + "\n[feet]").0["frames"][0]["feet"][0]["ankle"], "foot_l");
}

#[test]
fn a_foot_in_the_ground_or_over_it_is_suspect() {
    // With its foot, the limb is 0.99 long.
    let folder = tempfile::tempdir().unwrap();
    for (kerb, words) in [(0.1, "deep in the ground"), (-0.1, "hovers 10% of the limb")] {
        let ground = format!(
            "weight = 0\n[ground]\nalong = [1, 0, 0]\nprofile = [[0.03, 0], [0.03, {kerb}]]"
        );
        let path = folder.path().join("kerb.toml");
        fs::write(&path, person("Idle", 0.2, &ground)).unwrap();
        let listed = ik(["replay", path.to_str().unwrap()]).unwrap();
        assert!(listed.contains(words) && listed.contains("foot_l"), "{listed}");
    }
}

/// The built-in person, steered by these keys of `[feet]`.
fn steered(feet: &str, seconds: f64) -> Played {
    play(format!(
        "[rig]\nbuiltin = 'humanoid'\nclip = 'Walk'\n[feet]\n{feet}\n[play]\nseconds = {seconds}\nfps = 30"
    ))
}

#[test]
fn a_drive_starts_turns_and_stops() {
    let played = steered("drive = [[0.5, 1, 0], [2.5, 1, 90], [4.5, 0, 90]]", 6.0);
    let [start, corner, stop, end] =
        [10, 75, 155, 180].map(|frame| played.row(frame, "world", "pelvis"));
    assert!(
        start[2].abs() < 0.05 && (1.6..2.0).contains(&corner[2]) && corner[0].abs() < 0.05,
        "{corner:?}"
    );
    assert!((1.7..2.2).contains(&end[0]) && (end[0] - stop[0]).abs() < 0.05, "{stop:?} {end:?}");
}

#[test]
fn a_random_player_follows_its_seed() {
    let end = |seed: u32| {
        steered(&format!("player = {{ seed = {seed} }}"), 6.0).row(180, "world", "pelvis")
    };
    assert!(end(1) == end(1) && end(1) != end(2));
}

#[test]
fn a_capsule_stops_at_a_wall() {
    let played =
        steered("drive = [[0, 1, 0]]\nradius = 0.3\n[ground]\nprofile = [[1.5, 0], [1.5, 2]]", 4.0);
    let ends = ["pelvis", "toe_l", "toe_r"].map(|joint| played.row(120, "world", joint));
    assert!(ends.iter().all(|at| (0.9..1.5).contains(&at[2]) && at[1] < 1.0), "{ends:?}");
}
