//! One avatar's devices and memory.

use super::{
    Device,
    device::{Reading, Signal},
    posture::Posture,
    rhythm::Rhythm,
    stature::Stature,
};
use crate::{
    Placement, Real, Tracker,
    character::{Character, fade::Fade},
    math::Quat,
};

/// Where one player's devices are, and what their avatar remembers between frames. Get one from
/// [`AvatarRig::avatar`](super::AvatarRig::avatar).
///
/// Clone it to roll back to later. [`clone_from`](Clone::clone_from) does not allocate.
#[derive(Debug)]
pub struct Avatar<T: Real = f32> {
    pub(super) status: Status,
    pub(super) character: Character<T>,
    pub(super) legs: [Tracker<T>; 2],
}

/// All that needs no allocation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Status {
    /// There is one of each of these for each device.
    pub given: [Option<Reading>; 6],
    pub signals: [Signal; 6],
    pub fades: [Fade; 6],
    /// This is `None` until the head has been seen.
    pub posture: Option<Posture>,
    pub stature: Stature,
    pub rhythm: Rhythm,
    /// How far the pelvis is let down for the legs' sake, in legs.
    pub dip: f64,
    /// From -1 to 1, how far the feet are kept behind the hips or ahead of them.
    pub sitting: f64,
    pub placement: Placement,
    /// The play space's rotation in the last frame.
    pub space: Quat<f64>,
}

impl<T: Real> Avatar<T> {
    pub(super) fn new(character: Character<T>, legs: [Tracker<T>; 2]) -> Self {
        let (given, fades, posture, rhythm, stature, dip, placement, space) = Default::default();
        let status = Status {
            given,
            signals: [Signal::new(); 6],
            fades,
            posture,
            rhythm,
            stature,
            dip,
            sitting: 0.0,
            placement,
            space,
        };
        Self { status, character, legs }
    }

    /// Says where a device is in the play space, or with `None` that it is lost. It stays so until it is set again. A
    /// placement that is not finite counts as lost, and its scale is not used.
    pub fn set(&mut self, device: Device, placement: impl Into<Option<Placement>>) {
        self.status.given[device.index()] = placement.into().and_then(Reading::of);
    }

    /// Fits the avatar to a player whose eyes are this high as they stand, in the play space's units.
    ///
    /// Without this, or with a height that is not above 0, it finds the height by watching the head. The play space must then
    /// be in metres.
    pub fn set_eye_height(&mut self, height: f64) {
        self.status.stature = Stature::new(Some(height).filter(|it| it.is_normal() && *it > 0.0));
    }

    /// The height that it is fitted to, once it has one.
    pub fn eye_height(&self) -> Option<f64> {
        self.status.stature.eye_height
    }

    /// Whether the last frame believed a device. It does not while that is lost, or has just jumped.
    pub fn is_following(&self, device: Device) -> bool {
        self.status.signals[device.index()].lost == 0.0
    }

    /// Where to draw the pose of the last frame, in the world. Its scale fits the avatar to its player.
    pub fn placement(&self) -> Placement {
        self.status.placement
    }

    /// The character inside it, for its report, its level of detail and its chains. The avatar sets its hands, and it has no
    /// gaze and no aim.
    pub fn character(&self) -> &Character<T> {
        &self.character
    }

    /// The same, to change.
    pub fn character_mut(&mut self) -> &mut Character<T> {
        &mut self.character
    }

    /// Forgets the last frame, as when the play space has been recentred. The devices and the fit stay.
    pub fn reset(&mut self) {
        (self.status.posture, self.status.signals) = (None, [Signal::new(); 6]);
        self.character.reset();
    }
}

impl<T: Real> Clone for Avatar<T> {
    fn clone(&self) -> Self {
        Self { status: self.status, character: self.character.clone(), legs: self.legs.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.status = source.status;
        self.character.clone_from(&source.character);
        self.legs.clone_from(&source.legs);
    }
}
