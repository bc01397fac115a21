//! The chain solvers' goals and settings, as a recording has them.

use super::{
    Budget, Miss, Tolerance,
    goal::{Pole, Request},
    miss::Fault,
};
use crate::{
    math::{Real, Vec3},
    record::{
        Label, Tap,
        format::{self, Event, Settings, rotation, vector},
    },
};

impl<T: Real> Request<T> {
    pub(super) fn recorded(&self, up: Option<[Vec3<T>; 2]>) -> format::Goal {
        let goal = &self.goal;
        let sight = |is_direction: bool| {
            self.sight.filter(|it| it.is_direction == is_direction).map(|it| [it.axis, it.point])
        };
        format::Goal {
            position: self.placed.then(|| vector(goal.position)),
            rotation: goal.rotation.map(rotation),
            aim: sight(false).map(|aim| aim.map(vector)),
            up: up.or(sight(true)).map(|up| up.map(vector)),
            pole: match goal.pole {
                Pole::None => None,
                Pole::Point(it) => Some(format::Pole::Point(vector(it))),
                Pole::Direction(it) => Some(format::Pole::Direction(vector(it))),
                Pole::Heading(it) => Some(format::Pole::FromTip(vector(it))),
            },
            twist: goal.twist.widen(),
            offset: vector(goal.offset),
            weight: goal.weight.widen(),
            priority: self.priority,
            importance: self.importance.widen(),
            is_contact: false,
        }
    }
}

impl<T: Real> super::Goal<T> {
    pub(super) fn recorded(self) -> format::Goal {
        Request::from(self).recorded(None)
    }
}

pub(super) fn unless_zero<T: Real>(value: T) -> Option<f64> {
    (value != T::zero()).then(|| value.widen())
}

impl<T: Real> Tolerance<T> {
    pub(crate) fn recorded(&self) -> Settings {
        Settings {
            tolerance: self.distance.map(T::widen),
            angle_tolerance: Some(self.angle.widen()),
            ..Settings::default()
        }
    }

    pub(super) fn recorded_with(&self, budget: Budget) -> Settings {
        let Budget { iterations, restarts, seed } = budget;
        Settings {
            iterations: Some(iterations),
            restarts,
            seed: (seed > 0).then_some(seed),
            ..self.recorded()
        }
    }
}

impl Tap {
    pub(crate) fn begin_solve(
        &mut self,
        solver: &Label,
        settings: Settings,
        goals: impl IntoIterator<Item = format::Goal>,
    ) -> Option<&mut Self> {
        let tap = self.begin_call(solver)?;
        tap.put(&Event::Settings(settings));
        goals.into_iter().for_each(|goal| tap.put(&Event::Goal(goal)));
        Some(tap)
    }
}

/// A [`Miss`] in a solver's state.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct KeptMiss([f64; 2], Fault<f64>);

impl KeptMiss {
    pub fn new<T: Real>(Miss { distance, angle, fault }: Miss<T>) -> Self {
        Self([distance, angle].map(T::widen), fault.cast())
    }

    /// `None` if it blames a joint beyond the `last`.
    pub fn miss<T: Real>(&self, last: usize) -> Option<Miss<T>> {
        let ([distance, angle], fault) = (self.0.map(T::of), self.1.cast());
        let miss = Miss { distance, angle, fault };
        miss.joint().is_none_or(|joint| joint <= last).then_some(miss)
    }
}
