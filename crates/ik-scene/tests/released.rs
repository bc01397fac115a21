//! Scene files as a release wrote them. These are never edited: every later release must open them.

use ik::{Real, nalgebra::Point3};
use ik_scene::{AnyScene, Scene};

/// Plays it through, and gives where a joint ends, in model space.
fn ending(file: &str, joint: &str) -> Point3<f64> {
    fn of<T: Real>(scene: &Scene<T>, joint: &str) -> Point3<f64> {
        let (skeleton, mut player) = (scene.skeleton(), scene.player());
        assert_eq!(std::iter::from_fn(|| player.advance().map(|_| ())).count(), 11);
        let last = player.current().unwrap().solved();
        skeleton.model_transform(last, skeleton.find(joint).unwrap()).position().map(T::widen)
    }
    match AnyScene::open(format!("{}/tests/version-1/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    {
        AnyScene::F32(scene) => of(&scene, joint),
        AnyScene::F64(scene) => of(&scene, joint),
    }
}

#[test]
fn scenes_of_version_1_open_and_play() {
    assert!((ending("solves.toml", "hand") - Point3::new(0.6, 1.2, 0.2)).norm() < 1e-3);
    assert!((ending("climb.toml", "toe_l") - Point3::new(0.2, 0.5, 0.3)).norm() < 0.01);
    for file in ["walk.toml", "layers.toml"] {
        assert!((ending(file, "pelvis").y - 0.9).abs() < 0.15, "{file}");
    }
}
