//! A solve of a scene that takes the place of a recorded one, with whatever the scene changes.

use ik::{
    Pose, Real, Skeleton,
    nalgebra::Vector3,
    record::{
        Character,
        format::{self, Settings, to_rotation, to_vector},
    },
};

use super::{Reel, take::Call};
use crate::{
    Solve,
    goal::{Goal, Mark, Pole},
    solver::{Solver, overridden},
};

#[derive(Clone, Debug)]
pub(crate) struct StandIn<T: Real> {
    /// Which of the character's solves it stands for.
    pub lane: usize,
    /// Whether the scene has a table for it.
    pub is_named: bool,
    pub settings: Settings,
    /// For each goal, unless it is the scene's own.
    pub changes: Vec<Option<Change>>,
    /// The recorded solver on whose skeleton its own was made.
    pub solver: u64,
    /// Whether it ran in this frame, and from what pose.
    pub is_active: bool,
    pub start: Pose<T>,
}

/// A recorded goal, by its index in its solve, and the keys that replace its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Change {
    pub goal: usize,
    /// Added to the position, or to the point that is aimed at.
    pub shift: Option<format::Vector>,
    pub rotation: Option<format::Rotation>,
    pub aim: Option<format::Vector>,
    pub up: Option<[format::Vector; 2]>,
    pub align: Option<[format::Vector; 2]>,
    pub pole: Option<format::Pole>,
    pub twist: Option<f64>,
    pub offset: Option<format::Vector>,
    pub weight: Option<f64>,
    pub priority: Option<i32>,
    pub importance: Option<f64>,
}

impl Change {
    pub fn is_none(&self) -> bool {
        *self == Self { goal: self.goal, ..Self::default() }
    }

    fn apply(&self, goal: format::Goal) -> format::Goal {
        let shifted = |at: format::Vector| {
            self.shift.map_or(at, |shift| (Vector3::from(at) + Vector3::from(shift)).into())
        };
        let mut position = goal.position.map(shifted);
        let mut aim = goal.aim.map(|[axis, point]| [self.aim.unwrap_or(axis), shifted(point)]);
        match (position, aim, self.aim) {
            (Some(point), None, Some(axis)) => (position, aim) = (None, Some([axis, point])),
            (None, None, _) => position = self.shift,
            _ => {}
        }
        format::Goal {
            position,
            aim: aim.filter(|_| self.align.is_none()),
            rotation: self.rotation.or(goal.rotation),
            up: self.up.or(self.align).or(goal.up),
            pole: self.pole.or(goal.pole),
            twist: self.twist.unwrap_or(goal.twist),
            offset: self.offset.unwrap_or(goal.offset),
            weight: self.weight.unwrap_or(goal.weight),
            priority: self.priority.unwrap_or(goal.priority),
            importance: self.importance.unwrap_or(goal.importance),
            is_contact: goal.is_contact,
        }
    }
}

/// A recorded goal as a scene has its own.
fn adopt<T: Real>(joint: usize, goal: &format::Goal) -> (Goal<T>, Mark<T>) {
    let point = |at: format::Vector| to_vector::<T>(at).into();
    let sight = goal.aim.map(|[_, at]| point(at));
    let position = sight.or(goal.position.map(point));
    // An axis and a direction are an aim's up, if there is an aim.
    let axes = goal.up.map(|up| up.map(to_vector));
    let (up, align) = if sight.is_some() { (axes, None) } else { (None, axes) };
    let mark = Mark {
        direction: align.map(|[_, direction]| direction),
        unsmoothed: position,
        position,
        place: goal.position.filter(|_| sight.is_some()).map(point),
        drawn: goal.rotation.map(to_rotation),
        ..Mark::default()
    };
    let goal = Goal {
        aim: goal.aim.map(|[axis, _]| to_vector(axis)),
        up,
        align,
        pole: goal.pole.map(|pole| match pole {
            format::Pole::Point(it) => Pole::Point(to_vector(it)),
            format::Pole::Direction(it) => Pole::Direction(to_vector(it)),
            format::Pole::FromTip(it) => Pole::FromTip(to_vector(it)),
        }),
        twist: T::of(goal.twist),
        offset: to_vector(goal.offset),
        weight: T::of(goal.weight),
        priority: goal.priority,
        importance: T::of(goal.importance),
        ..Goal::bare(joint)
    };
    (goal, mark)
}

impl<T: Real> Solve<T> {
    /// Takes its goals and settings from a recorded call. Gives the recorded goals, as it has changed them.
    pub(super) fn follow(
        &mut self,
        call: &Call,
        skeleton: &Skeleton<T>,
        pose: &Pose<T>,
        seconds: f64,
    ) -> Vec<format::Goal> {
        if pose.len() == skeleton.joints().len() {
            self.move_goals(skeleton, pose, pose, T::of(seconds), T::zero());
        }
        let Some(stand_in) = &mut self.stand_in else { return Vec::new() };
        stand_in.is_active = true;
        stand_in.start.clone_from(pose);
        self.settings = overridden(call.settings, stand_in.settings);
        let mut goals = Vec::new();
        for (index, change) in stand_in.changes.iter().enumerate() {
            if let Some(change) = change {
                goals.push(change.apply(call.goals.get(change.goal).copied().unwrap_or_default()));
                (self.goals[index], self.marks[index]) =
                    adopt(self.goals[index].joint, &goals[goals.len() - 1]);
            }
        }
        goals
    }

    /// Solves a call that it has [followed](Self::follow).
    pub(super) fn replay(
        &mut self,
        call: &Call,
        (reel, skeleton): (&Reel<T>, &Skeleton<T>),
        [pose, spare]: [&mut Pose<T>; 2],
    ) -> Result<(), String> {
        let (Some(stand_in), Some(id)) = (&mut self.stand_in, reel.recording.alias(call.solver))
        else {
            return Ok(());
        };
        if std::mem::replace(&mut stand_in.solver, id) != id {
            self.solver = reel.solver(id, &self.joints, skeleton)?;
        }
        self.solver.configure(&self.settings);
        self.is_miscounted = call.goals.len() != reel.setup(id)?.joints.tips.len();
        if let (Solver::Dls(solver, _), Some(_)) = (&mut self.solver, self.settings.pull) {
            let mut preferred = skeleton.rest_pose();
            call.preferred
                .iter()
                .for_each(|&(joint, it)| preferred[joint].rotation = to_rotation(it));
            solver.set_preferred_pose(&preferred);
        }
        self.run(skeleton, &mut Character::default().record(pose, 0.0), spare, &mut ());
        Ok(())
    }
}
