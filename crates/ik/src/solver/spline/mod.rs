//! A chain along a curve.
//!
//! 1. Draw a curve from the root through the goals, and step along it by each bone's length (`curve`).
//! 2. From the root down, swing each bone to its place, as far as its limit allows (`lay`).
//! 3. Share the twist among the bones by their lengths.

mod curve;
mod lay;

use alloc::{vec, vec::Vec};

use self::lay::Layout;
use super::{
    Goal, Observer, Phase, Report, Tolerance,
    chain::Chain,
    check_tips,
    miss::Flaw,
    tracking::{Attempt, Tracked, Tracker, Tracking},
};
use crate::{
    Error, LocalPose, Settings, Skeleton, SolverKind, SolverSpec,
    math::Real,
    rig::tap::{Origin, offer_to_tap},
};

/// Lays a tail, a spine or a tentacle along a smooth curve, which runs from its root through some points.
///
/// Bones keep their lengths. So the chain ends short of a curve that is longer than it is, and runs straight on past
/// the end of a shorter one. A point is reached if the chain keeps to the curve as far as that.
///
/// Each point is the position of a [`Goal`]. The last goal's [`weight`](Goal::weight) fades the whole chain. Its
/// [`twist`](Goal::twist) is spread evenly along the chain, as is the roll that its [`rotation`](Goal::rotation) asks of
/// the tip. Poles and offsets play no part.
///
/// ```
/// use ik::{Goal, Joint, Skeleton, Spline, Transform};
///
/// let bone = Transform::from_translation([0.0, 0.0, -0.1]);
/// let skeleton = Skeleton::new((0..11_usize).map(|i| Joint::new("", i.checked_sub(1), bone)))?;
/// let mut tail = Spline::new(&skeleton, 0, 10, 2)?;
///
/// let curve = [Goal::at([0.2_f32, 0.0, -0.4]), Goal::at([-0.1, 0.2, -0.7]).twist(1.0)];
/// assert!(tail.solve(&mut skeleton.rest_pose(), &curve).iter().all(|it| it.reached()));
/// # Ok::<(), ik::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Spline<T: Real = f32> {
    chain: Chain<T>,
    layout: Layout<T>,
    pub(crate) reports: Vec<Report<T>>,
    pub(crate) origin: Origin,
}

impl<T: Real> Spline<T> {
    /// A solver that turns the joints from `root` down to `tip`, for a curve through so many `points`.
    ///
    /// # Errors
    /// If `tip` is neither `root` nor below it, or there are no points, or more than 256.
    pub fn new(
        skeleton: &Skeleton<T>,
        root: usize,
        tip: usize,
        points: usize,
    ) -> Result<Self, Error> {
        let tips = vec![tip; points.min(super::MOST_TIPS + 1)];
        check_tips(&tips)?;
        let chain = Chain::new(skeleton, root, &tips)?;
        Ok(Self {
            layout: Layout::new(&chain),
            reports: vec![Report::default(); points],
            origin: SolverSpec::new(SolverKind::Spline, root, &tips).origin(skeleton),
            chain,
        })
    }

    /// Sets how near counts as reached.
    pub fn set_tolerance(&mut self, tolerance: Tolerance<T>) {
        self.chain.tolerance = tolerance;
    }

    /// What has been set, by name.
    pub fn settings(&self) -> Settings {
        self.chain.tolerance.into()
    }

    /// Sets each of its settings, to its default if `settings` gives no value.
    pub fn configure(&mut self, settings: &Settings) {
        self.set_tolerance(settings.tolerance());
    }

    /// Lays the chain in `pose` along the curve through `goals`, and gives a report for each. If their number is
    /// wrong, or one is not finite, the pose is untouched.
    pub fn solve(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[Goal<T>],
    ) -> &[Report<T>] {
        self.call(pose, goals, None, &mut ())
    }

    /// A memory for one character, to give to [`track`](Self::track).
    pub fn tracker(&self) -> Tracker<T> {
        Tracker::new(&self.chain)
    }

    /// As [`solve`](Self::solve), `dt` seconds after the [`Tracker`]'s last frame, and with no pop.
    pub fn track(
        &mut self,
        tracker: &mut Tracker<T>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[Goal<T>],
        dt: T,
    ) -> &[Report<T>] {
        self.call(pose, goals, Some((tracker, dt)), &mut ())
    }

    /// Any of the public solves.
    pub(super) fn call(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[Goal<T>],
        tracking: Tracking<T>,
        observer: &mut impl Observer<T>,
    ) -> &[Report<T>] {
        offer_to_tap!(self, pose, (goals, tracking, observer));
        self.run(pose, goals, tracking, observer);
        &self.reports
    }

    pub(crate) fn run(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[Goal<T>],
        tracking: Tracking<T>,
        observer: &mut impl Observer<T>,
    ) {
        let Self { chain, layout, reports, .. } = self;
        let Some(last) = goals.last().filter(|_| goals.len() == reports.len()) else {
            return reports.fill(Report::invalid(Flaw::NoGoal, chain.links[0].joint));
        };
        let request = |index: usize| {
            let point = Goal::at(goals[index].position).weight(last.weight);
            let is_last = index + 1 == goals.len();
            if is_last {
                Goal { rotation: last.rotation, twist: last.twist, ..point }
            } else {
                point
            }
            .into()
        };
        match chain.load(pose, request) {
            Err((flaw, joint)) => return reports.fill(Report::invalid(flaw, joint)),
            Ok(()) if chain.has_flaw() => return reports.fill(chain.refusal(0)),
            Ok(()) => chain.show(observer, Phase::Start),
        }
        layout.twist = if chain.space.is_mirrored() { -last.twist } else { last.twist };
        layout.plan(chain);
        match tracking {
            Some((tracker, dt)) => tracker.follow(chain, dt, layout),
            None => layout.attempt(chain, Attempt::Cold),
        };
        chain.iteration = 1;
        chain.store(pose);
        chain.show(observer, Phase::Finish);
        reports.iter_mut().enumerate().for_each(|(goal, it)| *it = layout.report(chain, goal));
    }
}
