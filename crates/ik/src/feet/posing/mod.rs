//! Writes the corrections into a pose, within its joints' limits.

mod arms;
mod hinged_hip;
mod leg;
mod limits;
mod spine;

pub(super) use arms::Arm;
pub(super) use hinged_hip::hip_hinges;
pub(super) use leg::LegGoal;
pub(super) use limits::JointLimits;
pub(super) use spine::Spine;

use nalgebra::Vector3;

use super::{
    animated::Trunk,
    geometry::{LEFT, Rotation, UP, Vector, about},
    legs::Legs,
    pelvis::Posture,
    space::Drift,
};
use crate::{LocalPose, Real, math::Lane};

/// A four-legged body's head and tail take out so much of its tilt, and so stay up.
const HEAD_RIGHTING: f32 = 0.7;
const TAIL_RIGHTING: f32 = 0.6;

impl<T: Real> Legs<T> {
    /// Moves the trunk by a `carriage`, and bends the spine. It says whether that has moved the legs in any other way.
    #[inline]
    pub(super) fn pose_body(
        &self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        trunk: &Trunk,
        (posture, carriage): (&Posture, &Drift),
    ) -> bool {
        let moved = carriage.point(trunk.at) - trunk.at;
        if moved != Vector::zero() {
            let moved = trunk.parent.rotation.unrotate(moved).unscaled(trunk.parent.scale);
            let translation = pose.local(self.trunk).translation
                + Vector3::from(moved).map(|it| T::of(it.into()));
            pose.set_translation(self.trunk, translation);
        }
        let is_arched = (posture.arch != 0.0 || posture.curve != 0.0) && self.spine.can_arch();
        // The hindquarters take half of an arch the other way, so that the shoulders stay where they are.
        let [hind, curve] = if is_arched { [-0.5 * posture.arch, posture.curve] } else { [0.0; 2] };
        if carriage.rotates() || is_arched {
            let rotation: Rotation =
                carriage.rotation * about(UP, -0.5 * curve) * about(LEFT, hind);
            limits::rotate(pose, self.trunk, trunk.parent.localised(rotation));
        }
        let Spine { back, neck, tail, room } = &self.spine;
        if self.is_erect() {
            self.bend(pose, trunk, back, posture.lean - UP * posture.yaw);
            return false;
        }
        let tilt = posture.tilt.cross(UP);
        self.bend(pose, trunk, back, LEFT * (-2.0 * hind) + UP * curve);
        self.bend(
            pose,
            trunk,
            neck,
            righting(tilt - LEFT * hind, HEAD_RIGHTING, -room[0]) + UP * posture.curve,
        );
        self.bend(
            pose,
            trunk,
            tail,
            righting(tilt + LEFT * hind, TAIL_RIGHTING, room[1]) - UP * posture.curve,
        );
        is_arched
    }
}

/// The rotation vector that takes a share of a tilt out of a neck or a tail. One that is long and low is kept within
/// its `room` of both the slope and the level, since either may be under it. That is negative for a neck.
#[inline]
fn righting(tilt: Vector, share: f32, room: f32) -> Vector {
    let (sign, room) = (1_f32.copysign(room), room.abs());
    let dip = -tilt.x * sign;
    Vector { x: sign * (share * dip).at_least(dip - room).at_least(-room), ..tilt * -share }
}
