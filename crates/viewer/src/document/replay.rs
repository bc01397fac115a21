//! The scene that plays a recording. It has a table for each recorded solve, so that each can be edited.

use std::path::Path;

use ik_scene::AnyScene;

use super::{Draft, Place};
use crate::stage::GoalId;

/// Adds the tables that a draft lacks, which changes nothing in its scene.
pub fn name_every_solve(draft: &mut Draft, scene: &AnyScene) {
    let tables = match scene {
        AnyScene::F32(scene) => scene.write_recorded_solves(),
        AnyScene::F64(scene) => scene.write_recorded_solves(),
    };
    if let Some(mut unnamed) = Draft::parse(&tables).ok().filter(|_| !tables.is_empty()) {
        unnamed.rearrange(|added| draft.rearrange(|solves| solves.append(added)));
    }
}

/// Another character of the same recording, with nothing changed.
pub fn of_character(draft: &Draft, name: &str) -> Draft {
    let mut fresh = Draft::of_rig(&draft.rig_file().unwrap_or(Path::new("")).to_string_lossy());
    fresh.set(Place::Top("rig"), "character", name);
    fresh
}

pub fn is_recorded(draft: &Draft, goal: GoalId) -> bool {
    draft.get(Place::Goal(goal), "recorded").is_some()
}
