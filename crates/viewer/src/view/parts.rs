//! Draws the targets of a character's gaze, weapon and hands.

use egui::Color32;
use ik::debug::Kind;

use super::canvas::Canvas;
use crate::{stage::Stage, theme::color};

pub fn paint(canvas: &mut Canvas, stage: &Stage) {
    for part in stage.moment.parts.iter().filter(|it| it.target.coords.sum().is_finite()) {
        let ink = color(if part.miss.is_some() { Kind::Miss } else { Kind::Goal });
        canvas.line(stage.moment.at(part.joint), part.target, 1.0, ink.gamma_multiply(0.6));
        canvas.circle(part.target, 5.0, Color32::TRANSPARENT, (2.0, ink));
    }
}
