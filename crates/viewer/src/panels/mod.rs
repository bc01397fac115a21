//! The panels. Each reads the session, and edits it at once.

mod candidates;
pub mod climb;
pub mod compare;
pub mod dialogs;
pub mod feet;
mod fields;
pub mod goals;
pub mod joint;
pub mod layers;
pub mod original;
pub mod plots;
pub mod reach_map;
pub mod recording;
pub mod settings;
pub mod smoothing;
pub mod status;
pub mod steps;
pub mod suspects;
pub mod timeline;
pub mod toolbar;
pub mod tree;

/// A section at the foot of a side panel, where it holds still as the text above comes and goes.
pub fn foot(ui: &mut egui::Ui, id: &'static str, add: impl FnOnce(&mut egui::Ui)) {
    let (frame, most) =
        (egui::Frame::new().inner_margin(egui::vec2(0.0, 7.0)), ui.available_height() * 0.62);
    egui::Panel::bottom(id).frame(frame).resizable(false).show(ui, |ui| {
        egui::ScrollArea::vertical().max_height(most).min_scrolled_height(most).show(ui, add);
    });
}
