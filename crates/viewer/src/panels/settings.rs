//! The picked goal's keys, and its solver's.

use egui::{Button, Ui};

use ik::{SettingRange, SolverKind};

use super::fields::{choice, field, fields, row, share, vector};
use crate::{
    document::{
        Draft, Place,
        chains::{self, POLE_KEYS},
        draft::{number, tidy, tidy_list},
        guess,
        replay::is_recorded,
    },
    session::{Handle, Session},
    stage::{GoalId, GoalState},
    theme,
    view::{drag::Drag, gizmo::Tool},
};

/// A key, its label, what it means, and its range with the default first.
type Setting<'a> = (&'static str, &'a str, &'static str, Range);

#[derive(Clone, Copy)]
enum Range {
    Share(f64),
    Whole(f64, f64, f64),
    Degrees(f64, f64, f64),
    /// From 0 up, and dragged in proportion to its size.
    Positive(f64),
}

const GOAL: [Setting; 4] = [
    ("weight", "Weight", "Fades the goal out toward the input pose", Range::Share(1.0)),
    (
        "twist",
        "Twist",
        "A further roll about the line to the goal",
        Range::Degrees(0.0, -180.0, 180.0),
    ),
    (
        "priority",
        "Priority",
        "Goals of a higher priority are met first",
        Range::Whole(0.0, -1e6, 1e6),
    ),
    (
        "importance",
        "Importance",
        "Its share of the pull among goals of its priority",
        Range::Positive(1.0),
    ),
];

/// A file may ask for a higher count, but a slip here should not freeze the window.
const COUNT_DIVISOR: u32 = 100;

/// The field for a solver's setting. `length` is the chain's.
fn solver_field(setting: ik::Setting, length: f64) -> Range {
    use ik::Setting::*;
    match (setting, setting.range()) {
        (Tolerance, _) => Range::Positive(length / 1e3),
        (AngleTolerance, _) => Range::Degrees(0.5, 0.0, 180.0),
        (Iterations, _) => Range::Whole(100.0, 0.0, 2000.0),
        (_, SettingRange::Count(most)) => Range::Whole(0.0, 0.0, (most / COUNT_DIVISOR).into()),
        (_, SettingRange::Angle) => Range::Degrees(360.0, 0.0, 360.0),
        (_, SettingRange::Share | SettingRange::NonNegative) => Range::Share(0.0),
    }
}

pub fn show(ui: &mut Ui, session: &mut Session, tool: &mut Tool) {
    let (moment, info) = (session.stage.moment.clone(), session.stage.info.clone());
    let Some(goal) = moment.goal(session.goal) else { return };
    let (kind, chain) = (info.solves[goal.id.solve].kind, info.chain(goal.id));
    let (own, solve) = (Place::Goal(goal.id), Place::Solve(goal.id.solve));
    let taken = |setting: &Setting| !ik_scene_file::refuses(kind, setting.0);

    theme::heading(ui, "Goal");
    position(ui, session, goal);
    if goal.unsmoothed.is_some() && session.document.draft().get(own, "path").is_none() {
        attachment(ui, session, goal);
    }
    let is_settled = goal.rotation.is_some() && session.document.draft().rotation(own).is_none()
        || session.document.draft().get(own, "axis").is_some();
    if !ik_scene_file::refuses(kind, "rotation") && !is_settled {
        rotation(ui, session, goal, tool);
    }
    let bends = goal.aim.is_none() && goal.position.is_some();
    if bends && !ik_scene_file::refuses(kind, "pole") {
        pole(ui, session, goal);
    }
    GOAL.into_iter()
        .filter(taken)
        .filter(|it| bends || it.0 != "twist")
        .for_each(|it| setting(ui, session, own, it));

    ui.add_space(8.0);
    theme::heading(ui, "Solve");
    let kinds: Vec<_> = ik_scene_file::SOLVERS.iter().map(|&kind| (kind, kind.name())).collect();
    let hint =
        "Only dls and whole-body take goals on several joints. Any other gets a solve for each";
    let switched = choice(ui, "Solver", hint, kind, &kinds);
    if kind != SolverKind::WholeBody {
        joints(ui, session, goal, kind, chain);
    }
    for &it in ik::Setting::ALL.iter().filter(|it| it.is_for(kind)) {
        let (first, rest) = it.name().split_at(1);
        let label = first.to_uppercase() + &rest.replace('_', " ");
        setting(ui, session, solve, (it.name(), &label, it.about(), solver_field(it, goal.length)));
    }

    ui.add_space(4.0);
    ui.horizontal(|ui| {
        if kind == SolverKind::Dls {
            let tip = session.joint.filter(|&joint| info.chain_between(chain[0], joint).is_some());
            let add = ui
                .add_enabled(tip.is_some(), Button::new("Add goal"))
                .on_disabled_hover_text("First pick a joint below the root");
            if let Some(tip) = tip.filter(|_| add.clicked()) {
                session.edit(|draft, stage| chains::add_goal(draft, stage, goal.id.solve, tip));
            }
        }
        if !is_recorded(session.document.draft(), goal.id) && ui.button("Remove goal").clicked() {
            session.remove_goal();
        }
    });
    if let Some(kind) = switched {
        session.switch_solver(kind);
    }
}

/// What a key that the scene leaves out is in this frame of a recording.
fn recorded(session: &Session, place: Place, key: &str) -> Option<f64> {
    session.stage.info.replay.as_ref()?;
    let (solve, place) = match place {
        Place::Solve(solve) => (solve, Place::Solve(0)),
        Place::Goal(GoalId { solve, goal }) => (solve, Place::Goal(GoalId { solve: 0, goal })),
        Place::Top(_) => return None,
    };
    Draft::parse(&session.stage.write_solve(solve)).ok()?.number(place, key)
}

fn setting(ui: &mut Ui, session: &mut Session, place: Place, (key, label, hint, range): Setting) {
    let (Range::Share(default)
    | Range::Whole(default, ..)
    | Range::Degrees(default, ..)
    | Range::Positive(default)) = range;
    let written = session.document.draft().number(place, key);
    let mut value = written.or_else(|| recorded(session, place, key)).unwrap_or(default);
    let changed = match range {
        Range::Share(_) => share(ui, label, hint, &mut value),
        _ => row(ui, label, hint, |ui, label| {
            let speed = if value > 0.0 { value } else { default } * 0.01;
            let field = match range {
                // Unasked, a solver chooses for itself.
                Range::Whole(_, low, high)
                    if key == "restarts" && written.is_none() && value == 0.0 =>
                {
                    field(&mut value, 0.2).range(low..=high).custom_formatter(|_, _| "auto".into())
                }
                Range::Whole(_, low, high) => {
                    field(&mut value, 0.2).range(low..=high).max_decimals(0)
                }
                Range::Degrees(_, low, high) => {
                    field(&mut value, 0.5).range(low..=high).suffix("°")
                }
                _ => field(&mut value, speed).range(0.0..=f64::MAX),
            };
            fields(ui, label, [field].into_iter())
        }),
    };
    if changed {
        let value = if matches!(range, Range::Whole(..)) {
            value.round()
        } else {
            tidy(value, value.abs())
        };
        session.set(place, key, number(value));
    }
}

/// In model space, whatever the file has: a position, a path or an attachment.
fn position(ui: &mut Ui, session: &mut Session, goal: &GoalState) {
    let Some(before) = goal.unsmoothed else { return };
    let (mut at, size) = (before, session.stage.info.size);
    let hint = "In world space. A path moves whole";
    if vector(ui, "Position", hint, at.coords.as_mut_slice(), size / 400.0) {
        session.grip = Some(Handle::Goal);
        session.stop_driving();
        if let Some(draft) = Drag::begin(session).map(|drag| drag.moved(at - before)) {
            session.change(|document| document.edit(draft));
        }
    }
}

/// Only where there is a clip to follow, or an attachment to undo.
fn attachment(ui: &mut Ui, session: &mut Session, goal: &GoalState) {
    let place = Place::Goal(goal.id);
    let mut rides = session.document.draft().get(place, "attach").is_some();
    if (rides || session.stage.info.clip.is_some())
        && row(ui, "Attach", "Otherwise the goal stays where it is in the world", |ui, _| {
            ui.checkbox(&mut rides, "Follows the clip").changed()
        })
    {
        session.edit(|draft, stage| chains::attach(draft, stage, goal, rides));
    }
}

fn rotation(ui: &mut Ui, session: &mut Session, goal: &GoalState, tool: &mut Tool) {
    let mut held = goal.rotation.is_some();
    let changed = row(ui, "Rotation", "Also holds the tip's orientation", |ui, _| {
        let changed = ui.checkbox(&mut held, "Hold").changed();
        if held {
            ui.add_space(10.0);
            ui.selectable_value(tool, Tool::Move, "Move")
                .on_hover_text("The gizmo moves the goal (W)");
            ui.selectable_value(tool, Tool::Rotate, "Turn")
                .on_hover_text("The gizmo turns the goal (E)");
        }
        changed
    });
    let place = Place::Goal(goal.id);
    if changed && held {
        session.set(place, "rotation", guess::rotation(&session.stage, goal));
    } else if changed {
        session.edit(|draft, _| ["rotation", "rpy"].iter().for_each(|key| draft.unset(place, key)));
    }
}

fn pole(ui: &mut Ui, session: &mut Session, goal: &GoalState) {
    let place = Place::Goal(goal.id);
    let key = POLE_KEYS.into_iter().find(|key| session.document.draft().get(place, key).is_some());
    let kinds = [
        (None, if is_recorded(session.document.draft(), goal.id) { "As recorded" } else { "None" }),
        (Some(POLE_KEYS[0]), "A point"),
        (Some(POLE_KEYS[1]), "A direction"),
        (Some(POLE_KEYS[2]), "A direction from the tip"),
    ];
    if let Some(new) = choice(ui, "Pole", "Which way the chain bends", key, &kinds) {
        session.edit(|draft, stage| match new {
            Some(new) => {
                draft.supersede(place, key.unwrap_or(new), new, guess::pole(new, stage, goal))
            }
            None => draft.unset(place, key.unwrap_or_default()),
        });
    } else if let Some((key, mut values)) =
        key.and_then(|key| Some((key, session.document.draft().numbers::<3>(place, key)?)))
    {
        let size = if key == "pole" { session.stage.info.size } else { 2.0 };
        if vector(ui, "", "The pole's X, Y and Z", &mut values, size / 400.0) {
            session.set(place, key, tidy_list(&values, size));
        }
    }
}

/// The solve's root, and for two-bone its middle joint.
fn joints(ui: &mut Ui, session: &mut Session, goal: &GoalState, kind: SolverKind, chain: &[usize]) {
    let (info, place) = (session.stage.info.clone(), Place::Solve(goal.id.solve));
    let mut above: Vec<_> =
        info.skeleton.lineage(goal.joint).map(|joint| (Some(joint), info.label(joint))).collect();
    above.reverse();
    if let Some(Some(root)) =
        choice(ui, "Root", "The topmost joint that may move", Some(chain[0]), &above)
    {
        session.set(place, "root", info.name(root));
    }
    if kind == SolverKind::TwoBone {
        let written = session.document.draft().get(place, "mid");
        let mid = written.and_then(|name| session.document.scene().find_joint(name.as_str()?));
        let between = &above[above.len() + 1 - chain.len()..above.len() - 1];
        if let Some(Some(mid)) = choice(ui, "Middle", "The knee or the elbow", mid, between) {
            session.set(place, "mid", info.name(mid));
        }
    }
}
