//! The stages of a frame around IK: sampling, blending, skinning and retargeting.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use glam::{Affine3A, Mat4, Vec3A};
use ik::{
    Pose, Skeleton,
    nalgebra::{Matrix4, Point3},
};
use ik_anim::{
    Actor, Baker, Binding, Clip, Compressor, Mask, Mesh, MorphTarget, Retargeter, Skin,
    add_difference, blend, graph::Animator, overlay,
};
use ik_scene::{AnyScene, Scene};
use support::{Random, narrow, narrow_rotation, turn};

const VERTICES: usize = 10_000;

fn locomotion() -> Scene {
    let Ok(AnyScene::F32(scene)) = AnyScene::open("locomotion") else { panic!("it is built in") };
    scene
}

/// Ten seconds at 30 frames a second, in which every joint sways.
fn swaying(skeleton: &Skeleton, random: &mut Random) -> Clip {
    let rest = skeleton.rest_pose();
    let sways: Vec<_> =
        rest.iter().map(|_| (random.direction(), random.between(1.0, 6.0))).collect();
    let (mut baker, mut pose) = (Baker::new(&rest, 30.0), rest.clone());
    for seconds in (0..=300).map(|frame| f64::from(frame) / 30.0) {
        for (local, &(axis, rate)) in pose.iter_mut().zip(&sways) {
            local.rotation = narrow_rotation(turn(axis, 30.0 * (rate * seconds).sin()));
        }
        baker.push(&pose);
    }
    baker.finish("sway")
}

fn poses<const N: usize>(skeleton: &Skeleton) -> [Pose; N] {
    let clip = swaying(skeleton, &mut Random::new(1));
    std::array::from_fn(|index| {
        let mut pose = skeleton.rest_pose();
        clip.sample(1.0 + index as f32, &mut pose);
        pose
    })
}

fn sampling(criterion: &mut Criterion) {
    let (scene, mut group) = (locomotion(), criterion.benchmark_group("sampling"));
    let plain = swaying(scene.skeleton(), &mut Random::new(1));
    let small = Compressor::new(scene.skeleton()).compress(&plain).unwrap().clip;
    for (name, clip) in [("keys", &plain), ("compressed", &small)] {
        let (mut pose, mut seconds) = (scene.skeleton().rest_pose(), 0.0);
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                seconds += 1.0 / 61.0;
                clip.sample(clip.wrap(seconds).1, black_box(&mut pose));
            });
        });
    }
}

fn blending(criterion: &mut Criterion) {
    let (scene, mut group) = (locomotion(), criterion.benchmark_group("blending"));
    let (others, all) = (poses::<4>(scene.skeleton()), Mask::all());
    let mut pose = others[0].clone();
    for count in [2, 4] {
        group.bench_function(format!("{count} poses"), |bencher| {
            bencher.iter(|| {
                blend(black_box(&mut pose), others[..count].iter().map(|it| (&it[..], 0.3)))
            });
        });
    }
    group.bench_function("overlay", |bencher| {
        bencher.iter(|| {
            pose.copy_from_slice(&others[0]);
            overlay(black_box(&mut pose), &others[1], 0.3, &all);
        });
    });
    group.bench_function("additive", |bencher| {
        bencher.iter(|| {
            pose.copy_from_slice(&others[0]);
            add_difference(black_box(&mut pose), [&others[1], &others[2]], 0.3, &all);
        });
    });
    let mut animator = Animator::new(scene.blending().unwrap().graph());
    for (name, value) in [("speed", 2.0), ("aim", 1.0), ("yaw", 20.0), ("pitch", 10.0)] {
        animator.set(animator.graph().find_parameter(name).unwrap(), value);
    }
    group.bench_function("locomotion's graph", |bencher| {
        bencher.iter(|| animator.update(1.0 / 60.0, black_box(&mut pose)));
    });
}

/// Each vertex has four joints, and each of eight morphs moves a tenth of them.
fn mesh(joints: usize, random: &mut Random) -> Mesh {
    let positions = (0..VERTICES).map(|_| Point3::from(narrow(random.direction()))).collect();
    let normals = (0..VERTICES).map(|_| narrow(random.direction())).collect();
    let bindings: Vec<_> =
        (0..joints).map(|it| Binding::new(Some(it), Matrix4::identity())).collect();
    let rigid = Mesh::rigid(positions, Some(normals), Vec::new(), bindings[0]).unwrap();
    let weights =
        (0..VERTICES).map(|_| [0.4, 0.3, 0.2, 0.1].map(|it| (random.below(joints) as u32, it)));
    let offset = narrow(support::Y * 0.01);
    let target =
        |morph| MorphTarget::new(morph, (0..VERTICES as u32 / 10).map(|it| (it, offset, offset)));
    rigid.skinned(bindings, weights).unwrap().with_targets((0..8).map(target)).unwrap()
}

fn skinning(criterion: &mut Criterion) {
    let (scene, mut group) = (locomotion(), criterion.benchmark_group("skinning"));
    let (skeleton, mut model, mut skin) = (scene.skeleton(), Vec::new(), Skin::default());
    let (mesh, placement) =
        (mesh(skeleton.joints().len(), &mut Random::new(2)), Matrix4::identity());
    let [pose] = poses(skeleton);
    group.bench_function("matrices", |bencher| {
        bencher.iter(|| {
            skeleton.model_pose(&pose, &mut model);
            mesh.matrices(&model, black_box(&placement)).for_each(|matrix| _ = black_box(matrix));
        });
    });
    skeleton.model_pose(&pose, &mut model);
    group.throughput(Throughput::Elements(VERTICES as u64));
    for (name, morphs) in [("vertices", [0.0; 8]), ("with morphs", [0.5; 8])] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| black_box(&mut skin).update(&mesh, &model, &morphs, &placement));
        });
    }

    // The usual loop, whose normals are right only under even scale.
    let matrices: Vec<_> = mesh.matrices(&model, &placement).map(Mat4::from).collect();
    let weights: Vec<[_; 4]> = mesh.weights().map(|it| it.try_into().unwrap()).collect();
    let mut skinned = vec![[Vec3A::ZERO; 2]; VERTICES];
    group.bench_function("by hand with glam", |bencher| {
        bencher.iter(|| {
            let vertices = mesh.positions().iter().zip(mesh.normals()).zip(&weights);
            for (out, ((position, normal), weights)) in
                black_box(&mut skinned).iter_mut().zip(vertices)
            {
                let parts =
                    weights.iter().map(|&(joint, weight)| matrices[joint as usize] * weight);
                let matrix = Affine3A::from_mat4(parts.sum());
                *out = [
                    matrix.transform_point3a((*position).into()),
                    matrix.transform_vector3a((*normal).into()).normalize(),
                ];
            }
        });
    });
}

/// Onto a character, and onto a robot whose limbs are rows of hinges.
fn retargeting(criterion: &mut Criterion) {
    let scene = locomotion();
    let (rig, body) = (scene.rig(), scene.body());
    let walk = rig.clips.iter().find(|it| it.name() == "Walk").expect("it is built in");
    let mut group = criterion.benchmark_group("retarget");
    for (name, target) in
        [("person", support::rigs::person()), ("robot", support::rigs::humanoid_robot())]
    {
        let skeleton: Skeleton = target.skeleton();
        let mut pose = skeleton.rest_pose();
        let own = ik::Body::detect(&skeleton, &pose, &ik::BodyHints::new()).unwrap();
        let mut retargeter =
            Retargeter::new(rig.actor(&body), Actor::new(&skeleton, &own)).unwrap();
        let frames = retargeter.clip(walk, ..).unwrap().frame_count();
        group.throughput(Throughput::Elements(frames as u64));
        group.bench_function(format!("a clip onto a {name}"), |bencher| {
            bencher.iter(|| retargeter.clip(walk, ..))
        });
        let mut given = rig.skeleton.rest_pose();
        group.bench_function(format!("its poses onto a {name}"), |bencher| {
            bencher.iter(|| {
                for frame in 0..frames {
                    walk.sample(walk.duration() * frame as f32 / frames as f32, &mut given);
                    retargeter.pose(&given, black_box(&mut pose));
                }
            });
        });
    }
}

criterion_group!(benches, sampling, blending, skinning, retargeting);
criterion_main!(benches);
