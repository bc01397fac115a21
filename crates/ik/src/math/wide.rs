//! SIMD lanes, as wide as the processor allows.
//!
//! Every function that touches lanes must be `inline(always)`: only code inlined into `dispatch!`
//! is compiled with the wider instructions. Debug builds are exempt, since unoptimised inlining
//! gives every temporary its own stack slot, and a batch would overflow a thread's stack.

use core::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::{Level, SimdFloatElement, prelude::*};

use super::{Lane, Lanes, Quat, Real, real::Scalar};

type Native<T, S> = <<T as Scalar>::Element as SimdFloatElement>::Native<S>;

/// The best instructions that this processor has, or without `std` those that the build assumes.
pub(crate) fn simd_level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}

/// Runs scalar code with AVX2's shorter encodings where the processor has them. No operation is
/// fused or reordered, so the result is the same to the bit. `work` must be `#[inline(always)]`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn accelerated<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let Some(avx2) = simd_level().as_avx2() {
        return avx2.vectorize(work);
    }
    work()
}

/// In a loop over lanes, stops the compiler from using gather and scatter instructions, which are
/// several times slower than plain copies.
#[inline(always)]
pub(crate) fn keep_scalar() {
    core::hint::black_box(());
}

/// The widest SIMD vector holds this many numbers.
pub(crate) const MOST_LANES: usize = 16;

/// A row of numbers is transposed in at most this many parts of four.
const MOST_PARTS: usize = 5;

/// Where a part begins in a row of `N`. The last overlaps the one before.
#[inline(always)]
fn start_of<const N: usize>(part: usize) -> usize {
    (4 * part).min(N - 4)
}

#[derive(Clone, Copy)]
pub(crate) struct Wide<T: Real, S: Simd>(Native<T, S>);

impl<T: Real, S: Simd> Wide<T, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(simd: S, value: T) -> Self {
        Self(SimdBase::splat(simd, T::elements(&[value])[0]))
    }

    /// Transposes a row of `N` numbers for each lane into `N` SIMD vectors. Numbers move four at a time, so it is
    /// fastest where each four are neighbours in memory.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn gather<const N: usize>(simd: S, row: impl Fn(usize) -> [T; N]) -> [Self; N] {
        const { assert!(4 <= N && N <= 4 * MOST_PARTS) };
        debug_assert!(Self::LANES <= MOST_LANES, "the parts have room for every lane");
        let start = start_of::<N>;
        let mut parts = [[[T::zero(); 4]; MOST_LANES]; MOST_PARTS];
        for lane in 0..Self::LANES {
            keep_scalar();
            let row = row(lane);
            for (index, part) in parts[..N.div_ceil(4)].iter_mut().enumerate() {
                part[lane].copy_from_slice(&row[start(index)..][..4]);
            }
        }
        let mut columns = [Self::new(simd, T::zero()); N];
        for (index, part) in parts[..N.div_ceil(4)].iter().enumerate() {
            columns[start(index)..][..4].copy_from_slice(&Self::from_fours(simd, part));
        }
        columns
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_fours(simd: S, fours: &[[T; 4]; MOST_LANES]) -> [Self; 4] {
        let numbers = fours.as_flattened();
        let mut parts = [Self::new(simd, T::zero()).0; 4];
        for (part, numbers) in parts.iter_mut().zip(numbers.chunks_exact(Self::LANES)) {
            *part = SimdBase::from_slice(simd, T::elements(numbers));
        }
        let (early, late) = (parts[0].deinterleave(parts[1]), parts[2].deinterleave(parts[3]));
        let ((x, z), (y, w)) = (early.0.deinterleave(late.0), early.1.deinterleave(late.1));
        [Self(x), Self(y), Self(z), Self(w)]
    }

    /// Undoes [`Self::gather`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn rows<const N: usize>(columns: [Self; N]) -> Rows<T, N> {
        const { assert!(4 <= N && N <= 4 * MOST_PARTS) };
        let mut parts = [[[T::zero(); 4]; MOST_LANES]; MOST_PARTS];
        for (index, part) in parts[..N.div_ceil(4)].iter_mut().enumerate() {
            let four = &columns[start_of::<N>(index)..];
            *part = Self::to_fours([four[0], four[1], four[2], four[3]]);
        }
        Rows(parts)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn to_fours([x, y, z, w]: [Self; 4]) -> [[T; 4]; MOST_LANES] {
        let (even, odd) = (x.0.interleave(z.0), y.0.interleave(w.0));
        let (early, late) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
        let mut fours = [[T::zero(); 4]; MOST_LANES];
        for (index, part) in [early.0, early.1, late.0, late.1].iter().enumerate() {
            let numbers = T::elements_mut(fours.as_flattened_mut());
            part.store_slice(&mut numbers[index * Self::LANES..][..Self::LANES]);
        }
        fours
    }

    /// 1 in each lane of `mask`, and 0 in the others.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn flags(self, mask: <Self as Lane>::Mask) -> Self {
        Self::select(mask, self.like(1.0), self.like(0.0))
    }
}

impl<T: Real, S: Simd> Quat<Wide<T, S>> {
    /// Transposes it into a rotation for each lane, which is quicker than reading the lanes one by one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn scattered(self) -> Rows<T, 4> {
        Wide::rows([self.v.x, self.v.y, self.v.z, self.w])
    }

    /// Puts a rotation in each lane of `mask`, for a case that lanes cannot work out together.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn replaced(
        mut self,
        mask: <Wide<T, S> as Lane>::Mask,
        with: impl Fn(usize) -> Quat<T>,
    ) -> Self {
        if Wide::<T, S>::rarely(mask) {
            let flags = self.w.flags(mask);
            for lane in (0..Wide::<T, S>::LANES).filter(|&lane| flags.lane(lane) > T::zero()) {
                self.set_lane(lane, with(lane));
            }
        }
        self
    }
}

/// A row of `N` numbers for each lane.
pub(crate) struct Rows<T, const N: usize>([[[T; 4]; MOST_LANES]; MOST_PARTS]);

impl<T: Real, const N: usize> Rows<T, N> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> [T; N] {
        let mut row = [T::zero(); N];
        for (index, part) in self.0[..N.div_ceil(4)].iter().enumerate() {
            row[start_of::<N>(index)..][..4].copy_from_slice(&part[lane]);
        }
        row
    }
}

impl<T: Real> Rows<T, 4> {
    #[inline(always)]
    pub fn rotation(&self, lane: usize) -> Quat<T> {
        let [x, y, z, w] = self.lane(lane);
        Quat::new(x, y, z, w)
    }
}

impl<T: Real, S: Simd> Lanes for Wide<T, S> {
    type One = T;
    const LANES: usize = <Native<T, S> as SimdBase<S>>::LEN;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lane(&self, lane: usize) -> T {
        T::from_element(self.0.as_slice()[lane])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_lane(&mut self, lane: usize, value: T) {
        self.0.as_mut_slice()[lane] = T::elements(&[value])[0];
    }
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl<T: Real, S: Simd> $name for Wide<T, S> {
            type Output = Self;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $method(self, other: Self) -> Self {
                Self($name::<Native<T, S>>::$method(self.0, other.0))
            }
        }
    };
}

operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);

impl<T: Real, S: Simd> Neg for Wide<T, S> {
    type Output = Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<T: Real, S: Simd> Lane for Wide<T, S> {
    type Mask = <Native<T, S> as SimdBase<S>>::Mask;

    const IS_SINGLE: bool = false;
    const ROUNDING: f64 = T::ROUNDING;
    const TINY: f64 = T::TINY;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn like(self, value: f64) -> Self {
        Self::new(self.0.token(), T::of(value))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn square_root(self) -> Self {
        Self(self.0.sqrt())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unsigned(self) -> Self {
        Self(self.0.abs())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn signed_as(self, sign: Self) -> Self {
        Self(self.0.copysign(sign.0))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn below(self, other: Self) -> Self::Mask {
        self.0.simd_lt(other.0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self(mask.select(yes.0, no.0))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn any(mask: Self::Mask) -> bool {
        mask.any_true()
    }
}
