//! Gathers faults into runs of frames, and keeps the worst.

use std::collections::HashMap;

use super::{Fault, Suspect, strand::Owner};

const MOST: usize = 1000;
/// Jolts that are no more than this many frames apart are one.
const ONE_JOLT: usize = 6;

#[derive(Default)]
pub(super) struct List {
    open: HashMap<(Fault, Owner), (Suspect, Owner)>,
    closed: Vec<(Suspect, Owner)>,
    omitted: usize,
}

fn is_jolt(fault: Fault) -> bool {
    matches!(fault, Fault::Flip | Fault::Pop | Fault::Jitter)
}

impl List {
    /// `words` is called only for the worst frame so far.
    pub fn add(
        &mut self,
        fault: Fault,
        owner: Owner,
        (frame, joint): (usize, usize),
        size: f64,
        words: impl FnOnce() -> String,
    ) {
        // The goals of one solve share joints, and so their jolts, and fail together on a bad input.
        let is_shared = matches!(fault, Fault::Pop | Fault::Jitter | Fault::Invalid);
        let key = (fault, if is_shared { owner.group() } else { owner });
        let gap = if is_jolt(fault) || fault == Fault::Stop { ONE_JOLT } else { 1 };
        let mut frames = frame..=frame;
        match self.open.remove(&key) {
            Some(run) if frame > run.0.frames.end() + gap => self.close(run),
            Some(mut run) => {
                frames = frame.min(*run.0.frames.start())..=frame.max(*run.0.frames.end());
                if size <= run.0.size {
                    run.0.frames = frames;
                    self.open.insert(key, run);
                    return;
                }
            }
            None => {}
        }
        let goal = if let Owner::Goal(solve, goal) = owner { Some([solve, goal]) } else { None };
        self.open.insert(
            key,
            (Suspect { fault, frames, worst: frame, joint, goal, size, words: words() }, owner),
        );
    }

    /// Has a run that was just added to reach over these frames too.
    pub fn widen(&mut self, fault: Fault, owner: Owner, [first, last]: [usize; 2]) {
        if let Some((run, _)) = self.open.get_mut(&(fault, owner)) {
            run.frames = first.min(*run.frames.start())..=last.max(*run.frames.end());
        }
    }

    fn close(&mut self, run: (Suspect, Owner)) {
        self.closed.push(run);
        if self.closed.len() == 4 * MOST {
            self.prune(2 * MOST);
        }
    }

    /// A flip is a jump too, and often ends on a stop, but it is listed once.
    fn prune(&mut self, most: usize) {
        let flips =
            self.closed.iter().chain(self.open.values()).filter(|it| it.0.fault == Fault::Flip);
        let flips: Vec<_> =
            flips.map(|(flip, owner)| (flip.frames.clone(), owner.group())).collect();
        self.closed.retain(|(it, owner)| {
            let is_within = |(frames, group): &(std::ops::RangeInclusive<usize>, Owner)| {
                *group == owner.group()
                    && it.frames.start() + 2 >= *frames.start()
                    && *it.frames.end() <= frames.end() + 2
            };
            !(it.fault == Fault::Pop && flips.iter().any(is_within))
        });
        let order = |it: &Suspect| (it.worst, it.joint, it.fault as u8, it.goal);
        self.closed
            .sort_by(|(a, _), (b, _)| b.size.total_cmp(&a.size).then(order(a).cmp(&order(b))));
        self.omitted += self.closed.len().saturating_sub(most);
        self.closed.truncate(most);
    }

    /// The worst first, and how many more there were.
    pub fn finish(mut self) -> (Vec<Suspect>, usize) {
        self.closed.extend(self.open.drain().map(|(_, run)| run));
        self.prune(MOST);
        (self.closed.into_iter().map(|(suspect, _)| suspect).collect(), self.omitted)
    }
}
