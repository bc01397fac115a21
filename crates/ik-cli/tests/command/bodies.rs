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
