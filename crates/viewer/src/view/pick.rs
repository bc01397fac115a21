//! What is under the pointer.

use egui::Pos2;
use ik::{ground::Rock, nalgebra::Point3};

use super::camera::Lens;
use crate::{
    session::Handle,
    stage::{GoalId, GoalState, Stage},
};

/// In points.
const HANDLE_RADIUS: f32 = 13.0;
const JOINT_RADIUS: f32 = 10.0;
const BONE_RADIUS: f32 = 6.0;

/// Where a goal or its pole is held. A smoothed goal is held by what it follows.
pub fn handle_place(goal: &GoalState, grip: Handle) -> Option<Point3<f64>> {
    match grip {
        Handle::Goal => Some(goal.unsmoothed.unwrap_or(goal.tip)),
        Handle::Pole => goal.pole.map(|pole| pole.at),
    }
}

/// The nearest on screen, or of those in one place, the nearest to the eye.
fn nearest<V>(
    lens: &Lens,
    pointer: Pos2,
    radius: f32,
    items: impl Iterator<Item = (V, Point3<f64>)>,
) -> Option<V> {
    let hits = items.filter_map(|(item, at)| {
        let miss = lens.project(at)?.distance(pointer);
        (miss <= radius).then(|| (item, f64::from(miss) + lens.depth(at) / lens.distance))
    });
    hits.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(item, _)| item)
}

pub fn handle(stage: &Stage, lens: &Lens, pointer: Pos2) -> Option<(GoalId, Handle)> {
    let handles = stage.moment.goals.iter().flat_map(|goal| {
        [Handle::Goal, Handle::Pole]
            .into_iter()
            .filter_map(|grip| Some(((goal.id, grip), handle_place(goal, grip)?)))
    });
    nearest(lens, pointer, HANDLE_RADIUS, handles)
}

pub fn hold(stage: &Stage, lens: &Lens, pointer: Pos2) -> Option<usize> {
    nearest(
        lens,
        pointer,
        JOINT_RADIUS,
        stage.moment.climb.as_ref()?.holds.iter().copied().enumerate(),
    )
}

/// The point under the pointer that is as far out from a climb's wall, or the face of its rock, as `like` is.
pub fn on_wall(
    stage: &Stage,
    lens: &Lens,
    pointer: Pos2,
    like: Point3<f64>,
) -> Option<Point3<f64>> {
    let climb = stage.info.climb.as_ref()?;
    let rock = climb.rock.as_deref().and_then(|mut rock| rock.nearest(like, stage.info.size));
    let normal = rock.map_or(*climb.normal, |it| it.normal());
    let ray = like + lens.shift(pointer - lens.project(like)?, lens.depth(like)) - lens.eye;
    let share = (like - lens.eye).dot(&normal) / ray.dot(&normal);
    // Along a wall that is seen edge on, that would be far off.
    (share > 0.1 && share < 10.0).then(|| lens.eye + ray * share)
}

/// A joint, or else the one that turns the bone under the pointer.
pub fn joint(stage: &Stage, lens: &Lens, pointer: Pos2) -> Option<usize> {
    let (joints, moment) = (stage.info.skeleton.joints(), &stage.moment);
    nearest(lens, pointer, JOINT_RADIUS, (0..joints.len()).map(|joint| (joint, moment.at(joint))))
        .or_else(|| {
            let bones = joints.iter().enumerate().filter_map(|(child, joint)| {
                let (head, tail) = (moment.at(joint.parent()?), moment.at(child));
                let [from, to] = lens.project_line(head, tail)?;
                let share =
                    ((pointer - from).dot(to - from) / (to - from).length_sq()).clamp(0.0, 1.0);
                let miss = from.lerp(to, share).distance(pointer);
                (miss <= BONE_RADIUS).then_some((joint.parent()?, miss))
            });
            bones.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(joint, _)| joint)
        })
}
