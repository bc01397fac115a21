//! Finds the parts of a body in a skeleton, and fits a person's limits to them (`anatomy`).
//!
//! 1. Hang each loose foot from its shin (`loose`), and leave out controls, spare chains and helpers (`point_tree`).
//! 2. Find the plane of symmetry. The limbs are the branches that have a mirrored twin (`symmetry`).
//! 3. Find which way is up, as the way in which the limbs best carry the body. That tells legs from arms (`support`).
//! 4. Pick each limb's three main joints, by the lengths of its bones (`limb_joints`).
//! 5. Find which way the body faces, and then its head and its spine (`trunk`).
//! 6. Measure the floor and the soles (`sole`), and find the axis of each knee and elbow (`hinge`).
//!
//! Each step uses the skin and the clips where there are any (`evidence`). The joints' names only tip the balance
//! (`names`). Solvers see every limb as three joints in a line, through a `proxy`.

mod anatomy;
mod carried;
mod detect;
mod doubts;
mod evidence;
mod hinge;
pub(crate) mod hints;
pub(crate) mod limb;
mod limb_joints;
pub(crate) mod loose;
pub(crate) mod names;
mod point_tree;
mod poses;
mod proxy;
mod rejoin;
mod skin;
mod sole;
mod support;
mod symmetry;
mod trunk;

use alloc::vec::Vec;

use nalgebra::UnitVector3;

pub use carried::CarriedEnd;
pub use doubts::Doubt;
pub use hints::BodyHints;
pub use limb::{Limb, Side};
use loose::Loose;
use point_tree::Vector;
pub(crate) use proxy::Proxied;
pub use proxy::Proxy;
pub use sole::Sole;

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
    pub(crate) floor: f64,
    pub(crate) pelvis: Option<usize>,
    pub(crate) spine: Vec<usize>,
    pub(crate) head: Option<usize>,
    pub(crate) legs: Vec<Limb>,
    pub(crate) arms: Vec<Limb>,
    pub(crate) loose: Vec<Loose>,
    pub(crate) doubts: Vec<Doubt>,
}

impl<T: Real> Body<T> {
    /// The same body in the other precision.
    pub fn cast<U: Real>(&self) -> Body<U> {
        let Self { pose, up, forward, floor, pelvis, spine, head, legs, arms, loose, doubts } =
            self.clone();
        Body {
            pose: pose.cast(),
            up,
            forward,
            floor,
            pelvis,
            spine,
            head,
            legs,
            arms,
            loose,
            doubts,
        }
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

    /// The height along [`up`](Self::up) at which it stands, in model space. It is 0 unless the clips or the mesh
    /// clearly stand elsewhere.
    pub fn floor(&self) -> T {
        T::of(self.floor)
    }

    /// Each foot or hand that is not a child of its limb, with the joint that carries it as a parent would.
    pub fn loose_ends(&self) -> impl Iterator<Item = (usize, usize)> {
        self.loose.iter().map(|it| (it.joint, it.carrier))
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
    pub fn limbs(&self) -> impl Iterator<Item = &Limb> + Clone {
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
