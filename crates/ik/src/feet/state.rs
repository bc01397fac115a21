//! All that a planter remembers.

use alloc::{vec, vec::Vec};

use nalgebra::Vector3;

use super::{
    FootReport,
    barriers::Barriers,
    foot::Foot,
    generator::{Generator, Sway},
    pelvis::{Pelvis, Posture},
    space::{Space, Supports, Upright},
    travel::Travel,
};

/// All that a [`Planter`](super::Planter) remembers: a copy for rollback, or one character of a
/// [`Crowd`](super::Crowd).
///
/// [`clone_from`](Clone::clone_from) does not allocate between states of one skeleton.
#[derive(Debug)]
pub struct PlanterState {
    pub(crate) body: BodyState,
    pub(crate) supports: Supports,
    pub(crate) feet: Vec<Foot>,
    pub(crate) generator: Generator,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct BodyState {
    pub(super) footing: Footing,
    /// The platform under the body.
    pub(super) carrier: Option<u64>,
    pub travel: Travel,
    pub(super) barriers: Barriers,
    pub(super) pelvis: Pelvis,
    pub(super) sway: Sway,
    /// How high the input pose had its hips in the last frame.
    pub(super) hips_height: f32,
    /// The seconds until it plans again.
    pub(super) until_tick: f32,
    pub(super) vertical: Vertical,
    /// Whether the last survey found more than one plane, or one that a planted foot is not on.
    pub(super) is_rough: bool,
    /// Whether the last frame wrapped its walk round the surface.
    pub(super) is_clinging: bool,
}

/// How the placement has been going up or down, which tells a stair from a jump, a fall or a lift.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Vertical {
    /// How fast it rose in the last frame.
    pub rate: f32,
    /// For how many seconds it has gone that way. The first frame does not count, since a capsule snaps onto a stair.
    pub seconds: f32,
    /// How far it was above the ground, if that was probed and is walkable.
    pub gap: Option<f32>,
    /// Whether that gap was the same as in the frame before.
    pub keeps_gap: bool,
    /// Whether the ground is going with it, as a lift does that the game has not tagged as a platform.
    pub is_on_lift: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Footing {
    /// Nothing is known, and the next frame is taken as it comes.
    #[default]
    Unknown,
    Grounded,
    /// It has been in the air for so many seconds.
    Airborne(f32),
    /// It has come down, and its feet have yet to find the ground.
    Landing,
}

impl BodyState {
    #[inline]
    pub(super) fn posture(&self, is_erect: bool) -> Posture {
        self.sway.added_to(self.pelvis.posture(), is_erect)
    }
}

impl PlanterState {
    pub(crate) fn new(legs: usize) -> Self {
        // Each foot may stand on one platform and head for another.
        Self {
            body: BodyState::default(),
            supports: Supports::new(2 * legs + 1),
            feet: vec![Foot::default(); legs],
            generator: Generator::new(legs),
        }
    }

    /// As [`Planter::is_grounded`](super::Planter::is_grounded).
    pub fn is_grounded(&self) -> bool {
        matches!(self.body.footing, Footing::Grounded | Footing::Landing)
    }

    /// As [`Planter::suggested_speed`](super::Planter::suggested_speed).
    pub fn suggested_speed(&self) -> f32 {
        if self.is_grounded() { self.body.pelvis.pace() } else { 1.0 }
    }

    /// As [`Planter::reset`](super::Planter::reset).
    pub fn reset(&mut self) {
        self.body.footing = Footing::Unknown;
        for foot in &mut self.feet {
            (foot.is_planted, foot.has_landed) = (false, false);
            (foot.footstep, foot.plan) = (None, None);
        }
    }

    /// As [`Planter::shift_origin`](super::Planter::shift_origin).
    pub fn shift_origin(&mut self, shift: impl Into<Vector3<f64>>) {
        self.supports.shift_origin(shift.into().into());
    }

    pub(crate) fn reports(
        &self,
        upright: Upright,
    ) -> impl ExactSizeIterator<Item = FootReport<'_>> {
        let space = Space::new(upright, self.supports.placement);
        self.feet.iter().map(move |foot| FootReport { foot, space })
    }
}

impl Clone for PlanterState {
    fn clone(&self) -> Self {
        Self {
            body: self.body,
            supports: self.supports.clone(),
            feet: self.feet.clone(),
            generator: self.generator.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.body = source.body;
        self.supports.clone_from(&source.supports);
        self.feet.clone_from(&source.feet);
        self.generator.clone_from(&source.generator);
    }
}
