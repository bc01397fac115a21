//! The kernels against nalgebra, and the lanes against plain numbers.

use fearless_simd::{Simd, dispatch};
use nalgebra::{UnitQuaternion, Vector3};
use oorandom::Rand32;

use super::*;

fn vectors(seed: u64) -> impl Iterator<Item = Vec3<f64>> {
    let mut random = Rand32::new(seed);
    let mut next = move || f64::from(random.rand_float()) * 4.0 - 2.0;
    (0..200).map(move |_| Vec3::new(next(), next(), next()))
}

fn rotations(seed: u64) -> impl Iterator<Item = UnitQuaternion<f64>> {
    vectors(seed).map(|it| UnitQuaternion::new(Vector3::from(it)))
}

#[track_caller]
fn assert_same(ours: Quat<f64>, theirs: UnitQuaternion<f64>) {
    assert!((ours.inverse() * theirs.into()).v.length() < 1e-12, "{ours:?} is not {theirs}");
    assert!((ours.dot(ours) - 1.0).abs() < 1e-12);
}

#[test]
fn quaternions_agree_with_nalgebra() {
    for ((a, b), vector) in rotations(1).zip(rotations(2)).zip(vectors(3)) {
        let (ours, theirs) = (Quat::from(a), Vector3::from(vector));
        assert_same(ours * b.into(), a * b);
        assert_same(ours.fraction(0.3), a.powf(0.3));
        assert!((ours.rotate(vector) - (a * theirs).into()).length() < 1e-12);
        assert!((ours.unrotate(vector) - (a.inverse() * theirs).into()).length() < 1e-12);
        assert!((ours.rotation_vector().length() - 4.0 * (a.angle() / 4.0).tan()).abs() < 1e-9);
        assert_same(Quat::from_rotation_vector(ours.rotation_vector()), a);
    }
}

#[test]
fn the_shortest_arc_holds_up_to_opposites() {
    for (from, to) in vectors(4).zip(vectors(5)) {
        let theirs = UnitQuaternion::rotation_between(&Vector3::from(from), &Vector3::from(to));
        assert!(UnitQuaternion::from(Quat::between(from, to)).angle_to(&theirs.unwrap()) < 1e-7);
        for nudge in [0.0, 1e-12, 1e-6] {
            let to = -from + to * nudge;
            assert!((Quat::between(from, to).rotate(from).unit() - to.unit()).length() < 1e-9);
        }
        assert_same(Quat::between(from, Vec3::zero()), UnitQuaternion::identity());
    }
}

#[test]
fn half_angles_add_and_stop_as_angles_do() {
    for Vec3 { x, y, z } in vectors(6) {
        assert!((HalfAngle::of_point(x, y).radians() - y.atan2(x)).abs() < 1e-12);
        assert!((HalfAngle::of(x).plus(HalfAngle::of(y)).radians() - (x + y)).abs() < 1e-12);
        let stopped = HalfAngle::of(x).stopped_at(HalfAngle::of(z.abs())).radians();
        assert!((stopped - x.clamp(-z.abs(), z.abs())).abs() < 1e-12);
    }
}

#[test]
fn lanes_give_the_bits_of_plain_numbers() {
    fn check<S: Simd>(simd: S) {
        let row = |lane: usize| [lane as f32, 1.0, -2.0, 0.5, 0.25 * lane as f32, 3.0];
        let [a, b, c, x, y, z] = Wide::gather(simd, row);
        let all = Quat::between(Vec3::new(a, b, c), Vec3::new(x, y, z)).scattered();
        for lane in 0..Wide::<f32, S>::LANES {
            let [a, b, c, x, y, z] = row(lane);
            assert_eq!(all.rotation(lane), Quat::between(Vec3::new(a, b, c), Vec3::new(x, y, z)));
        }
    }
    dispatch!(simd_level(), simd => check(simd));
}
