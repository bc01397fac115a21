//! How long each solve takes.

use std::time::Duration;

use crate::stage::Stage;

/// Seconds between measurements of one solve, so that its figure can be read.
const REFRESH: f64 = 0.25;

#[derive(Default)]
pub struct Timing {
    solves: Vec<Option<Measured>>,
    next: usize,
}

#[derive(Clone, Copy)]
struct Measured {
    time: Duration,
    /// The document's revision and the frame.
    of: (u64, usize),
    at: f64,
}

impl Timing {
    /// Looks at one solve, in turn, so that a large scene costs a frame no more than a small one.
    pub fn update(&mut self, stage: &Stage, revision: u64, now: f64) {
        self.solves.resize(stage.outline.solves.len(), None);
        let (solve, of) = (self.next % self.solves.len().max(1), (revision, stage.moment.index));
        self.next = solve + 1;
        let is_due = |last: &&mut Option<Measured>| {
            last.is_none_or(|it| it.of != of && now - it.at >= REFRESH)
        };
        if let Some(slot) = self.solves.get_mut(solve).filter(is_due) {
            *slot =
                stage.probe(solve).map(|mut probe| Measured { time: probe.time(), of, at: now });
        }
    }

    pub fn of(&self, solve: usize) -> Option<Duration> {
        Some(self.solves.get(solve)?.as_ref()?.time)
    }

    pub fn is_complete(&self) -> bool {
        self.solves.iter().all(Option::is_some)
    }
}
