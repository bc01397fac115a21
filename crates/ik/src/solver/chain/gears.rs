//! Geared joints in a chain.
//!
//! Where a chain has only the leader of a [`Mimic`](crate::Mimic), that is a joint like any other, and its followers are set
//! after the solve. Where it has a follower, or a leader of many turns, all the mimic's links are fixed, and a [`Gear`] moves them as one.

use alloc::{collections::BTreeMap, vec::Vec};

use super::{Chain, Gear, Unusable};
use crate::{
    Limit, LocalPose, Skeleton,
    math::{Real, Vec3},
    rig::freedom::Freedom,
    solver::miss::Flaw,
};

/// How one link of a gear moves in chain space, for a step of 1.
#[derive(Clone, Copy)]
pub(crate) struct LinkMotion<T> {
    pub link: usize,
    pub spin: Vec3<T>,
    pub drift: Vec3<T>,
}

impl<T: Real> Gear<T> {
    /// The link that holds its leader's coordinate.
    pub fn first_link(&self) -> usize {
        self.links[0].0
    }
}

impl<T: Real> Chain<T> {
    pub(super) fn find_gears(&mut self, skeleton: &Skeleton<T>) {
        let mimics = skeleton.mimics();
        if mimics.is_empty() {
            return;
        }
        let link_of: BTreeMap<_, _> = self.links.iter().map(|link| link.joint).zip(0..).collect();
        for mimic in mimics {
            let joints = || mimic.members.iter().map(|member| member.joint);
            let links: Vec<(usize, usize)> = (joints().enumerate())
                .filter_map(|(member, joint)| Some((*link_of.get(&joint)?, member)))
                .collect();
            let Some(&(first, _)) = links.first() else { continue };
            let stiffness =
                joints().map(|it| skeleton.joints()[it].stiffness()).fold(T::zero(), T::max);
            // A joint above the root may not move, so it holds all that are geared to it.
            let is_held = joints().any(|joint| self.space.ancestors.contains(&joint));
            if !is_held {
                self.last_joint = joints().fold(self.last_joint, usize::max);
            }
            // A hinge's rotation does not count whole turns, and a gear does.
            let [low, high] = mimic.range;
            let counts_turns =
                !mimic.members[0].axis.slides && low.is_finite() && high - low > T::two_pi();
            if !is_held && !counts_turns && links == [(first, 0)] {
                let (leader, link) = (&skeleton.joints()[mimic.leader()], &mut self.links[first]);
                let narrowed = match *leader.limit() {
                    Limit::Slider { axis, .. } => Limit::slider(axis, low..=high),
                    Limit::Hinge { axis, .. } if low.is_finite() => Limit::hinge(axis, low..=high),
                    limit => limit,
                };
                link.freedom = Freedom::new(&leader.clone().with_limit(narrowed));
                link.compliance = T::one() - stiffness;
                self.leaders.push((first, mimic));
                continue;
            }
            for &(link, _) in &links {
                (self.links[link].freedom, self.links[link].may_be_blamed) =
                    (Freedom::fixed(), is_held);
            }
            if !is_held {
                self.gears.push(Gear { mimic, links, compliance: T::one() - stiffness });
            }
        }
    }

    #[inline(always)]
    pub fn has_mimics(&self) -> bool {
        !(self.gears.is_empty() && self.leaders.is_empty())
    }

    /// The greatest weight among the goals that the gear moves.
    fn gear_weight(&self, gear: &Gear<T>) -> T {
        gear.links.iter().fold(T::zero(), |most, &(link, _)| most.max(self.links[link].weight))
    }

    /// Brings each gear's links to their leader, and adds their travel to the goals' reach.
    #[cold]
    pub(super) fn load_gears(
        &mut self,
        pose: &(impl LocalPose<T> + ?Sized),
    ) -> Result<(), Unusable> {
        for index in 0..self.gears.len() {
            let gear = &self.gears[index];
            let (given, [low, high]) = (gear.mimic.coordinate(pose), gear.mimic.range);
            if !given.is_finite() {
                return Err((Flaw::Pose, gear.mimic.leader()));
            }
            let members = gear.links.iter().map(|&(link, it)| (link, &gear.mimic.members[it]));
            for (link, member) in members.filter(|(_, member)| member.axis.slides) {
                let farthest = [low, high].map(|led| {
                    let moved = member.axis.moved(member.axis.rest, member.follow(led)).translation;
                    self.lift(link, Vec3::from(moved) - self.current[link].translation).length()
                });
                let below = self.subtree(link);
                for target in self.targets.iter_mut().filter(|it| below.contains(&it.link)) {
                    target.reach = target.reach.with_travel(farthest[0].max(farthest[1]));
                }
            }
            let legal = given + (given.within(low, high) - given) * self.gear_weight(gear);
            self.set_gear(index, legal);
        }
        self.update_kinematics();
        Ok(())
    }

    /// Writes the joints that follow what has moved, and leaders that are outside the chain.
    #[cold]
    pub(super) fn store_mimics(&self, pose: &mut (impl LocalPose<T> + ?Sized)) {
        let moved = self.leaders.iter().filter(|(link, _)| self.links[*link].weight > T::zero());
        moved.for_each(|(_, mimic)| mimic.apply(pose));
        for (index, gear) in self.gears.iter().enumerate() {
            if self.gear_weight(gear) > T::zero() {
                gear.mimic.set(pose, self.led(index));
            }
        }
    }

    /// The coordinate of a gear's leader.
    pub fn led(&self, gear: usize) -> T {
        self.current[self.gears[gear].first_link()].leader_coordinate
    }

    /// Puts a gear's leader at a coordinate, and moves its links to match. It does not update the kinematics.
    pub fn set_gear(&mut self, gear: usize, led: T) {
        self.current[self.gears[gear].first_link()].leader_coordinate = led;
        // A gear that no goal pulls on is not written back, so its links have to stay as the pose has them.
        if self.gear_weight(&self.gears[gear]) == T::zero() {
            return;
        }
        for index in 0..self.gears[gear].links.len() {
            let (link, member) = self.gears[gear].links[index];
            let member = &self.gears[gear].mimic.members[member];
            let local = member.axis.moved(member.axis.rest, member.follow(led));
            match member.axis.slides {
                true => self.translate(link, local.translation.into()),
                false => self.current[link].core = local.rotation.into(),
            }
        }
    }

    /// Updates the kinematics after a blend, which leaves geared links only near to where their leaders want them.
    pub fn update_blended(&mut self) {
        (0..self.gears.len()).for_each(|gear| self.set_gear(gear, self.led(gear)));
        self.update_kinematics();
    }

    /// How each link of a gear moves as its leader's coordinate grows by `by`.
    fn link_motions(&self, gear: usize, by: T) -> impl Iterator<Item = LinkMotion<T>> {
        let gear = &self.gears[gear];
        gear.links.iter().map(move |&(link, member)| {
            let (member, none) = (&gear.mimic.members[member], Vec3::zero());
            let axis = *member.axis.axis * (member.multiplier * by);
            if member.axis.slides {
                let shift = self.lift(link, (member.axis.rest.rotation * axis).into());
                LinkMotion { link, spin: none, drift: self.parent_frame(link).rotate(shift) }
            } else {
                let spin = self.current[link].chain_rotation.rotate(axis.into());
                LinkMotion { link, spin, drift: none }
            }
        })
    }

    /// How far a step of 1 moves the leader. That rotates the fastest link by a radian, or slides it by the chain's
    /// length, so a gear is damped like any other joint whatever its ratio.
    fn step_size(&self, gear: usize) -> T {
        let speed = |it: LinkMotion<T>| it.spin.length() + it.drift.length() / self.unit;
        let fastest = self.link_motions(gear, T::one()).map(speed).fold(T::zero(), T::max);
        if fastest > T::of(T::TINY) { T::one() / fastest } else { T::one() }
    }

    /// How each link of a gear moves in a step of 1.
    pub fn gear_motions(&self, gear: usize) -> impl Iterator<Item = LinkMotion<T>> {
        self.link_motions(gear, self.step_size(gear))
    }

    /// The steps that would take a gear to its low stop and to its high one.
    pub fn gear_room(&self, gear: usize) -> [T; 2] {
        let (led, size) = (self.led(gear), self.step_size(gear));
        let [low, high] = self.gears[gear].mimic.range.map(|end| (end - led) / size);
        [low.at_most(T::zero()), high.at_least(T::zero())]
    }

    #[inline(never)]
    pub(super) fn step_gears(&mut self, steps: &[T]) {
        for (gear, &step) in steps.iter().enumerate().filter(|(_, step)| **step != T::zero()) {
            let (led, [low, high]) = (self.led(gear), self.gears[gear].mimic.range);
            let moved = led + step * self.step_size(gear);
            self.set_gear(gear, moved.within(low.min(led), high.max(led)));
        }
    }
}
