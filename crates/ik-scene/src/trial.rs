//! One solve of one frame, to run again and again.

use std::sync::Arc;

use ik::{Observer, Pose, Real, Report, nalgebra::Point3, record::Character};

use crate::{Player, Scene, Solve};

/// A solve taken out of its [`Frame`](crate::Frame): to watch, to time, or to try with a goal moved.
#[derive(Clone, Debug)]
pub struct Trial<T: Real = f32> {
    scene: Arc<Scene<T>>,
    solve: Solve<T>,
    start: Pose<T>,
    pose: Pose<T>,
    spare: Pose<T>,
}

impl<T: Real> Trial<T> {
    pub(crate) fn new(player: &Player<T>, index: usize) -> Self {
        let (scene, mut solve) = (player.scene.clone(), player.solves[index].clone());
        // A scene of one frame is tracked only while it is being dragged.
        solve.trackers.take_if(|_| scene.frame_count() == 1 && scene.track().is_none());
        let (start, spare) = (player.start_of(index), player.start.clone());
        Self { scene, solve, pose: start.clone(), start, spare }
    }

    /// Goes back to the pose that the solve began with.
    pub fn rewind(&mut self) {
        self.pose.clone_from(&self.start);
    }

    /// Puts a goal elsewhere in model space. From then on it is solved afresh, with no memory of the frame before.
    ///
    /// # Panics
    /// If the solve has no such goal.
    pub fn move_goal(&mut self, goal: usize, position: Point3<T>) {
        self.solve.trackers = None;
        self.solve.placed[goal].set_point(position);
    }

    /// Solves from the present [`pose`](Self::pose), and gives a report for each goal.
    pub fn run(&mut self, observer: &mut impl Observer<T>) -> &[Report<T>] {
        let mut unrecorded = Character::default();
        let pose = &mut unrecorded.record(&mut self.pose, 0.0);
        self.solve.run(self.scene.skeleton(), pose, &mut self.spare, observer);
        &self.solve.reports
    }

    /// The local pose that the last run left, or else the one that the solve began with.
    pub fn pose(&self) -> &Pose<T> {
        &self.pose
    }
}
