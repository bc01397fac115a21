//! How long each solve takes.

use std::time::{Duration, Instant};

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
    /// `None` for a solve that cannot be run by itself.
    time: Option<Duration>,
    /// The document's revision and the frame.
    of: (u64, usize),
    at: f64,
}

impl Timing {
    /// Takes the solves in turn, for as long as a frame can spare.
    pub fn update(&mut self, stage: &Stage, revision: u64, now: f64) {
        self.solves.resize(stage.info.solves.len(), None);
        let (begun, of) = (Instant::now(), (revision, stage.moment.index));
        let spare = Duration::from_micros(if self.is_complete() { 100 } else { 30_000 });
        for _ in (0..self.solves.len()).take_while(|_| begun.elapsed() < spare) {
            self.next = (self.next + 1) % self.solves.len();
            let slot = &mut self.solves[self.next];
            if slot.is_none_or(|it| it.of != of && now - it.at >= REFRESH) {
                let time = stage.probe(self.next).map(|mut probe| probe.time());
                *slot = Some(Measured { time, of, at: now });
            }
        }
    }

    pub fn of(&self, solve: usize) -> Option<Duration> {
        self.solves.get(solve)?.as_ref()?.time
    }

    pub fn is_complete(&self) -> bool {
        self.solves.iter().all(Option::is_some)
    }
}
