//! One limb of many characters, solved together on SIMD lanes.

use fearless_simd::{Simd, dispatch};

use super::{
    TwoBone,
    direct::{Descent, Outcome, Poses},
};
use crate::{
    Goal, LocalPose, Report,
    math::{Quat, Real, Vec3, Wide, simd_level},
    rig::Local,
};

struct PoseLanes<'a, S, P> {
    simd: S,
    poses: &'a [P],
}

impl<T: Real, S: Simd, P: LocalPose<T>> Poses<T> for PoseLanes<'_, S, P> {
    type Lane = Wide<T, S>;

    #[inline(always)]
    fn local(&self, joint: usize) -> Local<Wide<T, S>> {
        let [x, y, z, i, j, k, w, width, height, depth] = Wide::gather(
            self.simd,
            #[inline(always)]
            |lane| {
                let Local { translation: t, rotation: Quat { v, w }, scale: s } =
                    self.poses[lane].local(joint).into();
                [t.x, t.y, t.z, v.x, v.y, v.z, w, s.x, s.y, s.z]
            },
        );
        Local {
            translation: Vec3::new(x, y, z),
            rotation: Quat::new(i, j, k, w),
            scale: Vec3::new(width, height, depth),
        }
    }

    #[inline(always)]
    fn spread(&self, value: T) -> Wide<T, S> {
        Wide::splat(self.simd, value)
    }
}

impl<T: Real> TwoBone<T> {
    /// Solves this limb in each of `poses`, for the goal at the same index, and fills `reports`.
    ///
    /// It uses the widest SIMD lanes that the processor has, and each result is that of
    /// [`solve`](Self::solve), to within rounding. A goal with a weight, an offset, a twist or
    /// [`pole_from_tip`](Goal::pole_from_tip), or one that a limit stops, is solved by itself.
    ///
    /// If the three slices differ in length, nothing is solved and every report is
    /// [`Invalid`](crate::Reason::Invalid).
    pub fn solve_batch<P: LocalPose<T>>(
        &mut self,
        poses: &mut [P],
        goals: &[Goal<T>],
        reports: &mut [Report<T>],
    ) {
        if poses.len() != goals.len() || poses.len() != reports.len() {
            return reports.fill(Report::default());
        }
        let done = dispatch!(simd_level(), simd => self.solve_lanes(simd, poses, goals, reports));
        for index in done..poses.len() {
            reports[index] = self.solve(&mut poses[index], goals[index]);
        }
    }

    /// Whether a pose is too short, or is being recorded.
    #[inline(always)]
    fn needs_care(&self, pose: &mut impl LocalPose<T>) -> bool {
        tapped!(pose, |_tap| return true);
        pose.joint_count() <= self.chain.last_joint
    }

    /// Solves whole groups of lanes, and says how many poses that was.
    #[inline(always)]
    fn solve_lanes<S: Simd, P: LocalPose<T>>(
        &mut self,
        simd: S,
        poses: &mut [P],
        goals: &[Goal<T>],
        reports: &mut [Report<T>],
    ) -> usize {
        let lanes = Wide::<T, S>::LANES;
        let groups = poses.chunks_exact_mut(lanes).zip(goals.chunks_exact(lanes));
        for ((poses, goals), reports) in groups.zip(reports.chunks_exact_mut(lanes)) {
            if poses.iter_mut().any(|pose| self.needs_care(pose)) {
                for lane in 0..lanes {
                    reports[lane] = self.solve(&mut poses[lane], goals[lane]);
                }
                continue;
            }
            let all = self.outcome(&PoseLanes { simd, poses }, gather_goals(simd, goals));
            for lane in 0..lanes {
                let (pose, goal) = (&mut poses[lane], &goals[lane]);
                let outcome = Outcome {
                    root: all.root.lane(lane),
                    mid: all.mid.lane(lane),
                    tip: goal.rotation.and(all.tip.as_ref()).map(|tip| tip.lane(lane)),
                    distance: all.distance.lane(lane),
                    bones: all.bones.lane(lane),
                    beyond: all.beyond.lane(lane),
                    lag: all.lag.lane(lane),
                    pole_strength: all.pole_strength.lane(lane),
                };
                let direct = if self.is_usual(pose, goal) {
                    self.accept(pose, goal, &outcome)
                } else {
                    None
                };
                reports[lane] = match direct {
                    Some(report) => report,
                    None => self.solve_generally(pose, goal),
                };
            }
        }
        goals.len() - goals.len() % lanes
    }
}

#[inline(always)]
fn gather_goals<T: Real, S: Simd>(simd: S, goals: &[Goal<T>]) -> Descent<Wide<T, S>> {
    let [x, y, z, pole_x, pole_y, pole_z, pole_is_point] = Wide::gather(
        simd,
        #[inline(always)]
        |lane| {
            let Descent { position: at, pole, pole_is_point, .. } = Descent::new(&goals[lane]);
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
    Descent {
        position: Vec3::new(x, y, z),
        pole: Vec3::new(pole_x, pole_y, pole_z),
        pole_is_point,
        rotation,
    }
}
