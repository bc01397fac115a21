//! World space, and the way between it and model space.

use nalgebra::{Point3, UnitQuaternion, Vector3};

use super::Transform;
use crate::math::{Quat, Real, Vec3};

/// Where a character stands in the world. It converts goals from world space to model space.
///
/// World space is `f64`, because 10 km from the origin one step of an `f32` is a millimetre.
///
/// ```
/// use ik::{Placement, nalgebra::{Point3, UnitQuaternion}};
///
/// let character = Placement::new([10_000.0, 0.0, 0.0], UnitQuaternion::identity());
/// let goal: Point3<f32> = character.point_to_model([10_000.0001, 0.0, 0.0]);
/// assert!((goal.x - 0.0001).abs() < 1e-9);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Placement {
    pub(crate) origin: Vec3<f64>,
    pub(crate) rotation: Quat<f64>,
    pub(crate) scale: Vec3<f64>,
}

/// Model space is world space.
impl Default for Placement {
    fn default() -> Self {
        Self::at(Point3::origin())
    }
}

impl Placement {
    /// Model space has its origin here, and is turned so, in world space.
    pub fn new(origin: impl Into<Point3<f64>>, rotation: impl Into<UnitQuaternion<f64>>) -> Self {
        Self { origin: origin.into().into(), rotation: rotation.into().into(), scale: Vec3::one() }
    }

    /// Model space has its origin here, and the world's axes.
    pub fn at(origin: impl Into<Point3<f64>>) -> Self {
        Self::new(origin, UnitQuaternion::identity())
    }

    /// Scales the character along its model axes. A negative factor mirrors.
    #[must_use]
    pub fn with_scale(self, scale: impl Into<Vector3<f64>>) -> Self {
        Self { scale: scale.into().into(), ..self }
    }

    /// A world point in model space.
    pub fn point_to_model<T: Real>(&self, world: impl Into<Point3<f64>>) -> Point3<T> {
        self.direction_to_model(Vec3::from(world.into()) - self.origin).into()
    }

    /// A world direction in model space. Scale changes its length.
    pub fn direction_to_model<T: Real>(&self, world: impl Into<Vector3<f64>>) -> Vector3<T> {
        let model = self.rotation.unrotate(world.into().into()).unscaled(self.scale);
        Vector3::from(model).map(T::of)
    }

    /// A world rotation in model space.
    pub fn rotation_to_model<T: Real>(
        &self,
        world: impl Into<UnitQuaternion<f64>>,
    ) -> UnitQuaternion<T> {
        (self.rotation.inverse() * world.into().into()).mirrored(self.scale).cast::<T>().into()
    }

    /// A surface's normal in world space. Scale acts on it the other way, and its length is not kept.
    pub(crate) fn normal_to_world(&self, model: Vector3<f64>) -> Vector3<f64> {
        self.rotation.rotate(Vec3::from(model).unscaled(self.scale)).into()
    }

    /// A model point in world space.
    pub fn point_to_world<T: Real>(&self, model: impl Into<Point3<T>>) -> Point3<f64> {
        (self.origin + self.direction_to_world::<T>(model.into().coords).into()).into()
    }

    /// A model direction in world space. Scale changes its length.
    pub fn direction_to_world<T: Real>(&self, model: impl Into<Vector3<T>>) -> Vector3<f64> {
        self.rotation.rotate(Vec3::from(model.into().map(T::widen)).scaled(self.scale)).into()
    }

    /// A model rotation in world space.
    pub fn rotation_to_world<T: Real>(
        &self,
        model: impl Into<UnitQuaternion<T>>,
    ) -> UnitQuaternion<f64> {
        (self.rotation * Quat::from(model.into()).cast().mirrored(self.scale)).into()
    }
}

/// The transform of a root that stands in the world as this places it.
impl From<Placement> for Transform<f64> {
    fn from(Placement { origin, rotation, scale }: Placement) -> Self {
        Self::new(origin, rotation, scale)
    }
}

/// The placement of a root that has this transform in the world.
impl From<Transform<f64>> for Placement {
    fn from(root: Transform<f64>) -> Self {
        Self::new(root.translation, root.rotation).with_scale(root.scale)
    }
}
