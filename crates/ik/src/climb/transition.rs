//! Getting on the rock, over its lip, and off at its foot. Each is a short sequence of steps that have their own postures.
//! Lengths are in legs or arms, as each constant says.

use super::{
    X, Y, Z,
    carriage::Shift,
    grip::{Grip, On, RELIEF},
    mover::Mover,
    moves::{LimbState, Step},
    physique::{Limb, Physique},
    posture::{Posture, frame_for},
    route::Context,
    upright,
};
use crate::{
    math::Lane,
    whole_body::{Rotation, Vector, surface::Plane},
};

/// A foot stands on ground that is within this many limbs of where the animation has its floor.
const ON_GROUND: f64 = 0.25;
/// A body that has farther than so many limbs to go to its first grips jumps for them. Beyond the second, they are out of reach.
const LEAP: [f64; 2] = [0.45, 1.3];
/// The seconds in which the hands take their first grips: from standing, and in a jump. That is for a way of one limb.
const GRABBING: [f64; 2] = [0.9, 0.68];
/// A top is in reach if it is at most so many arms above the higher hand, or below it.
const LIP: [f64; 2] = [0.4, 0.7];
/// How many legs in from the lip the palms go, and the body stands.
const ONTO: [f64; 2] = [0.06, 0.42];
/// The seconds of each step of getting off, at the usual pace.
const STEP_SECONDS: f64 = 0.55;

/// A body that lets go pushes itself so many limbs off the rock, and comes to its animated pose in so many seconds.
const PUSH_OFF: f64 = 0.12;
const LETTING_GO: f64 = 0.6;

/// Builds a sequence on the end of a body's moves.
struct Sequence<'a, 'b, 'c> {
    body: &'a mut Mover,
    context: &'a mut Context<'b, 'c>,
}

impl Sequence<'_, '_, '_> {
    /// Adds a step that takes a `share` of the usual time. With no `posture`, it has that of its grips.
    fn add(&mut self, limb: usize, to: Grip, posture: Option<Posture>, share: f64) -> &mut Step {
        let (moves, context) = (&mut self.body.moves, &mut *self.context);
        let mut step = context.step(moves.planned(), moves.last(), limb, to);
        let after =
            moves.planned().enumerate().map(|(other, it)| if other == limb { to } else { it });
        let on_grips = || Posture::on(context.physique, context.site, after, (step.frame, 0.0));
        step.posture = posture.or_else(on_grips).or(moves.last().posture);
        let usual = STEP_SECONDS
            * if context.pace.speed.is_some() {
                1.0
            } else {
                (context.pace.seconds / 0.7).at_least(1.0)
            };
        (step.shift, step.seconds) = (0.0, share * usual);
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

/// Sets a body off from its animated pose to the `first` grips. It gives nothing if those are too far.
pub(super) fn get_on(
    body: &mut Mover,
    context: &mut Context,
    (first, frame): (impl Iterator<Item = Grip> + Clone, Rotation),
    velocity: Vector,
) -> Option<()> {
    let (physique, unit) = (context.physique, context.site.unit);
    let frame = frame_for(physique, context.site, first.clone(), frame);
    let standing = Posture::rigid(body.solver.input_position(0), physique.turn.inverse(), 1.0);
    let distance = (Posture::on(physique, context.site, first.clone(), (frame, 0.0))?.root
        - standing.root)
        .length();
    (distance < LEAP[1] * unit).then_some(())?;

    body.moves.reset(physique.limbs.iter().map(|_| Grip::default()), frame);
    body.bearing.postures = [standing; 2];
    let mut sequence = Sequence { body, context };
    let mut is_leaping = true;
    for (index, limb) in physique.limbs.iter().enumerate() {
        let position =
            sequence.body.solver.input_position(sequence.body.solver.ragdoll.tips[index]);
        let site = &mut *sequence.context.site;
        let floor =
            site.probe(position + site.up * (0.1 * unit), site.up * (-(0.1 + ON_GROUND) * unit));
        let is_still = distance < LEAP[0] * unit && velocity.dot(site.up).abs() < 0.5 * unit;
        // A wall has no floor to probe, so the animation's is trusted.
        let stands = !limb.is_hand && is_still && (floor.is_some() || site.wall().is_some());
        let (on, normal) =
            if stands { (On::Floor, site.up) } else { (On::Nothing, frame.rotate(-Z)) };
        let sunk = floor
            .filter(|_| stands)
            .map_or(0.0, |it| (it.point - position).dot(site.up).at_least(0.0));
        let position = position + site.up * sunk;
        sequence.body.moves.limbs[index].grip = Grip { on, position, normal, ..Grip::default() };
        is_leaping &= !stands;
    }
    let ways = first.clone().zip(sequence.body.moves.planned()).filter(|it| it.0.is_held());
    let farthest =
        ways.map(|(to, from)| (to.position - from.position).length()).fold(0.0, f64::max);
    let seconds = GRABBING[usize::from(is_leaping)] * (farthest / unit).at_least(0.6).square_root();
    for (nth, (limb, grip)) in first.enumerate().filter(|it| it.1.is_held()).enumerate() {
        let step = sequence.add(limb, grip, None, 1.0);
        (step.posture, step.seconds, step.joins, step.frame) = (None, seconds, nth > 0, frame);
    }
    // The smoothing of the posture sets off at the body's own velocity.
    body.bearing.postures[0].root += velocity * (super::mover::LAG[0] * seconds);
    Some(())
}

/// Takes every limb off the rock at once, toward the animated pose, where the body now is.
pub(super) fn let_go(body: &mut Mover, physique: &Physique, shown: Shift) {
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

/// Adds the steps from a body's planned stance over the lip, if there is a top in reach to stand on. It gives where the
/// body will stand.
pub(super) fn top_out(body: &mut Mover, context: &mut Context) -> Option<Shift> {
    let mut sequence = Sequence { body, context };
    let (hands, feet) = (sequence.pair(true)?, sequence.pair(false)?);
    let (physique, unit, up) =
        (sequence.context.physique, sequence.context.site.unit, sequence.context.site.up);
    let [arm, leg] = [hands[0], feet[0]].map(|it| physique.limbs[it].reach * unit);
    let grip = |sequence: &Sequence, limb: usize| sequence.body.moves.planned().nth(limb);
    let [lower, higher] = [grip(&sequence, hands[0])?, grip(&sequence, hands[1])?];
    let frame = upright(sequence.body.moves.last().frame, up);
    let (left, ahead) = (frame.rotate(X), frame.rotate(Z));
    (lower.is_held() && higher.is_held()).then_some(())?;

    // The top has to be level and wide enough, with room to get there and to stand.
    let start = higher.position + left * (0.5 * (lower.position - higher.position).dot(left));
    let site = &mut *sequence.context.site;
    let above = start + up * (LIP[0] * arm + 0.3 * leg);
    let stand = above + ahead * (RELIEF * unit + ONTO[1] * leg);
    let top = site
        .probe(stand, up * -((LIP[0] + LIP[1]) * arm + 0.3 * leg))
        .filter(|it| site.is_level(it.normal))?;
    let (rise, head) = ((top.point - start).dot(up), (physique.head.y + 1.3) * unit);
    let outside = above - ahead * (0.3 * leg);
    let is_clear = site.probe(higher.position, outside - higher.position).is_none()
        && site.probe(outside, stand + ahead * (0.3 * leg) - outside).is_none()
        && site.probe(top.point + up * (0.05 * leg), up * head).is_none();
    (is_clear && rise < LIP[0] * arm + 0.15 * leg).then_some(())?;
    let outside = start + up * rise.at_most(0.0) - ahead * (0.15 * leg);
    let lip = site.nearest(outside + up * (0.15 * leg + rise.at_least(0.0) * 0.5), leg)?.point;
    let lip = lip + left * (start - lip).dot(left);
    let place = |[out, high, aside]: [f64; 3]| lip + (up * high - ahead * out + left * aside) * leg;
    let mut on_top = |aside: f64| {
        site.nearest(place([-ONTO[0], 0.15, aside]), 0.5 * leg)
            .map(|it| Grip { on: On::Floor, ..Grip::on_rock(it, site) })
    };
    let width = |limb: &Limb| limb.ease.x * unit / leg;
    let palms =
        [on_top(width(&physique.limbs[hands[0]]))?, on_top(width(&physique.limbs[hands[1]]))?];
    let top = site
        .probe(place([-ONTO[1], 0.6, 0.0]), up * (-1.2 * leg))
        .filter(|it| site.is_level(it.normal))?;
    let shift = sequence.standing_on(top.point, frame);

    // Until the hands let go, the postures are placed by the shoulders, which must stay within an arm of the palms.
    let back = physique.limbs[hands[0]].root.y * unit;
    let leaning = |[out, high]: [f64; 2], bend: [f64; 2]| {
        let posture = Posture::rigid(lip, frame, 0.0).bent(bend);
        let spine = posture.trunk[0].nlerp(posture.trunk[1], 0.6).rotate(Y) * back;
        Posture { root: lip + up * (high * arm) - ahead * (out * leg) - spine, ..posture }
    };
    let smear = |sequence: &mut Sequence, foot: usize, posture: Posture| {
        let (site, limb) = (&mut *sequence.context.site, &physique.limbs[foot]);
        let height = (posture.root - lip).dot(up) / leg + (limb.root.y * unit / leg)
            - if posture.root.dot(up) > (lip.dot(up) - 0.1 * leg) { 0.33 } else { 0.55 };
        let rock = site.nearest(place([0.2, height, width(limb)]), 0.6 * leg);
        let to =
            rock.map_or(Grip { normal: -ahead, ..Grip::default() }, |it| Grip::on_rock(it, site));
        sequence.add(foot, to, Some(posture), 1.1);
    };
    let shoulders = ((sequence.body.moves.planned().nth(hands[1])?.position - lip).dot(up) / arm
        - 0.6)
        .within(-1.1, -0.4);
    smear(&mut sequence, feet[0], leaning([0.33, shoulders], [0.0, 0.0]));
    smear(&mut sequence, feet[1], leaning([0.3, shoulders + 0.35], [0.0, 0.05]));
    sequence.add(hands[0], palms[0], Some(leaning([0.28, -0.25], [0.0, 0.1])), 1.2);
    sequence.add(hands[1], palms[1], Some(leaning([0.25, -0.1], [0.05, 0.15])), 0.9);
    smear(&mut sequence, feet[0], leaning([0.17, 0.35], [0.1, 0.35]));
    smear(&mut sequence, feet[1], leaning([-0.04, 0.88], [0.25, 0.8]));

    // One foot comes up beside the hands as they let go, and the other follows as the body rises on it.
    let footholds = feet.map(|it| sequence.foothold(it, shift));
    let near =
        Grip { position: footholds[0].position - ahead * ((ONTO[1] - 0.1) * leg), ..footholds[0] };
    let rising = Posture::rigid(place([0.22, 0.66, 0.0]), frame, 0.0).bent([0.0, 0.7]);
    let step = sequence.add(feet[0], near, Some(rising), 2.0);
    (step.detour, step.arc) = ((up * 0.17 - ahead * 0.22) * leg, Vector::zero());
    step.shift = 0.25 * step.seconds;
    for hand in hands {
        let step = sequence.add(hand, Grip { normal: up, ..Grip::default() }, Some(rising), 2.0);
        (step.joins, step.arc) = (true, Vector::zero());
    }
    let crouch = |high: f64| {
        Posture::rigid(place([0.45 - 0.6 * high, high, 0.0]), frame, 0.0).bent([0.2, 0.6])
    };
    let behind = Grip {
        on: On::Rock,
        position: place([0.3, 0.14, width(&physique.limbs[feet[1]])]),
        normal: -ahead,
        ..Grip::default()
    };
    let step = sequence.add(feet[1], behind, Some(crouch(0.86)), 1.3);
    (step.detour, step.arc) = (ahead * (-0.12 * leg), Vector::zero());
    let step = sequence.add(feet[1], footholds[1], Some(crouch(0.97)), 1.1);
    (step.detour, step.arc) = (up * (0.08 * leg), Vector::zero());
    sequence.stand(shift, 1.3);
    let upright = sequence.body.moves.last().posture;
    sequence.add(feet[0], footholds[0], upright, 1.2).joins = true;
    Some(shift)
}

/// Adds the steps from a body's planned stance down to the ground, if that is in reach of its feet. It gives where the body
/// will stand.
pub(super) fn step_down(body: &mut Mover, context: &mut Context) -> Option<Shift> {
    let (physique, frame) = (context.physique, body.moves.last().frame);
    let root = Posture::on(physique, context.site, body.moves.planned(), (frame, 1.0))?.root;
    let mut sequence = Sequence { body, context };
    let (feet, site) = (sequence.pair(false)?, &mut *sequence.context.site);
    let (frame, leg) = (upright(frame, site.up), physique.limbs[feet[0]].reach * site.unit);
    let from = root - frame.rotate(Z) * (0.12 * leg);
    let floor = site.probe(from, site.up * (-1.2 * leg)).filter(|it| site.is_level(it.normal))?;
    site.probe(floor.point + site.up * (0.05 * leg), site.up * (physique.head.y * site.unit + leg))
        .is_none()
        .then_some(())?;
    let shift = sequence.standing_on(floor.point, frame);
    for foot in feet {
        let to = sequence.foothold(foot, shift);
        sequence.add(foot, to, None, 1.0);
    }
    sequence.stand(shift, 1.3);
    Some(shift)
}
