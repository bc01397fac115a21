//! FABRIK on a chain that points alone can stand for: passes on points, then rotations found once.
//!
//! That is a chain whose joints are unlimited, or have round cones centred on a straight line of
//! bones, as a tail's do. Such a cone bounds only the angle between two bones.

use alloc::{vec, vec::Vec};

use super::{
    passes::{Cone, INSIDE, PointChain},
    rotations::{SHORTEST, Swings, keeps_length},
};
use crate::{
    math::{Lane, Quat, Real, Vec3},
    rig::freedom::Angular,
    solver::{
        Observer, Phase,
        chain::{Chain, Link, LinkPose},
        iterate::Objective,
    },
};

#[derive(Clone, Debug)]
pub(super) struct Points<T> {
    /// The position of each joint that rotates, and then of the point that should arrive.
    points: Vec<Vec3<T>>,
    /// The distance from each point to the next.
    lengths: Vec<T>,
    pub cones: Vec<Cone<T>>,
    has_cones: bool,
}

impl<T: Real> Points<T> {
    pub fn new(chain: &Chain<T>) -> Option<Self> {
        let count = chain.links.len();
        let mut cones = Vec::with_capacity(count);
        for (index, link) in chain.links.iter().enumerate() {
            let suits = link.compliance == T::one() && !link.slides();
            cones.push(match link.freedom.angular {
                Angular::Free if suits => None,
                Angular::Ball(ball) if suits && ball.cone().is_some() => ball.cone(),
                // With no offset, the tip's own limit is no concern of the passes.
                _ if index + 1 == count && !link.slides() => None,
                _ => return None,
            });
        }
        Some(Self {
            points: vec![Vec3::zero(); count + 1],
            lengths: vec![T::zero(); count],
            has_cones: cones[..count - 1].iter().any(Option::is_some),
            cones,
        })
    }

    /// Whether a joint's cone, if it has one, lines up with the bones on both sides of it.
    #[inline(always)]
    pub fn lines_up<L: Lane>(
        &self,
        links: &[Link<T>],
        current: &[LinkPose<L>],
        index: usize,
        length_to: impl Fn(usize) -> L,
    ) -> L::Mask {
        let (after, nearly) = (current[index + 1].offset.x, current[0].core.w.like(1.0 - 1e-6));
        let onward = (length_to(index + 1) * nearly).below(after);
        if self.cones[index].is_none() {
            return onward | !onward;
        } else if index == 0 {
            return onward;
        }
        let centre = links[index].pre_rotation.unwrap_or_default().x_axis().splat(nearly);
        onward & (length_to(index) * nearly).below(current[index].offset.dot(centre))
    }

    /// Whether points can stand for the chain in this pose, and for this goal.
    #[inline]
    fn fits(&self, chain: &Chain<T>, objective: Objective) -> bool {
        let unhindered = chain.links[chain.links.len() - 1].rotates_freely();
        if chain.uneven.is_some()
            || (chain.targets[0].has_offset() && (self.has_cones || !unhindered))
        {
            return false;
        }
        let lines_up =
            |index| self.lines_up(&chain.links, &chain.current, index, |it| chain.links[it].length);
        (objective == Objective::Position || unhindered)
            && (!self.has_cones || (0..chain.links.len() - 1).all(lines_up))
    }

    /// If the chain fits, makes passes for as long as they gain, and leaves its kinematics up to date.
    #[inline(always)]
    pub fn solve(
        &mut self,
        chain: &mut Chain<T>,
        objective: Objective,
        until: u32,
        observer: &mut impl Observer<T>,
    ) {
        let (point, goal) = objective.point_and_goal(chain);
        let tip = chain.links.len() - 1;
        let bones = tip + usize::from(objective.swings_tip(chain));
        if bones == 0 || chain.iteration >= until || !self.fits(chain, objective) {
            return;
        }
        let (points, lengths) = (&mut self.points[..=bones], &mut self.lengths[..bones]);
        let (links, current) = (&chain.links[..=tip], &chain.current[..=tip]);
        for index in 1..=tip {
            (points[index], lengths[index - 1]) =
                (current[index].chain_position, links[index].length);
        }
        // The last bone runs to the point that should arrive, in the frame of the last that turns.
        let mut last = chain.current[tip].offset;
        if point != Vec3::zero() {
            let at = &chain.current[tip];
            last = if bones > tip {
                point
            } else {
                last + chain.links[tip].with_pre_rotation(at.core).rotate(point)
            };
            points[bones] = at.chain_position + at.chain_rotation.rotate(point);
            lengths[bones - 1] = last.length();
        }

        let centre = chain.links[0].pre_rotation.unwrap_or_default().x_axis();
        let (cones, tolerance) = (&self.cones[..bones], chain.targets[0].tolerance);
        PointChain { points, lengths, cones, centre, goal, unit: chain.unit }
            .solve(chain, tolerance, until, observer);
        recover(chain, points, lengths, last);
        objective.orient_tip(chain);
    }
}

impl<T: Real> PointChain<'_, T, T> {
    /// Makes passes for as long as they gain. Of `chain` it needs only the space and the count of iterations.
    #[inline(always)]
    pub fn solve(
        mut self,
        chain: &mut Chain<T>,
        tolerance: T,
        until: u32,
        observer: &mut impl Observer<T>,
    ) {
        let (first, allowed) = (chain.iteration, (tolerance * T::of(INSIDE)).powi(2));
        let (mut error, first_bone) = (self.gap().length_squared(), self.lengths[0]);
        let reach = self.lengths.iter().fold(T::zero(), |sum, &bone| sum + bone);
        if self.goal.length_squared() >= reach.powi(2) {
            // Out of reach, the answer is a straight line, which the outward pass then draws.
            self.points[1..].fill(self.goal);
        }
        while chain.iteration < until {
            chain.iteration += 1;
            let gains =
                self.iterate(chain.iteration == first + 1, &mut error, true, |phase, points| {
                    // The inward pass leaves the root adrift, which only an observer needs to know.
                    let root = match phase {
                        Phase::Inward => points[1] - points[1].unit() * first_bone,
                        _ => points[0],
                    };
                    chain.show_at(
                        observer,
                        phase,
                        [root].into_iter().chain(points[1..].iter().copied()),
                    );
                });
            if !gains || chain.space.length_squared_out(self.gap()) <= allowed {
                break;
            }
        }
    }
}

/// Swings each joint by the least that points its bone along the solved one.
#[inline(always)]
fn recover<T: Real>(chain: &mut Chain<T>, points: &[Vec3<T>], lengths: &[T], last: Vec3<T>) {
    let (mut position, mut swings) = (Vec3::zero(), Swings::at(Quat::identity()));
    let mut on_points = chain.targets[0].point == Vec3::zero();
    let (links, current) = (&chain.links[..], &mut chain.current[..chain.links.len()]);
    for (index, link) in links.iter().enumerate() {
        // While every bone lies along its points, the points are the joints' positions.
        position = match points.get(index) {
            Some(&point) if on_points => point,
            _ => position + swings.frame.rotate(current[index].offset),
        };
        let base = link.pre_rotation.map_or(swings.frame, |pre| swings.frame * pre);
        let mut core = current[index].core;
        swings.raw = swings.raw * link.with_pre_rotation(core);
        let length = lengths.get(index).copied().unwrap_or_default();
        if length > T::of(SHORTEST) {
            let bone = if index + 1 == lengths.len() { last } else { current[index + 1].offset };
            let wanted = points[index + 1] - points[index];
            on_points &= keeps_length(wanted, length);
            core = swings.point(base, core, [bone, wanted], length);
            if link.freedom.is_limited() {
                let legal = link.freedom.angular.nearest(core);
                if legal != core {
                    (core, swings, on_points) = (legal, Swings::at(base * legal), false);
                }
            }
        } else {
            swings.frame = base * core;
        }
        let at = &mut current[index];
        (at.core, at.chain_position, at.chain_rotation) = (core, position, swings.frame);
    }
}
