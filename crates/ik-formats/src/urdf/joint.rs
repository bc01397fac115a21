//! One `<joint>`.

use std::f64::consts::{PI, TAU};

use ik::{
    Limit, Real, Transform,
    nalgebra::{Quaternion, UnitQuaternion, Vector3},
};

use super::elements::Element;

/// Metres to either side, for a slider that has no ends.
const ENDLESS: f64 = 1e3;

const CHILDREN: [&str; 9] = [
    "<origin>",
    "<parent>",
    "<child>",
    "<axis>",
    "<limit>",
    "<mimic>",
    "<dynamics>",
    "<calibration>",
    "<safety_controller>",
];

/// A joint's rest transform and its limit.
pub(super) fn read<T: Real>(
    joint: &Element,
    version: Option<&str>,
    warnings: &mut Vec<String>,
) -> Result<(Transform<T>, Limit<T>), String> {
    let name = joint.text("name")?;
    let unknown = joint.values.keys().filter(|key| {
        key.starts_with('<') && !key.contains(':') && !CHILDREN.contains(&key.as_str())
    });
    warnings.extend(unknown.min().map(|child| {
        format!("{name:?} has {child}, which URDF does not know, and which was ignored")
    }));
    let rest = origin(joint)?.cast::<T>();
    let kind = joint.text("type")?.to_lowercase();
    let slides = match kind.as_str() {
        "revolute" | "continuous" => false,
        "prismatic" => true,
        "fixed" => return Ok((rest, Limit::Fixed)),
        "floating" => return Ok((rest, Limit::Free)),
        "planar" => {
            warnings.push(format!("{name:?} is a planar joint, which was made fixed"));
            return Ok((rest, Limit::Fixed));
        }
        _ => return joint.fault(format!(
            "has the type {kind:?}, not revolute, continuous, prismatic, fixed, floating or planar"
        )),
    };
    let axis = Vector3::from(joint.numbers("axis xyz")?.unwrap_or([1.0, 0.0, 0.0]));
    let Some(axis) = axis.try_normalize(1e-12).filter(|it| it.sum().is_finite()) else {
        return joint.fault("has an axis that is zero or not finite");
    };
    let [low, high] = if kind == "continuous" { [-PI, PI] } else { range(joint, version)? };
    if low == high {
        warnings.push(format!("{name:?} cannot move, as both ends of its limit are {low}"));
    } else if !slides && (30.0..=720.0).contains(&(high - low)) {
        warnings.push(format!("{name:?} has no stops, as its limit from {low} to {high} is in radians: were degrees meant?"));
    }
    let [low, high] = match slides {
        true => [low, high].map(|end| if end.is_finite() { end } else { ENDLESS.copysign(end) }),
        false if high - low >= TAU => [-PI, PI],
        false => [low, high].map(|end| end - (f64::midpoint(low, high) / TAU).trunc() * TAU),
    };
    let (axis, range) = (axis.map(T::of), T::of(low)..=T::of(high));
    Ok((rest, if slides { Limit::slider(axis, range) } else { Limit::hinge(axis, range) }))
}

/// Roll, pitch and yaw are about the parent's fixed X, Y and Z, in that order.
fn origin(joint: &Element) -> Result<Transform<f64>, String> {
    let rotation = match (joint.numbers("origin rpy")?, joint.numbers::<4>("origin quat_xyzw")?) {
        (Some(_), Some(_)) => return joint.fault("has both `rpy` and `quat_xyzw`"),
        (Some([roll, pitch, yaw]), None) => UnitQuaternion::from_euler_angles(roll, pitch, yaw),
        (None, Some(numbers)) => UnitQuaternion::new_normalize(Quaternion::from(numbers)),
        (None, None) => UnitQuaternion::identity(),
    };
    let origin = Transform {
        rotation,
        ..Transform::from_translation(joint.numbers("origin xyz")?.unwrap_or([0.0; 3]))
    };
    match (origin.translation.sum() + rotation.coords.sum()).is_finite() {
        true => Ok(origin),
        false => joint.fault("has an origin that is not finite"),
    }
}

/// An end that is left out is 0, and from URDF 1.2 on, no end at all.
fn range(joint: &Element, version: Option<&str>) -> Result<[f64; 2], String> {
    if joint.get("<limit>").is_none() {
        return joint
            .fault("has no <limit>: add one, or for a joint with no stops, make it continuous");
    }
    let missing = if matches!(version, None | Some("1.0" | "1.1")) { 0.0 } else { f64::INFINITY };
    match [
        joint.number("limit lower")?.unwrap_or(-missing),
        joint.number("limit upper")?.unwrap_or(missing),
    ] {
        [low, high] if high - low >= 0.0 => Ok([low, high]),
        [low, high] => {
            joint.fault(format!("has a limit from {low} to {high}, which runs backward"))
        }
    }
}
