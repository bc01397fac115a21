//! First values for new limits, poles and rotations, which leave the pose as it is.

use ik::{
    AxisOrder, Limit,
    nalgebra::{Point3, Rotation3, UnitQuaternion, Vector3},
};
use toml_edit::Value;

use super::{chains, draft::tidy_list};
use crate::stage::{GoalState, Stage};

/// On the side that a chain is bent to, or if it is straight, on any side.
pub fn pole_place(stage: &Stage, chain: &[usize]) -> Point3<f64> {
    let at: Vec<_> = chain.iter().map(|&joint| stage.moment.at(joint)).collect();
    let length: f64 = at.windows(2).map(|bone| (bone[1] - bone[0]).norm()).sum();
    let line = (at[at.len() - 1] - at[0]).try_normalize(0.0).unwrap_or(Vector3::y());
    let out = |joint: &Point3<f64>| (joint - at[0]) - line * line.dot(&(joint - at[0]));
    let apex = at.iter().max_by(|a, b| out(a).norm().total_cmp(&out(b).norm())).unwrap_or(&at[0]);
    let (apex, side) = match out(apex).try_normalize(length * 0.005) {
        Some(side) => (*apex, side),
        None => {
            (at[0] + line * length * 0.5, Vector3::ith(if line.z.abs() < 0.7 { 2 } else { 1 }, 1.0))
        }
    };
    beyond_reach([at[0], apex], side, length)
}

/// The place for a pole, out to a unit `side` of the `middle` of a chain. No goal that the chain reaches can pass it.
pub fn beyond_reach(
    [root, middle]: [Point3<f64>; 2],
    side: Vector3<f64>,
    length: f64,
) -> Point3<f64> {
    let (along, spare) =
        ((middle - root).dot(&side), (1.15 * length).powi(2) - (middle - root).norm_squared());
    middle + side * ((along * along + spare).sqrt() - along)
}

/// A value for one of the keys for a pole.
pub fn pole(key: &str, stage: &Stage, goal: &GoalState) -> Value {
    let at =
        goal.pole.map_or_else(|| pole_place(stage, stage.info.branch(goal.id)), |pole| pole.at);
    let input = || stage.info.skeleton.model_transform(&stage.moment.input, goal.joint).rotation();
    let way = match key {
        "pole" => return chains::point(stage, at),
        "pole_direction" => at - goal.middle(),
        _ => goal.rotation.unwrap_or_else(input).inverse() * (at - goal.middle()),
    };
    tidy_list(&way.normalize(), 100.0)
}

/// The tip's present rotation, as a value for its goal.
pub fn rotation(stage: &Stage, goal: &GoalState) -> Value {
    let lineage = stage.info.skeleton.lineage(goal.joint);
    let product = lineage.fold(UnitQuaternion::identity(), |below, joint| {
        stage.moment.solved[joint].rotation * below
    });
    let anchor = Rotation3::from_matrix_eps(&goal.anchor, 1e-12, 100, Rotation3::identity());
    tidy_list(&(UnitQuaternion::from(anchor).inverse() * product).coords, 1.0)
}

/// A limit of this kind, from the joint's bone and from how it is bent now.
pub fn limit(kind: &str, stage: &Stage, index: usize) -> Limit<f64> {
    let (joints, local) = (stage.info.skeleton.joints(), &stage.moment.solved[index]);
    let rest = joints[index].rest();
    let unit = |way: Vector3<f64>| Some(way.try_normalize(0.0)?.map(|it| (it * 1e3).round() / 1e3));
    let coming = rest.rotation.inverse() * rest.translation;
    let bones = joints
        .iter()
        .filter(|joint| joint.parent() == Some(index))
        .map(|joint| joint.rest().translation);
    let bone = bones
        .max_by(|a, b| a.norm().total_cmp(&b.norm()))
        .and_then(unit)
        .or(unit(coming))
        .unwrap_or(Vector3::y());
    let either_way = |degrees: f64| -degrees.to_radians()..=degrees.to_radians();
    match kind {
        "hinge" => {
            let bend = coming.cross(&(rest.rotation.inverse() * local.rotation * bone));
            let Some(axis) = unit(bend).filter(|_| bend.norm() > coming.norm() * 0.03) else {
                return Limit::hinge(Vector3::ith(bone.iamin(), 1.0), either_way(150.0));
            };
            // From straight to 150° of bend, wherever the rest pose is in that.
            let at_rest =
                coming.cross(&bone).dot(&axis).atan2(coming.dot(&bone)).to_degrees().round();
            Limit::hinge(axis, (-at_rest).to_radians()..=(150.0 - at_rest).to_radians())
        }
        "ball" => Limit::ball(bone, 60_f64.to_radians(), either_way(45.0)),
        "angles" => Limit::angles(AxisOrder::Xyz, [45.0; 3].map(either_way)),
        "slider" => Limit::slider(bone, -coming.norm() / 2.0..=coming.norm() / 2.0),
        "planar" => Limit::planar(Vector3::ith(bone.iamin(), 1.0)),
        "fixed" => Limit::Fixed,
        "free" => Limit::Free,
        _ => Limit::Unlimited,
    }
}
