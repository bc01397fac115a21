//! A solver whose kind is chosen at run time.

use alloc::{boxed::Box, vec, vec::Vec};

use nalgebra::Vector3;

use super::{
    Aim, AnyGoal, Ccd, Dls, DlsGoal, Fabrik, FabrikTree, Goal, Observer, Report, Settings,
    SolverKind, SolverSpec, Spline, TreeGoal, TwoBone,
    miss::Flaw,
    tracking::{Tracker, Tracking},
};
use crate::{Error, LocalPose, Real, Skeleton};

/// Any of the solvers for chains and trees, made from data. After set-up it never allocates.
///
/// ```
/// use ik::*;
///
/// let bone = Transform::from_translation([0.0_f32, 0.3, 0.0]);
/// let skeleton = Skeleton::new((0..4_usize).map(|i| Joint::new("", i.checked_sub(1), bone)))?;
/// for kind in [SolverKind::Ccd, SolverKind::Fabrik, SolverKind::Dls] {
///     let mut solver = AnySolver::new(&skeleton, &SolverSpec::new(kind, 0, &[3]))?;
///     solver.configure(&Settings::default().with_whole(Setting::Iterations, Some(50)));
///     assert!(solver.solve(&mut skeleton.rest_pose(), &[Goal::at([0.4, 0.8, 0.0]).into()])[0].reached());
/// }
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AnySolver<T: Real = f32> {
    solver: Solver<T>,
    root: usize,
    reports: Vec<Report<T>>,
}

/// A solver of several goals is kept with a buffer for one frame's goals.
#[derive(Clone, Debug)]
enum Solver<T: Real> {
    TwoBone(Box<TwoBone<T>>),
    Ccd(Box<Ccd<T>>),
    Fabrik(Box<Fabrik<T>>),
    FabrikTree(Box<FabrikTree<T>>, Vec<TreeGoal<T>>),
    Dls(Box<Dls<T>>, Vec<DlsGoal<T>>),
    Aim(Box<Aim<T>>),
    Spline(Box<Spline<T>>, Vec<Goal<T>>),
}

impl<T: Real> AnySolver<T> {
    /// # Errors
    /// Those of the solver's own `new`. Also if it takes one tip and has another number, or is of a kind that
    /// needs a body.
    pub fn new(skeleton: &Skeleton<T>, spec: &SolverSpec) -> Result<Self, Error> {
        let &SolverSpec { kind, root, mid, ref tips } = spec;
        let tip = || match tips[..] {
            [tip] => Ok(tip),
            _ => Err(Error::Count { what: "tips", given: tips.len(), least: 1, most: 1 }),
        };
        let nothing = AnyGoal::default();
        let solver = match kind {
            SolverKind::TwoBone => {
                Solver::TwoBone(TwoBone::new(skeleton, root, mid.unwrap_or(root), tip()?)?.into())
            }
            SolverKind::Ccd => Solver::Ccd(Ccd::new(skeleton, root, tip()?)?.into()),
            SolverKind::Fabrik => Solver::Fabrik(Fabrik::new(skeleton, root, tip()?)?.into()),
            SolverKind::Aim => Solver::Aim(Aim::new(skeleton, root, tip()?)?.into()),
            SolverKind::FabrikTree => {
                let goals = vec![TreeGoal(nothing.for_chain()); tips.len()];
                Solver::FabrikTree(FabrikTree::new(skeleton, root, tips)?.into(), goals)
            }
            SolverKind::Dls => Solver::Dls(
                Dls::new(skeleton, root, tips)?.into(),
                vec![nothing.for_dls(); tips.len()],
            ),
            SolverKind::Spline if tips.iter().all(|tip| *tip == tips[0]) => {
                let spline =
                    Spline::new(skeleton, root, tips.first().copied().unwrap_or(root), tips.len())?;
                Solver::Spline(spline.into(), vec![nothing.for_chain(); tips.len()])
            }
            SolverKind::Spline => {
                return Err(Error::BadInput {
                    problem: "each goal of a spline names the same joint, which is the chain's tip",
                });
            }
            _ => return Err(Error::BadInput { problem: "this kind of solver needs a body" }),
        };
        Ok(Self { solver, root, reports: vec![Report::default(); tips.len()] })
    }

    /// Sets each setting that the solver has, to its default if `settings` gives no value.
    pub fn configure(&mut self, settings: &Settings) {
        match &mut self.solver {
            Solver::TwoBone(solver) => solver.configure(settings),
            Solver::Ccd(solver) => solver.configure(settings),
            Solver::Fabrik(solver) => solver.configure(settings),
            Solver::FabrikTree(solver, _) => solver.configure(settings),
            Solver::Dls(solver, _) => solver.configure(settings),
            Solver::Aim(solver) => solver.configure(settings),
            Solver::Spline(solver, _) => solver.configure(settings),
        }
    }

    /// As [`Dls::set_preferred_pose`]. Other solvers have no use for one.
    pub fn set_preferred_pose(&mut self, pose: &(impl LocalPose<T> + ?Sized)) {
        if let Solver::Dls(solver, _) = &mut self.solver {
            solver.set_preferred_pose(pose);
        }
    }

    /// As [`TwoBone::set_hinge`]. Other solvers have no use for one.
    pub fn set_hinge(&mut self, axis: Option<Vector3<T>>) {
        if let Solver::TwoBone(solver) = &mut self.solver {
            solver.set_hinge(axis);
        }
    }

    /// Moves the joints in `pose` toward `goals`, which has one for each tip, as do the reports. If their number is
    /// wrong, the pose is untouched.
    pub fn solve(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[AnyGoal<T>],
    ) -> &[Report<T>] {
        self.solve_observed(pose, goals, &mut ())
    }

    /// As [`solve`](Self::solve), showing each step to `observer`.
    pub fn solve_observed(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[AnyGoal<T>],
        observer: &mut impl Observer<T>,
    ) -> &[Report<T>] {
        self.call(pose, goals, None, observer)
    }

    /// A memory for one character, to give to [`track`](Self::track).
    pub fn tracker(&self) -> Tracker<T> {
        match &self.solver {
            Solver::TwoBone(solver) => solver.tracker(),
            Solver::Ccd(solver) => solver.tracker(),
            Solver::Fabrik(solver) => solver.tracker(),
            Solver::FabrikTree(solver, _) => solver.tracker(),
            Solver::Dls(solver, _) => solver.tracker(),
            Solver::Aim(solver) => solver.tracker(),
            Solver::Spline(solver, _) => solver.tracker(),
        }
    }

    /// As [`solve`](Self::solve), `dt` seconds after the [`Tracker`]'s last frame, and with no pop.
    pub fn track(
        &mut self,
        tracker: &mut Tracker<T>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[AnyGoal<T>],
        dt: T,
    ) -> &[Report<T>] {
        self.track_observed(tracker, pose, goals, dt, &mut ())
    }

    /// As [`track`](Self::track), showing each step to `observer`.
    pub fn track_observed(
        &mut self,
        tracker: &mut Tracker<T>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[AnyGoal<T>],
        dt: T,
        observer: &mut impl Observer<T>,
    ) -> &[Report<T>] {
        self.call(pose, goals, Some((tracker, dt)), observer)
    }

    fn call(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[AnyGoal<T>],
        tracking: Tracking<T>,
        observer: &mut impl Observer<T>,
    ) -> &[Report<T>] {
        if goals.len() != self.reports.len() {
            self.reports.fill(Report::invalid(Flaw::NoGoal, self.root));
            return &self.reports;
        }
        self.reports[0] = match &mut self.solver {
            Solver::TwoBone(solver) => solver.call(pose, goals[0].for_chain(), tracking, observer),
            Solver::Ccd(solver) => solver.call(pose, goals[0].for_chain(), tracking, observer),
            Solver::Fabrik(solver) => solver.call(pose, goals[0].for_chain(), tracking, observer),
            Solver::Aim(solver) => solver.call(pose, goals[0].for_aim(), tracking, observer),
            Solver::FabrikTree(solver, own) => {
                let for_tree = |it: &AnyGoal<T>| {
                    TreeGoal::at(it.point().unwrap_or_default()).weight(it.weight)
                };
                own.iter_mut().zip(goals).for_each(|(own, goal)| *own = for_tree(goal));
                return solver.call(pose, own, tracking, observer);
            }
            Solver::Spline(solver, own) => {
                own.iter_mut().zip(goals).for_each(|(own, goal)| *own = goal.for_chain());
                return solver.call(pose, own, tracking, observer);
            }
            Solver::Dls(solver, own) => {
                own.iter_mut().zip(goals).for_each(|(own, goal)| *own = goal.for_dls());
                return solver.call(pose, own, tracking, observer);
            }
        };
        &self.reports
    }
}
