//! Forward and backward reaching inverse kinematics (Aristidou and Lasenby 2011).
//!
//! ```text
//! inward:   root    o<---o<---o<---tip=goal     the root comes adrift
//! outward:  root--->o--->o--->o--->tip  goal    the tip falls a little short
//! ```
//!
//! 1. Put the tip on the goal, and drag each joint after it to its bone's length. That is the inward pass.
//! 2. Put the root back, and drag each joint after that. That is the outward pass.
//! 3. Repeat, aiming a little past the goal, since on a taut chain the second pass undoes most of the first.
//! 4. Swing each joint by the least that lays its bone along the solved one (`rotations`).
//!
//! `passes` does steps 1 to 3 on bare points, which is enough for unlimited joints and round cones. `points` feeds it
//! from the working chain, `direct` from the pose itself, and `batch` from SIMD lanes. Other limits need passes that
//! carry rotations too (`limited`), and several tips need forks (`tree_passes`).

mod batch;
mod direct;
mod limited;
mod passes;
mod points;
mod rotations;
mod tree;
mod tree_passes;

use alloc::vec::Vec;

pub use self::tree::{FabrikTree, TreeGoal};
use self::{direct::Rope, points::Points};
use super::{
    Budget, Goal, Observer, Report, Tolerance,
    chain::{Chain, Ending, LinkPose},
    driver::Driver,
    iterate::{BestPose, Method, Objective, Sweep, position_first},
};
use crate::{
    Error, LocalPose, Settings, Skeleton, SolverKind, SolverSpec, Tracker,
    math::{Real, Vec3, accelerated},
    rig::tap::{Origin, offer_to_tap},
    solver::tracking::Tracking,
};

/// The passes may rotate a bone by this many radians for an error of the chain's whole length.
const MOST_SWING: f64 = 2.0;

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
    driver: Driver<T, Passes<T>>,
    /// This is there if the chain may take the fast path.
    rope: Option<Rope<T>>,
    pub(crate) origin: Origin,
}

#[derive(Clone, Debug)]
pub(super) struct Passes<T: Real> {
    /// This is there if the joints are of kinds that points alone can stand for.
    points: Option<Points<T>>,
    /// Where the inward pass leaves each link.
    dragged: Vec<LinkPose<T>>,
    before: Vec<LinkPose<T>>,
    best_pose: BestPose<T>,
}

impl<T: Real> Fabrik<T> {
    /// A solver that moves the joints from `root` down to `tip`.
    ///
    /// # Errors
    /// If `tip` is neither `root` nor below it.
    pub fn new(skeleton: &Skeleton<T>, root: usize, tip: usize) -> Result<Self, Error> {
        let chain = Chain::new(skeleton, root, &[tip])?.loosened();
        let passes = Passes {
            points: Points::new(&chain),
            dragged: chain.current.clone(),
            before: chain.current.clone(),
            best_pose: BestPose::new(&chain),
        };
        Ok(Self {
            origin: SolverSpec::new(SolverKind::Fabrik, root, &[tip]).origin(skeleton),
            rope: Rope::new(&chain),
            driver: Driver::new(passes, chain),
        })
    }

    /// Sets how near counts as reached.
    pub fn set_tolerance(&mut self, tolerance: Tolerance<T>) {
        self.driver.chain.tolerance = tolerance;
    }

    /// Sets how long it may search. An iteration is both passes, and with limits a CCD sweep.
    pub fn set_budget(&mut self, budget: Budget) {
        self.driver.budget = budget;
    }

    /// What has been set, by name.
    pub fn settings(&self) -> Settings {
        self.driver.settings()
    }

    /// Sets each of its settings, to its default if `settings` gives no value.
    pub fn configure(&mut self, settings: &Settings) {
        self.driver.configure(settings);
    }

    /// Moves the chain in `pose` toward `goal`.
    pub fn solve(&mut self, pose: &mut (impl LocalPose<T> + ?Sized), goal: Goal<T>) -> Report<T> {
        offer_to_tap!(self, pose, (goal, None, &mut ()));
        let Self { rope, driver, .. } = self;
        let direct = rope.as_mut().and_then(|rope| {
            accelerated(
                #[inline(always)]
                || rope.solve(&mut driver.chain, pose, &goal, driver.budget.iterations),
            )
        });
        direct.unwrap_or_else(|| self.solve_observed(pose, goal, &mut ()))
    }

    /// As [`solve`](Self::solve), showing each pass to `observer`.
    pub fn solve_observed(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: Goal<T>,
        observer: &mut impl Observer<T>,
    ) -> Report<T> {
        self.call(pose, goal, None, observer)
    }

    /// A memory for one character, to give to [`track`](Self::track).
    pub fn tracker(&self) -> Tracker<T> {
        Tracker::new(&self.driver.chain)
    }

    /// As [`solve`](Self::solve), `dt` seconds after the [`Tracker`]'s last frame, and with no pop.
    pub fn track(
        &mut self,
        tracker: &mut Tracker<T>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: Goal<T>,
        dt: T,
    ) -> Report<T> {
        self.call(pose, goal, Some((tracker, dt)), &mut ())
    }

    /// Any of the public solves.
    #[inline]
    pub(in crate::solver) fn call(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: Goal<T>,
        tracking: Tracking<T>,
        observer: &mut impl Observer<T>,
    ) -> Report<T> {
        offer_to_tap!(self, pose, (goal, tracking, observer));
        self.run(pose, goal, tracking, observer)
    }

    #[inline]
    pub(crate) fn run(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: Goal<T>,
        tracking: Tracking<T>,
        observer: &mut impl Observer<T>,
    ) -> Report<T> {
        self.driver.solve_one(pose, (goal.into(), tracking), observer)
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
        position_first(chain, until, |chain, objective, until| {
            if let Some(points) = &mut self.points {
                accelerated(
                    #[inline(always)]
                    || points.solve(chain, objective, until, observer),
                );
                if objective.has_arrived(chain) {
                    return Ending::Arrived;
                }
            }
            self.with_limits(chain, objective, until, observer)
        })
    }
}

impl<T: Real> Passes<T> {
    /// Against limits, passes can lose ground, or swing joints far for a small gain, which shows as a pop. So only the
    /// share of them that has gained something is kept, and a CCD sweep follows.
    #[inline(never)]
    fn with_limits(
        &mut self,
        chain: &mut Chain<T>,
        objective: Objective,
        until: u32,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        let Self { dragged, before, best_pose, .. } = self;
        best_pose.run(chain, objective, until, |chain, progress| {
            let (error, gap) = (objective.error(chain), objective.gap(chain));
            before.copy_from_slice(&chain.current);
            limited::inward(chain, objective, dragged, observer);
            limited::outward(chain, objective, dragged, observer);
            let kept = share_to_keep(chain, objective, before, error, gap);
            if kept > T::zero() {
                chain.blend_toward(before, T::one() - kept);
                objective.orient_tip(chain);
            } else {
                chain.restore(before);
            }
            if !objective.has_arrived(chain) {
                Sweep::shared().at(progress).run(chain, objective, observer);
            }
        })
    }
}

/// The share of the passes to keep, given the pose, the error and the gap before them. It is a continuous function,
/// since any jump in it would be a pop.
fn share_to_keep<T: Real>(
    chain: &Chain<T>,
    objective: Objective,
    before: &[LinkPose<T>],
    error: T,
    gap: Vec3<T>,
) -> T {
    let gain = (T::one() - objective.error(chain) / error).smooth_step();
    let moved = gap - objective.gap(chain);
    let nearest = gap.dot(moved) / (moved.length_squared() + T::of(T::TINY));
    let half_sine_squared = |(from, to): (&LinkPose<T>, &LinkPose<T>)| {
        (from.chain_rotation.inverse() * to.chain_rotation).v.length_squared()
    };
    let swing = before
        .iter()
        .zip(&chain.current)
        .map(half_sine_squared)
        .fold(T::of(T::TINY), T::at_least)
        .sqrt()
        * T::of(2.0);
    gain * nearest.within(T::zero(), T::one())
        * (error * T::of(MOST_SWING) / swing).at_most(T::one())
}
