//! Where along a row of spots a sole lies best: on one tread, flat, and back from any riser.

use super::{Vector, scan::Spot};
use crate::math::{Lane, Vec3};

/// Between the probes that a foothold is chosen from.
pub(super) const SPACING: f32 = 0.04;
/// How far a foot may land from its place in the stride.
pub(super) const MOST_SHIFT: f32 = 0.22;
const HABIT: f32 = 0.2;
/// On a slope the feet go uphill of the body, by this times the gradient. Otherwise the lower leg
/// has so far to reach that the body crouches.
const UPHILL: f32 = 0.4;
pub(super) const MOST_UPHILL: f32 = 0.18;
/// The steepest gradient that a sole is tilted to: 37°.
const MOST_TILT: f32 = 0.75;
/// A riser nearer than this to the heel or the toe forces a sharp swing.
const ELBOW_ROOM: f32 = 0.16;

/// Places along the row, from the ankle: the back of the heel, the ankle, the toe and its tip.
pub(super) type Sole = [f32; 4];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Foothold {
    /// The sole's plane, under the ankle.
    pub plane: Spot,
    /// A spot that it rests on.
    pub support: Vector,
    /// Of the whole row, along it.
    pub grade: f32,
}

/// Spots that are [`SPACING`] apart, from heel to toe.
struct Pad<'a> {
    spots: &'a [Spot],
    way: Vector,
    sole: Sole,
}

/// A sole, laid at one place. Places are counted from the first spot.
#[derive(Clone, Copy)]
struct Lie {
    place: f32,
    height: f32,
    slope: f32,
    /// The first and last spots that it may touch.
    ends: [usize; 2],
}

/// `wanted` is the place that the stride asks for. `striding` is 0 for a foot that stands, and 1 for
/// a full stride along the row. `habit` is how far the last foot was shifted to find a tread, which
/// this one then tends to follow, so that steps do not dither between two treads.
pub(super) fn choose(
    spots: &[Spot],
    way: Vector,
    sole: Sole,
    wanted: f32,
    striding: f32,
    habit: &mut f32,
) -> Foothold {
    let pad = Pad { spots, way, sole };
    let grade = pad.grade();
    let wanted = wanted + (UPHILL * grade).within(-MOST_UPHILL, MOST_UPHILL) * striding;
    let mut lie = pad.lay(wanted);
    if !spots.iter().all(|spot| spots[0].is_flush_with(spot)) {
        let tries = (MOST_SHIFT / SPACING * 2.0 + 0.5) as i32;
        let price = |share: f32| {
            let off = share - HABIT * *habit / MOST_SHIFT;
            0.3 * off * off
        };
        let mut least = price(0.0) + pad.fault(&lie);
        // Outward, since most far places are then ruled out by their shift alone.
        for share in (1..=tries).map(|step| step as f32 / tries as f32).flat_map(|it| [-it, it]) {
            if price(share) >= least {
                continue;
            }
            let other = pad.lay(wanted + share * MOST_SHIFT);
            let cost = price(share) + pad.fault(&other);
            if cost < least {
                (least, lie) = (cost, other);
            }
        }
        lie = pad.settled(lie);
    }
    *habit = lie.place - wanted;
    let under = &spots[lie.ends[0]..=lie.ends[1]];
    let across = mean_gradient(under).across(way);
    let middle = (lie.ends[0] + lie.ends[1]) as f32 * 0.5;
    let looseness = |index: &usize| pad.gap(&lie, *index) + 1e-3 * (*index as f32 - middle).abs();
    let support = (lie.ends[0]..=lie.ends[1]).min_by(|a, b| looseness(a).total_cmp(&looseness(b)));
    let support = spots[support.unwrap_or(0)];
    let at = Vec3 { y: lie.height, ..spots[0].at + way * lie.place };
    let gradient = way * lie.slope + across * (MOST_TILT / across.length().at_least(MOST_TILT));
    Foothold { plane: Spot { at, gradient, ..support }, support: support.at, grade }
}

fn mean_gradient(spots: &[Spot]) -> Vector {
    spots.iter().fold(Vector::zero(), |sum, spot| sum + spot.gradient) * (1.0 / spots.len() as f32)
}

impl Pad<'_> {
    /// By least squares.
    fn grade(&self) -> f32 {
        let count = self.spots.len() as f32;
        let off_centre = (0..self.spots.len()).map(|index| index as f32 - 0.5 * (count - 1.0));
        let moment: f32 = off_centre.zip(self.spots).map(|(off, spot)| off * spot.at.y).sum();
        moment * 12.0 / (SPACING * count * (count * count - 1.0))
    }

    /// The spots on either side of a place.
    fn around(&self, place: f32) -> [usize; 2] {
        let before = ((place / SPACING) as usize).min(self.spots.len() - 2);
        [before, before + 1]
    }

    /// Tilted as the ground's own faces are, so that it is level on stairs, and as low as it can go.
    fn lay(&self, place: f32) -> Lie {
        let ends = [self.around(place + self.sole[0])[0], self.around(place + self.sole[3])[1]];
        let slope = mean_gradient(&self.spots[ends[0]..=ends[1]]).dot(self.way);
        self.lowered(Lie { place, height: 0.0, slope: slope.within(-MOST_TILT, MOST_TILT), ends })
    }

    fn lowered(&self, lie: Lie) -> Lie {
        let implied = |index: usize| {
            self.spots[index].at.y - lie.slope * (index as f32 * SPACING - lie.place)
        };
        Lie { height: (lie.ends[0]..=lie.ends[1]).map(implied).fold(f32::MIN, f32::max), ..lie }
    }

    /// Rocked about the spot that it rests on until it rests on two, unless that is down a step.
    fn settled(&self, lie: Lie) -> Lie {
        let [first, last] = lie.ends;
        let middle = (first + last) / 2;
        let pairs =
            (first..=middle).flat_map(|back| (middle + 1..=last).map(move |front| (back, front)));
        let chords = pairs.map(|(back, front)| {
            let rise = (self.spots[front].at.y - self.spots[back].at.y) / (front - back) as f32;
            (self.spots[back].at.y + rise * ((middle - back) as f32 + 0.5), rise / SPACING)
        });
        match chords.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, slope)) if (slope - lie.slope).abs() < 0.25 && slope.abs() < MOST_TILT => {
                self.lowered(Lie { slope, ..lie })
            }
            _ => lie,
        }
    }

    /// How far the sole's plane is above a spot.
    fn gap(&self, lie: &Lie, index: usize) -> f32 {
        let spot = &self.spots[index];
        let gap = lie.height + lie.slope * (index as f32 * SPACING - lie.place) - spot.at.y;
        if spot.is_solid { gap } else { 1.0 }
    }

    fn fault(&self, lie: &Lie) -> f32 {
        let [heel, ankle, toe, tip] = self.sole;
        // A heel may hang over an edge, as people's do. The ball of the foot may not.
        let bearing =
            [(heel, 0.1), (ankle, 0.6), (0.5 * (ankle + toe), 2.0), (toe, 4.0), (tip, 0.1)];
        let unsupported = bearing.map(|(along, weight)| {
            let [one, other] =
                self.around(lie.place + along).map(|index| self.gap(lie, index).at_least(0.0));
            // A dip under part of a sole hardly counts, or a foot would shift far on any rough ground.
            let gap = one.max(other) / 0.04;
            weight * gap * gap / (gap * gap + 1.0)
        });
        let beyond = (ELBOW_ROOM / SPACING) as usize;
        let is_riser = |&index: &usize| self.gap(lie, index) < -0.06;
        let behind = (lie.ends[0].saturating_sub(beyond)..lie.ends[0]).rfind(is_riser);
        let ahead = (lie.ends[1] + 1..self.spots.len()).take(beyond).find(is_riser);
        let crowding = |index: Option<usize>, along: f32| {
            let room =
                index.map_or(f32::MAX, |index| (index as f32 * SPACING - lie.place - along).abs());
            let lack = (1.0 - (room - SPACING) / ELBOW_ROOM).at_least(0.0);
            lack * lack
        };
        unsupported.iter().sum::<f32>() + crowding(behind, heel) + crowding(ahead, tip)
    }
}
