//! The second half of a frame. It takes the probes' answers, plans ahead, and poses the character.

use super::{Context, Frame, Limb};
use crate::{
    LocalPose, Real,
    debug::Candidate,
    feet::{
        PlanterState, Trouble,
        animated::{Animated, Trunk},
        channel::Channel,
        foot::{Foot, Guard, Phase},
        forecast::Forecast,
        geometry::{Rotation, UP, Vector, Yaw, level},
        pelvis::Outlook,
        posing::LegGoal,
        state::{BodyState, Footing},
        steps::LONGEST_STANCE,
        swing::{Prediction, descent},
    },
    ground::Ground,
    math::Lane,
};

impl Frame {
    /// It says what was wrong with the frame, if anything.
    pub fn answer<T: Real>(
        &mut self,
        state: &mut PlanterState,
        pose: &mut (impl LocalPose<T> + ?Sized),
        context: &Context<T>,
        ground: &mut impl Ground,
    ) -> Option<Trouble> {
        if let Some(trouble) = self.trouble.replace(Trouble::NotAsked) {
            state.reset();
            return Some(trouble);
        }
        self.probes.cast(&self.space, context.settings.max_slope, ground);
        match state.body.is_clinging {
            true => self.grip(&mut state.body, &mut state.feet, context),
            false => self.plan(state, context),
        }
        let PlanterState { body, supports, feet, .. } = &mut *state;
        for id in feet.iter().flat_map(Foot::platforms).chain([body.carrier]) {
            supports.follow(id, &mut |id| ground.platform(id));
        }
        // Only a ground or a platform that answers with nonsense can take a correction so far.
        let most = 4.0 + 4.0 * self.radius;
        let is_near = |foot: &Foot| {
            (foot.ball - self.middle).length() + foot.corrections.tilt.value.length() < 2.0 * most
        };
        if body.pelvis.lift().value.abs() < 0.25 * most && feet.iter().all(is_near) {
            self.pose(body, feet, pose, context);
            for (limb, foot) in self.limbs.iter().zip(feet) {
                foot.report_contact(&limb.pose, body.footing == Footing::Grounded);
                foot.footstep = foot.footstep.filter(|_| !self.is_new);
            }
        } else {
            state.reset();
        }
        None
    }

    fn plan<T: Real>(&mut self, state: &mut PlanterState, context: &Context<T>) {
        let (PlanterState { body, feet, .. }, settings) = (&mut *state, context.settings);
        let dt = context.motion.dt;
        let is_grounded = body.footing == Footing::Grounded;
        if self.is_new && is_grounded {
            self.appear(body, feet, context);
        }
        let guard = Guard {
            // It is quick, but not instant, since a foot that pops is as bad as one that grazes an edge.
            fastest: if is_grounded { 3.8 + body.travel.top_speed } else { 50.0 },
            running: body.travel.running(),
            down: is_grounded.then(|| feet.iter().filter(|it| it.phase == Phase::Stance).count()),
            dt,
        };
        for (limb, foot) in self.limbs.iter().zip(&mut *feet) {
            let (answers, shape) = ((limb.sole_probes, &self.probes), foot.shape(&limb.pose));
            if foot.phase == Phase::Stance && !self.is_new {
                let references = [foot.support.plane, body.travel.floor];
                foot.find_support(answers, &shape, (references, settings.step_height));
            }
            // A plan that puts the foot in the ground, or far above where its leg can lift it, is wrong.
            if !(self.is_new && is_grounded)
                && (foot.guard(answers, &shape, guard) > 0.02 || foot.shortfall.y < -0.2)
            {
                foot.plan.iter_mut().for_each(|plan| plan.is_stale = true);
            }
        }
        if is_grounded {
            if !self.is_new {
                self.plan_swings(body, feet, context);
            }
            self.find_barriers(body, context);
            let size = |(limb, foot): (&Limb, &Foot)| {
                level(foot.ball - limb.pose.toe + limb.cleanup).length()
                    + foot.grade.length()
                    + (foot.ball.y - feet[0].ball.y).abs()
            };
            let size = self.limbs.iter().zip(&*feet).map(size).fold(0.0, f32::max);
            body.pelvis.slacken(size, if self.is_new { 1e3 } else { dt });
            let swinging = feet.iter().filter(|it| it.phase == Phase::Swing);
            if let Some(plan) = swinging.filter_map(|it| it.plan.as_ref()).next() {
                let way = body.travel.velocity().unit();
                body.pelvis.keep_time(plan.shift().dot(way), dt);
            }
            if self.is_tick || self.ahead.is_some() {
                self.plan_pelvis(body, feet, context);
            }
            if self.is_new {
                self.lift_first_heels(body, feet, context);
            }
        }
        self.judge_footing(state, context);
    }

    /// Puts the feet of a character that has just appeared straight onto the ground.
    fn appear<T: Real>(&mut self, body: &mut BodyState, feet: &mut [Foot], context: &Context<T>) {
        let step = context.settings.step_height;
        let floor = self.floor(step);
        body.travel.floor.gradient = floor.gradient;
        for (limb, foot) in self.limbs.iter().zip(&mut *feet) {
            let leeway = 0.7 * (level(foot.ball - self.middle).length() - 0.25).at_least(0.0);
            foot.find_support(
                (limb.sole_probes, &self.probes),
                &foot.shape(&limb.pose),
                ([floor; 2], step + leeway),
            );
            foot.ball.y = foot.support.plane.height(foot.ball);
            (foot.corrections.lift, foot.corrections.tilt) =
                (Channel::default(), Channel::still(foot.support.plane.gradient));
            foot.grade = foot.support.plane.gradient;
        }
        self.plan_swings(body, feet, context);
        for (limb, foot) in self.limbs.iter_mut().zip(feet) {
            foot.corrections.lift = Channel::default();
            let left = level(foot.landing.ball - foot.ball - foot.landing.offset.value).length();
            let is_landing = limb.timing.land < 0.2 && left < 0.2;
            if let Some(plan) =
                foot.plan.as_mut().filter(|_| foot.phase != Phase::Stance && is_landing)
            {
                // A foot that is about to land has no time to get there, so it begins at its foothold.
                plan.finish();
                foot.corrections.point = Channel::still(descent(plan.rise));
                (foot.corrections.offset.value, foot.support) =
                    (foot.landing.offset.value, plan.foothold);
            } else if foot.phase == Phase::Stance
                && context.legs.is_erect()
                && limb.timing.next_lift < LONGEST_STANCE
                && foot.lies_flat()
            {
                foot.plan = None;
                limb.timing = foot.timing(limb.contact, body.travel.velocity().length());
            } else if foot.phase == Phase::Stance && foot.plan.is_some() {
                (foot.corrections.offset.value, foot.ball) =
                    (foot.landing.offset.value, foot.landing.ball);
                let sidestep = core::mem::take(&mut foot.sidestep);
                foot.land();
                (foot.corrections.lift, foot.corrections.tilt) =
                    (Channel::default(), Channel::still(foot.support.plane.gradient));
                (foot.sidestep, limb.timing) =
                    (sidestep, foot.timing(limb.contact, body.travel.velocity().length()));
            }
            // It has been moved at a stroke, so the room that it had to its bounds says nothing.
            foot.room = Default::default();
            foot.place(&limb.pose, None, 0.0);
            foot.remember(&limb.pose, &foot.shape(&limb.pose), limb.cleanup);
            if foot.phase != Phase::Stance && !is_landing {
                foot.guard(
                    (limb.sole_probes, &self.probes),
                    &foot.shape(&limb.pose),
                    Guard { fastest: 1.0, running: 0.0, down: None, dt: 1.0 },
                );
            } else if foot.phase == Phase::Stance {
                foot.support.plane.at = foot.support.plane.under(foot.ball - foot.sole);
            }
        }
    }

    /// Raises the heels of a character that has just appeared, now that its pelvis is known.
    fn lift_first_heels<T: Real>(&self, body: &BodyState, feet: &mut [Foot], context: &Context<T>) {
        let carriage = body.posture(context.legs.is_erect()).carriage(self.middle);
        let each = self.limbs.iter().zip(feet).zip(&context.legs.each);
        for ((limb, foot), _) in each.filter(|it| it.1.toe.is_some()) {
            let hip = carriage.point(limb.animated.hip);
            foot.lift_heel(
                &limb.pose,
                (hip, limb.length, body.pelvis.slack),
                (0.0, limb.timing, body.travel.velocity().length()),
                1.0,
            );
            foot.remember(&limb.pose, &foot.shape(&limb.pose), limb.cleanup);
        }
    }

    #[inline]
    fn forecast<'a, T: Real>(
        &'a self,
        body: &'a BodyState,
        context: &'a Context<T>,
    ) -> Forecast<'a> {
        let corrections = (body.pelvis.stride_yaw.value, body.pelvis.shift.value);
        Forecast::new((context.motion, &self.space), &body.travel, &body.barriers, corrections)
    }

    #[inline]
    fn plan_swings<T: Real>(
        &mut self,
        body: &mut BodyState,
        feet: &mut [Foot],
        context: &Context<T>,
    ) {
        let mut candidates = self.candidates.take();
        for (index, limb) in self.limbs.iter().enumerate() {
            let Some(survey) = &limb.survey else { continue };
            let foot = &mut feet[index];
            let (forecast, seen) = (self.forecast(body, context), *foot);
            let (steps, floor) = (limb.steps(&forecast, index, &seen), body.travel.floor);
            let leg = &context.legs.each[index];
            let note = candidates.as_mut().map(|all| {
                all.retain(|it| it.limb != index);
                |place, verdict| {
                    let position = self.space.point_to_world(place);
                    all.retain(|it| (it.limb, it.position) != (index, position));
                    all.push(Candidate { limb: index, position, hold: None, verdict });
                }
            });
            body.travel.floor.gradient = survey.plan(
                (foot, leg),
                (&steps, limb.timing, &limb.target),
                (&self.probes, floor, &body.pelvis),
                context.settings,
                note,
            );
            let plan = foot.plan;
            if limb.contact.is_down {
                foot.cancel_needless_step(context.motion.dt);
            }
            if let Some((plan, partner)) = plan.zip(leg.partner.filter(|_| leg.is_erect)) {
                let (own, heading) = (plan.foothold.plane.at, limb.target.heading);
                let between = feet[partner].foothold_beside(own, heading) - own;
                body.travel.tilt_floor(between, heading);
            }
            body.is_rough = plan.is_some_and(|plan| {
                let is_off = |at: Vector| (plan.foothold.plane.height(at) - at.y).abs() > 0.05;
                let mut planted = feet.iter().filter(|it| it.phase == Phase::Stance);
                !plan.is_planar || planted.any(|it| is_off(it.contact_point()))
            });
        }
        self.candidates = candidates;
        // A step that was given up must not be planned for by the pelvis.
        for (limb, foot) in
            self.limbs.iter_mut().zip(feet).filter(|it| it.0.survey.is_some() && !self.is_new)
        {
            limb.timing = foot.timing(limb.contact, body.travel.velocity().length());
        }
    }

    #[inline]
    fn find_barriers<T: Real>(
        &self,
        body: &mut BodyState,
        &Context { legs, settings, .. }: &Context<T>,
    ) {
        let speed = body.travel.velocity().length();
        body.barriers.read(
            (&self.barrier_probes, &self.probes),
            (self.middle, settings.step_height),
            |barrier| {
                let hips =
                    self.limbs.iter().map(|it| (self.middle - it.animated.hip).dot(barrier.normal));
                // A turn may swing a hip toward it at any time, which matters less over a drop.
                let turned = self.radius.at_most(if barrier.is_wall { 0.3 } else { 0.1 });
                let hips = hips.fold(turned, f32::max);
                // A knee comes forward of its hip, and farther in a run. Wide hips swing it farther still in a turn.
                let knees = if barrier.is_wall {
                    let share = if legs.is_erect() { 1.3 } else { 0.3 };
                    0.4 + 0.03 * body.travel.top_speed
                        + share * (self.radius - 0.1).within(0.0, 0.3)
                } else {
                    0.0
                };
                let feet = self.limbs.iter().map(|it| {
                    (self.middle - it.animated.ankle() - it.animated.foot * 0.5).dot(barrier.normal)
                });
                // A wide stance needs room too, while the body stands.
                let stance = feet.fold(0.0, f32::max) * (1.0 - (speed / 0.8).smooth_step()) * 0.8;
                (hips.max(stance) + settings.half_width() + 0.07).max(knees)
            },
        );
    }

    fn plan_pelvis<T: Real>(&self, body: &mut BodyState, feet: &[Foot], context: &Context<T>) {
        let (mut pelvis, forecast) = (body.pelvis, self.forecast(body, context));
        let speed = body.travel.velocity().length();
        let predict = |each: &mut dyn FnMut(&Prediction, &Limb)| {
            for (index, (limb, foot)) in self.limbs.iter().zip(feet).enumerate() {
                let steps = limb.steps(&forecast, index, foot);
                each(&Prediction::new(foot, &steps, limb.timing), limb);
            }
        };
        pelvis.find_grade(feet, speed, self.is_new);
        let under = self.under_body.and_then(|it| self.probes.hit(it)).map(|it| it.plane.at);
        if !context.legs.is_erect() {
            pelvis.find_tilt(
                |each| predict(&mut |it, _| each(it)),
                (under, 2.0 * self.radius),
                self.is_new,
            );
        }
        // A placement that moves may snap up a stair, wherever it is now.
        let gap = under.map_or(0.0, |it| (-it.y).within(0.0, 0.15)) * (1.0 - speed.smooth_step());
        let mut outlook = Outlook::new(&pelvis, &forecast, (self.middle, self.leeway(), gap));
        predict(&mut |prediction, limb| {
            let shut = (2.0 * limb.animated.thigh.length() - limb.length).abs();
            outlook.add(prediction, [shut, limb.length]);
        });
        if let Some(first) = self.ahead {
            outlook.look_ahead((&self.probes, first), body.travel.top_speed, context.settings);
        }
        pelvis.plan_height(&outlook, (body.travel.top_speed, self.is_new), context.settings);
        body.pelvis = pelvis;
    }

    #[inline]
    fn pose<T: Real>(
        &self,
        body: &BodyState,
        feet: &mut [Foot],
        pose: &mut (impl LocalPose<T> + ?Sized),
        &Context { legs, motion, settings }: &Context<T>,
    ) {
        let weight = motion.weight.within(0.0, 1.0);
        let is_grounded = body.footing == Footing::Grounded;
        feet.iter_mut().for_each(|foot| foot.shortfall = Default::default());
        let has_appeared_in_the_air = self.is_new && !is_grounded;
        if weight == 0.0 || has_appeared_in_the_air {
            return;
        }
        let posture = body.posture(legs.is_erect()).weighted(weight);
        let carriage = posture.carriage(self.middle);
        let bent_trunk =
            legs.pose_body(pose, &self.trunk, (&posture, &carriage)).then(|| Trunk::of(legs, pose));
        if body.sway.presence.value > 0.0 && settings.arm_swing > 0.0 {
            legs.swing_arms(pose, &self.trunk, &body.sway, [weight, settings.arm_swing]);
        }
        let (stride_yaw, dt) =
            (body.pelvis.stride_yaw.value, if self.is_new { 1.0 } else { motion.dt });
        for ((limb, foot), leg) in self.limbs.iter().zip(feet).zip(&legs.each) {
            let animated = &limb.animated;
            let (hip, carried) = match &bent_trunk {
                None => (carriage.point(animated.hip), carriage.rotation),
                Some(trunk) => {
                    let moved = Animated::of(leg, trunk, pose);
                    (moved.hip, moved.parents[0].rotation * animated.parents[0].rotation.inverse())
                }
            };
            let shape = foot.shape(&limb.pose);
            let (mut ankle, mut rotation) = foot.placed(&shape);
            let mut toe = foot.corrections.heel.value;
            if limb.pitch != 0.0 {
                rotation = rotation * limb.pitched();
                // The toes straighten once they are off the ground.
                toe +=
                    limb.pitch * (1.0 - (limb.pose.clearance(foot.thickness) / 0.08).smooth_step());
            }
            rotation = rotation * Yaw::new(stride_yaw).rotation();
            if weight < 1.0 {
                (ankle, rotation) = (
                    animated.ankle().lerp(ankle, weight),
                    Rotation::identity().nlerp(rotation, weight),
                );
            }
            let (line, rotation) = (carried.unrotate(ankle - hip), carried.inverse() * rotation);
            let change = (line - animated.thigh - animated.shin).length_squared()
                + rotation.v.length_squared();
            if change < 1e-11 {
                (foot.knee, foot.ankle_rise, foot.least_heel) = (animated.knee(), 0.0, 0.0);
                foot.slack = limb.length - line.length();
                continue;
            }
            // A knee follows its foot outward, but hardly inward, where the other leg is.
            let yaw = foot.corrections.yaw.value;
            let knee_yaw = (stride_yaw + yaw * if yaw * leg.side > 0.0 { 0.7 } else { 0.15 })
                * weight
                - posture.yaw;
            let knee_yaw = match body.sway.presence.value {
                presence if presence == 0.0 || leg.is_erect => knee_yaw,
                // A leg that is splayed out takes its generated steps by yawing at the hip.
                presence => {
                    let own = level(animated.thigh + animated.shin);
                    let splay = presence * (own.length() / 0.2 - 1.0).smooth_step();
                    knee_yaw
                        + splay * (Yaw::between(own, own * 0.2 + level(line)).angle() - knee_yaw)
                }
            };
            let goal = LegGoal {
                line,
                rotation,
                knee_yaw,
                swivel: foot.corrections.swivel.value * leg.side * weight,
                hinge: foot.hinge,
                room: foot.room_below(&shape),
                normal: carried.unrotate(UP - foot.corrections.tilt.value).unit()
                    * settings.half_width(),
                toe: toe * weight,
                freedom: foot.corrections.freedom.value.within(0.0, 1.0),
                least_slack: foot.least_slack(body.travel.running(), dt),
                last_rise: foot.ankle_rise,
                dt,
            };
            let posed = legs.pose_leg(pose, (leg, animated), &goal);
            foot.slack = posed.slack;
            foot.shortfall = carried.rotate(posed.shortfall);
            foot.knee = carried.rotate(posed.thigh - line * 0.5);
            foot.ankle_rise = posed.rise;
            foot.note_ankle_limit(posed.pitch, dt);
        }
    }
}
