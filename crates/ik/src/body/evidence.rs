//! What is known of a skeleton beyond the one pose in which its body is looked for: its skin, and how it moves.

use alloc::vec::Vec;

use super::skin::Hulls;
use crate::{LocalPose, ModelTransform, Pose, Real, Skeleton};

/// No more poses are kept than hold this many joints in all, unless that is under [`TRIED`].
const MOST_TRANSFORMS: usize = 250_000;
/// The body itself is looked for in so many of the poses at most.
pub(super) const TRIED: usize = 8;

pub(super) type Model = Vec<ModelTransform<f64>>;

#[derive(Clone, Copy)]
pub(super) struct Evidence<'a> {
    pub reads_names: bool,
    pub finds_loose_ends: bool,
    pub skin: Option<&'a Hulls>,
    pub motion: &'a Motion,
}

/// Some poses from a character's clips.
#[derive(Default)]
pub(super) struct Motion {
    /// Each pose, in model space.
    pub frames: Vec<Model>,
    /// For each joint, whether the poses rotate it, and how far apart they put it in its parent's space.
    rotates: Vec<bool>,
    travels: Vec<f64>,
}

/// A pose in model space. It must be long enough for the skeleton.
pub(super) fn model<T: Real>(skeleton: &Skeleton<T>, pose: &Pose<T>) -> Model {
    let mut model = alloc::vec![ModelTransform::default(); skeleton.joints().len()];
    for &joint in skeleton.parents_first() {
        let parent = skeleton.joints()[joint].parent().map(|parent| model[parent]);
        model[joint] = parent.unwrap_or_default().child(&pose.local(joint).cast());
    }
    model
}

impl Motion {
    /// How many poses of a skeleton are worth taking.
    pub fn most_poses<T: Real>(skeleton: &Skeleton<T>) -> usize {
        (MOST_TRANSFORMS / skeleton.joints().len().max(1)).clamp(TRIED, 256)
    }

    pub fn new<T: Real>(skeleton: &Skeleton<T>, poses: &[Pose<T>]) -> Self {
        let is_finite = |pose: &&Pose<T>| pose.iter().all(|local| local.is_finite());
        let poses: Vec<_> = poses.iter().filter(is_finite).collect();
        let Some(first) = poses.first() else { return Self::default() };
        let joints = 0..skeleton.joints().len();
        let rotates = |joint: usize| {
            let likeness = |pose: &&Pose<T>| pose[joint].rotation.dot(&first[joint].rotation);
            poses.iter().any(|pose| likeness(pose).widen().abs() < 0.9995)
        };
        let travel = |joint: usize| {
            let gap = |pose: &&Pose<T>| (pose[joint].translation - first[joint].translation).norm();
            poses.iter().map(|pose| gap(pose).widen()).fold(0.0, f64::max)
        };
        Self {
            frames: poses.iter().map(|pose| model(skeleton, pose)).collect(),
            rotates: joints.clone().map(rotates).collect(),
            travels: joints.map(travel).collect(),
        }
    }

    pub fn rotates(&self, joint: usize) -> bool {
        self.rotates.get(joint) == Some(&true)
    }

    /// How far the poses move a joint in its parent's space.
    pub fn travel(&self, joint: usize) -> f64 {
        self.travels.get(joint).copied().unwrap_or(0.0)
    }
}
