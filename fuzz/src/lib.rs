//! What each fuzz target does with its input: all that a user's next steps would.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use ik::Real;
use ik_formats::Rig;
use ik_scene::{AnyScene, Scene};
use tempfile::TempDir;

/// Enough to warm a solver and to take a step's first frames, and few enough to keep a run quick.
const FRAMES: usize = 6;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// Where a file of this name is kept, in a folder of the fuzzer's own.
pub fn place(name: &str) -> PathBuf {
    FOLDER.path().join(name)
}

/// Stores the bytes under this name.
pub fn stored(name: &str, bytes: &[u8]) -> PathBuf {
    fs::write(place(name), bytes).unwrap();
    place(name)
}

/// Reads a rig, finds its body, samples its clips and writes one back.
pub fn use_rig(path: &Path) {
    let Ok(rig) = Rig::<f32>::open(path) else { return };
    if let Ok(body) = rig.body() {
        rig.anatomical_limits(&body);
    }
    let mut pose = rig.skeleton.rest_pose();
    for clip in rig.clips.iter().take(3) {
        clip.sample(clip.duration() * 0.4, &mut pose);
    }
    ik_formats::Glb::new(&rig.skeleton).write(&mut io::sink()).unwrap();
}

/// Plays a scene's first frames, and puts each miss in words.
pub fn play(scene: &AnyScene) {
    fn of<T: Real>(scene: &Scene<T>, frames: usize) {
        let mut player = scene.player();
        for _ in 0..frames {
            let Some(frame) = player.advance() else { return };
            let reports = (0..scene.solves().len()).flat_map(|solve| frame.reports(solve));
            for miss in reports.filter_map(|report| report.miss()) {
                assert!(!miss.explain(scene.skeleton()).to_string().is_empty());
            }
        }
    }
    let frames = if scene.recording().is_some() { 10 * FRAMES } else { FRAMES };
    match scene {
        AnyScene::F32(scene) => of(scene, frames),
        AnyScene::F64(scene) => of(scene, frames),
    }
}
