//! A tracker's side of the two-bone solver's fast path, which knows only three local rotations. They are those of the
//! root, the middle joint and the tip, and `links` says which links those are.

use super::{
    GoalMemory, State, Tracker,
    motion::{ROTATION_LEVER, allowance, is_teleport},
};
use crate::{
    math::{Quat, Real},
    solver::chain::{Chain, place},
};

impl<T: Real> Tracker<T> {
    /// Whether a `result` surely needs no swing, for this goal of a limb that is `unit` long.
    #[inline(always)]
    pub(in crate::solver) fn may_take(
        &self,
        chain: &Chain<T>,
        links: [usize; 3],
        (goal, unit): (&GoalMemory<T>, T),
        result: &[Quat<T>; 3],
        dt: T,
    ) -> bool {
        let [last_goal] = &self.memory.goals[..] else { return false };
        let last = match &self.memory.state {
            _ if self.memory.has_new_goal => return false,
            State::Direct { result, .. } => *result,
            State::Following if self.memory.fits(chain) => {
                links.map(|link| chain.links[link].freedom.local_of(self.memory.result[link].core))
            }
            State::Fresh => return true,
            _ => return false,
        };
        // No joint is farther than the limb's length from either joint that turns it.
        let moved = last[0].chord(result[0])
            + last[1].chord(result[1])
            + last[2].chord(result[2]) * T::of(ROTATION_LEVER);
        let step = goal.step_from(last_goal, unit);
        moved <= allowance(step, dt) || is_teleport(step, dt.at_least(T::zero()))
    }

    /// Remembers a frame that it [may take](Self::may_take).
    #[inline(always)]
    pub(in crate::solver) fn take(
        &mut self,
        goal: GoalMemory<T>,
        input: [Quat<T>; 3],
        result: [Quat<T>; 3],
    ) {
        self.stamp.mark_replaced();
        (self.memory.goals[0], self.memory.state) = (goal, State::Direct { input, result });
    }

    /// Fills in the postures that the fast path has left out, for a loaded chain.
    pub(in crate::solver) fn expand(&mut self, chain: &Chain<T>, links: [usize; 3]) {
        let memory = &mut self.memory;
        let State::Direct { input, result } = memory.state else { return };
        if chain.has_flaw() || !memory.fits(chain) {
            return;
        }
        for (posture, rotations) in [(&mut memory.input, input), (&mut memory.result, result)] {
            posture.copy_from_slice(&chain.start);
            for (link, rotation) in links.into_iter().zip(rotations) {
                posture[link].core = chain.links[link].freedom.split(rotation.ensure_unit()).0;
            }
            place(&chain.links, posture);
        }
        memory.answer.copy_from_slice(&memory.result);
        memory.state = State::Following;
    }
}
