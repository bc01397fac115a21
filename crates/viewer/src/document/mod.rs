//! The open scene, with its history and its file.
//!
//! The text is the only truth. An edit changes the text, and the scene is read again from that, so
//! what is on screen is always what `ik solve` would give for the saved file.

pub mod chains;
pub mod draft;
pub mod drive;
pub mod guess;
pub mod holds;
pub mod limbs;
pub mod limits;
pub mod parameters;
pub mod replay;
pub mod watch;

use std::path::{Path, PathBuf};

use ik_scene::AnyScene;

pub use draft::{Draft, Place};
use watch::{Stamp, Watched};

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
    file: Option<Watched>,
    /// The rig that the files name, which may not have loaded, and its stamp when it last did.
    rig: Option<Watched>,
    loaded_rig: Stamp,
    /// What someone else has written to the file, or why it cannot be read, until that loads.
    incoming: Option<Result<String, String>>,
    /// Why the files as they now are cannot be loaded.
    problem: Option<String>,
    /// Whether a reload has replaced edits that were never saved.
    has_displaced_edits: bool,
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

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

/// So that saving cannot replace what a scene is made from.
pub fn check_scene_name(path: &Path) -> Result<(), String> {
    let taken =
        [(ik_formats::is_rig_file(path), "rig"), (ik_scene::is_recording(path), "recording")];
    let refusal = |(_, kind)| {
        Err(format!("{}: that is a {kind}'s name: a scene's should end in .toml", path.display()))
    };
    taken.into_iter().find(|it| it.0).map_or(Ok(()), refusal)
}

/// The scene comes first, since its errors are the better worded.
fn load(text: &str, path: &Path) -> Result<(AnyScene, Draft), String> {
    let scene = AnyScene::parse(text, path).map_err(|error| error.to_string())?;
    let mut draft = Draft::parse(text).map_err(|error| format!("{}: {error}", path.display()))?;
    replay::name_every_solve(&mut draft, &scene);
    Ok((scene, draft))
}

impl Document {
    /// `source` is a scene file, a rig file, a recording or a built-in's name.
    pub fn open(source: &Path) -> Result<Self, String> {
        let is_recording = ik_scene::is_recording(source);
        let (is_rig, watched) =
            (is_recording || ik_formats::is_rig_file(source), Watched::new(source));
        let is_scene_file = !is_rig && source.is_file();
        let path = if is_scene_file { source.into() } else { source.with_extension("toml") };
        let (scene, draft) = if is_rig {
            // The rig's own error, with no line of a scene that the user never wrote.
            let plain = |error| match is_recording {
                true => AnyScene::open(source).map_or_else(|own| own.to_string(), |_| error),
                false => ik_formats::Rig::<f32>::open(source)
                    .map_or_else(|own| own.to_string(), |_| error),
            };
            load(&Draft::of_rig(&file_name(source)).text(), &path).map_err(plain)?
        } else {
            load(&ik_scene::read_scene(source).map_err(|error| error.to_string())?, &path)?
        };
        let rig = scene.rig_file().map(Watched::new);
        Ok(Self {
            text: draft.text(),
            kept: draft.text(),
            title: file_name(source),
            file: is_scene_file.then_some(watched),
            loaded_rig: rig.as_ref().and_then(|rig| rig.stamp),
            rig,
            incoming: None,
            has_displaced_edits: false,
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
        Some((self.scene.rig_file()?, self.loaded_rig))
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

    pub fn has_displaced_edits(&self) -> bool {
        self.has_displaced_edits
    }

    /// Whether it has a file, and saving there would overwrite nothing that has not been loaded.
    pub fn owns_its_file(&self) -> bool {
        self.incoming.is_none() && self.file.as_ref().is_some_and(|file| !file.is_stale())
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

    /// Takes the present text as the one that was opened, with nothing to undo or to save.
    pub fn start_afresh(&mut self) {
        self.kept.clone_from(&self.text);
        (self.undos, self.redos, self.in_gesture) = (Vec::new(), Vec::new(), false);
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
        self.has_displaced_edits = false;
        to(self).push(left);
        Ok(())
    }

    pub fn save(&mut self, path: &Path) -> Result<(), String> {
        check_scene_name(path)?;
        let mut draft = self.draft.clone();
        draft.relocate(&self.path, path);
        ik_scene_file::write_whole(path, |out| out.write_all(draft.text().as_bytes()))
            .map_err(|error| error.to_string())?;
        (self.path, self.title) = (path.into(), file_name(path));
        (self.file, self.incoming, self.problem) = (Some(Watched::new(path)), None, None);
        self.has_displaced_edits = false;
        self.replace(self.preview(&draft)?, draft);
        self.kept.clone_from(&self.text);
        Ok(())
    }

    /// Loads the scene or its rig again if either has been written, and says whether it did. Edits
    /// that this replaces are one undo away.
    pub fn reload_if_changed(&mut self) -> bool {
        let mut changed = self.rig.as_mut().is_some_and(Watched::refresh);
        if self.file.as_mut().is_some_and(Watched::refresh) {
            let text = ik_scene::read_scene(&self.path).map_err(|error| error.to_string());
            let is_known = text
                .as_ref()
                .is_ok_and(|text| Draft::parse(text).is_ok_and(|it| it.text() == self.kept));
            changed |= !is_known || self.incoming.is_some();
            self.incoming = (!is_known).then_some(text);
        }
        if !changed {
            return false;
        }
        let text = self.incoming.clone().unwrap_or(Ok(self.text.clone()));
        if let Some(draft) = text.as_ref().ok().and_then(|text| Draft::parse(text).ok()) {
            self.rig =
                draft.rig_file().map(|rig| Watched::new(self.path.with_file_name("").join(rig)));
        }
        let loaded = text.and_then(|text| load(&text, &self.path));
        self.problem = loaded.as_ref().err().cloned();
        let Ok((scene, draft)) = loaded else { return false };
        self.loaded_rig = self.rig.as_ref().and_then(|rig| rig.stamp);
        let (was_edited, before) = (self.is_edited(), self.replace(scene, draft));
        if before.draft.text() != self.text {
            self.has_displaced_edits |= was_edited;
            self.remember(before);
        }
        if self.incoming.take().is_some() {
            self.kept.clone_from(&self.text);
        }
        self.end_gesture();
        true
    }
}
