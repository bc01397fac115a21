//! The screen for the `smoothing` built-in.

use egui::{
    Align2, CentralPanel, Color32, FontId, Painter, Panel, Pos2, RichText, Sense, Shape, Stroke,
    Ui, Vec2, vec2,
};
use egui_plot::{Line, LineStyle, Points};
use ik::{debug::Kind, nalgebra::Point3, smooth::Easing};

use super::{
    fields::{choice, slider},
    timeline::play_button,
};
use crate::{
    smoothing::{MEMORY, SmoothingDemo, TUNED_FPS, Tick},
    theme::{self, color},
};

/// Each one's name, colour, marker by its number of corners, and line.
const CHASERS: [(&str, Kind, usize, LineStyle); 3] = [
    ("Per-frame lerp", Kind::Stop, 4, LineStyle::Dotted { spacing: 5.0 }),
    ("Decay", Kind::AxisZ, 24, LineStyle::Solid),
    ("Spring", Kind::Pole, 3, LineStyle::Dashed { length: 7.0 }),
];

/// Seconds of each trail.
const TRAIL: f64 = 0.9;

pub struct SmoothingScreen {
    pub demo: SmoothingDemo,
    pub playing: bool,
    easing: Easing,
}

impl Default for SmoothingScreen {
    fn default() -> Self {
        Self { demo: SmoothingDemo::default(), playing: true, easing: Easing::CubicInOut }
    }
}

fn marker(painter: &Painter, at: Pos2, radius: f32, chaser: usize) {
    let (_, kind, corners, _) = CHASERS[chaser];
    let corner = |index: usize| {
        at + Vec2::angled(std::f32::consts::TAU * (0.25 + (index as f32 + 0.5) / corners as f32))
            * radius
            * (0.9 + 1.0 / corners as f32)
    };
    painter.add(Shape::convex_polygon(
        (0..corners).map(corner).collect(),
        color(kind),
        Stroke::NONE,
    ));
}

impl SmoothingScreen {
    pub fn ui(&mut self, ui: &mut Ui, dt: f64) {
        if self.playing {
            self.demo.advance(dt);
        }
        let side = Panel::right("chasers").frame(theme::panel());
        side.default_size(360.0).min_size(260.0).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                self.settings(ui);
                ui.add_space(10.0);
                self.easing(ui);
            });
        });
        let height = (ui.available_height() * 0.26).max(90.0);
        theme::dock("gaps").exact_size(height).show(ui, |ui| self.gaps(ui));
        CentralPanel::no_frame().show(ui, |ui| self.field(ui));
    }

    fn settings(&mut self, ui: &mut Ui) {
        let demo = &mut self.demo;
        theme::heading(ui, "Chasing a goal");
        ui.weak(format!("All three are tuned to the same lag at {TUNED_FPS} frames a second. Change the frame rate, and see which keep it."));
        slider(ui, "Frame rate", "Frames in a second", &mut demo.fps, 5.0..=240.0, 0);
        let hint = "Seconds behind a goal that moves steadily";
        slider(ui, "Lag (s)", hint, &mut demo.lag, 0.02..=0.6, 2);
        ui.horizontal(|ui| {
            self.playing ^= ui.add(play_button(self.playing)).clicked();
            let mut roams = demo.held.is_none();
            if ui.checkbox(&mut roams, "The goal roams").changed() {
                demo.held = (!roams).then(|| demo.now().goal);
            }
        });
        let recipes = [
            format!("value += (goal - value) * {:.3}", demo.share()),
            format!("Rate::half_life({:.3})", demo.lag * std::f64::consts::LN_2),
            format!("Response::smooth_time({:.2})", demo.lag),
        ];
        for (chaser, recipe) in recipes.into_iter().enumerate() {
            let lag = demo.measured_lag(chaser).map(|lag| format!("Lags by {:.0} ms", lag * 1e3));
            theme::card().show(ui, |ui| {
                ui.horizontal(|ui| {
                    let at = ui.allocate_space(Vec2::splat(14.0)).1.center();
                    marker(ui.painter(), at, 6.0, chaser);
                    ui.strong(CHASERS[chaser].0);
                    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                        ui.label(lag.unwrap_or("The goal is still".into()));
                    });
                });
                ui.label(RichText::new(recipe).monospace().size(11.5).weak());
            });
        }
    }

    fn easing(&mut self, ui: &mut Ui) {
        theme::heading(ui, "Easing");
        let curves: Vec<_> = Easing::ALL.iter().map(|&easing| (easing, easing.name())).collect();
        self.easing = choice(ui, "Curve", "As a scene file names it", self.easing, &curves)
            .unwrap_or(self.easing);
        let at = |share: f64| [share, self.easing.apply(share)];
        let plot = theme::plot("easing")
            .view_aspect(1.0)
            .x_axis_label("Time")
            .y_axis_label("Progress")
            .y_axis_min_width(30.0);
        plot.include_y(-0.05).include_y(1.05).show(ui, |plot| {
            let diagonal = Line::new("", vec![[0.0; 2], [1.0; 2]]).style(LineStyle::dashed_loose());
            plot.line(diagonal.color(theme::FAINT.gamma_multiply(0.5)));
            let curve: Vec<_> = (0..=200).map(|part| at(f64::from(part) / 200.0)).collect();
            plot.line(Line::new(self.easing.name(), curve).color(theme::ACCENT).width(2.0));
            let dot = at((self.demo.now().time / 2.0 % 1.2).min(1.0));
            plot.points(Points::new("", vec![dot]).radius(4.5).color(Color32::WHITE));
        });
    }

    fn gaps(&self, ui: &mut Ui) {
        theme::heading(ui, "Distance from the goal, over the last seconds");
        let now = self.demo.now().time;
        let plot = theme::plot("gaps").include_x(-MEMORY).include_x(0.0);
        plot.include_y(0.0).include_y(0.4).y_axis_min_width(30.0).show(ui, |plot| {
            for (chaser, (name, kind, _, style)) in CHASERS.into_iter().enumerate() {
                let gap = |it: &Tick| [it.time - now, (it.goal - it.chasers[chaser]).norm()];
                let gaps: Vec<_> = self.demo.ticks.iter().map(gap).collect();
                plot.line(Line::new(name, gaps).color(color(kind)).style(style).width(1.8));
            }
        });
    }

    fn field(&mut self, ui: &mut Ui) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Other, true, "Field"));
        let (rect, scale) =
            (response.rect, response.rect.height().min(response.rect.width() / 1.2).max(1.0));
        if let Some(pointer) = response.interact_pointer_pos() {
            let at = (rect.clamp(pointer) - rect.center()) / scale;
            (self.demo.held, self.playing) =
                (Some(Point3::new(at.x.into(), (-at.y).into(), 0.0)), true);
        }
        let (now, flat) = (self.demo.now(), |at: Point3<f64>| {
            rect.center() + vec2(at.x as f32, -at.y as f32) * scale
        });
        let way = self.demo.ticks.iter().map(|tick| flat(tick.goal)).collect();
        painter.add(Shape::line(way, (1.2, color(Kind::Goal).gamma_multiply(0.35))));
        for tick in self.demo.ticks.iter().filter(|tick| now.time - tick.time < TRAIL) {
            let mut faded = painter.clone();
            faded.set_opacity((0.7 * (1.0 - (now.time - tick.time) / TRAIL)) as f32);
            (0..3).for_each(|chaser| marker(&faded, flat(tick.chasers[chaser]), 2.8, chaser));
        }
        let (goal, font) = (flat(self.demo.held.unwrap_or(now.goal)), FontId::proportional(12.5));
        let diamond = [vec2(13.0, 0.0), vec2(0.0, 13.0), vec2(-13.0, 0.0), vec2(0.0, -13.0)]
            .map(|corner| goal + corner);
        painter.add(Shape::closed_line(diamond.into(), (2.0, color(Kind::Goal))));
        let label = |at, anchor, words, ink| painter.text(at, anchor, words, font.clone(), ink);
        label(goal - vec2(0.0, 17.0), Align2::CENTER_BOTTOM, "Goal", color(Kind::Goal));
        let sides = [
            (Align2::RIGHT_CENTER, vec2(-15.0, 0.0)),
            (Align2::LEFT_CENTER, vec2(15.0, 0.0)),
            (Align2::CENTER_TOP, vec2(0.0, 13.0)),
        ];
        for (chaser, (anchor, offset)) in sides.into_iter().enumerate() {
            let (at, (name, kind, ..)) = (flat(now.chasers[chaser]), CHASERS[chaser]);
            marker(&painter, at, 9.0, chaser);
            label(at + offset, anchor, name, color(kind));
        }
        let hint = "Drag anywhere to take the goal. Each dot of a trail is one frame.";
        label(rect.left_top() + vec2(12.0, 10.0), Align2::LEFT_TOP, hint, theme::FAINT);
    }
}
