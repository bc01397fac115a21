//! Whether the character is on the ground, in the air, or somewhere else altogether.

use super::{Context, Frame};
use crate::{
    Real,
    feet::{
        PlanterState,
        foot::Foot,
        geometry::{Plane, level},
        space::Drift,
        state::{BodyState, Footing},
    },
    math::Lane,
};

/// A frame that is longer than so many seconds starts afresh.
const LONGEST_FRAME: f32 = 0.3;
/// With no ground this near under it, a character is in the air. A capsule on a stair's edge is nearer.
const GROUND_BELOW: f32 = 0.3;
const GROUND_ABOVE: f32 = 0.6;
/// The corrections fade out over so many seconds in the air.
const FADE_SECONDS: f32 = 0.15;

/// The share of the corrections that is left after so many seconds in the air.
pub(super) fn fading(seconds: f32) -> f32 {
    1.0 - (seconds / FADE_SECONDS).smooth_step()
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

    /// Whether the placement is going up faster than any ground could take it.
    #[inline]
    pub(super) fn is_shooting_up(&self, body: &BodyState) -> bool {
        self.rise_rate > 1.5 + 1.5 * body.travel.velocity().length()
    }

    #[inline]
    pub(super) fn probe_under_body(&mut self, body: &BodyState) {
        let (place, leeway) = (level(self.middle) + body.pelvis.shift.value, self.leeway());
        let is_due = self.is_tick || body.footing != Footing::Grounded || self.is_shooting_up(body);
        self.under_body = is_due
            .then(|| self.probes.add_down(place, [GROUND_ABOVE + leeway, GROUND_BELOW + leeway]));
    }

    /// The floor under the body: what its probe found, if that is near the placement's, or else the placement's.
    #[inline]
    pub(super) fn floor(&self, step_height: f32) -> Plane {
        let found = self.under_body.and_then(|it| self.probes.hit(it)).map(|it| it.plane);
        found
            .filter(|it| it.at.y.abs() < 0.5 * step_height + self.leeway())
            .unwrap_or(Plane::level_at(level(self.middle)))
    }

    /// Judges from the probe under the body whether the character has left the ground, or come down.
    pub(super) fn judge_footing<T: Real>(&self, state: &mut PlanterState, context: &Context<T>) {
        let PlanterState { body, feet, .. } = state;
        let is_rising = self.is_shooting_up(body);
        body.rising =
            is_rising.then(|| body.rising.map_or(0.0, |seconds| seconds + context.motion.dt));
        let Some(under) = self.under_body.map(|it| self.probes.hit(it)) else { return };
        let gap = under.map(|it| -it.plane.at.y - self.leeway());
        // A body over a crack or an edge is still on the ground while a foot has a hold at its level.
        let has_hold = |foot: &Foot| {
            foot.support.is_walkable && foot.support.plane.at.y.abs() < GROUND_BELOW + self.leeway()
        };
        let is_stranded = |foot: &Foot| {
            let way = foot.ball - level(self.middle);
            way.y.abs()
                > context.settings.step_height + 0.4 + self.leeway() + 1.2 * level(way).length()
        };
        match (body.footing, gap) {
            (Footing::Airborne(_), Some(gap)) if !context.motion.is_airborne => {
                let is_level = self.rise_rate.abs() < 0.5 + body.travel.velocity().length();
                if gap < 0.02 && !is_rising || is_level {
                    body.footing = Footing::Landing;
                }
            }
            (Footing::Airborne(_), _) => {}
            (_, None) if !feet.iter().any(has_hold) => {
                body.footing = Footing::Airborne(if self.is_new { FADE_SECONDS } else { 0.0 });
            }
            (_, Some(gap)) if body.rising > Some(0.03) && gap > 0.1 => {
                body.footing = Footing::Airborne(0.0)
            }
            _ if feet.iter().any(is_stranded) => body.footing = Footing::Airborne(0.0),
            _ => {}
        }
        body.carrier = under.map_or(body.carrier, |it| it.platform);
    }
}
