//! The rig's meshes, skinned straight into view space. There every rig is the same size and near
//! the origin, which is what a renderer in `f32` needs.

use std::{
    path::PathBuf,
    sync::{Arc, Weak},
};

use ik::nalgebra::{Matrix4, Point3};
use ik_anim::{Mesh, Skin};
use ik_formats::Meshes;

use super::{camera::Lens, skinned::Skinned};
use crate::{
    document::{Document, watch::Stamp},
    stage::SolvedFrame,
};

/// Enough to find a character's outline.
const SAMPLED_VERTICES: usize = 4000;

#[derive(Default)]
pub struct RigMesh {
    source: Option<(PathBuf, Stamp)>,
    pub skinned: Skinned,
    pub warnings: Vec<String>,
    posed: Option<(Weak<SolvedFrame>, Matrix4<f64>)>,
}

impl RigMesh {
    /// Reads the meshes if the rig's file is new. A fault in them costs only the meshes.
    pub fn load(&mut self, document: &Document) {
        let source = document.rig_file().filter(|_| document.scene().recording().is_none());
        if source == self.source.as_ref().map(|(path, stamp)| (&**path, *stamp)) {
            return;
        }
        let (meshes, warnings) = match source.map(|(path, _)| Meshes::open(path)) {
            Some(Ok(read)) => (read.meshes, read.warnings),
            Some(Err(error)) => (Vec::new(), vec![format!("its meshes cannot be shown: {error}")]),
            None => Default::default(),
        };
        self.source = source.map(|(path, stamp)| (path.into(), stamp));
        (self.warnings, self.posed) = (warnings, None);
        self.skinned.set_meshes(&meshes.into());
    }

    pub fn pose(&mut self, moment: &Arc<SolvedFrame>, lens: &Lens) {
        let view = lens.view();
        if self
            .posed
            .as_ref()
            .is_none_or(|(last, from)| last.as_ptr() != Arc::as_ptr(moment) || *from != view)
        {
            self.skinned.pose(&moment.model, &moment.morphs, std::iter::repeat(&view));
            self.posed = Some((Arc::downgrade(moment), view));
        }
    }

    /// Some of the vertices, in model space.
    pub fn extent(&self, moment: &SolvedFrame) -> Vec<Point3<f64>> {
        let origin = moment.model.first().map(|joint| joint.position()).unwrap_or_default();
        let stride = self.skinned.meshes.iter().map(Mesh::vertex_count).sum::<usize>()
            / SAMPLED_VERTICES
            + 1;
        let (mut skin, mut points) = (Skin::default(), Vec::new());
        for mesh in &*self.skinned.meshes {
            skin.update(
                mesh,
                &moment.model,
                &moment.morphs,
                &Matrix4::new_translation(&-origin.coords),
            );
            points.extend(
                skin.positions().iter().step_by(stride).map(|at| origin + at.coords.cast()),
            );
        }
        points
    }
}
