//! What a caller knows of one character.

use ik::{Body, BodyHints, Pose, Real, Skeleton};

use crate::{Clip, Morph};

const SAMPLED_POSES: usize = 160;

/// One side of a [`Retargeter`](super::Retargeter). Only the skeleton and the body are needed, and all else makes the
/// result better.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Actor<'a, T: Real = f32> {
    pub(super) skeleton: &'a Skeleton<T>,
    pub(super) body: &'a Body<T>,
    clips: &'a [Clip<T>],
    pub(super) morphs: &'a [Morph],
    pub(super) skin: Option<&'a BodyHints>,
    pub(super) bind_pose: Option<&'a Pose<T>>,
    pub(super) roles: &'a [(usize, String)],
    pub(super) top_speeds: &'a [(usize, f64)],
}

impl<'a, T: Real> Actor<'a, T> {
    /// A skeleton, and the body that was detected in it.
    pub fn new(skeleton: &'a Skeleton<T>, body: &'a Body<T>) -> Self {
        let (skin, bind_pose) = (None, None);
        Self {
            skeleton,
            body,
            clips: &[],
            morphs: &[],
            skin,
            bind_pose,
            roles: &[],
            top_speeds: &[],
        }
    }

    /// Clips that show which way its knees and elbows bend. Give them for motion capture, where they also show
    /// how its feet lie on the floor.
    pub fn clips(self, clips: &'a [Clip<T>]) -> Self {
        Self { clips, ..self }
    }

    /// Its morphs, whose weights carry over by name.
    pub fn morphs(self, morphs: &'a [Morph]) -> Self {
        Self { morphs, ..self }
    }

    /// Hints whose [skin](BodyHints::skin) shows how stout it is, so that its arms stay out of its body.
    pub fn skin(self, hints: &'a BodyHints) -> Self {
        Self { skin: Some(hints), ..self }
    }

    /// The local pose that its mesh was bound in. It takes the place of a rest pose that is some frame of a clip.
    pub fn bind_pose(self, pose: impl Into<Option<&'a Pose<T>>>) -> Self {
        Self { bind_pose: pose.into(), ..self }
    }

    /// Joints with the names that a humanoid map gives them, such as a VRM's `leftIndexProximal`. These say which
    /// joints are fingers, whatever they are called.
    pub fn roles(self, roles: &'a [(usize, String)]) -> Self {
        Self { roles, ..self }
    }

    /// Hinges with the most radians a second that they can turn, as a robot's description has them.
    pub fn top_speeds(self, top_speeds: &'a [(usize, f64)]) -> Self {
        Self { top_speeds, ..self }
    }

    pub(super) fn sampled_poses(&self) -> impl Iterator<Item = Pose<f64>> {
        let each = (SAMPLED_POSES / self.clips.len().max(1)).max(1);
        let shares = (0..each).map(move |part| (part as f64 + 0.5) / each as f64);
        let pose = |clip: &Clip<T>, share: f64| {
            let mut pose = self.skeleton.rest_pose();
            clip.sample(clip.duration() * T::of(share), &mut pose);
            pose.cast()
        };
        let clips = self.clips.iter().take(SAMPLED_POSES);
        clips.flat_map(move |clip| shares.clone().map(move |share| pose(clip, share)))
    }

    /// Whether the two have one hierarchy and one rest pose, whatever their joints are called.
    pub(super) fn has_rig_of<U: Real>(&self, other: &Actor<U>) -> bool {
        let (own, others) = (self.skeleton.joints(), other.skeleton.joints());
        own.len() == others.len()
            && own.iter().zip(others).all(|(own, other)| {
                let (a, b) = (own.rest().cast::<f64>(), other.rest().cast::<f64>());
                own.parent() == other.parent()
                    && (a.translation - b.translation).norm() <= 1e-5 * a.translation.norm()
                    && (a.scale - b.scale).norm() <= 1e-5 * a.scale.norm()
                    && a.rotation.angle_to(&b.rotation) < 1e-3
            })
    }
}
