//! What a planter, a climber or a whole-body solver has weighed, if it has been asked to explain itself.

use alloc::vec::Vec;
use core::fmt::{self, Display};

use nalgebra::Point3;

use crate::{Miss, Real, Skeleton};

/// A foothold or a hold that was weighed for a limb.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The index of the leg, or of the climber's limb.
    pub limb: usize,
    /// Where it is, in the space of the ground or the crag.
    pub position: Point3<f64>,
    /// Its index among the crag's holds, if it is one of those.
    pub hold: Option<usize>,
    /// What came of it.
    pub verdict: Verdict,
}

/// Why a [`Candidate`] was taken or refused.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Verdict {
    /// It was taken.
    Chosen,
    /// No probe there found ground within a step's height.
    NoGround,
    /// The ground is steeper than the greatest slope.
    TooSteep,
    /// A part of the sole would hang over an edge or a gap.
    Overhangs,
    /// The sole would be against a riser or a wall.
    NearRiser,
    /// It is so far above or below the ground under the body that a knee would bend deeply.
    OffLevel,
    /// Another place is nearer to where the stride puts the foot.
    OffStride,
    /// It is too far from the limb's own hold, or from those of the others.
    TooFar,
    /// The limb would cross or crowd another.
    Crosses,
    /// The move would gain less than the strain of the new stance costs.
    NoGain,
    /// The body has just come from that stance.
    Visited,
    /// It would do, and another move does more.
    Outdone,
    /// The move was tried on a copy of the body, and failed by this miss, or with none because it was too awkward.
    Failed(Option<Miss<f64>>),
}

impl Verdict {
    /// In words, which may change. It does not allocate.
    pub fn explain<'a, T: Real>(&self, skeleton: &'a Skeleton<T>) -> impl Display + use<'a, T> {
        let verdict = *self;
        fmt::from_fn(move |f| {
            f.write_str(match verdict {
                Self::Chosen => "it was taken",
                Self::NoGround => "there is no ground within a step's height",
                Self::TooSteep => "the ground is too steep",
                Self::Overhangs => "the sole would hang over an edge",
                Self::NearRiser => "the sole would be against a riser",
                Self::OffLevel => "it is too far above or below the body's floor",
                Self::OffStride => "another place is nearer to the stride's",
                Self::TooFar => "it is too far from the holds that the body has",
                Self::Crosses => "the limb would cross or crowd another",
                Self::NoGain => "it gains less than its strain costs",
                Self::Visited => "the body has just come from that stance",
                Self::Outdone => "another move does more",
                Self::Failed(None) => "in a trial, the body was twisted or pressed on the rock",
                Self::Failed(Some(miss)) => {
                    return write!(f, "in a trial, it fell {}", miss.cast::<T>().explain(skeleton));
                }
            })
        })
    }
}

/// A whole body after one step of its solver.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyStep {
    /// Whether it left the goals out, because they were in the way of the contacts or the obstacles.
    pub drops_goals: bool,
    /// Each joint that is solved, with its position in model space.
    pub joints: Vec<(usize, Point3<f64>)>,
    /// The greatest distance of a tip from its goal, in model units.
    pub distance: f64,
    /// What held the step back, and at which joints.
    pub bounds: Vec<(usize, Bound)>,
}

/// What a joint was pressed against in a [`BodyStep`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bound {
    /// A stop of its limit.
    Stop,
    /// An obstacle, or the rock.
    Obstacle,
    /// Another part of the body.
    OwnBody,
}
