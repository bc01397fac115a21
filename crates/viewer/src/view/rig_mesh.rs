//! The rig's meshes, skinned straight into view space. There every rig is the same size and near
//! the origin, which is what a renderer in `f32` needs.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use ik::{
    ModelTransform, Skeleton,
    nalgebra::{Matrix4, Point3},
};
use ik_anim::{Mesh, Skin};
use ik_formats::{Rig, Surfaces};

use super::{camera::Lens, paint, skinned::Skinned};
use crate::{
    document::{Document, watch::Stamp},
    stage::{SceneInfo, SolvedFrame},
};

/// Enough to find a character's outline.
const SAMPLED_VERTICES: usize = 4000;

#[derive(Default)]
pub struct RigMesh {
    source: Option<(PathBuf, Stamp)>,
    /// For a rig that is not the scene's own: each of its joints' places in the scene's skeleton, and its own skeleton.
    guest: Option<(Vec<Option<usize>>, Skeleton<f64>)>,
    pub skinned: Skinned,
    /// Whether enough joints have a mesh for that to show the pose. A robot's mesh files may be missing.
    pub covers_rig: bool,
    pub warnings: Vec<String>,
    posed: Option<(Weak<SolvedFrame>, Matrix4<f64>)>,
}

impl RigMesh {
    /// Reads the meshes if the rig's file is new. A fault in them costs only the meshes.
    pub fn load(&mut self, document: &Document, info: &SceneInfo) {
        let source = document.rig_file().filter(|_| document.scene().recording().is_none());
        if self.guest.is_some()
            || source == self.source.as_ref().map(|(path, stamp)| (&**path, *stamp))
        {
            return;
        }
        let read = source.map(|(path, _)| Surfaces::open(path)).transpose();
        let surfaces = read.unwrap_or_else(|error| {
            let mut none = Surfaces::default();
            none.warnings.push(format!("its meshes cannot be shown: {error}"));
            Some(none)
        });
        self.source = source.map(|(path, stamp)| (path.into(), stamp));
        self.take(surfaces.unwrap_or_default(), info);
    }

    /// Shows the scene on the meshes of a rig file whose joints have the same names, as a recording has none of its own.
    pub fn borrow(&mut self, file: &Path, info: &SceneInfo) -> Result<(), String> {
        let skeleton = Rig::<f64>::open(file).map_err(|it| it.to_string())?.skeleton;
        let surfaces = Surfaces::open(file).map_err(|it| it.to_string())?;
        let places: Vec<_> =
            skeleton.joints().iter().map(|it| info.skeleton.find(it.name())).collect();
        if surfaces.parts.is_empty() {
            return Err(format!("{}: it has no meshes", file.display()));
        } else if 2 * places.iter().flatten().count()
            < places.len().min(info.skeleton.joints().len())
        {
            return Err(format!(
                "{}: most of its joints are not the scene's, by their names",
                file.display()
            ));
        }
        self.guest = Some((places, skeleton));
        self.take(surfaces, info);
        Ok(())
    }

    fn take(&mut self, mut surfaces: Surfaces, info: &SceneInfo) {
        let bindings = surfaces.parts.iter().flat_map(|part| part.mesh.bindings());
        let bound: HashSet<_> = bindings.filter_map(|it| it.joint()).collect();
        self.covers_rig = 4 * bound.len() >= info.skeleton.joints().len();
        self.skinned.paints = paint::of(&mut surfaces);
        self.skinned.set_meshes(&surfaces.parts.into_iter().map(|part| part.mesh).collect());
        (self.warnings, self.posed) = (surfaces.warnings, None);
    }

    /// The model pose of the meshes' own skeleton. A joint that the scene lacks keeps its rest transform.
    fn model(&self, moment: &SolvedFrame) -> Vec<ModelTransform<f64>> {
        let Some((places, skeleton)) = &self.guest else { return moment.model.clone() };
        let mut model = vec![ModelTransform::default(); places.len()];
        for &index in skeleton.parents_first() {
            let joint = &skeleton.joints()[index];
            let at_rest =
                || joint.parent().map(|it| model[it]).unwrap_or_default().child(joint.rest());
            model[index] =
                places[index].and_then(|it| moment.model.get(it).copied()).unwrap_or_else(at_rest);
        }
        model
    }

    pub fn pose(&mut self, moment: &Arc<SolvedFrame>, lens: &Lens) {
        let view = lens.view();
        if self
            .posed
            .as_ref()
            .is_none_or(|(last, from)| last.as_ptr() != Arc::as_ptr(moment) || *from != view)
        {
            self.skinned.pose(&self.model(moment), &moment.morphs, std::iter::repeat(&view));
            self.posed = Some((Arc::downgrade(moment), view));
        }
    }

    /// Some of the vertices, in model space.
    pub fn extent(&self, moment: &SolvedFrame) -> Vec<Point3<f64>> {
        let origin = moment.model.first().map(|joint| joint.position()).unwrap_or_default();
        let stride = self.skinned.meshes.iter().map(Mesh::vertex_count).sum::<usize>()
            / SAMPLED_VERTICES
            + 1;
        let (model, mut skin, mut points) = (self.model(moment), Skin::default(), Vec::new());
        for mesh in &*self.skinned.meshes {
            skin.update(mesh, &model, &moment.morphs, &Matrix4::new_translation(&-origin.coords));
            points.extend(
                skin.positions().iter().step_by(stride).map(|at| origin + at.coords.cast()),
            );
        }
        points
    }
}
