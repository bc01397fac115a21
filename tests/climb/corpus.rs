//! Real rigs on a cliff, and a real climb that is rebuilt from its hands, feet and head.

use std::path::PathBuf;

use ik::{
    Pose, Skeleton,
    climb::{Heading, Rest},
    whole_body::{BodyGoal, WholeBody},
};
use support::{Random, Vector, assert_under, degrees_apart, widen, world};

use crate::{
    film::{Film, most},
    outing::Outing,
    rock::cliff,
};

const FPS: f32 = 120.0;

fn corpus() -> PathBuf {
    std::env::var_os("IK_CORPUS").expect("set IK_CORPUS to the folder of real rigs").into()
}

#[test]
#[ignore = "needs the real rigs in IK_CORPUS"]
fn every_humanoid_gets_from_the_floor_to_the_top() {
    let folders = ["bvh", "fbx", "gltf", "gltf/RiggedFigure", "urdf", "../wild"];
    let files = folders.iter().flat_map(|it| std::fs::read_dir(corpus().join(it)).unwrap());
    let (rock, mut count) = (cliff(6.0), 0);
    for file in files.map(|it| it.unwrap().path()) {
        let Ok(rig) = ik_formats::Rig::<f32>::open(&file) else { continue };
        let Some(body) = rig.body().ok().filter(|it| it.is_humanoid()) else { continue };
        for holds in [Vec::new(), rock.holds(&mut Random::new(1), 0.22)] {
            let mut outing = Outing::new(&rig.skeleton, &body, &rock, holds);
            outing.get_on(Vector::zeros()).unwrap_or_else(|error| panic!("{file:?}: {error}"));
            let rest = outing.climb(Heading::stick(0.0, 1.0), 90.0);
            let (jolt, miss) = (outing.figures.jolt.0, outing.figures.miss.0);
            println!(
                "{:?} with {} holds: jolt {jolt:.3}",
                file.file_name().unwrap(),
                outing.holds.len()
            );
            assert_eq!(rest, Some(Rest::Standing), "{file:?}");
            assert_under!(6.2, outing.pelvis().y, &file);
            assert_under!(miss, 0.002, &file);
        }
        count += 1;
    }
    assert!(count > 20);
}

#[test]
#[ignore = "needs the real rigs in IK_CORPUS"]
fn a_captured_climb_is_rebuilt_from_its_ends() {
    let corpus = corpus();
    let rig =
        ik_formats::Rig::<f32>::open(corpus.join("bvh/cmu_01_03_playground_climb.bvh")).unwrap();
    let limits = ik_anim::learn_limits(&rig.skeleton, &rig.clips);
    let skeleton = Skeleton::new(
        rig.skeleton
            .joints()
            .iter()
            .zip(limits)
            .map(|(joint, limit)| joint.clone().with_limit(limit)),
    )
    .unwrap();
    let (body, clip) = (rig.body().unwrap(), &rig.clips[0]);
    let mut recording = Film::new(&skeleton);
    // Frame 0 is a T-pose.
    for frame in 1..=(clip.duration() * FPS).round() as usize {
        let mut pose: Pose = skeleton.rest_pose();
        clip.sample(frame as f32 / FPS, &mut pose);
        recording.add(pose);
    }
    let heights = || recording.places[0].iter().map(|at| at.y);
    let height = most(heights()) + most(heights().map(|it| -it));
    let limbs = || body.arms().iter().chain(body.legs());
    let tips: Vec<_> = limbs().map(|limb| limb.end()).chain(body.head()).collect();

    for has_rotations in [false, true] {
        let mut poser = WholeBody::new(&skeleton, &body, body.pelvis().unwrap(), &tips).unwrap();
        poser.set_root_pull(0.0);
        poser.set_prefers_middle(true);
        let mut film = Film::new(&skeleton);
        for recorded in &recording.poses {
            for (index, &tip) in tips.iter().enumerate() {
                let at = world(&skeleton, recorded, tip);
                let goal = BodyGoal::contact::<f64>(at.position());
                poser.set_goal(
                    index,
                    if has_rotations { goal.rotation(at.rotation()) } else { goal },
                );
            }
            let mut pose = skeleton.rest_pose();
            poser.update(&mut pose, 1.0 / FPS);
            film.add(pose);
        }
        let frames = || film.places.iter().zip(&recording.places);
        let misses: Vec<_> = frames()
            .map(|(ours, theirs)| {
                most(tips.iter().map(|&it| (ours[it] - theirs[it]).norm())) / height
            })
            .collect();
        let met = misses.iter().filter(|&&it| it < 0.002).count() as f64 / misses.len() as f64;
        let turns = |film: &Film| -> Vec<f64> {
            let pairs = film.poses.windows(2).flat_map(|it| it[0].iter().zip(it[1].iter()));
            pairs.map(|(a, b)| degrees_apart(widen(a).rotation, widen(b).rotation)).collect()
        };
        let extra =
            most(turns(&film).iter().zip(turns(&recording)).map(|(ours, theirs)| ours - theirs));
        print!(
            "| {} | {:.2}% of {} | {extra:.1}° ",
            if has_rotations { "Positions and rotations" } else { "Positions" },
            100.0 * met,
            misses.len()
        );
        let mids: Vec<_> = limbs().map(|limb| limb.mid()).collect();
        for joints in [&mids[..2], &mids[2..], &[body.pelvis().unwrap()]] {
            let gaps: Vec<_> = frames()
                .flat_map(|(ours, theirs)| {
                    joints.iter().map(move |&it| 100.0 * (ours[it] - theirs[it]).norm() / height)
                })
                .collect();
            print!(
                "| {:.1}, {:.1} ",
                gaps.iter().sum::<f64>() / gaps.len() as f64,
                most(gaps.into_iter())
            );
        }
        println!("|");
        assert!(met >= 0.99);
        assert_under!(extra, if has_rotations { 12.0 } else { 10.0 });
        assert_under!(film.excess(), 0.01);
    }
}
