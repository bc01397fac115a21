//! The files that a scene has read, and what had to be judged in them.

use std::path::{Path, PathBuf};

use ik::{Body, Doubt, Real, Skeleton};
use ik_scene_file::refuse_overwrite;

use crate::Scene;

/// What building a scene has met, beside its rig's own file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    pub files: Vec<PathBuf>,
    /// The readers' warnings. Each names its file.
    pub warnings: Vec<String>,
    /// The doubts about each body that the scene uses.
    doubts: Vec<String>,
}

impl Inputs {
    /// Says that the scene uses this body.
    pub fn add_body<T: Real>(&mut self, body: &Body<T>, skeleton: &Skeleton<T>) {
        for &doubt in body.doubts() {
            self.doubt(explain_doubt(doubt, skeleton));
        }
    }

    /// Notes something that suggests a wrong body.
    pub fn doubt(&mut self, words: String) {
        let words = format!("{words}; a [body] table can settle that");
        if !self.doubts.contains(&words) {
            self.doubts.push(words);
        }
    }
}

/// What body detection is unsure of, in words.
pub fn explain_doubt<T: Real>(doubt: Doubt, skeleton: &Skeleton<T>) -> String {
    let name = |joint: usize| skeleton.joints().get(joint).map_or("?", |it| it.name());
    match doubt {
        Doubt::NoLegs => "no legs were found: no two mirrored branches of the skeleton stand on a floor".into(),
        Doubt::Crooked => "the body does not stand straight in its rest pose or its first clip, so up and forward may be wrong".into(),
        Doubt::Up => "the body could stand another way up".into(),
        Doubt::Forward => "the body could face the other way, which would swap left and right".into(),
        Doubt::Limb(root) => format!("the limb from {} could begin, bend or end at another joint", name(root)),
Doubt::LeftBehind(joint) => format!("{} is as low as the feet or lower, and moves with no leg that was found", name(joint)),
        Doubt::Spare(root) => format!("another chain is in the same place as the limb from {}, and could be the one that moves the mesh", name(root)),
        Doubt::Stray(joint) => format!("{} is named as a knee or an elbow, and is in no limb that was found", name(joint)),
        other => format!("{other:?}"),
    }
}

impl<T: Real> Scene<T> {
    /// What the readers of its files left out or had to judge, and the doubts about a body that it uses, in words.
    pub fn warnings(&self) -> Vec<String> {
        let file =
            self.rig_file.as_ref().map(|it| format!("{}: ", it.path.display())).unwrap_or_default();
        let of_rig = self.rig.warnings.iter().map(|warning| format!("{file}{warning}"));
        of_rig.chain(self.inputs.warnings.iter().chain(&self.inputs.doubts).cloned()).collect()
    }

    /// Those of the [warnings](Self::warnings) that are about files other than its rig's.
    pub fn ground_warnings(&self) -> &[String] {
        &self.inputs.warnings
    }

    /// Checks that to write `output` would replace no file that the scene reads.
    ///
    /// # Errors
    /// Words that name the file.
    pub fn check_output(&self, output: &Path) -> Result<(), String> {
        let rig = self.rig_file.iter().map(|file| &file.path).chain(&self.rig.linked_files);
        refuse_overwrite(rig.chain(&self.inputs.files).map(PathBuf::as_path), output)
    }
}
