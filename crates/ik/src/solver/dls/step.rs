//! One damped step that stays inside the limits.
//!
//! The step is `W Jᵀ y`, where `(J W Jᵀ + damping) y = error` and `W` holds each joint's compliance. That
//! system is as large as the goals, however many joints there are. The effect of a motion that
//! is [pinned](pin) at its stop is taken off the error, and the others solve again.

use alloc::{vec, vec::Vec};

use super::{
    cholesky::{Block, Triangle, row_start},
    jacobian::Jacobian,
};
use crate::{
    math::{Real, Vec3},
    solver::linkage::pin::{self, Pin},
};

#[derive(Clone, Debug)]
pub(super) struct Stepper<T> {
    /// Each column of the Jacobian has a step and a pin.
    pub steps: Vec<T>,
    pins: Vec<Pin>,
    matrix: Vec<Block<T>>,
    /// The `y` of the last solve: the force on each task.
    forces: Vec<Vec3<T>>,
}

impl<T: Real> Stepper<T> {
    pub fn new(columns: usize, most_tasks: usize) -> Self {
        Self {
            steps: vec![T::zero(); columns],
            pins: vec![Pin::default(); columns],
            matrix: vec![[Vec3::zero(); 3]; row_start(most_tasks)],
            forces: vec![Vec3::zero(); most_tasks],
        }
    }

    /// Forgets the pins, which otherwise carry over as the next step's first guess.
    #[inline]
    pub fn unpin(&mut self) {
        self.pins.fill(Pin::default());
    }

    #[inline(always)]
    pub fn solve(&mut self, jacobian: &Jacobian<T>, errors: &[Vec3<T>], damping: T) {
        for (pin, column) in self.pins.iter_mut().zip(&jacobian.columns) {
            pin.carry_over(column.room);
        }
        for may_release in pin::rounds(pin::MOST_ROUNDS) {
            self.find_forces(jacobian, errors, damping);
            let mut settled = true;
            let motions = self.steps.iter_mut().zip(&mut self.pins);
            for (column, (step, pin)) in jacobian.columns.iter().zip(motions) {
                let (wanted, room) = (jacobian.step_for(column, &self.forces), column.room);
                *step = pin.step(room).unwrap_or(wanted.within(room[0], room[1]));
                settled &= pin.revise(wanted, room, may_release);
            }
            if settled {
                break;
            }
        }
    }

    /// Finds a step for new errors with the last solve's matrix, in which pinned motions stay put.
    #[inline(always)]
    pub fn solve_again(&mut self, jacobian: &Jacobian<T>, errors: &[Vec3<T>]) {
        let size = jacobian.task_count();
        self.forces[..size].copy_from_slice(&errors[..size]);
        Triangle::new(&mut self.matrix, size).solve(&mut self.forces[..size]);
        for ((step, pin), column) in self.steps.iter_mut().zip(&self.pins).zip(&jacobian.columns) {
            *step =
                if pin.0.is_some() { T::zero() } else { jacobian.step_for(column, &self.forces) };
        }
    }

    #[inline(always)]
    fn find_forces(&mut self, jacobian: &Jacobian<T>, errors: &[Vec3<T>], damping: T) {
        let size = jacobian.task_count();
        let mut matrix = Triangle::new(&mut self.matrix, size);
        matrix.reset(damping);
        self.forces[..size].copy_from_slice(&errors[..size]);
        for (column, pin) in jacobian.columns.iter().zip(&self.pins) {
            let entries = jacobian.entries(column);
            if let Some(step) = pin.step(column.room) {
                for (force, &entry) in self.forces[column.tasks.clone()].iter_mut().zip(entries) {
                    *force -= entry * step;
                }
                continue;
            }
            matrix.add_outer(column.tasks.start, entries, column.compliance);
        }
        matrix.factor(damping);
        matrix.solve(&mut self.forces[..size]);
    }
}
