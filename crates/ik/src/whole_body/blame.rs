//! How near each goal was met, and why not nearer.
//!
//! A step finds the force on every stop, collision and contact. Whatever takes the pull of a missed goal is to blame.

use super::{
    priority::Priority,
    residual::Residual,
    solver::{Blame, BodySolver},
};
use crate::{
    Real, Report,
    math::Lane,
    rig::freedom::{Linear, Stop},
    solver::miss::{Cause, Fault, Flaw},
};

impl BodySolver {
    /// Notes what holds each tip back. It runs after a step has been solved, and before the body moves.
    pub(super) fn keep_blame(&mut self, lowest: Priority) {
        for tip in 0..self.residuals.len() {
            let residuals = self.residuals[tip].iter().zip(self.tolerances);
            let mut missed = residuals
                .filter_map(|(residual, most)| residual.filter(|it| it.error.length() > most));
            if let Some(residual) = missed.next().filter(|residual| residual.priority >= lowest) {
                self.blame[tip] = Blame(self.find_blame(tip, residual));
            }
        }
    }

    fn find_blame(&self, tip: usize, missed: Residual) -> Option<(Cause<f64>, usize)> {
        let is_position = missed.point.is_some();
        let (link, joint) = (self.ragdoll.tips[tip], |link: usize| self.chain.links[link].joint);
        let pull = if is_position { self.forces[tip].length() } else { 0.0 };
        if is_position && pull < 0.3 * missed.priority.most_force() {
            return None;
        }
        let limb = self.ragdoll.tip_limbs[tip].map(|limb| self.ragdoll.limbs[limb]);
        let top = limb.map_or(link, |limb| limb[0]);
        let collision = |is_own: bool| {
            let collisions = self.collisions.near().iter().filter(|collision| {
                collision.force > 0.5 * pull + 0.1
                    && self.chain.subtree(top).contains(&collision.link) == is_own
            });
            let collision = collisions.max_by(|a, b| a.force.total_cmp(&b.force))?;
            let cause = if collision.other.is_some() { Cause::OwnBody } else { Cause::Obstacle };
            Some((cause, joint(collision.link)))
        };
        let hold = || {
            let goals = &self.chain_tasks.goals;
            let others = (0..goals.len()).filter(|&it| it != tip && goals[it].position.is_some());
            let against = |&other: &usize| -self.forces[other].dot(self.forces[tip]);
            let other = others.max_by(|a, b| against(a).total_cmp(&against(b)))?;
            let cause = if goals[other].holds() { Cause::Hold } else { Cause::Conflict };
            (against(&other) > 0.1 * pull * pull)
                .then_some((cause, joint(self.ragdoll.tips[other])))
        };
        let is_straight = is_position
            && limb.is_some_and(|limb| {
                let [root, mid, end] = limb.map(|link| self.work.at[link]);
                (mid - root).unit().dot((end - mid).unit()) > 0.9
            });
        let strained = self.strained_stop(link, pull);
        match is_straight {
            true => collision(true).or_else(hold).or(strained),
            false => collision(true).or(strained).or_else(|| collision(false)).or_else(hold),
        }
    }

    /// The stop above a link that is pressed hardest.
    fn strained_stop(&self, link: usize, pull: f64) -> Option<(Cause<f64>, usize)> {
        let motions = self.chain.lineage(link).flat_map(|link| {
            let axes = self.linkage.axes[self.linkage.spans[link].clone()].iter().enumerate();
            axes.filter_map(move |(motion, axis)| {
                Some((link, motion, usize::from(axis.pin.0?), axis.stop_force))
            })
        });
        let (index, motion, end, _) =
            motions.filter(|it| it.3 > 0.02 * pull).max_by(|a, b| a.3.total_cmp(&b.3))?;
        let link = &self.chain.links[index];
        let stop = match link.freedom.linear {
            _ if link.compliance <= 0.0 => Stop::Fixed,
            Linear::Rail(rail) => Stop::Slider(rail.range[end]),
            _ => link.freedom.angular.stop(self.chain.current[index].core, motion, end == 1),
        };
        Some((Cause::Stop(stop), link.joint))
    }

    /// Whether the bones alone are too short, from a root that cannot travel or from a contact. Gives the cause and its
    /// joint.
    pub(crate) fn beyond_span(&self, tip: usize) -> Option<(Cause<f64>, usize)> {
        let (chain, link, goal) =
            (&self.chain, self.ragdoll.tips[tip], &self.chain_tasks.goals[tip]);
        let (position, slack) =
            (goal.position?, goal.offset.length() + self.tolerances[0] * chain.unit);
        if position.length() > chain.links[link].reach.farthest() + slack {
            return Some((Cause::TooFar, chain.links[link].joint));
        }
        let excess = |other: usize| {
            let (end, hold) = (self.ragdoll.tips[other], &self.chain_tasks.goals[other]);
            let fork = chain.lineage(link).find(|&it| chain.subtree(it).contains(&end))?;
            let below = |from| {
                chain.lineage(from).take_while(move |&it| it != fork).map(|it| &chain.links[it])
            };
            let bones = below(link)
                .chain(below(end))
                .map(|it| if it.slides() { f64::INFINITY } else { it.length });
            let span = bones.sum::<f64>() + slack + hold.offset.length();
            Some((end, (hold.position? - position).length() - span))
        };
        let holds =
            (0..self.residuals.len()).filter(|&it| it != tip && self.chain_tasks.goals[it].holds());
        let (end, _) =
            holds.filter_map(excess).filter(|it| it.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((Cause::BeyondHold, chain.links[end].joint))
    }

    /// The report for a tip, in the posture that was last measured.
    pub fn report<T: Real>(&self, tip: usize) -> Report<T> {
        let (goal, link) = (&self.model_tasks.goals[tip], self.ragdoll.tips[tip]);
        let joint = self.chain.links[link].joint;
        if !goal.is_usable() {
            return Report::invalid(Flaw::Goal, self.real_joint(joint));
        }
        let [mut gap, angular_gap] =
            self.residuals[tip].map(|residual| residual.map(|it| it.error).unwrap_or_default());
        if let Some(position) = goal.position.filter(|_| goal.slack == 1.0) {
            let offset = self.chain.links[link].vector_from_joint(goal.offset);
            let point = self.work.on_link(&self.chain, link, offset);
            gap = self.work.point(self.chain.space.point_in(position)) - point;
        }
        let (misses_position, misses_angle) =
            (gap.length() > self.tolerances[0], angular_gap.length() > self.tolerances[1]);
        let fault = (misses_position || misses_angle).then(|| {
            let eased = (goal.slack > 0.0).then_some((Cause::Weight, joint));
            let cause = self.beyond_span(tip).or(eased).or(self.blame[tip].0);
            let (cause, joint) = cause.unwrap_or((Cause::Budget, joint));
            Fault { cause, joint: self.real_joint(joint), misses_position, misses_angle }.cast()
        });
        let distance = self.chain.space.length_out(gap * self.chain.unit);
        let errors = [distance, angular_gap.length()].map(|it| T::of(it.at_least(0.0)));
        Report::new(errors, self.state.iterations, fault)
    }
}
