//! Mimics, poses and joint angles in a scene.

use super::*;

/// A finger of three unit bones in the XY plane, whose last joint bends half as far as the one before.
const FINGER: &str = r#"<robot><link name="0"/><link name="1"/><link name="2"/><link name="3"/><link name="4"/>
<joint name="a" type="continuous"><parent link="0"/><child link="1"/><axis xyz="0 0 1"/></joint>
<joint name="b" type="revolute"><parent link="1"/><child link="2"/><axis xyz="0 0 1"/><origin xyz="1 0 0"/><limit upper="2"/></joint>
<joint name="c" type="continuous"><parent link="2"/><child link="3"/><axis xyz="0 0 1"/><origin xyz="1 0 0"/><mimic joint="b" multiplier="0.5"/></joint>
<joint name="tip" type="fixed"><parent link="3"/><child link="4"/><origin xyz="1 0 0"/></joint></robot>"#;

#[test]
fn a_mimic_in_the_chain_keeps_its_ratio_and_the_report_is_true() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("finger.urdf"), FINGER).unwrap();
    for (solver, goal, reachable) in [
        ("dls", [1.0, 2.0, 0.0], true),
        ("ccd", [2.0, -1.5, 0.0], true),
        ("dls", [0.1, 0.1, 0.0], false),
    ] {
        let rig = Value::from(folder.path().join("finger.urdf").to_str());
        let played = play(format!(
            "rig.file = {rig}\nsolve = [{{ solver = '{solver}', root = 'a', goal = [{{ joint = 'tip', position = {goal:?} }}] }}]"
        ));
        let [b, c] = ["b", "c"]
            .map(|joint| played.row(0, "local", joint))
            .map(|row| 2.0 * row[5].atan2(row[6]));
        let (off, report) = (distance(&played.row(0, "world", "tip"), &goal), played.goal(0, 0));
        assert!(b > 0.3 && (c - b / 2.0).abs() < 1e-5, "{b}, {c}");
        assert!(
            (report["distance"].as_f64().unwrap() - off).abs() < 1e-5
                && report["reached"] == reachable,
            "{report}"
        );
    }
}

#[test]
fn a_pose_goes_in_and_comes_out_as_coordinates() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("finger.urdf"), FINGER).unwrap();
    let rig = Value::from(folder.path().join("finger.urdf").to_str());
    let posed = |pose: &str| format!("rig.file = {rig}\npose = {{ {pose} }}\n");

    // The bones point along -30°, 60° and, by the mimic, 105°.
    let played = play(posed("A = -30, b = 90"));
    assert!(distance(&played.row(0, "input", "tip"), &[1.107206, 1.331951, 0.0]) < 1e-5);
    let coordinates = played.0["frames"][0]["coordinates"].as_array().unwrap();
    let numbers: Vec<_> = coordinates.iter().filter_map(Value::as_f64).collect();
    assert!(
        coordinates.len() == 5
            && numbers.len() == 3
            && distance(&numbers, &[-30.0, 90.0, 45.0]) < 1e-3
    );

    let solve = "solve = [{ solver = 'dls', root = 'a', tolerance = 1e-5, goal = [{ joint = 'tip', position = [1.107206, 1.331951, 0] }] }]";
    let table = run(posed("b = 45") + solve, &[]).unwrap();
    assert!(table.ends_with("joint  ends at\na      -30°\nb      90°\nc      45°\n"), "{table}");

    assert!(run(posed("tip = 1"), &[]).unwrap_err().contains("\"tip\" is neither"));
    assert!(run(posed("a = 1, A = 2"), &[]).unwrap_err().contains("are the same joint"));
    assert!(run(posed("a = nan"), &[]).unwrap_err().contains("should be finite"));
}

#[test]
fn a_goal_names_links_and_gives_angles_or_one_axis() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("finger.urdf");
    fs::write(
        &path,
        FINGER.replace("name=\"4\"", "name=\"nail\"").replace("link=\"4\"", "link=\"nail\""),
    )
    .unwrap();
    assert!(ik([OsStr::new("inspect"), path.as_ref()]).unwrap().contains("nail"));
    let rig = Value::from(path.to_str());
    for turned in ["rpy = [0, 0, 90]", "axis = [1, 0, 0], direction = [0, 2, 0]"] {
        let played = play(format!(
            "rig.file = {rig}\nsolve = [{{ solver = 'dls', root = '0', goal = [{{ joint = 'nail', {turned} }}] }}]"
        ));
        let [knuckle, tip] = ["c", "tip"].map(|joint| played.row(0, "world", joint));
        assert!(distance(&tip, &[knuckle[0], knuckle[1] + 1.0, 0.0]) < 1e-2, "{turned}");
    }
}
