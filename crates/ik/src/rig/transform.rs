//! A joint's transform in its parent's space.

use nalgebra::{UnitQuaternion, Vector3};

use crate::math::{Quat, Real, Vec3};

/// A transform in local space, which is the parent joint's: scale, then rotate, then translate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform<T: Real = f32> {
    /// Where the joint is, in its parent's space.
    pub translation: Vector3<T>,
    /// How it is turned from its parent.
    pub rotation: UnitQuaternion<T>,
    /// Along its own axes. A negative factor mirrors.
    pub scale: Vector3<T>,
}

impl<T: Real> Transform<T> {
    /// Changes nothing.
    pub fn identity() -> Self {
        Self::from_translation(Vector3::zeros())
    }

    /// Only moves.
    pub fn from_translation(translation: impl Into<Vector3<T>>) -> Self {
        Self {
            translation: translation.into(),
            rotation: UnitQuaternion::identity(),
            scale: Vector3::repeat(T::one()),
        }
    }

    pub(crate) fn is_finite(&self) -> bool {
        let Local { translation, rotation, scale } = (*self).into();
        translation.is_finite() && rotation.is_finite() && scale.is_finite()
    }
}

impl<T: Real> Default for Transform<T> {
    fn default() -> Self {
        Self::identity()
    }
}

/// A [`Transform`] in the solvers' own arithmetic.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Local<L> {
    pub translation: Vec3<L>,
    pub rotation: Quat<L>,
    pub scale: Vec3<L>,
}

impl<T: Real> From<Transform<T>> for Local<T> {
    #[inline(always)]
    fn from(transform: Transform<T>) -> Self {
        Self {
            translation: transform.translation.into(),
            rotation: transform.rotation.into(),
            scale: transform.scale.into(),
        }
    }
}
