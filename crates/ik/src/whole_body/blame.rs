//! How near each goal was met, and why not nearer.
//!
//! A step finds the force on every stop, collision and contact. Whatever takes the pull of a missed goal is to blame.

use super::{engine::Engine, rank::Rank};
use crate::{
    Real, Report,
    math::Lane,
    rig::freedom::{Sliding, Stop},
    solver::miss::{Cause, Fault, Flaw},
};

/// What held one tip back in the last step that worked on it, with the joint to name.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Suspects(pub Option<(Cause<f64>, usize)>);

impl Engine {
    /// Notes what holds each tip back. It runs after a step has been solved, and before the body moves.
    pub(super) fn keep_suspects(&mut self, lowest: Rank) {
        for tip in 0..self.tasks.len() {
            let tasks = self.tasks[tip].iter().zip(self.tolerances);
            let mut missed =
                tasks.filter_map(|(task, most)| task.filter(|it| it.lack.length() > most));
            if let Some(task) = missed.next().filter(|task| task.rank >= lowest) {
                self.suspects[tip] = Suspects(self.suspect(tip, task.point.is_some(), task.rank));
            }
        }
    }

    fn suspect(&self, tip: usize, is_position: bool, rank: Rank) -> Option<(Cause<f64>, usize)> {
        let (link, joint) = (self.figure.tips[tip], |link: usize| self.chain.links[link].joint);
        let pull = if is_position { self.forces[tip].length() } else { 0.0 };
        if is_position && pull < 0.3 * rank.most_force() {
            return None;
        }
        let limb = self.figure.tip_limbs[tip].map(|limb| self.figure.limbs[limb]);
        let top = limb.map_or(link, |limb| limb[0]);
        let fence = |is_own: bool| {
            let fences = self.fences.near().iter().filter(|fence| {
                fence.force > 0.5 * pull + 0.1
                    && (top..self.chain.links[top].end).contains(&fence.link) == is_own
            });
            let fence = fences.max_by(|a, b| a.force.total_cmp(&b.force))?;
            Some((
                if fence.other.is_some() { Cause::OwnBody } else { Cause::Obstacle },
                joint(fence.link),
            ))
        };
        let hold = || {
            let others = (0..self.forces.len())
                .filter(|&it| it != tip && self.aims.goals[it].position.is_some());
            let against = |&other: &usize| -self.forces[other].dot(self.forces[tip]);
            let other = others
                .max_by(|a, b| against(a).total_cmp(&against(b)))
                .filter(|it| against(it) > 0.1 * pull * pull)?;
            let cause = if self.aims.goals[other].holds() { Cause::Hold } else { Cause::Conflict };
            Some((cause, joint(self.figure.tips[other])))
        };
        let is_straight = is_position
            && limb.is_some_and(|limb| {
                let [root, mid, end] = limb.map(|link| self.layout.at[link]);
                (mid - root).unit().dot((end - mid).unit()) > 0.9
            });
        let strained = self.strained_stop(link, pull);
        match is_straight {
            true => fence(true).or_else(hold).or(strained),
            false => fence(true).or(strained).or_else(|| fence(false)).or_else(hold),
        }
    }

    /// The stop above a link that is pressed hardest.
    fn strained_stop(&self, link: usize, pull: f64) -> Option<(Cause<f64>, usize)> {
        let motions = self.chain.lineage(link).flat_map(|link| {
            let axes = self.linkage.axes[self.linkage.spans[link].clone()].iter().enumerate();
            axes.filter_map(move |(motion, axis)| Some((link, motion, axis.pin?, axis.strain)))
        });
        let (index, motion, end, _) =
            motions.filter(|it| it.3 > 0.02 * pull).max_by(|a, b| a.3.total_cmp(&b.3))?;
        let link = &self.chain.links[index];
        let stop = match link.freedom.sliding {
            _ if link.compliance <= 0.0 => Stop::Fixed,
            Sliding::Rail(rail) => Stop::Slider(rail.range[end]),
            _ => link.freedom.turning.stop(self.chain.current[index].core, motion, end == 1),
        };
        Some((Cause::Stop(stop), link.joint))
    }

    /// Whether the bones alone are too short, from a root that cannot travel or from a contact. Gives the cause and its
    /// joint.
    pub(crate) fn beyond_span(&self, tip: usize) -> Option<(Cause<f64>, usize)> {
        let (chain, link, goal) = (&self.chain, self.figure.tips[tip], &self.aims.goals[tip]);
        let (position, slack) =
            (goal.position?, goal.offset.length() + self.tolerances[0] * chain.unit);
        if position.length() > chain.links[link].reach.farthest() + slack {
            return Some((Cause::TooFar, chain.links[link].joint));
        }
        let excess = |other: usize| {
            let (end, hold) = (self.figure.tips[other], &self.aims.goals[other]);
            let fork = chain.lineage(link).find(|&it| (it..chain.links[it].end).contains(&end))?;
            let below = |from| {
                chain.lineage(from).take_while(move |&it| it != fork).map(|it| &chain.links[it])
            };
            let bones = below(link)
                .chain(below(end))
                .map(|it| if it.slides() { f64::INFINITY } else { it.length });
            let span = bones.sum::<f64>() + slack + hold.offset.length();
            Some((end, (hold.position? - position).length() - span))
        };
        let holds = (0..self.tasks.len()).filter(|&it| it != tip && self.aims.goals[it].holds());
        let (end, _) =
            holds.filter_map(excess).filter(|it| it.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((Cause::BeyondHold, chain.links[end].joint))
    }

    /// The report for a tip, in the posture that was last measured.
    pub fn report<T: Real>(&self, tip: usize) -> Report<T> {
        let (goal, joint) =
            (&self.wishes.goals[tip], self.chain.links[self.figure.tips[tip]].joint);
        if !goal.is_usable() {
            return Report::invalid(Flaw::Goal, joint);
        }
        let [mut gap, turn] =
            self.tasks[tip].map(|task| task.map(|it| it.lack).unwrap_or_default());
        if let Some(position) = goal.position.filter(|_| goal.slack == 1.0) {
            let link = self.figure.tips[tip];
            let point = self.layout.on_link(
                &self.chain,
                link,
                self.chain.links[link].vector_from_joint(goal.offset),
            );
            gap = self.layout.point(self.chain.space.point_in(position)) - point;
        }
        let (short, askew) =
            (gap.length() > self.tolerances[0], turn.length() > self.tolerances[1]);
        let fault = (short || askew).then(|| {
            let eased = (goal.slack > 0.0).then_some((Cause::Weight, joint));
            let cause = self.beyond_span(tip).or(eased).or(self.suspects[tip].0);
            let (cause, joint) = cause.unwrap_or((Cause::Budget, joint));
            Fault { cause, joint, short, askew }.cast()
        });
        let distance = self.chain.space.length_out(gap * self.chain.unit);
        Report::new(
            [distance, turn.length()].map(|it| T::of(it.at_least(0.0))),
            self.state.iterations,
            fault,
        )
    }
}
