//! Rows of probes, and the ground that they find.
//!
//! No probe depends on another's answer, so that all of a frame's can go in one batch.

use super::{UP, Vector, level, space::Space};
use crate::{
    ground::{Hit, Probe},
    math::{Lane, Vec3},
};

pub(super) const MOST_IN_A_ROW: usize = 32;
/// Ground that is this far above or below the ground beside it is a wall or a ledge.
const MOST_STEP: f32 = 0.55;
/// The steepest ground, stairs included, that a row expects.
pub(super) const MOST_RISE: f32 = 0.85;
/// A steeper face says nothing of how a sole would lie.
const LEAST_UPRIGHTNESS: f64 = 0.6;

/// Gives each probe's answer, in the order that they were listed.
pub(super) trait Answers: FnMut(&Probe) -> Option<Hit> {}
impl<F: FnMut(&Probe) -> Option<Hit>> Answers for F {}

/// Evenly spaced probes along a level line.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row {
    pub start: Vector,
    pub step: Vector,
    pub count: usize,
    /// Known ground. A probe that is farther from it looks higher and lower.
    pub near: Vector,
}

/// What a probe found.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spot {
    /// If it found nothing to stand on, the ground beside it is taken to go on level.
    pub at: Vector,
    pub gradient: Vector,
    pub platform: Option<u64>,
    pub surface: u32,
    pub is_solid: bool,
}

impl Row {
    pub fn one(at: Vector, near: Vector) -> Self {
        Self { start: at, step: Vector::zero(), count: 1, near }
    }

    #[inline]
    fn place(&self, index: usize) -> Vector {
        Vec3 { y: self.near.y, ..self.start + self.step * index as f32 }
    }

    /// How far above or below the known ground a place's may be.
    #[inline]
    fn leeway(&self, place: Vector) -> f32 {
        MOST_STEP + MOST_RISE * level(place - self.near).length()
    }

    #[inline]
    fn probe(&self, index: usize, space: &Space) -> Probe {
        let place = self.place(index);
        let leeway = self.leeway(place);
        // Under head height, where it can be, so that a ceiling is not taken for the floor.
        let above = leeway.at_most((leeway * 0.65).at_least(1.8));
        space.probe(place + UP * above, above + leeway)
    }

    pub fn probes<'a>(&'a self, space: &'a Space) -> impl Iterator<Item = Probe> + 'a {
        (0..self.count).map(|index| self.probe(index, space))
    }

    /// Fills as many spots as it has probes, and gives those. They are walked to from the `last` spot of
    /// a row that leads here, or else from the known ground.
    pub fn read<'a>(
        &self,
        last: Option<&Spot>,
        space: &Space,
        answers: &mut impl Answers,
        spots: &'a mut [Spot],
    ) -> &'a [Spot] {
        let spots = &mut spots[..self.count];
        for (index, spot) in spots.iter_mut().enumerate() {
            let hit = answers(&self.probe(index, space));
            *spot = Spot::new(self.place(index), hit, space);
        }
        if !spots.is_empty() {
            let from = Self { near: last.map_or(self.near, |spot| spot.at), ..*self };
            let along =
                (from.near - self.start).dot(self.step) / (self.step.length_squared() + 1e-12);
            let nearest = (along as usize).min(spots.len() - 1);
            let (before, after) = spots.split_at_mut(nearest);
            walk(after.iter_mut(), from.near.y, from.leeway(self.place(nearest)));
            walk(before.iter_mut().rev(), after[0].at.y, MOST_STEP);
        }
        spots
    }
}

/// Marks the spots that cannot be walked to from ground at this height.
fn walk<'a>(spots: impl Iterator<Item = &'a mut Spot>, mut height: f32, mut leeway: f32) {
    for spot in spots {
        if spot.is_solid && (spot.at.y - height).abs() <= leeway {
            (height, leeway) = (spot.at.y, MOST_STEP);
        } else {
            *spot = Spot { at: Vec3 { y: height, ..spot.at }, ..Spot::default() };
        }
    }
}

impl Spot {
    #[inline]
    pub fn new(place: Vector, hit: Option<Hit>, space: &Space) -> Self {
        let found = hit.and_then(|hit| {
            let y = space.height_of(hit.point());
            let normal = space.normal_from_world(hit.normal());
            let is_floor = normal.y * normal.y
                > LEAST_UPRIGHTNESS * LEAST_UPRIGHTNESS * normal.length_squared();
            y.is_finite().then(|| Self {
                at: Vec3 { y, ..place },
                gradient: if is_floor {
                    level((normal * (-1.0 / normal.y)).cast())
                } else {
                    Vector::zero()
                },
                platform: hit.platform(),
                surface: hit.surface(),
                is_solid: true,
            })
        });
        found.unwrap_or(Self { at: place, ..Self::default() })
    }

    /// The height of its own plane at a place.
    #[inline]
    pub fn height_at(&self, place: Vector) -> f32 {
        self.at.y + self.gradient.dot(place - self.at)
    }

    /// Whether another lies in its plane.
    #[inline]
    pub fn is_flush_with(&self, other: &Self) -> bool {
        self.is_solid == other.is_solid && (self.height_at(other.at) - other.at.y).abs() < 1e-3
    }
}
