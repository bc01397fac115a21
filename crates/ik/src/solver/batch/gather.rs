//! Brings poses and goals into lanes.

use fearless_simd::Simd;

use crate::{
    Goal, LocalPose,
    math::{Quat, Real, Vec3, Wide},
    rig::Local,
    solver::local_goal::{LocalGoal, Poses},
};

/// A pose for each lane.
pub(crate) struct PoseLanes<'a, S, P> {
    pub simd: S,
    pub poses: &'a [P],
}

impl<T: Real, S: Simd, P: LocalPose<T>> Poses<T> for PoseLanes<'_, S, P> {
    type Lane = Wide<T, S>;

    #[inline(always)]
    fn local(&self, joint: usize) -> Local<Wide<T, S>> {
        Local::gather(self.simd, self.poses, joint)
    }

    #[inline(always)]
    fn splat(&self, value: T) -> Wide<T, S> {
        Wide::new(self.simd, value)
    }
}

/// Whether a pose is too short for `last_joint`, or is being recorded.
#[inline(always)]
pub(crate) fn must_solve_alone<T: Real>(pose: &mut impl LocalPose<T>, last_joint: usize) -> bool {
    #[cfg(feature = "record")]
    if pose.tap().is_some() {
        return true;
    }
    pose.joint_count() <= last_joint
}

#[inline(always)]
pub(crate) fn gather_goals<T: Real, S: Simd>(simd: S, goals: &[Goal<T>]) -> LocalGoal<Wide<T, S>> {
    let [x, y, z, pole_x, pole_y, pole_z, pole_is_point] = Wide::gather(
        simd,
        #[inline(always)]
        |lane| {
            let LocalGoal { position: at, pole, pole_is_point, .. } = LocalGoal::new(&goals[lane]);
            [at.x, at.y, at.z, pole.x, pole.y, pole.z, pole_is_point]
        },
    );
    let mut rotation = None;
    if goals.iter().any(|goal| goal.rotation.is_some()) {
        let [i, j, k, w] = Wide::gather(simd, |lane| {
            let Quat { v, w } = goals[lane].rotation.unwrap_or_default();
            [v.x, v.y, v.z, w]
        });
        rotation = Some(Quat::new(i, j, k, w));
    }
    LocalGoal {
        position: Vec3::new(x, y, z),
        pole: Vec3::new(pole_x, pole_y, pole_z),
        pole_is_point,
        rotation,
        handedness: Wide::new(simd, T::one()),
    }
}
