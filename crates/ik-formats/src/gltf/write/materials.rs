//! Materials and their images, for a new file.

use serde_json::json;

use super::{Glb, copy::media_type};
use crate::surface::Surfaces;

/// Keeps their order.
pub(super) fn add(glb: &mut Glb, surfaces: &Surfaces) {
    let mut textures = Vec::new();
    for image in &surfaces.images {
        let usable =
            image.as_ref().map_err(String::as_str).and_then(|bytes| match media_type(bytes) {
                Some(kind @ ("image/png" | "image/jpeg")) => Ok((bytes, kind)),
                _ => Err("it is not PNG or JPEG"),
            });
        glb.warnings.extend(usable.err().map(|why| format!("a texture was left out: {why}")));
        textures.push(usable.ok().map(|(bytes, kind)| {
            let view = glb.view(bytes.clone().into());
            let source = glb.json.push("images", json!({"bufferView": view, "mimeType": kind}));
            glb.json.push("textures", json!({"source": source}))
        }));
    }
    let share = |value: f64| if value.is_nan() { 0.0 } else { value.clamp(0.0, 1.0) };
    for material in &surfaces.materials {
        let [red, green, blue] = material.color.map(share);
        let mut pbr = json!({"baseColorFactor": [red, green, blue, 1], "metallicFactor": share(material.metalness), "roughnessFactor": share(material.roughness)});
        if let Some(texture) = material.image.and_then(|image| textures[image]) {
            pbr["baseColorTexture"] = json!({"index": texture});
        }
        glb.json.push("materials", json!({"name": material.name, "pbrMetallicRoughness": pbr}));
    }
}
