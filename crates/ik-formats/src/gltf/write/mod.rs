//! Writes GLB files.

mod clips;
mod copy;
mod materials;
mod morphs;
mod skins;

use std::{
    borrow::Cow,
    io::{self, Write},
    path::Path,
};

use ik::{Real, Skeleton, Transform};
use serde_json::{Value, json};

use crate::{
    Error, Rig,
    format::{self, Format},
    surface::Surfaces,
};

const FLOAT: u32 = 5126;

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
#[derive(Clone, Debug)]
pub struct Glb {
    json: Value,
    binary: Vec<u8>,
    /// For each joint, its node and its rest transform.
    joints: Vec<(usize, Transform)>,
    morphed: Vec<morphs::Morphed>,
    warnings: Vec<String>,
}

impl Glb {
    /// Everything in a rig file. A glTF or VRM file is kept as it is, with its buffers and images
    /// brought inside. Another format gives its skeleton, clips, meshes and plain materials.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if Format::of(path) == Some(Format::Gltf) {
            return format::open(path, |_, bytes| copy::of(bytes, path));
        }
        let rig = Rig::<f32>::open(path)?;
        let surfaces = match Format::of(path) {
            #[cfg(feature = "fbx")]
            Some(Format::Fbx) => {
                format::open(path, |_, bytes| crate::fbx::read_surfaces(bytes, path))?
            }
            _ => Surfaces::default(),
        };
        let mut glb = Self::with_nodes(&rig.skeleton);
        materials::add(&mut glb, &surfaces);
        skins::add(&mut glb, &surfaces.parts, &rig.morphs)
            .map_err(|problem| Error { path: path.into(), problem })?;
        rig.clips.iter().for_each(|clip| _ = glb.add_clip(clip));
        Ok(glb)
    }

    /// A skeleton alone.
    pub fn new<T: Real>(skeleton: &Skeleton<T>) -> Self {
        let mut glb = Self::with_nodes(skeleton);
        skins::add_skeleton(&mut glb);
        glb
    }

    fn with_nodes<T: Real>(skeleton: &Skeleton<T>) -> Self {
        let json =
            json!({"asset": {"version": "2.0", "generator": "ik"}, "scene": 0, "scenes": [{}]});
        let joints =
            skeleton.joints().iter().map(|joint| joint.rest().cast()).enumerate().collect();
        let mut glb =
            Self { json, binary: Vec::new(), joints, morphed: Vec::new(), warnings: Vec::new() };
        for (index, joint) in skeleton.joints().iter().enumerate() {
            glb.push("nodes", json!({"name": joint.name()}));
            glb.place_node(index);
        }
        for (index, joint) in skeleton.joints().iter().enumerate() {
            match joint.parent() {
                Some(parent) => push(&mut glb.json["nodes"][parent]["children"], index.into()),
                None => push(&mut glb.json["scenes"][0]["nodes"], index.into()),
            };
        }
        glb
    }

    /// Writes a joint's rest transform to its node as three parts, which is the form that can be animated.
    fn place_node(&mut self, joint: usize) {
        let (node, rest) = self.joints[joint];
        let Some(node) = self.json["nodes"][node].as_object_mut() else { return };
        node.remove("matrix");
        node.insert("translation".into(), rest.translation.as_slice().into());
        node.insert("rotation".into(), rest.rotation.coords.as_slice().into());
        node.insert("scale".into(), rest.scale.as_slice().into());
    }

    /// What could not be carried over from the file, in words.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// # Errors
    /// Those of `out`, or if the file would pass the format's limit of 4 GiB.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut json = self.json.clone();
        match self.binary.len() {
            0 => drop(json.as_object_mut().map(|top| top.remove("buffers"))),
            length if json["buffers"].is_null() => {
                json["buffers"] = json!([{"byteLength": length}])
            }
            length => json["buffers"][0]["byteLength"] = length.into(),
        }
        let json = serde_json::to_vec(&json)?;
        let length = u32::try_from(json.len() + self.binary.len() + 34)
            .map_err(|_| io::Error::other("a GLB cannot pass 4 GiB"))?;
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length };
        let bin = Some(Cow::from(&self.binary)).filter(|bin| !bin.is_empty());
        gltf::Glb { header, json: json.into(), bin }.to_writer(out).map_err(|error| match error {
            gltf::Error::Io(error) => error,
            other => io::Error::other(other),
        })
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        push(&mut self.json[list], item)
    }

    /// Gives the offset that the bytes begin at.
    fn append(&mut self, bytes: &[u8]) -> usize {
        let offset = self.binary.len().next_multiple_of(4);
        self.binary.resize(offset, 0);
        self.binary.extend(bytes);
        offset
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.append(bytes);
        self.push(
            "bufferViews",
            json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()}),
        )
    }

    /// `component` is glTF's code for `C`.
    fn accessor<C: bytemuck::Pod, const N: usize>(
        &mut self,
        component: u32,
        rows: &[[C; N]],
    ) -> usize {
        let (view, shape) = (
            self.view(bytemuck::cast_slice(rows)),
            ["SCALAR", "VEC2", "VEC3", "VEC4"].get(N - 1).unwrap_or(&"MAT4"),
        );
        self.push("accessors", json!({"bufferView": view, "componentType": component, "count": rows.len(), "type": shape}))
    }

    /// Times and positions must state their bounds.
    fn bounded_accessor<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        let index = self.accessor(FLOAT, rows);
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            self.json["accessors"][index][key] =
                (0..N).filter_map(|axis| rows.iter().map(|row| row[axis]).reduce(pick)).collect();
        }
        index
    }
}

/// Makes the list if it is missing, since glTF allows no empty ones. Gives the item's index.
fn push(list: &mut Value, item: Value) -> usize {
    let mut items = if let Value::Array(items) = list.take() { items } else { Vec::new() };
    items.push(item);
    let index = items.len() - 1;
    *list = items.into();
    index
}
