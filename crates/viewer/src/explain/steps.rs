//! One solve, step by step.

use ik::Phase;

use crate::{
    session::{Session, Subject},
    stage::{SceneInfo, TraceStep},
};

#[derive(Default)]
pub struct Steps {
    subject: Option<Subject>,
    pub trace: Vec<TraceStep>,
    /// Which of them is on show.
    pub index: usize,
}

impl Steps {
    pub fn update(&mut self, session: &Session) {
        let before = self.subject.replace(session.subject());
        if before != self.subject {
            let probe = session.stage.probe(session.goal.solve);
            self.trace = probe.map(|mut probe| probe.trace()).unwrap_or_default();
            if before.is_none() {
                self.index = self.trace.iter().position(|step| step.iteration > 0).unwrap_or(0);
            }
            self.go_to(self.index);
        }
    }

    pub fn current(&self) -> Option<&TraceStep> {
        self.trace.get(self.index)
    }

    pub fn previous(&self) -> Option<&TraceStep> {
        self.trace.get(self.index.checked_sub(1)?)
    }

    pub fn go_to(&mut self, index: usize) {
        self.index = index.min(self.trace.len().saturating_sub(1));
    }

    fn ends_an_iteration(&self, index: usize) -> bool {
        self.trace.get(index + 1).is_none_or(|next| next.iteration != self.trace[index].iteration)
    }

    pub fn next_iteration(&mut self) {
        self.go_to((self.index + 1..).find(|&index| self.ends_an_iteration(index)).unwrap_or(0));
    }

    pub fn previous_iteration(&mut self) {
        self.go_to((0..self.index).rfind(|&index| self.ends_an_iteration(index)).unwrap_or(0));
    }
}

pub fn describe(phase: Phase, info: &SceneInfo) -> String {
    match phase {
        Phase::Start => "The input pose, brought inside its limits",
        Phase::Unbend => "Bent what was straight, to give the search a direction",
        Phase::Restart => "Started again from a random legal pose",
        Phase::Joint(joint) => return format!("Turned {} toward the goal", info.name(joint)),
        Phase::Inward => "Inward pass: the tip is pulled to the goal, and the root comes adrift",
        Phase::Outward => "Outward pass: the root is put back, and the chain follows",
        Phase::Accepted => "Took a least-squares step",
        Phase::Rejected => "This step made things worse, and will be undone",
        Phase::Pole => "Rolled toward the pole",
        Phase::Finish => "The result",
        _ => return format!("{phase:?}"),
    }
    .into()
}
