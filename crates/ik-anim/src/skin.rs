//! Linear blend skinning.

use ik::{
    ModelTransform, Real,
    nalgebra::{Matrix4, Point3, Vector3},
};

use crate::Mesh;

/// A [`Mesh`] in a pose. After the first [`update`](Self::update) it does not allocate.
///
/// ```
/// use ik::{Joint, Skeleton, Transform, nalgebra::{Matrix4, Point3}};
/// use ik_anim::{Binding, Mesh, Skin};
///
/// let skeleton = Skeleton::new([Joint::new("lift", None, Transform::from_translation([0.0, 2.0, 0.0]))])?;
/// let corners = vec![Point3::origin(), Point3::new(1.0, 0.0, 0.0), Point3::new(0.0, 1.0, 0.0)];
/// let mesh = Mesh::rigid(corners, None, vec![[0, 1, 2]], Binding::new(Some(0), Matrix4::identity()))?;
///
/// let (mut model, mut skin) = (Vec::new(), Skin::default());
/// skeleton.model_pose(&skeleton.rest_pose(), &mut model);
/// skin.update(&mesh, &model, &[], &Matrix4::<f32>::identity());
/// assert_eq!(skin.positions()[1], Point3::new(1.0, 2.0, 0.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Skin {
    matrices: Vec<Matrix4<f32>>,
    positions: Vec<Point3<f32>>,
    normals: Vec<Vector3<f32>>,
}

impl Skin {
    /// Shapes `mesh` by the weights of its `morphs`, of which any that are missing are 0, and skins it by its
    /// [matrices](Mesh::matrices) for the joints' transforms in `model` space and this `placement`.
    pub fn update<T: Real>(
        &mut self,
        mesh: &Mesh,
        model: &[ModelTransform<T>],
        morphs: &[f32],
        placement: &Matrix4<T>,
    ) {
        self.matrices.clear();
        self.matrices.extend(mesh.matrices(model, placement));
        self.morph(mesh, morphs);
        self.deform(mesh);
    }

    fn morph(&mut self, mesh: &Mesh, weights: &[f32]) {
        mesh.positions().clone_into(&mut self.positions);
        mesh.normals().clone_into(&mut self.normals);
        for target in mesh.targets() {
            let Some(&weight) = weights.get(target.morph()).filter(|it| it.is_normal()) else {
                continue;
            };
            for &(vertex, position, normal) in target.offsets() {
                self.positions[vertex as usize] += position * weight;
                self.normals[vertex as usize] += normal * weight;
            }
        }
    }

    fn deform(&mut self, mesh: &Mesh) {
        let vertices = self.positions.iter_mut().zip(&mut self.normals);
        for ((position, normal), weights) in vertices.zip(mesh.weights()) {
            let mut blend = Matrix4::zeros();
            for &(binding, weight) in weights {
                blend += self.matrices[binding as usize] * weight;
            }
            let [x, y, z, origin] = [0, 1, 2, 3].map(|column| blend.column(column).xyz());
            *position = (origin + x * position.x + y * position.y + z * position.z).into();
            // The inverse transpose but for its size, so that uneven scale and mirrors are right.
            let across = y.cross(&z);
            let turned = across * normal.x + z.cross(&x) * normal.y + x.cross(&y) * normal.z;
            *normal = turned / turned.norm().max(f32::MIN_POSITIVE).copysign(x.dot(&across));
        }
    }

    /// One for each vertex.
    pub fn positions(&self) -> &[Point3<f32>] {
        &self.positions
    }

    /// One for each vertex: of unit length, or zero where the mesh is crushed to a line.
    pub fn normals(&self) -> &[Vector3<f32>] {
        &self.normals
    }
}
