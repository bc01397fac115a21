//! FABRIK on a chain that points alone can stand for: passes on points, then rotations found once.
//!
//! That is a chain whose joints are unlimited, or have round cones centred on a straight line of
//! bones, as a tail's do. Such a cone bounds only the angle between two bones.

use alloc::{vec, vec::Vec};

use super::{
    passes::{Cone, drag_in, drag_out, overshoot},
    swings::{SHORTEST, Swings, keeps_length},
};
use crate::{
    math::{Lane, Quat, Real, Vec3},
    rig::freedom::Turning,
    solver::{
        Observer, Phase, Step,
        chain::{Chain, Link, LinkPose},
        iterate::Aiming,
    },
};

/// The passes stop this far inside the tolerance, since finding the rotations rounds.
pub(super) const INSIDE: f64 = 0.95;

/// They give up when an iteration leaves more than this share of the squared error.
pub(super) const SLOWEST: f64 = 0.9;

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
            cones.push(match link.freedom.turning {
                Turning::Any if suits => None,
                Turning::Ball(ball) if suits && ball.cone().is_some() => ball.cone(),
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
        now: &[LinkPose<L>],
        index: usize,
        length_to: impl Fn(usize) -> L,
    ) -> L::Mask {
        let (after, nearly) = (now[index + 1].offset.x, now[0].core.w.like(1.0 - 1e-6));
        let onward = (length_to(index + 1) * nearly).below(after);
        if self.cones[index].is_none() {
            return onward | !onward;
        } else if index == 0 {
            return onward;
        }
        let centre = links[index].pre_rotation.unwrap_or_default().x_axis().spread(nearly);
        onward & (length_to(index) * nearly).below(now[index].offset.dot(centre))
    }

    /// Whether points can stand for the chain in this pose, and for this goal.
    #[inline]
    fn fits(&self, chain: &Chain<T>, aiming: Aiming) -> bool {
        let unhindered = chain.links[chain.links.len() - 1].turns_freely();
        if chain.uneven.is_some()
            || (chain.targets[0].has_offset() && (self.has_cones || !unhindered))
        {
            return false;
        }
        let lines_up =
            |index| self.lines_up(&chain.links, &chain.current, index, |it| chain.links[it].length);
        (aiming == Aiming::Position || unhindered)
            && (!self.has_cones || (0..chain.links.len() - 1).all(lines_up))
    }

    /// If the chain fits, makes passes for as long as they gain, and leaves its kinematics up to date.
    #[inline(always)]
    pub fn solve(
        &mut self,
        chain: &mut Chain<T>,
        aiming: Aiming,
        until: u32,
        observer: &mut impl Observer<T>,
    ) {
        let (point, goal) = aiming.task(chain);
        let tip = chain.links.len() - 1;
        let bones = tip + usize::from(aiming.swings_tip(chain));
        if bones == 0 || chain.iteration >= until || !self.fits(chain, aiming) {
            return;
        }
        let (points, lengths) = (&mut self.points[..=bones], &mut self.lengths[..bones]);
        let (links, now) = (&chain.links[..=tip], &chain.current[..=tip]);
        for index in 1..=tip {
            (points[index], lengths[index - 1]) = (now[index].chain_position, links[index].length);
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
        let (cones, unit, tolerance) =
            (&self.cones[..bones], chain.unit, chain.targets[0].tolerance);
        Course { lengths, cones, centre, goal, unit, tolerance, until }.run(
            points,
            chain,
            #[inline(always)]
            |chain, points, first_bone| show(chain, points, first_bone, observer),
        );
        recover(chain, points, lengths, last);
        aiming.orient_tip(chain);
    }
}

/// What the passes work to.
pub(super) struct Course<'a, T> {
    pub lengths: &'a [T],
    pub cones: &'a [Cone<T>],
    /// Of the root's cone.
    pub centre: Vec3<T>,
    pub goal: Vec3<T>,
    pub unit: T,
    pub tolerance: T,
    /// The iteration to stop at.
    pub until: u32,
}

impl<T: Real> Course<'_, T> {
    /// Makes passes for as long as they gain. Of `chain` it needs only the space and the count of iterations.
    #[inline(always)]
    pub fn run(
        self,
        points: &mut [Vec3<T>],
        chain: &mut Chain<T>,
        mut show: impl FnMut(&mut Chain<T>, &[Vec3<T>], Option<T>),
    ) {
        let Self { lengths, cones, centre, goal, .. } = self;
        let (tip, allowed) = (lengths.len(), (self.tolerance * T::of(INSIDE)).powi(2));
        let mut error = (goal - points[tip]).length_squared();
        if goal.length_squared() >= lengths.iter().fold(T::zero(), |sum, &bone| sum + bone).powi(2)
        {
            // Out of reach, the answer is a straight line, which the outward pass then draws.
            points[1..].fill(goal);
        }
        let mut lure = goal;
        while chain.iteration < self.until {
            chain.iteration += 1;
            drag_in(points, lengths, cones, lure, true);
            show(chain, points, Some(lengths[0]));
            drag_out(points, lengths, cones, centre, true);
            show(chain, points, None);
            let (gap, before) = (goal - points[tip], error);
            error = gap.length_squared();
            if chain.space.length_squared_out(gap) <= allowed || error > before * T::of(SLOWEST) {
                break;
            }
            lure = goal + overshoot(points, lengths, gap, self.unit);
        }
    }
}

/// Swings each joint by the least that points its bone along the solved one.
#[inline(always)]
fn recover<T: Real>(chain: &mut Chain<T>, points: &[Vec3<T>], lengths: &[T], last: Vec3<T>) {
    let (mut position, mut swings) = (Vec3::zero(), Swings::at(Quat::identity()));
    let mut on_points = chain.targets[0].point == Vec3::zero();
    let (links, now) = (&chain.links[..], &mut chain.current[..chain.links.len()]);
    for (index, link) in links.iter().enumerate() {
        // While every bone lies along its points, the points are the joints' positions.
        position = match points.get(index) {
            Some(&point) if on_points => point,
            _ => position + swings.frame.rotate(now[index].offset),
        };
        let base = link.pre_rotation.map_or(swings.frame, |mount| swings.frame * mount);
        let mut core = now[index].core;
        swings.raw = swings.raw * link.with_pre_rotation(core);
        let length = lengths.get(index).copied().unwrap_or_default();
        if length > T::of(SHORTEST) {
            let bone = if index + 1 == lengths.len() { last } else { now[index + 1].offset };
            let wanted = points[index + 1] - points[index];
            on_points &= keeps_length(wanted, length);
            core = swings.point(base, core, [bone, wanted], length);
            if link.freedom.is_limited() {
                let legal = link.freedom.turning.nearest(core);
                if legal != core {
                    (core, swings, on_points) = (legal, Swings::at(base * legal), false);
                }
            }
        } else {
            swings.frame = base * core;
        }
        let at = &mut now[index];
        (at.core, at.chain_position, at.chain_rotation) = (core, position, swings.frame);
    }
}

/// Shows the points to an observer. After the inward pass the root has drifted, which only an observer needs to know,
/// so `first_bone` is then given to work that out.
#[inline(always)]
fn show<T: Real, O: Observer<T>>(
    chain: &mut Chain<T>,
    points: &[Vec3<T>],
    first_bone: Option<T>,
    observer: &mut O,
) {
    if !O::WATCHING {
        return;
    }
    chain.shown.copy_from_slice(&chain.current);
    chain.shown.iter_mut().zip(points).for_each(|(at, &point)| at.chain_position = point);
    if let Some(length) = first_bone {
        chain.shown[0].chain_position = points[1] - points[1].unit() * length;
    }
    let phase = if first_bone.is_some() { Phase::Inward } else { Phase::Outward };
    observer.observe(&Step { phase, chain });
}
