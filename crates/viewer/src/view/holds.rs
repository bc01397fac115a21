//! Draws a climb: its contacts, its centre of mass, and the holds that one limb can reach.

use egui::{Color32, Stroke};
use ik::{climb::Contact, debug::Kind};

use super::canvas::Canvas;
use crate::{
    session::Session,
    stage::{Reaches, Stage},
    theme::{self, color},
};

/// `picked` is the session, with the reaches of its limb. Without it there is no wall behind, so each hold gets a dot.
pub fn paint(
    canvas: &mut Canvas,
    stage: &Stage,
    picked: Option<(&Session, &Reaches)>,
    has_labels: bool,
) {
    let Some((climb, state)) = stage.info.climb.as_ref().zip(stage.moment.climb.as_ref()) else {
        return;
    };
    for (hold, &at) in state.holds.iter().enumerate() {
        match state.holder(hold) {
            Some(limb) => {
                // An edge is held anywhere along it.
                let at = stage.moment.at(climb.limbs[limb]);
                let ink = if state.limbs[limb].miss.is_some() {
                    color(Kind::Miss)
                } else {
                    theme::foot_color(limb)
                };
                canvas.circle(at, 6.0, ink, (1.5, theme::BACKDROP));
            }
            None => match picked {
                Some((session, reaches)) if reaches.get(hold).is_some_and(Result::is_ok) => canvas
                    .circle(at, 8.0, Color32::TRANSPARENT, (2.0, theme::foot_color(session.limb))),
                Some(_) => {}
                None => canvas.circle(at, 3.0, theme::FAINT, Stroke::NONE),
            },
        }
        let is_picked = picked.is_some_and(|(session, _)| session.hold == Some(hold));
        if is_picked {
            canvas.circle(at, 12.0, Color32::TRANSPARENT, (1.5, Color32::WHITE));
        }
        if has_labels && (is_picked || state.present_move.is_some_and(|it| it.hold == hold)) {
            canvas.label(at, format!("hold {hold}"), theme::TEXT);
        }
    }
    for (limb, _) in state.limbs.iter().enumerate().filter(|it| it.1.contact == Contact::Rock) {
        canvas.circle(
            stage.moment.at(climb.limbs[limb]),
            5.0,
            theme::foot_color(limb),
            (1.5, theme::BACKDROP),
        );
    }
    if let Some(step) = state.present_move {
        let (from, to) = (stage.moment.at(climb.limbs[step.limb]), state.holds[step.hold]);
        // A limb takes an edge near to where it is, and not at the edge's end.
        let to = state.wall.edges.iter().find(|it| it[0] == to).map_or(to, |&[start, end]| {
            let span = end - start;
            start
                + span
                    * ((from - start).dot(&span) / span.norm_squared().max(1e-30)).clamp(0.0, 1.0)
        });
        for dash in (0..12).step_by(2).map(f64::from) {
            let [start, end] = [dash, dash + 1.0].map(|it| from.lerp(&to, it / 11.0));
            canvas.line(start, end, 2.0, theme::foot_color(step.limb));
        }
    }
    // A plumb line shows which feet are under the weight.
    let (centre, ink) = (state.centre_of_mass, color(Kind::Limit));
    let held = state
        .limbs
        .iter()
        .filter_map(|limb| limb.hold)
        .map(|hold| (centre - state.holds[hold]).dot(&climb.up));
    canvas.line(centre, centre - *climb.up * held.fold(0.0, f64::max), 1.2, ink);
    canvas.circle(centre, 7.0, theme::BACKDROP, (2.0, ink));
    canvas.circle(centre, 2.5, ink, Stroke::NONE);
    if has_labels {
        canvas.label(centre, "centre of mass", ink);
    }
}
