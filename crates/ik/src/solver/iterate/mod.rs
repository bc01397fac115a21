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
};
use crate::{LocalPose, math::Real};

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
        request: Request<T>,
        budget: Budget,
        observer: &mut impl Observer<T>,
    ) -> Report<T> {
        if let Err((flaw, joint)) = chain.load(pose, |_| request) {
            return Report::invalid(flaw, joint);
        }
        let ending = self.run(chain, method, budget, observer);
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
        budget: Budget,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        let Self { fade, restarts } = self;
        chain.show(observer, Phase::Start);
        fade.run(chain, |chain, parts| {
            let budget = Budget { iterations: budget.iterations / parts, ..budget };
            let until = chain.iteration.saturating_add(budget.iterations);
            let mut ending = attempts(chain, method, budget, restarts, observer);
            if pole::swivel_to_poles(chain) {
                chain.show(observer, Phase::Pole);
                // A swivel leaves the tip where it was, unless the scale is uneven.
                if ending == Ending::Arrived && !chain.is_solved() {
                    ending = method.descend(chain, until, observer);
                }
            }
            ending
        })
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
    method.prepare(chain);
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
