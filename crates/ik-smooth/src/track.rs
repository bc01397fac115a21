//! A value over time, from keys.

use alloc::vec::Vec;
use core::fmt;

use crate::{Easing, Real, Smooth, cubic_in_time, hermite, lerp};

/// Timed keys, and a way between them. Before the first and after the last, it holds their values.
#[derive(Clone, Debug)]
pub struct Track<V: Smooth> {
    times: Vec<V::Scalar>,
    values: Vec<V>,
    mode: Mode<V::Delta>,
}

#[derive(Clone, Debug)]
enum Mode<D> {
    Step,
    Eased(Easing),
    Cubic,
    /// Each key's velocity as it is reached, and as it is left.
    Hermite(Vec<[D; 2]>),
}

/// Why keys do not make a [`Track`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrackError {
    /// There are none.
    Empty,
    /// The key with this index has a time that is not finite, or is before the previous key's.
    OutOfOrder(usize),
}

impl<T: Real, V: Smooth<Scalar = T>> Track<V> {
    /// Holds each key's value until the next. Keys are `(seconds, value)`.
    ///
    /// # Errors
    /// If there are no keys, or their times go backward. Two keys at one time make a jump.
    pub fn step(keys: impl IntoIterator<Item = (T, V)>) -> Result<Self, TrackError> {
        Self::new(keys, Mode::Step)
    }

    /// Goes from key to key at even speed; rotations slerp.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn linear(keys: impl IntoIterator<Item = (T, V)>) -> Result<Self, TrackError> {
        Self::eased(keys, Easing::Linear)
    }

    /// Goes straight from key to key, paced by `easing` each time.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn eased(
        keys: impl IntoIterator<Item = (T, V)>,
        easing: Easing,
    ) -> Result<Self, TrackError> {
        Self::new(keys, Mode::Eased(easing))
    }

    /// Curves through the keys with no jump in velocity, by [`cubic_in_time`]. It can overshoot them.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn cubic(keys: impl IntoIterator<Item = (T, V)>) -> Result<Self, TrackError> {
        Self::new(keys, Mode::Cubic)
    }

    /// Follows cubics with given velocities. Keys are `(seconds, arriving, value, leaving)`, as in
    /// glTF's cubic splines.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn hermite(
        keys: impl IntoIterator<Item = (T, V::Delta, V, V::Delta)>,
    ) -> Result<Self, TrackError> {
        let split = |(time, arriving, value, leaving)| ((time, value), [arriving, leaving]);
        let (keys, velocities): (Vec<_>, _) = keys.into_iter().map(split).unzip();
        Self::new(keys, Mode::Hermite(velocities))
    }

    fn new(
        keys: impl IntoIterator<Item = (T, V)>,
        mode: Mode<V::Delta>,
    ) -> Result<Self, TrackError> {
        let (times, values): (Vec<T>, _) = keys.into_iter().unzip();
        let misplaced =
            |&key: &usize| !times[key].is_finite() || key > 0 && times[key] < times[key - 1];
        match (0..times.len()).find(misplaced) {
            Some(key) => Err(TrackError::OutOfOrder(key)),
            None if times.is_empty() => Err(TrackError::Empty),
            None => Ok(Self { times, values, mode }),
        }
    }

    /// The keys' times, in order. There is at least one.
    pub fn times(&self) -> &[T] {
        &self.times
    }

    /// The time of the last key.
    pub fn end(&self) -> T {
        self.times[self.times.len() - 1]
    }

    /// The value at `seconds`, in time logarithmic in the keys. NaN gives the first key's.
    pub fn sample(&self, seconds: T) -> V {
        self.sample_up_to(self.times.partition_point(|&time| time <= seconds), seconds)
    }

    /// The value that it has just before `seconds`. That is the [`sample`](Self::sample) there, unless it jumps.
    pub fn sample_before(&self, seconds: T) -> V {
        match self.times.partition_point(|&time| time < seconds) {
            next if self.times.get(next) == Some(&seconds) && !matches!(self.mode, Mode::Step) => {
                self.values[next]
            }
            next => self.sample_up_to(next, seconds),
        }
    }

    /// The times after `from`, and up to `to`, at which it jumps to another value: those of stepped keys, and those
    /// that two keys share.
    pub fn jumps(&self, from: T, to: T) -> impl Iterator<Item = T>
    where
        V: PartialEq,
    {
        let first = self.times.partition_point(|&time| time <= from).max(1);
        let keys = (first..self.times.len()).take_while(move |&key| self.times[key] <= to);
        let jumps = |&key: &usize| {
            (matches!(self.mode, Mode::Step) || self.times[key] == self.times[key - 1])
                && self.values[key] != self.values[key - 1]
        };
        keys.filter(jumps).map(|key| self.times[key])
    }

    /// `next` is the first key that has not been passed.
    #[inline]
    fn sample_up_to(&self, next: usize, seconds: T) -> V {
        if next == 0 || next == self.times.len() {
            return self.values[next.saturating_sub(1)];
        }
        let (from, to) = (self.values[next - 1], self.values[next]);
        let span = self.times[next] - self.times[next - 1];
        let share = (seconds - self.times[next - 1]) / span;
        match &self.mode {
            Mode::Step => from,
            Mode::Eased(easing) => lerp(from, to, easing.apply(share)),
            Mode::Cubic => {
                let around =
                    [next.saturating_sub(2), next - 1, next, (next + 1).min(self.times.len() - 1)];
                cubic_in_time(around.map(|key| (self.times[key], self.values[key])), seconds)
            }
            Mode::Hermite(velocities) => {
                hermite(from, velocities[next - 1][1] * span, to, velocities[next][0] * span, share)
            }
        }
    }
}

impl fmt::Display for TrackError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => write!(f, "there are no keys"),
            Self::OutOfOrder(key) => {
                write!(f, "the time of key {key}, counting from 0, is not finite or goes backward")
            }
        }
    }
}

impl core::error::Error for TrackError {}
