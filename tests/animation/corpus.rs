//! Real motion capture and real characters, from the folder that `IK_CORPUS` names.

use std::path::PathBuf;

use ik_anim::{Compressor, Retargeter};

use super::{compression::worst_error, footprints::Trail, *};

const CAPTURES: [&str; 8] = [
    "accad_male1_walk",
    "accad_male1_walk_turn_left90",
    "cmu_02_01_walk",
    "cmu_12_01_walk",
    "accad_male1_run",
    "accad_male1_crawl",
    "cmu_01_03_playground_climb",
    "cmu_03_02_uneven_terrain",
];

fn open(file: &str) -> Figure {
    let folder = PathBuf::from(std::env::var_os("IK_CORPUS").expect("set IK_CORPUS"));
    let rig = ik_formats::Rig::open(folder.join(file)).unwrap();
    Figure { body: rig.body().unwrap(), clips: rig.clips.to_vec(), skeleton: rig.skeleton }
}

#[test]
#[ignore = "needs the real rigs in IK_CORPUS"]
fn captures_compress_ten_times_within_a_thousandth_of_the_height() {
    let (mut plain, mut bytes) = (0, 0);
    for name in CAPTURES {
        let Figure { skeleton, body, clips } = open(&format!("bvh/{name}.bvh"));
        let compressor = Compressor::new(&skeleton).for_body(&body);
        let (small, frames) = (compressor.compress(&clips[0]).unwrap(), clips[0].frame_count());
        let error =
            worst_error(&skeleton, [&clips[0], &small.clip], frames - 1) / compressor.height();
        println!(
            "{name}: {frames} frames, {} bytes, {:.1} times, {:.3}%",
            small.bytes,
            small.ratio,
            100.0 * error
        );
        assert_under!(error, 0.001, name);
        (plain, bytes) = (plain + 40 * frames * skeleton.joints().len(), bytes + small.bytes);
    }
    println!("in all: {bytes} bytes, {:.1} times", plain as f64 / bytes as f64);
    assert!(plain >= 10 * bytes);
}

#[test]
#[ignore = "needs the real rigs in IK_CORPUS"]
fn retargeted_walks_stand_upright_on_planted_feet() {
    let mut faults = Vec::new();
    for character in ["Mannequin_rigify", "Mannequin_ue_names", "KayKit_Knight"] {
        let target = open(&format!("gltf/{character}.glb"));
        for name in &CAPTURES[..5] {
            let source = open(&format!("bvh/{name}.bvh"));
            let mut retargeter = Retargeter::new(source.actor(), target.actor()).unwrap();
            // CMU's first frame is a T-pose.
            let [made, loose] = [true, false].map(|plants_feet| {
                retargeter.set_plants_feet(plants_feet);
                retargeter.clip(&source.clips[0], 0.05..).unwrap()
            });
            let [found, before] =
                [&made, &loose].map(|it| Trail::of(&target, it, Vector::zeros()).measure());
            let lean = |part: u8| {
                let pose = sampled(
                    &target.skeleton,
                    &made,
                    f64::from(made.duration()) * f64::from(part) / 40.0,
                );
                target.bones(&pose)[8].angle(&Y).to_degrees()
            };
            let lean = (0..=40).map(lean).fold(0.0, f64::max);
            println!("{character}, {name}: leans {lean:.0}°, {found:.4?}; without IK {before:.4?}");
            let is_good = found.stances >= 2 && found.slip < 0.01 && found.depth < 0.005;
            if !is_good || lean > 20.0 || found.kick > 0.03 + 1.5 * before.kick {
                faults.push((character, name));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:?}");
}
