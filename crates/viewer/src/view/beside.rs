//! Draws the source of a retargeted clip next to the rig, as a stick figure of the same size.

use std::path::Path;

use egui::Stroke;
use ik::{
    Body, Real,
    debug::Kind,
    nalgebra::{Point3, Similarity3, Vector3},
};
use ik_anim::Retargeter;
use ik_formats::Rig;
use ik_scene::{AnyScene, Scene};

use super::canvas::Canvas;
use crate::{session::Session, theme};

/// How far to the side it stands, as a share of the rig's size.
const APART: f64 = 0.8;

pub struct Beside {
    name: String,
    rig: Rig<f64>,
    body: Body<f64>,
    /// From its model space to the rig's.
    alignment: Similarity3<f64>,
}

fn alignment<T: Real>(
    rig: &Rig<f64>,
    body: &Body<f64>,
    target: &Scene<T>,
) -> Result<Similarity3<f64>, ik_anim::Error> {
    Ok(Retargeter::new(rig.actor(body), target.rig().actor(&target.body()))?.alignment())
}

fn hips(body: &Body<f64>, at: impl Fn(usize) -> Point3<f64>) -> Vector3<f64> {
    body.legs().iter().map(|leg| at(leg.root()).coords / body.legs().len() as f64).sum()
}

impl Beside {
    pub fn open(path: &Path, target: &AnyScene) -> Result<Self, String> {
        let in_file = |why: &dyn std::fmt::Display| format!("{}: {why}", path.display());
        let rig = Rig::<f64>::open(path).map_err(|why| why.to_string())?;
        let body = rig.body().map_err(|why| in_file(&why))?;
        if rig.clips.is_empty() {
            return Err(in_file(&"it has no clips"));
        }
        let alignment = match target {
            AnyScene::F32(scene) => alignment(&rig, &body, scene),
            AnyScene::F64(scene) => alignment(&rig, &body, scene),
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(Self { name, alignment: alignment.map_err(|why| in_file(&why))?, rig, body })
    }

    /// Its joints in the frame on show, with its hips over the rig's. It plays the clip whose name the rig's own clip was
    /// made from, or else its first.
    fn joints(&self, session: &Session) -> Vec<Point3<f64>> {
        let (info, moment) = (&session.stage.info, &session.stage.moment);
        let shown = info.clip.map_or("", |clip| &info.clip_names[clip]);
        let named = self.rig.clips.iter().filter(|it| shown.contains(it.name()));
        let clip = named.max_by_key(|it| it.name().len()).unwrap_or(&self.rig.clips[0]);
        let (mut pose, mut model) = (self.rig.skeleton.rest_pose(), Vec::new());
        clip.sample(moment.index as f64 / info.fps, &mut pose);
        self.rig.skeleton.model_pose(&pose, &mut model);
        let at = |joint: usize| self.alignment * model[joint].position();
        let (own, up) = (&session.anatomy.body, session.anatomy.body.up());
        let apart = hips(own, |joint| moment.at(joint)) - hips(&self.body, at);
        (0..model.len()).map(|joint| at(joint) + apart - *up * apart.dot(&up)).collect()
    }

    /// The ends of the bones of its trunk and its limbs, since a capture's fingers and props may be anywhere. `right` is the
    /// way to the right of the picture.
    pub fn bones(&self, session: &Session, right: Vector3<f64>) -> Vec<[Point3<f64>; 2]> {
        let (skeleton, joints, mut bones) = (&self.rig.skeleton, self.joints(session), Vec::new());
        let is_stand = |joint: usize| {
            self.body.pelvis().is_some_and(|it| joint != it && skeleton.is_at_or_below(it, joint))
        };
        let aside = right * (APART * session.stage.info.size);
        for end in self
            .body
            .head()
            .into_iter()
            .chain(self.body.limbs().map(|it| it.toe().unwrap_or(it.end())))
        {
            let line: Vec<_> = skeleton
                .lineage(end)
                .take_while(|&it| !is_stand(it))
                .map(|it| joints[it] - aside)
                .collect();
            bones.extend(line.windows(2).map(|it| [it[0], it[1]]));
        }
        bones
    }

    pub fn paint(&self, canvas: &mut Canvas, session: &Session, right: Vector3<f64>) {
        let bones = self.bones(session, right);
        for &[from, to] in &bones {
            canvas.line(from, to, 3.0, theme::color(Kind::Bone));
            canvas.circle(from, 3.5, theme::ACCENT, Stroke::NONE);
        }
        bones.iter().take(1).for_each(|it| canvas.label(it[0], &*self.name, theme::TEXT));
    }
}
