//! A climber's frame: it moves the body, plans ahead, gets off, or rests and says why.

use super::{
    Climber, Crag, Move, Rest,
    carriage::Shift,
    fingers,
    grip::On,
    heading::Aim,
    mover::{GIVE, Mishap},
    route::{Context, Task},
    site::Site,
    transition, upright,
};
use crate::{
    LocalPose, Real, Report,
    math::Lane,
    solver::{miss::Flaw, settings::share},
    whole_body::BodyGoal,
};

/// The seconds in which the climbed pose fades in and out.
const FADE: f64 = 0.35;
/// A climber that can get no farther looks again after so many seconds, since the rock may have changed.
const GLANCE: f64 = 0.25;
/// The planner takes so many turns a second at any frame rate, and at most so many in a frame.
const TURNS_A_SECOND: f64 = 60.0;
const MOST_TURNS: f64 = 4.0;
/// It gets off where the cosine between its way and up, or down, is over this.
const TOWARD_THE_END: f64 = 0.4;
/// It turns back if that cosine falls below this, which is lower so that a wavering stick does not undo its start.
const STILL_TOWARD: f64 = 0.25;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Phase {
    #[default]
    Off,
    Climbing,
    /// It is on its way over the lip, or down to the ground.
    Leaving,
    /// It has let go, and the game moves it while its pose fades out.
    Dropping,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Progress {
    pub phase: Phase,
    /// From 0 to 1, how far the climbed pose has faded in.
    pub fade: f64,
    /// The heading that the plans were begun for.
    pub aim: Aim,
    /// How many turns the planner is owed.
    turns: f64,
    /// For how long the planner has been stuck, and whether it began its last search with the body at rest.
    stuck_seconds: f64,
    is_sure: bool,
    /// How far upward it was heading when it began to get off, and whether it is too late to turn back.
    rise: f64,
    is_committed: bool,
    /// Whether the character's placement goes along with the body, as it does on rock.
    pub is_carried: bool,
}

impl<T: Real> Climber<T> {
    pub(crate) fn run(&mut self, pose: &mut (impl LocalPose<T> + ?Sized), mut crag: Crag, dt: T) {
        self.stamp.mark_replaced();
        let dt = share(dt).widen();
        let flaw = match self.progress.phase {
            Phase::Off => Some(Flaw::NoHold),
            _ => (!crag.is_usable()).then_some(Flaw::Wall),
        };
        if let Some(flaw) = flaw {
            return self.reports.fill(Report::invalid(flaw, self.joints[0]));
        }
        let fade = self.fade(dt);
        let weight = fade * self.weight;
        let limbs = self.physique.limbs.iter().zip(&self.body.moves.limbs).zip(&mut self.closures);
        for ((limb, state), closure) in limbs.filter(|_| weight > 0.0) {
            fingers::close(closure, state, dt);
            fingers::write(&limb.fingers, pose, [*closure, weight]);
        }
        if let Err((flaw, joint)) = self.body.solver.read_or_keep(pose) {
            return self.reports.fill(Report::invalid(flaw, joint));
        }
        self.carriage.ride(&mut crag.face, dt);
        let site = &mut Site::new(crag, self.carriage.space, self.body.solver.unit());
        self.climb(site, dt);
        self.body.solver.keep_posture();
        self.inertia.apply(&mut self.body, self.pace.speed.is_some(), dt);
        self.write(pose, site, fade);
        self.body.solver.restore_posture();
        if self.progress.fade == 0.0 && self.progress.phase != Phase::Climbing {
            let rest =
                if self.progress.phase == Phase::Leaving { Rest::Standing } else { Rest::Off };
            (self.progress.phase, self.rest, self.body.solver.is_warm) =
                (Phase::Off, Some(rest), false);
        }
    }

    /// Gives the weight of the climbed pose.
    fn fade(&mut self, dt: f64) -> f64 {
        let is_on = match self.progress.phase {
            Phase::Leaving => !self.body.moves.is_idle() || self.body.posture().standing < 0.95,
            Phase::Dropping => self.body.posture().standing < 0.6 && self.progress.fade == 1.0,
            phase => phase == Phase::Climbing,
        };
        self.progress.fade =
            (self.progress.fade + if is_on { dt } else { -dt } / FADE).within(0.0, 1.0);
        self.progress.fade.smooth_step()
    }

    fn climb(&mut self, site: &mut Site, dt: f64) {
        let pace = self.pace.in_model(site);
        let mishap = self.body.advance(&self.physique, site, pace, dt);
        match mishap {
            Some(Mishap::Short(limb, grip)) => self.planner.rule_out(limb, &grip, site.unit),
            Some(Mishap::Lost) => {
                self.planner.forget();
                self.rest = self.rest.filter(|_| !self.is_on());
            }
            None => {}
        }
        for (limb, (report, state)) in
            self.reports.iter_mut().zip(&self.body.moves.limbs).enumerate()
        {
            // A limb that hangs or is on its way may give a little, which is no miss.
            let is_easy = mishap.is_none()
                && state.on() == On::Nothing
                && state.lag.length() < GIVE * site.unit;
            *report = if is_easy {
                Report::new([T::zero(); 2], 0, None)
            } else {
                self.body.solver.report(limb)
            };
        }
        if let Some(held) = self
            .body
            .moves
            .limbs
            .iter()
            .find(|it| it.on() != On::Nothing)
            .filter(|_| site.wall().is_none())
        {
            self.carriage.attach(site, held.grip.position);
        }
        let physique = self.physique.clone();
        let context = &mut Context::new(&physique, site, self.pace, self.heading);
        if self.progress.phase == Phase::Leaving {
            self.think_again(context);
        }
        // It thinks twice as fast while the body is kept waiting.
        let haste = if self.rest.is_none() && self.body.moves.is_idle() { 2.0 } else { 1.0 };
        self.progress.turns =
            (self.progress.turns + dt * haste * TURNS_A_SECOND).at_most(MOST_TURNS);
        while self.progress.turns > 0.5 {
            self.progress.turns -= 1.0;
            if self.progress.phase == Phase::Climbing && !self.get_off(context) {
                self.progress.is_sure &= self.body.moves.is_idle();
                self.planner.work(&mut self.body, context);
            }
        }
        if self.is_on() {
            self.rest_or_go_on(context, dt);
        }
    }

    /// Begins to get off the rock, if it is heading for an end of it that is in reach.
    fn get_off(&mut self, context: &mut Context) -> bool {
        let is_able = self.gets_off && self.progress.is_carried && self.physique.is_upright;
        if !(is_able && self.progress.fade == 1.0 && self.planner.wants_more(&self.body)) {
            return false;
        }
        let rise = self.planner.way(&self.body, context).dot(context.site.up);
        let standing = match context.aim {
            Aim::Hold(_) => None,
            _ if self.planner.has_arrived(&self.body, context) => None,
            _ if rise > TOWARD_THE_END => transition::top_out(&mut self.body, context),
            _ if rise < -TOWARD_THE_END => transition::step_down(&mut self.body, context),
            _ => None,
        };
        if let Some(standing) = standing {
            (self.carriage.standing, self.progress.phase) = (standing, Phase::Leaving);
            (self.carriage.drift, self.progress.is_committed, self.progress.rise) =
                (Default::default(), false, rise);
        }
        standing.is_some()
    }

    /// Goes back to climbing if a mishap has dropped the steps of getting off, or if the heading has changed before a hand or
    /// a foot has set off for level ground.
    fn think_again(&mut self, context: &mut Context) {
        let (rise, moves) =
            (self.planner.way(&self.body, context).dot(context.site.up), &mut self.body.moves);
        let is_wanted = rise * self.progress.rise.signum() > STILL_TOWARD;
        let has_set_off =
            moves.limbs.iter().any(|it| it.goal().on == On::Floor) && moves.latest.is_scripted();
        self.progress.is_committed |= has_set_off;
        if !(moves.last().is_scripted() && (is_wanted || self.progress.is_committed)) {
            moves.waiting.clear();
            (moves.latest.posture, self.progress.phase) = (None, Phase::Climbing);
            self.planner.forget();
        }
    }

    fn rest_or_go_on(&mut self, context: &mut Context, dt: f64) {
        let progress = &mut self.progress;
        if !self.body.moves.is_idle() {
            return self.rest = None;
        } else if self.planner.plan.task != Task::Stuck || progress.phase == Phase::Leaving {
            return;
        }
        // What was found while the body moved is only a forecast, so it searches once more before it gives up.
        let is_sure = progress.is_sure || context.aim == Aim::Stay;
        progress.stuck_seconds += dt;
        if !is_sure || progress.stuck_seconds > GLANCE {
            (progress.stuck_seconds, progress.is_sure) = (0.0, true);
            self.planner.restart();
        }
        if is_sure && self.rest.is_none() {
            self.rest = Some(self.explain(context));
        }
    }

    /// Why it has stopped.
    fn explain(&mut self, context: &mut Context) -> Rest<T> {
        let (way, limbs) = (self.planner.way(&self.body, context), &context.physique.limbs);
        let grips = self.body.moves.planned();
        let needs_hold = |limb: usize| limbs[limb].is_hand || !context.physique.is_upright;
        if let Some((limb, _)) =
            grips.clone().enumerate().find(|it| needs_hold(it.0) && !it.1.is_held())
        {
            return Rest::LostHold(limb);
        } else if context.aim == Aim::Stay {
            return Rest::Idle;
        } else if self.planner.has_arrived(&self.body, context) {
            return Rest::Arrived;
        } else if context.site.is_bare() {
            return Rest::Blocked;
        }
        let (site, root) = (&*context.site, context.site.point_out(self.body.posture().root));
        let front = grips.clone().map(|it| it.position.dot(way)).fold(f64::MIN, f64::max)
            + 0.15 * site.unit;
        let holds = site.crag.holds.iter().enumerate().filter(|it| it.1.is_there());
        let holds = holds.map(|(index, it)| {
            (index, it, site.point_in(it.position + it.span * it.share_nearest(root)))
        });
        let ahead =
            holds.filter(|&(index, _, at)| context.aim == Aim::Hold(index) || at.dot(way) > front);
        let moves = ahead.flat_map(|(index, hold, at)| {
            let suited = grips
                .clone()
                .enumerate()
                .filter(|(limb, _)| hold.takes[usize::from(limbs[*limb].is_hand)]);
            suited.map(move |(limb, grip)| {
                (Move { limb, hold: index }, at, (at - grip.position).length())
            })
        });
        let Some((step, at, _)) = moves.min_by(|a, b| a.2.total_cmp(&b.2)) else {
            return Rest::NoHold;
        };
        let miss = self.planner.miss(&self.body, step.limb, BodyGoal::reach::<f64>(at));
        miss.map_or(Rest::Awkward(step), |miss| Rest::OutOfReach(step, miss))
    }

    /// Writes the pose. On rock, the placement takes over the root's travel and its heading.
    fn write(&mut self, pose: &mut (impl LocalPose<T> + ?Sized), site: &Site, fade: f64) {
        let (solver, frame) = (&mut self.body.solver, self.body.bearing.postures[1].frame);
        if !self.progress.is_carried {
            return solver.write(pose, fade * self.weight);
        }
        let (animated, root, standing) =
            (solver.input_position(0), solver.position(0), self.carriage.standing);
        let frame = if self.physique.is_upright { upright(frame, site.up) } else { frame };
        let rotation = match self.progress.phase {
            Phase::Dropping => self.carriage.shown.rotation,
            _ => standing.rotation.nlerp(frame * self.physique.turn, fade),
        };
        self.carriage.shown =
            Shift::taking(rotation, animated, standing.apply(animated).lerp(root, fade));
        solver.move_root(rotation.inverse(), animated);
        solver.write(pose, fade * self.weight);
    }
}
