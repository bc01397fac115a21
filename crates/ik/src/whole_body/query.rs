//! "Can I reach this?", answered without disturbing the body.

use core::marker::PhantomData;

use nalgebra::Point3;

use super::{
    BodyGoal,
    engine::{Engine, State},
    narrow,
};
use crate::{LocalPose, Miss, Real, Report, solver::miss::Flaw};

/// A pose in which a goal is reached, and every contact is kept.
#[derive(Clone, Copy, Debug)]
pub struct Reached<'a, T: Real = f32> {
    engine: &'a Engine,
    query: &'a Query,
    precision: PhantomData<T>,
}

impl<T: Real> Reached<'_, T> {
    /// Writes the joints that are solved. A pose that is too short is left alone.
    pub fn write(&self, pose: &mut (impl LocalPose<T> + ?Sized)) {
        self.engine.write(Some(&self.query.answer), pose, 1.0);
    }

    /// In model space.
    pub fn centre_of_mass(&self) -> Point3<T> {
        narrow(self.query.centre_of_mass)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Query {
    aside: State,
    answer: State,
    centre_of_mass: super::Vector,
}

impl Query {
    pub fn new(engine: &Engine) -> Self {
        Self {
            aside: engine.new_state(),
            answer: engine.new_state(),
            centre_of_mass: Default::default(),
        }
    }

    pub fn ask<'a, T: Real>(
        &'a mut self,
        engine: &'a mut Engine,
        tip: usize,
        goal: BodyGoal,
    ) -> Result<Reached<'a, T>, Miss<T>> {
        let mut report = Report::invalid(Flaw::NoGoal, usize::MAX);
        if !engine.is_warm {
            report = Report::invalid(Flaw::NoPose, usize::MAX);
        } else if let Some(&own) = engine.wishes.goals.get(tip) {
            engine.put_aside(&mut self.aside);
            engine.try_goal(tip, BodyGoal { is_contact: false, slack: 0.0, ..goal });
            let is_held = |other: &usize| *other != tip && engine.wishes.goals[*other].holds();
            let mut reports = [tip]
                .into_iter()
                .chain((0..engine.wishes.goals.len()).filter(is_held))
                .map(|it| engine.report(it));
            report = reports.find(|it| !it.reached()).unwrap_or_else(|| engine.report(tip));
            engine.put_aside(&mut self.answer);
            self.centre_of_mass = engine.centre_of_mass();
            engine.wishes.goals[tip] = own;
            engine.take_back(&self.aside);
        }
        report.miss().map_or(Ok(Reached { engine, query: self, precision: PhantomData }), Err)
    }
}
