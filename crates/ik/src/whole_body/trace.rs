//! Keeps a frame's steps, for a solver that explains itself.

use alloc::vec::Vec;

use super::{priority::Priority, solver::BodySolver};
use crate::{
    debug::{BodyStep, Bound},
    math::Lane,
    solver::linkage::pin,
};

/// A stop or a collision that pushes with less force than this is only touched. The posture's forces are about 1.
const LEAST_FORCE: f64 = 0.05;

impl BodySolver {
    /// Notes a step that has been taken. `bounds` are from before it moved the body.
    #[cold]
    pub(super) fn note_step(&mut self, lowest: Priority, bounds: Vec<(usize, Bound)>) {
        let links = self.chain.links.iter().enumerate();
        let joints =
            links.map(|(index, link)| (self.real_joint(link.joint), self.position(index).into()));
        let gaps = self.residuals.iter().filter_map(|it| Some(it[0]?.error.length()));
        let step = BodyStep {
            drops_goals: lowest > Priority::Reach,
            joints: joints.collect(),
            distance: gaps.fold(0.0, f64::at_least) * self.unit(),
            bounds,
        };
        self.trace.get_or_insert_default().push(step);
    }

    /// What holds back the step that has just been solved.
    #[cold]
    pub(super) fn bounds(&self) -> Vec<(usize, Bound)> {
        let is_stopped = |&link: &usize| {
            let axes = &self.linkage.axes[self.linkage.spans[link].clone()];
            axes.iter().any(|it| it.stop_force > LEAST_FORCE && !pin::is_rigid(it.room))
        };
        let stops = (0..self.chain.links.len()).filter(is_stopped).map(|link| (link, Bound::Stop));
        let collisions = self.collisions.near().iter().filter(|it| it.force > LEAST_FORCE);
        let collisions = collisions
            .map(|it| (it.link, if it.other.is_some() { Bound::OwnBody } else { Bound::Obstacle }));
        let named =
            |(link, bound): (usize, _)| (self.real_joint(self.chain.links[link].joint), bound);
        let mut bounds: Vec<_> = stops.chain(collisions).map(named).collect();
        bounds.dedup();
        bounds
    }
}
