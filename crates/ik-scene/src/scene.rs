//! A scene that has been read and checked.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use ik::{Body, Pose, Real, Skeleton, TwistBones};
use ik_formats::Rig;
use ik_scene_file::{Names, Problem, choose, tables::File, write_name};

use crate::{
    Blending, Climb, Error, Player, Recording, Solve, Walk, build, character::Directions,
    inputs::Inputs, is_recording, read_scene, recording::CharacterTrack,
};

/// A scene in the precision that its file asks for.
#[derive(Clone, Debug)]
pub enum AnyScene {
    /// `precision = "f32"`, the default.
    F32(Scene<f32>),
    /// `precision = "f64"`.
    F64(Scene<f64>),
}

/// A rig, its input pose, and what to solve on it. Its model space is the file's world space.
#[derive(Clone, Debug)]
pub struct Scene<T: Real = f32> {
    pub(crate) rig: Rig<T>,
    pub(crate) rig_file: Option<Arc<RigFile<T>>>,
    pub(crate) joint_names: Arc<Names>,
    /// The input pose, before the clip.
    pub(crate) pose: Pose<T>,
    pub(crate) playback: Playback,
    pub(crate) blending: Option<Arc<Blending<T>>>,
    /// The weights that the scene holds still, each with its morph's index.
    pub(crate) held_morphs: Vec<(usize, f32)>,
    pub(crate) walk: Option<Arc<Walk<T>>>,
    pub(crate) climb: Option<Arc<Climb<T>>>,
    pub(crate) directions: Option<Arc<Directions<T>>>,
    pub(crate) solves: Vec<Solve<T>>,
    pub(crate) twist_bones: Vec<TwistBones<T>>,
    pub(crate) is_changed: bool,
    pub(crate) inputs: Inputs,
}

/// A rig as it was read, without the scene's limits.
#[derive(Debug)]
pub(crate) struct RigFile<T: Real> {
    pub path: PathBuf,
    pub rig: Rig<T>,
    /// The character's track, if the file is a recording.
    pub track: Option<CharacterTrack<T>>,
}

impl<T: Real> RigFile<T> {
    /// A character of a recording, which may be the `known` one. With no recording, that is kept.
    fn of(
        recording: Option<(Arc<Recording>, usize)>,
        known: Option<Arc<Self>>,
    ) -> Result<Option<Arc<Self>>, Problem> {
        let Some((recording, index)) = recording else { return Ok(known) };
        let is_it = |track: &CharacterTrack<T>| {
            Arc::ptr_eq(&track.recording, &recording) && track.index == index
        };
        match known.filter(|known| known.track.as_ref().is_some_and(is_it)) {
            None => Ok(Some(build::replay::open(recording, index)?.into())),
            known => Ok(known),
        }
    }
}

/// Which frames a scene plays, and from which clip.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Playback {
    /// The index of the rig's clip that gives the input pose, if one does.
    pub clip: Option<usize>,
    /// The clip's time at frame 0.
    pub start: f64,
    /// Whether the clip starts again at its end.
    pub looped: bool,
    /// How many frames there are.
    pub frames: usize,
    /// How many frames there are in a second.
    pub fps: f64,
    /// Whether each frame's solves start from the last result.
    pub warm: bool,
    /// Whether its solves are [tracked](ik::Tracker) from frame to frame. They are unless the file gives `warm`.
    pub is_tracked: bool,
}

impl Playback {
    /// No `[play]` table may go past the frame with this index.
    pub const LAST_FRAME: usize = 1_000_000;

    pub(crate) const STILL: Self = Self {
        clip: None,
        start: 0.0,
        looped: false,
        frames: 1,
        fps: 60.0,
        warm: false,
        is_tracked: true,
    };
}

/// A rig at rest, with nothing to solve.
impl<T: Real> From<Rig<T>> for Scene<T> {
    fn from(rig: Rig<T>) -> Self {
        Self {
            joint_names: Arc::new(build::joint_names(&rig.skeleton).with_links(&rig.links)),
            pose: rig.skeleton.rest_pose(),
            playback: Playback::STILL,
            blending: None,
            held_morphs: Vec::new(),
            walk: None,
            climb: None,
            directions: None,
            solves: Vec::new(),
            twist_bones: Vec::new(),
            is_changed: false,
            inputs: Inputs::default(),
            rig_file: None,
            rig,
        }
    }
}

impl AnyScene {
    /// Opens a scene file, the first character of a recording or, if there is no such file, the [built-in](crate::builtin_scenes) scene
    /// of that name.
    ///
    /// # Errors
    /// If the scene or its rig cannot be read, or asks for something that makes no sense.
    pub fn open(source: impl AsRef<Path>) -> Result<Self, Error> {
        match is_recording(source.as_ref()) {
            true => Self::replay(&Recording::open(source)?.into(), 0),
            false => Self::parse(&read_scene(&source)?, source),
        }
    }

    /// Plays the [character](Recording::characters) with this index as it was recorded.
    ///
    /// # Errors
    /// If there is no such character, or its skeleton or solvers make no sense.
    pub fn replay(recording: &Arc<Recording>, character: usize) -> Result<Self, Error> {
        let (path, name) = (recording.path(), recording.characters().nth(character));
        let file = write_name(&path.file_name().unwrap_or_default().to_string_lossy());
        let text = format!("[rig]\nfile = {file}\n");
        let read = || {
            let file = File::parse(&text)?;
            name.ok_or(Problem::whole("there is no such character"))?;
            let track = Some((recording.clone(), character));
            match recording.characters[character].is_f64 {
                true => build::scene(&file, path, RigFile::of(track, None)?).map(Self::F64),
                false => build::scene(&file, path, RigFile::of(track, None)?).map(Self::F32),
            }
        };
        read().map_err(|problem: Problem| Error::of_file(path, problem.message))
    }

    /// The recording that it plays, if it does.
    pub fn recording(&self) -> Option<&Arc<Recording>> {
        match self {
            Self::F32(scene) => Some(scene.recording()?.0),
            Self::F64(scene) => Some(scene.recording()?.0),
        }
    }

    /// Reads a scene from its text. `path` names it in errors, and a rig file is found beside it.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::build(text, path.as_ref(), None)
    }

    /// As [`parse`](Self::parse), for an edited text: a rig file that this scene has read is not
    /// read again.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn reparse(&self, text: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::build(text, path.as_ref(), Some(self))
    }

    /// The file that the rig came from, unless it is built in or written in the scene.
    pub fn rig_file(&self) -> Option<&Path> {
        match self {
            Self::F32(scene) => scene.rig_file(),
            Self::F64(scene) => scene.rig_file(),
        }
    }

    /// As [`Scene::check_output`].
    ///
    /// # Errors
    /// Likewise.
    pub fn check_output(&self, output: &Path) -> Result<(), String> {
        match self {
            Self::F32(scene) => scene.check_output(output),
            Self::F64(scene) => scene.check_output(output),
        }
    }

    /// The index of the joint that the scene would mean by this name, whatever its letter case.
    pub fn find_joint(&self, name: &str) -> Option<usize> {
        let (Self::F32(Scene { joint_names, .. }) | Self::F64(Scene { joint_names, .. })) = self;
        joint_names.search(name).ok()
    }

    fn build(text: &str, path: &Path, earlier: Option<&Self>) -> Result<Self, Error> {
        let folder = path.parent().unwrap_or(Path::new(""));
        let (narrow_rig, wide_rig) = match earlier {
            Some(Self::F32(scene)) => (scene.rig_file.clone(), None),
            Some(Self::F64(scene)) => (None, scene.rig_file.clone()),
            None => (None, None),
        };
        let read = || {
            let file = File::parse(text)?;
            let wide = |word| choose("precision", word, &[("f32", false), ("f64", true)]);
            let asked = file.precision.as_ref().map(wide).transpose()?;
            let recording = build::replay::find(&file, folder, earlier.and_then(Self::recording))?;
            let recorded = recording.as_ref().map(|(it, index)| it.characters[*index].is_f64);
            if let Some(word) =
                file.precision.as_ref().filter(|_| recorded.is_some() && recorded != asked)
            {
                return Err(Problem::at(word, "the recording is in the other precision"));
            }
            match recorded.or(asked) {
                Some(true) => {
                    build::scene(&file, path, RigFile::of(recording, wide_rig)?).map(Self::F64)
                }
                _ => build::scene(&file, path, RigFile::of(recording, narrow_rig)?).map(Self::F32),
            }
        };
        read().map_err(|problem| problem.in_file(&path.to_string_lossy(), text))
    }
}

impl<T: Real> Scene<T> {
    /// A rig file at rest, with nothing to solve.
    ///
    /// # Errors
    /// As for [`Rig::open`].
    pub fn of_rig(path: impl AsRef<Path>) -> Result<Self, ik_formats::Error> {
        let rig = Rig::open(&path)?;
        let file = RigFile { path: path.as_ref().into(), rig: rig.clone(), track: None };
        Ok(Self { rig_file: Some(file.into()), ..rig.into() })
    }

    /// The rig, with the scene's limits on its skeleton.
    pub fn rig(&self) -> &Rig<T> {
        &self.rig
    }

    /// Names are unique. Parents come before children, except in a recording, which keeps the game's order.
    pub fn skeleton(&self) -> &Skeleton<T> {
        &self.rig.skeleton
    }

    /// Detects the rig's body, with what the scene's `[body]` table says of it.
    ///
    /// # Panics
    /// If the scene was made from a rig whose hints do not fit its skeleton.
    pub fn body(&self) -> Body<T> {
        self.rig.body().expect("hints are checked as they are read")
    }

    /// What its `[[layer]]` tables set up, if it has any. That gives the input pose.
    pub fn blending(&self) -> Option<&Blending<T>> {
        self.blending.as_deref()
    }

    /// What its `[feet]` table sets up, if it has one. That runs before the solves.
    pub fn walk(&self) -> Option<&Walk<T>> {
        self.walk.as_deref()
    }

    /// What its `[climb]` table sets up, if it has one. That too runs before the solves.
    pub fn climb(&self) -> Option<&Climb<T>> {
        self.climb.as_deref()
    }

    /// Whether it has a `[[look_at]]`, an `[[aim]]` or a `[[hand]]`. Those run after the feet, and before the solves.
    pub fn has_parts(&self) -> bool {
        self.directions.as_ref().is_some_and(|it| !it.cues.is_empty())
    }

    /// Its solves, in the order that they run.
    pub fn solves(&self) -> &[Solve<T>] {
        &self.solves
    }

    /// How many frames a [`Player`] gives.
    pub fn frame_count(&self) -> usize {
        self.playback.frames
    }

    /// The recording that it plays, and the index of its character.
    pub fn recording(&self) -> Option<(&Arc<Recording>, usize)> {
        self.track().map(|track| (&track.recording, track.index))
    }

    /// Whether it plays a recording with a goal, a limit or a setting changed.
    pub fn changes_recording(&self) -> bool {
        self.is_changed
    }

    pub(crate) fn track(&self) -> Option<&CharacterTrack<T>> {
        self.rig_file.as_ref()?.track.as_ref()
    }

    /// The [time](crate::Frame::time) of the frame with this index, or of the last.
    pub fn time_of(&self, frame: usize) -> f64 {
        let frame = frame.min(self.playback.frames - 1);
        self.track()
            .map_or(frame as f64 / self.playback.fps, |track| track.character().frames[frame].1)
    }

    /// Frames in a second. A recording's may vary, and this is their median.
    pub fn fps(&self) -> f64 {
        self.playback.fps
    }

    /// Which frames it plays, and from which clip.
    pub fn playback(&self) -> &Playback {
        &self.playback
    }

    /// The input pose before any clip: the rest pose, with what the file sets.
    pub fn base_pose(&self) -> &Pose<T> {
        &self.pose
    }

    /// The names by which a scene file can refer to its joints.
    pub fn joint_names(&self) -> &Names {
        &self.joint_names
    }

    /// The file that the rig came from, unless it is built in or written in the scene.
    pub fn rig_file(&self) -> Option<&Path> {
        Some(&self.rig_file.as_ref()?.path)
    }

    /// A player at the start of the scene.
    pub fn player(&self) -> Player<T> {
        Player::new(Arc::new(self.clone()))
    }
}
