//! The active-set method by which every damped least-squares step stays inside the joint limits.
//!
//! The step is solved in rounds. An axis that would pass a stop is *pinned* there, one that pulls away from its
//! stop is released, and the rest are solved again. An axis's `room` is the steps to its low and its high stop.

use crate::math::Real;

/// After this many rounds, a step that still passes a stop is cut off there.
pub(crate) const MOST_ROUNDS: usize = 6;

/// Says for each of `count` rounds whether it may release pins. Only the first half may, since pinning and
/// releasing together can cycle.
#[inline(always)]
pub(crate) fn rounds(count: usize) -> impl Iterator<Item = bool> {
    (0..count).map(move |round| round < count / 2)
}

/// Whether an axis's stops are so close that it makes no difference which one holds it.
#[inline(always)]
pub(crate) fn is_rigid<T: Real>([low, high]: [T; 2]) -> bool {
    high - low < T::of(1e-6)
}

/// The stop that an axis is held at, if any: `true` is the high one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pin(pub Option<bool>);

impl Pin {
    /// The step that takes a pinned axis to its stop.
    #[inline(always)]
    pub fn step<T: Real>(self, room: [T; 2]) -> Option<T> {
        self.0.map(|high| room[usize::from(high)])
    }

    /// Keeps the last step's pin as this step's first guess, if the axis is still at that stop.
    #[inline(always)]
    pub fn carry_over<T: Real>(&mut self, room: [T; 2]) {
        self.0 = self.0.filter(|&high| room[usize::from(high)].abs() < T::of(1e-3));
    }

    /// Pins or releases an axis that would move by `wanted` if it were free. Says whether the pin was right as it was.
    #[inline(always)]
    pub fn revise<T: Real>(&mut self, wanted: T, room: [T; 2], may_release: bool) -> bool {
        let passed =
            if wanted < room[0] { Some(false) } else { (wanted > room[1]).then_some(true) };
        let is_right = passed == self.0 || self.0.is_some() && (!may_release || is_rigid(room));
        if !is_right {
            self.0 = passed.filter(|_| self.0.is_none());
        }
        is_right
    }
}
