//! Skins and meshes, for a file whose node of each index is the joint of that index.

use std::collections::{BTreeMap, HashMap};

use ik::nalgebra::Vector3;
use ik_anim::Morph;
use serde_json::json;

use super::{FLOAT, Glb, morphs, push};
use crate::surface::Part;

const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;

/// A skin with no mesh, by which other tools know the nodes for bones. Its joints need one root.
pub(super) fn add_skeleton(glb: &mut Glb) {
    if glb.json["scenes"][0]["nodes"].as_array().is_some_and(|roots| roots.len() == 1) {
        glb.push("skins", json!({"joints": Vec::from_iter(0..glb.joints.len())}));
    }
}

pub(super) fn add(glb: &mut Glb, meshes: &[Part], morphs: &[Morph]) -> Result<(), String> {
    let meshes: Vec<_> = meshes.iter().filter(|part| !part.mesh.triangles().is_empty()).collect();
    if meshes.is_empty() {
        add_skeleton(glb);
        return Ok(());
    }
    // It is that one root, and holds what follows no joint.
    let roots = glb.json["scenes"][0]["nodes"].take();
    let origin = glb.push("nodes", json!({"name": "origin", "children": roots}));
    push(&mut glb.json["scenes"][0]["nodes"], origin.into());
    add_skeleton(glb);
    meshes.into_iter().try_for_each(|mesh| add_mesh(glb, mesh, morphs, origin))
}

fn add_mesh(
    glb: &mut Glb,
    Part { mesh, uvs, material }: &Part,
    morphs: &[Morph],
    origin: usize,
) -> Result<(), String> {
    let positions: Vec<[f32; 3]> = mesh.positions().iter().map(|&at| at.into()).collect();
    let normals: Vec<[f32; 3]> = mesh
        .normals()
        .iter()
        .map(|it| it.try_normalize(0.0).unwrap_or(Vector3::y()).into())
        .collect();
    let mut attributes = json!({"POSITION": glb.bounded_accessor(&positions), "NORMAL": glb.accessor(FLOAT, &normals)});

    // A textured material is not valid without them.
    let uvs = if uvs.is_empty() { &vec![[0.0; 2]; positions.len()] } else { uvs };
    attributes["TEXCOORD_0"] = glb.accessor(FLOAT, uvs).into();

    // A skin may name a node only once, and a vertex a joint only once.
    let (mut slots, mut joints, mut matrices, mut vertices) =
        (HashMap::new(), Vec::new(), Vec::<[f32; 16]>::new(), Vec::new());
    for weights in mesh.weights() {
        let mut merged = BTreeMap::<u16, f32>::new();
        for (binding, weight) in
            weights.iter().map(|&(binding, weight)| (mesh.bindings()[binding as usize], weight))
        {
            let node = binding.joint().unwrap_or(origin);
            let slot = *slots.entry(node).or_insert_with(|| {
                joints.push(node);
                matrices.push(bytemuck::cast(binding.inverse_bind().data.0));
                joints.len() - 1
            });
            *merged
                .entry(slot.try_into().map_err(|_| "a mesh follows more than 65,536 joints")?)
                .or_default() += weight;
        }
        let mut merged = Vec::from_iter(merged);
        merged.sort_by(|a, b| b.1.total_cmp(&a.1));
        vertices.push(merged);
    }
    for set in 0..vertices.iter().map(Vec::len).max().unwrap_or(0).div_ceil(4) {
        let four = |vertex: &Vec<(u16, f32)>| {
            [0, 1, 2, 3].map(|place| vertex.get(set * 4 + place).copied().unwrap_or_default())
        };
        let (joints, weights): (Vec<_>, Vec<_>) = vertices
            .iter()
            .map(four)
            .map(|four| (four.map(|it| it.0), four.map(|it| it.1)))
            .unzip();
        attributes[format!("JOINTS_{set}")] = glb.accessor(UNSIGNED_SHORT, &joints).into();
        attributes[format!("WEIGHTS_{set}")] = glb.accessor(FLOAT, &weights).into();
    }
    let (indices, binds) = (
        glb.accessor::<u32, 1>(UNSIGNED_INT, bytemuck::cast_slice(mesh.triangles())),
        glb.accessor(FLOAT, &matrices),
    );
    let mut primitive = json!({"attributes": attributes, "indices": indices});
    material.iter().for_each(|&material| primitive["material"] = material.into());
    let shape = glb.push("meshes", json!({"primitives": [primitive]}));
    let skin = glb.push("skins", json!({"joints": joints, "inverseBindMatrices": binds}));
    let node = glb.push("nodes", json!({"mesh": shape, "skin": skin}));
    push(&mut glb.json["scenes"][0]["nodes"], node.into());
    morphs::add_targets(glb, [node, shape], mesh, morphs);
    Ok(())
}
