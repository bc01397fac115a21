//! What the planter changes in a pose, as plain differences that can be faded.

use super::Vector;
use crate::math::{Lanes, Vec3};

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct BodyCorrection {
    pub lift: f32,
    /// The gradient that the whole body is laid on.
    pub tilt: Vector,
    /// The torso's, as a turn vector.
    pub lean: Vector,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct LegCorrection<L = f32> {
    /// The ankle's.
    pub offset: Vec3<L>,
    /// As turn vectors: the foot's, and the toes' beyond that.
    pub turn: Vec3<L>,
    pub toe: Vec3<L>,
    /// The angle about up by which the knee follows the foot.
    pub yaw: L,
}

impl<L: Lanes<One = f32>> LegCorrection<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lane(&self, lane: usize) -> LegCorrection {
        let Self { offset, turn, toe, yaw } = self;
        LegCorrection {
            offset: offset.lane(lane),
            turn: turn.lane(lane),
            toe: toe.lane(lane),
            yaw: yaw.lane(lane),
        }
    }
}

pub(super) trait Correction: Copy + Default {
    fn lerp(self, to: Self, share: f32) -> Self;
}

impl Correction for BodyCorrection {
    #[inline]
    fn lerp(self, to: Self, share: f32) -> Self {
        Self {
            lift: self.lift + (to.lift - self.lift) * share,
            tilt: self.tilt.lerp(to.tilt, share),
            lean: self.lean.lerp(to.lean, share),
        }
    }
}

impl Correction for LegCorrection {
    #[inline]
    fn lerp(self, to: Self, share: f32) -> Self {
        Self {
            offset: self.offset.lerp(to.offset, share),
            turn: self.turn.lerp(to.turn, share),
            toe: self.toe.lerp(to.toe, share),
            yaw: self.yaw + (to.yaw - self.yaw) * share,
        }
    }
}

/// A correction on its way from one that is held still on the body, as the character leaves the
/// ground or comes back to it.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Faded<C> {
    held: C,
    pub shown: C,
}

impl<C: Correction> Faded<C> {
    pub fn hold(&mut self) {
        self.held = self.shown;
    }

    #[inline]
    pub fn show(&mut self, wanted: C, share: f32) {
        self.shown = if share >= 1.0 { wanted } else { self.held.lerp(wanted, share) };
    }

    #[inline]
    pub fn weighed(&self, weight: f32) -> C {
        if weight >= 1.0 { self.shown } else { C::default().lerp(self.shown, weight) }
    }
}
