//! The base colours of materials, and their textures.

use std::collections::{BTreeMap, HashMap};

use ik::nalgebra::{Rotation2, Vector2};
use serde::Deserialize;

use super::{
    File,
    accessor::Accessors,
    buffers::Buffers,
    document::{Whole, item},
    meshes,
};
use crate::{Part, Surfaces, linked::Linked, read::MOST_BYTES};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Looks {
    meshes: Vec<Shape>,
    materials: Vec<Material>,
    textures: Vec<Texture>,
    images: Vec<Image>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Shape {
    primitives: Vec<Primitive>,
}

#[derive(Deserialize)]
struct Primitive {
    attributes: BTreeMap<String, Whole>,
    material: Option<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Material {
    name: String,
    pbr_metallic_roughness: Pbr,
    alpha_mode: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Pbr {
    base_color_factor: Option<[f64; 4]>,
    base_color_texture: Option<TextureUse>,
    metallic_factor: Option<f64>,
    roughness_factor: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureUse {
    index: Whole,
    tex_coord: Option<Whole>,
    #[serde(default)]
    extensions: UseExtensions,
}

#[derive(Default, Deserialize)]
struct UseExtensions {
    #[serde(default, rename = "KHR_texture_transform")]
    transform: UvTransform,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct UvTransform {
    offset: [f32; 2],
    rotation: f32,
    scale: Option<[f32; 2]>,
}

#[derive(Deserialize)]
struct Texture {
    source: Option<Whole>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Image {
    uri: Option<String>,
    buffer_view: Option<Whole>,
}

pub(super) fn read(file: &File<'_>) -> Result<Surfaces, String> {
    let ((meshes, sources), buffers) = (meshes::read_with_sources(file)?, file.buffers());
    let mut surfaces = Surfaces { warnings: meshes.warnings, ..Surfaces::default() };
    let looks = file.container.parse::<Looks>().unwrap_or_else(|why| {
        surfaces.warnings.push(format!("its materials were left out: {why}"));
        Looks::default()
    });
    let (mut known, mut held) = (HashMap::new(), 0);
    for Material { name, pbr_metallic_roughness: pbr, alpha_mode } in &looks.materials {
        let source =
            pbr.base_color_texture.as_ref().and_then(|it| looks.textures.get(it.index.0)?.source);
        let image = source.map(|Whole(source)| {
            *known.entry(source).or_insert_with(|| {
                surfaces.images.push(image(&looks, source, &buffers, &mut held));
                surfaces.images.len() - 1
            })
        });
        let [red, green, blue, _] = pbr.base_color_factor.unwrap_or([1.0; 4]);
        surfaces.materials.push(crate::Material {
            name: name.clone(),
            color: [red, green, blue],
            metalness: pbr.metallic_factor.unwrap_or(1.0),
            roughness: pbr.roughness_factor.unwrap_or(1.0),
            image,
            is_cut_out: alpha_mode.as_ref().is_some_and(|mode| mode != "OPAQUE"),
        });
    }
    let accessors = Accessors::new(&file.document, &buffers);
    for (mesh, [shape, number]) in meshes.meshes.into_iter().zip(sources) {
        let primitive = looks.meshes.get(shape).and_then(|it| it.primitives.get(number));
        let material =
            primitive.and_then(|it| Some(it.material?.0)).filter(|&it| it < looks.materials.len());
        let texture = material
            .and_then(|it| looks.materials[it].pbr_metallic_roughness.base_color_texture.as_ref());
        let uvs = primitive
            .zip(texture)
            .and_then(|(primitive, texture)| texture.uvs(primitive, &accessors));
        let uvs = uvs.filter(|it| it.len() == mesh.vertex_count()).unwrap_or_default();
        surfaces.parts.push(Part { mesh, uvs, material });
    }
    Ok(surfaces)
}

/// `held` counts the bytes of all the images, since many may name one buffer view.
fn image(
    looks: &Looks,
    index: usize,
    buffers: &Buffers<'_>,
    held: &mut u64,
) -> Result<Vec<u8>, String> {
    if *held > MOST_BYTES {
        return Err(format!("its images pass the limit of {} MiB", MOST_BYTES >> 20));
    }
    let bytes = match item(&looks.images, "images", index)? {
        Image { buffer_view: Some(view), .. } => buffers.view(view.0)?.0.to_vec(),
        Image { uri: Some(uri), .. } => buffers.load(uri, Linked::Image)?.to_vec(),
        _ => return Err(format!("images[{index}] has no data")),
    };
    *held += bytes.len() as u64;
    Ok(bytes)
}

impl TextureUse {
    fn uvs(&self, primitive: &Primitive, accessors: &Accessors<'_>) -> Option<Vec<[f32; 2]>> {
        let set = primitive
            .attributes
            .get(&format!("TEXCOORD_{}", self.tex_coord.map_or(0, |it| it.0)))?;
        let UvTransform { offset, rotation, scale } = self.extensions.transform;
        // V runs down, so an anticlockwise rotation is a negative one.
        let (turn, scale) = (Rotation2::new(-rotation), Vector2::from(scale.unwrap_or([1.0; 2])));
        let placed = |uv: [f32; 2]| {
            (turn * Vector2::from(uv).component_mul(&scale) + Vector2::from(offset)).into()
        };
        Some(accessors.read::<2>(set.0).ok()?.into_iter().map(placed).collect())
    }
}
