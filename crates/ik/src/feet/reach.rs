//! How far a leg should stretch, and what the foot does to spare it: the heel rises.

use super::{
    Turn, UP, Vector,
    correction::LegCorrection,
    foot::{Foot, Goal},
    legs::{Leg, LegPose},
    level, ramp, yaw_of,
};
use crate::math::{HalfAngle, Lane, Quat};

/// Shares of the leg's length. Near straight, a knee moves many times as far as its ankle, and pops.
const COMFORT: f32 = 0.98;
const COMFORT_WHEN_STEEP: f32 = 0.96;
const STRETCH: f32 = 0.985;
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
    fn follow(&mut self, angle: f32, is_down: bool, dt: Option<f32>) -> f32 {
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

/// A leg at some time ahead.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sight {
    /// As the clip has it.
    pub hip: Vector,
    pub ankle: Vector,
    pub floor: Vector,
    /// The clip's distance from hip to ankle.
    pub own_reach: f32,
    pub steepness: f32,
}

/// The farthest that the ankle should be from the hip. With no `care`, a straighter clip is left so.
#[inline]
pub(super) fn comfortable(length: f32, own_reach: f32, steepness: f32, care: f32) -> f32 {
    let comfort = length * (COMFORT + (COMFORT_WHEN_STEEP - COMFORT) * steepness);
    comfort + (own_reach - comfort).at_least(0.0) * (1.0 - care)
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

/// The correction that takes a leg, whose hip is now at `hip`, to its goal, and how far short it falls.
pub(super) fn fit(
    leg: &Leg,
    pose: &LegPose,
    hip: Vector,
    Foot { goal, heel, .. }: &mut Foot,
    care: f32,
    dt: Option<f32>,
) -> (LegCorrection, f32) {
    let (bones, own_reach) =
        ([pose.thigh.length(), pose.shin.length()], (pose.thigh + pose.shin).length());
    let length = bones[0] + bones[1];
    let (mut ankle, mut turn, mut toe) = (goal.ankle, goal.turn, Vector::zero());
    if leg.toe.is_some() && care > 0.0 {
        let foot = turn.rotate(pose.foot);
        let comfort = comfortable(length, own_reach, goal.steepness, care);
        let (size, raise) = (pose.foot.length() + 1e-6, ramp(goal.toe_raise, 0.032));
        // People come down flat on a stair, and not on the heel.
        let spare = raise * (1.0 - goal.pivot);
        let flatten = 0.8 * goal.steepness * spare / size;
        let reaching = heel.follow(roll_to_reach(hip, goal, foot, comfort), goal.is_down, dt);
        let angles = [reaching, roll_to_flex(leg, pose, bones, hip, goal, foot), flatten];
        let angle = angles.iter().map(|angle| angle * angle).sum::<f32>().square_root() * care;
        let roll = pitch(goal.heading, angle);
        // A raised toe comes down before the heel goes up.
        let lift = foot - roll.rotate(foot);
        let normal = goal.turn.rotate(UP);
        let height = lift.dot(normal);
        let beyond = |spare: f32, easing| {
            goal.pivot.max(ramp(height - spare, easing) / (height.abs() + 1e-6))
        };
        // The rise is eased. The shift along the ground hardly is, or the toe would slide meanwhile.
        let (on_toe, held) = (
            beyond(spare, 0.01),
            beyond(goal.toe_to_lock.at_least(0.0) * (1.0 - goal.pivot), 0.001),
        );
        (ankle, turn) =
            (ankle + lift.across(normal) * held + normal * (height * on_toe), roll * turn);
        toe = roll.turn() * (-on_toe * (1.0 - goal.freedom));
    }
    let (line, soft) = (ankle - hip, (STRETCH * length).at_least(own_reach));
    let (over, room) = (line.length() - soft, (0.9995 * length - soft).at_least(0.0));
    let shortfall = if over > 0.0 { over * over / (over + room) } else { 0.0 };
    let offset = ankle - line.unit() * shortfall - pose.ankle();
    (LegCorrection { offset, turn: turn.turn(), toe, yaw: yaw_of(goal.turn).turn() }, shortfall)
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
