//! The colour and the texture of each of a rig's meshes.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use ik_formats::Surfaces;
use image::DynamicImage;

/// A larger image is shrunk to this side, which every graphics adapter takes.
const LARGEST_SIDE: u32 = 2048;

pub struct Paint {
    /// Linear red, green and blue.
    pub color: [f32; 3],
    pub texture: Option<Arc<Texture>>,
    pub uvs: Vec<[f32; 2]>,
    pub is_cut_out: bool,
}

pub struct Texture {
    /// It is the same for the same file, so that a renderer keeps one copy however often the rig is read.
    pub digest: u64,
    pub image: DynamicImage,
}

fn decode(bytes: &[u8]) -> Result<Arc<Texture>, String> {
    let mut image = image::load_from_memory(bytes).map_err(|error| error.to_string())?;
    if image.width().max(image.height()) > LARGEST_SIDE {
        image = image.thumbnail(LARGEST_SIDE, LARGEST_SIDE);
    }
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    Ok(Arc::new(Texture { digest: hasher.finish(), image: image.into_rgba8().into() }))
}

/// One for each part, or `None` for a part with no material. An image that cannot be read becomes a warning.
pub fn of(surfaces: &mut Surfaces) -> Vec<Option<Paint>> {
    let textures: Vec<_> = surfaces.images.drain(..).map(|bytes| decode(&bytes?)).collect();
    if let Some(why) = textures.iter().find_map(|it| it.as_ref().err()) {
        surfaces.warnings.push(format!("a texture cannot be shown: {why}"));
    }
    let paints = surfaces.parts.iter_mut().map(|part| {
        let (material, uvs) = (&surfaces.materials[part.material?], std::mem::take(&mut part.uvs));
        let texture =
            material.image.and_then(|it| textures[it].clone().ok()).filter(|_| !uvs.is_empty());
        Some(Paint {
            color: material.color.map(|it| it as f32),
            texture,
            uvs,
            is_cut_out: material.is_cut_out,
        })
    });
    paints.collect()
}
