//! Times two sides in turns, so that both meet the same machine.

use std::{
    hint::black_box,
    ops::Range,
    time::{Duration, Instant},
};

use serde::Serialize;

const TIME_FOR_A_ROW: Duration = Duration::from_millis(1500);
const LEAST_ROUNDS: usize = 11;
const ROUNDS_BY_CASE: usize = 5;
/// Frames that a crowd takes to settle into its walk, and those that are then timed.
pub const FRAMES: [usize; 2] = [30, 120];

/// Nanoseconds for a case, and the share of cases that were solved.
#[derive(Serialize)]
pub struct Row {
    pub ns: f64,
    /// The 99th percentile. A batch has none, since its cases are not solved one by one.
    pub p99_ns: Option<f64>,
    pub solved: f64,
    pub peer: &'static str,
    pub peer_ns: Option<f64>,
    pub peer_p99_ns: Option<f64>,
    pub peer_solved: Option<f64>,
    /// Of the ground, in a mean frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probes: Option<f64>,
}

impl Row {
    pub fn batched(self, is_batch: bool) -> Self {
        Self { p99_ns: self.p99_ns.filter(|_| !is_batch), ..self }
    }
}

/// One library's way through all the cases.
pub struct Side<'a, S> {
    pub state: S,
    /// Restores the inputs. Not timed.
    pub reset: &'a dyn Fn(&mut S),
    /// Solves some of the cases. They come in order.
    pub solve: &'a dyn Fn(&mut S, Range<usize>),
    /// Checks one case's answer by independent kinematics. Not timed.
    pub is_solved: &'a dyn Fn(&S, usize) -> bool,
}

impl<S> Side<'_, S> {
    fn round(&mut self, cases: usize) -> f64 {
        (self.reset)(&mut self.state);
        self.time(0..cases) / cases as f64
    }

    fn time(&mut self, span: Range<usize>) -> f64 {
        let start = Instant::now();
        (self.solve)(black_box(&mut self.state), span);
        start.elapsed().as_secs_f64() * 1e9
    }

    /// Each case counts at its median, so that an interrupt does not make a slow case. Reading the
    /// clock is part of each time.
    fn slowest_percent(&mut self, cases: usize) -> f64 {
        let mut times = vec![Vec::with_capacity(ROUNDS_BY_CASE); cases];
        for _ in 0..ROUNDS_BY_CASE {
            (self.reset)(&mut self.state);
            (0..cases).for_each(|case| times[case].push(self.time(case..case + 1)));
        }
        quantile(times.into_iter().map(|times| quantile(times, 0.5)).collect(), 0.99)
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
        ns: quantile(our_times, 0.5),
        solved: ours.solved(cases),
        p99_ns: Some(ours.slowest_percent(cases)),
        peer,
        peer_ns: theirs.is_some().then(|| quantile(their_times, 0.5)),
        peer_solved: theirs.as_ref().map(|side| side.solved(cases)),
        peer_p99_ns: theirs.map(|mut side| side.slowest_percent(cases)),
        probes: None,
    }
}

/// For sides whose `reset` moves all their cases on by a frame. A time is that of a frame, for each
/// case, and its mean and percentile are over the frames. The answers are checked in the last.
pub fn race_frames<A, B>(
    [settling, timed]: [usize; 2],
    (our_cases, mut ours): (usize, Side<'_, A>),
    peer: &'static str,
    (their_cases, mut theirs): (usize, Side<'_, B>),
) -> Row {
    let mut frame = |_| (ours.round(our_cases), theirs.round(their_cases));
    (0..settling).for_each(|index| _ = frame(index));
    let (our_times, their_times): (Vec<_>, Vec<_>) = (0..timed).map(frame).unzip();

    let mean = |times: &[f64]| times.iter().sum::<f64>() / times.len() as f64;
    Row {
        ns: mean(&our_times),
        p99_ns: Some(quantile(our_times, 0.99)),
        solved: ours.solved(our_cases),
        peer,
        peer_ns: Some(mean(&their_times)),
        peer_p99_ns: Some(quantile(their_times, 0.99)),
        peer_solved: Some(theirs.solved(their_cases)),
        probes: None,
    }
}

fn quantile(mut times: Vec<f64>, share: f64) -> f64 {
    times.sort_by(f64::total_cmp);
    times[(times.len() as f64 * share) as usize]
}
