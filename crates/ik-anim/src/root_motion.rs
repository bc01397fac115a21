//! A clip's travel, taken out of its poses so that the character can carry it.

use ik::{
    Real, Skeleton, Transform,
    nalgebra::{Point3, UnitVector3, Vector3},
};

use crate::Clip;

/// The level travel of one joint through a clip, in model space. Height and rotation stay in the pose.
///
/// ```
/// use ik::{Joint, Skeleton, Transform, nalgebra::Vector3};
/// use ik_anim::{Channel, Clip, RootMotion};
///
/// let skeleton = Skeleton::new([Joint::new("pelvis", None, Transform::identity())])?;
/// let keys = [(0.0, Vector3::new(0.0, 1.0, 0.0)), (2.0_f32, Vector3::new(0.0, 1.0, 3.0))];
/// let clip = Clip::new("walk", [(0, Channel::Translation(ik_smooth::Track::linear(keys)?))]);
/// let root_motion = RootMotion::new(&skeleton, &clip, 0, Vector3::y_axis());
///
/// let (mut pose, (laps, time)) = (skeleton.rest_pose(), clip.wrap(5.0));
/// clip.sample(time, &mut pose);
/// let travel = root_motion.lap() * laps as f32 + root_motion.extract(&skeleton, &mut pose);
/// assert_eq!((travel.z, pose[0].translation), (7.5, Vector3::y()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct RootMotion<T: Real = f32> {
    joint: usize,
    up: UnitVector3<T>,
    start: Point3<T>,
    lap: Vector3<T>,
}

impl<T: Real> RootMotion<T> {
    /// Follows `joint`, which is usually the pelvis or a root above it.
    ///
    /// # Panics
    /// If the skeleton lacks the joint.
    pub fn new(skeleton: &Skeleton<T>, clip: &Clip<T>, joint: usize, up: UnitVector3<T>) -> Self {
        let [start, end] = [T::zero(), clip.duration()].map(|seconds| {
            let mut pose = skeleton.rest_pose();
            clip.sample(seconds, &mut pose);
            skeleton.model_transform(&pose, joint).position()
        });
        Self { joint, up, start, lap: level(end - start, up) }
    }

    /// The travel from the clip's start to its end.
    pub fn lap(&self) -> Vector3<T> {
        self.lap
    }

    /// Moves a newly sampled pose back to where the clip starts, and gives the travel that it had.
    ///
    /// # Panics
    /// If the pose is shorter than the skeleton.
    pub fn extract(&self, skeleton: &Skeleton<T>, pose: &mut [Transform<T>]) -> Vector3<T> {
        let travel =
            level(skeleton.model_transform(pose, self.joint).position() - self.start, self.up);
        let roots =
            skeleton.joints().iter().zip(pose).filter(|(joint, _)| joint.parent().is_none());
        roots.for_each(|(_, local)| local.translation -= travel);
        travel
    }
}

fn level<T: Real>(way: Vector3<T>, up: UnitVector3<T>) -> Vector3<T> {
    way - *up * way.dot(&up)
}
