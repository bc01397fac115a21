//! FABRIK on SIMD lanes, for the chains that [points](super::points) can stand for.

use fearless_simd::Simd;

use super::{
    Fabrik,
    passes::{INSIDE, PointChain},
    rotations::SHORTEST,
};
use crate::{
    Goal, LocalPose, Report,
    math::{Lane, Quat, Real, Vec3, Wide},
    solver::{
        batch::{Batched, LaneChain, MOST_LINKS, solve_batch},
        chain::Link,
        driver::Driver,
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
    type Method = super::Passes<T>;

    fn driver(&mut self) -> &mut Driver<T, Self::Method> {
        &mut self.driver
    }

    #[inline(never)]
    fn solve_alone(&mut self, pose: &mut impl LocalPose<T>, goal: Goal<T>) -> Report<T> {
        self.solve(pose, goal)
    }

    fn suits_lanes(&self) -> bool {
        self.driver.method.points.is_some()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn search<S: Simd>(&self, batch: &mut LaneChain<T, S>, iterations: u32) {
        let Some(kinds) = &self.driver.method.points else { return };
        let (links, goal, unit) = (&self.driver.chain.links[..], batch.goal, batch.unit);
        let bones = links.len() - 1;
        let mut points = [goal; MOST_LINKS];
        let points = &mut points[..=bones];
        for index in 0..bones {
            let lines_up = kinds.lines_up(links, &batch.current, index, |link| batch.lengths[link]);
            batch.give_up(batch.searching & !lines_up);
        }
        for (point, at) in points.iter_mut().zip(&batch.current) {
            *point = at.chain_position;
        }
        let centre = links[0].pre_rotation.unwrap_or_default().x_axis().splat(unit);
        let mut error = batch.gap(links).length_squared();
        for done in 0..iterations {
            batch.count();
            let (lengths, cones) = (&batch.lengths[1..=bones], &kinds.cones[..]);
            let mut chain = PointChain { points, lengths, cones, centre, goal, unit };
            let gains = chain.iterate(done == 0, &mut error, batch.searching, |_, _| {});
            batch.searching &= gains & !batch.is_within(chain.gap(), INSIDE);
            if !Wide::<T, S>::any(batch.searching) {
                break;
            }
        }
        recover(links, batch, points);
    }
}

/// Swings each joint by the least that points its bone along the solved one, and places the chain.
#[cfg_attr(not(debug_assertions), inline(always))]
fn recover<T: Real, S: Simd>(
    links: &[Link<T>],
    batch: &mut LaneChain<T, S>,
    points: &[Vec3<Wide<T, S>>],
) {
    let one = batch.unit.like(1.0);
    let moved = one.like(0.0).below(batch.iterations);
    let (mut position, mut above) = (points[0], Quat::<T>::identity().splat(one));
    for (index, link) in links[..links.len() - 1].iter().enumerate() {
        let (bone, length) = (batch.current[index + 1].offset, batch.lengths[index + 1]);
        let base = match link.pre_rotation {
            Some(pre) => above * pre.splat(one),
            None => above,
        };
        let frame = base * batch.current[index].core;
        let wanted = points[index + 1] - points[index];
        let raw = frame.raw_swung(bone * (one / (length * length)), wanted);
        let (size, swings) = (raw.dot(raw), moved & one.like(SHORTEST).below(length));
        // So near half a turn, this way of swinging is not accurate.
        batch.give_up(swings & size.below(one.like(0.01)));
        above = Quat::select(swings, raw.times(size.inverse_root()), frame);
        let mut core = base.inverse() * above;
        if link.freedom.is_limited() {
            core = link.freedom.angular.nearest_each(core);
            // The core has the base's rounding too, which would double at each joint.
            above = (base * core).renormalized();
        }
        batch.current[index].core = core;
        position += above.rotate(bone);
    }
    let tip = &mut batch.current[links.len() - 1];
    (tip.chain_position, tip.chain_rotation) =
        (position, above * links[links.len() - 1].with_pre_rotation(tip.core));
}
