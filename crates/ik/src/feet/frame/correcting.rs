//! Moves every foot's corrections on by a frame, within their bounds.

use super::{Context, Frame, Limb};
use crate::{
    Real,
    feet::{
        channel::Channel,
        foot::{Duty, Foot, Leash, Phase, keep_apart, keep_behind, part_knees},
        forecast::Forecast,
        geometry::{LEFT, Yaw, level},
        state::BodyState,
        swing::Target,
    },
    math::Lane,
};

impl Frame {
    /// `yawed` is how far the ground has yawed under the stride in this frame. It says whether a foot has landed.
    #[inline]
    pub(super) fn correct_feet<T: Real>(
        &mut self,
        feet: &mut [Foot],
        (body, forecast): (&BodyState, &Forecast),
        &Context { legs, settings, motion }: &Context<T>,
        yawed: f32,
    ) -> bool {
        let dt = if self.is_new { 0.0 } else { motion.dt };
        let (carriage, speed) =
            (body.posture(legs.is_erect()).carriage(self.middle), body.travel.velocity().length());
        let (left, spinning) =
            (Yaw::new(body.pelvis.stride_yaw.value).rotate(LEFT), body.travel.spinning());
        let keep_inside = |index: usize, limb: &Limb, foot: &mut Foot| {
            let is_low = limb.timing.land < 0.15 || foot.phase != Phase::Swing;
            foot.keep_inside(
                (&legs.each[index], &limb.pose),
                (&body.barriers, is_low),
                settings.half_width(),
                dt,
            );
        };

        for (index, (limb, leg)) in self.limbs.iter_mut().zip(&legs.each).enumerate() {
            let partner = leg.partner.map(|it| &feet[it]).filter(|it| it.phase == Phase::Stance);
            let (partner, foot) = (partner.map(|it| [it.ball, it.sole]), &mut feet[index]);
            limb.timing = foot.timing(limb.contact, speed);
            if self.is_tick && limb.is_about_to_swing(speed) {
                let (steps, surroundings) =
                    (limb.steps(forecast, index, foot), (&body.barriers, body.pelvis.grade.value));
                limb.target =
                    Target::new((foot, leg), (&steps, limb.timing), surroundings, settings);
                // Beside a barrier it is the partner that has to make room.
                let is_free = body.barriers.each().all(|it| it.distance(limb.target.ball) > 0.4);
                if let Some(partner) = partner.filter(|_| limb.target.is_standing && is_free) {
                    limb.target.avoid(partner, (left * leg.side, leg), settings);
                }
                foot.landing = limb.target.landing(foot);
            } else if self.is_tick && foot.phase == Phase::Stance {
                foot.plan = None;
            }
            limb.before = foot.corrections;
            foot.elapsed += dt;
            if foot.phase == Phase::Stance {
                foot.hold(&limb.pose, limb.is_on_heel, yawed, dt);
                foot.settle(&limb.pose, limb.duty == Duty::MustBear, speed, dt);
                if limb.is_skating {
                    foot.skate(limb.before.offset, dt);
                }
            } else {
                foot.swing(&limb.pose, limb.timing, speed, dt);
            }
            limb.unbounded = foot.corrections.offset.value;
            foot.load_ball(body.travel.floor.gradient, dt);
            let leash = Leash {
                leg,
                pose: &limb.pose,
                is_under_trunk: !leg.is_erect && !leg.is_splayed && limb.generated.is_none(),
                hip: carriage.point(limb.animated.hip),
                length: limb.length,
                radius: self.radius,
                left,
                speed,
                hip_speed: speed + self.radius * body.travel.yaw_rate.abs(),
                spinning,
                lift: limb.timing.lift,
                dt,
            };
            foot.spare_knee(&leash, &body.barriers);
            foot.bound(&leash);
            keep_inside(index, limb, foot);
        }

        for (index, leg) in legs.each.iter().enumerate().filter(|it| it.1.side > 0.0) {
            let Some(pair) = leg.partner.map(|other| [index, other]) else { continue };
            let Ok(feet) = feet.get_disjoint_mut(pair) else { continue };
            let keep_inside = |side: usize, foot: &mut Foot| {
                keep_inside(pair[side], &self.limbs[pair[side]], foot)
            };
            // A generated step goes straight to its landing, so the gap to keep is that of the stance.
            let meant = pair
                .map(|it| &self.limbs[it])
                .map(|it| it.generated.as_ref().map_or(&it.pose, |it| &it.home));
            keep_apart(
                feet,
                (pair.map(|it| &self.limbs[it].pose), meant),
                (left, settings.foot_width),
                keep_inside,
                dt,
            );
        }

        for (index, &[.., next]) in legs.layout.neighbours.iter().enumerate() {
            let Some(next) = next else { continue };
            let [own, other] = [index, next].map(|it| &self.limbs[it]);
            if let (Some(from), Some(to), Ok(feet)) =
                (&own.generated, &other.generated, feet.get_disjoint_mut([index, next]))
            {
                let ahead = level(to.home.toe - from.home.toe);
                keep_behind(feet, [&own.pose, &other.pose], (ahead, settings.foot_width), dt);
            }
        }

        let Channel { value: lift, rate: rising } = body.pelvis.lift();
        let mut has_landed = false;
        for ((limb, foot), leg) in self.limbs.iter_mut().zip(&mut *feet).zip(&legs.each) {
            let mut pivoting = 0.0;
            if foot.phase == Phase::Stance {
                let (corrections, before) = (&mut foot.corrections, &limb.before);
                corrections.offset.set(corrections.offset.value, before.offset.value, dt);
                corrections.yaw.set(corrections.yaw.value, before.yaw.value, dt);
                pivoting = (corrections.yaw.value - before.yaw.value - yawed) / dt.at_least(1e-3);
            } else if foot.corrections.offset.value != limb.unbounded && limb.generated.is_none() {
                // A generated step keeps pressing for its place, or it would land in its neighbour's way.
                foot.yield_to(foot.corrections.offset.value - limb.unbounded, dt);
            }
            let (height, hip) = (foot.ball.y, carriage.point(limb.animated.hip));
            foot.place(&limb.pose, None, dt);
            let hip_height = Channel { value: hip.y, rate: rising };
            foot.limit_climb(height, (&limb.pose, hip_height), &body.travel, dt);
            foot.find_clearance(&limb.pose, [body.travel.running(), limb.timing.land], dt);
            if foot.phase == Phase::Step(0.0) {
                foot.land();
                (has_landed, limb.timing) = (true, foot.timing(limb.contact, speed));
            }
            if leg.toe.is_some() && !self.is_new {
                foot.lift_heel(
                    &limb.pose,
                    (hip, limb.length, body.pelvis.slack),
                    (pivoting, limb.timing, speed),
                    dt,
                );
            }
            let shape = foot.shape(&limb.pose);
            foot.remember(&limb.pose, &shape, limb.cleanup);
            foot.update_shortfall(&shape, hip, limb.length);
        }
        if let ([one, other], [first, second]) = (feet, &*self.limbs)
            && legs.each[0].partner.is_some()
        {
            let left = left * legs.each[0].side;
            part_knees(
                [one, other],
                ([&first.pose, &second.pose], [first, second].map(|it| it.animated.knee())),
                (left, settings.foot_width),
                lift,
                dt,
            );
        }
        has_landed
    }
}
