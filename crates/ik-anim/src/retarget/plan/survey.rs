//! Goes through the source's clip once, to find what bears on the floor and whether it is a loop.

use std::ops::Range;

use ik::nalgebra::{Isometry3, Translation3};

use super::{
    TERRAIN,
    footfalls::{self, Print},
    hold,
};
use crate::{
    Error,
    retarget::{Vector, posed::Posed, transfer::Transfer, travel},
    root_path::Heading,
};

/// A clip whose feet end within this distance of how they began is a loop.
const LOOP_GAP: f64 = 0.02;

/// The source's clip, as far as it bears on the floor. Places are as seen from the floor, if that slides by.
pub(in crate::retarget) struct Survey {
    pub(super) fps: f64,
    /// For each of the target's limbs, the prints and the stances of the source's. An arm that has no pair has none.
    pub(super) prints: Vec<Vec<Print>>,
    pub(super) stances: Vec<Vec<Range<usize>>>,
    /// How far the floor slides back in a frame.
    pub(super) slide: Vector,
    /// If it is a loop, its travel and its turning in one lap.
    pub lap: Option<Isometry3<f64>>,
    /// Where its root joint is in each frame, if it has one.
    pub roots: Vec<Isometry3<f64>>,
    pub hips: Vec<Heading>,
    pub(super) is_on_terrain: bool,
}

impl Survey {
    /// `sample` gives the source its pose at so many seconds. The frames are `fps` to a second.
    pub fn new(
        transfer: &mut Transfer,
        (frames, fps): (usize, f64),
        mut sample: impl FnMut(f64, &mut Transfer),
    ) -> Result<Self, Error> {
        let legs = transfer.target.legs().len();
        let pairs: Vec<_> =
            (0..legs).map(|leg| [leg; 2]).chain(transfer.arms.iter().copied()).collect();
        let (mut prints, mut hips) = (vec![Vec::new(); transfer.target.limbs.len()], Vec::new());
        let mut roots = Vec::new();
        for frame in 0..frames {
            sample(frame as f64 / fps, transfer);
            pairs.iter().for_each(|&[from, to]| prints[to].push(Print::of(&transfer.source, from)));
            hips.push(travel::under_hips(&transfer.source));
            roots.extend(travel::source_root(&transfer.source));
        }
        let (gaits, slide) = footfalls::gait(transfer, &prints, fps, sample)?;
        for (frame, print) in prints.iter_mut().flat_map(|it| it.iter_mut().enumerate()) {
            *print = print.moved(slide * frame as f64);
        }
        let [first, last] = [0, frames - 1].map(|it| hips[it].waypoint().isometry());
        let lap = Translation3::from(slide * (frames - 1) as f64) * last * first.inverse();
        let closes = |it: &Vec<Print>| {
            (it[frames - 1].points[0] - it[0].carried(lap).points[0]).norm() < LOOP_GAP
        };
        let lap = (frames > 1 && prints[..legs].iter().all(closes)).then_some(lap);
        let is_on_terrain =
            prints[..legs].iter().flatten().any(|it| it.points.iter().all(|it| it.y < -TERRAIN));
        let mut survey =
            Self { fps, prints, stances: Vec::new(), slide, lap, roots, hips, is_on_terrain };
        for limb in 0..survey.prints.len() {
            let gait = gaits.get(limb).map_or(Vec::new(), |it| survey.laps(it, |it, _| it));
            survey.prints[limb] = survey.laps(&survey.prints[limb], Print::carried);
            survey.stances.push(footfalls::stances(&survey.prints[limb], &gait, fps));
        }
        Ok(survey)
    }

    /// The height that nothing should be below, in the frame that the source has been given.
    pub fn ground(&self, source: &Posed) -> f64 {
        if self.is_on_terrain { source.lowest_bone().min(0.0) } else { 0.0 }
    }

    /// A loop is planned as the middle lap of three, so that its ends still meet.
    pub(super) fn laps<V: Copy>(
        &self,
        frames: &[V],
        moved: impl Fn(V, Isometry3<f64>) -> V,
    ) -> Vec<V> {
        let (Some(lap), [before @ .., _], [_, after @ ..]) = (self.lap, frames, frames) else {
            return frames.to_vec();
        };
        let (before, after) = (
            before.iter().map(|&it| moved(it, lap.inverse())),
            after.iter().map(|&it| moved(it, lap)),
        );
        before.chain(frames.iter().copied()).chain(after).collect()
    }

    /// The clip's own frames, among those that are planned.
    pub(super) fn middle(&self) -> Range<usize> {
        let lead = self.lap.map_or(0, |_| self.hips.len() - 1);
        lead..lead + self.hips.len()
    }

    /// What a character's feet are doing in one frame, for [`slides`](Self::slides).
    pub fn feet(&self, posed: &Posed, frame: usize) -> impl Iterator<Item = Print> {
        (0..posed.legs().len())
            .map(move |leg| Print::of(posed, leg).moved(self.slide * frame as f64))
    }

    /// The farthest that a foot slides in a stance on the floor: the source's, and that of a character whose
    /// [`feet`](Self::feet) are given frame after frame.
    pub fn slides(&self, feet: &[Print]) -> [f64; 2] {
        let (middle, mut most) = (self.middle(), [0.0_f64; 2]);
        let legs = feet.len() / middle.len();
        for leg in 0..legs {
            let own: Vec<_> = feet.iter().skip(leg).step_by(legs).copied().collect();
            for stance in &self.stances[leg] {
                let [start, end] =
                    [stance.start, stance.end].map(|it| it.clamp(middle.start, middle.end));
                let both =
                    [&self.prints[leg][start..end], &own[start - middle.start..end - middle.start]];
                if start < end && hold::is_planted(both[0], self.is_on_terrain) {
                    most = [0, 1].map(|it| most[it].max(footfalls::slide(both[it])));
                }
            }
        }
        most
    }
}
