//! What a solve achieved.

use super::miss::{Cause, Fault, Flaw, Miss};
use crate::math::Real;

/// How a solve left one goal, measured on the pose that it wrote.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Report<T: Real = f32> {
    pub(super) distance: T,
    /// The angle left, as `4 tan(angle / 4)`, so that a solve does no trigonometry for an angle that no one reads.
    pub(super) approx_angle: T,
    pub(super) iterations: u32,
    pub(super) weak_pole: bool,
    pub(super) blocked_pole: bool,
    pub(super) swinging: bool,
    pub(super) fault: Option<Fault<T>>,
}

impl<T: Real> Report<T> {
    /// Whether the distance and the angle are both within [`Tolerance`](crate::Tolerance).
    #[inline]
    pub fn reached(&self) -> bool {
        self.fault.is_none()
    }

    /// The distance from the tip to its goal, whatever the goal's weight, in model units. It is 0 if no position was
    /// asked for, and NaN if the goal or the pose is not finite.
    #[inline]
    pub fn distance(&self) -> T {
        self.distance
    }

    /// The radians left to the rotation or the aim that was asked for, or 0 if neither was.
    #[inline]
    pub fn angle(&self) -> T {
        (self.approx_angle * T::of(0.25)).atan() * T::of(4.0)
    }

    /// The iterations used, over all attempts and priorities. An analytic solve counts as 1.
    #[inline]
    pub fn iterations(&self) -> u32 {
        self.iterations
    }

    /// Whether the pole lay within 5° of the line from the root to the goal. That is where elbows
    /// flip: a small move of the goal asks for the opposite side. Move the pole off the line.
    #[inline]
    pub fn pole_is_weak(&self) -> bool {
        self.weak_pole
    }

    /// Whether a limit kept the chain from rolling all the way to its pole, its twist or its up
    /// vector. Elbows can flip here too, as one range of legal rolls closes and only another is left.
    /// Move the pole toward the side that the limit allows, or widen the limit.
    #[inline]
    pub fn pole_is_blocked(&self) -> bool {
        self.blocked_pole
    }

    /// Whether a [tracked](crate::Tracker) chain is on its way to another answer, where a plain solve would have
    /// jumped. If the tip has had to leave its goal for that, the miss is [`Eased`](crate::Reason::Eased).
    #[inline]
    pub fn is_swinging_over(&self) -> bool {
        self.swinging
    }

    /// Why the goal was not reached, if it was not.
    #[inline]
    pub fn miss(&self) -> Option<Miss<T>> {
        self.fault.map(|fault| Miss { distance: self.distance, angle: self.angle(), fault })
    }

    pub(crate) fn new(
        [distance, approx_angle]: [T; 2],
        iterations: u32,
        fault: Option<Fault<T>>,
    ) -> Self {
        Self {
            distance,
            approx_angle,
            iterations,
            weak_pole: false,
            blocked_pole: false,
            swinging: false,
            fault,
        }
    }

    pub(crate) fn invalid(flaw: Flaw, joint: usize) -> Self {
        let fault = Some(Fault::short(Cause::Invalid(flaw), joint));
        Self::new([T::of(f64::NAN); 2], 0, fault)
    }
}

/// The report of a solve that has not run, to fill a batch's buffer with.
impl<T: Real> Default for Report<T> {
    fn default() -> Self {
        Self::invalid(Flaw::NoGoal, usize::MAX)
    }
}
