//! One frame's work, step by step: a solve's iterations, or the footholds and holds that were weighed.

use ik::{
    Phase, SolverKind,
    debug::{BodyStep, Bound, Candidate, Verdict},
};

use crate::{
    session::{Session, Subject},
    stage::{SceneInfo, TraceStep},
};

/// A limb's candidates are listed up to so many, the nearest first.
const MOST_CANDIDATES: usize = 24;

/// What is stepped through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Solve,
    Footholds,
    Holds,
    /// The steps that pose a climber.
    Body,
}

impl Topic {
    /// Those that a scene has.
    pub fn all(session: &Session) -> impl Iterator<Item = Self> + use<> {
        let (walks, climbs) =
            (session.stage.info.walk.is_some(), session.stage.info.climb.is_some());
        let all = [
            (Self::Solve, session.picked_goal().is_some()),
            (Self::Footholds, walks),
            (Self::Holds, climbs),
            (Self::Body, climbs),
        ];
        all.into_iter().filter(|it| it.1).map(|it| it.0)
    }
}

#[derive(Default)]
pub struct Steps {
    subject: Option<(Subject, Option<Topic>, usize)>,
    pub topic: Option<Topic>,
    /// It has either these, or the candidates.
    pub trace: Vec<TraceStep>,
    pub candidates: Vec<Candidate>,
    /// For each step of a whole body, whether it dropped the goals, and what held it back.
    pub bounds: Vec<(bool, Vec<(usize, Bound)>)>,
    /// Which of them is on show.
    pub index: usize,
}

impl Steps {
    pub fn update(&mut self, session: &Session) {
        self.topic =
            Topic::all(session).find(|&it| Some(it) == self.topic).or(Topic::all(session).next());
        let before = self.subject.replace((session.subject(), self.topic, session.limb));
        if before == self.subject {
            return;
        }
        let (stage, solve) = (&session.stage, session.goal.solve);
        (self.trace, self.candidates, self.bounds) = Default::default();
        match self.topic {
            Some(Topic::Solve) if stage.info.solves[solve].kind == SolverKind::WholeBody => {
                self.take_body(stage.body_steps(Some(solve)));
            }
            Some(Topic::Solve) => {
                self.trace.extend(stage.probe(solve).iter_mut().flat_map(|it| it.trace()))
            }
            Some(Topic::Body) => self.take_body(stage.body_steps(None)),
            Some(Topic::Footholds | Topic::Holds) => self.take_candidates(session),
            None => {}
        }
        if before.is_none_or(|(_, topic, limb)| (topic, limb) != (self.topic, session.limb)) {
            let first = self.candidates.iter().position(|it| it.limb == session.limb);
            self.index =
                first.or(self.trace.iter().position(|step| step.iteration > 0)).unwrap_or(0);
        }
        self.go_to(self.index);
    }

    fn take_body(&mut self, steps: Vec<BodyStep>) {
        for (iteration, BodyStep { drops_goals, joints, distance, bounds, .. }) in (1..).zip(steps)
        {
            self.trace.push(TraceStep { phase: Phase::Accepted, iteration, distance, joints });
            self.bounds.push((drops_goals, bounds));
        }
    }

    /// A limb's begin with the one that was taken or is wanted, and those that were tried.
    fn take_candidates(&mut self, session: &Session) {
        let (stage, mut all) = (&session.stage, session.stage.candidates());
        all.retain(|it| tip_of(it, &stage.info).is_some());
        let away = |it: &Candidate| {
            tip_of(it, &stage.info).map_or(0.0, |tip| (stage.moment.at(tip) - it.position).norm())
        };
        let wanted = stage.moment.climb.as_ref().and_then(|it| it.wanted_move);
        let rank = |it: &Candidate| {
            let leads = it.verdict == Verdict::Chosen
                || wanted.is_some_and(|step| it.hold == Some(step.hold));
            (it.limb, !leads, !matches!(it.verdict, Verdict::Failed(_)))
        };
        all.sort_by(|a, b| rank(a).cmp(&rank(b)).then(away(a).total_cmp(&away(b))));
        let limbs = all.chunk_by(|a, b| a.limb == b.limb);
        self.candidates.extend(limbs.flat_map(|own| own.iter().take(MOST_CANDIDATES)));
    }

    pub fn count(&self) -> usize {
        self.trace.len() + self.candidates.len()
    }

    pub fn current(&self) -> Option<&TraceStep> {
        self.trace.get(self.index)
    }

    pub fn previous(&self) -> Option<&TraceStep> {
        self.trace.get(self.index.checked_sub(1)?)
    }

    pub fn go_to(&mut self, index: usize) {
        self.index = index.min(self.count().saturating_sub(1));
    }

    /// Whether it is the last step of an iteration, or the first candidate of a limb.
    fn is_landmark(&self, index: usize) -> bool {
        match self.candidates.get(index) {
            Some(own) => index == 0 || self.candidates[index - 1].limb != own.limb,
            None => self
                .trace
                .get(index + 1)
                .is_none_or(|next| next.iteration != self.trace[index].iteration),
        }
    }

    pub fn next_iteration(&mut self) {
        self.go_to((self.index + 1..).find(|&index| self.is_landmark(index)).unwrap_or(0));
    }

    pub fn previous_iteration(&mut self) {
        self.go_to((0..self.index).rfind(|&index| self.is_landmark(index)).unwrap_or(0));
    }
}

/// The joint of the foot or the hand that a candidate was weighed for.
pub fn tip_of(candidate: &Candidate, info: &SceneInfo) -> Option<usize> {
    match &info.climb {
        Some(climb) => climb.limbs.get(candidate.limb).copied(),
        None => Some(info.walk.as_ref()?.legs.get(candidate.limb)?.end()),
    }
}

pub fn describe_bound((joint, bound): (usize, Bound), info: &SceneInfo) -> String {
    let state = match bound {
        Bound::Stop => "on its stop",
        Bound::OwnBody => "against the body",
        _ if info.climb.is_some() => "against the rock",
        _ => "against an obstacle",
    };
    format!("{} {state}", info.label(joint))
}

pub fn describe(phase: Phase, info: &SceneInfo) -> String {
    match phase {
        Phase::Start => "The input pose, brought inside its limits",
        Phase::Unbend => "Bent what was straight, to give the search a direction",
        Phase::Restart => "Started again from a random legal pose",
        Phase::Joint(joint) => return format!("Turned {} toward the goal", info.label(joint)),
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
