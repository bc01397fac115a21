//! One step toward all the tasks, and the steps of one frame.

use super::{
    Vector,
    engine::{Engine, Mode},
    goal::BodyGoal,
    rank::Rank,
};
use crate::{math::Lane, solver::chain::ANGLE_LEVER};

/// After this many solves, whatever still passes a stop is cut off there.
const MOST_ROUNDS: usize = 6;
/// No joint moves farther in one step than this many radians or limbs, since the linear model is no guide beyond that.
const LONGEST_STEP: f64 = 0.5;
/// A goal that is fading in acts as a spring. This is its stiffness at weight 0.5, where the posture's springs have
/// about 1.
const FADING_STIFFNESS: f64 = 3.0;
/// Steps go on until the errors are this share of the tolerance, so that stopping does not show.
const FINE: f64 = 0.1;

/// The error of one goal's position or rotation, as the body now stands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Task {
    pub link: usize,
    /// The point that should arrive, in work space. A rotation has none.
    pub point: Option<Vector>,
    pub lack: Vector,
    pub rank: Rank,
    pub stiffness: f64,
    /// It is 1 for a goal of full weight, which is followed with no lag. A fading goal has less, and lags as the
    /// posture does.
    pub haste: f64,
}

/// The forces on a link and on those below it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Load {
    force: Vector,
    /// The force times each coordinate of the point that it acts on.
    moments: [Vector; 3],
}

impl Load {
    fn add(&mut self, point: Vector, force: Vector) {
        self.join(&Self { force, moments: point.to_array().map(|it| force * it) });
    }

    fn add_torque(&mut self, torque: Vector) {
        let moments = Vector::axes().map(|axis| torque.cross(axis) * 0.5);
        self.join(&Self { force: Vector::zero(), moments });
    }

    fn join(&mut self, other: &Self) {
        self.force += other.force;
        self.moments.iter_mut().zip(other.moments).for_each(|(sum, it)| *sum += it);
    }

    /// Roughly how fast their torque on a joint changes as it rotates.
    fn tension(&self, pivot: Vector) -> f64 {
        let parts = self.moments.iter().zip(pivot.to_array());
        parts
            .map(|(&moment, at)| (moment - self.force * at).length_squared())
            .sum::<f64>()
            .square_root()
    }
}

impl Engine {
    fn tasks_of(&self, link: usize, goal: &BodyGoal) -> [Option<Task>; 2] {
        let task = |point, lack: Vector, rank: Rank, lever: f64| {
            let (mut stiffness, weight) = (rank.stiffness(lack.length() * lever), 1.0 - goal.slack);

            if goal.slack > 0.0 {
                stiffness =
                    stiffness.at_most(FADING_STIFFNESS * 0.5 * weight / (goal.slack * goal.slack));
            }
            Task {
                link,
                point,
                lack,
                rank,
                stiffness: stiffness * lever * lever,
                haste: nalgebra::ComplexField::powi(weight, 16),
            }
        };
        let [placing, turning] =
            if goal.holds() { [Rank::Contact, Rank::Grip] } else { [Rank::Reach; 2] };
        let placed = goal.position.map(|position| {
            let point = self.layout.on_link(&self.chain, link, goal.offset);
            task(Some(point), self.layout.point(position) - point, placing, 1.0)
        });
        let turned = goal.rotation.map(|rotation| {
            task(
                None,
                (rotation * self.chain.current[link].chain_rotation.inverse()).rotation_vector(),
                turning,
                0.5 * ANGLE_LEVER,
            )
        });
        [placed, turned]
    }

    /// Measures the body as it now stands.
    pub(super) fn survey(&mut self) {
        self.layout.follow(&self.chain);
        self.fences.find(
            &self.figure,
            &self.chain,
            &self.layout,
            &self.aims,
            self.mode != Mode::Scouting,
        );
        for (tip, &link) in self.figure.tips.iter().enumerate() {
            self.tasks[tip] = self.tasks_of(link, &self.aims.goals[tip]);
        }
    }

    /// The largest error of the tasks from the `lowest` priority up, as a multiple of its tolerance.
    pub(super) fn worst(&self, lowest: Rank) -> f64 {
        let [distance, angle] = self.tolerances;
        let tasks = self.tasks.iter().flatten().flatten().filter(|it| it.rank >= lowest);
        let depth = if lowest <= Rank::Clearance {
            self.fences.depth() / distance.at_least(1e-3)
        } else {
            0.0
        };
        tasks.fold(depth, |worst, task| {
            worst.at_least(task.lack.length() / if task.point.is_some() { distance } else { angle })
        })
    }

    /// Steps toward the tasks from the `lowest` priority up, and a `share` of the way to the best posture. All of that
    /// is scaled by `pace`. Gives the longest step of any joint.
    pub(super) fn step(&mut self, lowest: Rank, share: f64, pace: f64) -> f64 {
        self.state.iterations += 1;
        self.spring_joints(share);
        self.spring_links(share);
        for task in self.tasks.iter().flatten().flatten().filter(|it| it.rank >= lowest) {
            let force = task.lack * (task.stiffness * task.share(share));
            match task.point {
                Some(point) => self.gentle[task.link].pull(point, task.stiffness, force),
                None => self.gentle[task.link].turn(task.stiffness, force),
            }
        }
        let rounds = if self.mode == Mode::Scouting { 2 } else { MOST_ROUNDS };
        for round in 0..rounds {
            self.linkage.springs.copy_from_slice(&self.gentle);
            self.fences.enforce(&mut self.linkage.springs);
            let may_let_go = round < rounds / 2;
            let is_settled = self.linkage.solve(may_let_go);
            if (lowest > Rank::Clearance || self.fences.review(&self.linkage, may_let_go))
                && is_settled
            {
                break;
            }
        }
        self.weigh_loads(lowest, share);
        let longest = self.linkage.steps.iter().fold(0.0, |most, step| step.abs().at_least(most));
        if !self.linkage.steps.iter().sum::<f64>().is_finite() {
            self.state.tensions.fill(0.0);
            return 0.0;
        }

        let scale = pace * (LONGEST_STEP / longest).at_most(1.0);
        for (step, axis) in self.linkage.steps.iter_mut().zip(&self.linkage.axes) {
            *step = step.within(axis.room[0], axis.room[1]) * scale;
        }
        self.keep_suspects(lowest);
        self.chain.apply(&self.linkage.steps);
        self.survey();
        longest
    }

    /// A taut limb resists a rotation as a taut string does. A linear model misses that, and would swing the limb from
    /// side to side. So each joint is damped by the tension that the last step found in it.
    fn weigh_loads(&mut self, lowest: Rank, share: f64) {
        let Self { loads, linkage, tasks, forces, fences, chain, layout, state, .. } = self;
        loads.fill(Load::default());
        for (tasks, felt) in tasks.iter().zip(forces) {
            for task in tasks.iter().flatten().filter(|it| it.rank >= lowest) {
                let moved = task
                    .point
                    .map_or(linkage.turn_of(task.link), |it| linkage.shift_of(task.link, it));
                let force = (task.lack * task.share(share) - moved) * task.stiffness;
                match task.point {
                    Some(point) => {
                        loads[task.link].add(point, force);
                        *felt = force;
                    }
                    None => loads[task.link].add_torque(force),
                }
            }
        }
        for fence in fences.near().iter().filter(|fence| fence.force > 0.0) {
            loads[fence.link].add(fence.point, fence.normal * fence.force);
        }
        for link in (0..loads.len()).rev() {
            let (load, tension) = (loads[link], &mut state.tensions[link]);
            let kept = if lowest == Rank::Reach { 0.5 } else { 0.9 };
            *tension = load.tension(layout.at[link]).at_least(*tension * kept);
            loads[chain.links[link].parent].join(&load);
        }
    }

    /// Takes up to `most` steps with every task. Then, a priority at a time, it drops what is in the way of anything
    /// higher.
    pub(super) fn settle(&mut self, most: u32, pace: f64) {
        for rank in Rank::ALL {
            let (most, pace) = match rank {
                Rank::Reach => (if pace > 0.0 { most } else { 0 }, pace),
                Rank::Grip => (3, 1.0),
                Rank::Clearance | Rank::Contact => (most.max(8), 1.0),
            };
            let has_own = |task: &Task| task.rank == rank;
            if rank == Rank::Grip
                && (pace == 0.0 || !self.tasks.iter().flatten().flatten().any(has_own))
            {
                continue;
            }
            for _ in 0..most {
                if self.worst(rank) <= FINE {
                    return;
                }
                if self.step(rank, 0.0, pace) < 1e-7 {
                    break;
                }
            }
        }
    }
}

impl Task {
    /// The share of its force that acts in a step in which this share of the posture's does.
    fn share(&self, posture: f64) -> f64 {
        posture + (1.0 - posture) * self.haste
    }
}
