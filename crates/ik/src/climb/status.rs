//! What a climber is doing, and why it is not doing more.

use core::fmt::{self, Display};

use crate::{Miss, Real, Skeleton};

/// A limb goes to a hold. Both are indices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs, reason = "each name is its own description")]
pub struct Move {
    pub limb: usize,
    pub hold: usize,
}

/// What one of a climber's limbs is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contact {
    /// It has the hold with this index.
    Hold(usize),
    /// It presses on bare rock, or stands on the ground.
    Rock,
    /// It is on its way to another place.
    Moving,
    /// It hangs, or the climber is off the rock.
    Free,
}

/// Why a climber is resting.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Rest<T: Real = f32> {
    /// It has not started, or has let go.
    Off,
    /// The hold of this limb has gone or has been pulled away, and there is no other for it.
    LostHold(usize),
    /// It has no heading.
    Idle,
    /// It is at its destination.
    Arrived,
    /// There is no free hold farther that way.
    NoHold,
    /// This is the nearest hold that way, and why it cannot be reached.
    OutOfReach(Move, Miss<T>),
    /// This is the nearest hold that way. It is in reach, but only with limbs crossed or cramped.
    Awkward(Move),
    /// The bare rock ends that way, or leaves the body no room.
    Blocked,
    /// It has got off by itself, on top or at the foot of the rock, and stands there.
    Standing,
}

/// Why a climber will not make a move that it is asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Refusal<T: Real = f32> {
    /// It has had no frame on the wall yet, or the wall is not finite.
    Off,
    /// It is in the middle of a move.
    Busy,
    /// There is no such limb or hold, or the hold is not for that kind of limb.
    Unsuitable,
    /// A limb has that hold.
    Taken,
    /// The limb cannot get there.
    OutOfReach(Miss<T>),
}

impl<T: Real> Rest<T> {
    /// In words, which may change. It does not allocate.
    pub fn explain<'a>(&self, skeleton: &'a Skeleton<T>) -> impl Display + use<'a, T> {
        let rest = *self;
        fmt::from_fn(move |f| match rest {
            Self::Off => write!(f, "it is not on the rock"),
            Self::LostHold(limb) => {
                write!(f, "limb {limb} has lost its hold, and can reach no other")
            }
            Self::Blocked => write!(f, "the rock ends that way, or leaves it no room"),
            Self::Standing => write!(f, "it has got off the rock, and stands"),
            Self::Idle => write!(f, "it has nowhere to go"),
            Self::Arrived => write!(f, "it has arrived"),
            Self::NoHold => write!(f, "there is no hold farther that way"),
            Self::OutOfReach(Move { hold, .. }, miss) => {
                write!(f, "the next hold is {hold}, and it falls {}", miss.explain(skeleton))
            }
            Self::Awkward(Move { hold, .. }) => {
                write!(f, "the next hold is {hold}, and taking it would cross or cramp the limbs")
            }
        })
    }
}

impl<T: Real> Refusal<T> {
    /// In words, which may change. It does not allocate.
    pub fn explain<'a>(&self, skeleton: &'a Skeleton<T>) -> impl Display + use<'a, T> {
        let refusal = *self;
        fmt::from_fn(move |f| match refusal {
            Self::Off => write!(f, "the climber is not on the rock"),
            Self::Busy => write!(f, "the climber is in the middle of a move"),
            Self::Unsuitable => write!(f, "there is no such hold for that limb"),
            Self::Taken => write!(f, "a limb already has that hold"),
            Self::OutOfReach(miss) => write!(f, "it falls {}", miss.explain(skeleton)),
        })
    }
}
