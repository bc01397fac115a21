//! Stores a scene's solved motion.

use std::{fmt, io, path::Path};

use ik::{Pose, Real, smooth::Smooth};
use ik_anim::Baker;
use ik_formats::Glb;

use crate::{Scene, place_roots, write_whole};

/// As many as a file can hold and still be read back.
const MOST_KEYS: usize = 20_000_000;
/// A longer gap in a recording is a pause.
const MOST_KEYS_IN_A_FRAME: f64 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Glb,
    Bvh,
}

/// Why a scene was not baked or retargeted. Its text names the file and the cause.
#[derive(Debug)]
#[non_exhaustive]
pub enum BakeError {
    /// The scene, its rig or the output's name does not allow it.
    Input(String),
    /// The output could not be written.
    Output(io::Error),
}

impl fmt::Display for BakeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(why) => why.fmt(f),
            Self::Output(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for BakeError {}

impl<T: Real> Scene<T> {
    /// Plays every frame, and writes the solved motion to a `.glb` or `.bvh` file, whole or not at all.
    /// A GLB keeps what the rig's file has, and gains one clip of this `name`, from time 0.
    ///
    /// `progress` is told the share that is done, from 0 to 1. The result lists what could not be kept.
    ///
    /// # Errors
    /// If `output` has another extension or is the rig's own file, if the motion has over 20 million
    /// keys, or if a file cannot be read or written.
    #[doc(hidden)]
    pub fn bake(
        &self,
        name: &str,
        output: &Path,
        mut progress: impl FnMut(f64),
    ) -> Result<Vec<String>, BakeError> {
        let refusal = |why: &str| BakeError::Input(format!("{}: {why}", output.display()));
        let format = match output.extension().map(|it| it.to_ascii_lowercase()) {
            Some(extension) if extension == "glb" => Format::Glb,
            Some(extension) if extension == "bvh" => Format::Bvh,
            _ => return Err(refusal("the output's name should end in .glb or .bvh")),
        };
        let source = self.rig_file.as_ref().map(|file| &file.path);
        if source
            .and_then(|it| it.canonicalize().ok())
            .is_some_and(|source| output.canonicalize().is_ok_and(|it| it == source))
        {
            return Err(refusal("this is the scene's own rig: give the output another name"));
        }
        let glb = match (format, source.filter(|_| self.reel().is_none())) {
            (Format::Bvh, _) => None,
            (Format::Glb, Some(source)) => {
                Some(Glb::open(source).map_err(|error| BakeError::Input(error.to_string()))?)
            }
            (Format::Glb, None) => Some(Glb::new(self.skeleton())),
        };

        // Text takes longer to write than a pose does to solve.
        let solving = if format == Format::Glb { 0.9 } else { 0.4 };
        let (mut baker, mut player) =
            (Baker::new(&self.skeleton().rest_pose(), self.fps()), self.player());
        // A recording's frames may be uneven, and a clip's keys are not. This counts keys since the last.
        let (mut last, mut due) = (None::<(f64, Pose<T>)>, 0.0);
        while let Some(frame) = player.advance() {
            let mut pose = frame.solved().clone();
            place_roots(self.skeleton(), &mut pose, frame.placements()[1]);
            let (then, before) =
                last.replace((frame.time(), pose.clone())).unwrap_or((f64::NAN, pose.clone()));
            let step = if self.reel().is_none() || then.is_nan() {
                1.0
            } else {
                ((frame.time() - then) * self.fps()).clamp(0.0, MOST_KEYS_IN_A_FRAME)
            };
            due += step;
            while due > 1.0 - 1e-3 {
                due -= 1.0;
                let share = T::of(1.0 - due / step);
                match due < 1e-3 {
                    true => baker.push(&pose),
                    false => baker.push(
                        &before
                            .iter()
                            .zip(pose.iter())
                            .map(|(from, &to)| from.toward(to, share))
                            .collect::<Pose<T>>(),
                    ),
                }
                baker.set_morphs(frame.morphs().iter().copied().enumerate());
            }
            if baker.key_count() > MOST_KEYS {
                return Err(refusal(
                    "the motion passes the limit of 20 million keys: lower `seconds` or `fps` in [play]",
                ));
            }
            progress(solving * frame.index() as f64 / self.frame_count() as f64);
        }
        let clip = baker.finish(name);
        let written = match glb {
            Some(mut glb) => {
                glb.add_clip(&clip);
                write_whole(output, |out| glb.write(out)).map(|()| glb.warnings().to_vec())
            }
            None => {
                let progress = |share: f64| progress(solving + share * (1.0 - solving));
                write_whole(output, |out| {
                    ik_formats::write_bvh(self.skeleton(), &clip, self.fps(), out, progress)
                })
                .map(|()| Vec::new())
            }
        };
        written.map_err(BakeError::Output)
    }
}
