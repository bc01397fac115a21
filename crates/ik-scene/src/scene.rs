//! A scene that has been read and checked.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use ik::{Body, Pose, Real, Skeleton, TwistBones};
use ik_formats::Rig;

use crate::{
    Climb, Error, Player, Solve, Walk, build,
    file::File,
    names::{Names, choose},
    read_scene,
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
    pub(crate) walk: Option<Arc<Walk<T>>>,
    pub(crate) climb: Option<Arc<Climb<T>>>,
    pub(crate) solves: Vec<Solve<T>>,
    pub(crate) twist_bones: Vec<TwistBones<T>>,
}

/// A rig as it was read, without the scene's limits.
#[derive(Debug)]
pub(crate) struct RigFile<T: Real> {
    pub path: PathBuf,
    pub rig: Rig<T>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Playback {
    pub clip: Option<usize>,
    /// The clip's time at frame 0.
    pub start: f64,
    pub looped: bool,
    pub frames: usize,
    pub fps: f64,
    pub warm: bool,
}

impl Playback {
    pub const STILL: Self =
        Self { clip: None, start: 0.0, looped: false, frames: 1, fps: 60.0, warm: false };
}

/// A rig at rest, with nothing to solve.
impl<T: Real> From<Rig<T>> for Scene<T> {
    fn from(rig: Rig<T>) -> Self {
        Self {
            joint_names: Arc::new(build::joint_names(&rig.skeleton)),
            pose: rig.skeleton.rest_pose(),
            playback: Playback::STILL,
            walk: None,
            climb: None,
            solves: Vec::new(),
            twist_bones: Vec::new(),
            rig_file: None,
            rig,
        }
    }
}

impl AnyScene {
    /// Opens a scene file or, if there is no such file, the [built-in](crate::builtin_scenes) scene
    /// of that name.
    ///
    /// # Errors
    /// If the scene or its rig cannot be read, or asks for something that makes no sense.
    pub fn open(source: impl AsRef<Path>) -> Result<Self, Error> {
        Self::parse(&read_scene(&source)?, source)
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
            Self::F32(scene) => Some(&scene.rig_file.as_ref()?.path),
            Self::F64(scene) => Some(&scene.rig_file.as_ref()?.path),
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
            match file.precision.as_ref().map(wide).transpose()? {
                Some(true) => build::scene(&file, folder, wide_rig).map(Self::F64),
                _ => build::scene(&file, folder, narrow_rig).map(Self::F32),
            }
        };
        read().map_err(|problem| problem.in_file(&path.to_string_lossy(), text))
    }
}

impl<T: Real> Scene<T> {
    /// The rig, with the scene's limits on its skeleton.
    pub fn rig(&self) -> &Rig<T> {
        &self.rig
    }

    /// Parents come before children, and names are unique.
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

    /// What its `[feet]` table sets up, if it has one. That runs before the solves.
    pub fn walk(&self) -> Option<&Walk<T>> {
        self.walk.as_deref()
    }

    /// What its `[climb]` table sets up, if it has one. That too runs before the solves.
    pub fn climb(&self) -> Option<&Climb<T>> {
        self.climb.as_deref()
    }

    /// In the order that they run.
    pub fn solves(&self) -> &[Solve<T>] {
        &self.solves
    }

    /// How many frames a [`Player`] gives.
    pub fn frame_count(&self) -> usize {
        self.playback.frames
    }

    /// Frames in a second.
    pub fn fps(&self) -> f64 {
        self.playback.fps
    }

    /// The index of the rig's clip that gives the input pose, if one does.
    pub fn clip(&self) -> Option<usize> {
        self.playback.clip
    }

    /// The index of the rig's clip that the scene would mean by this name.
    ///
    /// # Errors
    /// Words for why there is none, with the nearest names.
    pub fn find_clip(&self, name: &str) -> Result<usize, String> {
        build::clip_names(&self.rig).search(name)
    }

    /// A player at the start of the scene.
    pub fn player(&self) -> Player<T> {
        Player::new(Arc::new(self.clone()))
    }
}
