//! Whether the character is on the ground, in the air, or somewhere else altogether.

use super::{Context, Frame};
use crate::{
    Real,
    feet::{
        PlanterState,
        foot::{Foot, Phase},
        geometry::{Plane, level},
        probes::Patch,
        space::Drift,
        state::{BodyState, Footing, Vertical},
    },
    math::Lane,
};

/// A frame that is longer than so many seconds starts afresh.
const LONGEST_FRAME: f32 = 0.3;
/// With no ground this near under it, a character is in the air. A capsule on a stair's edge is nearer.
const GROUND_BELOW: f32 = 0.3;
const GROUND_ABOVE: f32 = 0.6;
/// No walkable ground is steeper than this gradient.
const STEEPEST: f32 = 1.5;
/// Ground that rises or falls more slowly than this, in legs a second, is followed by the feet's own probes.
const LIFT_SPEED: f32 = 0.05;
/// The corrections fade out over so many seconds in the air.
const FADE_SECONDS: f32 = 0.15;

/// The share of the corrections that is left after so many seconds in the air.
pub(super) fn fading(seconds: f32) -> f32 {
    1.0 - (seconds / FADE_SECONDS).smooth_step()
}

/// Whether a body goes up or down at a `rate` that no slope could explain, by more than a `margin`.
#[inline]
fn is_too_steep(body: &BodyState, rate: f32, margin: f32) -> bool {
    rate.abs() > margin + STEEPEST * level(body.travel.raw_velocity).length()
}

impl Frame {
    /// How far the ground under the middle of a long body may be from the placement's, on a slope.
    #[inline]
    pub(super) fn leeway(&self) -> f32 {
        if self.limbs.len() > 2 { self.radius } else { 0.0 }
    }

    /// Whether the character has moved farther than a walk, a fall or a stair can explain.
    #[inline]
    pub(super) fn has_teleported<T: Real>(
        &self,
        body: &BodyState,
        drift: &Drift,
        context: &Context<T>,
    ) -> bool {
        let (moved, dt) = (body.travel.moved(&self.trunk, drift), context.motion.dt);
        let most_rise = match body.footing {
            Footing::Grounded => {
                context.settings.step_height + 0.05 + 1.2 * level(moved).length() + 3.0 * dt
            }
            _ => 1.0 + 12.0 * dt,
        };
        let strayed = (level(moved) - body.travel.velocity() * dt).length();
        !(dt <= LONGEST_FRAME && strayed <= 0.5 + 12.0 * dt && moved.y.abs() <= most_rise)
    }

    #[inline]
    pub(super) fn probe_under_body(&mut self, body: &BodyState) {
        let is_moving =
            self.rise_rate.abs() > 1.0 || is_too_steep(body, self.rise_rate, LIFT_SPEED);
        let is_due = self.is_tick || body.footing != Footing::Grounded || is_moving;
        // A body that leans away from a drop is over the ledge, which says nothing of whether it is falling.
        let is_falling = self.rise_rate < 0.0 && body.vertical.rate < 0.0;
        let place = level(self.middle) + body.pelvis.shift.value * f32::from(!is_falling);
        let reach = [GROUND_ABOVE + self.leeway(), GROUND_BELOW + self.leeway()];
        self.under_body = is_due.then(|| self.probes.add_down(place, reach));
    }

    /// The floor under the body: what its probe found, if that is near the placement's, or else the placement's.
    #[inline]
    pub(super) fn floor(&self, step_height: f32) -> Plane {
        let found = self.under_body.and_then(|it| self.probes.hit(it)).map(|it| it.plane);
        found
            .filter(|it| it.at.y.abs() < 0.5 * step_height + self.leeway())
            .unwrap_or(Plane::level_at(level(self.middle)))
    }

    /// Follows the placement's height. `gap` is how far it is above the ground, if that is known and walkable.
    fn watch_height(&self, body: &mut BodyState, gap: Option<f32>, dt: f32) {
        let (last, rate) = (body.vertical, self.rise_rate);
        let slower = rate.abs().min(last.rate.abs());
        // A snap onto a stone may follow a slope, but is much faster than that was.
        let is_even = slower > 0.7 * rate.abs().max(last.rate.abs()) || last.is_on_lift;
        let goes_on = rate * last.rate > 0.0 && slower > LIFT_SPEED && is_even;
        let keeps_gap =
            gap.zip(last.gap).is_some_and(|(a, b)| (a - b).abs() < 0.2 * rate.abs() * dt);
        // A capsule that walks off a stone may keep its gap for a frame by chance.
        let is_sure =
            keeps_gap && (last.keeps_gap || level(body.travel.raw_velocity).length() < 0.2);
        body.vertical = Vertical {
            seconds: if goes_on { last.seconds + dt } else { 0.0 },
            is_on_lift: goes_on && is_sure && is_too_steep(body, slower, LIFT_SPEED),
            keeps_gap,
            rate,
            gap,
        };
    }

    /// Whether a jump or a fall that the game has not reported has taken the body this `gap` above the ground.
    fn has_taken_off(&self, body: &BodyState, gap: f32) -> bool {
        let Vertical { rate, seconds, .. } = body.vertical;
        let (is_far, hanging) = (gap >= GROUND_BELOW, body.pelvis.lift().value - self.leeway());
        match rate > 0.0 {
            _ if seconds < 0.03 => false,
            true => is_far,
            false => is_far && hanging > 0.1 || gap > 0.05 && hanging > GROUND_BELOW,
        }
    }

    /// Judges from the probe under the body whether the character has left the ground, or come down.
    pub(super) fn judge_footing<T: Real>(&self, state: &mut PlanterState, context: &Context<T>) {
        let (PlanterState { body, feet, .. }, step_height) = (state, context.settings.step_height);
        let under = self.under_body.map(|it| self.probes.hit(it));
        let gap = under.flatten().map(|it| -it.plane.at.y - self.leeway());
        // A capsule that slides over the side of a stone keeps its gap too, and is on no lift.
        let is_walkable = under.flatten().is_some_and(|it| it.is_walkable);
        self.watch_height(body, gap.filter(|_| is_walkable), context.motion.dt);
        let Some(under) = under else { return };
        // A body over a crack or an edge is still on the ground while a foot has a hold at its level, or is heading for one.
        let is_hold =
            |it: &Patch| it.is_walkable && it.plane.at.y.abs() < GROUND_BELOW + self.leeway();
        let has_hold = |foot: &Foot| {
            is_hold(&foot.support) || foot.plan.is_some_and(|it| is_hold(&it.foothold))
        };
        let is_stranded = |foot: &Foot| {
            let way = foot.ball - level(self.middle);
            // A runner's swinging foot may lag far above stairs that fall away under it.
            let margin = if foot.phase == Phase::Stance { 0.4 } else { 0.9 };
            way.y.abs() > step_height + margin + self.leeway() + 1.2 * level(way).length()
        };
        match (body.footing, gap) {
            (Footing::Airborne(_), Some(gap)) if !context.motion.is_airborne => {
                // A round capsule stays a little above a slope or a stair.
                let slope = if gap < 0.12 { body.travel.velocity().length() } else { 0.0 };
                let is_rising = self.rise_rate > 0.0 && is_too_steep(body, self.rise_rate, 1.5);
                let is_level = self.rise_rate.abs() < 0.5 + slope || body.vertical.is_on_lift;
                if gap < 0.02 && !is_rising || is_level {
                    body.footing = Footing::Landing;
                }
            }
            (Footing::Airborne(_), _) => {}
            (_, None) if !feet.iter().any(has_hold) => {
                body.footing = Footing::Airborne(if self.is_new { FADE_SECONDS } else { 0.0 });
            }
            _ if self.has_taken_off(body, gap.unwrap_or(GROUND_BELOW))
                || feet.iter().any(is_stranded) =>
            {
                body.footing = Footing::Airborne(0.0)
            }
            _ => {}
        }
        body.carrier = under.map_or(body.carrier, |it| it.platform);
    }
}
