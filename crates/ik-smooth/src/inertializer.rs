//! Hides a jump by letting the difference die away.

use crate::{Delta, Real, Response, Smooth, chase::non_negative};

/// Hides a jump in a source that is otherwise smooth, such as a switch from one clip to another.
///
/// It adds the size of the jump back on, and lets that die away. Unlike a [`Spring`](crate::Spring)
/// it adds no lag between jumps, and unlike a cross-fade it does not need the old source any more.
///
/// ```
/// use ik_smooth::{Inertializer, Response};
///
/// let mut height = Inertializer::new(Response::smooth_time(0.1));
/// height.jump(1.0_f32, 3.0);
/// assert_eq!(height.update(3.0, 0.0), 1.0);
/// assert!((height.update(3.5, 1.0) - 3.5).abs() < 1e-5);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Inertializer<V: Smooth> {
    offset: V::Delta,
    velocity: V::Delta,
    response: Response,
}

impl<T: Real, V: Smooth<Scalar = T>> Inertializer<V> {
    /// With nothing to hide yet.
    pub fn new(response: Response) -> Self {
        Self { offset: Delta::none(), velocity: Delta::none(), response }
    }

    /// The source has just jumped from `from` to `to`. Earlier jumps need not have died away.
    pub fn jump(&mut self, from: V, to: V) {
        self.jump_moving(from, Delta::none(), to, Delta::none());
    }

    /// As [`jump`](Self::jump), and hides the change in the source's velocity too. A jump that is not
    /// finite is ignored.
    pub fn jump_moving(&mut self, from: V, from_velocity: V::Delta, to: V, to_velocity: V::Delta) {
        let offset = to.delta_to(from.moved_by(self.offset));
        let velocity = self.velocity + from_velocity - to_velocity;
        if (offset.size() + velocity.size()).is_finite() {
            (self.offset, self.velocity) = (offset, velocity);
        }
    }

    /// Goes on by `dt` seconds, and returns what to show in place of `source`.
    #[inline]
    pub fn update(&mut self, source: V, dt: T) -> V {
        (self.offset, self.velocity) =
            self.response.step(non_negative(dt)).apply(self.offset, self.velocity, Delta::none());
        source.moved_by(self.offset)
    }
}
