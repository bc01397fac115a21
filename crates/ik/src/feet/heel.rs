//! When a heel rises beyond the clip's, and how the foot rolls onto its toe.

use super::{
    Turn, UP, Vector,
    foot::Goal,
    legs::{Leg, LegPose},
    level, ramp,
};
use crate::math::{HalfAngle, Lane, Quat, Vec3};

/// The most that a heel rises beyond the clip's, and the share of it that the pelvis counts on.
const MOST_ROLL: f32 = 0.6;
const ROLL_PLANNED: f32 = 0.7;
/// About the angle by which a shin leans over its foot before the heel rises: for a foot that is under
/// the body, and one that is left behind.
const MOST_FLEX: [f32; 2] = [0.75, 0.35];

/// In radians a second: how fast a heel that is in the air comes round to the angle asked of it.
const SETTLING: f32 = 25.0;

/// The angle by which a heel is raised. On the ground that is what the leg needs. In the air the need
/// can end at once, as the foot passes the vertical, so there the heel keeps its speed and settles.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "record", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Heel {
    /// Each with its rate: what was asked, and how far the heel is from that.
    asked: [f32; 2],
    lag: [f32; 2],
}

impl Heel {
    /// `dt` is `None` in the first frame.
    #[inline]
    pub fn follow(&mut self, angle: f32, is_down: bool, dt: Option<f32>) -> f32 {
        match dt {
            None => *self = Self { asked: [angle, 0.0], lag: [0.0; 2] },
            Some(dt) if dt > 1e-4 => {
                let ([lag, mut rate], asked) = (self.lag, (angle - self.asked[0]) / dt);
                if !is_down {
                    rate -= asked - self.asked[1];
                }
                let decay = 1.0 + SETTLING * dt;
                rate = (rate - lag * SETTLING * SETTLING * dt) / (decay * decay);
                *self = Self { asked: [angle, asked], lag: [lag + rate * dt, rate] };
            }
            Some(_) => {}
        }
        if self.lag[0].abs() + self.lag[1].abs() < 1e-3 {
            self.lag = [0.0; 2];
        }
        (angle + self.lag[0]).within(0.0, 2.0 * MOST_ROLL)
    }
}

/// A goal with its heel raised.
pub(super) struct Rolled {
    pub ankle: Vector,
    pub turn: Turn,
    /// The turn vector that keeps the toes on the ground.
    pub toe: Vector,
}

impl Rolled {
    #[inline]
    pub fn not(goal: &Goal) -> Self {
        Self { ankle: goal.ankle, turn: goal.turn, toe: Vector::zero() }
    }
}

/// The angle by which a foot could still pitch down before it stood on its point.
#[inline]
fn room_to_roll(foot: Vector, heading: Vector) -> f32 {
    (foot.dot(heading) * foot.length_squared().inverse_root() - 0.3).within(0.0, MOST_ROLL)
}

/// Only a foot that is behind its hip rises to reach.
#[inline]
fn trailing(hip: Vector, ankle: Vector, heading: Vector) -> f32 {
    ((level(hip - ankle).dot(heading) - 0.06) / 0.28).smooth_step()
}

/// What a foot pitches about.
#[inline]
fn axle(heading: Vector) -> Vector {
    Vec3::new(heading.z, 0.0, -heading.x).unit()
}

#[inline]
fn pitch(axle: Vector, angle: f32) -> Turn {
    Quat::about(axle, HalfAngle::from_turn(angle))
}

/// Where the ankle would be with the heel as high as the pelvis may count on.
#[inline]
pub(super) fn on_tiptoe(
    hip: Vector,
    ankle: Vector,
    foot: impl FnOnce() -> Vector,
    heading: Vector,
) -> Vector {
    match ROLL_PLANNED * trailing(hip, ankle, heading) {
        0.0 => ankle,
        share => {
            let foot = foot();
            ankle + foot - pitch(axle(heading), share * room_to_roll(foot, heading)).rotate(foot)
        }
    }
}

#[inline]
fn together(one: f32, other: f32) -> f32 {
    (one * one + other * other).square_root()
}

/// A foot at its goal, before it rolls.
pub(super) struct Rolling<'a> {
    pose: &'a LegPose,
    goal: &'a Goal,
    /// From the ankle to the hip, and to the toe.
    line: Vector,
    foot: Vector,
    size: f32,
    axle: Vector,
    trailing: f32,
}

impl<'a> Rolling<'a> {
    #[inline]
    pub fn new(pose: &'a LegPose, goal: &'a Goal, hip: Vector) -> Self {
        Self {
            pose,
            goal,
            line: hip - goal.ankle,
            foot: goal.turn.rotate(pose.foot),
            size: pose.foot.length() + 1e-6,
            axle: axle(goal.heading),
            trailing: trailing(hip, goal.ankle, goal.heading),
        }
    }

    /// The angle that a leg needs, to reach no farther than `comfort` and to spare its ankle.
    #[inline]
    pub fn needed(&self, leg: &Leg, bones: [f32; 2], comfort: f32) -> f32 {
        let distance = self.line.length() + 1e-6;
        together(self.to_reach(distance, comfort), self.to_flex(leg, bones, distance))
    }

    #[inline]
    fn to_reach(&self, distance: f32, comfort: f32) -> f32 {
        const EASE: f32 = 0.025;
        /// A heel stays down for a gain in reach of much less than this.
        const WORTHWHILE: f32 = 0.03;
        if distance < comfort - EASE || self.trailing == 0.0 {
            return 0.0;
        }
        let room = room_to_roll(self.foot, self.goal.heading) * self.trailing;
        let gain =
            distance - (self.foot - pitch(self.axle, room).rotate(self.foot) - self.line).length();
        let share = ramp(distance - comfort + EASE, 2.0 * EASE) * gain.at_least(0.0)
            / (gain * gain + WORTHWHILE * WORTHWHILE);
        room * share / (1.0 + share * share * share * share).square_root().square_root()
    }

    #[inline]
    fn to_flex(&self, leg: &Leg, [thigh, shin]: [f32; 2], distance: f32) -> f32 {
        let Self { pose, line, foot, size, axle, .. } = *self;
        let along = ((distance * distance + shin * shin - thigh * thigh)
            / (2.0 * distance * shin + 1e-9))
            .within(-1.0, 1.0);
        // Where the shin will point, if the knee goes the way that it does in the pose.
        let side = (pose.thigh.cross(pose.shin).dot(axle) * 50.0 + 2.0).within(-1.0, 1.0);
        let knee = line * along + axle.cross(line) * ((1.0 - along * along).square_root() * side);
        // From here on, each is a cosine times the foot's size.
        let own = -pose.shin.dot(pose.foot) / (shin + 1e-9);
        let flex = MOST_FLEX[0] + (MOST_FLEX[1] - MOST_FLEX[0]) * self.trailing;
        let over = knee.dot(foot) / distance
            - own.at_least(leg.standing[1] - leg.standing[0] + flex * size);
        if over <= 0.0 {
            return 0.0;
        }
        let angle = ramp(over / size, 0.2);
        MOST_ROLL * angle / (MOST_ROLL * MOST_ROLL + angle * angle).square_root()
    }

    /// Pitches a foot down by an angle. A raised toe comes down before the heel goes up.
    #[inline]
    pub fn roll(&self, angle: f32, care: f32) -> Rolled {
        let Self { goal, foot, .. } = *self;
        let spare = ramp(goal.toe_raise, 0.032) * (1.0 - goal.pivot);
        // People come down flat on a stair, and not on the heel.
        let flatten = 0.8 * goal.steepness * spare / self.size;
        if angle + flatten == 0.0 {
            return Rolled::not(goal);
        }
        let (roll, normal) =
            (pitch(self.axle, together(angle, flatten) * care), goal.turn.rotate(UP));
        let lift = foot - roll.rotate(foot);
        // A foot that points straight down rolls without rising, and is still on its toe.
        let rise = lift.dot(normal).at_least(0.5 * lift.length()) + 1e-6;
        let beyond = |spare: f32, easing| goal.pivot.max(ramp(rise - spare, easing) / rise);
        // The rise is eased. The shift along the ground hardly is, or the toe would slide meanwhile.
        let on_toe = beyond(spare, 0.01);
        let held = beyond(goal.toe_to_lock.at_least(0.0) * (1.0 - goal.pivot), 0.001);
        Rolled {
            ankle: goal.ankle + lift.across(normal) * held + normal * (lift.dot(normal) * on_toe),
            turn: roll * goal.turn,
            toe: roll.turn() * (-on_toe * (1.0 - goal.freedom)),
        }
    }
}
