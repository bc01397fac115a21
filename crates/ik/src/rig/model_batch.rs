//! Forward kinematics for many characters of one skeleton, on SIMD lanes.

use alloc::vec::Vec;

use fearless_simd::{Simd, dispatch};

use super::{Local, LocalPose, ModelTransform, Skeleton, model::ModelFrame};
use crate::math::{Lanes, Quat, Real, Vec3, Wide, keep_scalar, simd_level};

impl<T: Real> Skeleton<T> {
    /// As [`model_pose`](Self::model_pose) for each of `poses`, bit for bit, on the widest SIMD lanes
    /// that the processor has. `model` gets the first pose's joints, then the second's, and so on.
    ///
    /// It is fastest where most joints come straight after their parents.
    ///
    /// # Panics
    /// If a pose has fewer joints than the skeleton.
    pub fn model_pose_batch<P: LocalPose<T>>(
        &self,
        poses: &[P],
        model: &mut Vec<ModelTransform<T>>,
    ) {
        let joints = self.joints().len();
        model.resize(joints * poses.len(), ModelTransform::default());
        let done = dispatch!(simd_level(), simd => self.place_groups(simd, poses, model));
        for (index, pose) in poses.iter().enumerate().skip(done) {
            self.place_joints(pose, &mut model[index * joints..][..joints]);
        }
    }

    /// Does as many poses as fill whole SIMD vectors, and says how many that was.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn place_groups<S: Simd, P: LocalPose<T>>(
        &self,
        simd: S,
        poses: &[P],
        model: &mut [ModelTransform<T>],
    ) -> usize {
        let (lanes, joints) = (Wide::<T, S>::LANES, self.joints().len());
        let origin = ModelFrame::origin(Wide::new(simd, T::zero()));
        for (index, poses) in poses.chunks_exact(lanes).enumerate() {
            let model = &mut model[index * lanes * joints..][..lanes * joints];
            // The processor prefetches one run of memory, but not one for each lane. Touching it in order fetches it.
            for joint in &mut *model {
                keep_scalar();
                joint.0.position.x = T::zero();
            }
            let (mut last, mut placed) = (None, origin);
            for &joint in self.parents_first() {
                // A fork's parent is read back from the output, so that no buffer of every joint's lanes is needed.
                match self.joints()[joint].parent() {
                    None => placed = origin,
                    parent if parent == last => {}
                    Some(parent) => placed = gather(simd, &model[parent..], joints),
                }
                (last, placed) = (Some(joint), placed.child(&Local::gather(simd, poses, joint)));
                scatter(&placed, &mut model[joint..], joints);
            }
        }
        poses.len() - poses.len() % lanes
    }
}

/// Reads every `stride`th transform.
#[cfg_attr(not(debug_assertions), inline(always))]
fn gather<T: Real, S: Simd>(
    simd: S,
    model: &[ModelTransform<T>],
    stride: usize,
) -> ModelFrame<Wide<T, S>> {
    ModelFrame::from_numbers(Wide::gather(
        simd,
        #[inline(always)]
        |lane| model[lane * stride].0.numbers(),
    ))
}

/// Writes every `stride`th transform.
#[cfg_attr(not(debug_assertions), inline(always))]
fn scatter<T: Real, S: Simd>(
    placed: &ModelFrame<Wide<T, S>>,
    model: &mut [ModelTransform<T>],
    stride: usize,
) {
    let rows = Wide::rows(placed.numbers());
    for lane in 0..Wide::<T, S>::LANES {
        keep_scalar();
        model[lane * stride].0 = ModelFrame::from_numbers(rows.lane(lane));
    }
}

impl<L: Copy> ModelFrame<L> {
    /// In the order in which they lie in memory.
    #[inline(always)]
    fn numbers(&self) -> [L; 19] {
        let Self { position: at, axes: [x, y, z], rotation: Quat { v, w }, mirrors: m } = *self;
        [
            at.x, at.y, at.z, x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z, v.x, v.y, v.z, w, m.x,
            m.y, m.z,
        ]
    }

    #[inline(always)]
    fn from_numbers(numbers: [L; 19]) -> Self {
        let vector = |at: usize| Vec3 { x: numbers[at], y: numbers[at + 1], z: numbers[at + 2] };
        Self {
            position: vector(0),
            axes: [vector(3), vector(6), vector(9)],
            rotation: Quat { v: vector(12), w: numbers[15] },
            mirrors: vector(16),
        }
    }
}

impl<T: Real, S: Simd> Local<Wide<T, S>> {
    /// One joint of a pose for each lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn gather(simd: S, poses: &[impl LocalPose<T>], joint: usize) -> Self {
        let [i, j, k, w, x, y, z, width, height, depth] = Wide::gather(
            simd,
            #[inline(always)]
            |lane| {
                let Local { translation: t, rotation: Quat { v, w }, scale: s } =
                    poses[lane].local(joint).into();
                [v.x, v.y, v.z, w, t.x, t.y, t.z, s.x, s.y, s.z]
            },
        );
        Local {
            translation: Vec3::new(x, y, z),
            rotation: Quat::new(i, j, k, w),
            scale: Vec3::new(width, height, depth),
        }
    }
}
