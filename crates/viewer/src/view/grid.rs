//! The grid on the floor, and the axes in the corner.

use egui::{Align2, FontId, Painter, vec2};
use ik::{
    debug::Kind,
    nalgebra::{Point3, Vector3},
};

use super::camera::{Camera, Lens};
use crate::theme;

/// Squares from the middle to the edge.
const SQUARES: i32 = 12;

/// A line in view space, and how strongly it shows, from 0 to 1.
pub type GridLine = ([Vector3<f64>; 2], f32);

/// 1, 2 or 5 times a power of ten, to suit the zoom.
fn spacing(lens: &Lens) -> f64 {
    let least = lens.distance / 40.0;
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|step| step * power)
        .find(|&it| it >= least)
        .unwrap_or(power * 10.0)
}

/// A patch under the focus, at the height `floor`, that fades toward its edge.
pub fn grid(camera: &Camera, lens: &Lens, floor: f64) -> Vec<GridLine> {
    let (ground, spacing) = (camera.ground(), spacing(lens));
    let focus = ground.tr_mul(&camera.focus.coords) / spacing;
    let mut lines = Vec::new();
    for (x, z) in (-SQUARES..=SQUARES).flat_map(|x| (-SQUARES..=SQUARES).map(move |z| (x, z))) {
        let from = Vector3::new(
            focus.x.round() + f64::from(x),
            floor / spacing,
            focus.z.round() + f64::from(z),
        );
        for (along, across) in [(Vector3::x(), from.z), (Vector3::z(), from.x)] {
            let fade =
                1.0 - ((from + along * 0.5 - focus).xz().norm() / f64::from(SQUARES)).powi(2);
            let strength = fade * if across == 0.0 { 1.0 } else { 0.5 };
            let [from, to] = [from, from + along].map(|end| Point3::from(ground * end * spacing));
            lines.extend(
                lens.seen_line(from, to).filter(|_| fade > 0.0).map(|ends| (ends, strength as f32)),
            );
        }
    }
    lines
}

pub fn paint_corner(painter: &Painter, lens: &Lens, has_grid: bool) {
    let (hub, font) = (lens.rect.left_bottom() + vec2(40.0, -38.0), FontId::proportional(11.5));
    for (axis, (name, kind)) in
        [("X", Kind::AxisX), ("Y", Kind::AxisY), ("Z", Kind::AxisZ)].into_iter().enumerate()
    {
        let seen = lens.turned(Vector3::ith(axis, 1.0));
        let (arm, ink) = (vec2(seen.x as f32, -seen.y as f32), theme::color(kind));
        painter.line_segment([hub, hub + arm * 20.0], (1.5, ink));
        let at = hub + arm * 20.0 + arm.normalized() * 8.0;
        painter.text(at, Align2::CENTER_CENTER, name, font.clone(), ink);
    }
    if has_grid {
        let at = lens.rect.right_bottom() - vec2(10.0, 8.0);
        let words = format!("Grid: {}", spacing(lens) as f32);
        painter.text(at, Align2::RIGHT_BOTTOM, words, font, theme::FAINT);
    }
}
