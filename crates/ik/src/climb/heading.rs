//! Where a climber is told to go.

use nalgebra::{Point3, Vector3};

use super::{X, Y};
use crate::{
    Real,
    whole_body::{Vector, widen},
};

/// Where a [`Climber`](super::Climber) is making for. By default it stays where it is.
///
/// Directions and points are in the world on a [`Crag`](super::Crag), and in model space on a [`Wall`](super::Wall).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Heading(pub(crate) Aim);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Aim {
    #[default]
    Stay,
    Along(Vector),
    Point(Vector),
    Hold(usize),
    /// A direction in the climber's own frame.
    Stick(Vector),
}

impl Heading {
    /// As far as it can go in this direction. Zero stays, and any other length climbs.
    pub fn along<T: Real>(direction: impl Into<Vector3<T>>) -> Self {
        Self::direction(Aim::Along, widen(direction.into()))
    }

    /// As a player's stick points: to the climber's own right, and toward its head. Unlike a fixed direction, that leads on
    /// round corners and under roofs. Zero stays, and any other length climbs.
    pub fn stick(right: f64, up: f64) -> Self {
        Self::direction(Aim::Stick, Y * up - X * right)
    }

    fn direction(kind: fn(Vector) -> Aim, way: Vector) -> Self {
        Self(if way.length().is_normal() { kind(way.unit()) } else { Aim::Stay })
    }

    /// Until the limbs that lead are at this point.
    pub fn to<T: Real>(point: impl Into<Point3<T>>) -> Self {
        let point = widen(point.into());
        Self(if point.length().is_finite() { Aim::Point(point) } else { Aim::Stay })
    }

    /// Until a limb has the hold with this index.
    pub fn to_hold(index: usize) -> Self {
        Self(Aim::Hold(index))
    }
}

impl Aim {
    /// Whether one is near enough to the other that the plans for it can stand. A stick is never quite still.
    pub fn is_like(self, other: Self, limb: f64) -> bool {
        match (self, other) {
            (Self::Along(ours), Self::Along(theirs)) | (Self::Stick(ours), Self::Stick(theirs)) => {
                ours.dot(theirs) > 0.866
            }
            (Self::Point(ours), Self::Point(theirs)) => (ours - theirs).length() < 0.2 * limb,
            _ => self == other,
        }
    }
}
