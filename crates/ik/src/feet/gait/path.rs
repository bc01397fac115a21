//! One foot's path through a clip, with its stances, and the offset that takes the clip's own sliding out of them.

use alloc::vec::Vec;

use super::{Cursor, contacts::runs, track::Tracks};
use crate::{
    feet::{
        animated::FootPose,
        geometry::{Vector, capped, level},
        lock_offsets,
        steps::{Contact, NEVER},
    },
    math::Lane,
};

/// A lock takes hold over so many seconds before a stance, and lets go over as many after it.
const LOCK_FADE: f32 = 0.05;
/// A foot that slides farther than this in one stance is meant to, and is not locked. It may go half as far again if it
/// comes back, as it does in a walk whose speed is uneven.
const MOST_SKATE: f32 = 0.6;
/// The cleanup moves a foot no farther than this, so that a roll or a slide stays as it was animated.
const MOST_CLEANUP: f32 = 0.2;
/// A toe that is this near to where it lies flat is down.
const NEARLY_FLAT: f32 = 0.015;

#[derive(Clone, Debug)]
pub(in crate::feet) struct FootPath {
    samples: Vec<FootSample>,
    /// The first begins at the first sample, and the last ends at the last.
    pub(super) stances: Vec<Stance>,
    /// The knee's mean axis, in its parent's axes.
    pub hinge: Vector,
    /// How far the sole is below the ankle and the toe.
    pub thickness: [f32; 2],
    /// How far the clip lets the toe wander up and down while it is planted, which is how unsure its thickness is.
    pub toe_spread: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::feet) struct FootSample {
    /// The pose in clip space, with `cleanup` added to the foot.
    pub pose: FootPose,
    pub cleanup: Vector,
    /// Whether a lock should hold the heel, because the toe has yet to come down.
    pub is_on_heel: bool,
    pub is_skating: bool,
    /// The index of the last stance to have begun.
    stance: u32,
}

/// The first and the last sample at which a foot is down.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stance {
    pub land: usize,
    pub lift: usize,
}

impl FootPath {
    pub(super) fn new(tracks: &Tracks, leg: usize, mut down: Vec<bool>) -> Self {
        let last = down.len() - 1;
        (down[0], down[last]) = (true, true);
        let runs = runs(&down, true).into_iter();
        let stances: Vec<_> =
            runs.map(|run| Stance { land: run.start, lift: run.end - 1 }).collect();
        let mut samples: Vec<_> = tracks.legs[leg]
            .iter()
            .map(|&pose| FootSample { pose, ..FootSample::default() })
            .collect();
        for (index, stance) in stances.iter().enumerate() {
            let end = stances.get(index + 1).map_or(last + 1, |next| next.land);
            samples[stance.land..end].iter_mut().for_each(|it| it.stance = index as u32);
            stance.classify(&mut samples);
        }
        clean_up(&mut samples, &stances, LOCK_FADE * tracks.rate);
        let thickness = tracks.lowest[leg].map(|lowest| lowest.within(0.0, 0.6));
        let toe_spread = toe_spread(&samples, &stances);
        Self { samples, stances, hinge: tracks.hinges[leg], thickness, toe_spread }
    }

    #[inline]
    pub fn at(&self, Cursor { sample, share }: Cursor) -> FootSample {
        let (from, to) = (&self.samples[sample], &self.samples[sample + 1]);
        FootSample {
            pose: from.pose.lerp(to.pose, share),
            cleanup: from.cleanup.lerp(to.cleanup, share),
            ..*from
        }
    }

    #[inline]
    pub fn is_down(&self, cursor: Cursor) -> bool {
        cursor.sample < self.stances[self.samples[cursor.sample].stance as usize].lift
    }

    /// When the foot lifts and lands, if the clip goes on at `pace` samples a second. That may be negative.
    #[inline]
    pub fn contact(&self, cursor: Cursor, pace: f32) -> Contact {
        let (index, is_down) = (self.samples[cursor.sample].stance as usize, self.is_down(cursor));
        let until = |sample: usize| {
            let is_end = sample == 0 || sample + 1 == self.samples.len();
            if is_end { NEVER } else { (cursor.until(sample) / pace).abs().at_most(NEVER) }
        };
        let (present, next) = match pace < 0.0 {
            false => {
                (self.stances[index].lift, self.stances.get(index + 1).map(|it| [it.land, it.lift]))
            }
            true => {
                let next = index.checked_sub(usize::from(is_down)).map(|it| self.stances[it]);
                (self.stances[index].land, next.map(|it| [it.lift, it.land]))
            }
        };
        let [land, next_lift] = next.map_or([NEVER; 2], |next| next.map(until));
        Contact { is_down, lift: if is_down { until(present) } else { 0.0 }, land, next_lift }
    }
}

impl Stance {
    /// Marks the samples at which the foot is on its heel, and all of them if it skates.
    fn classify(&self, samples: &mut [FootSample]) {
        // The toe is judged against the ankle, so that a floor that drifts does not count.
        let height = |at: &usize| 2.0 * samples[*at].pose.ankle().y + samples[*at].pose.foot.y;
        let flat = (self.land..=self.lift).min_by(|a, b| height(a).total_cmp(&height(b)));
        let flat = flat.unwrap_or(self.land);
        let is_toe_down = |&at: &usize| {
            let [ankle, toe] = moves(samples, at).map(Vector::length);
            samples[at].pose.foot.y < samples[flat].pose.foot.y + NEARLY_FLAT && toe < ankle + 1e-4
        };
        let toe_down = (self.land..flat).find(is_toe_down).unwrap_or(flat);
        samples[self.land..toe_down].iter_mut().for_each(|it| it.is_on_heel = true);

        let (mut slid, mut farthest) = (Vector::zero(), 0.0);
        for at in self.land..self.lift {
            slid += slide(samples, at);
            farthest = slid.length().max(farthest);
        }
        let is_skating = slid.length() > MOST_SKATE || farthest > 1.5 * MOST_SKATE;
        samples[self.land..=self.lift].iter_mut().for_each(|it| it.is_skating = is_skating);
    }
}

/// The range of a planted toe's heights. That is taken from their quartiles, since a stance's ends are still moving.
fn toe_spread(samples: &[FootSample], stances: &[Stance]) -> f32 {
    let planted = stances.iter().flat_map(|it| &samples[it.land..=it.lift]);
    let mut heights: Vec<_> = planted.filter(|it| !it.is_on_heel).map(|it| it.pose.toe.y).collect();
    heights.sort_by(f32::total_cmp);
    let quartile = |index: usize| heights.get(heights.len() * index / 4).copied().unwrap_or(0.0);
    2.0 * (quartile(3) - quartile(0))
}

/// How far the ankle and the toe go over the floor from one sample to the next.
fn moves(samples: &[FootSample], at: usize) -> [Vector; 2] {
    let [from, to] = [at, at + 1].map(|at| samples[at].pose.joints());
    [0, 1].map(|joint| level(to[joint] - from[joint]))
}

/// How far the joint that a lock holds goes from one sample to the next.
fn slide(samples: &[FootSample], at: usize) -> Vector {
    moves(samples, at)[usize::from(!samples[at].is_on_heel)]
}

/// Works out each sample's cleanup, and adds it to the pose. A lock fades over so many samples.
fn clean_up(samples: &mut [FootSample], stances: &[Stance], fade: f32) {
    let stances: Vec<_> = stances.iter().map(|it| it.land..it.lift + 1).collect();
    let own = |at: usize| if samples[at].is_skating { Vector::zero() } else { slide(samples, at) };
    let offsets = lock_offsets(samples.len(), &stances, fade, |at| own(at).into());
    for (sample, offset) in samples.iter_mut().zip(offsets) {
        sample.cleanup = capped(offset.into(), MOST_CLEANUP);
        sample.pose.toe += sample.cleanup;
    }
}
