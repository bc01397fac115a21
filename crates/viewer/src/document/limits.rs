//! Fits limits to a whole rig.

use ik::{Limit, Real};
use ik_scene::{AnyScene, Scene};
use toml_edit::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    Anatomical,
    FromClips,
}

/// Each joint that gets a limit, with that as a scene file has it.
pub fn fit(scene: &AnyScene, fit: Fit) -> Result<Vec<(usize, Value)>, &'static str> {
    match scene {
        AnyScene::F32(scene) => of(scene, fit),
        AnyScene::F64(scene) => of(scene, fit),
    }
}

fn of<T: Real>(scene: &Scene<T>, fit: Fit) -> Result<Vec<(usize, Value)>, &'static str> {
    let (rig, skeleton) = (scene.rig(), scene.skeleton());
    let limits: Vec<(usize, Limit<T>)> = match fit {
        Fit::Anatomical => rig.anatomical_limits(&scene.body()),
        Fit::FromClips if rig.clips.is_empty() => {
            return Err("the rig has no clips to learn limits from");
        }
        Fit::FromClips => {
            ik_anim::learn_limits(skeleton, &rig.clips[..]).into_iter().enumerate().collect()
        }
    };
    if limits.is_empty() {
        return Err("anatomical limits need a body of two legs and two arms");
    }
    let written =
        |(joint, limit)| Some((joint, ik_scene_file::write_limit(&limit, skeleton).parse().ok()?));
    Ok(limits.into_iter().filter_map(written).collect())
}
