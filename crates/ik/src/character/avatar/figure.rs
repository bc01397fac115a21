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
    /// A leg's length, in model units.
    pub leg: f64,
    pub build: Build,
    /// Whether each of its own joints is one that the planter's pose is kept for: those of the arms, and the toes.
    is_kept: Vec<bool>,
}

/// A body's proportions as it stands, in legs and along upright axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Build {
    /// The head joint from the base, and the eyes from that joint.
    pub head: Vector,
    pub eyes: Vector,
    /// The distance from the pelvis to the head joint.
    pub back: f64,
    /// The height of the pelvis.
    pub pelvis: f64,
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
        if planter.legs.each.iter().any(|it| !it.hip_hinges.is_empty()) {
            return Err(Error::BadInput {
                problem: "an avatar needs hips that are one joint each, which a robot's are not",
            });
        }
        let [forward, up]: [Vector; 2] = [body.forward.into(), body.up.into()];
        let (leg, axes, trunk) = (planter.leg_length(), facing(forward, up), planter.legs.trunk);
        let trunk = Turnable::unlimited(skeleton, trunk);

        let standing = crate::feet::standing(skeleton, body)?.pose;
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
            build: Build {
                head: axes.unrotate(at(head) - base) * (1.0 / leg),
                eyes: axes.unrotate(eyes - at(head)) * (1.0 / leg),
                pelvis: (pelvis - base).dot(up) / leg,
                back: (at(head) - pelvis).length() / leg,
            },
            is_kept: own
                .iter()
                .map(|&joint| {
                    arms.iter().any(|it| skeleton.is_at_or_below(joint, it.root()))
                        || legs.iter().any(|it| it.toe() == Some(joint))
                })
                .collect(),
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

    /// The height of its eyes, in model units.
    pub fn eye_height(&self) -> f64 {
        (self.build.head + self.build.eyes).y * self.leg
    }

    /// Stands the spine and the limbs up. It leaves the arms and the toes of a pose that `has_walked`.
    pub fn stand(&self, pose: &mut (impl LocalPose<T> + ?Sized), has_walked: bool) {
        for (&joint, _) in self.own.iter().zip(&self.is_kept).filter(|it| !(has_walked && *it.1)) {
            pose.set_rotation(joint, self.standing[joint].rotation);
            pose.set_translation(joint, self.standing[joint].translation);
        }
    }
}
