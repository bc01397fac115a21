//! The tracked devices that a player wears, and how one is followed through its faults.

use ik_smooth::{Response, Spring};
use nalgebra::{ComplexField, Vector3};

use crate::{
    Placement, Side,
    character::Vector,
    math::{Lane, Quat},
};

/// A device has jumped if it is farther from where it was heading than this many legs, plus what this acceleration explains.
const JUMP: [f64; 2] = [0.06, 150.0];
/// Likewise if it turns by more than this many radians, plus this rate.
const JUMP_ANGLE: [f64; 2] = [0.35, 25.0];
/// After a jump or a loss it is believed again once it has moved at under this many legs a second for this long.
const STEADY: [f64; 2] = [12.0, 0.05];
/// It then goes over to its new place with this smooth time, and at most this many legs a second.
const CATCHING_UP: [f64; 2] = [0.15, 3.0];
/// A reading that is repeated for up to so many seconds is from a device, or a network, that is slower than the frames.
const SLOWEST_DEVICE: f64 = 0.06;
/// A device that is lost coasts for about so many seconds.
const COASTING: f64 = 0.08;

/// Something that a player wears or holds, whose place is tracked.
///
/// Each has the axes that OpenXR gives it: −Z points forward, and +Y up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Device {
    /// It is between the eyes.
    Head,
    /// It is at the wrist. Its forward is along the fingers, and its up is out of the back of the hand.
    Hand(Side),
    /// It is midway between the hip joints.
    Pelvis,
    /// It is at the ankle, and is level when the foot is flat.
    Foot(Side),
}

impl Device {
    /// Every one.
    pub const ALL: [Self; 6] = [
        Self::Head,
        Self::Hand(Side::Left),
        Self::Hand(Side::Right),
        Self::Pelvis,
        Self::Foot(Side::Left),
        Self::Foot(Side::Right),
    ];

    pub(super) fn index(self) -> usize {
        match self {
            Self::Head => 0,
            Self::Hand(side) => 1 + usize::from(side != Side::Left),
            Self::Pelvis => 3,
            Self::Foot(side) => 4 + usize::from(side != Side::Left),
        }
    }
}

/// A position and a rotation.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reading {
    pub position: Vector,
    pub rotation: Quat<f64>,
}

impl Reading {
    /// `None` if it is not finite, or is absurdly far off.
    pub fn of(placement: Placement) -> Option<Self> {
        let (position, rotation) = (placement.origin, placement.rotation.unit());
        (position.length() < 1e9 && rotation.is_finite()).then_some(Self { position, rotation })
    }
}

/// Each device in one frame, with its weight. They are in the play space, with lengths in legs and with upright axes.
pub(super) struct Readings(pub [(Reading, f64); 6]);

impl core::ops::Index<Device> for Readings {
    type Output = (Reading, f64);

    fn index(&self, device: Device) -> &Self::Output {
        &self.0[device.index()]
    }
}

impl Readings {
    /// The vector from the right hand to the left. It fades out with either.
    pub fn hands_apart(&self) -> Vector {
        let [(left, one), (right, other)] =
            [Side::Left, Side::Right].map(|it| self[Device::Hand(it)]);
        (left.position - right.position) * (one * other)
    }

    /// The vector from a `point` to the middle of the hands. It fades out with either.
    pub fn hands_from(&self, point: Vector) -> Vector {
        let [(left, one), (right, other)] =
            [Side::Left, Side::Right].map(|it| self[Device::Hand(it)]);
        (left.position.lerp(right.position, 0.5) - point) * (one * other)
    }
}

/// What an avatar remembers of one device, in the play space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Signal {
    /// The last reading that was given, and the last that was believed, which coasts on while there is no other.
    given: Option<Reading>,
    believed: Reading,
    pub velocity: Vector,
    /// The seconds since it was last believed, and for how many of them it has been steady.
    pub lost: f64,
    steady: f64,
    /// For how long the same reading has been given.
    repeated: f64,
    /// What is left of the way from where it was shown to where it came back.
    offset: Spring<Vector3<f64>>,
    turn: Spring<Vector3<f64>>,
}

impl Signal {
    pub fn new() -> Self {
        let still = Spring::new(Vector3::zeros(), Response::smooth_time(CATCHING_UP[0]));
        let (given, believed, velocity) = Default::default();
        Self {
            given,
            believed,
            velocity,
            lost: f64::INFINITY,
            steady: 0.0,
            repeated: 0.0,
            offset: still,
            turn: still,
        }
    }

    /// Where it is taken to be. That never jumps, unless it has not been seen for over `memory` seconds.
    pub fn shown(&self) -> Reading {
        Reading {
            position: self.believed.position + self.offset.value().into(),
            rotation: Quat::from_rotation_vector(self.turn.value().into()) * self.believed.rotation,
        }
    }

    /// How far it has yet to catch up.
    pub fn lag(&self) -> f64 {
        self.offset.value().norm()
    }

    /// Takes a frame's reading. While it is lost it comes along at the `body`'s velocity, and after `memory` seconds of
    /// that it is forgotten. `leg` is a leg's length.
    pub fn advance(
        &mut self,
        given: Option<Reading>,
        (body, memory): (Vector, f64),
        leg: f64,
        dt: f64,
    ) {
        let last = core::mem::replace(&mut self.given, given);
        let is_repeat = given
            .zip(last)
            .is_some_and(|(now, last)| (now.position - last.position).length_squared() == 0.0);
        let waited = core::mem::take(&mut self.repeated);
        if is_repeat {
            self.repeated = waited + dt;
        }
        let is_waiting = is_repeat && self.repeated < SLOWEST_DEVICE;
        // This is the time since the last new reading.
        let span = if !is_repeat && waited < SLOWEST_DEVICE && self.lost == 0.0 {
            waited + dt
        } else {
            dt
        };
        let is_steady = |(now, last): (Reading, Reading)| {
            (now.position - last.position).length()
                <= STEADY[0] * leg * (dt + waited.at_most(SLOWEST_DEVICE))
        };
        self.steady = if given.zip(last).is_some_and(is_steady) { self.steady + dt } else { 0.0 };
        let expected = self.believed.position + self.velocity * span;
        let goes_on = |it: &Reading| {
            (it.position - expected).length() <= (JUMP[0] + JUMP[1] * span * span) * leg
                && it.rotation.chord(self.believed.rotation) <= JUMP_ANGLE[0] + JUMP_ANGLE[1] * span
        };
        let moved = given
            .zip(last)
            .filter(|_| span > 0.0 && !is_waiting)
            .map(|(now, last)| (now.position - last.position) * (1.0 / span));
        match given {
            Some(now) if self.lost >= memory => {
                *self = Self { given, believed: now, lost: 0.0, ..Self::new() }
            }
            Some(now) if self.lost == 0.0 && (is_repeat || goes_on(&now)) => {
                (self.believed, self.velocity) = (now, moved.unwrap_or(self.velocity))
            }
            Some(now) if self.steady >= STEADY[1] || goes_on(&now) => {
                self.believed.position = expected;
                let shown = self.shown();
                let turn = (shown.rotation * now.rotation.inverse()).shortest().rotation_vector();
                self.offset.reset((shown.position - now.position).into());
                self.turn.reset(turn.into());
                let velocity = moved.filter(|_| self.steady > 0.0).unwrap_or(self.velocity);
                self.offset.set_velocity((self.velocity - velocity).into());
                (self.believed, self.velocity, self.lost) = (now, velocity, 0.0);
            }
            _ => {
                // The count is of this loss alone, and is above 0 even in a frame of no time.
                self.steady = self.steady.at_most(self.lost);
                self.lost += dt.at_least(1e-9);
                self.believed.position = expected;
                self.velocity = body.lerp(self.velocity, ComplexField::exp(-dt / COASTING));
            }
        }
        self.offset = self.offset.with_top_speed(CATCHING_UP[1] * leg);
        for spring in [&mut self.offset, &mut self.turn] {
            spring.jump_goal(Vector3::zeros());
            spring.update(Vector3::zeros(), dt);
        }
    }
}
