//! What is climbed.

use nalgebra::{Point3, UnitQuaternion, Vector3};

use super::facing;
use crate::{
    Real,
    whole_body::{Obstacle, Rotation, Vector, widen, widen_rotation},
};

/// A place for one hand or one foot, in model space. One that is not finite is not there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Hold {
    pub(crate) position: Vector,
    pub(crate) turn: Rotation,
    /// Whether a foot may take it, and whether a hand may.
    pub(crate) takes: [bool; 2],
}

impl Hold {
    /// The joint that takes it goes here.
    pub fn at<T: Real>(position: impl Into<Point3<T>>) -> Self {
        Self { position: widen(position.into()), turn: Rotation::identity(), takes: [true; 2] }
    }

    /// Turns the grip by this rotation in model space, as far as the limb's limits allow. Unturned, a
    /// hand points up the wall with its palm to it, and a foot is level.
    pub fn turned<T: Real>(self, rotation: impl Into<UnitQuaternion<T>>) -> Self {
        Self { turn: widen_rotation(rotation.into()), ..self }
    }

    /// The same hold in another place.
    pub fn moved_to<T: Real>(self, position: impl Into<Point3<T>>) -> Self {
        Self { position: widen(position.into()), ..self }
    }

    /// Keeps feet off it.
    pub fn hands_only(self) -> Self {
        Self { takes: [false, true], ..self }
    }

    /// Keeps hands off it. All the legs of an animal are feet.
    pub fn feet_only(self) -> Self {
        Self { takes: [true, false], ..self }
    }

    /// Where it is.
    pub fn position(&self) -> Point3<f64> {
        self.position.into()
    }

    pub(crate) fn is_there(&self) -> bool {
        self.position.length_squared().is_finite() && self.turn.is_finite()
    }
}

/// A plane with holds, as it is in one frame. It may lean or overhang, and it and its holds may move.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Wall<'a> {
    pub(crate) point: Vector,
    pub(crate) normal: Vector,
    /// From wall space.
    pub(crate) turn: Rotation,
    pub(crate) holds: &'a [Hold],
    pub(crate) obstacles: &'a [Obstacle],
}

impl<'a> Wall<'a> {
    /// `normal` points out to the climber, who keeps its head toward `up`. Under a level roof, give a level
    /// direction for that. A hold is known by its index,
    /// so keep their order from frame to frame.
    pub fn new<T: Real>(
        point: impl Into<Point3<T>>,
        normal: impl Into<Vector3<T>>,
        up: impl Into<Vector3<T>>,
        holds: &'a [Hold],
    ) -> Self {
        let normal = widen(normal.into()).unit();
        let turn = facing(-normal, widen(up.into()));
        Self { point: widen(point.into()), normal, turn, holds, obstacles: &[] }
    }

    /// Other things to stay out of, such as the floor or a bulge.
    pub fn obstacles(self, obstacles: &'a [Obstacle]) -> Self {
        Self { obstacles, ..self }
    }

    pub(crate) fn plane(&self) -> Obstacle {
        Obstacle::half_space::<f64>(self.point, self.normal)
    }

    pub(crate) fn is_usable(&self) -> bool {
        self.point.is_finite() && self.turn.is_finite() && self.normal.length() > 0.5
    }

    pub(crate) fn hold(&self, index: usize) -> Option<&Hold> {
        self.holds.get(index).filter(|hold| hold.is_there())
    }
}

/// A wall as one climber measures it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site<'a> {
    pub wall: &'a Wall<'a>,
    /// The longest limb, in model units.
    pub unit: f64,
}

impl Site<'_> {
    /// From model space to wall space.
    #[inline]
    pub fn place(&self, point: Vector) -> Vector {
        self.wall.turn.unrotate(point - self.wall.point) * (1.0 / self.unit)
    }

    #[inline]
    pub fn in_model(&self, place: Vector) -> Vector {
        self.wall.point + self.wall.turn.rotate(place) * self.unit
    }
}
