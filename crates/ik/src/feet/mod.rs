//! Puts the feet of a walk that was made on level ground onto slopes, stairs, rubble and platforms.
//!
//! A [`Planter`] belongs to one character. A [`Gait`] is what it needs to know of one clip to look
//! ahead, and is shared. `docs/feet.md` shows a game loop.
//!
//! ```
//! use ik::{*, feet::*, ground::HeightFunction};
//! # let joint = |parent, at: [f32; 3]| Joint::new("", parent, Transform::from_translation(at));
//! # let leg = |x, first| [(0, [x, 0.0, 0.0]), (first, [0.0, -0.42, 0.02]), (first + 1, [0.0, -0.4, -0.02]), (first + 2, [0.0, -0.06, 0.15])];
//! # let legs = [leg(0.1, 1), leg(-0.1, 5)].concat().into_iter().map(|(parent, at)| joint(Some(parent), at));
//! # let skeleton = Skeleton::new([joint(None, [0.0, 0.9, 0.0])].into_iter().chain(legs))?;
//! # let idle = |_: f32, _: &mut Pose| {};
//! let body = Body::detect(&skeleton, &skeleton.rest_pose(), &BodyHints::new())?;
//! let mut planter = Planter::new(&skeleton, &body)?;
//! let gait = Gait::new(&planter, 1.0, idle)?;
//! let mut kerb = HeightFunction::new([0.0, 1.0, 0.0], |at| if at.x > 0.0 { 0.15 } else { 0.0 });
//!
//! let mut pose = skeleton.rest_pose(); // each frame: the animated pose
//! planter.update(&mut pose, Motion::new(Placement::default(), 1.0 / 60.0).gait(&gait, 0.0), &mut kerb);
//!
//! let left_ankle = skeleton.model_transform(&pose, body.legs()[0].end()).position();
//! assert!((left_ankle.y - (0.15 + 0.08)).abs() < 1e-3);
//! # Ok::<(), Error>(())
//! ```

// Everything inside is in upright space: model space, turned so that Y is up and Z is forward, and
// scaled so that a leg is 1 long. Times are in seconds, and angles in radians.

mod ahead;
mod arch;
mod correction;
mod detour;
mod foot;
mod foothold;
mod footprint;
mod forecast;
mod frame;
mod gait;
mod heel;
mod legs;
mod motion;
mod pelvis;
mod planter;
mod posing;
mod reach;
#[cfg(feature = "record")]
mod record;
mod reflex;
mod report;
mod scan;
mod smoother;
mod space;
mod state;
mod stride;

pub use gait::Gait;
pub use motion::Motion;
pub use planter::Planter;
pub use report::{FootReport, Footstep, Trouble};
pub use state::PlanterState;

use crate::math::{HalfAngle, Lane, Quat, Vec3};

type Vector = Vec3<f32>;
type Turn = Quat<f32>;

const UP: Vector = Vec3 { x: 0.0, y: 1.0, z: 0.0 };
const FORWARD: Vector = Vec3 { x: 0.0, y: 0.0, z: 1.0 };

#[inline]
fn level(vector: Vector) -> Vector {
    Vec3 { y: 0.0, ..vector }
}

/// The part of a turn that is about [`UP`].
#[inline]
fn yaw_of(turn: Turn) -> HalfAngle<f32> {
    HalfAngle { cos: turn.w + 1e-12, sin: turn.v.y }.unit().short()
}

/// The angle of that.
#[inline]
fn twist_of(turn: Turn) -> f32 {
    if turn.v.y.abs() < 1e-6 { 0.0 } else { yaw_of(turn).turn() }
}

/// The turn that lays level ground on a gradient.
#[inline]
fn tilt_onto(gradient: Vector) -> Turn {
    let steepness = (1.0 + gradient.length_squared()).square_root();
    Quat::new(-gradient.z, 0.0, gradient.x, 1.0 + steepness).unit()
}

/// The share of the way that a filter with this time constant goes in `dt`.
#[inline]
fn easing(dt: f32, time_constant: f32) -> f32 {
    dt / (dt + time_constant)
}

/// `max(x, 0)`, rounded off between 0 and `width`, and so `width / 2` lower beyond.
#[inline]
fn ramp(x: f32, width: f32) -> f32 {
    let rounded = x.within(0.0, width);
    rounded * rounded * (0.5 / width) + (x - width).at_least(0.0)
}
