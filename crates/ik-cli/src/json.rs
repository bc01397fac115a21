//! The output for programs. `docs/scenes.md` describes each field.

use std::io::{self, Write};

use ik::{
    ModelTransform, Placement, Pose, Real, Reason, Report, Skeleton, climb::Rest, feet::Footstep,
    nalgebra::Point3,
};
use ik_scene::{ClimbState, FootState, PartState, Scene, place_roots};
use ik_scene_file::commands_terminal;
use serde::Serialize;

use crate::{coordinates::coordinates, layers};

#[derive(Serialize)]
pub struct Joint<'a> {
    name: &'a str,
    parent: Option<usize>,
}

#[derive(Serialize)]
struct Frame<'a> {
    time: f64,
    input: Vec<[f64; 3]>,
    world: Vec<[f64; 3]>,
    local: Vec<[f64; 10]>,
    #[serde(skip_serializing_if = "is_all_null")]
    coordinates: Vec<Option<f64>>,
    solves: Vec<Solve<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    feet: Vec<Foot<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Part>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    layers: Vec<layers::Layer<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    morphs: &'a [f32],
    #[serde(flatten)]
    climb: Option<Climb<'a>>,
}

#[derive(Serialize)]
struct Climb<'a> {
    holds: Vec<Option<usize>>,
    limbs: Vec<Limb<'a>>,
    centre_of_mass: [f64; 3],
    rest: Option<Resting>,
}

#[derive(Serialize)]
struct Limb<'a> {
    joint: &'a str,
    reached: bool,
    distance: f64,
    reason: Option<Why<'a>>,
}

#[derive(Serialize)]
struct Resting {
    kind: &'static str,
    text: String,
}

#[derive(Serialize)]
struct Foot<'a> {
    ankle: &'a str,
    planted: bool,
    footstep: Option<&'static str>,
    sink: f64,
    hover: f64,
    slip: f64,
}

#[derive(Serialize)]
struct Part {
    name: &'static str,
    target: [f64; 3],
    reached: bool,
    distance: f64,
    angle: f64,
    why: Option<String>,
}

#[derive(Serialize)]
struct Solve<'a> {
    iterations: u32,
    goals: Vec<GoalReport<'a>>,
}

#[derive(Serialize)]
struct GoalReport<'a> {
    position: Option<[f64; 3]>,
    reached: bool,
    distance: f64,
    angle: f64,
    weak_pole: bool,
    blocked_pole: bool,
    swinging_over: bool,
    reason: Option<Why<'a>>,
}

#[derive(Serialize)]
struct Why<'a> {
    kind: &'static str,
    joint: Option<&'a str>,
    text: String,
}

/// Compact JSON that is safe to print. JSON itself asks for only some control characters to be escaped.
struct Printable;

impl serde_json::ser::Formatter for Printable {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        text.chars().try_for_each(|letter| match commands_terminal(letter) {
            true => write!(out, "\\u{:04x}", u32::from(letter)),
            false => out.write_all(letter.encode_utf8(&mut [0; 4]).as_bytes()),
        })
    }
}

pub fn write(value: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Printable))?)
}

/// Parents first, as is every list of joints.
pub fn joints<T: Real>(skeleton: &Skeleton<T>) -> Vec<Joint<'_>> {
    let mut places = vec![0; skeleton.joints().len()];
    skeleton.parents_first().iter().enumerate().for_each(|(place, &joint)| places[joint] = place);
    let joints = skeleton.parents_first().iter().map(|&joint| &skeleton.joints()[joint]);
    joints
        .map(|joint| Joint { name: joint.name(), parent: joint.parent().map(|it| places[it]) })
        .collect()
}

fn kind(reason: Reason) -> &'static str {
    match reason {
        Reason::TooFar => "too-far",
        Reason::TooClose => "too-close",
        Reason::Limit => "limit",
        Reason::Conflict => "conflict",
        Reason::Budget => "budget",
        Reason::Blocked => "blocked",
        Reason::Eased => "eased",
        Reason::Invalid => "invalid",
        _ => "stalled",
    }
}

/// Writes each frame as it is solved, on a line of its own, so that memory does not grow with time.
pub fn write_scene<T: Real>(scene: &Scene<T>, out: &mut impl Write) -> io::Result<()> {
    let (skeleton, legs) = (scene.skeleton(), scene.walk().map_or(&[][..], |walk| walk.legs()));
    let (order, name) = (skeleton.parents_first(), |joint: usize| skeleton.joints()[joint].name());
    write!(out, r#"{{"joints":"#)?;
    write(&joints(skeleton), out)?;
    write!(out, r#","frames":["#)?;
    let (mut player, mut model, mut separator) = (scene.player(), Vec::new(), "");
    while let Some(frame) = player.advance() {
        if let Some(problem) = frame.problem() {
            return Err(io::Error::other(format!("at frame {}, {problem}", frame.index())));
        }
        let [before, placement] = frame.placements();
        let [input, solved] =
            [(frame.input(), before), (frame.solved(), placement)].map(|(pose, placement)| {
                let mut pose = pose.clone();
                place_roots(skeleton, &mut pose, placement);
                pose
            });
        let solve = |index| {
            let reports = frame.reports(index);
            let goals = reports.iter().zip(frame.goals(index)).map(|(report, placed)| {
                goal(report, placed.goal.point().map(|at| in_world(at, placement)), skeleton)
            });
            Solve {
                iterations: reports.first().map_or(0, Report::iterations),
                goals: goals.collect(),
            }
        };
        let coordinates = coordinates(scene, frame.solved());
        let feet = frame.feet().zip(legs).map(|(state, leg)| foot(&state, name(leg.end())));
        let frame = Frame {
            time: frame.time(),
            input: positions(skeleton, &input, &mut model),
            world: positions(skeleton, &solved, &mut model),
            local: order.iter().map(|&joint| ten_numbers(&solved[joint])).collect(),
            coordinates: order.iter().map(|&joint| coordinates[joint]).collect(),
            solves: (0..scene.solves().len()).map(solve).collect(),
            layers: frame.animator().map(layers::layers).unwrap_or_default(),
            morphs: frame.morphs(),
            climb: frame.climb().map(|state| climb(state, skeleton, placement)),
            feet: feet.collect(),
            parts: frame.parts().map(part).collect(),
        };
        writeln!(out, "{separator}")?;
        write(&frame, out)?;
        separator = ",";
    }
    writeln!(out, "\n]}}")
}

fn is_all_null(numbers: &[Option<f64>]) -> bool {
    numbers.iter().all(Option::is_none)
}

fn positions<T: Real>(
    skeleton: &Skeleton<T>,
    pose: &Pose<T>,
    model: &mut Vec<ModelTransform<T>>,
) -> Vec<[f64; 3]> {
    skeleton.model_pose(pose, model);
    let position = |&joint: &usize| model[joint].position().map(T::widen).into();
    skeleton.parents_first().iter().map(position).collect()
}

/// Where the two spaces are one, a coordinate that is not finite does not spread to the others.
fn in_world<T: Real>(point: Point3<T>, placement: Placement) -> [f64; 3] {
    if placement == Placement::default() {
        point.map(T::widen)
    } else {
        placement.point_to_world(point)
    }
    .into()
}

fn foot<'a>(FootState { report, errors, .. }: &FootState, ankle: &'a str) -> Foot<'a> {
    Foot {
        ankle,
        planted: report.is_planted(),
        footstep: report
            .footstep()
            .map(|step| if step == Footstep::Landed { "landed" } else { "lifted" }),
        sink: errors.sink,
        hover: errors.hover,
        slip: errors.slip,
    }
}

fn part(PartState { part, target, errors: [distance, angle], miss, .. }: PartState) -> Part {
    let (name, target, angle) = (part.name(), target.into(), angle.to_degrees());
    Part { name, target, reached: miss.is_none(), distance, angle, why: miss }
}

fn ten_numbers<T: Real>(local: &ik::Transform<T>) -> [f64; 10] {
    let (at, [i, j, k, w], scale) = (local.translation, local.rotation.coords.into(), local.scale);
    [at.x, at.y, at.z, i, j, k, w, scale.x, scale.y, scale.z].map(T::widen)
}

fn goal<'a, T: Real>(
    report: &Report<T>,
    position: Option<[f64; 3]>,
    skeleton: &'a Skeleton<T>,
) -> GoalReport<'a> {
    GoalReport {
        position,
        reached: report.reached(),
        distance: report.distance().widen(),
        angle: report.angle().widen().to_degrees(),
        weak_pole: report.pole_is_weak(),
        blocked_pole: report.pole_is_blocked(),
        swinging_over: report.is_swinging_over(),
        reason: report.miss().map(|miss| Why {
            kind: kind(miss.reason()),
            joint: miss.joint().map(|joint| skeleton.joints()[joint].name()),
            text: miss.explain(skeleton).to_string(),
        }),
    }
}

fn climb<'a, T: Real>(
    state: &ClimbState<T>,
    skeleton: &'a Skeleton<T>,
    placement: Placement,
) -> Climb<'a> {
    let climber = state.climber();
    let limbs = climber.limbs().iter().zip(state.reports()).map(|(&joint, report)| {
        let GoalReport { reached, distance, reason, .. } = goal(report, None, skeleton);
        Limb { joint: skeleton.joints()[joint].name(), reached, distance, reason }
    });
    let kind = match climber.rest() {
        _ if state.refusal().is_some() => "refused",
        Some(Rest::Arrived) => "arrived",
        Some(Rest::LostHold(_)) => "lost-hold",
        Some(Rest::NoHold) => "no-hold",
        Some(Rest::OutOfReach(..)) => "out-of-reach",
        Some(Rest::Awkward(_)) => "awkward",
        Some(Rest::Blocked) => "blocked",
        Some(Rest::Standing) => "standing",
        _ => "idle",
    };
    Climb {
        holds: climber.holds().collect(),
        limbs: limbs.collect(),
        centre_of_mass: in_world(climber.centre_of_mass(), state.placement().unwrap_or(placement)),
        rest: state.explain(skeleton).map(|text| Resting { kind, text }),
    }
}
