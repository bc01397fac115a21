//! One solver with its goals.

use ik::{
    Observer, Pose, Real, Report, Skeleton, TreeGoal,
    nalgebra::Vector3,
    record::{
        Character, RecordedPose,
        format::{Joints, Settings},
    },
};
use ik_smooth::Track;

use crate::{
    SolverKind,
    goal::{Goal, Mark},
    recording::StandIn,
    smoothing::Smoothed,
    solver::Solver,
};

/// Below a mirror that is inside the chain, what a rotation asks for depends on the answer.
const MIRROR_ROUNDS: usize = 12;

/// A `[[solve]]` table of a [`Scene`](crate::Scene).
#[derive(Clone, Debug)]
pub struct Solve<T: Real = f32> {
    pub(crate) joints: Joints,
    pub(crate) settings: Settings,
    pub(crate) solver: Solver<T>,
    /// Whether its root stands for a link, and so may not move.
    pub(crate) holds_root: bool,
    pub(crate) goals: Vec<Goal<T>>,
    pub(crate) smoothed: Vec<Option<Smoothed<T>>>,
    pub(crate) marks: Vec<Mark<T>>,
    pub(crate) reports: Vec<Report<T>>,
    pub(crate) stand_in: Option<StandIn<T>>,
    /// Whether a recorded call had the wrong number of goals.
    pub(crate) is_miscounted: bool,
}

impl<T: Real> Solve<T> {
    pub(crate) fn new(
        joints: Joints,
        settings: Settings,
        solver: Solver<T>,
        goals: Vec<Goal<T>>,
    ) -> Self {
        Self {
            marks: vec![Mark::default(); goals.len()],
            reports: vec![Report::default(); goals.len()],
            smoothed: vec![None; goals.len()],
            stand_in: None,
            is_miscounted: false,
            joints,
            settings,
            solver,
            holds_root: false,
            goals,
        }
    }

    /// Which solver it uses.
    pub fn solver(&self) -> SolverKind {
        SolverKind::of(self.joints.kind)
    }

    /// The topmost joint that it may move.
    pub fn root(&self) -> usize {
        self.joints.root
    }

    /// Whether it ran in this frame. A recorded solve may not have.
    pub(crate) fn is_active(&self) -> bool {
        self.stand_in.as_ref().is_none_or(|it| it.is_active)
    }

    /// The path of the goal with this index, in model space. An attached goal has none.
    #[doc(hidden)]
    pub fn path(&self, goal: usize) -> Option<&Track<Vector3<T>>> {
        self.goals
            .get(goal)
            .filter(|goal| goal.attach.is_none() && self.stand_in.is_none())?
            .path
            .as_ref()
    }

    pub(crate) fn is_smoothed(&self) -> bool {
        self.goals.iter().any(|goal| goal.smoothing.is_some())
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
        for ((goal, mark), smoothed) in
            self.goals.iter().zip(&mut self.marks).zip(&mut self.smoothed)
        {
            *mark = goal.mark(skeleton, pose, seconds);
            *smoothed = smoothed.take().or_else(|| goal.start_smoothing(skeleton, input, mark));
            if let Some(smoothed) = smoothed {
                smoothed.update(mark, dt);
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
        self.convert_rotations(skeleton, pose);
        if !self.has_inner_mirror(skeleton, pose) {
            return self.solve(pose, observer);
        }
        spare.clone_from(pose);
        let mut asked = Vec::new();
        for _ in 0..MIRROR_ROUNDS {
            pose.edit().clone_from(spare);
            if pose.is_on() {
                asked.clone_from(&self.marks);
            }
            self.solve(&mut Character::default().record(pose.edit(), 0.0), observer);
            if self.convert_rotations(skeleton, pose) < T::default_epsilon() * T::of(64.0) {
                break;
            }
        }
        if pose.is_on() {
            pose.edit().clone_from(spare);
            self.marks = asked;
            self.solve(pose, &mut ());
            self.convert_rotations(skeleton, pose);
        }
    }

    /// Returns the most that any rotation changed by, in radians.
    fn convert_rotations(&mut self, skeleton: &Skeleton<T>, pose: &Pose<T>) -> T {
        self.goals.iter().zip(&mut self.marks).fold(T::zero(), |most, (goal, mark)| {
            let Some(drawn) = mark.rotation.map(|rotation| goal.drawn(skeleton, pose, rotation))
            else {
                return most;
            };
            let before = mark.drawn.replace(drawn).unwrap_or(drawn);
            most.max((drawn * before.inverse()).imag().norm() * T::of(2.0))
        })
    }

    fn has_inner_mirror(&self, skeleton: &Skeleton<T>, pose: &Pose<T>) -> bool {
        let above_root = skeleton.joints()[self.root()].parent();
        let is_whole = pose.len() == skeleton.joints().len();
        self.goals.iter().filter(|goal| is_whole && goal.rotation.is_some()).any(|goal| {
            let mut chain =
                skeleton.lineage(goal.joint).take_while(|&joint| Some(joint) != above_root).skip(1);
            chain.any(|joint| pose[joint].scale.min() < T::zero())
        })
    }

    fn solve(&mut self, pose: &mut RecordedPose<Pose<T>, T>, observer: &mut impl Observer<T>) {
        let (goal, mark) = (&self.goals[0], &self.marks[0]);
        let each = self.goals.iter().zip(&self.marks).filter(|_| !self.is_miscounted);
        self.reports[0] = match &mut self.solver {
            Solver::TwoBone(solver) => solver.solve_observed(pose, goal.for_chain(mark), observer),
            Solver::Ccd(solver) => solver.solve_observed(pose, goal.for_chain(mark), observer),
            Solver::Fabrik(solver) => solver.solve_observed(pose, goal.for_chain(mark), observer),
            Solver::Elsewhere => return,
            Solver::Aim(solver) => solver.solve_observed(pose, goal.for_aim(mark), observer),
            Solver::FabrikTree(solver, goals) => {
                goals.clear();
                goals.extend(each.map(|(goal, mark)| {
                    TreeGoal::at(mark.position.unwrap_or_default()).weight(goal.weight)
                }));
                return self.reports.copy_from_slice(solver.solve_observed(pose, goals, observer));
            }
            Solver::Dls(solver, goals) => {
                goals.clear();
                goals.extend(each.map(|(goal, mark)| goal.for_dls(mark)));
                return self.reports.copy_from_slice(solver.solve_observed(pose, goals, observer));
            }
        };
    }
}
