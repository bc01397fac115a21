//! What came of one frame.

use core::fmt;

use super::{ChainId, Character};
use crate::{
    Real, Report, Side,
    feet::{FootReport, Trouble},
};

/// How a character's last frame went. A part that was not asked for, or has faded out, has no report. Nor has any, in a
/// frame that left the pose alone.
#[derive(Clone, Copy)]
pub struct CharacterReport<'a, T: Real = f32>(&'a Character<T>);

/// How near a gaze or a weapon is to its target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SightReport {
    pub(super) angle: f32,
    pub(super) is_given_up: bool,
}

impl SightReport {
    pub(super) const UNUSABLE: Self = Self { angle: f32::NAN, is_given_up: false };

    /// Whether it is within 0.02 radians of its target, which is about 1°.
    pub fn reached(&self) -> bool {
        self.angle <= 0.02
    }

    /// The radians that are left. It is NaN if the target is not finite, or if the body has no joint to turn.
    pub fn angle(&self) -> f32 {
        self.angle
    }

    /// Whether the target is behind the back, so that it is not being followed.
    pub fn is_given_up(&self) -> bool {
        self.is_given_up
    }
}

impl<T: Real> Character<T> {
    /// The report that its last [update](super::CharacterRig::update) gave.
    pub fn report(&self) -> CharacterReport<'_, T> {
        CharacterReport(self)
    }
}

impl<'a, T: Real> CharacterReport<'a, T> {
    /// What was wrong with the pose, the motion or the character, if anything.
    pub fn trouble(self) -> Option<Trouble> {
        self.0.status.trouble
    }

    /// Each foot, in the order of the [body's legs](crate::Body::legs).
    pub fn feet(self) -> impl Iterator<Item = FootReport<'a>> {
        let upright = self
            .0
            .status
            .upright
            .filter(|_| !self.0.status.feet.is_off() && !self.0.status.is_refused);
        upright.into_iter().flat_map(move |upright| self.0.feet.reports(upright))
    }

    /// As [`Planter::suggested_speed`](crate::feet::Planter::suggested_speed).
    pub fn suggested_speed(self) -> f32 {
        self.0.feet.suggested_speed()
    }

    /// The gaze is that of the eyes, or if there are none, of the head.
    pub fn gaze(self) -> Option<SightReport> {
        self.0.status.attention.gaze_report.filter(|_| !self.0.status.is_refused)
    }

    /// The weapon's aim.
    pub fn aim(self) -> Option<SightReport> {
        self.0.status.attention.aim_report.filter(|_| !self.0.status.is_refused)
    }

    /// The report of a [hand](Character::hand), in model space.
    pub fn hand(self, side: Side) -> Option<Report<T>> {
        self.of(self.0.hand_index(side)).next()
    }

    /// Likewise, of an [arm](Character::arm).
    pub fn arm(self, index: usize) -> Option<Report<T>> {
        self.of(self.0.arm_index(index)).next()
    }

    /// A report for each target of a [chain](Character::chain).
    pub fn chain(self, chain: ChainId) -> impl Iterator<Item = Report<T>> + 'a {
        self.of(self.0.chain_index(chain))
    }

    fn of(self, index: Option<usize>) -> impl Iterator<Item = Report<T>> + 'a {
        let index = index.filter(|_| !self.0.status.is_refused);
        index.into_iter().flat_map(move |it| self.0.effectors[it].reports(self.0.parts[it].tip))
    }
}

impl<T: Real> fmt::Debug for CharacterReport<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CharacterReport")
            .field("trouble", &self.trouble())
            .field("gaze", &self.gaze())
            .field("aim", &self.aim())
            .field("left_hand", &self.hand(Side::Left))
            .field("right_hand", &self.hand(Side::Right))
            .finish_non_exhaustive()
    }
}
