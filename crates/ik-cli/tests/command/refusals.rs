//! Wrong input exits with 2, and names the file, the place and the cause.

use crate::{LEG, ik, run, solve};

#[test]
fn wrong_scenes_are_refused_at_their_line() {
    let good = solve("ccd", "position = [0, -0.7, 0]");
    let goal = |more: &str| format!("{good}{more}");
    // The leg takes lines 1 to 6.
    let cases = [
        (good.replace("'hip'", "'hipp'"), r#":9:8: there is no joint "hipp"; did you mean "hip"?"#),
        (
            good.replace("'ccd'", "'fabric'"),
            r#":8:10: there is no solver "fabric"; did you mean "fabrik"?"#,
        ),
        (good.replace("tolerance", "tolerence"), ":10:1: unknown key `tolerence`"),
        (good.replace("1e-5", "-1"), ":10:13: `tolerance` should be 0 or more"),
        (
            good.replace("0, -0.7, 0", "0, -0,7, 0"),
            ":14:12: invalid length 4, expected a list of 3 numbers",
        ),
        (
            good.replace("'ankle'", "'hip'").replace("root = 'hip'", "root = 'ankle'"),
            r#":9:8: joint "hip" is not below "ankle""#,
        ),
        (good.replace("'ccd'", "'two-bone'"), ":8:10: two-bone needs `mid`"),
        (good.replace("position", "pole"), r#":13:9: the goal for "ankle" needs a `position`"#),
        (goal("priority = 1"), ":15:12: ccd has no use for `priority`, which is for dls"),
        (goal("weight = 50"), ":15:10: `weight` should be from 0 to 1"),
        (goal("rotation = [0, 0, 0, 0]"), ":15:12: a rotation for"),
        (goal("[[solve.goal]]\njoint = 'knee'\nposition = [0, 0, 0]"), ":16:9: ccd takes one goal"),
        (solve("ccd", "path = [[1, 0, 0, 0], [0, 0, 0, 0]]"), ":14:8: in the `path` of"),
        (
            "[limits]\nknee = { hinge = [0, 0, 0] }".into(),
            r#":8:1: joint "knee": its limit has an axis that is zero"#,
        ),
        ("[limits]\nknee = { hinge = [1, 0, 0], degrees = [9, 1] }".into(), "runs backward"),
        (
            "[limits]\nknee = { hinge = [1, 0, 0], degree = [0, 1] }".into(),
            ":8:29: unknown key `degree`",
        ),
        (
            "[limits]\nknee = { hinge = [1, 0, 0], swing = 9 }".into(),
            "`swing`, which goes only with `ball`",
        ),
        ("[limits]\nknee = 'fixed'\nKNEE = 'free'".into(), "are the same joint"),
        ("[rig]\nclip = 'Walk'".into(), r#":8:8: there is no clip "Walk": the rig has none"#),
        ("[rig]\nbuiltin = 'humanoid'".into(), "give only one of"),
        ("[play]\nseconds = 1e12".into(), ":8:11: [play] asks for 6e13 frames"),
        ("version = 2\nnew_key = 1".into(), ":7:11: this is version 2"),
        ("[[solve]".into(), ":7:"),
        (good.replace("[[solve.goal]]", "[solve.goal]"), "needs double brackets"),
        ("[limits]\nshin.L = 'fixed'".into(), "put it in quotes"),
        (format!("deep = {}", "[".repeat(100_000)), ":7:"),
    ];
    for (scene, words) in cases {
        let error = run(format!("{LEG}{scene}"), &["--json"]).unwrap_err();
        assert!(error.contains("scene.toml:") && error.contains(words), "{error} lacks {words}");
    }
}

#[test]
fn wrong_rigs_and_files_are_refused() {
    let cases: [(&[u8], &str); 5] = [
        (b"", "there is no rig"),
        (b"joint = [{ name = 'a' }, { name = 'a' }]", r#"two joints are named "a""#),
        (b"joint = [{ name = 'a', parent = 'a' }]", "its own ancestor"),
        (b"\njoint = [{ name = 'Kn\xf6chel' }]", ":2:22: this is not UTF-8"),
        (b"[rig]\nfile = 'absent.glb'", "absent.glb: cannot be read"),
    ];
    for (scene, words) in cases {
        let error = run(scene, &[]).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
    assert!(ik(["solve", "raech"]).unwrap_err().contains(r#"did you mean "reach"?"#));
    assert!(
        ik(["inspect", "rig.blend"]).unwrap_err().contains("rig.blend: this is not a kind of file")
    );
}
