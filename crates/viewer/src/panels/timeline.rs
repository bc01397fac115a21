//! Play, pause and scrub, with the suspect moments marked.

use std::{mem::replace, ops::RangeInclusive};

use egui::{
    Align, Button, ComboBox, DragValue, Label, Layout, Rect, Shape, Slider, Stroke, Ui, pos2,
    style::HandleShape, vec2,
};
use ik_analysis::{Fault, Survey, Suspect};

use super::suspects::fault_color;
use crate::{document::Place, session::Session, theme};

pub fn show(ui: &mut Ui, session: &mut Session, survey: Option<&Survey>) {
    ui.horizontal(|ui| {
        ui.set_min_height(28.0);
        clips(ui, session);
        let info = session.stage.info.clone();
        if info.frames == 1 {
            if (info.clip.is_some() || info.layers.is_some())
                && ui.button("Play").on_hover_text("Adds [play] to the scene").clicked()
            {
                session.playing = session.edit(|draft, _| _ = draft.table_mut(Place::Top("play")));
            }
            return;
        }
        session.playing ^= ui.add(play_button(session.playing)).on_hover_text("Space").clicked();
        if session.driving.is_some() {
            speed(ui, session);
            let shown = session.stage.moment.index;
            ui.label(format!("{:.2} s driven · frame {shown}", info.time_of(shown)));
            return;
        }
        for (icon, hint, step) in
            [("⏴", "The frame before (Left)", -1), ("⏵", "The next frame (Right)", 1)]
        {
            if ui.button(icon).on_hover_text(hint).clicked() {
                session.go_to(session.frame().saturating_add_signed(step));
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if ui.available_width() < 420.0 {
                return scrubber(ui, session, survey);
            }
            let written = session.document.draft().get(Place::Top("play"), "warm");
            let mut tracks = written.is_none();
            let hint = "Each solve remembers its last answer, so that it does not pop";
            if info.replay.is_none()
                && ui.checkbox(&mut tracks, "Track").on_hover_text(hint).changed()
            {
                session.edit(|draft, _| match tracks {
                    true => draft.unset(Place::Top("play"), "warm"),
                    false => draft.set(Place::Top("play"), "warm", false),
                });
            }
            speed(ui, session);
            let shown = session.stage.moment.index;
            let (now, end) = (info.time_of(shown), info.time_of(info.frames - 1));
            let clock = Label::new(format!("{now:.2} of {end:.2} s · frame {shown}"));
            ui.add_sized(vec2(if end < 100.0 { 176.0 } else { 250.0 }, 20.0), clock);
            scrubber(ui, session, survey);
        });
    });
}

fn speed(ui: &mut Ui, session: &mut Session) {
    ui.add(DragValue::new(&mut session.speed).range(0.05..=4.0).speed(0.01).suffix("×"))
        .on_hover_text("Playback speed");
}

pub fn play_button(is_playing: bool) -> Button<'static> {
    Button::new(if is_playing { "Pause" } else { "Play" }).min_size(vec2(56.0, 0.0))
}

fn clips(ui: &mut Ui, session: &mut Session) {
    let info = session.stage.info.clone();
    if info.clip_names.is_empty() || info.layers.is_some() {
        return;
    }
    let (name, mut chosen) =
        (|clip: Option<usize>| clip.map(|clip| &*info.clip_names[clip]), info.clip);
    let label = ui.weak("Clip");
    let list = ComboBox::from_id_salt("clip")
        .selected_text(name(chosen).unwrap_or("Rest pose"))
        .width(150.0)
        .height(420.0)
        .truncate();
    let list = ui.allocate_ui(vec2(150.0, 20.0), |ui| {
        list.show_ui(ui, |ui| {
            for clip in [None].into_iter().chain((0..info.clip_names.len()).map(Some)) {
                ui.selectable_value(&mut chosen, clip, name(clip).unwrap_or("Rest pose"));
            }
        })
    });
    list.inner.response.labelled_by(label.id);
    if chosen != info.clip {
        session.time = 0.0;
        session.set_clip(name(chosen));
    }
}

/// Wedges over the track are faults of an instant, and bars under it are those that last.
fn scrubber(ui: &mut Ui, session: &mut Session, survey: Option<&Survey>) {
    let (mut frame, last) = (session.frame(), session.stage.info.frames - 1);
    ui.spacing_mut().slider_width = (ui.available_width() - 4.0).max(40.0);
    let slider = ui.add(
        Slider::new(&mut frame, 0..=last)
            .show_value(false)
            .smart_aim(false)
            .handle_shape(HandleShape::Rect { aspect_ratio: 0.5 }),
    );
    slider.widget_info(|| egui::WidgetInfo::slider(true, frame as f64, "Frame"));
    if slider.changed() {
        session.go_to(frame);
    }
    let track = slider.rect.shrink2(vec2(slider.rect.height() / 5.0, 0.0));
    let x =
        |frame: usize| track.left() + track.width() * frame.min(last) as f32 / last.max(1) as f32;
    let Some(survey) = survey else { return };
    let bar = |frames: &RangeInclusive<usize>, y: f32, half: f32, ink| {
        let across = x(*frames.start()) - 1.0..=x(*frames.end()) + 1.0;
        ui.painter().rect_filled(Rect::from_x_y_ranges(across, y - half..=y + half), 1.0, ink);
    };
    // Runs that fall on one point of the track are drawn once.
    let mut drawn = f32::MIN;
    for frames in
        survey.guessed.iter().filter(|it| replace(&mut drawn, x(*it.end()).floor()) < drawn)
    {
        bar(frames, track.bottom() + 5.0, 1.0, theme::FAINT);
    }
    for Suspect { fault, frames, worst, .. } in survey.suspects.iter().rev() {
        let (ink, top) = (fault_color(*fault), pos2(x(*worst), track.center().y - 5.0));
        match fault {
            Fault::Flip | Fault::Pop | Fault::Invalid => {
                let wedge = vec![top, top + vec2(-5.0, -9.0), top + vec2(5.0, -9.0)];
                ui.painter().add(Shape::convex_polygon(wedge, ink, Stroke::NONE));
            }
            _ => bar(frames, track.bottom(), 2.0, ink),
        }
    }
}
