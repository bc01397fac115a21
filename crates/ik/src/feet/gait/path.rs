//! A foot's path, split into what the ground decides and what the clip does.
//!
//! Each stance has an anchor. The ankle is at a point that moves from one anchor to the next as the
//! swing goes on, plus a small local offset. A planter puts footprints in place of the anchors, which
//! bends, stretches and tilts the stride, and keeps the offset.

use alloc::{vec, vec::Vec};

use super::{
    Cursor,
    contacts::runs,
    track::{Sample, Tracks},
};
use crate::{
    feet::{FORWARD, Vector, level},
    math::Lane,
};

/// Seconds over which a lock takes hold before a stance, and lets go after it.
const LOCK_FADE: f32 = 0.05;
/// A foot that slides farther than this in one stance is meant to, and is not locked.
const MOST_SKATE: f32 = 0.6;

#[derive(Clone, Debug)]
pub(crate) struct FootPath {
    moments: Vec<FootMoment>,
    /// The first begins at the first sample, and the last ends at the last.
    pub stances: Vec<Stance>,
    pub hinge: Vector,
    /// From 0, if the locks leave the clip as it is, to 1.
    pub untidiness: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::feet) struct FootMoment {
    pub hip: Vector,
    /// As the clip has it.
    pub ankle: Vector,
    pub foot: Vector,
    /// The locked ankle, from the point between the anchors.
    pub local: Vector,
    /// How far that point has gone, from 0 to 1.
    pub progress: f32,
    /// What a lock holds: 0 for the ankle, and 1 for the toe.
    pub pivot: f32,
    /// The last one to have begun.
    pub stance: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stance {
    /// Its first and last samples.
    pub land: usize,
    pub lift: usize,
    /// On the floor, under the ankle.
    pub anchor: Vector,
    /// The way that the foot points.
    pub heading: Vector,
    /// How far along that the ankle and the toe come, from the anchor.
    pub extent: [f32; 2],
    /// How far the sole is below the ankle and the toe.
    pub thickness: [f32; 2],
    /// The height of the toe over the ankle as the lock passes to the toe.
    pub locking_pitch: f32,
}

impl FootPath {
    pub(super) fn new(tracks: &Tracks, leg: usize, mut down: Vec<bool>) -> Self {
        let (samples, last) = (&tracks.legs[leg], down.len() - 1);
        (down[0], down[last]) = (true, true);
        let stance = |run: core::ops::Range<usize>| Stance {
            land: run.start,
            lift: run.end - 1,
            ..Stance::default()
        };
        let mut stances: Vec<_> = runs(&down, true).into_iter().map(stance).collect();
        let pivots = pivots(samples, &stances);
        let holds = holds(samples, &stances, &pivots, tracks.rate);

        // All the sliding that the locks have taken out so far. Each stance is centred on its share.
        let mut taken = vec![Vector::zero(); samples.len()];
        for at in 0..last {
            let Hold { firmness, step } = holds[at];

            taken[at + 1] = taken[at] + slide(samples, &pivots, step) * firmness;
        }
        let locked = |at: usize| level(samples[at].ankle - taken[at]);
        let mut centres = Vec::new();
        for stance in &mut stances {
            let span = || stance.land..=stance.lift;
            let centre = span().fold(Vector::zero(), |sum, at| sum + taken[at])
                * (1.0 / span().count() as f32);
            stance.measure(samples, |at| locked(at) + centre);
            let toe_down = (stance.land..stance.lift).find(|&at| pivots[at] == 1.0);
            stance.locking_pitch = samples[toe_down.unwrap_or(stance.lift)].foot.y;
            centres.push(centre);
        }

        let mut moments = Vec::with_capacity(samples.len());
        for (index, stance) in stances.iter().enumerate() {
            let next = (index + 1).min(stances.len() - 1);
            let swing = stance.lift..stances[next].land.max(stance.lift);
            let progress = progress(samples, &locked, &holds, swing.clone());
            for at in stance.land..swing.end.max(stance.lift + 1) {
                let progress = progress[at.saturating_sub(stance.lift)];
                let between = (stance.anchor - centres[index])
                    .lerp(stances[next].anchor - centres[next], progress);
                let Sample { hip, ankle, foot } = samples[at];
                let local = Vector { y: ankle.y, ..locked(at) - between };
                moments.push(FootMoment {
                    hip,
                    ankle,
                    foot,
                    local,
                    progress,
                    pivot: pivots[at],
                    stance: index as u32,
                });
            }
        }
        let shifts = (tracks.span[0]..=tracks.span[1]).filter(|&at| down[at]);
        let largest = shifts
            .map(|at| (taken[at] - centres[moments[at].stance as usize]).length())
            .fold(0.0, f32::max);
        Self {
            moments,
            stances,
            hinge: tracks.hinges[leg],
            untidiness: (largest / 0.01).smooth_step(),
        }
    }

    #[inline(always)]
    pub(in crate::feet) fn at(&self, Cursor { sample, share }: Cursor) -> FootMoment {
        let (from, to) = (&self.moments[sample], &self.moments[sample + 1]);
        let progress = if to.stance == from.stance { to.progress } else { 1.0 };
        FootMoment {
            hip: from.hip.lerp(to.hip, share),
            ankle: from.ankle.lerp(to.ankle, share),
            foot: from.foot.lerp(to.foot, share),
            local: from.local.lerp(to.local, share),
            progress: from.progress + (progress - from.progress) * share,
            pivot: from.pivot + (to.pivot - from.pivot) * share,
            stance: from.stance,
        }
    }

    #[inline]
    pub fn stance_at(&self, cursor: Cursor) -> usize {
        self.moments[cursor.sample].stance as usize
    }

    /// The share of the time of the swing after a stance that has passed, or `None` before it.
    #[inline]
    pub fn phase(&self, stance: usize, cursor: Cursor) -> Option<f32> {
        let lift = self.stances[stance].lift;
        let next = self.stances.get(stance + 1).filter(|_| cursor.sample >= lift)?;
        Some(-cursor.until(lift) / (next.land - lift) as f32)
    }
}

impl Stance {
    /// `ankle` gives the locked ankle on the floor.
    fn measure(&mut self, samples: &[Sample], ankle: impl Fn(usize) -> Vector) {
        let span = self.land..=self.lift;
        let height = |&at: &usize| samples[at].joints().iter().map(|joint| joint.y).sum::<f32>();
        let flat = span.clone().min_by(|a, b| height(a).total_cmp(&height(b))).unwrap_or(self.land);
        let foot = level(samples[flat].foot);
        self.anchor = ankle(flat);
        self.heading = if foot.length() > 0.02 { foot.unit() } else { FORWARD };
        self.thickness = [f32::MAX; 2];
        for at in span {
            let along = [Vector::zero(), samples[at].foot]
                .map(|offset| (ankle(at) + offset - self.anchor).dot(self.heading));
            self.extent = [self.extent[0].min(along[0]), self.extent[1].max(along[1])];
            self.thickness = [0, 1]
                .map(|joint| self.thickness[joint].min(samples[at].joints()[joint].y.max(0.0)));
        }
    }
}

/// How far the pivot goes over the floor from one sample to the next.
fn slide(samples: &[Sample], pivots: &[f32], at: usize) -> Vector {
    let (from, to) = (samples[at], samples[at + 1]);
    level(to.ankle - from.ankle + (to.foot - from.foot) * (0.5 * (pivots[at] + pivots[at + 1])))
}

/// A foot is held by its ankle until its toe has come down, and then by its toe.
fn pivots(samples: &[Sample], stances: &[Stance]) -> Vec<f32> {
    const NEARLY_DOWN: f32 = 0.015;
    let mut pivots = vec![1.0; samples.len()];
    for (before, stance) in stances.iter().zip(&stances[1..]) {
        // Against the ankle, so that a floor that drifts does not count.
        let pitch = |at: usize| samples[at].foot.y;
        let heel = |at: &usize| samples[*at].ankle.y;
        let span = stance.land..=stance.lift;
        let flat = span
            .clone()
            .min_by(|a, b| (heel(a) * 2.0 + pitch(*a)).total_cmp(&(heel(b) * 2.0 + pitch(*b))))
            .unwrap_or(stance.land);
        let is_toe_stiller = |at: usize| {
            let [ankle, toe] = [0, 1].map(|joint| {
                level(samples[at + 1].joints()[joint] - samples[at].joints()[joint]).length()
            });
            toe < ankle + 1e-4
        };
        let is_toe_down = |&at: &usize| pitch(at) < pitch(flat) + NEARLY_DOWN && is_toe_stiller(at);
        let toe_down = (stance.land..flat).find(is_toe_down).unwrap_or(flat);
        if toe_down > stance.land {
            let (swing, start) = ((stance.land - before.lift) as f32, before.lift);
            for (passed, pivot) in pivots[start..toe_down].iter_mut().enumerate() {
                *pivot = 1.0 - (passed as f32 / swing * 3.0 - 1.0).smooth_step();
            }
        }
    }
    pivots
}

/// What a lock does from one sample to the next.
#[derive(Clone, Copy, Default)]
struct Hold {
    /// From 0 to 1.
    firmness: f32,
    /// The sample whose slide it takes out. While a lock fades, that is the stance's nearest, so the
    /// foot is moved no more sharply than the clip moves it.
    step: usize,
}

fn holds(samples: &[Sample], stances: &[Stance], pivots: &[f32], rate: f32) -> Vec<Hold> {
    let (mut holds, fade) = (vec![Hold::default(); samples.len() - 1], LOCK_FADE * rate);
    for stance in stances.iter().filter(|stance| stance.lift > stance.land) {
        let slid = (stance.land..stance.lift).scan(Vector::zero(), |sum, at| {
            *sum += slide(samples, pivots, at);
            Some(sum.length())
        });
        if slid.fold(0.0, f32::max) > MOST_SKATE {
            continue;
        }
        let (start, end) =
            (stance.land.saturating_sub(fade as usize + 1), stance.lift + fade as usize + 1);
        for (at, hold) in holds.iter_mut().enumerate().take(end).skip(start) {
            let outside = stance.land.saturating_sub(at).max((at + 1).saturating_sub(stance.lift));
            let firmness = 1.0 - (outside as f32 / (fade + 1.0)).smooth_step();
            if firmness > hold.firmness {
                *hold = Hold { firmness, step: at.clamp(stance.land, stance.lift - 1) };
            }
        }
    }
    holds
}

/// At each sample of a swing, the share of its way that the foot has come.
fn progress(
    samples: &[Sample],
    locked: &impl Fn(usize) -> Vector,
    holds: &[Hold],
    swing: core::ops::Range<usize>,
) -> Vec<f32> {
    /// Counts as this much travel, evenly eased, so that a step on the spot has a progress too.
    const EASED: f32 = 0.05;
    let (way, steps) = ((locked(swing.end) - locked(swing.start)).unit(), swing.len() as f32);
    let gain = |at: usize| {
        let ankle = (locked(at + 1) - locked(at)).dot(way);
        let toe = ankle + (samples[at + 1].foot - samples[at].foot).dot(way);
        let phase = ((at - swing.start) as f32 + 0.5) / steps;
        ankle.min(toe).max(0.0) * (1.0 - holds[at].firmness)
            + EASED * 6.0 * phase * (1.0 - phase) / steps
    };
    let mut gone = vec![0.0];
    for at in swing.clone() {
        // Blurred, since a longer stride than the clip's would magnify its noise.
        let beside = [at.max(swing.start + 1) - 1, (at + 1).min(swing.end - 1)].map(gain);
        gone.push(gone[gone.len() - 1] + gain(at) + 0.5 * (beside[0] + beside[1]));
    }
    let whole = gone[gone.len() - 1].max(1e-9);
    gone.into_iter().map(|gone| gone / whole).collect()
}
