//! Guesses where a player stands, faces and leans, from the head and the hands.
//!
//! Lengths are in legs, and vectors are in the play space.

use ik_smooth::{Angle, Smooth};
use nalgebra::{ComplexField, RealField};

use super::{
    Device,
    device::{Reading, Readings},
    figure::{Build, FORWARD, LEFT, UP},
};
use crate::{
    character::{Vector, rig::SETTLED},
    math::{Lane, Quat},
};

/// A body that stands lets its head turn this many radians before it follows, and has followed in full by the second.
const LOOKING_ASIDE: [f64; 2] = [0.35, 1.1];
/// It follows at these many times the angle in a second: at the least, at the most, and more for each leg a second.
const FOLLOWING: [f64; 3] = [0.3, 4.5, 1.2];
/// The line between the hands counts for this much against the head's heading, for each leg that they are apart.
const HANDS: f64 = 1.8;
/// The time constant with which that line is smoothed.
const HANDS_SECONDS: f64 = 0.35;
/// The back leans forward by this many radians for the square of the legs that the head has dropped, since a small drop is
/// all in the knees, and by this share of the head's pitch.
const BEND: [f64; 2] = [1.9, 0.12];
/// That holds for a person, whose head joint is so many legs high, and is scaled for other builds.
const HEAD_HEIGHT: f64 = 1.75;
/// The pelvis stays this far off the floor, and the back bends for that. The second is for a body on all fours, whose
/// thighs need room under it.
const LOWEST_PELVIS: [f64; 2] = [0.3, 0.55];
/// A head that bends forward to under this many legs is on all fours, or on its way to lie down.
pub(super) const LOW_HEAD: f64 = 0.8;
/// A head that both sinks and moves backward at so many legs a second is falling on its back.
const FALLING_BACK: f64 = 1.0;
/// The back bends at no more than so many radians a second, unless the floor makes it.
const BENDING: f64 = 5.0;
/// The back takes this share of the head's roll.
const ROLL: f64 = 0.3;
/// Hands are carried by the trunk, so the pelvis is to the side of the head by this share of their offset, up to so many legs.
const SWAY: [f64; 2] = [0.45, 0.16];
/// The stance follows the pelvis at this frequency, in radians a second, once that has strayed this far.
const STEPPING: [f64; 2] = [11.0, 0.09];

/// What is remembered of the player's body.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Posture {
    /// The point of the floor that the feet stand round, and how fast that moves.
    pub stance: Vector,
    pub velocity: Vector,
    /// The heading of the hips, in radians from +Z, and how fast that turns.
    pub yaw: f64,
    yaw_rate: f64,
    /// The vector from the right hand to the left, with the arms' swing smoothed out of it.
    hands_apart: Vector,
    /// The radians by which the back leans forward, and the least that keep the pelvis off the floor.
    bend: f64,
    least_bend: f64,
    /// Where the head joint was.
    head: Vector,
}

/// How the trunk is turned in one frame. Each takes upright axes to the play space.
pub(super) struct Carriage {
    pub pelvis: Quat<f64>,
    pub chest: Quat<f64>,
}

impl Carriage {
    /// Gives way, by as much as it is `known`, to a tracked `pelvis` and a back that curves from there to the `head` joint.
    fn joining(self, pelvis: &Reading, head: Vector, known: f64) -> Self {
        let curve = Quat::between(pelvis.rotation.rotate(UP), head - pelvis.position);
        let turned = curve.fraction(0.4) * curve * pelvis.rotation;
        let (hips, shoulders) = (heading(self.pelvis), heading(self.chest));
        let twist = Angle(yaw_of(hips)).delta_to(Angle(yaw_of(shoulders)));
        Self {
            pelvis: self.pelvis.nlerp(pelvis.rotation, known),
            chest: self.chest.nlerp(turned * about(UP, twist), known),
        }
    }
}

pub(super) fn about(axis: Vector, angle: f64) -> Quat<f64> {
    Quat::from_rotation_vector(axis * angle)
}

fn yaw_of(way: Vector) -> f64 {
    RealField::atan2(way.x, way.z)
}

/// The level way that something faces. A head that looks straight down still has one, by its crown.
fn heading(rotation: Quat<f64>) -> Vector {
    let (forward, up) = (rotation.rotate(FORWARD), rotation.rotate(UP));
    (forward * up.y - up * forward.y).across(UP).unit()
}

/// The way that the shoulders probably face. `apart` goes from the right hand to the left, and is zero without both.
fn facing(head: &Reading, apart: Vector) -> Vector {
    let (ahead, by_hands) = (heading(head.rotation), apart.cross(UP));
    // Hands that are crossed say nothing.
    (ahead + by_hands * (HANDS * (by_hands.unit().dot(ahead) / 0.5).smooth_step())).unit()
}

impl Posture {
    /// Moves on from the `last` frame's posture, if there is one.
    pub fn after(
        last: Option<Self>,
        readings: &Readings,
        build: &Build,
        dt: f64,
    ) -> (Self, Carriage) {
        let ((head, _), (pelvis, known)) = (readings[Device::Head], readings[Device::Pelvis]);
        let joint = Reading { position: head.position - head.rotation.rotate(build.eyes), ..head };
        let apart = readings.hands_apart();
        let hands_apart =
            last.map_or(apart, |it| it.hands_apart.lerp(apart, dt / (dt + HANDS_SECONDS)));
        let shoulders = facing(&head, hands_apart);
        let hips = shoulders.lerp(heading(pelvis.rotation), known).unit();
        let first = Self {
            stance: joint.position.across(UP),
            head: joint.position,
            yaw: yaw_of(hips),
            ..Self::default()
        };
        let mut posture = Self { hands_apart, ..last.unwrap_or(first) };
        if last.is_some() {
            posture.turn(hips, known, dt);
        }

        posture.bend(&joint, build, dt);
        let hands = readings.hands_from(joint.position);
        let carriage = posture.carriage(&joint, [hands, shoulders], build.back);
        let carriage = carriage.joining(&pelvis, joint.position, known);
        let back = carriage.pelvis.nlerp(carriage.chest, 0.6).rotate(UP) * build.back;
        let guess = joint.position - back - about(UP, posture.yaw).rotate(build.head.across(UP));
        // A body that bends keeps its feet under its weight, which is ahead of its pelvis.
        // One that lies back has them ahead of it too.
        let forward = about(UP, posture.yaw).rotate(FORWARD);
        let lying = (-back.dot(forward) / build.back - 0.2).at_least(0.0);
        let stance =
            (guess.lerp(pelvis.position, known) + back * 0.35 + forward * (1.2 * lying)).across(UP);
        match last {
            Some(_) => posture.step(stance, dt),
            None => posture.stance = stance,
        }
        (posture, carriage)
    }

    /// Turns the hips late toward the way that the shoulders are `facing`, or at once by as much as that is `known`.
    fn turn(&mut self, facing: Vector, known: f64, dt: f64) {
        /// The time constant with which a turn starts and ends.
        const INERTIA: f64 = 0.04;
        // Someone who walks about the way that they face has their hips along that way.
        let along = ((self.velocity.unit().dot(facing) - 0.65) / 0.3).smooth_step();
        let wanted = facing + self.velocity * (0.4 * along * (1.0 - known));
        let left = Angle(self.yaw).delta_to(Angle(yaw_of(wanted)));
        let strain =
            ((left.abs() - LOOKING_ASIDE[0]) / (LOOKING_ASIDE[1] - LOOKING_ASIDE[0])).smooth_step();
        // A turn that has begun goes on, so that the body does not stay twisted.
        let urge = strain.max(known).max((self.yaw_rate.abs() / 1.5 - 0.2).smooth_step());
        let gain =
            FOLLOWING[0] + FOLLOWING[1] * urge + FOLLOWING[2] * self.velocity.length().at_most(1.0);
        self.yaw_rate += (gain * left / (1.0 + gain * dt) - self.yaw_rate) * dt / (dt + INERTIA);
        self.yaw += self.yaw_rate * dt;
    }

    /// Moves the stance after a point of the floor. It keeps up with a steady walk, and ignores a sway.
    fn step(&mut self, wanted: Vector, dt: f64) {
        let error = wanted - self.stance - self.velocity * dt;
        let stirred =
            (error.length() / STEPPING[1] + self.velocity.length() / 0.4 - 0.3).smooth_step();
        // These are the gains of a critically damped alpha-beta filter.
        let kept = ComplexField::exp(-STEPPING[0] * dt);
        self.stance += self.velocity * dt + error * (stirred * (1.0 - kept * kept));
        let gain = stirred * (1.0 - kept) * (1.0 - kept) / dt.at_least(1e-6);
        self.velocity = self.velocity * (kept + (1.0 - kept) * stirred) + error * gain;
    }

    /// Whether it sits or lies on the floor, where its feet bear no weight.
    pub fn is_down(&self) -> bool {
        self.least_bend > 0.0 && (self.bend < 0.0 || self.head.y < LOW_HEAD)
    }

    /// Bends the back forward or backward under the `head` joint.
    fn bend(&mut self, head: &Reading, build: &Build, dt: f64) {
        let (height, length) = (build.head.y, build.back);
        let drop = (height - head.position.y).at_least(0.0);
        let pitch = -head.rotation.rotate(FORWARD).y;
        // A bend lowers the head by itself, and may not leave the pelvis higher than it stands.
        let most = ComplexField::acos((1.0 - (drop + 0.01) / length).at_least(-0.5));
        let kneeling = f64::from(self.bend > 0.0) * ((1.1 - head.position.y) / 0.3).smooth_step();
        let lowest = LOWEST_PELVIS[0] + (LOWEST_PELVIS[1] - LOWEST_PELVIS[0]) * kneeling;
        let least = ComplexField::acos(((head.position.y - lowest) / length).within(0.0, 1.0));
        let sunk = drop * HEAD_HEIGHT / height;
        let forward =
            BEND[0] * sunk * sunk * (1.0 + 0.4 * pitch) / (1.0 + sunk * sunk) + BEND[1] * pitch;

        let retreat = (self.head - head.position) * (1.0 / dt.at_least(1e-6));
        let backward = retreat.dot(about(UP, self.yaw).rotate(FORWARD));
        let falling = (2.0 * retreat.y.min(backward) / FALLING_BACK - 1.0).smooth_step();
        let looking_up = ((-pitch - 0.55) / 0.2).smooth_step() * ((sunk - 0.3) / 0.3).smooth_step();
        let wanted = (forward + (-0.5 - forward) * falling.max(looking_up)).within(-most, most);
        let bend = self.bend + (wanted - self.bend).within(-BENDING * dt, BENDING * dt);

        // The pelvis cannot pass under a low head, so it stays on its side of that until the player rolls over.
        let has_rolled = pitch * self.bend.signum() < -0.7 && least > 1.0;
        let is_free = least == 0.0 || has_rolled || dt == SETTLED;
        let side = if is_free { bend.signum() } else { self.bend.signum() };
        self.bend = if has_rolled { bend } else { side * (side * bend).max(least) };
        (self.least_bend, self.head) = (least, head.position);
    }

    /// How the trunk carries a head whose joint is at `head`, with the middle of the `hands` so far from it.
    fn carriage(&self, head: &Reading, [hands, facing]: [Vector; 2], length: f64) -> Carriage {
        let yaw = about(UP, self.yaw);
        let aside = (SWAY[0] * hands.dot(yaw.rotate(LEFT))).within(-SWAY[1], SWAY[1]);
        let roll = ROLL * head.rotation.rotate(LEFT).y + aside / length;
        let twist = Angle(self.yaw).delta_to(Angle(yaw_of(facing)));
        // The twist fades out for a head that has been thrown right round, where it has no side.
        let twist = 0.6 * twist * (core::f64::consts::PI - twist.abs()).smooth_step();
        // The spine curves less as it lies down. On its front, that waits until the feet have gone behind it.
        let prone = ((0.62 - head.position.y) / 0.3).smooth_step();
        let curve = ComplexField::cos(self.bend.at_most(0.0)) * (1.0 - prone);
        let leaning = |extra: f64| {
            let share = 1.0 + extra * curve;
            yaw * about(FORWARD, roll * curve * share) * about(LEFT, self.bend * share)
        };
        Carriage { pelvis: leaning(-0.5), chest: leaning(0.25) * about(UP, twist) }
    }
}
