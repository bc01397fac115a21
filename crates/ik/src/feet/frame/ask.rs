//! The first half of a frame. It moves everything on, and lists the probes. Only heights are left to their answers.

use super::{Context, Frame, MOST_FIRST_SURVEYS, MOST_SURVEYS, footing::fading};
use crate::{
    LocalPose, Real,
    feet::{
        PlanterState, Trouble,
        animated::{Animated, Trunk},
        barriers::Barriers,
        foot::{Foot, Phase, Timing},
        forecast::Forecast,
        generator::Generator,
        geometry::{Plane, Vector, level},
        pelvis::{TICK, probe_ahead},
        space::{Drift, Platforms},
        state::{BodyState, Footing},
        swing::{Prediction, Survey, Target},
    },
    math::Lane,
};

impl Frame {
    pub fn ask<T: Real>(
        &mut self,
        state: &mut PlanterState,
        pose: &(impl LocalPose<T> + ?Sized),
        context: &Context<T>,
        platforms: Platforms,
    ) {
        self.trouble = match context.motion.is_finite() {
            true => self.read(pose, context).err(),
            false => Some(Trouble::Motion),
        };
        if self.trouble.is_none() {
            self.advance(state, context, platforms);
        }
    }

    #[inline]
    fn read<T: Real>(
        &mut self,
        pose: &(impl LocalPose<T> + ?Sized),
        context: &Context<T>,
    ) -> Result<(), Trouble> {
        let (legs, motion) = (context.legs, context.motion);
        if pose.joint_count() < legs.rest.len() {
            return Err(Trouble::Pose);
        }
        (self.trunk, self.middle) = (Trunk::of(legs, pose), Vector::zero());
        for (limb, leg) in self.limbs.iter_mut().zip(&legs.each) {
            limb.animated = Animated::of(leg, &self.trunk, pose);
            limb.length = limb.animated.thigh.length() + limb.animated.shin.length();
            self.middle += limb.animated.hip * (1.0 / legs.each.len() as f32);
        }
        let from_middle =
            self.limbs.iter().map(|it| level(it.animated.hip - self.middle).length_squared());
        self.radius = from_middle.fold(0.0, f32::max).square_root();
        self.space.move_to(&motion.placement);
        self.asked = (motion.placement, motion.gait.map(|(gait, _)| gait.id));
        self.limbs.iter().all(|it| it.animated.is_finite()).then_some(()).ok_or(Trouble::Pose)
    }

    fn advance<T: Real>(
        &mut self,
        state: &mut PlanterState,
        context: &Context<T>,
        platforms: Platforms,
    ) {
        let (PlanterState { body, supports, feet, generator }, motion) = (state, context.motion);
        supports.advance(&self.space, platforms, |id| {
            feet.iter().flat_map(Foot::platforms).chain([body.carrier]).any(|it| it == Some(id))
        });
        let (dt, rise) = (motion.dt, -supports.drift(body.carrier).point(level(self.middle)).y);
        if body.vertical.is_on_lift && rise * body.vertical.rate > 0.0 {
            supports.ride(level(self.middle));
        }
        let drift = *supports.drift(body.carrier);
        self.is_new =
            body.footing == Footing::Unknown || self.has_teleported(body, &drift, context);
        if self.is_new {
            // Characters that appear together plan in different frames, if their clips are out of step.
            let until_tick =
                motion.gait.map_or(0.0, |(_, seconds)| (seconds.abs() % f64::from(TICK)) as f32);
            *body = BodyState {
                footing: Footing::Grounded,
                until_tick,
                is_rough: true,
                barriers: Barriers::new(until_tick / TICK),
                ..BodyState::default()
            };
        }
        let is_continuous =
            body.travel.advance(motion, &self.space, &self.trunk, (!self.is_new).then_some(&drift));
        self.rise_rate = if self.is_new || dt < 1e-4 { 0.0 } else { rise / dt };
        if motion.is_airborne && !matches!(body.footing, Footing::Airborne(_)) {
            body.footing = Footing::Airborne(if self.is_new { 1.0 } else { 0.0 });
        }
        body.until_tick -= dt;
        self.is_tick = body.until_tick < 0.0 || !is_continuous || body.footing == Footing::Landing;
        if body.until_tick < 0.0 {
            body.until_tick = (body.until_tick + TICK).at_least(0.0);
        }
        self.probes.clear();

        if !self.is_new {
            body.barriers.carry(&drift);
            for foot in &mut *feet {
                let height = foot.ball.y;
                foot.carry(supports, &drift);
                if matches!(body.footing, Footing::Airborne(_)) {
                    foot.ball.y = height;
                }
            }
        }
        if let Footing::Airborne(seconds) = body.footing {
            body.footing = Footing::Airborne(seconds + dt);
            self.skip_generating(generator, body, motion);
            self.fly(body, feet, context, [fading(seconds), fading(seconds + dt)]);
            body.is_clinging = false;
        } else if motion.is_clinging && context.legs.each.iter().any(|it| it.is_splayed) {
            return self.cling((body, generator), feet, context, &drift);
        } else {
            if core::mem::take(&mut body.is_clinging) {
                // Its feet know nothing of the ground round them.
                body.footing = Footing::Landing;
                self.is_tick = true;
            }
            self.walk((body, generator), feet, context, (&drift, is_continuous));
        }
        self.probe_under_body(body);
    }

    /// In the air the corrections fade, and go with the character. Only the guard goes on working.
    fn fly<T: Real>(
        &mut self,
        body: &mut BodyState,
        feet: &mut [Foot],
        context: &Context<T>,
        [before, after]: [f32; 2],
    ) {
        let (share, dt) = (after / before.at_least(1e-6), context.motion.dt);
        body.pelvis.fade(share);
        (body.barriers, self.barrier_probes) = Default::default();
        for ((limb, foot), leg) in self.limbs.iter_mut().zip(feet).zip(&context.legs.each) {
            limb.cleanup = foot.last.cleanup * share;
            limb.place(leg, self.middle, body);
            if self.is_new {
                *foot = Foot::new(leg, &limb.pose, false);
            }
            foot.fade(share, dt);
            foot.place(&limb.pose, Some(Plane::default()), dt);
            foot.remember(&limb.pose, &foot.shape(&limb.pose), limb.cleanup);
            let reach = [context.settings.step_height, 0.05];
            limb.sole_probes = foot.probe_sole(
                (leg, context.settings),
                (0.0, reach),
                (false, false, 0.0),
                &mut self.probes,
            );
            limb.survey = None;
        }
    }

    fn walk<T: Real>(
        &mut self,
        (body, generator): (&mut BodyState, &mut Generator),
        feet: &mut [Foot],
        context: &Context<T>,
        (drift, mut is_continuous): (&Drift, bool),
    ) {
        let &Context { legs, settings, motion } = context;
        let (is_landing, stride_yaw) =
            (body.footing == Footing::Landing, body.pelvis.stride_yaw.value);
        if let Some(point) = motion.path.iter().find(|it| it.seconds > 0.4).or(motion.path.last()) {
            body.barriers.forget_drops_before(
                self.space.drift_since(&point.placement).point(body.travel.body),
            );
        }
        if is_landing {
            body.pelvis.come_to_rest();
        } else if !self.is_new {
            body.pelvis.carry(drift, self.middle, (body.travel.raw_velocity, motion.dt));
        }
        body.pelvis.advance((&body.travel, &body.barriers), (legs.is_erect(), settings), motion.dt);
        body.footing = Footing::Grounded;
        self.has_changed_over = !match motion.is_generated {
            true => self.generate(generator, (body, feet), context, (drift, is_landing)),
            false => self.skip_generating(generator, body, motion),
        };
        is_continuous &= !self.has_changed_over;
        self.is_tick |= self.has_changed_over;
        let dropped = core::mem::replace(&mut body.hips_height, self.middle.y) - self.middle.y;
        if self.has_changed_over && !self.is_new && !is_landing {
            // A stand has its hips higher than a stride does, which would pull a trailing foot off the ground.
            body.sway.offset.value.y += dropped;
        }
        let (space, seen) = (self.space, &*body);
        let ground_yaw = if self.is_new { 0.0 } else { drift.yaw() };
        let yawed = ground_yaw + stride_yaw - seen.pelvis.stride_yaw.value;
        let forecast = Forecast::new(
            (motion, &space),
            &seen.travel,
            &seen.barriers,
            (seen.pelvis.stride_yaw.value, seen.pelvis.shift.value),
        );

        self.follow_steps(feet, (seen, &forecast), context, (drift, is_continuous, is_landing));
        if self.is_tick && !self.is_new {
            self.relieve_strain(feet, &forecast, context);
        }
        let tug = if self.is_tick { self.tug(feet, &forecast) } else { seen.pelvis.tug };
        let has_landed = self.correct_feet(feet, (seen, &forecast), context, yawed);
        self.probe_feet(feet, (seen, &forecast), context);
        let is_due = self.is_tick || seen.pelvis.is_due();
        let is_low = legs.is_erect() && seen.pelvis.is_low();
        self.ahead = is_due.then(|| probe_ahead(&forecast, is_low, &mut self.probes)).flatten();

        body.pelvis.tug = tug * (1.0 - body.travel.spinning());
        // A foot may have been waiting for the one that landed, so as to take a step of its own.
        if has_landed && feet.iter().any(Foot::may_be_waiting) {
            body.until_tick = 0.0;
        }
        let speed = body.travel.velocity().length();
        body.pelvis.balance = self.balance(feet, speed);
        body.pelvis.behind_feet = self.behind_feet(feet, body);
        let (floor, range) = (Plane::level_at(level(self.middle)), 1.2 + self.radius + 0.2 * speed);
        self.barrier_probes =
            body.barriers.probe((floor, range), (speed, motion.dt), settings, &mut self.probes);
    }

    /// Adds the probes under each sole, and those for any swing that needs a new plan.
    #[inline]
    fn probe_feet<T: Real>(
        &mut self,
        feet: &[Foot],
        (body, forecast): (&BodyState, &Forecast),
        &Context { legs, settings, .. }: &Context<T>,
    ) {
        let (mut surveys, leeway) = (0, self.leeway());
        for (index, ((limb, foot), leg)) in
            self.limbs.iter_mut().zip(feet).zip(&legs.each).enumerate()
        {
            let ground = match &foot.plan {
                Some(plan) if foot.phase != Phase::Stance => plan.ground(foot.ball),
                _ => foot.support.plane.height(foot.ball),
            };
            let step = settings.step_height + if self.is_new { 0.5 + leeway } else { 0.0 };
            // A plan may be far out, so the probes start above the sole and the floor that the placement is following too.
            let sole = foot.ball.y + limb.pose.clearance(foot.thickness);
            let highest = body.travel.floor.height(foot.ball).at_least(0.0).max(sole);
            let above = (highest - 0.15 - ground).within(0.0, 1.0);
            let reach = [step + 0.03 + above, step + 0.3];
            limb.sole_probes = foot.probe_sole(
                (leg, settings),
                (ground, reach),
                (self.is_tick, body.is_rough, body.travel.running()),
                &mut self.probes,
            );

            let mut timing = limb.timing;
            let is_due = match &foot.plan {
                _ if self.is_new => true,
                _ if !self.is_tick || !limb.is_about_to_swing(body.travel.velocity().length()) => {
                    false
                }
                Some(plan) => !plan.suits(&limb.target, timing),
                None => true,
            };
            limb.survey = None;
            if is_due && surveys < if self.is_new { MOST_FIRST_SURVEYS } else { MOST_SURVEYS } {
                if self.is_new && foot.phase == Phase::Stance {
                    // A foot that appears on the ground chooses its foothold there and then.
                    timing = Timing { next_lift: timing.lift, ..Default::default() };
                    let steps = limb.steps(forecast, index, foot);
                    limb.target = Target::new(
                        (foot, leg),
                        (&steps, timing),
                        (&body.barriers, Vector::zero()),
                        settings,
                    );
                    limb.timing = timing;
                }
                let steps = limb.steps(forecast, index, foot);
                let prediction = Prediction::new(foot, &steps, timing);
                let is_coarse = foot.plan.map_or(!body.is_rough, |it| it.is_planar);
                let expected =
                    (body.travel.floor, is_coarse, if self.is_new { 0.5 + leeway } else { 0.0 });
                limb.survey = Some(Survey::new(
                    (&prediction, &limb.target),
                    (leg, settings),
                    expected,
                    &mut self.probes,
                ));
                surveys += 1;
            }
        }
    }
}
