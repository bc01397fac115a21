//! From animations to clips.

use gltf::json::{
    animation::{Interpolation, Sampler},
    validation::Checked,
};
use ik::{
    Real,
    nalgebra::{Quaternion, SVector, UnitQuaternion, Vector4},
};
use ik_anim::{Channel, Clip};
use ik_smooth::{Smooth, Track};

use super::{
    accessor::Accessors,
    buffers::Buffers,
    document::{self, Document, item},
    morphs::{self, Morphs},
};
use crate::names;

pub(super) fn are_compressed(document: &Document) -> bool {
    let mut samplers = document.animations.iter().flat_map(|animation| &animation.samplers);
    samplers.any(|sampler| {
        [sampler.input, sampler.output].iter().any(|it| document.lacks_decoder(it.value()))
    })
}

pub(super) fn read<T: Real>(
    document: &Document,
    buffers: &Buffers<'_>,
    (joint_of_node, morphs): (&[Option<usize>], &Morphs),
    warnings: &mut Vec<String>,
) -> Result<Vec<Clip<T>>, String> {
    let accessors = Accessors::new(document, buffers);
    let animations = document.animations.iter().enumerate();
    let names =
        names::unique(animations.clone().map(|(index, it)| (index, it.name.as_deref())), "clip");
    let mut warning = None;
    let clip = |((index, animation), name): ((usize, &document::Animation), String)| {
        let (mut channels, mut weights, mut duration) = (Vec::new(), Vec::new(), T::zero());
        for (number, channel) in animation.channels.iter().enumerate() {
            let mut read = || -> Result<(), String> {
                let sampler = item(&animation.samplers, "samplers", channel.sampler)?;
                let times: Vec<T> = accessors
                    .read(sampler.input.value())?
                    .into_iter()
                    .map(|[t]| widen(t))
                    .collect();
                // Nodes outside the skeleton count toward the duration too.
                duration = times.last().map_or(duration, |&end| duration.max(end));
                let own = channel.target.node.and_then(|node| morphs.of_node.get(&node));
                if let Some(own) = own.filter(|_| channel.target.path == "weights") {
                    let times = times.iter().map(|time| time.widen() as f32).collect();
                    match (Keys { accessors: &accessors, sampler, times }).weights(own.len()) {
                        Ok(tracks) => weights.extend(own.clone().zip(tracks)),
                        Err(why) => {
                            _ = warning.get_or_insert(format!(
                                "animations[{index}].channels[{number}]: {why}"
                            ))
                        }
                    }
                } else if let Some(node) = channel.target.node
                    && let Some(joint) = *item(joint_of_node, "nodes", node)?
                {
                    let keys = Keys { accessors: &accessors, sampler, times };
                    channels.extend(
                        keys.channel(&channel.target.path)?.map(|channel| (joint, channel)),
                    );
                }
                Ok(())
            };
            read().map_err(|why| format!("animations[{index}].channels[{number}]: {why}"))?;
        }
        Ok(Clip::new(name, channels).lasting(duration).with_morphs(weights))
    };
    let clips = animations.zip(names).map(clip).collect();
    warnings.extend(warning.map(|why| morphs::left_out(&why)));
    clips
}

fn widen<T: Real>(number: f32) -> T {
    T::of(number.into())
}

/// One sampler, with its times read.
struct Keys<'a, T> {
    accessors: &'a Accessors<'a>,
    sampler: &'a Sampler,
    times: Vec<T>,
}

impl Keys<'_, f32> {
    /// A track for each of so many morphs, whose numbers take turns.
    fn weights(&self, count: usize) -> Result<Vec<Track<f32>>, String> {
        let rows = self.accessors.read::<1>(self.sampler.output.value())?;
        if !rows.len().is_multiple_of(count) {
            return Err(format!("{} weights are not {count} for each key", rows.len()));
        }
        let track = |morph: usize| {
            let own: Vec<_> = rows.iter().copied().skip(morph).step_by(count).collect();
            self.track_of(&own, |value| Some(value.x), |velocity| velocity.x)
        };
        (0..count).map(track).collect()
    }
}

impl<T: Real> Keys<'_, T> {
    /// Nothing for a path that is not part of a transform.
    fn channel(&self, path: &str) -> Result<Option<Channel<T>>, String> {
        let cubic = self.sampler.interpolation == Checked::Valid(Interpolation::CubicSpline);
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
        self.track_of(&self.accessors.read::<N>(self.sampler.output.value())?, value, velocity)
    }

    fn track_of<const N: usize, V: Smooth<Scalar = T>>(
        &self,
        rows: &[[f32; N]],
        value: impl Fn(SVector<T, N>) -> Option<V>,
        velocity: impl Fn(SVector<T, N>) -> V::Delta,
    ) -> Result<Track<V>, String> {
        let Checked::Valid(interpolation) = self.sampler.interpolation else {
            return Err("its interpolation is not LINEAR, STEP or CUBICSPLINE".into());
        };
        let each = if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        if rows.len() != each * self.times.len() {
            return Err(format!(
                "{} times need {} values, not {}",
                self.times.len(),
                each * self.times.len(),
                rows.len()
            ));
        }
        let row = |index: usize| SVector::from(rows[index].map(widen::<T>));
        let values = (0..self.times.len()).map(|key| value(row(key * each + each / 2)).ok_or(key));
        let values: Vec<V> = values
            .collect::<Result<_, _>>()
            .map_err(|key| format!("key {key} is a rotation of zero"))?;
        let keys = self.times.iter().copied().zip(values);
        let track = match interpolation {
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
