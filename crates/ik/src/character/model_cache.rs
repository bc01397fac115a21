//! The model transforms that a frame has asked for, kept until a joint above them moves. The back, the neck and the arms
//! all hang from the same few joints.

use alloc::{vec, vec::Vec};

use crate::{LocalPose, ModelTransform, Real, Skeleton};

#[derive(Clone, Debug, Default)]
pub(super) struct ModelCache<T: Real> {
    transforms: Vec<ModelTransform<T>>,
    is_known: Vec<bool>,
    /// The first `count` of these are the joints that are known, each after its parent.
    known: Vec<usize>,
    count: usize,
}

impl<T: Real> ModelCache<T> {
    pub fn new(skeleton: &Skeleton<T>) -> Self {
        let count = skeleton.joints().len();
        Self {
            transforms: vec![ModelTransform::default(); count],
            is_known: vec![false; count],
            known: vec![0; count],
            count: 0,
        }
    }

    #[inline]
    pub fn get(
        &mut self,
        skeleton: &Skeleton<T>,
        pose: &(impl LocalPose<T> + ?Sized),
        joint: usize,
    ) -> ModelTransform<T> {
        if !self.is_known[joint] {
            self.fill(skeleton, pose, joint);
        }
        self.transforms[joint]
    }

    fn fill(&mut self, skeleton: &Skeleton<T>, pose: &(impl LocalPose<T> + ?Sized), joint: usize) {
        let (first, mut above) = (self.count, ModelTransform::default());
        for joint in skeleton.lineage(joint) {
            if self.is_known[joint] {
                above = self.transforms[joint];
                break;
            }
            (self.known[self.count], self.count) = (joint, self.count + 1);
        }
        self.known[first..self.count].reverse();
        for &joint in &self.known[first..self.count] {
            above = above.child(&pose.local(joint));
            (self.transforms[joint], self.is_known[joint]) = (above, true);
        }
    }

    /// Forgets a joint that has moved, and those below it.
    pub fn forget(&mut self, skeleton: &Skeleton<T>, moved: usize) {
        for index in 0..core::mem::take(&mut self.count) {
            let (joint, parent) =
                (self.known[index], skeleton.joints()[self.known[index]].parent());
            self.is_known[joint] = joint != moved && parent.is_none_or(|it| self.is_known[it]);
            self.known[self.count] = joint;
            self.count += usize::from(self.is_known[joint]);
        }
    }

    pub fn clear(&mut self) {
        self.known[..core::mem::take(&mut self.count)]
            .iter()
            .for_each(|&it| self.is_known[it] = false);
    }
}
