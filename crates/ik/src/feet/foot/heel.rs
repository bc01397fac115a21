//! When a heel rises beyond the animation's: to let the leg reach, to spare the ankle, and to pivot.

use super::{Foot, Phase, Timing};
use crate::{
    feet::{
        animated::FootPose,
        geometry::{UP, Vector, about, level, ramp},
    },
    math::Lane,
};

/// A leg is straightened to this share of its length, unless the animation's is straighter. Near straight, a knee moves
/// many times as far as its ankle does, and pops.
const COMFORT: f32 = 0.953;
/// Where there are corrections, a leg that is straighter than that is bent by up to this much, to give its knee room.
const SLACK: f32 = 0.025;
/// A body that stands straightens its legs by this much more, instead of going on tiptoe.
const STANDING_REACH: f32 = 0.02;
/// The most that a heel rises, in radians, and the share of that on which the pelvis may count.
const MOST_LIFT: f32 = 0.85;
const PLANNED_SHARE: f32 = 0.6;
/// The frequency of its spring, in radians a second.
const FREQUENCY: f32 = 30.0;
/// In a swing it rises no faster than this, in radians a second.
const FASTEST_LIFT: f32 = 12.0;
/// A ball is pressed into the ground by no more than this share of the toe's height, or than that.
const MOST_SINK: [f32; 2] = [0.3, 0.006];
/// A shin may lean over its foot by this angle before the heel rises.
const MOST_FLEX: f32 = 0.64;

/// How far an ankle should be from its hip at most. `own` is how far the animation has it, and `slack` is from 0 to 1.
#[inline]
pub(in crate::feet) fn reach(length: f32, own: f32, slack: f32) -> f32 {
    // A generated step may ask for more than the whole leg.
    (COMFORT * length).max(own.at_most(length) - SLACK * slack)
}

/// How far a heel can rise to help a leg. `foot` goes from the ankle to the toe, and `line` from the ankle to the hip.
/// That is for a foot behind its hip, or one that may `point` its toe.
#[inline]
fn room_to_lift(foot: Vector, line: Vector, heading: Vector, point: f32) -> f32 {
    let trailing = ((level(line).dot(heading) - 0.04) / 0.28).smooth_step();
    let ahead = foot.dot(heading) * foot.length_squared().inverse_root();
    (ahead - 0.15).within(0.0, MOST_LIFT) * (trailing + point * (1.0 - trailing))
}

/// Rises from 0 to 1 as a foot comes to the end of its stance, so many seconds from now. People keep a heel down while
/// it bears all their weight.
#[inline]
pub(in crate::feet) fn leaving(seconds: f32) -> f32 {
    ((0.25 - seconds) / 0.15).smooth_step()
}

/// The angle by which a foot that is going down a stair points its toe, so many seconds before it lands.
#[inline]
pub(in crate::feet) fn pointed(seconds: f32) -> f32 {
    0.55 * ((0.35 - seconds) / 0.2).smooth_step()
}

/// How the ankle moves as the heel rises by an angle.
#[inline]
fn ankle_move(foot: Vector, heading: Vector, angle: f32) -> Vector {
    foot - about(UP.cross(heading), angle).rotate(foot)
}

/// How far the ankle moves by the heel lift on which the pelvis may count.
#[inline]
pub(in crate::feet) fn planned_heel_lift(
    foot: Vector,
    line: Vector,
    heading: Vector,
    point: f32,
) -> Vector {
    match room_to_lift(foot, line, heading, point) {
        0.0 => Vector::zero(),
        room => ankle_move(foot, heading, PLANNED_SHARE * room),
    }
}

impl Foot {
    /// Presses the ball into uneven ground while the heel is up or hangs over an edge, by as much as the clips leave its
    /// thickness unsure. A gap there shows more than an overlap does. `slope` is the ground's under the body.
    #[inline]
    pub(in crate::feet) fn load_ball(&mut self, slope: Vector, dt: f32) {
        let steepness =
            [slope, self.grade, self.corrections.tilt.value].map(Vector::length_squared);
        let steepness = steepness.into_iter().fold(0.0, f32::max).square_root();
        let alone = (self.corrections.heel.value / 0.06).max(-self.underfoot.heights[0] / 0.02);
        let share = (steepness / 0.1).smooth_step() * alone.smooth_step();
        let most = self.toe_spread.min(MOST_SINK[0] * self.thickness[1]).at_most(MOST_SINK[1]);
        self.corrections.sink.chase(most * share, 100.0, dt);
    }

    /// Notes the angle by which the ankle's limit has raised the posed heel, since the probes and the toes have to know.
    #[inline]
    pub(in crate::feet) fn note_ankle_limit(&mut self, pitch: f32, dt: f32) {
        /// So much of the angle is left to the limit, which then goes on showing that it is needed.
        const LEFT: f32 = 0.02;
        /// A planted heel is let down at so many radians a second once it is not, or it would bounce on the limit.
        const RELEASE: f32 = 0.8;
        self.least_heel = match self.phase {
            _ if pitch > 0.0 => (self.corrections.heel.value + pitch - LEFT).at_most(MOST_LIFT),
            Phase::Stance => (self.least_heel - RELEASE * dt).at_least(0.0),
            _ => 0.0,
        };
    }

    /// Raises the heel as far as the leg needs at once, and lets it down gently. `pivoting` is in radians a second, and
    /// `speed` is the body's.
    #[inline]
    pub(in crate::feet) fn lift_heel(
        &mut self,
        pose: &FootPose,
        (hip, length, slack): (Vector, f32, f32),
        (pivoting, timing, speed): (f32, Timing, f32),
        dt: f32,
    ) {
        let before = core::mem::take(&mut self.corrections.heel);
        let shape = self.shape(pose);
        let (line, own_line) = (hip - self.placed(&shape).0, pose.hip - pose.ankle());
        let (distance, own) = (line.length(), own_line.length());
        let room = room_to_lift(shape.foot, line, shape.heading, self.corrections.point.value);

        let most = reach(length, own, slack) + STANDING_REACH * (1.0 - speed.smooth_step());
        let (over, mut needed) = (ramp(distance - most, 0.02), 0.0);
        if over * room > 0.0 {
            let gain = distance - (line - ankle_move(shape.foot, shape.heading, room)).length();
            // A heel stays down for a gain in reach of much less than 0.03.
            let share = over * gain.at_least(0.0) / (gain * gain + 0.03 * 0.03);
            needed =
                room * share / (1.0 + share * share * share * share).square_root().square_root();
        }
        // The shin leans by the leg's own lean and half of the knee's bend, less the foot's pitch.
        let flex = |line: Vector, distance: f32, heading: Vector| {
            let [heel, toe] = pose.heights(self.thickness);
            line.dot(heading) / distance.at_least(0.1)
                + (2.0 * (1.0 - distance / length)).at_least(0.0).square_root()
                - (heel - toe) / pose.foot.length().at_least(0.05)
        };
        let flexed = flex(line, distance, shape.heading)
            - flex(own_line, own, pose.heading).at_least(MOST_FLEX);
        // A foot that stands keeps its heel down.
        let striding = ((1.0 - timing.lift) / 0.4).smooth_step();
        let for_ankle = (1.2 * ramp(flexed, 0.2)).at_most(room.at_least(0.55)) * striding;
        let for_pivot = (0.05 * pivoting.abs()).at_most(0.008 / pose.foot.length().at_least(0.05));
        let is_landing = self.phase != Phase::Stance && !timing.is_open;
        let for_stair =
            if is_landing { self.corrections.point.value * pointed(timing.land) } else { 0.0 };
        let wanted = (for_ankle + for_pivot).max(for_stair.at_most(room)).max(self.least_heel);
        let mut heel = before;
        heel.chase(wanted.max(needed), FREQUENCY, dt);
        // A swinging leg can stay short for a moment, which shows less than a heel that snaps up.
        if self.phase != Phase::Stance {
            needed = needed.at_most(before.value + FASTEST_LIFT * dt);
        }
        if heel.value < needed {
            heel.set(needed, before.value, dt);
        }
        self.corrections.heel = heel;
    }
}
