//! Fits an avatar to its player's height and build.

use core::ops::RangeInclusive;

use super::{
    Device,
    device::Readings,
    figure::{Build, UP},
};
use crate::math::Lane;

/// The heights in metres that a standing player's eyes can have. A headset on a desk or on the floor says nothing.
const PLAUSIBLE: RangeInclusive<f64> = 0.9..=2.1;
/// This height serves until the head has shown one.
const USUAL: f64 = 1.6;
/// Two heights are the same within this share.
const SAME: f64 = 0.02;
/// An avatar grows once its player's head has been too high for so many seconds, which no jump lasts.
const GROWING: f64 = 0.8;
/// It shrinks back to no less than this share of its height, since a head that is lower than that is sitting.
const SHRINKING: f64 = 0.8;
/// The time constants with which its size changes, and with which the length of the player's back is learnt.
const RESIZING: [f64; 2] = [0.25, 1.0];
/// The spine's own stretch makes up a difference of this many legs between the avatar's back and the player's.
const SPARE_BACK: f64 = 0.04;

/// What is known of the player as they stand.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stature {
    /// The height of the eyes in the play space, which the avatar is scaled to.
    pub eye_height: Option<f64>,
    is_given: bool,
    /// The height that this is heading for, and the best one from before it grew.
    fit: Height,
    former: Height,
    /// For how long the head has been higher than the fit.
    above: f64,
    /// By how many legs the avatar's back is longer than the player's.
    longer_back: Option<f64>,
}

/// A height of the eyes, and for how long they have been seen at it.
#[derive(Clone, Copy, Debug, Default)]
struct Height {
    metres: f64,
    seconds: f64,
}

impl Stature {
    pub fn new(eye_height: Option<f64>) -> Self {
        Self { eye_height, is_given: eye_height.is_some(), ..Self::default() }
    }

    /// Takes the height of the eyes in this frame.
    pub fn measure(&mut self, height: f64, dt: f64) {
        if self.is_given {
            return;
        }
        let is_plausible = PLAUSIBLE.contains(&height);
        if self.eye_height.is_none() && is_plausible {
            self.fit.metres = height;
        }
        let threshold = if self.above > GROWING { 1.0 } else { 1.0 + SAME };
        let is_above = is_plausible && height > self.fit.metres * threshold;
        self.above = if is_above { self.above + dt } else { 0.0 };
        if self.above > GROWING {
            if self.fit.seconds > self.former.seconds {
                self.former = self.fit;
            }
            self.fit = Height { metres: height, seconds: 0.0 };
        }
        for it in [&mut self.fit, &mut self.former] {
            it.seconds += dt * f64::from((height - it.metres).abs() < SAME * it.metres);
        }
        // A height that was held only for a while was a stretch on tiptoe, or a headset in the player's hands.
        let is_back = (height - self.former.metres).abs() < SAME * height;
        if is_back && self.former.seconds > self.fit.seconds && height > SHRINKING * self.fit.metres
        {
            self.fit = core::mem::take(&mut self.former);
        }
        let wanted = if self.fit.metres > 0.0 { self.fit.metres } else { USUAL };
        let shown = self.eye_height.get_or_insert(wanted);
        *shown += (wanted - *shown) * dt / (dt + RESIZING[0]);
    }

    /// Moves a tracked pelvis to where this `build` has its own, which on a cartoon is far from where a person has.
    pub fn fit_pelvis(&mut self, readings: &mut Readings, build: &Build, dt: f64) {
        let (eyes, standing) = (readings[Device::Head].0.position.y, (build.head + build.eyes).y);
        let (pelvis, weight) = &mut readings.0[Device::Pelvis.index()];
        if *weight == 1.0 && (eyes - standing).abs() < 2.0 * SAME * standing {
            let seen = (standing - build.pelvis) - (eyes - pelvis.position.y);
            let known = self.longer_back.get_or_insert(if dt > RESIZING[0] { seen } else { 0.0 });
            *known += (seen - *known) * dt / (dt + RESIZING[1]);
        }
        let longer = self.longer_back.unwrap_or_default();
        pelvis.position -=
            pelvis.rotation.rotate(UP) * (longer - longer.within(-SPARE_BACK, SPARE_BACK));
    }
}
