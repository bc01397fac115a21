//! Follows a vector exactly while it moves as a body could, and inertializes whatever is more sudden than that.

use ik_smooth::{Response, Spring};
use nalgebra::Vector3;

use super::Vector;

/// The smooth time in which it catches up.
const SECONDS: f64 = 0.1;

/// An offset that is smaller than this is dropped, so that it comes to a complete rest.
const NEGLIGIBLE: f64 = 1e-6;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Inertia {
    wanted: Vector3<f64>,
    /// As much of the wanted vector's velocity as it is following.
    pursuit: Vector3<f64>,
    /// What shows, less what is wanted.
    offset: Vector3<f64>,
    offset_velocity: Vector3<f64>,
}

impl Inertia {
    pub fn is_at_rest(&self) -> bool {
        [self.wanted, self.pursuit, self.offset].iter().all(|it| it.norm() < NEGLIGIBLE)
    }

    /// Gives what to add to the `wanted` vector, which may have up to this speed and acceleration for nothing.
    pub fn offset(&mut self, wanted: Vector, [speed, acceleration]: [f64; 2], dt: f64) -> Vector {
        let step = Vector3::from(wanted) - core::mem::replace(&mut self.wanted, wanted.into());
        if dt > 0.0 {
            // Stopping is always allowed, since to go on would overshoot.
            let velocity = step / dt;
            let kept = self.pursuit.cap_magnitude(velocity.norm());
            let change = (velocity - kept).cap_magnitude(acceleration * dt);
            self.pursuit = (kept + change).cap_magnitude(speed);
        }
        let offset = self.offset + self.pursuit * dt - step;
        if offset.norm() < NEGLIGIBLE && self.offset_velocity == Vector3::zeros() {
            self.offset = Vector3::zeros();
            return Vector::zero();
        }
        let mut spring = Spring::new(offset, Response::smooth_time(SECONDS)).with_top_speed(speed);
        spring.set_velocity(self.offset_velocity);
        spring.jump_goal(Vector3::zeros());
        (self.offset, self.offset_velocity) =
            (spring.update(Vector3::zeros(), dt), spring.velocity());
        if self.offset.norm() < NEGLIGIBLE || !self.offset.norm().is_finite() {
            (self.offset, self.offset_velocity) = Default::default();
        }
        self.offset.into()
    }
}
