//! An avatar's body as it stands, and where on that each device is worn.
//!
//! Upright axes are left, up and forward.

use alloc::vec::Vec;

use nalgebra::UnitQuaternion;

use super::{Device, device::Reading};
use crate::{
    Error, LocalPose, Pose, Real, Side, Skeleton,
    character::{
        CharacterRig, Vector,
        frame::{Placed, Turnable},
    },
    math::Quat,
};

pub(super) const LEFT: Vector = Vector { x: 1.0, y: 0.0, z: 0.0 };
pub(super) const UP: Vector = Vector { x: 0.0, y: 1.0, z: 0.0 };
pub(super) const FORWARD: Vector = Vector { x: 0.0, y: 0.0, z: 1.0 };

/// Where no joint shows them, the eyes are this far ahead of the head joint and above it, in legs.
const EYES: [f64; 2] = [0.1, 0.09];

#[derive(Clone, Debug)]
pub(super) struct Figure<T: Real> {
    /// A pose that stands on the floor, and the joints that an avatar takes from it.
    standing: Pose<T>,
    own: Vec<usize>,
    /// The joint that carries the legs and the spine.
    pub trunk: Turnable<T>,
    /// One for each device.
    pub mounts: [Mount; 6],
    /// The rotation from upright axes to the model's.
    pub axes: Quat<f64>,
    /// The point of the floor that is under its pelvis, in model space.
    pub base: Vector,
    /// These are in model units: a leg's length, the heights of the eyes and of the head joint, and the distance from
    /// the pelvis to that joint.
    pub leg: f64,
    pub eye_height: f64,
    pub head_height: f64,
    pub back_length: f64,
}

/// A device's place in the frame of the joint that wears it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mount {
    pub joint: usize,
    pub point: Vector,
    /// It takes upright axes to the joint's.
    pub axes: Quat<f64>,
}

impl Mount {
    /// Where it is in model space, with its upright axes.
    pub fn read<T: Real>(
        &self,
        skeleton: &Skeleton<T>,
        pose: &(impl LocalPose<T> + ?Sized),
    ) -> Reading {
        let placed = Placed::new(skeleton, pose, Some(self.joint));
        Reading { position: placed.point(self.point), rotation: placed.rotation() * self.axes }
    }
}

/// The rotation that takes upright axes to these.
fn facing(forward: Vector, up: Vector) -> Quat<f64> {
    UnitQuaternion::face_towards(&forward.into(), &up.into()).into()
}

impl<T: Real> Figure<T> {
    pub fn new(rig: &CharacterRig<T>) -> Result<Self, Error> {
        let refusal = Error::BadInput {
            problem: "an avatar needs a head, and an arm and a leg on each side",
        };
        let (skeleton, body) = (&*rig.skeleton, rig.body());
        let pair = |limbs| super::by_side(limbs).map(|pair| pair.map(|it| &limbs[it]));
        let (Some(planter), Some(head), Some(arms), Some(legs), 2) =
            (rig.planter(), body.head(), pair(body.arms()), pair(body.legs()), body.legs().len())
        else {
            return Err(refusal);
        };
        let [forward, up]: [Vector; 2] = [body.forward.into(), body.up.into()];
        let (leg, axes, trunk) = (planter.leg_length(), facing(forward, up), planter.legs.trunk);
        let trunk = Turnable::unlimited(skeleton, trunk);

        let standing = super::stance::standing((skeleton, body, planter), axes)?;
        let placed = |joint: usize| Placed::new(skeleton, &standing, Some(joint));
        let at = |joint: usize| placed(joint).position();
        let mount = |joint: usize, point: Vector, axes: Quat<f64>| {
            let placed = placed(joint);
            Mount {
                joint,
                point: placed.local_direction(point - at(joint)),
                axes: placed.rotation().inverse() * axes,
            }
        };
        let count = rig.eyes().count() as f64;
        let eyes = rig.eyes().map(|eye| at(eye) * (1.0 / count)).reduce(|sum, it| sum + it);
        let eyes = eyes.unwrap_or(at(head) + (forward * EYES[0] + up * EYES[1]) * leg);
        let [left_hand, right_hand] = arms.map(|arm| {
            // A palm rests with its thumb forward, or faces inward if the arm itself points forward.
            let wrist = placed(arm.end()).point(arm.offset::<f64>().into());
            let fingers = (wrist - at(arm.mid())).unit();
            let back =
                forward.cross(fingers) + axes.rotate(LEFT) * (0.3 * fingers.dot(forward).abs());
            mount(
                arm.end(),
                wrist,
                facing(fingers, if arm.side() == Side::Left { back } else { -back }),
            )
        });
        let [left_foot, right_foot] = legs.map(|it| mount(it.end(), at(it.end()), axes));
        let pelvis = at(legs[0].root()).lerp(at(legs[1].root()), 0.5);
        let base = pelvis.across(up) + up * planter.floor();

        let ends = body.limbs().map(|it| it.toe().unwrap_or(it.end())).chain([head]);
        let ends = ends.chain(body.loose_ends().map(|it| it.1));
        let mut own: Vec<_> = ends.flat_map(|it| skeleton.lineage(it)).collect();
        own.sort_unstable();
        own.dedup();
        Ok(Self {
            mounts: [
                mount(head, eyes, axes),
                left_hand,
                right_hand,
                mount(trunk.joint, pelvis, axes),
                left_foot,
                right_foot,
            ],
            eye_height: (eyes - base).dot(up),
            head_height: (at(head) - base).dot(up),
            back_length: (at(head) - pelvis).length(),
            standing,
            own,
            trunk,
            axes,
            base,
            leg,
        })
    }

    pub fn mount(&self, device: Device) -> &Mount {
        &self.mounts[device.index()]
    }

    /// Stands the spine and the limbs up, and leaves the rest of the pose as it is.
    pub fn stand(&self, pose: &mut (impl LocalPose<T> + ?Sized), is_kept: impl Fn(usize) -> bool) {
        for &joint in self.own.iter().filter(|&&it| !is_kept(it)) {
            pose.set_rotation(joint, self.standing[joint].rotation);
            pose.set_translation(joint, self.standing[joint].translation);
        }
    }
}
