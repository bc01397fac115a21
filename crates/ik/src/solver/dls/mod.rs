//! Damped least squares (Wampler 1986; Nakamura and Hanafusa 1986), run as Levenberg-Marquardt with a damping
//! that follows the error (after Sugihara 2011).
//!
//! 1. Turn each goal into tasks of three rows, and measure their errors `e`. The cost is `|e|²` (`jacobian`).
//! 2. Set the damping `λ` to a share of the cost. A far goal then pulls gently, and a near one converges fast.
//! 3. Solve `(J W Jᵀ + λ I) y = e`, and step by `W Jᵀ y`. `W` holds the joints' compliances (`step`).
//! 4. Pin any motion that would pass its stop, and solve for the rest again (`linkage::pin`).
//! 5. Keep the step and lower the damping if the cost fell. Otherwise undo it and raise the damping.
//! 6. Repeat from 2. If the goals cannot all be met, drop the lowest priority and go on (`descent`).
//!
//! The matrix of step 3 is as large as the tasks, which is the fastest way for a few. From 13 tasks on, `tree_step`
//! finds the same step with the `Linkage` that [`whole_body`](crate::whole_body) uses. A robot's arm has a fast
//! path for steps 3 and 4 (`arm`).

mod arm;
mod cholesky;
mod descent;
mod goal;
mod jacobian;
mod step;
mod tree_step;

use alloc::{vec, vec::Vec};

pub(super) use self::descent::Descent;
pub use self::goal::DlsGoal;
use super::{
    Budget, Observer, Report, Tolerance, chain::Chain, check_tips, driver::Driver, goal::Request,
    settings::share,
};
use crate::{
    Error, LocalPose, Setting, Settings, Skeleton, SolverKind, SolverSpec, Tracker,
    math::{Quat, Real},
    rig::tap::{Origin, offer_to_tap},
    solver::tracking::Tracking,
};

/// Damped least squares on the Jacobian: moves all the joints at once, for several goals that
/// share them. It suits whole bodies and robot arms, and is the most reliable with limits.
///
/// Give the root [`Limit::Free`](crate::Limit::Free) to let the body travel. A robot arm needs no settings either:
/// after a miss it [restarts](Budget::restarts) by itself.
///
/// ```
/// use ik::{Dls, DlsGoal, Joint, Skeleton, Transform};
///
/// let at = |x: f32, y: f32| Transform::from_translation([x, y, 0.0]);
/// let skeleton = Skeleton::new([
///     Joint::new("waist", None, at(0.0, 0.0)),
///     Joint::new("chest", Some(0), at(0.0, 0.5)),
///     Joint::new("elbow_l", Some(1), at(0.4, 0.0)),
///     Joint::new("hand_l", Some(2), at(0.3, 0.0)),
///     Joint::new("elbow_r", Some(1), at(-0.4, 0.0)),
///     Joint::new("hand_r", Some(4), at(-0.3, 0.0)),
/// ])?;
/// let mut body = Dls::new(&skeleton, 0, &[3, 5])?;
///
/// // One hand keeps hold of a rail, and the other gets as near to a far goal as that allows.
/// let goals = [DlsGoal::at([0.6, 0.5, 0.1]).priority(1), DlsGoal::at([-3.0, 0.5, 0.0])];
/// let reports = body.solve(&mut skeleton.rest_pose(), &goals);
/// assert!(reports[0].reached() && !reports[1].reached());
/// # Ok::<(), ik::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dls<T: Real = f32> {
    driver: Driver<T, Descent<T>>,
    pub(crate) reports: Vec<Report<T>>,
    pub(crate) origin: Origin,
    /// Each link's preferred rotation as it was set, and as it is at rest.
    preferred: Vec<[Quat<T>; 2]>,
}

impl<T: Real> Dls<T> {
    /// A solver that moves the joints from `root` down to each of `tips`. A joint may be listed
    /// twice, to give its position and its rotation different priorities.
    ///
    /// # Errors
    /// If a tip is neither `root` nor below it, or there are no tips, or more than 256.
    pub fn new(skeleton: &Skeleton<T>, root: usize, tips: &[usize]) -> Result<Self, Error> {
        check_tips(tips)?;
        let mut chain = Chain::new(skeleton, root, tips)?;
        chain.position_first = false;
        let mut solver = Self {
            reports: vec![Report::default(); tips.len()],
            origin: SolverSpec::new(SolverKind::Dls, root, tips).origin(skeleton),
            preferred: chain
                .links
                .iter()
                .map(|link| [skeleton.joints()[link.joint].rest().rotation.into(); 2])
                .collect(),
            driver: Driver::new(Descent::new(&chain), chain),
        };
        solver.set_preferred_pose(&skeleton.rest_pose());
        Ok(solver)
    }

    /// Sets how near counts as reached.
    pub fn set_tolerance(&mut self, tolerance: Tolerance<T>) {
        self.driver.chain.tolerance = tolerance;
    }

    /// Sets how long it may search, for all priorities together. An iteration is one step tried.
    pub fn set_budget(&mut self, budget: Budget) {
        self.driver.budget = budget;
    }

    /// Makes each solve start this share of the way from its input to the
    /// [preferred pose](Self::set_preferred_pose). Goals are still met, and whatever freedom they
    /// leave ends nearer to that pose. The default is 0.
    pub fn set_pull(&mut self, pull: T) {
        self.driver.method.pull = share(pull);
    }

    /// Copies the rotations that the [pull](Self::set_pull) is toward, which at first are those of
    /// the rest pose. Joints that `pose` lacks, or holds no finite rotation for, keep theirs.
    pub fn set_preferred_pose(&mut self, pose: &(impl LocalPose<T> + ?Sized)) {
        for (index, link) in self.driver.chain.links.iter().enumerate() {
            if link.joint < pose.joint_count() {
                let given = Quat::from(pose.local(link.joint).rotation);
                let rotation = given.unit();
                if rotation.is_finite() {
                    self.driver.method.preferred[index] = link.freedom.split(rotation).0;
                    self.preferred[index][0] = given;
                }
            }
        }
    }

    /// What has been set, by name.
    pub fn settings(&self) -> Settings {
        self.driver.settings().unless_zero(Setting::Pull, self.driver.method.pull)
    }

    /// Sets each of its settings, to its default if `settings` gives no value.
    pub fn configure(&mut self, settings: &Settings) {
        self.driver.configure(settings);
        self.set_pull(settings.real(Setting::Pull).unwrap_or_default());
    }

    /// Moves the joints in `pose` toward `goals`, which has one for each tip, in the same order, as
    /// do the reports.
    ///
    /// If the number of goals is wrong, or one that has weight is not finite, the pose is untouched.
    pub fn solve(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[DlsGoal<T>],
    ) -> &[Report<T>] {
        self.solve_observed(pose, goals, &mut ())
    }

    /// As [`solve`](Self::solve), showing each step to `observer`.
    pub fn solve_observed(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[DlsGoal<T>],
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
        goals: &[DlsGoal<T>],
        dt: T,
    ) -> &[Report<T>] {
        self.call(pose, goals, Some((tracker, dt)), &mut ())
    }

    /// Any of the public solves.
    #[inline]
    pub(in crate::solver) fn call(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[DlsGoal<T>],
        tracking: Tracking<T>,
        observer: &mut impl Observer<T>,
    ) -> &[Report<T>] {
        offer_to_tap!(self, pose, (goals, tracking, observer));
        self.run(pose, goals, tracking, observer);
        &self.reports
    }

    /// Each joint whose preferred rotation has been set to another than its rest rotation.
    pub(crate) fn preferred_rotations(&self) -> impl Iterator<Item = (usize, Quat<T>)> {
        let links = self.driver.chain.links.iter().zip(&self.preferred);
        links.filter(|(_, [given, rest])| given != rest).map(|(link, it)| (link.joint, it[0]))
    }

    #[inline]
    pub(crate) fn run(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[DlsGoal<T>],
        tracking: Tracking<T>,
        observer: &mut impl Observer<T>,
    ) {
        // A goal of no weight is not there, whatever else it holds.
        let is_absent = |goal: &DlsGoal<T>| goal.0.goal.weight == T::zero() && !goal.0.is_usable();
        let nothing = DlsGoal(Request::unplaced()).weight(T::zero());
        let request = |tip: usize| if is_absent(&goals[tip]) { nothing.0 } else { goals[tip].0 };
        if self.driver.solve_all(
            pose,
            (goals.len(), request),
            tracking,
            &mut self.reports,
            observer,
        ) {
            for tip in (0..goals.len()).filter(|&tip| is_absent(&goals[tip])) {
                self.reports[tip] = self.driver.chain.refusal(tip);
            }
        }
    }
}
