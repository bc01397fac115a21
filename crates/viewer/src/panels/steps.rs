//! Steps through a solve, beside a plot of its error.

use egui::{Align, Layout, RichText, Slider, Ui};
use egui_plot::{GridMark, HLine, Line, LineStyle, Points, VLine};
use ik::{Phase, SolverKind, debug::Kind};

use crate::{
    document::Place,
    explain::steps::{Steps, Topic, describe, describe_bound},
    session::Session,
    theme::{self, figure},
    view::trace::phase_color,
};

/// A longer trace is thinned out to about this many points.
const MOST_PLOTTED: usize = 600;

pub fn show(ui: &mut Ui, steps: &mut Steps, session: &Session) {
    let topics: Vec<_> = Topic::all(session).collect();
    if topics.len() > 1 {
        ui.horizontal(|ui| {
            topics
                .into_iter()
                .for_each(|it| _ = ui.selectable_value(&mut steps.topic, Some(it), title(it)))
        });
        steps.update(session);
    }
    if matches!(steps.topic, Some(Topic::Footholds | Topic::Holds)) {
        return super::candidates::show(ui, steps, session);
    }
    let Some(last) = steps.trace.len().checked_sub(1) else {
        ui.weak("Nothing is solved in this frame, so there are no steps. A whole body takes none once it is at rest.");
        return;
    };
    let (info, goal) =
        (&session.stage.info, session.picked_goal().filter(|_| steps.topic == Some(Topic::Solve)));
    ui.horizontal(|ui| {
        let moves = [
            ("⏮", "The iteration before (Up)", Steps::previous_iteration as fn(&mut Steps)),
            ("⏴", "The step before (Left)", |steps| steps.go_to(steps.index.saturating_sub(1))),
            ("⏵", "The next step (Right)", |steps| steps.go_to(steps.index + 1)),
            ("⏭", "The next iteration (Down)", Steps::next_iteration),
        ];
        for (icon, hint, go) in moves {
            let button = ui.button(icon).on_hover_text(hint);
            button.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, hint));
            if button.clicked() {
                go(steps);
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let step = &steps.trace[steps.index];
            let words = format!(
                "Step {} of {last} · iteration {} · {} away",
                steps.index,
                step.iteration,
                figure(step.distance)
            );
            ui.add_sized(
                [ui.available_width().min(270.0), 20.0],
                egui::Label::new(words).truncate(),
            );
            if ui.available_width() < 40.0 {
                return;
            }
            ui.spacing_mut().slider_width = (ui.available_width() - 4.0).max(20.0);
            ui.add(Slider::new(&mut steps.index, 0..=last).show_value(false).smart_aim(false));
        });
    });
    let phase = steps.trace[steps.index].phase;
    let mut words = describe(phase, info);
    if goal.is_some_and(|goal| info.solves[goal.id.solve].kind == SolverKind::TwoBone) {
        words += ". Two-bone finds its answer in one step";
    }
    if let Some((drops_goals, bounds)) = steps.bounds.get(steps.index) {
        if *drops_goals {
            words += " without the goals, to keep the contacts and stay out of obstacles";
        }
        let bounds: Vec<_> = bounds.iter().map(|&it| describe_bound(it, info)).collect();
        words += &if bounds.is_empty() {
            ". Nothing held it back".into()
        } else {
            format!(", held back by {}", bounds.join(", "))
        };
    }
    ui.add(egui::Label::new(RichText::new(words).color(phase_color(phase))).truncate());
    let written = goal
        .and_then(|goal| session.document.draft().number(Place::Solve(goal.id.solve), "tolerance"));
    let length = goal.map_or(info.size / 2.0, |goal| goal.length);
    plot(ui, steps, written.unwrap_or(length / 1e3).max(length * 1e-12));
}

fn title(topic: Topic) -> &'static str {
    match topic {
        Topic::Solve => "The picked goal",
        Topic::Footholds => "Footholds",
        Topic::Holds => "Holds",
        Topic::Body => "The body",
    }
}

/// On a log scale. An inward pass ends on the goal by design, so it is left out.
fn plot(ui: &mut Ui, steps: &mut Steps, tolerance: f64) {
    let height = |distance: f64| distance.max(tolerance / 30.0).log10();
    let (count, index) = (steps.trace.len(), steps.index);
    let kept = steps
        .trace
        .iter()
        .enumerate()
        .filter(|(_, step)| step.phase != Phase::Inward && step.distance.is_finite());
    let points: Vec<_> = kept
        .step_by(count / MOST_PLOTTED + 1)
        .map(|(index, step)| [index as f64, height(step.distance)])
        .collect();
    let whole = |mark: GridMark| mark.value.fract() == 0.0;
    let plot = theme::plot("error")
        .y_axis_label("Distance")
        .y_axis_min_width(52.0)
        .y_grid_spacer(|input| {
            (input.bounds.0.ceil() as i32..=input.bounds.1 as i32)
                .map(|it| GridMark { value: it.into(), step_size: 2.0 })
                .collect()
        })
        .y_axis_formatter(|mark, _| {
            format!("{:?}", 10_f32.powf(mark.value as f32)).trim_end_matches(".0").into()
        })
        .x_axis_formatter(
            move |mark, _| if whole(mark) { mark.value.to_string() } else { String::new() },
        )
        .include_y(height(tolerance) - 0.3)
        .show_x(false)
        .show_y(false)
        .show_grid([false, true]);
    let pointed = plot.show(ui, |plot| {
        let goal = theme::color(Kind::Goal);
        plot.hline(
            HLine::new("Tolerance", height(tolerance)).color(goal).style(LineStyle::dashed_loose()),
        );
        plot.text(
            egui_plot::Text::new("", [0.0, height(tolerance)].into(), "Tolerance")
                .anchor(egui::Align2::LEFT_BOTTOM)
                .color(goal),
        );
        plot.vline(VLine::new("Step", index as f64).color(theme::TEXT));
        if count <= 120 {
            plot.points(Points::new("Distance", points.clone()).color(theme::ACCENT).radius(2.5));
        }
        plot.line(Line::new("Distance", points).color(theme::ACCENT).width(1.5));
        plot.pointer_coordinate().filter(|_| plot.response().is_pointer_button_down_on())
    });
    if let Some(at) = pointed.inner {
        steps.go_to(at.x.round() as usize);
    }
}
