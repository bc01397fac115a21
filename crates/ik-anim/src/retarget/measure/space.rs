//! Finds up, forward and the floor of the world that a character's clips play in.
//!
//! One pose cannot be trusted with these, since a file is often saved in some frame of a clip. A world lies along the axes
//! of its file, or of a joint that holds the whole rig and never moves, so the pose only picks among those.

use super::{
    Evidence, Limb, across, frame,
    posture::{leg_length, nearest_axis},
};
use crate::retarget::{Model, Rotation, Vector};

/// A direction within these radians of an axis is that axis: for a pose that was modelled, and for any other.
const ON_AXIS: [f64; 2] = [0.035, 0.21];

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
            let own = Some(nearest_axis(way)).filter(|it| it.angle(&way) < within);
            let mut others = mounts.iter().map(|&axes| axes * nearest_axis(axes.inverse() * way));
            own.or_else(|| others.find(|it| it.angle(&way) < ON_AXIS[0]))
        };
        let up = on_axis(*body.up(), ON_AXIS[0]).unwrap_or(nearest_axis(*body.up()));
        let (own_up, up) = (up, evidence.other_up.unwrap_or(up));
        let left = if body.is_humanoid() {
            across(legs, standing)
        } else {
            body.up().cross(&body.forward())
        };
        let facing = frame(left, if *is_neutral { up } else { own_up }).unwrap_or_default();

        // Files that have +Y up face +Z, and those that have +Z up face -Y, as Blender's do.
        let usual = if up.z.abs() < 0.9 { Vector::z() } else { -Vector::y() };
        let own = on_axis(facing * Vector::z(), ON_AXIS[usize::from(!is_neutral)]);
        let forward = match body.is_humanoid() {
            true => own.filter(|_| faces_forward && (*is_neutral || up == own_up)).unwrap_or(usual),
            false => facing * Vector::z(),
        };
        let reach = standing.iter().map(|it| (it.position() - standing[0].position()).norm());
        let size =
            if legs.is_empty() { reach.fold(0.0, f64::max) } else { leg_length(legs, standing) };
        // A body is given a floor at its feet, which is wrong for one that was saved as it hung or jumped.
        let is_aloft = body.floor() > 0.0
            && (!is_neutral || *standing != crate::model_pose(skeleton, body.pose()));
        let space = Self {
            axes: frame(up.cross(&forward), up).unwrap_or(facing),
            floor: if up == own_up && !is_aloft { body.floor() } else { 0.0 },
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
