//! One `[[solve.goal]]` table.

use ik::{
    AnyGoal, Pole, Real, SolverKind,
    nalgebra::{Point3, UnitQuaternion, Vector3},
};
use ik_scene_file::{
    Names, Problem, checked, choose, non_negative, share,
    tables::{self, Maybe, Numbers, Text, Whole},
};
use ik_smooth::{Easing, Rate, Response, Track};
use toml::Spanned;

use super::{
    direction, finite, radians, rotation,
    solve::{only_for, span},
    vector,
};
use crate::{goal::AnimatedGoal, smoothing::Smoothing};

pub(super) fn goal<T: Real>(
    table: &tables::Goal,
    kind: SolverKind,
    joints: &Names,
) -> Result<AnimatedGoal<T>, Problem> {
    only_for(kind, "priority", span(&table.priority))?;
    only_for(kind, "importance", span(&table.importance))?;
    only_for(kind, "aim", span(&table.aim))?;
    only_for(kind, "up", span(&table.up))?;
    only_for(kind, "up_axis", span(&table.up_axis))?;
    only_for(kind, "rotation", span(&table.rotation))?;
    only_for(kind, "rpy", span(&table.rpy))?;
    only_for(kind, "axis", span(&table.axis))?;
    only_for(kind, "direction", span(&table.direction))?;
    only_for(kind, "contact", span(&table.contact))?;
    only_for(kind, "pole", span(&table.pole))?;
    only_for(kind, "pole_direction", span(&table.pole_direction))?;
    only_for(kind, "pole_from_tip", span(&table.pole_from_tip))?;
    only_for(kind, "twist", span(&table.twist))?;
    only_for(kind, "offset", table.offset.map(|_| table.joint.span()))?;
    let name = table.joint.get_ref();
    let refuse = |why: &str| Err(Problem::at(&table.joint, format!("the goal for {name:?} {why}")));
    let given =
        |value: &Maybe<Numbers<3>>| value.as_ref().map(|value| vector::<T>(*value.get_ref()));

    if table.position.is_some() && table.path.is_some() {
        return refuse("has both `position` and `path`: keep one");
    } else if table.curve.is_some() && table.path.is_none() {
        return refuse("has a `curve`, which goes only with a `path`");
    }
    let path = track((&table.position, &table.path, &table.curve), &format!("{name:?}"))?;
    let pole = match (given(&table.pole), given(&table.pole_direction), given(&table.pole_from_tip))
    {
        (None, None, None) => None,
        (Some(point), None, None) => Some(Pole::Point(point)),
        (None, Some(direction), None) => Some(Pole::Direction(direction)),
        (None, None, Some(toes)) => Some(Pole::FromTip(toes)),
        _ => return refuse("has more than one of `pole`, `pole_direction` and `pole_from_tip`"),
    };
    let rotation = match (&table.rotation, finite(&table.rpy, "rpy")?) {
        (Some(_), Some(_)) => return refuse("has both `rotation` and `rpy`: keep one"),
        (Some(numbers), None) => Some(rotation(numbers, name)?),
        (None, degrees) => degrees.map(|it| {
            UnitQuaternion::from_euler_angles(radians(it.x), radians(it.y), radians(it.z))
        }),
    };
    let align = match (direction(&table.axis, "axis")?, direction(&table.direction, "direction")?) {
        (None, None) => None,
        (Some(_), Some(_)) if rotation.is_some() || table.aim.is_some() => {
            return refuse("has an `axis` and also a rotation or an `aim`: keep one");
        }
        (Some(axis), Some(direction)) => {
            Some([axis, direction].map(|it| it.normalize().map(T::of)))
        }
        _ => return refuse("needs both `axis` and `direction`, or neither"),
    };
    let is_turned = rotation.is_some() || align.is_some();
    let placed = path.is_some() || table.attach.is_some() || table.recorded.is_some();
    if !placed && (kind != SolverKind::Dls || !is_turned || table.aim.is_some()) {
        return refuse("needs a `position`, a `path` or `attach`");
    }
    if kind == SolverKind::Aim && table.aim.is_none() && table.recorded.is_none() {
        return refuse("needs `aim`: the axis of the joint that should point");
    }
    if (pole.is_some() || table.twist.is_some()) && (!placed || table.aim.is_some()) {
        return refuse("has a pole or a twist, which go only with a position to reach");
    }
    let up = match (given(&table.up_axis), given(&table.up)) {
        (Some(axis), Some(direction)) => Some([axis, direction]),
        (None, None) => None,
        _ => return refuse("needs both `up_axis` and `up`, or neither"),
    };
    let is_axis = |Numbers(axis): Numbers<3>| axis != [0.0; 3];
    let priority = checked(&table.priority, "priority", "within ±2 billion", |Whole(it)| {
        i32::try_from(it).is_ok()
    })?;
    Ok(AnimatedGoal {
        joint: joints.find(&table.joint)?,
        path,
        smoothing: table.smooth.as_ref().map(smoothing).transpose()?,
        attach: table.attach.as_ref().map(|joint| joints.find(joint)).transpose()?,
        keys: AnyGoal {
            rotation,
            align: align.or(up),
            aim: checked(&table.aim, "aim", "a direction", is_axis)?
                .map(|axis| (vector(axis), Point3::origin())),
            pole,
            twist: radians(table.twist.as_ref().map_or(0.0, |twist| *twist.get_ref())),
            offset: table.offset.map(vector).unwrap_or_default(),
            weight: T::of(share(&table.weight, "weight")?.unwrap_or(1.0)),
            priority: priority.map_or(0, |Whole(priority)| priority as i32),
            importance: T::of(non_negative(&table.importance, "importance")?.unwrap_or(1.0)),
            is_contact: table.contact.as_ref().is_some_and(|it| *it.get_ref()),
            ..AnyGoal::default()
        },
    })
}

/// The track of a `position`, or else of a `path` with its `curve`. `owner` is for errors.
pub(super) fn track<T: Real>(
    (position, path, between): (&Maybe<Numbers<3>>, &Maybe<Vec<Numbers<4>>>, &Option<Text>),
    owner: &str,
) -> Result<Option<Track<Vector3<T>>>, Problem> {
    let Some(path) = path else {
        return Ok(position
            .as_ref()
            .and_then(|it| Track::step([(T::zero(), vector(*it.get_ref()))]).ok()));
    };
    let key = |&Numbers([time, x, y, z]): &Numbers<4>| (T::of(time), vector(Numbers([x, y, z])));
    let keys = path.get_ref().iter().map(key);
    let track = match between.as_ref().map_or(Ok(Curve::Eased(Easing::Linear)), curve)? {
        Curve::Step => Track::step(keys),
        Curve::Cubic => Track::cubic(keys),
        Curve::Eased(easing) => Track::eased(keys, easing),
    };
    track.map(Some).map_err(|why| Problem::at(path, format!("in the `path` of {owner}, {why}")))
}

/// How a path goes from key to key.
#[derive(Clone, Copy)]
enum Curve {
    Step,
    Cubic,
    Eased(Easing),
}

fn curve(name: &Text) -> Result<Curve, Problem> {
    let eased = Easing::ALL.iter().map(|&easing| (easing.name(), Curve::Eased(easing)));
    let curves: Vec<_> =
        [("step", Curve::Step), ("cubic", Curve::Cubic)].into_iter().chain(eased).collect();
    name.get_ref().parse().map(Curve::Eased).or_else(|_| choose("curve", name, &curves))
}

fn smoothing(table: &Spanned<tables::Smooth>) -> Result<Smoothing, Problem> {
    let tables::Smooth { half_life, smooth_time } = table.get_ref();
    match (non_negative(half_life, "half_life")?, non_negative(smooth_time, "smooth_time")?) {
        (Some(seconds), None) => Ok(Smoothing::Decay(Rate::half_life(seconds))),
        (None, Some(seconds)) => Ok(Smoothing::Spring(Response::smooth_time(seconds))),
        _ => Err(Problem::at(table, "`smooth` needs exactly one of `half_life` and `smooth_time`")),
    }
}
