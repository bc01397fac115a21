//! Makes a clip from one pose after another.

use std::collections::BTreeMap;

use ik::{
    Real, Transform,
    nalgebra::{UnitQuaternion, Vector3},
};
use ik_smooth::{Smooth, Track};

use crate::{Channel, Clip, Event};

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
    morphs: BTreeMap<usize, Keys<f32>>,
    events: Vec<Event>,
    fps: f64,
    frames: usize,
    keys: usize,
}

#[derive(Clone, Debug, Default)]
struct Parts<T: Real> {
    translation: Keys<Vector3<T>>,
    rotation: Keys<UnitQuaternion<T>>,
    scale: Keys<Vector3<T>>,
}

#[derive(Clone, Debug, Default)]
struct Keys<V> {
    /// There is one value if all the frames so far are alike, or else one for each frame.
    values: Vec<V>,
    /// The steps in the values, in order. There is at most one between two frames.
    jumps: Vec<Jump<V>>,
}

#[derive(Clone, Copy, Debug)]
struct Jump<V> {
    /// The frame after the jump, and where between the frame before and that one the jump is, as a share.
    frame: usize,
    share: f64,
    /// The values on its two sides.
    sides: [V; 2],
}

/// The stretch of a clip that was played from one frame to the next.
struct Played {
    /// The clip's times in the two frames.
    times: [f64; 2],
    /// If a loop started again, how far from the one frame to the other that was.
    seam: Option<f64>,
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
            events: Vec::new(),
            fps,
            frames: 0,
            keys: 0,
        }
    }

    /// Adds a frame. A joint that `pose` lacks is at rest in it.
    pub fn push(&mut self, pose: &[Transform<T>]) {
        for (joint, parts) in self.joints.iter_mut().enumerate() {
            let local = pose.get(joint).unwrap_or(&self.rest[joint]);
            self.keys += parts.translation.record(self.frames, local.translation)
                + parts.rotation.record(self.frames, local.rotation)
                + parts.scale.record(self.frames, local.scale);
        }
        self.frames += 1;
    }

    /// Gives the frame that was pushed last these weights, each with its morph's index. A morph that is given
    /// in one frame should be in all that follow.
    pub fn set_morphs(&mut self, weights: impl IntoIterator<Item = (usize, f32)>) {
        let earlier = self.frames.saturating_sub(1);
        for (morph, weight) in weights {
            let keys = self.morphs.entry(morph).or_default();
            keys.values.truncate(earlier);
            self.keys += keys.record(earlier, weight);
        }
    }

    /// Says that the last two frames were made from `clip`, as its clock went over a `span` of seconds. Whatever
    /// jumps in that span, as stepped keys do, then jumps at the same moment in the result, and does not glide from
    /// the one frame to the other.
    pub fn keep_steps(&mut self, clip: &Clip<T>, span: [f64; 2], is_looping: bool) {
        let laps = span.map(|seconds| if is_looping { clip.wrap(seconds).0 } else { 0 });
        let seam = laps[0].max(laps[1]) as f64 * clip.duration().widen();
        let played = Played {
            times: span.map(|seconds| clip.time(seconds, is_looping).widen()),
            seam: (laps[0] != laps[1]).then(|| (seam - span[0]) / (span[1] - span[0])),
        };
        for (joint, channel) in clip.channels().iter() {
            let Some(parts) = self.joints.get_mut(*joint) else { continue };
            self.keys += match channel {
                Channel::Translation(track) => parts.translation.keep_step(track, &played),
                Channel::Rotation(track) => parts.rotation.keep_step(track, &played),
                Channel::Scale(track) => parts.scale.keep_step(track, &played),
                Channel::RawRotation(_) => 0,
            };
        }
        for (morph, track) in clip.morphs().iter() {
            self.keys +=
                self.morphs.get_mut(morph).map_or(0, |keys| keys.keep_step(track, &played));
        }
    }

    /// Adds an event of `clip`, which was [passed](Clip::events_in) as its clock went over this `span` of seconds from
    /// the last frame but one to the last.
    pub fn keep_event(&mut self, event: &Event, clip: &Clip<T>, [from, to]: [f64; 2]) {
        let (earlier, lap) = (from.min(to), clip.duration().widen());
        let laps = if lap > 0.0 { ((earlier - event.seconds()) / lap).ceil() } else { 0.0 };
        let share = ((event.seconds() + laps * lap - from) / (to - from)).clamp(0.0, 1.0);
        let frame = self.frames as f64 - 2.0 + share;
        self.events.push(Event::new(event.name(), frame.max(0.0) / self.fps));
        self.keys += 1;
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
                parts.translation.into_track(rest.translation, fps).map(Channel::Translation),
                parts.rotation.into_track(rest.rotation, fps).map(Channel::Rotation),
                parts.scale.into_track(rest.scale, fps).map(Channel::Scale),
            ];
            channels.extend(own.into_iter().flatten().map(|channel| (joint, channel)));
        }
        let track = |(morph, keys): (_, Keys<f32>)| Some((morph, keys.into_track(f32::NAN, fps)?));
        let morphs = self.morphs.into_iter().filter_map(track);
        let duration = T::of(self.frames.saturating_sub(1) as f64 / fps);
        Clip::new(name, channels).lasting(duration).with_morphs(morphs).with_events(self.events)
    }
}

impl<T: Real, V: Smooth<Scalar = T> + PartialEq> Keys<V> {
    /// Adds the value of the frame after so many `frames`. Gives how many keys it grew by.
    fn record(&mut self, frames: usize, value: V) -> usize {
        let (values, before) = (self.values.len(), self.values.first().copied());
        if (values, before) != (1, Some(value)) {
            self.values.resize(frames, before.unwrap_or(value));
            self.values.push(value);
        }
        self.values.len() - values
    }

    /// Makes the last two values jump if `source` did between them. Gives how many keys it grew by.
    fn keep_step(&mut self, source: &Track<V>, played: &Played) -> usize {
        let (&[.., before, after], [from, to]) = (&self.values[..], played.times.map(T::of)) else {
            return 0;
        };
        let frame = self.values.len() - 1;
        if before == after || self.jumps.last().is_some_and(|it| it.frame == frame) {
            return 0;
        }
        let jump = match played.seam {
            Some(share) => {
                let has_jumps = source.jumps(T::zero(), source.end()).next().is_some();
                has_jumps.then_some(Jump { frame, share, sides: [before, after] })
            }
            None => source.jumps(from.min(to), from.max(to)).last().map(|time| {
                let mut sides = [source.sample_before(time), source.sample(time)];
                if to < from {
                    sides.reverse();
                }
                // On each side of the jump, the result moves as the source does.
                let carried = |value: V, from: V, to: V| {
                    if from == to { value } else { value.moved_by(from.delta_to(to)) }
                };
                let sides = [
                    carried(before, source.sample(from), sides[0]),
                    carried(after, source.sample(to), sides[1]),
                ];
                Jump { frame, share: ((time - from) / (to - from)).widen(), sides }
            }),
        };
        self.jumps.extend(jump);
        2 * usize::from(jump.is_some())
    }

    /// The keys as a track, or `None` if they stay at `rest`.
    fn into_track(self, rest: V, fps: f64) -> Option<Track<V>> {
        let time = |frame: f64| T::of((frame / fps).min(f32::MAX.into()));
        let mut keys = Vec::with_capacity(self.values.len() + 2 * self.jumps.len());
        let mut jumps = self.jumps.iter().peekable();
        for (frame, &value) in self.values.iter().enumerate() {
            let (last, now) = (time(frame as f64 - 1.0), time(frame as f64));
            if let Some(jump) = jumps.next_if(|jump| jump.frame == frame) {
                // At the earlier frame's very time, it would take that frame's value away.
                let at =
                    Some(time(frame as f64 - 1.0 + jump.share)).filter(|&at| at > last && at < now);
                keys.extend(jump.sides.map(|side| (at.unwrap_or(now), side)));
            }
            keys.push((now, value));
        }
        (self.values[..] != [rest]).then(|| Track::linear(keys).ok())?
    }
}
