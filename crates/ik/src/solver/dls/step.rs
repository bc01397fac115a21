//! One damped step that stays inside the limits.
//!
//! The step is `W Jᵀ y`, where `(J W Jᵀ + damping) y = error` and `W` holds each joint's give. That
//! system is as large as the goals, however many joints there are. A motion that would pass its
//! stop is pinned there, its effect is taken off the error, and the others solve again.

use alloc::{vec, vec::Vec};

use super::{cholesky::Triangle, jacobian::Jacobian};
use crate::math::{Real, Vec3};

/// After this many solves, whatever still passes a stop is just cut off there.
pub(super) const MOST_ROUNDS: usize = 6;

#[derive(Clone, Debug)]
pub(super) struct Stepper<T> {
    /// For each column.
    pub steps: Vec<T>,
    /// For each column, the end of its room that it is pinned to.
    pins: Vec<Option<u8>>,
    matrix: Triangle<T>,
    forces: Vec<Vec3<T>>,
}

impl<T: Real> Stepper<T> {
    pub fn new(columns: usize, most_tasks: usize) -> Self {
        Self {
            steps: vec![T::zero(); columns],
            pins: vec![None; columns],
            matrix: Triangle::new(most_tasks),
            forces: vec![Vec3::zero(); most_tasks],
        }
    }

    /// Forgets the pins, which otherwise carry over as the next step's first guess.
    #[inline]
    pub fn unpin(&mut self) {
        self.pins.fill(None);
    }

    #[inline(always)]
    pub fn solve(&mut self, jacobian: &Jacobian<T>, errors: &[Vec3<T>], damping: T) {
        for (pin, column) in self.pins.iter_mut().zip(&jacobian.columns) {
            *pin = pin.filter(|&end| column.room[usize::from(end)].abs() < T::of(1e-3));
        }
        for round in 0..MOST_ROUNDS {
            self.find_forces(jacobian, errors, damping);
            // Letting pins go as well as setting them can cycle, so that stops halfway.
            let may_let_go = round < MOST_ROUNDS / 2;
            let mut settled = true;
            let motions = self.steps.iter_mut().zip(&mut self.pins);
            for (column, (step, pin)) in jacobian.columns.iter().zip(motions) {
                let wanted = jacobian.step_for(column, &self.forces);
                let [low, high] = column.room;
                let passes = if wanted < low { Some(0) } else { (wanted > high).then_some(1) };
                *step = pin.map_or(wanted.within(low, high), |end| column.room[usize::from(end)]);
                if passes != *pin && (pin.is_none() || may_let_go) {
                    // With no room either way, which end holds it makes no difference.
                    settled &= pin.is_some() && passes.is_some() && high - low < T::of(1e-6);
                    *pin = if pin.is_none() || high - low < T::of(1e-6) { passes } else { None };
                }
            }
            if settled {
                break;
            }
        }
    }

    /// A step for new errors with the last solve's matrix, in which pinned motions stay put.
    #[inline(always)]
    pub fn solve_again(&mut self, jacobian: &Jacobian<T>, errors: &[Vec3<T>]) {
        let size = jacobian.task_count();
        self.forces[..size].copy_from_slice(&errors[..size]);
        self.matrix.solve(&mut self.forces[..size]);
        for (column, (step, pin)) in
            jacobian.columns.iter().zip(self.steps.iter_mut().zip(&self.pins))
        {
            *step = if pin.is_some() { T::zero() } else { jacobian.step_for(column, &self.forces) };
        }
    }

    #[inline(always)]
    fn find_forces(&mut self, jacobian: &Jacobian<T>, errors: &[Vec3<T>], damping: T) {
        let size = jacobian.task_count();
        self.matrix.reset(size, damping);
        self.forces[..size].copy_from_slice(&errors[..size]);
        for (column, pin) in jacobian.columns.iter().zip(&self.pins) {
            let entries = jacobian.entries(column);
            if let Some(end) = *pin {
                for (force, &entry) in self.forces[column.tasks.clone()].iter_mut().zip(entries) {
                    *force -= entry * column.room[usize::from(end)];
                }
                continue;
            }
            if let (2, &[first, second]) = (size, entries) {
                // One pose goal, as on a robot arm: with the size known, all of this unrolls.
                self.matrix.add_outer(0, &[first, second], column.give);
            } else {
                self.matrix.add_outer(column.tasks.start, entries, column.give);
            }
        }
        self.matrix.factor(damping);
        self.matrix.solve(&mut self.forces[..size]);
    }
}
