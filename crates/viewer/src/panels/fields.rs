//! Labelled rows of numbers.

use std::ops::RangeInclusive;

use egui::{Align, DragValue, Id, Layout, Slider, SliderClamping, Ui, vec2};

const LABEL_WIDTH: f32 = 76.0;

/// `add` gets the label's id, by which a screen reader knows its widget.
pub fn row<R>(ui: &mut Ui, label: &str, hint: &str, add: impl FnOnce(&mut Ui, Id) -> R) -> R {
    let row = ui.horizontal(|ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        let label = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.weak(label).on_hover_text(hint)
        });
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.push_id(hint, |ui| add(ui, label.inner.id)).inner
    });
    row.inner
}

/// It takes each key as it is typed, so that nothing can be lost with the focus. `speed` is its change for each point dragged.
pub fn field(value: &mut f64, speed: f64) -> DragValue<'_> {
    let decimals = (1.0 - speed.log10()).clamp(0.0, 12.0) as usize;
    let written = move |value: f64, _| {
        let rounded: f64 = format!("{value:.decimals$}").parse().unwrap_or(value);
        (rounded + 0.0).to_string()
    };
    DragValue::new(value).speed(speed).custom_formatter(written).clamp_existing_to_range(false)
}

/// Fields that share what is left of the row. Says whether one changed.
pub fn fields<'a>(
    ui: &mut Ui,
    label: Id,
    fields: impl ExactSizeIterator<Item = DragValue<'a>>,
) -> bool {
    let count = fields.len() as f32;
    let width = (ui.available_width() - ui.spacing().item_spacing.x * (count - 1.0)) / count;
    ui.spacing_mut().button_padding.x = 2.0;
    ui.spacing_mut().interact_size.x = width.floor().max(1.0);
    fields.fold(false, |changed, field| ui.add(field).labelled_by(label).changed() | changed)
}

pub fn vector(ui: &mut Ui, label: &str, hint: &str, values: &mut [f64], speed: f64) -> bool {
    row(ui, label, hint, |ui, label| {
        fields(ui, label, values.iter_mut().map(|value| field(value, speed)))
    })
}

/// With a field beside it. A range that does not reach 0 is logarithmic.
pub fn slider(
    ui: &mut Ui,
    label: &str,
    hint: &str,
    value: &mut f64,
    range: RangeInclusive<f64>,
    decimals: usize,
) -> bool {
    row(ui, label, hint, |ui, label| {
        ui.spacing_mut().slider_width = (ui.available_width() - 56.0).max(30.0);
        let slider =
            Slider::new(value, range.clone()).clamping(SliderClamping::Edits).show_value(false);
        let slid = ui
            .add(slider.logarithmic(*range.start() > 0.0).max_decimals(decimals))
            .labelled_by(label)
            .changed();
        let field = field(value, 0.1_f64.powi(decimals as i32)).range(range).max_decimals(decimals);
        fields(ui, label, [field].into_iter()) | slid
    })
}

/// From 0 to 1.
pub fn share(ui: &mut Ui, label: &str, hint: &str, value: &mut f64) -> bool {
    slider(ui, label, hint, value, 0.0..=1.0, 2)
}

/// Gives the choice that the user has just made, if it is a new one.
pub fn choice<V: Copy + PartialEq>(
    ui: &mut Ui,
    label: &str,
    hint: &str,
    current: V,
    choices: &[(V, &str)],
) -> Option<V> {
    row(ui, label, hint, |ui, label| {
        let (mut chosen, shown) =
            (current, choices.iter().find(|(it, _)| *it == current).map_or("", |(_, name)| name));
        let list = egui::ComboBox::from_id_salt("choice")
            .selected_text(shown)
            .width(ui.available_width())
            .height(420.0)
            .truncate();
        let list = list.show_ui(ui, |ui| {
            choices
                .iter()
                .for_each(|&(value, name)| _ = ui.selectable_value(&mut chosen, value, name))
        });
        list.response.labelled_by(label);
        (chosen != current).then_some(chosen)
    })
}
