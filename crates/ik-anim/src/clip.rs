//! Keyed motion of a skeleton's joints.

use std::borrow::Cow;

use ik::{
    Error, Real, Transform,
    feet::{Gait, Planter},
    nalgebra::{Quaternion, UnitQuaternion, Vector3},
};
use ik_smooth::Track;

use crate::{Event, compress::Packed};

/// The range of a clip's frames in a second.
const LEAST_FPS: f64 = 20.0;
const MOST_FPS: f64 = 240.0;

/// Tracks for the parts of joints' local transforms and for the weights of morphs, and events.
///
/// ```
/// use ik::{Transform, nalgebra::Vector3};
/// use ik_anim::{Channel, Clip};
///
/// let rising = ik_smooth::Track::linear([(0.0, Vector3::zeros()), (2.0_f32, Vector3::y())])?;
/// let clip = Clip::new("rise", [(0, Channel::Translation(rising))]);
///
/// let mut pose = [Transform::identity()];
/// clip.sample(0.5, &mut pose);
/// assert_eq!(pose[0].translation.y, 0.25);
/// # Ok::<(), ik_smooth::TrackError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Clip<T: Real = f32> {
    name: String,
    duration: T,
    /// A compressed clip has this in place of the channels and the morphs.
    packed: Option<Packed>,
    channels: Vec<(usize, Channel<T>)>,
    morphs: Vec<(usize, Track<f32>)>,
    events: Vec<Event>,
}

/// One part of one joint's local transform, over time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Channel<T: Real = f32> {
    /// Its translation.
    Translation(Track<Vector3<T>>),
    /// Its rotation.
    Rotation(Track<UnitQuaternion<T>>),
    /// Its rotation as four numbers, normalised after sampling, as in glTF's cubic splines.
    RawRotation(Track<Quaternion<T>>),
    /// Its scale.
    Scale(Track<Vector3<T>>),
}

impl<T: Real> Channel<T> {
    /// Its keys' times, in order. There is at least one.
    pub fn times(&self) -> &[T] {
        match self {
            Self::Translation(track) | Self::Scale(track) => track.times(),
            Self::Rotation(track) => track.times(),
            Self::RawRotation(track) => track.times(),
        }
    }

    /// Writes its part of a local transform, as it is at `seconds`.
    pub fn sample(&self, seconds: T, local: &mut Transform<T>) {
        match self {
            Self::Translation(track) => local.translation = track.sample(seconds),
            Self::Rotation(track) => local.rotation = track.sample(seconds),
            Self::RawRotation(track) => {
                let rotation = UnitQuaternion::try_new(track.sample(seconds), T::of(1e-12));
                local.rotation = rotation.unwrap_or(local.rotation);
            }
            Self::Scale(track) => local.scale = track.sample(seconds),
        }
    }
}

impl<T: Real> Clip<T> {
    /// Each channel comes with its joint's index. The clip lasts from 0 to its last key.
    pub fn new(
        name: impl Into<String>,
        channels: impl IntoIterator<Item = (usize, Channel<T>)>,
    ) -> Self {
        let channels: Vec<_> = channels.into_iter().collect();
        let ends = channels.iter().flat_map(|(_, channel)| channel.times().last().copied());
        let duration = ends.fold(T::zero(), T::max);
        let (morphs, events) = Default::default();
        Self { name: name.into(), duration, packed: None, channels, morphs, events }
    }

    /// Adds tracks of weights, each with its [morph](crate::Morph)'s index. The clip lasts to their last key.
    /// One that was compressed no longer is.
    #[must_use]
    pub fn with_morphs(self, tracks: impl IntoIterator<Item = (usize, Track<f32>)>) -> Self {
        let mut clip = match &self.packed {
            Some(it) => Self { channels: it.channels(), morphs: it.morphs(), packed: None, ..self },
            None => self,
        };
        clip.morphs.extend(tracks);
        let end = clip.morphs.iter().map(|(_, track)| track.end()).fold(0.0, f32::max);
        // A key's time is rounded, and that should not make the clip longer.
        if end > clip.duration.widen() as f32 { clip.lasting(T::of(end.into())) } else { clip }
    }

    /// Adds events. One that lies outside the clip is moved to its nearest end, so give the clip its
    /// [length](Self::lasting) first.
    #[must_use]
    pub fn with_events(mut self, events: impl IntoIterator<Item = Event>) -> Self {
        let inside =
            |it: Event| Event::new(it.name(), it.seconds().max(0.0).min(self.duration.widen()));
        self.events.extend(events.into_iter().map(inside));
        self.events.sort_by(|a, b| a.seconds().total_cmp(&b.seconds()));
        self
    }

    /// Gives it another name.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    pub(crate) fn packed_as(&self, packed: Packed) -> Self {
        let empty = Self::new(&self.name, []).lasting(self.duration);
        Self { packed: Some(packed), events: self.events.clone(), ..empty }
    }

    /// Makes it last at least this many seconds.
    #[must_use]
    pub fn lasting(self, seconds: T) -> Self {
        Self { duration: self.duration.max(seconds), ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its length in seconds, from time 0.
    pub fn duration(&self) -> T {
        self.duration
    }

    /// Its channels, each with its joint's index. A compressed clip makes them anew, with a key in every frame.
    pub fn channels(&self) -> Cow<'_, [(usize, Channel<T>)]> {
        self.packed.as_ref().map_or(Cow::Borrowed(&self.channels), |it| it.channels().into())
    }

    /// Likewise the tracks of weights, each with its morph's index.
    pub fn morphs(&self) -> Cow<'_, [(usize, Track<f32>)]> {
        self.packed.as_ref().map_or(Cow::Borrowed(&self.morphs), |it| it.morphs().into())
    }

    /// Its events, in the order of their times.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// How many evenly timed frames it was made of, both ends included, as far as its closest keys tell. They
    /// are taken to be from 20 to 240 a second.
    pub fn frame_count(&self) -> usize {
        if let Some(packed) = &self.packed {
            return packed.steps + 1;
        }
        let densest = self.channels.iter().map(|(_, it)| it.times()).max_by_key(|it| it.len());
        let densest =
            densest.map(|times| times.iter().map(|time| time.widen()).collect::<Vec<_>>());
        let weights = self.morphs.iter().map(|(_, it)| it.times()).max_by_key(|it| it.len());
        let weights = weights.map(|times| times.iter().map(|&time| time.into()).collect());
        let times = densest.into_iter().chain(weights).max_by_key(Vec::len).unwrap_or_default();
        let mut gaps: Vec<_> =
            times.windows(2).map(|it| it[1] - it[0]).filter(|&it| it > 0.0).collect();
        gaps.sort_by(f64::total_cmp);
        // Take the mean of the gaps that are near the median, since late keys' times are coarsely rounded.
        let median = gaps.get(gaps.len() / 2).copied().unwrap_or(1.0 / 30.0);
        gaps.retain(|gap| (gap / median - 1.0).abs() < 0.25);
        let total: f64 = gaps.iter().sum();
        let fps = if gaps.is_empty() { 1.0 / median } else { gaps.len() as f64 / total };
        let fps = (fps * (LEAST_FPS / fps - 1e-3).ceil().max(1.0)).min(MOST_FPS);
        let duration = self.duration.widen();
        ((duration * fps).round() as usize).max((duration > 0.0).into()).saturating_add(1)
    }

    /// For a clip that loops: how many whole laps it has played after so many `seconds`, and the time
    /// to [`sample`](Self::sample). The clock is `f64`, since an `f32` stutters within an hour.
    pub fn wrap(&self, seconds: f64) -> (i64, T) {
        let duration = self.duration.widen();
        match duration > 0.0 {
            true => (seconds.div_euclid(duration) as i64, T::of(seconds.rem_euclid(duration))),
            false => (0, T::zero()),
        }
    }

    /// The time to sample it at, by a clock that runs on past its ends.
    pub(crate) fn time(&self, clock: f64, is_looping: bool) -> T {
        if is_looping { self.wrap(clock).1 } else { T::of(clock).clamp(T::zero(), self.duration) }
    }

    /// The events that a clock passes as it goes over a `span` of seconds, which may run on past the clip's ends.
    /// The span holds its earlier end, and not its later one.
    pub fn events_in(&self, span: [f64; 2], is_looping: bool) -> impl Iterator<Item = &Event> {
        crate::event::passed(&self.events, span, is_looping.then(|| self.duration.widen()))
    }

    /// Its footfalls, for a foot planter.
    ///
    /// # Errors
    /// As for [`Gait::new`].
    pub fn gait(&self, planter: &Planter<T>) -> Result<Gait, Error> {
        Gait::new(planter, self.duration, |seconds, pose| self.sample(seconds, pose))
    }

    /// Writes what the clip animates at `seconds` into `pose`, and leaves the rest, so start from
    /// the rest pose. Outside its keys, a channel holds the nearest. It does not allocate.
    pub fn sample(&self, seconds: T, pose: &mut [Transform<T>]) {
        for (joint, channel) in &self.channels {
            if let Some(local) = pose.get_mut(*joint) {
                channel.sample(seconds, local);
            }
        }
        self.packed.iter().for_each(|packed| packed.sample(seconds.widen(), pose));
    }

    /// The same for the weights of morphs, which start from their own [rest](crate::Morph::rest).
    pub fn sample_morphs(&self, seconds: T, weights: &mut [f32]) {
        for (morph, track) in &self.morphs {
            if let Some(weight) = weights.get_mut(*morph) {
                *weight = track.sample(seconds.widen() as f32);
            }
        }
        self.packed.iter().for_each(|packed| packed.sample_morphs(seconds.widen(), weights));
    }
}
