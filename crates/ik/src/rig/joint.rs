//! One joint's description.

use alloc::string::String;

use nalgebra::UnitQuaternion;

use super::{
    Limit, Transform,
    axis::SingleAxis,
    freedom::{Angular, Freedom},
};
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
    /// A joint that may rotate any way. `parent` is an index into the same list, and `rest` is local.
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

    /// Its stiffness, from 0 to 1.
    pub fn stiffness(&self) -> T {
        self.stiffness
    }

    /// Where a hinge or a slider stands in a local transform: radians from rest, or a distance from rest in its
    /// parent's units. Of the angles that give the rotation, it is the one in its range, or else the nearest to that.
    /// `None` for other limits.
    ///
    /// A rotation does not count whole turns. For geared joints, [`Mimic::coordinates`](crate::Mimic::coordinates) does.
    #[doc(alias = "angle")]
    pub fn coordinate(&self, local: &Transform<T>) -> Option<T> {
        self.single_axis().map(|axis| axis.coordinate(local))
    }

    /// The local transform of a hinge or a slider at a [`coordinate`](Self::coordinate), inside its range
    /// or not. `None` for other limits.
    pub fn local_at(&self, coordinate: T) -> Option<Transform<T>> {
        self.single_axis().map(|axis| axis.moved(self.rest, coordinate))
    }

    /// The rotation within its limit that is nearest to this local one. A joint that may not turn gives its rest rotation.
    pub fn nearest_legal(&self, rotation: UnitQuaternion<T>) -> UnitQuaternion<T> {
        let freedom = Freedom::new(self);
        match freedom.angular {
            Angular::Locked => self.rest.rotation,
            _ if freedom.allows(rotation.into()) => rotation,
            _ => freedom.nearest_local(rotation.into()).into(),
        }
    }

    pub(super) fn single_axis(&self) -> Option<SingleAxis<T>> {
        SingleAxis::new(self.rest, &self.limit)
    }

    /// What makes it unusable in a skeleton of `count` joints.
    pub(super) fn problem(&self, count: usize) -> Option<&'static str> {
        if self.parent.is_some_and(|parent| parent >= count) {
            Some("its parent is not in the skeleton")
        } else if matches!(self.limit, Limit::Mimic { leader, .. } if leader >= count) {
            Some("the joint that it mimics is not in the skeleton")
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
