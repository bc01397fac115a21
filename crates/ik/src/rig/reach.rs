//! How far a chain can reach, and how near.

use super::{Limit, LocalPose, Skeleton};
use crate::{Error, math::Real};

/// The distances from a chain's root between which bone lengths let its tip be.
///
/// Stops on turning may rule out more. Sliders count with their whole travel, and a free or planar joint
/// makes the reach infinite.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reach<T: Real = f32> {
    bones: T,
    longest: T,
    travel: T,
}

impl<T: Real> Reach<T> {
    /// The farthest that the tip can be from the root.
    pub fn farthest(&self) -> T {
        self.bones + self.travel
    }

    /// The radius of the blind zone around the root, which the tip cannot enter. It is what the
    /// longest bone has over all the others together, and often 0.
    pub fn nearest(&self) -> T {
        (self.longest + self.longest - self.farthest()).max(T::zero())
    }

    /// The sum of the bones, which tolerances scale with.
    pub(crate) fn bones(&self) -> T {
        self.bones
    }

    #[inline(always)]
    pub(crate) fn with_bone(self, length: T) -> Self {
        Self { bones: self.bones + length, longest: self.longest.at_least(length), ..self }
    }

    pub(crate) fn with_travel(self, travel: T) -> Self {
        Self { travel: self.travel + travel, ..self }
    }
}

impl<T: Real> Skeleton<T> {
    /// The reach of the chain from `root` down to `tip`, in model units, with the bone lengths
    /// that `pose` gives it.
    ///
    /// # Errors
    /// If `tip` is not below `root`, or the pose has too few joints.
    pub fn reach(
        &self,
        pose: &(impl LocalPose<T> + ?Sized),
        root: usize,
        tip: usize,
    ) -> Result<Reach<T>, Error> {
        let path = self.path(root, tip)?;
        let (index, count) = (self.joints().len() - 1, pose.joint_count());
        if index >= count {
            return Err(Error::NoSuchJoint { index, count });
        }
        let parent = self.joints()[root].parent();
        let mut above = parent.map(|joint| self.model_transform(pose, joint)).unwrap_or_default();
        let mut reach = Reach::default();
        for index in path {
            let (joint, local) = (&self.joints()[index], pose.local(index));
            if index != root {
                reach = reach.with_bone(above.direction(local.translation).norm());
            }
            match *joint.limit() {
                Limit::Free | Limit::Planar { .. } => {
                    reach = reach.with_travel(T::of(f64::INFINITY))
                }
                Limit::Slider { axis, range } | Limit::Mimic { axis, range, slides: true, .. } => {
                    let axis = joint.rest().rotation * axis.normalize();
                    let at = (local.translation - joint.rest().translation).dot(&axis);
                    let room = (at - range[0]).max(range[1] - at);
                    reach = reach.with_travel(room * above.direction(axis).norm());
                }
                Limit::Unlimited | Limit::Fixed | Limit::Mimic { slides: false, .. } => {}
                Limit::Hinge { .. } | Limit::Ball { .. } | Limit::Angles { .. } => {}
            }
            above = above.child(&local);
        }
        Ok(reach)
    }
}
