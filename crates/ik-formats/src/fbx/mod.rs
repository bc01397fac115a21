//! FBX, binary and text, through `ufbx`.

mod clips;
mod materials;
mod meshes;
mod morphs;
mod times;

use std::path::Path;

use ik::{
    Real, Skeleton, Transform,
    nalgebra::{Quaternion, UnitQuaternion, Vector3},
};
use ufbx::{AllocatorOpts, CoordinateAxis, LoadOpts, PivotHandling, Scene, SceneRoot};

use crate::{
    Meshes, Rig,
    hierarchy::{self, Source},
};

/// For the file and what ufbx makes of it. Compressed arrays can expand a thousandfold.
const MOST_MEMORY: usize = 1600 << 20;
const DEEPEST: u32 = 10_000;

fn explain(error: &ufbx::Error) -> String {
    match error.type_ {
        ufbx::ErrorType::MemoryLimit => {
            format!("reading it passes the limit of {} MiB of memory", MOST_MEMORY >> 20)
        }
        ufbx::ErrorType::NodeDepthLimit => format!("its nodes pass the limit of {DEEPEST} deep"),
        _ => format!("this is not valid FBX: {} {}", error.description, error.info())
            .trim_end()
            .into(),
    }
}

fn load(bytes: &[u8], with_meshes: bool) -> Result<SceneRoot, String> {
    // A node turns about its rotation pivot, so that is where its joint is.
    load_with(bytes, with_meshes, PivotHandling::AdjustToRotationPivot)
}

fn load_with(
    bytes: &[u8],
    with_meshes: bool,
    pivot_handling: PivotHandling,
) -> Result<SceneRoot, String> {
    let text = match bytes.starts_with(b"Kaydara FBX Binary") {
        true => None,
        false => Some(with_line_feeds(crate::read::text(bytes)?.into_owned())?),
    };
    // It has two allocators, and to each a limit of zero is none.
    let held = bytes.len() + text.as_ref().map_or(0, Vec::capacity);
    let memory_limit = (MOST_MEMORY.saturating_sub(held) / 2).max(1);
    let allocator = || AllocatorOpts { memory_limit, ..AllocatorOpts::default() };
    let options = LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: DEEPEST,
        // Maya's joints can ignore their parents' scale, which a plain hierarchy has to imitate.
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        pivot_handling,
        scale_helper_name: "scale_helper".into(),
        ignore_embedded: !with_meshes,
        // Animation is always read, since it decides which helper nodes there are.
        ignore_geometry: !with_meshes,
        ..LoadOpts::default()
    };
    ufbx::load_memory(text.as_deref().unwrap_or(bytes), options).map_err(|error| explain(&error))
}

/// The bytes of a whole text, for ufbx, to which only a line feed ends a comment.
fn with_line_feeds(text: String) -> Result<Vec<u8>, String> {
    if is_cut_short(&text) {
        return Err("the file is cut short".into());
    }
    let mut bytes = text.into_bytes();
    bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    Ok(bytes)
}

/// ufbx takes the end of a text as the end of whatever is open, which would lose parents silently.
fn is_cut_short(text: &str) -> bool {
    let last = text
        .rsplit(['\r', '\n'])
        .map(|line| line.trim_matches(|it: char| it.is_whitespace() || it == '\0'))
        .find(|line| !line.is_empty() && !line.starts_with(';'));
    text.contains("Objects:")
        && !(text.contains("Connections:") && last.is_some_and(|line| line.ends_with('}')))
}

fn vector<T: Real>(vector: ufbx::Vec3) -> Vector3<T> {
    [vector.x, vector.y, vector.z].map(T::of).into()
}

fn local<T: Real>(node: &ufbx::Node) -> Transform<T> {
    transform(&node.local_transform)
}

fn transform<T: Real>(own: &ufbx::Transform) -> Transform<T> {
    let ufbx::Quat { x, y, z, w } = own.rotation;
    let rotation = UnitQuaternion::new_normalize(Quaternion::from([x, y, z, w].map(T::of)));
    Transform { translation: vector(own.translation), rotation, scale: vector(own.scale) }
}

fn index(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

/// ufbx puts everything under a root of its own, which is no part of the file.
fn parent(node: &ufbx::Node) -> Option<usize> {
    node.parent.as_deref().filter(|parent| !parent.is_root).map(index)
}

fn depth_first(scene: &Scene) -> Vec<usize> {
    let (mut waiting, mut order) = (vec![&*scene.root_node], Vec::new());
    while let Some(node) = waiting.pop() {
        order.extend((!node.is_root).then(|| index(node)));
        waiting.extend((0..node.children.len()).rev().map(|child| &node.children[child]));
    }
    order
}

/// With no bones and no skin, every node is a joint.
fn skeleton<T: Real>(scene: &Scene) -> Result<(Skeleton<T>, Vec<Option<usize>>), String> {
    let mut sources = Vec::new();
    for node in &scene.nodes {
        sources.push(Source {
            name: Some(&node.element.name),
            parent: parent(node),
            is_bone: node.bone.is_some(),
            has_mesh: node.mesh.is_some(),
            is_elsewhere: false,
        });
    }
    for cluster in &scene.skin_clusters {
        cluster.bone_node.iter().for_each(|bone| sources[index(bone)].is_bone = true);
    }
    if !sources.iter().any(|node| node.is_bone) {
        sources.iter_mut().for_each(|node| node.is_bone = true);
    }
    let order = depth_first(scene);
    if order.is_empty() {
        return Err("it has no nodes, so it is cut short or is not FBX".into());
    }
    hierarchy::skeleton(&sources, &order, |node| Ok(local(&scene.nodes[node])))
}

pub(crate) fn read<T: Real>(bytes: &[u8], path: &Path) -> Result<Rig<T>, String> {
    let scene = load(bytes, false)?;
    let (skeleton, joint_of_node) = skeleton(&scene)?;
    let mut rig = rig(&scene, path, skeleton, &joint_of_node)?;
    rig.take_skin(read_meshes(bytes));
    Ok(rig)
}

fn rig<T: Real>(
    scene: &Scene,
    path: &Path,
    skeleton: Skeleton<T>,
    joint_of_node: &[Option<usize>],
) -> Result<Rig<T>, String> {
    let mut rig = Rig::from(skeleton);
    rig.clips = clips::read(scene, joint_of_node)?.into();
    rig.morphs = morphs::read(scene);
    rig.linked_files =
        scene.textures.into_iter().flat_map(|it| materials::places(it, path)).collect();
    let settings = &scene.settings;
    // The axes come in the order +X, -X, +Y and so on.
    let up =
        Some(settings.axes.up).filter(|&up| up != CoordinateAxis::Unknown).map(|up| up as usize);
    let is_usable = settings.unit_meters > 0.0 && (settings.unit_meters as f32).is_normal();
    let has_unit = settings.props.find_prop("UnitScaleFactor").is_some() && is_usable;
    let metres = if has_unit { settings.unit_meters } else { 1.0 };
    rig.set_axes(up.map(|up| Vector3::ith(up / 2, [1.0, -1.0][up % 2])), metres);
    Ok(rig)
}

pub(crate) fn read_meshes(bytes: &[u8]) -> Result<Meshes, String> {
    let scene = load(bytes, true)?;
    let parts = meshes::read(bytes, &scene, &skeleton::<f64>(&scene)?.1)?;
    Ok(Meshes { meshes: parts.into_iter().map(|part| part.mesh).collect(), warnings: Vec::new() })
}

pub(crate) fn read_surfaces(bytes: &[u8], path: &Path) -> Result<crate::Surfaces, String> {
    let scene = load(bytes, true)?;
    let parts = meshes::read(bytes, &scene, &skeleton::<f64>(&scene)?.1)?;
    let mut surfaces = crate::Surfaces { parts, ..Default::default() };
    materials::read(&scene, path, &mut surfaces);
    Ok(surfaces)
}

/// All that goes into a GLB: a rig, how many of its joints are the skeleton's, and its surfaces. The other joints are
/// props: nodes outside the skeleton that a take moves, and those above them.
#[cfg(feature = "gltf")]
pub(crate) fn read_whole(
    bytes: &[u8],
    path: &Path,
) -> Result<(Rig, usize, crate::surface::Surfaces), String> {
    let scene = load(bytes, true)?;
    let (skeleton, mut joint_of_node) = skeleton::<f32>(&scene)?;
    let (order, mut is_prop) = (depth_first(&scene), clips::moving_nodes(&scene));
    for &node in order.iter().rev() {
        if let (true, Some(parent)) = (is_prop[node], parent(&scene.nodes[node])) {
            is_prop[parent] = true;
        }
    }
    let mut joints = skeleton.joints().to_vec();
    for node in order.into_iter().filter(|&node| is_prop[node]).map(|node| &scene.nodes[node]) {
        if joint_of_node[index(node)].is_none() {
            joint_of_node[index(node)] = Some(joints.len());
            let above = parent(node).and_then(|parent| joint_of_node[parent]);
            joints.push(ik::Joint::new(&*node.element.name, above, local(node)));
        }
    }
    let with_props = Skeleton::new(joints).map_err(|error| error.to_string())?;
    let parts = meshes::read(bytes, &scene, &joint_of_node)?;
    let mut surfaces = crate::surface::Surfaces { parts, ..Default::default() };
    if !(scene.cameras.is_empty() && scene.lights.is_empty()) {
        surfaces.warnings.push(
            "its cameras and lights were left out, but for the nodes of those that move".into(),
        );
    }
    materials::read(&scene, path, &mut surfaces);
    Ok((rig(&scene, path, with_props, &joint_of_node)?, skeleton.joints().len(), surfaces))
}
