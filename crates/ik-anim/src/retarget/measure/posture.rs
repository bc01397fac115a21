//! Judges whether a pose stands, and along which axis. A file is often saved in some frame of a clip, in which the body
//! may lie or sit, and is then found to have an up that its world does not.

use ik::{Body, BodyHints, Doubt};

use super::{Limb, across, middle};
use crate::retarget::{Model, Vector};

/// The two sides of a neutral pose mirror each other within this many legs.
const MIRRORED: f64 = 0.08;
/// A trunk that leans by an angle between these is in the middle of a move. One that always leans more is an animal's.
const LEANING: [f64; 2] = [0.16, 0.8];
/// A pose whose lowest joint is over this many legs from a floor is not on it.
const OFF_THE_FLOOR: f64 = 0.2;
/// Hips are at least this many legs above the floor when they lie on it, and when they stand.
const HIPS: [f64; 2] = [0.06, 0.7];

pub(super) fn leg_length(legs: &[Limb], model: &[Model]) -> f64 {
    legs.iter().flat_map(|leg| leg.bones(model)).map(|bone| bone.norm()).sum::<f64>()
        / legs.len() as f64
}

pub(super) fn nearest_axis(way: Vector) -> Vector {
    Vector::ith(way.iamax(), way[way.iamax()].signum())
}

/// The two legs and the two arms of a humanoid.
#[derive(Clone, Copy)]
pub(super) struct Humanoid<'a>(pub &'a [Limb]);

impl Humanoid<'_> {
    fn legs(&self) -> &[Limb] {
        &self.0[..2]
    }

    fn lean(&self, model: &[Model], up: Vector) -> f64 {
        (middle(&self.0[2..], model) - middle(self.legs(), model)).angle(&up)
    }

    /// Whether it has its legs under it and its two sides alike.
    pub fn stands(&self, model: &[Model], up: Vector) -> bool {
        let (legs, at) = (self.legs(), |joint: usize| model[joint].position().coords);
        let (left, hips) = (across(legs, model).normalize(), middle(legs, model));
        let is_mirrored = |(own, other): (usize, usize)| {
            let mirrored = at(own) - left * 2.0 * left.dot(&(at(own) - hips));
            (mirrored - at(other)).norm() < MIRRORED * leg_length(legs, model)
        };
        legs.iter().all(|leg| (at(leg.root) - at(leg.end)).angle(&up) < LEANING[1])
            && self
                .0
                .chunks(2)
                .flat_map(|it| it[0].bends().into_iter().zip(it[1].bends()))
                .all(is_mirrored)
    }

    /// Whether a rest pose is one that a character would be modelled in.
    pub fn is_neutral(&self, model: &[Model], samples: &[Vec<Model>], up: Vector) -> bool {
        let stoops = |model: &[Model]| self.lean(model, nearest_axis(up)) > LEANING[1];
        let is_animal =
            stoops(model) && 2 * samples.iter().filter(|it| stoops(it)).count() >= samples.len();
        is_animal || self.lean(model, nearest_axis(up)) < LEANING[0] && self.stands(model, up)
    }

    /// In legs: how high its hips are along an axis, and how far its lowest joint is from the floor.
    fn heights(&self, model: &[Model], up: Vector) -> [f64; 2] {
        let joints = self.0.iter().flat_map(Limb::bends);
        let lowest =
            joints.map(|joint| model[joint].position().coords.dot(&up)).fold(f64::MAX, f64::min);
        [middle(self.legs(), model).dot(&up), lowest.abs()]
            .map(|it| it / leg_length(self.legs(), model))
    }

    /// The up of its world, if that is not the body's. `poses` are those of its clips, or else its only one.
    pub fn other_up(
        &self,
        body: &Body<f64>,
        hints: Option<&BodyHints>,
        bind: Option<&[Model]>,
        poses: &[Vec<Model>],
    ) -> Option<Vector> {
        let (own, [given, likely]) =
            (nearest_axis(*body.up()), hints.map_or([None; 2], BodyHints::ups));
        let mean = |up: Vector, part: usize| {
            poses.iter().map(|it| self.heights(it, up)[part]).sum::<f64>() / poses.len() as f64
        };
        let lies = |up: Vector| {
            mean(own, 1) > OFF_THE_FLOOR
                && (Some(up) == likely || mean(up, 1) < 0.5 * mean(own, 1))
                && mean(up, 0) > HIPS[0]
        };
        let rises = |up: Vector| {
            let is_upright = |model: &Vec<Model>| {
                let [hips, lowest] = self.heights(model, up);
                hips > HIPS[1] && lowest < OFF_THE_FLOOR && self.lean(model, up) < LEANING[1]
            };
            poses.iter().any(is_upright) && mean(up, 1) < mean(own, 1) + 0.25 * OFF_THE_FLOOR
        };
        let usual = likely.map_or(Vector::y(), nearest_axis);
        if given.is_some() {
            None
        } else if usual != own
            && (bind.is_some_and(|it| {
                self.stands(it, usual) && self.heights(it, usual)[1] < 2.0 * OFF_THE_FLOOR
            }) || rises(usual)
                || lies(usual))
        {
            Some(usual)
        } else {
            // A body that is never seen to stand says little of up, and a capture's file says nothing.
            Some(Vector::z())
                .filter(|&up| up != own && body.doubts().contains(&Doubt::Crooked) && lies(up))
        }
    }
}
