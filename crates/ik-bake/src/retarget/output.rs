//! Writes retargeted clips as GLB, BVH or CSV.

use std::path::Path;

use ik::Real;
use ik_formats::{Glb, write_bvh};
use ik_scene::Scene;
use ik_scene_file::{Failure, is_same_file, refuse_overwrite, write_whole};

use super::{Retargeted, Retargeting, angles};
use crate::bake::{MOST_KEYS, key_count, lost_in_bvh, own_file};

fn is(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

fn refusal(output: &Path, why: &str) -> Failure {
    Failure::Input(format!("{}: {why}", output.display()))
}

/// Whether the output is the GLB that a scene's rig came from. For the target nothing is lost by that, since the output has
/// all that its file has.
pub(super) fn replaces_own_file<T: Real>(scene: &Scene<T>, output: &Path) -> bool {
    let is_it = |file: &Path| {
        is_same_file(file, output) && file.canonicalize().is_ok_and(|it| is(&it, "glb"))
    };
    is(output, "glb") && own_file(scene).is_some_and(is_it)
}

pub(super) fn check<T: Real>(
    target: &Scene<T>,
    map: Option<&Path>,
    output: &Path,
) -> Result<(), Failure> {
    if !["glb", "bvh", "csv"].iter().any(|it| is(output, it)) {
        return Err(refusal(output, "the output's name should end in .glb, .bvh or .csv"));
    } else if is(output, "csv") && angles::joints(target.skeleton()).is_empty() {
        return Err(refusal(
            output,
            "a CSV file holds a robot's joint angles, and the target has no hinge",
        ));
    } else if !replaces_own_file(target, output) {
        target.check_output(output)?;
    }
    Ok(refuse_overwrite(map, output)?)
}

impl<U: Real> Retargeting<'_, U> {
    /// Checks that the output has room for so many clips.
    ///
    /// # Errors
    /// If there are several, and it is not a GLB.
    pub fn check_count(&self, clips: usize) -> Result<(), Failure> {
        match clips > 1 && !is(self.output, "glb") {
            true => {
                Err(refusal(self.output, "it can hold only one clip: write several to a .glb file"))
            }
            false => Ok(()),
        }
    }

    /// Checks a source's file before it is opened, so that a batch does not leave it out and then write over it.
    ///
    /// # Errors
    /// If it is the output, and not the target too.
    pub fn check_source(&self, file: &Path) -> Result<(), Failure> {
        let others = Some(file).filter(|_| !replaces_own_file(self.scene, self.output));
        Ok(refuse_overwrite(others, self.output)?)
    }

    /// Writes the output, whole or not at all. A GLB has all that the target's file has, and then these clips. It gives the
    /// names that they ended up with, which have a number if another had the same. `warn` is told what could not be kept.
    ///
    /// # Errors
    /// If there are no clips or [too many](Self::check_count), past 20 million keys, or if a file cannot be read or written.
    pub fn write(
        &self,
        made: &[Retargeted<U>],
        warn: impl FnMut(String),
    ) -> Result<Vec<String>, Failure> {
        let (Self { scene, rig, body, output, .. }, clips) = (self, made.iter().map(|it| &it.clip));
        self.check_count(made.len())?;
        let first = &made.first().ok_or_else(|| refusal(output, "there is no clip to write"))?.clip;
        if is(output, "glb") {
            if clips.clone().chain(rig.clips.iter()).map(key_count).sum::<usize>() > MOST_KEYS {
                return Err(refusal(
                    output,
                    "its clips would pass the limit of 20 million keys: write fewer at once",
                ));
            }
            let mut glb = match own_file(scene) {
                Some(file) => Glb::open(file).map_err(Failure::input)?,
                None => {
                    let mut glb = Glb::new(&rig.skeleton);
                    rig.clips.iter().for_each(|clip| _ = glb.add_clip(clip));
                    glb
                }
            };
            let names = clips.map(|clip| glb.add_clip(clip)).collect();
            write_whole(output, |out| glb.write(out))?;
            glb.warnings().iter().cloned().for_each(warn);
            return Ok(names);
        }
        let fps = Some((first.frame_count() - 1) as f64 / first.duration().widen());
        let fps = fps.filter(|it| it.is_normal()).unwrap_or(60.0);
        if is(output, "bvh") {
            write_whole(output, |out| {
                write_bvh(&rig.skeleton, first, fps, rig.placement, out, |_| {})
            })?;
            lost_in_bvh(first).into_iter().for_each(warn);
        } else {
            write_whole(output, |out| angles::write(&rig.skeleton, body, first, fps, out))?;
        }
        Ok(vec![first.name().into()])
    }
}
