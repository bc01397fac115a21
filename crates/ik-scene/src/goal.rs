//! A scene's goal, which may move, and what it asks of a solver in one frame.

use ik::{
    AimGoal, DlsGoal, ModelTransform, Pose, Real, Skeleton, Transform,
    nalgebra::{Point3, UnitQuaternion, Vector3},
};
use ik_smooth::Track;

use crate::smoothing::{Smoothed, Smoothing};

#[derive(Clone, Debug)]
pub(crate) struct Goal<T: Real> {
    pub joint: usize,
    /// In the frame of `attach`, if there is one.
    pub path: Option<Track<Vector3<T>>>,
    pub attach: Option<usize>,
    /// Likewise.
    pub rotation: Option<UnitQuaternion<T>>,
    /// An axis of the joint, and likewise the direction for it.
    pub align: Option<[Vector3<T>; 2]>,
    pub smoothing: Option<Smoothing>,
    pub aim: Option<Vector3<T>>,
    pub up: Option<[Vector3<T>; 2]>,
    pub pole: Option<Pole<T>>,
    pub twist: T,
    pub offset: Vector3<T>,
    pub weight: T,
    pub priority: i32,
    pub importance: T,
}

/// Which way a chain should bend.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pole<T: Real = f32> {
    /// `pole`: toward a point in model space.
    Point(Vector3<T>),
    /// `pole_direction`: along a direction in model space.
    Direction(Vector3<T>),
    /// `pole_from_tip`: along a direction in the tip's frame.
    FromTip(Vector3<T>),
}

/// Where a goal is in one frame, in model space.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mark<T: Real> {
    pub anchor: ModelTransform<T>,
    pub unsmoothed: Option<Point3<T>>,
    pub position: Option<Point3<T>>,
    /// Where a recorded goal that aims at `position` should also be.
    pub place: Option<Point3<T>>,
    /// As the file means it: a product of local rotations.
    pub rotation: Option<UnitQuaternion<T>>,
    /// As the library means it. The two differ below a mirror.
    pub drawn: Option<UnitQuaternion<T>>,
    /// For the axis that is aligned.
    pub direction: Option<Vector3<T>>,
}

impl<T: Real> Goal<T> {
    /// Asks for nothing.
    pub fn bare(joint: usize) -> Self {
        Self {
            joint,
            path: None,
            attach: None,
            rotation: None,
            align: None,
            smoothing: None,
            aim: None,
            up: None,
            pole: None,
            twist: T::zero(),
            offset: Vector3::zeros(),
            weight: T::one(),
            priority: 0,
            importance: T::one(),
        }
    }

    /// The goal at `seconds`. An attached one follows `pose`, so that it never trails by a frame.
    pub fn mark(&self, skeleton: &Skeleton<T>, pose: &Pose<T>, seconds: T) -> Mark<T> {
        let mut position = self.path.as_ref().map(|path| Point3::from(path.sample(seconds)));
        let (mut rotation, mut anchor) = (self.rotation, ModelTransform::default());
        let mut direction = self.align.map(|[_, direction]| direction);
        if let Some(joint) = self.attach {
            anchor = skeleton.model_transform(pose, joint);
            position = Some(anchor.point(position.unwrap_or_default()));
            rotation = rotation.map(|rotation| product(skeleton, pose, joint) * rotation);
            direction = direction.map(|direction| anchor.direction(direction));
        }
        Mark {
            anchor,
            unsmoothed: position,
            position,
            rotation,
            direction,
            place: None,
            drawn: None,
        }
    }

    /// A smoothed goal starts from where it would change nothing in `input`.
    pub fn start_smoothing(
        &self,
        skeleton: &Skeleton<T>,
        input: &Pose<T>,
        mark: &Mark<T>,
    ) -> Option<Smoothed<T>> {
        let (smoothing, joint) = (self.smoothing?, skeleton.model_transform(input, self.joint));
        let mut position = joint.point(self.offset);
        if let (Some(axis), Some(sight)) = (self.aim, mark.position) {
            position += joint.direction(axis).normalize() * (sight - position).norm();
        }
        let axis = self.align.map(|[axis, _]| joint.direction(axis));
        Some(Smoothed::new(smoothing, position, product(skeleton, input, self.joint), axis))
    }

    /// The model rotation that the joint has in `pose` if its product of local rotations is `rotation`.
    pub fn drawn(
        &self,
        skeleton: &Skeleton<T>,
        pose: &Pose<T>,
        rotation: UnitQuaternion<T>,
    ) -> UnitQuaternion<T> {
        let mirrors = |&parent: &usize| {
            skeleton.lineage(parent).any(|joint| pose[joint].scale.min() < T::zero())
        };
        let Some(parent) = skeleton.joints()[self.joint].parent().filter(mirrors) else {
            return rotation;
        };
        let local = Transform {
            rotation: product(skeleton, pose, parent).inverse() * rotation,
            ..pose[self.joint]
        };
        skeleton.model_transform(pose, parent).child(&local).rotation()
    }

    pub fn for_chain(&self, mark: &Mark<T>) -> ik::Goal<T> {
        let goal = ik::Goal::at(mark.place.or(mark.position).unwrap_or_default());
        let goal = goal.offset(self.offset).weight(self.weight).twist(self.twist);
        let goal = mark.drawn.map_or(goal, |rotation| goal.rotation(rotation));
        match self.pole {
            None => goal,
            Some(Pole::Point(point)) => goal.pole(point),
            Some(Pole::Direction(direction)) => goal.pole_direction(direction),
            Some(Pole::FromTip(toes)) => goal.pole_from_tip(toes),
        }
    }

    pub fn for_dls(&self, mark: &Mark<T>) -> DlsGoal<T> {
        let align = self.align.zip(mark.direction).map(|([axis, _], direction)| (axis, direction));
        let goal = match (mark.position, self.aim) {
            (Some(point), Some(axis)) if mark.place.is_some() => {
                DlsGoal::from(self.for_chain(mark)).aim(axis, point)
            }
            (Some(point), Some(axis)) => DlsGoal::aimed(axis, point),
            (Some(_), None) => self.for_chain(mark).into(),
            (None, _) => match align {
                Some((axis, direction)) => DlsGoal::aligned(axis, direction),
                None => DlsGoal::turned(mark.drawn.unwrap_or_default()),
            },
        };
        let goal = align.map_or(goal, |(axis, direction)| goal.align(axis, direction));
        let goal = mark.drawn.map_or(goal, |rotation| goal.rotation(rotation));
        goal.offset(self.offset)
            .weight(self.weight)
            .priority(self.priority)
            .importance(self.importance)
    }

    pub fn for_aim(&self, mark: &Mark<T>) -> AimGoal<T> {
        let goal = AimGoal::new(self.aim.unwrap_or_default(), mark.position.unwrap_or_default());
        let goal = goal.offset(self.offset).weight(self.weight);
        self.up.map_or(goal, |[axis, direction]| goal.up(axis, direction))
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
