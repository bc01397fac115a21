//! The `[climb]` table.

use serde_json::json;

use super::*;

/// The built-in humanoid before a ladder of eight rungs. `rest` begins on line 8.
fn ladder(seconds: f64, first_hold: &str, rest: &str) -> String {
    let holds = (1..16)
        .map(|it| format!("[{}, {:.1}, 0.3]", [0.2, -0.2][it % 2], 0.2 + 0.3 * (it / 2) as f64));
    format!(
        "[rig]\nbuiltin = 'humanoid'\n[play]\nseconds = {seconds}\n[climb]\n\
         wall = {{ point = [0, 0, 0.35], normal = [0, 0, -1] }}\nholds = [{first_hold}, {}]\n{rest}",
        holds.collect::<Vec<_>>().join(", ")
    )
}

const FIRST: &str = "[0.2, 0.2, 0.3]";
const START: &str = "start = [10, 11, 0, 1]\n";

fn last(played: &Played) -> &Value {
    played.0["frames"].as_array().unwrap().last().unwrap()
}

#[test]
fn it_makes_for_the_highest_hold_and_says_how_it_ended() {
    let scene = ladder(7.0, FIRST, START);
    let played = play(&scene);
    assert_eq!(played.0["frames"][0]["holds"], json!([10, 11, 0, 1]));
    assert!(distance(&played.row(0, "world", "toe_l"), &[0.2, 0.2, 0.3]) < 1e-4);
    assert!(distance(&played.row(420, "world", "hand_r"), &[-0.2, 2.3, 0.3]) < 1e-4);
    assert_eq!(
        (&last(&played)["rest"]["kind"], &last(&played)["limbs"][1]["joint"]),
        (&json!("arrived"), &json!("hand_r"))
    );
    assert!(run(&scene, &[]).unwrap().ends_with("it rests: it has arrived.\n"));
    assert!(run(ladder(0.5, FIRST, START), &[]).unwrap().contains("still climbing"));
}

#[test]
fn named_moves_are_made_until_one_is_refused() {
    let moves = "move_seconds = 0.4\nmoves = [{ limb = 'TOE_R', hold = 3 }, { limb = 'toe_l', hold = 14 }, { limb = 'hand_l', hold = 12 }]";
    let played = play(ladder(1.5, FIRST, &format!("{START}{moves}")));
    assert_eq!(
        (&last(&played)["holds"], &last(&played)["rest"]["kind"]),
        (&json!([10, 11, 0, 3]), &json!("refused"))
    );
    assert!(
        last(&played)["rest"]["text"]
            .as_str()
            .unwrap()
            .starts_with("toe_l cannot move to hold 14: it falls ")
    );
}

#[test]
fn a_hold_may_move_and_a_start_that_cannot_be_held_is_reported() {
    let sliding = "{ path = [[0, 0.2, 0.2, 0.3], [1, 0.4, 0.3, 0.3]], only = 'Feet' }";
    let played = play(ladder(1.0, sliding, &format!("{START}moves = []")));
    assert!(distance(&played.row(30, "world", "toe_l"), &[0.3, 0.25, 0.3]) < 1e-4);
    let table = run(ladder(0.0, "[0.2, -2, 0.3]", START), &[]).unwrap();
    assert!(table.contains("the body cannot span"), "{table}");
}

#[test]
fn the_built_in_climbs_arrive() {
    for name in ["climb", "spider"] {
        let table = ik(["solve", name]).unwrap();
        assert!(table.ends_with("it has arrived.\n") && !table.contains("short"), "{table}");
    }
}

#[test]
fn the_built_in_boulder_is_topped_out_and_its_recording_replays_to_the_bit() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("boulder.ikrec");
    let table = ik(["solve", "boulder", "--record", file.to_str().unwrap()]).unwrap();
    assert!(table.contains("it has got off the rock, and stands."), "{table}");
    ik(["replay", file.to_str().unwrap()]).unwrap();
}

#[test]
fn wrong_climbs_are_refused_at_their_line() {
    for (hold, rest, words) in [
        (FIRST, "start = [10, 11, 0, 16]", ":8:21: there is no hold 16: the wall has 16"),
        (FIRST, "start = [10, 11, 0]", ":8:9: in `start`, 3 holds given"),
        (FIRST, "start = [10, 10, 0, 1]", "two limbs cannot start on one hold"),
        (FIRST, "limbs = ['hand_l', 'hand_x']", r#":8:20: there is no joint "hand_x""#),
        (FIRST, "limbs = ['hand_l', 'chest']", "not at the end of a limb"),
        (FIRST, "root = 'chest'", "should be free"),
        (FIRST, "to = 1\nalong = [1, 0, 0]", ":9:9: give at most one of"),
        (FIRST, "moves = [{ limb = 'knee_l', hold = 2 }]", "not one of the `limbs`"),
        (FIRST, "obstacles = [{ point = [0, 0, 0] }]", ":8:14: an obstacle needs"),
        (FIRST, "move_seconds = 0", "`move_seconds` should be from 0.1 to 60"),
        (FIRST, "speed = 0", "`speed` should be above 0"),
        (FIRST, "boxes = [[0, 0, 0, 1, 1, 1]]", "one of `wall`, `mesh` and `boxes`"),
        (FIRST, "top_out = true", ":8:11: a `wall` has no top"),
        (FIRST, "mount = true\nstart = [10, 11, 0, 1]", "`start` or `mount`"),
        (FIRST, "stick = [[1, 0, 1], [0, 1, 0]]", ":8:21: a key of `stick`"),
        (FIRST, "[feet]", "not both"),
        ("[0, nan, 0]", "", ":7:10: `holds` should be finite"),
        ("[0, 0]", "", ":7:10: "),
        ("{ positon = [0, 0, 0] }", "", "positon"),
        ("{ position = [0, 0, 0], only = 'knees' }", "", "knees"),
    ] {
        let refusal = run(ladder(0.0, hold, rest), &[]).unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
    assert!(
        run(ladder(0.0, FIRST, "").replace("0, -1]", "0, 1]"), &[])
            .unwrap_err()
            .contains("behind the wall")
    );
    let bare = "[climb]\nwall = { point = [0, 0, 1], normal = [0, 0, -1] }\nholds = []";
    assert!(run(format!("{LEG}{bare}"), &[]).unwrap_err().contains("no limbs were found"));
    assert!(
        run(format!("[rig]\nbuiltin = 'spider'\n{}", bare.replace("[]", "[[0, 1, 0.9]]")), &[])
            .unwrap_err()
            .contains("not enough holds")
    );
}

#[test]
fn fabrik_takes_several_positions() {
    let scene = solve(
        "fabrik",
        "position = [0.3, -0.6, 0]\n[[solve.goal]]\njoint = 'knee'\nposition = [0, -0.45, 0]",
    );
    let played = play(format!("{LEG}{}", scene.replace("-0.6", "-0.714575")));
    assert!(distance(&played.row(0, "world", "ankle"), &[0.3, -0.714575, 0.0]) < 1e-4);
    assert!(distance(&played.row(0, "world", "knee"), &[0.0, -0.45, 0.0]) < 1e-4);
    assert!(
        run(format!("{LEG}{scene}twist = 5"), &[]).unwrap_err().contains("takes only positions")
    );
}
