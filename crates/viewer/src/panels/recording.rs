//! A recording's character, how its replay compares, and the game's notes.

use egui::{ComboBox, RichText, Ui};
use ik::debug::Kind;

use super::fields::row;
use crate::{
    explain::survey::Surveys,
    session::Session,
    theme::{self, color, counted},
};

pub fn show(ui: &mut Ui, session: &mut Session, surveys: &Surveys, shows_original: &mut bool) {
    let (info, moment) = (session.stage.info.clone(), session.stage.moment.clone());
    let Some(replay) = &info.replay else { return };
    theme::heading(ui, "Recording");
    let names: Vec<_> = replay.recording.characters().collect();
    if names.len() > 1 {
        let mut chosen = replay.character;
        let hint = "Each is solved by itself. Changes are dropped, and Undo brings them back";
        row(ui, "Character", hint, |ui, label| {
            let list = ComboBox::from_id_salt("character").width(ui.available_width()).truncate();
            list.show_index(ui, &mut chosen, names.len(), |index| names[index]).labelled_by(label);
        });
        if chosen != replay.character {
            session.set_character(names[chosen]);
            return;
        }
    }
    match (surveys.own(), replay.is_changed) {
        (None, _) => _ = ui.weak("Solving every frame again…"),
        (Some(survey), true) => {
            ui.checkbox(shows_original, "Beside the original");
            let [now, before] = [Some(survey), surveys.of_original()]
                .map(|it| it.map(|it| it.suspects.len() + it.omitted));
            let before =
                before.map_or(String::new(), |count| format!(", and the original has {count}"));
            ui.label(format!(
                "With your changes it has {}{before}.",
                counted(now.unwrap_or(0), "suspect moment")
            ));
        }
        (Some(survey), false) => match (survey.first_significant, survey.first_difference) {
            (Some((frame, _)), _) => {
                let words = format!(
                    "Solved again, it differs from frame {frame} on. {} recorded it.",
                    replay.recording.writer()
                );
                let button = ui.button(RichText::new(words).color(color(Kind::Stop)));
                if button.on_hover_text("Go to this frame").clicked() {
                    session.go_to(frame);
                }
            }
            (None, Some(_)) => {
                _ = ui.weak("Solved again, it is as recorded, within the tolerance.")
            }
            (None, None) => _ = ui.weak("Solved again, it is as recorded, bit for bit."),
        },
    }
    if !replay.is_changed && surveys.own().is_some_and(|it| it.suspects.is_empty()) {
        ui.weak("It has no suspect moments.");
    }
    if let Some(survey) = surveys.own().filter(|it| !it.guessed.is_empty()) {
        let frames = counted(survey.guessed.iter().cloned().map(Iterator::count).sum(), "frame");
        let words = format!(
            "In {frames}, probes that were never recorded got the nearest recorded plane. They are ringed."
        );
        ui.colored_label(color(Kind::Stop), words);
    }
    moment.problem.iter().for_each(|problem| _ = ui.colored_label(color(Kind::Miss), problem));
    for (name, text) in &moment.notes {
        ui.add(egui::Label::new(format!("{name}: {text}")).truncate());
    }
}
