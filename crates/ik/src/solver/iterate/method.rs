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

    /// May move the chain before the search.
    fn prepare(&mut self, _: &mut Chain<T>) {}
}
