//! One `<joint>`.

use std::f64::consts::{PI, TAU};

use ik::{
    Limit, Transform,
    nalgebra::{Quaternion, UnitQuaternion, Vector3},
};

use super::elements::Element;

/// Metres to either side for a slider that has no ends, and radians for a mimic that has none.
const ENDLESS: f64 = 1e3;

/// The library takes a larger angle for degrees that were given by mistake.
const MOST_RADIANS: f64 = 2.0 * TAU;

/// How a joint moves.
#[derive(Clone, Copy)]
pub(super) enum Motion {
    /// A revolute, continuous or prismatic joint.
    Single(Single),
    Other(Limit<f64>),
}

#[derive(Clone, Copy)]
pub(super) struct Single {
    pub axis: Vector3<f64>,
    /// As the file has it. An end that it lacks is infinite.
    pub range: [f64; 2],
    pub slides: bool,
}

impl Single {
    /// With its whole range, which only a slider or a mimic can have.
    pub fn whole_limit(self) -> Limit<f64> {
        let [low, high] =
            self.range.map(|end| if end.is_finite() { end } else { ENDLESS.copysign(end) });
        if self.slides {
            Limit::slider(self.axis, low..=high)
        } else {
            Limit::hinge(self.axis, low..=high)
        }
    }

    /// Of a hinge's range it keeps at most a whole turn: the one nearest to zero.
    pub fn limit(self) -> Limit<f64> {
        let [low, high] = self.range;
        if self.slides {
            return self.whole_limit();
        }
        let start = (-PI).min(high - TAU).max(low);
        let [low, high] = if high - low >= TAU { [start, start + TAU] } else { [low, high] };
        let is_far = low.abs().max(high.abs()) > MOST_RADIANS;
        let turns = if is_far { (f64::midpoint(low, high) / TAU).trunc() * TAU } else { 0.0 };
        Limit::hinge(self.axis, low - turns..=high - turns)
    }
}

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

/// A joint's rest transform, and how it moves.
pub(super) fn read(
    joint: &Element,
    version: Option<&str>,
    warnings: &mut Vec<String>,
) -> Result<(Transform<f64>, Motion), String> {
    let name = joint.text("name")?;
    let unknown = joint.values.keys().filter(|key| {
        key.starts_with('<') && !key.contains(':') && !CHILDREN.contains(&key.as_str())
    });
    warnings.extend(unknown.min().map(|child| {
        format!("{name:?} has {child}, which URDF does not know, and which was ignored")
    }));
    let rest = origin(joint)?;
    let kind = joint.text("type")?.to_lowercase();
    let slides = match kind.as_str() {
        "revolute" | "continuous" => false,
        "prismatic" => true,
        "fixed" => return Ok((rest, Motion::Other(Limit::Fixed))),
        "floating" => return Ok((rest, Motion::Other(Limit::Free))),
        "planar" => return Ok((rest, Motion::Other(Limit::planar(axis(joint)?)))),
        _ => return joint.fault(format!(
            "has the type {kind:?}, not revolute, continuous, prismatic, fixed, floating or planar"
        )),
    };
    let (axis, endless) = (axis(joint)?, [f64::NEG_INFINITY, f64::INFINITY]);
    let mut range @ [low, high] =
        if kind == "continuous" { endless } else { range(joint, version)? };
    if low > high {
        // That is how Bullet's files say that there are no stops.
        warnings.push(format!(
            "{name:?} has no stops, as its limit runs backward, from {low} to {high}"
        ));
        range = endless;
    } else if low == high && joint.get("<mimic>").is_none() {
        warnings.push(format!("{name:?} cannot move, as both ends of its limit are {low}"));
    } else if !slides && (30.0..=720.0).contains(&(high - low)) {
        warnings.push(format!("{name:?} has no stops, as its limit from {low} to {high} is in radians: were degrees meant?"));
    }
    Ok((rest, Motion::Single(Single { axis, range, slides })))
}

fn axis(joint: &Element) -> Result<Vector3<f64>, String> {
    let axis = Vector3::from(joint.numbers("axis xyz")?.unwrap_or([1.0, 0.0, 0.0]));
    let unit = axis.try_normalize(1e-12).filter(|it| it.sum().is_finite());
    unit.map_or_else(|| joint.fault("has an axis that is zero or not finite"), Ok)
}

/// Roll, pitch and yaw are about the parent's fixed X, Y and Z, in that order.
pub(super) fn origin(joint: &Element) -> Result<Transform<f64>, String> {
    let rotation = match (joint.numbers("origin rpy")?, joint.numbers::<4>("origin quat_xyzw")?) {
        (Some(_), Some(_)) => return joint.fault("has both `rpy` and `quat_xyzw`"),
        (Some([roll, pitch, yaw]), None) => UnitQuaternion::from_euler_angles(roll, pitch, yaw),
        (None, Some(numbers)) => UnitQuaternion::new_normalize(Quaternion::from(numbers)),
        (None, None) => UnitQuaternion::identity(),
    };
    let translation = joint.numbers("origin xyz")?.unwrap_or([0.0; 3]);
    let origin = Transform::new(translation, rotation, [1.0; 3]);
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
    let low = joint.number("limit lower")?.unwrap_or(-missing);
    let high = joint.number("limit upper")?.unwrap_or(missing);
    if (high - low).is_nan() {
        return joint.fault(format!("has a limit from {low} to {high}"));
    }
    Ok([low, high])
}
