//! Cyclic coordinate descent (Wang and Chen 1991; Welman 1993).
//!
//! ```text
//! root ---- o ---- joint ---- o ---- tip
//!                     `-------------------> goal
//! ```
//!
//! 1. Go through the joints from the tip to the root. That is one sweep (`iterate::sweep`).
//! 2. Find the rotation of each that would point the line from it to the tip at the goal.
//! 3. Take a share of that, so that the bend spreads along the chain, and stop at the joint's limit.
//! 4. Repeat, aiming a little past the goal, since on a taut chain plain CCD only creeps.

mod batch;

use super::{
    Budget, Goal, Observer, Report, Tolerance,
    chain::{Chain, Ending},
    driver::Driver,
    iterate::{BestPose, Method, Objective, Sweep, position_first},
    settings::{non_negative, share},
};
use crate::{
    Error, LocalPose, Setting, Settings, Skeleton, SolverKind, SolverSpec, Tracker,
    math::{HalfAngle, Real},
    rig::tap::{Origin, offer_to_tap},
    solver::tracking::Tracking,
};

/// Cyclic coordinate descent: turns each joint in turn, from the tip to the root, to bring the tip
/// nearer. It suits tails, spines and other chains with limits.
///
/// The bend is shared along the chain. Where a goal's position and rotation cannot both be met,
/// the position wins.
///
/// ```
/// use ik::{Ccd, Goal, Joint, Limit, Skeleton, Transform};
///
/// let vertebra = |index: usize| {
///     Joint::new("tail", index.checked_sub(1), Transform::from_translation([0.0, 0.1, 0.0]))
///         .with_limit(Limit::ball([0.0, 1.0, 0.0], 0.6, -0.2..=0.2))
/// };
/// let skeleton = Skeleton::new((0..9).map(vertebra))?;
/// let mut tail = Ccd::new(&skeleton, 0, 8)?;
///
/// let mut pose = skeleton.rest_pose();
/// assert!(tail.solve(&mut pose, Goal::at([0.4_f32, 0.6, 0.1])).reached());
/// # Ok::<(), ik::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ccd<T: Real = f32> {
    driver: Driver<T, Sweeps<T>>,
    pub(crate) origin: Origin,
    /// The cap as it was set, in radians.
    max_step: Option<T>,
}

/// CCD as a [`Method`].
#[derive(Clone, Debug)]
pub(super) struct Sweeps<T: Real> {
    style: Sweep<T>,
    best_pose: BestPose<T>,
}

impl<T: Real> Ccd<T> {
    /// A solver that moves the joints from `root` down to `tip`.
    ///
    /// # Errors
    /// If `tip` is neither `root` nor below it.
    pub fn new(skeleton: &Skeleton<T>, root: usize, tip: usize) -> Result<Self, Error> {
        let chain = Chain::new(skeleton, root, &[tip])?.loosened();
        Ok(Self {
            origin: SolverSpec::new(SolverKind::Ccd, root, &[tip]).origin(skeleton),
            max_step: None,
            driver: Driver::new(Sweeps::new(&chain), chain),
        })
    }

    /// Sets how near counts as reached.
    pub fn set_tolerance(&mut self, tolerance: Tolerance<T>) {
        self.driver.chain.tolerance = tolerance;
    }

    /// Sets how long it may search. An iteration is one sweep.
    pub fn set_budget(&mut self, budget: Budget) {
        self.driver.budget = budget;
    }

    /// Caps a joint's rotation in one sweep, in radians, which spreads a large bend over more joints. There is no cap
    /// by default, nor at π or above.
    pub fn set_max_step(&mut self, radians: T) {
        let cap = HalfAngle::of(non_negative(radians)).approx_angle();
        self.driver.method.style.cap = if radians < T::pi() { cap } else { T::of(f64::INFINITY) };
        self.max_step = (radians < T::pi()).then_some(radians);
    }

    /// Makes the joints nearer the root rotate less. At 0, the default, all do their share, and at 1 the root does
    /// nothing.
    pub fn set_taper(&mut self, taper: T) {
        self.driver.method.style.taper = share(taper);
    }

    /// What has been set, by name.
    pub fn settings(&self) -> Settings {
        self.driver
            .settings()
            .with_real(Setting::MaxStep, self.max_step)
            .unless_zero(Setting::Taper, self.driver.method.style.taper)
    }

    /// Sets each of its settings, to its default if `settings` gives no value.
    pub fn configure(&mut self, settings: &Settings) {
        self.driver.configure(settings);
        self.set_max_step(settings.real(Setting::MaxStep).unwrap_or(T::pi()));
        self.set_taper(settings.real(Setting::Taper).unwrap_or_default());
    }

    /// Moves the chain in `pose` toward `goal`.
    pub fn solve(&mut self, pose: &mut (impl LocalPose<T> + ?Sized), goal: Goal<T>) -> Report<T> {
        self.solve_observed(pose, goal, &mut ())
    }

    /// As [`solve`](Self::solve), showing each joint's move to `observer`.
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

impl<T: Real> Sweeps<T> {
    pub fn new(chain: &Chain<T>) -> Self {
        Self { style: Sweep::shared(), best_pose: BestPose::new(chain) }
    }

    /// Runs up to `sweeps` more iterations, for the position alone.
    pub fn place_only(&mut self, chain: &mut Chain<T>, sweeps: u32) {
        self.search(chain, Objective::Position, chain.iteration + sweeps, &mut ());
    }

    fn search(
        &mut self,
        chain: &mut Chain<T>,
        objective: Objective,
        until: u32,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        let mut style = self.style;
        self.best_pose.run(chain, objective, until, |chain, progress| {
            style = style.at(progress);
            style.run(chain, objective, observer);
        })
    }
}

impl<T: Real> Method<T> for Sweeps<T> {
    fn shares_evenly(&self) -> bool {
        self.style.taper == T::zero()
    }

    fn descend(
        &mut self,
        chain: &mut Chain<T>,
        until: u32,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        position_first(chain, until, |chain, objective, until| {
            self.search(chain, objective, until, observer)
        })
    }
}
