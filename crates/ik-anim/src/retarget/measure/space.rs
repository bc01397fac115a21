//! Finds up, forward and the floor of the world that a character's clips play in.
//!
//! One pose cannot be trusted with these, since a file is often saved in some frame of a clip. A world lies along the axes
//! of its file, or of a joint that holds the whole rig and never moves, so the pose only picks among those.

use ik::{Body, Doubt};

use super::{Evidence, Limb, across, frame, middle};
use crate::retarget::{Model, Rotation, Vector};

/// The two sides of a neutral pose mirror each other within this many legs.
const MIRRORED: f64 = 0.08;
/// A trunk that leans by an angle between these is in the middle of a move. One that leans more is an animal's.
const LEANING: [f64; 2] = [0.16, 0.8];
/// A direction within these radians of an axis is that axis: for a pose that was modelled, and for any other.
const ON_AXIS: [f64; 2] = [0.035, 0.21];

/// Clips whose lowest joint is so many legs from a floor, on average, are not on it.
const OFF_THE_FLOOR: f64 = 0.2;

/// Upright space, in which both characters are worked on. Its axes are left, up and forward, its floor is at height 0,
/// and its unit is the length of a leg.
#[derive(Clone, Copy, Debug)]
pub(in crate::retarget) struct Space {
    /// The rotation to model space.
    pub axes: Rotation,
    /// In model units: the floor's height, and the legs' mean length or, with none, the skeleton's size.
    floor: f64,
    pub size: f64,
}

fn leg_length(legs: &[Limb], model: &[Model]) -> f64 {
    legs.iter().flat_map(|leg| leg.bones(model)).map(|bone| bone.norm()).sum::<f64>()
        / legs.len() as f64
}

/// Whether a humanoid has its legs under it and its two sides alike.
pub(super) fn stands(body: &Body<f64>, limbs: &[Limb], model: &[Model]) -> bool {
    let [_, _, _, _] = limbs else { return false };
    let (legs, at) = (&limbs[..2], |joint: usize| model[joint].position().coords);
    let (left, hips) = (across(legs, model).normalize(), middle(legs, model));
    let is_mirrored = |(own, other): (usize, usize)| {
        let mirrored = at(own) - left * 2.0 * left.dot(&(at(own) - hips));
        (mirrored - at(other)).norm() < MIRRORED * leg_length(legs, model)
    };
    body.is_humanoid()
        && legs.iter().all(|leg| (at(leg.root) - at(leg.end)).angle(&body.up()) < LEANING[1])
        && limbs
            .chunks(2)
            .flat_map(|it| it[0].bends().into_iter().zip(it[1].bends()))
            .all(is_mirrored)
}

/// Whether a rest pose is one that a character would be modelled in.
pub(super) fn is_neutral(body: &Body<f64>, limbs: &[Limb], model: &[Model]) -> bool {
    if !body.is_humanoid() {
        return true;
    }
    let trunk = middle(&limbs[2..], model) - middle(&limbs[..2], model);
    let lean = trunk.angle(&nearest_axis(Rotation::identity(), *body.up()));
    lean > LEANING[1] || lean < LEANING[0] && stands(body, limbs, model)
}

fn nearest_axis(axes: Rotation, way: Vector) -> Vector {
    let own = axes.inverse() * way;
    axes * Vector::ith(own.iamax(), own[own.iamax()].signum())
}

/// A body that is never seen to stand says little of up. Its clips then show it, by the floor that they stay on.
fn up_of_clips(
    Evidence { body, samples, standing, is_neutral, .. }: &Evidence,
    limbs: &[Limb],
    own: Vector,
) -> Vector {
    if *is_neutral || samples.is_empty() || !body.doubts().contains(&Doubt::Crooked) {
        return own;
    }
    let astray = |up: Vector| {
        let lowest = |model: &Vec<Model>| {
            let joints = limbs.iter().flat_map(Limb::bends);
            joints
                .map(|joint| model[joint].position().coords.dot(&up))
                .fold(f64::MAX, f64::min)
                .abs()
        };
        samples.iter().map(lowest).sum::<f64>()
            / samples.len() as f64
            / leg_length(&limbs[..2], standing)
    };
    let is_better = |&up: &Vector| astray(own) > OFF_THE_FLOOR && astray(up) < 0.5 * astray(own);
    [Vector::y(), Vector::z()].into_iter().find(is_better).unwrap_or(own)
}

impl Space {
    /// The space, and the rotation from left, up and forward to model space as the body stands, which may be another.
    /// `fork` is the joint that the whole body hangs from.
    pub(super) fn new(
        evidence: &Evidence,
        limbs: &[Limb],
        fork: Option<usize>,
        faces_forward: bool,
    ) -> (Self, Rotation) {
        let Evidence { skeleton, body, standing, samples, is_neutral, .. } = evidence;
        let legs = &limbs[..body.legs().len()];
        let holds_still = |&joint: &usize| {
            samples
                .iter()
                .all(|it| it[joint].rotation().angle_to(&standing[joint].rotation()) < 1e-3)
        };
        let mounts =
            fork.into_iter().flat_map(|it| skeleton.lineage(it).skip(1)).filter(holds_still);
        let mounts: Vec<_> = mounts.map(|joint| standing[joint].rotation()).collect();
        let on_axis = |way: Vector, within: f64| {
            let own =
                Some(nearest_axis(Rotation::identity(), way)).filter(|it| it.angle(&way) < within);
            let mut others = mounts.iter().map(|&axes| nearest_axis(axes, way));
            own.or_else(|| others.find(|it| it.angle(&way) < ON_AXIS[0]))
        };
        let up = on_axis(*body.up(), ON_AXIS[0])
            .unwrap_or(nearest_axis(Rotation::identity(), *body.up()));
        let (own_up, up) = (up, up_of_clips(evidence, limbs, up));
        let left = if body.is_humanoid() {
            across(legs, standing)
        } else {
            body.up().cross(&body.forward())
        };
        let facing = frame(left, own_up).unwrap_or_default();

        // Files that have +Y up face +Z, and those that have +Z up face -Y, as Blender's do.
        let usual = if up.z.abs() < 0.9 { Vector::z() } else { -Vector::y() };
        let own = on_axis(facing * Vector::z(), ON_AXIS[usize::from(!is_neutral)]);
        let forward = match body.is_humanoid() {
            true => own.filter(|_| faces_forward).unwrap_or(usual),
            false => facing * Vector::z(),
        };
        let reach = standing.iter().map(|it| (it.position() - standing[0].position()).norm());
        let size =
            if legs.is_empty() { reach.fold(0.0, f64::max) } else { leg_length(legs, standing) };
        let space = Self {
            axes: frame(up.cross(&forward), up).unwrap_or(facing),
            floor: if up == own_up { body.floor() } else { 0.0 },
            size: if size.is_normal() { size } else { 1.0 },
        };
        (space, facing)
    }

    /// From model space.
    pub fn point(&self, model_point: Vector) -> Vector {
        (self.axes.inverse() * model_point - Vector::y() * self.floor) / self.size
    }

    pub fn at(&self, joint: &Model) -> Vector {
        self.point(joint.position().coords)
    }

    pub fn frame(&self, joint: &Model, own_frame: Rotation) -> Rotation {
        self.axes.inverse() * joint.rotation() * own_frame
    }

    pub fn model_point(&self, point: Vector) -> Vector {
        self.model_direction(point + Vector::y() * (self.floor / self.size))
    }

    pub fn model_direction(&self, way: Vector) -> Vector {
        self.axes * way * self.size
    }
}
