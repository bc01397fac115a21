//! The panels. Each reads the session, and edits it at once.

pub mod compare;
pub mod dialogs;
mod fields;
pub mod goals;
pub mod joint;
pub mod reach_map;
pub mod settings;
pub mod smoothing;
pub mod status;
pub mod steps;
pub mod timeline;
pub mod toolbar;
pub mod tree;
