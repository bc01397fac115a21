//! From one value to another in a set time.

use crate::{Easing, Real, Smooth, chase::non_negative, lerp};

/// Goes from one value to another in a set time, and stays there.
///
/// ```
/// use ik_smooth::{Easing, Tween};
///
/// let mut door = Tween::new(0.0_f32, 90.0, 2.0, Easing::QuadOut);
/// assert_eq!(door.update(1.0), 67.5);
/// assert_eq!(door.update(5.0), 90.0);
/// assert!(door.is_done());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Tween<V: Smooth> {
    from: V,
    to: V,
    easing: Easing,
    duration: f64,
    /// In `f64`, so that many small steps add up truly.
    elapsed: f64,
}

impl<T: Real, V: Smooth<Scalar = T>> Tween<V> {
    /// With no time to take, it is done at once.
    pub fn new(from: V, to: V, seconds: T, easing: Easing) -> Self {
        Self { from, to, easing, duration: non_negative(seconds).min(f64::MAX), elapsed: 0.0 }
    }

    /// Goes on by `dt` seconds, and returns the value.
    pub fn update(&mut self, dt: T) -> V {
        self.elapsed = (self.elapsed + non_negative(dt)).min(self.duration);
        self.value()
    }

    /// Where it is now.
    pub fn value(&self) -> V {
        self.at(self.elapsed)
    }

    /// Where it is at any time from its start. Before and after, it holds its ends.
    pub fn sample(&self, seconds: T) -> V {
        self.at(non_negative(seconds))
    }

    /// Whether its time is up.
    pub fn is_done(&self) -> bool {
        self.elapsed >= self.duration
    }

    fn at(&self, seconds: f64) -> V {
        let share = if seconds < self.duration { seconds / self.duration } else { 1.0 };
        lerp(self.from, self.to, T::of(self.easing.apply(share)))
    }
}
