//! Keeps the pose continuous as a goal's weight leaves zero.
//!
//! Moving the goal by its weight is not enough. A straight knee bends by the square root of the distance, and a goal
//! of little weight would pin its tip as firmly as a full one. So the chain is solved with and without each such
//! goal, and the poses are blended by the goals' `blend` shares.

use alloc::{vec, vec::Vec};

use crate::{
    math::Real,
    solver::chain::{Chain, Ending, LinkPose, TargetPose, blend},
};

#[derive(Clone, Debug)]
pub(crate) struct Fade<T: Real> {
    blended: Vec<LinkPose<T>>,
    /// For each goal, the same blend of where those solves left its tip.
    landed: Vec<TargetPose<T>>,
}

impl<T: Real> Fade<T> {
    pub fn new(chain: &Chain<T>) -> Self {
        Self {
            blended: chain.current.clone(),
            landed: vec![TargetPose::default(); chain.targets.len()],
        }
    }

    /// `solve` works on the active goals, and is told how many such solves share the budget.
    #[inline(always)]
    pub fn run(
        &mut self,
        chain: &mut Chain<T>,
        mut solve: impl FnMut(&mut Chain<T>, u32) -> Ending,
    ) -> Ending {
        if chain.targets.iter().any(|target| target.is_active && target.blend < T::one()) {
            self.blend(chain, &mut solve)
        } else if chain.targets.iter().any(|target| target.is_active) {
            solve(chain, 1)
        } else {
            Ending::Arrived
        }
    }

    #[cold]
    fn blend(
        &mut self,
        chain: &mut Chain<T>,
        solve: &mut dyn FnMut(&mut Chain<T>, u32) -> Ending,
    ) -> Ending {
        let hold_below = |chain: &Chain<T>, ceiling: T| {
            let holds = chain.targets.iter().map(|target| target.blend);
            holds.filter(|&hold| hold < ceiling).fold(T::zero(), T::max)
        };
        let engage = |chain: &mut Chain<T>, least: T| {
            chain.targets.iter_mut().for_each(|target| target.is_active = target.blend >= least);
        };
        let mut level = hold_below(chain, T::of(2.0));
        let any_firm = level == T::one();
        let levels = core::iter::successors(Some(level), |&level| Some(hold_below(chain, level)));
        let parts =
            levels.take_while(|&level| level > T::zero()).count() as u32 + u32::from(any_firm);

        let mut ending = Ending::Arrived;
        self.blended.copy_from_slice(&chain.start);
        while level > T::zero() {
            let next = hold_below(chain, level);
            engage(chain, level);
            chain.restart();
            ending = solve(chain, parts);
            let share = (level - next) / (T::one() - next);
            blend(&chain.links, &mut self.blended, &chain.current, share);
            self.note_landings(chain, share, level == T::one());
            level = next;
        }
        chain.current.copy_from_slice(&self.blended);
        chain.update_blended();
        engage(chain, T::one());
        if !any_firm {
            return Ending::Arrived;
        }
        // Blending has moved the tips of the full goals a little, so they go back to where the solves left them. Going
        // any nearer would undo a compromise with a fading goal. Their poles have been applied already.
        self.swap_goals(chain);
        self.blended.copy_from_slice(&chain.start);
        chain.start.copy_from_slice(&chain.current);
        let skipped = core::mem::replace(&mut chain.skips_poles, true);
        solve(chain, parts);
        chain.skips_poles = skipped;
        chain.start.copy_from_slice(&self.blended);
        self.swap_goals(chain);
        // The fading goals count again, since they are part of the reason for any miss.
        chain.targets.iter_mut().for_each(|target| target.is_active = target.blend > T::zero());
        ending
    }

    fn note_landings(&mut self, chain: &Chain<T>, share: T, first: bool) {
        for (target, landed) in chain.targets.iter().zip(&mut self.landed) {
            let mut here = target.faded;
            if !chain.meets(target, T::one()) {
                let from = target.eye(&chain.current);
                here.position = here.position.and(Some(target.effector(&chain.current)));
                here.rotation = here.rotation.and(Some(chain.current[target.link].chain_rotation));
                here.aim = here
                    .aim
                    .map(|sight| from + target.ahead(&chain.current) * (sight - from).length());
            }
            let before = if first { here } else { *landed };
            *landed = TargetPose {
                position: before.position.zip(here.position).map(|(a, b)| a.lerp(b, share)),
                rotation: before.rotation.zip(here.rotation).map(|(a, b)| a.nlerp(b, share)),
                aim: before.aim.zip(here.aim).map(|(a, b)| a.lerp(b, share)),
            };
        }
    }

    fn swap_goals(&mut self, chain: &mut Chain<T>) {
        for (target, landed) in chain.targets.iter_mut().zip(&mut self.landed) {
            core::mem::swap(&mut target.faded, landed);
        }
    }
}
