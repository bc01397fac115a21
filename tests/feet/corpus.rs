//! Real rigs with no clip.

use std::path::PathBuf;

use crate::{
    generated::{assert_within_a_walk_s_limits, tabulate},
    room::{HALL, faults},
    walker::{RUBBLE, Walker, sink, slip},
};

fn walker(file: &str) -> Walker {
    let corpus = PathBuf::from(
        std::env::var_os("IK_CORPUS").expect("set IK_CORPUS to the folder of real rigs"),
    );
    let folder = tempfile::tempdir().unwrap();
    let scene = folder.path().join("scene.toml");
    std::fs::write(
        &scene,
        format!("[rig]\nfile = {:?}\n[feet]\ngenerate = true", corpus.join(file)),
    )
    .unwrap();
    Walker::new(scene.to_str().unwrap())
}

#[test]
#[ignore = "needs IK_CORPUS"]
fn every_body_that_is_a_robot_keeps_to_a_walk_s_limits() {
    let go2 = walker("../wild/go2.urdf");
    tabulate("go2", &go2, 1.6);
    assert_within_a_walk_s_limits(&go2, 30..33, 40.0);
}

/// The robot's hips and ankles are hinges. The captures rest in mid-stride far from the origin, and splayed below it.
#[test]
#[ignore = "needs IK_CORPUS"]
fn every_body_that_does_not_stand_is_stood_up() {
    for file in ["urdf/g1_29dof_rev_1_0.urdf", "bvh/accad_male1_walk.bvh", "bvh/cmu_02_01_walk.bvh"]
    {
        let frames = walker(file).play(30, (40.0, 1.6), RUBBLE);
        let [sink, slip] = [sink, slip].map(|measure| measure(&frames, RUBBLE)[0]);
        println!("{file}: sink {sink:.1}, slip {slip:.1}");
        assert!(sink < 2.0 && slip < 24.0, "{file}");
    }
}

#[test]
#[ignore = "needs IK_CORPUS"]
fn every_body_that_clings_is_measured() {
    for (name, walker) in
        [("built-in", Walker::new("spider")), ("Spider.glb", walker("gltf/Spider.glb"))]
    {
        let [ours, without] = [1.0, 0.0].map(|weight| {
            faults(&Walker { weight, ..walker.clone() }.cling(HALL, Some(400), (300.0, 0.9)), HALL)
        });
        println!("{name}: {ours:.1?}, and without {without:.1?}");
        assert!(ours[0][0] < 2.0 && ours[3][0] < 24.0 && ours[3][0] < without[3][0], "{name}");
    }
}
