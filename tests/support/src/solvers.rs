//! The four solvers that take a [`Goal`], behind one call.

use ik::{
    Ccd, Dls, Fabrik, Goal, LocalPose, Observer, Pose, Real, Report, Skeleton, Tolerance, TwoBone,
};

use crate::{Rig, Vector, World, world};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// With the root's child toward the tip as its middle joint.
    TwoBone,
    Ccd,
    Fabrik,
    Dls,
}

pub const ALL: [Kind; 4] = [Kind::TwoBone, Kind::Ccd, Kind::Fabrik, Kind::Dls];
pub const ITERATIVE: [Kind; 3] = [Kind::Ccd, Kind::Fabrik, Kind::Dls];

#[derive(Clone)]
pub enum Solver<T: Real> {
    TwoBone(Box<TwoBone<T>>),
    Ccd(Box<Ccd<T>>),
    Fabrik(Box<Fabrik<T>>),
    Dls(Box<Dls<T>>),
}

impl<T: Real> Solver<T> {
    /// For the joints `root..=tip`, with a tolerance of `distance` and 0.05°.
    pub fn new(kind: Kind, skeleton: &Skeleton<T>, root: usize, tip: usize, distance: f64) -> Self {
        let tolerance =
            Tolerance::new().distance(T::of(distance)).angle(T::of(0.05_f64.to_radians()));
        let mut solver = match kind {
            Kind::TwoBone => {
                Self::TwoBone(TwoBone::new(skeleton, root, root + 1, tip).unwrap().into())
            }
            Kind::Ccd => Self::Ccd(Ccd::new(skeleton, root, tip).unwrap().into()),
            Kind::Fabrik => Self::Fabrik(Fabrik::new(skeleton, root, tip).unwrap().into()),
            Kind::Dls => Self::Dls(Dls::new(skeleton, root, &[tip]).unwrap().into()),
        };
        match &mut solver {
            Self::TwoBone(solver) => solver.set_tolerance(tolerance),
            Self::Ccd(solver) => solver.set_tolerance(tolerance),
            Self::Fabrik(solver) => solver.set_tolerance(tolerance),
            Self::Dls(solver) => solver.set_tolerance(tolerance),
        }
        solver
    }

    pub fn solve(&mut self, pose: &mut impl LocalPose<T>, goal: Goal<T>) -> Report<T> {
        self.solve_observed(pose, goal, &mut ())
    }

    pub fn solve_observed(
        &mut self,
        pose: &mut impl LocalPose<T>,
        goal: Goal<T>,
        observer: &mut impl Observer<T>,
    ) -> Report<T> {
        match self {
            Self::TwoBone(solver) => solver.solve_observed(pose, goal, observer),
            Self::Ccd(solver) => solver.solve_observed(pose, goal, observer),
            Self::Fabrik(solver) => solver.solve_observed(pose, goal, observer),
            Self::Dls(solver) => solver.solve_observed(pose, &[goal.into()], observer)[0],
        }
    }
}

/// A pose after a solve.
pub struct Solved {
    pub skeleton: Skeleton,
    pub pose: Pose,
    pub report: Report,
}

impl Solved {
    pub fn world(&self, joint: usize) -> World {
        world(&self.skeleton, &self.pose, joint)
    }

    pub fn at(&self, joint: usize) -> Vector {
        self.world(joint).position()
    }

    /// The most that any joint's local rotation differs from another pose's, in degrees.
    pub fn degrees_from(&self, other: &Pose) -> f64 {
        let apart = |(a, b): (&ik::Transform, &ik::Transform)| {
            crate::degrees_apart(a.rotation.cast(), b.rotation.cast())
        };
        self.pose.iter().zip(other.iter()).map(apart).fold(0.0, f64::max)
    }

    pub fn words(&self) -> String {
        self.report.miss().map_or("reached".into(), |miss| miss.explain(&self.skeleton).to_string())
    }
}

impl Rig {
    /// Solves from joint 0 to the joint named "tip", in `f32`, to within 1e-4.
    pub fn solve(&self, kind: Kind, goal: Goal) -> Solved {
        self.solve_with(|skeleton, pose| {
            Solver::new(kind, skeleton, 0, self.find("tip"), 1e-4).solve(pose, goal)
        })
    }

    pub fn solve_with(&self, solve: impl FnOnce(&Skeleton, &mut Pose) -> Report) -> Solved {
        let (skeleton, mut pose) = (self.skeleton(), self.input());
        let report = solve(&skeleton, &mut pose);
        Solved { skeleton, pose, report }
    }
}
