//! How each goal fared, and the moments that are worth a look.

use egui::{RichText, Sense, Ui, UiBuilder};
use ik::debug::Kind;

use crate::{
    explain::timing::Timing,
    session::{Handle, Session},
    stage::GoalState,
    theme::{self, color, counted, figure},
};

pub fn show(ui: &mut Ui, session: &mut Session, timing: &Timing) {
    let moment = session.stage.moment.clone();
    let is_bare = moment.feet.is_empty()
        && moment.parts.is_empty()
        && moment.climb.is_none()
        && session.stage.info.replay.is_none();
    if !moment.goals.is_empty() || is_bare {
        theme::heading(
            ui,
            if cfg!(debug_assertions) { "Goals (timed in a debug build)" } else { "Goals" },
        );
    }
    if moment.goals.is_empty() && is_bare {
        ui.label("There are no goals yet.");
        ui.weak("Make a chain: click its root joint, such as a shoulder, and then its tip, such as the hand.");
    }
    for goal in &moment.goals {
        let builder = UiBuilder::new().id_salt(goal.id).sense(Sense::click());
        let card = ui.scope_builder(builder, |ui| card(ui, session, goal, timing));
        if card.response.clicked() {
            session.pick_goal(goal.id, Handle::Goal);
        }
    }
    if !moment.parts.is_empty() {
        theme::heading(ui, "Character");
    }
    for part in &moment.parts {
        theme::edged_card(false).show(ui, |ui| {
            theme::card_title(ui, RichText::new(part.part.name()).strong(), verdict_on(&part.miss));
            part.miss.iter().for_each(|reason| _ = ui.label(reason));
        });
    }
}

pub fn advice(ui: &mut Ui, session: &Session) {
    let advice = &session.anatomy.advice;
    if !advice.is_empty() {
        ui.add_space(8.0);
        let title = format!("⚠ {} about the rig", counted(advice.len(), "warning"));
        ui.collapsing(title, |ui| advice.iter().for_each(|words| _ = ui.label(words)));
    }
}

pub fn verdict(goal: &GoalState) -> RichText {
    verdict_on(&goal.miss)
}

fn verdict_on(miss: &Option<String>) -> RichText {
    match miss {
        None => RichText::new("✔ Reached").color(color(Kind::Goal)),
        Some(_) => RichText::new("✖ Missed").color(color(Kind::Miss)),
    }
}

/// The distance, the iterations and the time.
pub fn costs(goal: &GoalState, timing: &Timing) -> String {
    let gap = match goal.position.is_some() && goal.aim.is_none() {
        _ if goal.distance.is_nan() => return "Not solved".into(),
        true => format!("{} away", figure(goal.distance)),
        false => format!("{}° off", figure(goal.degrees)),
    };
    let time = timing.of(goal.id.solve).map(|time| format!(" · {}", theme::duration(time)));
    let iterations = counted(goal.iterations as usize, "iteration");
    format!("{gap} · {iterations}{}", time.unwrap_or_default())
}

fn card(ui: &mut Ui, session: &Session, goal: &GoalState, timing: &Timing) {
    let info = &session.stage.info;
    theme::edged_card(goal.id == session.goal).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        theme::card_title(ui, RichText::new(info.label(goal.joint)).strong(), verdict(goal));
        ui.label(RichText::new(costs(goal, timing)).size(12.5).weak());
        if let Some(reason) = &goal.miss {
            ui.label(reason);
        }
        let advice = |ui: &mut Ui, words| ui.label(RichText::new(words).color(color(Kind::Pole)));
        if goal.is_swinging {
advice(ui, "It is swinging over to another answer, where a plain solve would jump.");
}
if goal.weak_pole {
            advice(ui, "The pole is in line with the goal, so the chain can flip here. Move it to one side.");
        }
        if goal.blocked_pole {
            advice(ui, "A limit stops the roll toward the pole. Move the pole, or widen the limit.");
        }
    });
}
