//! Picks the pose in which a body is best found.

use alloc::vec::Vec;

use nalgebra::UnitQuaternion;

use super::{
    Body, BodyHints, Doubt, Limb,
    detect::whole,
    evidence::{Motion, TRIED},
    point_tree::Vector,
};
use crate::{
    Error, Pose, Real, Skeleton,
    math::{Quat, Vec3},
};

impl<T: Real> Body<T> {
    /// As [`detect`](Self::detect), with `others`, which are a few dozen poses from the character's clips. They show
    /// which limbs bear weight, which feet are loose, and where the floor is.
    ///
    /// If `pose` leaves doubts, it tries the first eight of them for one that leaves fewer. Some motion capture has no
    /// usable rest pose. If it never stands either, a pose in which it lies straight is stood up.
    ///
    /// # Errors
    /// Likewise.
    pub fn detect_among(
        skeleton: &Skeleton<T>,
        pose: &Pose<T>,
        others: impl IntoIterator<Item = Pose<T>>,
        hints: &BodyHints,
    ) -> Result<Self, Error> {
        let others = others.into_iter().take(Motion::most_poses(skeleton));
        let others = others.map(|it| whole(skeleton, &it)).collect::<Result<Vec<_>, _>>()?;
        let motion = &Motion::new(skeleton, &others);
        let gravity = |doubt: &Doubt| match doubt {
            Doubt::NoLegs => 100,
            Doubt::Crooked => 10,
            _ => 1,
        };
        let faults = |body: &Self| body.doubts.iter().map(gravity).sum::<usize>();
        let mut best = Self::detect_in(skeleton, &whole(skeleton, pose)?, hints, motion)?;
        let (first_up, had_legs) = (best.up, !best.legs.is_empty());
        let mut lying = None;
        for pose in others.iter().take(TRIED) {
            if best.doubts.is_empty() {
                break;
            }
            let other = Self::detect_in(skeleton, pose, hints, motion)?;
            // Someone who lies flat looks like someone who stands along another axis.
            let stands = !had_legs
                || hints.likely_up.into_iter().chain([first_up]).any(|up| up.dot(&other.up) > 0.9);
            // A pose that stands well is right about which limbs are legs, where a frame may have its wings down. A
            // skinned character was modelled in its rest pose, so that stands well even if it leans.
            let is_grave = |it: &Doubt| {
                matches!(it, Doubt::NoLegs | Doubt::Up)
                    || *it == Doubt::Crooked && hints.skin.is_none()
            };
            let stands_well = !best.doubts.iter().any(is_grave);
            let is_kept = |leg: &Limb| other.legs.iter().any(|it| it.joints.contains(&leg.mid));
            if other.limbs().count() < best.limbs().count()
                || stands_well && !best.legs.iter().all(is_kept)
            {
                continue;
            } else if stands && faults(&other) < faults(&best) {
                best = other;
            } else if other.doubts.is_empty() {
                lying = lying.or(Some(other));
            }
        }
        let Some(lying) = lying.filter(|_| best.doubts.contains(&Doubt::Crooked)) else {
            return Ok(best);
        };
        let mut raised =
            Self::detect_in(skeleton, &lying.raised(skeleton, best.up), hints, motion)?;
        if !raised.doubts.is_empty() {
            return Ok(best);
        }
        raised.doubts.push(Doubt::Crooked);
        Ok(raised)
    }

    /// Its pose, rotated as a whole so that it stands along another axis. One that lay on its front faces the way that
    /// its head was.
    fn raised(&self, skeleton: &Skeleton<T>, up: Vector) -> Pose<T> {
        let rotation =
            UnitQuaternion::from(Quat::between(Vec3::from(self.up), Vec3::from(up)).cast::<T>());
        let mut pose = self.pose.clone();
        for (local, _) in
            pose.iter_mut().zip(skeleton.joints()).filter(|it| it.1.parent().is_none())
        {
            local.rotation = rotation * local.rotation;
        }
        pose
    }
}
