//! How good a stance is, judged from its grips alone. That is far cheaper than posing the body. Lengths are in limbs.

use alloc::{vec, vec::Vec};

use super::{Context, Effort, spots::Spot};
use crate::{
    climb::{
        Y, Z,
        grip::{Grip, On},
        heading::Aim,
        moves::Moves,
        physique::{Limb, Physique},
        posture::Posture,
    },
    debug::Verdict,
    math::Lane,
    whole_body::{Rotation, Vector, surface::Plane},
};

/// What a squared strain of one limb's length costs against a unit of progress: in an easy search, and in a hard one.
const STRAIN: [f64; 2] = [0.17, 0.04];
/// At this many of its own lengths from its ease, a limb's strain is three times the square.
const HARD_STRAIN: f64 = 0.9;
/// Two limbs keep at least this share of the gap that they have at ease, so they cannot cross. Two hands or two
/// feet never need more than the second, so that a broad body can take a narrow ladder.
const LEAST_GAP: [f64; 2] = [0.3, 0.2];
const MOST_STRETCH: f64 = 0.95;
/// A body with a speed keeps its hands and feet this much nearer together, so that its trunk has room to move evenly.
const COMPACT: f64 = 0.84;
/// What the destination's hold is worth: on the way, and when it is had or there is no easy way on.
const PRIZE: [f64; 2] = [0.25, 3.0];
/// What it costs that a foot is on bare rock among holds, on the floor, or on nothing, and that a hand is on nothing.
const OFF_HOLDS: [f64; 4] = [0.15, 0.4, 0.5, 10.0];
/// On the way up past the lip of a roof, a foot that is so many limbs in under the hands would trap its leg there. There is one
/// depth for an easy search, and one for a hard one. It costs more than to hang, so the feet cut loose.
const UNDERCUT: [f64; 2] = [0.6, 0.35];
const TRAPPED: f64 = 1.0;
/// Easy routes fall no farther behind the record than this, and a hard one must beat the record by as much.
const SLACK: f64 = 0.1;
/// The leading limbs have arrived when they are this near to a point.
const NEAR: f64 = 0.4;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Judge {
    /// The root and the frame of the stance that a search starts from, and the length of a limb.
    root: Vector,
    frame: Rotation,
    unit: f64,
    span: f64,
    is_bare: bool,
    /// The unit direction along the rock, or zero.
    pub way: Vector,
    destination: Option<Vector>,
    prize: Option<usize>,
    /// How much each limb's place counts as progress. Those in front lead. They are chosen once for a heading, since the
    /// climber could go round in circles if its scores changed on the way.
    pub leads: Vec<f64>,
    has_leads: bool,
    /// Whether a search only mends the stance, since there is nowhere to go or no way to.
    pub is_held_up: bool,
    /// A hard route has to get the hands on, or the feet would creep up into a crouch where the holds end.
    is_by_hands: bool,
    /// How far the body is behind the farthest that it has been.
    behind: f64,
    /// The way that is left at the start of a search, and the most that a route may leave.
    pub start: f64,
    bar: f64,
    /// What strain costs, and what the prize is worth.
    values: [f64; 2],
    /// Against gravity, and the plane behind which a foot is trapped.
    up: Vector,
    undercut: Option<Plane>,
}

/// Where a body is best put for a stance: its root, and its frame's axes.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    pub root: Vector,
    axes: [Vector; 3],
}

impl Fit {
    /// The body faces the rock at its grips, and has its head as near to that of a `frame` as it can. Its hands and
    /// feet are at ease at this share of their usual `span`.
    #[inline]
    pub fn new<'a>(
        physique: &Physique,
        (frame, span): (Rotation, f64),
        stance: impl Iterator<Item = &'a Spot> + Clone,
    ) -> Self {
        let inward = stance.clone().fold(frame.rotate(Z) * 0.1, |sum, it| sum - it.normal).unit();
        let up = frame.rotate(Y).across(inward).unit();
        let (mut fit, mut count) =
            (Self { root: Vector::zero(), axes: [up.cross(inward), up * span, inward] }, 1e-9);
        let (mut places, mut eases) = (Vector::zero(), Vector::zero());
        for (spot, limb) in stance.clone().zip(&physique.limbs).filter(|it| it.0.grip.is_held()) {
            (places, eases, count) = (places + spot.at, eases + limb.ease, count + 1.0);
        }
        fit.root = (places - fit.turned(eases)) * (1.0 / count);
        fit.root +=
            inward * physique.past_faces(fit.root, inward, stance.map(|it| (it.at, it.normal)));
        fit
    }

    #[inline]
    pub fn turned(&self, offset: Vector) -> Vector {
        self.axes[0] * offset.x + self.axes[1] * offset.y + self.axes[2] * offset.z
    }

    /// The sum over the limbs of the square of how far each is from its ease, which then grows faster.
    #[inline]
    pub fn strain<'a>(&self, physique: &Physique, stance: impl Iterator<Item = &'a Spot>) -> f64 {
        let each =
            stance.zip(&physique.limbs).filter(|it| it.0.grip.is_held()).map(|(spot, limb)| {
                let squared = (spot.at - self.root - self.turned(limb.ease)).length_squared()
                    / (limb.length * limb.length);
                squared * (1.0 + 2.0 * squared / (HARD_STRAIN * HARD_STRAIN))
            });
        each.sum()
    }

    /// Why a limb may not take a spot while the `others` keep theirs, if it may not.
    #[inline]
    pub fn flaw<'a>(
        &self,
        physique: &Physique,
        limb: usize,
        spot: &Spot,
        others: impl Iterator<Item = &'a Spot>,
    ) -> Option<Verdict> {
        let ours = &physique.limbs[limb];
        let mut others = others
            .zip(&physique.limbs)
            .enumerate()
            .filter(|(other, it)| *other != limb && it.0.grip.is_held() && spot.grip.is_held());
        others.find_map(|(_, (other, theirs))| {
            let (gap, usual) =
                (spot.at - other.at, self.turned((ours.ease - theirs.ease).across(Z)));
            let span =
                MOST_STRETCH * (ours.length + theirs.length + (ours.root - theirs.root).length());
            // Round an outer edge, the way from one to the other is longer than the straight line.
            let parting = spot.normal - other.normal;
            let wrap = 1.0
                - 0.25 * parting.length_squared().at_most(2.5) * f64::from(parting.dot(gap) > 0.0);
            let is_pair = physique.is_upright && ours.is_hand == theirs.is_hand;
            let least = (LEAST_GAP[0] * usual.length()).at_most(if is_pair {
                LEAST_GAP[1]
            } else {
                f64::MAX
            });
            match (
                gap.length_squared() < span * span * wrap,
                gap.dot(usual) > least * usual.length(),
            ) {
                (true, true) => None,
                (true, false) => Some(Verdict::Crosses),
                (false, _) => Some(Verdict::TooFar),
            }
        })
    }
}

impl Judge {
    pub fn new(limbs: usize) -> Self {
        Self { leads: vec![0.0; limbs], ..Self::default() }
    }

    pub fn forget(&mut self) {
        (self.has_leads, self.behind) = (false, 0.0);
    }

    /// The root, in model units, and the frame of the stance that a search starts from.
    pub fn place(&self) -> (Vector, Rotation) {
        (self.root * self.unit, self.frame)
    }

    /// Takes the heading, as it is from the stance that the `moves` lead to.
    pub(super) fn aim(&mut self, Context { physique, site, aim, pace }: &Context, moves: &Moves) {
        self.frame = site.wall().map_or(moves.last().frame, |it| it.turn);
        (self.unit, self.is_bare, self.up) = (site.unit, site.is_bare(), site.up);
        self.span = if pace.speed.is_some() && physique.is_upright { COMPACT } else { 1.0 };
        let posture = Posture::on(physique, site, moves.planned(), (self.frame, 0.0));
        self.root = posture.map_or(self.root, |it| it.root * (1.0 / site.unit));
        let (destination, centre) = (*aim, site.point_out(self.root * site.unit));
        let (destination, prize) = match destination {
            Aim::Point(point) => (Some(point), None),
            Aim::Hold(index) => (
                site.hold(index).map(|it| it.position + it.span * it.share_nearest(centre)),
                Some(index),
            ),
            Aim::Stay | Aim::Along(_) | Aim::Stick(_) => (None, None),
        };
        (self.destination, self.prize) =
            (destination.map(|it| site.point_in(it) * (1.0 / site.unit)), prize);
        let way = match *aim {
            Aim::Along(way) => site.direction_in(way).unit(),
            Aim::Stick(way) => self.frame.rotate(way),
            _ => self.destination.map_or(Vector::zero(), |it| (it - self.root).unit()),
        };
        let way = way.across(self.frame.rotate(Z));
        self.way = if way.length() > 0.1 { way.unit() } else { Vector::zero() };
        if !core::mem::replace(&mut self.has_leads, true) {
            let (way, count) = (self.frame.unrotate(self.way), self.leads.len());
            let middle =
                physique.limbs.iter().map(|it| it.ease.dot(way)).sum::<f64>() / count as f64;
            let ahead = |limb: usize| physique.limbs[limb].ease.dot(way) - middle;
            let farthest = (0..count).map(|limb| ahead(limb).abs()).fold(1e-9, f64::max);
            let bias = if pace.speed.is_none() { 0.6 } else { 0.3 };
            let lead = |limb: usize| (1.0 + bias * ahead(limb) / farthest) / count as f64;
            self.leads.iter_mut().enumerate().for_each(|(limb, it)| *it = lead(limb));
        }
    }

    pub(super) fn has_arrived(
        &self,
        physique: &Physique,
        mut grips: impl Iterator<Item = Grip>,
    ) -> bool {
        match (self.prize, self.destination) {
            (Some(prize), _) => grips.any(|it| it.hold() == Some(prize)),
            (None, Some(point)) => {
                let is_near = |at: Vector| {
                    let gap = self.frame.unrotate(point - at);
                    gap.across(Z).length() < NEAR && gap.z.abs() < 1.0
                };
                let middle = physique.limbs.iter().fold(Vector::zero(), |sum, it| sum + it.ease);
                let middle =
                    self.root + self.frame.rotate(middle) * (1.0 / physique.limbs.len() as f64);
                is_near(middle)
                    || grips.any(|it| it.is_held() && is_near(it.position * (1.0 / self.unit)))
            }
            (None, None) => false,
        }
    }

    pub(super) fn fit<'a>(
        &self,
        physique: &Physique,
        stance: impl Iterator<Item = &'a Spot> + Clone,
    ) -> Fit {
        Fit::new(physique, (self.frame, self.span), stance)
    }

    /// The way that is left to go from a stance.
    #[inline]
    pub(super) fn remaining<'a>(
        &self,
        physique: &Physique,
        fit: &Fit,
        stance: impl Iterator<Item = &'a Spot>,
    ) -> f64 {
        let leads = self
            .leads
            .iter()
            .zip(&physique.limbs)
            .map(|(lead, it)| lead * f64::from(it.is_hand || !self.is_by_hands));
        let each = stance.zip(&physique.limbs).zip(leads);
        let Some(destination) = self.destination else {
            // A limb that hangs is taken to be at ease.
            let held = each.filter(|it| it.0.0.grip.is_held());
            let ease = |limb: &Limb| self.frame.rotate(limb.ease).dot(self.way);
            let (sum, leads) = held.fold((0.0, 1e-9), |(sum, leads), ((spot, limb), lead)| {
                (sum + (spot.ahead - ease(limb)) * lead, leads + lead)
            });
            return -sum / leads * f64::from(self.way != Vector::zero());
        };
        let (front, leads) =
            each.fold((Vector::zero(), 1e-9), |(sum, leads), ((spot, limb), lead)| {
                let at =
                    if spot.grip.is_held() { spot.at } else { fit.root + fit.turned(limb.ease) };
                (sum + at * lead, leads + lead)
            });
        (destination - front * (1.0 / leads)).length()
    }

    /// Sets the terms for a search from the first of the `spots`. Easy routes lower the score, and hard ones break the
    /// record, so neither kind can go on for ever.
    pub(super) fn set_terms(&mut self, physique: &Physique, spots: &[Spot], effort: Effort) {
        let (held, is_hard) = (spots[..physique.limbs.len()].iter(), effort > Effort::Easy);
        self.is_by_hands = is_hard && physique.limbs.iter().any(|it| it.is_hand);
        self.start = self.remaining(physique, &self.fit(physique, held.clone()), held.clone());
        self.bar = if is_hard {
            self.start - self.behind - SLACK
        } else {
            self.start + (SLACK - self.behind).at_least(0.01)
        };
        self.undercut = self.undercut(physique, spots, UNDERCUT[usize::from(is_hard)]);
        let is_loose = |it: &Spot| matches!(it.grip.on, On::Nothing | On::Floor);
        if held.clone().any(is_loose) && !is_hard || held.clone().any(|it| self.is_trapped(it)) {
            self.bar = f64::MAX;
        }
        let has_arrived = self.has_arrived(physique, held.map(|it| it.grip));
        self.values = [STRAIN[usize::from(is_hard)], PRIZE[usize::from(is_hard || has_arrived)]];
        // A biped goes nowhere until both hands hold, nor does another body with half its legs off.
        let grips =
            spots.iter().zip(&physique.limbs).filter(|it| it.1.is_hand || !physique.is_upright);
        let lost = grips.filter(|it| !it.0.grip.is_held()).count();
        let is_stranded = lost > if physique.is_upright { 0 } else { physique.limbs.len() / 2 };
        self.is_held_up = has_arrived || is_stranded || self.way == Vector::zero();
        if has_arrived || is_stranded {
            (self.way, self.destination, self.start, self.bar) =
                (Vector::zero(), None, 0.0, f64::MAX);
        }
    }

    /// The plane that is a `depth` behind the hands, if they are both on their way up a steep face.
    fn undercut(&self, physique: &Physique, spots: &[Spot], depth: f64) -> Option<Plane> {
        let hands = spots.iter().zip(&physique.limbs).filter(|it| it.1.is_hand).map(|it| it.0);
        let is_steep = |it: &Spot| it.grip.is_held() && it.grip.normal.dot(self.up) > -0.4;
        let normal =
            hands.clone().fold(Vector::zero(), |sum, it| sum + it.grip.normal).across(self.up);
        let is_rising = self.way.dot(self.up + normal.unit()) > 0.4 && normal.length() > 0.7;
        (is_rising && hands.clone().all(is_steep)).then_some(())?;
        let normal = normal.unit();
        let inner = hands.map(|it| it.at).min_by(|a, b| a.dot(normal).total_cmp(&b.dot(normal)))?;
        Some(Plane { point: inner - normal * depth, normal })
    }

    #[inline]
    fn is_trapped(&self, spot: &Spot) -> bool {
        self.undercut
            .is_some_and(|it| spot.grip.is_held() && (spot.at - it.point).dot(it.normal) < 0.0)
    }

    /// The body is to take a route that leaves this much of the way.
    pub fn advance(&mut self, remaining: f64) {
        self.behind = (self.behind + remaining - self.start).at_least(0.0);
    }

    /// Whether a route may end in a stance.
    pub(super) fn accepts<'a>(
        &self,
        remaining: f64,
        mut stance: impl Iterator<Item = &'a Spot>,
    ) -> bool {
        remaining < self.bar
            || self.prize.is_some() && stance.any(|it| it.grip.hold() == self.prize)
    }

    /// What a stance costs beside the way that it leaves.
    #[inline]
    pub(super) fn cost<'a>(
        &self,
        physique: &Physique,
        fit: &Fit,
        stance: impl Iterator<Item = &'a Spot> + Clone,
    ) -> f64 {
        let each = stance.clone().zip(&physique.limbs).map(|(spot, limb)| match spot.grip.on {
            _ if !limb.is_hand && self.is_trapped(spot) => TRAPPED,
            On::Hold(..) => 0.0,
            On::Rock => OFF_HOLDS[0] * f64::from(!self.is_bare),
            On::Floor => OFF_HOLDS[1],
            On::Nothing => OFF_HOLDS[if limb.is_hand || !physique.is_upright { 3 } else { 2 }],
        });
        let has_prize =
            self.prize.is_some() && stance.clone().any(|it| it.grip.hold() == self.prize);
        self.values[0] * fit.strain(physique, stance) + each.sum::<f64>()
            - self.values[1] * f64::from(has_prize)
    }
}
