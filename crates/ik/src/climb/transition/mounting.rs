//! Getting on the rock from the animated pose, and dropping off it into that pose.

use super::{ON_GROUND, Script};
use crate::{
    climb::{
        Z,
        carriage::Shift,
        grip::{Grip, On},
        mover::{LAG, Mover},
        moves::{LimbState, Step},
        physique::{Limb, Physique},
        posture::{Posture, frame_for},
        route::{Context, Planner},
    },
    math::Lane,
    whole_body::Vector,
};

/// A body jumps for grips that are farther than so many limbs, and cannot get to those beyond the second.
const LEAP: f64 = 0.45;
const LONGEST_LEAP: f64 = 1.3;
/// One that rises or falls at over so many limbs a second is in the air.
const AIRBORNE: f64 = 0.5;
/// It takes the grips that are near where it will be in so many seconds.
const FORESIGHT: f64 = 0.15;
/// The seconds in which a limb goes one limb's length to its first grip: from standing, and in a jump.
const REACHING: f64 = 0.9;
const CATCHING: f64 = 0.68;
/// A body that lets go pushes itself so many limbs off the rock, and comes to its animated pose in so many seconds.
const PUSH_OFF: f64 = 0.12;
const LETTING_GO: f64 = 0.6;

/// Sets a body off toward the grips that are nearest to its input pose. `take_posture` puts the solver's posture where the
/// body is seen, and gives how far that is standing. Where there are no grips in reach, nothing is changed.
pub(in crate::climb) fn get_on(
    (body, planner): (&mut Mover, &mut Planner),
    context: &mut Context,
    velocity: Vector,
    take_posture: impl FnOnce(&mut Mover) -> f64,
) -> Option<()> {
    let (physique, unit, upright) =
        (context.physique, context.site.unit, context.physique.turn.inverse());
    let root = body.solver.input_position(0);
    let place = (root + velocity * FORESIGHT, upright);
    let mut distance_to = |wanted: fn(&Limb) -> bool, context: &mut Context| {
        let (grips, frame) = planner.first_stance(context, place, wanted)?;
        let frame = frame_for(physique, context.site, grips.clone(), frame);
        let distance = (Posture::on(physique, context.site, grips, (frame, 0.0))?.root - place.0)
            .length()
            / unit;
        (distance < LONGEST_LEAP).then_some((distance, wanted))
    };
    // From standing the hands go first, and the planner then finds places for the feet. A jump catches with all that it can.
    let by_hands = distance_to(|it| it.is_hand, context).filter(|_| physique.is_upright);
    let is_still = velocity.dot(context.site.up).abs() < AIRBORNE * unit
        && by_hands.is_some_and(|it| it.0 < LEAP);
    let (_, wanted) =
        if is_still { by_hands? } else { distance_to(|_| true, context).or(by_hands)? };
    let (first, frame) = planner.first_stance(context, place, wanted)?;
    let frame = frame_for(physique, context.site, first.clone(), frame);

    let standing = take_posture(body);
    body.moves.reset(
        physique.limbs.iter().map(|_| Grip { normal: frame.rotate(-Z), ..Grip::default() }),
        frame,
    );
    body.bearing.postures = [Posture::rigid(root, upright, standing); 2];
    let (site, mut seconds) = (&mut *context.site, CATCHING);
    for (index, limb) in physique.limbs.iter().enumerate() {
        body.drop_limb(physique, site, index);
        let tip = body.tip(index);
        let floor = site.probe(tip + site.up * (0.1 * unit), site.up * (-(0.1 + ON_GROUND) * unit));
        // A wall has no floor to probe, so the animation's is trusted.
        if !limb.is_hand && is_still && (floor.is_some() || site.wall().is_some()) {
            let position =
                tip + site.up * floor.map_or(0.0, |it| (it.point - tip).dot(site.up).at_least(0.0));
            body.moves.limbs[index].grip =
                Grip { on: On::Floor, position, normal: site.up, ..Grip::default() };
            seconds = REACHING;
        }
    }
    let ways = first.clone().zip(body.moves.planned()).filter(|it| it.0.is_held());
    let farthest =
        ways.map(|(to, from)| (to.position - from.position).length()).fold(0.0, f64::max);
    let (seconds, mut script) =
        (seconds * (farthest / unit).at_least(0.6).square_root(), Script { body, context });
    for (nth, (limb, grip)) in first.enumerate().filter(|it| it.1.is_held()).enumerate() {
        let step = script.add(limb, grip, None, 1.0);
        (step.posture, step.seconds, step.joins, step.frame) = (None, seconds, nth > 0, frame);
    }
    // The smoothing of the posture sets off at the body's own velocity.
    body.bearing.postures[0].root += velocity * (LAG[0] * seconds);
    Some(())
}

/// Takes every limb off the rock at once, toward the animated pose, where the body now is.
pub(in crate::climb) fn let_go(body: &mut Mover, physique: &Physique, shown: Shift) {
    let Posture { root, frame, .. } = *body.posture();
    let away = frame.rotate(-Z) * (PUSH_OFF * body.solver.unit());
    let posture = Some(Posture::rigid(root + away, shown.rotation * physique.turn.inverse(), 1.0));
    body.moves.waiting.clear();
    for limb in 0..physique.limbs.len() {
        let (position, state) = (body.tip(limb), &mut body.moves.limbs[limb]);
        let to = Grip { normal: state.grip.normal, ..Grip::default() };
        // A limb that was on its way sets off from where it has got to.
        *state = LimbState {
            grip: Grip { on: On::Rock, position, ..state.grip },
            ..LimbState::default()
        };
        body.moves.begin(Step {
            limb,
            to,
            arc: away,
            seconds: LETTING_GO,
            frame,
            posture,
            ..Step::default()
        });
    }
}
