//! A scene's goal, which may move, and what it asks of a solver in one frame.

use ik::{
    AnyGoal, ModelTransform, Pose, Real, Skeleton, Transform,
    nalgebra::{Point3, UnitQuaternion, Vector3},
};
use ik_smooth::Track;

use crate::smoothing::{Smoothed, Smoothing};

/// A `[[solve.goal]]` table.
#[derive(Clone, Debug, Default)]
pub(crate) struct AnimatedGoal<T: Real> {
    pub joint: usize,
    /// The point that it goes to or aims at.
    pub path: Option<Track<Vector3<T>>>,
    /// The joint in whose frame the path, the rotation and an aligned direction are.
    pub attach: Option<usize>,
    pub smoothing: Option<Smoothing>,
    /// All but that point. The rotation is a product of local rotations.
    pub keys: AnyGoal<T>,
}

/// What a goal asked for in one [`Frame`](crate::Frame), in model space.
#[derive(Clone, Copy, Debug, Default)]
pub struct PlacedGoal<T: Real = f32> {
    /// The tip.
    pub joint: usize,
    /// What the solver was given.
    pub goal: AnyGoal<T>,
    /// Where its path and its attachment put its point, before any smoothing.
    pub unsmoothed: Option<Point3<T>>,
    /// The frame that the file's position is in: that of `attach`, or else the identity.
    pub anchor: ModelTransform<T>,
    /// The rotation as the file means it: a product of local rotations. Below a mirror, that is not the goal's.
    pub product: Option<UnitQuaternion<T>>,
}

impl<T: Real> PlacedGoal<T> {
    /// Sets the point that it goes to or aims at.
    pub(crate) fn set_point(&mut self, point: Point3<T>) {
        match &mut self.goal.aim {
            Some((_, aimed_at)) => *aimed_at = point,
            None => self.goal.position = Some(point),
        }
    }

    /// The direction for its one axis. An aim's up is not that, and is neither attached nor smoothed.
    pub(crate) fn direction_mut(&mut self) -> Option<&mut Vector3<T>> {
        self.goal.align.as_mut().filter(|_| self.goal.aim.is_none()).map(|[_, it]| it)
    }

    /// The model rotation that the joint has in `pose` if its product of local rotations is as the file asks.
    pub(crate) fn model_rotation(
        &self,
        skeleton: &Skeleton<T>,
        pose: &Pose<T>,
    ) -> Option<UnitQuaternion<T>> {
        let mirrors = |&parent: &usize| {
            skeleton.lineage(parent).any(|joint| pose[joint].scale.min() < T::zero())
        };
        let wanted = self.product?;
        let Some(parent) = skeleton.joints()[self.joint].parent().filter(mirrors) else {
            return Some(wanted);
        };
        let local = Transform {
            rotation: product(skeleton, pose, parent).inverse() * wanted,
            ..pose[self.joint]
        };
        Some(skeleton.model_transform(pose, parent).child(&local).rotation())
    }
}

impl<T: Real> AnimatedGoal<T> {
    /// The goal at `seconds`. An attached one follows `pose`, so that it never trails by a frame.
    pub fn place(&self, skeleton: &Skeleton<T>, pose: &Pose<T>, seconds: T) -> PlacedGoal<T> {
        let mut placed = PlacedGoal {
            joint: self.joint,
            goal: AnyGoal { rotation: None, ..self.keys },
            unsmoothed: self.path.as_ref().map(|path| path.sample(seconds).into()),
            anchor: ModelTransform::default(),
            product: self.keys.rotation,
        };
        if let Some(joint) = self.attach {
            let anchor = skeleton.model_transform(pose, joint);
            placed.unsmoothed = Some(anchor.point(placed.unsmoothed.unwrap_or_default()));
            placed.product = placed.product.map(|it| product(skeleton, pose, joint) * it);
            placed.direction_mut().into_iter().for_each(|it| *it = anchor.direction(*it));
            placed.anchor = anchor;
        }
        placed.unsmoothed.into_iter().for_each(|point| placed.set_point(point));
        placed
    }

    /// A smoothed goal starts from where it would change nothing in `input`.
    pub fn start_smoothing(
        &self,
        skeleton: &Skeleton<T>,
        input: &Pose<T>,
        goal: &AnyGoal<T>,
    ) -> Option<Smoothed<T>> {
        let (smoothing, joint) = (self.smoothing?, skeleton.model_transform(input, self.joint));
        let mut position = joint.point(goal.offset);
        if let Some((axis, point)) = goal.aim {
            position += joint.direction(axis).normalize() * (point - position).norm();
        }
        let axis = goal.align.map(|[axis, _]| joint.direction(axis));
        Some(Smoothed::new(smoothing, position, product(skeleton, input, self.joint), axis))
    }
}

/// The product of the local rotations from the root down to `joint`.
pub(crate) fn product<T: Real>(
    skeleton: &Skeleton<T>,
    pose: &Pose<T>,
    joint: usize,
) -> UnitQuaternion<T> {
    skeleton
        .lineage(joint)
        .fold(UnitQuaternion::identity(), |below, joint| pose[joint].rotation * below)
}
