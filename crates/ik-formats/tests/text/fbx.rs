use ik::nalgebra::Matrix4;
use ik_anim::Skin;
use ik_formats::{Glb, Meshes};

use super::*;

/// A hip with a pre-rotation, which turns about Z by 90° from 1 s to 2 s, and a quad on the knee.
const LEG: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: {
  FBXVersion: 7400
}
Objects: {
  NodeAttribute: 9, "NodeAttribute::", "LimbNode" {
    TypeFlags: "Skeleton"
  }
  Model: 1, "Model::Hüfte", "LimbNode" {
    Properties70: {
      P: "RotationActive", "bool", "", "",1
      P: "PreRotation", "Vector3D", "Vector", "",90,0,0
      P: "Lcl Translation", "Lcl Translation", "", "A",0,90,0
    }
  }
  Model: 2, "Model::knee", "LimbNode" {
    Properties70: {
      P: "Lcl Translation", "Lcl Translation", "", "A",40,0,0
    }
  }
  Model: 3, "Model::pad", "Mesh" {
  }
  Geometry: 4, "Geometry::", "Mesh" {
    Vertices: *12 {
      a: 0,0,0,1,0,0,1,1,0,0,1,0
    }
    PolygonVertexIndex: *4 {
      a: 0,1,2,-4
    }
  }
  Deformer: 5, "Deformer::", "Skin" {
  }
  Deformer: 6, "SubDeformer::", "Cluster" {
    Indexes: *3 {
      a: 0,1,2
    }
    Weights: *3 {
      a: 1,1,0.5
    }
    Transform: *16 {
      a: 1,0,0,0,0,1,0,0,0,0,1,0,2,0,0,1
    }
    TransformLink: *16 {
      a: 1,0,0,0,0,1,0,0,0,0,1,0,-2,0,0,1
    }
  }
  AnimationStack: 10, "AnimStack::kick", "" {
    Properties70: {
      P: "LocalStart", "KTime", "Time", "",46186158000
      P: "LocalStop", "KTime", "Time", "",92372316000
    }
  }
  AnimationLayer: 11, "AnimLayer::base", "" {
  }
  AnimationCurveNode: 12, "AnimCurveNode::R", "" {
  }
  AnimationCurve: 13, "AnimCurve::", "" {
    KeyTime: *2 {
      a: 0,138558474000
    }
    KeyValueFloat: *2 {
      a: -90,180
    }
    KeyAttrFlags: *1 {
      a: 4
    }
    KeyAttrDataFloat: *4 {
      a: 0,0,0,0
    }
    KeyAttrRefCount: *1 {
      a: 2
    }
  }
}
Connections: {
  C: "OO",1,0
  C: "OO",9,1
  C: "OO",2,1
  C: "OO",3,0
  C: "OO",4,3
  C: "OO",5,4
  C: "OO",6,5
  C: "OO",2,6
  C: "OO",11,10
  C: "OO",12,11
  C: "OP",12,1, "Lcl Rotation"
  C: "OP",13,12, "d|Z"
}
"#;

#[test]
fn a_take_is_cut_to_its_span_and_turns_inside_the_pre_rotation() {
    let rig = open("leg.fbx", LEG).unwrap();
    assert_eq!(
        (rig.skeleton.joints().len(), rig.clips[0].name(), rig.clips[0].duration()),
        (2, "kick", 1.0)
    );
    for degrees in [0.0, 30.0, 90.0_f64] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        assert_abs_diff_eq!(
            at(&rig, "knee", degrees / 90.0),
            Point3::new(40.0 * cos, 90.0, 40.0 * sin),
            epsilon = 1e-3
        );
    }
}

/// Asserts that the mesh has these corners at a time, in the FBX and, in metres, in a GLB made from it.
fn assert_corners(text: &str, seconds: f32, corners: &[[f32; 3]]) {
    let folder = tempfile::tempdir().unwrap();
    let (fbx, glb) = (folder.path().join("leg.fbx"), folder.path().join("leg.glb"));
    let centimetres = "GlobalSettings: {\nProperties70: {\nP: \"UnitScaleFactor\", \"double\", \"Number\", \"\",1\n}\n}\nObjects:";
    std::fs::write(&fbx, text.replace("Objects:", centimetres)).unwrap();
    Glb::open(&fbx).unwrap().write(&mut std::fs::File::create(&glb).unwrap()).unwrap();
    for (path, scale) in [(fbx, 1.0), (glb, 100.0)] {
        let (rig, mut model, mut skin) =
            (Rig::<f32>::open(&path).unwrap(), Vec::new(), Skin::default());
        let (mesh, mut pose) = (&Meshes::open(&path).unwrap().meshes[0], rig.skeleton.rest_pose());
        let mut weights = vec![0.0; rig.morphs.len()];
        rig.clips[0].sample(seconds, &mut pose);
        rig.clips[0].sample_morphs(seconds, &mut weights);
        rig.skeleton.model_pose(&pose, &mut model);
        skin.update(mesh, &model, &weights, &Matrix4::new_scaling(scale));
        for &corner in corners {
            let is_there = |at: &Point3<f32>| (at - Point3::from(corner)).norm() < 1e-3;
            assert!(skin.positions().iter().any(is_there), "{path:?}: {:?}", skin.positions());
        }
        assert_eq!(mesh.triangles().len(), 2);
    }
}

#[test]
fn the_skin_follows_its_cluster() {
    // The last corner has no weight, and stays with its mesh.
    let corners = [[0.0, 90.0, 42.0], [0.0, 90.0, 43.0], [-1.0, 90.0, 43.0], [0.0, 1.0, 0.0]];
    assert_corners(LEG, 1.0, &corners);
}

#[test]
fn a_joint_stands_at_its_pivot_and_its_skin_stays_in_place() {
    let pivots = "P: \"RotationPivot\", \"Vector3D\", \"Vector\", \"\",5,0,0
        P: \"ScalingPivot\", \"Vector3D\", \"Vector\", \"\",5,0,0\n";
    let own = "P: \"Lcl Translation\", \"Lcl Translation\", \"\", \"A\",40";
    let text = LEG.replace(own, &format!("{pivots}{own}"));
    let knee = at(&open("leg.fbx", &text).unwrap(), "knee", 1.0);
    assert_abs_diff_eq!(knee, Point3::new(0.0, 90.0, 45.0), epsilon = 1e-3);
    assert_corners(&text, 1.0, &[[0.0, 90.0, 42.0], [-1.0, 90.0, 43.0]]);
}

#[test]
fn a_prop_keeps_its_keys_in_a_glb() {
    let text = LEG.replace("12,1, \"Lcl Rotation", "12,3, \"Lcl Translation");
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("leg.fbx"), text).unwrap();
    let glb = Glb::open(folder.path().join("leg.fbx")).unwrap();
    let mut pose = glb.props().rest().to_vec();
    glb.props().clips()[0].sample(0.5, &mut pose);
    assert_abs_diff_eq!(pose[0].translation.z, 45.0, epsilon = 1e-3);
}

#[test]
fn a_blend_shape_is_keyed_in_per_cent_and_has_weights_for_its_vertices() {
    let objects = r#"Deformer: 20, "Deformer::", "BlendShape" {
  }
  Deformer: 21, "SubDeformer::dent", "BlendShapeChannel" {
    DeformPercent: 0
    FullWeights: *1 {
      a: 100
    }
  }
  Geometry: 22, "Geometry::dent", "Shape" {
    Indexes: *1 {
      a: 3
    }
    Vertices: *3 {
      a: 0,0,10
    }
  }
  AnimationCurveNode: 23, "AnimCurveNode::DeformPercent", "" {
  }
  AnimationLayer:"#;
    let connections = r#"Connections: {
  C: "OO",20,4
  C: "OO",21,20
  C: "OO",22,21
  C: "OO",23,11
  C: "OP",23,21, "DeformPercent"
  C: "OP",13,23, "d|DeformPercent""#;
    let text = LEG.replace("AnimationLayer:", objects).replace("Connections: {", connections);
    assert_eq!(open("leg.fbx", &text).unwrap().morphs[0].name(), "dent");
    assert_corners(&text, 0.5, &[[0.0, 1.0, 4.5]]);

    // Blender's `FullWeights` has a number for each vertex of the shape.
    let weighted = text
        .replace(
            "FBXVersion: 7400",
            "FBXVersion: 7400\nCreator: \"Blender (stable FBX IO) - 4.0.0 - 5.8.0\"",
        )
        .replace("*1 {\n      a: 100", "*2 {\n      a: 100,20")
        .replace("*1 {\n      a: 3", "*2 {\n      a: 0,3")
        .replace("*3 {\n      a: 0,0,10", "*6 {\n      a: 0,0,0,0,0,10");
    assert_corners(&weighted, 0.5, &[[0.0, 1.0, 0.9]]);
}

#[test]
fn an_old_files_blend_shape_is_keyed_on_its_geometry() {
    let shape = "Properties70: {\nP: \"dent\", \"Number\", \"\", \"A\",0\n}
        Shape: \"dent\" {\nIndexes: *1 {\na: 3\n}\nVertices: *3 {\na: 0,0,10\n}\n}\nPolygonVertexIndex:";
    let text = LEG
        .replace("7400", "7100")
        .replace("7.4.0", "7.1.0")
        .replace("PolygonVertexIndex:", shape)
        .replace("12,1, \"Lcl Rotation\"", "12,4, \"dent\"")
        .replace("d|Z", "d|dent");
    assert_corners(&text, 0.5, &[[0.0, 1.0, 4.5]]);
}

#[test]
fn a_material_and_its_texture_go_into_a_glb() {
    let objects = r#"Material: 20, "Material::felt", "" {
    ShadingModel: "lambert"
    Properties70: {
      P: "DiffuseColor", "Color", "", "A",0.5,0.25,0
    }
  }
  Texture: 21, "Texture::", "" {
    RelativeFilename: "..\maps\felt.png"
  }
  AnimationLayer:"#;
    let folder = tempfile::tempdir().unwrap();
    let json_with = |connections: &str| {
        let (path, mut bytes) = (folder.path().join("leg.fbx"), Vec::new());
        std::fs::write(
            &path,
            LEG.replace("AnimationLayer:", objects).replace(
                "Connections: {",
                &format!("Connections: {{\nC: \"OO\",20,3\n{connections}"),
            ),
        )
        .unwrap();
        let glb = Glb::open(&path).unwrap();
        glb.write(&mut bytes).unwrap();
        let json = serde_json::Deserializer::from_slice(&bytes[20..])
            .into_iter::<serde_json::Value>()
            .next();
        (json.unwrap().unwrap(), glb.warnings().len())
    };
    let (plain, textured) = (json_with("").0, r#"C: "OP",21,20, "DiffuseColor""#);
    assert!(
        plain["meshes"][0]["primitives"][0]["material"] == 0
            && plain["materials"][0]["name"] == "felt"
    );
    assert_eq!(
        plain["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"],
        serde_json::json!([0.5, 0.25, 0.0, 1])
    );
    assert_eq!(json_with(textured).1, 1);
    std::fs::write(folder.path().join("felt.png"), b"\x89PNG").unwrap();
    let (json, warnings) = json_with(textured);
    assert!(
        warnings == 0
            && json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"] == 0
    );
}

#[test]
fn it_reads_the_same_however_it_is_saved() {
    assert_reads_alike("leg.FBX", LEG, &[LEG.replace("  ", "\t"), LEG.replace('\n', "\r")]);
}

#[test]
fn damage_is_refused() {
    assert_refuses(
        "leg.fbx",
        LEG,
        &[
            [LEG, "<html>", "FBX"],
            ["a: -90,180", "a: -90", "not valid FBX"],
            ["Connections", "Other", "cut short"],
        ],
    );
}

mod corpus {
    use super::*;

    #[test]
    #[ignore = "needs the real rigs in IK_CORPUS"]
    fn baked_clips_agree_with_evaluating_the_whole_scene() {
        let folder =
            std::path::PathBuf::from(std::env::var_os("IK_CORPUS").expect("set IK_CORPUS"))
                .join("fbx");
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let (rig, scene) = (
                Rig::<f64>::open(&path).unwrap(),
                ufbx::load_memory(&std::fs::read(&path).unwrap(), Default::default()).unwrap(),
            );
            for (clip, stack) in rig.clips.iter().zip(&scene.anim_stacks) {
                for seconds in (0..8)
                    .map(|frame| f64::from(frame * 2) / scene.settings.frames_per_second)
                    .filter(|&it| it <= clip.duration())
                {
                    let (mut pose, posed) = (
                        rig.skeleton.rest_pose(),
                        ufbx::evaluate_scene(
                            &scene,
                            &stack.anim,
                            stack.time_begin + seconds,
                            Default::default(),
                        )
                        .unwrap(),
                    );
                    clip.sample(seconds, &mut pose);
                    for (node, joint) in posed.nodes.iter().filter_map(|node| {
                        Some((node.node_to_world, rig.skeleton.find(&node.element.name)?))
                    }) {
                        let (expected, ours) = (
                            Point3::new(node.m03, node.m13, node.m23),
                            rig.skeleton.model_transform(&pose, joint).position(),
                        );
                        assert!(
                            (ours - expected).norm() < 1e-3 * (1.0 + expected.coords.norm()),
                            "{path:?}, {}, {seconds}: {ours} and {expected}",
                            clip.name()
                        );
                    }
                }
            }
        }
    }
}
