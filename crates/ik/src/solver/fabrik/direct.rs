//! FABRIK's fast path, for unlimited joints with no scale, a plain position, and no observer.
//!
//! It runs the same passes as [points](super::points) and gets the same bits, but never fills the working chain, which
//! costs as much as a warm solve's passes. It leaves the pose alone unless it arrives.

use alloc::{vec, vec::Vec};

use super::{
    passes::{Cone, PointChain},
    rotations::{SHORTEST, Swings, keeps_length},
};
use crate::{
    Goal, LocalPose, Report,
    math::{Quat, Real, Vec3},
    rig::Local,
    solver::{chain::Chain, iterate::is_taut},
};

/// A bone, in the frame of the joint that it starts at.
#[derive(Clone, Copy, Debug, Default)]
struct Bone<T: Real> {
    along: Vec3<T>,
    /// That joint's local rotation, as it comes and as it is solved.
    given: Quat<T>,
    solved: Quat<T>,
}

#[derive(Clone, Debug)]
pub(super) struct Rope<T: Real> {
    joints: Vec<usize>,
    bones: Vec<Bone<T>>,
    points: Vec<Vec3<T>>,
    lengths: Vec<T>,
    /// No joint has a cone, but the passes take a list of them.
    cones: Vec<Cone<T>>,
}

impl<T: Real> Rope<T> {
    pub fn new(chain: &Chain<T>) -> Option<Self> {
        let bones = chain.links.len() - 1;
        let suits =
            bones > 0 && chain.links.iter().all(|link| link.rotates_freely() && !link.slides());
        suits.then(|| Self {
            joints: chain.links.iter().map(|link| link.joint).collect(),
            bones: vec![Bone::default(); bones],
            points: vec![Vec3::zero(); bones + 1],
            lengths: vec![T::zero(); bones],
            cones: vec![None; bones],
        })
    }

    #[inline(always)]
    pub fn solve(
        &mut self,
        chain: &mut Chain<T>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: &Goal<T>,
        until: u32,
    ) -> Option<Report<T>> {
        let is_usual = goal.is_plain()
            && (goal.rotation, goal.pole, goal.twist) == (None, None, T::zero())
            && pose.joint_count() > chain.last_joint;
        if !is_usual || chain.space.load(pose, self.joints[0]).is_err() {
            return None;
        }
        let (size, unit, tip) = (chain.space.size?, self.read(pose)?, self.bones.len());
        let (goal, tolerance) =
            (chain.space.point_in(goal.position), chain.tolerance.distance_for(unit * size));
        let is_within = |chain: &Chain<T>, tip: Vec3<T>, slack: f64| {
            chain.space.length_squared_out(goal - tip) <= (tolerance * T::of(slack)).powi(2)
        };
        chain.iteration = 0;
        if !is_within(chain, self.points[tip], 1.0) {
            if unit * unit <= goal.length_squared() || is_taut(self.points[tip], unit) {
                return None;
            }
            let Self { lengths, cones, points, .. } = self;
            PointChain { points, lengths, cones, centre: Vec3::zero(), goal, unit }.solve(
                chain,
                tolerance,
                until,
                &mut (),
            );
            if !is_within(chain, points[tip], Chain::<T>::INSIDE) || !self.swing() {
                return None;
            }
            for (bone, &joint) in self.bones.iter().zip(&self.joints) {
                if bone.solved != bone.given {
                    pose.set_rotation(joint, bone.solved.renormalized().into());
                }
            }
        }
        let distance = chain.space.length_out(goal - self.points[tip]);
        distance.is_finite().then(|| Report::new([distance, T::zero()], chain.iteration, None))
    }

    /// Reads the pose, and gives the sum of the bones. Gives `None` for a scale, a bone of no length or a number that
    /// is not finite.
    #[inline(always)]
    fn read(&mut self, pose: &(impl LocalPose<T> + ?Sized)) -> Option<T> {
        let mut local = Local::from(pose.local(self.joints[0]));
        let (mut position, mut frame, mut unit) = (Vec3::zero(), Quat::identity(), T::zero());
        let ends = self.points[1..].iter_mut().zip(&mut self.lengths).zip(&self.joints[1..]);
        for (bone, ((point, length), &joint)) in self.bones.iter_mut().zip(ends) {
            let (given, scale) = (local.rotation.ensure_unit(), local.scale);
            local = pose.local(joint).into();
            frame = frame * given;
            position += frame.rotate(local.translation);
            (bone.given, bone.along) = (given, local.translation);
            (*point, *length) = (position, local.translation.length());
            if scale != Vec3::one() || *length <= T::of(SHORTEST) {
                return None;
            }
            unit += *length;
        }
        let is_sound = (unit * unit).is_finite()
            && position.is_finite()
            && local.rotation.ensure_unit().is_finite()
            && local.scale == Vec3::one();
        is_sound.then_some(unit)
    }

    /// Finds the rotations, and says whether every bone lies on its points.
    #[inline(always)]
    fn swing(&mut self) -> bool {
        let (mut swings, mut on_points) = (Swings::at(Quat::identity()), true);
        for ((bone, ends), &length) in
            self.bones.iter_mut().zip(self.points.windows(2)).zip(&self.lengths)
        {
            let (base, wanted) = (swings.frame, ends[1] - ends[0]);
            on_points &= keeps_length(wanted, length);
            swings.raw = swings.raw * bone.given;
            bone.solved = swings.point(base, bone.given, [bone.along, wanted], length);
        }
        on_points
    }
}
