//! The open scene, with its history and its file.
//!
//! The text is the only truth. An edit changes the text, and the scene is read again from that, so
//! what is on screen is always what `ik solve` would give for the saved file.

pub mod chains;
pub mod disk;
pub mod draft;

use std::path::{Path, PathBuf};

use ik_scene::AnyScene;

use disk::Stamp;
pub use draft::{Draft, Place};

const MOST_UNDOS: usize = 500;

pub struct Document {
    draft: Draft,
    text: String,
    scene: AnyScene,
    /// Where the scene is, or would be saved. A rig file is found from here.
    path: PathBuf,
    /// What was opened: a scene, a rig or a built-in.
    title: String,
    /// The text as it was last opened or saved.
    kept: String,
    /// `None` until there is a file at `path` that is this scene's.
    file_stamp: Option<Stamp>,
    rig_stamp: Stamp,
    /// Why the files as they now are cannot be loaded.
    problem: Option<String>,
    undos: Vec<Version>,
    redos: Vec<Version>,
    /// Whether the next edit joins the last one's undo step.
    in_gesture: bool,
    revision: u64,
}

struct Version {
    draft: Draft,
    path: PathBuf,
}

fn rig_file(scene: &AnyScene) -> Option<&Path> {
    match scene {
        AnyScene::F32(scene) => scene.rig_file(),
        AnyScene::F64(scene) => scene.rig_file(),
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

/// The scene comes first, since its errors are the better worded.
fn load(text: &str, path: &Path) -> Result<(AnyScene, Draft), String> {
    let scene = AnyScene::parse(text, path).map_err(|error| error.to_string())?;
    Ok((scene, Draft::parse(text).map_err(|error| format!("{}: {error}", path.display()))?))
}

impl Document {
    /// `source` is a scene file, a rig file or a built-in's name.
    pub fn open(source: &Path) -> Result<Self, String> {
        let (is_rig, stamp) = (ik_formats::is_rig_file(source), disk::stamp(source));
        let is_scene_file = !is_rig && source.is_file();
        let path = if is_scene_file { source.into() } else { source.with_extension("toml") };
        let (scene, draft) = if is_rig {
            // The rig's own error, with no line of a scene that the user never wrote.
            let plain = |error| {
                ik_formats::Rig::<f32>::open(source).map_or_else(|own| own.to_string(), |_| error)
            };
            load(&Draft::of_rig(&file_name(source)).text(), &path).map_err(plain)?
        } else {
            load(&ik_scene::read_scene(source).map_err(|error| error.to_string())?, &path)?
        };
        Ok(Self {
            text: draft.text(),
            kept: draft.text(),
            title: file_name(source),
            file_stamp: is_scene_file.then_some(stamp),
            rig_stamp: rig_file(&scene).and_then(disk::stamp),
            problem: None,
            undos: Vec::new(),
            redos: Vec::new(),
            in_gesture: false,
            revision: 0,
            draft,
            scene,
            path,
        })
    }

    pub fn draft(&self) -> &Draft {
        &self.draft
    }

    pub fn scene(&self) -> &AnyScene {
        &self.scene
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    /// The rig's file, and a stamp that changes when it has been read again.
    pub fn rig_file(&self) -> Option<(&Path, Stamp)> {
        Some((rig_file(&self.scene)?, self.rig_stamp))
    }

    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    /// Grows with every change to the scene.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn is_edited(&self) -> bool {
        self.text != self.kept
    }

    /// Whether it has a file, and saving there would overwrite nothing that has not been loaded.
    pub fn owns_its_file(&self) -> bool {
        self.problem.is_none() && self.file_stamp == Some(disk::stamp(&self.path))
    }

    /// The scene that a draft would give.
    pub fn preview(&self, draft: &Draft) -> Result<AnyScene, String> {
        self.scene.reparse(&draft.text(), &self.path).map_err(|error| error.cause().into())
    }

    /// Takes the draft if it is a valid scene. Until [`end_gesture`](Self::end_gesture), further
    /// edits are undone together with it.
    pub fn edit(&mut self, draft: Draft) -> Result<(), String> {
        if draft.text() != self.text {
            let before = self.replace(self.preview(&draft)?, draft);
            if !self.in_gesture {
                self.remember(before);
            }
            self.in_gesture = true;
        }
        Ok(())
    }

    pub fn end_gesture(&mut self) {
        self.in_gesture = false;
    }

    fn replace(&mut self, scene: AnyScene, draft: Draft) -> Version {
        (self.scene, self.text) = (scene, draft.text());
        self.revision += 1;
        Version { draft: std::mem::replace(&mut self.draft, draft), path: self.path.clone() }
    }

    fn remember(&mut self, version: Version) {
        if self.undos.len() == MOST_UNDOS {
            self.undos.remove(0);
        }
        self.undos.push(version);
        self.redos.clear();
    }

    pub fn can_undo(&self) -> bool {
        !self.undos.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redos.is_empty()
    }

    pub fn undo(&mut self) -> Result<(), String> {
        self.travel(|it| &mut it.undos, |it| &mut it.redos)
    }

    pub fn redo(&mut self) -> Result<(), String> {
        self.travel(|it| &mut it.redos, |it| &mut it.undos)
    }

    fn travel(
        &mut self,
        from: fn(&mut Self) -> &mut Vec<Version>,
        to: fn(&mut Self) -> &mut Vec<Version>,
    ) -> Result<(), String> {
        self.end_gesture();
        let Some(Version { draft, path }) = from(self).last() else { return Ok(()) };
        let (mut draft, path) = (draft.clone(), path.clone());
        draft.relocate(&path, &self.path);
        let left = self.replace(self.preview(&draft)?, draft);
        from(self).pop();
        to(self).push(left);
        Ok(())
    }

    pub fn save(&mut self, path: &Path) -> Result<(), String> {
        if ik_formats::is_rig_file(path) {
            return Err(format!(
                "{}: that is a rig's name: a scene's should end in .toml",
                path.display()
            ));
        }
        let mut draft = self.draft.clone();
        draft.relocate(&self.path, path);
        disk::write_whole(path, draft.text().as_bytes())?;
        (self.path, self.title) = (path.into(), file_name(path));
        (self.file_stamp, self.problem) = (Some(disk::stamp(path)), None);
        self.replace(self.preview(&draft)?, draft);
        self.kept.clone_from(&self.text);
        Ok(())
    }

    /// Loads the scene or its rig again if either has been written, and says whether it did. Edits
    /// that this replaces are one undo away.
    pub fn reload_if_changed(&mut self) -> bool {
        let stamps = (
            self.file_stamp.map(|_| disk::stamp(&self.path)),
            rig_file(&self.scene).and_then(disk::stamp),
        );
        if stamps == (self.file_stamp, self.rig_stamp) {
            return false;
        }
        let from_file =
            stamps.0.is_some() && (stamps.0 != self.file_stamp || self.problem.is_some());
        (self.file_stamp, self.rig_stamp) = stamps;
        let text = match from_file {
            true => ik_scene::read_scene(&self.path).map_err(|error| error.to_string()),
            false => Ok(self.text.clone()),
        };
        let loaded = text.and_then(|text| load(&text, &self.path));
        self.problem = loaded.as_ref().err().cloned();
        let Ok((scene, draft)) = loaded else { return false };
        self.rig_stamp = rig_file(&scene).and_then(disk::stamp);
        let before = self.replace(scene, draft);
        if before.draft.text() != self.text {
            self.remember(before);
        }
        if from_file {
            self.kept.clone_from(&self.text);
        }
        self.end_gesture();
        true
    }
}
