//! A row for a scene's gaze, its aim and each hand, showing the worst frame.

use std::io::{self, Write};

use ik::Real;
use ik_scene::{Frame, PartState};

use crate::table::{self, number};

#[derive(Default)]
pub struct Parts(Vec<Tally>);

struct Tally {
    /// The frames in which it was on its target, and those in which it had one.
    counts: [usize; 2],
    time: f64,
    worst: PartState,
}

impl Parts {
    pub fn add<T: Real>(&mut self, frame: &Frame<T>) {
        for state in frame.parts() {
            let (time, reached) = (frame.time(), usize::from(state.miss.is_none()));
            let Some(tally) = self.0.iter_mut().find(|it| it.worst.part == state.part) else {
                self.0.push(Tally { counts: [reached, 1], time, worst: state });
                continue;
            };
            tally.counts = [tally.counts[0] + reached, tally.counts[1] + 1];
            let badness = |it: &PartState| (it.miss.is_some(), it.errors);
            if badness(&state) > badness(&tally.worst) {
                (tally.time, tally.worst) = (time, state);
            }
        }
    }

    pub fn write(self, out: &mut impl Write) -> io::Result<()> {
        let row = |Tally { counts: [reached, all], time, worst }: Tally| {
            let why = worst.miss.map(|words| format!("at {} s, {words}", number(time)));
            [worst.part.name().into(), format!("{reached} of {all}"), why.unwrap_or_default()]
        };
        table::write(
            out,
            ["part", "on target", "worst"],
            self.0.into_iter().map(row).collect::<Vec<_>>(),
        )
    }
}
