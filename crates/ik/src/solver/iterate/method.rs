//! What each iterative solver supplies to the search.

use crate::{
    Real,
    solver::{
        Observer,
        chain::{Chain, Ending},
    },
};

/// A way of bringing a chain nearer to its goals.
pub(crate) trait Method<T: Real> {
    /// A method that moves all the joints at once can move geared ones, and restarts unasked on a robot.
    const MOVES_ALL_AT_ONCE: bool = false;

    /// Iterates while `chain.iteration < until`, and leaves the chain in its best pose.
    fn descend(
        &mut self,
        chain: &mut Chain<T>,
        until: u32,
        observer: &mut impl Observer<T>,
    ) -> Ending;

    /// Whether it has been left to share the work among the joints as it sees fit.
    fn shares_evenly(&self) -> bool {
        true
    }

    /// May move the chain before the search, by this share of what it would from the input pose.
    fn prepare(&mut self, _: &mut Chain<T>, _share: T) {}
}
