//! A scene that has been read and checked.

use std::{fs, path::Path};

use ik::{Pose, Real, Skeleton, TwistBones};
use ik_formats::Rig;

use crate::{
    Error, Player, Solve, build, builtin,
    error::Problem,
    file::File,
    names::{Names, choose},
};

const MOST_BYTES: u64 = 32 << 20;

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
    /// The input pose, before the clip.
    pub(crate) pose: Pose<T>,
    pub(crate) playback: Playback,
    pub(crate) solves: Vec<Solve<T>>,
    pub(crate) twist_bones: Vec<TwistBones<T>>,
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

impl AnyScene {
    /// Opens a scene file or, if there is no such file, the [built-in](crate::builtin_scenes) scene
    /// of that name.
    ///
    /// # Errors
    /// If the scene or its rig cannot be read, or asks for something that makes no sense.
    pub fn open(source: impl AsRef<Path>) -> Result<Self, Error> {
        let path = source.as_ref();
        let name = path.to_string_lossy();
        let refusal = |message: String| Problem::whole(message).in_file(&name, "");
        if !path.is_file() {
            let builtins = Names::new("built-in scene", builtin::builtin_scenes());
            return match builtins.search(&name) {
                Ok(index) => Self::parse(builtin::SCENES[index].1, path),
                Err(_) if path.exists() => Err(refusal("this is not a regular file".into())),
                Err(_) if path.extension().is_some() => {
                    Err(refusal("there is no such file".into()))
                }
                Err(why) => Err(refusal(format!("there is no such file, and {why}"))),
            };
        }
        if ik_formats::is_rig_file(path) {
            let hint = format!("[rig] file = {:?}", path.file_name().unwrap_or_default());
            return Err(refusal(format!(
                "this is a rig, not a scene: name it in a scene file, as {hint}"
            )));
        }
        let unreadable = |error| refusal(format!("cannot be read: {error}"));
        let size = fs::metadata(path).map_err(unreadable)?.len();
        if size > MOST_BYTES {
            return Err(refusal(format!("the file has {size} bytes, and the limit is 32 MiB")));
        }
        let bytes = fs::read(path).map_err(unreadable)?;
        let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
        if let (true, Some(at)) = (damaged, text.find(char::REPLACEMENT_CHARACTER)) {
            let message = "this is not UTF-8: save the file as UTF-8".into();
            return Err(Problem { span: Some(at..at), message }.in_file(&name, &text));
        }
        Self::parse(&text, path)
    }

    /// Reads a scene from its text. `path` names it in errors, and a rig file is found beside it.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = path.as_ref().parent().unwrap_or(Path::new(""));
        let read = || {
            let file = File::parse(text)?;
            let wide = |word| choose("precision", word, &[("f32", false), ("f64", true)]);
            match file.precision.as_ref().map(wide).transpose()? {
                Some(true) => build::scene(&file, folder).map(Self::F64),
                _ => build::scene(&file, folder).map(Self::F32),
            }
        };
        read().map_err(|problem| problem.in_file(&path.as_ref().to_string_lossy(), text))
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

    /// In the order that they run.
    pub fn solves(&self) -> &[Solve<T>] {
        &self.solves
    }

    /// How many frames a [`Player`] gives.
    pub fn frame_count(&self) -> usize {
        self.playback.frames
    }

    /// A player at the start of the scene.
    pub fn player(&self) -> Player<'_, T> {
        Player::new(self)
    }
}
