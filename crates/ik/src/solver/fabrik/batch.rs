//! FABRIK on SIMD lanes, for the chains that [points](super::points) can stand for.

use fearless_simd::Simd;

use super::{
    Fabrik,
    passes::{drag_in, drag_out, overshoot},
    points::{INSIDE, SLOWEST},
    swings::SHORTEST,
};
use crate::{
    Budget, Goal, LocalPose, Report,
    math::{Lane, Quat, Real, Vec3, Wide},
    solver::{
        batch::{Batched, Group, MOST_LINKS, solve_batch},
        chain::{Chain, Link},
    },
};

impl<T: Real> Fabrik<T> {
    /// Solves this chain in each of `poses`, for the goal at the same index, and fills `reports`.
    ///
    /// It uses the widest SIMD lanes that the processor has, and each result is that of
    /// [`solve`](Self::solve), to within the tolerance. Lanes need joints that are unlimited, or have round
    /// cones along their bones, and no stiffness. Other chains are solved one by one, and so is whatever
    /// [`Ccd::solve_batch`](crate::Ccd::solve_batch) solves that way.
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

impl<T: Real> Batched<T> for Fabrik<T> {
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
        self.passes.points.is_some()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn search<S: Simd>(&self, group: &mut Group<T, S>, iterations: u32) {
        let Some(kinds) = &self.passes.points else { return };
        let (links, goal, unit) = (&self.chain.links[..], group.goal, group.unit);
        let bones = links.len() - 1;
        let mut points = [goal; MOST_LINKS];
        let points = &mut points[..=bones];
        for index in 0..bones {
            let lines_up = kinds.lines_up(links, &group.now, index, |link| group.lengths[link]);
            group.give_up(group.searching & !lines_up);
        }
        for (point, at) in points.iter_mut().zip(&group.now) {
            *point = at.chain_position;
        }
        let centre = links[0].pre_rotation.unwrap_or_default().x_axis().spread(unit);
        let (mut lure, mut error) = (goal, group.gap(links).length_squared());
        for _ in 0..iterations {
            group.count();
            let lengths = &group.lengths[1..=bones];
            drag_in(points, lengths, &kinds.cones, lure, group.searching);
            drag_out(points, lengths, &kinds.cones, centre, group.searching);
            let (gap, before) = (goal - points[bones], error);
            error = gap.length_squared();
            let gains = error.below(before * unit.like(SLOWEST));
            group.searching &= gains & !group.is_within(gap, INSIDE);
            if !Wide::<T, S>::any(group.searching) {
                break;
            }
            lure = goal + overshoot(points, lengths, gap, unit);
        }
        recover(links, group, points);
    }
}

/// Swings each joint by the least that points its bone along the solved one, and places the chain.
#[cfg_attr(not(debug_assertions), inline(always))]
fn recover<T: Real, S: Simd>(
    links: &[Link<T>],
    group: &mut Group<T, S>,
    points: &[Vec3<Wide<T, S>>],
) {
    let one = group.unit.like(1.0);
    let moved = one.like(0.0).below(group.iterations);
    let (mut position, mut above) = (points[0], Quat::<T>::identity().spread(one));
    for (index, link) in links[..links.len() - 1].iter().enumerate() {
        let (bone, length) = (group.now[index + 1].offset, group.lengths[index + 1]);
        let base = match link.pre_rotation {
            Some(mount) => above * mount.spread(one),
            None => above,
        };
        let frame = base * group.now[index].core;
        let wanted = points[index + 1] - points[index];
        let raw = frame.raw_swung(bone * (one / (length * length)), wanted);
        let (size, swings) = (raw.dot(raw), moved & one.like(SHORTEST).below(length));
        // So near half a turn, this way of swinging is not accurate.
        group.give_up(swings & size.below(one.like(0.01)));
        above = Quat::pick(swings, raw.times(size.inverse_root()), frame);
        let mut core = base.inverse() * above;
        if link.freedom.is_limited() {
            core = link.freedom.turning.nearest_each(core);
            // The core has the base's rounding too, which would double at each joint.
            above = (base * core).renormalized();
        }
        group.now[index].core = core;
        position += above.rotate(bone);
    }
    let tip = &mut group.now[links.len() - 1];
    (tip.chain_position, tip.chain_rotation) =
        (position, above * links[links.len() - 1].with_pre_rotation(tip.core));
}
