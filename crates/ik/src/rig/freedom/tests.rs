//! Each kind of limit against angles that are worked out apart, and its motions against finite differences.

use alloc::vec::Vec;

use nalgebra::{UnitQuaternion, Vector3};

use super::*;
use crate::{AxisOrder, Transform};

fn rest() -> UnitQuaternion<f64> {
    UnitQuaternion::new(Vector3::new(0.3, -0.7, 0.4))
}

fn freedom(limit: Limit<f64>) -> Freedom<f64> {
    Freedom::new(
        &Joint::new("", None, Transform::new([0.0; 3], rest(), [1.0; 3])).with_limit(limit),
    )
}

/// The scaled axis of the nearest legal motion to one that is given as a scaled axis.
fn clamped(limit: Limit<f64>, motion: [f64; 3]) -> Vector3<f64> {
    let local = freedom(limit).nearest_local((rest() * UnitQuaternion::new(motion.into())).into());
    (rest().inverse() * UnitQuaternion::from(local)).scaled_axis()
}

#[test]
fn a_motion_past_a_stop_ends_on_it() {
    let hinge = Limit::hinge([0.0, 1.0, 0.0], 0.2..=1.5);
    let ball = Limit::oval_ball([0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.9, 0.4], -0.1..=0.3);
    let angles = Limit::angles(AxisOrder::Zyx, [-0.2..=0.6, -0.3..=0.3, -1.0..=0.5]);
    for (limit, given, legal) in [
        (hinge, [0.0, 1.0, 0.0], [0.0, 1.0, 0.0]),
        (hinge, [0.0, -1.0, 0.0], [0.0, 0.2, 0.0]),
        (hinge, [0.0, 3.0, 0.0], [0.0, 1.5, 0.0]),
        (ball, [0.0, 2.0, 0.0], [0.0, 0.9, 0.0]),
        (ball, [-2.0, 0.0, 0.0], [-0.4, 0.0, 0.0]),
        (ball, [0.0, 0.0, -1.0], [0.0, 0.0, -0.1]),
        (angles, [1.0, 0.0, 0.0], [0.6, 0.0, 0.0]),
        (angles, [0.0, 0.0, -1.4], [0.0, 0.0, -1.0]),
    ] {
        assert!(
            (clamped(limit, given) - Vector3::from(legal)).norm() < 1e-6,
            "{limit:?} {given:?}"
        );
    }
}

#[test]
fn a_step_rotates_about_its_motions_axis() {
    for limit in [
        Limit::Unlimited,
        Limit::hinge([1.0, 2.0, 0.0], -0.4..=2.0),
        Limit::ball([0.0, 1.0, 1.0], 1.2, -0.5..=0.5),
        Limit::oval_ball([0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [1.4, 0.5], -0.2..=0.6),
        Limit::angles(AxisOrder::Yxz, [-1.0..=0.6, -0.9..=0.3, -1.0..=0.5]),
    ] {
        let (angular, mut motions) = (freedom(limit).angular, Vec::new());
        let core = angular.sample([0.3, -0.5, 0.4]);
        angular.motions(core, core, |motion| motions.push(motion));
        assert_eq!(motions.len(), angular.motion_count());
        for (index, motion) in motions.iter().enumerate() {
            let step = |size| {
                angular.moved(core, [0, 1, 2].map(|it| if it == index { size } else { 0.0 }))
            };
            let velocity = (step(1e-6) * core.inverse()).rotation_vector() * 1e6;
            assert!((velocity - motion.axis).length() < 1e-4, "{limit:?} {index}");
            assert!(motion.room[0] < 0.0 && motion.room[1] > 0.0 && angular.allows(step(3.0)));
        }
    }
}
