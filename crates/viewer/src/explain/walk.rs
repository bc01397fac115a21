//! Plays a whole walk, for its trails, its plots, its worst moments and the ground that it covers.

use std::{ops::Range, sync::Arc};

use ik::nalgebra::Point3;
use ik_anim::Mesh;
use ik_scene::{AnyScene, FootErrors};

use super::job::Cancel;
use crate::{
    stage::{Ray, SceneInfo, Stage},
    view::terrain,
};

/// Nearly half an hour at 60 frames a second. It keeps a biped's course to about 50 MB.
const MOST_FRAMES: usize = 100_000;
/// A recording may last for hours, so its course is plotted anew after so many frames.
const PAGE: usize = 1200;

/// A fault of a foot: its name, what it means, and its size.
pub type Measure = (&'static str, &'static str, fn(&FootErrors) -> f64);

pub const MEASURES: [Measure; 3] = [
    ("Sink", "How deep the sole is in the ground", |errors| errors.sink),
    ("Hover", "How much higher a planted sole is than the clip has it", |errors| errors.hover),
    ("Slip", "How far a planted foot has slid since it landed", |errors| errors.slip),
];

/// In the world.
pub struct WalkSummary {
    first: usize,
    /// For each foot, each frame from that one on.
    pub feet: Vec<Vec<Option<Footfall>>>,
    /// With their frames, in order.
    pub rays: Vec<(usize, Ray)>,
    /// As [`terrain::ground`] gives it.
    pub ground: ([Arc<[Mesh]>; 2], Point3<f64>),
    /// Without IK and with it, for each of the [`MEASURES`].
    pub worst: [[Worst; 3]; 2],
}

/// Each pair is without IK, and with it.
pub struct Footfall {
    /// The toe, or else the ankle.
    pub at: [Point3<f64>; 2],
    pub errors: [FootErrors; 2],
}

#[derive(Clone, Copy, Default)]
pub struct Worst {
    pub size: f64,
    pub frame: usize,
}

impl WalkSummary {
    pub fn fall(&self, foot: usize, frame: usize) -> Option<&Footfall> {
        self.feet[foot].get(frame.checked_sub(self.first)?)?.as_ref()
    }
}

/// The frames to plot a course over while this one is on show: a whole scene, or a stretch of a recording.
pub fn span(info: &SceneInfo, frame: usize) -> Range<usize> {
    let start = frame / PAGE * PAGE;
    let span = if info.replay.is_some() {
        start.saturating_sub(PAGE / 2)..start + 3 * PAGE / 2
    } else {
        0..MOST_FRAMES
    };
    span.start..span.end.min(info.frames)
}

/// `None` for a scene without feet.
pub fn summary(scene: &AnyScene, frames: Range<usize>, cancel: &Cancel) -> Option<WalkSummary> {
    let mut stage = Stage::new(scene, 0.0);
    let info = stage.info.clone();
    let walk = info.walk.as_ref()?;
    let mut feet: Vec<Vec<_>> = walk.legs.iter().map(|_| Vec::new()).collect();
    // How far a crowd spreads, so that there is ground under all of it.
    let (along, across) = (*walk.terrain.along(), walk.terrain.up().cross(&walk.terrain.along()));
    let (ways, mut outermost) = ([along, -along, across, -across], [None::<Point3<f64>>; 4]);
    let (mut rays, mut worst) = (Vec::new(), [[Worst::default(); 3]; 2]);
    for frame in frames.clone() {
        while !stage.show(frame) {
            cancel.check()?;
        }
        cancel.check()?;
        let moment = &stage.moment;
        rays.extend(moment.rays.iter().map(|&ray| (frame, ray)));
        for &at in &moment.crowd {
            for (outermost, way) in outermost.iter_mut().zip(ways) {
                *outermost = outermost.filter(|it| (it - at).dot(&way) > 0.0).or(Some(at));
            }
        }
        feet.iter_mut().skip(moment.feet.len()).for_each(|falls| falls.push(None));
        for ((falls, leg), foot) in feet.iter_mut().zip(&walk.legs).zip(&moment.feet) {
            let joint = leg.toe().unwrap_or(leg.end());
            let input = info.skeleton.model_transform(&moment.input, joint).position();
            let at = [input, moment.at(joint)].map(|at| moment.placement.point_to_world(at));
            falls.push(Some(Footfall { at, errors: foot.errors }));
            for (worst, errors) in worst.iter_mut().zip(&foot.errors) {
                for (worst, (.., size)) in worst.iter_mut().zip(MEASURES) {
                    if size(errors) > worst.size {
                        *worst = Worst { size: size(errors), frame };
                    }
                }
            }
        }
    }
    let trodden = feet.iter().flatten().flatten().map(|fall| fall.at[0]);
    let places: Vec<_> = trodden.chain(outermost.into_iter().flatten()).collect();
    let ground = match info.replay {
        Some(_) => terrain::tiles(
            &rays,
            stage.moment.placement.direction_to_world(*walk.terrain.up() * walk.leg_length),
        ),
        None => terrain::ground(walk, &places),
    };
    Some(WalkSummary { first: frames.start, ground, feet, rays, worst })
}
