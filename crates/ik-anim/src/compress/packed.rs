//! A compressed clip's keys, and the curves through them.

use ik::{
    Real, Transform,
    nalgebra::{UnitQuaternion, Vector4},
};
use ik_smooth::{Track, cubic_in_time};

use super::rotation;
use crate::Channel;

/// The steps from frame to frame in one segment, so that a key's frame takes one byte.
pub(super) const STEPS: usize = u8::MAX as usize;

/// Any part's value. Those with fewer numbers leave the last at 0.
pub(super) type Value = Vector4<f32>;

/// Times and values.
type Keys = Vec<(f64, Value)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Translation,
    Scale,
    Rotation,
    Morph,
}

impl Part {
    pub fn read<T: Real>(self, local: &Transform<T>) -> Value {
        let value = match self {
            Self::Translation => local.translation.push(T::zero()),
            Self::Scale => local.scale.push(T::zero()),
            Self::Rotation | Self::Morph => local.rotation.coords,
        };
        value.map(|number| number.widen() as f32)
    }

    #[inline]
    pub fn write<T: Real>(self, value: Value, local: &mut Transform<T>) {
        let value = value.map(|number| T::of(number.into()));
        match self {
            Self::Translation => local.translation = value.xyz(),
            Self::Scale => local.scale = value.xyz(),
            Self::Rotation => local.rotation = UnitQuaternion::new_normalize(value.into()),
            Self::Morph => {}
        }
    }

    /// What is left of a value after it has been stored.
    pub fn rounded(self, value: Value) -> Value {
        if self == Self::Rotation { rotation::unpack(rotation::pack(value)) } else { value }
    }

    /// The curve at a `frame`, through keys at `frames`, of which there is at least one. Between keys in
    /// neighbouring frames it is straight, as the clip was, so that a cut does not overshoot.
    #[inline]
    pub fn curve(self, frames: &[u8], key: impl Fn(usize) -> Value, frame: f32) -> Value {
        let next = frames.partition_point(|&it| it <= frame as u8);
        if next == 0 || next == frames.len() {
            return key(next.saturating_sub(1));
        }
        let beside = |index: usize, near: &Value| {
            let value = key(index);
            let is_opposite = self == Self::Rotation && value.dot(near) < 0.0;
            (f32::from(frames[index]), if is_opposite { -value } else { value })
        };
        let from = (f32::from(frames[next - 1]), key(next - 1));
        let to = beside(next, &from.1);
        if to.0 - from.0 == 1.0 {
            return from.1.lerp(&to.1, frame - from.0);
        }
        let before = beside(next.saturating_sub(2), &from.1);
        cubic_in_time([before, from, to, beside((next + 1).min(frames.len() - 1), &to.1)], frame)
    }
}

#[derive(Clone, Copy, Debug)]
struct Curve {
    /// The joint, or the morph.
    target: u32,
    keys: u16,
    part: Part,
}

/// The curves of up to 256 frames, one after another. It shares its last frame with the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Segment {
    curves: Vec<Curve>,
    frames: Vec<u8>,
    rotations: Vec<[u16; 3]>,
    /// Three for a translation or a scale, and one for a morph.
    numbers: Vec<f32>,
}

impl Segment {
    /// Adds a curve through some `frames` of the `values`.
    pub fn push(&mut self, target: usize, part: Part, frames: &[u8], values: &[Value]) {
        self.curves.push(Curve { target: target as u32, keys: frames.len() as u16, part });
        self.frames.extend(frames);
        for value in frames.iter().map(|&frame| values[usize::from(frame)]) {
            match part {
                Part::Rotation => self.rotations.push(rotation::pack(value)),
                Part::Morph => self.numbers.push(value.x),
                Part::Translation | Part::Scale => self.numbers.extend(&value.xyz()),
            }
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.curves.shrink_to_fit();
        self.frames.shrink_to_fit();
        self.rotations.shrink_to_fit();
        self.numbers.shrink_to_fit();
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.curves)
            + size_of_val(&*self.frames)
            + size_of_val(&*self.rotations)
            + size_of_val(&*self.numbers)
    }

    /// Shows the value of each curve that is of a morph, or of each that is not.
    #[inline]
    fn sample(&self, frame: f32, wants_morphs: bool, mut each: impl FnMut(usize, Part, Value)) {
        let (mut all, mut rotations, mut numbers) =
            (&self.frames[..], &self.rotations[..], &self.numbers[..]);
        for &Curve { target, keys, part } in &self.curves {
            let (keys, is_wanted) = (usize::from(keys), (part == Part::Morph) == wants_morphs);
            let frames = all.split_off(..keys).unwrap_or_default();
            let value = match part {
                Part::Rotation => {
                    let own = rotations.split_off(..keys).unwrap_or_default();
                    is_wanted.then(|| part.curve(frames, |key| rotation::unpack(own[key]), frame))
                }
                Part::Morph => {
                    let own = numbers.split_off(..keys).unwrap_or_default();
                    is_wanted.then(|| part.curve(frames, |key| Value::x() * own[key], frame))
                }
                Part::Translation | Part::Scale => {
                    let own = numbers.split_off(..3 * keys).unwrap_or_default().as_chunks().0;
                    let value = |[x, y, z]: [f32; 3]| Value::new(x, y, z, 0.0);
                    is_wanted.then(|| part.curve(frames, |key| value(own[key]), frame))
                }
            };
            value.into_iter().for_each(|value| each(target as usize, part, value));
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Packed {
    pub(super) segments: Vec<Segment>,
    /// From frame to frame, in the whole clip.
    pub(crate) steps: usize,
    pub(super) duration: f64,
}

impl Packed {
    pub fn bytes(&self) -> usize {
        let segments: usize = self.segments.iter().map(Segment::bytes).sum();
        size_of::<Self>() + segments
    }

    fn at(&self, seconds: f64) -> (&Segment, f32) {
        let share = if seconds > 0.0 { (seconds / self.duration).min(1.0) } else { 0.0 };
        let frame = share * self.steps as f64;
        let segment = (frame as usize / STEPS).min(self.segments.len() - 1);
        (&self.segments[segment], (frame - (segment * STEPS) as f64) as f32)
    }

    pub fn sample<T: Real>(&self, seconds: f64, pose: &mut [Transform<T>]) {
        let (segment, frame) = self.at(seconds);
        segment.sample(frame, false, |joint, part, value| {
            pose.get_mut(joint).into_iter().for_each(|local| part.write(value, local));
        });
    }

    pub fn sample_morphs(&self, seconds: f64, weights: &mut [f32]) {
        let (segment, frame) = self.at(seconds);
        segment.sample(frame, true, |morph, _, value| {
            weights.get_mut(morph).into_iter().for_each(|weight| *weight = value.x);
        });
    }

    /// Each curve, with a value in every frame. Every segment has the same curves.
    fn expanded(&self, morphs: bool) -> Vec<(usize, Part, Keys)> {
        let mut curves = Vec::new();
        for step in 0..=self.steps {
            let seconds = self.duration * step as f64 / self.steps.max(1) as f64;
            let ((segment, frame), mut index) = (self.at(seconds), 0);
            segment.sample(frame, morphs, |target, part, value| {
                curves.extend((step == 0).then_some((target, part, Vec::new())));
                curves[index].2.push((seconds, value));
                index += 1;
            });
        }
        curves
    }

    pub fn channels<T: Real>(&self) -> Vec<(usize, Channel<T>)> {
        let channel = |(joint, part, keys): (usize, Part, Keys)| {
            let keys = keys.into_iter().map(|(at, it)| (T::of(at), it.map(|it| T::of(it.into()))));
            let vectors = || Track::linear(keys.clone().map(|(at, it)| (at, it.xyz()))).ok();
            let rotations =
                keys.clone().map(|(at, it)| (at, UnitQuaternion::new_normalize(it.into())));
            let channel = match part {
                Part::Translation => Channel::Translation(vectors()?),
                Part::Scale => Channel::Scale(vectors()?),
                _ => Channel::Rotation(Track::linear(rotations).ok()?),
            };
            Some((joint, channel))
        };
        self.expanded(false).into_iter().filter_map(channel).collect()
    }

    pub fn morphs(&self) -> Vec<(usize, Track<f32>)> {
        let track = |(morph, _, keys): (usize, Part, Keys)| {
            Some((morph, Track::linear(keys.into_iter().map(|(at, it)| (at as f32, it.x))).ok()?))
        };
        self.expanded(true).into_iter().filter_map(track).collect()
    }
}
