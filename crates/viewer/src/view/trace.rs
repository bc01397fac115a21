//! Draws a chain in the middle of a solve.

use std::collections::HashMap;

use egui::{Color32, Stroke};
use ik::{
    Phase,
    debug::{Kind, Verdict},
    nalgebra::Point3,
};

use super::canvas::Canvas;
use crate::{
    explain::steps::{Steps, describe_bound},
    stage::{SceneInfo, TraceStep},
    theme::{self, color},
};

pub fn phase_color(phase: Phase) -> Color32 {
    match phase {
        Phase::Inward => Color32::from_rgb(255, 140, 200),
        Phase::Rejected => color(Kind::Miss),
        Phase::Start | Phase::Finish => theme::TEXT,
        _ => theme::ACCENT,
    }
}

pub fn verdict_color(verdict: Verdict) -> Color32 {
    match verdict {
        Verdict::Chosen => color(Kind::Goal),
        Verdict::OffStride | Verdict::Outdone | Verdict::NoGain | Verdict::Visited => theme::FAINT,
        _ => color(Kind::Miss),
    }
}

/// Those of the limb that is on show. The one that was taken is a disc, and the others are rings.
fn candidates(canvas: &mut Canvas, steps: &Steps, info: &SceneInfo) {
    let Some(shown) = steps.candidates.get(steps.index) else { return };
    for candidate in steps.candidates.iter().filter(|it| it.limb == shown.limb) {
        let ink = verdict_color(candidate.verdict);
        let fill = if candidate.verdict == Verdict::Chosen { ink } else { Color32::TRANSPARENT };
        canvas.circle(
            candidate.position,
            if candidate.hold.is_some() { 7.0 } else { 3.5 },
            fill,
            (1.5, ink),
        );
    }
    canvas.circle(shown.position, 12.0, Color32::TRANSPARENT, (2.0, theme::TEXT));
    let words = info.shortened(&shown.verdict.explain(&info.skeleton).to_string());
    canvas.label(shown.position, words, verdict_color(shown.verdict));
}

/// Each bone, from its parent's end.
fn bones(step: &TraceStep, info: &SceneInfo) -> Vec<[Point3<f64>; 2]> {
    let places: HashMap<_, _> = step.joints.iter().copied().collect();
    let bone = |&(joint, at): &(usize, _)| {
        Some([*places.get(&info.skeleton.joints()[joint].parent()?)?, at])
    };
    step.joints.iter().filter_map(bone).collect()
}

/// The step on show in bold, and the one before it thin. Arrows give the direction of a pass.
pub fn paint(canvas: &mut Canvas, steps: &Steps, info: &SceneInfo) {
    candidates(canvas, steps, info);
    let Some(step) = steps.current() else { return };
    for (step, width, opacity) in
        steps.previous().map(|it| (it, 1.5, 0.6)).into_iter().chain([(step, 3.5, 1.0)])
    {
        let ink = phase_color(step.phase).gamma_multiply(opacity);
        for [head, tail] in bones(step, info) {
            let Some([from, to]) = canvas.lens.project_line(head, tail) else { continue };
            canvas.flat_line([from, to], width, ink);
            let way = match step.phase {
                Phase::Inward => from - to,
                Phase::Outward => to - from,
                _ => continue,
            };
            let (middle, arm) =
                (from.lerp(to, 0.5), way.normalized() * (3.0 + width).min(way.length() / 4.0));
            [arm.rot90(), -arm.rot90()].into_iter().for_each(|side| {
                canvas.flat_line([middle - arm + side, middle + arm * 0.6], width * 0.7, ink)
            });
        }
        step.joints.iter().for_each(|&(_, at)| canvas.circle(at, width + 1.0, ink, Stroke::NONE));
    }
    for &(joint, bound) in steps.bounds.get(steps.index).iter().flat_map(|it| &it.1) {
        if let Some(&(_, at)) = step.joints.iter().find(|it| it.0 == joint) {
            canvas.circle(at, 9.0, Color32::TRANSPARENT, (2.0, color(Kind::Stop)));
            canvas.label(at, describe_bound((joint, bound), info), color(Kind::Stop));
        }
    }
    let marked = match step.phase {
        Phase::Joint(turned) => step
            .joints
            .iter()
            .find(|(joint, _)| *joint == turned)
            .map(|&(joint, at)| (at, info.label(joint))),
        Phase::Inward => step.joints.first().map(|&(_, at)| (at, "root adrift")),
        _ => None,
    };
    if let Some((at, words)) = marked {
        canvas.circle(at, 11.0, Color32::TRANSPARENT, (2.0, theme::TEXT));
        canvas.label(at, words, theme::TEXT);
    }
}
