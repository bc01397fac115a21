//! How much higher than the clip's a swing must go, to clear the ground on its way.

use super::{
    UP, Vector,
    footprint::Footprint,
    gait::{Cursor, FootPath},
    legs::Leg,
    level,
    scan::{MOST_IN_A_ROW, Spot},
    smoother::{Bound, smooth, spline},
};
use crate::math::Lane;

/// Three at each end are zero, so that an arch starts and ends with no speed or acceleration.
const POINTS: usize = 20;
const SPANS: usize = POINTS - 3;
/// A sole is kept this far from the ground, or as far as the clip keeps it from the floor.
const CLEARANCE: f32 = 0.02;
const HALF_WIDTH: f32 = 0.05;
const STIFFNESS: f32 = 60.0;
const FIRMNESS: f32 = 3000.0;

/// A spline over the time of a swing.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Arch {
    points: [f32; POINTS],
    /// How far the ground on the way rises above the line between the footprints.
    relief: f32,
}

/// The corners of the ground along a line, as distances and heights.
pub(super) struct Profile {
    way: Vector,
    corners: [(f32, f32); 4 * MOST_IN_A_ROW],
    count: usize,
}

/// The height at a distance, on the line between two corners, which is level beyond them.
fn between((from, low): (f32, f32), (to, high): (f32, f32), at: f32) -> f32 {
    low + (high - low) * ((at - from) / (to - from + 1e-9)).within(0.0, 1.0)
}

impl Profile {
    /// `spots` are in order along `way`. An edge between two is put wherever it is most in the way.
    pub fn new<'a>(way: Vector, mut spots: impl Iterator<Item = &'a Spot>) -> Self {
        let mut profile = Self { way, corners: [(0.0, 0.0); 4 * MOST_IN_A_ROW], count: 0 };
        let Some(mut last) = spots.next() else { return profile };
        profile.add(last.at, last.at.y);
        for spot in spots {
            let (onward, back) =
                (last.height_at(spot.at) - spot.at.y, spot.height_at(last.at) - last.at.y);
            if onward.abs().min(back.abs()) > 0.02 {
                match spot.at.y > last.at.y {
                    true => profile.add(last.at, spot.at.y),
                    false => profile.add(spot.at, last.at.y),
                }
            }
            profile.add(spot.at, spot.at.y);
            last = spot;
        }
        profile
    }

    fn add(&mut self, place: Vector, height: f32) {
        let corner = (place.dot(self.way), height);
        if let [.., first, second] = self.corners[..self.count] {
            let (run, rise) = (corner.0 - first.0, corner.1 - first.1);
            let off_line = (second.1 - first.1) * run - (second.0 - first.0) * rise;
            self.count -= usize::from(off_line.abs() < 1e-4 * run);
        }
        self.corners[self.count] = corner;
        self.count += 1;
    }

    /// Whether it is straight, and both footprints lie flat on it.
    fn is_one_plane_with(&self, prints: [&Footprint; 2]) -> bool {
        let [start, end] = self.corners[..self.count] else { return false };
        let slope = (end.1 - start.1) / (end.0 - start.0);
        let normals = prints.map(|print| print.turn.rotate(UP));
        let is_on = |print: &Footprint| {
            (start.1 + slope * (print.at.dot(self.way) - start.0) - print.at.y).abs() < 1e-3
        };
        prints.into_iter().all(is_on)
            && (normals[0] - normals[1]).length() < 1e-2
            && normals[0].dot(self.way + UP * slope).abs() < 1e-2
    }

    fn relief(&self, ends: [Vector; 2]) -> f32 {
        let [start, end] = ends.map(|it| (it.dot(self.way), it.y));
        let above = |corner: &(f32, f32)| corner.1 - between(start, end, corner.0);
        self.corners[..self.count].iter().map(above).fold(0.0, f32::max)
    }

    /// How far a line of distances and heights must rise to be clear of the ground.
    fn intrusion(&self, line: &[(f32, f32); 4]) -> f32 {
        let corners = &self.corners[..self.count];
        let (mut next, mut deepest) =
            (corners.partition_point(|corner| corner.0 < line[0].0), f32::MIN);
        for (index, &point) in line.iter().enumerate() {
            while let Some(corner) = corners.get(next).filter(|corner| corner.0 < point.0) {
                deepest = deepest.max(corner.1 - between(line[index.max(1) - 1], point, corner.0));
                next += 1;
            }
            if (1..corners.len()).contains(&next) {
                deepest = deepest.max(between(corners[next - 1], corners[next], point.0) - point.1);
            }
        }
        deepest
    }
}

impl Arch {
    /// For the swing that follows the stance with this index.
    pub fn new(
        path: &FootPath,
        stance: usize,
        leg: &Leg,
        [from, to]: [&Footprint; 2],
        ground: &Profile,
    ) -> Self {
        if ground.is_one_plane_with([from, to]) {
            return Self::default();
        }
        let (before, after) = (&path.stances[stance], &path.stances[stance + 1]);
        let lift_needed = |phase: f32| {
            let passed = phase * (after.land - before.lift) as f32;
            let moment = path.at(Cursor {
                sample: before.lift + passed as u32 as usize,
                share: passed - (passed as u32) as f32,
            });
            let placed = from.toward(to, &moment);
            let blended = |ends: [f32; 2]| ends[0] + (ends[1] - ends[0]) * moment.progress;
            let heights = [moment.local.y, moment.local.y + moment.foot.y];
            let [heel, toe] = [0, 1].map(|joint| {
                heights[joint] - blended([before, after].map(|it| it.thickness[joint]))
            });
            // A raised toe may be let down to land flat.
            let toe = toe.min(heel);
            let clearance = toe.at_most(CLEARANCE);
            let ankle = level(moment.local) + UP * (heel - clearance);
            let ball = level(moment.local + moment.foot) + UP * (toe - clearance);
            let heading = before.heading.lerp(after.heading, moment.progress);
            let sole =
                [ankle - heading * leg.overhang[0], ankle, ball, ball + heading * leg.overhang[1]];
            let (way, up) = (placed.turn.unrotate(ground.way), placed.turn.unrotate(UP));
            let floor = (placed.floor.dot(ground.way), placed.floor.y);
            let mut line = sole.map(|point| (floor.0 + point.dot(way), floor.1 + point.dot(up)));
            line.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            (line[0].0, line[3].0) =
                (line[0].0.min(line[1].0 - HALF_WIDTH), line[3].0.max(line[2].0 + HALF_WIDTH));
            ground.intrusion(&line)
        };
        // Each knot answers for half a span on either side. The smoother keeps under a bound, so the
        // arch is found upside down.
        let (mut bounds, mut behind) =
            ([Bound::default(); POINTS], lift_needed(0.5 / SPANS as f32));
        for (knot, bound) in bounds.iter_mut().enumerate().take(SPANS + 1).skip(2) {
            let [here, ahead] =
                [1.0, 0.5].map(|back| lift_needed((knot as f32 - back) / SPANS as f32));
            let is_end = knot == 2 || knot == SPANS;
            *bound = Bound {
                height: -behind.max(here).max(ahead),
                weight: if is_end { 0.1 } else { 1.0 } * FIRMNESS,
            };
            behind = ahead;
        }
        let mut points = [0.0; POINTS];
        if bounds.iter().any(|bound| bound.height < -1e-3) {
            smooth(&mut points, [3, 3], STIFFNESS, &bounds);
        }
        Self { points: points.map(|point| -point), relief: ground.relief([from.at, to.at]) }
    }

    #[inline]
    pub fn at(&self, phase: f32) -> f32 {
        let place = phase.within(0.0, 1.0) * SPANS as f32;
        let span = (place as usize).min(SPANS - 1);
        spline(core::array::from_fn(|index| self.points[span + index]), place - span as f32)
    }

    /// How much higher still a foot must go, if a blend has moved it so far from the path that this is for.
    #[inline]
    pub fn margin(&self, strayed: Vector) -> f32 {
        if self.relief == 0.0 {
            return 0.0;
        }
        (0.3 * level(strayed).length() - strayed.y).within(0.0, 2.0 * self.relief)
    }
}
