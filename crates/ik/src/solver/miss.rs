//! Why a goal was missed, as data and in words.

use core::fmt::{self, Display, Formatter};

use crate::{Skeleton, math::Real, rig::freedom::Stop};

/// The kind of a [`Miss`]. Recordings store one by its place in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Reason {
    /// The bones are too short, whatever the limits.
    TooFar,
    /// The goal is in the blind zone around the root, whatever the limits.
    TooClose,
    /// A joint is at its stop, or fixed.
    Limit,
    /// Another goal needs the same joints.
    Conflict,
    /// The iterations ran out while the tip was still getting nearer.
    Budget,
    /// No small move helps. A quite different pose might.
    Stalled,
    /// The goal's weight, soft extension or a [swing](crate::Report::is_swinging_over) holds the tip back on purpose.
    Eased,
    /// The goal or the pose cannot be used. The pose is untouched.
    Invalid,
    /// An obstacle, or the body itself, is in the way.
    Blocked,
}

/// A goal that was not reached.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Miss<T: Real = f32> {
    pub(crate) distance: T,
    pub(crate) angle: T,
    pub(crate) fault: Fault<T>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Fault<T> {
    pub cause: Cause<T>,
    pub joint: usize,
    /// Whether the distance is out of tolerance.
    pub misses_position: bool,
    /// Whether the angle is.
    pub misses_angle: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Cause<T> {
    TooFar,
    TooClose,
    Stop(Stop<T>),
    OffHinge,
    OffPlane,
    Unimportant,
    Conflict,
    Budget,
    Stalled,
    UnevenScale,
    Weight,
    Softened,
    /// The bones between the tip and a contact are too short.
    BeyondHold,
    Hold,
    Obstacle,
    OwnBody,
    Invalid(Flaw),
    Swinging,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Flaw {
    Goal,
    Pose,
    ShortPose,
    AimAtSelf,
    NoGoal,
    NoPose,
    NoHold,
    Wall,
}

impl<T: Real> Cause<T> {
    pub fn cast<U: Real>(self) -> Cause<U> {
        match self {
            Self::Stop(stop) => Cause::Stop(stop.cast()),
            Self::TooFar => Cause::TooFar,
            Self::TooClose => Cause::TooClose,
            Self::OffHinge => Cause::OffHinge,
            Self::OffPlane => Cause::OffPlane,
            Self::Unimportant => Cause::Unimportant,
            Self::Conflict => Cause::Conflict,
            Self::Budget => Cause::Budget,
            Self::Stalled => Cause::Stalled,
            Self::UnevenScale => Cause::UnevenScale,
            Self::Weight => Cause::Weight,
            Self::Softened => Cause::Softened,
            Self::Swinging => Cause::Swinging,
            Self::BeyondHold => Cause::BeyondHold,
            Self::Hold => Cause::Hold,
            Self::Obstacle => Cause::Obstacle,
            Self::OwnBody => Cause::OwnBody,
            Self::Invalid(flaw) => Cause::Invalid(flaw),
        }
    }
}

impl<T: Real> Fault<T> {
    pub fn cast<U: Real>(self) -> Fault<U> {
        Fault {
            cause: self.cause.cast(),
            joint: self.joint,
            misses_position: self.misses_position,
            misses_angle: self.misses_angle,
        }
    }

    #[inline]
    pub fn short(cause: Cause<T>, joint: usize) -> Self {
        Self { cause, joint, misses_position: true, misses_angle: false }
    }
}

impl<T: Real> Miss<T> {
    pub(crate) fn cast<U: Real>(self) -> Miss<U> {
        let [distance, angle] = [self.distance, self.angle].map(|it| U::of(it.widen()));
        Miss { distance, angle, fault: self.fault.cast() }
    }

    /// What kind of miss it is.
    pub fn reason(&self) -> Reason {
        match self.fault.cause {
            Cause::TooFar | Cause::BeyondHold => Reason::TooFar,
            Cause::TooClose => Reason::TooClose,
            Cause::Stop(_) | Cause::OffHinge => Reason::Limit,
            Cause::Conflict | Cause::Hold => Reason::Conflict,
            Cause::Obstacle | Cause::OwnBody => Reason::Blocked,
            Cause::Budget => Reason::Budget,
            Cause::Stalled | Cause::OffPlane | Cause::UnevenScale => Reason::Stalled,
            Cause::Weight | Cause::Softened | Cause::Swinging | Cause::Unimportant => Reason::Eased,
            Cause::Invalid(_) => Reason::Invalid,
        }
    }

    /// As [`Report::distance`](crate::Report::distance).
    pub fn distance(&self) -> T {
        self.distance
    }

    /// The joint to look at: the one at its stop, the one with the rival goal, the one with the
    /// bad transform, or else the goal's own. `None` only for a [`Report`](crate::Report) that no
    /// solve has filled.
    pub fn joint(&self) -> Option<usize> {
        (self.fault.joint != usize::MAX).then_some(self.fault.joint)
    }

    /// The miss in words, such as "0.041 short: knee is at its 150° stop". It does not allocate.
    /// The wording may change; match on [`reason`](Self::reason) instead.
    pub fn explain<'a>(&self, skeleton: &'a Skeleton<T>) -> impl Display + use<'a, T> {
        let miss = *self;
        let name = skeleton.joints().get(miss.fault.joint).map_or("", |joint| joint.name());
        fmt::from_fn(move |f| {
            miss.write_size(f)?;
            match name {
                "" => miss.write_cause(f, &format_args!("joint {}", miss.fault.joint)),
                name => miss.write_cause(f, &name),
            }
        })
    }

    fn write_size(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (distance, angle) = (rounded(self.distance.widen()), degrees(self.angle));
        match (self.fault.misses_position, self.fault.misses_angle) {
            _ if self.reason() == Reason::Invalid => write!(f, "not solved: "),
            (true, true) => write!(f, "{distance} short and {angle} off: "),
            (false, true) => write!(f, "{angle} off: "),
            (_, false) => write!(f, "{distance} short: "),
        }
    }

    fn write_cause(&self, f: &mut Formatter<'_>, joint: &dyn Display) -> fmt::Result {
        match self.fault.cause {
            Cause::TooFar => write!(f, "the goal is beyond the reach of {joint}"),
            Cause::TooClose => write!(f, "the bones cannot fold enough to bring {joint} so close"),
            Cause::Stop(Stop::Fixed) => write!(f, "{joint} may not turn"),
            Cause::Stop(Stop::Hinge(at)) => write!(f, "{joint} is at its {} stop", degrees(at)),
            Cause::Stop(Stop::Swing(at)) => {
                write!(f, "{joint} is at its {} swing stop", degrees(at))
            }
            Cause::Stop(Stop::Twist(at)) => {
                write!(f, "{joint} is at its {} twist stop", degrees(at))
            }
            Cause::Stop(Stop::About(axis, at)) => {
                write!(f, "{joint} is at its {} stop about {axis}", degrees(at))
            }
            Cause::Stop(Stop::Slider(at)) => {
                write!(f, "{joint} has slid to its stop at {}", rounded(at.widen()))
            }
            Cause::OffHinge => write!(f, "{joint} turns only about its hinge"),
            Cause::OffPlane => {
                write!(f, "the goal is off the plane that the hinge of {joint} turns in")
            }
            Cause::Unimportant => write!(f, "the goal for {joint} has no importance"),
            Cause::Conflict => write!(f, "the goal for {joint} needs the same joints"),
            Cause::Budget => write!(f, "the iterations ran out before {joint} arrived"),
            Cause::Stalled => {
                write!(f, "no small move that the joints allow brings {joint} nearer")
            }
            Cause::UnevenScale => write!(f, "the uneven scale of {joint} distorts the chain"),
            Cause::Weight => write!(f, "the goal's weight holds {joint} back"),
            Cause::Softened => write!(f, "soft extension holds {joint} back"),
            Cause::Swinging => {
                write!(f, "the chain is swinging over to another way for {joint} to reach")
            }
            Cause::BeyondHold => {
                write!(f, "the body cannot span from the hold of {joint} to the goal")
            }
            Cause::Hold => write!(f, "the hold of {joint} keeps the body back"),
            Cause::Obstacle => write!(f, "an obstacle is in the way of {joint}"),
            Cause::OwnBody => write!(f, "the body itself is in the way of {joint}"),
            Cause::Invalid(Flaw::NoPose) => write!(f, "there has been no frame to start from"),
            Cause::Invalid(Flaw::NoHold) => write!(f, "the climber is not on the wall"),
            Cause::Invalid(Flaw::Wall) => write!(f, "the wall is not finite, or has a zero normal"),
            Cause::Invalid(Flaw::Goal) => {
                write!(f, "the goal for {joint} is not finite, or has a zero axis or rotation")
            }
            Cause::Invalid(Flaw::Pose) => {
                write!(f, "the transform of {joint} is not finite, or has a zero scale or rotation")
            }
            Cause::Invalid(Flaw::ShortPose) => write!(f, "the pose is too short to hold {joint}"),
            Cause::Invalid(Flaw::AimAtSelf) => write!(f, "{joint} is aimed at its own position"),
            Cause::Invalid(Flaw::NoGoal) => write!(f, "the goals do not match the tips or poses"),
        }
    }
}

/// To three significant digits, with no trailing zeros.
fn rounded(value: f64) -> impl Display {
    use nalgebra::ComplexField as Float;
    fmt::from_fn(move |f| {
        if value != 0.0 && !(1e-4..1e9).contains(&value.abs()) {
            return write!(f, "{value:.1e}");
        }
        let decimals = (2.0 - Float::floor(Float::log10(value.abs()))).clamp(0.0, 6.0);
        let shift = Float::powi(10.0, decimals as i32);
        write!(f, "{}", Float::round(value * shift) / shift + 0.0)
    })
}

fn degrees<T: Real>(radians: T) -> impl Display {
    // A stop at zero comes back from its half angle with some rounding.
    let degrees = if radians.abs() < T::of(1e-6) { 0.0 } else { radians.widen().to_degrees() };
    fmt::from_fn(move |f| write!(f, "{}°", rounded(degrees)))
}
