//! Scenes whose walk is made up.

use crate::{Played, distance, feet::worst, ik, play};

/// A robot dog whose base is at the origin, and whose hips are two hinges each.
fn robot() -> String {
    let (mut joints, mut limits, mut pose) = (String::new(), String::new(), String::new());
    for (leg, x, z) in [("fl", 1.0, 0.2), ("fr", -1.0, 0.2), ("hl", 1.0, -0.2), ("hr", -1.0, -0.2)]
    {
        let bones = [
            ("hip", "base".into(), [0.05 * x, 0.0, z]),
            ("thigh", format!("hip_{leg}"), [0.09 * x, 0.0, 0.0]),
            ("calf", format!("thigh_{leg}"), [0.0, -0.22, 0.0]),
            ("foot", format!("calf_{leg}"), [0.0, -0.22, 0.0]),
        ];
        for (name, parent, at) in bones {
            joints += &format!(
                "{{ name = '{name}_{leg}', parent = '{parent}', translation = {at:?} }},\n"
            );
        }
        limits += &format!(
            "hip_{leg} = {{ hinge = [0, 0, 1], degrees = [-60, 60] }}\nthigh_{leg} = {{ hinge = [1, 0, 0] }}\n\
             calf_{leg} = {{ hinge = [1, 0, 0], degrees = [-155, -30] }}\nfoot_{leg} = 'fixed'\n"
        );
        pose += &format!("thigh_{leg} = 45\ncalf_{leg} = -85\n");
    }
    format!("joint = [{{ name = 'base' }},\n{joints}]\n[limits]\n{limits}[pose]\n{pose}")
}

fn steps(played: &Played) -> usize {
    let feet =
        played.0["frames"].as_array().unwrap().iter().flat_map(|it| it["feet"].as_array().unwrap());
    feet.filter(|foot| foot["footstep"] == "landed").count()
}

#[test]
fn a_robot_stands_on_the_ground_and_walks_any_way() {
    for motion in ["velocity = [0.2, 0, 0.4]", "drive = [[0, 0.5, 60]]"] {
        let played = play(format!("{}[feet]\n{motion}\n[play]\nseconds = 3", robot()));
        assert!(steps(&played) >= 10, "{motion}: {}", steps(&played));
        assert!(worst(&played).iter().all(|&it| it < 0.005), "{motion}: {:?}", worst(&played));
        let base = played.row(180, "world", "base");
        assert!(
            (base[1] - 0.32).abs() < 0.02 && base[0].hypot(base[2]) > 1.0,
            "{motion}: {base:?}"
        );
    }
}

#[test]
fn a_character_that_stands_or_is_told_not_to_generate_keeps_its_arms() {
    for (keys, is_generated) in [
        ("", false),
        ("turn = 20\ngenerate = false", false),
        ("turn = 20", true),
        ("generate = true", true),
    ] {
        let played = play(format!("rig.builtin = 'humanoid'\n[feet]\n{keys}"));
        let [posed, input] = ["world", "input"].map(|it| played.row(0, it, "hand_l")[1]);
        assert_eq!(posed < input - 0.3, is_generated, "{keys}");
    }
}

#[test]
fn a_recording_of_the_built_in_replays_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("spider.ikrec");
    let path = path.to_str().unwrap();
    let played = Played(
        serde_json::from_str(&ik(["solve", "no-clip", "--json", "--record", path]).unwrap())
            .unwrap(),
    );
    assert!(steps(&played) > 100);
    let replay = Played(serde_json::from_str(&ik(["replay", path, "--json"]).unwrap()).unwrap());
    for frame in (0..900).step_by(30) {
        let [own, again] = [&played, &replay].map(|it| it.row(frame, "world", "foot_1_l"));
        assert!(distance(&own, &again) < 1e-5, "{frame}");
    }
}

/// `ik replay` fails if any frame comes out differently.
#[test]
fn recordings_of_a_wall_walk_and_of_an_avatar_replay_to_the_bit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("walk.ikrec");
    for scene in ["wall-walk", "avatar"] {
        ik(["solve", scene, "--record", path.to_str().unwrap()]).unwrap();
        ik(["replay", path.to_str().unwrap()]).unwrap();
    }
}

#[test]
fn a_spider_that_clings_goes_up_a_box() {
    let played = play(
        "rig.builtin = 'spider'\nground.boxes = [[2, 0, 1, -2, 9, 3]]\nplay.seconds = 5\n[feet]\ncling = true\nvelocity = [0, 0, 0.6]",
    );
    let (body, foot) = (played.row(300, "world", "body"), played.row(300, "world", "foot_2_l"));
    assert!(body[1] > 1.8 && (body[2] - 0.8).abs() < 0.03 && foot[2] > 0.9, "{body:?}, {foot:?}");
    assert!(worst(&played).iter().all(|&it| it < 0.03), "{:?}", worst(&played));
}

#[test]
fn an_avatar_follows_its_player_up_stairs() {
    let played = play(
        "rig = { builtin = 'humanoid', clip = 'Walk' }\nground.profile = [[1, 0], [1, 0.17], [1.35, 0.17], [1.35, 0.34], [1.7, 0.34], [1.7, 0.51]]\n\
         play.seconds = 4\n[feet]\npace = true\navatar = ['head', 'hands']",
    );
    for frame in (0..240).step_by(5) {
        let [avatar, player] = ["world", "input"].map(|it| played.row(frame, it, "head"));
        assert!(distance(&avatar[..3], &player[..3]) < 0.01, "{frame}");
    }
    assert!(
        played.row(240, "world", "toe_l")[1] > 0.5 && worst(&played)[0] < 0.03,
        "{:?}",
        worst(&played)
    );
}
