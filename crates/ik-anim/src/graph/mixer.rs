//! Mixes rotations from frame to frame, with no jumps.
//!
//! Two rotations can be mixed along either of two arcs. The shorter changes sides as they pass half a turn apart, so a
//! mix that always takes it jumps there. No rule without memory avoids that, so this has some:
//!
//! 1. Each input remembers the arc that led to it, and stays on that past half a turn. Most fades are over by then.
//! 2. The longer arc cannot be kept up to a whole turn, where the two rotations are one. So it changes to the shorter
//!    on the way there.
//! 3. What that changes in the result becomes an offset, which dies away.

use ik::{
    Real, Transform,
    nalgebra::{Quaternion, UnitQuaternion, Vector3},
};
use ik_smooth::{Easing, Smooth};

use crate::{Mask, blend};

/// These are cosines of half the angle along an arc. Within 90°, the sum of two quaternions is as good as a slerp.
const NEAR: f64 = std::f64::consts::FRAC_1_SQRT_2;
/// From 150° on it would hurry through the middle of the arc, and has given way to a slerp.
const FAR: f64 = 0.26;
/// At 240° the arc changes. Poses that sway about half a turn apart never get there.
const LONGEST: f64 = -0.5;

/// How long an offset takes to die away. At worst it is half a turn.
const OFFSET_SECONDS: f64 = 0.4;

/// The memory of one mix of poses.
#[derive(Clone, Debug)]
pub(super) struct Mixer<T: Real> {
    inputs: Vec<Input<T>>,
    joints: Vec<Joint<T>>,
}

#[derive(Clone, Debug)]
struct Input<T: Real> {
    /// What it was in the last frame, or `None` if it is free.
    key: Option<Key>,
    is_used: bool,
    /// For each joint, the rotation that led to it from what it was mixed into, with the sign of the arc that was
    /// taken. Any rotation with a positive scalar stands for a short arc.
    arcs: Vec<Quaternion<T>>,
}

/// Tells one input from the others, from frame to frame.
pub(super) type Key = (u64, usize);

#[derive(Clone, Copy, Debug, Default)]
struct Joint<T: Real> {
    /// If an arc has changed in this frame, what the rotation would be without that.
    unchanged: Option<Quaternion<T>>,
    /// The offset as it began, as an axis times an angle, and the seconds that it has left.
    offset: Vector3<T>,
    seconds_left: f64,
}

impl<T: Real> Mixer<T> {
    /// Any more `inputs` at once than this always take the shorter arc.
    pub fn new(joints: usize, inputs: usize) -> Self {
        let input = Input { key: None, is_used: false, arcs: vec![Quaternion::identity(); joints] };
        Self { inputs: vec![input; inputs], joints: vec![Joint::default(); joints] }
    }

    pub fn reset(&mut self) {
        self.inputs.iter_mut().for_each(|input| input.key = None);
        self.joints.fill(Joint::default());
    }

    /// The memory of the input with this key, which is new if the last frame lacked it.
    fn input(&mut self, key: Key) -> Option<usize> {
        let find = |key| self.inputs.iter().position(|it| it.key == key && !it.is_used);
        let index = find(Some(key)).or_else(|| find(None))?;
        let input = &mut self.inputs[index];
        if input.key.replace(key).is_none() {
            input.arcs.fill(Quaternion::identity());
        }
        input.is_used = true;
        Some(index)
    }

    /// Adds a pose to a sum of them, as [`blend::accumulate`] does.
    pub fn accumulate(
        &mut self,
        sum: &mut [Transform<T>],
        pose: &[Transform<T>],
        weight: T,
        key: Key,
    ) {
        let Some(input) = self.input(key) else { return blend::accumulate(sum, pose, weight) };
        let memories = self.inputs[input].arcs.iter_mut().zip(&mut self.joints);
        for ((sum, local), (arc, joint)) in sum.iter_mut().zip(pose).zip(memories) {
            *sum.rotation.as_mut_unchecked() =
                joint.add(*sum.rotation, *local.rotation, weight, arc);
            sum.translation += local.translation * weight;
            sum.scale += local.scale * weight;
        }
    }

    /// As [`overlay`](crate::overlay).
    pub fn overlay(
        &mut self,
        pose: &mut [Transform<T>],
        layer: &[Transform<T>],
        weight: T,
        mask: &Mask,
    ) {
        let Some(input) = self.input(Key::default()) else { return };
        for (index, share) in blend::shares(pose.len(), weight, mask) {
            let (local, to, arc) =
                (&mut pose[index], &layer[index], &mut self.inputs[input].arcs[index]);
            let kept = *local.rotation * (T::one() - share);
            local.rotation = unit(self.joints[index].add(kept, *to.rotation, share, arc));
            local.translation = local.translation.lerp(&to.translation, share);
            local.scale = local.scale.lerp(&to.scale, share);
        }
    }

    /// As [`add_difference`](crate::add_difference).
    pub fn add_difference(
        &mut self,
        pose: &mut [Transform<T>],
        [reference, layer]: [&[Transform<T>]; 2],
        weight: T,
        mask: &Mask,
    ) {
        let Some(input) = self.input(Key::default()) else { return };
        for (index, share) in blend::shares(pose.len(), weight, mask) {
            let (before, from, to) = (pose[index].rotation, &reference[index], &layer[index]);
            pose[index] = blend::with_difference(pose[index], [from, to], share);
            let arc = &mut self.inputs[input].arcs[index];
            *arc = continued(*(from.rotation.inverse() * to.rotation), *arc);
            if arc.w < T::zero() {
                let angle = arc.imag().norm().atan2(arc.w) * T::of(2.0) * share;
                let axis = arc.imag().try_normalize(T::zero()).unwrap_or_default();
                let long_way = before * UnitQuaternion::new(axis * angle);
                if arc.w < T::of(LONGEST) {
                    (*arc, self.joints[index].unchanged) = (-*arc, Some(*long_way));
                } else {
                    pose[index].rotation = long_way;
                }
            }
        }
    }

    /// Ends a frame that came `dt` seconds after the last. `pose` is the mix, with rotations of unit length.
    pub fn finish(&mut self, pose: &mut [Transform<T>], dt: f64) {
        for input in &mut self.inputs {
            input.key = input.key.filter(|_| std::mem::take(&mut input.is_used));
        }
        for (local, joint) in pose.iter_mut().zip(&mut self.joints) {
            if joint.seconds_left <= 0.0 && joint.unchanged.is_none() {
                continue;
            }
            joint.seconds_left -= dt;
            let left = Easing::SmoothStep.apply((joint.seconds_left / OFFSET_SECONDS).max(0.0));
            let shown =
                joint.unchanged.map_or(local.rotation, unit).moved_by(joint.offset * T::of(left));
            if joint.unchanged.take().is_some() {
                (joint.offset, joint.seconds_left) =
                    (local.rotation.delta_to(shown), OFFSET_SECONDS);
            }
            local.rotation = shown;
        }
    }
}

impl<T: Real> Joint<T> {
    /// Adds `weight` of a rotation to a `sum` of them, along the `arc` that it took in the last frame.
    #[inline]
    fn add(
        &mut self,
        sum: Quaternion<T>,
        rotation: Quaternion<T>,
        weight: T,
        arc: &mut Quaternion<T>,
    ) -> Quaternion<T> {
        let dot = sum.dot(&rotation);
        let is_near = dot * dot >= sum.norm_squared() * T::of(NEAR * NEAR);
        if is_near && arc.w >= T::of(FAR) && self.unchanged.is_none() {
            *arc = Quaternion::identity();
            return sum + rotation * weight.copysign(dot);
        }
        let from = *unit(sum);
        // With nothing in the sum yet, there is no arc.
        *arc = match sum.norm_squared() > T::zero() {
            true => continued(from.conjugate() * rotation, *arc),
            false => Quaternion::identity(),
        };
        let mut signed = rotation * T::one().copysign(from.dot(&rotation) * arc.w);
        if arc.w < T::of(LONGEST) {
            self.unchanged.get_or_insert(sum);
        }
        self.unchanged = self.unchanged.map(|unchanged| along_arc(unchanged, signed, weight));
        if arc.w < T::of(LONGEST) {
            (*arc, signed) = (-*arc, -signed);
        }
        along_arc(sum, signed, weight)
    }
}

/// A rotation, with the sign that is nearer to the `last` frame's.
fn continued<T: Real>(rotation: Quaternion<T>, last: Quaternion<T>) -> Quaternion<T> {
    rotation * T::one().copysign(rotation.dot(&last))
}

/// `sum + rotation * weight`, moved along the arc between the two to where a slerp has it if they are far apart.
fn along_arc<T: Real>(sum: Quaternion<T>, rotation: Quaternion<T>, weight: T) -> Quaternion<T> {
    let (plain, size) = (sum + rotation * weight, sum.norm());
    let cos = (sum.dot(&rotation) / size).max(T::of(-0.999));
    if !(size > T::zero() && cos < T::of(NEAR)) {
        return plain;
    }
    let (angle, share) = (cos.acos(), weight / (size + weight));
    let slerp =
        sum * (((T::one() - share) * angle).sin() / size) + rotation * (share * angle).sin();
    let farness = Easing::SmoothStep.apply(((T::of(NEAR) - cos) / T::of(NEAR - FAR)).min(T::one()));
    *unit(unit(plain).lerp(&unit(slerp), farness)) * plain.norm().max((size + weight) * T::of(0.5))
}

fn unit<T: Real>(quaternion: Quaternion<T>) -> UnitQuaternion<T> {
    UnitQuaternion::try_new(quaternion, T::zero()).unwrap_or_default()
}
