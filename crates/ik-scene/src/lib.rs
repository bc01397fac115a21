//! Scene files: TOML that says which rig to load and what to solve on it. The `ik` command and
//! the viewer are thin fronts on this crate.
//!
//! ```
//! use ik_scene::AnyScene;
//!
//! let AnyScene::F32(scene) = AnyScene::open("reach")? else { panic!("the default is f32") };
//! let mut player = scene.player();
//! while let Some(frame) = player.advance() {
//!     assert!(frame.reports(0).iter().all(|report| report.reached()));
//! }
//! # Ok::<(), ik_scene::Error>(())
//! ```

mod advice;
mod bake;
mod blending;
mod build;
mod builtin;
mod climb;
mod disk;
mod error;
mod export;
mod feet;
mod file;
mod frame;
mod gearing;
mod goal;
mod kind;
mod names;
mod place;
mod player;
mod recording;
mod retarget;
mod scene;
mod smoothing;
mod solve;
mod solver;
mod source;
mod survey;
mod trial;
mod write;

pub use advice::explain_doubt;
pub use bake::BakeError;
pub use blending::Blending;
pub use builtin::builtin_scenes;
pub use climb::{Climb, ClimbState, Face};
pub use disk::write_whole;
pub use error::Error;
pub use feet::{FootState, Terrain, Tread, Walk};
pub use frame::{Frame, PlacedGoal};
pub use goal::Pole;
pub use kind::SolverKind;
pub use place::place_roots;
pub use player::Player;
pub use recording::{Difference, Recording, is_recording};
pub use retarget::{RetargetOptions, Retargeted};
pub use scene::{AnyScene, Scene};
pub use solve::Solve;
pub use source::read_scene;
pub use survey::{Fault, Survey, Suspect};
pub use trial::Trial;
pub use write::{write_body, write_limit, write_name};
