//! A foot that has a gait: it keeps footprints planned ahead, and moves from one to the next.

use super::{
    Turn, UP, Vector,
    animated::LegPose,
    arch::Arch,
    detour::{LEAST_SECONDS, LEAST_STEP, STEP_SECONDS},
    foot::{Foot, FootGoal, MOST_LAG, MOST_PRINTS, Orders},
    footprint::{self, Approach, LinkPose, Survey},
    forecast::{Change, Forecast, Outlook},
    gait::{Cursor, FootMoment, FootPath},
    heel,
    legs::Leg,
    level,
    pelvis::LOOK_AHEAD,
    reach::AimAxis,
    scan::{Answers, Row, Spot},
    space::Space,
};
use crate::math::Lane;

/// One leg in one frame.
#[derive(Clone, Copy)]
pub(super) struct Stride<'a> {
    pub forecast: &'a Forecast<'a>,
    pub path: &'a FootPath,
    pub leg: &'a Leg,
    pub pose: &'a LegPose,
}

impl<'a> Stride<'a> {
    #[inline]
    pub fn new(forecast: &'a Forecast<'a>, index: usize, leg: &'a Leg, pose: &'a LegPose) -> Self {
        Self { forecast, path: &forecast.gait.feet[index], leg, pose }
    }

    /// Drops the footprints that are passed, or that the gait has no more use for.
    pub fn keep_up(&self, foot: &mut Foot, change: Change, orders: &mut Orders) {
        let cursor = self.forecast.now.cursor;
        let stance = self.path.stance_at(cursor);
        match change {
            Change::None => {}
            Change::Wrapped([before, after]) => {
                foot.stance = (foot.stance + self.path.stance_at(after))
                    .saturating_sub(self.path.stance_at(before));
            }
            Change::Switched(turn) => self.take_over(foot, turn, orders),
        }
        if stance != foot.stance {
            let passed = stance.wrapping_sub(foot.stance).min(foot.planned);
            foot.prints.rotate_left(passed % MOST_PRINTS);
            (foot.planned, foot.stance) = (foot.planned - passed, stance);
        }
    }

    /// A foot that is down in both gaits stays where it is. One that must come down takes a step.
    fn take_over(&self, foot: &mut Foot, turn: Turn, orders: &mut Orders) {
        let cursor = self.forecast.now.cursor;
        (foot.stance, foot.planned, orders.is_rerouted) =
            (self.path.stance_at(cursor), foot.planned.min(1), true);
        (foot.prints[0].turn, foot.goal.strayed) = (foot.prints[0].turn * turn, None);
        if self.path.phase(foot.stance, cursor).is_some() {
            return;
        }
        match self.goal(foot).filter(|_| foot.goal.is_down) {
            Some(goal) => {
                let print = &mut foot.prints[0];
                let shift = (foot.goal.ankle - goal.ankle).across(print.turn.rotate(UP));
                (print.at, print.wanted) = (print.at + shift, print.wanted + shift);
            }
            None => foot.planned = 0,
        }
    }

    /// Drops the footprints that the character is no longer heading for, and checks the ground under
    /// a foot that stands. `may_step` says that the other feet would bear the body meanwhile.
    pub fn review(&self, foot: &mut Foot, may_step: bool, orders: &mut Orders) {
        if foot.planned == 0 {
            return;
        }
        let error = |index: usize| {
            let (wanted, _) =
                footprint::wanted(self.forecast, &self.path.stances[foot.stance + index]);
            level(wanted - foot.prints[index].wanted).length()
        };
        let is_stale = |&index: &usize| {
            let landing = self.forecast.until(self.path.stances[foot.stance + index].land);
            // The farther off it is, the likelier the player is to change course again.
            landing > LEAST_SECONDS && error(index) > 0.06 + 0.3 * landing
        };
        let planned = (1..foot.planned).find(is_stale).unwrap_or(foot.planned);
        let lifting = self.forecast.until(self.path.stances[foot.stance].lift);
        let mut is_stepping = false;
        if lifting > 0.5 * STEP_SECONDS {
            let mut lag = error(0);
            if lifting < 1.0 {
                // In a walk, a foot that is left behind is no trouble until the leg has to stretch for it.
                let [ours, own] = [foot.goal.ankle, self.pose.ankle()]
                    .map(|ankle| level(ankle - self.pose.hip).length());
                lag = lag.min(ours - own);
            } else if !may_step {
                // Standing, it waits longer for the other foot, or the character would hop.
                lag *= 0.55;
            }
            let strain = foot.twist_strain().max(lag / MOST_LAG);
            let is_free =
                !foot.detour.is_step() || foot.detour.age() > 0.4 * STEP_SECONDS && lag > MOST_LAG;
            is_stepping = is_free
                && strain > if may_step && lifting > 1.2 * STEP_SECONDS { 0.55 } else { 0.9 };
        }
        foot.planned = if is_stepping { 0 } else { planned };
        if foot.planned > 0 && lifting > 0.0 {
            orders.glances[0] = Row::one(foot.prints[0].support, foot.prints[0].support);
        }
    }

    /// Asks for the footprints that the foot needs now, or if the pelvis is to `look_ahead`, soon.
    pub fn order(&self, foot: &Foot, look_ahead: bool, orders: &mut Orders) {
        let (stances, cursor) = (&self.path.stances[foot.stance..], self.forecast.now.cursor);
        let is_left = |index: &usize| {
            cursor.sample >= stances[*index].lift
                || look_ahead && self.forecast.until(stances[*index].lift) < LOOK_AHEAD
        };
        let needed = 1 + (0..stances.len().min(MOST_PRINTS) - 1).take_while(is_left).count();
        if foot.planned >= needed {
            return;
        }
        orders.is_rerouted |=
            foot.planned == 0 || foot.planned == 1 && cursor.sample > stances[0].lift + 1;
        let wanted = |stance: usize| footprint::wanted(self.forecast, &self.path.stances[stance]);
        let known = foot.planned.checked_sub(1).map(|last| foot.prints[last].at);
        let near = known.unwrap_or(self.forecast.body());
        for (index, coming) in stances[..needed].iter().enumerate().skip(foot.planned) {
            let stance = foot.stance + index;
            let (from, behind) = match known.filter(|_| index == foot.planned) {
                Some(from) => (from, Some(0.12)),
                None => (wanted(stance.saturating_sub(1)).0, (index > 0).then_some(0.5)),
            };
            let approach = Approach { from, near, behind };
            orders.surveys[orders.survey_count] =
                Survey::new(wanted(stance), coming, self.leg, approach);
            orders.survey_count += 1;
        }
    }

    /// Takes the answers, and gives this frame's goal.
    pub fn answer(
        &self,
        foot: &mut Foot,
        orders: &Orders,
        space: &Space,
        answers: &mut impl Answers,
        habit: &mut f32,
        dt: Option<f32>,
    ) -> FootGoal {
        let (mut is_rerouted, is_replanned) = (orders.is_rerouted, foot.planned == 0);
        if orders.glances[0].count > 0 {
            let spot = orders.glances[0].read(None, space, answers, &mut [Spot::default()])[0];
            let print = &mut foot.prints[0];
            let rise = UP * (spot.at.y - print.support.y);
            if rise.y.abs() > 2e-3 {
                (print.at, print.support, is_rerouted) = (print.at + rise, spot.at, true);
            }
            (print.is_solid, print.platform, print.surface) =
                (spot.is_solid, spot.platform, spot.surface);
        }
        for survey in &orders.surveys[..orders.survey_count] {
            let last = foot.planned.checked_sub(1);
            foot.prints[foot.planned] = survey.answer(space, answers, habit, |print, ground| {
                let arch = |last| {
                    Arch::new(
                        self.path,
                        foot.stance + last,
                        self.leg,
                        [&foot.prints[last], print],
                        ground,
                    )
                };
                last.map(arch).unwrap_or_default()
            });
            foot.planned += 1;
        }
        let mut goal = self.goal(foot).unwrap_or(foot.goal);
        if let Some(dt) = dt.filter(|_| is_rerouted) {
            // A foot that is asked to move by less than a step stays where it is, and does not slide.
            let shift = (foot.goal.ankle - goal.ankle).across(foot.prints[0].turn.rotate(UP));
            if is_replanned && goal.is_down && foot.goal.is_down && shift.length() < LEAST_STEP {
                (foot.prints[0].at, goal.ankle) = (foot.prints[0].at + shift, goal.ankle + shift);
            }

            const SOON: f32 = 0.01;
            let ankle = |seconds| {
                self.place(foot, self.forecast.after(seconds).cursor)
                    .map(|(placed, _)| placed.ankle)
            };
            let velocity = ankle(SOON).zip(ankle(0.0)).map(|(to, from)| (to - from) * (1.0 / SOON));
            let landing = (!goal.is_down)
                .then(|| self.forecast.until(self.path.stances[foot.stance + 1].land));
            let mut velocity = velocity.unwrap_or_default();
            match goal.strayed.zip(foot.goal.strayed).filter(|_| dt > 0.0) {
                Some((now, last)) => velocity += goal.turn.rotate(now - last) * (1.0 / dt),
                // Another gait has taken the lead, and a heel goes on rising as the pose has it.
                None if goal.is_down && foot.goal.is_down => velocity.y = foot.velocity.y,
                None => {}
            }
            foot.reroute(&goal, velocity, landing, dt);
        }
        goal
    }

    /// Where the plan has the clip's foot at a time, if it reaches so far.
    #[inline(always)]
    fn place(&self, foot: &Foot, cursor: Cursor) -> Option<(LinkPose, FootMoment)> {
        let moment = self.path.at(cursor);
        let prints = foot.prints[..foot.planned]
            .get((moment.stance as usize).checked_sub(foot.stance)?..)?;
        let placed = match self.path.phase(moment.stance as usize, cursor) {
            None => prints.first()?.under(&moment),
            Some(phase) => {
                prints.first()?.toward(prints.get(1)?, &moment).raised(prints[1].arch.at(phase))
            }
        };
        Some((placed, moment))
    }

    /// The plan, for the pose as it is. A blend or a layer may have moved its foot from the gait's.
    #[inline]
    fn goal(&self, foot: &Foot) -> Option<FootGoal> {
        let Outlook { cursor, place } = self.forecast.now;
        let (placed, moment) = self.place(foot, cursor)?;
        let phase = self.path.phase(foot.stance, cursor);
        let freedom = phase.map_or(0.0, |phase| ((0.5 - (phase - 0.5).abs()) / 0.3).smooth_step());
        let turn =
            if place.is_turning() { placed.turn * place.turn.inverse() } else { placed.turn };
        let moved = self.pose.ankle() - place.point(moment.ankle);
        let rolled = (place.way(moment.foot) - self.pose.foot) * moment.pivot;
        let stances = &self.path.stances[foot.stance..];
        let (stance, next) = (&stances[0], stances.get(1).unwrap_or(&stances[0]));
        let [heel, toe] = [0, 1].map(|it| {
            stance.thickness[it] + (next.thickness[it] - stance.thickness[it]) * moment.progress
        });
        // Two poses that stand on the floor can blend into one whose toe is under it.
        let [own, blended] =
            [moment.foot, self.pose.foot].map(|foot| moment.local.y - heel.at_least(toe - foot.y));
        let kept = Vector {
            y: moved.y.at_least(own.at_most(0.0) - blended),
            ..rolled.lerp(moved, freedom)
        };
        let margin = if freedom > 0.0 { freedom * foot.prints[1].arch.margin(moved) } else { 0.0 };
        Some(FootGoal {
            ankle: placed.ankle + turn.rotate(kept) + UP * margin,
            strayed: Some(kept),
            turn,
            floor: placed.floor,
            heading: placed.turn.rotate(stance.heading.lerp(next.heading, moment.progress)),
            steepness: placed.steepness,
            pivot: moment.pivot,
            toe_raise: self.pose.foot.y - (toe - heel),
            toe_to_lock: self.pose.foot.y
                - if phase.is_none() { stance } else { next }.locking_pitch,
            freedom,
            is_down: phase.is_none(),
        })
    }

    /// How far the pose has the hip from the gait's.
    pub fn hip_offset(&self) -> Vector {
        let Outlook { cursor, place } = self.forecast.now;
        self.pose.hip - place.point(self.path.at(cursor).hip)
    }

    /// The leg as it should be in so many `seconds`.
    #[inline(always)]
    pub fn foresee(
        &self,
        foot: &Foot,
        outlook: &Outlook,
        seconds: f32,
        hip: Vector,
    ) -> Option<AimAxis> {
        let (placed, moment) = self.place(foot, outlook.cursor)?;
        let mut ankle = placed.ankle;
        if !foot.detour.is_over() {
            ankle += foot.detour.after(seconds.at_least(0.0)).offset();
        }
        let heading = outlook.place.way(self.path.stances[moment.stance as usize].heading);
        Some(AimAxis {
            hip,
            ankle: heel::on_tiptoe([hip, ankle], (placed.turn, moment.foot), heading),
            floor: placed.floor,
            own_reach: (moment.ankle - moment.hip).length(),
            steepness: placed.steepness,
        })
    }
}
