//! Each foot's height and slip, over the seconds around this frame.

use egui::{Align2, Ui};
use egui_plot::{Line, Text, VLine};
use ik_scene::Tread;

use crate::{explain::course::Course, session::Session, theme};

const SECONDS: f64 = 4.0;

type Figure = fn(&Tread) -> Option<f64>;

pub fn show(ui: &mut Ui, session: &mut Session, course: Option<&Course>) {
    let Some(course) = course else { return };
    let plots: [(_, _, Figure); 2] = [
        ("Height of the sole, % of a leg", 20.0, |tread| tread.height),
        ("Slip since landing, % of a leg", 2.0, |tread| Some(tread.slip)),
    ];
    ui.columns(plots.len(), |columns| {
        for (ui, (title, least, value)) in columns.iter_mut().zip(plots) {
            ui.weak(title);
            plot(ui, session, course, (title, least), value);
        }
    });
}

/// The plot reaches at least up to `least`, so that rounding does not look like a fault.
fn plot(
    ui: &mut Ui,
    session: &mut Session,
    course: &Course,
    (title, least): (&str, f64),
    value: Figure,
) {
    let (outline, side) = (session.stage.outline.clone(), usize::from(session.stage.has_ik()));
    let Some(walk) = &outline.walk else { return };
    let now = session.stage.moment.index as f64 / outline.fps;
    // A page at a time, so that a click does not move what is under the pointer.
    let start = ((now / SECONDS).floor() * SECONDS).min(outline.seconds() - SECONDS).max(0.0);
    let end = (start + SECONDS).min(outline.seconds());
    let frames = (start * outline.fps) as usize..=(end * outline.fps).ceil() as usize;
    let plot = theme::plot(title).include_y(0.0).include_y(least).include_x(start).include_x(end);
    let plot = plot.y_axis_min_width(26.0).show_x(false).show_y(false).show_grid([false, true]);
    let pointed =
        plot.x_axis_formatter(|mark, _| format!("{} s", mark.value as f32)).show(ui, |plot| {
            let mut is_empty = true;
            for (index, falls) in course.feet.iter().enumerate() {
                let point = |frame: usize| {
                    let value = value(&falls.get(frame)?.treads[side])?;
                    Some([frame as f64 / outline.fps, 100.0 * value / walk.leg_length])
                };
                let points: Vec<_> = frames.clone().map(point).collect();
                for run in points.split(Option::is_none).filter(|run| !run.is_empty()) {
                    let run: Vec<_> = run.iter().flatten().copied().collect();
                    plot.line(Line::new("", run).color(theme::foot_color(index)).width(1.5));
                    is_empty = false;
                }
            }
            if is_empty {
                let note = Text::new("", [start, least].into(), "Nothing was measured here");
                plot.text(note.anchor(Align2::LEFT_TOP).color(theme::FAINT));
            }
            plot.vline(VLine::new("", now).color(theme::TEXT));
            plot.pointer_coordinate().filter(|_| plot.response().clicked())
        });
    if let Some(at) = pointed.inner {
        session.go_to((at.x * outline.fps).round() as usize);
    }
}
