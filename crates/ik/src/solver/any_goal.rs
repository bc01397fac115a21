//! A goal for a solver whose kind is chosen at run time.

use nalgebra::{Point3, UnitQuaternion, Vector3};

use super::{
    AimGoal, DlsGoal, Goal, Pole, TreeGoal,
    goal::{AimAxis, Request},
};
use crate::Real;

/// All that any solver can be asked for one joint, in model space. Each takes the parts that it has a use for, as
/// [`Goal`], [`DlsGoal`], [`AimGoal`] and [`TreeGoal`] describe them. The default asks for nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AnyGoal<T: Real = f32> {
    /// Where the tip should be.
    pub position: Option<Point3<T>>,
    /// The tip's [model rotation](crate::ModelTransform::rotation).
    pub rotation: Option<UnitQuaternion<T>>,
    /// An axis of the tip's frame, and the point that it should point at.
    pub aim: Option<(Vector3<T>, Point3<T>)>,
    /// An axis of the tip's frame, and its direction. With an aim, that is the aim's [up](AimGoal::up).
    pub align: Option<[Vector3<T>; 2]>,
    /// The side that the chain bends to.
    pub pole: Option<Pole<Vector3<T>>>,
    /// A further roll about the line to the goal, in radians.
    pub twist: T,
    /// The point that should arrive, in the tip's own frame.
    pub offset: Vector3<T>,
    /// Fades the goal, from 0 to 1.
    pub weight: T,
    /// Goals of a higher priority are met first.
    pub priority: i32,
    /// Its share when goals of one priority conflict.
    pub importance: T,
    /// Whether a whole body holds on here, and does not just reach.
    pub is_contact: bool,
}

impl<T: Real> Default for AnyGoal<T> {
    fn default() -> Self {
        Request::unplaced().into()
    }
}

impl<T: Real> AnyGoal<T> {
    /// The same goal in another precision.
    pub fn cast<U: Real>(&self) -> AnyGoal<U> {
        let number = |it: T| U::of(it.widen());
        let vector = |it: Vector3<T>| it.map(number);
        let rotation =
            |it: UnitQuaternion<T>| UnitQuaternion::new_unchecked(it.coords.map(number).into());
        AnyGoal {
            position: self.position.map(|it| it.map(number)),
            rotation: self.rotation.map(rotation),
            aim: self.aim.map(|(axis, point)| (vector(axis), point.map(number))),
            align: self.align.map(|it| it.map(vector)),
            pole: self.pole.map(|it| it.map(vector)),
            twist: number(self.twist),
            offset: vector(self.offset),
            weight: number(self.weight),
            priority: self.priority,
            importance: number(self.importance),
            is_contact: self.is_contact,
        }
    }

    /// The point that it goes to or aims at.
    pub fn point(&self) -> Option<Point3<T>> {
        self.aim.map(|(_, point)| point).or(self.position)
    }

    /// A solver that cannot aim goes to the point instead.
    pub(crate) fn for_chain(&self) -> Goal<T> {
        Goal {
            position: self.position.or(self.point()).unwrap_or_default().into(),
            rotation: self.rotation.map(Into::into),
            pole: self.pole.map(|it| it.map(Into::into)),
            twist: self.twist,
            offset: self.offset.into(),
            weight: self.weight,
        }
    }

    pub(super) fn for_dls(&self) -> DlsGoal<T> {
        let goal = match self.position {
            Some(_) => self.for_chain().into(),
            None => DlsGoal(Request::unplaced()).offset(self.offset).weight(self.weight),
        };
        let goal = self.rotation.map_or(goal, |rotation| goal.rotation(rotation));
        let goal = self.align.map_or(goal, |[axis, direction]| goal.align(axis, direction));
        let goal = self.aim.map_or(goal, |(axis, point)| goal.aim(axis, point));
        goal.priority(self.priority).importance(self.importance)
    }

    pub(super) fn for_aim(&self) -> AimGoal<T> {
        let axis = self.aim.map(|(axis, _)| axis).unwrap_or_default();
        let goal = AimGoal::new(axis, self.point().unwrap_or_default());
        let goal = goal.offset(self.offset).weight(self.weight);
        self.align.map_or(goal, |[axis, direction]| goal.up(axis, direction))
    }
}

impl<T: Real> From<Request<T>> for AnyGoal<T> {
    fn from(Request { goal, placed, aim: sight, priority, importance }: Request<T>) -> Self {
        let of_kind =
            |is_direction: bool| sight.filter(|it: &AimAxis<T>| it.is_direction == is_direction);
        Self {
            position: placed.then(|| goal.position.into()),
            rotation: goal.rotation.map(Into::into),
            aim: of_kind(false).map(|it| (it.axis.into(), it.point.into())),
            align: of_kind(true).map(|it| [it.axis.into(), it.point.into()]),
            pole: goal.pole.map(|it| it.map(Into::into)),
            twist: goal.twist,
            offset: goal.offset.into(),
            weight: goal.weight,
            priority,
            importance,
            is_contact: false,
        }
    }
}

impl<T: Real> From<Goal<T>> for AnyGoal<T> {
    fn from(goal: Goal<T>) -> Self {
        Request::from(goal).into()
    }
}

impl<T: Real> From<DlsGoal<T>> for AnyGoal<T> {
    fn from(goal: DlsGoal<T>) -> Self {
        goal.0.into()
    }
}

impl<T: Real> From<TreeGoal<T>> for AnyGoal<T> {
    fn from(goal: TreeGoal<T>) -> Self {
        goal.0.into()
    }
}

impl<T: Real> From<AimGoal<T>> for AnyGoal<T> {
    fn from(goal: AimGoal<T>) -> Self {
        Self { align: goal.up.map(|up| up.map(Into::into)), ..goal.request.into() }
    }
}
