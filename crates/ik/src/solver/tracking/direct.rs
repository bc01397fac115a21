//! A tracker's side of the two-bone solver's fast path, which knows only three local rotations. They are those of the
//! root, the middle joint and the tip, and `links` says which links those are.

use super::{
    GoalMemory, State, Tracker,
    motion::{ROTATION_LEVER, allowance, is_teleport},
};
use crate::{
    math::{Quat, Real, Vec3},
    solver::chain::{Chain, place},
};

/// One frame of a limb.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct LimbMemory<T> {
    /// The goal in chain space, with its position brought within reach.
    pub position: Vec3<T>,
    pub rotation: Option<Quat<T>>,
    pub input: [Quat<T>; 3],
    pub result: [Quat<T>; 3],
}

impl<T: Real> LimbMemory<T> {
    fn goal(&self) -> GoalMemory<T> {
        GoalMemory {
            position: Some(self.position),
            rotation: self.rotation,
            aim: None,
            weight: T::one(),
        }
    }

    /// Whether it is surely no jump from the `last` frame. The limb is `unit` long, and whatever does not move with the goal is
    /// within `lever` of its root.
    #[inline(always)]
    fn follows(&self, last: &Self, [unit, lever]: [T; 2], dt: T) -> bool {
        // These are the squared sines of half of each joint's turn.
        let turn = |joint: usize| T::one() - last.result[joint].dot(self.result[joint]).powi(2);
        let (root, mid, tip) = (turn(0), turn(1), turn(2));
        // The square of a sum of three is at most three times the sum of their squares.
        let spin = (root + mid + tip) * unit * unit * T::of(3.0 * ROTATION_LEVER * ROTATION_LEVER);
        let moved = (root * lever * lever).at_least(spin) * T::of(4.0);
        let is_within = |most: T| moved <= (most * unit).powi(2);
        is_within(allowance(T::zero(), dt.at_least(T::zero()))) || {
            let step = self.goal().step_from(&last.goal(), unit);
            is_within(allowance(step, dt)) || is_teleport(step, dt.at_least(T::zero()))
        }
    }
}

impl<T: Real> Tracker<T> {
    /// Whether a frame surely needs no swing. `lengths` are as for [`LimbMemory::follows`].
    #[inline(always)]
    pub(in crate::solver) fn may_take(
        &self,
        (chain, links): (&Chain<T>, [usize; 3]),
        now: &LimbMemory<T>,
        lengths: [T; 2],
        dt: T,
    ) -> bool {
        match &self.memory.state {
            _ if self.memory.has_new_goal => false,
            State::Direct(last) => now.follows(last, lengths, dt),
            State::Following if self.memory.was_blocked => false,
            State::Following => {
                self.as_limb(chain, links).is_some_and(|last| now.follows(&last, lengths, dt))
            }
            State::Fresh => true,
            State::Swinging(_) => false,
        }
    }

    #[cold]
    fn as_limb(&self, chain: &Chain<T>, links: [usize; 3]) -> Option<LimbMemory<T>> {
        let memory = Some(&self.memory).filter(|it| it.fits(chain))?;
        let result = links.map(|link| chain.links[link].freedom.local_of(memory.result[link].core));
        let GoalMemory { position, rotation, .. } = memory.goals[0];
        Some(LimbMemory { position: position?, rotation, input: result, result })
    }

    /// Remembers a frame that it [may take](Self::may_take).
    #[inline(always)]
    pub(in crate::solver) fn take(&mut self, now: LimbMemory<T>) {
        self.stamp.mark_replaced();
        self.memory.state = State::Direct(now);
    }

    /// Fills in what the fast path has left out, for a loaded chain.
    pub(in crate::solver) fn expand(&mut self, chain: &Chain<T>, links: [usize; 3]) {
        let (State::Direct(last), false) = (self.memory.state, chain.has_flaw()) else { return };
        let memory = self.memory.fitted(chain);
        for (posture, rotations) in
            [(&mut memory.input, last.input), (&mut memory.result, last.result)]
        {
            posture.copy_from_slice(&chain.start);
            for (link, rotation) in links.into_iter().zip(rotations) {
                posture[link].core = chain.links[link].freedom.split(rotation.ensure_unit()).0;
            }
            place(&chain.links, posture);
        }
        memory.answer.copy_from_slice(&memory.result);
        (memory.goals[0], memory.state, memory.pace) = (last.goal(), State::Following, None);
    }
}
