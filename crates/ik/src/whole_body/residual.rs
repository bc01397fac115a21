//! What a step measures: the error of each goal, and the forces that the goals put on the links.

use super::{Vector, priority::Priority};
use crate::math::Lane;

/// The error of one goal's position or rotation, as the body now stands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Residual {
    pub link: usize,
    /// The point that should arrive, in work space. A rotation has none.
    pub point: Option<Vector>,
    pub error: Vector,
    pub priority: Priority,
    pub stiffness: f64,
    /// It is 1 for a goal of full weight, which is followed with no lag. A fading goal has less, and lags as the
    /// posture does.
    pub immediacy: f64,
    /// Whether steps go on until it is met.
    pub is_rigid: bool,
}

/// The forces on a link and on those below it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Load {
    force: Vector,
    /// The force times each coordinate of the point that it acts on.
    moments: [Vector; 3],
}

impl Load {
    pub fn add(&mut self, point: Vector, force: Vector) {
        self.join(&Self { force, moments: point.to_array().map(|it| force * it) });
    }

    pub fn add_torque(&mut self, torque: Vector) {
        let moments = Vector::axes().map(|axis| torque.cross(axis) * 0.5);
        self.join(&Self { force: Vector::zero(), moments });
    }

    pub fn join(&mut self, other: &Self) {
        self.force += other.force;
        self.moments.iter_mut().zip(other.moments).for_each(|(sum, it)| *sum += it);
    }

    /// Roughly how fast their torque on a joint changes as it rotates.
    pub fn tension(&self, pivot: Vector) -> f64 {
        let parts = self.moments.iter().zip(pivot.to_array());
        let squares = parts.map(|(&moment, at)| (moment - self.force * at).length_squared());
        squares.sum::<f64>().square_root()
    }
}

impl Residual {
    /// The share of its force that acts in a step in which this share of the posture's does.
    pub fn share(&self, posture: f64) -> f64 {
        posture + (1.0 - posture) * self.immediacy
    }
}
