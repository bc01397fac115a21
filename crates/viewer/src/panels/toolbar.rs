//! The tabs over the view, and what it shows.

use egui::{Align, Layout, Ui};

use crate::{
    session::Session,
    view::{View, framing::Side},
    workbench::Tab,
};

pub fn show(ui: &mut Ui, tab: &mut Tab, view: &mut View, session: &Session) {
    ui.horizontal_wrapped(|ui| {
        ui.selectable_value(tab, Tab::Pose, "Pose");
        for (value, name, hint) in [
            (
                Tab::Steps,
                "Steps",
                "The picked goal's solve step by step, or the footholds or holds that were weighed",
            ),
            (Tab::Compare, "Compare", "Every solver on the picked goal"),
            (
                Tab::ReachMap,
                "Reach map",
                "Where the picked goal could be reached, and where the pose flips",
            ),
        ] {
            ui.add_enabled_ui(value.suits(session), |ui| {
                ui.selectable_value(tab, value, name)
                    .on_hover_text(hint)
                    .on_disabled_hover_text("Make a chain first");
            });
        }
        if ui.available_size_before_wrap().x < 130.0 {
            return;
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.menu_button("Camera", |ui| camera(ui, view, session));
            let walks_and_solves =
                session.stage.info.walk.is_some() && session.picked_goal().is_some();
            if ui.available_width() > if walks_and_solves { 570.0 } else { 430.0 } {
                layers(ui, view, session, true);
            } else {
                ui.menu_button("Show", |ui| layers(ui, view, session, false));
            }
        });
    });
}

fn layers(ui: &mut Ui, view: &mut View, session: &Session, backward: bool) {
    let (layers, has_mesh) = (&mut view.layers, !view.rig_mesh.skinned.meshes.is_empty());
    let info = &session.stage.info;
    let (walks, solves) = (info.walk.is_some(), info.walk.is_none() || !info.solves.is_empty());
    let mut boxes = [
        (has_mesh, &mut layers.mesh, "Mesh", "The skinned mesh (M)"),
        (has_mesh, &mut layers.bones, "Bones", "The skeleton, over the mesh (B)"),
        (true, &mut layers.ghost, "Ghost", "The pose before IK, dashed"),
        (true, &mut layers.limits, "Limits", "Of the picked goal's chain and the picked joint"),
        (solves, &mut layers.reach, "Reach", "The picked goal's reach, and its blind zone, dashed"),
        (solves, &mut layers.labels, "Labels", "Names of goals, and of joints on their stops"),
        (walks, &mut layers.probes, "Probes", "Where the planter has just felt the ground"),
        (walks, &mut layers.trails, "Trails", "The path of each toe over the last two seconds"),
    ];
    if backward {
        boxes.reverse();
    }
    for (_, shown, name, hint) in boxes.into_iter().filter(|(applies, ..)| *applies) {
        ui.checkbox(shown, name).on_hover_text(hint);
    }
}

fn camera(ui: &mut Ui, view: &mut View, session: &Session) {
    let View { framing, controls, pane, .. } = view;
    if ui.add(egui::Button::new("Frame the selection").shortcut_text("F")).clicked() {
        framing.fit_selection(controls, session, *pane);
    }
    if ui.add(egui::Button::new("Frame everything").shortcut_text("A")).clicked() {
        framing.reset(controls);
    }
    ui.separator();
    for ((key, side), name) in Side::KEYS.into_iter().zip(["Front", "Side", "Top"]) {
        if ui.add(egui::Button::new(name).shortcut_text(key.symbol_or_name())).clicked() {
            framing.look_from(side, controls, session);
        }
    }
    ui.separator();
    ui.checkbox(&mut framing.follows, "Follow the character");
    if ui.checkbox(&mut controls.camera.z_is_up, "Z is up").changed() {
        framing.reset(controls);
    }
}
