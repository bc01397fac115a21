//! Makes a clip from one pose after another.

use std::collections::BTreeMap;

use ik::{Real, Transform};
use ik_smooth::{Smooth, Track};

use crate::{Channel, Clip};

/// Collects poses at a steady rate. What does not change costs no memory.
///
/// ```
/// use ik::Transform;
///
/// let mut baker = ik_anim::Baker::new(&[Transform::<f32>::identity()], 10.0);
/// (0..3).for_each(|frame| baker.push(&[Transform::from_translation([frame as f32, 0.0, 0.0])]));
/// let clip = baker.finish("slide");
/// assert_eq!((clip.duration(), clip.channels().len()), (0.2, 1));
/// ```
#[derive(Clone, Debug)]
pub struct Baker<T: Real = f32> {
    rest: Vec<Transform<T>>,
    joints: Vec<Parts<T>>,
    morphs: BTreeMap<usize, Vec<f32>>,
    fps: f64,
    frames: usize,
    keys: usize,
}

#[derive(Clone, Debug, Default)]
struct Parts<T: Real> {
    translation: Vec<ik::nalgebra::Vector3<T>>,
    rotation: Vec<ik::nalgebra::UnitQuaternion<T>>,
    scale: Vec<ik::nalgebra::Vector3<T>>,
}

/// `values` has one for all the frames so far, or one for each. Gives how many it grew by.
fn record<V: Copy + PartialEq>(values: &mut Vec<V>, frames: usize, value: V) -> usize {
    let before = values.len();
    if values[..] != [value] {
        values.resize(frames, values.first().copied().unwrap_or(value));
        values.push(value);
    }
    values.len() - before
}

impl<T: Real> Baker<T> {
    /// `rest` is the pose that the clip will be sampled over. Frames are at `k / fps`.
    ///
    /// # Panics
    /// Unless `fps` is above 0.
    pub fn new(rest: &[Transform<T>], fps: f64) -> Self {
        assert!(fps > 0.0, "the frame rate should be above 0");
        Self {
            rest: rest.into(),
            joints: vec![Parts::default(); rest.len()],
            morphs: BTreeMap::new(),
            fps,
            frames: 0,
            keys: 0,
        }
    }

    /// Adds a frame. A joint that `pose` lacks is at rest in it.
    pub fn push(&mut self, pose: &[Transform<T>]) {
        for (joint, parts) in self.joints.iter_mut().enumerate() {
            let local = pose.get(joint).unwrap_or(&self.rest[joint]);
            self.keys += record(&mut parts.translation, self.frames, local.translation)
                + record(&mut parts.rotation, self.frames, local.rotation)
                + record(&mut parts.scale, self.frames, local.scale);
        }
        self.frames += 1;
    }

    /// Gives the frame that was pushed last these weights, each with its morph's index. A morph that is given
    /// in one frame should be in all.
    pub fn set_morphs(&mut self, weights: impl IntoIterator<Item = (usize, f32)>) {
        for (morph, weight) in weights {
            let values = self.morphs.entry(morph).or_default();
            values.truncate(self.frames.saturating_sub(1));
            self.keys += record(values, self.frames.saturating_sub(1), weight);
        }
    }

    /// How many values it holds, which is what its memory grows with.
    pub fn key_count(&self) -> usize {
        self.keys
    }

    /// A clip that starts at time 0, with linear keys. It has no channel for what stays at rest.
    pub fn finish(self, name: impl Into<String>) -> Clip<T> {
        let (fps, mut channels) = (self.fps, Vec::new());
        for (joint, (parts, rest)) in self.joints.into_iter().zip(self.rest).enumerate() {
            let own = [
                track(parts.translation, rest.translation, fps).map(Channel::Translation),
                track(parts.rotation, rest.rotation, fps).map(Channel::Rotation),
                track(parts.scale, rest.scale, fps).map(Channel::Scale),
            ];
            channels.extend(own.into_iter().flatten().map(|channel| (joint, channel)));
        }
        let morphs = self
            .morphs
            .into_iter()
            .filter_map(|(morph, it)| Some((morph, track(it, f32::NAN, fps)?)));
        let duration = T::of(self.frames.saturating_sub(1) as f64 / fps);
        Clip::new(name, channels).lasting(duration).with_morphs(morphs)
    }
}

fn track<T: Real, V: Smooth<Scalar = T> + PartialEq>(
    values: Vec<V>,
    rest: V,
    fps: f64,
) -> Option<Track<V>> {
    let time = |frame: usize| T::of((frame as f64 / fps).min(f32::MAX.into()));
    (values[..] != [rest]).then(|| Track::linear((0..).map(time).zip(values)).ok())?
}
