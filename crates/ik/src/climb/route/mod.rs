//! Chooses the next moves, a little in each frame and ahead of the body.
//!
//! 1. Gather the places that the limbs might take (`spots`).
//! 2. Search for the nearest better stance (`search`), which is judged from its grips alone (`judge`).
//! 3. Try the way there on a copy of the body, in coarse steps (`trial`). Rule out what it cannot do, and search again.

mod first;
mod journal;
mod judge;
mod search;
mod spots;
mod trial;

use alloc::vec::Vec;

use arrayvec::ArrayVec;

use self::{
    journal::Journal,
    judge::Judge,
    search::{MOST_MOVES, Outcome, Search},
    spots::{Spot, Spots, Use},
    trial::{Attempt, Trial},
};
use super::{
    grip::{Grip, On},
    heading::{Aim, Heading},
    mover::Mover,
    moves::{Moves, Pace, Step},
    physique::Physique,
    posture::frame_for,
    site::Site,
};
use crate::{
    Miss, Real,
    debug::Verdict,
    whole_body::{BodyGoal, Vector},
};

/// It plans no farther while so many moves are waiting.
const LOOKAHEAD: usize = 3;
/// A search gives up on its effort once the body has failed so many of its routes.
const MOST_FAILURES: usize = 10;

/// How hard a search tries. Each is made only when the one before has found nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Effort {
    #[default]
    Easy,
    /// The limbs may stretch and cramp.
    Hard,
    /// The body may scrape past the rock, and a biped's feet may leave their holds, to press on it or to hang.
    Utmost,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Task {
    #[default]
    Ready,
    Searching,
    /// It is trying the route's move with this index.
    Trying(usize),
    /// It has found no way on.
    Stuck,
}

#[derive(Clone, Debug)]
pub(crate) struct Planner {
    pub plan: Plan,
    pub trial: Mover,
    pub journal: Journal,
    first: Vec<Option<u8>>,
}

/// All that a planner remembers, but for its copy of the body.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Plan {
    pub task: Task,
    effort: Effort,
    failures: usize,
    pub(super) judge: Judge,
    spots: Spots,
    search: Search,
    route: ArrayVec<Step, MOST_MOVES>,
    trial: Trial,
}

/// The climber, as the planner needs it.
pub(super) struct Context<'a, 'b> {
    pub physique: &'a Physique,
    pub site: &'a mut Site<'b>,
    pub pace: Pace,
    pub aim: Aim,
}

impl<'a, 'b> Context<'a, 'b> {
    /// The `pace` is in the crag's units.
    pub fn new(
        physique: &'a Physique,
        site: &'a mut Site<'b>,
        pace: Pace,
        heading: Heading,
    ) -> Self {
        Self { physique, pace: pace.in_model(site), site, aim: heading.0 }
    }

    /// A step of one limb among some `grips`, after the `last`.
    pub fn step(
        &mut self,
        grips: impl Iterator<Item = Grip> + Clone,
        last: &Step,
        limb: usize,
        to: Grip,
    ) -> Step {
        let from = grips.clone().nth(limb).unwrap_or(to);
        let after = grips.enumerate().map(|(other, grip)| if other == limb { to } else { grip });
        let frame = frame_for(self.physique, self.site, after, last.frame);
        Step::new((self.physique, self.site, self.pace), limb, [from, to], frame)
    }

    /// Adds a step to those that wait. With a speed, it takes the place of one by the same limb that would have come just
    /// before it, since one long move is quicker than two short ones.
    fn add(&mut self, moves: &mut Moves, mut step: Step) {
        let is_apart = |it: &Step| {
            it.limb == step.limb || !self.physique.may_move_together(it.limb, step.limb)
        };
        let before = moves
            .waiting
            .iter()
            .rposition(is_apart)
            .filter(|&it| moves.waiting[it].limb == step.limb);
        let is_plain = |it: &Step| it.to.is_held() && it.detour == Vector::zero();
        if let Some(index) = before.filter(|&it| {
            self.pace.speed.is_some() && is_plain(&moves.waiting[it]) && is_plain(&step)
        }) {
            let dropped = moves.waiting.remove(index);
            step = Step {
                gain: step.gain + dropped.gain,
                ..self.step(moves.planned(), moves.last(), step.limb, step.to)
            };
        }
        _ = moves.waiting.try_push(step);
    }
}

impl Plan {
    /// Whether its indices suit a body of so many limbs, as those of a recording may not.
    #[cfg(feature = "record")]
    pub fn fits(&self, limbs: usize) -> bool {
        let has_move = !matches!(self.task, Task::Trying(index) if index >= self.route.len());
        let has_spots =
            self.task == Task::Ready || self.task == Task::Stuck || self.spots.len() >= limbs;
        let has_limbs =
            self.route.iter().all(|it| it.limb < limbs) && self.judge.leads.len() == limbs;
        has_move && has_spots && has_limbs && self.search.fits(limbs, self.spots.len())
    }
}

impl Planner {
    pub fn new(mover: &Mover) -> Self {
        let limbs = mover.moves.limbs.len();
        let (task, effort, failures, spots, route, trial) = Default::default();
        let (judge, search) = (Judge::new(limbs), Search::new(limbs));
        Self {
            plan: Plan { task, effort, failures, judge, spots, search, route, trial },
            trial: mover.clone(),
            journal: Journal::default(),
            first: first::scratch(limbs),
        }
    }

    /// Drops what it was working on, since the body is not where that began.
    pub fn restart(&mut self) {
        let plan = &mut self.plan;
        (plan.task, plan.effort, plan.trial.is_in_step) = (Task::Ready, Effort::Easy, false);
        plan.search.clear();
    }

    /// Also forgets where it has been and what has failed, as for a new heading.
    pub fn forget(&mut self) {
        self.restart();
        self.plan.judge.forget();
        self.plan.search.forget();
    }

    /// The body has failed a move that it passed in its trial.
    pub(super) fn rule_out(&mut self, limb: usize, grip: &Grip, unit: f64) {
        self.restart();
        self.plan.search.rule_out(limb, spots::key(grip, unit));
    }

    pub fn wants_more(&self, mover: &Mover) -> bool {
        self.plan.task == Task::Ready && mover.moves.waiting.len() <= LOOKAHEAD
    }

    /// The direction along the rock that the body is to go in from its planned stance, or zero.
    pub(super) fn way(&mut self, mover: &Mover, context: &mut Context) -> Vector {
        self.plan.judge.aim(context, &mover.moves);
        self.plan.judge.way
    }

    pub(super) fn has_arrived(&self, mover: &Mover, context: &Context) -> bool {
        self.plan.judge.has_arrived(context.physique, mover.moves.planned())
    }

    /// Does one frame's share of the work. A route that passes its trial joins the `mover`'s moves.
    pub(super) fn work(&mut self, mover: &mut Mover, context: &mut Context) {
        match self.plan.task {
            Task::Ready if self.wants_more(mover) => self.begin_search(mover, context),
            Task::Ready | Task::Stuck => {}
            Task::Searching => self.search(mover, context),
            Task::Trying(index) => self.try_move(mover, context, index),
        }
    }

    fn begin_search(&mut self, mover: &Mover, context: &mut Context) {
        let (way, plan) = (self.way(mover, context), &mut self.plan);
        let is_loose = mover.moves.planned().any(|it| matches!(it.on, On::Nothing | On::Floor));
        if context.aim == Aim::Stay && !is_loose {
            return plan.task = Task::Stuck;
        }
        let is_off_holds = mover.moves.planned().any(|it| it.hold().is_none());
        let bare = match context.site.is_bare() {
            true => Use::All,
            false
                if context.physique.is_upright
                    && (plan.effort == Effort::Utmost || is_off_holds) =>
            {
                Use::Feet
            }
            false => Use::None,
        };
        plan.spots.gather(
            context,
            mover.moves.planned(),
            plan.judge.place(),
            (bare, way, plan.effort > Effort::Easy),
        );
        plan.judge.set_terms(context.physique, &plan.spots, plan.effort);
        plan.search.lift_bans();
        self.journal.clear();
        plan.failures = 0;
        self.search_again(mover, context);
    }

    fn search_again(&mut self, mover: &Mover, context: &Context) {
        let plan = &mut self.plan;
        let last = context.pace.speed.map(|_| mover.moves.last().limb);
        plan.search.begin(context.physique, &plan.judge, &plan.spots, last);
        plan.task = Task::Searching;
    }

    fn search(&mut self, mover: &Mover, context: &mut Context) {
        let plan = &mut self.plan;
        let note =
            |limb, spot: &Spot, verdict| self.journal.note(context.site, limb, &spot.grip, verdict);
        match plan.search.advance(context.physique, &plan.judge, &plan.spots, note) {
            Outcome::Unfinished => {}
            Outcome::NotFound => self.try_harder(),
            Outcome::Found => {
                plan.route.clear();
                for (limb, spot) in plan.search.route() {
                    let grips = mover.moves.planned().enumerate().map(|(other, grip)| {
                        plan.route.iter().rfind(|it| it.limb == other).map_or(grip, |it| it.to)
                    });
                    let last = plan.route.last().unwrap_or(mover.moves.last());
                    let step = context.step(grips, last, limb, plan.spots[spot].grip);
                    plan.route.push(step);
                }
                plan.task = Task::Trying(0);
                plan.trial.begin(&mut self.trial, mover, plan.route[0]);
            }
        }
    }

    fn try_harder(&mut self) {
        let is_done = self.plan.judge.is_held_up;
        let plan = &mut self.plan;
        (plan.task, plan.effort) = match plan.effort {
            Effort::Easy if !is_done => (Task::Ready, Effort::Hard),
            Effort::Hard => (Task::Ready, Effort::Utmost),
            _ => (Task::Stuck, Effort::Easy),
        };
        plan.search.clear();
    }

    fn try_move(&mut self, mover: &mut Mover, context: &mut Context, index: usize) {
        let plan = &mut self.plan;
        self.trial.solver.read_as(&mover.solver);
        match plan.trial.advance(&mut self.trial, context, plan.effort) {
            Attempt::Unfinished => {}
            Attempt::Passed if index + 1 < plan.route.len() => {
                plan.task = Task::Trying(index + 1);
                plan.trial.go_on(&mut self.trial, plan.route[index + 1]);
            }
            Attempt::Passed => {
                plan.judge.advance(plan.search.remaining());
                plan.search.visit();
                for step in &plan.route {
                    self.journal.note(context.site, step.limb, &step.to, Verdict::Chosen);
                }
                let gain = plan.judge.way
                    * (plan.search.gain().max(0.0) * context.site.unit / plan.route.len() as f64);
                plan.route
                    .drain(..)
                    .for_each(|step| context.add(&mut mover.moves, Step { gain, ..step }));
                (plan.task, plan.effort) = (Task::Ready, Effort::Easy);
                plan.search.clear();
            }
            Attempt::Failed(miss) => {
                let Step { limb, to, .. } = &plan.route[index];
                self.journal.note(context.site, *limb, to, Verdict::Failed(miss));
                plan.search.ban(index, &plan.spots);
                plan.failures += 1;
                match plan.failures < MOST_FAILURES {
                    true => self.search_again(mover, context),
                    false => self.try_harder(),
                }
            }
        }
    }

    /// Why a limb cannot reach a goal, if it cannot.
    pub(super) fn miss<T: Real>(
        &mut self,
        mover: &Mover,
        limb: usize,
        goal: BodyGoal,
    ) -> Option<Miss<T>> {
        self.interrupt();
        self.trial.solver.copy_from(&mover.solver);
        self.trial.solver.try_reach(limb, goal).miss()
    }

    /// Frees the copy of the body for something else.
    fn interrupt(&mut self) {
        if let Task::Trying(_) = self.plan.task {
            self.restart();
        }
        self.plan.trial.is_in_step = false;
    }

    /// Tries one step at once. It gives the miss, if the body cannot make it.
    pub(super) fn vet(
        &mut self,
        mover: &Mover,
        context: &mut Context,
        step: Step,
    ) -> Option<Miss<f64>> {
        self.interrupt();
        let mut trial = Trial::default();
        trial.begin(&mut self.trial, mover, step);
        loop {
            match trial.advance(&mut self.trial, context, Effort::Hard) {
                Attempt::Unfinished => {}
                Attempt::Passed => return None,
                Attempt::Failed(miss) => return miss,
            }
        }
    }
}
