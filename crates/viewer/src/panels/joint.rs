//! The picked joint: its limit and its stiffness.

use egui::{Label, RichText, Ui};
use ik::{
    Limit,
    debug::{Kind, Standing},
    nalgebra::Vector3,
};

use super::fields::{choice, field, fields, row, share, vector};
use crate::{
    document::{draft::number, guess},
    session::Session,
    theme,
};

const KINDS: [&str; 8] =
    ["unlimited", "hinge", "ball", "angles", "slider", "planar", "fixed", "free"];

pub fn kind_of(limit: &Limit<f64>) -> &'static str {
    match limit {
        Limit::Hinge { .. } => "hinge",
        Limit::Ball { .. } => "ball",
        Limit::Angles { .. } => "angles",
        Limit::Slider { .. } => "slider",
        Limit::Planar { .. } => "planar",
        Limit::Mimic { .. } => "mimic",
        Limit::Fixed => "fixed",
        Limit::Free => "free",
        _ => "unlimited",
    }
}

pub fn show(ui: &mut Ui, session: &mut Session, index: usize) {
    let info = session.stage.info.clone();
    let joint = &info.skeleton.joints()[index];
    ui.add(Label::new(RichText::new(joint.name()).strong()).truncate());
    match Standing::of(joint, &session.stage.moment.solved[index]) {
        Standing::OnStop => ui.colored_label(theme::color(Kind::Stop), "On its stop"),
        Standing::Outside => ui.colored_label(theme::color(Kind::Outside), "Outside its limit"),
        _ => ui.weak("Not on a stop"),
    };
    let mut limit = *joint.limit();
    let mut kinds = KINDS.map(|kind| (kind, kind)).to_vec();
    // Only a file can say which joint a mimic follows.
    if let Limit::Mimic { leader, .. } = limit {
        ui.add(Label::new(format!("Follows {}", info.label(leader))).truncate());
        kinds.push(("mimic", "mimic"));
    }
    let chosen =
        choice(ui, "Limit", "How the joint may move from its rest pose", kind_of(&limit), &kinds);
    if let Some(kind) = chosen.filter(|&kind| kind != "mimic") {
        session.set_limit(index, &guess::limit(kind, &session.stage, index));
    } else if edit(ui, &mut limit, info.size) {
        session.set_limit(index, &limit);
    }
    let mut stiffness = joint.stiffness();
    if share(ui, "Stiffness", "How much it leaves to other joints", &mut stiffness) {
        session.set_for_joint("stiffness", index, number(stiffness));
    }
}

/// Says whether it changed.
fn edit(ui: &mut Ui, limit: &mut Limit<f64>, size: f64) -> bool {
    let direction = |ui: &mut Ui, label, hint, axis: &mut Vector3<f64>| {
        vector(ui, label, hint, axis.as_mut_slice(), 0.01)
    };
    match limit {
        Limit::Hinge { axis, range, .. } => {
            direction(ui, "Axis", "What it turns about, in its own frame", axis)
                | span(ui, "Range", "How far it turns from rest", range)
        }
        Limit::Ball { axis, centre, toward, swing, twist, .. } => {
            let (was_centred, was_round) = (centre == axis, swing[0] == swing[1]);
            let mut changed =
                direction(ui, "Bone", "The bone's direction, in the joint's own frame", axis);
            if was_centred {
                *centre = *axis;
            }
            changed |= direction(ui, "Centre", "The direction in the middle of the cone", centre);
            let mut round = was_round;
            changed |= row(ui, "Swing", "The cone's half angle", |ui, label| {
                let toggled = ui.checkbox(&mut round, "Round").changed();
                let angles = if was_round { &mut swing[..1] } else { &mut swing[..] };
                degrees(ui, label, angles, |_| 0.0..=180.0) | toggled
            });
            match (was_round, round) {
                (_, true) => swing[1] = swing[0],
                (true, false) => swing[1] = swing[0] * 0.5,
                (false, false) => {
                    changed |= direction(ui, "Toward", "The side of the first swing", toward)
                }
            }
            changed | span(ui, "Twist", "How far it turns about the bone", twist)
        }
        Limit::Angles { order, ranges, .. } => {
            let orders = ik_scene_file::ORDERS.map(|(name, order)| (order, name));
            let new = choice(ui, "Order", "The order of the three turns", *order, &orders);
            *order = new.unwrap_or(*order);
            let axes = ["About X", "About Y", "About Z"].into_iter().zip(ranges);
            axes.fold(new.is_some(), |changed, (label, range)| {
                span(ui, label, label, range) | changed
            })
        }
        Limit::Slider { axis, range, .. } => {
            direction(ui, "Axis", "What it moves along, in its own frame", axis)
                | vector(ui, "Range", "How far from rest", range, size / 400.0)
        }
        Limit::Planar { normal, .. } => {
            direction(ui, "Normal", "What it turns about, and does not move along", normal)
        }
        Limit::Mimic { multiplier, .. } => {
            let hint = "How far it goes for each radian or unit that its leader goes";
            vector(ui, "Multiplier", hint, std::slice::from_mut(multiplier), 0.01)
        }
        _ => false,
    }
}

/// Neither end can pass the other.
fn span(ui: &mut Ui, label: &str, hint: &str, radians: &mut [f64; 2]) -> bool {
    let [low, high] = radians.map(f64::to_degrees);
    row(ui, label, hint, |ui, label| {
        degrees(ui, label, radians, |end| if end == 0 { -360.0..=high } else { low..=360.0 })
    })
}

fn degrees(
    ui: &mut Ui,
    label: egui::Id,
    radians: &mut [f64],
    range: impl Fn(usize) -> std::ops::RangeInclusive<f64>,
) -> bool {
    let mut degrees: Vec<_> = radians.iter().map(|it| it.to_degrees()).collect();
    let each = degrees.iter_mut().enumerate();
    let changed =
        fields(ui, label, each.map(|(end, it)| field(it, 0.5).range(range(end)).suffix("°")));
    if changed {
        radians.iter_mut().zip(degrees).for_each(|(old, new)| *old = new.to_radians());
    }
    changed
}
