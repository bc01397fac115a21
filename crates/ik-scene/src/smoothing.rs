//! A goal that follows its path at a distance.

use ik::{
    Real,
    nalgebra::{Point3, UnitQuaternion, UnitVector3, Vector3},
};
use ik_smooth::{Decay, Rate, Response, Smooth, Spring};

use crate::goal::PlacedGoal;

/// A goal's `smooth` key.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Smoothing {
    Decay(Rate),
    Spring(Response),
}

/// Where a smoothed goal has got to.
#[derive(Clone, Debug)]
pub(crate) struct Smoothed<T: Real> {
    position: Chaser<Point3<T>>,
    rotation: Chaser<UnitQuaternion<T>>,
    direction: Option<Chaser<UnitVector3<T>>>,
}

#[derive(Clone, Debug)]
enum Chaser<V: Smooth> {
    Decay(Decay<V>),
    Spring(Spring<V>),
}

impl<T: Real, V: Smooth<Scalar = T>> Chaser<V> {
    fn new(smoothing: Smoothing, start: V) -> Self {
        match smoothing {
            Smoothing::Decay(rate) => Self::Decay(Decay::new(start, rate)),
            Smoothing::Spring(response) => Self::Spring(Spring::new(start, response)),
        }
    }

    fn update(&mut self, goal: V, dt: T) -> V {
        match self {
            Self::Decay(decay) => decay.update(goal, dt),
            Self::Spring(spring) => spring.update(goal, dt),
        }
    }
}

impl<T: Real> Smoothed<T> {
    /// Starts at rest.
    pub fn new(
        smoothing: Smoothing,
        position: Point3<T>,
        rotation: UnitQuaternion<T>,
        direction: Option<Vector3<T>>,
    ) -> Self {
        Self {
            position: Chaser::new(smoothing, position),
            rotation: Chaser::new(smoothing, rotation),
            direction: direction.and_then(unit).map(|it| Chaser::new(smoothing, it)),
        }
    }

    /// Goes on by `dt` seconds toward `placed`, and puts where it has got to in its place.
    pub fn update(&mut self, placed: &mut PlacedGoal<T>, dt: T) {
        // A position that is not finite goes through, so that it is reported and not hidden.
        if let Some(point) = placed.unsmoothed.filter(|at| at.coords.norm().is_finite()) {
            placed.set_point(self.position.update(point, dt));
        }
        placed.product = placed.product.map(|rotation| self.rotation.update(rotation, dt));
        if let Some((chaser, direction)) = self.direction.as_mut().zip(placed.direction_mut())
            && let Some(goal) = unit(*direction)
        {
            *direction = *chaser.update(goal, dt);
        }
    }
}

fn unit<T: Real>(direction: Vector3<T>) -> Option<UnitVector3<T>> {
    UnitVector3::try_new(direction, T::zero())
}
