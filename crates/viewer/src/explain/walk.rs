//! Plays a whole walk, for its trails, its plots, its worst moments and the ground that it covers.

use std::{ops::Range, sync::Arc};

use ik::nalgebra::Point3;
use ik_anim::Mesh;
use ik_scene::{AnyScene, FootErrors};

use super::job::{Cancel, Job};
use crate::{
    session::Session,
    stage::{Ray, SceneInfo, SolvedFrame, Stage, WalkInfo},
    view::{draped_grid, terrain},
};

/// Nearly half an hour at 60 frames a second. It keeps a biped's course to about 50 MB.
const MOST_FRAMES: usize = 100_000;
/// A recording may last for hours, so its course is plotted anew after so many frames.
const PAGE: usize = 1200;
/// In legs: how far the ground reaches around a character that is being driven, and how far it goes before that is made anew.
const SURROUNDINGS: f64 = 9.0;
const STRAYING: f64 = 2.0;

/// A fault of a foot: its name, what it means, and its size.
pub type Measure = (&'static str, &'static str, fn(&FootErrors) -> f64);

pub const MEASURES: [Measure; 3] = [
    ("Sink", "How deep the sole is in the ground", |errors| errors.sink),
    ("Hover", "How much higher a planted sole is than the clip has it", |errors| errors.hover),
    ("Slip", "How far a planted foot has slid since it landed", |errors| errors.slip),
];

/// The summary to show, which is of the whole scene, or of a drive so far.
#[derive(Default)]
pub struct Summaries {
    whole: Job<(u64, Range<usize>), WalkSummary>,
    /// It stays after the drive, until the scene's own is ready.
    driven: Option<WalkSummary>,
}

/// In the world.
pub struct WalkSummary {
    frames: Range<usize>,
    /// For each foot, each frame from that one on.
    pub feet: Vec<Vec<Option<Footfall>>>,
    /// With their frames, in order.
    pub rays: Vec<(usize, Ray)>,
    /// As [`terrain::ground`] gives it.
    pub ground: ([Arc<[Mesh]>; 2], Point3<f64>),
    /// The lines on that ground. Only a drive has them.
    pub grid: Vec<[Point3<f64>; 2]>,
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

impl Summaries {
    pub fn update(&mut self, session: &Session) {
        let (document, info) = (&session.document, &session.stage.info);
        let Some((driving, walk)) = session.driving.as_ref().zip(info.walk.as_ref()) else {
            let frames = span(info, session.frame());
            self.whole.want((document.revision(), frames.clone()), || {
                let scene = info.walk.as_ref().map(|_| document.scene().clone())?;
                Some(move |cancel: &_| summary(&scene, frames, cancel))
            });
            self.driven.take_if(|_| !self.whole.is_running());
            return;
        };
        for moment in &driving.played {
            self.whole = Job::default();
            self.driven
                .take_if(|it| it.frames.end != moment.index || it.frames.len() == MOST_FRAMES);
            let driven = self.driven.get_or_insert_with(|| WalkSummary::new(walk, moment.index));
            driven.add(info, walk, moment);
            driven.lay_ground_around(walk, moment.at(walk.legs[0].root()));
        }
    }

    pub fn latest(&self) -> Option<&WalkSummary> {
        self.driven.as_ref().or(self.whole.latest())
    }

    pub fn is_running(&self) -> bool {
        self.whole.is_running()
    }
}

impl WalkSummary {
    fn new(walk: &WalkInfo, first: usize) -> Self {
        let feet = walk.legs.iter().map(|_| Vec::new()).collect();
        Self {
            frames: first..first,
            feet,
            rays: Vec::new(),
            ground: Default::default(),
            grid: Vec::new(),
            worst: Default::default(),
        }
    }

    /// Takes in the next frame.
    fn add(&mut self, info: &SceneInfo, walk: &WalkInfo, moment: &SolvedFrame) {
        let frame = moment.index;
        self.frames.end += 1;
        self.rays.extend(moment.rays.iter().map(|&ray| (frame, ray)));
        self.feet.iter_mut().skip(moment.feet.len()).for_each(|falls| falls.push(None));
        for ((falls, leg), foot) in self.feet.iter_mut().zip(&walk.legs).zip(&moment.feet) {
            let joint = leg.toe().unwrap_or(leg.end());
            let input = info.skeleton.model_transform(&moment.input, joint).position();
            let at = [input, moment.at(joint)].map(|at| moment.placement.point_to_world(at));
            falls.push(Some(Footfall { at, errors: foot.errors }));
            for (worst, errors) in self.worst.iter_mut().zip(&foot.errors) {
                for (worst, (.., size)) in worst.iter_mut().zip(MEASURES) {
                    if size(errors) > worst.size {
                        *worst = Worst { size: size(errors), frame };
                    }
                }
            }
        }
    }

    fn lay_ground_around(&mut self, walk: &WalkInfo, at: Point3<f64>) {
        if self.frames.len() == 1 || (at - self.ground.1).norm() > STRAYING * walk.leg_length {
            let reach = SURROUNDINGS * walk.leg_length;
            let along = *walk.terrain.along() * reach;
            let corner = along + walk.terrain.up().cross(&along);
            self.ground = terrain::ground(walk, &[at, at + corner, at - corner]);
            self.grid = draped_grid::lines(walk, at, reach);
        }
    }

    pub fn fall(&self, foot: usize, frame: usize) -> Option<&Footfall> {
        self.feet[foot].get(frame.checked_sub(self.frames.start)?)?.as_ref()
    }
}

/// The frames to plot a course over while this one is on show: a whole scene, or a stretch of a recording.
fn span(info: &SceneInfo, frame: usize) -> Range<usize> {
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
    let mut summary = WalkSummary::new(walk, frames.start);
    // How far a crowd spreads, so that there is ground under all of it.
    let (along, across) = (*walk.terrain.along(), walk.terrain.up().cross(&walk.terrain.along()));
    let (ways, mut outermost) = ([along, -along, across, -across], [None::<Point3<f64>>; 4]);
    for frame in frames {
        while !stage.show(frame) {
            cancel.check()?;
        }
        cancel.check()?;
        summary.add(&info, walk, &stage.moment);
        for &at in &stage.moment.crowd {
            for (outermost, way) in outermost.iter_mut().zip(ways) {
                *outermost = outermost.filter(|it| (it - at).dot(&way) > 0.0).or(Some(at));
            }
        }
    }
    let trodden = summary.feet.iter().flatten().flatten().map(|fall| fall.at[0]);
    let places: Vec<_> = trodden.chain(outermost.into_iter().flatten()).collect();
    summary.ground = match info.replay {
        Some(_) => terrain::tiles(
            &summary.rays,
            stage.moment.placement.direction_to_world(*walk.terrain.up() * walk.leg_length),
        ),
        None => terrain::ground(walk, &places),
    };
    Some(summary)
}
