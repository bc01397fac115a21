//! A rig file's meshes with their colours, for drawing them and for carrying an FBX file's into a GLB.

use std::path::Path;

use ik_anim::Mesh;

use crate::{
    Error,
    format::{self, Format},
};

/// How a rig looks. The meshes are bound to the joints that [`Rig::open`](crate::Rig::open) gives.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Surfaces {
    /// One for each material of each mesh.
    pub parts: Vec<Part>,
    /// Those that the parts name by their indices.
    pub materials: Vec<Material>,
    /// The bytes of each image's file, or why they cannot be had.
    pub images: Vec<Result<Vec<u8>, String>>,
    /// What the file holds that was left out, in words.
    pub warnings: Vec<String>,
}

/// The triangles of one material.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// Its vertices and their weights.
    pub mesh: Mesh,
    /// One for each vertex, with V running down, or none.
    pub uvs: Vec<[f32; 2]>,
    /// An index into the materials.
    pub material: Option<usize>,
}

/// The base colour of a surface.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Material {
    /// It may be empty.
    pub name: String,
    /// Linear red, green and blue, which multiply the image's.
    pub color: [f64; 3],
    /// From 0 to 1.
    pub metalness: f64,
    /// From 0 to 1.
    pub roughness: f64,
    /// An index into the images.
    pub image: Option<usize>,
    /// Whether the surface has holes where its image is transparent.
    pub is_cut_out: bool,
}

impl Surfaces {
    /// Reads a file in the format that its extension names. A URDF file gives the shapes of its links, and BVH has none.
    ///
    /// # Errors
    /// As [`Meshes::open`](crate::Meshes::open). A missing image or a missing mesh file is not an error.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if matches!(Format::of(path), Some(Format::Bvh)) {
            return Ok(Self::default());
        }
        format::open(path, |format, _bytes| match format {
            #[cfg(feature = "gltf")]
            Format::Gltf => crate::gltf::read_surfaces(&_bytes, path),
            #[cfg(feature = "fbx")]
            Format::Fbx => crate::fbx::read_surfaces(&_bytes, path),
            #[cfg(feature = "urdf")]
            Format::Urdf => crate::urdf::read_surfaces(&_bytes, path),
            other => Err(other.left_out()),
        })
    }
}
