//! The footholds or the holds that were weighed, each with its verdict, and what bounds a walker's pose.

use egui::{Button, RichText, ScrollArea, Ui};
use ik::debug::{Candidate, Standing};

use crate::{
    explain::steps::{Steps, tip_of},
    session::Session,
    stage::{Stage, WalkInfo},
    theme::{self, figure},
    view::trace::verdict_color,
};

pub fn show(ui: &mut Ui, steps: &mut Steps, session: &Session) {
    let stage = &session.stage;
    ui.columns_const(|[list, beside]| {
        ScrollArea::vertical().id_salt("candidates").auto_shrink(false).show(list, |ui| rows(ui, steps, stage));
        ScrollArea::vertical().id_salt("bounds").auto_shrink(false).show(beside, |ui| match (&stage.moment.climb, &stage.info.walk) {
            (Some(climb), _) => {
                theme::heading(ui, "The search");
                match &climb.rest {
                    Some(rest) => ui.label(format!("The climber rests: {}.", stage.info.shortened(rest))),
                    None => ui.label("The search runs a few moves ahead of the body. These are the moves from the last stance that is planned."),
                };
            }
            (None, Some(walk)) => bounds(ui, stage, walk),
            (None, None) => {}
        });
    });
}

fn rows(ui: &mut Ui, steps: &mut Steps, stage: &Stage) {
    if steps.candidates.is_empty() {
        ui.weak("Nothing has been weighed yet.");
    }
    let id = ui.id().with("shown");
    let has_moved = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(id, 0), steps.index))
        != steps.index;
    ui.spacing_mut().item_spacing.y = 1.0;
    for (index, candidate) in steps.candidates.iter().enumerate() {
        if index == 0 || steps.candidates[index - 1].limb != candidate.limb {
            ui.add_space(3.0);
            ui.strong(tip_of(candidate, &stage.info).map_or("", |tip| stage.info.label(tip)));
        }
        let text = RichText::new(words(candidate, stage)).color(verdict_color(candidate.verdict));
        let row = ui.add(Button::selectable(index == steps.index, text).wrap());
        if has_moved && index == steps.index {
            row.scroll_to_me(None);
        }
        if row.clicked() {
            steps.index = index;
        }
    }
}

fn words(candidate: &Candidate, stage: &Stage) -> String {
    let verdict =
        stage.info.shortened(&candidate.verdict.explain(&stage.info.skeleton).to_string());
    let away = tip_of(candidate, &stage.info)
        .map_or(0.0, |tip| (stage.moment.at(tip) - candidate.position).norm());
    match candidate.hold {
        Some(hold) => format!("Hold {hold}: {verdict}"),
        None => format!("{} away: {verdict}", figure(away)),
    }
}

/// It is measured from the pose.
fn bounds(ui: &mut Ui, stage: &Stage, walk: &WalkInfo) {
    let (info, moment) = (&stage.info, &stage.moment);
    theme::heading(ui, "What bounds the pose");
    let drop = |hip: usize| {
        (info.skeleton.model_transform(&moment.input, hip).position() - moment.at(hip))
            .dot(&walk.terrain.up())
    };
    let drop = walk.legs.iter().map(|leg| drop(leg.root())).sum::<f64>() / walk.legs.len() as f64;
    let side = if drop > 0.0 { "lower" } else { "higher" };
    ui.label(format!(
        "The hips are {:.1}% of a leg {side} than the clip's.",
        100.0 * drop.abs() / walk.leg_length
    ));
    for (leg, foot) in walk.legs.iter().zip(&moment.feet) {
        let [hip, knee, ankle] = [leg.root(), leg.mid(), leg.end()].map(|joint| moment.at(joint));
        let extension = (ankle - hip).norm() / ((knee - hip).norm() + (ankle - knee).norm());
        let mut line = format!(
            "{}: the leg is at {:.0}% of its length",
            info.label(leg.end()),
            100.0 * extension
        );
        if foot.shortfall > 0.005 * walk.leg_length {
            line += &format!(", and {} short of its place", figure(foot.shortfall));
        }
        for &joint in leg.joints().iter().filter(|&&it| stage.standing(it) == Standing::OnStop) {
            line += &format!(". {} is on its stop", info.label(joint));
        }
        ui.label(line + ".");
    }
}
