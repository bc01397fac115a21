//! A joint's transform in its parent's space.

use ik_smooth::Smooth;
use nalgebra::{SVector, UnitQuaternion, Vector3};

use crate::math::{Quat, Real, Vec3};

/// A transform in local space, which is the parent joint's: scale, then rotate, then translate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Transform<T: Real = f32> {
    /// Where the joint is, in its parent's space.
    pub translation: Vector3<T>,
    /// Its rotation from its parent.
    pub rotation: UnitQuaternion<T>,
    /// Its scale along its own axes. A negative factor mirrors.
    pub scale: Vector3<T>,
}

impl<T: Real> Transform<T> {
    /// A transform from its three parts.
    pub fn new(
        translation: impl Into<Vector3<T>>,
        rotation: impl Into<UnitQuaternion<T>>,
        scale: impl Into<Vector3<T>>,
    ) -> Self {
        Self { translation: translation.into(), rotation: rotation.into(), scale: scale.into() }
    }

    /// The transform that changes nothing.
    pub fn identity() -> Self {
        Self::from_translation(Vector3::zeros())
    }

    /// A transform that only translates.
    pub fn from_translation(translation: impl Into<Vector3<T>>) -> Self {
        Self::new(translation, UnitQuaternion::identity(), Vector3::repeat(T::one()))
    }

    /// The same transform in the other precision.
    pub fn cast<U: Real>(&self) -> Transform<U> {
        let cast = |number: T| U::of(number.widen());
        Transform {
            translation: self.translation.map(cast),
            rotation: UnitQuaternion::new_unchecked(self.rotation.coords.map(cast).into()),
            scale: self.scale.map(cast),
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

/// A difference is the translation's, the rotation's and the scale's. Each goes its own straight way.
impl<T: Real> Smooth for Transform<T> {
    type Scalar = T;
    type Delta = SVector<T, 9>;

    fn delta_to(self, to: Self) -> SVector<T, 9> {
        let parts = [
            to.translation - self.translation,
            self.rotation.delta_to(to.rotation),
            to.scale - self.scale,
        ];
        SVector::from_fn(|row, _| parts[row / 3][row % 3])
    }

    fn moved_by(self, delta: SVector<T, 9>) -> Self {
        Self {
            translation: self.translation + delta.fixed_rows::<3>(0),
            rotation: self.rotation.moved_by(delta.fixed_rows::<3>(3).into()),
            scale: self.scale + delta.fixed_rows::<3>(6),
        }
    }

    fn toward(self, to: Self, share: T) -> Self {
        Self {
            translation: self.translation.toward(to.translation, share),
            rotation: self.rotation.toward(to.rotation, share),
            scale: self.scale.toward(to.scale, share),
        }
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
    fn from(Transform { translation, rotation, scale }: Transform<T>) -> Self {
        Self { translation: translation.into(), rotation: rotation.into(), scale: scale.into() }
    }
}
