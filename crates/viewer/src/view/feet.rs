//! Draws what a foot planter felt, planned and did: probes, landings, locks and trails.

use std::f64::consts::TAU;

use egui::{Color32, Stroke};
use ik::{
    debug::Kind,
    nalgebra::{Point3, Rotation3, Vector3},
};

use super::{canvas::Canvas, skeleton::Layers};
use crate::{
    explain::walk::WalkSummary,
    stage::{Stage, WalkInfo},
    theme::{self, color},
};

/// In seconds: how long a trail is, and how long a probe stays on show.
const TRAIL: f64 = 2.0;
const AFTERGLOW: f64 = 0.6;
/// In legs.
const RING: f64 = 0.11;

pub fn paint(canvas: &mut Canvas, stage: &Stage, summary: Option<&WalkSummary>, layers: Layers) {
    let Some(walk) = &stage.info.walk else { return };
    if let Some(summary) = summary.filter(|_| layers.trails) {
        trails(canvas, stage, summary);
    }
    if !stage.has_ik() {
        return;
    }
    if let Some(summary) = summary.filter(|_| layers.probes) {
        probes(canvas, stage, walk, summary);
    }
    let radius = RING * walk.leg_length;
    for (index, foot) in stage.moment.feet.iter().enumerate() {
        let ink = theme::foot_color(index);
        if foot.is_planted {
            let rim = ring(foot.contact, foot.normal, radius);
            for pair in rim.windows(2) {
                canvas.triangle([foot.contact, pair[0], pair[1]], ink.gamma_multiply(0.35));
                canvas.line(pair[0], pair[1], 2.0, ink);
            }
        }
        if let Some(landing) = foot.landing {
            let rim = ring(landing, *walk.terrain.up(), radius);
            rim.chunks_exact(2).for_each(|dash| canvas.line(dash[0], dash[1], 1.5, ink));
        }
    }
}

/// It ends where it begins.
pub fn ring(middle: Point3<f64>, normal: Vector3<f64>, radius: f64) -> [Point3<f64>; 25] {
    let spoke = normal.cross(&Vector3::ith(normal.iamin(), 1.0)).normalize() * radius;
    std::array::from_fn(|part| middle + Rotation3::new(normal * TAU * part as f64 / 24.0) * spoke)
}

fn trails(canvas: &mut Canvas, stage: &Stage, summary: &WalkSummary) {
    let (now, side) = (stage.moment.index, usize::from(stage.has_ik()));
    let frames = (TRAIL * stage.info.fps).ceil() as usize;
    for index in 0..summary.feet.len() {
        let at = |frame| {
            Some(stage.moment.placement.point_to_model(summary.fall(index, frame)?.at[side]))
        };
        for age in 0..frames.min(now) {
            let ink = theme::foot_color(index).gamma_multiply(1.0 - age as f32 / frames as f32);
            if let Some((from, to)) = at(now - age - 1).zip(at(now - age)) {
                canvas.line(from, to, 1.8, ink);
            }
        }
    }
}

/// This frame's are whole rays. Earlier ones are only their ends, which fade.
fn probes(canvas: &mut Canvas, stage: &Stage, walk: &WalkInfo, summary: &WalkSummary) {
    let (now, frames) = (stage.moment.index, (AFTERGLOW * stage.info.fps).ceil() as usize);
    let first = summary.rays.partition_point(|(frame, _)| frame + frames < now);
    for (frame, ray) in summary.rays[first..].iter().take_while(|(frame, _)| *frame <= now) {
        let ink = color(if ray.normal.is_some() { Kind::Limit } else { Kind::Miss });
        let fade = 1.0 - 0.8 * (now - frame) as f32 / frames as f32;
        let ink = ink.gamma_multiply(fade);
        let [from, to] = [ray.from, ray.to].map(|at| stage.moment.placement.point_to_model(at));
        // A level probe looks for a wall, and a clinging foot feels its way round, so it is no fault that those find nothing.
        if ray.normal.is_none()
            && (walk.clings || (to - from).dot(&walk.terrain.up()).abs() < 0.5 * (to - from).norm())
        {
            continue;
        }
        let top =
            if *frame == now { from } else { to + *walk.terrain.up() * walk.leg_length * 0.04 };
        canvas.line(top, to, 1.0, ink.gamma_multiply(0.4));
        if ray.is_guessed && *frame == now {
            canvas.circle(to, 5.0, Color32::TRANSPARENT, (1.5, color(Kind::Stop)));
        }
        match ray.normal.is_some() {
            true => canvas.circle(to, 1.6, ink, Stroke::NONE),
            false => canvas.circle(to, 2.5, Color32::TRANSPARENT, (1.0, ink)),
        }
    }
}
