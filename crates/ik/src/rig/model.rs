//! Model space, in which a skeleton's roots are placed, and forward kinematics into it.

use alloc::vec::Vec;

use nalgebra::{Matrix3, Matrix4, Point3, UnitQuaternion, Vector3};

use super::{LocalPose, Skeleton, Transform};
use crate::math::{Quat, Real, Vec3};

/// A joint's transform in model space. It is exact under any scale, shear included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ModelTransform<T: Real = f32> {
    position: Point3<T>,
    linear: Matrix3<T>,
    rotation: Quat<T>,
    /// Each axis is -1 where an odd number of scales has reversed it.
    mirrors: Vec3<T>,
}

impl<T: Real> ModelTransform<T> {
    /// Where the joint is.
    pub fn position(&self) -> Point3<T> {
        self.position
    }

    /// How it is turned, which is what a goal's rotation is compared with.
    ///
    /// Below a mirror this is the rotation as drawn: the joint's axes are this rotation of the
    /// model's, with those reversed that the scales above it reverse.
    pub fn rotation(&self) -> UnitQuaternion<T> {
        self.rotation.into()
    }

    /// The whole transform, from the joint's own frame to model space.
    pub fn matrix(&self) -> Matrix4<T> {
        self.linear.to_homogeneous().append_translation(&self.position.coords)
    }

    /// Takes a point from the joint's own frame to model space.
    pub fn point(&self, point: impl Into<Point3<T>>) -> Point3<T> {
        self.position + self.linear * point.into().coords
    }

    /// Takes a direction from the joint's own frame to model space. Scale changes its length.
    pub fn direction(&self, direction: impl Into<Vector3<T>>) -> Vector3<T> {
        self.linear * direction.into()
    }

    /// Takes a point from model space to the joint's own frame, as an offset needs. `None` under a
    /// scale of zero.
    pub fn inverse_point(&self, point: impl Into<Point3<T>>) -> Option<Point3<T>> {
        self.inverse_direction(point.into() - self.position).map(Point3::from)
    }

    /// Takes a direction from model space to the joint's own frame, as the axis of an aim or a
    /// hinge needs. `None` under a scale of zero.
    pub fn inverse_direction(&self, direction: impl Into<Vector3<T>>) -> Option<Vector3<T>> {
        Some(self.linear.try_inverse()? * direction.into())
    }

    /// The model transform of a child with this local transform.
    #[must_use]
    pub fn child(&self, local: &Transform<T>) -> Self {
        let turned = local.rotation.to_rotation_matrix().into_inner();
        let signs = local.scale.map(|factor| if factor < T::zero() { -T::one() } else { T::one() });
        Self {
            position: self.point(local.translation),
            linear: self.linear * turned * Matrix3::from_diagonal(&local.scale),
            rotation: self.rotation * Quat::from(local.rotation).mirrored(self.mirrors),
            mirrors: self.mirrors.scaled(signs.into()),
        }
    }

    /// The same frame, measured one joint farther up the hierarchy.
    fn under(&self, parent: &Transform<T>) -> Self {
        let above = Self::default().child(parent);
        Self {
            position: above.point(self.position),
            linear: above.linear * self.linear,
            rotation: above.rotation * self.rotation.mirrored(above.mirrors),
            mirrors: above.mirrors.scaled(self.mirrors),
        }
    }
}

/// Model space itself.
impl<T: Real> Default for ModelTransform<T> {
    fn default() -> Self {
        Self {
            position: Point3::origin(),
            linear: Matrix3::identity(),
            rotation: Quat::identity(),
            mirrors: Vec3::one(),
        }
    }
}

impl<T: Real> Skeleton<T> {
    /// One joint's transform in model space. It reads only that joint and its ancestors.
    ///
    /// # Panics
    /// If the skeleton or the pose lacks the joint.
    pub fn model_transform(
        &self,
        pose: &(impl LocalPose<T> + ?Sized),
        joint: usize,
    ) -> ModelTransform<T> {
        self.lineage(joint)
            .fold(ModelTransform::default(), |below, at| below.under(&pose.local(at)))
    }

    /// Fills `model` with every joint's transform in model space, reusing its allocation.
    ///
    /// # Panics
    /// If the pose has fewer joints than the skeleton.
    pub fn model_pose(
        &self,
        pose: &(impl LocalPose<T> + ?Sized),
        model: &mut Vec<ModelTransform<T>>,
    ) {
        model.resize(self.joints().len(), ModelTransform::default());
        for &joint in self.parents_first() {
            let parent = self.joints()[joint].parent().map(|parent| model[parent]);
            model[joint] = parent.unwrap_or_default().child(&pose.local(joint));
        }
    }
}
