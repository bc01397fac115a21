//! What recording costs a biped's frame: two planted feet on stairs, two arms and a gaze, with each of 64 joints
//! animated. The cost is the difference between `ring` and `unrecorded`.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use ik::{
    Aim, AimGoal, Body, BodyHints, Goal, Joint, LocalPose, Placement, Pose, Skeleton, Transform,
    TwoBone,
    feet::{Gait, Motion, Planter},
    ground::HeightFunction,
    nalgebra::UnitQuaternion,
    record::Recorder,
};
use ik_scene::AnyScene;
use support::Y;

const FRAMES: usize = 300;
const JOINTS: usize = 64;
const DT: f64 = 1.0 / 60.0;

#[derive(Clone)]
struct Biped {
    planter: Planter,
    gait: Gait,
    arms: [TwoBone; 2],
    gaze: Aim,
}

impl Biped {
    /// Says whether every goal was reached.
    fn solve(&mut self, pose: &mut impl LocalPose, seconds: f64) -> bool {
        let height = |z: f64| 0.15 * (z / 0.5).floor();
        let motion = Motion::new(Placement::at([0.0, height(seconds), seconds]), DT)
            .gait(&self.gait, seconds);
        let is_planted =
            self.planter.update(pose, motion, HeightFunction::new(Y, |at| height(at.z))).is_none();
        let hands = self
            .arms
            .iter_mut()
            .zip([0.25, -0.25])
            .map(|(arm, x)| arm.solve(pose, Goal::at([x, 1.2, 0.3])).reached());
        hands.fold(is_planted, |all, it| all & it)
            & self.gaze.solve(pose, AimGoal::new([0.0, 0.0, 1.0], [0.5, 1.6, 4.0])).reached()
    }
}

fn biped() -> (Skeleton, Biped, Vec<Pose>) {
    let Ok(AnyScene::F32(scene)) = AnyScene::open("walk") else { panic!("no built-in walk") };
    let (known, clip) = (scene.body(), &scene.rig().clips[scene.playback().clip.unwrap()]);
    let own =
        scene.skeleton().joints().iter().map(|it| Joint::new(it.name(), it.parent(), *it.rest()));
    let finger =
        |index: usize| Joint::new("", Some(known.arms()[index % 2].end()), Transform::identity());
    let skeleton = Skeleton::new(own.chain((0..).map(finger)).take(JOINTS)).unwrap();
    let body = Body::detect(&skeleton, &skeleton.rest_pose(), &BodyHints::new()).unwrap();
    let (planter, head) = (Planter::new(&skeleton, &body).unwrap(), body.head().unwrap());
    let biped = Biped {
        gait: clip.gait(&planter).unwrap(),
        arms: [0, 1]
            .map(|it| &known.arms()[it])
            .map(|it| TwoBone::new(&skeleton, it.root(), it.mid(), it.end()).unwrap()),
        gaze: Aim::new(&skeleton, skeleton.joints()[head].parent().unwrap(), head).unwrap(),
        planter,
    };
    let pose = |frame: usize| {
        let mut pose = skeleton.rest_pose();
        clip.sample(clip.wrap(frame as f64 * DT).1, &mut pose);
        pose.iter_mut()
            .for_each(|it| it.rotation *= UnitQuaternion::from_euler_angles(1e-3, 0.0, 0.0));
        pose
    };
    let poses = (0..FRAMES).map(pose).collect();
    (skeleton, biped, poses)
}

fn recording(criterion: &mut Criterion) {
    let (skeleton, biped, poses) = biped();
    for (name, recorder) in [
        ("unrecorded", None),
        ("off", Some(Recorder::default())),
        ("ring", Some(Recorder::ring(5.0, 8 << 20))),
    ] {
        let (mut character, mut clock) = (recorder.map(|it| it.character("biped", &skeleton)), 0.0);
        let mut play = |(biped, poses): &mut (Biped, Vec<Pose>)| {
            let frames = poses.iter_mut().enumerate().map(|(frame, pose)| {
                clock += DT;
                match &mut character {
                    Some(character) => {
                        biped.solve(&mut character.record(pose, clock), frame as f64 * DT)
                    }
                    None => biped.solve(pose, frame as f64 * DT),
                }
            });
            frames.filter(|&it| it).count()
        };
        let start = || (biped.clone(), poses.clone());
        let reached = 100.0 * play(&mut start()) as f64 / FRAMES as f64;
        let mut group = criterion.benchmark_group(format!("biped-{name}"));
        group.throughput(Throughput::Elements(FRAMES as u64));
        group.bench_function(format!("{reached:.1}% reached"), |bencher| {
            bencher.iter_batched_ref(start, &mut play, BatchSize::PerIteration)
        });
    }
}

criterion_group!(benches, recording);
criterion_main!(benches);
