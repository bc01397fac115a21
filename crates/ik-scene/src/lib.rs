//! Loads a scene or a recording, and plays it frame by frame. The `ik` command and the viewer are fronts on this
//! crate. `ik-analysis` looks for faults in what it plays, and `ik-bake` stores that.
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

mod avatar;
mod blending;
mod build;
mod builtin;
mod character;
mod climb;
mod export;
mod feet;
mod frame;
mod goal;
mod inputs;
mod loose;
mod place;
mod player;
mod recording;
mod scene;
mod smoothing;
mod solve;
mod source;
mod trial;

pub use blending::Blending;
pub use build::{clip_names, describe_body};
pub use builtin::builtin_scenes;
pub use character::{Part, PartState};
pub use climb::{Climb, ClimbState, Face};
pub use feet::{Drive, FootErrors, FootState, Terrain, Walk};
pub use frame::Frame;
pub use goal::PlacedGoal;
pub use ik_scene_file::Error;
pub use inputs::explain_doubt;
pub use place::place_roots;
pub use player::Player;
pub use recording::{Difference, Recording, is_recording};
pub use scene::{AnyScene, Playback, Scene};
pub use solve::Solve;
pub use source::read_scene;
pub use trial::Trial;
