//! One solver with its goals.

use ik::{
    AnyGoal, AnySolver, CarriedEnd, Observer, Pose, Real, Report, Settings, Skeleton, SolverKind,
    SolverSpec, Tracker,
    nalgebra::Vector3,
    record::{Character, RecordedPose},
    whole_body::WholeBody,
};
use ik_smooth::Track;

use crate::{
    goal::{AnimatedGoal, PlacedGoal},
    recording::RecordedSolve,
    smoothing::Smoothed,
};

/// Below a mirror that is inside the chain, what a rotation asks for depends on the answer.
const MIRROR_ROUNDS: usize = 12;

/// A `[[solve]]` table of a [`Scene`](crate::Scene).
#[derive(Clone, Debug)]
pub struct Solve<T: Real = f32> {
    pub(crate) spec: SolverSpec,
    pub(crate) settings: Settings,
    /// `None` for a whole-body solver.
    pub(crate) solver: Option<AnySolver<T>>,
    /// The scene's own whole-body solver, with its last result. A recording's player keeps a recorded one.
    pub(crate) poser: Option<(Box<WholeBody<T>>, Pose<T>)>,
    /// The steps of a recorded whole-body solve, whose poser the replay has.
    pub(crate) body_steps: Vec<ik::debug::BodyStep>,
    /// If it is tracked, its tracker as this frame found it and as it left it. So the frame can be solved again.
    pub(crate) trackers: Option<[Tracker<T>; 2]>,
    /// The seconds since its last frame.
    dt: T,
    /// The hinge that the file gives, which may be zero for none, and the one that is in use.
    pub(crate) given_hinge: Option<Vector3<T>>,
    pub(crate) hinge: Option<Vector3<T>>,
    /// Whether its root stands for a link, and so may not move.
    pub(crate) holds_root: bool,
    /// The loose ends that it would leave behind, each with its carrier.
    pub(crate) carried: Vec<(usize, usize)>,
    pub(crate) goals: Vec<AnimatedGoal<T>>,
    pub(crate) smoothed: Vec<Option<Smoothed<T>>>,
    pub(crate) placed: Vec<PlacedGoal<T>>,
    /// Room for the goals as the solver takes them.
    given: Vec<AnyGoal<T>>,
    pub(crate) reports: Vec<Report<T>>,
    pub(crate) recorded: Option<RecordedSolve<T>>,
    /// Whether a recorded call had the wrong number of goals.
    pub(crate) is_miscounted: bool,
}

impl<T: Real> Solve<T> {
    pub(crate) fn new(
        spec: SolverSpec,
        settings: Settings,
        solver: Option<AnySolver<T>>,
        goals: Vec<AnimatedGoal<T>>,
    ) -> Self {
        let unplaced = |it: &AnimatedGoal<T>| PlacedGoal { joint: it.joint, ..Default::default() };
        Self {
            placed: goals.iter().map(unplaced).collect(),
            given: Vec::new(),
            reports: vec![Report::default(); goals.len()],
            smoothed: vec![None; goals.len()],
            recorded: None,
            poser: None,
            body_steps: Vec::new(),
            trackers: None,
            dt: T::zero(),
            given_hinge: None,
            hinge: None,
            is_miscounted: false,
            spec,
            settings,
            solver,
            holds_root: false,
            carried: Default::default(),
            goals,
        }
    }

    /// Which solver it uses, as a scene names them.
    pub fn solver(&self) -> SolverKind {
        if self.spec.kind == SolverKind::FabrikTree { SolverKind::Fabrik } else { self.spec.kind }
    }

    /// The topmost joint that it may move.
    pub fn root(&self) -> usize {
        self.spec.root
    }

    /// Whether it ran in this frame. A recorded solve may not have.
    pub(crate) fn is_active(&self) -> bool {
        self.recorded.as_ref().is_none_or(|it| it.is_active)
    }

    /// The path of the goal with this index, in model space. An attached goal has none.
    pub fn path(&self, goal: usize) -> Option<&Track<Vector3<T>>> {
        let goal = self.goals.get(goal)?;
        goal.path.as_ref().filter(|_| goal.attach.is_none() && self.recorded.is_none())
    }

    /// Whether the goal with this index has a pole.
    pub fn has_pole(&self, goal: usize) -> bool {
        self.goals.get(goal).is_some_and(|goal| goal.keys.pole.is_some())
    }

    /// Whether a frame depends on the one before.
    pub(crate) fn remembers(&self) -> bool {
        self.trackers.is_some()
            || self.poser.is_some()
            || self.goals.iter().any(|goal| goal.smoothing.is_some())
    }

    /// Uses this hinge, unless the file gives one.
    pub(crate) fn set_hinge(&mut self, usual: Option<Vector3<T>>) {
        self.hinge = self.given_hinge.or(usual).filter(|axis| axis.amax() > T::zero());
        self.solver.iter_mut().for_each(|solver| solver.set_hinge(self.hinge));
    }

    /// Has it tracked from now on.
    pub(crate) fn track(&mut self) {
        let trackers = self.solver.as_ref().map(|solver| [solver.tracker(), solver.tracker()]);
        self.trackers = self.trackers.take().or(trackers);
    }

    /// Begins a new frame, `dt` seconds after the last.
    pub(crate) fn begin_frame(&mut self, dt: T) {
        self.dt = dt;
        self.trackers.iter_mut().for_each(|[before, after]| before.clone_from(after));
    }

    /// The joint of each goal.
    pub fn tips(&self) -> impl Iterator<Item = usize> {
        self.goals.iter().map(|goal| goal.joint)
    }

    /// Moves the goals on by `dt` to `seconds`. `input` is the frame's input pose, and `pose` is
    /// that as the earlier solves have left it.
    pub(crate) fn move_goals(
        &mut self,
        skeleton: &Skeleton<T>,
        input: &Pose<T>,
        pose: &Pose<T>,
        seconds: T,
        dt: T,
    ) {
        for ((goal, placed), smoothed) in
            self.goals.iter().zip(&mut self.placed).zip(&mut self.smoothed)
        {
            *placed = goal.place(skeleton, pose, seconds);
            *smoothed =
                smoothed.take().or_else(|| goal.start_smoothing(skeleton, input, &placed.goal));
            if let Some(smoothed) = smoothed {
                smoothed.update(placed, dt);
            }
        }
    }

    /// `spare` is scratch. Where it has to solve several times, only the last is recorded as a solve.
    pub(crate) fn run(
        &mut self,
        skeleton: &Skeleton<T>,
        pose: &mut RecordedPose<Pose<T>, T>,
        spare: &mut Pose<T>,
        observer: &mut impl Observer<T>,
    ) {
        let ends: Vec<_> =
            self.carried.iter().map(|&end| CarriedEnd::take(skeleton, pose, end)).collect();
        self.run_solver(skeleton, pose, spare, observer);
        ends.iter().for_each(|end| end.put_back(skeleton, pose));
    }

    fn run_solver(
        &mut self,
        skeleton: &Skeleton<T>,
        pose: &mut RecordedPose<Pose<T>, T>,
        spare: &mut Pose<T>,
        observer: &mut impl Observer<T>,
    ) {
        self.convert_rotations(skeleton, pose);
        if self.poser.is_some() || !self.has_inner_mirror(skeleton, pose) {
            return self.solve(pose, observer);
        }
        spare.clone_from(pose);
        let mut asked = Vec::new();
        for _ in 0..MIRROR_ROUNDS {
            pose.edit().clone_from(spare);
            if pose.is_on() {
                asked.clone_from(&self.placed);
            }
            self.solve(&mut Character::default().record(pose.edit(), 0.0), observer);
            if self.convert_rotations(skeleton, pose) < T::default_epsilon() * T::of(64.0) {
                break;
            }
        }
        if pose.is_on() {
            pose.edit().clone_from(spare);
            self.placed = asked;
            self.solve(pose, &mut ());
            self.convert_rotations(skeleton, pose);
        }
    }

    /// Returns the most that any rotation changed by, in radians.
    fn convert_rotations(&mut self, skeleton: &Skeleton<T>, pose: &Pose<T>) -> T {
        self.placed.iter_mut().fold(T::zero(), |most, placed| {
            let Some(rotation) = placed.model_rotation(skeleton, pose) else { return most };
            let before = placed.goal.rotation.replace(rotation).unwrap_or(rotation);
            most.max((rotation * before.inverse()).imag().norm() * T::of(2.0))
        })
    }

    fn has_inner_mirror(&self, skeleton: &Skeleton<T>, pose: &Pose<T>) -> bool {
        let above_root = skeleton.joints()[self.root()].parent();
        let is_whole = pose.len() == skeleton.joints().len();
        self.placed.iter().filter(|goal| is_whole && goal.product.is_some()).any(|goal| {
            let mut chain =
                skeleton.lineage(goal.joint).take_while(|&joint| Some(joint) != above_root).skip(1);
            chain.any(|joint| pose[joint].scale.min() < T::zero())
        })
    }

    fn solve(&mut self, pose: &mut RecordedPose<Pose<T>, T>, observer: &mut impl Observer<T>) {
        self.given.clear();
        self.given.extend(self.placed.iter().filter(|_| !self.is_miscounted).map(|it| it.goal));
        let reports = match (&mut self.solver, &mut self.trackers, &mut self.poser) {
            (Some(solver), Some([before, tracker]), _) => {
                tracker.clone_from(before);
                solver.track_observed(tracker, pose, &self.given, self.dt, observer)
            }
            (Some(solver), None, _) => solver.solve_observed(pose, &self.given, observer),
            (None, _, Some((poser, result))) => {
                self.given
                    .iter()
                    .enumerate()
                    .for_each(|(tip, goal)| poser.set_goal(tip, (&goal.cast()).into()));
                let reports = poser.update(pose, self.dt);
                result.clone_from(pose);
                reports
            }
            (None, _, None) => return,
        };
        self.reports.copy_from_slice(reports);
    }
}
