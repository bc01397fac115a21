//! Closes a climber's fingers on their holds.

use alloc::vec::Vec;

use super::{about, grip::On, moves::LimbState};
use crate::{
    Limit, LocalPose, ModelTransform, Real, Skeleton,
    math::Lane,
    whole_body::{Rotation, Vector},
};

/// The radians by which a finger's joints bend in a closed grip, from the knuckle out. It is a half crimp, which
/// takes little depth, and not a fist.
const HOOK: [f64; 3] = [-0.3, 1.25, 0.55];
/// A hand closes less than that if a finger would go more than so many limbs toward the rock, beyond its knuckle.
const DEEPEST: f64 = 0.07;
/// The seconds in which a hand opens or closes.
const SECONDS: f64 = 0.2;

#[derive(Clone, Copy, Debug)]
pub(super) struct FingerJoint {
    joint: usize,
    /// Its local rotations when it is open and when it is closed.
    rotations: [Rotation; 2],
}

/// Finds the joints of a hand's fingers. `along` and `palm` are the ways that the hand points and that its palm faces in the
/// `model` pose. `limb` is the length of the body's longest limb, in model units.
/// A thumb, which is much nearer to the wrist than a knuckle is, is left to the animation.
pub(super) fn find(
    skeleton: &Skeleton<f64>,
    (pose, model): (&crate::Pose<f64>, &[ModelTransform<f64>]),
    [wrist, knuckle]: [usize; 2],
    ([along, palm], limb): ([Vector; 2], f64),
) -> Vec<FingerJoint> {
    let ahead =
        |joint: usize| Vector::from(model[joint].position() - model[wrist].position()).dot(along);
    let is_finger = |&joint: &usize| {
        joint != wrist
            && skeleton.is_at_or_below(joint, wrist)
            && ahead(joint) > 0.75 * ahead(knuckle)
    };
    let bend = |joint: usize, share: f64| {
        let above = skeleton.lineage(joint).skip(1).take_while(is_finger).count();
        let is_free = matches!(skeleton.joints()[joint].limit(), Limit::Free | Limit::Unlimited);
        // The axis is taken from two directions, so that a mirrored hand bends the same way.
        let [along, palm] = [along, palm].map(|it| model[joint].inverse_direction(it));
        let axis = Vector::from(along?.cross(&palm?)).unit();
        let (open, scale) = (Rotation::from(pose[joint].rotation), pose[joint].scale.into());
        let closed = open * about(axis, share * HOOK.get(above)?).mirrored(scale);
        is_free.then_some(FingerJoint { joint, rotations: [open, closed] })
    };
    let joints = || (0..model.len()).filter(|it| knuckle != wrist && is_finger(it));
    let hand = |share: f64| -> Vec<_> { joints().filter_map(|it| bend(it, share)).collect() };
    let fits = |fingers: &Vec<FingerJoint>| {
        let (mut pose, mut closed) = (pose.clone(), Vec::new());
        write(fingers, &mut pose, [1.0; 2]);
        skeleton.model_pose(&pose, &mut closed);
        let depth = |model: &[ModelTransform<f64>], joint: usize| {
            Vector::from(model[joint].position() - model[knuckle].position()).dot(palm.unit())
        };
        joints().all(|it| depth(&closed, it) < depth(model, it).at_least(0.0) + DEEPEST * limb)
    };
    [1.0, 0.8, 0.6, 0.4, 0.2].into_iter().map(hand).find(fits).unwrap_or_else(|| hand(0.0))
}

/// Moves on how far a hand is closed. It opens as its move begins, and closes as it arrives.
pub(super) fn close(closure: &mut f64, limb: &LimbState, dt: f64) {
    let is_open = limb.flight.is_some_and(|it| it.step.duration() - it.elapsed > 0.3 * SECONDS);
    let wanted = match limb.goal().on {
        _ if is_open => 0.0,
        On::Hold(..) => 1.0,
        On::Rock | On::Nothing => 0.45,
        On::Floor => 0.0,
    };
    *closure += (wanted - *closure).within(-dt / SECONDS, dt / SECONDS);
}

/// Blends a `weight` of the fingers into a pose.
pub(super) fn write<T: Real>(
    fingers: &[FingerJoint],
    pose: &mut (impl LocalPose<T> + ?Sized),
    [closure, weight]: [f64; 2],
) {
    let count = pose.joint_count();
    for &FingerJoint { joint, rotations: [open, closed] } in
        fingers.iter().filter(|it| it.joint < count)
    {
        let animated = Rotation::from(pose.local(joint).cast::<f64>().rotation);
        let rotation = animated.nlerp(open.nlerp(closed, closure.smooth_step()), weight);
        pose.set_rotation(joint, rotation.cast::<T>().into());
    }
}
