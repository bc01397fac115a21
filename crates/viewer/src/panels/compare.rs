//! The solvers side by side, through one camera.

use egui::{Align, Button, Label, Layout, Rect, RichText, StrokeKind, Ui, UiBuilder, vec2};

use super::goals::{costs, verdict};
use crate::{
    explain::compare::Comparison,
    session::Session,
    theme,
    view::{
        View,
        canvas::Canvas,
        skeleton::{Layers, SkeletonDrawing},
    },
};

const HEADER: f32 = 68.0;

/// Two to a row.
fn cells(rect: Rect, count: usize) -> impl Iterator<Item = Rect> {
    let size = (rect.size() / vec2(2.0, count.div_ceil(2) as f32)).floor();
    (0..count).map(move |index| {
        Rect::from_min_size(rect.min + size * vec2((index % 2) as f32, (index / 2) as f32), size)
            .shrink(3.0)
    })
}

fn pane(cell: Rect) -> Rect {
    cell.with_min_y((cell.top() + HEADER).min(cell.bottom()))
}

pub fn panes(rect: Rect, count: usize) -> Vec<Rect> {
    cells(rect, count).map(pane).collect()
}

pub fn show(ui: &mut Ui, comparison: &Comparison, view: &View, session: &mut Session) {
    let current = session.stage.info.solves.get(session.goal.solve).map(|solve| solve.kind);
    for (entry, cell) in
        comparison.entries.iter().zip(cells(ui.max_rect(), comparison.entries.len()))
    {
        let in_use = Some(entry.kind) == current;
        if let Ok(stage) = &entry.stage {
            let mut canvas = Canvas::new(ui.painter(), view.controls.camera.lens(pane(cell)));
            let layers = Layers { labels: false, limits: false, reach: false, ..view.layers };
            SkeletonDrawing::new(stage, layers, entry.goal()).paint(&mut canvas);
            canvas.finish();
        }
        let header = cell.with_max_y(pane(cell).top());
        ui.painter().rect_filled(header, 4.0, theme::PANEL);
        let edge = if in_use { theme::ACCENT } else { theme::RULE };
        ui.painter().rect_stroke(cell, 4.0, (1.0, edge), StrokeKind::Inside);
        let mut ui = ui.new_child(
            UiBuilder::new().id_salt(entry.kind.name()).max_rect(header.shrink2(vec2(9.0, 5.0))),
        );
        ui.set_clip_rect(header);
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.horizontal(|ui| {
            ui.label(RichText::new(entry.kind.name()).strong().size(15.0));
            entry.goal().into_iter().for_each(|goal| _ = ui.label(verdict(goal)));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let button = Button::new(format!("Use {}", entry.kind.name()));
                if ui.available_width() < 105.0 {
                    // The Solver list can do the same.
                } else if in_use {
                    ui.weak("In use");
                } else if ui.add_enabled(entry.stage.is_ok(), button).clicked() {
                    session.switch_solver(entry.kind);
                }
            });
        });
        let mut line = |words: RichText| ui.add(Label::new(words.size(12.5)).truncate());
        if let Some(goal) = entry.goal() {
            line(RichText::new(costs(goal, &entry.timing)).weak());
        }
        if let Some(why) =
            entry.goal().and_then(|it| it.miss.as_ref()).or(entry.stage.as_ref().err())
        {
            line(RichText::new(why));
        }
    }
    super::status::banner(ui, session);
}
