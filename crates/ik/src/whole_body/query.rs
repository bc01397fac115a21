//! "Can I reach this?", answered without disturbing the body.

use core::marker::PhantomData;

use nalgebra::Point3;

use super::{
    BodyGoal,
    engine::{Engine, Mode, State},
    narrow,
    rank::Rank,
};
use crate::{LocalPose, Miss, Real, Report, solver::miss::Flaw};

/// In limbs: a goal that scouting gets this near to is worth a closer look.
const NEAR: f64 = 0.02;
const MOST_STEPS: u32 = 24;
/// So many steps in a row that gain under 5% end a search.
const MOST_IDLE: u32 = 4;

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
    #[doc(alias = "center_of_mass")]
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
            // A wish that was set since the last frame would otherwise pass for an old one in the next.
            if engine.aims.follow(&engine.wishes, &engine.chain, &engine.figure.tips) {
                engine.wake();
            }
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

impl Engine {
    /// Solves for another goal of one tip, with no regard for time or posture. It leaves the body
    /// there, so [put it aside](Self::put_aside) first.
    fn try_goal(&mut self, tip: usize, goal: BodyGoal) {
        self.wishes.goals[tip] = goal;
        self.aim();
        // Only contacts have to hold meanwhile.
        for (other, goal) in self.aims.goals.iter_mut().enumerate() {
            if other != tip && !goal.holds() {
                (*goal, self.tasks[other]) = Default::default();
            }
        }
        if self.beyond_span(tip).is_some() {
            return;
        }
        // Only the end counts, so on the way a limb may brush the wall and pass through the body.
        self.mode = Mode::Scouting;
        self.survey();
        let is_near = self.pursue(tip, NEAR / self.tolerances[0]);
        self.mode = Mode::Asking;
        self.survey();
        if is_near {
            self.pursue(tip, 0.9);
        }
        self.mode = Mode::Posing;
    }

    /// Steps until every error is within so many tolerances, and says so, or until a tip gets no nearer.
    fn pursue(&mut self, tip: usize, enough: f64) -> bool {
        let gap = |engine: &Self| {
            engine.tasks[tip].iter().flatten().map(|it| it.lack.length()).sum::<f64>()
        };
        let (mut least, mut idle) = (f64::MAX, 0);
        for _ in 0..MOST_STEPS {
            if self.worst(Rank::Reach) <= enough || idle == MOST_IDLE {
                break;
            }
            self.step(Rank::Reach, 0.0, 1.0);
            // While the contacts are astray, the gap says little.
            let left = gap(self) + self.worst(Rank::Grip) * self.tolerances[0];
            (least, idle) = (left.min(least), if left < 0.95 * least { 0 } else { idle + 1 });
        }
        self.worst(Rank::Reach) <= enough
    }
}
