//! A gait, as a recording has it: the clip's legs, from which any release can find it again.

use alloc::{vec, vec::Vec};

use super::format::{self, Part};
use crate::{
    Error, Pose, Real,
    feet::{Gait, Planter, gait::samples::Samples},
};

/// The nearest of `count` samples that are spread evenly over `seconds`.
fn nearest(time: f64, seconds: f64, count: usize) -> usize {
    ((time / seconds * (count - 1) as f64 + 0.5) as usize).min(count - 1)
}

/// `planter` is the id of the planter that the gait was found for.
pub(super) fn definition<T: Real>(source: &Samples<T>, planter: u64) -> format::Gait {
    let sample = |locals: &[crate::Transform<T>]| {
        let mut parts = Vec::new();
        for ((joint, rest), local) in source.joints.iter().zip(locals) {
            Part::between(rest, local, |part| parts.push((*joint, part)));
        }
        parts
    };
    let samples: Vec<_> = source.locals.chunks(source.joints.len()).map(sample).collect();
    let contacts = |leg: &Vec<(f64, bool)>| {
        let mut each = vec![false; samples.len()];
        for &(time, is_down) in leg {
            each[nearest(time, source.seconds, samples.len())] = is_down;
        }
        each
    };
    let contacts =
        (!source.contacts.is_empty()).then(|| source.contacts.iter().map(contacts).collect());
    format::Gait { planter, seconds: source.seconds, samples, contacts }
}

impl format::Gait {
    /// Finds the gait again.
    ///
    /// # Errors
    /// If the samples do not fit the planter's legs.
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
