//! What the climber is doing, each limb's hold, and the picked hold.

use egui::{Button, RichText, Sense, Ui, UiBuilder, vec2};
use ik::{climb::Contact, debug::Kind};

use crate::{
    session::Session,
    stage::ClimbState,
    theme::{self, color, counted},
};

pub fn show(ui: &mut Ui, session: &mut Session) {
    let (info, moment) = (session.stage.info.clone(), session.stage.moment.clone());
    let Some((climb, state)) = info.climb.as_ref().zip(moment.climb.as_ref()) else { return };
    let name = |limb: usize| info.label(climb.limbs[limb]);
    theme::heading(ui, "Climber");
    let is_driving = session.driving.is_some();
    let hint = "Steer with the keyboard. What you do becomes the scene's `stick`";
    if info.replay.is_none()
        && ui.add(Button::new("Drive").selected(is_driving)).on_hover_text(hint).clicked()
    {
        return if is_driving { session.stop_driving() } else { session.start_driving() };
    }
    ui.label(match (&state.rest, state.present_move) {
        (Some(why), _) => format!("It rests: {why}."),
        (None, Some(step)) => format!("It moves {} to hold {}.", name(step.limb), step.hold),
        (None, None) if state.limbs.iter().any(|it| it.contact == Contact::Moving) => {
            "It moves over the bare rock.".into()
        }
        (None, None) => "It looks for a move.".into(),
    });
    ui.add_space(4.0);
    for limb in 0..climb.limbs.len() {
        let builder = UiBuilder::new().id_salt(("limb", limb)).sense(Sense::click());
        let card =
            ui.scope_builder(builder, |ui| card(ui, state, limb, name(limb), limb == session.limb));
        if card.response.clicked() {
            session.limb = limb;
        }
    }
    if state.holds.is_empty() {
        return ui.add_space(8.0);
    }
    let reaches = session.stage.reaches(session.limb);
    let is_open = |&(hold, reach): &(usize, &Result<(), String>)| {
        reach.is_ok() && state.holder(hold).is_none()
    };
    let count = counted(reaches.iter().enumerate().filter(is_open).count(), "free hold");
    ui.weak(format!(
        "{} can reach {count}, ringed in the view. Click a limb to see its own.",
        name(session.limb)
    ));
    ui.add_space(8.0);
    let Some((hold, reach)) = session.hold.and_then(|hold| Some((hold, reaches.get(hold)?))) else {
        theme::heading(ui, "Holds");
        let edits =
            if info.has_own_holds() { ", or drag it. Ctrl+click the wall to add one" } else { "" };
        ui.weak(format!("Click one to learn why it is out of reach{edits}."));
        return;
    };
    theme::heading(ui, &format!("Hold {hold}"));
    ui.label(match (state.holder(hold), reach) {
        (Some(limb), _) => format!("{} has it.", name(limb)),
        (None, Ok(())) => format!("{} can reach it.", name(session.limb)),
        (None, Err(why)) => format!("{} falls {why}.", name(session.limb)),
    });
    if info.has_own_holds() && ui.button("Remove hold").clicked() {
        session.remove_picked();
    }
    ui.add_space(8.0);
}

fn card(ui: &mut Ui, state: &ClimbState, limb: usize, name: &str, is_picked: bool) {
    let hold = match state.limbs[limb].contact {
        Contact::Hold(hold) => format!("On hold {hold}"),
        Contact::Rock => "On the rock".into(),
        Contact::Moving => "On its way".into(),
        _ => "No hold".into(),
    };
    theme::edged_card(is_picked).inner_margin(vec2(8.0, 3.0)).show(ui, |ui| {
        theme::card_title(ui, RichText::new(name).color(theme::foot_color(limb)), hold);
        if let Some(miss) = &state.limbs[limb].miss {
            ui.colored_label(color(Kind::Miss), miss);
        }
    });
}
