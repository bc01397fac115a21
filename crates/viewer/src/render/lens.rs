//! Gives kiss3d a [`Lens`]. Everything that it draws is already in view space.

use kiss3d::{
    camera::Camera3d,
    event::WindowEvent,
    glamx::{Mat4, Pose3, Vec3, Vec4},
    window::Canvas,
};

use crate::view::camera::{Lens, NEAR};

const CLIP: (f32, f32) = (NEAR as f32, 200.0);

pub struct Projection(Mat4);

impl Projection {
    /// Centred on the lens's part of the `screen`, which is in points too.
    pub fn new(lens: &Lens, screen: egui::Vec2) -> Self {
        let scale = egui::Vec2::splat(2.0 * lens.focal as f32) / screen;
        let centre = lens.rect.center().to_vec2() * 2.0 / screen - egui::Vec2::splat(1.0);
        let depth = CLIP.1 / (CLIP.0 - CLIP.1);
        Self(Mat4::from_cols(
            Vec4::X * scale.x,
            Vec4::Y * scale.y,
            Vec4::new(-centre.x, centre.y, depth, -1.0),
            Vec4::Z * depth * CLIP.0,
        ))
    }

    /// For a screen with nothing behind its panels.
    pub fn unused() -> Self {
        Self(Mat4::IDENTITY)
    }
}

impl Camera3d for Projection {
    fn handle_event(&mut self, _: &Canvas, _: &WindowEvent) {}

    fn update(&mut self, _: &Canvas) {}

    fn eye(&self) -> Vec3 {
        Vec3::ZERO
    }

    fn view_transform(&self) -> Pose3 {
        Pose3::IDENTITY
    }

    fn transformation(&self) -> Mat4 {
        self.0
    }

    fn inverse_transformation(&self) -> Mat4 {
        self.0.inverse()
    }

    fn clip_planes(&self) -> (f32, f32) {
        CLIP
    }

    fn view_transform_pair(&self, _: usize) -> (Pose3, Mat4) {
        (Pose3::IDENTITY, self.0)
    }
}
