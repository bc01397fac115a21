//! The bend of a limb whose hinge is known, for a caller that has already read the bones.

use super::triangle::Triangle;
use crate::math::{HalfAngle, Lane, Quat, Vec3};

/// A joint that comes in bent backward stays so until it is asked to bend by this many radians more.
const BACKWARD_FADE: f32 = 0.3;

/// The rotation of the `lower` bone about a unit `axis` that puts its tip at a squared distance from the root.
#[inline]
pub(crate) fn bend_hinged(
    upper: Vec3<f32>,
    lower: Vec3<f32>,
    axis: Vec3<f32>,
    distance_squared: f32,
) -> Quat<f32> {
    let mut angle = Triangle::new(upper, lower, axis).open(distance_squared, 1.0).angle;
    let sine = upper.cross(lower).dot(axis);
    if sine < 0.0 {
        // Motion capture overextends its knees a little, and flipping them forward would pop.
        let twice_own = 2.0 * HalfAngle::of_point(upper.dot(lower), sine).shortest().approx_angle();
        let wanted = angle.shortest().approx_angle();
        let staying = 1.0 - ((wanted + twice_own) / BACKWARD_FADE).smooth_step();
        angle = HalfAngle::from_approx_angle(wanted + twice_own * staying);
    }
    Quat::about(axis, angle)
}
