//! From a clip to an animation.

use std::collections::HashMap;

use ik::{
    Real, Transform,
    nalgebra::{Vector3, Vector4},
};
use ik_anim::{Channel, Clip};
use ik_smooth::{Smooth, Track};
use serde::Serialize;
use serde_json::{Value, json, value::RawValue};

use super::{Component, Glb, json::text, place_node};
use crate::{gltf::events, names};

/// An animation in the making.
#[derive(Default, Serialize)]
pub(super) struct Animation {
    name: String,
    channels: Vec<Box<RawValue>>,
    samplers: Vec<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extras: Option<events::Extras>,
    #[serde(skip)]
    pub duration: f32,
    /// The last channel's times and their accessor, which the next may share.
    #[serde(skip)]
    last_times: Option<(Vec<f32>, usize)>,
}

/// A channel's keys.
#[derive(Default)]
pub(super) struct Keys {
    times: Vec<f32>,
    /// Those of one key after another.
    numbers: Vec<f32>,
    is_stepped: bool,
}

/// How a channel's numbers are stored.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    /// How many make an element of the accessor.
    pub width: usize,
    /// Whether each is true or false, as a node's visibility is.
    pub is_flag: bool,
}

impl Keys {
    /// From time 0 to `duration`. `jumps` are among the `times`, and `sample` adds the numbers at a time or, if it is
    /// told so, just before it.
    fn new<T: Real>(
        times: impl Iterator<Item = T>,
        mut jumps: Vec<T>,
        duration: f32,
        mut sample: impl FnMut(T, bool, &mut Vec<f32>),
    ) -> Self {
        let order = |a: &T, b: &T| a.widen().total_cmp(&b.widen());
        let ends = [T::zero(), T::of(duration.into())];
        let mut all: Vec<T> = times.filter(|&time| time > T::zero()).chain(ends).collect();
        all.sort_by(order);
        all.dedup();
        jumps.sort_by(order);
        let mut keys = Self { is_stepped: !jumps.is_empty(), ..Self::default() };
        // The indices of the keys that are only there to hold a value until it jumps.
        let mut holds = Vec::new();
        for time in all {
            let (narrow, has_jump) =
                (time.widen() as f32, jumps.binary_search_by(|it| order(it, &time)).is_ok());
            // A later time that rounds to the same takes the key over.
            if keys.times.last() == Some(&narrow) {
                keys.numbers.truncate(keys.numbers.len() - keys.width());
                keys.times.pop();
            }
            // glTF's times must rise, so the value before a jump goes at the last time before it that there is.
            if has_jump && keys.times.last().is_some_and(|&last| last < narrow.next_down()) {
                holds.push(keys.times.len());
                keys.times.push(narrow.next_down());
                sample(time, true, &mut keys.numbers);
            }
            keys.times.push(narrow);
            sample(time, false, &mut keys.numbers);
        }
        keys.step_if_possible(&holds);
        keys
    }

    fn width(&self) -> usize {
        self.numbers.len() / self.times.len()
    }

    /// If it changes only by jumps, it needs no keys that hold.
    fn step_if_possible(&mut self, holds: &[usize]) {
        let width = self.width();
        let row = |key: usize| &self.numbers[key * width..][..width];
        let is_hold = |key: usize| holds.binary_search(&key).is_ok();
        self.is_stepped &=
            (1..self.times.len()).all(|key| is_hold(key - 1) || row(key - 1) == row(key));
        if self.is_stepped {
            let kept = || (0..self.times.len()).filter(|&key| !is_hold(key));
            self.numbers = kept().flat_map(row).copied().collect();
            self.times = kept().map(|key| self.times[key]).collect();
        }
    }

    /// `write` adds the numbers of one value.
    fn of_track<T: Real, V: Smooth<Scalar = T> + PartialEq>(
        track: &Track<V>,
        duration: f32,
        write: impl Fn(V, &mut Vec<f32>),
    ) -> Self {
        let jumps = track.jumps(T::zero(), T::of(f64::INFINITY)).collect();
        Self::new(track.times().iter().copied(), jumps, duration, |time, is_before, numbers| {
            write(if is_before { track.sample_before(time) } else { track.sample(time) }, numbers)
        })
    }

    fn of_channel<T: Real>(
        channel: &Channel<T>,
        rest: Transform,
        duration: f32,
        metres_per_unit: f32,
    ) -> Self {
        let narrow = |it: &T| it.widen() as f32;
        // Each on the same side as the last, for players that do not take the short way.
        let rotation = |coords: Vector4<T>, numbers: &mut Vec<f32>| {
            let last = numbers.last_chunk().map_or(Vector4::w(), |&it: &[f32; 4]| it.into());
            let unit =
                coords.map(|it| narrow(&it)).try_normalize(0.0).unwrap_or(rest.rotation.coords);
            numbers.extend(&(unit * 1_f32.copysign(unit.dot(&last))));
        };
        let vector = |factor: f32| {
            move |vector: Vector3<T>, numbers: &mut Vec<f32>| {
                numbers.extend(vector.iter().map(|it| narrow(it) * factor))
            }
        };
        match channel {
            Channel::Translation(track) => Self::of_track(track, duration, vector(metres_per_unit)),
            Channel::Scale(track) => Self::of_track(track, duration, vector(1.0)),
            Channel::Rotation(track) => {
                Self::of_track(track, duration, |it, to| rotation(it.coords, to))
            }
            _ => {
                Self::new(channel.times().iter().copied(), vec![], duration, |time, _, numbers| {
                    let mut local = rest.cast();
                    channel.sample(time, &mut local);
                    rotation(local.rotation.coords, numbers);
                })
            }
        }
    }

    /// For numbers that make one channel, each with its index among `tracks` and its value where it has none there.
    /// `None` if none has a track.
    pub fn of_numbers(
        numbers: &[(usize, f32)],
        tracks: &HashMap<usize, &Track<f32>>,
        duration: f32,
    ) -> Option<Self> {
        let own = || numbers.iter().filter_map(|(number, _)| tracks.get(number));
        own().next()?;
        let mut times: Vec<f32> = Vec::new();
        // Most have the same times.
        for track in own() {
            if !times.ends_with(track.times()) {
                times.extend(track.times());
            }
        }
        let jumps = own().flat_map(|track| track.jumps(0.0, f32::INFINITY)).collect();
        Some(Self::new(times.into_iter(), jumps, duration, |time, is_before, row| {
            let sample = |track: &&Track<f32>| {
                if is_before { track.sample_before(time) } else { track.sample(time) }
            };
            let value = |&(number, rest): &(usize, f32)| tracks.get(&number).map_or(rest, sample);
            row.extend(numbers.iter().map(value));
        }))
    }
}

impl Glb {
    /// Adds a clip, after any others. Its joints and morphs are those that [`Rig::open`](crate::Rig::open) gives
    /// for the file. Each key is written, and the way from one to the next is made linear, but for jumps, which stay
    /// jumps. A name that is taken gets a number, and the one that it ends up with is returned.
    pub fn add_clip<T: Real>(&mut self, clip: &Clip<T>) -> String {
        self.add_clip_with_props(clip, &Clip::new("", []))
    }

    /// The same, with a clip for its [`props`](Self::props) in the same animation.
    pub fn add_clip_with_props<T: Real>(&mut self, clip: &Clip<T>, props: &Clip) -> String {
        let others = self.clip_names.iter().map(Option::as_deref);
        let mut names = names::unique(others.chain([Some(clip.name())]).enumerate(), "clip");
        let name = names.pop().unwrap_or_default();
        self.clip_names.push(Some(name.clone()));
        let (duration, extras) = (clip.duration().widen() as f32, events::write(clip.events()));
        let mut animation =
            Animation { name: name.clone(), duration, extras, ..Animation::default() };

        for (joint, channel) in clip.channels().iter() {
            self.add_node_channel(&mut animation, self.joints.get(*joint).copied(), channel);
        }
        self.add_morph_channels(&mut animation, clip);
        self.add_prop_channels(&mut animation, props);
        // An animation needs a channel, and lasts only as long as its longest.
        if animation.channels.is_empty()
            && let Some(&(node, rest)) = self.joints.first()
            && let Ok(still) = Track::step([(0.0, rest.rotation)])
        {
            self.add_node_channel(&mut animation, Some((node, rest)), &Channel::Rotation(still));
        }
        self.json.push("animations", animation);
        name
    }

    /// `place` is the node, with its rest transform.
    pub(super) fn add_node_channel<T: Real>(
        &mut self,
        animation: &mut Animation,
        place: Option<(usize, Transform)>,
        channel: &Channel<T>,
    ) {
        let Some((node, rest)) = place else { return };
        if self.nodes_with_matrices.remove(&node) {
            self.json.edit("nodes", node, |node| {
                node.remove("matrix");
                place_node(node, &rest);
            });
        }
        let (path, width) = match channel {
            Channel::Translation(_) => ("translation", 3),
            Channel::Scale(_) => ("scale", 3),
            _ => ("rotation", 4),
        };
        let keys = Keys::of_channel(channel, rest, animation.duration, self.metres_per_unit);
        let layout = Layout { width, is_flag: false };
        self.add_channel(animation, json!({"node": node, "path": path}), keys, layout);
    }

    pub(super) fn add_channel(
        &mut self,
        animation: &mut Animation,
        target: Value,
        keys: Keys,
        layout: Layout,
    ) {
        let Keys { times, numbers, is_stepped } = keys;
        let output = if layout.is_flag {
            let flags: Vec<u8> = numbers.iter().map(|&it| it as u8).collect();
            self.flat_accessor(Component::U8, &flags, layout.width)
        } else {
            self.flat_accessor(Component::F32, &numbers, layout.width)
        };
        let output = self.json.push("accessors", output);
        let input = match animation.last_times.take() {
            Some((last, input)) if last == times => input,
            _ => self.bounded_accessor::<1>(times.as_chunks().0),
        };
        animation.last_times = Some((times, input));
        let interpolation = if is_stepped || layout.is_flag { "STEP" } else { "LINEAR" };
        let channel = json!({"sampler": animation.samplers.len(), "target": target});
        let sampler = json!({"input": input, "output": output, "interpolation": interpolation});
        animation.channels.push(text(channel));
        animation.samplers.push(text(sampler));
    }
}
