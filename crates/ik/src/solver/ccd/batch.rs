//! CCD on SIMD lanes.

use fearless_simd::Simd;

use super::Ccd;
use crate::{
    Budget, Goal, LocalPose, Report,
    math::{Lane, Quat, Real, Vec3, Wide},
    rig::freedom::Turning,
    solver::{
        batch::{Batched, Group, solve_batch},
        chain::{Chain, Link, least_gain, place},
        iterate::{Pace, Ratio, Sweep},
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
    fn chain(&self) -> &Chain<T> {
        &self.chain
    }

    fn chain_mut(&mut self) -> &mut Chain<T> {
        &mut self.chain
    }

    fn budget(&self) -> Budget {
        self.search.budget
    }

    #[inline(never)]
    fn solve_alone(&mut self, pose: &mut impl LocalPose<T>, goal: Goal<T>) -> Report<T> {
        self.solve(pose, goal)
    }

    fn suits_lanes(&self) -> bool {
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn search<S: Simd>(&self, group: &mut Group<T, S>, iterations: u32) {
        let links = &self.chain.links[..];
        let mut gap = group.gap(links);
        let (mut best, mut is_idle) = (gap.length() / group.unit, group.unit.below(group.unit));
        // Only the first bend can have brought a lane this near, and a single solve then makes no sweep.
        group.give_up(group.searching & group.is_within(gap, Chain::<T>::INSIDE));
        for done in 0..iterations {
            if !Wide::<T, S>::any(group.searching) {
                break;
            }
            group.count();
            sweep(self.sweeps.style.at(Pace { done, idle: 0 }), links, group, gap);
            gap = group.gap(links);
            group.searching &= !group.is_within(gap, Chain::<T>::INSIDE);
            let error = gap.length() / group.unit;
            let gains = error.below(best - least_gain(group.tolerance / group.unit, best));
            // After two idle sweeps, a single solve changes its style.
            group.give_up(group.searching & is_idle & !gains);
            (best, is_idle) = (Wide::pick(gains, error, best), !gains);
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn sweep<T: Real, S: Simd>(
    style: Sweep<T>,
    links: &[Link<T>],
    group: &mut Group<T, S>,
    gap: Vec3<Wide<T, S>>,
) {
    let (turning, zero) = (&links[..links.len() - 1], gap.x.like(0.0));
    let goal = style.lure(turning, &group.now, group.goal, gap);
    let (mut shares, mut point) = (style.shares(turning), group.now[turning.len()].offset);
    for (index, link) in turning.iter().enumerate().rev() {
        let at = &mut group.now[index];
        let (mut core, offset) = (at.core, at.offset);
        if link.turns() {
            let to = at.chain_rotation.unrotate(goal - at.chain_position);
            let (turn, is_opposite) = match link.freedom.turning {
                Turning::Hinge(_) => (Ratio::about_x(point, to, [zero; 2]), zero.below(zero)),
                _ => Ratio::between(point, to),
            };
            core = link.freedom.turning.nearest_each(core * style.part(turn, shares.next(link)));
            at.core = Quat::pick(group.searching, core.renormalized(), at.core);
            group.give_up(group.searching & is_opposite);
        }
        point = link.with_pre_rotation(core).rotate(point) + offset;
    }
    place(links, &mut group.now);
}
