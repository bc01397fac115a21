//! The moves that the latest search has weighed, for a climber that explains itself.

use alloc::vec::Vec;

use crate::{
    climb::{grip::Grip, site::Site},
    debug::{Candidate, Verdict},
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Journal(pub Option<Vec<Candidate>>);

impl Journal {
    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(Vec::clear);
    }

    /// Replaces what is known of a move. A failed trial is kept, since it is why a later search passes the move by.
    #[inline]
    pub(super) fn note(&mut self, site: &Site, limb: usize, grip: &Grip, verdict: Verdict) {
        let Some(all) = self.0.as_mut().filter(|_| grip.is_held()) else { return };
        let position = site.point_out(grip.position).into();
        let candidate = Candidate { limb, position, hold: grip.hold(), verdict };
        match all.iter_mut().find(|it| (it.limb, it.position) == (limb, position)) {
            Some(Candidate { verdict: Verdict::Failed(_), .. }) if verdict != Verdict::Chosen => {}
            Some(known) => *known = candidate,
            None => all.push(candidate),
        }
    }
}
