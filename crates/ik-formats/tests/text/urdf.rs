use std::f64::consts::PI;

use ik::{
    Limit,
    nalgebra::{UnitQuaternion, Vector3},
};

use super::*;

const ROBOT: &str = r#"<?xml version="1.0"?>
<robot name="test">
  <!-- <joint name="old"/> -->
  <joint name="turn" type="revolute">
    <parent link="base"/> <child link="arm"/>
    <origin xyz="0 0 1" rpy="1.5707963267948966 0 1.5707963267948966"/>
    <axis xyz="0 0 2"/> <limit lower="-1" upper="4"/>
  </joint>
  <joint name="bébé &amp; co" type="prismatic">
    <parent link="arm"/> <child link="left"/>
    <origin xyz="1 2 3"/> <limit upper="0.5"/>
  </joint>
  <joint name="twin" type="continuous">
    <parent link="arm"/> <child link="right"/>
    <axis xyz="0 1 0"/> <mimic joint="turn" multiplier="-0.5" offset="0.25"/>
  </joint>
  <joint name="base" type="fixed"> <parent link="right"/> <child link="tool"/> </joint>
  <link name="arm"> <visual> <origin xyz="9 9 9"/> </visual> </link>
  <link name="base"/> <link name="left"/> <link name="right"/> <link name="tool"/>
  <transmission> <joint name="turn"/> </transmission>
</robot>
"#;

#[test]
fn joints_have_their_frames_and_limits() {
    let rig = open("robot.urdf", ROBOT).unwrap();
    let listed: Vec<_> =
        rig.skeleton.joints().iter().map(|joint| (joint.name(), *joint.limit())).collect();
    let (hinge, slider) =
        (Limit::hinge(Vector3::z(), -1.0..=4.0), Limit::slider(Vector3::x(), 0.0..=0.5));
    assert_eq!(
        listed,
        [
            ("base_5", Limit::Fixed),
            ("turn", hinge),
            ("bébé & co", slider),
            ("twin", Limit::hinge(Vector3::y(), -1.75..=0.75).mimicking(1, -0.5, 0.25)),
            ("base", Limit::Fixed)
        ]
    );
    // The roll takes (1, 2, 3) to (1, -3, 2), and the yaw takes that to (3, 1, 2).
    assert_abs_diff_eq!(at(&rig, "bébé & co", 0.0), Point3::new(3.0, 1.0, 3.0), epsilon = 1e-12);

    let free = open(
        "robot.urdf",
        ROBOT
            .replace("<mimic", "<other")
            .replace("name=\"test\"", "version=\"1.2\"")
            .replace("lower=\"-1\"", ""),
    )
    .unwrap();
    assert_eq!(
        [1, 3].map(|joint| *free.skeleton.joints()[joint].limit()),
        [Vector3::z(), Vector3::y()].map(|axis| Limit::hinge(axis, -PI..=PI))
    );
}

#[test]
fn likely_slips_are_warned_of() {
    assert!(open("robot.urdf", ROBOT).unwrap().warnings.is_empty());
    for [old, new, words] in [
        ["<origin xyz=\"1", "<orgin xyz=\"1", "has <orgin>"],
        ["upper=\"4\"", "upper=\"90\"", "were degrees meant"],
        ["upper=\"0.5\"", "", "cannot move"],
        ["upper=\"4\"", "upper=\"-2\"", "has no stops, as its limit runs backward"],
        ["mimic joint=\"turn\"", "mimic joint=\"gone\"", "moves by itself"],
        ["</robot>", "<link name='lost'/></robot>", "more than one root"],
    ] {
        assert!(
            open("robot.urdf", ROBOT.replace(old, new)).unwrap().warnings[0].contains(words),
            "{new}"
        );
    }
}

#[test]
fn a_mimic_of_a_fixed_joint_stands_at_its_offset() {
    let rig = open("robot.urdf", ROBOT.replace("joint=\"turn\"", "joint=\"base\"")).unwrap();
    let twin = &rig.skeleton.joints()[3];
    assert_eq!(*twin.limit(), Limit::Fixed);
    assert_abs_diff_eq!(twin.rest().rotation.scaled_axis(), Vector3::y() * 0.25, epsilon = 1e-12);
}

#[test]
fn a_link_names_the_joint_that_carries_it_unless_a_joint_has_that_name() {
    let rig = open("robot.urdf", ROBOT.replace("\"prismatic\"", "\"planar\"")).unwrap();
    assert_eq!(
        ["left", "tool", "base", "gone"].map(|it| rig.find(it)),
        [Some(2), Some(4), Some(4), None]
    );
    assert_eq!(*rig.skeleton.joints()[2].limit(), Limit::planar(Vector3::x()));
}

#[test]
fn a_mimic_follows_its_leader_past_half_a_turn() {
    let rig = open("robot.urdf", ROBOT).unwrap();
    let mut pose = rig.skeleton.rest_pose();
    pose[1].rotation *= UnitQuaternion::new(Vector3::z() * 3.5);
    rig.mimics[0].apply(&mut pose);
    assert_abs_diff_eq!(pose[3].rotation.scaled_axis(), Vector3::y() * -1.5, epsilon = 1e-12);
}

#[test]
fn it_reads_the_same_however_it_is_saved_or_typed() {
    let deep = format!("{}{}</robot>", "<a>".repeat(200_000), "</a>".repeat(200_000));
    let forms = [
        ROBOT.replace('"', "'"),
        ROBOT.replace('\n', "\r"),
        ROBOT.replace("revolute", "Revolute"),
        ROBOT.replace("<limit upper", "<origin rpy='1 1 1'/><limit upper"),
        ROBOT.replace("1 2 3", " 1.0\n\t+2 3e0 "),
        ROBOT.replace("</robot>", &deep),
    ];
    assert_reads_alike("robot.URDF", ROBOT, &forms);
    let plain = ROBOT.replace("bébé", "baby");
    assert!(
        open(
            "robot.urdf",
            plain.replace("old", "Jürgen").chars().map(|letter| letter as u8).collect::<Vec<_>>()
        )
        .is_ok()
    );
}

#[test]
fn damage_is_refused_with_its_line() {
    assert_refuses(
        "robot.urdf",
        ROBOT,
        &[
            ["<robot name=\"test\">", "<sdf>", "line 2: expected <robot>"],
            ["</robot>", "", "cut short"],
            ["</joint>", "</link>", "line 8: this is not valid XML"],
            [
                "child link=\"left\"",
                "child link=\"lfet\"",
                "line 9: \"bébé & co\" names the link \"lfet\"",
            ],
            [
                "child link=\"left\"",
                "child link=\"arm\"",
                "line 9: \"bébé & co\" has the same child as the joint on line 4",
            ],
            ["parent link=\"base\"", "parent link=\"tool\"", "loop of links"],
            ["name=\"twin\"", "name=\"turn\"", "line 13: \"turn\" is also the name on line 4"],
            ["0 0 2", "0 0 0", "axis that is zero"],
            ["1 2 3", "1,5 2 3", "should be 3 numbers"],
            ["1 2 3", "${x} 2 3", "run `xacro`"],
            ["<limit upper=\"0.5\"/>", "", "has no <limit>"],
            ["mimic joint=\"turn\"", "mimic joint=\"twin\"", "mimic one another"],
        ],
    );
}

#[test]
fn a_links_shapes_are_placed_on_its_joint_and_a_missing_mesh_gives_way_to_its_collision_shape() {
    let robot = r#"<robot name="shapes">
      <material name="red"> <color rgba="1 0 0 1"/> </material>
      <link name="base"> <visual> <origin xyz="0 0 1"/> <geometry> <box size="2 4 6"/> </geometry> <material name="red"/> </visual> </link>
      <link name="arm">
        <visual> <geometry> <mesh filename="package://kit/meshes/arm.STL" scale="2 2 2"/> </geometry> </visual>
        <collision> <geometry> <sphere radius="9"/> </geometry> </collision>
      </link>
      <link name="tool">
        <visual> <geometry> <mesh filename="missing.dae"/> </geometry> </visual>
        <collision> <origin rpy="0 1.5707963 0"/> <geometry> <cylinder radius="0.5" length="3"/> </geometry> </collision>
      </link>
      <joint name="lift" type="fixed"> <parent link="base"/> <child link="arm"/> <origin xyz="0 0 10"/> </joint>
      <joint name="grip" type="fixed"> <parent link="arm"/> <child link="tool"/> <origin xyz="0 0 10"/> </joint>
    </robot>"#;
    let stl = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 2 0\nendloop\nendfacet\nendsolid a\n";
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("kit/urdf/robot.urdf", robot), ("kit/meshes/arm.STL", stl)] {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let path = folder.path().join("kit/urdf/robot.urdf");
    let (skeleton, surfaces) =
        (Rig::<f32>::open(&path).unwrap().skeleton, ik_formats::Surfaces::open(&path).unwrap());

    let (mut model, mut skin) = (Vec::new(), ik_anim::Skin::default());
    skeleton.model_pose(&skeleton.rest_pose(), &mut model);
    assert_eq!(surfaces.parts.len(), 3);
    for (part, corner) in
        surfaces.parts.iter().zip([[1.0, 2.0, 4.0], [2.0, 4.0, 10.0], [1.5, 0.5, 20.5]])
    {
        skin.update(&part.mesh, &model, &[], &ik::nalgebra::Matrix4::identity());
        let highest = skin.positions().iter().copied().reduce(|a, b| a.sup(&b)).unwrap();
        assert_abs_diff_eq!(highest, Point3::from(corner), epsilon = 1e-5);
    }
    assert_eq!(surfaces.materials[surfaces.parts[0].material.unwrap()].color, [1.0, 0.0, 0.0]);
    assert!(
        surfaces.warnings[0].contains("line 9") && surfaces.warnings[0].contains("missing.dae")
    );
}
