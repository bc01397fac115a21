//! Works out why a goal was missed. It runs only after a miss.
//!
//! The goal pulls on its tip, and each joint above feels some of that pull. A stop that takes the
//! pull is to blame. If a joint is free to follow the pull and has not, another goal holds it.

use super::{ANGLE_LEVER, Chain, Ending, Link, Target};
use crate::{
    math::{Quat, Real, Vec3},
    rig::freedom::{Angular, Linear, Stop},
    solver::miss::Cause,
};

/// A joint counts as on its stop within this many radians, or this share of the chain's length.
const ON_STOP: f64 = 2e-4;

/// How a goal's pull falls on the joints above it, as shares of the whole pull.
struct Pulls<T> {
    /// The strongest pull against a stop, with the stop and its joint.
    stop: Option<(T, Stop<T>, usize)>,
    /// If a link is pulled and is free to move, another goal must be holding it. This is that goal's joint.
    rival: Option<usize>,
}

impl<T: Real> Chain<T> {
    /// The cause of a miss, and the joint to name.
    #[cold]
    pub(super) fn blame(&self, target: &Target<T>, ending: Ending) -> (Cause<T>, usize) {
        let tip = &self.links[target.link];
        if let Some(cause) = self.out_of_reach(target) {
            return (cause, tip.joint);
        }
        if self.is_swinging {
            return (Cause::Swinging, tip.joint);
        }
        if target.blend < T::one() || self.meets(target, T::one()) {
            let cause = if target.weight < T::one() { Cause::Weight } else { Cause::Softened };
            return (cause, tip.joint);
        }
        if target.importance <= T::zero() {
            return (Cause::Unimportant, tip.joint);
        }
        if ending == Ending::CutShort {
            return (Cause::Budget, tip.joint);
        }
        let placed = target.is_placed(&self.current, &self.space, T::one());
        let misses_only_angle = placed && target.faded.rotation.is_some();
        let pulls = self.pulls(target, misses_only_angle && self.position_first);
        if let Some(rival) = pulls.rival {
            (Cause::Conflict, rival)
        } else if let Some((_, stop, joint)) = pulls.stop {
            (Cause::Stop(stop), joint)
        } else if misses_only_angle && !tip.rotates() {
            (Cause::Stop(Stop::Fixed), tip.joint)
        } else if misses_only_angle && matches!(tip.freedom.angular, Angular::Hinge(_)) {
            (Cause::OffHinge, tip.joint)
        } else if let Some(link) = self.frozen_link(target) {
            (Cause::Stop(Stop::Fixed), self.links[link].joint)
        } else if let Some(link) = self.hinge_across_gap(target).filter(|_| !placed) {
            (Cause::OffPlane, self.links[link].joint)
        } else if ending == Ending::Crawling {
            (Cause::Budget, tip.joint)
        } else if let Some(link) = self.uneven.filter(|_| self.distortion() > T::one()) {
            (Cause::UnevenScale, self.links[link].joint)
        } else {
            (Cause::Stalled, tip.joint)
        }
    }

    /// The most by which bending can change a bone's length, as a factor: 1 under even scale.
    fn distortion(&self) -> T {
        if self.uneven.is_none() {
            return T::one();
        }
        let ratio = |link: &Link<T>| {
            let [x, y, z] = link.local_scale.to_array().map(T::unsigned);
            x.max(y).max(z) / x.min(y).min(z)
        };
        let factor = self.links.iter().fold(T::one(), |all, link| all * ratio(link));
        // Exporters leave this much unevenness by accident.
        if factor < T::of(1.001) { T::one() } else { factor }
    }

    /// In a chain of nothing but hinges, finds the topmost whose axis points along the gap, so that it cannot close it.
    fn hinge_across_gap(&self, target: &Target<T>) -> Option<usize> {
        let gap = target.gap(&target.faded, &self.current)?.unit();
        let rotating =
            || self.lineage(target.link).skip(1).filter(|&link| self.links[link].rotates());
        let all_hinges = rotating().all(|it| self.links[it].freedom.angular.motion_count() == 1);
        let along = |link: usize| self.current[link].chain_rotation.x_axis().dot(gap).abs();
        rotating().filter(|&link| all_hinges && along(link) > T::of(0.5)).last()
    }

    /// Why bone lengths alone rule a goal out, if they do.
    pub fn out_of_reach(&self, target: &Target<T>) -> Option<Cause<T>> {
        let goal = target.requested.position?;
        let distortion = self.distortion();
        let (distance, direction) = (goal.length(), goal.unit());
        let direction = if distance > T::zero() { direction } else { Vec3::axes()[0] };
        let misses = |by: T| by * self.space.length_out(direction) > target.tolerance;
        if misses(distance - target.reach.farthest() * distortion) {
            Some(Cause::TooFar)
        } else {
            (distortion == T::one() && misses(target.reach.nearest() - distance))
                .then_some(Cause::TooClose)
        }
    }

    /// Finds a link to blame for not being allowed to rotate. That is the topmost such link, and only when too few
    /// others are left to reach everything that the bones could.
    fn frozen_link(&self, target: &Target<T>) -> Option<usize> {
        let above = || self.lineage(target.link).skip(usize::from(target.faded.aim.is_none()));
        let frozen = |&link: &usize| !self.links[link].rotates() && !self.links[link].slides();
        let moving = above().filter(|link| !frozen(link)).count() + self.gears.len();
        let topmost = above().filter(frozen).filter(|&link| self.links[link].may_be_blamed).last();
        topmost.filter(|_| moving < 2)
    }

    fn pulls(&self, target: &Target<T>, tip_only: bool) -> Pulls<T> {
        // A tip that keeps its rotation carries its offset along unturned, so the pull acts at its joint.
        let turn = target.rotation_error(&self.current).map(|it| it.rotation_vector().length());
        let effector = match self.position_first && turn.is_some_and(|it| it < T::of(ON_STOP)) {
            true => self.current[target.link].chain_position,
            false => target.effector(&self.current),
        };
        let gap =
            target.gap(&target.faded, &self.current).filter(|_| !tip_only).unwrap_or_default();
        let force = gap * (T::one() / self.unit);
        let mut delta = target.rotation_error(&self.current).unwrap_or_default().rotation_vector();
        if self.position_first && !tip_only {
            delta = Vec3::zero();
        }
        if let Some(sight) = target.faded.aim {
            delta += Quat::between(target.ahead(&self.current), sight - target.eye(&self.current))
                .rotation_vector();
        }
        let torque = delta * T::of(ANGLE_LEVER * ANGLE_LEVER);
        let whole = force.length() + torque.length();

        let lever = |link: usize| effector - self.current[link].chain_position;
        let moment = |link: usize| torque + lever(link).cross(force) * (T::one() / self.unit);

        let mut pulls = Pulls { stop: None, rival: None };
        // `stop` gives the joint and the stop at the high or the low end of the motion's room.
        let mut feel = |(link, compliance): (usize, T),
                        pull: T,
                        room: [T; 2],
                        stop: &dyn Fn(bool) -> (usize, Stop<T>)| {
            let (high, pull) = (pull > T::zero(), pull.abs() / whole);
            if room[usize::from(high)].abs() > T::of(ON_STOP) {
                if pull > T::of(0.02) && compliance > T::zero() && pulls.rival.is_none() {
                    pulls.rival = self.rival(target, link);
                }
            } else if pull > pulls.stop.map_or(T::of(1e-4), |(most, ..)| most) {
                let (joint, stop) = stop(high);
                pulls.stop = Some((pull, stop, joint));
            }
        };
        for index in self.lineage(target.link).take(if tip_only { 1 } else { usize::MAX }) {
            let (link, at) = (&self.links[index], &self.current[index]);
            let (angular, mut count) = (&link.freedom.angular, 0);
            angular.motions(at.core, at.chain_rotation, |motion| {
                let end = |high| (link.joint, angular.stop(at.core, count, high));
                feel((index, link.compliance), motion.axis.dot(moment(index)), motion.room, &end);
                count += 1;
            });
            self.slides(index, |motion| {
                let end = |high| match link.freedom.linear {
                    Linear::Rail(rail) => (link.joint, Stop::Slider(rail.range[usize::from(high)])),
                    _ => (link.joint, Stop::Fixed),
                };
                feel((index, link.compliance), motion.axis.dot(force), motion.room, &end);
            });
        }
        for (index, gear) in self.gears.iter().enumerate() {
            let motions = self.gear_motions(index);
            let above = motions.filter(|it| self.subtree(it.link).contains(&target.link));
            let pull = above.fold(T::zero(), |sum, it| {
                sum + it.spin.dot(moment(it.link)) + it.drift.dot(force) / self.unit
            });
            // A gear ties branches together, so any other goal may be holding it.
            let end = |high| gear.mimic.stops[usize::from(high)];
            feel((0, gear.compliance), pull, self.gear_room(index), &end);
        }
        pulls
    }

    /// The joint of the most pressing other goal below `link`, among those whose priority is at least `target`'s.
    fn rival(&self, target: &Target<T>, link: usize) -> Option<usize> {
        let below = self.targets.iter().filter(|it| self.subtree(link).contains(&it.link));
        let others = below.filter(|it| !core::ptr::eq(*it, target));
        let rivals = others.filter(|it| it.is_active && it.priority >= target.priority);
        let rival = rivals.max_by_key(|other| (other.priority, !self.meets(other, T::one())));
        rival.map(|other| self.links[other.link].joint)
    }
}
