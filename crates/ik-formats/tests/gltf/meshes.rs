//! Meshes, read and then skinned.

use ik::nalgebra::Point3;
use ik_anim::Skin;
use ik_formats::Meshes;

use super::*;

const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [1.0, 2.0, 0.0]];

/// A strip on two joints, one above the other, with a rigid copy hung from the upper one.
fn banner() -> File {
    let mut file = File::new(json!([
        {"mesh": 0, "skin": 0, "translation": [50, 0, 0]},
        {"name": "upper", "translation": [0, 1, 0], "children": [3]},
        {"name": "lower", "children": [1]},
        {"mesh": 1, "translation": [0, 0, 3], "scale": [1, 1, -1]},
    ]));
    let down = Matrix4::new_translation(&-Vector3::<f32>::y());
    let binds = [down, Matrix4::identity()].map(|it| <[f32; 16]>::try_from(it.as_slice()).unwrap());
    let (positions, view) = (file.accessor(&CORNERS), file.view([1, 0, 0, 0].repeat(4)));
    let joints = file.push(
        "accessors",
        json!({"bufferView": view, "componentType": 5121, "count": 4, "type": "VEC4"}),
    );
    let weights = file.accessor(&[
        [1.0, 0.0, 0.0, 0.0],
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.2, 0.2, 0.0, 0.0],
    ]);
    file.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": file.accessor(&binds)}]);
    file.json["meshes"] = json!([
        {"primitives": [{"mode": 5, "attributes": {"POSITION": positions, "JOINTS_0": joints, "WEIGHTS_0": weights}}]},
        {"primitives": [{"mode": 6, "attributes": {"POSITION": positions}}, {"mode": 1, "attributes": {"POSITION": positions}}]},
    ]);
    file
}

fn meshes(file: &File) -> Result<Meshes, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("rig.glb"), file.glb()).unwrap();
    Meshes::open(folder.path().join("rig.glb")).map_err(|error| error.to_string())
}

#[test]
fn vertices_follow_their_joints() {
    let (skeleton, read) = (banner().open().unwrap().skeleton, meshes(&banner()).unwrap());
    let [strip, fan] = &read.meshes[..] else { panic!("lines are no surface") };
    assert_eq!(
        (strip.triangles(), fan.triangles()),
        (&[[0, 1, 2], [1, 3, 2]][..], &[[1, 2, 0], [2, 3, 0]][..])
    );

    let (mut pose, mut model, mut skin) = (skeleton.rest_pose(), Vec::new(), Skin::default());
    pose[skeleton.find("upper").unwrap()].rotation =
        UnitQuaternion::new(Vector3::x() * 90_f32.to_radians());
    skeleton.model_pose(&pose, &mut model);
    skin.update(strip, &model, &[], &Matrix4::identity());
    let expected =
        [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 1.0], [1.0, 1.5, 0.5]].map(Point3::from);
    assert_abs_diff_eq!(skin.positions(), &expected[..], epsilon = 1e-6);
    assert_abs_diff_eq!(
        skin.normals()[3],
        Vector3::new(0.0, -1.0, 1.0).normalize(),
        epsilon = 1e-6
    );

    skin.update(fan, &model, &[], &Matrix4::new_scaling(10.0));
    assert_abs_diff_eq!(skin.positions()[1], Point3::new(10.0, -20.0, 0.0), epsilon = 1e-4);
    assert_abs_diff_eq!(skin.normals()[1], Vector3::y(), epsilon = 1e-6);
}

#[test]
fn a_damaged_mesh_is_refused_by_its_place_and_the_skeleton_still_loads() {
    for (pointer, value, words) in [
        ("/nodes/0/mesh", json!(9), "nodes[0]: "),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(99), "meshes[0].primitives[0]: "),
        ("/skins/0/joints", json!([1]), "a vertex follows joint 1 of a skin of 1"),
        ("/accessors/2/count", json!(3), "not one for each vertex"),
        ("/accessors/3/count", json!(1), "fewer inverse bind matrices"),
        ("/accessors/0/count", json!(6_000_000), "limit of 5000000 vertices"),
    ] {
        let mut file = banner();
        *file.json.pointer_mut(pointer).unwrap() = value;
        let error = meshes(&file).unwrap_err();
        assert!(error.contains("rig.glb: ") && error.contains(words), "{error}");
        assert!(file.open().is_ok(), "{pointer}");
    }
}

#[test]
fn a_draco_mesh_is_left_out_with_a_warning() {
    let mut file = banner();
    let packed = file.push("accessors", json!({"componentType": 5126, "count": 4, "type": "VEC3"}));
    file.json["meshes"][1]["primitives"] = json!([{"attributes": {"POSITION": packed}, "extensions": {"KHR_draco_mesh_compression": {}}}]);
    let read = meshes(&file).unwrap();
    assert!(read.meshes.len() == 1 && read.warnings[0].contains("Draco"));
}

#[test]
fn meshes_are_those_of_the_default_scene_at_each_of_their_instances() {
    let mut file = File::new(json!([{"mesh": 0}, {"mesh": 0, "translation": [0, 0, 5]}]));
    let (corners, places) = (file.accessor(&CORNERS[..3]), file.accessor(&CORNERS[1..3]));
    file.json["meshes"] = json!([{"primitives": [{"attributes": {"POSITION": corners}}]}]);
    file.json["nodes"][1]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}});
    (file.json["scene"], file.json["scenes"]) = (json!(1), json!([{"nodes": [0]}, {"nodes": [1]}]));
    let (skeleton, mut model) = (file.open().unwrap().skeleton, Vec::new());
    skeleton.model_pose(&skeleton.rest_pose(), &mut model);
    let first_corner = |mesh| {
        let mut skin = Skin::default();
        skin.update(mesh, &model, &[], &Matrix4::identity());
        skin.positions()[0]
    };
    let read = meshes(&file).unwrap().meshes;
    assert_eq!(
        read.iter().map(first_corner).collect::<Vec<_>>(),
        [[1.0, 0.0, 5.0], [0.0, 2.0, 5.0]].map(Point3::from)
    );
}

#[test]
fn a_material_gives_its_base_colour_its_image_and_transformed_uvs() {
    let mut file = banner();
    let (uvs, view) =
        (file.accessor(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]), file.view(*b"picture!"));
    file.json["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_1"] = json!(uvs);
    file.json["meshes"][0]["primitives"][0]["material"] = json!(0);
    let texture = json!({"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0], "scale": [2, 3]}}});
    file.json["materials"] = json!([{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1], "baseColorTexture": texture}}]);
    (file.json["textures"], file.json["images"]) =
        (json!([{"source": 0}]), json!([{"bufferView": view}]));

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("rig.glb"), file.glb()).unwrap();
    let surfaces = ik_formats::Surfaces::open(folder.path().join("rig.glb")).unwrap();
    assert_eq!(surfaces.parts.iter().map(|it| it.material).collect::<Vec<_>>(), [Some(0), None]);
    assert_eq!(surfaces.parts[0].uvs, [[0.5, 0.0], [2.5, 0.0], [0.5, 3.0], [2.5, 3.0]]);
    assert_eq!(surfaces.materials[0].color, [1.0, 0.5, 0.0]);
    assert_eq!(surfaces.images, [Ok(b"picture!".to_vec())]);
}
