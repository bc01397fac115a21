//! The skeleton as a tree, with a search.

use std::{collections::HashSet, sync::Arc};

use egui::{
    Align, Align2, Button, Color32, FontId, Galley, Layout, Rect, ScrollArea, Sense, Shape, Stroke,
    TextEdit, TextStyle, Ui, WidgetInfo, WidgetType, vec2,
};
use ik::{
    Limit, Skeleton,
    debug::{Kind, Standing},
};

use super::joint::kind_of;
use crate::{
    session::{Making, Session},
    theme,
};

const ROW_HEIGHT: f32 = 20.0;

#[derive(Default)]
pub struct Tree {
    search: String,
    /// By name, which outlasts a reload.
    folded: HashSet<String>,
    /// The picked joint, as of the last frame.
    shown: Option<usize>,
}

struct Row {
    joint: usize,
    depth: usize,
    has_children: bool,
}

/// As much of a name as fits, and whether it was cut. The end is kept, since that tells joints apart.
fn ending(ui: &Ui, name: &str, width: f32) -> (Arc<Galley>, bool) {
    let laid = |text| {
        ui.painter().layout_no_wrap(text, TextStyle::Body.resolve(ui.style()), Color32::PLACEHOLDER)
    };
    let whole = laid(name.replace(char::is_control, " "));
    if whole.size().x <= width {
        return (whole, false);
    }
    let cut = whole.cursor_from_pos(vec2(whole.size().x - width + 16.0, 0.0)).index;
    (laid(['…'].into_iter().chain(whole.text().chars().skip(cut.into())).collect()), true)
}

impl Tree {
    /// Depth first, or while there is a search, the joints whose names hold all its words.
    fn rows(&self, skeleton: &Skeleton<f64>) -> Vec<Row> {
        let (joints, search) = (skeleton.joints(), self.search.to_lowercase());
        if !search.trim().is_empty() {
            let matches = |joint: &usize| {
                search
                    .split_whitespace()
                    .all(|word| joints[*joint].name().to_lowercase().contains(word))
            };
            return (0..joints.len())
                .filter(matches)
                .map(|joint| Row { joint, depth: 0, has_children: false })
                .collect();
        }
        let (mut children, mut stack, mut rows) =
            (vec![Vec::new(); joints.len()], Vec::new(), Vec::new());
        for (index, joint) in joints.iter().enumerate().rev() {
            match joint.parent() {
                Some(parent) => children[parent].push(index),
                None => stack.push((index, 0)),
            }
        }
        while let Some((joint, depth)) = stack.pop() {
            rows.push(Row { joint, depth, has_children: !children[joint].is_empty() });
            if !self.folded.contains(joints[joint].name()) {
                stack.extend(children[joint].iter().map(|&child| (child, depth + 1)));
            }
        }
        rows
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let info = session.stage.info.clone();
        ui.horizontal(|ui| {
            theme::heading(ui, &theme::counted(info.skeleton.joints().len(), "joint"));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let button = ui.add(Button::new("New chain").selected(session.making.is_some()));
                if button.on_hover_text("Click a root, and then a tip (N)").clicked() {
                    session.making = session.making.xor(Some(Making::Root));
                }
            });
        });
        ui.add(
            TextEdit::singleline(&mut self.search)
                .hint_text("Search joints")
                .desired_width(f32::INFINITY),
        );
        let picked = session
            .joint
            .filter(|_| std::mem::replace(&mut self.shown, session.joint) != session.joint);
        picked
            .iter()
            .flat_map(|&joint| info.skeleton.lineage(joint).skip(1))
            .for_each(|above| _ = self.folded.remove(info.name(above)));
        let rows = self.rows(&info.skeleton);
        if rows.is_empty() {
            ui.weak("No joint has such a name.");
        }
        let deepest = rows.iter().map(|row| row.depth).max().unwrap_or(0).max(1);
        let indent = (ui.available_width() * 0.36 / deepest as f32).min(11.0);
        ui.spacing_mut().item_spacing.y = 0.0;
        let list = ScrollArea::vertical().auto_shrink(false);
        list.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, range| {
            if let Some(place) = rows.iter().position(|row| Some(row.joint) == picked) {
                let top =
                    ui.max_rect().min + vec2(0.0, (place as f32 - range.start as f32) * ROW_HEIGHT);
                let row = Rect::from_min_size(top, vec2(1.0, ROW_HEIGHT));
                ui.scroll_to_rect_animation(row, None, egui::style::ScrollAnimation::none());
            }
            rows[range].iter().for_each(|row| self.row(ui, session, row, indent));
        });
    }

    fn row(&mut self, ui: &mut Ui, session: &mut Session, row: &Row, indent: f32) {
        let info = session.stage.info.clone();
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
        let Some(joint) = info.skeleton.joints().get(row.joint) else { return };
        let is_picked = session.joint == Some(row.joint);
        response.widget_info(|| {
            WidgetInfo::selected(WidgetType::SelectableLabel, true, is_picked, joint.name())
        });
        if is_picked || response.hovered() {
            let fill = if is_picked { ui.visuals().selection.bg_fill } else { theme::CARD };
            ui.painter().rect_filled(rect, 3.0, fill);
        }
        let (badge, ink) = match session.stage.standing(row.joint) {
            Standing::OnStop => ("on stop", theme::color(Kind::Stop)),
            Standing::Outside => ("outside", theme::color(Kind::Outside)),
            _ if *joint.limit() == Limit::Unlimited => ("", theme::FAINT),
            _ => (kind_of(joint.limit()), theme::FAINT),
        };
        let (at, font) = (rect.right_center() - vec2(10.0, 0.0), FontId::proportional(11.0));
        let badge = ui.painter().text(at, Align2::RIGHT_CENTER, badge, font, ink);
        let hub = rect.left_center() + vec2(8.0 + row.depth as f32 * indent, 0.0);
        if row.has_children {
            let is_folded = self.folded.contains(joint.name());
            let corners = [vec2(-3.5, -2.0), vec2(3.5, -2.0), vec2(0.0, 3.0)]
                .map(|it| hub + if is_folded { it.rot90() } else { it });
            ui.painter().add(Shape::convex_polygon(
                corners.into(),
                theme::FAINT.gamma_multiply(0.7),
                Stroke::NONE,
            ));
        }
        let (name, is_cut) = ending(ui, info.label(row.joint), badge.left() - hub.x - 12.0);
        let is_idle = info.is_idle(row.joint) && !is_picked;
        let response = if is_cut || info.label(row.joint) != joint.name() {
            response.on_hover_text(joint.name())
        } else {
            response
        };
        let ink = if is_idle { theme::FAINT } else { theme::TEXT };
        ui.painter().galley(hub + vec2(9.0, -name.size().y / 2.0), name, ink);
        if response.clicked() {
            let on_fold = row.has_children
                && response.interact_pointer_pos().is_some_and(|at| (at.x - hub.x).abs() < 8.0);
            if !on_fold {
                session.pick_joint(row.joint);
            } else if !self.folded.remove(joint.name()) {
                self.folded.insert(joint.name().into());
            }
        }
    }
}
