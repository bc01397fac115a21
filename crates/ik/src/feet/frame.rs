//! One frame of a planter, in two halves: up to the probes, and from their answers.

use alloc::vec::Vec;

use super::{
    Motion, Trouble, Turn, UP, Vector,
    ahead::Ahead,
    animated::{Animated, LegPose, TrunkPose},
    correction::BodyCorrection,
    easing,
    foot::{Foot, Orders},
    forecast::Change,
    legs::{Leg, Legs},
    level,
    pelvis::{LONGEST_FRAME, Pelvis},
    posing::carriage,
    reflex::Feeler,
    scan::{Answers, MOST_RISE, Spot},
    space::{Drift, Platforms, Space},
    state::{BodyState, Footing, PlanterState},
    stride::Stride,
};
use crate::{
    Real,
    ground::{Ground, Probe},
    math::{Lane, Lanes},
};

/// With no ground this near its origin, a character is in the air. A capsule on a stair's edge is nearer.
const GROUND_ABOVE: f32 = 0.6;
const GROUND_BELOW: f32 = 0.3;
const FADE_SECONDS: f32 = 0.15;

/// What the first half hands to the second.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub space: Space,
    pub trunk: TrunkPose,
    pub limbs: Vec<Limb>,
    /// The middle of the hips.
    pub middle: Vector,
    /// Whether there is no plan to go on from.
    pub is_fresh: bool,
    /// Whether it is time to plan the pelvis, and to look over the other plans.
    is_tick: bool,
    feels_for_ground: bool,
    /// Where the body's correction takes the trunk: as it is wanted, and from posing on, as it is shown.
    pub carriage: Drift,
    /// What the frame has been given up for.
    pub trouble: Option<Trouble>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Limb {
    pub pose: LegPose,
    above_knee: Turn,
    orders: Orders,
    /// Set at a tick: its length, and how far the pose has its hip from the gait's.
    pub length: f32,
    pub hip_offset: Vector,
}

impl Frame {
    pub fn new<T: Real>(legs: &Legs<T>) -> Self {
        Self {
            space: Space::new(legs.upright, crate::Placement::default()),
            trunk: TrunkPose::default(),
            limbs: alloc::vec![Limb::default(); legs.each.len()],
            middle: Vector::zero(),
            is_fresh: true,
            is_tick: false,
            feels_for_ground: false,
            carriage: Drift::default(),
            trouble: Some(Trouble::NotAsked),
        }
    }

    /// Takes its own lane of the poses.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take<L: Lanes<One = f32>>(
        &mut self,
        lane: usize,
        trunk: &TrunkPose<L>,
        legs: &[Animated<L>],
    ) {
        (self.trunk, self.middle) = (trunk.lane(lane), Vector::zero());
        for (limb, leg) in self.limbs.iter_mut().zip(legs) {
            (limb.pose, limb.above_knee) = (leg.pose.lane(lane), leg.parents[1].turn.lane(lane));
            self.middle += limb.pose.hip * (1.0 / legs.len() as f32);
        }
    }

    /// Brings the state into this frame, and works out what to probe, unless the input is unusable.
    #[inline]
    pub fn start(
        &mut self,
        state: &mut PlanterState,
        legs: &[Leg],
        motion: &Motion,
        platforms: Platforms,
    ) {
        if !motion.is_finite() {
            self.trouble = Some(Trouble::Motion);
        }
        match self.trouble {
            None => self.begin(state, legs, motion, platforms),
            Some(_) => state.reset(),
        }
    }

    fn begin(
        &mut self,
        state: &mut PlanterState,
        legs: &[Leg],
        motion: &Motion,
        platforms: Platforms,
    ) {
        self.space.move_to(&motion.placement);
        let PlanterState { body, supports, feet } = &mut *state;
        supports.advance(&self.space, platforms, |id| {
            let prints = feet.iter().flat_map(|foot| &foot.prints[..foot.planned]);
            prints.map(|print| print.platform).chain([body.carrier]).any(|it| it == Some(id))
        });
        let (drift, dt) = (*supports.drift(body.carrier), motion.dt);
        if dt > LONGEST_FRAME || body.travel.is_teleport(&self.trunk, &drift, dt) {
            body.footing = Footing::Unknown;
        }
        let is_known = body.footing != Footing::Unknown;
        let change =
            body.travel.advance(motion, &self.space, &self.trunk, is_known.then_some(&drift));
        match (body.footing, motion.is_airborne) {
            (Footing::Unknown, is_airborne) => {
                body.habit = 0.0;
                (body.fade, body.footing) =
                    (1.0, if is_airborne { Footing::Airborne } else { Footing::Landing });
            }
            (Footing::Grounded | Footing::Landing, true) => state.fade_to(Footing::Airborne),
            _ => {}
        }
        let PlanterState { body, supports, feet } = state;
        self.is_fresh = body.footing == Footing::Landing;
        let is_knot = body.footing == Footing::Grounded
            && body.pelvis.carry(&drift, level(self.middle), dt)
            || self.is_fresh;
        let is_upset =
            |foot: &Foot| !foot.detour.is_over() || foot.prints[0].platform != body.carrier;
        if self.is_fresh
            || matches!(change, Change::Switched(_))
            || is_knot && (!body.travel.is_as_planned() || feet.iter().any(is_upset))
        {
            body.pelvis.upset();
        }
        self.is_tick = is_knot && !body.pelvis.go_on();
        let has_risen = drift.point(level(self.middle)).y < -0.05;
        self.feels_for_ground =
            !motion.is_airborne && (is_knot || has_risen || body.footing == Footing::Airborne);
        self.limbs.iter_mut().for_each(|limb| limb.orders.clear());
        if body.footing == Footing::Airborne {
            for foot in feet {
                foot.planned = foot.planned.min(1);
                foot.carry(supports, dt);
            }
            return;
        }

        let forecast = body.travel.forecast(motion);
        let mut lifted = feet.iter().filter(|foot| !foot.goal.is_down).count();
        for (index, ((foot, leg), Limb { pose, orders, .. })) in
            feet.iter_mut().zip(legs).zip(&mut self.limbs).enumerate()
        {
            if self.is_fresh {
                *foot = Foot {
                    hinge: leg.hinge,
                    correction: foot.correction,
                    is_planted: foot.is_planted,
                    ..Foot::default()
                };
            }
            foot.carry(supports, dt);
            let may_step = lifted < legs.len().div_ceil(3);
            if let Some(forecast) = &forecast {
                let stride = Stride::new(forecast, index, leg, pose);
                stride.keep_up(foot, change, orders);
                if self.is_tick || foot.twist_strain() > 0.9 {
                    stride.review(foot, may_step, orders);
                    lifted += usize::from(foot.planned == 0);
                }
                stride.order(foot, self.is_tick, orders);
            } else {
                let feeler = Feeler { leg, pose, dt };
                if self.is_fresh || matches!(change, Change::Switched(_)) {
                    feeler.take_over(foot, level(self.middle), orders);
                } else {
                    let (drift, contact) =
                        (supports.drift(foot.prints[0].platform), motion.contacts.get(index));
                    feeler.lock(
                        foot,
                        drift,
                        contact.map(|&it| it > 0.5),
                        (body.travel.velocity.length(), may_step),
                        orders,
                    );
                    lifted += usize::from(orders.is_rerouted);
                }
                feeler.order(foot, orders);
            }
        }
    }

    /// How far the ground under a long body's middle may be from that under its pelvis.
    fn leeway(&self) -> f32 {
        MOST_RISE * level(self.middle - self.trunk.at).length()
    }

    fn probe_under_body(&self) -> Option<Probe> {
        self.feels_for_ground.then(|| {
            let [above, below] = [GROUND_ABOVE, GROUND_BELOW].map(|it| it + self.leeway());
            self.space.probe(level(self.middle) + UP * above, above + below)
        })
    }

    /// In the order that [`finish`](Self::finish) wants their answers.
    pub fn probes(&self) -> impl Iterator<Item = Probe> {
        let rows = self.limbs.iter().flat_map(|limb| limb.orders.rows());
        self.probe_under_body().into_iter().chain(rows.flat_map(|row| row.probes(&self.space)))
    }

    /// Takes the answers, and works out where the body and the feet should be.
    pub fn finish(
        &mut self,
        state: &mut PlanterState,
        legs: &[Leg],
        motion: &Motion,
        ground: &mut impl Ground,
    ) {
        if self.trouble.is_some() {
            return;
        }
        let answers = &mut |probe: &Probe| ground.probe(probe);
        let under = self
            .probe_under_body()
            .map(|probe| Spot::new(self.middle, answers(&probe), &self.space));
        if state.body.footing != Footing::Airborne {
            self.place_feet(state, legs, motion, answers);
            state.body.footing = Footing::Grounded;
        }
        let platforms = &mut |id| ground.platform(id);
        if let Some(under) = under {
            self.judge_footing(state, under);
            state.supports.follow(state.body.carrier, platforms);
        }
        for (foot, limb) in state.feet.iter().zip(&self.limbs) {
            if limb.orders.survey_count + limb.orders.glances[0].count > 0 {
                foot.prints[..foot.planned]
                    .iter()
                    .for_each(|print| state.supports.follow(print.platform, platforms));
            }
        }
        self.correct_body(&mut state.body, motion.dt);
    }

    fn place_feet(
        &mut self,
        state: &mut PlanterState,
        legs: &[Leg],
        motion: &Motion,
        answers: &mut impl Answers,
    ) {
        let PlanterState { body, feet, .. } = state;
        let (forecast, dt) = (body.travel.forecast(motion), (!self.is_fresh).then_some(motion.dt));
        let speed = body.travel.velocity.length();
        let (mut need, mut floors) = (0_f32, [f32::MAX, f32::MIN]);
        for (index, ((foot, leg), limb)) in
            feet.iter_mut().zip(legs).zip(&mut self.limbs).enumerate()
        {
            let Limb { pose, above_knee, orders, hip_offset, .. } = limb;
            let (goal, hinge) = match &forecast {
                Some(forecast) => {
                    let stride = Stride::new(forecast, index, leg, pose);
                    need = need.max(stride.path.untidiness);
                    if self.is_tick {
                        *hip_offset = stride.hip_offset();
                    }
                    (
                        stride.answer(foot, orders, &self.space, answers, &mut body.habit, dt),
                        stride.path.hinge,
                    )
                }
                None => {
                    let goal = Feeler { leg, pose, dt: motion.dt }.answer(
                        foot,
                        orders,
                        &self.space,
                        answers,
                        dt,
                    );
                    // A knee that is well bent shows its axis.
                    let bend = pose.bend(*above_knee);
                    (goal, (foot.hinge * 0.1 + bend * bend.length_squared()).unit())
                }
            };
            foot.follow(goal, pose, (level(self.middle), speed), dt.unwrap_or(0.0));
            if (foot.hinge - hinge).length_squared() > 1e-8 {
                foot.hinge = foot.hinge.lerp(hinge, dt.map_or(1.0, |dt| easing(dt, 0.2))).unit();
            }
            need = need.max(level(foot.goal.ankle - pose.ankle()).length_squared() / 4e-4);
            for print in &foot.prints[..foot.planned] {
                (need, floors) = (
                    need.at_least(print.steepness * 10.0),
                    [floors[0].at_most(print.at.y), floors[1].at_least(print.at.y)],
                );
            }
        }
        let need = need.max((floors[1] - floors[0]) / 0.02).smooth_step();
        body.care += (need - body.care)
            * dt.map_or(1.0, |dt| easing(dt, if need > body.care { 0.1 } else { 0.5 }));
        if body.care.max(need) < 1e-3 {
            body.care = 0.0;
        }
        if self.is_tick {
            self.limbs
                .iter_mut()
                .for_each(|limb| limb.length = limb.pose.thigh.length() + limb.pose.shin.length());
            if self.is_fresh {
                body.pelvis = Pelvis::starting_at(motion.gait.map_or(0.0, |(_, seconds)| seconds));
            }
            let ahead = Ahead {
                forecast: forecast.as_ref(),
                velocity: body.travel.velocity,
                middle: self.middle,
                limbs: &self.limbs,
                feet,
                legs,
            };
            body.pelvis.plan(&ahead, body.travel.velocity, body.care, self.is_fresh);
            body.travel.note_plan();
        }
        // Slow to recover, since one step with both feet on a tread is not the end of the stairs.
        let slowing = body.pelvis.slowing(body.travel.velocity);
        body.slowing += (slowing - body.slowing)
            * dt.map_or(1.0, |dt| easing(dt, if slowing > body.slowing { 0.1 } else { 0.6 }));
    }

    /// A body over a gap is still grounded while a foot bears it.
    fn judge_footing(&self, state: &mut PlanterState, under: Spot) {
        let bears = |foot: &Foot| {
            foot.goal.is_down
                && foot.prints[0].is_solid
                && foot.prints[0].at.y > -GROUND_BELOW - self.leeway()
        };
        let is_lost = state.body.pelvis.correction(0).lift.abs() > 1.5 + self.leeway();
        match state.body.footing {
            Footing::Airborne if under.is_solid => state.fade_to(Footing::Landing),
            Footing::Grounded if is_lost || !under.is_solid && !state.feet.iter().any(bears) => {
                let fade = state.body.fade;
                state.fade_to(Footing::Airborne);
                // A character that appears in the air has nothing to fade from.
                state.body.fade = if self.is_fresh && fade >= 1.0 { 1.0 } else { 0.0 };
            }
            _ => {}
        }
        if under.is_solid {
            state.body.carrier = under.platform;
        }
    }

    /// Works out the body's correction. The legs' follow from it.
    fn correct_body(&mut self, body: &mut BodyState, dt: f32) {
        body.fade = (body.fade + dt / FADE_SECONDS).at_most(1.0);
        let wanted = match body.footing {
            Footing::Grounded => body.pelvis.correction(self.limbs.len()),
            _ => BodyCorrection::default(),
        };
        self.carriage = carriage(&wanted, self.middle);
        body.correction.show(wanted, body.fade.smooth_step());
    }
}
