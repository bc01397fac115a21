//! Brings a goal from model space down into a joint's frame, for one pose or for a pose in each lane.

use super::goal::Pole;
use crate::{
    Goal, LocalPose,
    math::{Lane, Lanes, Quat, Real, Vec3},
    rig::Local,
};

/// A scale may be this uneven and count as even. Exporters leave about as much.
pub(super) const NOISE: f64 = 2e-4;

/// One pose, or a pose in each lane.
pub(super) trait Poses<T> {
    type Lane: Lanes;

    fn local(&self, joint: usize) -> Local<Self::Lane>;

    /// The same number in every lane.
    fn splat(&self, value: T) -> Self::Lane;

    #[inline(always)]
    fn splat_vector(&self, Vec3 { x, y, z }: Vec3<T>) -> Vec3<Self::Lane> {
        Vec3::new(self.splat(x), self.splat(y), self.splat(z))
    }

    #[inline(always)]
    fn splat_quat(&self, Quat { v, w }: Quat<T>) -> Quat<Self::Lane> {
        Quat { v: self.splat_vector(v), w: self.splat(w) }
    }
}

pub(super) struct OnePose<'a, P: ?Sized>(pub &'a P);

impl<T: Real, P: LocalPose<T> + ?Sized> Poses<T> for OnePose<'_, P> {
    type Lane = T;

    #[inline(always)]
    fn local(&self, joint: usize) -> Local<T> {
        self.0.local(joint).into()
    }

    #[inline(always)]
    fn splat(&self, value: T) -> T {
        value
    }
}

/// A goal on its way down the hierarchy.
#[derive(Clone, Copy)]
pub(super) struct LocalGoal<L> {
    pub position: Vec3<L>,
    /// A pole that is a point is measured from the goal. Zero stands for no pole.
    pub pole: Vec3<L>,
    /// 1 if the pole is a point, and 0 if it is a direction.
    pub pole_is_point: L,
    pub rotation: Option<Quat<L>>,
    /// -1 under an odd number of mirrors, and otherwise 1.
    pub handedness: L,
}

impl<T: Real> LocalGoal<T> {
    #[inline(always)]
    pub fn new(goal: &Goal<T>) -> Self {
        let (pole, pole_is_point) = match goal.pole {
            Some(Pole::Point(point)) => (point - goal.position, T::one()),
            Some(Pole::Direction(direction)) => (direction, T::zero()),
            None | Some(Pole::FromTip(_)) => (Vec3::zero(), T::zero()),
        };
        Self {
            position: goal.position,
            pole,
            pole_is_point,
            rotation: goal.rotation,
            handedness: T::one(),
        }
    }
}

impl<L: Lane> LocalGoal<L> {
    /// Goes down through a root's ancestors. Gives the model units in a unit there, and a mask of the lanes whose
    /// scale is too uneven, or whose rotations are too far from normalized, for that to hold.
    #[inline(always)]
    pub fn enter_all<T: Real>(
        &mut self,
        poses: &impl Poses<T, Lane = L>,
        ancestors: &[usize],
    ) -> (L, L::Mask) {
        let one = poses.splat(T::one());
        let mut size = one;
        let mut unfit = one.below(one);
        for &joint in ancestors {
            let local = poses.local(joint);
            self.enter(&local);
            unfit = unfit | is_unnormalized(local.rotation);
            if L::any(!scale_error(local.scale, one).below(one.like(T::TINY))) {
                let Vec3 { x, y, z } = local.scale;
                // A rotation would have to be mirrored too, so then only plain scale will do.
                let seen = if self.rotation.is_some() {
                    local.scale
                } else {
                    Vec3::new(x.unsigned(), y.unsigned(), z.unsigned())
                };
                unfit =
                    unfit | !scale_error(seen, x.unsigned()).below(x.unsigned() * one.like(NOISE));
                (self.position, self.pole) =
                    (self.position.unscaled(local.scale), self.pole.unscaled(local.scale));
                size = size * x.unsigned();
                self.handedness = self.handedness * one.signed_as(x * y * z);
            }
        }
        (size, unfit)
    }

    /// Goes into a joint's frame, ignoring its scale.
    #[inline(always)]
    pub fn enter(&mut self, local: &Local<L>) {
        self.position = local.rotation.unrotate(self.position - local.translation);
        self.pole = local.rotation.unrotate(self.pole);
        if let Some(rotation) = &mut self.rotation {
            *rotation = local.rotation.inverse() * *rotation;
        }
    }
}

/// How far a scale is from `size` on every axis.
#[inline(always)]
pub(super) fn scale_error<L: Lane>(scale: Vec3<L>, size: L) -> L {
    (scale.x - size).unsigned() + (scale.y - size).unsigned() + (scale.z - size).unsigned()
}

/// Whether a rotation is too far from unit length to be used as it is.
#[inline(always)]
pub(super) fn is_unnormalized<L: Lane>(rotation: Quat<L>) -> L::Mask {
    let one = rotation.w.like(1.0);
    !(rotation.dot(rotation) - one).unsigned().below(one.like(16.0 * L::ROUNDING))
}
