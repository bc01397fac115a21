//! What happens in one frame of one character, in the order that it happens.

use serde::{Deserialize, Serialize, Serializer};

use super::{Part, Place, Rotation, Vector};
use crate::{Real, Reason, Report, feet, ground};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Event<'a> {
    /// Before `Input`, how the input differs from the rest pose. In a call, its result. Elsewhere, the
    /// game's own change.
    Set(usize, Part),
    /// The input is complete, and has so many joints.
    Input(usize),
    Placed(Place),
    Note {
        name: &'a str,
        text: &'a str,
    },
    /// A solver of another skeleton ran, and was taken for the game's own change.
    Foreign,
    /// A call of the solver with this id, up to the next `Done`.
    Call(u64),
    Done,
    Settings(Settings),
    Goal(Goal),
    Preferred(usize, Rotation),
    Outcome(Outcome),
    State(#[serde(borrow)] State<'a>),
    Motion(Motion),
    Contact(f32),
    Probe(Probe, Option<Hit>),
    Platform(u64, Option<Place>),
    Trouble(#[serde(with = "TroubleVariants")] feet::Trouble),
    Posing(Posing),
    Obstacle(Obstacle),
    Climbing(Climbing),
    Hold(usize, Hold),
    /// For each limb of a climber in turn, before the call.
    Grip(Option<usize>),
    /// Which of the character's solvers that remember this call is of.
    Slot(usize),
    /// For a later release to add to the format, anywhere after `Input`. A tag that a reader does not know is skipped.
    Extra(u32, #[serde(serialize_with = "all_at_once")] &'a [u8]),
}

/// `None` is 0 or no cap, for the tolerance a thousandth of the bones, and for restarts the solver's choice. What has another default is always given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub tolerance: Option<f64>,
    pub angle_tolerance: Option<f64>,
    pub iterations: Option<u32>,
    pub restarts: Option<u32>,
    pub seed: Option<u64>,
    pub soften: Option<f64>,
    pub stretch: Option<f64>,
    pub max_step: Option<f64>,
    pub taper: Option<f64>,
    pub pull: Option<f64>,
}

/// The goal of any solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub position: Option<Vector>,
    pub rotation: Option<Rotation>,
    /// An axis, and the point for it.
    pub aim: Option<[Vector; 2]>,
    /// An axis, and the direction for it: an aim's up, or the one axis that damped least squares aligns.
    pub up: Option<[Vector; 2]>,
    pub pole: Option<Pole>,
    pub twist: f64,
    pub offset: Vector,
    pub weight: f64,
    pub priority: i32,
    pub importance: f64,
    pub is_contact: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pole {
    Point(Vector),
    Direction(Vector),
    FromTip(Vector),
}

/// A goal's report.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Its reason, and the joint to look at.
    pub miss: Option<(Why, Option<usize>)>,
    pub distance: f64,
    pub iterations: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Why(#[serde(with = "ReasonVariants")] Reason);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Reason")]
enum ReasonVariants {
    TooFar,
    TooClose,
    Limit,
    Conflict,
    Budget,
    Stalled,
    Eased,
    Invalid,
    Blocked,
}

impl<T: Real> From<&Report<T>> for Outcome {
    #[inline]
    fn from(report: &Report<T>) -> Self {
        Self {
            miss: report.miss().map(|miss| (Why(miss.reason()), miss.joint())),
            distance: report.distance().widen(),
            iterations: report.iterations(),
        }
    }
}

/// What a solver remembered before the call.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct State<'a> {
    /// Whether the game has made it something else than the last call left it.
    pub is_break: bool,
    pub version: u32,
    #[serde(serialize_with = "all_at_once")]
    pub bytes: &'a [u8],
}

fn all_at_once<S: Serializer>(bytes: &&[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    pub placement: Place,
    pub dt: f32,
    /// Its id, and the time in it.
    pub gait: Option<(u64, f64)>,
    pub velocity: Option<Vector>,
    pub weight: f32,
    pub is_airborne: bool,
    pub lean: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "feet::Trouble")]
enum TroubleVariants {
    Pose,
    Motion,
    Gait,
    Answers,
    NotAsked,
    Crowd,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    pub origin: Vector,
    pub direction: Vector,
    pub length: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub point: Vector,
    pub normal: Vector,
    pub platform: Option<u64>,
    pub surface: u32,
}

impl From<&ground::Probe> for Probe {
    fn from(probe: &ground::Probe) -> Self {
        let (origin, direction) = (probe.origin.into(), probe.direction.into_inner().into());
        Self { origin, direction, length: probe.length }
    }
}

impl From<ground::Hit> for Hit {
    fn from(hit: ground::Hit) -> Self {
        let (point, normal) = (hit.point().into(), hit.normal().into());
        Self { point, normal, platform: hit.platform(), surface: hit.surface() }
    }
}

impl From<Hit> for ground::Hit {
    fn from(hit: Hit) -> Self {
        let still = Self::new(hit.point, hit.normal).with_surface(hit.surface);
        hit.platform.map_or(still, |id| still.on_platform(id))
    }
}

/// A whole-body solver's wishes, beside its goals and obstacles.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Posing {
    pub dt: f64,
    /// A point, and the direction in which it is free, or zero.
    pub balance: Option<[Vector; 2]>,
    pub gaze: Option<Vector>,
    pub root_pull: f64,
    pub prefers_middle: bool,
    pub weight: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Obstacle {
    HalfSpace { point: Vector, normal: Vector },
    Capsule { ends: [Vector; 2], radius: f64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Climbing {
    pub dt: f64,
    pub point: Vector,
    pub normal: Vector,
    /// Takes Y to the way up the wall, and Z into it.
    pub turn: Rotation,
    pub hold_count: usize,
    pub heading: Heading,
    pub seconds_per_move: f64,
    pub weight: f64,
    pub is_on_wall: bool,
    /// The limb, its hold, and the share that is done.
    pub present_move: Option<(usize, usize, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Heading {
    Stay,
    Along(Vector),
    Point(Vector),
    Hold(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    pub position: Vector,
    pub turn: Rotation,
    /// Whether a foot may take it, and whether a hand may.
    pub takes: [bool; 2],
}
