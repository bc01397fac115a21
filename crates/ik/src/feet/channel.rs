//! One correction with its rate, and the two ways in which it moves. Neither makes its rate jump.

use core::ops::{Add, Mul, Sub};

use super::geometry::Vector;
use crate::math::Lane;

/// A number or a vector.
pub(crate) trait Value:
    Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self>
{
    fn size_squared(self) -> f32;
}

impl Value for f32 {
    #[inline]
    fn size_squared(self) -> f32 {
        self * self
    }
}

impl Value for Vector {
    #[inline]
    fn size_squared(self) -> f32 {
        self.length_squared()
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Channel<V> {
    pub value: V,
    /// The change in a second.
    pub rate: V,
}

/// A channel that is nearer to its goal than this has arrived, which keeps denormals away and lets work be skipped.
const SETTLED: f32 = 1e-5;
/// An arrival is never planned over less time than this, since the acceleration would grow without bound.
const SHORTEST_ARRIVAL: f32 = 0.04;

impl<V: Value> Channel<V> {
    #[inline]
    pub fn still(value: V) -> Self {
        Self { value, rate: V::default() }
    }

    /// Chases a goal as a critically damped spring does, whose `frequency` is in radians a second.
    #[inline]
    pub fn chase(&mut self, goal: V, frequency: f32, dt: f32) {
        let offset = self.value - goal;
        if offset.size_squared() + 0.01 * self.rate.size_squared() < SETTLED * SETTLED {
            return *self = Self::still(goal);
        }
        let x = frequency * dt;
        // This is within 1% of e to the power of -x, for as long as that matters.
        let decay = 1.0 / (1.0 + x * (1.0 + x * (0.48 + 0.235 * x)));
        let push = (self.rate + offset * frequency) * dt;
        self.value = goal + (offset + push) * decay;
        self.rate = (self.rate - push * frequency) * decay;
    }

    /// Moves on by `dt` along the cubic that arrives at `goal` so many `seconds` later. If that takes more than the
    /// `most` acceleration, it arrives late.
    #[inline]
    pub fn steer(&mut self, goal: Self, seconds: f32, most: f32, dt: f32) {
        let span = (seconds + dt).at_least(SHORTEST_ARRIVAL);
        let goal = Self { value: goal.value + goal.rate * (span - seconds - dt), ..goal };
        let on_the_way = self.toward(goal, span, dt);
        let (gain, most) = (on_the_way.rate - self.rate, most * dt);
        if gain.size_squared() <= most * most {
            return *self = on_the_way;
        }
        let gain = gain * (most / gain.size_squared().square_root());
        *self = Self { value: self.value + (self.rate + gain * 0.5) * dt, rate: self.rate + gain };
    }

    /// Where it is after `seconds` on the cubic that arrives at `goal` after `span`.
    #[inline]
    pub fn toward(self, goal: Self, span: f32, seconds: f32) -> Self {
        let (share, mean) = (seconds / span, (goal.value - self.value) * (1.0 / span));
        let second = (mean * 3.0 - self.rate * 2.0 - goal.rate) * share;
        let third = (self.rate + goal.rate - mean * 2.0) * (share * share);
        Self {
            value: self.value + (self.rate + second + third) * seconds,
            rate: self.rate + second * 2.0 + third * 3.0,
        }
    }

    /// Jumps to a value that something else has decided, and takes its rate from the move since `before`.
    #[inline]
    pub fn set(&mut self, value: V, before: V, dt: f32) {
        self.value = value;
        if dt > 1e-4 {
            self.rate = (value - before) * (1.0 / dt);
        }
    }

    /// Scales it down, on its way to nothing.
    #[inline]
    pub fn fade(&mut self, share: f32) {
        *self = Self::still(self.value * share);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spring_follows_its_closed_form_at_any_frame_rate() {
        for rate in [30, 60, 240] {
            let mut channel = Channel::still(1.0_f32);
            (0..rate / 5).for_each(|_| channel.chase(0.0, 10.0, 1.0 / rate as f32));
            assert!((channel.value - 3.0 * (-2_f32).exp()).abs() < 5e-3, "{channel:?} at {rate}");
        }
    }

    #[test]
    fn steering_arrives_on_time_unless_that_is_too_sharp() {
        let goal = Channel { value: 0.3_f32, rate: -0.2 };
        let after = |most: f32| {
            let mut channel = Channel::default();
            (0..12).rev().for_each(|left| channel.steer(goal, 0.04 * left as f32, most, 0.04));
            channel
        };
        assert!((after(50.0).value - 0.3).abs() + (after(50.0).rate + 0.2).abs() < 1e-4);
        assert!((after(1.0).value - 0.5 * 0.48 * 0.48).abs() < 0.01);
    }
}
