//! One number, or several that go through the same instructions together.

use core::ops::{Add, BitAnd, BitAndAssign, BitOr, Div, Mul, Neg, Not, Sub};

/// The arithmetic that a number and a SIMD vector share. The method names differ from nalgebra's, so that `f32` can
/// have both sets.
pub(crate) trait Lane:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitAndAssign
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    /// Whether it is a plain number, and not a SIMD vector.
    const IS_SINGLE: bool;
    /// The machine epsilon: the gap between 1 and the next number.
    const ROUNDING: f64;
    /// A number that is safe to divide by, and negligible beside any real one.
    const TINY: f64;

    /// A constant in every lane. It takes `self` because a SIMD vector carries the proof that its instructions exist.
    fn like(self, value: f64) -> Self;
    fn square_root(self) -> Self;
    fn unsigned(self) -> Self;
    fn signed_as(self, sign: Self) -> Self;
    /// Less than, which is false where either side is NaN.
    fn below(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    fn any(mask: Self::Mask) -> bool;

    /// Copies a number into every lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn splat<T: ik_smooth::Real>(self, value: T) -> Self {
        self.like(value.widen())
    }

    /// As [`Self::any`], with a hint to the compiler that it is seldom true.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rarely(mask: Self::Mask) -> bool {
        let any = Self::any(mask);
        if any {
            core::hint::cold_path();
        }
        any
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at_least(self, floor: Self) -> Self {
        Self::select(self.below(floor), floor, self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at_most(self, ceiling: Self) -> Self {
        Self::select(ceiling.below(self), ceiling, self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn within(self, floor: Self, ceiling: Self) -> Self {
        self.at_least(floor).at_most(ceiling)
    }

    /// `1 / sqrt(self)`, finite at zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inverse_root(self) -> Self {
        debug_assert!(!Self::any(self.below(self.like(0.0))), "it takes a sum of squares");
        self.like(1.0) / (self + self.like(Self::TINY)).square_root()
    }

    /// Rises from 0 to 1 as `self` does, level at both ends and beyond them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn smooth_step(self) -> Self {
        let x = self.within(self.like(0.0), self.like(1.0));
        x * x * (x.like(3.0) - x - x)
    }
}
