//! Games that record themselves, and what a replay makes of that.

mod changes;
mod files;
mod games;
mod recorder;
mod replays;
mod suspects;

use std::{
    fs,
    io::{self, Write},
    sync::{Arc, Mutex},
};

use ik::{Pose, Real, Skeleton, record::Recorder};
use ik_analysis::Survey;
use ik_scene::{AnyScene, Frame, Recording, Scene};
use tempfile::TempDir;

const DT: f64 = 1.0 / 60.0;

/// A writer whose bytes can be looked at.
#[derive(Clone, Default)]
struct Bytes(Arc<Mutex<Vec<u8>>>);

impl Write for Bytes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A recording on the disk.
struct Saved {
    folder: TempDir,
    bytes: Vec<u8>,
}

/// Streams a game, and gives what that gives too.
fn record<V>(game: impl FnOnce(&Recorder) -> V) -> (Saved, V) {
    let bytes = Bytes::default();
    let recorder = Recorder::stream(bytes.clone());
    let result = game(&recorder);
    recorder.finish().unwrap();
    (Saved::new(bytes.0.lock().unwrap().clone()), result)
}

impl Saved {
    fn new(bytes: Vec<u8>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("game.ikrec"), &bytes).unwrap();
        Self { folder, bytes }
    }

    fn of_ring(recorder: &Recorder) -> Self {
        let mut bytes = Vec::new();
        recorder.save(&mut bytes).unwrap();
        Self::new(bytes)
    }

    fn open(&self) -> Result<Arc<Recording>, String> {
        Recording::open(self.folder.path().join("game.ikrec"))
            .map(Arc::new)
            .map_err(|it| it.to_string())
    }

    /// The scene that plays it, with more lines after its `file`.
    fn with(&self, lines: &str) -> Result<AnyScene, String> {
        let text = format!("[rig]\nfile = 'game.ikrec'\n{lines}");
        AnyScene::parse(&text, self.folder.path().join("fix.toml")).map_err(|it| it.to_string())
    }

    fn scene(&self, lines: &str) -> Scene {
        narrow(self.with(lines).unwrap())
    }
}

fn narrow(scene: AnyScene) -> Scene {
    let AnyScene::F32(scene) = scene else { panic!("it is in f64") };
    scene
}

fn builtin(name: &str) -> Scene {
    narrow(AnyScene::open(name).unwrap())
}

fn survey<T: Real>(scene: &Scene<T>) -> Survey {
    ik_analysis::survey(scene, |_| Some(())).unwrap()
}

/// Of a new player, which goes straight there.
fn at<T: Real, V>(scene: &Scene<T>, index: usize, look: impl FnOnce(Frame<T>) -> V) -> V {
    let mut player = scene.player();
    player.head_for(index);
    while player.advance().unwrap().index() < index {}
    look(player.current().unwrap())
}

fn bits<T: Real>(pose: &Pose<T>) -> Vec<u64> {
    let numbers = pose
        .iter()
        .flat_map(|it| it.translation.iter().chain(&it.rotation.coords).chain(&it.scale));
    numbers.map(|it| it.widen().to_bits()).collect()
}

/// The replay gives the game's own poses to the bit: from the start, and from each state on the way.
fn assert_replays<T: Real>(scene: &Scene<T>, live: &[Pose<T>]) {
    assert_eq!(scene.frame_count(), live.len());
    let mut player = scene.player();
    while let Some(frame) = player.advance() {
        assert!(
            bits(frame.solved()) == bits(&live[frame.index()]),
            "frame {}: {:?}",
            frame.index(),
            frame.difference()
        );
        assert_eq!((frame.difference(), frame.problem()), (None, None));
    }
    for index in (0..live.len()).step_by(29) {
        assert!(
            at(scene, index, |frame| bits(frame.solved())) == bits(&live[index]),
            "straight to frame {index}"
        );
    }
}

fn joint<T: Real>(skeleton: &Skeleton<T>, name: &str) -> usize {
    skeleton.find(name).unwrap()
}
