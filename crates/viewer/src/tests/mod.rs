//! The viewer without its renderer.

mod beside;
mod documents;
mod driving;
mod explanations;
mod findings;
mod layers;
mod panels;
mod pointer;
mod recordings;
mod seeking;

use std::{
    fs,
    path::{Path, PathBuf},
};

use ik::nalgebra::Point3;
use ik_scene::AnyScene;
use tempfile::TempDir;

use crate::session::Session;

/// Bones of 0.5 and 0.4, in the XY plane.
const ARM: &str = r#"# An arm.
joint = [
    { name = "shoulder", translation = [0, 1, 0] },
    { name = "elbow", parent = "shoulder", translation = [0.5, 0, 0] },
    { name = "hand", parent = "elbow", translation = [0.4, 0, 0], pose = [0, 0, 0, 1] },
]

[[solve]]
solver = "two-bone"
root = "shoulder"
mid = "elbow"

[[solve.goal]]
joint = "hand"
position = [0.6, 1.2, 0] # on the shelf
pole = [0.3, 0.4, 0]
"#;

/// A bent leg, and a tail, in centimetres.
const RIG: &str = r#"{"asset": {"version": "2.0"}, "nodes": [
    {"name": "hip.L", "translation": [0, 90, 0], "children": [1, 3]},
    {"name": "knee \"L\"", "translation": [0, -40, 10], "children": [2]},
    {"name": "foot é", "translation": [0, -40, -10]},
    {"name": "tail", "translation": [0, 5, -40]}
]}"#;

/// Keep the folder while the file is in use.
fn write(name: &str, text: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    (folder, path)
}

fn open(text: &str) -> (TempDir, Session) {
    let (folder, path) = write("scene.toml", text);
    (folder, Session::open(&path).unwrap())
}

fn text(session: &Session) -> String {
    session.document.draft().text()
}

fn at(session: &Session, joint: &str) -> Point3<f64> {
    session.stage.moment.at(session.document.scene().find_joint(joint).unwrap())
}

/// Asserts that the file, run as `ik solve` runs it, gives the pose on show to the last bit.
fn assert_solves_alike(session: &Session, path: &Path) {
    let AnyScene::F32(scene) = AnyScene::open(path).unwrap() else { panic!("not f32") };
    let mut player = scene.player();
    (0..=session.stage.moment.index).for_each(|_| assert!(player.advance().is_some()));
    let solved: Vec<_> =
        player.current().unwrap().solved().iter().map(|it| it.cast::<f64>()).collect();
    assert_eq!(solved[..], session.stage.moment.solved[..]);
}

/// A person at rest on four holds, with one more in reach and one that is not.
const WALL: &str = r#"[rig]
builtin = "humanoid"

[climb]
wall = { point = [0, 0, 0.35], normal = [0, 0, -1] }
holds = [
    [0.5, 1.9, 0.3], # spare
    { position = [0.2, 1.6, 0.3] }, [-0.2, 1.6, 0.3],
    [0.2, 0.2, 0.3], [-0.2, 0.2, 0.3],
    [0.3, 2.6, 0.3],
]
start = [1, 2, 3, 4]
moves = []
"#;
