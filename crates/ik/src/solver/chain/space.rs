//! Converts between model space and chain space.

use alloc::vec::Vec;

use crate::{
    LocalPose, Skeleton, Transform,
    math::{Quat, Real, Vec3},
    rig::Local,
};

/// Goals are pushed down through the root's ancestors one at a time. That is exact under any
/// scale, and a large translation near the top cancels before anything is rounded.
#[derive(Clone, Debug)]
pub(crate) struct Space<T: Real> {
    /// The root's ancestors, from the top.
    pub ancestors: Vec<usize>,
    pub(super) locals: Vec<Local<T>>,
    /// The root's input translation.
    pub origin: Vec3<T>,
    /// How many model units there are in a unit of chain space. Under uneven scale there is no such number.
    pub size: Option<T>,
}

impl<T: Real> Space<T> {
    pub fn new(skeleton: &Skeleton<T>, root: usize) -> Self {
        let mut ancestors: Vec<usize> = skeleton.lineage(root).skip(1).collect();
        ancestors.reverse();
        let locals = ancestors.iter().map(|_| Transform::identity().into()).collect();
        Self { ancestors, locals, origin: Vec3::zero(), size: None }
    }

    /// Fails with the first ancestor whose transform has no inverse.
    #[inline]
    pub fn load(&mut self, pose: &(impl LocalPose<T> + ?Sized), root: usize) -> Result<(), usize> {
        self.origin = pose.local(root).translation.into();
        self.size = Some(T::one());
        for (&joint, local) in self.ancestors.iter().zip(&mut self.locals) {
            *local = pose.local(joint).into();
            local.rotation = local.rotation.ensure_unit();
            let Local { translation, rotation, scale } = *local;
            if !(translation + scale + rotation.v.unscaled(scale)).is_finite() {
                return Err(joint);
            }
            self.size = self.size.filter(|_| scale.is_even()).map(|size| size * scale.x.abs());
        }
        Ok(())
    }

    #[inline]
    pub fn point_in(&self, point: Vec3<T>) -> Vec3<T> {
        let descend = |point: Vec3<T>, local: &Local<T>| {
            local.rotation.unrotate(point - local.translation).unscaled(local.scale)
        };
        self.locals.iter().fold(point, descend) - self.origin
    }

    #[inline]
    pub fn direction_in(&self, direction: Vec3<T>) -> Vec3<T> {
        self.locals.iter().fold(direction, |v, at| at.rotation.unrotate(v).unscaled(at.scale))
    }

    #[inline]
    pub fn rotation_in(&self, rotation: Quat<T>) -> Quat<T> {
        self.locals.iter().fold(rotation, |q, at| (at.rotation.inverse() * q).mirrored(at.scale))
    }

    pub fn point_out(&self, point: Vec3<T>) -> Vec3<T> {
        let ascend = |point: Vec3<T>, local: &Local<T>| {
            local.translation + local.rotation.rotate(point.scaled(local.scale))
        };
        self.locals.iter().rev().fold(point + self.origin, ascend)
    }

    pub fn direction_out(&self, direction: Vec3<T>) -> Vec3<T> {
        self.locals.iter().rev().fold(direction, |v, at| at.rotation.rotate(v.scaled(at.scale)))
    }

    /// The squared length in model units of a vector in chain space.
    #[inline(always)]
    pub fn length_squared_out(&self, vector: Vec3<T>) -> T {
        match self.size {
            Some(size) => vector.length_squared() * size * size,
            None => self.direction_out(vector).length_squared(),
        }
    }

    #[inline(always)]
    pub fn length_out(&self, vector: Vec3<T>) -> T {
        self.length_squared_out(vector).sqrt()
    }

    /// Whether right-handed rotations in model space are left-handed in chain space.
    pub fn is_mirrored(&self) -> bool {
        let mirrors = |at: &&Local<T>| at.scale.x * at.scale.y * at.scale.z < T::zero();
        self.locals.iter().filter(mirrors).count() % 2 == 1
    }
}
