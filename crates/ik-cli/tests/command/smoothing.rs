//! Goals that are smoothed, and paths that are not straight.

use crate::{LEG, distance, play, run, solve};

#[test]
fn a_smoothed_goal_leaves_the_input_pose_on_the_same_curve_at_any_frame_rate() {
    let goal = "position = [0.3, -0.45, 0]\nrotation = [0, 0.6, 0, 0.8]\noffset = [0, 0.05, 0]";
    // What is left after 0.5 s: 2.5 half-lives, or (1 + ωt) exp(-ωt) with ω = 8.
    let smooths =
        [("half_life = 0.2", 0.5_f64.powf(2.5)), ("smooth_time = 0.25", 5.0 * (-4.0_f64).exp())];
    for ((smooth, left), fps) in
        smooths.into_iter().flat_map(|it| [2, 60, 144].map(|fps| (it, fps)))
    {
        let solve = solve("two-bone", &format!("{goal}\nsmooth = {{ {smooth} }}"));
        let played =
            play(format!("precision = 'f64'{LEG}{solve}[play]\nseconds = 0.5\nfps = {fps}"));
        assert!(
            distance(&played.row(0, "world", "ankle"), &played.row(0, "input", "ankle")) < 1e-9
        );

        let last = fps / 2;
        let position: Vec<f64> =
            serde_json::from_value(played.goal(last, 0)["position"].clone()).unwrap();
        assert!(
            distance(&position, &[0.3 - 0.3 * left, -0.45 - 0.35 * left, 0.0]) < 1e-9,
            "{smooth} at {fps}"
        );
        assert!(
            distance(&played.row(last, "world", "ankle"), &[position[0], position[1] - 0.05, 0.0])
                < 1e-9
        );
        let yaw = 2.0 * 0.6_f64.asin() * (1.0 - left);
        assert!((played.orientation(last).scaled_axis().y - yaw).abs() < 1e-9);
    }
}

#[test]
fn a_smoothed_goal_lags_a_steady_path_by_its_time() {
    let solve = solve(
        "dls",
        "path = [[0, -0.5, -0.6, 0], [4, 0.5, -0.6, 0]]\nsmooth = { smooth_time = 0.2 }",
    );
    for fps in [15, 144] {
        let played = play(format!("{LEG}{solve}[play]\nseconds = 4\nfps = {fps}"));
        assert!(distance(&played.row(4 * fps, "world", "ankle"), &[0.45, -0.6, 0.0]) < 2e-5);
    }
}

#[test]
fn a_path_can_be_stepped_eased_or_cubic() {
    let path =
        "path = [[0, 0, -0.6, 0], [1, 0.1, -0.6, 0], [3, 0.2, -0.6, 0], [3.5, 0.4, -0.6, 0]]";
    for (curve, x) in [
        ("linear", 0.125),
        ("step", 0.1),
        ("quad-in", 0.10625),
        ("Quad_Out", 0.14375),
        ("cubic", 0.108125),
    ] {
        let played = play(format!(
            "{LEG}{}[play]\nseconds = 2\nfps = 2",
            solve("two-bone", &format!("{path}\ncurve = '{curve}'"))
        ));
        assert!(distance(&played.row(3, "world", "ankle"), &[x, -0.6, 0.0]) < 1e-6, "{curve}");
    }
}

#[test]
fn wrong_smoothing_is_refused() {
    let cases = [
        ("smooth = { half_life = 1, smooth_time = 1 }", "exactly one of"),
        ("smooth = { half_life = -1 }", "`half_life` should be 0 or more"),
        ("smooth = 0.2", "a table such as { half_life = 0.2 }"),
        ("curve = 'quad-inn'", r#"did you mean "quad-in""#),
    ];
    for (key, words) in cases {
        let error =
            run(format!("{LEG}{}", solve("ccd", &format!("path = [[0, 0, -0.6, 0]]\n{key}"))), &[])
                .unwrap_err();
        assert!(error.contains(":15:") && error.contains(words), "{error}");
    }
}
