//! What a solver is asked for.

use nalgebra::{Point3, UnitQuaternion, Vector3};

use crate::math::{HalfAngle, Quat, Real, Vec3};

/// Where the tip of a chain should be, in model space.
///
/// A goal that is not finite leaves the pose untouched, and is reported as
/// [`Invalid`](crate::Reason::Invalid).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Goal<T: Real = f32> {
    pub(super) position: Vec3<T>,
    pub(super) rotation: Option<Quat<T>>,
    pub(super) pole: Option<Pole<Vec3<T>>>,
    pub(super) twist: T,
    pub(super) offset: Vec3<T>,
    pub(super) weight: T,
}

/// Which side a chain bends to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Pole<V = Vector3<f32>> {
    /// Toward a point in model space, as [`Goal::pole`] sets.
    Point(V),
    /// Along a direction in model space, as [`Goal::pole_direction`] sets.
    Direction(V),
    /// Along a direction in the tip's own frame, as [`Goal::pole_from_tip`] sets.
    FromTip(V),
}

impl<V> Pole<V> {
    /// The same kind of pole, with its vector converted.
    pub fn map<W>(self, convert: impl FnOnce(V) -> W) -> Pole<W> {
        match self {
            Self::Point(it) => Pole::Point(convert(it)),
            Self::Direction(it) => Pole::Direction(convert(it)),
            Self::FromTip(it) => Pole::FromTip(convert(it)),
        }
    }

    /// Its point or its direction.
    pub fn vector(self) -> V {
        let (Self::Point(vector) | Self::Direction(vector) | Self::FromTip(vector)) = self;
        vector
    }
}

impl<T: Real> Goal<T> {
    /// Brings the tip here.
    #[inline]
    pub fn at(position: impl Into<Point3<T>>) -> Self {
        Self {
            position: position.into().into(),
            rotation: None,
            pole: None,
            twist: T::zero(),
            offset: Vec3::zero(),
            weight: T::one(),
        }
    }

    /// Also turns the tip to this [model rotation](crate::ModelTransform::rotation).
    #[inline]
    pub fn rotation(self, rotation: impl Into<UnitQuaternion<T>>) -> Self {
        Self { rotation: Some(rotation.into().into()), ..self }
    }

    /// Bends the chain toward this point. With no pole, it keeps the input's bend.
    ///
    /// Within 5° of the line from the root to the goal, a pole says little about the side. It fades
    /// out there, and the report [says so](crate::Report::pole_is_weak).
    #[inline]
    pub fn pole(self, point: impl Into<Point3<T>>) -> Self {
        Self { pole: Some(Pole::Point(point.into().into())), ..self }
    }

    /// Bends the chain in this direction, instead of toward a [`pole`](Self::pole).
    #[inline]
    pub fn pole_direction(self, direction: impl Into<Vector3<T>>) -> Self {
        Self { pole: Some(Pole::Direction(direction.into().into())), ..self }
    }

    /// Bends the knee the way that the foot points, instead of toward a [`pole`](Self::pole).
    ///
    /// `toes` is a direction in the tip's own frame. The foot's heading is that of the goal's
    /// [`rotation`](Self::rotation), or without one, that of the input pose.
    #[inline]
    pub fn pole_from_tip(self, toes: impl Into<Vector3<T>>) -> Self {
        Self { pole: Some(Pole::FromTip(toes.into().into())), ..self }
    }

    /// Then rolls the chain by these radians, right-handed about the line from root to goal. With no
    /// pole that is from the input's bend, so it adds up if each frame starts from the last result.
    #[inline]
    pub fn twist(self, radians: T) -> Self {
        Self { twist: radians, ..self }
    }

    /// The point that should arrive, in the tip's own frame: a palm, a sole, a muzzle.
    #[inline]
    pub fn offset(self, offset: impl Into<Vector3<T>>) -> Self {
        Self { offset: offset.into().into(), ..self }
    }

    /// Fades the goal: 0 changes nothing, 0.5 goes halfway from the input pose, and 1, the default,
    /// all the way. The pole and the twist fade with it.
    ///
    /// Below 0.1 the result is also blended with the input pose, so that fading in never pops.
    #[inline]
    pub fn weight(self, weight: T) -> Self {
        Self { weight, ..self }
    }

    /// Whether it has a full weight, no offset and no pole from the tip.
    #[inline(always)]
    pub(super) fn is_plain(&self) -> bool {
        self.weight == T::one()
            && self.offset == Vec3::zero()
            && !matches!(self.pole, Some(Pole::FromTip(_)))
    }

    #[inline(always)]
    pub(super) fn has_extras(&self) -> bool {
        !self.is_plain() || self.twist != T::zero()
    }
}

/// Everything that any solver can be asked for one joint, in model space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Request<T: Real> {
    /// The goal's position counts only if `placed` is set.
    pub goal: Goal<T>,
    pub placed: bool,
    pub aim: Option<AimAxis<T>>,
    pub priority: i32,
    pub importance: T,
}

/// An axis of a joint's frame that should point at something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AimAxis<T> {
    pub axis: Vec3<T>,
    pub point: Vec3<T>,
    /// Whether `point` is infinitely far, so that it is a direction.
    pub is_direction: bool,
}

impl<T: Real> Request<T> {
    /// Asks for nothing yet.
    pub fn unplaced() -> Self {
        Self { placed: false, ..Goal::at(Point3::origin()).into() }
    }

    #[inline]
    pub fn is_usable(&self) -> bool {
        let Goal { position, rotation, pole, twist, offset, weight } = self.goal;
        let pole = pole.map_or(Vec3::zero(), Pole::vector);
        // The lengths are squared, so that a number too large to square is refused here too.
        let sizes = position.length_squared() + pole.length_squared() + offset.length_squared();
        (sizes + twist + weight + self.importance).is_finite()
            && rotation.is_none_or(|rotation| rotation.ensure_unit().is_finite())
            && self.aim.is_none_or(|AimAxis { axis, point, is_direction }| {
                (axis.length_squared() + point.length_squared()).is_finite()
                    && axis != Vec3::zero()
                    && (!is_direction || point.length_squared() > T::zero())
            })
    }

    /// The twist that is left at this weight.
    #[inline]
    pub fn twist(&self, weight: T) -> Option<HalfAngle<T>> {
        (self.goal.twist != T::zero()).then(|| HalfAngle::of(self.goal.twist * weight))
    }
}

impl<T: Real> From<Goal<T>> for Request<T> {
    #[inline]
    fn from(goal: Goal<T>) -> Self {
        Self { goal, placed: true, aim: None, priority: 0, importance: T::one() }
    }
}
