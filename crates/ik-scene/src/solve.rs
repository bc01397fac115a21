//! One solver with its goals.

use ik::{Aim, Ccd, Dls, DlsGoal, Fabrik, Pose, Real, Report, Skeleton, TwoBone};

use crate::{
    goal::{Goal, Mark, lineage},
    smoothing::Smoothed,
};

/// Below a mirror that is inside the chain, what a rotation asks for depends on the answer.
const MIRROR_ROUNDS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    TwoBone,
    Ccd,
    Fabrik,
    Dls,
    Aim,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::TwoBone, Self::Ccd, Self::Fabrik, Self::Dls, Self::Aim];

    pub fn name(self) -> &'static str {
        match self {
            Self::TwoBone => "two-bone",
            Self::Ccd => "ccd",
            Self::Fabrik => "fabrik",
            Self::Dls => "dls",
            Self::Aim => "aim",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Solver<T: Real> {
    TwoBone(TwoBone<T>),
    Ccd(Ccd<T>),
    Fabrik(Fabrik<T>),
    /// With room for a frame's goals.
    Dls(Box<Dls<T>>, Vec<DlsGoal<T>>),
    Aim(Aim<T>),
}

/// A `[[solve]]` table of a [`Scene`](crate::Scene).
#[derive(Clone, Debug)]
pub struct Solve<T: Real = f32> {
    kind: Kind,
    solver: Solver<T>,
    root: usize,
    goals: Vec<Goal<T>>,
    smoothed: Vec<Option<Smoothed<T>>>,
    pub(crate) marks: Vec<Mark<T>>,
    pub(crate) reports: Vec<Report<T>>,
}

impl<T: Real> Solve<T> {
    pub(crate) fn new(kind: Kind, solver: Solver<T>, root: usize, goals: Vec<Goal<T>>) -> Self {
        let (marks, reports) =
            (vec![Mark::default(); goals.len()], vec![Report::default(); goals.len()]);
        Self { kind, solver, root, smoothed: vec![None; goals.len()], goals, marks, reports }
    }

    /// The solver's name in a scene file, such as "two-bone".
    pub fn solver_name(&self) -> &'static str {
        self.kind.name()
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
    pub(crate) fn run(&mut self, skeleton: &Skeleton<T>, pose: &mut Pose<T>, spare: &mut Pose<T>) {
        self.convert_rotations(skeleton, pose);
        if !self.has_inner_mirror(skeleton, pose) {
            return self.solve(pose);
        }
        spare.clone_from(pose);
        for _ in 0..MIRROR_ROUNDS {
            pose.clone_from(spare);
            self.solve(pose);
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
            let mut chain = lineage(skeleton, goal.joint)
                .take_while(|&joint| Some(joint) != above_root)
                .skip(1);
            chain.any(|joint| pose[joint].scale.min() < T::zero())
        })
    }

    fn solve(&mut self, pose: &mut Pose<T>) {
        let (goal, mark) = (&self.goals[0], &self.marks[0]);
        self.reports[0] = match &mut self.solver {
            Solver::TwoBone(solver) => solver.solve(pose, goal.for_chain(mark)),
            Solver::Ccd(solver) => solver.solve(pose, goal.for_chain(mark)),
            Solver::Fabrik(solver) => solver.solve(pose, goal.for_chain(mark)),
            Solver::Aim(solver) => solver.solve(pose, goal.for_aim(mark)),
            Solver::Dls(solver, goals) => {
                goals.clear();
                goals.extend(
                    self.goals.iter().zip(&self.marks).map(|(goal, mark)| goal.for_dls(mark)),
                );
                return self.reports.copy_from_slice(solver.solve(pose, goals));
            }
        };
    }
}
