//! A foot that has no gait. It feels the ground under it and just ahead in every frame, and locks
//! when it stops.

use super::{
    FORWARD, UP, Vector,
    animated::LegPose,
    easing,
    foot::{Foot, FootGoal, MOST_LAG, MOST_TWIST, Orders},
    footprint::Footprint,
    heel,
    legs::Leg,
    level,
    reach::AimAxis,
    scan::{Answers, Row, Spot},
    space::{Drift, Space},
    tilt_onto, twist_of,
};
use crate::math::{HalfAngle, Lane, Quat};

/// How far ahead of a swinging foot it feels, in seconds.
const ANTICIPATION: f32 = 0.14;
/// How much farther the body is expected to go before a planted foot lifts.
const STAYING: f32 = 0.06;
/// In seconds. A toe often pauses just after it has lifted.
const LEAST_SWING: f32 = 0.2;
/// Of the foot's height, in radians a second.
const RESPONSE: f32 = 30.0;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Reflex {
    /// The animated ankle and toe in the last frame, and the ankle's velocity over the ground.
    joints: [Vector; 2],
    velocity: Vector,
    is_down: bool,
    /// Seconds until a foot that has lifted may land.
    swinging: f32,
    /// What the lock has taken out of the animation.
    offset: Vector,
    twist: f32,
    /// The ground's gradient, and how fast the foot is rising to meet a change in its height.
    gradient: Vector,
    rising: f32,
    /// 0 for a body that stands, and 1 for one that walks.
    striding: f32,
}

/// One leg in one frame.
#[derive(Clone, Copy)]
pub(super) struct Feeler<'a> {
    pub leg: &'a Leg,
    pub pose: &'a LegPose,
    pub dt: f32,
}

impl Feeler<'_> {
    fn joints(&self) -> [Vector; 2] {
        [self.pose.ankle(), self.pose.ankle() + self.pose.foot]
    }

    /// How far the animation has the ankle and the toe above where they stand.
    fn lifts(&self) -> [f32; 2] {
        [0, 1].map(|joint| self.joints()[joint].y - self.leg.standing[joint])
    }

    fn heading(&self) -> Vector {
        (level(self.pose.foot) + FORWARD * 0.02).unit()
    }

    /// Starts from the foot's last goal, if it had one, and otherwise from the floor under the `body`.
    pub fn take_over(&self, foot: &mut Foot, body: Vector, orders: &mut Orders) {
        foot.reflex = Reflex { joints: self.joints(), is_down: true, ..Reflex::default() };
        if foot.planned == 0 {
            foot.prints[0] = Footprint { at: body, ..Footprint::default() };
            return;
        }
        let normal = foot.goal.turn.rotate(UP);
        foot.reflex.gradient = level(normal) * (-1.0 / normal.y.at_least(0.5));
        (foot.reflex.is_down, foot.prints[0].at.y) = (foot.goal.is_down, foot.goal.floor.y);
        (foot.planned, orders.is_rerouted) = (1, true);
    }

    /// Locks or frees the foot. `contact` is the caller's word on that, `speed` is the body's, and
    /// `may_step` says that the other feet would bear the body through a step.
    pub fn lock(
        &self,
        foot: &mut Foot,
        drift: &Drift,
        contact: Option<bool>,
        (speed, may_step): (f32, bool),
        orders: &mut Orders,
    ) {
        let (reflex, joints) = (&mut foot.reflex, self.joints());
        let moved = [0, 1].map(|joint| level(joints[joint] - drift.point(reflex.joints[joint])));
        let slid = moved[usize::from(moved[1].length_squared() < moved[0].length_squared())];
        (reflex.joints, reflex.gradient) = (joints, drift.turn.rotate(reflex.gradient));
        if self.dt <= 0.0 {
            return;
        }
        reflex.velocity = reflex.velocity.lerp(moved[0] * (1.0 / self.dt), easing(self.dt, 0.03));
        reflex.striding += ((speed / 0.4).smooth_step() - reflex.striding) * easing(self.dt, 0.2);
        // A foot that is dragged along by the body is down too: it is not going anywhere by itself.
        let still = if reflex.is_down { 0.5 * speed + 0.3 } else { 0.3 * speed + 0.2 };
        let lift = self.lifts().into_iter().fold(f32::MAX, f32::min);
        reflex.swinging = if reflex.is_down { LEAST_SWING } else { reflex.swinging - self.dt };
        let may_land = reflex.is_down || reflex.swinging <= 0.0;
        let is_down = contact.unwrap_or(may_land && lift < 0.2 && slid.length() < still * self.dt);
        if is_down {
            reflex.offset = level(drift.turn.rotate(reflex.offset)) - slid;
            reflex.twist += twist_of(drift.turn);
        }
        let strain =
            (reflex.offset.length() / MOST_LAG).max(reflex.twist.abs() / (0.9 * MOST_TWIST));
        let is_strained = strain > if may_step && !foot.detour.is_step() { 0.55 } else { 1.0 };
        if is_strained || reflex.is_down && !is_down {
            (reflex.offset, reflex.twist, orders.is_rerouted) = (Vector::zero(), 0.0, true);
        }
        reflex.is_down = is_down;
    }

    pub fn order(&self, foot: &Foot, orders: &mut Orders) {
        let (reflex, heading, near) = (&foot.reflex, self.heading(), foot.prints[0].at);
        let ankle = self.pose.ankle() + reflex.offset + foot.detour.offset();
        let tip = ankle + self.pose.foot + heading * self.leg.overhang[1];
        let heel = ankle - heading * self.leg.overhang[0];
        orders.glances[0] = Row { start: heel, step: level(tip - heel), count: 2, near };
        if !reflex.is_down {
            let ahead = reflex.velocity * ANTICIPATION;
            let leading = if ahead.dot(heading) < 0.0 { heel } else { tip };
            orders.glances[1] = Row::one(leading + ahead, near);
        }
    }

    /// Takes the answers, and gives this frame's goal.
    pub fn answer(
        &self,
        foot: &mut Foot,
        orders: &Orders,
        space: &Space,
        answers: &mut impl Answers,
        dt: Option<f32>,
    ) -> FootGoal {
        let (mut under, mut ahead) = ([Spot::default(); 2], [Spot::default()]);
        orders.glances[0].read(None, space, answers, &mut under);
        let ahead = orders.glances[1].read(None, space, answers, &mut ahead);
        let (reflex, print) = (&mut foot.reflex, &mut foot.prints[0]);
        let place = level(self.pose.ankle() + reflex.offset);
        let gradient = (under[0].gradient + under[1].gradient) * 0.5;
        reflex.gradient = reflex.gradient.lerp(gradient, dt.map_or(1.0, |dt| easing(dt, 0.04)));

        // Each spot gives a height for the ground under the ankle, if it sloped as the foot does.
        let implied = |spot: &Spot| {
            if spot.is_solid {
                Spot { gradient: reflex.gradient, ..*spot }.height_at(place)
            } else {
                0.0
            }
        };
        let bearing = under[usize::from(implied(&under[1]) > implied(&under[0]))];
        let wanted = ahead.iter().map(implied).fold(implied(&bearing), f32::max);
        let mut height = wanted;
        if let Some(dt) = dt {
            let (error, decay) =
                (print.at.y + reflex.gradient.dot(place - print.at) - wanted, 1.0 + RESPONSE * dt);
            reflex.rising = (reflex.rising - error * RESPONSE * RESPONSE * dt) / (decay * decay);
            let room = self.lifts().into_iter().fold(f32::MAX, f32::min).at_least(0.0);
            height = (wanted + error + reflex.rising * dt).at_least(implied(&bearing) - room);
        }
        let turn = tilt_onto(reflex.gradient)
            * Quat::about(UP, HalfAngle::from_approx_angle(reflex.twist));
        let Spot { at: support, platform, surface, is_solid, .. } = bearing;
        let at = place + UP * height;
        *print = Footprint {
            at,
            turn,
            wanted: at,
            support,
            platform,
            surface,
            is_solid,
            ..Footprint::default()
        };
        foot.planned = 1;

        let [heel, toe] = self.lifts();
        let goal = FootGoal {
            ankle: at + turn.rotate(UP * self.pose.ankle().y),
            turn,
            floor: at,
            heading: turn.rotate(self.heading()),
            steepness: (reflex.gradient.length() / 0.4).smooth_step() * reflex.striding,
            pivot: 1.0 - ((toe - heel) / 0.03).smooth_step(),
            toe_raise: toe - heel,
            toe_to_lock: toe - heel,
            freedom: 0.0,
            strayed: None,
            is_down: reflex.is_down,
        };
        if let Some(dt) = dt.filter(|_| orders.is_rerouted) {
            let (velocity, landing) =
                if goal.is_down { (Vector::zero(), None) } else { (reflex.velocity, Some(0.25)) };
            foot.reroute(&goal, velocity, landing, dt);
        }
        goal
    }

    /// The leg as it would be after the body has travelled so far.
    pub fn foresee(&self, foot: &Foot, travel: Vector) -> AimAxis {
        let FootGoal { ankle, turn, floor, heading, steepness, .. } = foot.goal;
        let stays = if foot.goal.is_down { STAYING } else { 0.0 };
        let onward = travel * (1.0 - stays / travel.length().at_least(stays + 1e-6));
        let (hip, onward) =
            (self.pose.hip + travel, onward + UP * foot.reflex.gradient.dot(onward));
        AimAxis {
            hip,
            ankle: heel::on_tiptoe([hip, ankle + onward], (turn, self.pose.foot), heading),
            floor: floor + onward,
            own_reach: (self.pose.thigh + self.pose.shin).length(),
            steepness,
        }
    }
}
