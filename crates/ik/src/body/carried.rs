//! Keeps a loose foot or hand on its limb.

use crate::{LocalPose, Real, Skeleton, Transform};

/// Where a [loose end](super::Body::loose_ends) is on the joint that carries it. Take one before you move the limb in a
/// way that knows nothing of loose ends, and put it back after.
#[derive(Clone, Copy, Debug)]
pub struct CarriedEnd<T: Real = f32> {
    joint: usize,
    carrier: usize,
    /// Its transform as a child of its carrier. There is none under a scale of zero.
    held: Option<Transform<T>>,
}

impl<T: Real> CarriedEnd<T> {
    /// Notes where `joint` is on its `carrier` in a pose.
    ///
    /// # Panics
    /// If the skeleton or the pose lacks either.
    pub fn take(
        skeleton: &Skeleton<T>,
        pose: &(impl LocalPose<T> + ?Sized),
        (joint, carrier): (usize, usize),
    ) -> Self {
        let [end, above] = [joint, carrier].map(|it| skeleton.model_transform(pose, it));
        Self { joint, carrier, held: end.relative_to(&above) }
    }

    /// Puts it there again.
    ///
    /// # Panics
    /// Likewise.
    pub fn put_back(&self, skeleton: &Skeleton<T>, pose: &mut (impl LocalPose<T> + ?Sized)) {
        let parent =
            skeleton.joints()[self.joint].parent().map(|it| skeleton.model_transform(pose, it));
        let end = self.held.map(|held| skeleton.model_transform(pose, self.carrier).child(&held));
        let local = end.and_then(|end| end.relative_to(&parent.unwrap_or_default()));
        if let Some(local) = local.filter(Transform::is_finite) {
            pose.set_rotation(self.joint, local.rotation);
            pose.set_translation(self.joint, local.translation);
        }
    }
}
