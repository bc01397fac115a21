//! Slerp beside nalgebra's, and a step of a decay and of a spring.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::hint::black_box;

use criterion::{
    BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main, measurement::WallTime,
};
use ik::{
    Real,
    nalgebra::UnitQuaternion,
    smooth::{Decay, Rate, Response, Smooth, Spring, nlerp, slerp},
};
use support::{Random, narrow, narrow_rotation, turn};

const COUNT: usize = 1024;

fn interpolate<T: Real>(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    cases: &[(UnitQuaternion<T>, UnitQuaternion<T>, T)],
    between: impl Fn(UnitQuaternion<T>, UnitQuaternion<T>, T) -> UnitQuaternion<T>,
) {
    group.bench_function(name, |bencher| {
        bencher.iter(|| {
            cases.iter().for_each(|&(from, to, share)| _ = black_box(between(from, to, share)))
        });
    });
}

/// Between any two rotations, and between neighbouring keys of a clip.
fn slerps<T: Real>(criterion: &mut Criterion) {
    let mut random = Random::new(1);
    for degrees in [180.0, 10.0] {
        let case = |_| {
            let from = random.rotation();
            let to = from * turn(random.direction(), random.between(0.0, degrees));
            (narrow_rotation::<T>(from), narrow_rotation(to), T::of(random.between(0.0, 1.0)))
        };
        let cases: Vec<_> = (0..COUNT).map(case).collect();
        let mut group =
            criterion.benchmark_group(format!("slerp-{}-{degrees}°", std::any::type_name::<T>()));
        group.throughput(Throughput::Elements(COUNT as u64));
        interpolate(&mut group, "ours", &cases, slerp);
        interpolate(&mut group, "nalgebra", &cases, |from, to, share| from.slerp(&to, share));
        interpolate(&mut group, "nlerp", &cases, nlerp);
    }
}

/// Each of many chasers gets a new goal in each step.
fn chase<V: Smooth<Scalar = f32>>(
    criterion: &mut Criterion,
    name: &str,
    mut value: impl FnMut() -> V,
) {
    let mut goals: Vec<V> = (0..COUNT).map(|_| value()).collect();
    let mut decays = [Decay::new(value(), Rate::half_life(0.2)); COUNT];
    let mut springs = [Spring::new(value(), Response::smooth_time(0.2)); COUNT];
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(COUNT as u64));
    let mut steps = |name: &str, update: &mut dyn FnMut(&[V], f32)| {
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                goals.rotate_left(1);
                update(&goals, black_box(1.0 / 60.0));
            });
        });
    };
    steps("decay", &mut |goals, dt| {
        decays.iter_mut().zip(goals).for_each(|(it, &goal)| _ = black_box(it.update(goal, dt)))
    });
    steps("spring", &mut |goals, dt| {
        springs.iter_mut().zip(goals).for_each(|(it, &goal)| _ = black_box(it.update(goal, dt)))
    });
}

fn chasers(criterion: &mut Criterion) {
    let mut random = Random::new(2);
    chase(criterion, "number", || random.normal() as f32);
    chase(criterion, "vector", || narrow::<f32>(random.direction()));
    chase(criterion, "rotation", || narrow_rotation::<f32>(random.rotation()));
}

criterion_group!(benches, slerps::<f32>, slerps::<f64>, chasers);
criterion_main!(benches);
