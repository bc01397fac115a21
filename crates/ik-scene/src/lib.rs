//! Scene files: TOML that says which rig to load and what to solve on it. The `ik` command and
//! the viewer are thin fronts on this crate. What only they need is hidden, and is no part of the API.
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
mod goal;
mod inputs;
mod kind;
mod names;
mod place;
mod player;
mod recording;
mod retarget;
mod scene;
mod smoothing;
mod solve;
mod source;
mod survey;
mod trial;
mod write;

pub use builtin::builtin_scenes;
pub use error::Error;
pub use frame::Frame;
pub use kind::{SOLVERS, refuses};
pub use player::Player;
pub use scene::{AnyScene, Scene};
pub use solve::Solve;

// For the two programs, which depend on an exact version of this crate.
#[doc(hidden)]
pub use {
    advice::explain_doubt,
    bake::BakeError,
    blending::Blending,
    climb::{Climb, ClimbState, Face},
    disk::{tidy_up_when_stopped, write_whole},
    feet::{FootState, Terrain, Tread, Walk},
    goal::PlacedGoal,
    place::place_roots,
    recording::{Difference, Recording, is_recording},
    retarget::{RetargetOptions, Retargeted},
    source::read_scene,
    survey::{Fault, Survey, Suspect},
    trial::Trial,
    write::{commands_terminal, plain, write_body, write_limit, write_name},
};
