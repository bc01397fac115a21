//! An arm or a leg, as joints.

use alloc::vec::Vec;

use nalgebra::Vector3;

use super::{Sole, evidence::Model, hints::NamedLimb, loose::Loose};
use crate::{Error, Real, Skeleton};

/// An arm or a leg.
///
/// To move any limb, give it to [`TwoBone::for_limb`](crate::TwoBone::for_limb), and its [`offset`](Self::offset) to
/// the goal.
#[derive(Clone, Debug, PartialEq)]
pub struct Limb {
    pub(crate) joints: Vec<usize>,
    pub(crate) root: usize,
    pub(crate) mid: usize,
    pub(crate) end: usize,
    pub(crate) toe: Option<usize>,
    pub(crate) offset: Vector3<f64>,
    pub(crate) sole: Option<Sole>,
    pub(crate) hinge: Option<Vector3<f64>>,
    pub(crate) side: Side,
}

/// The character's own left or right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "each name is its own description")]
pub enum Side {
    Left,
    Right,
}

impl Limb {
    /// Every joint from the [`root`](Self::root) to the [`toe`](Self::toe), or with none, to the
    /// [`end`](Self::end). Twist bones on the way are among them.
    pub fn joints(&self) -> &[usize] {
        &self.joints
    }

    /// The hip or the shoulder: the joint that turns the upper bone.
    pub fn root(&self) -> usize {
        self.root
    }

    /// The knee or the elbow. An animal's leg may bend again below it. In a limb of one bone, this is the root.
    pub fn mid(&self) -> usize {
        self.mid
    }

    /// The ankle or the wrist. It may be [loose](super::Body::loose_ends). If the limb has no such joint, this is its
    /// last one, and it ends at an [`offset`](Self::offset) from there.
    pub fn end(&self) -> usize {
        self.end
    }

    /// The ball of the foot, if it is a leg that has one.
    pub fn toe(&self) -> Option<usize> {
        self.toe
    }

    /// Where the limb ends, in the frame of its [`end`](Self::end). It is zero unless only the mesh shows that.
    pub fn offset<T: Real>(&self) -> Vector3<T> {
        self.offset.map(T::of)
    }

    /// The axis that its knee or its elbow bends about, in the frame of that joint's parent, if that can be told.
    pub fn hinge<T: Real>(&self) -> Option<Vector3<T>> {
        self.hinge.map(|axis| axis.map(T::of))
    }

    /// Whether it has no knee or elbow, and so is aimed where others are bent.
    pub fn is_one_bone(&self) -> bool {
        self.root == self.mid
    }

    /// The underside of its foot, if it is a leg and the [skin](super::BodyHints::skin) was given.
    pub fn sole(&self) -> Option<Sole> {
        self.sole
    }

    /// Which side of the body it is on.
    pub fn side(&self) -> Side {
        self.side
    }

    /// Its root, middle and end.
    pub(crate) fn bends(&self) -> [usize; 3] {
        [self.root, self.mid, self.end]
    }

    /// Whether its root, its middle and its end are three joints, and the last is where it ends.
    pub(super) fn has_three_joints(&self) -> bool {
        !self.is_one_bone() && self.offset == Vector3::zeros()
    }

    /// Where it ends in a pose.
    pub(super) fn end_in(&self, model: &Model) -> Vector3<f64> {
        model[self.end].point(self.offset).coords
    }

    /// Its length from its root by way of its middle to its end.
    pub(super) fn length_in(&self, model: &Model) -> f64 {
        let [root, mid] = [self.root, self.mid].map(|joint| model[joint].position().coords);
        (mid - root).norm() + (self.end_in(model) - mid).norm()
    }

    /// The limb with these joints, which ends at `offset` in its end's frame. Its end is below its middle, or is one
    /// of those that are `loose`.
    pub(crate) fn new<T: Real>(
        skeleton: &Skeleton<T>,
        &NamedLimb { bends: [root, mid, end], toe }: &NamedLimb,
        offset: Vector3<f64>,
        loose: &[Loose],
    ) -> Result<Self, Error> {
        let carrier = loose.iter().find(|it| it.joint == end).map(|it| it.carrier);
        let (mut joints, lower) =
            (skeleton.path(root, mid)?, skeleton.path(mid, carrier.unwrap_or(end))?);
        if root == mid && lower.len() > 2 {
            return Err(skeleton.not_below(root, mid));
        } else if mid == end && offset == Vector3::zeros() {
            return Err(skeleton.not_below(mid, end));
        } else if toe == Some(end) {
            return Err(skeleton.not_below(end, end));
        }
        joints.extend(lower.into_iter().skip(1));
        joints.extend(
            skeleton.path(end, toe.unwrap_or(end))?.into_iter().skip(carrier.map_or(1, |_| 0)),
        );
        Ok(Self { joints, root, mid, end, toe, offset, sole: None, hinge: None, side: Side::Left })
    }
}
