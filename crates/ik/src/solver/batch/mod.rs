//! One chain of many characters, searched together on SIMD lanes.
//!
//! The lanes take the usual solve: a goal that is reached, with no setback on the way. They leave the
//! pose of any other as it was, and it is then solved by itself.

mod gather;
mod lane_chain;

use fearless_simd::{Simd, dispatch};

pub(crate) use self::gather::must_solve_alone;
pub(super) use self::{
    gather::{PoseLanes, gather_goals},
    lane_chain::{LaneChain, MOST_LINKS},
};
use super::driver::Driver;
use crate::{
    Goal, LocalPose, Report,
    math::{Lanes, Real, Wide, simd_level},
};

/// A solver of one chain whose search can run on lanes.
pub(super) trait Batched<T: Real> {
    type Method;

    fn driver(&mut self) -> &mut Driver<T, Self::Method>;

    /// Whether [`Self::search`] knows this chain's kinds of joint.
    fn suits_lanes(&self) -> bool;

    /// Moves the lanes that are searching, and leaves their kinematics up to date.
    fn search<S: Simd>(&self, batch: &mut LaneChain<T, S>, iterations: u32);

    fn solve_alone(&mut self, pose: &mut impl LocalPose<T>, goal: Goal<T>) -> Report<T>;
}

pub(super) fn solve_batch<T: Real, P: LocalPose<T>>(
    solver: &mut impl Batched<T>,
    poses: &mut [P],
    goals: &[Goal<T>],
    reports: &mut [Report<T>],
) {
    if poses.len() != goals.len() || poses.len() != reports.len() {
        return reports.fill(Report::default());
    }
    let (suits_lanes, chain) = (solver.suits_lanes(), &solver.driver().chain);
    let links = &chain.links;
    let suits = suits_lanes
        && !chain.has_mimics()
        && (2..=MOST_LINKS).contains(&links.len())
        && links.iter().all(|link| link.freedom.linear.motion_count() == 0);
    let mut done = 0;
    if suits {
        done = dispatch!(simd_level(), simd => solve_groups(simd, solver, poses, goals, reports));
    }
    for index in done..poses.len() {
        reports[index] = solver.solve_alone(&mut poses[index], goals[index]);
    }
}

/// Solves as many poses as fill whole SIMD vectors, and says how many that was.
#[cfg_attr(not(debug_assertions), inline(always))]
fn solve_groups<T: Real, S: Simd, P: LocalPose<T>>(
    simd: S,
    solver: &mut impl Batched<T>,
    poses: &mut [P],
    goals: &[Goal<T>],
    reports: &mut [Report<T>],
) -> usize {
    let lanes = Wide::<T, S>::LANES;
    let mut batch = LaneChain::new(simd);
    let groups = poses.chunks_exact_mut(lanes).zip(goals.chunks_exact(lanes));
    for ((poses, goals), reports) in groups.zip(reports.chunks_exact_mut(lanes)) {
        let last_joint = solver.driver().chain.last_joint;
        let is_open = !poses.iter_mut().any(|pose| must_solve_alone(pose, last_joint));
        if is_open {
            solver.driver().chain.frame_usually();
            batch.load(&solver.driver().chain, &PoseLanes { simd, poses }, goals);
            // A search for a rotation keeps its last quarter for the position alone.
            let iterations = solver.driver().budget.iterations;
            let reserve = if batch.has_rotations() { iterations / 4 } else { 0 };
            batch.curl(&solver.driver().chain.links);
            solver.search(&mut batch, iterations - reserve);
            batch.finish(&solver.driver().chain.links);
        }
        for (lane, ((pose, goal), report)) in poses.iter_mut().zip(goals).zip(reports).enumerate() {
            let links = &solver.driver().chain.links;
            let together = if is_open { batch.store(links, lane, pose, goal) } else { None };
            *report = match together {
                Some(report) if goal.pole.is_none() && goal.twist == T::zero() => report,
                // A lane that has arrived still needs its pole, and a single solve then does only that swivel.
                _ => {
                    let alone = solver.solve_alone(pose, *goal);
                    let iterations = alone.iterations + together.map_or(0, |it| it.iterations);
                    Report { iterations, ..alone }
                }
            };
        }
    }
    goals.len() - goals.len() % lanes
}
