//! Finds the parts of a body in a skeleton, and fits a person's limits to them (`anatomy`).
//!
//! 1. Find the plane of symmetry. The limbs are the branches that have a mirrored twin (`symmetry`).
//! 2. Find which way is up, as the way in which the limbs best carry the body. That tells legs from arms (`support`).
//! 3. Pick each limb's three main joints, by the lengths of its bones (`limb_joints`).
//! 4. Find which way the body faces, and then its head and its spine (`trunk`).
//!
//! The joints' names only tip the balance in each step (`names`).

mod anatomy;
mod detect;
pub(crate) mod hints;
pub(crate) mod limb;
mod limb_joints;
mod names;
mod point_tree;
mod support;
mod symmetry;
mod trunk;

use alloc::vec::Vec;

use nalgebra::UnitVector3;

pub use hints::BodyHints;
pub use limb::{Limb, Side};
use point_tree::Vector;

use crate::{Pose, Real};

/// The parts of a character, as joints of its skeleton.
///
/// ```
/// use ik::{Body, BodyHints, Joint, Skeleton, Transform};
///
/// let joint = |parent, at: [f32; 3]| Joint::new("", parent, Transform::from_translation(at));
/// let leg = |x, first| [(0, [x, 0.0, 0.0]), (first, [0.0, -0.45, 0.0]), (first + 1, [0.0, -0.4, 0.0]), (first + 2, [0.0, -0.05, 0.15])];
/// let legs = [leg(0.1, 1), leg(-0.1, 5)].concat().into_iter().map(|(parent, at)| joint(Some(parent), at));
/// let skeleton = Skeleton::new([joint(None, [0.0, 0.9, 0.0])].into_iter().chain(legs))?;
///
/// let body = Body::detect(&skeleton, &skeleton.rest_pose(), &BodyHints::new())?;
/// let left = &body.legs()[0];
/// assert_eq!([left.root(), left.mid(), left.end()], [1, 2, 3]);
/// assert_eq!(body.forward().z, 1.0);
/// # Ok::<(), ik::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Body<T: Real = f32> {
    pub(crate) pose: Pose<T>,
    pub(crate) up: Vector,
    pub(crate) forward: Vector,
    pub(crate) pelvis: Option<usize>,
    pub(crate) spine: Vec<usize>,
    pub(crate) head: Option<usize>,
    pub(crate) legs: Vec<Limb>,
    pub(crate) arms: Vec<Limb>,
    pub(crate) doubts: Vec<Doubt>,
}

/// Something that [`Body::detect`] is not sure of. [`BodyHints`] can settle each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Doubt {
    /// No legs were found, so up and forward are guesses.
    NoLegs,
    /// The body does not stand straight in this pose. Another may serve better.
    Crooked,
    /// It could stand another way up.
    Up,
    /// It could face the other way.
    Forward,
    /// The limb with this root could have its root, middle or end at another joint.
    Limb(usize),
    /// This joint is named as a knee or an elbow, and is in no limb that was found.
    Stray(usize),
}

impl<T: Real> Body<T> {
    /// The same body in the other precision.
    pub fn cast<U: Real>(&self) -> Body<U> {
        let Self { pose, up, forward, pelvis, spine, head, legs, arms, doubts } = self.clone();
        Body { pose: pose.cast(), up, forward, pelvis, spine, head, legs, arms, doubts }
    }

    /// The local pose in which it was detected, and in which up and forward hold.
    pub fn pose(&self) -> &Pose<T> {
        &self.pose
    }

    /// Which way is up, in model space.
    pub fn up(&self) -> UnitVector3<T> {
        UnitVector3::new_normalize(self.up.map(T::of))
    }

    /// Which way it faces, in model space. It is at right angles to [`up`](Self::up).
    pub fn forward(&self) -> UnitVector3<T> {
        UnitVector3::new_normalize(self.forward.map(T::of))
    }

    /// The legs' nearest common ancestor.
    pub fn pelvis(&self) -> Option<usize> {
        self.pelvis
    }

    /// The joints between the pelvis and the head, neck included, from the pelvis on.
    pub fn spine(&self) -> &[usize] {
        &self.spine
    }

    /// The joint that turns the skull.
    pub fn head(&self) -> Option<usize> {
        self.head
    }

    /// Its legs: the left ones and then the right, each from front to back. A quadruped has four.
    pub fn legs(&self) -> &[Limb] {
        &self.legs
    }

    /// Its arms, in the same order as the legs.
    pub fn arms(&self) -> &[Limb] {
        &self.arms
    }

    /// Its legs, and then its arms.
    fn limbs(&self) -> impl Iterator<Item = &Limb> {
        self.legs.iter().chain(&self.arms)
    }

    /// Whether it has two legs, two arms and a pelvis.
    pub fn is_humanoid(&self) -> bool {
        self.legs.len() == 2 && self.arms.len() == 2 && self.pelvis.is_some()
    }

    /// What it is not sure of. Usually nothing.
    pub fn doubts(&self) -> &[Doubt] {
        &self.doubts
    }
}
