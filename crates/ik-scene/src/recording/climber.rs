//! A recorded climber or whole-body solver, solved again.

use ik::{
    AnyGoal, Pose, Real, Report, Settings,
    climb::{Hold, Move},
    nalgebra::{UnitVector3, Vector3},
    record::format::{Climbing, Posing, to_rotation},
    whole_body::{Obstacle, WholeBody},
};

use super::{MOVE_NOTE, recorded_frame::Call};
use crate::{ClimbState, Face};

/// A call has only the holds that have changed.
pub(super) fn update_holds(holds: &mut Vec<Hold>, call: &Call, climbing: &Climbing) {
    holds.resize(climbing.hold_count, Hold::at([f64::NAN; 3]));
    for &(index, hold) in &call.holds {
        holds.get_mut(index).into_iter().for_each(|known| *known = hold.into());
    }
}

fn obstacles(call: &Call) -> Vec<Obstacle> {
    call.obstacles.iter().map(Into::into).collect()
}

pub(super) fn face(call: &Call, climbing: &Climbing) -> Face {
    Face {
        point: climbing.point.into(),
        normal: UnitVector3::new_normalize(climbing.normal.into()),
        up: to_rotation(climbing.turn) * Vector3::y_axis(),
        obstacles: obstacles(call),
    }
}

impl<T: Real> ClimbState<T> {
    /// With no state to go on from, it makes the recorded moves in place of its own.
    pub(super) fn keep_to(&mut self, call: &Call, climbing: &Climbing, holds: &[Hold]) {
        let recorded = climbing.present_move.map(|(limb, hold, _)| Move { limb, hold });
        if self.climber.present_move() != recorded || !call.grips.is_empty() {
            self.climber.restore_stance(climbing, &climbing.wall(holds, &[]), &call.grips);
        }
    }

    /// With `Some` state it starts again, from those bytes if there are any and they can be used.
    pub(super) fn replay(
        &mut self,
        (call, climbing): (&Call, &Climbing),
        state: Option<Option<&[u8]>>,
        (holds, notes): (&[Hold], &[(&str, &str)]),
        (pose, recorded): (&mut Pose<T>, &Pose<T>),
    ) {
        holds.clone_into(&mut self.holds);
        self.face = face(call, climbing);
        let obstacles = obstacles(call);
        let wall = climbing.wall(holds, &obstacles);
        self.climber.restore_orders(climbing);
        if state.is_some_and(|state| state.and_then(|it| self.climber.restore_state(it)).is_none())
        {
            self.climber.restore_stance(climbing, &wall, &call.grips);
            self.climber.restore_posture(pose, recorded);
        }
        self.climber.update(pose, &wall, T::of(climbing.dt)).clone_into(&mut self.reports);
        let ordered = notes.iter().find(|note| note.0 == MOVE_NOTE).and_then(|(_, text)| {
            let (limb, hold) = text.split_once(' ')?;
            Some(Move { limb: limb.parse().ok()?, hold: hold.parse().ok()? })
        });
        if let Some(step) = ordered.filter(|step| step.limb < self.reports.len()) {
            self.make_move(&wall, step);
        }
    }
}

/// `state` is as for a climber.
pub(super) fn replay_poser<'a, T: Real>(
    poser: &'a mut WholeBody<T>,
    (call, posing): (&Call, &Posing),
    state: Option<Option<&[u8]>>,
    (goals, settings): (&[AnyGoal<f64>], &Settings),
    (pose, recorded): (&mut Pose<T>, &Pose<T>),
) -> &'a [Report<T>] {
    goals.iter().enumerate().for_each(|(tip, goal)| poser.set_goal(tip, goal.into()));
    poser.set_tolerance(settings.tolerance());
    poser.restore_tasks(posing, &obstacles(call));
    if state.is_some_and(|state| state.and_then(|it| poser.restore_state(it)).is_none()) {
        poser.reset();
        poser.restore_posture(pose, recorded);
    }
    poser.update(pose, T::of(posing.dt))
}
