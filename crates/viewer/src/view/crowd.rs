//! Draws the others in a crowd, as stick figures that fade with distance.

use egui::Stroke;
use ik::debug::Kind;

use super::canvas::Canvas;
use crate::{
    stage::Stage,
    theme::{self, color},
};

/// A bone's width, in legs.
const WIDTH: f64 = 0.05;

pub fn paint(canvas: &mut Canvas, stage: &Stage) {
    let (info, lens) = (&stage.info, canvas.lens);
    let Some(walk) = &info.walk else { return };
    let joints = info.skeleton.joints();
    let bones = joints.iter().enumerate().filter_map(|(child, it)| Some([it.parent()?, child]));
    let bones: Vec<_> = bones.filter(|&[parent, _]| !info.is_stand[parent]).collect();
    let figures = stage.moment.crowd.chunks_exact(joints.len());
    let mut figures: Vec<_> = figures.map(|at| (lens.depth(at[walk.legs[0].root()]), at)).collect();
    figures.sort_by(|a, b| b.0.total_cmp(&a.0));
    let count = figures.len() as f32;
    for (rank, (_, at)) in figures.into_iter().enumerate() {
        let ink =
            theme::BACKDROP.lerp_to_gamma(color(Kind::Bone), 0.62 + 0.3 * rank as f32 / count);
        let width = (WIDTH * walk.leg_length / lens.length_of(1.0)).clamp(1.0, 3.0) as f32;
        bones.iter().for_each(|&[parent, child]| canvas.line(at[parent], at[child], width, ink));
        for (index, leg) in walk.legs.iter().enumerate() {
            canvas.circle(at[leg.end()], width, theme::foot_color(index), Stroke::NONE);
        }
    }
}
