//! Forward and backward reaching inverse kinematics.

mod frames;
mod points;

use alloc::vec::Vec;

use self::points::Points;
use super::{
    Budget, Goal, Observer, Report, Tolerance,
    chain::{Chain, Ending, Placed},
    iterate::{Aiming, Method, Progress, Search, Sweep, position_first},
};
use crate::{Error, LocalPose, Skeleton, math::Real};

/// Passes that gain less than this share of the error start to give way to a CCD sweep.
const GOOD_GAIN: f64 = 0.3;

/// FABRIK: drags the chain to the goal by its tip, then back to where it is fixed, as one would a
/// rope. It suits ropes and tentacles, and is the fastest iterative solver without limits.
///
/// It writes rotations, carried from the input pose so that roll does not build up. Where a goal's
/// position and rotation cannot both be met, the position wins.
///
/// ```
/// use ik::{Fabrik, Goal, Joint, Skeleton, Transform};
///
/// let bone = Transform::from_translation([0.0, -0.2, 0.0]);
/// let skeleton = Skeleton::new((0..11_usize).map(|i| Joint::new("rope", i.checked_sub(1), bone)))?;
/// let mut rope = Fabrik::new(&skeleton, 0, 10)?;
///
/// let mut pose = skeleton.rest_pose();
/// let sagging = Goal::at([1.5_f32, -0.2, 0.0]).pole_direction([0.0, -1.0, 0.0]);
/// assert!(rope.solve(&mut pose, sagging).reached());
/// assert!(skeleton.model_transform(&pose, 5).position().y < -0.5);
/// # Ok::<(), ik::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fabrik<T: Real = f32> {
    chain: Chain<T>,
    search: Search<T>,
    passes: Passes<T>,
}

#[derive(Clone, Debug)]
struct Passes<T: Real> {
    /// Present if no joint has a limit or a stiffness, so that points alone can stand for the chain.
    points: Option<Points<T>>,
    /// Where the inward pass leaves each link.
    dragged: Vec<Placed<T>>,
    before: Vec<Placed<T>>,
    progress: Progress<T>,
}

impl<T: Real> Fabrik<T> {
    /// A solver that moves the joints from `root` down to `tip`.
    ///
    /// # Errors
    /// If `tip` is neither `root` nor below it.
    pub fn new(skeleton: &Skeleton<T>, root: usize, tip: usize) -> Result<Self, Error> {
        let chain = Chain::new(skeleton, root, &[tip])?;
        let passes = Passes {
            points: Points::new(&chain),
            dragged: chain.now.clone(),
            before: chain.now.clone(),
            progress: Progress::new(&chain),
        };
        Ok(Self { search: Search::new(&chain), passes, chain })
    }

    /// Sets how near counts as reached.
    pub fn set_tolerance(&mut self, tolerance: Tolerance<T>) {
        self.chain.tolerance = tolerance;
    }

    /// Sets how long it may search. An iteration is both passes, and a CCD sweep if they gain little.
    pub fn set_budget(&mut self, budget: Budget) {
        self.search.budget = budget;
    }

    /// Moves the chain in `pose` toward `goal`.
    pub fn solve(&mut self, pose: &mut (impl LocalPose<T> + ?Sized), goal: Goal<T>) -> Report<T> {
        self.solve_observed(pose, goal, &mut ())
    }

    /// As [`solve`](Self::solve), showing each pass to `observer`.
    pub fn solve_observed(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: Goal<T>,
        observer: &mut impl Observer<T>,
    ) -> Report<T> {
        self.search.solve_one(&mut self.chain, &mut self.passes, pose, goal, observer)
    }
}

impl<T: Real> Method<T> for Passes<T> {
    #[inline]
    fn descend(
        &mut self,
        chain: &mut Chain<T>,
        until: u32,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        position_first(chain, until, |chain, aiming, until| {
            if let Some(points) = &mut self.points
                && chain.uneven.is_none()
            {
                points.solve(chain, aiming, until, observer);
                if aiming.has_arrived(chain) {
                    return Ending::Arrived;
                }
            }
            self.with_frames(chain, aiming, until, observer)
        })
    }
}

impl<T: Real> Passes<T> {
    /// Against limits, passes can stop gaining or even lose. They are then undone and a CCD sweep
    /// takes over, both by degrees: a switch between the two would show as a pop.
    #[inline(never)]
    fn with_frames(
        &mut self,
        chain: &mut Chain<T>,
        aiming: Aiming,
        until: u32,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        let Self { dragged, before, progress, .. } = self;
        progress.run(chain, aiming, until, 5, |chain, idle| {
            let error = aiming.error(chain);
            before.copy_from_slice(&chain.now);
            frames::inward(chain, aiming, dragged, observer);
            frames::outward(chain, aiming, dragged, observer);
            let gain = T::one() - aiming.error(chain) / error;
            let trust =
                if gain > T::zero() { (gain / T::of(GOOD_GAIN)).smooth_step() } else { T::zero() };
            if trust == T::one() || aiming.has_arrived(chain) {
                return;
            }
            if trust > T::zero() {
                chain.blend_toward(before, T::one() - trust);
                aiming.orient_tip(chain);
            } else {
                chain.restore(before);
            }
            let style = if idle > 1 { Sweep::shared().careful() } else { Sweep::shared() };
            let doubt = T::one() - trust;
            Sweep { spread: style.spread * doubt, most: style.most * doubt, ..style }
                .run(chain, aiming, observer);
        })
    }
}
