//! glTF 2.0.
//!
//! The `gltf` crate is not used. It refuses ordinary files, such as those with compressed meshes, with `extras` that
//! are no object, or with an index written `1.0`, and it panics on some damaged ones.

mod accessor;
mod buffers;
mod clips;
mod container;
mod document;
mod events;
mod instances;
mod meshes;
#[cfg(feature = "meshopt")]
mod meshopt;
mod morphs;
mod nodes;
mod sampler;
mod surfaces;
mod vrm;
pub(crate) mod write;

use std::path::Path;

use ik::{BodyHints, Real, Skeleton};

use self::{
    buffers::Buffers, container::Container, document::Document, morphs::Morphs, vrm::Humanoid,
};
use crate::{Meshes, Rig};

/// A file, with what every use of it needs.
struct File<'a> {
    bytes: &'a [u8],
    path: &'a Path,
    container: Container<'a>,
    document: Document,
    humanoid: Option<Humanoid>,
    morphs: Morphs,
}

impl<'a> File<'a> {
    fn new(bytes: &'a [u8], path: &'a Path) -> Result<Self, String> {
        let container = Container::new(bytes)?;
        let document = container.parse()?;
        let (humanoid, morphs) = (Humanoid::read(&container), Morphs::new(&document, &container));
        Ok(Self { bytes, path, container, document, humanoid, morphs })
    }

    /// The skeleton, and for each node its joint if it has one.
    fn skeleton<T: Real>(&self) -> Result<(Skeleton<T>, Vec<Option<usize>>), String> {
        nodes::skeleton(&self.document, self.humanoid.iter().flat_map(Humanoid::nodes))
    }

    fn buffers(&self) -> Buffers<'_> {
        let binary = self.container.binary.clone().map(|it| &self.bytes[it]);
        Buffers::new(&self.document, binary, self.path)
    }
}

pub(crate) fn read<T: Real>(bytes: &[u8], path: &Path) -> Result<Rig<T>, String> {
    let file = File::new(bytes, path)?;
    let (skeleton, joint_of_node) = file.skeleton()?;
    let mut rig = Rig::from(skeleton);
    rig.hints = BodyHints::new().likely_up([0.0, 1.0, 0.0]);
    file.humanoid.iter().for_each(|humanoid| humanoid.describe(&joint_of_node, &mut rig));
    if clips::are_compressed(&file.document) {
        rig.warnings.push("its clips were not read: they need the `meshopt` feature".into());
    } else {
        rig.clips = clips::read(&file, &joint_of_node, &mut rig.warnings)?.into();
    }
    rig.take_skin(meshes::read(&file));
    rig.linked_files = buffers::linked_files(&file);
    rig.warnings.extend(file.morphs.warning);
    rig.morphs = file.morphs.all;
    Ok(rig)
}

pub(crate) fn read_meshes(bytes: &[u8], path: &Path) -> Result<Meshes, String> {
    meshes::read(&File::new(bytes, path)?)
}

pub(crate) fn read_surfaces(bytes: &[u8], path: &Path) -> Result<crate::Surfaces, String> {
    surfaces::read(&File::new(bytes, path)?)
}
