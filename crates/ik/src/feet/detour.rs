//! What keeps a foot from popping when its plan changes: the difference between where it was going
//! and the new plan, paid off smoothly by a set time. With a hop, that is a step.

use super::{Turn, UP, Vector};
use crate::math::Lane;

/// Of a step that the clip does not take.
pub(super) const STEP_SECONDS: f32 = 0.3;
pub(super) const LEAST_SECONDS: f32 = 0.12;
/// A foot does not lift for a shorter move.
pub(super) const LEAST_STEP: f32 = 0.02;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Detour {
    /// The ankle's, and the foot's rotation as a turn vector.
    offset: Fading,
    turn: Fading,
    left: f32,
    seconds: f32,
    hop: f32,
}

/// Goes to rest at zero along a cubic.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Fading {
    value: Vector,
    rate: Vector,
}

impl Fading {
    #[inline]
    fn after(self, dt: f32, left: f32) -> Self {
        let (t, rest) = (dt / left, 1.0 - dt / left);
        Self {
            value: (self.value * (1.0 + 2.0 * t) + self.rate * dt) * (rest * rest),
            rate: (self.rate * (1.0 - 3.0 * t) - self.value * (6.0 * t / left)) * rest,
        }
    }
}

impl Detour {
    /// Starts from this difference in place, velocity and rotation.
    pub fn restart(&mut self, [value, rate]: [Vector; 2], turn: Turn, seconds: f32, hop: f32) {
        let turn = Fading { value: turn.rotation_vector(), ..self.turn };
        *self = Self { offset: Fading { value, rate }, turn, left: seconds, seconds, hop };
    }

    /// Adds to the difference at once.
    pub fn nudge(&mut self, offset: Vector, turn: Turn) {
        self.offset.value += offset;
        self.turn.value = (turn * self.turn()).rotation_vector();
        if self.left < LEAST_SECONDS && !self.is_step() {
            (self.left, self.seconds) = (LEAST_SECONDS, LEAST_SECONDS);
        }
    }

    #[inline]
    pub fn after(&self, dt: f32) -> Self {
        if dt >= self.left {
            return Self::default();
        }
        let [offset, turn] = [self.offset, self.turn].map(|it| it.after(dt, self.left));
        Self { offset, turn, left: self.left - dt, ..*self }
    }

    pub fn carry(&mut self, turn: Turn) {
        for fading in [&mut self.offset, &mut self.turn] {
            *fading = Fading { value: turn.rotate(fading.value), rate: turn.rotate(fading.rate) };
        }
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        self.left <= 0.0
    }

    pub fn is_step(&self) -> bool {
        self.hop > 0.0
    }

    pub fn age(&self) -> f32 {
        self.seconds - self.left
    }

    #[inline]
    pub fn offset(&self) -> Vector {
        let phase = (self.left / (self.seconds + 1e-9)).within(0.0, 1.0);
        let bump = 4.0 * phase * (1.0 - phase);
        self.offset.value + UP * (self.hop * bump * bump)
    }

    #[inline]
    pub fn turn(&self) -> Turn {
        Turn::from_rotation_vector(self.turn.value)
    }
}
