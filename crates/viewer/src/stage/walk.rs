//! A scene's feet and ground.

use ik::{
    Limb, Real,
    feet::Footstep,
    ground::{Hit, Probe},
    nalgebra::{Point3, Vector3},
};
use ik_scene::{Terrain, Tread, Walk};

pub struct WalkOutline {
    pub terrain: Terrain,
    pub legs: Vec<Limb>,
    pub leg_length: f64,
}

pub struct FootState {
    pub is_planted: bool,
    pub has_landed: bool,
    pub contact: Point3<f64>,
    pub normal: Vector3<f64>,
    pub landings: Vec<Point3<f64>>,
    pub shortfall: f64,
    /// Without IK, and with it.
    pub treads: [Tread; 2],
}

/// A probe, down to what it hit or else to its end.
#[derive(Clone, Copy)]
pub struct Ray {
    pub from: Point3<f64>,
    pub to: Point3<f64>,
    pub has_hit: bool,
}

impl WalkOutline {
    pub(super) fn new<T: Real>(walk: &Walk<T>) -> Self {
        let (terrain, legs) = (walk.terrain().clone(), walk.legs().to_vec());
        Self { terrain, legs, leg_length: walk.leg_length() }
    }
}

impl FootState {
    pub(super) fn new(foot: ik_scene::FootState) -> Self {
        Self {
            is_planted: foot.report.is_planted(),
            has_landed: foot.report.footstep() == Some(Footstep::Landed),
            contact: foot.report.contact(),
            normal: foot.report.normal(),
            landings: foot.report.landings().collect(),
            shortfall: foot.report.shortfall(),
            treads: [foot.tread_without_ik, foot.tread],
        }
    }
}

impl Ray {
    pub(super) fn new((probe, hit): &(Probe, Option<Hit>)) -> Self {
        let to = hit.map_or(probe.at(probe.length()), |hit| hit.point());
        Self { from: probe.origin(), to, has_hit: hit.is_some() }
    }
}
