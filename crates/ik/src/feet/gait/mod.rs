//! What a planter knows of one clip: when each foot is down, and the path that it takes.
//!
//! The clip is sampled and extended past both ends (`track`), its contacts are found (`contacts`),
//! and each foot's own sliding is measured, so that it can be taken out (`path`). Positions are in clip space: upright
//! space with the clip's travel included.

mod contacts;
mod path;
pub(crate) mod samples;
mod track;

use alloc::vec::Vec;

use nalgebra::Vector3;
pub(super) use path::{FootPath, FootSample};
use track::Tracks;

use super::{
    Planter,
    geometry::{Rotation, Vector},
    legs::Legs,
    space::Upright,
};
use crate::{Error, Pose, Real, rig::tap::Origin};

const MOST_SECONDS: f64 = 3600.0;

/// A clip's footfalls, which let a [`Planter`] look ahead. Find it once for each clip, and share it
/// among all characters of the skeleton.
///
/// The clip may walk in place or have root motion, and should have been made on level ground at
/// height 0. It may also stand, run, turn or strafe.
#[derive(Clone, Debug)]
pub struct Gait {
    /// A digest of its samples and its contacts, by which a planter notices a change of gait.
    pub(crate) id: u64,
    /// Samples in a second.
    pub(crate) rate: f32,
    /// The samples of the clip's start and end. Those outside are its extension.
    pub(crate) span: [usize; 2],
    pub(crate) is_looped: bool,
    /// Whether the pose itself travels, and whether it ends up facing another way.
    pub(crate) has_root_motion: bool,
    pub(crate) is_turning: bool,
    /// The mean velocity, in legs a second.
    pub(crate) velocity: Vector,
    /// The trunk's place on the floor, and its rotation.
    trunk: Vec<(Vector, Rotation)>,
    pub(super) feet: Vec<FootPath>,
    duration: f64,
    upright: Upright,
    pub(crate) origin: Origin,
}

/// A time, as a sample and the share of the way to the next.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cursor {
    pub sample: usize,
    pub share: f32,
}

impl Cursor {
    /// How many samples ahead another one is.
    #[inline]
    pub fn until(self, sample: usize) -> f32 {
        (sample as isize - self.sample as isize) as f32 - self.share
    }
}

impl Gait {
    /// Finds the gait of a clip that lasts so many `seconds`. `sample` writes the clip at a time into
    /// a pose that starts at rest, root motion included.
    ///
    /// # Errors
    /// If the clip lasts over an hour, or puts a leg somewhere that is not finite.
    pub fn new<T: Real>(
        planter: &Planter<T>,
        seconds: T,
        sample: impl FnMut(T, &mut Pose<T>),
    ) -> Result<Self, Error> {
        Self::find(planter, seconds, sample, None)
    }

    /// As [`new`](Self::new), with the clip's own contact curves. `contact` takes the index of one of
    /// the [body's legs](crate::Body::legs) and a time, and is above 0.5 while that foot is down.
    ///
    /// # Errors
    /// Likewise.
    pub fn with_contacts<T: Real>(
        planter: &Planter<T>,
        seconds: T,
        sample: impl FnMut(T, &mut Pose<T>),
        mut contact: impl FnMut(usize, T) -> T,
    ) -> Result<Self, Error> {
        Self::find(planter, seconds, sample, Some(&mut contact))
    }

    fn find<T: Real>(
        planter: &Planter<T>,
        seconds: T,
        mut sample: impl FnMut(T, &mut Pose<T>),
        mut contact: Option<&mut dyn FnMut(usize, T) -> T>,
    ) -> Result<Self, Error> {
        let (legs, duration) = (&*planter.legs, seconds.widen());
        if !(0.0..=MOST_SECONDS).contains(&duration) {
            return Err(Error::BadInput {
                problem: "a gait's clip should last from 0 to 3600 seconds",
            });
        }
        let mut samples = samples::Samples::new(legs, duration);
        let tracks = Tracks::record(legs, duration, |time, pose| {
            sample(time, pose);
            samples.add(pose);
        })?;
        let path = |leg| {
            let Some(contact) = &mut contact else {
                return FootPath::new(&tracks, leg, contacts::find(&tracks, leg));
            };
            let down: Vec<_> =
                tracks.times.iter().map(|&time| contact(leg, T::of(time)) > T::of(0.5)).collect();
            samples.contacts.push(tracks.times.iter().copied().zip(down.clone()).collect());
            FootPath::new(&tracks, leg, down)
        };
        let feet: Vec<_> = (0..legs.each.len()).map(path).collect();
        let stances = feet.iter().flat_map(|foot| &foot.stances);
        Ok(Self {
            id: tracks.digest(stances.flat_map(|it| [it.land as u32, it.lift as u32])),
            feet,
            origin: Origin::new(&legs.origin, || samples),
            rate: tracks.rate,
            span: tracks.span,
            is_looped: tracks.is_looped,
            has_root_motion: tracks.has_root_motion,
            is_turning: tracks.is_turning(),
            velocity: tracks.velocity,
            trunk: tracks.trunk,
            upright: legs.upright,
            duration,
        })
    }

    /// The clip's mean velocity, in model units a second. For one that walks in place, it is what
    /// its planted feet imply: move the character so, and no stride is scaled.
    pub fn velocity(&self) -> Vector3<f64> {
        self.upright.to_model(self.velocity).into()
    }

    /// Whether the clip travels by itself, instead of walking in place.
    pub fn has_root_motion(&self) -> bool {
        self.has_root_motion
    }

    /// Whether it ends as it begins, so that its time wraps. Otherwise it holds at each end.
    pub fn is_looped(&self) -> bool {
        self.is_looped
    }

    /// Whether the foot of one of the [body's legs](crate::Body::legs) is down at a time, which wraps
    /// or holds as the clip does.
    pub fn is_down(&self, leg: usize, seconds: f64) -> bool {
        let cursor = self.cursor(self.position(seconds));
        self.feet.get(leg).is_some_and(|foot| foot.is_down(cursor))
    }

    /// Whether it was found on legs like these.
    #[inline]
    pub(crate) fn fits<T: Real>(&self, legs: &Legs<T>) -> bool {
        self.feet.len() == legs.each.len()
            && (self.upright.leg - legs.upright.leg).abs() < 0.005 * legs.upright.leg
    }

    /// Where a time is, counted in samples from the clip's start.
    pub(crate) fn position(&self, seconds: f64) -> f64 {
        let share = if self.duration > 0.0 { seconds / self.duration } else { 0.0 };
        let share = match self.is_looped {
            true => {
                let part = share - share as i64 as f64;
                if part < 0.0 { part + 1.0 } else { part }
            }
            false => share.clamp(0.0, 1.0),
        };
        share * self.length()
    }

    /// In samples.
    pub(crate) fn length(&self) -> f64 {
        (self.span[1] - self.span[0]) as f64
    }

    /// At a [`position`](Self::position), or as far outside the clip as its extension goes.
    #[inline]
    pub(crate) fn cursor(&self, position: f64) -> Cursor {
        let at = (position + self.span[0] as f64).clamp(0.0, (self.trunk.len() - 2) as f64);
        Cursor { sample: at as u32 as usize, share: (at - f64::from(at as u32)) as f32 }
    }

    #[inline]
    pub(crate) fn trunk_at(&self, Cursor { sample, share }: Cursor) -> Vector {
        self.trunk[sample].0.lerp(self.trunk[sample + 1].0, share)
    }

    pub(crate) fn trunk_rotation(&self, Cursor { sample, share }: Cursor) -> Rotation {
        self.trunk[sample].1.nlerp(self.trunk[sample + 1].1, share)
    }
}
