//! When a heel rises beyond the clip's, and how the foot rolls onto its toe.

use super::{
    Turn, UP, Vector,
    foot::Goal,
    legs::{Leg, LegPose},
    level, ramp,
};
use crate::math::{HalfAngle, Lane, Quat};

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

#[inline]
fn pitch(heading: Vector, angle: f32) -> Turn {
    Quat::about(UP.cross(heading).unit(), HalfAngle::from_turn(angle))
}

/// Where the ankle would be with the heel as high as the pelvis may count on.
#[inline]
pub(super) fn on_tiptoe(hip: Vector, ankle: Vector, foot: Vector, heading: Vector) -> Vector {
    match ROLL_PLANNED * trailing(hip, ankle, heading) {
        0.0 => ankle,
        share => ankle + foot - pitch(heading, share * room_to_roll(foot, heading)).rotate(foot),
    }
}

#[inline]
fn together(one: f32, other: f32) -> f32 {
    (one * one + other * other).square_root()
}

/// The angle that a leg needs, to reach no farther than `comfort` and to spare its ankle.
#[inline]
pub(super) fn needed(
    leg: &Leg,
    pose: &LegPose,
    bones: [f32; 2],
    hip: Vector,
    goal: &Goal,
    comfort: f32,
) -> f32 {
    let foot = goal.turn.rotate(pose.foot);
    together(
        roll_to_reach(hip, goal, foot, comfort),
        roll_to_flex(leg, pose, bones, hip, goal, foot),
    )
}

/// Pitches a foot down by an angle. A raised toe comes down before the heel goes up.
#[inline]
pub(super) fn roll(pose: &LegPose, goal: &Goal, angle: f32, care: f32) -> Rolled {
    let (foot, normal) = (goal.turn.rotate(pose.foot), goal.turn.rotate(UP));
    let spare = ramp(goal.toe_raise, 0.032) * (1.0 - goal.pivot);
    // People come down flat on a stair, and not on the heel.
    let flatten = 0.8 * goal.steepness * spare / (foot.length() + 1e-6);
    let roll = pitch(goal.heading, together(angle, flatten) * care);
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

fn roll_to_reach(hip: Vector, goal: &Goal, foot: Vector, comfort: f32) -> f32 {
    const EASE: f32 = 0.025;
    /// A heel stays down for a gain in reach of much less than this.
    const WORTHWHILE: f32 = 0.03;
    let distance = (goal.ankle - hip).length();
    let room = room_to_roll(foot, goal.heading) * trailing(hip, goal.ankle, goal.heading);
    if distance < comfort - EASE || room <= 0.0 {
        return 0.0;
    }
    let gain =
        distance - (goal.ankle + foot - pitch(goal.heading, room).rotate(foot) - hip).length();
    let share = ramp(distance - comfort + EASE, 2.0 * EASE) * gain.at_least(0.0)
        / (gain * gain + WORTHWHILE * WORTHWHILE);
    let eased = share / (1.0 + share * share * share * share).square_root().square_root();
    room * eased
}

fn roll_to_flex(
    leg: &Leg,
    pose: &LegPose,
    [thigh, shin]: [f32; 2],
    hip: Vector,
    goal: &Goal,
    foot: Vector,
) -> f32 {
    let (line, size) = (hip - goal.ankle, foot.length() + 1e-6);
    let distance = line.length() + 1e-6;
    let along = ((distance * distance + shin * shin - thigh * thigh)
        / (2.0 * distance * shin + 1e-9))
        .within(-1.0, 1.0);
    // Where the shin will point, if the knee goes the way that it does in the pose.
    let line = line * (1.0 / distance);
    let forward = goal.heading.across(line).unit();
    let side = (-pose.shin).dot(goal.heading.across((pose.thigh + pose.shin).unit()));
    let knee = line * along
        + forward * ((1.0 - along * along).square_root() * (side / 0.02 + 2.0).within(-1.0, 1.0));
    let own = -pose.shin.dot(pose.foot) / (shin * size + 1e-9);
    let flex =
        MOST_FLEX[0] + (MOST_FLEX[1] - MOST_FLEX[0]) * trailing(hip, goal.ankle, goal.heading);
    let most = own.at_least((leg.standing[1] - leg.standing[0]) / size + flex);
    let angle = ramp(knee.dot(foot) / size - most, 0.2);
    MOST_ROLL * angle / (MOST_ROLL * MOST_ROLL + angle * angle).square_root()
}
