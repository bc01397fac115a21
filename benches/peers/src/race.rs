//! Times two sides in turns, so that both meet the same machine.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use serde::Serialize;

const TIME_FOR_A_ROW: Duration = Duration::from_millis(1500);
const LEAST_ROUNDS: usize = 11;

/// Nanoseconds for a case, and the share of cases that were solved.
#[derive(Serialize)]
pub struct Row {
    pub ns: f64,
    pub solved: f64,
    pub peer: &'static str,
    pub peer_ns: Option<f64>,
    pub peer_solved: Option<f64>,
    /// Of the ground, in a mean frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probes: Option<f64>,
}

/// One library's way through all the cases.
pub struct Side<'a, S> {
    pub state: S,
    /// Restores the inputs. Not timed.
    pub reset: &'a dyn Fn(&mut S),
    pub solve_all: &'a dyn Fn(&mut S),
    /// Checks one case's answer by independent kinematics. Not timed.
    pub is_solved: &'a dyn Fn(&S, usize) -> bool,
}

impl<S> Side<'_, S> {
    fn round(&mut self, cases: usize) -> f64 {
        (self.reset)(&mut self.state);
        let start = Instant::now();
        (self.solve_all)(black_box(&mut self.state));
        start.elapsed().as_secs_f64() * 1e9 / cases as f64
    }

    fn solved(&self, cases: usize) -> f64 {
        (0..cases).filter(|&case| (self.is_solved)(&self.state, case)).count() as f64 / cases as f64
    }
}

/// Each time is the median over the rounds of the mean over the cases.
pub fn race<A, B>(
    cases: usize,
    mut ours: Side<'_, A>,
    peer: &'static str,
    mut theirs: Option<Side<'_, B>>,
) -> Row {
    let (start, mut our_times, mut their_times) = (Instant::now(), Vec::new(), Vec::new());
    while our_times.len() < LEAST_ROUNDS || start.elapsed() < TIME_FOR_A_ROW {
        our_times.push(ours.round(cases));
        their_times.extend(theirs.as_mut().map(|side| side.round(cases)));
    }
    Row {
        ns: median(our_times),
        solved: ours.solved(cases),
        peer,
        peer_ns: theirs.is_some().then(|| median(their_times)),
        peer_solved: theirs.map(|side| side.solved(cases)),
        probes: None,
    }
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
