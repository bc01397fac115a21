//! Exponential decay toward a goal.

use core::f64::consts::LN_2;

use nalgebra::ComplexField as Float;

use crate::{
    Delta, Real, Smooth,
    chase::{Chase, non_negative},
};

/// How fast a [`Decay`] closes its gap. A number that is negative or NaN counts as zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    per_second: f64,
}

impl Rate {
    /// The gap is `exp(-rate * seconds)` of what it was.
    pub fn per_second<T: Real>(rate: T) -> Self {
        Self { per_second: non_negative(rate).min(f64::MAX) }
    }

    /// The gap halves in this many seconds. Zero closes it at once.
    pub fn half_life<T: Real>(seconds: T) -> Self {
        Self::per_second(LN_2 / non_negative(seconds).abs())
    }

    /// What `lerp(current, goal, share)` does when it runs `fps` times a second. Use it to keep the
    /// feel of code that was tuned at one frame rate.
    pub fn per_frame<T: Real>(share: T, fps: T) -> Self {
        Self::per_second(-Float::ln_1p(-non_negative(share).min(1.0)) * non_negative(fps))
    }

    /// The rate, per second.
    pub fn get(self) -> f64 {
        self.per_second
    }

    /// The share of the gap that closes in `dt` seconds. For a goal that is still,
    /// `lerp(current, goal, rate.share(dt))` is the whole of a decay, with no state to keep.
    #[inline]
    pub fn share<T: Real>(self, dt: T) -> T {
        T::of(-Float::exp_m1(-self.exponent(non_negative(dt))))
    }

    #[inline]
    fn exponent(self, seconds: f64) -> f64 {
        // No rate for ever is NaN, which `max` makes zero.
        (self.per_second * seconds).max(0.0)
    }
}

/// Chases a goal, closing the same share of the gap in every second. It sets off at full speed; a
/// [`Spring`](crate::Spring) eases in.
///
/// The goal is taken to move steadily from one update to the next, so the lag behind a moving goal,
/// `speed / rate`, is the same at any frame rate. See the [crate's example](crate).
#[derive(Clone, Copy, Debug)]
pub struct Decay<V: Smooth> {
    chase: Chase<V>,
    rate: Rate,
    snap: f64,
    delay: f64,
    /// What is left of the delay.
    wait: f64,
}

impl<T: Real, V: Smooth<Scalar = T>> Decay<V> {
    /// Starts at `value`.
    pub fn new(value: V, rate: Rate) -> Self {
        Self { chase: Chase::new(value), rate, snap: 0.0, delay: 0.0, wait: 0.0 }
    }

    /// Lands exactly on the goal from within this distance, unless the goal moves fast enough to keep
    /// a larger lag. Without it, a decay never quite arrives.
    #[must_use]
    pub fn with_snap(self, distance: T) -> Self {
        Self { snap: non_negative(distance), ..self }
    }

    /// Waits this many seconds before it sets off: at first, after a [jump](Self::jump_goal), and
    /// each time that it has [arrived](Self::has_arrived) at a still goal.
    #[must_use]
    pub fn with_delay(self, seconds: T) -> Self {
        let delay = non_negative(seconds).min(f64::MAX);
        Self { delay, wait: delay, ..self }
    }

    /// Changes the rate from now on.
    pub fn set_rate(&mut self, rate: Rate) {
        self.rate = rate;
    }

    /// Goes on by `dt` seconds, at the end of which the goal is at `goal`, and returns the value.
    #[inline]
    pub fn update(&mut self, goal: V, dt: T) -> V {
        let (travel, dt) = (self.chase.follow(goal), non_negative(dt));
        let active = dt - self.wait;
        self.wait = (-active).max(0.0);
        if active <= 0.0 {
            return self.rest(travel);
        }
        // The value lags by the part of the goal's travel that came too late for it to follow.
        let exponent = self.rate.exponent(active);
        let closed = -Float::exp_m1(-exponent);
        let unfollowed = if exponent > 0.0 { closed / exponent } else { 1.0 };
        let late = (1.0 - closed - unfollowed) * (active / dt).min(1.0);
        self.chase.offset = self.chase.offset * T::of(1.0 - closed) + travel * T::of(late);
        let keeps_up = || travel.size().widen() <= self.snap * self.rate.exponent(dt);
        if self.chase.offset.size().widen() <= self.snap && keeps_up() {
            self.chase.offset = Delta::none();
        }
        self.rest(travel)
    }

    #[inline]
    fn rest(&mut self, travel: V::Delta) -> V {
        if self.delay > 0.0 && self.has_arrived() && travel.size() == T::zero() {
            self.wait = self.delay;
        }
        self.value()
    }

    /// Says that the goal has jumped here just now. Otherwise the next update would spread the jump
    /// over its step, which is half a frame later on average.
    pub fn jump_goal(&mut self, goal: V) {
        self.chase.follow(goal);
        self.wait = self.delay;
    }

    /// Starts again at `value`, as after a teleport.
    pub fn reset(&mut self, value: V) {
        (self.chase, self.wait) = (Chase::new(value), self.delay);
    }

    /// Where it is now.
    #[inline]
    pub fn value(&self) -> V {
        self.chase.value()
    }

    /// Whether it is exactly on its goal.
    pub fn has_arrived(&self) -> bool {
        self.chase.offset.size() == T::zero()
    }
}
