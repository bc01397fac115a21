//! Compressed clips, played beside their originals.

use ik::smooth::Track;
use ik_anim::{Compressor, Event};

use super::*;

/// The farthest that any joint is from where it should be, at so many even steps through a clip.
pub fn worst_error<T: Real>(skeleton: &Skeleton<T>, clips: [&Clip<T>; 2], steps: usize) -> f64 {
    let error = |step: usize| {
        let seconds = clips[0].duration().widen() * step as f64 / steps as f64;
        let poses = clips.map(|clip| sampled(skeleton, clip, seconds));
        let apart = |joint| {
            (world(skeleton, &poses[0], joint).position()
                - world(skeleton, &poses[1], joint).position())
            .norm()
        };
        (0..skeleton.joints().len()).map(apart).fold(0.0, f64::max)
    };
    (0..=steps).map(error).fold(0.0, f64::max)
}

/// Each joint tumbles, slides and swells in its own way, with some noise, and all jump half way through.
fn writhing(skeleton: &Skeleton<f64>, seconds: f64, random: &mut Random) -> Clip<f64> {
    let ways: Vec<_> =
        skeleton.joints().iter().map(|_| (random.direction(), random.between(0.2, 3.0))).collect();
    baked(skeleton, "writhe", seconds, |time, pose| {
        let time = time + if time > seconds / 2.0 { 5.0 } else { 0.0 };
        for (local, &(axis, rate)) in pose.iter_mut().zip(&ways) {
            local.rotation = turn(axis, 60.0 * rate * time) * turn(random.direction(), 0.01);
            local.translation += axis * 0.1 * (rate * time).sin();
            local.scale.x += 0.05 * (rate * time).cos();
        }
    })
}

#[test]
fn the_error_at_the_end_of_a_chain_is_within_the_tolerance_and_as_reported() {
    let (mut random, mut bytes) = (Random::new(1), Vec::new());
    // Five seconds are two segments.
    let clip = writhing(&pole(5), 5.0, &mut random);
    for tolerance in [0.002, 0.02] {
        let small = Compressor::new(&pole(5)).tolerance(tolerance).compress(&clip).unwrap();
        let found = worst_error(&pole(5), [&clip, &small.clip], 300);
        assert!(
            0.3 * tolerance < found && found <= small.error && small.error <= tolerance,
            "{found}, {}",
            small.error
        );
        assert_abs_diff_eq!(small.ratio, (301 * 5 * 40) as f64 / small.bytes as f64);
        bytes.push(small.bytes);
    }
    assert!(bytes[1] < bytes[0] * 2 / 3, "{bytes:?}");
}

#[test]
fn what_holds_still_or_moves_evenly_costs_almost_nothing() {
    let skeleton = pole(20);
    let bytes = |seconds: f64, act: fn(f64, &mut Pose<f64>)| {
        Compressor::new(&skeleton).compress(&baked(&skeleton, "", seconds, act)).unwrap().bytes
    };
    let bent: fn(f64, &mut Pose<f64>) = |_, pose| pose[3].rotation = turn(X, 30.0);
    assert_eq!(bytes(1.0, bent), bytes(4.0, bent));
    assert_under!(
        (bytes(4.0, |time, pose| pose[0].translation.z = time) - bytes(4.0, |_, _| {})) as f64,
        64.0
    );
}

#[test]
fn a_rotation_takes_six_bytes_and_its_frame_one() {
    let (skeleton, mut random) = (pole(2), Random::new(2));
    let [short, long] = [1.0, 2.0].map(|seconds| {
        let noise = baked(&skeleton, "", seconds, |_, pose| pose[0].rotation = random.rotation());
        let small = Compressor::new(&skeleton).compress(&noise).unwrap();
        assert_under!(worst_error(&skeleton, [&noise, &small.clip], 60), 2e-4);
        small.bytes
    });
    assert_eq!(long - short, 60 * 7);
}

#[test]
fn morphs_and_events_are_kept() {
    let blink =
        Track::linear([(0.0, 0.0), (0.5, 0.0), (0.6, 1.0), (0.7, 0.0), (1.0, 0.0)]).unwrap();
    let clip = writhing(&pole(2), 1.0, &mut Random::new(3))
        .with_morphs([(1, blink.clone())])
        .with_events([Event::new("blink", 0.6)]);
    let small = Compressor::new(&pole(2)).compress(&clip).unwrap().clip;
    assert_eq!((small.name(), small.duration(), small.events()), ("writhe", 1.0, clip.events()));
    for seconds in (0..=60).map(|frame| f64::from(frame) / 60.0) {
        let mut weights = [0.5; 2];
        small.sample_morphs(seconds, &mut weights);
        assert_abs_diff_eq!(weights[..], [0.5, blink.sample(seconds as f32)][..], epsilon = 0.002);
    }
}
