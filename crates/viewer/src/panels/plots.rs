//! Figures over the seconds around this frame: each foot's height and slip, or a recording's error and speed.

use egui::{Align2, Color32, Ui};
use egui_plot::{GridInput, GridMark, Line, Text, VLine};
use ik_analysis::Survey;
use ik_scene::FootErrors;

use crate::{
    explain::{survey::Surveys, walk::WalkSummary},
    session::Session,
    theme,
};

const SECONDS: f64 = 4.0;

/// A figure for each frame that has one.
type Curve<'a> = (Color32, Box<dyn Fn(usize) -> Option<f64> + 'a>);

pub fn feet(ui: &mut Ui, session: &mut Session, summary: Option<&WalkSummary>) {
    let Some((summary, walk)) = summary.zip(session.stage.info.walk.as_ref()) else { return };
    let (side, percent) = (usize::from(session.stage.has_ik()), 100.0 / walk.leg_length);
    let curves = |value: fn(&FootErrors) -> Option<f64>| {
        let curve = |foot| -> Curve {
            let at = move |frame| Some(value(&summary.fall(foot, frame)?.errors[side])? * percent);
            (theme::foot_color(foot), Box::new(at))
        };
        (0..summary.feet.len()).map(curve).collect()
    };
    let plots = [
        ("Height of the sole, % of a leg", 20.0, curves(|errors| errors.height)),
        ("Slip since landing, % of a leg", 2.0, curves(|errors| Some(errors.slip))),
    ];
    show(ui, session, plots);
}

pub fn recording(ui: &mut Ui, session: &mut Session, surveys: &Surveys) {
    let curves = |series: fn(&Survey) -> &[f32], scale: f64| {
        let sides = [(theme::FAINT, surveys.of_original()), (theme::ACCENT, surveys.own())];
        let each = sides.into_iter().filter_map(|(ink, survey)| -> Option<Curve> {
            let series = series(survey?);
            Some((ink, Box::new(move |frame| Some(f64::from(*series.get(frame)?) * scale))))
        });
        each.collect()
    };
    let titles = match surveys.original {
        Some(_) => {
            ["Error, % of a limb (grey: original)", "Joint speed, ° a second (grey: original)"]
        }
        None => ["Largest error, % of a limb", "Fastest joint, ° a second"],
    };
    let plots = [
        (titles[0], 2.0, curves(|it| &it.errors, 100.0)),
        (titles[1], 100.0, curves(|it| &it.speeds, 1_f64.to_degrees())),
    ];
    show(ui, session, plots);
}

/// Each has a title, and a figure that it reaches at least, so that rounding does not look like a fault.
fn show(ui: &mut Ui, session: &mut Session, plots: [(&str, f64, Vec<Curve>); 2]) {
    ui.columns(plots.len(), |columns| {
        for (ui, (title, least, curves)) in columns.iter_mut().zip(plots) {
            ui.weak(title);
            plot(ui, session, (title, least), &curves);
        }
    });
}

fn plot(ui: &mut Ui, session: &mut Session, (title, least): (&str, f64), curves: &[Curve]) {
    let (info, shown) = (session.stage.info.clone(), session.stage.moment.index);
    // A page at a time, so that a click does not move what is under the pointer.
    let (page, last) = ((SECONDS * info.fps).clamp(2.0, 1e4) as usize, info.frames - 1);
    let first = (shown / page * page).min(last.saturating_sub(page));
    let frames = first..=(first + page).min(last);
    let [start, end, now] = [first, *frames.end(), shown].map(|frame| info.time_of(frame));
    let plot = theme::plot(title).include_y(0.0).include_y(least).include_x(start).include_x(end);
    let plot = plot.y_axis_min_width(26.0).show_x(false).show_y(false).show_grid([false, true]);
    let plot = plot.y_grid_spacer(round_marks);
    let pointed =
        plot.x_axis_formatter(|mark, _| format!("{} s", mark.value as f32)).show(ui, |plot| {
            let mut is_empty = true;
            for (ink, value) in curves {
                let point =
                    |frame| Some([info.time_of(frame), value(frame).filter(|it| it.is_finite())?]);
                let points: Vec<_> = frames.clone().map(point).collect();
                for run in points.split(Option::is_none).filter(|run| !run.is_empty()) {
                    plot.line(
                        Line::new("", run.iter().flatten().copied().collect::<Vec<_>>())
                            .color(*ink)
                            .width(1.5),
                    );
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
    pointed
        .inner
        .into_iter()
        .for_each(|at| session.go_to(info.nearest_frame(at.x, frames.clone())));
}

/// Two to five marks, at steps of 1, 2 or 5 times a power of ten. By powers of ten alone, a low plot may label only 0.
fn round_marks(GridInput { bounds: (low, high), .. }: GridInput) -> Vec<GridMark> {
    let power = 10_f64.powf((0.5 * (high - low)).log10().floor());
    let step_size =
        power * [5.0, 2.0].into_iter().find(|it| it * power * 2.0 <= high - low).unwrap_or(1.0);
    let marks = (0..6).map(|index| ((low / step_size).ceil() + f64::from(index)) * step_size);
    marks.filter(|&value| value <= high).map(|value| GridMark { value, step_size }).collect()
}
