//! A scene's feet and ground.

use ik::{
    Limb, Placement, Real,
    feet::Footstep,
    ground::{Hit, Probe},
    nalgebra::{Point3, Vector3},
};
use ik_scene::{FootErrors, Terrain, Walk};

pub struct WalkInfo {
    pub terrain: Terrain,
    pub legs: Vec<Limb>,
    pub leg_length: f64,
    pub clings: bool,
}

pub struct FootState {
    pub is_planted: bool,
    pub has_landed: bool,
    pub contact: Point3<f64>,
    pub normal: Vector3<f64>,
    pub landing: Option<Point3<f64>>,
    pub shortfall: f64,
    /// Without IK, and with it.
    pub errors: [FootErrors; 2],
}

/// A probe in the world, down to what it hit or else to its end.
#[derive(Clone, Copy)]
pub struct Ray {
    pub from: Point3<f64>,
    pub to: Point3<f64>,
    /// Of the ground, if it hit any.
    pub normal: Option<Vector3<f64>>,
    pub is_on_platform: bool,
    /// Whether a recording had no answer to it.
    pub is_guessed: bool,
}

impl WalkInfo {
    pub(super) fn new<T: Real>(walk: &Walk<T>) -> Self {
        let (terrain, legs) = (walk.terrain().clone(), walk.legs().to_vec());
        Self { terrain, legs, leg_length: walk.leg_length(), clings: walk.clings() }
    }
}

impl FootState {
    pub(super) fn new(foot: ik_scene::FootState, placement: Placement) -> Self {
        let scale = placement.direction_to_model::<f64>(foot.report.normal()).norm();
        let in_model = |mut errors: FootErrors| {
            (errors.height, errors.sink) =
                (errors.height.map(|it| it * scale), errors.sink * scale);
            (errors.hover, errors.slip) = (errors.hover * scale, errors.slip * scale);
            errors
        };
        Self {
            is_planted: foot.report.is_planted(),
            has_landed: foot.report.footstep() == Some(Footstep::Landed),
            contact: placement.point_to_model(foot.report.contact()),
            normal: placement.direction_to_model::<f64>(foot.report.normal()) / scale,
            landing: foot.report.landing().map(|at| placement.point_to_model(at)),
            shortfall: foot.report.shortfall() * scale,
            errors: [foot.errors_without_ik, foot.errors].map(in_model),
        }
    }
}

impl Ray {
    pub(super) fn new((probe, hit): &(Probe, Option<Hit>), is_guessed: bool) -> Self {
        let to = hit.map_or(probe.at(probe.length()), |hit| hit.point());
        Self {
            from: probe.origin(),
            to,
            normal: hit.map(|it| it.normal()),
            is_on_platform: hit.is_some_and(|it| it.platform().is_some()),
            is_guessed,
        }
    }
}
