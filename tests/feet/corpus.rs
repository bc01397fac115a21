//! Real rigs with no clip.

use std::path::PathBuf;

use crate::{
    generated::{assert_within_a_walk_s_limits, tabulate},
    room::{HALL, faults},
    walker::Walker,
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
