//! A gait, as a recording has it: the clip's legs, from which any release can find it again.

use alloc::{vec, vec::Vec};

use super::Gait;
use crate::{
    Error, Pose, Real,
    feet::{Planter, legs::Legs},
    record::{
        Label,
        format::{self, Definition, Part},
    },
};

/// Keeps a clip's samples as a gait is found from them.
pub(super) struct Source {
    joints: Vec<usize>,
    gait: format::Gait,
}

/// The nearest of `count` samples that are spread evenly over `seconds`.
fn nearest(time: f64, seconds: f64, count: usize) -> usize {
    ((time / seconds * (count - 1) as f64 + 0.5) as usize).min(count - 1)
}

impl Source {
    pub fn new<T: Real>(legs: &Legs<T>, seconds: f64) -> Self {
        let gait =
            format::Gait { planter: legs.label.id(), seconds, samples: Vec::new(), contacts: None };
        Self { joints: legs.joints_read().collect(), gait }
    }

    pub fn add<T: Real>(&mut self, rest: &Pose<T>, pose: &Pose<T>) {
        let mut parts = Vec::new();
        for &joint in self.joints.iter().filter(|&&joint| joint < pose.len()) {
            Part::between(&rest[joint], &pose[joint], |part| parts.push((joint, part)));
        }
        self.gait.samples.push(parts);
    }

    /// The game's own contacts for the next leg, at these times.
    pub fn add_contacts(&mut self, times: &[f64], down: &[bool]) {
        let mut each = vec![false; self.gait.samples.len()];
        for (&time, &is_down) in times.iter().zip(down) {
            each[nearest(time, self.gait.seconds, self.gait.samples.len())] = is_down;
        }
        self.gait.contacts.get_or_insert_default().push(each);
    }

    pub fn label<T: Real>(self, legs: &Legs<T>) -> Label {
        legs.label.derive(|_| Definition::Gait(self.gait))
    }
}

impl format::Gait {
    #[doc(hidden)]
    pub fn find<T: Real>(&self, planter: &Planter<T>) -> Result<Gait, Error> {
        let (rest, count) = (&planter.legs.rest, self.samples.len());
        let is_whole = |legs: &Vec<Vec<bool>>| {
            legs.len() == planter.legs.each.len() && legs.iter().all(|it| it.len() == count)
        };
        if count < 2
            || self.seconds > count as f64
            || self.samples.iter().flatten().any(|&(joint, _)| joint >= rest.len())
            || !self.contacts.as_ref().is_none_or(is_whole)
        {
            return Err(Error::BadInput { problem: "a gait's samples do not fit its legs" });
        }
        let at = |time: T| nearest(time.widen(), self.seconds, count);
        let sample = |time: T, pose: &mut Pose<T>| {
            pose.clone_from(rest);
            self.samples[at(time)].iter().for_each(|&(joint, part)| part.apply(&mut pose[joint]));
        };
        match &self.contacts {
            None => Gait::new(planter, T::of(self.seconds), sample),
            Some(legs) => Gait::with_contacts(planter, T::of(self.seconds), sample, |leg, time| {
                T::of(legs[leg][at(time)].into())
            }),
        }
    }
}
