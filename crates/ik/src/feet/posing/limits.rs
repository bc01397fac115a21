//! Rotates a joint within its limit. A joint that the animation has outside its limit may stay as far outside, since
//! the planter does not correct the animation's own faults.

use alloc::vec::Vec;

use crate::{
    Limit, LocalPose, Real, Skeleton, feet::geometry::Rotation, math::Quat, rig::freedom::Freedom,
};

#[derive(Debug)]
pub(in crate::feet) struct JointLimits<T: Real>(Vec<JointLimit<T>>);

#[derive(Debug)]
enum JointLimit<T: Real> {
    Free,
    Fixed,
    Limited(Freedom<T>),
}

/// Whether no solver may rotate a joint.
pub(super) fn is_fixed<T: Real>(skeleton: &Skeleton<T>, joint: usize) -> bool {
    let joint = &skeleton.joints()[joint];
    matches!(joint.limit(), Limit::Fixed | Limit::Slider { .. } | Limit::Mimic { .. })
        || joint.stiffness() == T::one()
}

#[inline(always)]
fn widened<T: Real>(Quat { v, w }: Rotation) -> Quat<T> {
    Quat { v: v.cast(), w: T::of(w.into()) }
}

/// Puts a rotation before a joint's local one, whatever its limit.
#[inline(always)]
pub(super) fn rotate<T: Real>(pose: &mut (impl LocalPose<T> + ?Sized), joint: usize, by: Rotation) {
    pose.set_rotation(joint, (widened(by) * pose.local(joint).rotation.into()).into());
}

impl<T: Real> JointLimits<T> {
    pub fn new(skeleton: &Skeleton<T>) -> Self {
        let limit = |(index, joint)| match Freedom::new(joint) {
            _ if is_fixed(skeleton, index) => JointLimit::Fixed,
            freedom if freedom.is_limited() => JointLimit::Limited(freedom),
            _ => JointLimit::Free,
        };
        Self(skeleton.joints().iter().enumerate().map(limit).collect())
    }

    /// If a joint may not have this rotation put before its local one, it gives the nearest that it may.
    #[inline(always)]
    pub(super) fn restrain(
        &self,
        pose: &(impl LocalPose<T> + ?Sized),
        joint: usize,
        by: Rotation,
    ) -> Option<Rotation> {
        match &self.0[joint] {
            JointLimit::Free => None,
            JointLimit::Fixed => Some(Rotation::identity()),
            JointLimit::Limited(freedom) => {
                restrain(freedom, pose.local(joint).rotation.into(), widened(by))
            }
        }
    }

    /// Puts a rotation before a joint's local one, or as much of it as the limit allows.
    #[inline(always)]
    pub(super) fn rotate(
        &self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        joint: usize,
        by: Rotation,
    ) {
        rotate(pose, joint, self.restrain(pose, joint, by).unwrap_or(by));
    }
}

fn restrain<T: Real>(freedom: &Freedom<T>, animated: Quat<T>, by: Quat<T>) -> Option<Rotation> {
    let (nearest, Some(_)) = freedom.split(by * animated) else { return None };
    let (legal, nearest) = match freedom.split(animated) {
        (_, None) => (animated, nearest),
        (core, Some(_)) => {
            let legal = freedom.local_of(core);
            let (nearest, Some(_)) = freedom.split(by * legal) else { return None };
            (legal, nearest)
        }
    };
    let Quat { v, w } = freedom.local_of(nearest) * legal.inverse();
    Some(Quat { v: v.cast(), w: w.widen() as f32 }.unit())
}
