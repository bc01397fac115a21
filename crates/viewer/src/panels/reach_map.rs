//! Which slice the reach map shows, and its key.

use egui::{Color32, Rect, Sense, Slider, TextureHandle, Ui, Vec2, pos2};

use crate::{
    explain::{
        job::Job,
        reach_map::{ReachMap, Slice},
    },
    session::{Session, Subject},
    stage::Stage,
    theme,
    view::map,
};

const SWATCH: usize = 16;

#[derive(Default)]
pub struct MapPanel {
    /// The axis that the slice is square to. At first, the one that the chain spreads least along.
    axis: Option<usize>,
    /// From the goal, as a share of the chain's length.
    shift: f64,
    job: Job<(Subject, Slice), Mapped>,
    swatches: Vec<TextureHandle>,
}

type Mapped = (ReachMap, TextureHandle);

impl MapPanel {
    pub fn slice(&mut self, session: &Session) -> Option<(usize, Slice)> {
        let goal = session.picked_goal()?;
        let axis = *self.axis.get_or_insert_with(|| {
            let Stage { info, moment, .. } = &session.stage;
            let joints = info.chain(goal.id).iter().map(|&joint| moment.at(joint));
            let points = joints.chain(goal.pole.map(|pole| pole.at)).chain([goal.place()]);
            let (low, high) = crate::view::camera::bounds(points.map(|at| at.coords));
            (high - low).imin()
        });
        Some((axis, Slice::new(goal, axis, self.shift)))
    }

    pub fn latest(&self) -> Option<&Mapped> {
        self.job.latest()
    }

    pub fn is_working(&self) -> bool {
        self.job.is_running()
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let Some(((_, slice), goal)) = self.slice(session).zip(session.picked_goal()) else {
            return;
        };
        self.job.want((session.subject(), slice), || {
            let (mut probe, context) = (session.stage.probe(goal.id.solve)?, ui.ctx().clone());
            let (index, chain, length) =
                (goal.id.goal, session.stage.info.chain(goal.id).to_vec(), goal.length);
            Some(move |cancel: &_| {
                let cells = ReachMap::new(&mut *probe, index, &chain, length, slice, cancel)?;
                let texture = map::upload(&context, map::picture(&cells));
                Some((cells, texture))
            })
        });
        ui.horizontal_wrapped(|ui| {
            ui.weak("Slice");
            for (axis, plane) in [(2, "XY"), (0, "YZ"), (1, "XZ")] {
                ui.selectable_value(&mut self.axis, Some(axis), plane);
            }
            ui.add_space(10.0);
            let label = ui.weak("From the goal").on_hover_text("As a share of the chain's length");
            ui.add(Slider::new(&mut self.shift, -1.0..=1.0).max_decimals(2)).labelled_by(label.id);
            if self.is_working() {
                ui.weak("Solving…");
            }
        });
        self.key(ui);
    }

    fn key(&mut self, ui: &mut Ui) {
        if self.swatches.is_empty() {
            let swatch = |verdict| map::pattern(SWATCH, |_, _| verdict);
            self.swatches =
                map::KEY.map(|(verdict, _)| map::upload(ui.ctx(), swatch(verdict))).into();
        }
        let cells = self.latest().map(|(cells, _)| cells);
        ui.horizontal_wrapped(|ui| {
            let entry = |ui: &mut Ui, words: String| {
                let font = egui::FontId::proportional(12.5);
                let words = ui.painter().layout_no_wrap(words, font, theme::TEXT);
                let size = egui::vec2(words.size().x + 28.0, SWATCH as f32);
                let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
                response.widget_info(|| {
                    egui::WidgetInfo::labeled(egui::WidgetType::Label, true, words.text())
                });
                ui.painter().galley(rect.min + egui::vec2(21.0, 0.0), words, theme::TEXT);
                let swatch = Rect::from_min_size(rect.min, Vec2::splat(SWATCH as f32));
                let edge = (1.0, theme::RULE);
                ui.painter().rect(swatch, 0.0, theme::BACKDROP, edge, egui::StrokeKind::Outside);
                swatch
            };
            for ((verdict, name), texture) in map::KEY.into_iter().zip(&self.swatches) {
                let words = cells.map(|it| format!("{name} {:.0}%", it.share(verdict) * 100.0));
                let swatch = entry(ui, words.unwrap_or(name.into()));
                let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
                ui.painter().image(texture.id(), swatch, whole, Color32::WHITE);
            }
            for (in_reach, name) in [(true, "Flips in reach"), (false, "Flips out of reach")] {
                let count = cells
                    .map(|it| it.flips.iter().filter(|flip| flip.in_reach == in_reach).count());
                let swatch = entry(ui, count.map_or(name.into(), |it| format!("{name}: {it}")));
                let (lines, stroke) = map::cross(swatch.center(), in_reach);
                lines.into_iter().for_each(|ends| _ = ui.painter().line_segment(ends, stroke));
            }
        });
    }
}
