//! An arm or a leg, as joints.

use alloc::vec::Vec;

use super::hints::NamedLimb;
use crate::{Error, Real, Skeleton};

/// An arm or a leg.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limb {
    pub(crate) joints: Vec<usize>,
    pub(crate) root: usize,
    pub(crate) mid: usize,
    pub(crate) end: usize,
    pub(crate) toe: Option<usize>,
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

    /// The knee or the elbow. An animal's leg may bend again below it.
    pub fn mid(&self) -> usize {
        self.mid
    }

    /// The ankle or the wrist.
    pub fn end(&self) -> usize {
        self.end
    }

    /// The ball of the foot, if it is a leg that has one.
    pub fn toe(&self) -> Option<usize> {
        self.toe
    }

    /// Which side of the body it is on.
    pub fn side(&self) -> Side {
        self.side
    }

    /// Its root, middle and end.
    pub(crate) fn bends(&self) -> [usize; 3] {
        [self.root, self.mid, self.end]
    }

    pub(crate) fn new<T: Real>(skeleton: &Skeleton<T>, named: &NamedLimb) -> Result<Self, Error> {
        let NamedLimb { bends: [root, mid, end], toe } = *named;
        let bones = [(root, mid), (mid, end)].into_iter().chain(toe.map(|toe| (end, toe)));
        for (upper, lower) in bones {
            if skeleton.path(upper, lower)?.len() < 2 {
                return Err(skeleton.not_below(upper, lower));
            }
        }
        let joints = skeleton.path(root, toe.unwrap_or(end))?;
        Ok(Self { joints, root, mid, end, toe, side: Side::Left })
    }
}
