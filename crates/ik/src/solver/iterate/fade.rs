//! Keeps the pose continuous as a goal's weight leaves zero.
//!
//! Moving the goal by its weight is not enough. A straight knee bends by the square root of the
//! distance, and a faint goal would pin its tip as firmly as a full one. So the poses solved with
//! and without each faint goal are blended, each for the span of holds over which it applies.

use alloc::vec::Vec;

use crate::{
    math::Real,
    solver::chain::{Chain, Ending, Placed, blend},
};

#[derive(Clone, Debug)]
pub(crate) struct Fade<T: Real> {
    blended: Vec<Placed<T>>,
}

impl<T: Real> Fade<T> {
    pub fn new(chain: &Chain<T>) -> Self {
        Self { blended: chain.now.clone() }
    }

    /// `solve` works on the engaged goals, and is told how many such solves share the budget.
    #[inline(always)]
    pub fn run(
        &mut self,
        chain: &mut Chain<T>,
        mut solve: impl FnMut(&mut Chain<T>, u32) -> Ending,
    ) -> Ending {
        if chain.targets.iter().any(|target| target.engaged && target.hold < T::one()) {
            self.blend(chain, &mut solve)
        } else if chain.targets.iter().any(|target| target.engaged) {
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
            let holds = chain.targets.iter().map(|target| target.hold);
            holds.filter(|&hold| hold < ceiling).fold(T::zero(), T::max)
        };
        let engage = |chain: &mut Chain<T>, least: T| {
            chain.targets.iter_mut().for_each(|target| target.engaged = target.hold >= least);
        };
        let mut level = hold_below(chain, T::of(2.0));
        let any_firm = level == T::one();
        let levels = core::iter::successors(Some(level), |&level| Some(hold_below(chain, level)));
        let parts =
            levels.take_while(|&level| level > T::zero()).count() as u32 + u32::from(any_firm);

        self.blended.copy_from_slice(&chain.start);
        while level > T::zero() {
            let next = hold_below(chain, level);
            engage(chain, level);
            chain.restart();
            solve(chain, parts);
            blend(&chain.links, &mut self.blended, &chain.now, (level - next) / (T::one() - next));
            level = next;
        }
        chain.now.copy_from_slice(&self.blended);
        chain.place();
        engage(chain, T::one());
        if !any_firm {
            return Ending::Arrived;
        }
        // Blending has moved the firm goals' tips a little. Their poles are applied already.
        for target in &mut chain.targets {
            (target.pole, target.twist) = Default::default();
        }
        self.blended.copy_from_slice(&chain.start);
        chain.start.copy_from_slice(&chain.now);
        let ending = solve(chain, parts);
        chain.start.copy_from_slice(&self.blended);
        ending
    }
}
