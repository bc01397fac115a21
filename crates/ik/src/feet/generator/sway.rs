//! How the trunk and the arms move in a generated walk. All of it decays when the walk is no longer generated.

use core::f32::consts::TAU;

use nalgebra::ComplexField;

use super::pattern::Pattern;
use crate::{
    feet::{
        channel::Channel,
        geometry::{FORWARD, LEFT, UP, Vector, capped, easing},
        pelvis::Posture,
        travel::Travel,
    },
    math::Lane,
};

/// The frequencies of the springs that follow the cycle and that follow the body's way, in radians a second.
const QUICK: f32 = 28.0;
const SLOW: f32 = 8.0;
/// The torso leans by this many radians for each leg a second of speed, and for each leg a second squared.
const LEAN: [f32; 2] = [0.035, 0.035];
const MOST_LEAN: f32 = 0.3;
/// A long spine bends by the angle that the body turns through in so many seconds, and by no more than that.
const CURVE: [f32; 2] = [0.2, 0.45];

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::feet) struct Sway {
    pub offset: Channel<Vector>,
    /// How far the left foot is ahead of the right, which the hips and the arms follow.
    pub stride: Channel<f32>,
    /// The way that the torso leans, as long as its angle.
    lean: Channel<Vector>,
    /// The angle by which a long spine bends to the left.
    curve: Channel<f32>,
    /// From 0 to 1, how far the arms have been taken over, and how far the body runs.
    pub presence: Channel<f32>,
    pub running: Channel<f32>,
    /// The velocity, smoothed so that its lag gives the acceleration.
    velocity: Vector,
}

/// The trunk's path through a cycle.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::feet) struct Bob {
    /// The share of the cycle that has passed since the middle of the first leg's stance, and how fast that grows.
    phase: f32,
    cadence: f32,
    crouch: f32,
    /// How far it rises above that in the middle of each stance, and goes toward the first leg's side.
    rise: f32,
    aside: f32,
}

impl Bob {
    /// `phase` is counted from the lift of the first leg, which is on this `side`.
    pub fn new(
        pattern: &Pattern,
        (phase, side): (f32, f32),
        (is_erect, count): (bool, usize),
        [speed, stride_speed]: [f32; 2],
    ) -> Self {
        let (moving, running) = ((speed / 0.8).smooth_step(), pattern.running);
        // A straight leg vaults the hips over its foot. In a run they are lowest there instead.
        let half_stance = 0.42 * stride_speed * pattern.durations()[1];
        let vault =
            if is_erect { 0.16 * half_stance * half_stance } else { 0.016 * moving / count as f32 };
        Self {
            phase: phase - (1.0 - 0.5 * pattern.duty),
            cadence: pattern.cadence,
            // A body that goes sideways or turns has a wider stance.
            crouch: (if is_erect { 0.01 } else { 0.02 }) * moving
                + vault
                + running * 0.015
                + (0.05 * (stride_speed - speed)).within(0.0, 0.06) * f32::from(is_erect),
            rise: vault + (-0.03 - vault) * running,
            aside: side * f32::from(is_erect) * 0.025 * moving / (1.0 + 0.4 * speed * speed),
        }
    }

    /// The trunk's offset after so many seconds.
    pub fn at(&self, seconds: f32) -> Vector {
        let cos = ComplexField::cos(TAU * (self.phase + self.cadence * seconds));
        UP * (self.rise * (2.0 * cos * cos - 1.0) - self.crouch) + LEFT * (self.aside * cos)
    }
}

impl Sway {
    /// Moves on by a frame of a walk, whose left foot is `stride` ahead of its right.
    pub fn follow(
        &mut self,
        (pattern, bob): (&Pattern, &Bob),
        (travel, stride): (&Travel, f32),
        dt: f32,
    ) {
        const LAG: f32 = 0.1;
        let velocity = travel.velocity();
        self.velocity = self.velocity.lerp(velocity, easing(dt, LAG));
        let acceleration =
            (velocity - self.velocity) * (1.0 / LAG) + UP.cross(velocity) * travel.yaw_rate;
        let lean = FORWARD * (LEAN[0] * velocity.z.at_least(0.0)) + acceleration * LEAN[1];
        self.lean.chase(capped(lean, MOST_LEAN), SLOW, dt);
        self.curve.chase((CURVE[0] * travel.yaw_rate).within(-CURVE[1], CURVE[1]), SLOW, dt);
        // A spring lags by two of its time constants.
        self.offset.chase(bob.at(2.0 / QUICK), QUICK, dt);
        self.stride.chase(stride, QUICK, dt);
        self.presence.chase(1.0, SLOW, dt);
        self.running.chase(pattern.running, SLOW, dt);
    }

    /// Moves on by a frame with no steps. A body that is only off the ground `keeps_arms`.
    #[inline]
    pub fn decay(&mut self, keeps_arms: bool, dt: f32) {
        if self.presence.value == 0.0 && !keeps_arms {
            return *self = Self::default();
        }
        let frequency = 1.5 * SLOW;
        [&mut self.offset, &mut self.lean]
            .into_iter()
            .for_each(|it| it.chase(Vector::zero(), frequency, dt));
        for channel in [&mut self.stride, &mut self.curve, &mut self.running] {
            channel.chase(0.0, frequency, dt);
        }
        self.presence.chase(f32::from(keeps_arms), frequency, dt);
    }

    /// Adds itself to the planter's own corrections.
    #[inline]
    pub fn added_to(&self, mut posture: Posture, is_erect: bool) -> Posture {
        if self.presence.value == 0.0 {
            return posture;
        }
        posture.shift += self.offset.value;
        if is_erect {
            posture.lean += UP.cross(self.lean.value);
            posture.yaw -= 0.1 * self.stride.value;
        } else {
            posture.tilt -= self.lean.value * 0.2;
            posture.curve += self.curve.value;
        }
        posture
    }
}
