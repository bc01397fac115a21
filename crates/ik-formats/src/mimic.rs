//! A joint that is geared to another.

use ik::{Joint, LocalPose, Real};

/// A robot's joint whose [coordinate](Joint::coordinate) is `multiplier * leader's + offset`, as a gripper's second finger's is.
///
/// Its limit is `Fixed`, so that no solver moves it by itself. [`apply`](Self::apply) it after a solve.
#[derive(Clone, Debug)]
pub struct Mimic<T: Real = f32> {
    pub(crate) own: Axis<T>,
    pub(crate) leader: Axis<T>,
    pub(crate) multiplier: T,
    pub(crate) offset: T,
}

/// A joint that turns or slides.
#[derive(Clone, Debug)]
pub(crate) struct Axis<T: Real> {
    pub joint: usize,
    /// With its hinge or slider, even if it is a mimic.
    pub moving: Joint<T>,
}

impl<T: Real> Mimic<T> {
    /// The joint that follows.
    pub fn joint(&self) -> usize {
        self.own.joint
    }

    /// The joint that it follows.
    pub fn leader(&self) -> usize {
        self.leader.joint
    }

    /// Moves the joint to match its leader, in a local pose.
    ///
    /// # Panics
    /// If the pose lacks either joint.
    pub fn apply(&self, pose: &mut (impl LocalPose<T> + ?Sized)) {
        let led = self.leader.moving.coordinate(&pose.local(self.leader.joint));
        let local = led.and_then(|it| self.own.moving.local_at(it * self.multiplier + self.offset));
        if let Some(local) = local {
            pose.set_rotation(self.own.joint, local.rotation);
            pose.set_translation(self.own.joint, local.translation);
        }
    }
}
