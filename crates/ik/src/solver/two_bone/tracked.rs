//! The fast path of a tracked two-bone solve. In the usual frame the plain answer is next to the last one, and stands.

use super::{
    TwoBone,
    direct::{ChainSpace, Outcome},
    extras::Extras,
};
use crate::{
    Goal, LocalPose, Report, Tracker,
    math::{Quat, Real, accelerated},
    solver::{
        local_goal::{LocalGoal, OnePose},
        tracking::{LimbMemory, within_reach},
    },
};

impl<T: Real> TwoBone<T> {
    /// Tracks with no offer to a recorder.
    #[inline(never)]
    pub(crate) fn run_tracked(
        &mut self,
        tracker: &mut Tracker<T>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: Goal<T>,
        dt: T,
    ) -> Report<T> {
        // The path is compiled twice, so that a plain goal pays nothing for the extras.
        let direct = match goal.has_extras() {
            true => accelerated(
                #[inline(always)]
                || self.track_directly(tracker, pose, (&goal, Some(Extras::new(&goal))), dt),
            ),
            false => accelerated(
                #[inline(always)]
                || self.track_directly(tracker, pose, (&goal, None), dt),
            ),
        };
        match direct {
            Some(report) => report,
            None => self.solve_generally(pose, &goal, Some((tracker, dt))),
        }
    }

    /// The links of the root, the middle joint and the tip.
    #[inline(always)]
    pub(super) fn bends(&self) -> [usize; 3] {
        [0, self.shape.mid, self.chain.links.len() - 1]
    }

    #[inline(always)]
    fn track_directly(
        &self,
        tracker: &mut Tracker<T>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        (goal, extras): (&Goal<T>, Option<Extras<T>>),
        dt: T,
    ) -> Option<Report<T>> {
        // A rotation moves as its weight changes, and this path does not remember a weight.
        if !self.is_usual(pose, goal) || (goal.weight < T::one() && goal.rotation.is_some()) {
            return None;
        }
        let outcome = self.outcome(&OnePose(&*pose), LocalGoal::new(goal), extras);
        let Outcome { root, mid, tip, .. } = outcome;
        let local = |link: usize| Quat::from(pose.local(self.chain.links[link].joint).rotation);
        let [first, second, third] = self.bends();
        let input = [local(first), local(second), local(third)];
        let ChainSpace { position, rotation, lengths } = outcome.in_chain_space?;
        let position = within_reach(position, lengths[0]);
        let now =
            LimbMemory { position, rotation, input, result: [root, mid, tip.unwrap_or(input[2])] };
        // A tip that is kept farther from the root than its goal is swings faster than that goal does.
        let [upper, lower, _] = outcome.lengths;
        let is_outside = outcome.held > T::zero() || outcome.span < (upper - lower).abs();
        let lever = if is_outside { lengths[0] } else { lengths[1] };
        if !tracker.may_take((&self.chain, self.bends()), &now, [lengths[0], lever], dt) {
            return None;
        }
        let report = self.accept(pose, goal, &outcome)?;
        tracker.take(now);
        Some(report)
    }
}
