//! Decides which feet are down. They follow the animation, and take steps of their own where it strains their locks.

use core::mem::discriminant;

use super::{Context, Frame};
use crate::{
    Real,
    feet::{
        foot::{Duty, Foot, Phase},
        forecast::Forecast,
        generator::Planned,
        geometry::{Vector, easing, ramp},
        space::Drift,
        state::BodyState,
        steps::{Cadence, gait_contact, pose_contact},
    },
    math::Lane,
};

/// A body that is slower than this, in legs a second, keeps a foot on the ground.
const FASTEST_WALK: f32 = 2.5;
/// A foot can bear the body through another's step if it stays down for so many seconds more.
const OVERLAP: f32 = 0.29;
/// A foot takes no step of its own in the first so many seconds of a stance.
const SHORTEST_STANCE: f32 = 0.085;
/// A biped whose hips are lower than this is rolling, sitting or lying, so its feet go where the animation has them.
const LYING: f32 = 0.3;

impl Frame {
    /// Lifts and lands each foot as the animation does.
    #[inline]
    pub(super) fn follow_steps<T: Real>(
        &mut self,
        feet: &mut [Foot],
        (body, forecast): (&BodyState, &Forecast),
        context: &Context<T>,
        (drift, is_continuous, is_landing): (&Drift, bool, bool),
    ) {
        let (legs, dt, speed) = (&context.legs.each, context.motion.dt, body.travel.coming_speed());
        for (limb, leg) in self.limbs.iter_mut().zip(legs) {
            limb.duty = leg
                .partner
                .filter(|_| speed < FASTEST_WALK)
                .map_or(Duty::Free, |it| feet[it].partners_duty());
        }
        for (index, foot) in feet.iter_mut().enumerate() {
            self.read_steps(
                index,
                foot,
                (body, forecast),
                context,
                (drift, is_continuous && !is_landing),
            );
            let limb = &self.limbs[index];
            if is_landing {
                foot.come_down(&legs[index], (&limb.pose, limb.cleanup), limb.contact.is_down);
            } else if !self.is_new {
                if self.has_changed_over {
                    foot.change_over(
                        (&limb.pose, limb.contact.is_down),
                        limb.generated.is_some(),
                        dt,
                    );
                } else if !is_continuous {
                    let blend = limb.steps(forecast, index, foot).blend();
                    foot.inertialize((&limb.pose, limb.cleanup), blend, dt);
                }
                let phase = foot.phase;
                foot.follow((limb.contact, &limb.pose, is_continuous), limb.duty, speed, dt);
                // A change that was not foreseen needs a plan at once.
                let is_foreseen =
                    phase == Phase::Stance && foot.plan.is_some() || foot.phase == Phase::Step(0.0);
                self.is_tick |= discriminant(&phase) != discriminant(&foot.phase) && !is_foreseen;
            }
            foot.watch(limb.animated.ankle(), if self.is_new || is_landing { 0.0 } else { dt });
        }
    }

    /// Finds a leg's pose and its timetable, from the gait, the generator or the pose alone.
    #[inline]
    fn read_steps<T: Real>(
        &mut self,
        index: usize,
        foot: &mut Foot,
        (body, forecast): (&BodyState, &Forecast),
        context: &Context<T>,
        (drift, is_continuous): (&Drift, bool),
    ) {
        let (limb, leg, motion) =
            (&mut self.limbs[index], &context.legs.each[index], context.motion);
        let ease = if self.is_new { 1.0 } else { easing(motion.dt, 0.2) };
        let (hinge, thickness);
        if let Some(path) = forecast.gait.map(|gait| &gait.feet[index]) {
            let sample = path.at(forecast.now.cursor);
            limb.cleanup = forecast.facing.rotate(sample.cleanup);
            limb.place(leg, self.middle, body);
            limb.contact = gait_contact(forecast, (path, &sample), &limb.pose);
            (limb.is_on_heel, limb.is_skating) = (sample.is_on_heel, sample.is_skating);
            if self.is_new {
                *foot = Foot::new(leg, &limb.pose, limb.contact.is_down);
            }
            (hinge, thickness) = (path.hinge, path.thickness);
            foot.toe_spread = foot.toe_spread.max(path.toe_spread);
            let thinnest = [0, 1].map(|end| thickness[end].min(foot.thickness[end]));
            let [own, ours] = [&sample.pose, &limb.pose]
                .map(|it| it.heights(thinnest).into_iter().fold(0.0, f32::min));
            foot.dip = (own - ours - 0.008).within(0.0, 0.03);
        } else if let Some(Planned { contact, .. }) = limb.generated {
            limb.place(leg, self.middle, body);
            (limb.contact, limb.is_on_heel, limb.is_skating) = (contact, false, false);
            if self.is_new {
                *foot = Foot::new(leg, &limb.pose, contact.is_down);
            }
            (foot.dip, hinge, thickness) = (0.0, leg.hinge, leg.standing);
        } else {
            (limb.cleanup, foot.dip) = (Vector::zero(), 0.0);
            limb.place(leg, self.middle, body);
            let (told, [heel, toe]) =
                (motion.contacts.get(index).map(|&it| it > 0.5), limb.pose.heights(leg.standing));
            let clearance = limb.pose.clearance(leg.standing);
            if self.is_new {
                *foot = Foot::new(leg, &limb.pose, told.unwrap_or(clearance < 0.03));
            } else if !is_continuous {
                foot.cadence = Cadence::new(&limb.pose, told.unwrap_or(foot.was_down));
            } else {
                foot.cadence.watch(
                    (&limb.pose, clearance),
                    told,
                    body.travel.velocity(),
                    (drift, motion.dt),
                );
            }
            limb.contact = pose_contact(forecast, &foot.cadence);
            (limb.is_on_heel, limb.is_skating) = (toe > heel + 0.01, false);
            // A knee that is well bent shows its axis.
            let bend = limb.animated.bend();
            (hinge, thickness) =
                ((foot.hinge * 0.1 + bend * bend.length_squared()).unit(), leg.standing);
        }
        limb.is_skating |= leg.is_erect && limb.animated.hip.y < LYING;
        if !leg.is_hinged && (foot.hinge - hinge).length_squared() > 1e-8 {
            // A clip that keeps the leg straight may have its hinge the wrong way round, so a side is kept until a pose
            // shows that it is wrong.
            let is_opposed = foot.hinge.dot(hinge) < 0.0;
            if is_opposed && (self.is_new || limb.animated.bend().dot(hinge) > 0.1) {
                foot.hinge = -foot.hinge;
            }
            foot.hinge =
                foot.hinge.lerp(hinge * 1_f32.copysign(foot.hinge.dot(hinge)), ease).unit();
        }
        // A sole is as thin as any clip has shown it to be.
        let least = if self.is_new {
            thickness
        } else {
            [0, 1].map(|end| thickness[end].min(foot.thickness[end]))
        };
        foot.thickness =
            [0, 1].map(|end| foot.thickness[end] + (least[end] - foot.thickness[end]) * ease);
    }

    /// The foot that most needs a step of its own, if any does.
    fn most_strained<T: Real>(
        &self,
        feet: &[Foot],
        forecast: &Forecast,
        context: &Context<T>,
    ) -> Option<usize> {
        let legs = &context.legs.each;
        // Such a foot is down while the animation swings it.
        let is_waiting =
            |index: usize| feet[index].phase == Phase::Stance && !self.limbs[index].contact.is_down;
        let urgency = |index: usize| {
            let (foot, limb, leg) = (&feet[index], &self.limbs[index], &legs[index]);
            let strain = foot.strain(leg, &limb.steps(forecast, index, foot));
            match () {
                () if is_waiting(index) => strain,
                () if foot.elapsed < SHORTEST_STANCE - 3.0 * foot.shortfall.length()
                    || strain <= 1.0 =>
                {
                    0.0
                }
                // Its partner is waiting for this very step.
                () if leg.partner.is_some_and(is_waiting) && limb.contact.lift > 2.0 * OVERLAP => {
                    5.0
                }
                // This stays under 2, so that a foot that waits goes first.
                () => 1.9 - 0.9 / strain,
            }
        };
        let locked = (0..feet.len())
            .filter(|&it| feet[it].phase == Phase::Stance && !self.limbs[it].is_skating);
        let strained = locked.map(|it| (it, urgency(it))).filter(|it| it.1 > 1.0);
        strained.max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    }

    /// Lets the most strained foot take a step, if the others can bear the body. If not, it hurries its partner down.
    pub(super) fn relieve_strain<T: Real>(
        &self,
        feet: &mut [Foot],
        forecast: &Forecast,
        context: &Context<T>,
    ) {
        let is_down = |index: usize| feet[index].phase == Phase::Stance;
        let Some(index) = self.most_strained(feet, forecast, context) else {
            if !(0..feet.len()).any(is_down) {
                // A start has overtaken a corrective step.
                let stepping =
                    feet.iter_mut().zip(&self.limbs).filter(|it| it.0.phase != Phase::Swing);
                stepping.for_each(|(foot, limb)| {
                    // A foot that should be down by now gives up its lift, and does not go far.
                    foot.step_lift *= f32::from(!limb.contact.is_down);
                    foot.hurry((limb.contact, &limb.pose), limb.pose.hip, false)
                });
            }
            return;
        };
        let (limb, partner) = (&self.limbs[index], context.legs.each[index].partner);
        let (contact, is_walking) = (limb.contact, forecast.travel.coming_speed() < FASTEST_WALK);
        // A body that stands waits for a foot that has only just landed, which may still be coming down. One that turns has
        // less time for that.
        let patience = 0.2 - 0.16 * forecast.travel.turning();
        let is_down = |it: usize| {
            is_down(it)
                && (feet[it].is_planted || feet[it].elapsed > patience || !contact.is_standing())
        };
        let bears = |it: usize| is_down(it) && self.limbs[it].contact.lift > OVERLAP;
        let lifted = (0..feet.len()).filter(|&it| it != index && !bears(it)).count();
        // A biped's other foot can be kept down for longer than the animation has it.
        let can_wait = |it: usize| {
            is_down(it) && (!contact.is_down || contact.lift > 2.0 * OVERLAP && is_walking)
        };
        if lifted < feet.len() / 2 && partner.is_none_or(bears)
            || feet.len() == 2 && partner.is_some_and(can_wait)
        {
            // A long step takes longer, and one in a quick turn less long.
            let distance = feet[index].corrections.offset.value.length();
            let turning = (forecast.travel.yaw_rate * limb.pose.toe.length()).abs();
            let haste = (1.0 - 0.13 * turning).at_least(0.77 + 0.3 * distance).at_most(1.0);
            let share = (0.95 + 0.4 * distance) * haste;
            if contact.is_standing() {
                feet[index].draw_in(if context.legs.is_erect() {
                    self.middle
                } else {
                    limb.pose.hip
                });
            }
            feet[index].step(
                contact,
                context.settings.step_seconds * share,
                forecast.travel.is_still(),
            );
        } else if let Some(partner) =
            partner.filter(|_| contact.is_down && contact.lift >= 0.1 && !contact.is_standing())
        {
            // A swing is cut short only if this foot's stance has time left for a whole step after that.
            let (has_time, other) = (contact.lift > 0.48 && is_walking, &self.limbs[partner]);
            let body = other.pose.hip + forecast.after(0.35).body - forecast.now.body;
            feet[partner].hurry((other.contact, &other.pose), body, has_time);
        }
    }

    /// How far the feet of a body that stands are from their places under it, on average.
    #[inline]
    pub(super) fn balance(&self, feet: &[Foot], speed: f32) -> Vector {
        if self.limbs.iter().any(|it| !it.contact.is_standing()) {
            return Vector::zero();
        }
        let sum = feet.iter().fold(Vector::zero(), |sum, it| sum + it.corrections.offset.value);
        sum * ((1.0 - (speed / 0.15).smooth_step()) / feet.len() as f32)
    }

    /// How far the hips of a biped that is stopping are behind every ankle, beyond the animation's. A foot in the air counts
    /// where it will land.
    #[inline]
    pub(super) fn behind_feet(&self, feet: &[Foot], body: &BodyState) -> f32 {
        /// A body is steady while an ankle is within this of its hips.
        const STEADY: f32 = 0.07;
        let stopping = 1.0 - (body.travel.velocity().length() / 0.8).smooth_step();
        if stopping == 0.0 || feet.len() > 2 {
            return 0.0;
        }
        let ankle = |foot: &Foot| match foot.phase {
            Phase::Stance => foot.ball.z - foot.sole.z,
            _ => foot.landing.ball.z - foot.sole.z,
        };
        let down = self.limbs.iter().filter(|it| it.contact.is_down);
        let own = down.map(|it| it.pose.ankle().z).fold(f32::MAX, f32::min);
        let hips = self.middle.z + body.pelvis.shift.value.z;
        let rearmost = feet.iter().map(ankle).fold(f32::MAX, f32::min);
        let straight = 1.0 - (body.travel.yaw_rate.abs() / 2.0).smooth_step();
        ramp(rearmost - own.max(hips) - STEADY, 0.05) * stopping * straight
    }

    /// How far the planted feet ask the body to hang back.
    pub(super) fn tug(&self, feet: &[Foot], forecast: &Forecast) -> Vector {
        let each = self.limbs.iter().zip(feet).enumerate();
        let locked =
            each.filter(|(_, (limb, foot))| foot.phase == Phase::Stance && !limb.is_skating);
        locked.fold(Vector::zero(), |sum, (index, (limb, foot))| {
            sum + foot.tug(&limb.steps(forecast, index, foot))
        })
    }
}
