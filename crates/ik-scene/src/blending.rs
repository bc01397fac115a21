//! A scene's layers, and the parameters that drive them.

use std::ops::RangeInclusive;

use ik::{Real, Transform};
use ik_anim::graph::{Animator, Graph};
use ik_smooth::Track;

use crate::Drive;

/// A scene's `[[layer]]` tables, which give the input pose in place of one clip.
#[derive(Clone, Debug)]
pub struct Blending<T: Real = f32> {
    pub(crate) graph: Graph<T>,
    /// For each of the graph's parameters, its value over the scene's time, and its slider's range.
    pub(crate) parameters: Vec<(Track<f64>, RangeInclusive<f64>)>,
    pub(crate) drive: Option<Drive>,
}

impl<T: Real> Blending<T> {
    /// Its parameters are in the order of the file.
    pub fn graph(&self) -> &Graph<T> {
        &self.graph
    }

    /// For each parameter, the values that a slider should offer.
    pub fn ranges(&self) -> impl Iterator<Item = RangeInclusive<f64>> {
        self.parameters.iter().map(|(_, range)| range.clone())
    }

    /// What steers the character, if anything does. It sets one parameter, whatever that one's keys say.
    pub fn drive(&self) -> Option<&Drive> {
        self.drive.as_ref()
    }

    /// Sets an animator's parameters as they are at a time, and moves it on by `dt` seconds into `pose`.
    pub fn sample<U: Real>(
        &self,
        animator: &mut Animator<U>,
        [seconds, dt]: [f64; 2],
        pose: &mut [Transform<U>],
    ) {
        for (index, (track, _)) in self.parameters.iter().enumerate() {
            animator.set(index, track.sample(seconds));
        }
        if let Some(drive) = &self.drive {
            animator.set(drive.parameter, drive.speed(seconds));
        }
        animator.update(dt, pose);
    }
}
