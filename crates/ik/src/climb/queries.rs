//! What a game can ask of a climber's limbs: whether one can get somewhere, to go there, and why it went where it did.

use nalgebra::Point3;

use super::{
    Climber, Crag, Move, Refusal, Z, moves::Step, progress::Phase, route::Context, site::Site,
};
use crate::{
    Miss, Real,
    debug::{BodyStep, Candidate},
    whole_body::{BodyGoal, ReachScratch, Reached, widen},
};

impl<T: Real> Climber<T> {
    /// Begins a move of the game's own choice, if the body can make it. Unlike the climber's own, it may cross the limbs. An
    /// edge is taken at the point that is nearest to where the limb is at ease.
    ///
    /// # Errors
    /// Why not. Nothing has changed then.
    pub fn make_move<'a>(
        &mut self,
        crag: impl Into<Crag<'a>>,
        step: Move,
    ) -> Result<(), Refusal<T>> {
        let step = self.vet(crag.into(), step)?;
        self.stamp.mark_replaced();
        self.planner.forget();
        self.body.moves.begin(step);
        self.rest = None;
        Ok(())
    }

    /// Whether [`make_move`](Self::make_move) would. It tries the whole way there, and so is stricter than
    /// [`can_reach`](Self::can_reach) and several times slower.
    ///
    /// # Errors
    /// Why not.
    pub fn can_move<'a>(
        &mut self,
        crag: impl Into<Crag<'a>>,
        step: Move,
    ) -> Result<(), Refusal<T>> {
        self.vet(crag.into(), step).map(drop)
    }

    fn vet(&mut self, crag: Crag, Move { limb, hold: index }: Move) -> Result<Step, Refusal<T>> {
        if self.progress.phase != Phase::Climbing || !self.body.solver.is_warm || !crag.is_usable()
        {
            return Err(Refusal::Off);
        } else if !self.body.moves.is_idle() {
            return Err(Refusal::Busy);
        }
        let site = &mut Site::new(crag, self.carriage.space, self.body.solver.unit());
        let (own, hold) =
            self.physique.limbs.get(limb).zip(site.hold(index)).ok_or(Refusal::Unsuitable)?;
        if !hold.takes[usize::from(own.is_hand)] {
            return Err(Refusal::Unsuitable);
        } else if !hold.is_edge() && self.holds().any(|it| it == Some(index)) {
            return Err(Refusal::Taken);
        }
        let posture = self.body.posture();
        let ease = site.point_out(posture.root + posture.frame.rotate(own.ease) * site.unit);
        let to = site
            .grip(index, hold.share_nearest(ease), posture.frame.rotate(-Z))
            .ok_or(Refusal::Unsuitable)?;
        self.stamp.mark_changed();
        if let Some(miss) = self.planner.miss(&self.body, limb, BodyGoal::reach::<f64>(to.position))
        {
            return Err(Refusal::OutOfReach(miss));
        }
        let context = &mut Context::new(&self.physique, site, self.pace, self.heading);
        let step = context.step(self.body.moves.planned(), self.body.moves.last(), limb, to);
        let miss = self.planner.vet(&self.body, context, step);
        miss.map_or(Ok(step), |it| Err(Refusal::OutOfReach(it.cast())))
    }

    /// Whether a limb could get to a point of model space from the last frame's pose, while the others keep their holds.
    /// The search runs in `scratch`, and leaves the climber as it is. It asks nothing of a crag's rock, so that limb may
    /// pass through it.
    ///
    /// # Errors
    /// Why not.
    pub fn can_reach<'a>(
        &self,
        limb: usize,
        point: impl Into<Point3<T>>,
        scratch: &'a mut ReachScratch,
    ) -> Result<Reached<'a, T>, Miss<T>> {
        let (shown, is_carried) = (self.carriage.shown, self.progress.is_carried);
        let goal = BodyGoal::reach::<f64>(shown.apply(widen(point.into())));
        scratch.ask_then(&self.body.solver, limb, goal, |solver| {
            if is_carried {
                solver.move_root(shown.rotation.inverse(), shown.undo(solver.position(0)));
            }
        })
    }

    /// Whether it keeps its [`candidates`](Self::candidates) and its [`steps`](Self::steps). That is off by default,
    /// since it allocates.
    pub fn set_explains(&mut self, explains: bool) {
        self.planner.journal.0 = explains.then(Default::default);
        self.body.solver.trace = explains.then(Default::default);
    }

    /// The moves that its latest search has weighed. That runs a few moves ahead of the body, unless it is stuck.
    pub fn candidates(&self) -> &[Candidate] {
        self.planner.journal.0.as_deref().unwrap_or_default()
    }

    /// The steps by which the last update posed its body, with their joints in the crag's space.
    pub fn steps(&self) -> impl Iterator<Item = BodyStep> {
        self.body.solver.trace.iter().flatten().cloned().map(|mut step| {
            step.joints
                .iter_mut()
                .for_each(|(_, at)| *at = self.carriage.space.point_to_world(*at));
            step
        })
    }
}
