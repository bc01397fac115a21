//! Getting on the rock, over its lip, and off at its foot. Each is a short script: steps that have their own postures, and
//! are not tried beforehand.

mod mounting;
mod top_out;

pub(super) use self::{
    mounting::{get_on, let_go},
    top_out::top_out,
};
use super::{
    Y, Z,
    carriage::Shift,
    grip::{Grip, On},
    mover::Mover,
    moves::Step,
    posture::Posture,
    route::Context,
    upright,
};
use crate::{
    math::Lane,
    whole_body::{Rotation, Vector, surface::Plane},
};

/// A foot stands on ground that is within this many limbs of where the animation has its floor.
const ON_GROUND: f64 = 0.25;
/// A usual step of a script takes at least so many seconds, and that is its time for a climber with a speed.
const STEP_SECONDS: f64 = 0.48;
/// It also takes so many seconds for each limb that the trunk moves, and for each radian that it turns.
const SWINGING: f64 = 0.8;

/// Builds a script on the end of a body's moves.
struct Script<'a, 'b, 'c> {
    body: &'a mut Mover,
    context: &'a mut Context<'b, 'c>,
}

impl Script<'_, '_, '_> {
    /// Adds a step that takes a `share` of the usual time. With no `posture`, it has that of its grips.
    fn add(&mut self, limb: usize, to: Grip, posture: Option<Posture>, share: f64) -> &mut Step {
        let (moves, context) = (&mut self.body.moves, &mut *self.context);
        let mut step = context.step(moves.planned(), moves.last(), limb, to);
        let after =
            moves.planned().enumerate().map(|(other, it)| if other == limb { to } else { it });
        let on_grips = || Posture::on(context.physique, context.site, after, (step.frame, 0.0));
        step.posture = posture.or_else(on_grips).or(moves.last().posture);
        let usual =
            context.pace.speed.map_or(context.pace.seconds * 0.8, |_| 0.0).max(STEP_SECONDS);
        let from = moves.last().posture.unwrap_or(self.body.bearing.postures[0]);
        let way = step.posture.map_or(0.0, |it| {
            let turn = (it.frame * from.frame.inverse()).rotation_vector().length();
            turn + (it.root - from.root).length() / context.site.unit
        });
        // A foot that comes from far, as from under an eave, takes as long as it would on a route.
        let own = if context.physique.limbs[limb].is_hand { 0.0 } else { step.seconds };
        (step.shift, step.seconds) = (0.0, (share * usual).max(SWINGING * way).max(own));
        _ = moves.waiting.try_push(step);
        moves.waiting.last_mut().unwrap_or(&mut moves.latest)
    }

    /// Lets go with the hands, and stands in the animated pose, whose model space is moved by a `shift`.
    fn stand(&mut self, shift: Shift, share: f64) {
        let (physique, root) = (self.context.physique, self.body.solver.input_position(0));
        let posture =
            Posture::rigid(shift.apply(root), shift.rotation * physique.turn.inverse(), 1.0);
        for (nth, (limb, _)) in
            physique.limbs.iter().enumerate().filter(|it| it.1.is_hand).enumerate()
        {
            let free = Grip { normal: posture.frame.rotate(-Z), ..Grip::default() };
            let step = self.add(limb, free, Some(posture), share);
            (step.joins, step.arc) = (nth > 0, Vector::zero());
        }
    }

    /// The shift that stands the animated pose on a point, facing as an upright `frame` does.
    fn standing_on(&self, point: Vector, frame: Rotation) -> Shift {
        let physique = self.context.physique;
        let (up, root) = (physique.turn.unrotate(Y), self.body.solver.input_position(0));
        Shift::taking(frame * physique.turn, root + up * (physique.floor - root.dot(up)), point)
    }

    /// Where a foot goes when the animated pose is moved by a `shift`, on the ground that is there.
    fn foothold(&mut self, limb: usize, shift: Shift) -> Grip {
        let (physique, site) = (self.context.physique, &mut *self.context.site);
        let tip = self.body.solver.input_position(self.body.solver.ragdoll.tips[limb]);
        let height = (tip.dot(physique.turn.unrotate(Y)) - physique.floor).at_least(0.0);
        let (sole, range) =
            (shift.apply(tip) - site.up * height, site.up * (ON_GROUND * site.unit));
        let ground =
            site.probe(sole + range * 2.0, range * -3.0).filter(|it| site.is_level(it.normal));
        let Plane { point, normal } = ground.unwrap_or(Plane { point: sole, normal: site.up });
        Grip { on: On::Floor, position: point + site.up * height, normal, ..Grip::default() }
    }

    /// The two hands or the two feet, the lower one first.
    fn pair(&self, is_hand: bool) -> Option<[usize; 2]> {
        let limbs = &self.context.physique.limbs;
        let mut own = (0..limbs.len()).filter(|&it| limbs[it].is_hand == is_hand);
        let mut pair = [own.next()?, own.next()?];
        let height = |limb: &usize| {
            self.body
                .moves
                .planned()
                .nth(*limb)
                .map_or(0.0, |it| it.position.dot(self.context.site.up))
        };
        pair.sort_unstable_by(|a, b| height(a).total_cmp(&height(b)));
        own.next().is_none().then_some(pair)
    }
}

/// Adds the steps from a body's planned stance down to the ground, if that is in reach of its feet. It gives where the body
/// will stand.
pub(super) fn step_down(body: &mut Mover, context: &mut Context) -> Option<Shift> {
    let (physique, frame) = (context.physique, body.moves.last().frame);
    let root = Posture::on(physique, context.site, body.moves.planned(), (frame, 1.0))?.root;
    let mut script = Script { body, context };
    let (feet, site) = (script.pair(false)?, &mut *script.context.site);
    let (frame, leg) = (upright(frame, site.up), physique.limbs[feet[0]].reach * site.unit);
    let from = root - frame.rotate(Z) * (0.12 * leg);
    let floor = site.probe(from, site.up * (-1.2 * leg)).filter(|it| site.is_level(it.normal))?;
    site.probe(floor.point + site.up * (0.05 * leg), site.up * (physique.head.y * site.unit + leg))
        .is_none()
        .then_some(())?;
    let shift = script.standing_on(floor.point, frame);
    for foot in feet {
        let to = script.foothold(foot, shift);
        script.add(foot, to, None, 1.0);
    }
    script.stand(shift, 1.3);
    Some(shift)
}
