//! How a joint may move, as the caller describes it.

use core::ops::RangeInclusive;

use nalgebra::Vector3;

use crate::math::Real;

/// How a joint may move. Every solver obeys the same limits.
///
/// A joint's local rotation is `rest rotation * motion`. A limit bounds the motion, so its axes are
/// in the joint's own frame at rest, and need not be of unit length. Angles are right-handed
/// radians. A range is `[low, high]` and may cross half a turn, as 135° to 225° does; one that
/// spans a whole turn has no stops.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Limit<T: Real = f32> {
    /// Turns any way, and stays where it is.
    #[default]
    Unlimited,
    /// Keeps its input transform.
    Fixed,
    /// Turns about one axis. See [`Limit::hinge`].
    #[non_exhaustive]
    Hinge {
        /// What it turns about.
        axis: Vector3<T>,
        /// Its range, in radians.
        range: [T; 2],
    },
    /// Swings within a cone and twists about its bone. See [`Limit::ball`].
    #[non_exhaustive]
    Ball {
        /// The bone's direction.
        axis: Vector3<T>,
        /// The direction in the middle of the cone.
        centre: Vector3<T>,
        /// The side of `axis` toward which the cone opens by `swing[0]`.
        toward: Vector3<T>,
        /// The cone's half angles: toward and away from `toward`, then across it.
        swing: [T; 2],
        /// How far it turns about `axis`.
        twist: [T; 2],
    },
    /// Turns about three axes in order. See [`Limit::angles`].
    #[non_exhaustive]
    Angles {
        /// The order of the turns.
        order: AxisOrder,
        /// The ranges about X, Y and Z, whatever the order.
        ranges: [[T; 2]; 3],
    },
    /// Moves along one axis, and keeps its input rotation. See [`Limit::slider`].
    #[non_exhaustive]
    Slider {
        /// What it moves along.
        axis: Vector3<T>,
        /// How far from its rest translation, in its parent's units.
        range: [T; 2],
    },
    /// Turns and moves any way, as a pelvis does.
    Free,
    /// Moves in a plane and turns about its normal, as a wheeled base does. See [`Limit::planar`].
    #[non_exhaustive]
    Planar {
        /// What it turns about, and does not move along.
        normal: Vector3<T>,
    },
    /// A hinge or a slider that is geared to another. See [`Limit::mimicking`].
    #[non_exhaustive]
    Mimic {
        /// What it turns about or moves along.
        axis: Vector3<T>,
        /// Its range. A range of angles may span any number of turns.
        range: [T; 2],
        /// Whether it is a slider.
        slides: bool,
        /// The index of the joint that it follows.
        leader: usize,
        /// How far it goes for each radian or unit that the leader goes.
        multiplier: T,
        /// Where it stands when the leader is at rest.
        offset: T,
    },
}

/// The order of three turns. `Xyz` is `motion = Rx * Ry * Rz`: about X, then about the Y axis as
/// that leaves it, then about the resulting Z. BVH lists its channels the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each name is its own description")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum AxisOrder {
    Xyz,
    Xzy,
    Yxz,
    Yzx,
    Zxy,
    Zyx,
}

impl AxisOrder {
    pub(crate) fn indices(self) -> [usize; 3] {
        match self {
            Self::Xyz => [0, 1, 2],
            Self::Xzy => [0, 2, 1],
            Self::Yxz => [1, 0, 2],
            Self::Yzx => [1, 2, 0],
            Self::Zxy => [2, 0, 1],
            Self::Zyx => [2, 1, 0],
        }
    }
}

impl<T: Real> Limit<T> {
    /// A knee, an elbow or a robot's joint. For a wheel, give a whole turn.
    pub fn hinge(axis: impl Into<Vector3<T>>, radians: RangeInclusive<T>) -> Self {
        Self::Hinge { axis: axis.into(), range: ends(radians) }
    }

    /// A hip, a shoulder or a vertebra: `motion = swing * twist`, where the twist is about the
    /// bone's `axis` and the swing takes that axis at most `swing` radians from rest.
    pub fn ball(axis: impl Into<Vector3<T>>, swing: T, twist: RangeInclusive<T>) -> Self {
        let axis = axis.into();
        let toward = crate::math::Vec3::from(axis).perpendicular();
        Self::oval_ball(axis, toward, [swing; 2], twist)
    }

    /// A [`ball`](Self::ball) with an elliptical cone. The bone may swing by `swing[0]` toward and
    /// away from `toward`, and by `swing[1]` across that. Between them the edge is an ellipse in
    /// `tan(swing / 4)`, which stays smooth up to half a turn.
    pub fn oval_ball(
        axis: impl Into<Vector3<T>>,
        toward: impl Into<Vector3<T>>,
        swing: [T; 2],
        twist: RangeInclusive<T>,
    ) -> Self {
        let axis = axis.into();
        Self::Ball { axis, centre: axis, toward: toward.into(), swing, twist: ends(twist) }
    }

    /// Tilts a ball's cone so that `direction` is in its middle, as a hip swings farther forward
    /// than back. Swing and twist are then measured from the bone's shortest turn to there.
    /// Other limits have no cone, and are returned as they are.
    #[must_use]
    #[doc(alias = "centered_on")]
    pub fn centred_on(mut self, direction: impl Into<Vector3<T>>) -> Self {
        if let Self::Ball { centre, .. } = &mut self {
            *centre = direction.into();
        }
        self
    }

    /// A range of radians about each of X, Y and Z, turned in `order`.
    pub fn angles(order: AxisOrder, radians: [RangeInclusive<T>; 3]) -> Self {
        Self::Angles { order, ranges: radians.map(ends) }
    }

    /// A piston or a rail. `range` is the distance from the rest translation.
    pub fn slider(axis: impl Into<Vector3<T>>, range: RangeInclusive<T>) -> Self {
        Self::Slider { axis: axis.into(), range: ends(range) }
    }

    /// A base on wheels: it goes anywhere in the plane through its rest translation, and turns about
    /// the plane's `normal`.
    pub fn planar(normal: impl Into<Vector3<T>>) -> Self {
        Self::Planar { normal: normal.into() }
    }

    /// Gears a hinge or a slider to the joint with the index `leader`, as a gripper's second finger is to its
    /// first. Its [coordinate](crate::Joint::coordinate) is then `multiplier * leader's + offset`, and solvers
    /// move the two as one, as far as both ranges allow. See [`Mimic`](crate::Mimic).
    ///
    /// While the leader is not a hinge, a slider or a mimic, the joint is as good as fixed. Other limits have
    /// no coordinate, and are returned as they are.
    #[must_use]
    #[doc(alias = "geared", alias = "coupled")]
    pub fn mimicking(self, leader: usize, multiplier: T, offset: T) -> Self {
        let Some((axis, range, slides)) = self.single_axis() else { return self };
        Self::Mimic { axis, range, slides, leader, multiplier, offset }
    }

    /// The axis and the range of a hinge, a slider or a mimic, and whether it slides.
    pub(crate) fn single_axis(&self) -> Option<(Vector3<T>, [T; 2], bool)> {
        match *self {
            Self::Hinge { axis, range } => Some((axis, range, false)),
            Self::Slider { axis, range } => Some((axis, range, true)),
            Self::Mimic { axis, range, slides, .. } => Some((axis, range, slides)),
            _ => None,
        }
    }

    /// Whether its [coordinate](crate::Joint::coordinate) is an angle, and not a distance or nothing.
    pub fn has_angle(&self) -> bool {
        self.single_axis().is_some_and(|(.., slides)| !slides)
    }

    /// Whether a solver may change the joint's translation.
    pub fn may_translate(&self) -> bool {
        match self {
            Self::Free | Self::Planar { .. } | Self::Slider { .. } => true,
            Self::Mimic { slides, .. } => *slides,
            Self::Unlimited | Self::Fixed => false,
            Self::Hinge { .. } | Self::Ball { .. } | Self::Angles { .. } => false,
        }
    }

    pub(crate) fn cast<U: Real>(&self) -> Limit<U> {
        let cast = |number: T| U::of(number.widen());
        match *self {
            Self::Unlimited => Limit::Unlimited,
            Self::Fixed => Limit::Fixed,
            Self::Free => Limit::Free,
            Self::Planar { normal } => Limit::Planar { normal: normal.map(cast) },
            Self::Mimic { axis, range, slides, leader, multiplier, offset } => {
                let (axis, range) = (axis.map(cast), range.map(cast));
                let [multiplier, offset] = [multiplier, offset].map(cast);
                Limit::Mimic { axis, range, slides, leader, multiplier, offset }
            }
            Self::Hinge { axis, range } => {
                Limit::Hinge { axis: axis.map(cast), range: range.map(cast) }
            }
            Self::Slider { axis, range } => {
                Limit::Slider { axis: axis.map(cast), range: range.map(cast) }
            }
            Self::Angles { order, ranges } => {
                Limit::Angles { order, ranges: ranges.map(|range| range.map(cast)) }
            }
            Self::Ball { axis, centre, toward, swing, twist } => {
                let [axis, centre, toward] = [axis, centre, toward].map(|it| it.map(cast));
                Limit::Ball { axis, centre, toward, swing: swing.map(cast), twist: twist.map(cast) }
            }
        }
    }

    pub(super) fn problem(&self) -> Option<&'static str> {
        match self {
            Self::Unlimited | Self::Fixed | Self::Free => None,
            Self::Hinge { axis, range } => axis_problem(axis).or(angles_problem(range)),
            Self::Slider { axis, range } => axis_problem(axis).or(range_problem(range)),
            Self::Planar { normal } => axis_problem(normal),
            Self::Mimic { axis, range, .. } => axis_problem(axis).or(range_problem(range)),
            Self::Angles { ranges, .. } => ranges.iter().find_map(angles_problem),
            Self::Ball { axis, centre, toward, swing, twist } => {
                if !swing.iter().all(|&angle| angle >= T::zero() && angle.is_finite()) {
                    return Some("its limit's swing is negative or not finite");
                }
                let along = axis.cross(toward).norm() < T::of(1e-4) * axis.norm() * toward.norm();
                [axis, centre, toward]
                    .into_iter()
                    .find_map(axis_problem)
                    .or(along.then_some("its limit's `toward` lies along the ball's axis"))
                    .or(angles_problem(twist))
                    .or(angles_problem(&[T::zero(), swing[0].max(swing[1])]))
            }
        }
    }
}

fn ends<T>(range: RangeInclusive<T>) -> [T; 2] {
    range.into_inner().into()
}

fn axis_problem<T: Real>(axis: &Vector3<T>) -> Option<&'static str> {
    let size = axis.norm_squared();
    let usable = size.is_finite() && size > T::of(1e-24);
    (!usable).then_some("its limit has an axis that is zero or not finite")
}

/// Degrees given by mistake would otherwise be a joint with no stops, and no word of it.
fn angles_problem<T: Real>(range: &[T; 2]) -> Option<&'static str> {
    let absurd = range.iter().any(|end| end.abs() > T::of(12.6));
    range_problem(range).or(absurd
        .then_some("its limit has an angle of over two turns: are those degrees, not radians?"))
}

fn range_problem<T: Real>(&[low, high]: &[T; 2]) -> Option<&'static str> {
    if !(high - low).is_finite() {
        Some("its limit has a range that is not finite")
    } else {
        (low > high).then_some("its limit has a range that runs backward: put the lower end first")
    }
}
