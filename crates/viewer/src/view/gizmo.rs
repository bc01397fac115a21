//! The arrows and rings on the picked handle.

use egui::{Color32, Mesh, Pos2, Rgba};
use ik::nalgebra::{Perspective3, Point3, Quaternion, UnitQuaternion, Vector3};
use transform_gizmo::{
    GizmoConfig, GizmoInteraction, GizmoMode, GizmoResult, GizmoVisuals, enum_set, math::Transform,
};

use super::camera::{Lens, NEAR};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Move,
    Rotate,
}

/// How far a drag has come, in model space.
pub enum Change {
    Moved(Vector3<f64>),
    Rotated(UnitQuaternion<f64>),
}

/// It works with the handle at the origin and the camera's distance as its unit.
#[derive(Default)]
pub struct Gizmo {
    inner: transform_gizmo::Gizmo,
    target: Transform,
    unit: f64,
}

impl Gizmo {
    /// Not to be called during a drag.
    pub fn place(&mut self, lens: &Lens, at: Point3<f64>, tool: Tool, pixels_per_point: f32) {
        let (rect, axis) = (lens.rect, |kind: ik::debug::Kind| {
            let [red, green, blue] = kind.colour();
            transform_gizmo::Color32::from_rgb(red, green, blue)
        });
        let (width, height) = (f64::from(rect.width().max(1.0)), f64::from(rect.height().max(1.0)));
        let field = 2.0 * (height / 2.0 / lens.focal).atan();
        let view = lens.view().prepend_translation(&at.coords).prepend_scaling(lens.distance);
        self.inner.update_config(GizmoConfig {
            view_matrix: view.transpose().data.0.into(),
            projection_matrix: Perspective3::new(width / height, field, NEAR, 1e3)
                .as_matrix()
                .transpose()
                .data
                .0
                .into(),
            viewport: transform_gizmo::Rect {
                min: <[f32; 2]>::from(rect.min).into(),
                max: <[f32; 2]>::from(rect.max).into(),
            },
            modes: match tool {
                Tool::Move => enum_set!(
                    GizmoMode::TranslateX
                        | GizmoMode::TranslateY
                        | GizmoMode::TranslateZ
                        | GizmoMode::TranslateXY
                        | GizmoMode::TranslateXZ
                        | GizmoMode::TranslateYZ
                ),
                Tool::Rotate => GizmoMode::all_rotate(),
            },
            visuals: GizmoVisuals {
                x_color: axis(ik::debug::Kind::AxisX),
                y_color: axis(ik::debug::Kind::AxisY),
                z_color: axis(ik::debug::Kind::AxisZ),
                stroke_width: 3.0,
                gizmo_size: 70.0,
                ..GizmoVisuals::default()
            },
            pixels_per_point,
            ..GizmoConfig::default()
        });
        (self.target, self.unit) = (Transform::default(), lens.distance);
        self.hover(None);
    }

    fn update(
        &mut self,
        pointer: Option<Pos2>,
        drag_started: bool,
        dragging: bool,
    ) -> Option<GizmoResult> {
        let cursor_pos = pointer.unwrap_or_default().into();
        let interaction =
            GizmoInteraction { cursor_pos, hovered: pointer.is_some(), drag_started, dragging };
        let (result, targets) = self.inner.update(interaction, &[self.target])?;
        self.target = targets[0];
        Some(result)
    }

    /// Lights up the part under the pointer, and says whether there is one.
    pub fn hover(&mut self, pointer: Option<Pos2>) -> bool {
        self.update(pointer, false, false);
        self.inner.is_focused()
    }

    /// Says whether the press took hold of it.
    pub fn press(&mut self, pointer: Pos2) -> bool {
        self.update(Some(pointer), true, true);
        self.inner.is_focused()
    }

    pub fn drag(&mut self, pointer: Pos2) -> Option<Change> {
        Some(match self.update(Some(pointer), false, true)? {
            GizmoResult::Translation { .. } => {
                Change::Moved(Vector3::from(self.target.translation) * self.unit)
            }
            _ => Change::Rotated(UnitQuaternion::new_normalize(Quaternion::from(
                self.target.rotation,
            ))),
        })
    }

    pub fn mesh(&self) -> Mesh {
        let (drawn, mut mesh) = (self.inner.draw(), Mesh::default());
        for (at, [red, green, blue, alpha]) in drawn.vertices.into_iter().zip(drawn.colors) {
            mesh.colored_vertex(
                at.into(),
                Color32::from(Rgba::from_rgba_premultiplied(red, green, blue, alpha)),
            );
        }
        mesh.indices = drawn.indices;
        mesh
    }
}
