//! From meshes and their skin deformers to [`Mesh`]es.

use std::collections::HashMap;

use ik::nalgebra::{Matrix3x4, Matrix4, Point3, Vector3};
use ik_anim::{Binding, Mesh};

use super::{depth_first, index, load_with, local, morphs, parent, vector};
use crate::{hierarchy, read::MOST_VERTICES, surface::Part};

fn matrix(it: &ufbx::Matrix) -> Matrix4<f32> {
    let rows = Matrix3x4::new(
        it.m00, it.m01, it.m02, it.m03, it.m10, it.m11, it.m12, it.m13, it.m20, it.m21, it.m22,
        it.m23,
    );
    let mut whole = rows.cast().insert_row(3, 0.0);
    whole[(3, 3)] = 1.0;
    whole
}

/// For each node, from its frame as the file has it to the one at its pivot. ufbx moves a node's children and geometry
/// with its pivot, and leaves a skin's bind matrices. The list is empty if no bone of a skin has been moved.
fn pivot_shifts(bytes: &[u8], scene: &ufbx::Scene) -> Result<Vec<Matrix4<f32>>, String> {
    let mut bones =
        scene.skin_clusters.into_iter().filter_map(|cluster| cluster.bone_node.as_deref());
    let is_moved =
        |bone: &ufbx::Node| vector::<f64>(bone.adjust_pre_translation) != Vector3::zeros();
    if !bones.any(|bone| is_moved(bone) || bone.children.into_iter().any(is_moved)) {
        return Ok(Vec::new());
    }
    let unmoved = load_with(bytes, false, ufbx::PivotHandling::Retain)?;
    let shift = |(node, unmoved): (&ufbx::Node, &ufbx::Node)| {
        matrix(&ufbx::matrix_mul(&ufbx::matrix_invert(&node.node_to_world), &unmoved.node_to_world))
    };
    Ok(scene.nodes.into_iter().zip(&unmoved.nodes).map(shift).collect())
}

/// `scene` was loaded from `bytes`.
pub(super) fn read(
    bytes: &[u8],
    scene: &ufbx::Scene,
    joint_of_node: &[Option<usize>],
) -> Result<Vec<Part>, String> {
    let (parents, order): (Vec<_>, _) =
        (scene.nodes.iter().map(|node| parent(node)).collect(), depth_first(scene));
    let mounts =
        hierarchy::mounts(&parents, &order, joint_of_node, |node| Ok(local(&scene.nodes[node])))?;
    let shifts = pivot_shifts(bytes, scene)?;
    let bind = |cluster: &ufbx::SkinCluster| {
        let bone = cluster.bone_node.as_deref().map(index);
        let shift =
            bone.and_then(|bone| shifts.get(bone).copied()).unwrap_or_else(Matrix4::identity);
        Binding::new(
            bone.and_then(|bone| joint_of_node[bone]),
            shift * matrix(&cluster.geometry_to_bone),
        )
    };
    let (mut meshes, mut vertices) = (Vec::new(), 0);
    for node in order.into_iter().map(|node| &scene.nodes[node]).filter(|node| node.visible) {
        let Some(shape) = node.mesh.as_deref() else { continue };
        vertices += shape.num_vertices.max(shape.num_indices / 6) as u64;
        if vertices > MOST_VERTICES {
            return Err(format!("its meshes pass the limit of {MOST_VERTICES} vertices"));
        }
        let mount = mounts[index(node)];
        let mount =
            Binding::new(mount.joint(), mount.inverse_bind() * matrix(&node.geometry_to_node));
        for faces in &shape.material_parts {
            let (mesh, uvs) = mesh(shape, &faces.face_indices, mount, bind)
                .map_err(|why| format!("the mesh of {:?}: {why}", node.element.name))?;
            let material =
                node.materials.get(faces.index as usize).map(|it| it.element.typed_id as usize);
            meshes.push(Part { mesh, uvs, material });
        }
    }
    Ok(meshes)
}

fn mesh(
    shape: &ufbx::Mesh,
    faces: &[u32],
    mount: Binding,
    bind: impl Fn(&ufbx::SkinCluster) -> Binding,
) -> Result<(Mesh, Vec<[f32; 2]>), ik_anim::Error> {
    // FBX has a normal and a UV for each corner of a face. Corners that agree become one vertex.
    let (mut known, mut points, mut normals) = (HashMap::new(), Vec::new(), Vec::new());
    let mut uvs = Vec::new();
    let mut vertex = |corner: u32| {
        let point = shape.vertex_indices[corner as usize];
        let normal = shape.vertex_normal.exists.then(|| shape.vertex_normal[corner as usize]);
        let normal = vector::<f32>(normal.unwrap_or_default());
        let uv = shape.vertex_uv.exists.then(|| shape.vertex_uv[corner as usize]);
        let uv = uv.map(|uv| [uv.x as f32, 1.0 - uv.y as f32]);
        let key = (point, normal.map(f32::to_bits), uv.map(|uv| uv.map(f32::to_bits)));
        *known.entry(key).or_insert_with(|| {
            uvs.extend(uv);
            points.push(point as usize);
            normals.push(normal);
            points.len() as u32 - 1
        })
    };
    let (mut corners, mut triangles) = (vec![0; shape.max_face_triangles * 3], Vec::new());
    let faces = faces.iter().map(|&face| shape.faces[face as usize]);
    for face in faces.filter(|face| face.num_indices >= 3) {
        let count = ufbx::triangulate_face(&mut corners, shape, face) as usize;
        let own = &corners.as_chunks::<3>().0[..count];
        triangles.extend(own.iter().map(|triangle| triangle.map(&mut vertex)));
    }
    let positions =
        points.iter().map(|&point| Point3::from(vector::<f32>(shape.vertices[point]))).collect();
    let mesh =
        Mesh::rigid(positions, shape.vertex_normal.exists.then_some(normals), triangles, mount)?
            .with_targets(morphs::targets(shape, &points))?;
    let Some(skin) = shape.skin_deformers.first() else { return Ok((mesh, uvs)) };

    // The mount comes first, for any vertex with no weights.
    let bound = skin.clusters.into_iter().map(bind);
    let weights = points.iter().map(|&point| {
        let own = skin.vertices.get(point).map(|it| {
            &skin.weights.as_ref()[it.weight_begin as usize..][..it.num_weights as usize]
        });
        own.unwrap_or_default().iter().map(|it| (it.cluster_index + 1, it.weight as f32))
    });
    Ok((mesh.skinned([mount].into_iter().chain(bound).collect(), weights)?, uvs))
}
