//! Colours, type, and how figures are written.

use std::time::Duration;

use egui::{
    Align, Color32, Context, CornerRadius, FontId, Frame, Label, Layout, Panel, RichText, Stroke,
    TextStyle, Theme, Ui, WidgetText, vec2,
};
use egui_plot::Plot;
use ik::debug::Kind;
pub use ik_scene_file::counted;

pub const BACKDROP: Color32 = Color32::from_rgb(21, 24, 30);
pub const PANEL: Color32 = Color32::from_rgb(31, 35, 43);
pub const CARD: Color32 = Color32::from_rgb(40, 45, 55);
pub const RULE: Color32 = Color32::from_rgb(54, 60, 73);
pub const TEXT: Color32 = Color32::from_rgb(222, 227, 235);
pub const FAINT: Color32 = Color32::from_rgb(156, 165, 181);
pub const ACCENT: Color32 = Color32::from_rgb(102, 178, 255);

pub fn color(kind: Kind) -> Color32 {
    let [red, green, blue] = kind.colour();
    Color32::from_rgb(red, green, blue)
}

/// Of a foot's card, marks, trail and plots.
pub fn foot_color(index: usize) -> Color32 {
    const FEET: [[u8; 3]; 4] = [[102, 178, 255], [255, 158, 87], [84, 214, 150], [222, 146, 255]];
    let [red, green, blue] = FEET[index % FEET.len()];
    Color32::from_rgb(red, green, blue)
}

pub fn install(context: &Context) {
    context.set_theme(Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        for (text, size) in [
            (TextStyle::Body, 13.5),
            (TextStyle::Button, 13.5),
            (TextStyle::Small, 11.5),
            (TextStyle::Heading, 17.0),
        ] {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(7.0, 2.5);
        style.spacing.interact_size.y = 20.0;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
            (PANEL, PANEL, BACKDROP);
        visuals.weak_text_color = Some(FAINT);
        visuals.selection.bg_fill = Color32::from_rgb(43, 84, 134);
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, RULE);
        let lit = Color32::from_rgb(70, 78, 95);
        for (widget, fill) in [
            (&mut widgets.noninteractive, PANEL),
            (&mut widgets.inactive, RULE),
            (&mut widgets.hovered, lit),
            (&mut widgets.open, lit),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, TEXT);
            widget.corner_radius = CornerRadius::same(4);
        }
    });
}

pub fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(vec2(10.0, 7.0))
}

/// A panel along the bottom of what is left of the window.
pub fn dock(id: &'static str) -> Panel {
    Panel::bottom(id).frame(panel())
}

pub fn card() -> Frame {
    Frame::new().fill(CARD).corner_radius(5.0).inner_margin(vec2(8.0, 5.0))
}

/// A card that the user can pick.
pub fn edged_card(is_picked: bool) -> Frame {
    card().stroke((1.0, if is_picked { ACCENT } else { CARD }))
}

/// A card's first row, in which the name gives way to the state.
pub fn card_title(ui: &mut Ui, name: RichText, state: impl Into<WidgetText>) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.label(state);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(name).truncate())
            });
        });
    });
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text.to_uppercase()).size(11.0).extra_letter_spacing(0.8).color(FAINT));
}

/// One that fits its data, and cannot be dragged away from it.
pub fn plot(id: &str) -> Plot<'static> {
    let plot = Plot::new(id).allow_drag(false).allow_zoom(false).allow_scroll(false);
    plot.allow_boxed_zoom(false).allow_axis_zoom_drag(false).grid_color(RULE)
}

/// To three significant digits.
pub fn figure(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if (1e-4..1e7).contains(&size) => {
            format!("{value:.0$}", (2.0 - size.log10().floor()).max(0.0) as usize)
        }
        _ => format!("{value:.1e}"),
    }
}

pub fn duration(time: Duration) -> String {
    match time.as_secs_f64() * 1e6 {
        micros if micros < 1e3 => format!("{} µs", figure(micros)),
        micros => format!("{} ms", figure(micros / 1e3)),
    }
}
