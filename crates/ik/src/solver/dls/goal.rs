//! What one tip of a [`Dls`](super::Dls) is asked for.

use nalgebra::{Point3, UnitQuaternion, Vector3};

use crate::{
    Goal,
    math::Real,
    solver::goal::{AimAxis, Request},
};

/// A position, a rotation, an aim or the direction of one axis, for one tip of a [`Dls`](crate::Dls), in model space, with its
/// priority among the other goals.
///
/// Any [`Goal`] converts to one. Its pole rolls only the joints that lead to no other goal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct DlsGoal<T: Real = f32>(pub(in crate::solver) Request<T>);

impl<T: Real> DlsGoal<T> {
    /// Brings the tip here.
    #[inline]
    pub fn at(position: impl Into<Point3<T>>) -> Self {
        Goal::at(position).into()
    }

    /// Turns the tip to this [model rotation](crate::ModelTransform::rotation), wherever it is.
    #[inline]
    pub fn turned(rotation: impl Into<UnitQuaternion<T>>) -> Self {
        Self(Request::unplaced()).rotation(rotation)
    }

    /// Points `axis`, which is in the tip's own frame, at `point`, wherever the tip is.
    #[inline]
    pub fn aimed(axis: impl Into<Vector3<T>>, point: impl Into<Point3<T>>) -> Self {
        Self(Request::unplaced()).aim(axis, point)
    }

    /// Turns `axis`, which is in the tip's own frame, to lie along `direction`, wherever the tip is.
    #[inline]
    pub fn aligned(axis: impl Into<Vector3<T>>, direction: impl Into<Vector3<T>>) -> Self {
        Self(Request::unplaced()).align(axis, direction)
    }

    /// Also turns the tip to this [model rotation](crate::ModelTransform::rotation).
    #[inline]
    pub fn rotation(self, rotation: impl Into<UnitQuaternion<T>>) -> Self {
        Self(Request { goal: self.0.goal.rotation(rotation), ..self.0 })
    }

    /// Also points `axis`, which is in the tip's own frame, at `point`.
    #[inline]
    pub fn aim(self, axis: impl Into<Vector3<T>>, point: impl Into<Point3<T>>) -> Self {
        let (axis, point) = (axis.into().into(), point.into().into());
        Self(Request { aim: Some(AimAxis { axis, point, is_direction: false }), ..self.0 })
    }

    /// Also turns `axis`, which is in the tip's own frame, to lie along `direction`, which is in model space. The
    /// tip is free to turn about it, as a drill that points down at any yaw is. It takes the place of an
    /// [aim](Self::aim).
    #[inline]
    pub fn align(self, axis: impl Into<Vector3<T>>, direction: impl Into<Vector3<T>>) -> Self {
        let (axis, point) = (axis.into().into(), direction.into().into());
        Self(Request { aim: Some(AimAxis { axis, point, is_direction: true }), ..self.0 })
    }

    /// The point that should arrive, or that the aim starts from, in the tip's own frame.
    #[inline]
    pub fn offset(self, offset: impl Into<Vector3<T>>) -> Self {
        Self(Request { goal: self.0.goal.offset(offset), ..self.0 })
    }

    /// Fades the goal, as [`Goal::weight`] does. At 0 the others are solved as if it were not there.
    #[inline]
    pub fn weight(self, weight: T) -> Self {
        Self(Request { goal: self.0.goal.weight(weight), ..self.0 })
    }

    /// A goal of higher priority is met first, and never given up for a lower one. The default is 0.
    #[inline]
    pub fn priority(self, priority: i32) -> Self {
        Self(Request { priority, ..self.0 })
    }

    /// Its share when goals of one priority conflict: the solver minimises the sum of importance
    /// times squared error. The default is 1, and at 0 or below the goal is not worked on.
    #[inline]
    pub fn importance(self, importance: T) -> Self {
        Self(Request { importance, ..self.0 })
    }
}

impl<T: Real> From<Goal<T>> for DlsGoal<T> {
    #[inline]
    fn from(goal: Goal<T>) -> Self {
        Self(goal.into())
    }
}
