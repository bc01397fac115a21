//! Finds when the source's feet and hands are down, from the whole of its clip.

use std::ops::Range;

use ik::{
    feet::{Gait, Planter},
    nalgebra::{Isometry3, Point3},
};

use super::{median, runs};
use crate::{
    Error,
    retarget::{Rotation, Vector, posed::Posed, transfer::Transfer},
};

/// What is slower than this many legs a second for so long is down, whatever the gait says.
const STILL: f64 = 0.25;
const LEAST_SECONDS: [f64; 2] = [0.12, 0.04];
/// Below this height the second of those times is enough.
const LOW_FOOT: f64 = 0.03;
/// A foot is stepping or gliding, whatever the gait says, if it is so many times faster than it usually is when it is
/// down. That speed is kept within this range.
const UNUSUAL: f64 = 2.5;
const GLIDING: [f64; 2] = [0.6, 1.5];
/// A clip walks in place if its planted feet slide back for this share of their time.
const IN_PLACE: f64 = 0.75;
/// A wrist that is lower than this may be on the floor.
const LOW_WRIST: f64 = 0.22;
/// Speed is measured over this many seconds to either side.
const WINDOW: f64 = 0.025;

/// The end of one limb in one frame.
#[derive(Clone, Copy, Debug)]
pub(in crate::retarget) struct Print {
    /// The ankle and the toe, or the wrist twice.
    pub points: [Vector; 2],
    /// How far it is above the floor.
    pub height: f64,
}

impl Print {
    pub fn of(posed: &Posed, limb: usize) -> Self {
        let end = posed.placed(posed.limbs[limb].end);
        let (at, sole) = (end.translation.vector, posed.soles.get(limb));
        let toe = posed.limbs[limb].toe.map(|it| posed.at(it));
        let toe = toe
            .or(sole.filter(|it| !it.is_guessed).map(|it| at + end.rotation * it.toe))
            .unwrap_or(at);
        Self { points: [at, toe], height: sole.map_or(at.y, |it| it.clearance(at, end.rotation)) }
    }

    pub fn moved(self, by: Vector) -> Self {
        Self { points: self.points.map(|it| it + by), ..self }
    }

    pub fn carried(self, by: Isometry3<f64>) -> Self {
        Self { points: self.points.map(|it| (by * Point3::from(it)).coords), ..self }
    }

    /// How far each point goes over the floor to another print.
    pub fn steps(&self, to: &Self) -> [Vector; 2] {
        [0, 1].map(|it| to.points[it] - self.points[it]).map(|it| Vector::new(it.x, 0.0, it.z))
    }

    /// The shorter of those, since a foot rocks on its ankle and then rises on its toe.
    pub fn step(&self, to: &Self) -> Vector {
        let [ankle, toe] = self.steps(to);
        if toe.norm() < ankle.norm() { toe } else { ankle }
    }
}

/// The farthest that a foot gets from where it began.
pub(super) fn slide(prints: &[Print]) -> f64 {
    let places = prints.windows(2).scan(Vector::zeros(), |sum, it| {
        *sum += it[0].step(&it[1]);
        Some(sum.norm())
    });
    places.fold(0.0, f64::max)
}

/// The speed of the steadier point at each frame, in legs a second.
pub(super) fn speeds(prints: &[Print], fps: f64) -> Vec<f64> {
    let window = (WINDOW * fps).ceil() as usize;
    let speed = |frame: usize| {
        let [from, to] = [frame.saturating_sub(window), (frame + window).min(prints.len() - 1)];
        let [ankle, toe] =
            [0, 1].map(|it| (prints[to].points[it] - prints[from].points[it]).norm());
        ankle.min(toe) * fps / (to - from).max(1) as f64
    };
    (0..prints.len()).map(speed).collect()
}

/// For each leg and frame, whether the library's [`Gait`] has its foot down. It also gives how far the floor slides back in
/// a frame, under a clip that walks in place.
pub(super) fn gait(
    transfer: &mut Transfer,
    prints: &[Vec<Print>],
    fps: f64,
    mut sample: impl FnMut(f64, &mut Transfer),
) -> Result<(Vec<Vec<bool>>, Vector), Error> {
    let (own, frames) = (transfer.source.own.clone(), prints[0].len());
    // The planter takes its up from the body, which leans as the pose that it was found in does.
    let lean = Rotation::rotation_between(&(own.space.axes * Vector::y()), &own.body.up())
        .unwrap_or_default();
    let planter = Planter::new(&own.skeleton, &own.body)?;
    let gait = Gait::new(&planter, (frames - 1) as f64 / fps, |seconds, pose| {
        sample(seconds, transfer);
        pose.copy_from_slice(&transfer.source.pose);
        for (_, local) in pose.iter_mut().enumerate().filter(|it| own.parent(it.0).is_none()) {
            (local.translation, local.rotation) = (lean * local.translation, lean * local.rotation);
        }
    })?;
    let down = |leg| (0..frames).map(|frame| gait.is_down(leg, frame as f64 / fps)).collect();
    let down: Vec<Vec<_>> = (0..own.legs().len()).map(down).collect();

    let velocity = (lean * own.space.axes).inverse() * gait.velocity() / own.space.size;
    // A lunge or a dance on the spot has some mean velocity too, but its planted feet do not keep to that.
    let steps = prints
        .iter()
        .zip(&down)
        .flat_map(|(prints, down)| prints.windows(2).zip(down))
        .filter(|it| *it.1);
    let keeps_to_it =
        |it: &[Print]| it[0].step(&it[1].moved(velocity / fps)).norm() < it[0].step(&it[1]).norm();
    let keeping = steps.clone().filter(|it| keeps_to_it(it.0)).count();
    let is_in_place = !gait.has_root_motion() && keeping as f64 > IN_PLACE * steps.count() as f64;
    Ok((down, if is_in_place { velocity / fps } else { Vector::zeros() }))
}

/// The runs of frames in which a limb is down. `gait` is empty for a hand.
pub(super) fn stances(prints: &[Print], gait: &[bool], fps: f64) -> Vec<Range<usize>> {
    let speeds = speeds(prints, fps);
    let is_still = |(print, speed): (&Print, &f64)| {
        *speed < STILL && (!gait.is_empty() || print.height < LOW_WRIST)
    };
    let still: Vec<_> = prints.iter().zip(&speeds).map(is_still).collect();
    let usual = median(speeds.iter().zip(gait).filter(|it| *it.1).map(|it| *it.0));
    let is_down = |frame: usize| {
        gait.get(frame) == Some(&true)
            && speeds[frame] < (UNUSUAL * usual).clamp(GLIDING[0], GLIDING[1])
    };
    let mut down: Vec<_> = (0..prints.len()).map(is_down).collect();
    for run in runs(&still, true) {
        let is_low = level(&prints[run.clone()]) < LOW_FOOT;
        if run.len() as f64 > LEAST_SECONDS[usize::from(is_low)] * fps {
            down[run].fill(true);
        }
    }
    runs(&down, true).filter(|run| run.len() > 1).collect()
}

/// The usual height of these prints.
pub(super) fn level(prints: &[Print]) -> f64 {
    median(prints.iter().map(|it| it.height))
}
