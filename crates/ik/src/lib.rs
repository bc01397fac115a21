//! Inverse kinematics for games: fast, right on real rigs, and able to say why a goal was missed.
//!
//! Build a [`Skeleton`] once, a solver for each limb once, and solve:
//!
//! ```
//! use ik::{Goal, Joint, Limit, Skeleton, Transform, TwoBone};
//!
//! let down = |length: f32| Transform::from_translation([0.0, -length, 0.0]);
//! let hinge = Limit::hinge([1.0, 0.0, 0.0], 0.0..=90_f32.to_radians());
//! let skeleton = Skeleton::new([
//!     Joint::new("hip", None, down(0.0)),
//!     Joint::new("knee", Some(0), down(0.45)).with_limit(hinge),
//!     Joint::new("ankle", Some(1), down(0.40)),
//! ])?;
//! let mut leg = TwoBone::new(&skeleton, 0, 1, 2)?;
//!
//! let mut pose = skeleton.rest_pose();
//! let report = leg.solve(&mut pose, Goal::at([0.0, -0.5, 0.0]).pole([0.0, 0.0, 1.0]));
//! let words = report.miss().unwrap().explain(&skeleton).to_string();
//! assert_eq!(words, "0.102 short: knee is at its 90° stop");
//! # Ok::<(), ik::Error>(())
//! ```
//!
//! | Solver | For |
//! |---|---|
//! | [`TwoBone`], or [`LimbPoints`] on bare positions | arms and legs |
//! | [`Ccd`] | tails, spines and other chains with limits |
//! | [`Fabrik`] | ropes and tentacles |
//! | [`FabrikTree`] | plants, and other trees whose tips need only positions |
//! | [`Dls`] | several goals that share joints; robot arms |
//! | [`Aim`] | heads, eyes and turrets |
//! | [`Spline`] | tails, spines and tentacles that lie along a curve |
//!
//! [`AnySolver`] is any of these, for a tool or a game that chooses its solvers from data.
//!
//! `solve` remembers nothing. In a game loop, call `track` with a [`Tracker`], which keeps a limb from popping. [`character`]
//! runs all of a character's IK in one call.
//!
//! [`Body`] finds a character's limbs, and fits limits to them. [`feet`] puts its feet on the [`ground`].
//! [`whole_body`] poses it from its hands and feet, and [`climb`] takes it up a wall.
//! To move goals smoothly at any frame rate, see [`smooth`]. To draw what a solve did, see [`debug`].
//!
//! # Spaces
//! - **Local**: a joint's [`Transform`] in its parent's space. Poses are local, going in and out.
//!   Implement [`LocalPose`] to solve on an engine's own arrays.
//! - **Model**: the space that the skeleton's roots are placed in. Goals and reports are in it.
//! - **World**: where the character stands. [`Placement`] converts to model space.
//!
//! Any unit of length works, and angles are radians.
//!
//! # Promises
//! After set-up, a solve never allocates or panics, never writes NaN, and never breaks a
//! [`Limit`]. The same input gives the same output: there is no clock and no hidden randomness.
//!
//! # Features
//! | Feature | Adds |
//! |---|---|
//! | `std`, the default | SIMD lanes that are chosen at run time |
//! | `libm` | What is needed without `std`. The crate then needs only `alloc` |
//! | `glam` | glam 0.33's vectors and quaternions go in as they are, and come out with `.into()` |
//! | `glam032` | Likewise for glam 0.32, which Bevy 0.19 has |
//! | `mint` | Likewise mint's vectors and points. Its quaternion converts to one that must be normalised |
//! | `serde` | For [`Skeleton`], [`Joint`], [`Limit`], [`Pose`], [`Transform`] and [`Placement`] |
//! | `mesh` | Ground that is made of triangles |
//! | `record` | The recorder. It needs `std` |
//! | `rayon` | A [`Crowd`](feet::Crowd) on several threads. It needs `std` |

#![no_std]
#![cfg_attr(
    not(feature = "record"),
    allow(dead_code, reason = "only the recorder reads some fields")
)]

extern crate alloc;
#[cfg(any(test, feature = "record"))]
extern crate std;

mod body;
pub mod character;
pub mod climb;
pub mod debug;
mod error;
pub mod feet;
pub mod ground;
mod math;
#[cfg(feature = "record")]
pub mod record;
mod rig;
mod solver;
pub mod whole_body;

pub use body::{Body, BodyHints, CarriedEnd, Doubt, Limb, Proxy, Side, Sole};
pub use error::Error;
pub use ik_smooth as smooth;
pub use math::Real;
pub use nalgebra;
pub use rig::{
    AxisOrder, Joint, Limit, LocalPose, Mimic, ModelTransform, Placement, Pose, Reach, Skeleton,
    Transform,
};
pub use solver::{
    Aim, AimGoal, AnyGoal, AnySolver, Budget, Ccd, Dls, DlsGoal, Fabrik, FabrikTree, Goal,
    LimbPoints, LimbTurns, Miss, Observer, Phase, Pole, Reason, Report, Setting, SettingRange,
    SettingValue, Settings, SolverKind, SolverSpec, Spline, Step, Tolerance, Tracker, TreeGoal,
    TwistBones, TwoBone,
};
