//! What is climbed.

use core::fmt;

use nalgebra::{Point3, Vector3};

use super::{Hold, facing};
use crate::{
    Real,
    ground::Rock,
    whole_body::{Obstacle, Rotation, Vector, widen},
};

/// A plane with holds in model space, as it is in one frame. It may lean or overhang, and it and its holds may move.
///
/// On a wall the climber moves the pose's root, and the character's placement stays as it is.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Wall<'a> {
    pub(crate) point: Vector,
    pub(crate) normal: Vector,
    /// The frame of a body that faces it.
    pub(crate) turn: Rotation,
    pub(crate) holds: &'a [Hold],
    pub(crate) obstacles: &'a [Obstacle],
}

impl<'a> Wall<'a> {
    /// `normal` points out to the climber, who keeps its head toward `up`. Under a level roof, give a level
    /// direction for that. A hold is known by its index, so keep their order from frame to frame.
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
}

/// Rock of any shape and its holds in the world, as they are in one frame. Both may move.
///
/// On a crag the climber decides the character's [placement](super::Climber::placement). Each of a climber's methods that
/// takes a crag takes a `&`[`Wall`] too.
#[must_use]
pub struct Crag<'a> {
    pub(crate) face: Face<'a>,
    pub(crate) holds: &'a [Hold],
}

pub(crate) enum Face<'a> {
    Wall(Wall<'a>),
    /// With the world's up, as a unit vector.
    Rock(&'a mut dyn Rock, Vector),
}

impl<'a> Crag<'a> {
    /// `up` is the world's. A hold is known by its index, so keep their order from frame to frame. With no holds at all,
    /// the climber grips the bare rock anywhere.
    pub fn new(rock: &'a mut dyn Rock, up: impl Into<Vector3<f64>>, holds: &'a [Hold]) -> Self {
        Self { face: Face::Rock(rock, widen(up.into()).unit()), holds }
    }

    pub(crate) fn is_usable(&self) -> bool {
        match &self.face {
            Face::Wall(it) => {
                it.point.is_finite() && it.turn.is_finite() && it.normal.length() > 0.5
            }
            Face::Rock(_, up) => up.length() > 0.5,
        }
    }
}

impl<'a, 'b: 'a> From<&Wall<'b>> for Crag<'a> {
    fn from(wall: &Wall<'b>) -> Self {
        Self { face: Face::Wall(*wall), holds: wall.holds }
    }
}

impl fmt::Debug for Crag<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crag").field("holds", &self.holds).finish_non_exhaustive()
    }
}
