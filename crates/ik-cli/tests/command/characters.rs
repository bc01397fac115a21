//! `[[look_at]]`, `[[aim]]` and `[[hand]]`.

use ik::nalgebra::Vector3;

use crate::{Played, distance, ik, play, run};

const HUMANOID: &str = "rig.builtin = 'humanoid'\n";

fn place(played: &Played, frame: usize, joint: &str) -> Vector3<f64> {
    Vector3::from_row_slice(&played.row(frame, "world", joint))
}

#[test]
fn a_hand_holds_its_target_for_its_time_and_goes_back_to_the_animation() {
    let hand = "[[hand]]\nside = 'Left'\nposition = [0.1, 1.3, 0.35]\nfrom = 0.5\nuntil = 2";
    let played = play(format!("{HUMANOID}{hand}\n[play]\nseconds = 3.5"));
    let wrist = |frame| played.row(frame, "world", "hand_l");
    assert!(distance(&wrist(110), &[0.1, 1.3, 0.35]) < 1e-4);
    assert_eq!(played.0["frames"][110]["parts"][0]["reached"], true);
    for frame in [20, 210] {
        assert!(distance(&wrist(frame), &played.row(frame, "input", "hand_l")) < 1e-6, "{frame}");
    }
    assert!((0..210).all(|frame| distance(&wrist(frame), &wrist(frame + 1)) < 0.05));
}

#[test]
fn the_guard_keeps_both_hands_on_the_rifle_and_ends_by_pointing_it_at_the_drone() {
    let played = Played(serde_json::from_str(&ik(["solve", "guard", "--json"]).unwrap()).unwrap());
    for frame in 0..=540 {
        let apart = (place(&played, frame, "hand_l") - place(&played, frame, "hand_r")).norm();
        assert!((apart - 0.18_f64.hypot(0.07)).abs() < 1e-4, "{frame}: {apart}");
    }
    let parts = played.0["frames"][540]["parts"].as_array().unwrap();
    assert_eq!(parts.iter().filter(|it| it["reached"] == true).count(), 4, "{parts:?}");
}

#[test]
fn a_weapon_points_at_its_target() {
    let hand = "[[hand]]\nside = 'right'\nattach = 'chest'\nposition = [-0.15, 0, 0.4]\n";
    let aim = "[[aim]]\njoint = 'hand_r'\naxis = [-1, 0, 0]\nposition = [-2, 2, 4]";
    let played = play(format!("{HUMANOID}{hand}{aim}"));
    let [wrist, fingers] = ["hand_r", "fingers_r"].map(|joint| place(&played, 0, joint));
    let angle = (fingers - wrist).angle(&(Vector3::new(-2.0, 2.0, 4.0) - wrist));
    assert!(angle < 0.02, "{angle}");
}

#[test]
fn wrong_tables_are_refused_at_their_line() {
    let cases = [
        ("[[hand]]\nside = 'middle'\nposition = [0, 0, 0]", r#":3:8: there is no side "middle""#),
        ("[[hand]]\nposition = [0, 0, 0]", ":2:1: this [[hand]] needs a `side`"),
        ("[[hand]]\nside = 'left'", ":2:1: this [[hand]] needs a `position`"),
        ("[[aim]]\nposition = [0, 1, 4]", ":2:1: this [[aim]] needs the `joint`"),
        ("[[aim]]\nposition = [0, 1, 4]\njoint = 'head'\naxis = [0, 0, 0]", ":5:8: `axis` should"),
        ("[[look_at]]\nposition = [0, 1, 4]\nside = 'left'", ":4:8: [[look_at]] has no use for"),
        ("[[look_at]]\nposition = [0, 1, 4]\nfrom = 3\nuntil = 1", ":5:9: `until` should be after"),
    ];
    for (table, words) in cases {
        let error = run(format!("{HUMANOID}{table}"), &[]).unwrap_err();
        assert!(error.contains(words), "{error} lacks {words}");
    }
}
