//! `ik bake`, played back.

use std::path::Path;

use super::*;

/// Asserts that the output's last clip puts each joint where the scene does.
pub fn assert_plays_back(scene: &Path, output: &Path) {
    ik([OsStr::new("bake"), scene.as_ref(), "-o".as_ref(), output.as_ref()]).unwrap();
    let json =
        |arguments: [&OsStr; 3]| serde_json::from_str::<Value>(&ik(arguments).unwrap()).unwrap();
    let solved = Played(json(["solve".as_ref(), scene.as_ref(), "--json".as_ref()]));
    let frames = solved.0["frames"].as_array().unwrap();
    let last = json(["inspect".as_ref(), output.as_ref(), "--json".as_ref()])["clips"]
        .as_array()
        .unwrap()
        .len()
        - 1;
    let fps = frames.get(1).map_or(60.0, |second| 1.0 / second["time"].as_f64().unwrap());
    let played = play(format!(
        "[rig]\nfile = {}\nclip = {last}\n[play]\nfps = {fps}",
        Value::from(output.to_str())
    ));
    assert_eq!(played.0["frames"].as_array().unwrap().len(), frames.len(), "{output:?}");
    let names = || {
        solved.0["joints"].as_array().unwrap().iter().map(|joint| joint["name"].as_str().unwrap())
    };
    let size =
        names().map(|name| distance(&solved.row(0, "world", name), &[0.0; 3])).fold(1e-9, f64::max);
    for (frame, name) in (0..frames.len()).flat_map(|frame| names().map(move |name| (frame, name)))
    {
        let off = distance(&solved.row(frame, "world", name), &played.row(frame, "world", name));
        assert!(off < size * 5e-5, "{output:?}: {name} is {off} off in frame {frame}");
    }
}

const MOVING: &str = "path = [[0, 0, -0.7, 0.1], [1, 0.6, 0, 0.7], [2, 0, 0.6, -0.3]]\npole = [0, 0, 1]\n[play]\nfps = 12";

#[test]
fn both_formats_give_the_solved_positions() {
    let folder = tempfile::tempdir().unwrap();
    let mirrored = LEG.replace(r#"{ name = "hip" }"#, r#"{ name = "hip", parent = "my \"root\"" }, { name = "other root" },
        { name = 'my "root"', translation = [0.1, 0, 0], rotation = [1, 2, 3, 4], scale = [-1, 1.2, 1] }"#);
    let stretching = solve("two-bone", MOVING).replace("mid =", "stretch = 0.2\nmid =");
    let scenes = [
        format!("{LEG}{}", solve("ccd", MOVING)),
        format!("{LEG}{stretching}"),
        format!("precision = 'f64'{mirrored}{}", solve("dls", MOVING)),
        format!("{LEG}[play]\nseconds = 1"),
        LEG.into(),
    ];
    for (text, output) in scenes
        .iter()
        .flat_map(|text| ["out.glb", "out.BVH"].map(|name| (text, folder.path().join(name))))
    {
        fs::write(folder.path().join("scene.toml"), text).unwrap();
        assert_plays_back(&folder.path().join("scene.toml"), &output);
    }
}

#[test]
fn a_baked_file_can_be_baked_again_and_keeps_its_clips() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, [bvh, glb, again]) = (
        folder.path().join("scene.toml"),
        ["a.bvh", "b.glb", "c.glb"].map(|name| folder.path().join(name)),
    );
    assert_plays_back("two-bone".as_ref(), &bvh);
    for (rig, output) in [("a.bvh", &glb), ("b.glb", &again)] {
        fs::write(
            &scene,
            format!("[rig]\nfile = '{rig}'\nclip = 0\ntime = 1\n{}", solve("fabrik", MOVING)),
        )
        .unwrap();
        assert_plays_back(&scene, output);
    }
    let listing = ik([OsStr::new("inspect"), again.as_ref()]).unwrap();
    for row in ["0     motion   3 ", "1     scene    2 ", "2     scene_2  2 "] {
        assert!(listing.contains(row), "{listing}");
    }
}

#[test]
fn a_bake_that_fails_leaves_what_was_there() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, rig) = (folder.path().join("scene.toml"), folder.path().join("rig.bvh"));
    let bake = |scene: &Path, output: &Path| {
        ik([OsStr::new("bake"), scene.as_ref(), "-o".as_ref(), output.as_ref()])
    };
    bake("ccd".as_ref(), &rig).unwrap();
    let before = fs::read(&rig).unwrap();
    fs::write(&scene, "rig.file = 'rig.bvh'").unwrap();
    assert!(bake(&scene, &rig).unwrap_err().contains("would be lost"));
    assert!(bake(&scene, &folder.path().join("out.fbx")).unwrap_err().contains(".glb or .bvh"));
    assert!(bake("absent.toml".as_ref(), &rig).is_err());
    let unwritable = Command::new(env!("CARGO_BIN_EXE_ik"))
        .args(["bake", "ccd", "-o"])
        .arg(folder.path().join("no/out.glb"))
        .output()
        .unwrap();
    assert!(
        unwritable.status.code() == Some(1)
            && String::from_utf8_lossy(&unwritable.stderr).contains("out.glb: cannot be written")
    );
    assert_eq!(
        (fs::read(&rig).unwrap(), fs::read_dir(folder.path()).unwrap().count()),
        (before, 2)
    );
}
