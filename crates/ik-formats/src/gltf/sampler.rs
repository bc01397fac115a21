//! From an animation's sampler to tracks.

use ik::{
    Real,
    nalgebra::{Quaternion, SVector, UnitQuaternion, Vector4},
};
use ik_anim::Channel;
use ik_smooth::{Smooth, Track};

use super::{
    accessor::Accessors,
    document::{Animation, Interpolation, Sampler, Whole, item},
};
use crate::read::MOST_MORPHS;

fn widen<T: Real>(number: f32) -> T {
    T::of(number.into())
}

/// One sampler, with its times read.
pub(super) struct Keys<'a, T> {
    accessors: &'a Accessors<'a>,
    sampler: &'a Sampler,
    times: Vec<T>,
}

impl<'a, T: Real> Keys<'a, T> {
    pub fn new(
        accessors: &'a Accessors<'a>,
        animation: &'a Animation,
        sampler: Whole,
    ) -> Result<Self, String> {
        let sampler = item(&animation.samplers, "samplers", sampler.0)?;
        let times =
            accessors.read(sampler.input.0)?.into_iter().map(|[time]| widen(time)).collect();
        Ok(Self { accessors, sampler, times })
    }

    /// The time of the last key.
    pub fn end(&self) -> T {
        self.times.last().copied().unwrap_or_default()
    }

    /// A track for each of the numbers that a key has, such as a mesh's weights or the parts of a colour.
    pub fn numbers(&self) -> Result<Vec<Track<f32>>, String> {
        let times = self.times.iter().map(|time| time.widen() as f32).collect();
        let narrow = Keys::<f32> { accessors: self.accessors, sampler: self.sampler, times };
        let numbers = self.accessors.read_flat(self.sampler.output.0)?;
        let (given, times) = (numbers.len(), self.times.len());
        let count = given / (times * self.values_in_a_key()).max(1);
        if !(1..=MOST_MORPHS).contains(&count) || count * times * self.values_in_a_key() != given {
            return Err(format!("{given} numbers do not fit {times} times"));
        }
        let track = |place: usize| {
            let own: Vec<_> = numbers.iter().skip(place).step_by(count).map(|&it| [it]).collect();
            narrow.track_of(&own, |value| Some(value.x), |velocity| velocity.x)
        };
        (0..count).map(track).collect()
    }

    /// A cubic spline has a tangent on each side of a value.
    fn values_in_a_key(&self) -> usize {
        if self.sampler.interpolation == Interpolation::CubicSpline { 3 } else { 1 }
    }

    /// Nothing for a path that is not part of a transform.
    pub fn channel(&self, path: &str) -> Result<Option<Channel<T>>, String> {
        let cubic = self.sampler.interpolation == Interpolation::CubicSpline;
        Ok(Some(match path {
            "translation" => Channel::Translation(self.track::<3, _>(Some, |velocity| velocity)?),
            "scale" => Channel::Scale(self.track::<3, _>(Some, |velocity| velocity)?),
            "rotation" if cubic => Channel::RawRotation(
                self.track(|value| Some(Quaternion::from(value)), |velocity| velocity)?,
            ),
            "rotation" => {
                let unit = |value: Vector4<T>| UnitQuaternion::try_new(value.into(), T::of(1e-6));
                Channel::Rotation(self.track(unit, |velocity| velocity.xyz())?)
            }
            _ => return Ok(None),
        }))
    }

    fn track<const N: usize, V: Smooth<Scalar = T>>(
        &self,
        value: impl Fn(SVector<T, N>) -> Option<V>,
        velocity: impl Fn(SVector<T, N>) -> V::Delta,
    ) -> Result<Track<V>, String> {
        self.track_of(&self.accessors.read::<N>(self.sampler.output.0)?, value, velocity)
    }

    fn track_of<const N: usize, V: Smooth<Scalar = T>>(
        &self,
        rows: &[[f32; N]],
        value: impl Fn(SVector<T, N>) -> Option<V>,
        velocity: impl Fn(SVector<T, N>) -> V::Delta,
    ) -> Result<Track<V>, String> {
        let (each, times) = (self.values_in_a_key(), self.times.len());
        if rows.len() != each * times {
            return Err(format!("{times} times need {} values, not {}", each * times, rows.len()));
        }
        let row = |index: usize| SVector::from(rows[index].map(widen::<T>));
        let value_of = |key: usize| {
            value(row(key * each + each / 2))
                .ok_or_else(|| format!("key {key} is a rotation of zero"))
        };
        let values: Vec<V> = (0..times).map(value_of).collect::<Result<_, _>>()?;
        let keys = self.times.iter().copied().zip(values);
        let track = match self.sampler.interpolation {
            Interpolation::Other => {
                return Err("its interpolation is not LINEAR, STEP or CUBICSPLINE".into());
            }
            Interpolation::Step => Track::step(keys),
            Interpolation::Linear => Track::linear(keys),
            Interpolation::CubicSpline => {
                Track::hermite(keys.enumerate().map(|(key, (time, value))| {
                    (time, velocity(row(3 * key)), value, velocity(row(3 * key + 2)))
                }))
            }
        };
        track.map_err(|error| error.to_string())
    }
}
