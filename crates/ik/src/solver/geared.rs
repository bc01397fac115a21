//! Damped least squares for the other solvers' geared chains.

use alloc::boxed::Box;

use super::dls::Descent;
use crate::{
    Budget, LocalPose, Observer, Report,
    math::Real,
    solver::{
        chain::{Chain, Ending},
        goal::Request,
        iterate::{Method, Search},
        tracking::Tracking,
    },
};

/// Sweeps, passes and closed forms place one joint at a time, which geared joints do not allow. So whichever solver
/// has a chain with gears hands it to this.
#[derive(Clone, Debug)]
pub(crate) struct Geared<T: Real> {
    search: Search<T>,
    descent: PositionFirst<T>,
}

/// Gives a rotation up where it would cost the position, as those solvers do.
#[derive(Clone, Debug)]
struct PositionFirst<T: Real>(Descent<T>);

impl<T: Real> Geared<T> {
    /// Returns `None` if the chain has no gears.
    pub fn new(chain: &Chain<T>) -> Option<Box<Self>> {
        (!chain.gears.is_empty()).then(|| {
            let descent = PositionFirst(Descent::new(chain));
            Box::new(Self { search: Search::new(chain, true), descent })
        })
    }

    /// Solves a loaded chain.
    pub fn run(
        &mut self,
        chain: &mut Chain<T>,
        effort: (Budget, Tracking<T>),
        observer: &mut impl Observer<T>,
    ) -> Ending {
        self.search.run(chain, &mut self.descent, effort, observer)
    }

    /// Loads the chain, solves it for one goal, and writes the pose.
    #[cold]
    pub fn solve(
        &mut self,
        chain: &mut Chain<T>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        request: (Request<T>, Tracking<T>),
        budget: Budget,
        observer: &mut impl Observer<T>,
    ) -> Report<T> {
        self.search.solve_one(chain, &mut self.descent, pose, request, budget, observer)
    }
}

impl<T: Real> Method<T> for PositionFirst<T> {
    fn descend(
        &mut self,
        chain: &mut Chain<T>,
        until: u32,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        let Some(rotation) = chain.targets[0].faded.rotation else {
            return self.0.descend(chain, until, observer);
        };
        // A quarter of the iterations is kept for the position alone.
        let reserve = until.saturating_sub(chain.iteration) / 4;
        let ending = self.0.descend(chain, until - reserve, observer);
        if ending != Ending::Arrived {
            chain.targets[0].faded.rotation = None;
            self.0.descend(chain, until, observer);
            chain.targets[0].faded.rotation = Some(rotation);
        }
        ending
    }
}
