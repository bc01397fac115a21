//! The scene format: TOML that says which rig to load and what to solve on it. `docs/scenes.md` is the manual.
//!
//! This crate reads the [`tables`] as they are written, says where a mistake is, and writes values back. It loads no
//! rig and solves nothing. `ik-scene` does that.

mod disk;
mod error;
mod failure;
mod names;
mod solver_keys;
pub mod tables;
mod text;
mod write;

pub use disk::{is_same_file, refuse_overwrite, tidy_up_when_stopped, write_whole};
pub use error::{Error, Problem, checked, non_negative, share};
pub use failure::Failure;
pub use names::{Names, choose};
pub use solver_keys::{SOLVERS, refuses};
pub use text::read_text;
pub use write::{
    Digits, ORDERS, commands_terminal, counted, limit_with, list, plain, write_body, write_limit,
    write_name,
};
