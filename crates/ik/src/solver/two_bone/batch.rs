//! One limb of many characters, solved together on SIMD lanes.

use fearless_simd::{Simd, dispatch};

use super::{TwoBone, direct::Outcome, extras::Extras};
use crate::{
    Goal, LocalPose, Report,
    math::{HalfAngle, Lanes, Real, Vec3, Wide, simd_level},
    solver::batch::{PoseLanes, gather_goals, must_solve_alone},
};

impl<T: Real> TwoBone<T> {
    /// Solves this limb in each of `poses`, for the goal at the same index, and fills `reports`.
    ///
    /// It uses the widest SIMD lanes that the processor has, and each result is that of
    /// [`solve`](Self::solve), to within rounding. A goal with a weight under 0.1, or one that is stopped by a limit
    /// other than the middle joint's hinge, is solved by itself.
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

    /// Solves as many poses as fill whole SIMD vectors, and says how many that was.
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
            if !self.shape.is_plain
                || poses.iter_mut().any(|pose| must_solve_alone(pose, self.chain.last_joint))
            {
                for lane in 0..lanes {
                    reports[lane] = self.solve(&mut poses[lane], goals[lane]);
                }
                continue;
            }
            let (goal, extras) = (gather_goals(simd, goals), gather_extras(simd, goals));
            let all = self.outcome(&PoseLanes { simd, poses }, goal, extras);
            let (roots, mids) = (all.root.scattered(), all.mid.scattered());
            for lane in 0..lanes {
                let (pose, goal) = (&mut poses[lane], &goals[lane]);
                let outcome = Outcome {
                    root: roots.rotation(lane),
                    mid: mids.rotation(lane),
                    tip: goal.rotation.and(all.tip.as_ref()).map(|tip| tip.lane(lane)),
                    distance: all.distance.lane(lane),
                    approx_angle: all.approx_angle.lane(lane),
                    faded_distance: all.faded_distance.lane(lane),
                    lengths: [0, 1, 2].map(|bone| all.lengths[bone].lane(lane)),
                    bones: all.bones.lane(lane),
                    span: all.span.lane(lane),
                    held: all.held.lane(lane),
                    lag: all.lag.lane(lane),
                    pole_strength: all.pole_strength.lane(lane),
                    in_chain_space: None,
                };
                let direct = if self.is_usual(pose, goal) {
                    self.accept(pose, goal, &outcome)
                } else {
                    None
                };
                reports[lane] = match direct {
                    Some(report) => report,
                    None => self.solve_generally(pose, goal, None),
                };
            }
        }
        goals.len() - goals.len() % lanes
    }
}

#[inline(always)]
fn gather_extras<T: Real, S: Simd>(simd: S, goals: &[Goal<T>]) -> Option<Extras<Wide<T, S>>> {
    if !goals.iter().any(Goal::has_extras) {
        return None;
    }
    let [x, y, z, toes_x, toes_y, toes_z, weight, cos, sin, has_rotation] =
        Wide::gather(simd, |lane| {
            let Extras { offset, toes, weight, twist, has_rotation } = Extras::new(&goals[lane]);
            [
                offset.x,
                offset.y,
                offset.z,
                toes.x,
                toes.y,
                toes.z,
                weight,
                twist.cos,
                twist.sin,
                has_rotation,
            ]
        });
    let (offset, toes) = (Vec3::new(x, y, z), Vec3::new(toes_x, toes_y, toes_z));
    Some(Extras { offset, toes, weight, twist: HalfAngle { cos, sin }, has_rotation })
}
