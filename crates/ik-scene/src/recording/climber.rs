//! A recorded climber or whole-body solver, solved again.

use ik::{
    AnyGoal, Placement, Pose, Real, Report, Settings,
    climb::{Crag, Hold, Move, Wall},
    nalgebra::{UnitVector3, Vector3},
    record::format::{Climbing, Posing, to_rotation},
    whole_body::{Obstacle, WholeBody},
};

use super::{MOVE_NOTE, recorded_frame::Call, rock::RecordedRock};
use crate::{ClimbState, Face};

/// A call has only the holds that have changed.
pub(super) fn update_holds(holds: &mut Vec<Hold>, call: &Call, climbing: &Climbing) {
    holds.resize(climbing.hold_count, Hold::at([f64::NAN; 3]));
    for &(index, hold, shape) in &call.holds {
        holds.get_mut(index).into_iter().for_each(|known| *known = hold.with_shape(shape));
    }
}

fn obstacles(call: &Call) -> Vec<Obstacle> {
    call.obstacles.iter().map(Into::into).collect()
}

fn crag<'a>(
    call: &Call,
    wall: &Wall<'a>,
    rock: &'a mut RecordedRock,
    holds: &'a [Hold],
) -> Crag<'a> {
    call.crag.map_or(wall.into(), |up| Crag::new(rock, up, holds))
}

pub(super) fn face(call: &Call, climbing: &Climbing) -> Face {
    Face {
        point: climbing.point.into(),
        normal: UnitVector3::new_normalize(climbing.normal.into()),
        up: to_rotation(climbing.turn) * Vector3::y_axis(),
        obstacles: obstacles(call),
        is_crag: call.crag.is_some(),
        mesh: None,
    }
}

impl<T: Real> ClimbState<T> {
    /// With `Some` state it starts again, from those bytes if there are any and they can be used. If the recording
    /// `is_followed`, it makes the recorded moves in place of its own.
    pub(super) fn replay(
        &mut self,
        (call, climbing): (&Call, &Climbing),
        (state, is_followed): (Option<Option<&[u8]>>, bool),
        (holds, notes): (&[Hold], &[(&str, &str)]),
        (pose, recorded, placement): (&mut Pose<T>, &Pose<T>, Placement),
    ) {
        holds.clone_into(&mut self.holds);
        self.face = face(call, climbing);
        let (obstacles, rock) = (obstacles(call), &mut RecordedRock(call));
        let wall = climbing.wall(holds, &obstacles);
        self.climber.restore_orders(climbing, call.pace);
        let is_lost = state
            .is_some_and(|state| state.and_then(|it| self.climber.restore_state(it)).is_none());
        if is_lost || is_followed {
            self.climber.restore_stance(
                climbing,
                crag(call, &wall, rock, holds),
                &call.grips,
                placement,
            );
            self.climber.restore_posture(pose, recorded);
        }
        self.climber
            .update(pose, crag(call, &wall, rock, holds), T::of(climbing.dt))
            .clone_into(&mut self.reports);
        let ordered = notes.iter().find(|note| note.0 == MOVE_NOTE).and_then(|(_, text)| {
            let (limb, hold) = text.split_once(' ')?;
            Some(Move { limb: limb.parse().ok()?, hold: hold.parse().ok()? })
        });
        if let Some(step) =
            ordered.filter(|step| step.limb < self.reports.len() && call.crag.is_none())
        {
            self.make_move((&wall).into(), step);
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
