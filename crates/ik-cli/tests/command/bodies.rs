//! `ik inspect`'s body and warnings, `ik limits`, and the keys that go with them.

use super::*;

const HUMANOID: &str = include_str!("../../../ik-scene/builtin/humanoid.toml");

fn bare() -> &'static str {
    HUMANOID.split("[limits]").next().unwrap()
}

fn ask(command: &str, name: &str, text: &str, flags: &[&str]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    ik([OsStr::new(command), path.as_ref()].into_iter().chain(flags.iter().map(OsStr::new)))
}

fn inspect(scene: &str) -> Value {
    serde_json::from_str(&ask("inspect", "scene.toml", scene, &["--json"]).unwrap()).unwrap()
}

fn warns(scene: &str, words: &str) -> bool {
    inspect(scene)["warnings"]
        .as_array()
        .unwrap()
        .iter()
        .any(|it| it.as_str().unwrap().contains(words))
}

#[test]
fn the_body_is_listed() {
    let found = inspect(HUMANOID);
    assert_eq!(found["legs"][0], serde_json::json!(["hip_l", "knee_l", "foot_l", "toe_l"]));
    assert_eq!(found["arms"][1], serde_json::json!(["shoulder_r", "elbow_r", "hand_r"]));
    assert_eq!([&found["pelvis"], &found["spine"][2], &found["head"]], ["pelvis", "neck", "head"]);
    assert!(
        found["up"][1] == 1.0
            && found["forward"][2] == 1.0
            && found["doubts"][0].is_null()
            && found["warnings"][0].is_null()
    );
}

#[test]
fn the_table_that_is_shown_for_a_doubt_settles_it() {
    let vague = bare().replace("_l", "\\\"1").replace("_r", "é2").replace("0.14]", "0]");
    let listing = ask("inspect", "scene.toml", &vague, &[]).unwrap();
    assert!(listing.contains("unsure: the body could face the other way"), "{listing}");
    let table = &listing[listing.find("[body]").unwrap()..listing.find("\nwarning").unwrap()];
    let (before, after) = (inspect(&vague), inspect(&format!("{vague}{table}")));
    assert!(
        after["doubts"][0].is_null()
            && ["legs", "arms", "head", "forward"].iter().all(|key| before[key] == after[key])
    );
    let wrong = format!(
        "{}[body]\nlegs = [{{ root = 'knee_l', knee = 'hip_l', ankle = 'foot_l' }}]",
        bare()
    );
    assert!(
        run(wrong, &[]).unwrap_err().contains("in [body], joint \"hip_l\" is not below \"knee_l\"")
    );
}

#[test]
fn each_fault_of_a_rig_is_warned_of_until_its_remedy_is_taken() {
    let preset = format!("{}[rig]\nlimits = 'anatomical'\n", bare());
    assert!(warns(
        bare(),
        "straight at rest, with no bend to infer, at elbow_l, elbow_r, knee_l, knee_r"
    ));
    assert_eq!(inspect(&preset)["warnings"], serde_json::json!([]));
    assert!(warns(
        &format!("{LEG}{}", solve("two-bone", "position = [0, 0, 0]")),
        "at knee: give its goal a pole"
    ));
    assert!(!warns(
        &format!("{LEG}{}", solve("two-bone", "position = [0, 0, 0]\npole = [0, 0, 1]")),
        "straight"
    ));

    let knee =
        |keys: &str| preset.replace(r#"name = "knee_l","#, &format!(r#"name = "knee_l", {keys},"#));
    assert!(warns(&knee("scale = [1, 1.1, 1]"), "non-uniform scale at knee_l"));
    assert!(!warns(&knee("scale = [-1, 1.0001, 1]"), "scale"));
    assert!(warns(&knee("pose = [-0.3, 0, 0, 1]"), "outside its limits at knee_l"));
}

#[test]
fn a_clip_that_starts_in_a_t_pose_is_warned_of_and_gives_limits() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, rig) = (folder.path().join("scene.toml"), folder.path().join("wave.bvh"));
    let path = "[[0, 0.73, 1.44, -0.02], [0.1, 0.25, 1, 0.1], [2, 0.25, 1.1, 0.3]]";
    let wave = format!(
        "solve = [{{ solver = 'two-bone', root = 'shoulder_l', mid = 'elbow_l', goal = [{{ joint = 'hand_l', path = {path} }}] }}]"
    );
    fs::write(&scene, format!("rig.builtin = 'humanoid'\n{wave}\nplay.fps = 10")).unwrap();
    ik([OsStr::new("bake"), scene.as_ref(), "-o".as_ref(), rig.as_ref()]).unwrap();
    let at = |time: f64| {
        format!("[rig]\nfile = {}\nclip = 0\ntime = {time}\n", Value::from(rig.to_str()))
    };
    assert!(warns(&at(0.0), "begins with a T-pose that is no part of its motion: set time = 0.1"));
    assert!(!warns(&at(0.11), "T-pose"));

    let table =
        ik([OsStr::new("limits"), rig.as_ref(), "--clip".as_ref(), "MOTION".as_ref()]).unwrap();
    assert!(
        table.contains("\"elbow_l\" = { hinge = [0, -1, 0], degrees = [-")
            && table.contains("\"knee_l\" = \"fixed\""),
        "{table}"
    );
    assert!(
        [0.0, 0.05, 0.1, 1.0, 2.0].into_iter().all(|time| !warns(&(at(time) + &table), "outside"))
    );
}

#[test]
fn the_printed_preset_is_the_one_that_the_key_gives() {
    let table = ask("limits", "scene.toml", bare(), &["--anatomical"]).unwrap();
    let kick = "[[solve]]\nsolver = 'two-bone'\nroot = 'hip_l'\nmid = 'knee_l'\n[[solve.goal]]\njoint = 'foot_l'\nposition = [0.09, 0.9, 0]";
    for limits in [&*table, "[rig]\nlimits = 'Anatomical'\n"] {
        assert!(run(format!("{}{limits}{kick}", bare()), &[]).unwrap().contains("stop"));
    }
    assert!(
        run(format!("{LEG}[rig]\nlimits = 'anatomical'"), &[])
            .unwrap_err()
            .contains("need 2 legs and 2 arms")
    );
    assert!(ask("limits", "scene.toml", bare(), &[]).unwrap_err().contains("no clips"));
}

/// The built-in person, with its feet hung from its pelvis, and a joint where each shin ends.
fn with_loose_feet() -> String {
    [("l", 0.09), ("r", -0.09)].iter().fold(bare().to_owned(), |text, (side, x)| {
        let foot = format!(r#"name = "foot_{side}", parent = "#);
        let loose = format!(r#"{foot}"pelvis", translation = [{x}, -0.88, 0] }}"#);
        text.replace(&foot, &format!(r#"{loose}, {{ name = "shin_{side}_end", parent = "#))
    })
}

#[test]
fn any_solve_of_a_leg_takes_its_loose_foot_along() {
    let goal = "position = [0.1, 0.3, 0.2]";
    for (solver, tip) in
        [("solver = 'two-bone'\nmid = 'knee_l'", "foot_l"), ("solver = 'ccd'", "shin_l_end")]
    {
        let solve =
            format!("[[solve]]\n{solver}\nroot = 'hip_l'\n[[solve.goal]]\njoint = '{tip}'\n{goal}");
        let played = play(format!("{}\n{solve}", with_loose_feet()));
        for joint in ["foot_l", "shin_l_end"] {
            let at = played.row(0, "world", joint);
            assert!(
                at.iter().zip([0.1, 0.3, 0.2]).all(|(a, b)| (a - b).abs() < 2e-3),
                "{joint}: {at:?}"
            );
        }
    }
}

#[test]
fn loose_feet_are_planted_whether_found_or_named_and_replay_exactly() {
    let leg = |side, ankle: &str| {
        format!(
            "{{ root = 'hip_{side}', knee = 'knee_{side}', ankle = '{}' }}",
            ankle.replace('#', side)
        )
    };
    let named = |ankle| format!("[body]\nlegs = [{}, {}]", leg("l", ankle), leg("r", ankle));
    let kerb = "[ground]\nalong = [1, 0, 0]\nprofile = [[0.01, 0], [0.01, 0.15]]";
    let folder = tempfile::tempdir().unwrap();
    let recording = folder.path().join("stand.ikrec");
    let recording = recording.to_str().unwrap();
    for body in [String::new(), named("foot_#"), named("shin_#_end")] {
        let scene = format!(
            "{}\n{body}\n[feet]\n{kerb}\n[play]\nseconds = 0.5\nfps = 30",
            with_loose_feet()
        );
        let played = Played(
            serde_json::from_str(&run(scene, &["--json", "--record", recording]).unwrap()).unwrap(),
        );
        let [foot, shin, other] =
            ["foot_l", "shin_l_end", "foot_r"].map(|it| played.row(15, "world", it));
        assert!(
            (0..3).all(|axis| (foot[axis] - shin[axis]).abs() < 1e-4),
            "{body}: {foot:?} {shin:?}"
        );
        assert!((foot[1] - other[1] - 0.15).abs() < 0.01, "{body}: {foot:?} {other:?}");
        let replayed =
            Played(serde_json::from_str(&ik(["solve", recording, "--json"]).unwrap()).unwrap());
        assert!(
            replayed.row(15, "world", "foot_l").iter().zip(foot).all(|(a, b)| (a - b).abs() < 1e-6)
        );
    }
}

#[test]
fn a_walk_that_travels_backward_is_doubted() {
    let doubts = |forward: &str| {
        let text = format!(
            "[rig]\nbuiltin = 'humanoid'\nclip = 'Walk'\n[body]\nforward = {forward}\n[feet]"
        );
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("walk.toml");
        fs::write(&path, text).unwrap();
        let output =
            Command::new(env!("CARGO_BIN_EXE_ik")).arg("solve").arg(path).output().unwrap();
        String::from_utf8(output.stderr).unwrap().contains("travels backward")
    };
    assert!(doubts("[0, 0, -1]") && !doubts("[0, 0, 1]"));
}
