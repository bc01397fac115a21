use ik::nalgebra::{UnitQuaternion, Vector3};

use super::*;

const LEG: &str = "HIERARCHY
ROOT Left Hüfte
{
  OFFSET 1 90 0
  CHANNELS 6 Zrotation Xposition Yposition Zposition Xrotation Yrotation
  JOINT rig:knee
  {
    OFFSET 0 -40 0
    CHANNELS 1 Xrotation
    End Site
    {
      OFFSET 0 -30 0
    }
  }
}
MOTION
Frames: 2
Frame Time: .5
0 5 80 0 0 0 0
90 7 80 0 0 0 90
";

#[test]
fn the_roots_position_replaces_its_offset_and_frames_blend() {
    let rig = open("leg.bvh", LEG).unwrap();
    assert_eq!(at(&rig, "Left Hüfte", 0.25), Point3::new(6.0, 80.0, 0.0));
    assert_abs_diff_eq!(
        at(&rig, "rig:knee_end", 0.5),
        Point3::new(47.0, 80.0, -30.0),
        epsilon = 1e-9
    );
    assert_eq!((rig.clips[0].duration(), rig.warnings.len()), (0.5, 0));
}

#[test]
fn every_order_of_channels_turns_about_the_axes_as_they_come() {
    for order in ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"] {
        let channels: String = order.chars().map(|axis| format!(" {axis}rotation")).collect();
        let text = format!(
            "HIERARCHY ROOT a {{ OFFSET 0 0 0 CHANNELS 3{channels} End Site {{ OFFSET 1 2 3 }} }} MOTION Frames: 1 Frame Time: 0\n20 -50 110"
        );
        let turns = order.chars().zip([20_f64, -50.0, 110.0]).map(|(axis, degrees)| {
            UnitQuaternion::new(Vector3::ith(axis as usize - 'X' as usize, degrees.to_radians()))
        });
        let expected = turns
            .collect::<Vec<_>>()
            .iter()
            .rev()
            .fold(Point3::new(1.0, 2.0, 3.0), |at, turn| turn * at);
        assert_abs_diff_eq!(
            at(&open("a.bvh", text).unwrap(), "a_end", 0.0),
            expected,
            epsilon = 1e-9
        );
    }
}

/// Hips 100 above a still root and its helper, with a spine 10 above them and a leg of 95. `hips` are their height, their
/// travel and their pitch, and the spine may have a height too.
fn hips_under_a_root([y, z, pitch]: [f64; 3], spine: Option<f64>) -> Rig<f64> {
    let (channel, value) = spine.map_or(("Xrotation", 0.0), |height| ("Yposition", height));
    let text = format!(
        "HIERARCHY ROOT root {{ OFFSET 0 0 0 CHANNELS 1 Yposition JOINT helper {{ OFFSET 1 0 0
        JOINT hips {{ OFFSET 0 100 20 CHANNELS 3 Yposition Zposition Xrotation
        JOINT spine {{ OFFSET 0 10 0 CHANNELS 1 {channel} }} End Site {{ OFFSET 0 -95 0 }} }} }} }}
        MOTION Frames: 1 Frame Time: 1\n0 {y} {z} {pitch} {value}"
    );
    open("body.bvh", text).unwrap()
}

#[test]
fn positions_replace_the_offset_unless_that_makes_nonsense() {
    for (hips, spine, height, adds) in [
        ([95.0, 0.0, 0.0], None, 95.0, false),
        ([40.0, -170.0, 70.0], None, 40.0, false),
        ([-3.0, 0.0, 90.0], None, -3.0, false),
        ([2.0, 0.0, 0.0], Some(10.0), 2.0, false),
        ([-8.0, 50.0, 0.0], None, 92.0, true),
        ([-60.0, 0.0, 90.0], Some(0.0), 40.0, true),
    ] {
        let rig = hips_under_a_root(hips, spine);
        assert_eq!((at(&rig, "hips", 0.0).y, rig.warnings.len()), (height, adds.into()));
    }
}

#[test]
fn an_end_site_leaves_a_real_joint_its_name() {
    let text = "HIERARCHY ROOT a { OFFSET 0 0 0 End Site { OFFSET 1 0 0 }
        JOINT a_end { OFFSET 0 2 0 } }";
    assert_eq!(at(&open("a.bvh", text).unwrap(), "a_end", 0.0), Point3::new(0.0, 2.0, 0.0));
}

#[test]
fn a_name_that_is_not_utf8_opens_with_a_warning() {
    let latin: Vec<u8> = LEG.chars().map(|letter| letter as u8).collect();
    let rig = open("leg.bvh", latin).unwrap();
    assert_eq!(rig.skeleton.joints()[0].name(), "Left H\u{fffd}fte");
    assert!(rig.warnings[0].contains("UTF-8"), "{:?}", rig.warnings);
}

#[test]
fn it_reads_the_same_however_it_is_saved_or_typed() {
    let shouted = ["End Site", "rotation", "position", "Frames", "Frame Time"]
        .iter()
        .fold(LEG.to_owned(), |text, word| text.replace(word, &word.to_uppercase()));
    let forms = [
        shouted,
        LEG.replace('\n', "\r"),
        LEG.replace("\n  {", "{"),
        LEG.replace(": ", " :"),
        LEG.replace("80 ", "8e1\n"),
        format!("{LEG}\u{1a}\0"),
    ];
    assert_reads_alike("leg.BVH", LEG, &forms);
}

#[test]
fn rows_beyond_the_count_and_a_missing_motion_are_warned_of() {
    assert!(
        open("leg.bvh", LEG.replace("Frames: 2", "Frames: 1")).unwrap().warnings[0]
            .contains("from line 20")
    );
    assert_eq!(
        open("leg.bvh", LEG.split("MOTION").next().unwrap()).unwrap().warnings,
        ["it declares no frames, so it has no motion"]
    );
}

#[test]
fn damage_is_refused_with_its_line() {
    assert_refuses(
        "leg.bvh",
        LEG,
        &[
            ["HIERARCHY", "PK", "line 1: expected HIERARCHY"],
            ["1 90 0", "1 90,5 0", "line 4: expected a number with a decimal point"],
            ["1 90 0", "1 nan 0", "line 4: expected a finite number"],
            ["1 Xrotation", "1 Wrotation", "line 9: expected a channel"],
            [
                "  }\n}",
                "  }",
                "line 15: expected OFFSET, CHANNELS, JOINT, End Site or the } of \"Left Hüfte\"",
            ],
            ["OFFSET 0 -40 0", "", "line 14: \"rig:knee\" has no OFFSET"],
            [
                "OFFSET 0 -40 0",
                "OFFSET 0 -40 0 OFFSET 1 1 1",
                "line 8: \"rig:knee\" has a second OFFSET",
            ],
            ["Frames: 2", "Frames: 3", "cut short: it has 2 whole frames"],
            ["Frames: 2", "Frames: 99999999999", "pass the limit"],
            [".5", "0", "line 18: the frame time is 0.0"],
            ["0 5 80 0 0 0 0", "0 5 80 0 0 0", "line 19: this row has too few"],
            ["0 5 80 0 0 0 0", "0 5 80 0 0 0 0 0", "line 19: this row has too many"],
            ["0 0 0 90", "0 0 0 90 1", "line 20: this row has too many"],
        ],
    );
    assert!(
        open("deep.bvh", format!("HIERARCHY\n{}", "JOINT a {\n".repeat(200_000)))
            .unwrap_err()
            .contains("limit of 100000")
    );
}

#[test]
fn a_limb_under_a_root_that_is_off_the_floor_is_not_taken_for_the_hips() {
    let channels = "CHANNELS 3 Xposition Yposition Zposition";
    for knee in [-45, -1] {
        let text = format!(
            "HIERARCHY\nROOT hip {{ OFFSET 0 0 0 {channels}\nJOINT knee {{ OFFSET 0 -44 0 {channels}\n}} }}\n\
             MOTION\nFrames: 1\nFrame Time: 0.1\n5 88 0 0 {knee} 0\n"
        );
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("leg.bvh"), text).unwrap();
        let rig = ik_formats::Rig::<f64>::open(folder.path().join("leg.bvh")).unwrap();
        let mut pose = rig.skeleton.rest_pose();
        rig.clips[0].sample(0.0, &mut pose);
        assert_eq!(pose[1].translation.y, -45.0);
    }
}
