//! Forward kinematics with 4 by 4 matrices in `f64`.

use ik::{
    Real, Skeleton, Transform,
    nalgebra::{Matrix3, Matrix4, Rotation3},
};

use crate::{Rotation, Vector};

/// A joint in model space.
#[derive(Clone, Copy)]
pub struct World {
    matrix: Matrix4<f64>,
    /// The same without translations, and with every scale reduced to its signs.
    rigid: Matrix3<f64>,
    signs: Vector,
}

impl World {
    pub fn child<T: Real>(&self, local: &Transform<T>) -> Self {
        let Transform { translation, rotation, scale } = widen(local);
        let local = Matrix4::new_translation(&translation)
            * rotation.to_homogeneous()
            * Matrix4::new_nonuniform_scaling(&scale);
        let signs = scale.map(f64::signum);
        Self {
            matrix: self.matrix * local,
            rigid: self.rigid * rotation.to_rotation_matrix() * Matrix3::from_diagonal(&signs),
            signs: self.signs.component_mul(&signs),
        }
    }

    pub fn position(&self) -> Vector {
        self.matrix.column(3).xyz()
    }

    pub fn point(&self, local: Vector) -> Vector {
        self.matrix.transform_point(&local.into()).coords
    }

    pub fn direction(&self, local: Vector) -> Vector {
        self.matrix.transform_vector(&local).normalize()
    }

    /// The rotation as drawn: what is left when the mirrors are taken off the joint's own axes.
    pub fn rotation(&self) -> Rotation {
        Rotation3::from_matrix_unchecked(self.rigid * Matrix3::from_diagonal(&self.signs)).into()
    }
}

pub fn widen<T: Real>(local: &Transform<T>) -> Transform<f64> {
    Transform {
        translation: local.translation.map(T::widen),
        rotation: Rotation::new_normalize(local.rotation.coords.map(T::widen).into()),
        scale: local.scale.map(T::widen),
    }
}

pub fn world<T: Real>(skeleton: &Skeleton<T>, pose: &[Transform<T>], joint: usize) -> World {
    let above = match skeleton.joints()[joint].parent() {
        Some(parent) => world(skeleton, pose, parent),
        None => World {
            matrix: Matrix4::identity(),
            rigid: Matrix3::identity(),
            signs: Vector::repeat(1.0),
        },
    };
    above.child(&pose[joint])
}

pub fn turn(axis: Vector, degrees: f64) -> Rotation {
    Rotation::new(axis.normalize() * degrees.to_radians())
}

pub fn degrees_apart(a: Rotation, b: Rotation) -> f64 {
    let between = a.inverse() * b;
    (2.0 * between.imag().norm().atan2(between.w.abs())).to_degrees()
}
