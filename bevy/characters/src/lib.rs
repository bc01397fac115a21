//! The library's built-in humanoid and spider, as GLB files with a skin of capsules.

mod capsule;

use std::borrow::Cow;

use capsule::{Capsule, Vertices};
use ik::nalgebra::{Matrix4, Vector3};
use ik_formats::{Glb, Rig};
use ik_scene::AnyScene;
use serde_json::{Value, json};

const WOOD: [f32; 3] = [0.85, 0.55, 0.25];
const DARK: [f32; 3] = [0.08, 0.1, 0.14];
const RUST: [f32; 3] = [0.45, 0.1, 0.07];

fn built_in(scene: &str) -> Rig {
    let Ok(AnyScene::F32(scene)) = AnyScene::open(scene) else { unreachable!("it is built in") };
    scene.rig().clone()
}

/// A mannequin of 1.76 m who faces +Z. Its first three clips are `Walk`, `Idle` and `Run`, which play on the spot.
pub fn person() -> Vec<u8> {
    let rig = built_in("walk");
    let bone = |name: &str, to: &str, radii| Capsule::along(&rig.skeleton, name, to, radii, WOOD);
    let mut parts = vec![
        bone("pelvis", "spine", [0.105, 0.09]).widened(1.45),
        bone("spine", "chest", [0.085, 0.1]).widened(1.3),
        bone("chest", "neck", [0.1, 0.105]).trimmed(0.0, 0.55).widened(1.55),
        bone("neck", "head", [0.04, 0.04]),
        bone("head", "crown", [0.08, 0.092]).trimmed(0.25, 0.5),
        // A visor shows which way it looks.
        Capsule {
            colour: DARK,
            ..bone("head", "crown", [0.03; 2]).between([-0.04, 0.08, 0.066], [0.04, 0.08, 0.066])
        },
    ];
    for side in ["l", "r"] {
        let bone = |name: &str, to: &str, radii| {
            bone(&format!("{name}_{side}"), &format!("{to}_{side}"), radii)
        };
        parts.extend([
            bone("shoulder", "elbow", [0.052, 0.038]),
            bone("elbow", "hand", [0.04, 0.027]),
            Capsule { colour: DARK, ..bone("hand", "fingers", [0.03, 0.022]).trimmed(0.1, 0.8) },
            bone("hip", "knee", [0.078, 0.052]),
            bone("knee", "foot", [0.054, 0.034]),
            Capsule {
                colour: DARK,
                ..bone("foot", "toe", [0.04, 0.025])
                    .between([0.0, -0.04, -0.02], [0.0, -0.055, 0.13])
                    .widened(1.4)
            },
            Capsule {
                colour: DARK,
                ..bone("toe", "foot", [0.02; 2]).between([0.0; 3], [0.0, 0.0, 0.035]).widened(1.9)
            },
        ]);
    }
    skinned(&rig, &parts)
}

/// A spider that spans about a metre, faces +Z and has no clips.
pub fn spider() -> Vec<u8> {
    let rig = built_in("spider");
    let bone = |name: &str, to: &str, radii, colour| {
        Capsule::along(&rig.skeleton, name, to, radii, colour)
    };
    let mut parts = vec![
        bone("body", "head", [0.09, 0.07], DARK).trimmed(-0.2, 0.6),
        bone("head", "body", [0.05, 0.05], RUST).between([0.0; 3], [0.0, 0.0, 0.04]),
        bone("abdomen", "spinneret", [0.1, 0.12], RUST).trimmed(0.3, 0.65),
    ];
    for leg in (1..=4).flat_map(|number| ["l", "r"].map(|side| format!("{number}_{side}"))) {
        let [hip, knee, foot] = ["hip", "knee", "foot"].map(|it| format!("{it}_{leg}"));
        parts.extend([
            bone(&hip, &knee, [0.022, 0.018], DARK),
            bone(&knee, &foot, [0.018, 0.006], RUST),
        ]);
    }
    skinned(&rig, &parts)
}

/// A GLB that is being added to.
struct File {
    json: Value,
    bytes: Vec<u8>,
}

impl File {
    /// Gives the item's index in a top-level list.
    fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.json[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        let index = items.len() - 1;
        self.json[list] = items.into();
        index
    }

    /// `accessor` has all its keys but the place of its bytes.
    fn add(&mut self, mut accessor: Value, bytes: impl IntoIterator<Item = u8>) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(bytes);
        let view =
            json!({"buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start});
        accessor["bufferView"] = self.push("bufferViews", view).into();
        self.push("accessors", accessor)
    }

    fn add_floats(
        &mut self,
        kind: &str,
        count: usize,
        numbers: impl IntoIterator<Item = f32>,
    ) -> usize {
        self.add(
            json!({"type": kind, "componentType": 5126, "count": count}),
            numbers.into_iter().flat_map(f32::to_le_bytes),
        )
    }
}

fn skinned(rig: &Rig, parts: &[Capsule]) -> Vec<u8> {
    let (mut bare, mut bytes) = (Glb::new(&rig.skeleton), Vec::new());
    rig.clips.iter().for_each(|clip| _ = bare.add_clip(clip));
    bare.write(&mut bytes).expect("memory takes it");
    let mut glb = gltf::Glb::from_slice(&bytes).expect("it was just written");
    let json = serde_json::from_slice(&glb.json).expect("it was just written");
    let mut file = File { json, bytes: glb.bin.take().unwrap_or_default().into() };

    let mut mesh = Vertices::default();
    parts.iter().for_each(|part| part.add_to(&mut mesh));
    let (count, joints) = (mesh.positions.len(), rig.skeleton.joints().len());
    let mut vectors =
        |all: &[Vector3<f32>]| file.add_floats("VEC3", count, all.iter().flatten().copied());
    let [positions, normals, colours] =
        [&mesh.positions, &mesh.normals, &mesh.colours].map(|it| vectors(it));
    for (key, bound) in [("min", Vector3::inf as fn(&_, &_) -> _), ("max", Vector3::sup)] {
        let corner = mesh.positions.iter().fold(mesh.positions[0], |corner, it| bound(&corner, it));
        file.json["accessors"][positions][key] = corner.as_slice().into();
    }
    let followed = mesh.joints.iter().flat_map(|&it| [it, 0, 0, 0]);
    let attributes = json!({
        "POSITION": positions, "NORMAL": normals, "COLOR_0": colours,
        "JOINTS_0": file.add(json!({"type": "VEC4", "componentType": 5121, "count": count}), followed),
        "WEIGHTS_0": file.add_floats("VEC4", count, [1.0, 0.0, 0.0, 0.0].repeat(count)),
    });
    let indices = json!({"type": "SCALAR", "componentType": 5125, "count": mesh.indices.len()});
    let indices = file.add(indices, mesh.indices.iter().flat_map(|it| it.to_le_bytes()));
    let material = file.push(
        "materials",
        json!({"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.6}}),
    );
    let mesh = file.push("meshes", json!({"primitives": [{"attributes": attributes, "indices": indices, "material": material}]}));

    let rest = rig.skeleton.rest_pose();
    let unbind = |joint| {
        rig.skeleton
            .model_transform(&rest, joint)
            .matrix()
            .try_inverse()
            .unwrap_or_else(Matrix4::identity)
    };
    let binds = file.add_floats(
        "MAT4",
        joints,
        (0..joints).flat_map(|it| unbind(it).data.0.into_iter().flatten()),
    );
    file.json["skins"] =
        json!([{"joints": (0..joints).collect::<Vec<_>>(), "inverseBindMatrices": binds}]);
    let node = file.push("nodes", json!({"name": "skin", "mesh": mesh, "skin": 0}));
    file.json["scenes"][0]["nodes"] = json!([0, node]);
    file.json["buffers"] = json!([{"byteLength": file.bytes.len()}]);
    (glb.json, glb.bin) = (Cow::from(file.json.to_string().into_bytes()), Some(file.bytes.into()));
    glb.to_vec().expect("memory takes it")
}
