//! The meshes, lights and grid, as kiss3d's nodes and lines.

use std::{cell::RefCell, rc::Rc, sync::Arc};

use egui::Color32;
use ik_anim::Mesh;
use kiss3d::{
    color::Color,
    glamx::Vec3,
    resource::{GpuMesh3d, TextureManager},
    scene::{AlphaMode, SceneNode3d},
    window::Window,
};

use crate::{
    theme,
    view::{Backdrop, View, paint::Paint, skinned::Skinned},
};

/// A mesh with no material has this colour.
const CLAY: Color32 = Color32::from_rgb(160, 164, 174);
const GROUND: Color32 = Color32::from_rgb(84, 94, 110);
const WALL: Color32 = Color32::from_rgb(68, 76, 90);
const PLATFORM: Color32 = Color32::from_rgb(84, 122, 148);
const GRID: Color32 = Color32::from_rgb(74, 82, 98);

/// kiss3d encodes its output with a plain gamma of 2.2.
pub fn linear(color: Color32) -> Color {
    let [red, green, blue, _] = color.to_normalized_gamma_f32().map(|share| share.powf(2.2));
    Color::new(red, green, blue, 1.0)
}

pub struct Scenery {
    pub root: SceneNode3d,
    /// The character, the ground, its steep faces, and the platforms.
    layers: [Layer; 4],
}

struct Layer {
    color: Color32,
    /// What the nodes were made from, and the skins' revision that they hold.
    meshes: Arc<[Mesh]>,
    revision: Option<u64>,
    nodes: Vec<Option<SceneNode3d>>,
}

impl Scenery {
    pub fn new() -> Self {
        let mut root = SceneNode3d::empty();
        for (direction, intensity) in
            [(Vec3::new(0.5, -0.7, -0.6), 2.1), (Vec3::new(-0.8, 0.1, -0.4), 0.8)]
        {
            root.add_directional_light(direction.normalize())
                .modify_light(|light| light.intensity = intensity);
        }
        let layer =
            |color| Layer { color, meshes: Arc::default(), revision: None, nodes: Vec::new() };
        Self { root, layers: [CLAY, GROUND, WALL, PLATFORM].map(layer) }
    }

    pub fn update(&mut self, window: &mut Window, shown: Option<(&Backdrop, &View)>) {
        for ([from, to], strength) in shown.iter().flat_map(|(backdrop, _)| &backdrop.grid) {
            let color = linear(theme::BACKDROP.lerp_to_gamma(GRID, *strength));
            window.draw_line(
                from.cast::<f32>().into(),
                to.cast::<f32>().into(),
                color,
                window.scale_factor() as f32,
                false,
            );
        }
        let sources = shown.map(|(backdrop, View { rig_mesh, terrain, .. })| {
            [
                backdrop.shows_mesh.then_some(&rig_mesh.skinned),
                Some(&terrain.ground[0]),
                Some(&terrain.ground[1]),
                Some(&terrain.platforms),
            ]
        });
        for (layer, source) in self.layers.iter_mut().zip(sources.unwrap_or_default()) {
            source.into_iter().for_each(|source| layer.upload(&mut self.root, source));
            layer
                .nodes
                .iter_mut()
                .flatten()
                .for_each(|node| _ = node.set_visible(source.is_some()));
        }
    }
}

impl Layer {
    fn upload(&mut self, root: &mut SceneNode3d, source: &Skinned) {
        if !Arc::ptr_eq(&self.meshes, &source.meshes) {
            self.nodes.drain(..).flatten().for_each(|mut node| node.remove());
            (self.meshes, self.revision) = (source.meshes.clone(), None);
            let paints = source.paints.iter().map(Option::as_ref).chain(std::iter::repeat(None));
            self.nodes = source
                .meshes
                .iter()
                .zip(paints)
                .map(|(mesh, paint)| add(root, mesh, paint, self.color))
                .collect();
        }
        if self.revision.replace(source.revision) == self.revision {
            return;
        }
        for (node, skin) in self
            .nodes
            .iter_mut()
            .zip(&source.skins)
            .filter_map(|(node, skin)| Some((node.as_mut()?, skin)))
        {
            node.modify_vertices(&mut |list| {
                list.iter_mut()
                    .zip(skin.positions())
                    .for_each(|(old, new)| *old = new.coords.into())
            });
            node.modify_normals(&mut |list| {
                list.iter_mut().zip(skin.normals()).for_each(|(old, new)| *old = (*new).into())
            });
        }
    }
}

/// wgpu refuses an empty buffer, so a mesh with no triangles gets no node.
fn add(
    root: &mut SceneNode3d,
    mesh: &Mesh,
    paint: Option<&Paint>,
    unpainted: Color32,
) -> Option<SceneNode3d> {
    mesh.triangles().first()?;
    let blank = vec![Vec3::ZERO; mesh.vertex_count()];
    let textured = paint.and_then(|paint| Some((paint, paint.texture.as_ref()?)));
    let uvs = textured.map(|(paint, _)| paint.uvs.iter().map(|&it| it.into()).collect());
    let mesh = GpuMesh3d::new(blank.clone(), mesh.triangles().to_vec(), Some(blank), uvs, true);
    let mut node = root.add_mesh(Rc::new(RefCell::new(mesh)), Vec3::ONE);
    if let Some((paint, texture)) = textured {
        let name = texture.digest.to_string();
        node.set_texture(TextureManager::get_global_manager(|all| {
            all.add_image(texture.image.clone(), &name)
        }));
        node.set_alpha_mode(if paint.is_cut_out {
            AlphaMode::Mask(0.5)
        } else {
            AlphaMode::Opaque
        });
    }
    let color = paint
        .map_or(linear(unpainted), |it| Color::new(it.color[0], it.color[1], it.color[2], 1.0));
    Some(node.set_color(color).set_roughness(0.85).enable_backface_culling(false))
}
