//! One step toward all the tasks, and the steps of one frame.

use super::{
    Vector,
    goal::BodyGoal,
    priority::Priority,
    residual::{Load, Residual},
    solver::{BodySolver, Mode},
};
use crate::{
    math::Lane,
    solver::{chain::ANGLE_LEVER, linkage::pin},
};

/// No joint moves farther in one step than this many radians or limbs, since the linear model is no guide beyond that.
const LONGEST_STEP: f64 = 0.5;
/// A goal that is fading in acts as a spring. This is its stiffness at weight 0.5, where the posture's springs have
/// about 1.
const FADING_STIFFNESS: f64 = 3.0;
/// A tip that gives by so many limbs pulls with only half the force.
const HALVING_GIVE: f64 = 0.035;
/// Steps go on until the errors are this share of the tolerance, so that stopping does not show.
const FINE: f64 = 0.1;

impl BodySolver {
    fn residuals_of(&self, link: usize, goal: &BodyGoal) -> [Option<Residual>; 2] {
        let residual = |point, error: Vector, priority: Priority, lever: f64| {
            let (weight, slack) = (1.0 - goal.slack, goal.slack);
            let mut stiffness = priority.stiffness((error.length() * lever).at_least(goal.give));
            stiffness /= 1.0 + goal.give / HALVING_GIVE;
            if slack > 0.0 {
                stiffness = stiffness.at_most(FADING_STIFFNESS * 0.5 * weight / (slack * slack));
            }
            let immediacy = nalgebra::ComplexField::powi(weight, 16);
            Residual {
                link,
                point,
                error,
                priority,
                stiffness: stiffness * lever * lever,
                immediacy,
                is_rigid: goal.give == 0.0,
            }
        };
        let [of_position, of_rotation] = if goal.holds() {
            [Priority::ContactPosition, Priority::ContactRotation]
        } else {
            [Priority::Reach; 2]
        };
        let placed = goal.position.map(|position| {
            let point = self.work.on_link(&self.chain, link, goal.offset);
            residual(Some(point), self.work.point(position) - point, of_position, 1.0)
        });
        let rotated = goal.rotation.map(|rotation| {
            let error = rotation * self.chain.current[link].chain_rotation.inverse();
            residual(None, error.rotation_vector(), of_rotation, 0.5 * ANGLE_LEVER)
        });
        [placed, rotated]
    }

    /// Measures the body as it now stands.
    pub fn measure(&mut self) {
        self.work.follow(&self.chain);
        let Self { ragdoll, chain, work, chain_tasks, mode, .. } = self;
        self.collisions.find(ragdoll, chain, work, chain_tasks, *mode != Mode::CoarseQuery);
        self.collisions.find_surfaces(ragdoll, chain, work, chain_tasks, &self.surfaces);
        for (tip, &link) in self.ragdoll.tips.iter().enumerate() {
            self.residuals[tip] = self.residuals_of(link, &self.chain_tasks.goals[tip]);
        }
    }

    /// The largest error of the tasks from the `lowest` priority up, as a multiple of its tolerance.
    pub(super) fn worst(&self, lowest: Priority) -> f64 {
        let [distance, angle] = self.tolerances;
        let residuals = self
            .residuals
            .iter()
            .flatten()
            .flatten()
            .filter(|it| it.priority >= lowest && it.is_rigid);
        let depth = || self.collisions.depth() / distance.at_least(1e-3);
        residuals.fold(
            if lowest <= Priority::Collision { depth() } else { 0.0 },
            |worst, residual| {
                let tolerance = if residual.point.is_some() { distance } else { angle };
                worst.at_least(residual.error.length() / tolerance)
            },
        )
    }

    /// Steps toward the tasks from the `lowest` priority up, and a `share` of the way to the best posture. All of that
    /// is scaled by `pace`. Gives the longest step of any joint.
    pub(super) fn step(&mut self, lowest: Priority, share: f64, pace: f64) -> f64 {
        self.state.iterations += 1;
        self.add_joint_springs(share);
        self.add_link_springs(share);
        for residual in self.residuals.iter().flatten().flatten().filter(|it| it.priority >= lowest)
        {
            let force = residual.error * (residual.stiffness * residual.share(share));
            let springs = &mut self.soft_springs[residual.link];
            match residual.point {
                Some(point) => springs.add_position(point, residual.stiffness, force),
                None => springs.add_rotation(residual.stiffness, force),
            }
        }
        let rounds = if self.mode == Mode::CoarseQuery { 2 } else { pin::MOST_ROUNDS };
        for may_release in pin::rounds(rounds) {
            self.linkage.springs.copy_from_slice(&self.soft_springs);
            self.collisions.enforce(&mut self.linkage.springs);
            let is_settled = self.linkage.solve(may_release);
            if (lowest > Priority::Collision || self.collisions.review(&self.linkage, may_release))
                && is_settled
            {
                break;
            }
        }
        self.find_tensions(lowest, share);
        let longest = self.linkage.steps.iter().fold(0.0, |most, step| step.abs().at_least(most));
        if !self.linkage.steps.iter().sum::<f64>().is_finite() {
            self.state.tensions.fill(0.0);
            return 0.0;
        }

        let scale = pace * (LONGEST_STEP / longest).at_most(1.0);
        self.linkage.clamp_steps(scale);
        self.keep_blame(lowest);
        let bounds = self.trace.is_some().then(|| self.bounds());
        self.chain.apply(&self.linkage.steps);
        self.measure();
        if let Some(bounds) = bounds {
            self.note_step(lowest, bounds);
        }
        longest
    }

    /// A taut limb resists a rotation as a taut string does. A linear model misses that, and would swing the limb from
    /// side to side. So each joint is damped by the tension that the last step found in it.
    fn find_tensions(&mut self, lowest: Priority, share: f64) {
        let Self { loads, linkage, residuals, forces, collisions, chain, work, state, .. } = self;
        loads.fill(Load::default());
        for (residuals, felt) in residuals.iter().zip(forces) {
            for residual in residuals.iter().flatten().filter(|it| it.priority >= lowest) {
                let moved = residual.point.map_or(linkage.rotation_of(residual.link), |it| {
                    linkage.translation_of(residual.link, it)
                });
                let force = (residual.error * residual.share(share) - moved) * residual.stiffness;
                match residual.point {
                    Some(point) => {
                        loads[residual.link].add(point, force);
                        *felt = force;
                    }
                    None => loads[residual.link].add_torque(force),
                }
            }
        }
        for collision in collisions.near().iter().filter(|collision| collision.force > 0.0) {
            loads[collision.link].add(collision.point, collision.normal * collision.force);
        }
        for link in (0..loads.len()).rev() {
            let (load, tension) = (loads[link], &mut state.tensions[link]);
            let kept = if lowest == Priority::Reach { 0.5 } else { 0.9 };
            *tension = load.tension(work.at[link]).at_least(*tension * kept);
            loads[chain.links[link].parent].join(&load);
        }
    }

    /// After the posture has been changed, moves it as little as takes each tip to its `place` in model space. That is
    /// given the tip, its link, and where the kept posture has it.
    pub fn place_tips(&mut self, place: impl Fn(usize, usize, Vector) -> Vector) {
        self.measure();
        for _ in 0..8 {
            for (tip, &link) in self.ragdoll.tips.iter().enumerate() {
                let space = &self.chain.space;
                let kept = space.point_out(self.state.posture[link].chain_position);
                let goal = BodyGoal::contact::<f64>(space.point_in(place(tip, link, kept)));
                self.residuals[tip] = self.residuals_of(link, &goal);
            }
            if self.worst(Priority::ContactPosition) <= FINE
                || self.step(Priority::ContactPosition, 0.0, 1.0) < 1e-7
            {
                break;
            }
        }
    }

    /// Takes up to `most` steps with every task. Then, a priority at a time, it drops what is in the way of anything
    /// higher.
    pub(super) fn settle(&mut self, most: u32, pace: f64) {
        for priority in Priority::ALL {
            let (most, pace) = match priority {
                Priority::Reach => (if pace > 0.0 { most } else { 0 }, pace),
                Priority::ContactRotation => (3, 1.0),
                Priority::Collision | Priority::ContactPosition => (most.max(8), 1.0),
            };
            let has_own = |residual: &Residual| residual.priority == priority;
            if priority == Priority::ContactRotation
                && (pace == 0.0 || !self.residuals.iter().flatten().flatten().any(has_own))
            {
                continue;
            }
            for _ in 0..most {
                if self.worst(priority) <= FINE {
                    return;
                }
                if self.step(priority, 0.0, pace) < 1e-7 {
                    break;
                }
            }
        }
    }
}
