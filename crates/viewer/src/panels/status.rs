//! The line at the foot of the window, and the banner over the view.

use egui::{Color32, Frame, Label, RichText, Ui, UiBuilder, vec2};
use ik::debug::Kind;

use crate::{
    session::{Making, Session},
    theme::{self, color},
};

const HINT: &str = "Drag a goal or a pole to move it · drag to orbit · right-drag to pan · scroll to zoom · F frames the selection";

const WALK_HINT: &str =
    "Space plays · I switches IK off · drag to orbit · right-drag to pan · scroll to zoom";

const DRIVE_HINT: &str = "WASD or the arrows steer · Shift is faster · Escape ends the drive";

const CLIMB_HINT: &str = "Space plays · drag a hold to move it · Ctrl+click adds one · drag to orbit · right-drag to pan · scroll to zoom";

pub fn show(ui: &mut Ui, session: &Session, mesh_warnings: &[String]) {
    let warnings: Vec<&str> =
        session.stage.info.warnings.iter().chain(mesh_warnings).map(String::as_str).collect();
    let words = match &session.notice {
        Some(Err(refusal)) => {
            RichText::new(format!("✖ Not done: {refusal}")).color(color(Kind::Miss))
        }
        Some(Ok(news)) => RichText::new(format!("✔ {news}")).color(color(Kind::Goal)),
        None if !session.playing && !session.stage.is_at(session.frame()) => {
            RichText::new("Playing the scene up to this frame…").color(theme::ACCENT)
        }
        None if warnings.is_empty() => {
            let info = &session.stage.info;
            let only_walks = info.walk.is_some() && session.picked_goal().is_none();
            let hint = if only_walks { WALK_HINT } else { HINT };
            RichText::new(if info.has_own_holds() { CLIMB_HINT } else { hint }).weak()
        }
        None if session.stage.info.replay.is_some() => {
            RichText::new(format!("⚠ {}", warnings.join("; "))).color(color(Kind::Stop))
        }
        None => RichText::new(format!("⚠ The rig's file: {}", warnings.join("; ")))
            .color(color(Kind::Stop)),
    };
    ui.add(Label::new(words.size(12.5)).truncate());
}

/// A file that does not load, or else the click that a new chain is waiting for, that IK is off, or how to drive.
pub fn banner(ui: &mut Ui, session: &Session) {
    let (words, edge): (String, Color32) = match (session.document.problem(), session.making) {
        (Some(problem), _) => (
            format!("✖ {problem}\nThe last good scene stays until the file is mended."),
            color(Kind::Miss),
        ),
        (None, Some(Making::Root)) => ("New chain: click its root joint".into(), theme::ACCENT),
        (None, Some(Making::Tip { root })) => (
            format!("New chain from {}: click its tip", session.stage.info.label(root)),
            theme::ACCENT,
        ),
        (None, None) if !session.stage.has_ik() => {
            ("IK is off: this is the clip as it is".into(), color(Kind::Stop))
        }
        (None, None) if session.driving.is_some() => (DRIVE_HINT.into(), theme::ACCENT),
        (None, None) => return,
    };
    ui.scope_builder(UiBuilder::new().max_rect(ui.max_rect().shrink(10.0)), |ui| {
        let frame = Frame::new()
            .fill(theme::PANEL)
            .stroke((1.0, edge))
            .corner_radius(5.0)
            .inner_margin(vec2(10.0, 6.0));
        frame.show(ui, |ui| ui.add(Label::new(words).wrap()));
    });
}
