//! Model space, in which a skeleton's roots are placed, and forward kinematics into it.

use alloc::vec::Vec;

use nalgebra::{Matrix3, Matrix4, Point3, UnitQuaternion, Vector3};

use super::{Local, LocalPose, Skeleton, Transform};
use crate::math::{Lane, Quat, Real, Vec3};

/// A joint's transform in model space. It is exact under any scale, shear included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ModelTransform<T: Real = f32>(pub(super) ModelFrame<T>);

/// A [`ModelTransform`], or one in each lane. The fields keep their order, so that a batch can copy them in runs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub(super) struct ModelFrame<L> {
    pub position: Vec3<L>,
    /// The joint's own axes, with their scale.
    pub axes: [Vec3<L>; 3],
    pub rotation: Quat<L>,
    /// Each axis is -1 where an odd number of scales has reversed it.
    pub mirrors: Vec3<L>,
}

impl<L: Lane> ModelFrame<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn origin(like: L) -> Self {
        let [x, y, z] = Vec3::<f32>::axes();
        Self {
            position: Vec3::<f32>::zero().splat(like),
            axes: [x.splat(like), y.splat(like), z.splat(like)],
            rotation: Quat::<f32>::identity().splat(like),
            mirrors: Vec3::<f32>::one().splat(like),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn direction(&self, Vec3 { x, y, z }: Vec3<L>) -> Vec3<L> {
        self.axes[0] * x + self.axes[1] * y + self.axes[2] * z
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn child(&self, &Local { translation, rotation, scale }: &Local<L>) -> Self {
        let [x, y, z] = rotation.axes();
        Self {
            position: self.position + self.direction(translation),
            axes: [
                self.direction(x) * scale.x,
                self.direction(y) * scale.y,
                self.direction(z) * scale.z,
            ],
            rotation: self.rotation * rotation.mirrored(self.mirrors),
            mirrors: self.mirrors.scaled(scale.signs()),
        }
    }
}

impl<T: Real> ModelFrame<T> {
    /// The same frame, measured one joint farther up the hierarchy.
    fn under(&self, parent: Transform<T>) -> Self {
        let above = Self::origin(T::zero()).child(&parent.into());
        Self {
            position: above.position + above.direction(self.position),
            axes: self.axes.map(|axis| above.direction(axis)),
            rotation: above.rotation * self.rotation.mirrored(above.mirrors),
            mirrors: above.mirrors.scaled(self.mirrors),
        }
    }
}

impl<T: Real> ModelTransform<T> {
    /// Where the joint is.
    pub fn position(&self) -> Point3<T> {
        self.0.position.into()
    }

    /// How it is turned, which is what a goal's rotation is compared with.
    ///
    /// Below a mirror this is the rotation as drawn: the joint's axes are this rotation of the
    /// model's, with those reversed that the scales above it reverse.
    pub fn rotation(&self) -> UnitQuaternion<T> {
        self.0.rotation.into()
    }

    /// The whole transform, from the joint's own frame to model space.
    pub fn matrix(&self) -> Matrix4<T> {
        self.linear().to_homogeneous().append_translation(&self.position().coords)
    }

    fn linear(&self) -> Matrix3<T> {
        Matrix3::from_columns(&self.0.axes.map(Vector3::from))
    }

    /// Takes a point from the joint's own frame to model space.
    pub fn point(&self, point: impl Into<Point3<T>>) -> Point3<T> {
        self.position() + self.direction(point.into().coords)
    }

    /// Takes a direction from the joint's own frame to model space. Scale changes its length.
    pub fn direction(&self, direction: impl Into<Vector3<T>>) -> Vector3<T> {
        self.0.direction(direction.into().into()).into()
    }

    /// Takes a point from model space to the joint's own frame, as an offset needs. `None` under a
    /// scale of zero.
    pub fn inverse_point(&self, point: impl Into<Point3<T>>) -> Option<Point3<T>> {
        self.inverse_direction(point.into() - self.position()).map(Point3::from)
    }

    /// Takes a direction from model space to the joint's own frame, as the axis of an aim or a
    /// hinge needs. `None` under a scale of zero.
    pub fn inverse_direction(&self, direction: impl Into<Vector3<T>>) -> Option<Vector3<T>> {
        Some(self.linear().try_inverse()? * direction.into())
    }

    /// The local transform that would give a child of `parent` this model transform. Any shear is lost. `None` under
    /// a scale of zero.
    pub fn relative_to(&self, parent: &Self) -> Option<Transform<T>> {
        let (own, above) = (&self.0, &parent.0);
        let rotation = (above.rotation.inverse() * own.rotation).mirrored(above.mirrors).unit();
        let axes = rotation.axes();
        let sizes = Vector3::from_fn(|axis, _| {
            own.axes[axis].length() / above.direction(axes[axis]).length()
        });
        Some(Transform {
            translation: parent.inverse_point(self.position())?.coords,
            rotation: rotation.into(),
            scale: sizes.component_mul(&own.mirrors.scaled(above.mirrors).into()),
        })
    }

    /// The model transform of a child with this local transform.
    #[must_use]
    #[inline]
    pub fn child(&self, local: &Transform<T>) -> Self {
        Self(self.0.child(&(*local).into()))
    }
}

/// Model space itself.
impl<T: Real> Default for ModelTransform<T> {
    fn default() -> Self {
        Self(ModelFrame::origin(T::zero()))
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
        let origin = ModelFrame::origin(T::zero());
        ModelTransform(self.lineage(joint).fold(origin, |below, at| below.under(pose.local(at))))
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
        self.place_joints(pose, model);
    }

    pub(super) fn place_joints(
        &self,
        pose: &(impl LocalPose<T> + ?Sized),
        model: &mut [ModelTransform<T>],
    ) {
        let origin = ModelTransform::default();
        for &joint in self.parents_first() {
            let parent = self.joints()[joint].parent().map_or(&origin, |parent| &model[parent]);
            model[joint].0 = parent.0.child(&pose.local(joint).into());
        }
    }
}
