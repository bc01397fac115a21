//! FBX curves that go on beyond their keys, or turn far between them.

use super::*;

/// A hub with a rim 1 along X. One curve, with linear keys at 1 s and 2 s, sets a `property` of the hub about or along Z.
fn wheel(property: &str, [first, last]: [f64; 2], extrapolation: &str) -> Rig<f64> {
    let text = format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {{
  FBXVersion: 7400
}}
Objects: {{
  Model: 1, "Model::hub", "Null" {{
  }}
  Model: 2, "Model::rim", "Null" {{
    Properties70: {{
      P: "Lcl Translation", "Lcl Translation", "", "A",1,0,0
    }}
  }}
  AnimationStack: 10, "AnimStack::spin", "" {{
    Properties70: {{
      P: "LocalStart", "KTime", "Time", "",0
      P: "LocalStop", "KTime", "Time", "",230930790000
    }}
  }}
  AnimationLayer: 11, "AnimLayer::base", "" {{
  }}
  AnimationCurveNode: 12, "AnimCurveNode::", "" {{
  }}
  AnimationCurve: 13, "AnimCurve::", "" {{
    KeyTime: *2 {{
      a: 46186158000,92372316000
    }}
    KeyValueFloat: *2 {{
      a: {first},{last}
    }}
    KeyAttrFlags: *1 {{
      a: 4
    }}
    KeyAttrDataFloat: *4 {{
      a: 0,0,0,0
    }}
    KeyAttrRefCount: *1 {{
      a: 2
    }}
    {extrapolation}
  }}
}}
Connections: {{
  C: "OO",1,0
  C: "OO",2,1
  C: "OO",11,10
  C: "OO",12,11
  C: "OP",12,1, "{property}"
  C: "OP",13,12, "d|Z"
}}
"#
    );
    open("wheel.fbx", text).unwrap()
}

#[test]
fn a_curve_goes_on_before_and_after_its_keys_as_it_says() {
    for (side, kind, laps, seconds, expected) in [
        ("Post", 'C', -1, 3.25, 8.0),
        ("Post", 'R', -1, 3.25, 2.0),
        ("Post", 'R', -1, 2.995, 7.96),
        ("Post", 'M', -1, 2.25, 6.0),
        ("Post", 'A', -1, 3.25, 18.0),
        ("Post", 'A', 1, 4.5, 16.0),
        ("Pre", 'R', -1, 0.25, 2.0),
        ("Pre", 'A', -1, 0.25, -6.0),
    ] {
        let words = format!("{side}-Extrapolation: {{\nType: {kind}\nRepetition: {laps}\n}}");
        let height = at(&wheel("Lcl Translation", [0.0, 8.0], &words), "hub", seconds).z;
        assert!((height - expected).abs() < 1e-3, "{words} gives {height} at {seconds}");
    }
}

#[test]
fn every_turn_between_two_keys_is_made() {
    for turns in [1.0, -7.0, 100.0] {
        let rig = wheel("Lcl Rotation", [0.0, 360.0 * turns], "");
        for share in [0.013, 0.4321, 0.777] {
            let (sin, cos) = (std::f64::consts::TAU * turns * share).sin_cos();
            let rim = at(&rig, "rim", 1.0 + share);
            assert_abs_diff_eq!(rim, Point3::new(cos, sin, 0.0), epsilon = 1e-3);
        }
    }
}
