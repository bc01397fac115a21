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
//!
//! # Method
//!
//! The planter follows one rule, which is to do no harm. Its output is the animation plus corrections that are
//! bounded and smooth. It plans ahead, but a plan only steers those corrections, so a wrong plan cannot throw a foot.
//!
//! 1. **Input.** Read the legs from the pose (`animated`), measure how the character moves (`travel`), and predict
//!    where it is going (`forecast`), short of any wall or drop (`barriers`).
//! 2. **Steps.** Learn when each foot lifts and lands, from the gait or from the pose alone (`steps`), or make that up
//!    (`generator`). Lift or land a foot early if a lock is strained (`foot::contact`).
//! 3. **Footholds.** Probe the way to the next landing (`swing::survey`), choose where the sole lies best
//!    (`swing::foothold`), and plan an arch that clears the ground (`swing::arch`).
//! 4. **Corrections.** Lock each planted foot and steer each swinging one (`foot::correction`), within bounds
//!    (`foot::bounds`). Probe under each sole (`foot::support`), and keep it above what those probes saw (`foot::guard`).
//! 5. **Pelvis.** Plan the gentlest path from which every leg can reach (`pelvis`).
//! 6. **Pose.** Move the body, and solve the legs within their limits (`posing`).
//!
//! `frame` runs these in order. Foot locking follows Kovar, Schreiner and Gleicher 2002, and the prediction of
//! footholds from a clip's analysis follows Johansen 2009.

// Everything inside is in upright space. That is model space, rotated so that Y is up and Z is forward, and scaled so
// that a leg is 1 long. Times are in seconds, and angles are in radians.

mod animated;
mod barriers;
mod channel;
mod cling;
mod crowd;
pub(crate) mod foot;
mod forecast;
mod frame;
pub(crate) mod gait;
pub(crate) mod generator;
mod geometry;
mod legs;
mod lock;
mod motion;
mod pelvis;
pub(crate) mod planter;
mod posing;
mod probes;
mod report;
mod settings;
pub(crate) mod space;
mod spline;
mod stance;
pub(crate) mod state;
mod steps;
mod swing;
mod travel;

pub use cling::Cling;
pub use crowd::Crowd;
pub use gait::Gait;
pub use lock::lock_offsets;
pub use motion::{Motion, PathPoint};
pub use planter::Planter;
pub use report::{FootReport, Footstep, Trouble};
pub use settings::PlanterSettings;
pub use stance::standing;
pub use state::PlanterState;
