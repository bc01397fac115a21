//! The 3D view, free of any renderer: its camera, its handles, and all that is drawn over the mesh.

pub mod beside;
pub mod camera;
pub mod canvas;
pub mod controls;
pub mod crowd;
pub mod drag;
pub mod draped_grid;
pub mod feet;
pub mod framing;
pub mod gizmo;
pub mod grid;
pub mod holds;
pub mod map;
pub mod paint;
pub mod parts;
pub mod pick;
pub mod rig_mesh;
pub mod skeleton;
pub mod skinned;
pub mod steering;
pub mod terrain;
pub mod trace;

use egui::{CursorIcon, LayerId, Pos2, Rect, Ui};

use camera::Lens;
use controls::Controls;
use framing::Framing;
use grid::GridLine;
use rig_mesh::RigMesh;
use skeleton::Layers;
use steering::Steering;
use terrain::TerrainMesh;

use crate::{explain::walk::WalkSummary, session::Session};

pub struct View {
    pub controls: Controls,
    pub framing: Framing,
    pub steering: Steering,
    pub layers: Layers,
    pub rig_mesh: RigMesh,
    pub terrain: TerrainMesh,
    /// The first pane, as it was last laid out.
    pub pane: Rect,
    pub backdrop: Option<Backdrop>,
}

/// What the renderer is to draw behind the panels.
pub struct Backdrop {
    pub lens: Lens,
    pub grid: Vec<GridLine>,
    pub shows_mesh: bool,
}

impl Default for View {
    fn default() -> Self {
        Self {
            controls: Controls::default(),
            framing: Framing::default(),
            steering: Steering::default(),
            layers: Layers {
                mesh: true,
                bones: true,
                ghost: true,
                limits: true,
                reach: true,
                labels: true,
                probes: true,
                trails: true,
            },
            rig_mesh: RigMesh::default(),
            terrain: TerrainMesh::default(),
            pane: Rect::ZERO,
            backdrop: None,
        }
    }
}

impl View {
    /// Acts on this frame's pointer events in the panes, and gives the joint under the pointer.
    pub fn interact(&mut self, ui: &Ui, session: &mut Session, panes: &[Rect]) -> Option<usize> {
        let is_covered =
            ui.ctx().any_popup_open() || ui.memory(|memory| memory.top_modal_layer().is_some());
        let pane_at = |at: Pos2| {
            let is_bare = !is_covered
                && ui.ctx().layer_id_at(at).is_none_or(|layer| layer == LayerId::background());
            // The rim belongs to the panels' resize handles.
            panes.iter().copied().find(|pane| is_bare && pane.shrink(5.0).contains(at))
        };
        for event in ui.input(|input| input.events.clone()) {
            self.controls.handle(&event, session, pane_at, panes.len() == 1);
        }
        let pointer = ui.ctx().pointer_hover_pos().filter(|_| self.controls.is_idle())?;
        let lens = self.controls.camera.lens(pane_at(pointer)?);
        let is_on_handle = pick::handle(&session.stage, &lens, pointer).is_some()
            || pick::hold(&session.stage, &lens, pointer).is_some();
        if session.has_handles() && is_on_handle {
            ui.set_cursor_icon(CursorIcon::Grab);
            return None;
        }
        pick::joint(&session.stage, &lens, pointer)
    }

    pub fn paint_gizmo(&mut self, ui: &Ui, session: &Session, lens: &Lens) {
        if self.controls.place_gizmo(session, lens, ui.pixels_per_point()) {
            if self.controls.is_idle() {
                let pointer = ui.ctx().pointer_hover_pos();
                self.controls
                    .gizmo
                    .hover(pointer.filter(|&at| pick::handle(&session.stage, lens, at).is_none()));
            }
            ui.painter_at(lens.rect).add(self.controls.gizmo.mesh());
        }
    }

    pub fn set_backdrop(
        &mut self,
        session: &Session,
        summary: Option<&WalkSummary>,
        lens: Lens,
        with_mesh: bool,
    ) {
        let shows_mesh = with_mesh && self.layers.mesh;
        if shows_mesh {
            self.rig_mesh.pose(&session.stage.moment, &lens);
        }
        let (info, frame) = (&session.stage.info, session.stage.moment.index);
        match info.climb.as_ref().zip(session.stage.moment.climb.as_ref()) {
            Some((climb, state)) => {
                // A scene's wall stays as large as it began, wherever its holds go.
                let wall = if info.replay.is_some() { &state.wall } else { climb };
                self.terrain.pose_wall(wall, &state.wall.holds, info.size, &lens)
            }
            None => self.terrain.pose(
                info.walk.as_ref().zip(summary),
                (frame as f64 / info.fps, session.stage.moment.placement),
                &lens,
            ),
        }
        let grid = match info.walk.is_some() || info.climb.is_some() {
            true => {
                let lines = summary.iter().flat_map(|it| &it.grid);
                lines.filter_map(|&[from, to]| Some((lens.seen_line(from, to)?, 0.55))).collect()
            }
            false => grid::grid(&self.controls.camera, &lens, self.framing.floor),
        };
        self.backdrop = Some(Backdrop { lens, grid, shows_mesh });
    }
}
