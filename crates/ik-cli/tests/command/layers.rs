//! `[parameters]`, `[[layer]]` and `[[event]]`.

use serde_json::json;

use crate::{Played, distance, feet::worst, ik, play, run};

const SCENE: &str = r#"[rig]
builtin = "humanoid"
[parameters]
speed = { keys = [[0.25, 0], [0.25, 2]] }
[[layer]]
name = "legs"
[[layer.state]]
clip = "Idle"
[[layer.state]]
name = "move"
blend = "speed"
points = [{ at = 1, clip = "Walk" }, { at = 5, clip = "Run" }]
[[layer.transition]]
to = "move"
when = "speed > 0.1"
seconds = 0.5
curve = "linear"
[[event]]
name = "breath"
clip = "Idle"
time = 0.1
[play]
seconds = 1
fps = 8
"#;

#[test]
fn a_transition_and_an_event_are_in_the_json_and_the_table() {
    let played = play(SCENE);
    let layer = |frame: usize| &played.0["frames"][frame]["layers"][0];
    assert_eq!(
        (&layer(1)["state"], &layer(1)["clips"][0]["events"]),
        (&json!("Idle"), &json!(["breath"]))
    );
    let weights = |frame: usize| {
        let clips = layer(frame)["clips"].as_array().unwrap();
        ["Idle", "Walk", "Run"].map(|name| {
            clips
                .iter()
                .find(|it| it["name"] == name)
                .map_or(0.0, |it| it["weight"].as_f64().unwrap())
        })
    };
    assert_eq!((weights(3), weights(8)), ([0.5, 0.375, 0.125], [0.0, 0.75, 0.25]));
    assert!(layer(3)["in_transition"] == true && layer(8)["in_transition"] == false);
    let table = run(SCENE, &[]).unwrap();
    assert!(table.contains("breath") && table.contains("0.25     legs   move"), "{table}");
    assert_eq!(play(SCENE.replace("\"speed >", "\"SPEED>").replace("\"Walk", "\"walk")), played);
}

#[test]
fn a_masked_layer_moves_the_arms_and_not_the_legs() {
    let aim = "[[layer]]\nmask = { chest = 1 }\n[[layer.state]]\nclip = 'Aim'";
    let [plain, aiming] = [play(SCENE), play(format!("{SCENE}{aim}"))];
    let moved = |joint| distance(&plain.row(8, "world", joint), &aiming.row(8, "world", joint));
    assert!(moved("hand_r") > 0.2 && moved("foot_l") == 0.0 && moved("chest") == 0.0);
}

#[test]
fn locomotion_keeps_its_feet_on_the_ground() {
    let played =
        Played(serde_json::from_str(&ik(["solve", "locomotion", "--json"]).unwrap()).unwrap());
    let [sink, hover, slip] = worst(&played).map(|length| length / 0.84);
    assert!(sink < 0.01 && hover < 0.02 && slip < 0.01, "{sink} {hover} {slip}");
}

#[test]
fn a_stop_in_mid_stride_does_not_drag_a_foot_through_the_ground() {
    for (ground, stop) in ["profile = [[0, 0]]", "rough = { height = 0.1, size = 0.7 }"]
        .into_iter()
        .flat_map(|it| [(it, 1.7), (it, 1.8)])
    {
        let scene = format!(
            "[rig]\nbuiltin = 'humanoid'\n[feet]\n[ground]\n{ground}\n[play]\nseconds = 2.6\n\
            [parameters]\ngo = {{ keys = [[0.2, 0], [0.2, 1], [{stop}, 1], [{stop}, 0]] }}\n\
            [[layer]]\nstate = [{{ clip = 'Idle' }}, {{ clip = 'Walk' }}]\n\
            transition = [{{ to = 'Walk', when = 'go = 1' }}, {{ to = 'Idle', when = 'go = 0', seconds = 0.6 }}]"
        );
        let [sink, ..] = worst(&play(scene));
        assert!(sink < 0.01, "{ground}, {stop}: {sink}");
    }
}

#[test]
fn wrong_layers_are_refused_at_their_line() {
    for (from, to, words) in [
        ("\"Run", "\"Rum", r#":12:55: there is no clip "Rum"; did you mean "Run"?"#),
        ("at = 5", "at = 1", ":12:10: two points of a blend space are at 1"),
        ("at = 5", "at = [5, 1]", ":12:38: a point needs an `at`"),
        ("speed > 0.1", "speed > 0,1", r#":15:8: "speed > 0,1" should be a parameter"#),
        ("speed > 0.1", "sped > 0.1", r#":15:8: there is no parameter "sped""#),
        ("to = \"move", "to = \"mov", r#":14:6: there is no state "mov""#),
        ("seconds = 0.5", "seconds = -1", ":16:11: `seconds` should be 0 or more"),
        ("time = 0.1", "time = 99", ":21:8: `time` should be from 0 to the clip's end"),
        ("[parameters]", "clip = 'Walk'\n[parameters]", ":3:8: the layers give the pose"),
    ] {
        let found = run(SCENE.replace(from, to), &[]).unwrap_err();
        assert!(found.contains(words), "{found}");
    }
}
