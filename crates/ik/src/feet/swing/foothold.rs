//! Where in a landing area a sole lies best: on one tread, flat, with its ball supported, and back from any riser.

use super::{Target, survey::Sample};
use crate::{
    debug::Verdict,
    feet::{
        geometry::{Plane, UP, Vector, level},
        legs::{Leg, TOES},
        probes::{Patch, mean_gradient},
    },
    math::Lane,
};

/// A foot may land this far ahead of its place in the stride, or this far behind it.
const MOST_SHIFT: f32 = 0.21;
/// The cost of the whole of that shift, where that of a ball with nothing under it is 4.
const SHIFT_COST: f32 = 0.35;
/// The same for a shift downhill by a foot with no toe, which cannot reach a lower tread on tiptoe.
const DOWNHILL_COST: f32 = 1.4;
/// The cost of leaving the foothold of the last survey for one that is far from it.
const CHANGE_COST: f32 = 0.25;
/// A riser that is nearer than this to the end of the sole forces a sharp swing. One that touches it costs this much.
const RISER_ROOM: f32 = 0.19;
const RISER_COST: f32 = 2.5;
/// The cost of making a walker crouch by a whole leg more than a stair does, and of standing a leg above or below the body.
const CROUCH_COST: f32 = 8.0;
const UNEVEN_COST: f32 = 3.0;
/// The cost of standing a leg behind the body, for a foot that the animation has ahead of it. The body would look about to topple.
const TOPPLING_COST: f32 = 6.0;
/// A gap of this size under a sole costs half as much as having nothing there.
const GAP: f32 = 0.04;

/// A row of probes along a foot's heading, on alternate sides of its sole.
pub(super) struct LandingArea {
    /// Where the stride wants the ball.
    ball: Vector,
    heading: Vector,
    /// The vector from the middle of the sole to its left edge.
    left: Vector,
    /// The vector from there to where the body will be.
    to_body: Vector,
    /// Whether the foot is going to stay there.
    is_standing: bool,
    /// How far ahead of the body it should then be, if it is a biped's leading foot.
    least_lead: Option<f32>,
    /// The distances along the heading from the ball to the ankle, to the front of the sole, and to the first probe.
    ankle: f32,
    front: f32,
    start: f32,
    pub spacing: f32,
    /// How far the toes reach beyond that front. They may hang over an edge, and must stay out of a riser.
    toes: f32,
}

pub(super) struct Choice {
    pub foothold: Patch,
    /// Which way it should be moved for another look, if the ground is wrong along one side of it.
    pub sidestep: Option<Vector>,
}

impl Choice {
    pub fn on(patch: Patch, ball: Vector) -> Self {
        Self {
            foothold: Patch {
                plane: Plane { at: patch.plane.under(ball), ..patch.plane },
                ..patch
            },
            sidestep: None,
        }
    }
}

/// A sole, laid at one place.
struct Lie {
    patch: Patch,
    cost: f32,
    /// The parts of that which are for being near a riser, and for being above or below the body's floor.
    crowding: f32,
    strain: f32,
    /// How badly its left side and its right side are supported, from 0 to 1.
    sides: [f32; 2],
}

impl LandingArea {
    pub fn new(target: &Target, leg: &Leg, half_width: f32, count: usize) -> Self {
        let (ankle, front) = (-leg.foot_length, leg.forefoot);
        let beyond = half_width + MOST_SHIFT + 0.06;
        let (start, end) = (ankle - beyond, front + beyond);
        let lead = (target.animated - target.body).dot(target.heading);
        Self {
            ball: target.ball,
            heading: target.heading,
            left: UP.cross(target.heading) * half_width,
            to_body: level(target.body - target.ball),
            is_standing: target.is_standing,
            least_lead: (leg.is_erect && lead > 0.2).then_some(0.5 * leg.foot_length),
            spacing: (end - start) / (count.max(2) - 1) as f32,
            // Long toes may use up half of the room to a riser, or there would be no tread left under the ball.
            toes: (leg.tip - front - 0.5 * RISER_ROOM).max((leg.tip - front).min(TOES)),
            ankle,
            front,
            start,
        }
    }

    fn along(&self, index: usize) -> f32 {
        self.start + self.spacing * index as f32
    }

    /// How far a place is from the strip that the probes cover.
    pub fn distance(&self, place: Vector) -> f32 {
        let (way, end) = (place - self.ball, self.front + self.ankle - self.start);
        let beside = way - self.heading * way.dot(self.heading).within(self.start, end);
        (beside.length() - 1.5 * self.left.length()).at_least(0.0)
    }

    pub fn place(&self, index: usize) -> Vector {
        self.ball
            + self.heading * self.along(index)
            + if index.is_multiple_of(2) { self.left } else { -self.left }
    }

    /// It tries places along the row. It prefers the `last` one that was chosen, more so as the `seconds` to the landing
    /// run out. `floor` is the height of the ground under the body then, if that is known. Where there is no ground, the
    /// foothold is at the `fallback` height. `note` gets each place, with what is most against it.
    pub fn choose(
        &self,
        samples: &[Sample],
        (last, seconds): (Option<Vector>, f32),
        (floor, fallback): (Option<f32>, f32),
        note: &mut Option<impl FnMut(Vector, Verdict)>,
    ) -> Choice {
        let change_cost = CHANGE_COST * (1.0 + 0.2 / (seconds * seconds + 0.01));
        let tries = (MOST_SHIFT / self.spacing + 0.5) as i32;
        let mut heights = samples.iter().filter_map(|it| Some(it.ground?.plane.at.y));
        let rise =
            heights.next().zip(heights.next_back()).map_or(0.0, |(back, front)| front - back);
        let is_flat_footed = self.front > 0.0 && !self.is_standing;
        let mut best: Option<Lie> = None;
        // Going outward lets most far places be ruled out by their shift alone.
        for shift in (0..=2 * tries)
            .map(|it| (it + 1) / 2 * (1 - it % 2 * 2))
            .map(|it| it as f32 * self.spacing)
        {
            let moved =
                last.map_or(0.0, |last| ((last - self.ball).dot(self.heading) - shift).abs());
            let cost =
                if is_flat_footed && shift * rise < 0.0 { DOWNHILL_COST } else { SHIFT_COST };
            let price = cost * (shift / MOST_SHIFT) * (shift / MOST_SHIFT)
                + change_cost * (moved / MOST_SHIFT).at_most(1.0);
            let least = best.as_ref().map_or(f32::MAX, |it| it.cost);
            if let Some(note) = note {
                let (place, verdict) = self.flaw((samples, floor), shift, [price, fallback]);
                note(place, verdict);
            }
            if price < least
                && let Some(lie) =
                    self.lay((samples, floor), shift).filter(|it| it.cost + price < least)
            {
                best = Some(Lie { cost: lie.cost + price, ..lie });
            }
        }
        let Some(Lie { patch, sides: [left, right], .. }) = best else {
            let foothold = Patch {
                plane: Plane::level_at(Vector { y: fallback, ..self.ball }),
                ..Patch::default()
            };
            return Choice {
                foothold,
                sidestep: Some(self.to_body.unit() * (2.5 * self.left.length())),
            };
        };
        // Beside a kerb either side would do, so the foot goes outward, away from the other one.
        let is_kerb = samples.iter().all(|it| it.ground.is_some());
        let side = if is_kerb { -self.to_body.dot(self.left) } else { right - left };
        let sidestep = ((left - right).abs() > 0.7).then(|| self.left * 2.2_f32.copysign(side));
        // A foot is not left to stand on its toes at an edge, if there may be more room toward the body.
        let inward = self.to_body.across(self.heading);
        let is_perched = self.is_standing && left.min(right) > 0.33 && inward.length() > 0.25;
        let sidestep = sidestep.or(is_perched.then(|| inward.unit() * 0.15));
        Choice { foothold: patch, sidestep }
    }

    /// A place, and what is most against it, if its shift costs this `price`.
    #[cold]
    fn flaw(
        &self,
        ground @ (samples, _): (&[Sample], Option<f32>),
        shift: f32,
        [price, fallback]: [f32; 2],
    ) -> (Vector, Verdict) {
        let Some(Lie { patch, cost, crowding, strain, .. }) = self.lay(ground, shift) else {
            let nearest = ((shift - self.start) / self.spacing + 0.5) as usize;
            let ground = samples.get(nearest).and_then(|it| it.ground);
            let place = Vector {
                y: ground.map_or(fallback, |it| it.plane.at.y),
                ..self.ball + self.heading * shift
            };
            return (place, if ground.is_some() { Verdict::TooSteep } else { Verdict::NoGround });
        };
        let overhang = cost - crowding - strain;
        let verdict = if price >= overhang.max(crowding).max(strain) {
            Verdict::OffStride
        } else if strain > overhang.max(crowding) {
            Verdict::OffLevel
        } else if overhang > crowding {
            Verdict::Overhangs
        } else {
            Verdict::NearRiser
        };
        (patch.plane.at, verdict)
    }

    /// The cost of a foothold's height, for a body over this `floor`.
    fn strain(&self, foothold: Vector, floor: f32) -> f32 {
        let drop = floor - foothold.y;
        if self.is_standing {
            let lead = (foothold - self.ball - self.to_body).dot(self.heading);
            let behind = self.least_lead.map_or(0.0, |least| (least - lead).at_least(0.0));
            return UNEVEN_COST * drop.abs() + TOPPLING_COST * behind;
        }
        // A leg that reaches far out has less left to reach down with.
        let spread = level(foothold - self.ball - self.to_body).length_squared();
        CROUCH_COST * (drop + 0.5 * spread - 0.25).min(drop).at_least(0.0)
    }

    /// The sole is tilted as the ground's own faces are, so that it is level on stairs, and is as low as it can go.
    fn lay(&self, (samples, floor): (&[Sample], Option<f32>), shift: f32) -> Option<Lie> {
        // The sole is long enough to have a probe under each side.
        let margin = (self.spacing - 0.5 * (self.front - self.ankle)).at_least(0.01);
        let (back, front) = (shift + self.ankle - margin, shift + self.front + margin);
        let each = || samples.iter().enumerate().map(|(index, it)| (index, self.along(index), it));
        let under = || each().filter(|it| (back..=front).contains(&it.1));
        let walkable = || under().filter_map(|it| it.2.ground.filter(|it| it.is_walkable));
        let (gradient, ball) = (mean_gradient(walkable()), self.ball + self.heading * shift);
        let through = |patch: Patch| Patch {
            plane: Plane { at: Plane { gradient, ..patch.plane }.under(ball), gradient },
            ..patch
        };
        let patch = walkable().map(through).max_by(|a, b| a.plane.at.y.total_cmp(&b.plane.at.y))?;

        let (mut cost, mut crowding, mut sides) = (0.0, [0_f32; 2], [[0.0, 1e-3]; 2]);
        for (index, along, sample) in each() {
            let gap = sample.ground.map(|it| patch.plane.height(it.plane.at) - it.plane.at.y);
            let beyond = (back - along).max(along - front);
            if sample.is_wall || gap.is_some_and(|gap| gap < -0.025) {
                // A foot that is going to stay has no swing to make.
                let needed = RISER_ROOM * if self.is_standing { 0.65 } else { 1.0 };
                let room = (beyond
                    - self.spacing
                    - self.left.length()
                    - self.toes * f32::from(along > shift))
                    / needed;
                let lack = (1.0 - room).at_least(0.0);
                crowding[usize::from(along > shift)] =
                    crowding[usize::from(along > shift)].max(RISER_COST * lack * lack);
            }
            if beyond > self.spacing {
                continue;
            }
            // A dip under part of a sole hardly counts, or a foot would shift far on any rough ground.
            let gap = gap
                .filter(|_| sample.ground.is_some_and(|it| it.is_walkable))
                .map(|it| it.at_least(0.0) / GAP);
            let fault = gap.map_or(1.0, |gap| gap * gap / (gap * gap + 1.0));
            // A heel may hang over an edge, as people's do. The ball of the foot may not, nor may the ankle of a foot
            // that has no toe.
            let forward = ((along - back) / (front - back)).within(0.0, 1.0);
            // A sole bridges a crack that runs across it, unless that is right under the ball.
            let is_ground = |index: usize| samples.get(index).is_some_and(|it| it.ground.is_some());
            let is_crack =
                !is_ground(index) && is_ground(index + 2) && is_ground(index.wrapping_sub(2));
            if !is_crack || (along - shift - self.front).abs() < 0.75 * self.spacing {
                cost += fault * if self.front > 0.0 { 1.5 } else { 0.15 + 3.0 * forward * forward };
            }
            if beyond <= 0.0 {
                sides[index % 2] = [sides[index % 2][0] + fault, sides[index % 2][1] + 1.0];
            }
        }
        let strain = floor.map_or(0.0, |floor| self.strain(patch.plane.at, floor));
        Some(Lie {
            patch,
            strain,
            cost: cost + crowding[0] + crowding[1] + strain,
            crowding: crowding[0] + crowding[1],
            sides: sides.map(|[sum, count]| sum / count),
        })
    }
}
