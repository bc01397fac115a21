//! The scene as each solver would leave it.

use ik::SolverKind::{self, Aim, Ccd, Dls, Fabrik, TwoBone};

use super::timing::Timing;
use crate::{
    document::chains,
    session::Session,
    stage::{GoalId, GoalState, Stage},
};

#[derive(Default)]
pub struct Comparison {
    of: Option<(u64, GoalId)>,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub kind: SolverKind,
    /// Or why this solver cannot take the goal.
    pub stage: Result<Stage, String>,
    pub timing: Timing,
    /// The picked goal's, in this scene.
    id: GoalId,
}

impl Entry {
    pub fn goal(&self) -> Option<&GoalState> {
        self.stage.as_ref().ok()?.moment.goal(self.id)
    }
}

/// The solvers that can take the picked goal as it is meant.
pub fn rivals(session: &Session) -> &'static [SolverKind] {
    match session.picked_goal().and_then(|goal| goal.aim) {
        Some(_) => &[Aim, Dls],
        None => &[TwoBone, Ccd, Fabrik, Dls],
    }
}

impl Comparison {
    pub fn update(&mut self, session: &Session, now: f64) {
        let (revision, picked) = (session.document.revision(), session.goal);
        if session.picked_goal().is_none() {
            return *self = Self::default();
        }
        if self.of.replace((revision, picked)) != self.of {
            self.entries = rivals(session).iter().map(|&kind| entry(session, kind)).collect();
        }
        for Entry { stage, timing, .. } in &mut self.entries {
            if let Ok(stage) = stage {
                stage.show(session.frame());
                timing.update(stage, revision, now);
            }
        }
    }

    pub fn is_settled(&self, frame: usize) -> bool {
        let settled = |entry: &Entry| {
            entry
                .stage
                .as_ref()
                .map_or(true, |it| it.moment.index == frame && entry.timing.is_complete())
        };
        self.entries.iter().all(settled)
    }
}

fn entry(session: &Session, kind: SolverKind) -> Entry {
    let (mut draft, picked) = (session.document.draft().clone(), session.goal);
    chains::switch_solver(&mut draft, &session.stage, picked.solve, kind);
    let stage = match kind == TwoBone && session.stage.info.chain(picked).len() < 3 {
        true => Err("the chain has fewer than two bones".into()),
        false => session.document.preview(&draft).map(|scene| Stage::new(&scene, session.time)),
    };
    let id =
        if kind == Dls { picked } else { GoalId { solve: picked.solve + picked.goal, goal: 0 } };
    Entry { kind, stage, timing: Timing::default(), id }
}
