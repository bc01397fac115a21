//! glTF 2.0.
//!
//! The `gltf` crate splits a GLB and supplies most of the types. Its validation and its importer are
//! not used: they refuse files whose meshes are compressed or whose textures are missing, panic on
//! some damaged ones, and follow a URI anywhere on the disk.

mod accessor;
mod buffers;
mod clips;
mod document;
mod meshes;
#[cfg(feature = "meshopt")]
mod meshopt;
mod morphs;
mod nodes;
#[cfg(feature = "vrm")]
mod vrm;
pub(crate) mod write;

use std::path::Path;

use ik::{BodyHints, Real};

use self::{buffers::Buffers, document::Document, morphs::Morphs};
use crate::{Meshes, Rig};

pub(crate) fn read<T: Real>(bytes: &[u8], path: &Path) -> Result<Rig<T>, String> {
    let glb = split(bytes)?;
    let json = glb.as_ref().map_or(bytes, |glb| &glb.json);
    let document: Document = document::parse(json)?;
    let (skeleton, joint_of_node) = nodes::skeleton(&document)?;
    let mut rig = Rig::from(skeleton);
    rig.hints = BodyHints::new().likely_up([0.0, 1.0, 0.0]);
    #[cfg(feature = "vrm")]
    vrm::read(&document::parse(json)?, &joint_of_node, &mut rig);
    let morphs = Morphs::new(&document, json);
    if clips::are_compressed(&document) {
        rig.warnings.push("its clips were not read: they need the `meshopt` feature".into());
    } else {
        let binary = glb.as_ref().and_then(|glb| glb.bin.as_deref());
        let buffers = Buffers::new(&document, binary, path);
        rig.clips =
            clips::read(&document, &buffers, (&joint_of_node, &morphs), &mut rig.warnings)?.into();
    }
    rig.morphs = morphs.all;
    Ok(rig)
}

pub(crate) fn read_meshes(bytes: &[u8], path: &Path) -> Result<Meshes, String> {
    let glb = split(bytes)?;
    let json = glb.as_ref().map_or(bytes, |glb| &glb.json);
    let document = document::parse(json)?;
    let buffers = Buffers::new(&document, glb.as_ref().and_then(|glb| glb.bin.as_deref()), path);
    meshes::read(&document, &document::parse(json)?, Morphs::new(&document, json), &buffers)
}

/// The chunks of a GLB, or nothing for a file that does not begin as one.
fn split(bytes: &[u8]) -> Result<Option<gltf::Glb<'_>>, String> {
    if !bytes.starts_with(b"glTF") {
        return Ok(None);
    }
    // The crate subtracts the header's 12 bytes from this length without looking at it.
    let declared =
        bytes.get(8..).and_then(|rest| rest.first_chunk()).map(|&b| u32::from_le_bytes(b) as usize);
    match declared {
        Some(length) if length > bytes.len() => {
            Err(format!("the file is cut short: it has {} of its {length} bytes", bytes.len()))
        }
        Some(length @ 12..) => match gltf::Glb::from_slice(&bytes[..length]) {
            Ok(glb) => Ok(Some(glb)),
            Err(error) => Err(format!("the GLB container is damaged: {error}")),
        },
        _ => Err("the GLB header is damaged".into()),
    }
}
