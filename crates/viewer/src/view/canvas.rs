//! Paints model-space shapes as one flat mesh, over whatever the renderer drew.

use egui::{
    Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Stroke, Vec2,
    epaint::{CircleShape, Tessellator},
    vec2,
};
use ik::nalgebra::Point3;

use super::camera::Lens;
use crate::theme;

pub struct Canvas {
    pub lens: Lens,
    painter: Painter,
    tessellator: Tessellator,
    mesh: Mesh,
    labels: Vec<(Pos2, String, Color32)>,
    /// Places that no label may cover.
    taken: Vec<Rect>,
}

impl Canvas {
    pub fn new(painter: &Painter, lens: Lens) -> Self {
        let mut options = painter.ctx().tessellation_options(|options| *options);
        (options.round_line_segments_to_pixels, options.prerasterized_discs) = (false, false);
        let mut tessellator =
            Tessellator::new(painter.pixels_per_point(), options, [1, 1], Vec::new());
        tessellator.set_clip_rect(lens.rect);
        Self {
            lens,
            painter: painter.with_clip_rect(lens.rect),
            tessellator,
            mesh: Mesh::default(),
            labels: Vec::new(),
            taken: Vec::new(),
        }
    }

    pub fn flat_line(&mut self, ends: [Pos2; 2], width: f32, color: Color32) {
        self.tessellator.tessellate_line_segment(ends, Stroke::new(width, color), &mut self.mesh);
    }

    pub fn line(&mut self, from: Point3<f64>, to: Point3<f64>, width: f32, color: Color32) {
        if let Some(ends) = self.lens.project_line(from, to) {
            self.flat_line(ends, width, color);
        }
    }

    pub fn flat_triangle(&mut self, corners: [Pos2; 3], color: Color32) {
        let first = self.mesh.vertices.len() as u32;
        corners.into_iter().for_each(|corner| self.mesh.colored_vertex(corner, color));
        self.mesh.add_triangle(first, first + 1, first + 2);
    }

    pub fn triangle(&mut self, corners: [Point3<f64>; 3], color: Color32) {
        self.flatten(corners).into_iter().for_each(|flat| self.flat_triangle(flat, color));
    }

    pub fn flatten(&self, [a, b, c]: [Point3<f64>; 3]) -> Option<[Pos2; 3]> {
        Some([self.lens.project(a)?, self.lens.project(b)?, self.lens.project(c)?])
    }

    pub fn circle(
        &mut self,
        at: Point3<f64>,
        radius: f32,
        fill: Color32,
        stroke: impl Into<Stroke>,
    ) {
        if let Some(center) = self.lens.project(at) {
            self.tessellator.tessellate_circle(
                CircleShape { center, radius, fill, stroke: stroke.into() },
                &mut self.mesh,
            );
        }
    }

    pub fn keep_clear(&mut self, at: Point3<f64>, radius: f32) {
        self.taken.extend(
            self.lens.project(at).map(|at| Rect::from_center_size(at, Vec2::splat(radius * 2.0))),
        );
    }

    /// Earlier labels get the better places, and one with no room is left out.
    pub fn label(&mut self, at: Point3<f64>, text: impl Into<String>, color: Color32) {
        let at = self.lens.project(at).filter(|&at| self.lens.rect.contains(at));
        self.labels.extend(at.map(|at| (at, text.into(), color)));
    }

    pub fn finish(mut self) {
        self.painter.add(self.mesh);
        for (at, text, color) in self.labels {
            let galley = self.painter.layout_no_wrap(text, FontId::proportional(12.5), color);
            let outward = if at.x < self.lens.rect.center().x { -1.0 } else { 1.0 };
            let place = |(side, down): (f32, f32)| {
                let anchor = if side > 0.0 { Align2::LEFT_CENTER } else { Align2::RIGHT_CENTER };
                anchor.anchor_size(at + vec2(side, down) * 17.0, galley.size() + vec2(8.0, 3.0))
            };
            let places =
                [(outward, 1.0), (outward, -1.0), (-outward, 1.0), (-outward, -1.0)].map(place);
            let is_free = |place: &Rect| {
                self.lens.rect.contains_rect(*place)
                    && !self.taken.iter().any(|it| it.intersects(*place))
            };
            if let Some(place) = places.into_iter().find(is_free) {
                self.painter.rect_filled(place, 3.0, theme::BACKDROP.gamma_multiply(0.85));
                self.painter.galley(place.center() - galley.size() / 2.0, galley, color);
                self.taken.push(place);
            }
        }
    }
}
