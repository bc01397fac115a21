//! Every real capture on every real humanoid, from the folder that `IK_CORPUS` names and the one beside it.

use std::path::PathBuf;

use ik_formats::Rig;
use rayon::prelude::*;

use super::*;

const CAPTURES: [&str; 11] = [
    "bvh/accad_male1_walk.bvh",
    "bvh/accad_male1_walk_turn_left90.bvh",
    "bvh/accad_male1_run.bvh",
    "bvh/accad_male1_crawl.bvh",
    "bvh/cmu_02_01_walk.bvh",
    "bvh/cmu_12_01_walk.bvh",
    "bvh/cmu_03_02_uneven_terrain.bvh",
    "bvh/cmu_01_03_playground_climb.bvh",
    "bvh/pybvh_test1_zup.bvh",
    "../wild/cart.bvh",
    "../wild/dance.bvh",
];
const HUMANOIDS: [&str; 12] = [
    "gltf/Mannequin_rigify.glb",
    "gltf/Mannequin_ue_names.glb",
    "gltf/KayKit_Knight.glb",
    "gltf/CesiumMan.glb",
    "gltf/RobotExpressive.glb",
    "gltf/cryptovoxels.vrm",
    "gltf/RiggedFigure/RiggedFigure.gltf",
    "fbx/maya_kenney_character_7700_binary.fbx",
    "bvh/makehuman_tpose.bvh",
    "urdf/g1_29dof_rev_1_0.urdf",
    "../wild/Bunny.glb",
    "../wild/Mech_Stan.glb",
];
/// A foot is planted while it is this low and this slow, for so many frames. Lengths are in legs.
const LOW: f64 = 0.2;
const SLOW: f64 = 0.25;
const LEAST_FRAMES: usize = 8;

/// One frame along left, up and forward, in legs.
struct Frame {
    hips: Vector,
    /// The ankle and the toe of each leg.
    feet: [[Vector; 2]; 2],
    lowest: f64,
}

fn open(file: &str) -> (Rig, Body) {
    let rig =
        Rig::open(PathBuf::from(std::env::var_os("IK_CORPUS").expect("set IK_CORPUS")).join(file))
            .unwrap();
    (rig.clone(), rig.body().unwrap())
}

/// Sixty frames a second. They begin after the T-pose of a CMU capture.
fn play((rig, body): &(Rig, Body), clip: &Clip) -> Vec<Frame> {
    let figure = Figure { skeleton: rig.skeleton.clone(), body: body.clone(), clips: Vec::new() };
    let axis = |way: Vector| Vector::ith(way.iamax(), way[way.iamax()].signum());
    let [up, mut forward] = [body.up(), body.forward()].map(|it| axis(it.map(f64::from)));
    if *body.pose() != rig.skeleton.rest_pose() {
        // A first frame may face any way, so the file's axes are what counts.
        forward = if up == Y { Z } else { -Y };
    }
    let upright = |at: Vector| {
        Vector::new(
            at.dot(&up.cross(&forward)),
            at.dot(&up) - f64::from(body.floor()),
            at.dot(&forward),
        ) / figure.leg_length()
    };
    let frame = |pose: &Pose| {
        let foot = |leg: &ik::Limb| {
            // A foot with no toe joint rises on the front of its sole.
            let [standing, now] = [body.pose(), pose].map(|it| world(&rig.skeleton, it, leg.end()));
            let front = leg.sole().map_or(Vector::zeros(), |it| {
                forward * it.ahead - up * standing.position().dot(&up)
            });
            let front = now.position() + now.rotation() * standing.rotation().inverse() * front;
            [now.position(), leg.toe().map_or(front, |it| figure.at(pose, it))].map(upright)
        };
        Frame {
            hips: upright(body.legs().iter().map(|leg| figure.at(pose, leg.root()) / 2.0).sum()),
            feet: [0, 1].map(|leg| foot(&body.legs()[leg])),
            lowest: (0..pose.len())
                .map(|joint| upright(figure.at(pose, joint)).y)
                .fold(0.0, f64::min),
        }
    };
    figure.frames(clip)[2..].iter().map(frame).collect()
}

/// The way that each stance's steadier point covers, in the source and in the result.
fn slides(both: [&[Frame]; 2]) -> Vec<[f64; 2]> {
    let mut slides = Vec::new();
    for leg in [0, 1] {
        let steps = |frames: &[Frame], at: usize| {
            [0, 1].map(|it| frames[at + 1].feet[leg][it] - frames[at].feet[leg][it])
        };
        let is_planted = |&at: &usize| {
            both[0][at].feet[leg].iter().any(|it| it.y < LOW)
                && steps(both[0], at).iter().any(|it| it.norm() * 60.0 < SLOW)
        };
        let planted: Vec<_> = (0..both[0].len() - 1).filter(is_planted).collect();
        for stance in planted.chunk_by(|a, b| a + 1 == *b).filter(|it| it.len() >= LEAST_FRAMES) {
            let step = |frames, at| {
                steps(frames, at).map(|it| it.xz().norm()).into_iter().fold(f64::MAX, f64::min)
            };
            slides.push(both.map(|frames| stance.iter().map(|&at| step(frames, at)).sum()));
        }
    }
    slides
}

#[test]
#[ignore = "needs the real rigs in IK_CORPUS"]
fn every_capture_keeps_its_course_its_footing_and_its_floor_on_every_humanoid() {
    let (targets, mut faults) = (HUMANOIDS.map(open), Vec::new());
    for name in CAPTURES {
        let source = open(name);
        let (clip, actor) = (&source.0.clips[0], source.0.actor(&source.1));
        let given = play(&source, clip);
        let measure = |target: &(Rig, Body)| {
            let mut retargeter = Retargeter::new(actor, target.0.actor(&target.1)).unwrap();
            let made = play(target, &retargeter.clip(clip, ..).unwrap());
            let [way, own] = [&given, &made].map(|it| (it[it.len() - 1].hips - it[0].hips).xz());
            let depths =
                [&given, &made].map(|it| it.iter().map(|it| -it.lowest).fold(0.0, f64::max));
            let slides = slides([&given, &made]);
            let is_steady = slides.iter().all(|&[theirs, ours]| ours < theirs.max(0.005));
            let [slide, own_slide] =
                [0, 1].map(|side| slides.iter().map(|it| it[side]).fold(0.0, f64::max));
            // A clip that ends near its start has no course.
            let course = if way.norm() > 0.3 { way.angle(&own).to_degrees() } else { 0.0 };
            let is_good = course < 2.0 && is_steady && depths[1] < depths[0] + 0.01;
            (
                is_good,
                [course, 100.0 * slide, 100.0 * own_slide, 100.0 * depths[0], 100.0 * depths[1]],
            )
        };
        let measured: Vec<_> = targets.par_iter().map(measure).collect();
        let [course, slide, own_slide, depth, own_depth] =
            [0, 1, 2, 3, 4].map(|it| measured.iter().map(|own| own.1[it]).fold(0.0, f64::max));
        println!(
            "{name}: off course {course:.1}°, slide {slide:.1}% to {own_slide:.2}%, depth {depth:.1}% to {own_depth:.1}%"
        );
        faults.extend(
            HUMANOIDS
                .iter()
                .zip(measured)
                .filter(|it| !it.1.0)
                .map(|(target, own)| (name, target, own.1)),
        );
    }
    assert!(faults.is_empty(), "{faults:.2?}");
}
