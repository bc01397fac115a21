//! One degree of freedom of a joint, with the room that is left before its stops.

use crate::math::{Real, Vec3};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion<T> {
    /// The axis that it rotates about or slides along.
    pub axis: Vec3<T>,
    /// The steps that would reach the low stop and the high one.
    pub room: [T; 2],
}

/// What holds a joint back, in the caller's terms. Angles are radians.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Stop<T> {
    Fixed,
    Hinge(T),
    Swing(T),
    Twist(T),
    About(char, T),
    Slider(T),
}

impl<T: Real> Stop<T> {
    pub fn cast<U: Real>(self) -> Stop<U> {
        match self {
            Self::Fixed => Stop::Fixed,
            Self::Hinge(at) => Stop::Hinge(U::of(at.widen())),
            Self::Swing(at) => Stop::Swing(U::of(at.widen())),
            Self::Twist(at) => Stop::Twist(U::of(at.widen())),
            Self::About(axis, at) => Stop::About(axis, U::of(at.widen())),
            Self::Slider(at) => Stop::Slider(U::of(at.widen())),
        }
    }
}

#[inline(always)]
pub(crate) fn unbounded<T: Real>() -> [T; 2] {
    [T::of(f64::NEG_INFINITY), T::of(f64::INFINITY)]
}

impl<T: Real> Motion<T> {
    #[inline(always)]
    pub fn unbounded(axis: Vec3<T>) -> Self {
        Self { axis, room: unbounded() }
    }
}
