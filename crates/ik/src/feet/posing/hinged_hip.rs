//! Solves a robot's leg, whose hip is several hinges in a row.

use alloc::vec::Vec;

use crate::{
    Limit, LocalPose, Real, Skeleton,
    feet::{
        animated::{Animated, Axes},
        geometry::{Rotation, Vector},
        legs::{Leg, Legs},
    },
    math::{Quat, Vec3},
    solver::bend_hinged,
};

use super::leg::{LegGoal, PosedLeg};

/// Each hinge is placed so many times. Their axes are about square to each other, so that settles quickly.
const ROUNDS: usize = 4;
/// A hinge whose axis passes much nearer than this to the foot hardly moves it, and is hardly turned.
const LEAST_LEVER: f32 = 0.1;

/// Each hinge of a leg's hip, with its axis in its parent's axes. There are none if the hip is one joint.
pub(in crate::feet) fn hip_hinges<T: Real>(
    skeleton: &Skeleton<T>,
    leg: &Leg,
) -> Vec<(usize, Vector)> {
    let hinge = |&index: &usize| {
        let joint = &skeleton.joints()[index];
        let Limit::Hinge { axis, .. } = joint.limit().cast::<f32>() else { return None };
        Some((
            index,
            Rotation::from(joint.rest().cast::<f32>().rotation).rotate(Vec3::from(axis).unit()),
        ))
    };
    let inner: Vec<_> =
        leg.bones[1].iter().filter(|&&it| it != leg.knee).filter_map(hinge).collect();
    hinge(&leg.hip)
        .filter(|_| !inner.is_empty())
        .map_or(Vec::new(), |first| [first].into_iter().chain(inner).collect())
}

/// Where a joint of the leg is from its hip, with its parent's axes.
fn place<T: Real>(
    pose: &(impl LocalPose<T> + ?Sized),
    (leg, animated): (&Leg, &Animated),
    joint: usize,
) -> (Vector, Axes) {
    let (mut at, mut parent, mut last) = (Vector::zero(), animated.parents[0], leg.hip);
    for &next in leg.bones[1].iter().chain(&leg.bones[2]) {
        if last == joint {
            break;
        }
        parent = parent.child(pose, last).1;
        (at, last) = (at + parent.child(pose, next).0, next);
    }
    (at, parent)
}

impl<T: Real> Legs<T> {
    /// As [`pose_leg`](Self::pose_leg), for an ankle that is to be at the end of this `line`.
    pub(super) fn pose_hinged_hip(
        &self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        of @ (leg, animated): (&Leg, &Animated),
        goal: &LegGoal,
        line: Vector,
    ) -> PosedLeg {
        let knee_axis = animated.parents[1].rotation.rotate(goal.hinge);
        let most_along = |way: Vector| {
            let along =
                |it: &(usize, Vector)| place(pose, of, it.0).1.rotation.rotate(it.1).dot(way).abs();
            let each = leg.hip_hinges.iter().map(|it| (it.0, along(it)));
            each.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(leg.hip, |it| it.0)
        };
        // Two hinges place the ankle. A third lies along the thigh, and turns the foot to its heading.
        let (pitch, yaw) = (most_along(knee_axis), most_along(animated.thigh));
        let yaw = (leg.hip_hinges.len() > 2).then_some(yaw);
        for _ in 0..ROUNDS {
            let [(thigh, _), (knee, parent), (ankle, _)] =
                [pitch, leg.knee, leg.ankle].map(|it| place(pose, of, it));
            let axis = parent.rotation.rotate(goal.hinge);
            let bend =
                bend_hinged(knee - thigh, ankle - knee, axis, (line - thigh).length_squared());
            self.limits.rotate(pose, leg.knee, parent.localised(bend));
            for &(joint, own) in &leg.hip_hinges {
                let (at, parent) = place(pose, of, joint);
                let ways = if yaw == Some(joint) {
                    let now = place(pose, of, leg.knee).1.rotation.rotate(goal.hinge);
                    [now, goal.rotation.rotate(knee_axis)]
                } else {
                    [place(pose, of, leg.ankle).0 - at, line - at]
                };
                let [from, to] = ways.map(|it| it.across(parent.rotation.rotate(own)));
                let lever = from.length_squared();
                let rotation =
                    Quat::between(from, to).fraction(lever / (lever + LEAST_LEVER * LEAST_LEVER));
                self.limits.rotate(pose, joint, parent.localised(rotation));
            }
            // A robot's ankle is hinges in a row too, and each takes what it can of the rotation that is left.
            for &joint in &leg.bones[2] {
                let foot = place(pose, of, leg.ankle).1.child(pose, leg.ankle).1.rotation;
                let rest = goal.rotation * animated.parents[3].rotation * foot.inverse();
                self.limits.rotate(pose, joint, place(pose, of, joint).1.localised(rest));
            }
        }
        let [ankle, knee] = [leg.ankle, leg.knee].map(|it| place(pose, of, it).0);
        PosedLeg { shortfall: ankle - goal.line, thigh: knee, rise: 0.0, pitch: 0.0, slack: 0.0 }
    }
}
