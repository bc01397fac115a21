//! Watching a solve, step by step.

use nalgebra::Point3;

use super::chain::{Chain, place};
use crate::math::{Real, Vec3};

/// Sees each step of a solve. Any `FnMut(&Step)` is one.
///
/// Watching never changes a result by a bit, and `()` watches nothing at no cost.
///
/// ```
/// # use ik::*;
/// # let bone = Transform::from_translation([0.0, 1.0, 0.0]);
/// # let skeleton = Skeleton::new((0..4_usize).map(|i| Joint::new("", i.checked_sub(1), bone)))?;
/// # let mut pose = skeleton.rest_pose();
/// let mut distances = Vec::new();
/// let mut watch = |step: &Step| distances.push(step.distance());
/// Ccd::new(&skeleton, 0, 3)?.solve_observed(&mut pose, Goal::at([1.0, 3.0, 0.0]), &mut watch);
/// assert!(distances[0] > 1.0 && distances[distances.len() - 1] < 0.003);
/// # Ok::<(), Error>(())
/// ```
pub trait Observer<T: Real = f32> {
    /// When false, solvers skip the work of showing their steps.
    const WATCHING: bool = true;

    /// Called after each step.
    fn observe(&mut self, step: &Step<'_, T>);
}

impl<T: Real> Observer<T> for () {
    const WATCHING: bool = false;

    fn observe(&mut self, _: &Step<'_, T>) {}
}

impl<T: Real, F: FnMut(&Step<'_, T>)> Observer<T> for F {
    fn observe(&mut self, step: &Step<'_, T>) {
        self(step);
    }
}

/// What a solver has just done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Read the input pose, and brought it inside its limits.
    Start,
    /// Bent what was straight, to give the search a direction.
    Unbend,
    /// Took a random legal pose.
    Restart,
    /// Moved the joint with this index, in a CCD sweep or a pass of [`Aim`](crate::Aim).
    Joint(usize),
    /// FABRIK dragged the chain from its tip, which leaves the root adrift.
    Inward,
    /// FABRIK dragged the chain back to its root.
    Outward,
    /// Took a least-squares step.
    Accepted,
    /// Tried a least-squares step that made things worse, and is about to undo it.
    Rejected,
    /// Rolled the chain toward its pole.
    Pole,
    /// Wrote the result.
    Finish,
}

/// A chain in the middle of a solve.
#[derive(Debug)]
pub struct Step<'a, T: Real = f32> {
    phase: Phase,
    chain: &'a Chain<T>,
}

impl<T: Real> Step<'_, T> {
    /// What the solver has just done.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The iteration that this step is part of, from 1. It is 0 before the first.
    pub fn iteration(&self) -> u32 {
        self.chain.iteration
    }

    /// The index and the model-space position of each joint of the chain, parents first.
    pub fn positions(&self) -> impl Iterator<Item = (usize, Point3<T>)> {
        let Chain { links, shown, space, .. } = self.chain;
        links
            .iter()
            .zip(shown)
            .map(|(link, at)| (link.joint, space.point_out(at.chain_position).into()))
    }

    /// The largest distance from a tip to its goal, in model units.
    pub fn distance(&self) -> T {
        let Chain { targets, shown, space, .. } = self.chain;
        let gaps = targets.iter().filter_map(|target| target.gap(&target.requested, shown));
        gaps.map(|gap| space.length_out(gap)).fold(T::zero(), T::max)
    }
}

impl<T: Real> Chain<T> {
    /// Shows the present cores to an observer, without disturbing anything.
    #[inline(always)]
    pub fn show<O: Observer<T>>(&mut self, observer: &mut O, phase: Phase) {
        if O::WATCHING {
            self.shown.copy_from_slice(&self.current);
            place(&self.links, &mut self.shown);
            observer.observe(&Step { phase, chain: self });
        }
    }

    /// Shows links that are adrift at these `positions`. Any further links are shown where they are.
    #[inline(always)]
    pub fn show_at<O: Observer<T>>(
        &mut self,
        observer: &mut O,
        phase: Phase,
        positions: impl IntoIterator<Item = Vec3<T>>,
    ) {
        if O::WATCHING {
            self.shown.copy_from_slice(&self.current);
            self.shown.iter_mut().zip(positions).for_each(|(at, point)| at.chain_position = point);
            observer.observe(&Step { phase, chain: self });
        }
    }
}
