//! One joint's description.

use alloc::string::String;

use super::{Limit, Transform};
use crate::math::Real;

/// A joint of a [`Skeleton`](crate::Skeleton).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Joint<T: Real = f32> {
    name: String,
    parent: Option<usize>,
    rest: Transform<T>,
    limit: Limit<T>,
    stiffness: T,
}

impl<T: Real> Joint<T> {
    /// A joint with no limit on its turning. `parent` is an index into the same list, and `rest` is local.
    pub fn new(name: impl Into<String>, parent: Option<usize>, rest: Transform<T>) -> Self {
        Self { name: name.into(), parent, rest, limit: Limit::Unlimited, stiffness: T::zero() }
    }

    /// Bounds its motion away from rest.
    #[must_use]
    pub fn with_limit(self, limit: Limit<T>) -> Self {
        Self { limit, ..self }
    }

    /// From 0, the default, to 1. A stiffer joint leaves more of the work to the others, and at 1
    /// no solver moves it. The two-bone solver has no choice to make, so it heeds only 1.
    #[must_use]
    pub fn with_stiffness(self, stiffness: T) -> Self {
        Self { stiffness, ..self }
    }

    /// Its name, which may be empty or shared.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its parent's index, or `None` for a root.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// Its local transform in the rest pose.
    pub fn rest(&self) -> &Transform<T> {
        &self.rest
    }

    /// How it may move.
    pub fn limit(&self) -> &Limit<T> {
        &self.limit
    }

    /// From 0 to 1.
    pub fn stiffness(&self) -> T {
        self.stiffness
    }

    /// What makes it unusable in a skeleton of `count` joints.
    pub(super) fn problem(&self, count: usize) -> Option<&'static str> {
        if self.parent.is_some_and(|parent| parent >= count) {
            Some("its parent is not in the skeleton")
        } else if !self.rest.is_finite() {
            Some("its rest transform is not finite")
        } else if (self.rest.rotation.norm() - T::one()).abs() > T::of(1e-3) {
            Some("its rest rotation is not of unit length")
        } else if !(T::zero()..=T::one()).contains(&self.stiffness) {
            Some("its stiffness is not between 0 and 1")
        } else {
            self.limit.problem()
        }
    }
}
