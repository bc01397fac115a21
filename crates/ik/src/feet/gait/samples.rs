//! What a gait was found from. It is the gait's [origin](crate::rig::tap::Origin), from which any release can find it again.

use alloc::vec::Vec;

use crate::{Pose, Real, Transform, feet::legs::Legs, rig::tap::CAN_RECORD};

/// A clip's samples, as far as the legs go.
pub(crate) struct Samples<T: Real> {
    pub seconds: f64,
    /// Each joint that the planter reads, with its rest transform.
    pub joints: Vec<(usize, Transform<T>)>,
    /// Those joints' local transforms, one sample after another.
    pub locals: Vec<Transform<T>>,
    /// If the game gave its own contacts: for each leg, whether it is down at each of some times.
    pub contacts: Vec<Vec<(f64, bool)>>,
}

impl<T: Real> Samples<T> {
    pub(super) fn new(legs: &Legs<T>, seconds: f64) -> Self {
        let joints = legs.joints_read().filter(|_| CAN_RECORD).map(|it| (it, legs.rest[it]));
        Self { seconds, joints: joints.collect(), locals: Vec::new(), contacts: Vec::new() }
    }

    pub(super) fn add(&mut self, pose: &Pose<T>) {
        self.locals
            .extend(self.joints.iter().map(|(joint, rest)| pose.get(*joint).unwrap_or(rest)));
    }
}
