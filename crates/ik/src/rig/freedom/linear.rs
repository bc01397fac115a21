//! How a joint may translate.

use crate::math::{Real, Vec3};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Linear<T: Real> {
    Locked,
    Free,
    Rail(Rail<T>),
    Plane(Plane<T>),
}

/// A slider's line, in the parent's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rail<T> {
    pub origin: Vec3<T>,
    pub axis: Vec3<T>,
    pub range: [T; 2],
}

/// A planar joint's plane, in the parent's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane<T> {
    pub origin: Vec3<T>,
    /// Two directions in the plane, of unit length and at right angles.
    pub axes: [Vec3<T>; 2],
}

impl<T: Real> Rail<T> {
    pub fn coordinate(&self, translation: Vec3<T>) -> T {
        (translation - self.origin).dot(self.axis)
    }

    pub fn nearest(&self, translation: Vec3<T>) -> Vec3<T> {
        self.origin + self.axis * self.coordinate(translation).within(self.range[0], self.range[1])
    }

    /// The distances from `translation` to the low stop and to the high one.
    pub fn room(&self, translation: Vec3<T>) -> [T; 2] {
        let at = self.coordinate(translation);
        [(self.range[0] - at).at_most(T::zero()), (self.range[1] - at).at_least(T::zero())]
    }
}

impl<T: Real> Plane<T> {
    /// The part of a shift that lies in the plane.
    pub fn flatten(&self, shift: Vec3<T>) -> Vec3<T> {
        let [first, second] = self.axes.map(|axis| axis * shift.dot(axis));
        first + second
    }
}

impl<T: Real> Linear<T> {
    /// The nearest legal translation, if this one is illegal by more than rounding.
    pub fn correction(&self, translation: Vec3<T>) -> Option<Vec3<T>> {
        let (legal, origin) = match self {
            Self::Locked | Self::Free => return None,
            Self::Rail(rail) => (rail.nearest(translation), rail.origin),
            Self::Plane(plane) => {
                (plane.origin + plane.flatten(translation - plane.origin), plane.origin)
            }
        };
        let rounding = (legal.length() + origin.length()) * T::of(8.0 * T::ROUNDING);
        ((legal - translation).length() > rounding).then_some(legal)
    }

    /// The direction of each of its motions in the parent's space, and then zeros.
    #[inline(always)]
    pub fn axes(&self) -> [Vec3<T>; 3] {
        let none = Vec3::zero();
        match self {
            Self::Locked => [none; 3],
            Self::Rail(rail) => [rail.axis, none, none],
            Self::Plane(plane) => [plane.axes[0], plane.axes[1], none],
            Self::Free => Vec3::axes(),
        }
    }

    #[inline(always)]
    pub fn motion_count(&self) -> usize {
        match self {
            Self::Locked => 0,
            Self::Rail(_) => 1,
            Self::Plane(_) => 2,
            Self::Free => 3,
        }
    }
}
