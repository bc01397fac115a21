//! The working chain of a group of characters, one in each lane.

use fearless_simd::Simd;

use super::{PoseLanes, gather_goals};
use crate::{
    Goal, LocalPose, Report,
    math::{HalfAngle, Lane, Lanes, Quat, Real, Vec3, Wide},
    rig::freedom::Angular,
    solver::{
        chain::{Chain, Link, LinkPose, place},
        goal::Request,
        iterate::{Prebend, is_near_stop},
        local_goal::{Poses, scale_error},
    },
};

/// A batch's chain is on the stack, where this many links take 40 KB with the widest lanes.
pub(crate) const MOST_LINKS: usize = 32;

type Mask<T, S> = <Wide<T, S> as Lane>::Mask;

/// A [`Chain`] in each lane. Everything is in chain space.
pub(crate) struct LaneChain<T: Real, S: Simd> {
    pub current: [LinkPose<Wide<T, S>>; MOST_LINKS],
    /// The length of the bone from each link's parent.
    pub lengths: [Wide<T, S>; MOST_LINKS],
    pub goal: Vec3<Wide<T, S>>,
    /// The sum of the bones.
    pub unit: Wide<T, S>,
    pub tolerance: Wide<T, S>,
    pub iterations: Wide<T, S>,
    /// The lanes that are still to be moved.
    pub searching: Mask<T, S>,
    /// The lanes that have not yet been given up, to be solved by themselves.
    usual: Mask<T, S>,
    /// The pole's direction from the root, or zero for none.
    pole: Vec3<Wide<T, S>>,
    rotation: Option<Quat<Wide<T, S>>>,
    /// Model units in a unit of chain space.
    size: Wide<T, S>,
    /// The distance that is left at the end, in model units. It is infinite in a lane that was given up.
    distance: Wide<T, S>,
}

impl<T: Real, S: Simd> LaneChain<T, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(simd: S) -> Self {
        let zero = Wide::new(simd, T::zero());
        let (blank, none) = (LinkPose::blank(zero), zero.below(zero));
        Self {
            current: [blank; MOST_LINKS],
            lengths: [zero; MOST_LINKS],
            goal: blank.chain_position,
            unit: zero,
            tolerance: zero,
            iterations: zero,
            searching: none,
            usual: none,
            pole: blank.chain_position,
            rotation: None,
            size: zero,
            distance: zero,
        }
    }

    pub fn has_rotations(&self) -> bool {
        self.rotation.is_some()
    }

    /// Leaves these lanes to be solved by themselves.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn give_up(&mut self, lanes: Mask<T, S>) {
        (self.usual, self.searching) = (self.usual & !lanes, self.searching & !lanes);
    }

    /// From the tip to the goal.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn gap(&self, links: &[Link<T>]) -> Vec3<Wide<T, S>> {
        self.goal - self.current[links.len() - 1].chain_position
    }

    /// Where `gap` is within `slack` times the tolerance.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_within(&self, gap: Vec3<Wide<T, S>>, slack: f64) -> Mask<T, S> {
        let allowed = self.tolerance * self.tolerance.like(slack);
        gap.length_squared().below(allowed * allowed)
    }

    /// Counts an iteration of the lanes that are searching.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn count(&mut self) {
        self.iterations = self.iterations + self.unit.flags(self.searching);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn load<P: LocalPose<T>>(
        &mut self,
        chain: &Chain<T>,
        poses: &PoseLanes<'_, S, P>,
        goals: &[Goal<T>],
    ) {
        let (links, mut goal) = (&chain.links, gather_goals(poses.simd, goals));
        let tip_is_free = links[links.len() - 1].rotates_freely();
        let (mut is_plain, mut is_oriented) = (self.unit, self.unit);
        for (lane, goal) in goals.iter().enumerate() {
            let suits = goal.is_plain() && (tip_is_free || goal.rotation.is_none());
            is_plain.set_flag(lane, suits && Request::from(*goal).is_usable());
            is_oriented.set_flag(lane, goal.rotation.is_some());
        }
        let (size, unfit) = goal.enter_all(poses, &chain.space.ancestors);
        let zero = size.like(0.0);
        let origin = self.read(links, poses);
        (self.goal, self.size, self.iterations) = (goal.position - origin, size, zero);
        (self.pole, self.rotation) = (goal.pole + self.goal * goal.pole_is_point, goal.rotation);
        self.tolerance = match chain.tolerance.distance {
            Some(distance) => size.splat(distance) / size,
            None => self.unit * size.splat(chain.tolerance.distance_for(T::one())),
        };
        let is_there = self.is_within(self.gap(links), 1.0);
        self.searching = self.usual & !is_there;
        let in_reach = self.goal.length_squared().below(self.unit * self.unit);
        self.give_up(unfit | !is_plain.is_set() | !in_reach | is_there & is_oriented.is_set());
    }

    /// Fills the links, updates the kinematics, and gives the root's translation.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<P: LocalPose<T>>(
        &mut self,
        links: &[Link<T>],
        poses: &PoseLanes<'_, S, P>,
    ) -> Vec3<Wide<T, S>> {
        let (zero, one) = (poses.splat(T::zero()), poses.splat(T::one()));
        let (mut origin, mut scale) = (self.current[0].offset, one);
        (self.usual, self.unit) = (zero.below(one), zero);
        for (index, link) in links.iter().enumerate() {
            let local = poses.local(link.joint);
            let off_unit = local.rotation.dot(local.rotation) - one;
            let is_even = scale_error(local.scale, local.scale.x)
                .below(local.scale.x * one.like(4.0 * T::ROUNDING));
            self.usual &= is_even & (off_unit * off_unit).below(one.like(T::ROUNDING));
            let mut core = local.rotation.renormalized();
            if link.freedom.is_limited() {
                let given = link.freedom.core_of(core);
                core = link.freedom.angular.nearest_each(given);
                let excess = (core.inverse() * given).v.length_squared();
                self.usual &= excess.below(one.like(64.0 * T::ROUNDING * T::ROUNDING));
                if let Angular::Hinge(span) = link.freedom.angular
                    && index > 0
                    && link.rotates()
                {
                    self.usual &= !is_near_stop(&span, HalfAngle::raw_about_x(core));
                }
            }
            self.current[index].core = core;
            if index == 0 {
                origin = local.translation;
            } else {
                let mut offset = local.translation * scale;
                if let Some(post) = links[index - 1].post_rotation {
                    offset = post.splat(one).rotate(offset);
                }
                (self.current[index].offset, self.lengths[index]) = (offset, offset.length());
                self.unit = self.unit + self.lengths[index];
            }
            scale = scale * local.scale.x;
        }
        place(links, &mut self.current);
        origin
    }

    /// Gives the straight chains their first bend, as a single solve does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn curl(&mut self, links: &[Link<T>]) {
        let (tip, zero) = (links.len() - 1, self.unit.like(0.0));
        let (line, middle) =
            (self.current[tip].chain_position, self.current[tip / 2].chain_position);
        let joints = links[1..tip].iter().filter(|link| link.rotates()).count();
        let Some(bend) = Prebend::new(line, self.unit, joints, [self.goal, self.pole, middle])
        else {
            return;
        };
        let bent = self.searching & zero.below(bend.each);
        for (index, link) in links.iter().enumerate().take(tip).skip(1) {
            self.rotate(link, index, bend.rotate(link, self.current[index].chain_rotation), bent);
        }
        place(links, &mut self.current);
        let back =
            Quat::raw_arc(self.current[tip].chain_position.unit(), line.unit(), middle).unit();
        let eased = if links[0].compliance < T::one() { bent } else { zero.below(zero) };
        let back = back.replaced(eased, |lane| back.lane(lane).fraction(links[0].compliance));
        self.rotate(&links[0], 0, back, bent);
        place(links, &mut self.current);
    }

    /// As [`Chain::delta`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rotate(&mut self, link: &Link<T>, index: usize, delta: Quat<Wide<T, S>>, lanes: Mask<T, S>) {
        if link.rotates() {
            let at = &mut self.current[index];
            let legal = link.freedom.angular.nearest_each(at.core_after(delta));
            at.core = Quat::select(lanes, legal, at.core);
        }
    }

    /// Measures each lane's result, and converts its cores to local rotations.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish(&mut self, links: &[Link<T>]) {
        let (gap, tip, one) = (self.gap(links), links.len() - 1, self.unit.like(1.0));
        let unmoved = self.iterations.below(one) & !self.searching;
        let mut arrived = self.usual & (unmoved | self.is_within(gap, Chain::<T>::INSIDE));
        // With no iterations allowed, the first bend alone may have arrived. A single solve has to judge that.
        arrived &= !(self.searching & self.iterations.below(one));
        self.distance = Wide::select(arrived, gap.length() * self.size, one.like(f64::INFINITY));
        if let Some(rotation) = self.rotation {
            let at = &mut self.current[tip];
            at.core = (at.core * at.chain_rotation.inverse() * rotation).unit();
        }
        for (link, at) in links[..tip].iter().zip(&mut self.current) {
            if link.freedom.is_limited() {
                at.core = link.freedom.before.splat(one) * at.core * link.freedom.after.splat(one);
            }
            at.core = at.core.renormalized();
        }
    }

    /// Writes a finished lane and reports it, unless it needs a solve of its own.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn store(
        &self,
        links: &[Link<T>],
        lane: usize,
        pose: &mut impl LocalPose<T>,
        goal: &Goal<T>,
    ) -> Option<Report<T>> {
        let distance = Some(self.distance.lane(lane)).filter(|it| it.is_finite())?;
        let iterations = self.iterations.lane(lane).widen() as u32;
        let moved = links.len() - usize::from(goal.rotation.is_none());
        if iterations > 0 {
            for (link, at) in links[..moved].iter().zip(&self.current) {
                if link.rotates() {
                    pose.set_rotation(link.joint, at.core.lane(lane).into());
                }
            }
        }
        Some(Report::new([distance, T::zero()], iterations, None))
    }
}
