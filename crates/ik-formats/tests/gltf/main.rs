//! Small glTF files made here, read against values worked out from the specification.

mod meshes;
mod meshopt;
mod morphs;
mod vrm;
mod writing;

use std::fs;

use approx::assert_abs_diff_eq;
use ik::nalgebra::{Matrix4, UnitQuaternion, Vector3};
use ik_formats::Rig;
use serde_json::{Value, json};

/// A document with one buffer, which `accessor` adds to.
struct File {
    json: Value,
    buffer: Vec<u8>,
}

impl File {
    fn new(nodes: Value) -> Self {
        let json = json!({"asset": {"version": "2.0"}, "nodes": nodes, "accessors": [], "bufferViews": [], "animations": []});
        Self { json, buffer: Vec::new() }
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn view(&mut self, bytes: impl IntoIterator<Item = u8>) -> usize {
        let start = self.buffer.len();
        self.buffer.extend(bytes);
        self.push(
            "bufferViews",
            json!({"buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start}),
        )
    }

    fn accessor<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        let view = self.view(rows.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(N - 1).unwrap_or(&"MAT4");
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": 5126, "count": rows.len(), "type": shape}),
        )
    }

    /// A clip on node 0, with keys at 1 and 3 seconds. Its times are the accessor before its values.
    fn animated<const N: usize>(path: &str, interpolation: &str, rows: &[[f32; N]]) -> Self {
        let mut file = Self::new(json!([{"name": "bone"}]));
        let sampler = json!({"input": file.accessor(&[[1.0], [3.0]]), "output": file.accessor(rows), "interpolation": interpolation});
        file.push("animations", json!({"samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": 0, "path": path}}]}));
        file
    }

    fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        let chunk = |kind: &[u8; 4], mut bytes: Vec<u8>, padding: u8| {
            bytes.resize(bytes.len().next_multiple_of(4), padding);
            [&(bytes.len() as u32).to_le_bytes()[..], kind, &bytes].concat()
        };
        let chunks = [
            chunk(b"JSON", json.to_string().into(), b' '),
            chunk(b"BIN\0", self.buffer.clone(), 0),
        ]
        .concat();
        [b"glTF", &2_u32.to_le_bytes()[..], &(chunks.len() as u32 + 12).to_le_bytes(), &chunks]
            .concat()
    }

    fn open(&self) -> Result<Rig, String> {
        open(&[("rig.glb", &self.glb())])
    }

    fn sample(&self, seconds: f32) -> ik::Transform {
        let rig = self.open().unwrap();
        let mut pose = rig.skeleton.rest_pose();
        rig.clips[0].sample(seconds, &mut pose);
        pose[0]
    }
}

/// Writes some files into one folder, and opens the first.
fn open(files: &[(&str, &[u8])]) -> Result<Rig, String> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    Rig::open(folder.path().join(files[0].0)).map_err(|error| error.to_string())
}

fn slide() -> File {
    File::animated("translation", "LINEAR", &[[0.0; 3], [4.0, 0.0, 0.0]])
}

#[test]
fn steps_and_lines_hold_their_ends() {
    let times = [0.0, 1.5, 3.0, 9.0];
    assert_eq!(times.map(|time| slide().sample(time).translation.x), [0.0, 1.0, 4.0, 4.0]);
    let step = File::animated("scale", "STEP", &[[1.0; 3], [2.0; 3]]);
    assert_eq!(times.map(|time| step.sample(time).scale.x), [1.0, 1.0, 2.0, 2.0]);
    assert_eq!(slide().open().unwrap().clips[0].duration(), 3.0);
}

#[test]
fn rotations_slerp_the_short_way() {
    let (sin, cos) = 0.75_f32.sin_cos();
    let file =
        File::animated("rotation", "LINEAR", &[[0.0, 0.0, 0.0, 1.0], [0.0, -sin, 0.0, -cos]]);
    assert_abs_diff_eq!(
        file.sample(1.5).rotation.scaled_axis(),
        Vector3::y() * 0.375,
        epsilon = 1e-6
    );
}

#[test]
fn cubic_splines_scale_their_tangents_by_the_time_between_keys() {
    // At the middle, (p0 + p1) / 2 + span (m0 - m1) / 8.
    let file = File::animated(
        "translation",
        "CUBICSPLINE",
        &[[9.0; 3], [1.0; 3], [6.0; 3], [2.0; 3], [3.0; 3], [9.0; 3]],
    );
    assert_eq!(file.sample(2.0).translation.x, 3.0);
    let (none, spin) = ([0.0; 4], [2.0, 0.0, 0.0, 0.0]);
    let file = File::animated(
        "rotation",
        "CUBICSPLINE",
        &[none, [0.0, 0.0, 0.0, 1.0], spin, none, [0.0, 1.0, 0.0, 0.0], none],
    );
    assert_abs_diff_eq!(
        file.sample(2.0).rotation,
        UnitQuaternion::new_normalize([0.5, 0.5, 0.0, 0.5].into())
    );
}

#[test]
fn accessors_may_be_sparse_strided_or_normalised() {
    let mut sparse = slide();
    let (indices, values) = (
        sparse.view([1, 0]),
        sparse.view([8.0_f32, 0.0, 0.0].into_iter().flat_map(f32::to_le_bytes)),
    );
    sparse.json["accessors"][1]["sparse"] = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5123}, "values": {"bufferView": values}});
    assert_eq!(sparse.sample(2.0).translation.x, 4.0);

    let mut packed = File::animated("rotation", "STEP", &[[0.0; 4]; 2]);
    let view = packed.view([0, 0, 0, 127, 9, 9, 9, 9, 0x80, 0, 0, 127]);
    packed.json["bufferViews"][view]["byteStride"] = json!(8);
    packed.json["accessors"][1] = json!({"bufferView": view, "componentType": 5120, "normalized": true, "count": 2, "type": "VEC4"});
    assert_abs_diff_eq!(
        packed.sample(3.0).rotation.scaled_axis().x.to_degrees(),
        -90.0,
        epsilon = 1e-4
    );
}

#[test]
fn matrices_come_apart_with_mirrors_and_zero_scales() {
    for scale in [
        [2.0, -3.0, 4.0],
        [0.0, 1.0, 2.0],
        [0.0, 0.0, 2.0],
        [0.0, 2.0, 0.0],
        [2.0, 0.0, 0.0],
        [0.0; 3],
    ] {
        let turned = UnitQuaternion::from_euler_angles(0.3_f32, 2.0, -1.0).to_homogeneous();
        let matrix = turned.append_translation(&Vector3::y())
            * Matrix4::new_nonuniform_scaling(&scale.into());
        let skeleton = File::new(json!([{"matrix": matrix.as_slice()}])).open().unwrap().skeleton;
        assert_abs_diff_eq!(
            skeleton.model_transform(&skeleton.rest_pose(), 0).matrix(),
            matrix,
            epsilon = 1e-5
        );
    }
}

#[test]
fn joints_are_those_of_every_skin_with_unique_names_and_parents_first() {
    let mut file = File::new(json!([
        {"name": "Head", "children": [5]}, {"name": "Head", "children": [0, 2, 4]}, {}, {"name": "Lamp"}, {"name": "Hat", "mesh": 0}, {"name": "Head_end"},
    ]));
    file.json["skins"] = json!([{"joints": [0]}, {"joints": [2]}]);
    let rig = file.open().unwrap();
    let joints: Vec<_> =
        rig.skeleton.joints().iter().map(|joint| (joint.name(), joint.parent())).collect();
    assert_eq!(
        joints,
        [("Head_1", None), ("Head", Some(0)), ("Head_end", Some(1)), ("node_2", Some(0))]
    );
}

#[test]
fn meshes_textures_and_unknown_channels_do_not_stop_a_skeleton() {
    let mut file = slide();
    file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression", "EXT_texture_webp"]);
    file.json["images"] = json!([{"uri": "absent.png"}]);
    file.json["meshes"] = json!([{"primitives": [{"attributes": {"POSITION": 99}}]}]);
    file.json["animations"][0]["channels"]
        .as_array_mut()
        .unwrap()
        .push(json!({"sampler": 0, "target": {"path": "pointer"}}));
    assert_eq!(file.sample(2.0).translation.x, 2.0);
}

#[test]
fn buffers_are_found_beside_the_file_or_inside_it() {
    let mut file = slide();
    let mut with_uri = |uri: &str, mark: &str| {
        file.json["buffers"] = json!([{"byteLength": file.buffer.len(), "uri": uri}]);
        let text = format!("{mark}{:#}", file.json).replace('\n', "\r\n");
        open(&[("Rig.GLTF", text.as_bytes()), ("Höhe 1.bin", &file.buffer)])
            .map(|rig| rig.clips[0].duration())
    };
    assert_eq!(with_uri("H%C3%B6he%201.bin", "\u{feff}"), Ok(3.0));
    assert_eq!(with_uri("./Höhe 1.bin", ""), Ok(3.0));
    assert_eq!(
        with_uri(
            "data:application/octet-stream;base64,AACAPwAAQEAAAAAAAAAAAAAAAAAAAIBAAAAAAAAAAAA=",
            ""
        ),
        Ok(3.0)
    );
    for outside in ["../x.key", "a/%2E%2E/%2E%2E/x"] {
        let error = with_uri(outside, "").unwrap_err();
        assert!(error.contains("outside the file's folder"), "{error}");
    }
    for absolute in ["/x.bin", "file:///x.bin", "C:\\x.bin"] {
        let error = with_uri(absolute, "").unwrap_err();
        assert!(error.contains("not a relative path"), "{error}");
    }
    assert!(with_uri("%FF.bin", "").unwrap_err().contains("buffers[0]"));
}

#[test]
fn only_a_bin_file_may_be_outside_the_folder() {
    let (mut file, folder) = (slide(), tempfile::tempdir().unwrap());
    let [rigs, data] = ["rigs", "data"].map(|name| folder.path().join(name));
    [&rigs, &data].iter().for_each(|it| fs::create_dir(it).unwrap());
    ["a.BIN", "a.key"].iter().for_each(|it| fs::write(data.join(it), &file.buffer).unwrap());
    let mut opens = |uri: &str| {
        file.json["buffers"] = json!([{"byteLength": file.buffer.len(), "uri": uri}]);
        fs::write(rigs.join("rig.gltf"), file.json.to_string()).unwrap();
        Rig::<f32>::open(rigs.join("rig.gltf")).is_ok()
    };
    assert!(opens("../data/a.BIN") && !opens("../data/a.key"));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(data.join("a.key"), rigs.join("link.bin")).unwrap();
        assert!(!opens("link.bin"));
    }
}

#[test]
fn extras_may_be_anything_and_an_index_may_have_a_point() {
    for extras in [json!("a note"), json!(7), json!([1, 2]), json!({"events": 3})] {
        let mut file = slide();
        file.json["nodes"] = json!([{"children": [1.0], "extras": extras}, {}]);
        file.json["animations"][0]["extras"] = extras;
        file.json["accessors"][1]["count"] = json!(2.0);
        assert_eq!(file.open().unwrap().skeleton.joints()[1].parent(), Some(0));
        assert_eq!(file.sample(2.0).translation.x, 2.0);
    }
}

#[test]
fn a_pointer_to_a_nodes_transform_plays() {
    let mut file = slide();
    let pointer = json!({"KHR_animation_pointer": {"pointer": "/nodes/0/translation"}});
    file.json["animations"][0]["channels"][0]["target"] =
        json!({"path": "pointer", "extensions": pointer});
    assert_eq!(file.sample(2.0).translation.x, 2.0);
}

#[test]
fn the_default_scenes_nodes_own_their_names() {
    let mut file = File::new(json!([{"name": "hip"}, {"name": "hip", "translation": [0, 1, 0]}]));
    (file.json["scene"], file.json["scenes"]) = (json!(1), json!([{"nodes": [0]}, {"nodes": [1]}]));
    let skeleton = file.open().unwrap().skeleton;
    assert_eq!(skeleton.joints()[skeleton.find("hip").unwrap()].rest().translation.y, 1.0);
}

#[test]
fn damage_is_named_with_its_place() {
    let cases = [
        ("/nodes/0", json!({"children": [7]}), "nodes[0].children: there is no nodes[7]"),
        (
            "/nodes",
            json!([{"children": [1]}, {"children": [0]}]),
            "nodes[0] is in, or below, a loop",
        ),
        (
            "/nodes",
            json!([{"children": [2]}, {"children": [2]}, {}]),
            "nodes[2] is a child of both",
        ),
        ("/nodes/0", json!({"rotation": [0, 0, 0, 0]}), "nodes[0]: its rotation is zero"),
        ("/asset/version", json!("1.0"), "only glTF 2"),
        ("/accessors/1/count", json!(1), "animations[0].channels[0]: 2 times need 2 values, not 1"),
        ("/accessors/1/count", json!(3), "accessors[1]: it runs past the end of bufferViews[1]"),
        ("/accessors/1/count", json!(u64::MAX), "more than the limit"),
        ("/accessors/1/type", json!("VEC2"), "should have 3 components"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "bufferViews[0]: it runs past"),
        ("/animations/0/samplers/0/input", json!(9), "there is no accessors[9]"),
        ("/animations/0/channels/0/target/node", json!(9), "there is no nodes[9]"),
    ];
    for (place, value, words) in cases {
        let mut file = slide();
        *file.json.pointer_mut(place).unwrap() = value;
        let error = file.open().unwrap_err();
        assert!(error.contains("rig.glb: ") && error.contains(words), "{error}");
    }
    assert!(
        File::animated("scale", "STEP", &[[f32::NAN; 3]; 2])
            .open()
            .unwrap_err()
            .contains("element 0 is not finite")
    );
}

#[test]
fn no_cut_or_changed_byte_panics() {
    let whole = slide().glb();
    for index in 0..whole.len() {
        assert!(open(&[("cut.glb", &whole[..index])]).is_err());
        for byte in [0, b'9', 0xff] {
            let mut changed = whole.clone();
            changed[index] = byte;
            if let Ok(rig) = open(&[("changed.glb", &changed)]) {
                assert_eq!(rig.skeleton.joints().len(), 1);
            }
        }
    }
}
