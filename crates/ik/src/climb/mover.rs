//! Carries out the moves: it turns the grips and the posture into the solver's tasks, and lands the limbs.

use core::f64::consts::TAU;

use nalgebra::ComplexField;

use super::{
    X, Z, about,
    grip::{Grip, On},
    moves::{Flight, LimbState, Moves, Pace, Step},
    physique::{Limb, Physique},
    posture::Posture,
    site::{BACKING, Site},
    upright,
};
use crate::{
    math::Lane,
    whole_body::{BodyGoal, Obstacle, Rotation, Vector, goal::RotationTask, solver::BodySolver},
};

/// The stiffnesses of the pelvis's rotation and the chest's.
const TRUNK: [f64; 2] = [5.0, 3.0];
/// The stiffnesses of the rotation of a foot's grip and a hand's. A softer wrist flips over as its fingers brush the rock.
const GRIP: [f64; 2] = [0.6, 2.0];
/// That of a grip that is turned, or stands on a floor.
const FIRM_GRIP: f64 = 4.0;
/// Each of the two stages by which the posture is smoothed has this share of a move's time as its time constant: where one
/// limb moves at a time, and with a speed.
pub(super) const LAG: [f64; 2] = [0.2, 0.45];
/// The pelvis and the head keep so many limbs from the rock.
const ROOM: [f64; 2] = [0.31, 0.22];
/// The most limbs by which the body shifts toward the limbs that bear it.
const WEIGHT_SHIFT: f64 = 0.17;
/// The radians by which the chest rises and falls, and the seconds of one breath.
const BREATH: f64 = 0.007;
const BREATH_SECONDS: f64 = 4.0;
/// A tip that is on its way gives by up to so many limbs, so that it does not force the rest of the body past the rock or a
/// joint's limit. That is not so in a step of more than these seconds, which has too far to go.
pub(super) const GIVE: f64 = 0.04;
const COARSE: f64 = 0.06;
/// A tip that lags makes that up with this time constant, and at so many limbs a second besides.
const CATCHING_UP: f64 = 0.15;
const CREEPING: f64 = 0.2;
/// It does so at no more limbs a second than this, and speeds up by no more limbs a second squared than that.
const FASTEST_CATCHING_UP: f64 = 1.5;
const ACCELERATION: f64 = 35.0;
/// A limb straightens at no more than so many limbs a second, plus so many times what it has left.
const STRAIGHTENING: [f64; 2] = [0.35, 12.0];
/// A limb that is so many seconds late goes back.
const PATIENCE: f64 = 0.4;
/// It has arrived within so many limbs.
const ARRIVED: f64 = 2e-4;
/// A limb that is this many limbs from its grip has been torn off it.
const TORN: f64 = 0.1;
/// A limb that hangs is straight to this share of its length, and this many limbs clear of the rock.
const HANGING: f64 = 0.9;
const CLEARANCE: f64 = 0.09;
/// The time constant with which a limb that has lost its grip drops.
const DROPPING: f64 = 0.1;

/// A body on the rock. The planner tries its routes on a second one.
#[derive(Clone, Debug)]
pub(crate) struct Mover {
    pub solver: BodySolver,
    pub moves: Moves,
    pub bearing: Bearing,
}

/// What the trunk remembers.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Bearing {
    /// The posture after each stage of its smoothing.
    pub postures: [Posture; 2],
    /// The share of a breath that has gone.
    pub breath: f64,
}

/// What has gone wrong in a frame.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Mishap {
    /// A limb has lost its grip.
    Lost,
    /// A limb has not reached its grip, and is going back.
    Short(usize, Grip),
}

/// What one limb is asked for.
#[derive(Clone, Copy)]
struct Reach {
    rotation: Rotation,
    stiffness: f64,
    pole: Vector,
}

impl Mover {
    pub fn posture(&self) -> &Posture {
        &self.bearing.postures[1]
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.solver.copy_from(&other.solver);
        self.moves.copy_from(&other.moves);
        self.bearing = other.bearing;
    }

    pub fn tip(&self, limb: usize) -> Vector {
        self.solver.position(self.solver.ragdoll.tips[limb])
    }

    /// Where the input pose has a limb's tip, from its root and along the body's axes.
    pub(super) fn animated_tip(&self, physique: &Physique, limb: usize) -> Vector {
        let [root, tip] =
            [0, self.solver.ragdoll.tips[limb]].map(|it| self.solver.input_position(it));
        physique.turn.rotate(tip - root)
    }

    /// Lets `dt` seconds pass, once the solver has read its pose.
    pub(super) fn advance(
        &mut self,
        physique: &Physique,
        site: &mut Site,
        pace: Pace,
        dt: f64,
    ) -> Option<Mishap> {
        let is_cold = !self.solver.is_warm;
        self.moves.advance(physique, pace, dt);
        let has_lost = self.follow_holds(physique, site);
        self.follow_posture(physique, site, pace, if is_cold { f64::INFINITY } else { dt });
        self.bearing.breath = (self.bearing.breath + dt / BREATH_SECONDS) % 1.0;
        self.hang_free_limbs(physique, site, dt);
        self.set_tasks(physique, site, dt);
        if is_cold {
            self.start(site);
        }
        self.solve(site, dt);
        for limb in 0..self.moves.limbs.len() {
            let (tip, state) = (self.tip(limb), &mut self.moves.limbs[limb]);
            state.lag = tip - state.position();
            if dt > 0.0 {
                let speed = state.motion.map_or(f64::MAX, |it| (tip - it.0).length() / dt);
                state.motion = Some((tip, speed));
            }
        }
        let mishap = self.land(physique, site, dt);
        mishap.or(has_lost.then_some(Mishap::Lost))
    }

    fn solve(&mut self, site: &mut Site, dt: f64) {
        if site.wall().is_none() {
            self.solver.find_surfaces(dt, |point, within| site.nearest(point, within));
        }
        self.solver.run(dt);
    }

    /// Finds a first pose. Rock is unknown until the body is near it, so a plane behind the grips stands in at first.
    fn start(&mut self, site: &mut Site) {
        self.solver.start_at(self.posture().root);
        self.solver.surfaces.fill(Default::default());
        if site.wall().is_some() {
            return;
        }
        let inward = self.posture().frame.rotate(Z);
        let depth = self.moves.planned().map(|it| it.position.dot(inward)).fold(f64::MIN, f64::max);
        let plane = Obstacle::half_space::<f64>(inward * (depth + 0.05 * site.unit), -inward);
        self.solver.model_tasks.set_obstacles([plane]);
        self.solver.run(0.0);
        self.solver.model_tasks.set_obstacles([]);
        (0..12).for_each(|_| self.solve(site, 0.1));
    }

    /// Moves the grips with their holds, and says whether one has gone, or the rock under it has.
    fn follow_holds(&mut self, physique: &Physique, site: &mut Site) -> bool {
        let mut has_lost = false;
        for limb in 0..self.moves.limbs.len() {
            let state = &mut self.moves.limbs[limb];
            let is_bare = state.grip.on == On::Rock && !self.moves.latest.is_scripted();
            let has_gone =
                is_bare && site.nearest(state.grip.position, BACKING * site.unit).is_none();
            let kept = site.follow(state.grip).map(|it| state.grip = it).is_some() && !has_gone;
            let is_kept = match &mut state.flight {
                Some(it) => site.follow(it.step.to).map(|to| it.step.to = to).is_some(),
                None => kept,
            };
            if !is_kept {
                self.drop_limb(physique, site, limb);
            }
            has_lost |= !is_kept;
        }
        has_lost
    }

    /// Takes a limb off its grip or out of its flight, to sink from where it is.
    pub(super) fn drop_limb(&mut self, physique: &Physique, site: &Site, limb: usize) {
        let tip = self.tip(limb);
        let slack = tip - self.hanging_place(physique, site, limb);
        let state = &mut self.moves.limbs[limb];
        *state = LimbState {
            grip: Grip { on: On::Nothing, position: tip, ..state.grip },
            slack: [slack; 2],
            ..Default::default()
        };
        if !self.moves.latest.is_scripted() {
            self.moves.waiting.clear();
        }
    }

    pub(super) fn follow_posture(
        &mut self,
        physique: &Physique,
        site: &mut Site,
        pace: Pace,
        dt: f64,
    ) {
        let Moves { latest, limbs, .. } = &self.moves;
        let is_flowing = pace.speed.is_some() && !self.moves.is_idle() && !latest.is_scripted();
        let (frame, sag) =
            (site.wall().map_or(latest.frame, |it| it.turn), if is_flowing { 0.3 } else { 1.0 });
        let on_grips =
            || Posture::on(physique, site, limbs.iter().map(|it| it.goal()), (frame, sag));
        let mut wanted = latest.posture.or_else(on_grips).unwrap_or(self.bearing.postures[0]);
        let lag = LAG[usize::from(is_flowing)] * latest.duration();
        // A body that keeps moving aims ahead, by about as much as the smoothing leaves it behind.
        if let Some(speed) = pace.speed.filter(|_| is_flowing && !self.moves.waiting.is_empty()) {
            wanted.root +=
                latest.gain * (speed * lag / latest.gain.length().at_least(0.05 * site.unit));
        }
        if !latest.is_scripted() && physique.is_upright {
            wanted.root += self.weight_shift(physique, &wanted, site.unit) * f64::from(!is_flowing);
            let has_feet =
                limbs.iter().zip(&physique.limbs).any(|it| it.0.goal().is_held() && !it.1.is_hand);
            wanted.make_room(physique, site, [ROOM[0] * if has_feet { 1.0 } else { 0.6 }, ROOM[1]]);
            wanted.gaze = self.gaze(physique, &wanted, site.unit).unwrap_or(wanted.gaze);
        }
        let (share, [first, second]) =
            (1.0 - ComplexField::exp(-dt / lag), &mut self.bearing.postures);
        *first = first.lerp(&wanted, share);
        *second = second.lerp(first, share);
    }

    /// Toward the limbs that bear the body, during the first half of a move.
    fn weight_shift(&self, physique: &Physique, posture: &Posture, unit: f64) -> Vector {
        let Some(flight) = self.moves.flights().find(|it| it.flown() < 0.4) else {
            return Vector::zero();
        };
        let (left, mut moment, mut total) = (posture.frame.rotate(X), 0.0, 1e-9);
        for (limb, it) in self.moves.limbs.iter().enumerate() {
            let bears = if physique.limbs[limb].is_hand { 1.0 } else { 1.6 };
            if limb != flight.step.limb && it.grip.is_held() {
                moment += bears * (it.grip.position - posture.root).dot(left);
                total += bears;
            }
        }
        // The smoothing leaves only part of it by the time that the limb lets go.
        left * (1.7 * moment / total).within(-WEIGHT_SHIFT * unit, WEIGHT_SHIFT * unit)
    }

    /// Toward the grip that is taken next. Hands come first, and the eyes move on before a limb has landed.
    fn gaze(&self, physique: &Physique, posture: &Posture, unit: f64) -> Option<Vector> {
        let steps = self.moves.flights().filter(|it| it.flown() < 0.7).map(|it| &it.step);
        let mut steps = steps.chain(self.moves.waiting.first()).filter(|it| it.to.is_held());
        let step = steps.clone().find(|it| physique.limbs[it.limb].is_hand).or(steps.next())?;
        let sight =
            posture.frame.unrotate(step.to.position - posture.root) * (1.0 / unit) - physique.head;
        Some(posture.frame.rotate(Vector::new(
            (1.5 * sight.x).within(-0.7, 0.7),
            (1.5 * sight.y).within(-0.6, 0.9),
            1.0,
        )))
    }

    /// Where a limb with no grip goes: under its root, or where the animation has it.
    fn hanging_place(&self, physique: &Physique, site: &Site, index: usize) -> Vector {
        let (posture, limb) = (self.posture(), &physique.limbs[index]);
        // A leg trails a little, which keeps its knee from catching under an edge.
        let slant = match limb.is_hand {
            true => X * (0.4 * limb.side),
            false => X * (0.15 * limb.side) - Z * 0.1,
        };
        let down = (posture.trunk[0].rotate(slant) - site.up).unit();
        let hanging = match physique.is_upright {
            true => {
                posture.trunk[usize::from(limb.is_hand)].rotate(limb.root)
                    + down * (HANGING * limb.reach)
            }
            false => posture.frame.rotate(limb.ease),
        };
        posture.root
            + (hanging * site.unit)
                .lerp(posture.frame.rotate(self.animated_tip(physique, index)), posture.standing)
    }

    /// Takes the limbs that have no grip along with the body, and eases them clear of the rock.
    fn hang_free_limbs(&mut self, physique: &Physique, site: &mut Site, dt: f64) {
        let share = 1.0 - ComplexField::exp(-dt / DROPPING);
        let (root, room) =
            (self.posture().root, CLEARANCE * site.unit * (1.0 - self.posture().standing));
        for limb in 0..self.moves.limbs.len() {
            let (place, state) =
                (self.hanging_place(physique, site, limb), &mut self.moves.limbs[limb]);
            if state.grip.is_held() && state.goal().is_held() {
                state.slack = Default::default();
                continue;
            }
            // A place that is deep in the rock may be nearer to a face inside it, so a ray from the body comes first.
            let rock = site.probe(root, place - root).or_else(|| site.nearest(place, room));
            let push = rock.map_or(Vector::zero(), |it| {
                it.normal * (room - (place - it.point).dot(it.normal)).at_least(0.0)
            });
            state.slack[0] = state.slack[0].lerp(push, share);
            state.slack[1] = state.slack[1].lerp(state.slack[0], share);
            let grips = [Some(&mut state.grip), state.flight.as_mut().map(|it| &mut it.step.to)];
            grips
                .into_iter()
                .flatten()
                .filter(|it| !it.is_held())
                .for_each(|it| it.position = place + state.slack[1]);
        }
    }

    fn reach(&self, physique: &Physique, site: &Site, limb: &Limb, grip: &Grip) -> Reach {
        let (posture, part) = (self.posture(), usize::from(limb.is_hand));
        // A grip turns with the rock under it, as seen from the body.
        let tilt = Rotation::between(posture.frame.rotate(-Z), grip.normal);
        let on_rock = grip.turn
            * tilt.fraction(if limb.is_hand { 0.8 } else { 0.4 })
            * posture.frame
            * limb.grip;
        let firmness = (grip.turn.v.length() / 0.1).smooth_step();
        let plain = if physique.is_upright { GRIP[part] } else { 0.2 * GRIP[0] };
        let (rotation, stiffness, pole) = match grip.on {
            On::Hold(..) | On::Rock => {
                (on_rock, plain + (FIRM_GRIP - plain) * firmness, limb.poles[0])
            }
            On::Floor if limb.is_hand => (tilt * posture.frame * limb.grip, plain, limb.poles[1]),
            On::Floor => {
                let level =
                    Rotation::between(site.up, grip.normal) * upright(posture.frame, site.up);
                (level * limb.standing, FIRM_GRIP, limb.poles[1])
            }
            On::Nothing => (on_rock, 0.0, limb.poles[1]),
        };
        // Round an outer edge, a knee or an elbow turns away from the face that it has to clear. That sets in gradually,
        // since a pole that jumped would throw it.
        let beyond =
            (grip.position - posture.root).across(posture.frame.rotate(Z)).dot(grip.normal);
        let share = (beyond / (0.1 * site.unit) + 0.3).smooth_step()
            * f64::from(matches!(grip.on, On::Hold(..) | On::Rock));
        let away = grip.normal * (2.0 * tilt.v.length() * share);
        Reach { rotation, stiffness, pole: posture.trunk[part].rotate(pole) + away }
    }

    /// How straight a limb is, and the direction from its root to its end.
    pub(super) fn stretch(&self, limb: &Limb) -> (f64, Vector) {
        let [root, mid, end] = limb.links.map(|link| self.solver.position(link));
        (
            (end - root).length() / ((mid - root).length() + (end - mid).length()).at_least(1e-30),
            (end - root).unit(),
        )
    }

    /// The goal of a tip that is not held fast. One that has been held back catches up by degrees, and does not snap free.
    /// A limb slows down as it straightens, and does not jerk the body after it.
    fn gentle_goal(&self, limb: &Limb, index: usize, unit: f64, dt: f64) -> Vector {
        let state = &self.moves.limbs[index];
        if !self.solver.is_warm {
            return state.position();
        }
        let lag = state.lag.length();
        let left =
            lag - dt * (lag / CATCHING_UP + CREEPING * unit).at_most(FASTEST_CATCHING_UP * unit);
        let (goal, (stretch, outward)) =
            (state.position() + state.lag.unit() * left.at_least(0.0), self.stretch(limb));
        // One that is caught under the lip of the ground that it is bound for slides up that.
        let ground = Some(state.goal())
            .filter(|it| it.on == On::Floor)
            .map_or(Vector::zero(), |it| it.normal);
        let goal = goal + ground * (0.12 * state.lag.across(ground).length());
        let root_step = self.bearing.postures[0].root - self.bearing.postures[1].root;
        let speed = (STRAIGHTENING[0] + STRAIGHTENING[1] * (1.0 - stretch) * limb.length) * unit
            + 4.0 * root_step.dot(outward).at_least(0.0);
        let step = goal - self.tip(index);
        let step = step - outward * (step.dot(outward) - speed * dt).at_least(0.0);
        let longest = state.motion.map_or(f64::MAX, |it| (it.1 + ACCELERATION * unit * dt) * dt);
        self.tip(index) + step * (longest / step.length().at_least(1e-30)).at_most(1.0)
    }

    fn set_tasks(&mut self, physique: &Physique, site: &Site, dt: f64) {
        let (posture, is_scripted) = (*self.posture(), self.moves.latest.is_scripted());
        for (index, limb) in physique.limbs.iter().enumerate() {
            let state = &self.moves.limbs[index];
            let mut reach = self.reach(physique, site, limb, &state.grip);
            let arriving = state
                .flight
                .filter(|it| it.step.to.is_held())
                .map_or(0.0, |it| (it.flown() - 0.8) / 0.2);
            let is_standing = state.flight.is_none() && state.grip.is_held();
            let give = GIVE
                * (1.0 - arriving.smooth_step())
                * f64::from(dt < COARSE && self.solver.is_warm && !is_standing);
            let lagging = BodyGoal {
                give,
                ..BodyGoal::reach::<f64>(self.gentle_goal(limb, index, site.unit, dt))
            };
            let goal = match state.flight.filter(Flight::has_let_go) {
                Some(flight) => {
                    let (to, share) =
                        (self.reach(physique, site, limb, &flight.step.to), flight.share());
                    let stiffness = reach.stiffness + (to.stiffness - reach.stiffness) * share;
                    let rotation = reach
                        .rotation
                        .nlerp(to.rotation, share * to.stiffness / stiffness.at_least(1e-9));
                    reach = Reach { rotation, stiffness, pole: reach.pole.lerp(to.pole, share) };
                    lagging
                }
                // Getting on or off is not tried beforehand, so a grip then slips sooner than wrench the body.
                None if state.grip.hold().is_none() && (is_scripted || !state.grip.is_held()) => {
                    lagging
                }
                None => BodyGoal::contact::<f64>(state.grip.position),
            };
            let tasks = &mut self.solver.model_tasks;
            tasks.goals[index] = goal.pole_direction::<f64>(reach.pole);
            tasks.rotations[limb.links[2]] =
                RotationTask { rotation: reach.rotation, stiffness: reach.stiffness };
        }

        let solver = &mut self.solver;
        let breath = about(X, BREATH * ComplexField::sin(TAU * self.bearing.breath));
        let trunk = [posture.trunk[0], posture.trunk[1] * breath];
        for (part, &(link, rotation)) in physique.trunk.iter().enumerate().rev() {
            solver.model_tasks.rotations[link] =
                RotationTask { rotation: trunk[part] * rotation, stiffness: TRUNK[part] };
        }
        solver.model_tasks.root = Some(posture.root);
        solver.model_tasks.gaze =
            physique.is_upright.then(|| posture.root + posture.gaze * (100.0 * site.unit));
        if let Some(wall) = site.wall() {
            let plane = Obstacle::half_space::<f64>(wall.point, wall.normal);
            solver
                .model_tasks
                .set_obstacles([plane].into_iter().chain(wall.obstacles.iter().copied()));
        } else {
            solver.model_tasks.set_obstacles([]);
        }
        for (spring, input) in
            solver.joint_springs.iter_mut().zip(&solver.input).filter(|it| !it.0.is_animated)
        {
            spring.core = Rotation::identity().nlerp(input.core, posture.standing);
        }
    }

    /// Ends the flights that have arrived, and turns back those that cannot.
    fn land(&mut self, physique: &Physique, site: &Site, dt: f64) -> Option<Mishap> {
        let mut mishap = None;
        for limb in 0..self.moves.limbs.len() {
            let Some(flight) = self.moves.limbs[limb].flight.filter(|it| it.flown() >= 1.0) else {
                continue;
            };
            let (step, state) = (flight.step, &mut self.moves.limbs[limb]);
            let is_lenient = step.is_scripted() || !step.to.is_held();
            match state.lag.length() < ARRIVED * site.unit || is_lenient {
                true => {
                    (state.grip, state.flight) = (step.to, None);
                    self.moves.spare = (flight.elapsed - step.duration()).at_most(dt);
                }
                false if flight.elapsed < step.duration() + PATIENCE => {}
                false if flight.is_retreat => {
                    self.drop_limb(physique, site, limb);
                    mishap = Some(Mishap::Lost);
                }
                false => {
                    let back = Step { to: state.grip, shift: 0.0, ..step };
                    let retreat = Flight { step: back, elapsed: 0.0, is_retreat: true };
                    (state.grip, state.flight) = (step.to, Some(retreat));
                    self.moves.waiting.clear();
                    mishap = Some(Mishap::Short(limb, step.to));
                }
            }
        }
        let held = self.moves.limbs.iter().enumerate().filter(|it| it.1.on() != On::Nothing);
        let gaps = held.map(|(limb, it)| (limb, it.lag.length()));
        let torn = gaps.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|it| it.1 > TORN * site.unit);
        if let Some((limb, _)) = torn.filter(|_| !self.moves.latest.is_scripted()) {
            self.drop_limb(physique, site, limb);
            mishap = Some(Mishap::Lost);
        }
        mishap
    }
}
