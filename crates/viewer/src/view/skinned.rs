//! Meshes with their vertices in view space, ready for a renderer.

use std::sync::Arc;

use ik::{ModelTransform, nalgebra::Matrix4};
use ik_anim::{Mesh, Skin};

#[derive(Default)]
pub struct Skinned {
    pub meshes: Arc<[Mesh]>,
    pub skins: Vec<Skin>,
    /// One for each mesh, or none. They change only with the meshes.
    pub paints: Vec<Option<super::paint::Paint>>,
    /// Grows whenever the skins change.
    pub revision: u64,
    /// What [`place`](Self::place) was last given.
    places: Vec<Matrix4<f64>>,
}

impl Skinned {
    pub fn set_meshes(&mut self, meshes: &Arc<[Mesh]>) {
        if !Arc::ptr_eq(&self.meshes, meshes) {
            (self.meshes, self.skins) = (meshes.clone(), vec![Skin::default(); meshes.len()]);
            self.places.clear();
        }
    }

    pub fn clear(&mut self) {
        if !self.meshes.is_empty() {
            self.set_meshes(&Arc::default());
        }
    }

    /// `views` takes each mesh from model space to view space.
    pub fn pose<'a>(
        &mut self,
        model: &[ModelTransform<f64>],
        morphs: &[f32],
        views: impl IntoIterator<Item = &'a Matrix4<f64>>,
    ) {
        for ((skin, mesh), view) in self.skins.iter_mut().zip(&*self.meshes).zip(views) {
            skin.update(mesh, model, morphs, view);
        }
        self.revision += 1;
    }

    /// Shows meshes that have no joints.
    pub fn place(&mut self, meshes: &Arc<[Mesh]>, views: Vec<Matrix4<f64>>) {
        self.set_meshes(meshes);
        if self.places != views {
            self.pose(&[], &[], &views);
            self.places = views;
        }
    }
}
