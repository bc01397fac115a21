//! The two precisions.

use nalgebra::RealField;

use crate::{Delta, Smooth};

/// `f32` or `f64`. No other type can implement it.
pub trait Real:
    RealField + Copy + Default + Smooth<Scalar = Self, Delta = Self> + Delta<Self> + Sealed
{
    /// The nearest number of this precision.
    fn of(value: f64) -> Self;

    /// The same number as an `f64`.
    fn widen(self) -> f64;
}

pub trait Sealed {}

macro_rules! real {
    ($float:ty) => {
        impl Sealed for $float {}

        impl Real for $float {
            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $float
            }

            #[inline(always)]
            fn widen(self) -> f64 {
                self.into()
            }
        }

        impl Smooth for $float {
            type Scalar = Self;
            type Delta = Self;

            #[inline]
            fn delta_to(self, to: Self) -> Self {
                to - self
            }

            #[inline]
            fn moved_by(self, delta: Self) -> Self {
                self + delta
            }
        }

        impl Delta<$float> for $float {
            #[inline]
            fn none() -> Self {
                0.0
            }

            #[inline]
            fn size(self) -> Self {
                self.abs()
            }
        }
    };
}

real!(f32);
real!(f64);
