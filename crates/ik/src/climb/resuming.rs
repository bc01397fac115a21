//! Puts a climber where a recording has it, when the recording's state is of no use.

use super::{
    Climber, Crag, Z, facing, grip::Grip, posture::frame_for, progress::Phase, route::Context,
    site::Site,
};
use crate::{Placement, Real};

impl<T: Real> Climber<T> {
    /// Takes the hold that each limb has, unless there are none, and the move that is under way as a limb, a hold and the
    /// share that is done. On a crag, the character is at a `placement`.
    pub(crate) fn resume(
        &mut self,
        crag: Crag,
        placement: Placement,
        holds: &[Option<usize>],
        step: Option<(usize, usize, f64)>,
    ) {
        let is_new = !self.is_on();
        if is_new {
            self.progress.phase = Phase::Off;
            self.set_placement(placement);
        }
        if !crag.is_usable() {
            return;
        }
        let site = &mut Site::new(crag, self.carriage.space, self.body.solver.unit());
        let (moves, out) = (&mut self.body.moves, self.physique.turn.unrotate(-Z));
        let flying = moves.flights().find_map(|it| Some((it.step.limb, it.step.to.hold()?)));
        let has_changed = is_new || flying != step.map(|it| (it.0, it.1));
        for (limb, state) in moves.limbs.iter_mut().enumerate() {
            if has_changed {
                (state.grip, state.flight) = (state.goal(), None);
            }
            if let Some(&hold) = holds.get(limb).filter(|&&it| it != state.grip.hold()) {
                state.grip = hold
                    .and_then(|it| site.grip(it, 0.5, out))
                    .unwrap_or(Grip { normal: out, ..Grip::default() });
            }
        }
        moves.waiting.clear();
        if is_new {
            let outward = moves.planned().fold(out * 0.01, |sum, it| sum + it.normal);
            let frame = frame_for(&self.physique, site, moves.planned(), facing(-outward, site.up));
            moves.restart(frame);
            self.begin(site, 1.0);
            let pace = self.pace.in_model(site);
            self.body.follow_posture(&self.physique, site, pace, f64::INFINITY);
        }
        self.planner.forget();
        let Some((limb, hold, done)) = step.filter(|it| it.0 < self.joints.len()) else { return };
        let moves = &mut self.body.moves;
        if let Some(to) = site.grip(hold, 0.5, out).filter(|_| has_changed) {
            let context = &mut Context::new(&self.physique, site, self.pace, self.heading);
            moves.begin(context.step(moves.planned(), moves.last(), limb, to));
        }
        // The recorded move may have had another duration, so its progress is taken in every frame.
        moves.limbs[limb].flight.iter_mut().for_each(|it| it.elapsed = done * it.step.duration());
    }
}
