//! Mixes local poses. Nothing here allocates, and poses of different lengths are mixed as far as both go.
//!
//! These functions have no memory, so they take the shorter arc between two rotations, and that changes sides at half a turn.

use ik::{
    Real, Transform,
    nalgebra::{Quaternion, UnitQuaternion, Vector3},
};
use ik_smooth::{nlerp, slerp};

use crate::Mask;

/// Makes `pose` the weighted mean of any number of others. The weights need not add up to 1. Those that are
/// not above 0 are skipped, and with none left, `pose` stays as it is.
///
/// Rotations are averaged as quaternions, which for two poses is [`nlerp`]. That takes the shorter arc, so the result
/// jumps as two poses pass half a turn apart. An [`Animator`](crate::graph::Animator) remembers the arc, and does not.
///
/// ```
/// use ik::Transform;
///
/// let [low, high] = [0.0, 4.0_f32].map(|y| [Transform::from_translation([0.0, y, 0.0])]);
/// let mut pose = [Transform::identity()];
/// ik_anim::blend(&mut pose, [(&low[..], 3.0), (&high[..], 1.0)]);
/// assert_eq!(pose[0].translation.y, 1.0);
/// ```
pub fn blend<'a, T: Real>(
    pose: &mut [Transform<T>],
    others: impl IntoIterator<Item = (&'a [Transform<T>], T)>,
) {
    let (mut total, mut count) = (T::zero(), pose.len());
    for (other, weight) in others.into_iter().filter(|it| it.1 > T::zero() && it.1.is_finite()) {
        if total == T::zero() {
            clear(&mut pose[..count.min(other.len())]);
        } else if other.len() < count {
            average(&mut pose[other.len()..count], total);
        }
        count = count.min(other.len());
        accumulate(&mut pose[..count], other, weight);
        total += weight;
    }
    if total > T::zero() {
        average(&mut pose[..count], total);
    }
}

/// Begins a sum of poses, whose rotations are not of unit length until it is [averaged](average).
pub(crate) fn clear<T: Real>(sum: &mut [Transform<T>]) {
    let none = UnitQuaternion::new_unchecked(Quaternion::from([T::zero(); 4]));
    sum.fill(Transform::new(Vector3::zeros(), none, Vector3::zeros()));
}

#[inline]
pub(crate) fn accumulate<T: Real>(sum: &mut [Transform<T>], pose: &[Transform<T>], weight: T) {
    for (sum, local) in sum.iter_mut().zip(pose) {
        // `q` and `-q` are one rotation, and would cancel.
        let signed = weight.copysign(sum.rotation.dot(&local.rotation));
        sum.rotation.as_mut_unchecked().coords += local.rotation.coords * signed;
        sum.translation += local.translation * weight;
        sum.scale += local.scale * weight;
    }
}

pub(crate) fn average<T: Real>(sum: &mut [Transform<T>], total: T) {
    let share = T::one() / total;
    for local in sum {
        local.rotation = UnitQuaternion::new_normalize(*local.rotation * share);
        local.translation *= share;
        local.scale *= share;
    }
}

/// Each joint that a mask leaves some of `weight` for.
pub(crate) fn shares<T: Real>(
    count: usize,
    weight: T,
    mask: &Mask,
) -> impl Iterator<Item = (usize, T)> {
    let weight = if weight.is_finite() { weight } else { T::zero() };
    let shares = (0..count).map(move |joint| (joint, weight * T::of(mask.weight(joint).into())));
    shares.filter(|&(_, share)| share != T::zero())
}

/// Moves `pose` toward `layer`, each joint by `weight`, from 0 to 1, times its own in the mask.
pub fn overlay<T: Real>(pose: &mut [Transform<T>], layer: &[Transform<T>], weight: T, mask: &Mask) {
    let weight = weight.clamp(T::zero(), T::one());
    for (joint, share) in shares(pose.len().min(layer.len()), weight, mask) {
        let (local, to) = (&mut pose[joint], &layer[joint]);
        local.translation = local.translation.lerp(&to.translation, share);
        local.rotation = nlerp(local.rotation, to.rotation, share);
        local.scale = local.scale.lerp(&to.scale, share);
    }
}

/// Adds to `pose` how `layer` differs from `reference`, as a flinch or an aim is added to any walk.
///
/// Each joint turns about its own axes as it does from `reference` to `layer`. A `weight` above 1
/// exaggerates that, and one below 0 reverses it.
pub fn add_difference<T: Real>(
    pose: &mut [Transform<T>],
    [reference, layer]: [&[Transform<T>]; 2],
    weight: T,
    mask: &Mask,
) {
    for (joint, share) in shares(pose.len().min(layer.len()).min(reference.len()), weight, mask) {
        pose[joint] = with_difference(pose[joint], [&reference[joint], &layer[joint]], share);
    }
}

#[inline]
pub(crate) fn with_difference<T: Real>(
    mut local: Transform<T>,
    [from, to]: [&Transform<T>; 2],
    share: T,
) -> Transform<T> {
    let growth = |from: T, to: T| {
        if from == T::zero() { T::one() } else { T::one() + (to / from - T::one()) * share }
    };
    local.translation += (to.translation - from.translation) * share;
    local.rotation *=
        slerp(UnitQuaternion::identity(), from.rotation.inverse() * to.rotation, share);
    local.scale.component_mul_assign(&from.scale.zip_map(&to.scale, growth));
    local
}
