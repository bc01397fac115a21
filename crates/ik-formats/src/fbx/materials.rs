//! Materials, as ufbx maps them to metalness and roughness.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use crate::{
    linked::Linked,
    read,
    surface::{Material, Surfaces},
};

/// In the scene's order. `file` is the FBX file.
pub(super) fn read(scene: &ufbx::Scene, file: &Path, surfaces: &mut Surfaces) {
    let mut known = HashMap::new();
    for material in &scene.materials {
        let share = |map: &ufbx::MaterialMap, unset: f64| {
            if map.has_value { map.value_vec4.x } else { unset }
        };
        let (pbr, color) = (&material.pbr, material.pbr.base_color.value_vec4);
        let image = pbr.base_color.texture.as_deref().map(|texture| {
            *known.entry(texture.filename.to_string()).or_insert_with(|| {
                surfaces.images.push(image(texture, file));
                surfaces.images.len() - 1
            })
        });
        // In FBX a texture replaces the colour, and in glTF it is multiplied by it.
        let is_white = image.is_some() || !pbr.base_color.has_value;
        let color = if is_white { [1.0; 3] } else { [color.x, color.y, color.z] };
        surfaces.materials.push(Material {
            name: material.element.name.to_string(),
            color: color.map(|it| it * share(&pbr.base_factor, 1.0)),
            metalness: share(&pbr.metalness, 0.0),
            roughness: share(&pbr.roughness, 1.0),
            image,
            is_cut_out: false,
        });
    }
}

/// Where a texture's file may be: at the relative path that it gives, or beside the FBX file.
pub(super) fn places(texture: &ufbx::Texture, file: &Path) -> Vec<PathBuf> {
    let name = &*texture.relative_filename;
    let names = [name, name.rsplit(['/', '\\']).next().unwrap_or_default()];
    names.into_iter().filter_map(|name| Linked::Image.resolve(file, name).ok()).collect()
}

fn image(texture: &ufbx::Texture, file: &Path) -> Result<Vec<u8>, String> {
    if !texture.content.is_empty() {
        return Ok(texture.content.to_vec());
    }
    let found = places(texture, file).iter().find_map(|place| read::bytes(place).ok());
    let name = &texture.relative_filename;
    found.ok_or(format!("{name:?} is not in the file, beside it, or at that path"))
}
