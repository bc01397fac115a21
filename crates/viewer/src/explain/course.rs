//! Plays a whole walk, for its trails, its plots, its worst moments and the ground that it covers.

use std::sync::Arc;

use ik::nalgebra::Point3;
use ik_anim::Mesh;
use ik_scene::{AnyScene, Tread};

use super::job::Cancel;
use crate::{
    stage::{Ray, Stage},
    view::land,
};

/// Nearly half an hour at 60 frames a second. It keeps a biped's course to about 50 MB.
const MOST_FRAMES: usize = 100_000;

/// A fault of a foot: its name, what it means, and its size.
pub type Measure = (&'static str, &'static str, fn(&Tread) -> f64);

pub const MEASURES: [Measure; 3] = [
    ("Sink", "How deep the sole is in the ground", |tread| tread.sink),
    ("Hover", "How much higher a planted sole is than the clip has it", |tread| tread.hover),
    ("Slip", "How far a planted foot has slid since it landed", |tread| tread.slip),
];

pub struct Course {
    /// For each foot, each frame.
    pub feet: Vec<Vec<Footfall>>,
    /// With their frames, in order.
    pub rays: Vec<(usize, Ray)>,
    /// As [`land::ground`] gives it.
    pub ground: ([Arc<[Mesh]>; 2], Point3<f64>),
    /// Without IK and with it, for each of the [`MEASURES`].
    pub worst: [[Worst; 3]; 2],
}

/// Each pair is without IK, and with it.
pub struct Footfall {
    /// The toe, or else the ankle.
    pub at: [Point3<f64>; 2],
    pub treads: [Tread; 2],
}

#[derive(Clone, Copy, Default)]
pub struct Worst {
    pub size: f64,
    pub frame: usize,
}

/// `None` for a scene without feet.
pub fn course(scene: &AnyScene, cancel: &Cancel) -> Option<Course> {
    let mut stage = Stage::new(scene, 0.0);
    let outline = stage.outline.clone();
    let walk = outline.walk.as_ref()?;
    let mut feet: Vec<Vec<Footfall>> = walk.legs.iter().map(|_| Vec::new()).collect();
    let (mut rays, mut worst) = (Vec::new(), [[Worst::default(); 3]; 2]);
    for frame in 0..outline.frames.min(MOST_FRAMES) {
        cancel.check()?;
        stage.show(frame);
        let moment = &stage.moment;
        rays.extend(moment.rays.iter().map(|&ray| (frame, ray)));
        for ((falls, leg), foot) in feet.iter_mut().zip(&walk.legs).zip(&moment.feet) {
            let joint = leg.toe().unwrap_or(leg.end());
            let input = outline.skeleton.model_transform(&moment.input, joint).position();
            falls.push(Footfall { at: [input, moment.at(joint)], treads: foot.treads });
            for (worst, tread) in worst.iter_mut().zip(&foot.treads) {
                for (worst, (.., size)) in worst.iter_mut().zip(MEASURES) {
                    if size(tread) > worst.size {
                        *worst = Worst { size: size(tread), frame };
                    }
                }
            }
        }
    }
    let places: Vec<_> = feet.iter().flatten().map(|fall| fall.at[0]).collect();
    Some(Course { ground: land::ground(walk, &places), feet, rays, worst })
}
