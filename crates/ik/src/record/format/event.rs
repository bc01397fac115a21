//! What happens in one frame of one character, in the order that it happens.

use nalgebra::{Point3, UnitQuaternion, Vector3};
use serde::{Deserialize, Serialize, Serializer};

use super::{Part, Rotation, Vector};
use crate::{
    AnyGoal, Pole, Real, Reason, Report, Setting, SettingValue, Settings, Transform, feet, ground,
};

/// One thing that happened in a frame. New variants go at the end.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Event<'a> {
    /// Before `Input`, how the input differs from the rest pose. In a call, its result. Elsewhere, the
    /// game's own change.
    Set(usize, Part),
    /// The input is complete, and has so many joints.
    Input(usize),
    Placed(Transform<f64>),
    Note {
        name: &'a str,
        text: &'a str,
    },
    /// A solver of another skeleton ran, and was taken for the game's own change.
    Foreign,
    /// A call of the solver with this id, up to the next `Done`.
    Call(u64),
    Done,
    Version1Settings(Version1Settings),
    Goal(#[serde(with = "GoalFields")] AnyGoal<f64>),
    Preferred(usize, Rotation),
    Outcome(Outcome),
    State(#[serde(borrow)] State<'a>),
    Motion(Motion),
    Contact(f32),
    Probe(Probe, Option<Hit>),
    Platform(u64, Option<Transform<f64>>),
    Trouble(#[serde(with = "TroubleVariants")] feet::Trouble),
    Posing(Posing),
    Obstacle(Obstacle),
    Climbing(Climbing),
    Hold(usize, Hold),
    /// The hold of each limb of a climber in turn, before the call.
    Grip(Option<usize>),
    /// Which of the character's solvers that remember this call is of.
    Slot(usize),
    /// For a later release to add to the format, anywhere after `Input`. A tag that a reader does not know is skipped.
    Extra(u32, #[serde(serialize_with = "all_at_once")] &'a [u8]),
    /// A setting that is not at its default, by its index in [`Setting::ALL`]. A reader skips an index that it does not
    /// know.
    Setting(u32, SettingValue),
    /// A planter's setting that is not at its default, by the index of its field.
    PlanterSetting(u32, f32),
    /// A point of the path that the game has predicted, after so many seconds.
    PathPoint(f32, Transform<f64>),
    /// The solve is tracked, so many seconds after its last frame.
    Tracked(f64),
    /// The hinge that a two-bone solver was given.
    Hinge(Vector),
    /// The planter generates its walk.
    Generated,
    /// The phase that the game gave each leg of that walk in turn.
    Phase(f32),
    /// That walk clings to the surface.
    Clinging,
    /// A climber's speed if it has one, and whether it gets off by itself. Without this, it has neither.
    Pace(Option<f64>, bool),
    /// The climber is on a crag, which has this up, and not on a wall. Its holds and its heading are then in the world.
    Crag(Vector),
    /// The span and the normal of the last `Hold`, unless both are zero.
    HoldShape([Vector; 2]),
    /// The rock's answer to a query for what is nearest to a point.
    Nearest(Vector, Option<Hit>),
}

/// Version 1 stored a solver's settings in this fixed order.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Version1Settings {
    tolerances: [Option<f64>; 2],
    counts: [Option<u64>; 3],
    others: [Option<f64>; 5],
}

impl From<Version1Settings> for Settings {
    fn from(Version1Settings { tolerances, mut counts, others }: Version1Settings) -> Self {
        // No solver restarted unasked then. Only those that iterate have the setting.
        let [iterations, restarts, _] = &mut counts;
        *restarts = restarts.or(iterations.map(|_| 0));
        let [tolerances, others] =
            [&tolerances[..], &others].map(|it| it.iter().map(|it| it.map(SettingValue::Real)));
        let values = tolerances.chain(counts.map(|it| it.map(SettingValue::Whole))).chain(others);
        let settings = Setting::ALL.iter().zip(values);
        settings.fold(Self::default(), |all, (&it, value)| all.with(it, value))
    }
}

/// A goal in the file. A new field of the library's needs an event of its own, since this layout is fixed.
#[derive(Serialize, Deserialize)]
#[serde(remote = "AnyGoal<f64>")]
pub(crate) struct GoalFields {
    position: Option<Point3<f64>>,
    rotation: Option<UnitQuaternion<f64>>,
    aim: Option<(Vector3<f64>, Point3<f64>)>,
    align: Option<[Vector3<f64>; 2]>,
    pole: Option<Pole<Vector3<f64>>>,
    twist: f64,
    offset: Vector3<f64>,
    weight: f64,
    priority: i32,
    importance: f64,
    is_contact: bool,
}

/// A goal's report.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Its reason, and the joint to look at.
    pub miss: Option<(Reason, Option<usize>)>,
    pub distance: f64,
    pub iterations: u32,
}

impl<T: Real> From<&Report<T>> for Outcome {
    #[inline]
    fn from(report: &Report<T>) -> Self {
        Self {
            miss: report.miss().map(|miss| (miss.reason(), miss.joint())),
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

/// A planter's [`Motion`](feet::Motion), and its lean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    pub placement: Transform<f64>,
    pub dt: f32,
    /// The gait's id, and the time in it.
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
    Character,
}

/// A [`Probe`](ground::Probe) of the ground, in world space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    pub origin: Vector,
    pub direction: Vector,
    pub length: f64,
}

/// The ground's answer to a probe, in world space.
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

/// A whole-body solver's tasks, beside its goals and obstacles.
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

/// An [`Obstacle`](crate::whole_body::Obstacle), in model space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Obstacle {
    HalfSpace { point: Vector, normal: Vector },
    Capsule { ends: [Vector; 2], radius: f64 },
}

/// A climber's wall, heading and settings in one call, in model space. On a crag, the wall is the plane that the body faces.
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

/// Where a climber is told to go.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Heading {
    Stay,
    Along(Vector),
    Point(Vector),
    Hold(usize),
    Stick(Vector),
}

/// A [`Hold`](crate::climb::Hold), in model space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    pub position: Vector,
    pub turn: Rotation,
    /// Whether a foot may take it, and whether a hand may.
    pub takes: [bool; 2],
}
