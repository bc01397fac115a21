//! A changed recording beside the original, through one camera.

use egui::{Align2, FontId, Rect, StrokeKind, Ui, vec2};

use crate::{
    explain::walk::WalkSummary,
    session::Session,
    stage::{GoalState, Stage},
    theme,
    view::{View, canvas::Canvas, feet, skeleton::SkeletonDrawing},
};

const HEADER: f32 = 28.0;

fn cells(rect: Rect) -> [Rect; 2] {
    <[Rect; 2]>::from(rect.split_left_right_at_fraction(0.5)).map(|cell| cell.shrink(3.0))
}

fn pane(cell: Rect) -> Rect {
    cell.with_min_y((cell.top() + HEADER).min(cell.bottom()))
}

pub fn panes(rect: Rect) -> Vec<Rect> {
    cells(rect).map(pane).into()
}

pub fn show(
    ui: &mut Ui,
    original: &Stage,
    view: &View,
    session: &Session,
    summary: Option<&WalkSummary>,
) {
    let picked = session.picked_goal();
    let is_same = |goal: &&GoalState| picked.is_some_and(|it| it.joint == goal.joint);
    let sides = [
        ("As recorded", original, original.moment.goals.iter().find(is_same), None, theme::RULE),
        ("With your changes", &session.stage, picked, summary, theme::ACCENT),
    ];
    for ((title, stage, goal, summary, edge), cell) in sides.into_iter().zip(cells(ui.max_rect())) {
        let mut canvas = Canvas::new(ui.painter(), view.controls.camera.lens(pane(cell)));
        feet::paint(&mut canvas, stage, summary, view.layers);
        crate::view::holds::paint(&mut canvas, stage, None, view.layers.labels);
        let drawing = SkeletonDrawing::new(stage, view.layers, goal);
        SkeletonDrawing { joints: [session.joint, None], ..drawing }.paint(&mut canvas);
        canvas.finish();
        let header = cell.with_max_y(pane(cell).top());
        ui.painter().rect_filled(header, 4.0, theme::PANEL);
        let (at, font) = (header.left_center() + vec2(9.0, 0.0), FontId::proportional(15.0));
        ui.painter().text(at, Align2::LEFT_CENTER, title, font, theme::TEXT);
        ui.painter().rect_stroke(cell, 4.0, (1.0, edge), StrokeKind::Inside);
    }
    super::status::banner(ui, session);
}
