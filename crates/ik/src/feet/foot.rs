//! One foot's state, and what is the same for it with a gait or without: it never pops, and never
//! strays far from the body.

use super::{
    Turn, UP, Vector,
    animated::LegPose,
    correction::{Faded, LegCorrection},
    detour::{Detour, LEAST_SECONDS, LEAST_STEP, STEP_SECONDS},
    footprint::{Footprint, Survey},
    heel::Heel,
    level,
    reflex::Reflex,
    report::Footstep,
    scan::Row,
    space::Supports,
    twist_of, yaw_of,
};
use crate::math::{HalfAngle, Lane, Quat};

/// The last one stood on, and two more. That covers the pelvis's look ahead in all but a scurry.
pub(crate) const MOST_PRINTS: usize = 3;
/// A lock lets go before the foot is turned so far from the clip's, or left so far behind.
pub(crate) const MOST_TWIST: f32 = 0.77;
pub(crate) const MOST_LAG: f32 = 0.27;
/// Even in a step, a foot is never so much farther from its hip than the clip's is.
const LEASH: f32 = 0.75;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Foot {
    pub(super) prints: [Footprint; MOST_PRINTS],
    /// How many of those are in use.
    pub planned: usize,
    /// The gait's stance that the first is for.
    pub stance: usize,
    pub(super) reflex: Reflex,
    pub(super) detour: Detour,
    /// The last frame's, with the ankle's velocity over the ground.
    pub goal: FootGoal,
    pub velocity: Vector,

    pub hinge: Vector,
    pub(super) heel: Heel,
    pub(super) correction: Faded<LegCorrection>,
    pub is_planted: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub footstep: Option<Footstep>,
    /// How far the leg was too short for the goal.
    pub shortfall: f32,
}

/// Where a foot should be, before the leg's reach is considered.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct FootGoal {
    pub ankle: Vector,
    /// From the animated foot's rotation.
    pub turn: Turn,
    /// The ground that it is measured from.
    pub floor: Vector,
    pub heading: Vector,
    pub steepness: f32,
    /// 0 while it is held by the ankle, and 1 by the toe.
    pub pivot: f32,
    /// How much farther from the floor the clip has the toe than the heel.
    pub toe_raise: f32,
    /// How much lower the toe has to come before the lock holds it instead of the ankle.
    pub toe_to_lock: f32,
    /// 0 on the ground, and 1 in the middle of a swing.
    pub freedom: f32,
    /// How much of its place is a blend's doing, and not the gait's.
    pub strayed: Option<Vector>,
    pub is_down: bool,
}

/// What a foot needs to know of the ground in this frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Orders {
    /// For the footprints that follow those planned.
    pub(super) surveys: [Survey; MOST_PRINTS],
    pub survey_count: usize,
    /// Under the foot, and ahead of it.
    pub(super) glances: [Row; 2],
    /// Whether the foot's present place depends on something that has changed.
    pub is_rerouted: bool,
}

impl Orders {
    #[inline]
    pub fn clear(&mut self) {
        (self.survey_count, self.glances[0].count, self.glances[1].count, self.is_rerouted) =
            (0, 0, 0, false);
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &Row> {
        self.glances
            .iter()
            .chain(self.surveys[..self.survey_count].iter().flat_map(|survey| &survey.rows))
    }
}

impl Foot {
    /// Follows the ground into this frame's upright space.
    #[inline]
    pub fn carry(&mut self, supports: &Supports, dt: f32) {
        for print in &mut self.prints[..self.planned] {
            print.carry(supports.drift(print.platform));
        }
        let drift = supports.drift(self.prints[0].platform);
        self.goal.ankle = drift.point(self.goal.ankle);
        if drift.is_turning() {
            (self.goal.turn, self.velocity) =
                (drift.turn * self.goal.turn, drift.turn.rotate(self.velocity));
        }

        if !self.detour.is_over() {
            self.detour = self.detour.after(dt);
            self.detour.carry(drift.turn);
        }
    }

    /// Goes on from where the foot was heading to a new plan, which moves at `velocity`. A plan in
    /// the air comes with the seconds until it lands.
    pub fn reroute(&mut self, plan: &FootGoal, velocity: Vector, landing: Option<f32>, dt: f32) {
        let offset = self.goal.ankle + self.velocity * dt - plan.ankle;
        let turn = self.goal.turn * plan.turn.inverse();
        let size = level(offset).length() + 0.15 * twist_of(turn).abs();
        let (seconds, hop) = match landing {
            // Off the planned path there may be an edge.
            Some(seconds) => (
                seconds.within(LEAST_SECONDS, 0.6),
                plan.steepness
                    * (0.3 * level(offset).length() - 0.5 * offset.y).within(0.0, 0.5 * seconds),
            ),
            None if size < LEAST_STEP => (LEAST_SECONDS, 0.0),
            // A foot that is already up need not hop as high.
            None => (
                STEP_SECONDS,
                ((0.4 * size).at_most(0.07) + 0.6 * offset.y.abs()
                    - offset.y.within(0.0, 0.07)
                    - 0.3 * (offset.y - 0.2).at_least(0.0))
                .at_least(1e-3),
            ),
        };
        self.detour.restart([offset, self.velocity - velocity], turn, seconds, hop);
    }

    /// Takes this frame's plan as its goal, by way of the detour. `body` is the place under the middle
    /// of the hips, and its speed. `dt` is 0 in the first frame.
    #[inline]
    pub(super) fn follow(
        &mut self,
        mut goal: FootGoal,
        pose: &LegPose,
        body: (Vector, f32),
        dt: f32,
    ) {
        if !self.detour.is_over() {
            let turn = self.detour.turn();
            (goal.ankle, goal.turn) = (goal.ankle + self.detour.offset(), turn * goal.turn);
            goal.heading = turn.rotate(goal.heading);
            goal.is_down &= !self.detour.is_step();
        }
        if let Some((shift, turn)) = drag(&goal, pose, body) {
            self.detour.nudge(shift, turn);
            goal = FootGoal {
                ankle: goal.ankle + shift,
                turn: turn * goal.turn,
                heading: turn.rotate(goal.heading),
                is_down: false,
                ..goal
            };
        }
        if dt > 0.0 {
            self.velocity = (goal.ankle - self.goal.ankle) * (1.0 / dt);
        }
        self.goal = goal;
    }

    /// Reports a footstep if the foot has landed or lifted.
    pub fn set_planted(&mut self, is_planted: bool) {
        let step = if is_planted { Footstep::Landed } else { Footstep::Lifted };
        self.footstep =
            (core::mem::replace(&mut self.is_planted, is_planted) != is_planted).then_some(step);
    }

    /// How near its lock was to letting go for its twist, from 0 to 1.
    pub fn twist_strain(&self) -> f32 {
        twist_of(self.goal.turn).abs() / MOST_TWIST
    }
}

/// What brings a goal back within the leash, if it is outside: a shift along the ground, and a turn
/// about its normal.
#[inline]
fn drag(goal: &FootGoal, pose: &LegPose, (body, speed): (Vector, f32)) -> Option<(Vector, Turn)> {
    let out = level(goal.ankle - pose.hip);
    let is_twisted = goal.turn.v.y.abs() > goal.turn.w.abs() * 0.2;
    if !is_twisted && out.length_squared() < LEASH * LEASH {
        return None;
    }
    let (twist, normal) = (twist_of(goal.turn), goal.turn.rotate(UP));
    let excess = twist - twist.within(-MOST_TWIST, MOST_TWIST);
    // In a spin on the spot, a foot keeps to its own side, so that the legs cannot cross.
    let (arm, side) = (level(goal.ankle - body), level(pose.hip - body).unit());
    let slack = (1.0 - twist.abs() / MOST_TWIST).at_least(0.0) + (speed - 0.3).at_least(0.0);
    let crossing = (0.02 - slack - arm.dot(side)).at_least(0.0);
    let beyond = (out.length() - level(pose.thigh + pose.shin).length() - LEASH).at_least(0.0);
    let shift = side * crossing - out.unit() * beyond;
    let shift = shift - UP * (shift.dot(normal) / normal.y.at_least(0.5));
    let untwist = HalfAngle::from_approx_angle(twist - excess).plus(yaw_of(goal.turn).negated());
    (excess != 0.0 || beyond + crossing > 0.0).then(|| (shift, Quat::about(normal, untwist)))
}
