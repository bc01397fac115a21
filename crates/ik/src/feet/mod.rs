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
mod animated;
mod arch;
mod bend;
mod correction;
mod crowd;
mod detour;
pub(crate) mod foot;
mod foothold;
mod footprint;
mod forecast;
mod frame;
pub(crate) mod gait;
mod heel;
mod legs;
mod motion;
mod pelvis;
pub(crate) mod planter;
mod posing;
mod reach;
mod reflex;
mod report;
mod scan;
mod smoother;
pub(crate) mod space;
pub(crate) mod state;
mod stride;
mod troop;

pub use crowd::Crowd;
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

#[cfg_attr(not(debug_assertions), inline(always))]
fn level<L: Lane>(vector: Vec3<L>) -> Vec3<L> {
    Vec3 { y: vector.y.like(0.0), ..vector }
}

/// The part of a turn that is about [`UP`].
#[cfg_attr(not(debug_assertions), inline(always))]
fn yaw_of<L: Lane>(turn: Quat<L>) -> HalfAngle<L> {
    HalfAngle { cos: turn.w + turn.w.like(1e-12), sin: turn.v.y }.unit().shortest()
}

/// The angle of that.
#[cfg_attr(not(debug_assertions), inline(always))]
fn twist_of<L: Lane>(turn: Quat<L>) -> L {
    let (zero, is_none) = (turn.w.like(0.0), turn.v.y.unsigned().below(turn.w.like(1e-6)));
    if L::any(!is_none) { L::select(is_none, zero, yaw_of(turn).approx_angle()) } else { zero }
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
#[cfg_attr(not(debug_assertions), inline(always))]
fn ramp<L: Lane>(x: L, width: f64) -> L {
    let (zero, end) = (x.like(0.0), x.like(width));
    let rounded = x.within(zero, end);
    rounded * rounded * x.like(0.5 / width) + (x - end).at_least(zero)
}
