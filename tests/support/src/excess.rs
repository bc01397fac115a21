//! How far a joint is outside its limit, from the definitions and with plain trigonometry.

use std::f64::consts::{PI, TAU};

use ik::{AxisOrder, Joint, Limit, Transform};

use crate::{Rotation, Vector, degrees_apart, turn};

/// In degrees; for a slider, in hundredths of its range. Zero or less is legal.
pub fn excess(joint: &Joint<f64>, local: &Transform<f64>) -> f64 {
    let rest = joint.rest();
    let motion = rest.rotation.inverse() * local.rotation;
    match *joint.limit() {
        Limit::Hinge { axis, range, .. } => {
            let angle = twist(motion, axis);
            degrees_apart(motion, turn(axis, angle.to_degrees())).max(beyond(angle, range))
        }
        Limit::Ball { axis, centre, toward, swing, twist: range, .. } => {
            let motion = Rotation::rotation_between(&centre, &axis).unwrap() * motion;
            let (axis, bone) = (axis.normalize(), motion * axis.normalize());
            let across = axis.cross(&toward).normalize();
            let bearing = bone.dot(&across).atan2(bone.dot(&across.cross(&axis)));
            let radii = swing.map(|angle| (angle / 4.0).tan().max(1e-12));
            let angle = axis.cross(&bone).norm().atan2(axis.dot(&bone));
            // The distance to the edge, to first order: the overshoot divided by its gradient.
            let at = [bearing.cos(), bearing.sin()].map(|part| part * (angle / 4.0).tan());
            let outside = (at[0] / radii[0]).hypot(at[1] / radii[1]);
            let normal = (at[0] / radii[0].powi(2)).hypot(at[1] / radii[1].powi(2));
            let swung = if outside > 1.0 {
                (outside - 1.0) * outside / normal * 4.0 * (angle / 4.0).cos().powi(2)
            } else {
                0.0
            };
            swung.to_degrees().max(beyond(twist(motion, axis), range))
        }
        Limit::Angles { order, ranges, .. } => {
            let [i, j, k] = axes(order);
            let sign = if (i + 1) % 3 == j { 1.0 } else { -1.0 };
            let m = motion.to_rotation_matrix().into_inner();
            let first = (-sign * m[(j, k)]).atan2(m[(k, k)]);
            let second = (sign * m[(i, k)]).atan2(m[(i, i)].hypot(m[(i, j)]));
            let third = (-sign * m[(i, j)]).atan2(m[(i, i)]);
            // Toward gimbal lock, an error in an outer angle is an ever smaller error in the rotation.
            let worst = |a, b: f64, c| {
                (beyond(a, ranges[i]).max(beyond(c, ranges[k])) * b.cos().abs())
                    .max(beyond(b, ranges[j]))
            };
            worst(first, second, third).min(worst(first + PI, PI - second, third + PI))
        }
        Limit::Slider { axis, range, .. } => {
            let (axis, shift) =
                (rest.rotation * axis.normalize(), local.translation - rest.translation);
            100.0 * (shift - axis * shift.dot(&axis).clamp(range[0], range[1])).norm()
                / (range[1] - range[0])
        }
        Limit::Planar { normal, .. } => {
            let shift = local.translation - rest.translation;
            let lift = shift.dot(&(rest.rotation * normal.normalize())).abs();
            let size = shift.norm() + rest.translation.norm();
            let tilt = degrees_apart(motion, turn(normal, twist(motion, normal).to_degrees()));
            tilt.max(if lift > 0.0 { (lift / size).to_degrees() } else { 0.0 })
        }
        _ => 0.0,
    }
}

pub(crate) fn axes(order: AxisOrder) -> [usize; 3] {
    let name = format!("{order:?}").to_lowercase().into_bytes();
    [0, 1, 2].map(|place| usize::from(name[place] - b'x'))
}

fn twist(motion: Rotation, axis: Vector) -> f64 {
    2.0 * motion.imag().dot(&axis.normalize()).atan2(motion.w)
}

fn beyond(angle: f64, [low, high]: [f64; 2]) -> f64 {
    let off = (angle - (low + high) / 2.0 + PI).rem_euclid(TAU) - PI;
    (off.abs() - (high - low) / 2.0).to_degrees()
}
