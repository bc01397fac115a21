//! What a decay and a spring share: a value held as an offset from the goal that it chases.

use crate::{Delta, Real, Smooth};

/// NaN becomes 0. Times and rates are worked in `f64`, where short steps do not cancel.
#[inline]
pub(crate) fn non_negative<T: Real>(value: T) -> f64 {
    value.widen().max(0.0)
}

/// An offset keeps shrinking where a value would stop short, once a step fell under its rounding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chase<V: Smooth> {
    pub goal: V,
    /// From the goal to the value.
    pub offset: V::Delta,
    /// Whether `goal` is one that was given, and not just the starting value.
    has_goal: bool,
}

impl<T: Real, V: Smooth<Scalar = T>> Chase<V> {
    pub fn new(value: V) -> Self {
        Self { goal: value, offset: Delta::none(), has_goal: false }
    }

    #[inline]
    pub fn value(&self) -> V {
        if self.offset.size() == T::zero() { self.goal } else { self.goal.moved_by(self.offset) }
    }

    /// Measures the value from a new goal, and returns how far the goal has come since the last.
    /// The first goal has come from nowhere, and one that is not finite is ignored.
    #[inline]
    pub fn follow(&mut self, goal: V) -> V::Delta {
        let travel = self.goal.delta_to(goal);
        let size = travel.size();
        if !size.is_finite() {
            // If it is the value that was broken, a sound goal is the way back.
            if goal.delta_to(goal).size().is_finite() {
                *self = Self { has_goal: true, ..Self::new(goal) };
            }
            return Delta::none();
        }
        if size > T::zero() {
            (self.offset, self.goal) = (goal.delta_to(self.value()), goal);
        }
        if core::mem::replace(&mut self.has_goal, true) { travel } else { Delta::none() }
    }
}
