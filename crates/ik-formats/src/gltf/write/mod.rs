//! Writes GLB files.

mod clips;
mod copy;
mod json;
mod materials;
mod morphs;
mod props;
mod skins;

use std::{
    collections::HashSet,
    io::{self, Write},
    ops::Range,
    path::Path,
    sync::Arc,
};

use ik::{Real, Skeleton, Transform};
use serde_json::json;

use self::json::{Json, Object};
pub use self::props::Props;
use super::{accessor::Component, container};
use crate::{
    Error, Rig,
    format::{self, Format},
    surface::Surfaces,
};

/// A GLB file in the making, to add clips to.
///
/// ```no_run
/// use ik_formats::{Glb, Rig};
///
/// let rig = Rig::<f32>::open("Fox.glb")?;
/// let mut glb = Glb::open("Fox.glb")?;
/// glb.add_clip(&rig.clips[0]);
/// glb.write(&mut std::fs::File::create("Fox twice.glb")?)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Glb {
    json: Json,
    /// The first is the binary chunk's, and is given its length as it is written.
    buffers: Vec<Object>,
    /// The binary chunk: parts of files that were read, which are not copied, and parts that were made.
    pieces: Vec<(Arc<Vec<u8>>, Range<usize>)>,
    binary_length: usize,
    /// Those of the source that glTF does not define.
    other_chunks: Vec<u8>,
    /// For each joint, its node and its rest transform.
    joints: Vec<(usize, Transform)>,
    /// What the rig's lengths are multiplied by as they are written.
    metres_per_unit: f32,
    /// A node that is animated may not have one.
    nodes_with_matrices: HashSet<usize>,
    morphed: Vec<morphs::Morphed>,
    props: Props,
    clip_names: Vec<Option<String>>,
    warnings: Vec<String>,
}

impl Glb {
    /// Everything in a rig file. A glTF or VRM file is kept as it is, with its buffers and images
    /// brought inside. Another format gives its skeleton, props, clips, meshes and plain materials, in
    /// [metres with +Y up](Rig::placement).
    ///
    /// # Errors
    /// If the file cannot be read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let (rig, joint_count, surfaces) = match Format::of(path) {
            Some(Format::Gltf) => {
                return format::open(path, |_, bytes| copy::of(bytes.into(), path));
            }
            #[cfg(feature = "fbx")]
            Some(Format::Fbx) => {
                format::open(path, |_, bytes| crate::fbx::read_whole(&bytes, path))?
            }
            _ => {
                let rig = Rig::<f32>::open(path)?;
                let joint_count = rig.skeleton.joints().len();
                (rig, joint_count, Surfaces::default())
            }
        };
        let placement = Transform::from(rig.placement).cast::<f32>();
        let mut glb = Self::with_nodes(&rig.skeleton, placement.scale.x);
        glb.warnings.clone_from(&surfaces.warnings);
        materials::add(&mut glb, &surfaces);
        skins::add(&mut glb, &rig, joint_count, placement.rotation, &surfaces.parts)
            .map_err(|problem| Error { path: path.into(), problem })?;
        rig.clips.iter().for_each(|clip| _ = glb.add_clip(clip));
        glb.props = Props::split_off(&mut glb.joints, joint_count, &rig);
        Ok(glb)
    }

    /// A skeleton alone.
    pub fn new<T: Real>(skeleton: &Skeleton<T>) -> Self {
        let mut glb = Self::with_nodes(skeleton, 1.0);
        skins::add_scene(&mut glb, skeleton);
        glb
    }

    /// The node of each index is the joint of that index. It has no scene yet.
    fn with_nodes<T: Real>(skeleton: &Skeleton<T>, metres_per_unit: f32) -> Self {
        let joints =
            skeleton.joints().iter().map(|joint| joint.rest().cast()).enumerate().collect();
        let mut glb =
            Self { joints, metres_per_unit, buffers: vec![Object::default()], ..Self::default() };
        glb.json.top.set("asset", json!({"version": "2.0", "generator": "ik"}));
        glb.json.top.set("scene", 0);
        let mut children = vec![Vec::new(); glb.joints.len()];
        for (index, joint) in skeleton.joints().iter().enumerate() {
            joint.parent().into_iter().for_each(|parent| children[parent].push(index));
        }
        for (joint, children) in skeleton.joints().iter().zip(children) {
            let mut node = Object::default();
            node.set("name", joint.name());
            if !children.is_empty() {
                node.set("children", children);
            }
            place_node(&mut node, &glb.in_metres(joint.rest().cast()));
            glb.json.push("nodes", node);
        }
        glb
    }

    fn in_metres(&self, local: Transform) -> Transform {
        Transform { translation: local.translation * self.metres_per_unit, ..local }
    }

    /// What the file's clips move beside its joints and morphs.
    pub fn props(&self) -> &Props {
        &self.props
    }

    /// What could not be carried over from the file, in words.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// # Errors
    /// Those of `out`, or if the file would pass the format's limit of 4 GiB.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut buffers = self.buffers.clone();
        match self.binary_length {
            0 if buffers.len() == 1 => buffers.clear(),
            length => buffers[0].set("byteLength", length),
        }
        let pieces: Vec<_> = self.pieces.iter().map(|(bytes, part)| &bytes[part.clone()]).collect();
        container::write(&self.json.to_bytes(&buffers)?, &pieces, &self.other_chunks, out)
    }

    /// Adds a part of some bytes to the binary chunk, and gives the offset that it begins at.
    fn append(&mut self, bytes: Arc<Vec<u8>>, part: Range<usize>) -> usize {
        let offset = self.binary_length.next_multiple_of(4);
        self.binary_length = offset + part.len();
        self.pieces.push((bytes, part));
        offset
    }

    fn view(&mut self, bytes: Arc<Vec<u8>>) -> usize {
        let length = bytes.len();
        let offset = self.append(bytes, 0..length);
        self.json
            .push("bufferViews", json!({"buffer": 0, "byteOffset": offset, "byteLength": length}))
    }

    /// `component` is glTF's name for `C`, and each element has `width` numbers.
    fn flat_accessor<C: bytemuck::Pod>(
        &mut self,
        component: Component,
        numbers: &[C],
        width: usize,
    ) -> serde_json::Value {
        let view = self.view(bytemuck::cast_slice(numbers).to_vec().into());
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(width - 1).unwrap_or(&"MAT4");
        json!({"bufferView": view, "componentType": component as u32, "count": numbers.len() / width, "type": shape})
    }

    fn accessor<C: bytemuck::Pod, const N: usize>(
        &mut self,
        component: Component,
        rows: &[[C; N]],
    ) -> usize {
        let accessor = self.flat_accessor(component, rows.as_flattened(), N);
        self.json.push("accessors", accessor)
    }

    /// Times and positions must state their bounds.
    fn bounded_accessor<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        let mut accessor = self.flat_accessor(Component::F32, rows.as_flattened(), N);
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            accessor[key] =
                (0..N).filter_map(|axis| rows.iter().map(|row| row[axis]).reduce(pick)).collect();
        }
        self.json.push("accessors", accessor)
    }
}

/// Writes a transform to a node as three parts, which is the form that can be animated.
fn place_node(node: &mut Object, local: &Transform) {
    node.set("translation", local.translation.as_slice());
    node.set("rotation", local.rotation.coords.as_slice());
    node.set("scale", local.scale.as_slice());
}
