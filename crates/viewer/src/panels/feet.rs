//! How each foot is doing, the walk's worst moments, and the planter's settings.

use egui::{Align, Button, Grid, Layout, RichText, Ui, vec2};
use ik::debug::Kind;

use super::fields::{share, slider};
use crate::{
    document::Place,
    explain::walk::{MEASURES, WalkSummary},
    session::Session,
    stage::WalkInfo,
    theme::{self, color, figure},
    view::View,
};

/// A fault shows, to an animator's eye, from about this share of a leg.
const VISIBLE: f64 = 0.02;
const FEET: Place = Place::Top("feet");

/// These come before whatever an edit makes come and go, so that a slider stays under the pointer.
pub fn controls(ui: &mut Ui, session: &mut Session, view: &mut View) {
    let info = session.stage.info.clone();
    let Some(walk) = &info.walk else { return };
    ui.horizontal(|ui| {
        theme::heading(ui, "Planter");
        if info.replay.is_none() {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                drive(ui, session, view, walk)
            });
        }
    });
    settings(ui, session, walk);
}

pub fn figures(ui: &mut Ui, session: &mut Session, summary: Option<&WalkSummary>) {
    let info = session.stage.info.clone();
    let Some(walk) = &info.walk else { return };
    ui.add_space(8.0);
    theme::heading(ui, "Feet");
    (0..session.stage.moment.feet.len()).for_each(|index| card(ui, session, walk, index));
    ui.weak(format!("Percentages are of the leg's length, {}.", figure(walk.leg_length)));
    if let Some(summary) = summary.filter(|_| info.replay.is_none()) {
        ui.add_space(8.0);
        theme::heading(ui, "Worst of the walk");
        worst(ui, session, walk, summary);
    }
}

fn drive(ui: &mut Ui, session: &mut Session, view: &mut View, walk: &WalkInfo) {
    let hint = "Steer with the keyboard. What you do becomes the scene's `drive`";
    let is_driving = session.driving.is_some();
    if !ui.add(Button::new("Drive").selected(is_driving)).on_hover_text(hint).clicked() {
        return;
    }
    if is_driving {
        return session.stop_driving();
    }
    session.start_driving();
    if session.driving.is_some() {
        view.framing.make_room(&mut view.controls, &session.stage, walk);
    }
}

fn percent(words: &str, size: f64, walk: &WalkInfo) -> RichText {
    let text = RichText::new(format!("{words}{:.1}%", 100.0 * size / walk.leg_length));
    if size > VISIBLE * walk.leg_length { text.color(color(Kind::Miss)) } else { text }
}

fn card(ui: &mut Ui, session: &Session, walk: &WalkInfo, index: usize) {
    let (stage, foot) = (&session.stage, &session.stage.moment.feet[index]);
    let name = RichText::new(stage.info.label(walk.legs[index].end()));
    let state = match (stage.has_ik(), foot.has_landed, foot.is_planted) {
        (false, ..) => "As animated",
        (_, true, _) => "Landed",
        (.., true) => "Locked",
        _ => "In the air",
    };
    theme::card().show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        theme::card_title(ui, name.color(theme::foot_color(index)), state);
        ui.columns(MEASURES.len(), |columns| {
            for (ui, (name, hint, size)) in columns.iter_mut().zip(MEASURES) {
                let size = size(&foot.errors[usize::from(stage.has_ik())]);
                let words = percent(&format!("{name} "), size, walk).size(12.5).weak();
                ui.label(words).on_hover_text(hint);
            }
        });
        if stage.has_ik() && foot.is_planted && foot.shortfall > 0.5 * VISIBLE * walk.leg_length {
            let short = figure(foot.shortfall);
            ui.label(format!("The leg is {short} too short for this stride. Go slower here."));
        }
    });
}

fn worst(ui: &mut Ui, session: &mut Session, walk: &WalkInfo, summary: &WalkSummary) {
    let fps = session.stage.info.fps;
    Grid::new("worst").min_col_width(44.0).show(ui, |ui| {
        ["", "With IK", "Without"].into_iter().for_each(|title| _ = ui.weak(title));
        ui.end_row();
        for (measure, (name, hint, _)) in MEASURES.into_iter().enumerate() {
            ui.weak(name).on_hover_text(hint);
            for has_ik in [true, false] {
                let worst = summary.worst[usize::from(has_ik)][measure];
                let time = RichText::new(format!("{:.2} s", worst.frame as f64 / fps)).weak();
                let button = Button::new(percent("", worst.size, walk)).right_text(time);
                let button = ui.add(button.fill(theme::CARD).min_size(vec2(110.0, 0.0)));
                if button.on_hover_text("Go to this frame").clicked() {
                    session.stage.set_ik(has_ik);
                    session.go_to(worst.frame);
                }
            }
            ui.end_row();
        }
    });
}

fn settings(ui: &mut Ui, session: &mut Session, walk: &WalkInfo) {
    let mut has_ik = session.stage.has_ik();
    ui.horizontal(|ui| {
        let hint = "Off shows the clip as it is, for comparison. The scene is not changed (I)";
        if ui.checkbox(&mut has_ik, "IK").on_hover_text(hint).changed() {
            session.stage.set_ik(has_ik);
        }
        let switches = [
            ("look_ahead", true, "Look ahead", "Plan from the clip's gait, and not the pose alone"),
            ("pace", false, "Pace", "Slow down on steep ground, as the planter suggests"),
        ];
        // A recorded character has made its way already.
        let count = if session.stage.info.replay.is_some() { 1 } else { 2 };
        for (key, default, name, hint) in switches.into_iter().take(count) {
            let given = session.document.draft().get(FEET, key).and_then(|it| it.as_bool());
            let mut is_on = given.unwrap_or(default);
            if ui.checkbox(&mut is_on, name).on_hover_text(hint).changed() {
                session.set(FEET, key, is_on);
            }
        }
    });
    let mut weight = session.document.draft().number(FEET, "weight").unwrap_or(1.0);
    if share(ui, "Weight", "Fades the planter out toward the clip", &mut weight) {
        session.slide(FEET, "weight", weight);
    }
    // A recording has the game's own settings.
    if session.stage.info.replay.is_some() {
        return;
    }
    let (usual, leg) = (ik::feet::PlanterSettings::default(), walk.leg_length);
    let decimals = (3.0 - leg.log10().round()).clamp(0.0, 9.0) as usize;
    for (key, name, hint, default, most) in [
        (
            "step_height",
            "Step height",
            "The highest step that a foot takes",
            f64::from(usual.step_height) * leg,
            leg,
        ),
        (
            "max_crouch",
            "Crouch",
            "How far the hips may sink to keep a foot in reach",
            f64::from(usual.max_crouch) * leg,
            0.3 * leg,
        ),
        (
            "max_slope",
            "Slope",
            "The steepest slope that a foot stands on, in degrees",
            usual.max_slope.to_degrees().into(),
            80.0,
        ),
    ] {
        let mut value = session.document.draft().number(FEET, key).unwrap_or(default);
        if slider(
            ui,
            name,
            hint,
            &mut value,
            0.0..=most,
            if key == "max_slope" { 0 } else { decimals },
        ) {
            session.slide(FEET, key, value);
        }
    }
}
