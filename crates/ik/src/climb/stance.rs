//! How good a stance is, judged from its holds alone. That is far cheaper than posing the body.

use alloc::{vec, vec::Vec};

use nalgebra::{Point3, Vector3};

use super::{physique::Physique, wall::Site};
use crate::{
    Real,
    math::Lane,
    whole_body::{Vector, widen},
};

/// What a squared strain of one limb's length costs against a unit of progress: as a rule, and when
/// there is no easy way on.
const STRAIN: [f64; 2] = [0.24, 0.05];
/// In lengths of the limb: this far from its ease, its strain is three times the square.
const HARD_STRAIN: f64 = 0.9;
/// Two limbs keep at least this share of the gap that they have at ease, so they cannot cross.
const LEAST_GAP: f64 = 0.3;
const MOST_STRETCH: f64 = 0.97;
/// What the destination's hold is worth: on the way, and when it is had or there is no easy way on.
const PRIZE: [f64; 2] = [0.25, 3.0];
/// An easy route gives up no more progress than this, and a hard one must beat the record by as much.
const SLACK: f64 = 0.1;
/// The leading limbs have arrived when they are this near to a point.
const NEAR: f64 = 0.4;

/// Where a [`Climber`](super::Climber) is making for. By default it stays where it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Heading(pub(crate) Aim);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Aim {
    #[default]
    Stay,
    Along(Vector),
    Point(Vector),
    Hold(usize),
}

impl Heading {
    /// As far as it can go in this direction, in model space. Zero stays, and any other length climbs.
    pub fn along<T: Real>(direction: impl Into<Vector3<T>>) -> Self {
        let direction = widen(direction.into());
        Self(if direction.length().is_normal() { Aim::Along(direction.unit()) } else { Aim::Stay })
    }

    /// Until the limbs that lead are at this point, in model space.
    pub fn to<T: Real>(point: impl Into<Point3<T>>) -> Self {
        let point = widen(point.into());
        Self(if point.length().is_finite() { Aim::Point(point) } else { Aim::Stay })
    }

    /// Until a limb has the hold with this index.
    pub fn to_hold(index: usize) -> Self {
        Self(Aim::Hold(index))
    }

    /// Whether one will do for the other. A stick is never quite still, and each change of mind costs moves.
    pub(crate) fn is_like(&self, other: &Self, unit: f64) -> bool {
        match (self.0, other.0) {
            (Aim::Along(ours), Aim::Along(theirs)) => ours.dot(theirs) > 0.866,
            (Aim::Point(ours), Aim::Point(theirs)) => (ours - theirs).length() < 0.2 * unit,
            (ours, theirs) => ours == theirs,
        }
    }
}

/// A hold in wall space.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spot {
    pub hold: usize,
    pub at: Vector,
    pub takes: [bool; 2],
}

/// A heading in wall space.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Judge {
    pub way: Vector,
    destination: Option<Vector>,
    prize: Option<usize>,
    /// How much each limb's place counts as progress. Those in front lead, and the others follow for ease.
    pub leads: Vec<f64>,
    /// The least way that has ever been left to go, and the most that a route may leave.
    record: f64,
    bar: f64,
    /// What strain costs, and what the prize is worth.
    values: [f64; 2],
}

impl Judge {
    pub fn new(limbs: usize) -> Self {
        Self {
            way: Vector::zero(),
            destination: None,
            prize: None,
            leads: vec![0.0; limbs],
            record: f64::MAX,
            bar: f64::MAX,
            values: [0.0; 2],
        }
    }

    /// The limbs that lead are chosen only for a heading that `is_new`. If they changed on the way, so
    /// would the scores, and the climber could go round in circles.
    pub(super) fn aim(
        &mut self,
        heading: Heading,
        site: Site,
        physique: &Physique,
        centre: Vector,
        is_new: bool,
    ) {
        (self.destination, self.prize) = match heading.0 {
            Aim::Point(point) => (Some(site.place(point)), None),
            Aim::Hold(index) => {
                (site.wall.hold(index).map(|hold| site.place(hold.position)), Some(index))
            }
            Aim::Stay | Aim::Along(_) => (None, None),
        };
        let way = match heading.0 {
            Aim::Along(way) => site.wall.turn.unrotate(way),
            _ => self.destination.map_or(Vector::zero(), |it| it - centre),
        };
        self.way = Vector { z: 0.0, ..way }.unit();
        if is_new {
            self.record = f64::MAX;
            let middle = -physique.centre(physique.limbs.iter().map(|_| Vector::zero()));
            let ahead = |limb: usize| (physique.limbs[limb].ease - middle).dot(self.way);
            let farthest = (0..self.leads.len()).map(|limb| ahead(limb).abs()).fold(1e-9, f64::max);
            let lead = |limb: usize| (1.0 + 1.5 * ahead(limb) / farthest).within(0.0, 2.0);
            let total: f64 = (0..self.leads.len()).map(lead).sum();
            self.leads.iter_mut().enumerate().for_each(|(limb, it)| *it = lead(limb) / total);
        }
    }

    fn front(&self, stance: impl Iterator<Item = Spot>) -> Vector {
        stance.zip(&self.leads).fold(Vector::zero(), |sum, (spot, &lead)| sum + spot.at * lead)
    }

    pub fn has_arrived(&self, mut stance: impl Iterator<Item = Spot>) -> bool {
        match self.prize {
            Some(prize) => stance.any(|spot| spot.hold == prize),
            None => {
                self.destination.is_some_and(|it| flat(it - self.front(stance)).length() < NEAR)
            }
        }
    }

    #[inline]
    fn remaining(&self, stance: impl Iterator<Item = Spot>) -> f64 {
        let front = self.front(stance);
        self.destination.map_or(-front.dot(self.way), |it| flat(it - front).length())
    }

    /// Sets the terms for a search from the stance that is `held`. Easy routes lower the score, and hard ones
    /// break the record, so neither kind can go on for ever.
    pub fn set_terms(&mut self, held: impl Iterator<Item = Spot> + Clone, is_hard: bool) {
        let remaining = self.remaining(held.clone());
        self.record = self.record.min(remaining);
        self.bar = if is_hard { self.record - SLACK } else { remaining + SLACK };
        if held.clone().any(|spot| spot.takes == [false; 2]) {
            self.bar = f64::MAX;
        }
        self.values =
            [STRAIN[usize::from(is_hard)], PRIZE[usize::from(is_hard || self.has_arrived(held))]];
    }

    /// Whether a route may end in a stance.
    pub fn accepts(&self, mut stance: impl Iterator<Item = Spot> + Clone) -> bool {
        self.remaining(stance.clone()) < self.bar
            || stance.any(|spot| Some(spot.hold) == self.prize)
    }

    /// Lower is better. A hold that has gone is the first to leave.
    #[inline]
    pub(super) fn score(
        &self,
        physique: &Physique,
        stance: impl Iterator<Item = Spot> + Clone,
    ) -> f64 {
        let extra = |spot: Spot| match spot.takes {
            [false, false] => 10.0,
            _ if Some(spot.hold) == self.prize => -self.values[1],
            _ => 0.0,
        };
        self.remaining(stance.clone())
            + self.values[0] * strain(physique, stance.clone())
            + stance.map(extra).sum::<f64>()
    }
}

#[inline]
fn flat(vector: Vector) -> Vector {
    Vector { z: 0.0, ..vector }
}

/// It grows as the square of how far each limb is from its ease, and then faster.
#[inline]
pub(super) fn strain(physique: &Physique, stance: impl Iterator<Item = Spot> + Clone) -> f64 {
    let centre = physique.centre(stance.clone().map(|spot| spot.at));
    let each = stance.zip(&physique.limbs).map(|(spot, limb)| {
        let squared = (spot.at - limb.ease - centre).length_squared() / (limb.length * limb.length);
        squared * (1.0 + 2.0 * squared / (HARD_STRAIN * HARD_STRAIN))
    });
    each.sum()
}

/// Whether a limb may take a spot while the others that are given keep theirs.
#[inline]
pub(super) fn allows(
    physique: &Physique,
    limb: usize,
    spot: Spot,
    others: impl Iterator<Item = Spot>,
) -> bool {
    let ours = &physique.limbs[limb];
    let mut others = others.zip(&physique.limbs).enumerate().filter(|(other, _)| *other != limb);
    spot.takes[usize::from(ours.is_hand)]
        && others.all(|(_, (other, theirs))| {
            let (gap, usual) = (spot.at - other.at, flat(ours.ease - theirs.ease));
            let span =
                MOST_STRETCH * (ours.length + theirs.length + (ours.root - theirs.root).length());
            gap.dot(usual) > LEAST_GAP * usual.length_squared()
                && gap.length_squared() < span * span
        })
}
