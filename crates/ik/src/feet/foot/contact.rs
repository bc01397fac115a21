//! Whether a foot is locked. It lifts and lands with the animation, unless a lock is so strained that it has to take a
//! step of its own.

use super::Foot;
use crate::{
    feet::{
        animated::FootPose,
        geometry::{LEFT, Vector, capped, level, ramp},
        legs::Leg,
        steps::{Contact, LONGEST_STANCE, NEVER, Steps},
        swing::SwingPlan,
    },
    math::Lane,
};

/// A landing that is farther off than so many seconds is not planned for yet.
const LONGEST_SWING: f32 = 0.8;
/// Nor is one that is more than this far ahead.
const LONGEST_STRIDE: f32 = 2.2;
/// A foot that is down stays down, if the animation's swing has less than so many seconds left.
const SHORTEST_SWING: f32 = 0.12;
/// A body that is faster than this, in legs a second, overtakes a corrective step.
const OVERTAKING: f32 = 3.2;
/// A foot that has left early comes down again if the animation keeps it down for so many seconds more.
const STAYING: f32 = 0.65;
/// A step that is going nowhere comes down again within so many seconds.
const GIVING_UP: f32 = 0.1;
/// A foot that lands farther than this from its foothold may be over other ground.
const ASTRAY: f32 = 0.2;
/// A foot that lands loses this much of its speed at once, in legs a second.
const LANDING_SPEED: f32 = 4.0;
/// It coasts on with the rest, up to this much.
const MOST_COASTING: f32 = 8.0;
/// A body that stands still takes so many steps with one foot at most, to put it in its place.
const MOST_RETRIES: u8 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::feet) enum Phase {
    #[default]
    Stance,
    /// It lands when the animation does.
    Swing,
    /// It lands after so many seconds, whatever the animation does.
    Step(f32),
}

/// What a foot owes to its partner, at the end of the animation's stance.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::feet) enum Duty {
    #[default]
    Free,
    /// The partner is not swinging, so a foot that is down may stay down for it.
    MayWait,
    /// The partner is taking a step of its own, or is about to, so this foot lifts late.
    MustBear,
}

/// When a foot is really going to lift and land, in seconds from now.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::feet) struct Timing {
    pub lift: f32,
    pub land: f32,
    pub next_lift: f32,
    /// Whether the swing is so long that only its next part is planned. Then `land` is the end of that part.
    pub is_open: bool,
}

impl Foot {
    /// `speed` is the body's.
    #[inline]
    pub(in crate::feet) fn timing(&self, contact: Contact, speed: f32) -> Timing {
        let Contact { is_down, lift, land, next_lift } = contact;
        let leaves = if is_down { lift } else { next_lift };
        let swing = |lift: f32| {
            let end = lift + LONGEST_SWING.min(LONGEST_STRIDE / speed);
            if land > end {
                Timing { lift, land: end, next_lift: end, is_open: true }
            } else {
                Timing { lift, land, next_lift, is_open: false }
            }
        };
        match self.phase {
            Phase::Stance if is_down => swing(lift),
            Phase::Stance => Timing {
                lift: leaves,
                land: leaves + NEVER,
                next_lift: leaves + NEVER,
                is_open: true,
            },
            Phase::Swing => swing(0.0),
            Phase::Step(left) => {
                Timing { lift: 0.0, land: left, next_lift: leaves.at_least(left), is_open: false }
            }
        }
    }

    #[inline]
    pub(in crate::feet) fn partners_duty(&self) -> Duty {
        match self.phase {
            Phase::Swing => Duty::Free,
            Phase::Stance if !self.was_down => Duty::MustBear,
            Phase::Step(left) if self.step_lift > 0.0 && left > 0.03 => Duty::MustBear,
            _ => Duty::MayWait,
        }
    }

    /// How much farther than a swing it keeps from risers. A step of its own may travel right along one.
    #[inline]
    pub(in crate::feet) fn step_margin(&self) -> f32 {
        0.05 * f32::from(self.step_lift > 0.0)
    }

    /// Whether it is down, and has reason to lift as soon as it can.
    pub(in crate::feet) fn may_be_waiting(&self) -> bool {
        self.phase == Phase::Stance
            && (!self.was_down || self.corrections.offset.value.length() > 0.15)
    }

    /// Notes how fast the animation moves the ankle.
    #[inline]
    pub(in crate::feet) fn watch(&mut self, ankle: Vector, dt: f32) {
        if dt > 1e-4 {
            self.animated_speed = (ankle - self.animated_ankle).length() / dt;
        }
        self.animated_ankle = ankle;
    }

    /// Follows the animation into a new frame. A foot that is left in `Step(0.0)` lands once it has moved. `speed` is
    /// the body's.
    #[inline]
    pub(in crate::feet) fn follow(
        &mut self,
        (contact, pose, is_continuous): (Contact, &FootPose, bool),
        duty: Duty,
        speed: f32,
        dt: f32,
    ) {
        let was_down = core::mem::replace(&mut self.was_down, contact.is_down);
        let has_lifted = was_down && !contact.is_down;
        if has_lifted {
            self.retries = 0;
        }
        let is_late = !contact.is_down
            && contact.land > if duty == Duty::Free { SHORTEST_SWING } else { LONGEST_SWING };
        let is_overtaken =
            |left: f32| speed > OVERTAKING && contact.is_down && contact.lift < left + 0.06;
        match self.phase {
            Phase::Stance if has_lifted && duty != Duty::MustBear || is_late => {
                self.lift_off(Phase::Swing, 0.0)
            }
            Phase::Swing if contact.is_down && !was_down => {
                self.phase = Phase::Step(
                    self.time_to_settle(pose, is_continuous).at_most(0.35 * contact.lift),
                );
            }
            Phase::Swing if contact.is_down && contact.lift > STAYING => {
                self.phase = Phase::Step(0.2)
            }
            Phase::Step(left) if has_lifted || self.step_lift > 0.0 && is_overtaken(left) => {
                self.phase = Phase::Swing
            }
            Phase::Step(left) if self.is_stalled() && left > GIVING_UP => {
                self.phase = Phase::Step(GIVING_UP)
            }
            Phase::Step(left) => self.phase = Phase::Step((left - dt).at_least(0.0)),
            _ => {}
        }
    }

    /// Whether a corrective step has hardly moved the foot, by the time that it should be well on its way.
    fn is_stalled(&self) -> bool {
        self.step_lift > 0.0 && self.elapsed > 0.09 && self.velocity.length() < 0.35
    }

    /// How long a swinging foot needs to come down, now that the animation has it down. After a stop in the middle of
    /// a stride, it may be far from the ground or from its place.
    fn time_to_settle(&self, pose: &FootPose, is_continuous: bool) -> f32 {
        if is_continuous {
            return 0.0;
        }
        let ground = self.plan.as_ref().map_or(&self.support, |plan| &plan.foothold).plane;
        let height = (self.ball.y - ground.height(self.ball)).abs();
        let way = height + pose.clearance(self.thickness);
        if way < 0.02 { 0.0 } else { (way / 8.0).square_root().at_most(0.25) }
    }

    fn lift_off(&mut self, phase: Phase, step_lift: f32) {
        // A plan that was made for the animation's swing is no use for a step.
        self.plan.take_if(|_| step_lift > 0.0);
        self.rebase(|foot| (foot.phase, foot.step_lift, foot.elapsed) = (phase, step_lift, 0.0));
    }

    /// Locks the foot where it is.
    pub(in crate::feet) fn land(&mut self) {
        self.rebase(|foot| {
            if let Some(plan) = foot.plan.take() {
                (foot.support, foot.shift) = (plan.foothold, foot.landing.shift);
                // A foot that is far from its foothold knows no more of the ground than its own height tells it.
                let (plane, ball) = (&mut foot.support.plane, foot.ball);
                if !plan.is_planar && level(plane.at - ball).length() > ASTRAY {
                    plane.at =
                        Vector { y: plane.height(ball).within(ball.y - 0.1, ball.y), ..ball };
                }
            }
            let excess = foot.velocity - capped(foot.velocity, LANDING_SPEED);
            foot.coasting = capped(excess, MOST_COASTING);
            foot.corrections.clearance = Default::default();
            (foot.phase, foot.velocity) = (Phase::Stance, Vector::zero());
        });
        (self.sidestep, self.step_lift, self.elapsed) = (Vector::zero(), 0.0, 0.0);
        self.underfoot.forget();
    }

    /// How far a lock is about to be strained. Above 1, the foot should take a step.
    pub(in crate::feet) fn strain(&self, leg: &Leg, steps: &Steps) -> f32 {
        /// A foot that stands is moved once it is this far out of place. One that walks waits until it is this far out.
        const OUT_OF_PLACE: [f32; 2] = [0.11, 0.32];
        /// A walking foot may be this far toward the other side.
        const INWARD: f32 = 0.28;
        /// A biped does not stay astride stairs, with a foot this far above or below its floor.
        const ASTRIDE: f32 = 0.27;
        /// A standing foot is moved once it is yawed so far outward or inward.
        const YAWED: [f32; 2] = [0.45, 0.3];
        let lift = self.timing(steps.contact, 0.0).lift;
        let is_standing = lift > LONGEST_STANCE;
        let moment = steps.forecast.after(if is_standing { 0.04 } else { lift.at_most(0.9) });
        // A foot that came down early goes on with its swing when it can, if there is enough of that left.
        if !steps.contact.is_down {
            return 3.0 - steps.contact.land;
        }
        let pose = steps.at(&moment);
        let offset = level(self.ball - pose.toe) - self.shift;
        if is_standing {
            // A foot that a blend is moving is about to walk, or has yet to come to its place.
            if self.animated_speed > 0.4 {
                return 0.0;
            }
            let outward = (self.corrections.yaw.value - moment.angle) * leg.side;
            // Steps that have not helped are not tried for ever. The other foot may be in the way.
            let has_given_up = self.retries >= MOST_RETRIES && steps.forecast.travel.is_still();
            let is_astride = leg.is_erect && self.ball.y.abs() > ASTRIDE;
            let is_insecure = !self.support.is_walkable || is_astride || self.is_perched();
            let is_unsound = self.elapsed > 0.3 - 3.0 * self.shortfall.length()
                && (self.shortfall.length() > 0.01 || is_insecure);
            let is_misplaced = !has_given_up && (self.sidestep != Vector::zero() || is_unsound);
            let strain = (offset.length() / OUT_OF_PLACE[usize::from(has_given_up)])
                .max(outward / YAWED[0])
                .max(-outward / YAWED[1]);
            // Each further try counts for less, so the other foot gets its turn.
            let strain = strain / f32::from(self.retries.saturating_sub(MOST_RETRIES - 1).max(1));
            // A foot that cannot reach the ground goes first, since it could not bear the body. If that has not helped,
            // the other one is probably in its way.
            return strain.max(if is_misplaced {
                1.5 + 100.0 * self.shortfall.length() * f32::from(self.retries < 2)
            } else {
                0.0
            });
        }
        let inward = steps.forecast.facing.then(moment.yaw).rotate(LEFT) * -leg.side;
        let crossed =
            (self.ball - pose.hip).dot(inward) - (pose.toe - pose.hip).dot(inward).at_least(0.0);
        // An offset that leaves the foot nearer to its hip is no strain.
        let farther = level(self.ball - self.shift - pose.hip).length()
            - level(pose.toe - pose.hip).length().at_least(0.3);
        (farther / OUT_OF_PLACE[1]).max(crossed / INWARD)
    }

    /// How far the body should hang back toward a planted foot that is about to be out of its reach.
    pub(in crate::feet) fn tug(&self, steps: &Steps) -> Vector {
        let lift = self.timing(steps.contact, 0.0).lift;
        let pose = steps.at(&steps.forecast.after(lift.at_most(0.25)));
        let out = level(self.ball - self.shift - pose.hip);
        let farther = out.length() - level(pose.toe - pose.hip).length().at_least(0.22);
        out.unit() * (ramp(farther - 0.05, 0.1) * f32::from(lift < LONGEST_STANCE))
    }

    /// Gives up a corrective step that has only just begun, if the best foothold is where the foot already stands.
    pub(in crate::feet) fn cancel_needless_step(&mut self, dt: f32) {
        let is_new =
            matches!(self.phase, Phase::Step(_)) && self.step_lift > 0.0 && self.elapsed <= dt;
        let is_there = level(self.landing.ball - self.ball).length() < 0.05
            && (self.landing.yaw - self.corrections.yaw.value).abs() < 0.2;
        let is_sure = |plan: &SwingPlan| !plan.is_stale && plan.foothold.is_walkable;
        if is_new && is_there && self.plan.as_ref().is_some_and(is_sure) {
            self.land();
        }
    }

    /// Moves the next foothold toward the `body`, if the leg cannot reach this one.
    pub(in crate::feet) fn draw_in(&mut self, body: Vector) {
        if self.shortfall.length() > 0.01 {
            self.sidestep = self.shift + capped(level(body - self.ball) * 0.5, 0.25);
        }
    }

    /// Lifts a strained foot. It takes a step of so many `seconds`, unless the animation is about to lift it anyway.
    /// A step counts as a retry if the body `is_still`.
    pub(in crate::feet) fn step(&mut self, contact: Contact, seconds: f32, is_still: bool) {
        const STEP_LIFT: f32 = 0.08;
        self.retries = if is_still { self.retries.saturating_add(1) } else { 0 };
        let joins_swing =
            if contact.is_down { contact.lift < seconds } else { contact.land > seconds };
        self.lift_off(if joins_swing { Phase::Swing } else { Phase::Step(seconds) }, STEP_LIFT);
    }

    /// Brings a foot down sooner, so that another can lift. `body` is where the body will be once that one has stepped.
    /// The animation's own swing is cut short only if that one `has_time` for it.
    pub(in crate::feet) fn hurry(
        &mut self,
        (contact, pose): (Contact, &FootPose),
        body: Vector,
        has_time: bool,
    ) {
        const HURRIED: f32 = 0.14;
        /// A step of its own is nearer to the ground, and ends within so many seconds.
        const CUT_SHORT: f32 = 0.08;
        /// A foot that would be farther than this from the body could not bear it.
        const FARTHEST: f32 = 0.44;
        let seconds = (pose.clearance(self.thickness) / 10.0)
            .square_root()
            .within(0.05, HURRIED)
            .max(self.velocity.length() / 25.0);
        let is_near = level(self.ball + self.velocity * (0.5 * seconds) - self.sole - body)
            .length()
            < FARTHEST;
        match self.phase {
            Phase::Swing
                if !contact.is_down && contact.land > seconds + 0.03 && is_near && has_time =>
            {
                self.phase = Phase::Step(seconds)
            }
            Phase::Step(left) => self.phase = Phase::Step(left.at_most(CUT_SHORT)),
            _ => {}
        }
    }
}
