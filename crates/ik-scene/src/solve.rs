//! One solver with its goals.

use ik::{
    Aim, Ccd, Dls, DlsGoal, Fabrik, FabrikTree, Observer, Pose, Real, Report, Skeleton, TreeGoal,
    TwoBone, nalgebra::Vector3,
};
use ik_smooth::Track;

use crate::{
    SolverKind,
    gearing::Gearing,
    goal::{Goal, Mark},
    smoothing::Smoothed,
};

/// Below a mirror that is inside the chain, what a rotation asks for depends on the answer.
const MIRROR_ROUNDS: usize = 12;
const MIMIC_ROUNDS: usize = 40;

#[derive(Clone, Debug)]
pub(crate) enum Solver<T: Real> {
    TwoBone(TwoBone<T>),
    Ccd(Ccd<T>),
    Fabrik(Fabrik<T>),
    /// Each with room for a frame's goals.
    FabrikTree(Box<FabrikTree<T>>, Vec<TreeGoal<T>>),
    Dls(Box<Dls<T>>, Vec<DlsGoal<T>>),
    Aim(Aim<T>),
}

/// A `[[solve]]` table of a [`Scene`](crate::Scene).
#[derive(Clone, Debug)]
pub struct Solve<T: Real = f32> {
    kind: SolverKind,
    solver: Solver<T>,
    root: usize,
    gearing: Gearing<T>,
    pub(crate) goals: Vec<Goal<T>>,
    smoothed: Vec<Option<Smoothed<T>>>,
    pub(crate) marks: Vec<Mark<T>>,
    pub(crate) reports: Vec<Report<T>>,
}

impl<T: Real> Solve<T> {
    pub(crate) fn new(
        kind: SolverKind,
        solver: Solver<T>,
        root: usize,
        goals: Vec<Goal<T>>,
        gearing: Gearing<T>,
    ) -> Self {
        let (marks, reports) =
            (vec![Mark::default(); goals.len()], vec![Report::default(); goals.len()]);
        Self {
            kind,
            solver,
            root,
            gearing,
            smoothed: vec![None; goals.len()],
            goals,
            marks,
            reports,
        }
    }

    /// Which solver it uses.
    pub fn solver(&self) -> SolverKind {
        self.kind
    }

    /// The topmost joint that it may move.
    pub fn root(&self) -> usize {
        self.root
    }

    /// The path of the goal with this index, in model space. An attached goal has none.
    pub fn path(&self, goal: usize) -> Option<&Track<Vector3<T>>> {
        self.goals.get(goal).filter(|goal| goal.attach.is_none())?.path.as_ref()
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

    /// `spare` is scratch.
    pub(crate) fn run(
        &mut self,
        skeleton: &Skeleton<T>,
        pose: &mut Pose<T>,
        spare: &mut Pose<T>,
        observer: &mut impl Observer<T>,
    ) {
        self.convert_rotations(skeleton, pose);
        if !self.has_inner_mirror(skeleton, pose) {
            return self.solve(pose, observer);
        }
        spare.clone_from(pose);
        for _ in 0..MIRROR_ROUNDS {
            pose.clone_from(spare);
            self.solve(pose, observer);
            if self.convert_rotations(skeleton, pose) < T::default_epsilon() * T::of(64.0) {
                break;
            }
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
        let above_root = skeleton.joints()[self.root].parent();
        self.goals.iter().filter(|goal| goal.rotation.is_some()).any(|goal| {
            let mut chain =
                skeleton.lineage(goal.joint).take_while(|&joint| Some(joint) != above_root).skip(1);
            chain.any(|joint| pose[joint].scale.min() < T::zero())
        })
    }

    /// A mimic in the chain moves the tip after each solve, so that is repeated until it settles.
    /// The last solve holds the leaders still, so that its report is of the final pose.
    fn solve(&mut self, pose: &mut Pose<T>, observer: &mut impl Observer<T>) {
        for _ in 0..MIMIC_ROUNDS {
            self.solve_once(false, pose, observer);
            if self.gearing.follow(pose) {
                break;
            }
        }
        if self.gearing.held.is_some() {
            self.solve_once(true, pose, observer);
        }
    }

    fn solve_once(
        &mut self,
        holds_leaders: bool,
        pose: &mut Pose<T>,
        observer: &mut impl Observer<T>,
    ) {
        let (goal, mark) = (&self.goals[0], &self.marks[0]);
        self.reports[0] = match self
            .gearing
            .held
            .as_mut()
            .filter(|_| holds_leaders)
            .unwrap_or(&mut self.solver)
        {
            Solver::TwoBone(solver) => solver.solve_observed(pose, goal.for_chain(mark), observer),
            Solver::Ccd(solver) => solver.solve_observed(pose, goal.for_chain(mark), observer),
            Solver::Fabrik(solver) => solver.solve_observed(pose, goal.for_chain(mark), observer),
            Solver::Aim(solver) => solver.solve_observed(pose, goal.for_aim(mark), observer),
            Solver::FabrikTree(solver, goals) => {
                goals.clear();
                let each = self.goals.iter().zip(&self.marks);
                goals.extend(each.map(|(goal, mark)| {
                    TreeGoal::at(mark.position.unwrap_or_default()).weight(goal.weight)
                }));
                return self.reports.copy_from_slice(solver.solve_observed(pose, goals, observer));
            }
            Solver::Dls(solver, goals) => {
                goals.clear();
                goals.extend(
                    self.goals.iter().zip(&self.marks).map(|(goal, mark)| goal.for_dls(mark)),
                );
                return self.reports.copy_from_slice(solver.solve_observed(pose, goals, observer));
            }
        };
    }
}
