//! The two precisions.

use fearless_simd::SimdFloatElement;
use nalgebra::ComplexField;

use super::Lane;

/// `f32` or `f64`. No other type can implement it.
#[expect(private_bounds, reason = "the solvers' own arithmetic is no part of the API")]
pub trait Real: ik_smooth::Real + Default + Scalar {}

/// A plain number. Its `Element` is the same type under the SIMD crate's trait, which [`Real`] thus does not imply.
pub(crate) trait Scalar: Lane<Mask = bool> {
    type Element: SimdFloatElement;

    fn elements(numbers: &[Self]) -> &[Self::Element];
    fn elements_mut(numbers: &mut [Self]) -> &mut [Self::Element];
    fn from_element(element: Self::Element) -> Self;
}

macro_rules! real {
    ($float:ty, $tiny:expr) => {
        impl Real for $float {}

        impl Scalar for $float {
            type Element = Self;

            #[inline(always)]
            fn elements(numbers: &[Self]) -> &[Self] {
                numbers
            }
            #[inline(always)]
            fn elements_mut(numbers: &mut [Self]) -> &mut [Self] {
                numbers
            }
            #[inline(always)]
            fn from_element(element: Self) -> Self {
                element
            }
        }

        impl Lane for $float {
            type Mask = bool;

            const IS_SINGLE: bool = true;
            const ROUNDING: f64 = <$float>::EPSILON as f64;
            const TINY: f64 = $tiny;

            #[inline(always)]
            fn like(self, value: f64) -> Self {
                value as $float
            }

            #[inline(always)]
            fn square_root(self) -> Self {
                ComplexField::sqrt(self)
            }

            #[inline(always)]
            fn unsigned(self) -> Self {
                self.abs()
            }

            #[inline(always)]
            fn signed_as(self, sign: Self) -> Self {
                self.copysign(sign)
            }

            #[inline(always)]
            fn below(self, other: Self) -> bool {
                self < other
            }

            #[inline(always)]
            fn select(mask: bool, yes: Self, no: Self) -> Self {
                if mask { yes } else { no }
            }

            #[inline(always)]
            fn any(mask: bool) -> bool {
                mask
            }
        }
    };
}

real!(f32, 1e-36);
real!(f64, 1e-290);
