//! A solve of a scene that takes the place of a recorded one, with whatever the scene changes.

use ik::{
    AnyGoal, Pole, Pose, Real, Setting, Settings, Skeleton,
    nalgebra::{UnitQuaternion, Vector3},
    record::{
        Character,
        format::{to_rotation, to_vector},
    },
};

use super::{CharacterTrack, recorded_frame::Call};
use crate::{PlacedGoal, Solve};

#[derive(Clone, Debug)]
pub(crate) struct RecordedSolve<T: Real> {
    /// Which of the character's solves it stands for.
    pub solve_index: usize,
    /// Whether the scene has a table for it.
    pub is_named: bool,
    pub settings: Settings,
    /// What the scene changes in each recorded goal. A goal of the scene's own has `None`.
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
    pub shift: Option<Vector3<f64>>,
    pub rotation: Option<UnitQuaternion<f64>>,
    pub aim: Option<Vector3<f64>>,
    /// Whether `align` takes the place of an aim, and is not that aim's up.
    pub drops_aim: bool,
    pub align: Option<[Vector3<f64>; 2]>,
    pub pole: Option<Pole<Vector3<f64>>>,
    pub twist: Option<f64>,
    pub offset: Option<Vector3<f64>>,
    pub weight: Option<f64>,
    pub priority: Option<i32>,
    pub importance: Option<f64>,
}

impl Change {
    pub fn is_none(&self) -> bool {
        *self == Self { goal: self.goal, ..Self::default() }
    }

    fn apply(&self, goal: AnyGoal<f64>) -> AnyGoal<f64> {
        let shifted = |at| self.shift.map_or(at, |shift| at + shift);
        let mut position = goal.position.map(shifted);
        let mut aim = goal.aim.map(|(axis, point)| (self.aim.unwrap_or(axis), shifted(point)));
        match (position, aim, self.aim) {
            (Some(point), None, Some(axis)) => (position, aim) = (None, Some((axis, point))),
            (None, None, _) => position = self.shift.map(Into::into),
            _ => {}
        }
        AnyGoal {
            position,
            aim: aim.filter(|_| !self.drops_aim),
            rotation: self.rotation.or(goal.rotation),
            align: self.align.or(goal.align),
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

impl<T: Real> Solve<T> {
    /// Takes its goals and settings from a recorded call. Gives the recorded goals, as it has changed them.
    pub(super) fn follow(
        &mut self,
        call: &Call,
        skeleton: &Skeleton<T>,
        pose: &Pose<T>,
        seconds: f64,
    ) -> Vec<AnyGoal<f64>> {
        if pose.len() == skeleton.joints().len() {
            self.move_goals(skeleton, pose, pose, T::of(seconds), T::zero());
        }
        let Some(recorded) = &mut self.recorded else { return Vec::new() };
        recorded.is_active = true;
        recorded.start.clone_from(pose);
        self.settings = recorded.settings.or(call.settings);
        let mut goals = Vec::new();
        for (index, change) in recorded.changes.iter().enumerate() {
            if let Some(change) = change {
                goals.push(change.apply(call.goals.get(change.goal).copied().unwrap_or_default()));
                let (joint, goal) = (self.goals[index].joint, goals[goals.len() - 1].cast());
                self.placed[index] =
                    PlacedGoal { joint, goal, unsmoothed: goal.point(), ..PlacedGoal::default() };
            }
        }
        goals
    }

    /// Solves a call that it has [followed](Self::follow).
    pub(super) fn replay(
        &mut self,
        call: &Call,
        (track, skeleton): (&CharacterTrack<T>, &Skeleton<T>),
        [pose, spare]: [&mut Pose<T>; 2],
    ) -> Result<(), String> {
        let (Some(recorded), Some(id)) = (&mut self.recorded, track.recording.alias(call.solver))
        else {
            return Ok(());
        };
        if std::mem::replace(&mut recorded.solver, id) != id {
            self.solver = track.solver(id, &self.spec, skeleton)?;
        }
        self.solver.iter_mut().for_each(|solver| solver.configure(&self.settings));
        self.set_hinge(call.hinge.map(to_vector));
        self.begin_frame(T::of(call.tracked.unwrap_or_default()));
        self.is_miscounted = call.goals.len() != track.setup(id)?.spec.tips.len();
        if let (Some(solver), Some(_)) = (&mut self.solver, self.settings.real::<T>(Setting::Pull))
        {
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
