//! The moments that are worth a look, worst first.

use egui::{Button, Color32, RichText, Ui, vec2};
use ik::debug::Kind;
use ik_analysis::{Fault, Survey, Suspect};

use crate::{
    session::{Handle, Session},
    stage::GoalId,
    theme::{self, color},
};

/// At first, and in all. The rest are still on the timeline.
const LISTED: [usize; 2] = [4, 100];

pub fn fault_color(fault: Fault) -> Color32 {
    color(match fault {
        Fault::Flip | Fault::Pop | Fault::Jitter | Fault::Snap => Kind::Pole,
        Fault::Stop => Kind::Stop,
        _ => Kind::Miss,
    })
}

pub fn show(ui: &mut Ui, session: &mut Session, survey: Option<&Survey>) {
    let Some(Survey { suspects, omitted, .. }) = survey.filter(|it| !it.suspects.is_empty()) else {
        return;
    };
    ui.add_space(8.0);
    theme::heading(ui, "Worth a look");
    let (worst, rest) = suspects.split_at(LISTED[0].min(suspects.len()));
    worst.iter().for_each(|suspect| button(ui, session, suspect));
    if !rest.is_empty() {
        egui::CollapsingHeader::new(format!("{} more", rest.len() + omitted))
            .id_salt("suspects")
            .show(ui, |ui| {
                rest.iter().take(LISTED[1]).for_each(|suspect| button(ui, session, suspect));
            });
    }
}

fn button(ui: &mut Ui, session: &mut Session, suspect: &Suspect) {
    let info = &session.stage.info;
    let words =
        format!("{:.2} s   {}", info.time_of(suspect.worst), info.shortened(&suspect.words));
    let button = Button::new(RichText::new(words).color(fault_color(suspect.fault)))
        .right_text("")
        .wrap()
        .fill(theme::CARD)
        .min_size(vec2(ui.available_width(), 0.0));
    if ui.add(button).on_hover_text("Go to this frame").clicked() {
        session.go_to(suspect.worst);
        if let Some([solve, goal]) = suspect.goal {
            session.pick_goal(GoalId { solve, goal }, Handle::Goal);
        }
        let mut limbs = session.stage.info.climb.iter().flat_map(|it| &it.limbs);
        session.limb = limbs.position(|&tip| tip == suspect.joint).unwrap_or(session.limb);
        // Its limit is what there is to change.
        let joints = session.stage.info.skeleton.joints().len();
        session.joint = Some(suspect.joint)
            .filter(|&it| matches!(suspect.fault, Fault::Stop | Fault::OffHinge) && it < joints)
            .or(session.joint);
    }
}
