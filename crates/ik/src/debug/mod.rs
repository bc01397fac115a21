//! Skeletons, limits and goals as plain lines, for any renderer.
//!
//! ```
//! use ik::{debug::Drawing, *};
//! # let bone = Transform::from_translation([0.0, 1.0, 0.0]);
//! # let skeleton = Skeleton::new((0..3_usize).map(|i| Joint::new("", i.checked_sub(1), bone)))?;
//! # let mut pose = skeleton.rest_pose();
//! # fn draw_line(_: [f32; 3], _: [f32; 3], _: [u8; 3]) {}
//! let mut drawing = Drawing::new(0.03); // once
//!
//! let target = [2.0, 3.0, 0.0];
//! let report = TwoBone::new(&skeleton, 0, 1, 2)?.solve(&mut pose, Goal::at(target));
//! drawing.clear();
//! drawing.bones(&skeleton, &pose);
//! drawing.limits(&skeleton, &pose, [0, 1]);
//! drawing.goal(skeleton.model_transform(&pose, 2).position(), target, report.reached());
//! for line in drawing.lines() {
//!     draw_line(line.from.into(), line.to.into(), line.kind.colour());
//! }
//! # Ok::<(), Error>(())
//! ```
//!
//! Everything is in model space. Each state has a shape of its own, so a drawing reads in one
//! colour too. Once its lists have grown, a [`Drawing`] does not allocate.

mod bones;
mod drawing;
mod goals;
mod kind;
mod limits;
mod reasons;
mod standing;

pub use drawing::{Drawing, Face, Line};
pub use kind::Kind;
pub use reasons::{BodyStep, Bound, Candidate, Verdict};
pub use standing::Standing;
