//! A joint that is geared to another.

use ik::{
    Real, Transform,
    nalgebra::{UnitQuaternion, UnitVector3},
};

/// A robot's joint whose travel is `multiplier * leader's + offset`, as a gripper's second finger's is.
///
/// Its limit is `Fixed`, so that no solver moves it by itself. [`apply`](Self::apply) it after a solve.
#[derive(Clone, Copy, Debug)]
pub struct Mimic<T: Real = f32> {
    pub(crate) own: Axis<T>,
    pub(crate) leader: Axis<T>,
    pub(crate) multiplier: T,
    pub(crate) offset: T,
}

/// A joint's one way to move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis<T: Real> {
    pub joint: usize,
    pub rest: Transform<T>,
    /// In its own frame.
    pub direction: UnitVector3<T>,
    pub slides: bool,
    /// An angle is read as the one within half a turn of this.
    pub middle: T,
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
    pub fn apply(&self, pose: &mut [Transform<T>]) {
        let Axis { joint, rest, direction, slides, middle } = self.leader;
        let travel = if slides {
            (pose[joint].translation - rest.translation).dot(&(rest.rotation * direction))
        } else {
            let turn = rest.rotation.inverse() * pose[joint].rotation;
            let angle = turn.imag().dot(&direction).atan2(turn.scalar()) * T::of(2.0);
            angle - ((angle - middle) / T::two_pi()).round() * T::two_pi()
        };
        let (Axis { joint, rest, direction, slides, .. }, travel) =
            (self.own, travel * self.multiplier + self.offset);
        if slides {
            pose[joint].translation = rest.translation + rest.rotation * direction.scale(travel);
        } else {
            pose[joint].rotation =
                rest.rotation * UnitQuaternion::from_axis_angle(&direction, travel);
        }
    }
}
