//! Poses: ours, or an engine's own.

use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

use nalgebra::{UnitQuaternion, Vector3};

use super::Transform;
use crate::math::Real;

/// Local transforms that a solver can read and write, by the skeleton's joint indices.
///
/// Implement it on an engine's own storage to solve in place. A solver reads only its chain and the
/// chain's ancestors, writes only joints that it moved, and never passes an index that
/// [`joint_count`](Self::joint_count) rules out.
pub trait LocalPose<T: Real = f32> {
    /// How many joints the pose holds.
    fn joint_count(&self) -> usize;

    /// A joint's transform in its parent's space.
    fn local(&self, joint: usize) -> Transform<T>;

    /// Replaces a joint's local rotation.
    fn set_rotation(&mut self, joint: usize, rotation: UnitQuaternion<T>);

    /// Replaces a joint's local translation. Only sliders, free joints and stretched limbs need it.
    fn set_translation(&mut self, joint: usize, translation: Vector3<T>);

    /// Replaces a joint's local scale. No solver does that, so by default it does nothing. Implement it to have an
    /// animator play scaled joints on this pose.
    fn set_scale(&mut self, _joint: usize, _scale: Vector3<T>) {}

    /// Where a solver reports what it is asked, if the pose is [being recorded](crate::record). A pose that
    /// wraps another should pass this on, or its solves are recorded only as edits.
    #[cfg(feature = "record")]
    #[inline(always)]
    fn tap(&mut self) -> Option<&mut super::tap::Tap> {
        None
    }
}

/// A local transform for each joint of a skeleton. It dereferences to a slice of them.
#[derive(Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Pose<T: Real = f32> {
    locals: Vec<Transform<T>>,
}

impl<T: Real> Pose<T> {
    /// The same pose in the other precision.
    pub fn cast<U: Real>(&self) -> Pose<U> {
        self.iter().map(Transform::cast).collect()
    }
}

impl<T: Real> Clone for Pose<T> {
    fn clone(&self) -> Self {
        Self { locals: self.locals.clone() }
    }

    /// Reuses the allocation.
    fn clone_from(&mut self, source: &Self) {
        self.locals.clone_from(&source.locals);
    }
}

impl<T: Real> FromIterator<Transform<T>> for Pose<T> {
    fn from_iter<I: IntoIterator<Item = Transform<T>>>(locals: I) -> Self {
        Self { locals: locals.into_iter().collect() }
    }
}

impl<T: Real> Deref for Pose<T> {
    type Target = [Transform<T>];

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.locals
    }
}

impl<T: Real> DerefMut for Pose<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.locals
    }
}

macro_rules! pose_of_transforms {
    ($storage:ty $(, $length:ident)?) => {
        impl<T: Real $(, const $length: usize)?> LocalPose<T> for $storage {
            #[inline(always)]
            fn joint_count(&self) -> usize {
                self.len()
            }

            #[inline(always)]
            fn local(&self, joint: usize) -> Transform<T> {
                self[joint]
            }

            #[inline(always)]
            fn set_rotation(&mut self, joint: usize, rotation: UnitQuaternion<T>) {
                self[joint].rotation = rotation;
            }

            #[inline(always)]
            fn set_translation(&mut self, joint: usize, translation: Vector3<T>) {
                self[joint].translation = translation;
            }

            #[inline]
            fn set_scale(&mut self, joint: usize, scale: Vector3<T>) {
                self[joint].scale = scale;
            }
        }
    };
}

pose_of_transforms!(Pose<T>);
pose_of_transforms!(Vec<Transform<T>>);
pose_of_transforms!([Transform<T>]);
pose_of_transforms!([Transform<T>; N], N);

/// Lets a batch take poses that are borrowed from different places.
impl<T: Real, P: LocalPose<T> + ?Sized> LocalPose<T> for &mut P {
    #[inline(always)]
    fn joint_count(&self) -> usize {
        (**self).joint_count()
    }

    #[inline(always)]
    fn local(&self, joint: usize) -> Transform<T> {
        (**self).local(joint)
    }

    #[inline(always)]
    fn set_rotation(&mut self, joint: usize, rotation: UnitQuaternion<T>) {
        (**self).set_rotation(joint, rotation);
    }

    #[inline(always)]
    fn set_translation(&mut self, joint: usize, translation: Vector3<T>) {
        (**self).set_translation(joint, translation);
    }

    fn set_scale(&mut self, joint: usize, scale: Vector3<T>) {
        (**self).set_scale(joint, scale);
    }

    #[cfg(feature = "record")]
    #[inline(always)]
    fn tap(&mut self) -> Option<&mut super::tap::Tap> {
        (**self).tap()
    }
}
