//! From meshes and skins to [`Mesh`]es. They are read apart from the skeleton, so that nothing
//! here can stop one from loading.

use std::collections::{BTreeMap, BTreeSet};

use ik::nalgebra::{Matrix4, Point3, Vector3};
use ik_anim::{Binding, Mesh};
use serde::Deserialize;

use super::{
    File,
    accessor::Accessors,
    document::{Document, Skin, Whole, item},
    instances, morphs, nodes,
};
use crate::{Meshes, hierarchy, read::MOST_VERTICES};

/// Over all instances: primitives, and the joints that each is bound to.
const MOST_BINDINGS: usize = 1_000_000;

const TRIANGLES: Whole = Whole(4);
const STRIP: Whole = Whole(5);
const FAN: Whole = Whole(6);

#[derive(Deserialize)]
struct Shapes {
    #[serde(default)]
    nodes: Vec<instances::Node>,
    #[serde(default)]
    meshes: Vec<Shape>,
}

#[derive(Deserialize)]
struct Shape {
    #[serde(default)]
    primitives: Vec<Primitive>,
}

#[derive(Deserialize)]
struct Primitive {
    attributes: BTreeMap<String, Whole>,
    indices: Option<Whole>,
    mode: Option<Whole>,
    #[serde(default)]
    extensions: BTreeMap<String, serde::de::IgnoredAny>,
}

pub(super) fn read(file: &File<'_>) -> Result<Meshes, String> {
    Ok(read_with_sources(file)?.0)
}

/// For each mesh, it also gives the indices of the file's mesh and of its primitive.
pub(super) fn read_with_sources(file: &File<'_>) -> Result<(Meshes, Vec<[usize; 2]>), String> {
    let mut sources = Vec::new();
    let (document, buffers, shapes) =
        (&file.document, file.buffers(), file.container.parse::<Shapes>()?);
    // Each has its own count of numbers, so that too many targets cannot cost a mesh.
    let [accessors, target_accessors] = &[(); 2].map(|()| Accessors::new(document, &buffers));
    let (_, joint_of_node) = file.skeleton::<f64>()?;
    let (mut meshes, mut compressions, mut warning) =
        (Vec::new(), BTreeSet::new(), file.morphs.warning.clone());
    let (mut vertices, mut bindings) = (0_usize, 0_usize);
    for (index, mount) in shown_mounts(document, &joint_of_node)? {
        let (node, instances) = (&document.nodes[index], &shapes.nodes[index]);
        let Some(Whole(shape)) = node.mesh else { continue };
        let at_node = |why| format!("nodes[{index}]: {why}");
        let skin = node.skin.map(|skin| item(&document.skins, "skins", skin.0));
        let skin = skin.transpose().map_err(at_node)?;
        // A skin places its vertices itself, so it has no instances.
        let count = if skin.is_some() { 1 } else { instances.count(document) };
        let primitives = &item(&shapes.meshes, "meshes", shape).map_err(at_node)?.primitives;
        for (number, primitive) in primitives.iter().enumerate() {
            bindings = bindings.saturating_add(count + skin.map_or(0, |skin| skin.joints.len()));
            if bindings > MOST_BINDINGS {
                return Err(format!(
                    "its meshes pass the limit of {MOST_BINDINGS} bindings to joints"
                ));
            }
            if let Some(compression) = primitive.compression(document) {
                compressions.insert(compression);
                continue;
            }
            let is_surface = matches!(primitive.mode.unwrap_or(TRIANGLES), TRIANGLES | STRIP | FAN);
            let positions = primitive.attributes.get("POSITION").filter(|_| is_surface);
            let Some(&positions) = positions else { continue };
            vertices =
                vertices.saturating_add(primitive.size(document, positions).saturating_mul(count));
            if vertices as u64 > MOST_VERTICES {
                return Err(format!("its meshes pass the limit of {MOST_VERTICES} vertices"));
            }
            let mesh = primitive.rigid(accessors, positions.0, mount).and_then(|mesh| match skin {
                Some(skin) => primitive.skinned(accessors, mesh, skin, &joint_of_node),
                None => Ok(mesh),
            });
            let here = |why| format!("meshes[{shape}].primitives[{number}]: {why}");
            let mesh = mesh.map_err(here)?;
            if skin.is_none()
                && let Some(places) = instances.places(accessors, count).map_err(at_node)?
            {
                let placed = |place| Binding::new(mount.joint(), mount.inverse_bind() * place);
                meshes.extend(places.into_iter().map(|place| mesh.clone().bound_to(placed(place))));
                sources.resize(meshes.len(), [shape, number]);
                continue;
            }
            let targets =
                file.morphs.targets(target_accessors, [index, shape, number], mesh.vertex_count());
            let targets = targets.unwrap_or_else(|why| {
                warning.get_or_insert(morphs::left_out(&here(why)));
                Vec::new()
            });
            meshes.push(mesh.with_targets(targets).map_err(|why| here(why.to_string()))?);
            sources.push([shape, number]);
        }
    }
    let warn = |name| format!("its meshes are compressed with {name}, and were not read");
    let warnings = compressions.into_iter().map(warn).chain(warning).collect();
    Ok((Meshes { meshes, warnings }, sources))
}

/// Each node of the default scene, with how it hangs from the skeleton.
fn shown_mounts(
    document: &Document,
    joint_of_node: &[Option<usize>],
) -> Result<impl Iterator<Item = (usize, Binding)>, String> {
    let parents = nodes::parents(&document.nodes)?;
    let order = nodes::depth_first(&document.nodes, &parents)?;
    let local = |node: usize| {
        nodes::rest(&document.nodes[node]).map_err(|why| format!("nodes[{node}]: {why}"))
    };
    let is_shown = nodes::shown(document, &parents, &order);
    let mounts = hierarchy::mounts(&parents, &order, joint_of_node, local)?;
    Ok(mounts.into_iter().enumerate().filter(move |(node, _)| is_shown[*node]))
}

impl Primitive {
    /// Its vertices, or half its triangles if those are more, as they are in no ordinary mesh.
    fn size(&self, document: &Document, positions: Whole) -> usize {
        let count = |accessor: Whole| document.accessors.get(accessor.0).map_or(0, |it| it.count.0);
        let indices_in_a_triangle = if matches!(self.mode, Some(STRIP | FAN)) { 1 } else { 3 };
        count(positions).max(self.indices.map_or(0, count) / (2 * indices_in_a_triangle))
    }

    /// What it would have to be decoded from. A Draco mesh may carry plain data too.
    fn compression(&self, document: &Document) -> Option<&'static str> {
        let mut used = self.attributes.values().chain(&self.indices);
        let is_empty = |&Whole(index): &Whole| {
            document.accessors.get(index).is_some_and(|it| it.buffer_view.is_none())
        };
        if self.extensions.contains_key("KHR_draco_mesh_compression") && used.clone().any(is_empty)
        {
            return Some("Draco");
        }
        used.any(|&accessor| document.lacks_decoder(accessor.0)).then_some("meshopt")
    }

    fn rigid(
        &self,
        accessors: &Accessors<'_>,
        positions: usize,
        mount: Binding,
    ) -> Result<Mesh, String> {
        let positions: Vec<_> =
            accessors.read::<3>(positions)?.into_iter().map(Point3::from).collect();
        let normals = self.attributes.get("NORMAL").map(|&index| accessors.read::<3>(index.0));
        let normals =
            normals.transpose()?.map(|rows| rows.into_iter().map(Vector3::from).collect());
        let indices: Vec<u32> = match self.indices {
            Some(index) => accessors.read(index.0)?.into_iter().map(|[it]| it as u32).collect(),
            None => (0..positions.len() as u32).collect(),
        };
        let threes = indices.windows(3);
        let triangles = match self.mode {
            Some(STRIP) => {
                threes.enumerate().map(|(i, it)| [it[0], it[1 + i % 2], it[2 - i % 2]]).collect()
            }
            Some(FAN) => threes.map(|it| [it[1], it[2], indices[0]]).collect(),
            _ => indices.as_chunks().0.to_vec(),
        };
        Mesh::rigid(positions, normals, triangles, mount).map_err(|error| error.to_string())
    }

    /// A skinned mesh ignores the transform of its own node.
    fn skinned(
        &self,
        accessors: &Accessors<'_>,
        mesh: Mesh,
        skin: &Skin,
        joint_of_node: &[Option<usize>],
    ) -> Result<Mesh, String> {
        let mut sets = Vec::new();
        let attribute = |name: &str, set: usize| self.attributes.get(&format!("{name}_{set}"));
        while let Some((&joints, &weights)) =
            attribute("JOINTS", sets.len()).zip(attribute("WEIGHTS", sets.len()))
        {
            let (joints, weights) =
                (accessors.read::<4>(joints.0)?, accessors.read::<4>(weights.0)?);
            if [joints.len(), weights.len()] != [mesh.vertex_count(); 2] {
                return Err("its joints and weights are not one for each vertex".into());
            }
            sets.push((joints, weights));
        }
        if sets.is_empty() {
            return Ok(mesh);
        }
        let matrices = match skin.inverse_bind_matrices {
            Some(index) => accessors
                .read::<16>(index.0)?
                .iter()
                .map(|it| Matrix4::from_column_slice(it))
                .collect(),
            None => vec![Matrix4::identity(); skin.joints.len()],
        };
        if matrices.len() < skin.joints.len() {
            return Err("its skin has fewer inverse bind matrices than joints".into());
        }
        let joints = skin.joints.iter().map(|node| joint_of_node[node.0]);
        let bindings = joints.zip(matrices).map(|(joint, matrix)| Binding::new(joint, matrix));
        let weights = (0..mesh.vertex_count()).map(|vertex| {
            sets.iter().flat_map(move |(joints, weights)| {
                joints[vertex].map(|it| it as u32).into_iter().zip(weights[vertex])
            })
        });
        mesh.skinned(bindings.collect(), weights).map_err(|error| error.to_string())
    }
}
