//! Finds the rotations for solved points, a bone at a time from the root.

use crate::math::{Quat, Real, Vec3};

/// A bone no longer than this has no direction to go by.
pub(super) const SHORTEST: f64 = 1e-9;

/// Whether the passes have left a bone as long as it is.
#[inline(always)]
pub(super) fn keeps_length<T: Real>(solved: Vec3<T>, length: T) -> bool {
    let squared = length * length;
    (solved.length_squared() - squared).abs() < squared * T::of(1e-3)
}

pub(super) struct Swings<T> {
    /// The last joint's rotation in chain space.
    pub frame: Quat<T>,
    /// The same rotation before it is normalized, so that no joint has to wait for a square root.
    pub raw: Quat<T>,
    /// The squared length of that.
    size: T,
}

impl<T: Real> Swings<T> {
    #[inline(always)]
    pub fn at(frame: Quat<T>) -> Self {
        Self { frame, raw: frame, size: T::one() }
    }

    /// Gives the core that points `bone` along `wanted`, by the least swing from `core`, which begins
    /// at `base`. [`Self::raw`] must have been carried on to the end of that core.
    #[inline(always)]
    pub fn point(
        &mut self,
        base: Quat<T>,
        core: Quat<T>,
        [bone, wanted]: [Vec3<T>; 2],
        length: T,
    ) -> Quat<T> {
        let raw = self.raw.raw_swung(bone * (T::one() / (length * length)), wanted);
        let size = raw.dot(raw);
        *self = if size < self.size * T::of(0.01) || !(T::of(1e-6)..T::of(1e12)).contains(&size) {
            Self::at(Quat::between((base * core).rotate(bone), wanted) * base * core)
        } else {
            Self { frame: raw.times(size.sqrt() * (T::one() / size)), raw, size }
        };
        base.inverse() * self.frame
    }
}
