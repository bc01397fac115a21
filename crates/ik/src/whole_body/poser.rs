//! The whole-body solver's public interface.

use alloc::{vec, vec::Vec};

use nalgebra::Point3;

use super::{
    Balance, BodyGoal, Obstacle, ReachScratch, Reached, narrow, solver::BodySolver, widen,
};
use crate::{
    Body, Error, LocalPose, Miss, Real, Report, Skeleton, SolverKind, SolverSpec, Tolerance,
    body::Proxied,
    debug::BodyStep,
    rig::tap::{Origin, StateStamp, offer_to_tap},
    solver::settings::share,
};

/// Poses one character from goals for its tips, frame after frame. See the [module](super).
///
/// Contacts are met first. Then the body stays out of obstacles and of itself, and then tips reach.
/// What freedom is left goes to balance, gaze, the hints, and the animated pose. When nothing changes,
/// it comes to a complete rest within two seconds. After set-up it never allocates.
#[derive(Clone, Debug)]
pub struct WholeBody<T: Real = f32> {
    pub(crate) solver: BodySolver,
    pub(crate) weight: f64,
    pub(crate) prefers_middle: bool,
    pub(crate) reports: Vec<Report<T>>,
    pub(crate) origin: Origin,
    pub(crate) stamp: StateStamp,
}

impl<T: Real> WholeBody<T> {
    /// A solver that moves `root`, the joints from there down to each of `tips`, and the limbs and the
    /// head of the `body`. Give the root [`Limit::Free`](crate::Limit::Free) to let the body travel.
    ///
    /// How thick and how heavy each part is, is estimated from the skeleton.
    ///
    /// # Errors
    /// If the body is not of this skeleton, a tip is neither `root` nor below it, or there are no tips,
    /// or more than 256.
    pub fn new(
        skeleton: &Skeleton<T>,
        body: &Body<T>,
        root: usize,
        tips: &[usize],
    ) -> Result<Self, Error> {
        tips.iter().chain([&root]).try_for_each(|&joint| skeleton.check(joint))?;
        let (wide, wide_body, proxy) = Proxied::if_needed(skeleton, body)?;
        let mut solver = BodySolver::new(&wide, &wide_body, root, tips)?;
        solver.proxy = proxy;
        Ok(Self {
            solver,
            weight: 1.0,
            prefers_middle: false,
            origin: SolverSpec::new(SolverKind::WholeBody, root, tips).origin_with(skeleton, body),
            stamp: StateStamp::default(),
            reports: vec![Report::default(); tips.len()],
        })
    }

    /// Sets the goal of the tip with this index among the `tips`. It stands until it is set again. The tip goes there
    /// at once, so ease a new goal in by its position or its [weight](BodyGoal::weight). A goal that is not finite is
    /// reported, and the rest are solved without it. An index that is past the tips changes nothing.
    pub fn set_goal(&mut self, tip: usize, goal: BodyGoal) {
        if let Some(own) = self.solver.model_tasks.goals.get_mut(tip) {
            *own = goal;
        }
    }

    /// Sets where the centre of mass should be.
    pub fn set_balance(&mut self, balance: Option<Balance>) {
        self.solver.model_tasks.balance = balance;
    }

    /// Sets what the head looks at, in model space.
    pub fn set_gaze(&mut self, point: Option<Point3<T>>) {
        self.solver.model_tasks.gaze = point.map(widen);
    }

    /// Replaces the obstacles. It allocates only for more than 32, and more than ever before.
    pub fn set_obstacles(&mut self, obstacles: impl IntoIterator<Item = Obstacle>) {
        self.solver.model_tasks.set_obstacles(obstacles);
    }

    /// Sets how firmly a free root keeps to where the animated pose has it, from 0 to 1, the default.
    /// At 0 only the goals place the body, as when it is driven by trackers.
    pub fn set_root_pull(&mut self, pull: T) {
        self.solver.model_tasks.root_pull = share(pull).widen();
    }

    /// Makes each joint that has a limit prefer the middle of its range, instead of the input pose. That suits
    /// a body with no animation, whose rest pose has its limbs straight and on their stops.
    pub fn set_prefers_middle(&mut self, prefers: bool) {
        if core::mem::replace(&mut self.prefers_middle, prefers) == prefers {
            return;
        }
        let mut has_changed = false;
        for (spring, link) in self.solver.joint_springs.iter_mut().zip(&self.solver.chain.links) {
            let is_animated = !(prefers && link.freedom.is_limited());
            has_changed |= core::mem::replace(&mut spring.is_animated, is_animated) != is_animated;
            spring.core = Default::default();
        }
        if has_changed {
            self.stamp.mark_changed();
            self.solver.wake();
        }
    }

    /// Blends the result with the animated pose: 0 leaves that alone, and 1 is the default. Solving goes
    /// on at any weight, and reports are of the result before the blend.
    pub fn set_weight(&mut self, weight: T) {
        self.weight = share(weight).widen();
    }

    /// Sets how near counts as reached. The default distance is a thousandth of the longest limb.
    pub fn set_tolerance(&mut self, tolerance: Tolerance<T>) {
        self.solver.tolerance = tolerance.cast();
    }

    /// Adjusts this frame's animated `pose`, `dt` seconds after the last, and reports on each tip. Give
    /// it a newly animated pose each time, and not its own last result.
    ///
    /// A pose that is too short or not finite is left alone, and the next frame starts afresh.
    pub fn update(&mut self, pose: &mut (impl LocalPose<T> + ?Sized), dt: T) -> &[Report<T>] {
        offer_to_tap!(self, pose, dt);
        self.run(pose, dt);
        &self.reports
    }

    pub(crate) fn run(&mut self, pose: &mut (impl LocalPose<T> + ?Sized), dt: T) {
        self.stamp.mark_replaced();
        if let Err((flaw, joint)) = self.solver.read(pose) {
            return self.reports.fill(Report::invalid(flaw, joint));
        }
        self.solver.run(share(dt).widen());
        self.solver.write(pose, self.weight);
        for (tip, report) in self.reports.iter_mut().enumerate() {
            *report = self.solver.report(tip);
        }
    }

    /// Whether a tip could meet a goal from the pose of the last [`update`](Self::update), while the
    /// other contacts hold. The search runs in `scratch`, and leaves this solver as it is.
    ///
    /// # Errors
    /// Why not. The search is local, so a quite different pose might still reach.
    pub fn can_reach<'a>(
        &self,
        tip: usize,
        goal: BodyGoal,
        scratch: &'a mut ReachScratch,
    ) -> Result<Reached<'a, T>, Miss<T>> {
        scratch.ask(&self.solver, tip, goal)
    }

    /// The centre of mass of the last result before the blend, in model space.
    #[doc(alias = "center_of_mass")]
    pub fn centre_of_mass(&self) -> Point3<T> {
        narrow(self.solver.centre_of_mass())
    }

    /// Forgets its pose, so that the next frame starts from the animated one. The goals stay.
    pub fn reset(&mut self) {
        self.stamp.mark_replaced();
        self.solver.is_warm = false;
    }

    /// Whether it keeps its [`steps`](Self::steps). That is off by default, since it allocates.
    pub fn set_explains(&mut self, explains: bool) {
        self.solver.trace = explains.then(Vec::new);
    }

    /// The steps of the last update. A body that has come to rest takes none.
    pub fn steps(&self) -> &[BodyStep] {
        self.solver.trace.as_deref().unwrap_or_default()
    }
}
