//! Skins and meshes, for a file whose node of each index is the joint of that index.

use std::collections::{BTreeMap, HashMap};

use ik::{
    ModelTransform, Real, Skeleton,
    nalgebra::{Matrix4, UnitQuaternion, Vector3},
};
use ik_anim::Mesh;
use serde_json::json;

use super::{Component, Glb};
use crate::{Rig, surface::Part};

fn roots<T: Real>(skeleton: &Skeleton<T>) -> Vec<usize> {
    let joints = skeleton.joints();
    (0..joints.len()).filter(|&joint| joints[joint].parent().is_none()).collect()
}

/// A skin with no mesh, by which other tools know the first `count` nodes for bones. They need one root.
fn add_skeleton(glb: &mut Glb, count: usize) {
    glb.json.push("skins", json!({"joints": Vec::from_iter(0..count)}));
}

/// For a skeleton alone.
pub(super) fn add_scene<T: Real>(glb: &mut Glb, skeleton: &Skeleton<T>) {
    let roots = roots(skeleton);
    if roots.len() == 1 {
        add_skeleton(glb, skeleton.joints().len());
    }
    glb.json.push("scenes", json!({"nodes": roots}));
}

/// Adds the scene and its meshes. The rig's joints after the first `joint_count` are props, and `upright` brings its
/// up to +Y.
pub(super) fn add(
    glb: &mut Glb,
    rig: &Rig,
    joint_count: usize,
    upright: UnitQuaternion<f32>,
    parts: &[Part],
) -> Result<(), String> {
    let parts: Vec<_> = parts.iter().filter(|part| !part.mesh.triangles().is_empty()).collect();
    if parts.is_empty() && upright == UnitQuaternion::identity() && joint_count == glb.joints.len()
    {
        add_scene(glb, &rig.skeleton);
        return Ok(());
    }
    // It is that one root, and holds what follows no joint.
    let origin = json!({"name": "origin", "rotation": upright.coords.as_slice(), "children": roots(&rig.skeleton)});
    let origin = glb.json.push("nodes", origin);
    add_skeleton(glb, joint_count);
    let (mut nodes, mut model) = (vec![origin], Vec::new());
    rig.skeleton.model_pose(&rig.skeleton.rest_pose(), &mut model);
    for part in parts {
        nodes.push(add_mesh(glb, part, (rig, &model), origin)?);
    }
    glb.json.push("scenes", json!({"nodes": nodes}));
    Ok(())
}

/// A player turns triangles round under a mirrored node, and not under a mirrored joint. Here every mesh follows
/// joints, so those that are mirrored in the `model` pose are turned round beforehand.
fn outward_triangles(mesh: &Mesh, model: &[ModelTransform]) -> Vec<[u32; 3]> {
    let determinants: Vec<_> =
        mesh.matrices(model, &Matrix4::identity()).map(|it| it.determinant()).collect();
    let signed = |&(binding, weight): &(u32, f32)| weight.copysign(determinants[binding as usize]);
    let is_mirrored = |weights: &[(u32, f32)]| weights.iter().map(signed).sum::<f32>() < 0.0;
    let mirrored: Vec<_> = mesh.weights().map(is_mirrored).collect();
    let outward = |&[a, b, c]: &[u32; 3]| if mirrored[a as usize] { [a, c, b] } else { [a, b, c] };
    mesh.triangles().iter().map(outward).collect()
}

/// Gives its node.
fn add_mesh(
    glb: &mut Glb,
    Part { mesh, uvs, material }: &Part,
    (rig, model): (&Rig, &[ModelTransform]),
    origin: usize,
) -> Result<usize, String> {
    let metres = glb.metres_per_unit;
    let positions: Vec<[f32; 3]> =
        mesh.positions().iter().map(|&at| (at * metres).into()).collect();
    let unit = |normal: &Vector3<f32>| normal.try_normalize(0.0).unwrap_or(Vector3::y()).into();
    let normals: Vec<[f32; 3]> = mesh.normals().iter().map(unit).collect();
    let mut attributes = json!({"POSITION": glb.bounded_accessor(&positions), "NORMAL": glb.accessor(Component::F32, &normals)});

    // A textured material is not valid without them.
    let uvs = if uvs.is_empty() { &vec![[0.0; 2]; positions.len()] } else { uvs };
    attributes["TEXCOORD_0"] = glb.accessor(Component::F32, uvs).into();

    // A skin may name a node only once, and a vertex a joint only once.
    let (mut slots, mut joints, mut matrices, mut vertices) =
        (HashMap::new(), Vec::new(), Vec::<[f32; 16]>::new(), Vec::new());
    for weights in mesh.weights() {
        let mut merged = BTreeMap::<u16, f32>::new();
        for &(binding, weight) in weights {
            let binding = mesh.bindings()[binding as usize];
            let node = binding.joint().unwrap_or(origin);
            let slot = *slots.entry(node).or_insert_with(|| {
                joints.push(node);
                let mut matrix = binding.inverse_bind();
                matrix.fixed_view_mut::<3, 1>(0, 3).scale_mut(metres);
                matrices.push(bytemuck::cast(matrix.data.0));
                joints.len() - 1
            });
            let slot = slot.try_into().map_err(|_| "a mesh follows more than 65,536 joints")?;
            *merged.entry(slot).or_default() += weight;
        }
        let mut merged = Vec::from_iter(merged);
        merged.sort_by(|a, b| b.1.total_cmp(&a.1));
        vertices.push(merged);
    }
    for set in 0..vertices.iter().map(Vec::len).max().unwrap_or(0).div_ceil(4) {
        let four = |vertex: &Vec<(u16, f32)>| {
            [0, 1, 2, 3].map(|place| vertex.get(set * 4 + place).copied().unwrap_or_default())
        };
        let joints: Vec<_> = vertices.iter().map(|vertex| four(vertex).map(|it| it.0)).collect();
        let weights: Vec<_> = vertices.iter().map(|vertex| four(vertex).map(|it| it.1)).collect();
        attributes[format!("JOINTS_{set}")] = glb.accessor(Component::U16, &joints).into();
        attributes[format!("WEIGHTS_{set}")] = glb.accessor(Component::F32, &weights).into();
    }
    let triangles = outward_triangles(mesh, model);
    let indices = glb.accessor::<u32, 1>(Component::U32, bytemuck::cast_slice(&triangles));
    let binds = glb.accessor(Component::F32, &matrices);
    let mut primitive = json!({"attributes": attributes, "indices": indices});
    material.iter().for_each(|&material| primitive["material"] = material.into());
    let mut shape = json!({"primitives": [primitive]});
    glb.add_targets(&mut shape, glb.json.count("nodes"), mesh, &rig.morphs);
    let shape = glb.json.push("meshes", shape);
    let skin = glb.json.push("skins", json!({"joints": joints, "inverseBindMatrices": binds}));
    Ok(glb.json.push("nodes", json!({"mesh": shape, "skin": skin})))
}
