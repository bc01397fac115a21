//! Where a body's parts are in *work space*: chain space, moved to where the root now is, and scaled so
//! that the longest limb is 1 long.

use alloc::{vec, vec::Vec};

use super::{Vector, ragdoll::Ragdoll};
use crate::{LocalPose, math::Quat, rig::Local, solver::chain::Chain};

#[derive(Clone, Debug)]
pub(super) struct WorkSpace {
    /// The position of each link.
    pub at: Vec<Vector>,
    /// The position of each attachment, in its link's frame.
    pub attachments: Vec<Vector>,
    /// Each attachment's transform in the frame of its link's joint, with no shear.
    mounts: Vec<Local<f64>>,
    origin: Vector,
    shrink: f64,
}

impl WorkSpace {
    pub fn new(ragdoll: &Ragdoll) -> Self {
        let none =
            Local { translation: Vector::zero(), rotation: Quat::identity(), scale: Vector::one() };
        Self {
            at: vec![Vector::zero(); ragdoll.segments.len()],
            attachments: vec![Vector::zero(); ragdoll.attachments.len()],
            mounts: vec![none; ragdoll.attachments.len()],
            origin: Vector::zero(),
            shrink: 1.0,
        }
    }

    /// An attachment that is not finite, or that the pose lacks, is taken to be at its link.
    pub fn read_attachments(
        &mut self,
        ragdoll: &Ragdoll,
        chain: &Chain<f64>,
        pose: &impl LocalPose<f64>,
    ) {
        for (index, attachment) in ragdoll.attachments.iter().enumerate() {
            if attachment.joint >= pose.joint_count() {
                continue;
            }
            let mut mount = Local::from(pose.local(attachment.joint));
            if let Some(above) = attachment.parent.map(|parent| self.mounts[parent]) {
                mount = Local {
                    translation: above.translation
                        + above.rotation.rotate(mount.translation.scaled(above.scale)),
                    rotation: above.rotation * mount.rotation.mirrored(above.scale),
                    scale: above.scale.scaled(mount.scale),
                };
            }
            let offset = chain.links[attachment.link].vector_from_joint(mount.translation)
                * (1.0 / chain.unit);
            self.mounts[index] = mount;
            self.attachments[index] = if offset.is_finite() { offset } else { Vector::zero() };
        }
    }

    #[inline]
    pub fn follow(&mut self, chain: &Chain<f64>) {
        (self.origin, self.shrink) = (chain.current[0].chain_position, 1.0 / chain.unit);
        for (at, placed) in self.at.iter_mut().zip(&chain.current) {
            *at = (placed.chain_position - self.origin) * self.shrink;
        }
    }

    /// Takes a point from chain space to work space.
    #[inline]
    pub fn point(&self, point: Vector) -> Vector {
        (point - self.origin) * self.shrink
    }

    /// The point at an offset in a link's frame, which is in chain units.
    #[inline]
    pub fn on_link(&self, chain: &Chain<f64>, link: usize, offset: Vector) -> Vector {
        self.at[link] + chain.current[link].chain_rotation.rotate(offset) * self.shrink
    }

    pub fn centre_of_mass(&self, ragdoll: &Ragdoll) -> Vector {
        let parts = self.at.iter().zip(&ragdoll.segments);
        parts.fold(Vector::zero(), |sum, (&at, it)| sum + at * it.mass)
    }
}
