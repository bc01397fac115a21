//! What surrounds the search of every iterative solver.
//!
//! 1. Solve once for each level of fading, and blend the results (`fade`).
//! 2. Bend what is straight, so that the search has a direction to go in (`prebend`).
//! 3. Run the solver's own [`Method`]. After a miss, perhaps try again from other poses (`restart`).
//! 4. Swivel the chain toward its pole, which leaves the tip where it is (`pole`).

mod fade;
mod method;
mod pole;
mod prebend;
mod predict;
mod restart;
mod single;
mod sweep;

use self::restart::Restarts;
pub(super) use self::{
    fade::Fade,
    method::Method,
    prebend::{Prebend, is_near_stop, is_taut},
    single::{BestPose, Objective, Progress, position_first},
    sweep::{Ratio, Sweep},
};
use super::{
    Budget, Observer, Phase, Report,
    chain::{Chain, Ending},
    goal::Request,
    tracking::{Attempt, Strategy, Tracked, Tracking},
};
use crate::{
    LocalPose,
    math::{Real, accelerated},
};

/// A swinging chain is near its goal, so this many iterations bring it back there if any do.
const HOLDING_ITERATIONS: u32 = 20;

#[derive(Clone, Debug)]
pub(super) struct Search<T: Real> {
    fade: Fade<T>,
    restarts: Restarts<T>,
}

impl<T: Real> Search<T> {
    /// With `restarts_robots`, it restarts unasked if the chain is a robot's.
    pub fn new(chain: &Chain<T>, restarts_robots: bool) -> Self {
        let is_automatic = restarts_robots && restart::is_robot(chain);
        Self { fade: Fade::new(chain), restarts: Restarts::new(chain, is_automatic) }
    }

    /// The whole of a solve for a chain with one goal.
    #[inline]
    pub fn solve_one(
        &mut self,
        chain: &mut Chain<T>,
        method: &mut impl Method<T>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        (request, tracking): (Request<T>, Tracking<T>),
        budget: Budget,
        observer: &mut impl Observer<T>,
    ) -> Report<T> {
        if let Err((flaw, joint)) = chain.load(pose, |_| request) {
            return Report::invalid(flaw, joint);
        }
        let ending = self.run(chain, method, (budget, tracking), observer);
        chain.store(pose);
        chain.show(observer, Phase::Finish);
        chain.report(0, ending)
    }

    /// Solves a loaded chain.
    #[inline]
    pub fn run(
        &mut self,
        chain: &mut Chain<T>,
        method: &mut impl Method<T>,
        (budget, tracking): (Budget, Tracking<T>),
        observer: &mut impl Observer<T>,
    ) -> Ending {
        chain.show(observer, Phase::Start);
        match tracking {
            Some((tracker, dt)) => {
                tracker.follow(chain, dt, &mut Searcher { search: self, method, budget, observer })
            }
            None => self.search(chain, method, (budget, T::one()), observer),
        }
    }

    /// `share` is for [`Method::prepare`].
    #[inline]
    fn search(
        &mut self,
        chain: &mut Chain<T>,
        method: &mut impl Method<T>,
        (budget, share): (Budget, T),
        observer: &mut impl Observer<T>,
    ) -> Ending {
        let Self { fade, restarts } = self;
        fade.run(chain, |chain, parts| {
            let budget = Budget { iterations: budget.iterations / parts, ..budget };
            let until = chain.iteration.saturating_add(budget.iterations);
            method.prepare(chain, share);
            let ending = attempts(chain, method, budget, restarts, observer);
            if chain.skips_poles {
                ending
            } else {
                swivel(chain, method, (ending, until), observer)
            }
        })
    }
}

/// A search and all that it needs, for a tracker.
struct Searcher<'a, T: Real, M, O> {
    search: &'a mut Search<T>,
    method: &'a mut M,
    budget: Budget,
    observer: &'a mut O,
}

impl<T: Real, M: Method<T>, O: Observer<T>> Tracked<T> for Searcher<'_, T, M, O> {
    const STRATEGY: Strategy = Strategy::WarmFirst;

    #[inline(never)]
    fn attempt(&mut self, chain: &mut Chain<T>, attempt: Attempt<T>) -> Ending {
        let Self { search, method, budget, observer } = self;
        let effort = match attempt {
            Attempt::Cold => (*budget, T::one()),
            Attempt::Warm(share) => {
                if !M::MOVES_ALL_AT_ONCE && method.shares_evenly() && !chain.has_mimics() {
                    accelerated(
                        #[inline(always)]
                        || predict::predict(chain),
                    );
                }
                (budget.restarts(0), share)
            }
            Attempt::Hold => (
                Budget::iterations(budget.iterations.min(HOLDING_ITERATIONS)).restarts(0),
                T::zero(),
            ),
            Attempt::Poles => {
                let is_solved = chain.uneven.is_some() && chain.is_solved();
                let ending = if is_solved { Ending::Arrived } else { Ending::Stalled };
                let until = chain.iteration.saturating_add(budget.iterations);
                return swivel(chain, *method, (ending, until), *observer);
            }
        };
        chain.skips_poles = true;
        let ending = search.search(chain, *method, effort, *observer);
        chain.skips_poles = false;
        ending
    }
}

#[inline]
fn swivel<T: Real>(
    chain: &mut Chain<T>,
    method: &mut impl Method<T>,
    (ending, until): (Ending, u32),
    observer: &mut impl Observer<T>,
) -> Ending {
    if !pole::swivel_to_poles(chain) {
        return ending;
    }
    chain.show(observer, Phase::Pole);
    // A swivel leaves the tip where it was, unless the scale is uneven.
    if ending == Ending::Arrived && !chain.is_solved() {
        method.descend(chain, until, observer)
    } else {
        ending
    }
}

/// Runs the method, and then any restarts. The chain must be in its `start` posture.
#[inline]
fn attempts<T: Real>(
    chain: &mut Chain<T>,
    method: &mut impl Method<T>,
    budget: Budget,
    restarts: &mut Restarts<T>,
    observer: &mut impl Observer<T>,
) -> Ending {
    if chain.is_solved() {
        return Ending::Arrived;
    }
    if prebend::prebend(chain) {
        chain.show(observer, Phase::Unbend);
    }
    let ending = method.descend(chain, chain.iteration.saturating_add(budget.iterations), observer);
    if ending == Ending::Arrived {
        ending
    } else {
        restarts.run(chain, method, budget, ending, observer)
    }
}
