//! All that a planter remembers.

use alloc::{vec, vec::Vec};

use nalgebra::Vector3;

use super::{
    FootReport,
    correction::{BodyCorrection, Faded},
    foot::Foot,
    forecast::Travel,
    pelvis::Pelvis,
    space::{Space, Supports, Upright},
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
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct BodyState {
    pub footing: Footing,
    /// The platform under the body.
    pub carrier: Option<u64>,
    pub travel: Travel,
    pub(super) pelvis: Pelvis,
    /// From 0, while the ground and the locks leave the clip as it is, to 1. It bends the knees a
    /// little, so that they have room to move.
    pub care: f32,
    /// How far the last footprint was shifted to find a tread.
    pub habit: f32,
    /// The share of its speed that the character should give up for the slope.
    pub slowing: f32,
    /// How far the corrections have come from those that were held, from 0 to 1.
    pub fade: f32,
    pub(super) correction: Faded<BodyCorrection>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Footing {
    /// Nothing is known, and the next frame is taken as it comes.
    #[default]
    Unknown,
    Grounded,
    Airborne,
    /// There is ground again, and no plan yet.
    Landing,
}

impl PlanterState {
    pub(crate) fn new(legs: usize) -> Self {
        Self {
            body: BodyState::default(),
            supports: Supports::new(legs + 1),
            feet: vec![Foot::default(); legs],
        }
    }

    /// As [`Planter::is_grounded`](super::Planter::is_grounded).
    pub fn is_grounded(&self) -> bool {
        self.body.footing == Footing::Grounded
    }

    /// As [`Planter::suggested_speed`](super::Planter::suggested_speed).
    pub fn suggested_speed(&self) -> f32 {
        if self.is_grounded() { 1.0 - self.body.slowing } else { 1.0 }
    }

    /// As [`Planter::reset`](super::Planter::reset).
    pub fn reset(&mut self) {
        self.body.footing = Footing::Unknown;
        for foot in &mut self.feet {
            (foot.is_planted, foot.footstep, foot.planned) = (false, None, 0);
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

    /// Fades from the corrections as they stand to those of another footing.
    pub(crate) fn fade_to(&mut self, footing: Footing) {
        (self.body.footing, self.body.fade) = (footing, 0.0);
        self.body.correction.hold();
        self.feet.iter_mut().for_each(|foot| foot.correction.hold());
    }
}

impl Clone for PlanterState {
    fn clone(&self) -> Self {
        Self { body: self.body, supports: self.supports.clone(), feet: self.feet.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.body = source.body;
        self.supports.clone_from(&source.supports);
        self.feet.clone_from(&source.feet);
    }
}
