//! The insides of the `ik-viewer` program, which `docs/viewer.md` describes. This is a library only
//! so that a benchmark can drive it: it has no API to depend on.

mod app;
mod command;
mod document;
mod driving;
mod explain;
mod fonts;
mod panels;
mod render;
mod session;
mod smoothing;
mod stage;
#[cfg(test)]
mod tests;
mod theme;
mod view;
mod workbench;

pub use {app::App, command::main};
