//! A place for hands and feet.

use nalgebra::{Point3, UnitQuaternion, Vector3};

use crate::{
    Real,
    whole_body::{Rotation, Vector, widen, widen_rotation},
};

/// A point for one hand or foot, or an edge for several. It is in the world on a [`Crag`](super::Crag), and in model space
/// on a [`Wall`](super::Wall). One that is not finite is not there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Hold {
    pub(crate) position: Vector,
    /// From the position to an edge's other end. It is zero for a point.
    pub(crate) span: Vector,
    /// It is zero where it is to be taken from the rock.
    pub(crate) normal: Vector,
    pub(crate) turn: Rotation,
    /// Whether a foot may take it, and whether a hand may.
    pub(crate) takes: [bool; 2],
}

impl Hold {
    /// The joint that takes it goes here, so it should stand a few centimetres off the rock.
    pub fn at<T: Real>(position: impl Into<Point3<T>>) -> Self {
        Self {
            position: widen(position.into()),
            span: Vector::zero(),
            normal: Vector::zero(),
            turn: Rotation::identity(),
            takes: [true; 2],
        }
    }

    /// A ledge or a rung, which is gripped anywhere between two ends, and by more limbs than one.
    pub fn edge<T: Real>(from: impl Into<Point3<T>>, to: impl Into<Point3<T>>) -> Self {
        let hold = Self::at(from);
        Self { span: widen(to.into()) - hold.position, ..hold }
    }

    /// Gives it a normal, which points out to the climber. Otherwise it takes that of the rock nearest to it.
    pub fn with_normal<T: Real>(self, normal: impl Into<Vector3<T>>) -> Self {
        Self { normal: widen(normal.into()).unit(), ..self }
    }

    /// Turns the grip by this rotation, as far as the limb's limits allow. Unturned, a hand points up the rock with its
    /// palm to it, and a foot is level.
    pub fn turned<T: Real>(self, rotation: impl Into<UnitQuaternion<T>>) -> Self {
        Self { turn: widen_rotation(rotation.into()), ..self }
    }

    /// The same hold in another place. That is the place of an edge's first end.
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

    /// Where it is, or where an edge begins.
    pub fn position(&self) -> Point3<f64> {
        self.position.into()
    }

    /// Where an edge ends. A point has no other end.
    pub fn other_end(&self) -> Option<Point3<f64>> {
        self.is_edge().then(|| (self.position + self.span).into())
    }

    pub(crate) fn is_edge(&self) -> bool {
        self.span != Vector::zero()
    }

    pub(crate) fn is_there(&self) -> bool {
        (self.position + self.span + self.normal).length_squared().is_finite()
            && self.turn.is_finite()
    }

    /// The share of the way along it at which it is nearest to a point.
    pub(crate) fn share_nearest(&self, point: Vector) -> f64 {
        match self.is_edge() {
            true => ((point - self.position).dot(self.span) / self.span.length_squared())
                .clamp(0.0, 1.0),
            false => 0.0,
        }
    }
}
