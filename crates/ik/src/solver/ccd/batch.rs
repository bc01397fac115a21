//! CCD on SIMD lanes.

use fearless_simd::Simd;

use super::Ccd;
use crate::{
    Goal, LocalPose, Report,
    math::{Lane, Quat, Real, Vec3, Wide},
    rig::freedom::Angular,
    solver::{
        batch::{Batched, LaneChain, solve_batch},
        chain::{Chain, Link, least_gain, place},
        driver::Driver,
        iterate::{Progress, Ratio, Sweep},
    },
};

impl<T: Real> Ccd<T> {
    /// Solves this chain in each of `poses`, for the goal at the same index, and fills `reports`.
    ///
    /// It uses the widest SIMD lanes that the processor has, and each result is that of
    /// [`solve`](Self::solve), to within the tolerance. These are solved one by one: a chain of over
    /// 32 joints, or one that slides; a goal that is missed, or has a weight, an offset, or a rotation
    /// for a limited tip; and a pose with uneven scale, a joint past its limit or a hinge on its stop.
    ///
    /// If the three slices differ in length, nothing is solved and every report is
    /// [`Invalid`](crate::Reason::Invalid).
    pub fn solve_batch<P: LocalPose<T>>(
        &mut self,
        poses: &mut [P],
        goals: &[Goal<T>],
        reports: &mut [Report<T>],
    ) {
        solve_batch(self, poses, goals, reports);
    }
}

impl<T: Real> Batched<T> for Ccd<T> {
    type Method = super::Sweeps<T>;

    fn driver(&mut self) -> &mut Driver<T, Self::Method> {
        &mut self.driver
    }

    #[inline(never)]
    fn solve_alone(&mut self, pose: &mut impl LocalPose<T>, goal: Goal<T>) -> Report<T> {
        self.solve(pose, goal)
    }

    fn suits_lanes(&self) -> bool {
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn search<S: Simd>(&self, batch: &mut LaneChain<T, S>, iterations: u32) {
        let links = &self.driver.chain.links[..];
        let mut gap = batch.gap(links);
        let (mut best, mut is_idle) = (gap.length() / batch.unit, batch.unit.below(batch.unit));
        // Only the first bend can have brought a lane this near, and a single solve then makes no sweep.
        batch.give_up(batch.searching & batch.is_within(gap, Chain::<T>::INSIDE));
        for done in 0..iterations {
            if !Wide::<T, S>::any(batch.searching) {
                break;
            }
            batch.count();
            sweep(self.driver.method.style.at(Progress { done, idle: 0 }), links, batch, gap);
            gap = batch.gap(links);
            batch.searching &= !batch.is_within(gap, Chain::<T>::INSIDE);
            let error = gap.length() / batch.unit;
            let gains = error.below(best - least_gain(batch.tolerance / batch.unit, best));
            // After two idle sweeps, a single solve changes its style.
            batch.give_up(batch.searching & is_idle & !gains);
            (best, is_idle) = (Wide::select(gains, error, best), !gains);
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn sweep<T: Real, S: Simd>(
    style: Sweep<T>,
    links: &[Link<T>],
    batch: &mut LaneChain<T, S>,
    gap: Vec3<Wide<T, S>>,
) {
    let (rotating, zero) = (&links[..links.len() - 1], gap.x.like(0.0));
    let goal = style.overshoot(rotating, &batch.current, batch.goal, gap);
    let (mut shares, mut point) = (style.shares(rotating), batch.current[rotating.len()].offset);
    for (index, link) in rotating.iter().enumerate().rev() {
        let at = &mut batch.current[index];
        let (mut core, offset) = (at.core, at.offset);
        if link.rotates() {
            let to = at.chain_rotation.unrotate(goal - at.chain_position);
            let (delta, is_opposite) = match link.freedom.angular {
                Angular::Hinge(_) => (Ratio::about_x(point, to, [zero; 2]), zero.below(zero)),
                _ => Ratio::between(point, to),
            };
            core = link.freedom.angular.nearest_each(core * style.part(delta, shares.next(link)));
            at.core = Quat::select(batch.searching, core.renormalized(), at.core);
            batch.give_up(batch.searching & is_opposite);
        }
        point = link.with_pre_rotation(core).rotate(point) + offset;
    }
    place(links, &mut batch.current);
}
