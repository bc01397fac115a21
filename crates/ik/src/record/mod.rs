//! Records a game's IK, to be solved again by `ik replay` and taken apart in `ik-viewer`.
//! `docs/recording.md` is the manual.
//!
//! ```
//! use ik::{*, record::Recorder};
//! # let bone = Transform::from_translation([0.0, -0.4, 0.0]);
//! # let skeleton = Skeleton::new((0..3_usize).map(|i| Joint::new("", i.checked_sub(1), bone)))?;
//! # let mut leg = TwoBone::new(&skeleton, 0, 1, 2)?;
//!
//! let recorder = Recorder::ring(5.0, 8 << 20); // the last 5 seconds, in at most 8 MiB
//! let mut hero = recorder.character("hero", &skeleton);
//!
//! for frame in 0..600 {
//!     let mut pose = skeleton.rest_pose(); // the animated pose
//!     let mut pose = hero.record(&mut pose, f64::from(frame) / 60.0);
//!     leg.solve(&mut pose, Goal::at([0.0, -1.5, 0.0])); // as it was
//! }
//!
//! assert!(recorder.take_miss());
//! let mut file = Vec::new(); // or a `File`
//! recorder.save(&mut file)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod body;
mod calls;
mod character;
pub mod format;
mod frame;
mod gait;
mod origin;
mod recorder;
mod ring;
mod stream;

pub use character::{Character, RecordedPose};
pub use recorder::Recorder;

pub use crate::rig::tap::Tap;
