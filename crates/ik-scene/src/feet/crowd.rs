//! The crowd that walks with a scene's character: copies of it, each in its own place and step.

use ik::{
    Pose, Real,
    feet::{Crowd, PlanterState, Trouble},
    nalgebra::Vector3,
};

use super::{Capsule, Clock, Walk, terrain::Instant};
use crate::{Scene, place_roots};

/// Where one of a crowd sets out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CrowdStart {
    pub place: Vector3<f64>,
    /// How many seconds its clip is ahead of the scene's.
    pub lead: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct CrowdWalkers<T: Real> {
    crowd: Crowd<T>,
    capsules: Vec<Capsule>,
    states: Vec<PlanterState>,
    troubles: Vec<Option<Trouble>>,
    /// Their input poses, with their roots in the world.
    pub inputs: Vec<Pose<T>>,
    pub planted: Vec<Pose<T>>,
}

impl<T: Real> CrowdWalkers<T> {
    /// `None` if the scene has no crowd.
    pub fn new(scene: &Scene<T>) -> Option<Self> {
        let walk = scene.walk()?;
        let marks = walk.travel.as_ref().map(|it| &it.crowd).filter(|it| !it.is_empty())?;
        let (crowd, poses) = (Crowd::new(&walk.planter), vec![scene.pose.clone(); marks.len()]);
        Some(Self {
            capsules: marks.iter().map(|mark| Capsule::at(mark.place)).collect(),
            states: vec![crowd.new_state(); marks.len()],
            troubles: vec![None; marks.len()],
            inputs: poses.clone(),
            planted: poses,
            crowd,
        })
    }

    pub fn advance(&mut self, scene: &Scene<T>, walk: &Walk<T>, Clock { seconds, dt, .. }: Clock) {
        let (Some(travel), skeleton) = (&walk.travel, scene.skeleton()) else { return };
        let Self { crowd, capsules, states, troubles, inputs, planted } = self;
        let mut motions = Vec::with_capacity(capsules.len());
        for (index, (capsule, input)) in capsules.iter_mut().zip(&mut *inputs).enumerate() {
            let clock = scene.sample([seconds, dt], travel.crowd[index].lead, input);
            capsule.take_root_motion(walk, skeleton, clock, input);
            let pace = states[index].suggested_speed();
            let lead = travel.lead(clock, None);
            motions.push(capsule.advance((walk, travel), skeleton, (clock, lead), input, pace));
        }
        planted.clone_from(inputs);
        _ = crowd.update(states, planted, &motions, Instant(&walk.terrain, seconds), troubles);
        for poses in [inputs, planted] {
            for (pose, capsule) in poses.iter_mut().zip(&*capsules) {
                place_roots(skeleton, pose, capsule.placement());
            }
        }
    }
}
