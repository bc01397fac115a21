//! FABRIK for several tips.

use alloc::{vec, vec::Vec};

use nalgebra::Point3;

use super::tree_passes::Passes;
use crate::{
    Budget, Error, Goal, LocalPose, Observer, Report, Settings, Skeleton, SolverKind, SolverSpec,
    Tolerance, Tracker,
    math::Real,
    rig::tap::{Origin, offer_to_tap},
    solver::tracking::Tracking,
    solver::{chain::Chain, check_tips, driver::Driver},
};

/// Where one tip of a [`FabrikTree`] should be, in model space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct TreeGoal<T: Real = f32>(pub(in crate::solver) Goal<T>);

impl<T: Real> TreeGoal<T> {
    /// Brings the tip here.
    pub fn at(position: impl Into<Point3<T>>) -> Self {
        Self(Goal::at(position))
    }

    /// Fades the goal, as [`Goal::weight`] does.
    pub fn weight(self, weight: T) -> Self {
        Self(self.0.weight(weight))
    }
}

/// FABRIK for several tips that share joints, where positions are enough. Its work grows only in step
/// with the joints, so it suits plants, nets and many-armed things.
///
/// It obeys limits, but meets fewer goals against them than [`Dls`](crate::Dls) does, and has no priorities.
///
/// ```
/// use ik::{FabrikTree, Joint, Skeleton, Transform, TreeGoal};
///
/// let joint = |parent, x: f32| Joint::new("", parent, Transform::from_translation([x, 1.0, 0.0]));
/// let fork = [joint(None, 0.0), joint(Some(0), 0.0), joint(Some(1), -0.5), joint(Some(2), -0.5)];
/// let skeleton = Skeleton::new(fork.into_iter().chain([joint(Some(1), 0.5), joint(Some(4), 0.5)]))?;
/// let mut tree = FabrikTree::new(&skeleton, 0, &[3, 5])?;
///
/// let goals = [TreeGoal::at([-1.2, 3.4, 0.5]), TreeGoal::at([0.8, 3.6, 0.3])];
/// assert!(tree.solve(&mut skeleton.rest_pose(), &goals).iter().all(|report| report.reached()));
/// # Ok::<(), ik::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FabrikTree<T: Real = f32> {
    driver: Driver<T, Passes<T>>,
    pub(crate) reports: Vec<Report<T>>,
    pub(crate) origin: Origin,
}

impl<T: Real> FabrikTree<T> {
    /// A solver that moves the joints from `root` down to each of `tips`.
    ///
    /// # Errors
    /// If a tip is neither `root` nor below it, or there are no tips, or more than 256.
    pub fn new(skeleton: &Skeleton<T>, root: usize, tips: &[usize]) -> Result<Self, Error> {
        check_tips(tips)?;
        let chain = Chain::new(skeleton, root, tips)?;
        Ok(Self {
            driver: Driver::new(Passes::new(&chain), chain),
            reports: vec![Report::default(); tips.len()],
            origin: SolverSpec::new(SolverKind::FabrikTree, root, tips).origin(skeleton),
        })
    }

    /// Sets how near counts as reached.
    pub fn set_tolerance(&mut self, tolerance: Tolerance<T>) {
        self.driver.chain.tolerance = tolerance;
    }

    /// Sets how long it may search. An iteration is both passes.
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

    /// Moves the joints in `pose` toward `goals`, which has one for each tip, in the same order, as do
    /// the reports.
    ///
    /// If the number of goals is wrong, or one is not finite, the pose is untouched.
    pub fn solve(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[TreeGoal<T>],
    ) -> &[Report<T>] {
        self.solve_observed(pose, goals, &mut ())
    }

    /// As [`solve`](Self::solve), showing each pass to `observer`.
    pub fn solve_observed(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[TreeGoal<T>],
        observer: &mut impl Observer<T>,
    ) -> &[Report<T>] {
        self.call(pose, goals, None, observer)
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
        goals: &[TreeGoal<T>],
        dt: T,
    ) -> &[Report<T>] {
        self.call(pose, goals, Some((tracker, dt)), &mut ())
    }

    /// Any of the public solves.
    #[inline]
    pub(in crate::solver) fn call(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[TreeGoal<T>],
        tracking: Tracking<T>,
        observer: &mut impl Observer<T>,
    ) -> &[Report<T>] {
        offer_to_tap!(self, pose, (goals, tracking, observer));
        self.run(pose, goals, tracking, observer);
        &self.reports
    }

    #[inline]
    pub(crate) fn run(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[TreeGoal<T>],
        tracking: Tracking<T>,
        observer: &mut impl Observer<T>,
    ) {
        let request = |tip: usize| goals[tip].0.into();
        self.driver.solve_all(pose, (goals.len(), request), tracking, &mut self.reports, observer);
    }
}
