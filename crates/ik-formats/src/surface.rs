//! How a mesh looks, which is carried from an FBX file into a GLB and used nowhere else.
#![cfg_attr(not(all(feature = "fbx", feature = "gltf")), allow(dead_code))]

use ik_anim::Mesh;

#[derive(Default)]
pub(crate) struct Surfaces {
    pub parts: Vec<Part>,
    pub materials: Vec<Material>,
    /// Each one's bytes, or why they cannot be had.
    pub images: Vec<Result<Vec<u8>, String>>,
    /// What the file shows that a GLB will lack, in words.
    pub warnings: Vec<String>,
}

/// The triangles of one material.
pub(crate) struct Part {
    pub mesh: Mesh,
    /// One for each vertex, with V running down, or none.
    pub uvs: Vec<[f32; 2]>,
    pub material: Option<usize>,
}

pub(crate) struct Material {
    pub name: String,
    pub color: [f64; 3],
    pub metalness: f64,
    pub roughness: f64,
    /// The base colour's.
    pub image: Option<usize>,
}
