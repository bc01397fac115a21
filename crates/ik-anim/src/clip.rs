//! Keyed motion of a skeleton's joints.

use ik::{
    Error, Real, Transform,
    feet::{Gait, Planter},
    nalgebra::{Quaternion, UnitQuaternion, Vector3},
};
use ik_smooth::Track;

/// Tracks for the parts of joints' local transforms.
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
    channels: Vec<(usize, Channel<T>)>,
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
        let duration = channels
            .iter()
            .flat_map(|(_, channel)| channel.times().last().copied())
            .fold(T::zero(), T::max);
        Self { name: name.into(), duration, channels }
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

    /// In seconds, from time 0.
    pub fn duration(&self) -> T {
        self.duration
    }

    /// Each with its joint's index.
    pub fn channels(&self) -> &[(usize, Channel<T>)] {
        &self.channels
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
    }
}
