//! A scene's parameters on sliders, what its layers are playing, and its morphs.

use egui::{CollapsingHeader, Label, RichText, Ui};

use super::fields::slider;
use crate::{
    document::{Place, draft::number, parameters},
    session::Session,
    theme,
};

const MORPHS: Place = Place::Top("morphs");

pub fn show(ui: &mut Ui, session: &mut Session) {
    let (info, moment) = (session.stage.info.clone(), session.stage.moment.clone());
    let Some(layers) = &info.layers else { return };
    // A steered clip has a blend that is made up for it, with nothing to edit.
    if session.document.draft().get(Place::Top("rig"), "clip").is_some() {
        return;
    }
    theme::heading(ui, "Layers");
    for ((name, range), &(mut value)) in layers.parameters.iter().zip(&moment.layers.parameters) {
        let Some(range) = range else { continue };
        let hint = format!("Sets {name} from this frame on, in place of its later keys");
        let decimals = (2.0 - (range.end() - range.start()).log10().floor()).clamp(0.0, 9.0);
        if slider(ui, name, &hint, &mut value, range.clone(), decimals as usize) {
            // Just before the frame, so that rounding cannot put the key after it.
            let seconds = (moment.index as f64 - 0.5) / info.fps;
            session.edit(|draft, _| parameters::set_from(draft, name, seconds, value));
        }
    }
    for layer in &moment.layers.layers {
        let arrow = if layer.is_in_transition { "to " } else { "" };
        let state =
            layer.state.as_ref().map(|state| format!(" ({arrow}{state})")).unwrap_or_default();
        let clips =
            layer.clips.iter().map(|(name, weight)| format!("{name} {:.0}%", weight * 100.0));
        let clips = clips.reduce(|all, next| format!("{all}, {next}")).unwrap_or("off".into());
        ui.horizontal(|ui| {
            ui.add(Label::new(format!("{}{state}", layer.name)).truncate());
            ui.add(Label::new(RichText::new(clips).weak()).truncate());
        });
    }
    ui.add_space(8.0);
}

/// A slider for each name, which holds its morphs at a weight.
pub fn morphs(ui: &mut Ui, session: &mut Session) {
    let (info, moment) = (session.stage.info.clone(), session.stage.moment.clone());
    if info.morphs.is_empty() {
        return;
    }
    let header = CollapsingHeader::new("Morphs").default_open(info.morphs.len() <= 6);
    header.show_unindented(ui, |ui| {
        for (name, &index) in &info.morphs {
            let hint = format!("Holds {name} at a weight, whatever the clip does");
            let mut weight = moment.morphs[index].into();
            if slider(ui, name, &hint, &mut weight, 0.0..=1.0, 2) {
                session.set(MORPHS, name, number(weight));
            }
        }
        let held: Vec<_> = session.document.draft().keys(MORPHS).map(String::from).collect();
        if !held.is_empty() && ui.button("Follow the clip").clicked() {
            session.edit(|draft, _| held.iter().for_each(|name| draft.unset(MORPHS, name)));
        }
    });
    ui.add_space(8.0);
}
