//! What a part of a character is asked to go to or to point at.

use nalgebra::{Point3, UnitQuaternion, Vector3};

use super::Vector;
use crate::{Placement, math::Quat};

/// A point for a hand or a chain to go to, or for the eyes or a weapon to point at. A bare point in the world converts
/// to one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Target {
    pub(super) anchor: Anchor,
    pub(super) point: Vector,
    pub(super) rotation: Option<Quat<f64>>,
    pub(super) offset: Vector,
    pub(super) pole: Option<Vector>,
    pub(super) twist: f64,
    pub(super) weight: f64,
}

/// The frame that a target's point, rotation and pole are in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Anchor {
    /// The world itself is a prop that stands at its origin.
    Prop(Placement),
    Joint(usize),
    /// A target that has been let go of comes along with the character while it fades.
    Model,
}

impl Target {
    /// A point in the world.
    pub fn at(point: impl Into<Point3<f64>>) -> Self {
        Self::on_prop(Placement::default(), point)
    }

    /// A point in the frame of a prop that stands so in the world. Give it again whenever the prop has moved.
    pub fn on_prop(prop: Placement, point: impl Into<Point3<f64>>) -> Self {
        Self {
            anchor: Anchor::Prop(prop),
            point: point.into().into(),
            rotation: None,
            offset: Vector::zero(),
            pole: None,
            twist: 0.0,
            weight: 1.0,
        }
    }

    /// A point in the frame of one of the character's own joints, such as the other hand or a weapon that hangs from it.
    /// It follows that joint in the same frame, after IK has moved it. A gaze sees an arm one frame late.
    pub fn on_joint(joint: usize, point: impl Into<Point3<f64>>) -> Self {
        Self { anchor: Anchor::Joint(joint), ..Self::at(point) }
    }

    /// Also turns the hand or the tip to this rotation, which is in the same frame as the point.
    pub fn rotation(self, rotation: impl Into<UnitQuaternion<f64>>) -> Self {
        Self { rotation: Some(rotation.into().into()), ..self }
    }

    /// The point that should arrive, in the frame of the hand or the tip: a palm, a fingertip.
    pub fn offset(self, offset: impl Into<Vector3<f64>>) -> Self {
        Self { offset: offset.into().into(), ..self }
    }

    /// Bends the elbow or the chain in this direction, which is in the same frame as the point. An arm needs none.
    pub fn pole_direction(self, direction: impl Into<Vector3<f64>>) -> Self {
        Self { pole: Some(direction.into().into()), ..self }
    }

    /// A further roll in radians, as [`Goal::twist`](crate::Goal::twist).
    pub fn twist(self, radians: f64) -> Self {
        Self { twist: radians, ..self }
    }

    /// Goes only this share of the way from the animation. The default is 1. A sudden change is eased, as the part's own
    /// fade is.
    pub fn weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    pub(super) fn shift_origin(&mut self, shift: Vector) {
        if let Anchor::Prop(prop) = &mut self.anchor {
            prop.origin += shift;
        }
    }
}

impl<P: Into<Point3<f64>>> From<P> for Target {
    fn from(point: P) -> Self {
        Self::at(point)
    }
}

/// The line along which a weapon fires.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Muzzle {
    pub(super) joint: usize,
    pub(super) point: Vector,
    pub(super) direction: Vector,
}

impl Muzzle {
    /// It starts at a `point` and goes in a `direction`, both in the frame of the `joint` that holds the weapon.
    pub fn new(
        joint: usize,
        point: impl Into<Point3<f64>>,
        direction: impl Into<Vector3<f64>>,
    ) -> Self {
        Self { joint, point: point.into().into(), direction: direction.into().into() }
    }

    /// The joint that holds the weapon.
    pub fn joint(&self) -> usize {
        self.joint
    }
}
