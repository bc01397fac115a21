//! One rigid link of a chain, and what can be done with a list of them.

use crate::{
    Reach,
    math::{Lane, Quat, Real, Vec3},
    rig::freedom::{Angular, Freedom, Linear},
};

/// The part of a link that does not change during a solve.
#[derive(Clone, Debug)]
pub(crate) struct Link<T: Real> {
    pub joint: usize,
    /// The parent's index among the links. The root is its own parent.
    pub parent: usize,
    /// One past this link's last descendant.
    pub end: usize,
    pub freedom: Freedom<T>,
    /// How readily it moves, which is 1 less the joint's stiffness.
    pub compliance: T,
    /// Whether a report may blame it for not moving: false if the solver chose to leave it.
    pub may_be_blamed: bool,
    /// The constant rotation between the parent link's frame and the core, unless that is the identity.
    pub pre_rotation: Option<Quat<T>>,
    /// The constant rotation between this link's frame and the joint's own, unless that is the identity.
    pub post_rotation: Option<Quat<T>>,
    /// The scale of the joint's own frame, in chain space.
    pub scale: Vec3<T>,
    pub(super) local_scale: Vec3<T>,
    /// The length of the bone from the parent, in chain space.
    pub length: T,
    /// The reach of the bones from the root to here.
    pub reach: Reach<T>,
    /// The greatest weight among the goals at or below it.
    pub(super) weight: T,
    /// Whether the input was outside its limit.
    pub corrected: bool,
}

/// The part of a link that a solve changes.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct LinkPose<T> {
    pub core: Quat<T>,
    /// Where the link is, in its parent link's frame.
    pub offset: Vec3<T>,
    /// The joint's local translation, which is the same offset before scale and limit frames.
    pub translation: Vec3<T>,
    /// This and the next are as of the last [`Chain::update_kinematics`].
    pub chain_position: Vec3<T>,
    pub chain_rotation: Quat<T>,
    /// On the first link of a [`Gear`](super::Gear), the leader's coordinate.
    pub leader_coordinate: T,
}

impl<T: Real> Default for LinkPose<T> {
    fn default() -> Self {
        Self::blank(T::zero())
    }
}

impl<L: Lane> LinkPose<L> {
    /// The identity, at the origin.
    #[inline(always)]
    pub fn blank(like: L) -> Self {
        let (none, zero) = (Quat::<f32>::identity().splat(like), Vec3::<f32>::zero().splat(like));
        Self {
            core: none,
            offset: zero,
            translation: zero,
            chain_position: zero,
            chain_rotation: none,
            leader_coordinate: zero.x,
        }
    }

    /// The core that a further rotation in chain space would give, whether or not that is legal.
    #[inline(always)]
    pub fn core_after(&self, delta: Quat<L>) -> Quat<L> {
        (self.core * Quat { v: self.chain_rotation.unrotate(delta.v), w: delta.w }).renormalized()
    }
}

impl<T: Real> LinkPose<T> {
    /// Moves all but its rotation by `share` toward another.
    #[inline(always)]
    pub fn slide_toward(&mut self, other: &Self, share: T) {
        self.offset = self.offset.lerp(other.offset, share);
        self.translation = self.translation.lerp(other.translation, share);
        self.leader_coordinate += (other.leader_coordinate - self.leader_coordinate) * share;
    }
}

impl<T: Real> Link<T> {
    /// The rotation from the parent link's frame to this link's.
    #[inline(always)]
    pub fn with_pre_rotation<L: Lane>(&self, core: Quat<L>) -> Quat<L> {
        match self.pre_rotation {
            Some(pre) => pre.splat(core.w) * core,
            None => core,
        }
    }

    /// The core that gives this rotation from the parent link's frame.
    #[inline(always)]
    pub fn without_pre_rotation(&self, delta: Quat<T>) -> Quat<T> {
        match self.pre_rotation {
            Some(pre) => pre.inverse() * delta,
            None => delta,
        }
    }

    /// Takes a vector from the joint's own frame to this link's.
    #[inline(always)]
    pub fn vector_from_joint(&self, vector: Vec3<T>) -> Vec3<T> {
        let scaled = vector.scaled(self.scale);
        match self.post_rotation {
            Some(post) => post.rotate(scaled),
            None => scaled,
        }
    }

    #[inline(always)]
    pub fn rotates(&self) -> bool {
        self.compliance > T::zero() && !matches!(self.freedom.angular, Angular::Locked)
    }

    /// Whether it has no limit and no stiffness.
    #[inline(always)]
    pub fn rotates_freely(&self) -> bool {
        matches!(self.freedom.angular, Angular::Free) && self.compliance == T::one()
    }

    #[inline(always)]
    pub fn slides(&self) -> bool {
        self.compliance > T::zero() && !matches!(self.freedom.linear, Linear::Locked)
    }
}

pub(super) fn lineage<T: Real>(links: &[Link<T>], link: usize) -> impl Iterator<Item = usize> {
    core::iter::successors(Some(link), |&link| (link > 0).then(|| links[link].parent))
}

#[inline(always)]
pub(crate) fn place<T: Real, L: Lane>(links: &[Link<T>], placed: &mut [LinkPose<L>]) {
    let placed = &mut placed[..links.len()];
    let (mut position, mut frame) = (placed[0].offset, links[0].with_pre_rotation(placed[0].core));
    (placed[0].chain_position, placed[0].chain_rotation) = (position, frame);
    for (index, link) in links.iter().enumerate().skip(1) {
        // Along a branch, the parent's position and rotation are still in registers.
        if link.parent + 1 != index {
            LinkPose { chain_position: position, chain_rotation: frame, .. } = placed[link.parent];
        }
        let at = &mut placed[index];
        position += frame.rotate(at.offset);
        frame = frame * link.with_pre_rotation(at.core);
        (at.chain_position, at.chain_rotation) = (position, frame);
    }
}

/// Moves `posture` by `share` toward `other`. It updates neither the kinematics nor geared links.
pub(crate) fn blend<T: Real>(
    links: &[Link<T>],
    posture: &mut [LinkPose<T>],
    other: &[LinkPose<T>],
    share: T,
) {
    for ((link, at), other) in links.iter().zip(posture).zip(other) {
        if at.core != other.core {
            at.core = link.freedom.angular.blend(at.core, other.core, share);
        }
        at.slide_toward(other, share);
    }
}
