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

use super::LegGoal;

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
    ) -> [Vector; 2] {
        let last = leg.hip_hinges.last().map_or(leg.hip, |it| it.0);
        for _ in 0..ROUNDS {
            let [(thigh, _), (knee, parent), (ankle, _)] =
                [last, leg.knee, leg.ankle].map(|it| place(pose, of, it));
            let axis = parent.rotation.rotate(goal.hinge);
            let bend =
                bend_hinged(knee - thigh, ankle - knee, axis, (line - thigh).length_squared());
            self.limits.rotate(pose, leg.knee, parent.localised(bend));
            for &(joint, axis) in &leg.hip_hinges {
                let ((at, parent), ankle) = (place(pose, of, joint), place(pose, of, leg.ankle).0);
                let [from, to] =
                    [ankle, line].map(|it| (it - at).across(parent.rotation.rotate(axis)));
                let lever = from.length_squared();
                let rotation =
                    Quat::between(from, to).fraction(lever / (lever + LEAST_LEVER * LEAST_LEVER));
                self.limits.rotate(pose, joint, parent.localised(rotation));
            }
        }
        let (ankle, parent) = place(pose, of, leg.ankle);
        let shin = parent.rotation * animated.parents[2].rotation.inverse();
        self.limits.rotate(
            pose,
            leg.ankle,
            animated.parents[2].localised(shin.inverse() * goal.rotation),
        );
        [ankle - goal.line, place(pose, of, leg.knee).0]
    }
}
