//! When a heel rises beyond the clip's, and how the foot rolls onto its toe.

use super::{UP, animated::LegPose, foot::FootGoal, legs::Leg, level, ramp};
use crate::math::{HalfAngle, Lane, Lanes, Quat, Vec3};

/// The most that a heel rises beyond the clip's, and the share of it that the pelvis counts on.
const MOST_ROLL: f64 = 0.6;
const ROLL_PLANNED: f64 = 0.7;
/// About the angle by which a shin leans over its foot before the heel rises: for a foot that is under
/// the body, and one that is left behind.
const MOST_FLEX: [f64; 2] = [0.75, 0.35];

/// In radians a second: how fast a heel that is in the air comes round to the angle asked of it.
const SETTLING: f64 = 25.0;

/// The angle by which a heel is raised. On the ground that is what the leg needs. In the air the need
/// can end at once, as the foot passes the vertical, so there the heel keeps its speed and settles.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Heel<L = f32> {
    /// Each with its rate: what was asked, and how far the heel is from that.
    asked: [L; 2],
    lag: [L; 2],
}

impl<L: Lanes<One = f32>> Heel<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn blank(zero: L) -> Self {
        Self { asked: [zero; 2], lag: [zero; 2] }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lane(&self, lane: usize) -> Heel {
        let Self { asked: [angle, speed], lag: [lag, rate] } = self;
        Heel { asked: [angle.lane(lane), speed.lane(lane)], lag: [lag.lane(lane), rate.lane(lane)] }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_lane(&mut self, lane: usize, heel: &Heel) {
        for order in 0..2 {
            self.asked[order].set_lane(lane, heel.asked[order]);
            self.lag[order].set_lane(lane, heel.lag[order]);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self {
            asked: [
                L::select(mask, yes.asked[0], no.asked[0]),
                L::select(mask, yes.asked[1], no.asked[1]),
            ],
            lag: [L::select(mask, yes.lag[0], no.lag[0]), L::select(mask, yes.lag[1], no.lag[1])],
        }
    }

    /// `dt` is negative in the first frame.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn follow(&mut self, angle: L, is_down: L::Mask, dt: L) -> L {
        let (zero, settling) = (dt.like(0.0), dt.like(SETTLING));
        let ([lag, rate], asked) = (self.lag, (angle - self.asked[0]) / dt);
        let rate = L::select(is_down, rate, rate - (asked - self.asked[1]));
        let decay = dt.like(1.0) + settling * dt;
        let rate = (rate - lag * settling * settling * dt) / (decay * decay);
        let later = Self { asked: [angle, asked], lag: [lag + rate * dt, rate] };
        let fresh = Self { asked: [angle, zero], lag: [zero; 2] };
        *self = Self::select(
            dt.like(1e-4).below(dt),
            later,
            Self::select(dt.below(zero), fresh, *self),
        );
        let is_settled = (self.lag[0].unsigned() + self.lag[1].unsigned()).below(dt.like(1e-3));
        *self = Self::select(is_settled, Self { lag: [zero; 2], ..*self }, *self);
        (angle + self.lag[0]).within(zero, dt.like(2.0 * MOST_ROLL))
    }
}

/// What the heel goes by of a [`FootGoal`].
#[derive(Clone, Copy)]
pub(super) struct Stand<L> {
    pub ankle: Vec3<L>,
    pub turn: Quat<L>,
    heading: Vec3<L>,
    pub steepness: L,
    pivot: L,
    toe_raise: L,
    toe_to_lock: L,
    freedom: L,
    pub is_down: L,
}

impl<L: Lanes<One = f32>> Stand<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn blank(zero: L) -> Self {
        let v = Vec3::new(zero, zero, zero);
        Self {
            ankle: v,
            turn: Quat { v, w: zero },
            heading: v,
            steepness: zero,
            pivot: zero,
            toe_raise: zero,
            toe_to_lock: zero,
            freedom: zero,
            is_down: zero,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_lane(&mut self, lane: usize, goal: &FootGoal) {
        self.ankle.set_lane(lane, goal.ankle);
        self.turn.set_lane(lane, goal.turn);
        self.heading.set_lane(lane, goal.heading);
        self.steepness.set_lane(lane, goal.steepness);
        self.pivot.set_lane(lane, goal.pivot);
        self.toe_raise.set_lane(lane, goal.toe_raise);
        self.toe_to_lock.set_lane(lane, goal.toe_to_lock);
        self.freedom.set_lane(lane, goal.freedom);
        self.is_down.set_flag(lane, goal.is_down);
    }
}

/// A goal with its heel raised.
#[derive(Clone, Copy)]
pub(super) struct Rolled<L> {
    pub ankle: Vec3<L>,
    pub turn: Quat<L>,
    /// The turn vector that keeps the toes on the ground.
    pub toe: Vec3<L>,
}

impl<L: Lane> Rolled<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn not(goal: &Stand<L>) -> Self {
        Self { ankle: goal.ankle, turn: goal.turn, toe: Vec3::<f32>::zero().splat(goal.pivot) }
    }
}

/// The angle by which a foot could still pitch down before it stood on its point.
#[cfg_attr(not(debug_assertions), inline(always))]
fn room_to_roll<L: Lane>(foot: Vec3<L>, heading: Vec3<L>) -> L {
    let ahead = foot.dot(heading) * foot.length_squared().inverse_root();
    (ahead - ahead.like(0.3)).within(ahead.like(0.0), ahead.like(MOST_ROLL))
}

/// Only a foot that is behind its hip rises to reach.
#[cfg_attr(not(debug_assertions), inline(always))]
fn trailing<L: Lane>(hip: Vec3<L>, ankle: Vec3<L>, heading: Vec3<L>) -> L {
    let behind = level(hip - ankle).dot(heading);
    ((behind - behind.like(0.06)) * behind.like(1.0 / 0.28)).smooth_step()
}

/// What a foot pitches about.
#[cfg_attr(not(debug_assertions), inline(always))]
fn axle<L: Lane>(heading: Vec3<L>) -> Vec3<L> {
    Vec3::new(heading.z, heading.y.like(0.0), -heading.x).unit()
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn pitch<L: Lane>(axle: Vec3<L>, angle: L) -> Quat<L> {
    Quat::about(axle, HalfAngle::from_approx_angle(angle))
}

/// Where the ankle would be with the heel as high as the pelvis may count on. `turn` takes `foot` to
/// where it is.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn on_tiptoe<L: Lane>(
    [hip, ankle]: [Vec3<L>; 2],
    (turn, foot): (Quat<L>, Vec3<L>),
    heading: Vec3<L>,
) -> Vec3<L> {
    let share = hip.x.like(ROLL_PLANNED) * trailing(hip, ankle, heading);
    let rises = share.like(0.0).below(share);
    if !L::any(rises) {
        return ankle;
    }
    let foot = turn.rotate(foot);
    let rolled = pitch(axle(heading), share * room_to_roll(foot, heading)).rotate(foot);
    Vec3::select(rises, ankle + foot - rolled, ankle)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn together<L: Lane>(one: L, other: L) -> L {
    (one * one + other * other).square_root()
}

/// A foot at its goal, before it rolls.
pub(super) struct Rolling<'a, L> {
    pose: &'a LegPose<L>,
    goal: &'a Stand<L>,
    /// From the ankle to the hip, and to the toe.
    line: Vec3<L>,
    foot: Vec3<L>,
    size: L,
    axle: Vec3<L>,
    trailing: L,
}

impl<'a, L: Lane> Rolling<'a, L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(pose: &'a LegPose<L>, goal: &'a Stand<L>, hip: Vec3<L>) -> Self {
        Self {
            pose,
            goal,
            line: hip - goal.ankle,
            foot: goal.turn.rotate(pose.foot),
            size: pose.foot.length() + hip.x.like(1e-6),
            axle: axle(goal.heading),
            trailing: trailing(hip, goal.ankle, goal.heading),
        }
    }

    /// The angle that a leg needs, to reach no farther than `comfort` and to spare its ankle.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn needed(&self, leg: &Leg, bones: [L; 2], comfort: L) -> L {
        let distance = self.line.length() + comfort.like(1e-6);
        together(self.to_reach(distance, comfort), self.to_flex(leg, bones, distance))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn to_reach(&self, distance: L, comfort: L) -> L {
        const EASE: f64 = 0.025;
        /// A heel stays down for a gain in reach of much less than this.
        const WORTHWHILE: f64 = 0.03;
        let (zero, over) = (comfort.like(0.0), distance - comfort + comfort.like(EASE));
        let rises = zero.below(over) & zero.below(self.trailing);
        if !L::any(rises) {
            return zero;
        }
        let room = room_to_roll(self.foot, self.goal.heading) * self.trailing;
        let gain =
            distance - (self.foot - pitch(self.axle, room).rotate(self.foot) - self.line).length();
        let share = ramp(over, 2.0 * EASE) * gain.at_least(zero)
            / (gain * gain + gain.like(WORTHWHILE * WORTHWHILE));
        let damping = (share.like(1.0) + share * share * share * share).square_root().square_root();
        L::select(rises, room * share / damping, zero)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn to_flex(&self, leg: &Leg, [thigh, shin]: [L; 2], distance: L) -> L {
        let Self { pose, line, foot, size, axle, .. } = *self;
        let (zero, one, tiny) = (size.like(0.0), size.like(1.0), size.like(1e-9));
        let along = ((distance * distance + shin * shin - thigh * thigh)
            / ((distance + distance) * shin + tiny))
            .within(-one, one);
        // Where the shin will point, if the knee goes the way that it does in the pose.
        let side = pose.thigh.cross(pose.shin).dot(axle) * one.like(50.0) + one.like(2.0);
        let across = (one - along * along).square_root() * side.within(-one, one);
        let knee = line * along + axle.cross(line) * across;
        // From here on, each is a cosine times the foot's size.
        let own = -pose.shin.dot(pose.foot) / (shin + tiny);
        let flex = one.like(MOST_FLEX[0]) + one.like(MOST_FLEX[1] - MOST_FLEX[0]) * self.trailing;
        let over = knee.dot(foot) / distance
            - own.at_least(one.splat(leg.standing[1] - leg.standing[0]) + flex * size);
        let rises = zero.below(over);
        if !L::any(rises) {
            return zero;
        }
        let (angle, most) = (ramp(over / size, 0.2), one.like(MOST_ROLL));
        L::select(rises, most * angle / together(most, angle), zero)
    }

    /// Pitches a foot down by an angle, where it has any `care`. A raised toe comes down before the
    /// heel goes up.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn roll(&self, angle: L, care: L) -> Rolled<L> {
        let (&Self { goal, foot, .. }, zero, one) = (self, care.like(0.0), care.like(1.0));
        let spare = ramp(goal.toe_raise, 0.032) * (one - goal.pivot);
        // People come down flat on a stair, and not on the heel.
        let flatten = one.like(0.8) * goal.steepness * spare / self.size;
        let (rolls, flat) = (zero.below(care) & zero.below(angle + flatten), Rolled::not(goal));
        if !L::any(rolls) {
            return flat;
        }
        let (roll, normal) =
            (pitch(self.axle, together(angle, flatten) * care), goal.turn.rotate(UP.splat(one)));
        let lift = foot - roll.rotate(foot);
        // A foot that points straight down rolls without rising, and is still on its toe.
        let rise = lift.dot(normal).at_least(one.like(0.5) * lift.length()) + one.like(1e-6);
        // The rise is eased. The shift along the ground hardly is, or the toe would slide meanwhile.
        let on_toe = goal.pivot.at_least(ramp(rise - spare, 0.01) / rise);
        let unlocked = goal.toe_to_lock.at_least(zero) * (one - goal.pivot);
        let held = goal.pivot.at_least(ramp(rise - unlocked, 0.001) / rise);
        let ankle = goal.ankle + lift.across(normal) * held + normal * (lift.dot(normal) * on_toe);
        Rolled {
            ankle: Vec3::select(rolls, ankle, flat.ankle),
            turn: Quat::select(rolls, roll * goal.turn, flat.turn),
            toe: Vec3::select(
                rolls,
                roll.rotation_vector() * (-on_toe * (one - goal.freedom)),
                flat.toe,
            ),
        }
    }
}
