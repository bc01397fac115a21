//! Runs the generator, and puts its walk in place of the animation's.

use super::{Context, Frame};
use crate::{
    Real,
    feet::{
        Motion,
        channel::Channel,
        foot::{Foot, Phase},
        forecast::Forecast,
        generator::{Generator, Request, Step},
        geometry::{Vector, level},
        space::Drift,
        state::BodyState,
    },
};

impl Frame {
    /// Lets what is left of a generated walk decay. It says whether there was none in the last frame either.
    #[inline]
    pub(super) fn skip_generating(
        &mut self,
        generator: &mut Generator,
        body: &mut BodyState,
        motion: &Motion,
    ) -> bool {
        body.sway.decay(motion.is_generated, motion.dt);
        for (limb, step) in self.limbs.iter_mut().zip(&mut generator.steps) {
            step.pitch.chase(0.0, 20.0, if self.is_new { 1e3 } else { motion.dt });
            (limb.generated, limb.pitch) = (None, step.pitch.value);
        }
        generator.clock.take().is_none()
    }

    /// It says whether the last frame was generated too.
    pub(super) fn generate<T: Real>(
        &mut self,
        generator: &mut Generator,
        (body, feet): (&mut BodyState, &mut [Foot]),
        &Context { legs, settings, motion }: &Context<T>,
        (drift, is_landing): (&Drift, bool),
    ) -> bool {
        let was_on = generator.clock.is_some();
        let shift = body.pelvis.shift.value;
        for (limb, leg) in self.limbs.iter_mut().zip(&legs.each) {
            limb.pose = limb.animated.foot_pose(leg).moved(shift);
        }
        if self.is_new {
            generator.clock = None;
            body.sway.presence = Channel::still(1.0);
        }
        for ((step, foot), limb) in generator.steps.iter_mut().zip(&mut *feet).zip(&*self.limbs) {
            if self.is_new {
                *step = Step { toe: Channel::still(level(limb.pose.toe)), ..Step::default() };
            } else if !was_on {
                // A foot that is in the air gets nearly a whole swing, wherever it is.
                let is_up = foot.phase != Phase::Stance && !is_landing;
                let rate = if is_up { foot.velocity } else { Vector::zero() };
                let toe = Channel { value: level(foot.ball), rate };
                *step = Step {
                    toe,
                    landing: toe.value,
                    swing: is_up.then_some(0.1),
                    height: 0.05,
                    pitch: step.pitch,
                    ..Step::default()
                };
            } else {
                step.carry(drift);
                // The lock knows best where a planted foot is, since it may be on a platform, or have been dragged.
                if step.swing.is_none() && foot.phase == Phase::Stance {
                    step.toe.value = level(foot.ball - foot.shift);
                    // It may lift in this very frame, before the lock has measured its offset again.
                    foot.corrections.offset.value = level(foot.shift);
                }
            }
        }

        let forecast =
            Forecast::new((motion, &self.space), &body.travel, &body.barriers, (0.0, shift));
        let request = Request {
            legs: &legs.each,
            layout: &legs.layout,
            home: |leg: usize| self.limbs[leg].pose,
            forecast: &forecast,
            phases: motion.phases,
            settings,
            dt: motion.dt,
        };
        generator.advance(&request, &mut body.sway);
        for (index, (limb, leg)) in self.limbs.iter_mut().zip(&legs.each).enumerate() {
            limb.generated = generator.planned(index, (leg, limb.pose));
            limb.pitch = generator.steps[index].pitch.value;
        }
        was_on
    }
}
