//! Linear blend skinning.

use fearless_simd::{Level, dispatch};
use ik::{
    ModelTransform, Real,
    nalgebra::{Matrix4, Point3, Vector3},
};

use crate::Mesh;

type Columns = [[f32; 4]; 4];

/// So many vertices are transformed side by side, in loops that the compiler makes SIMD of.
const BLOCK: usize = 16;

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
    matrices: Vec<Columns>,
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
        self.matrices.extend(mesh.matrices(model, placement).map(Columns::from));
        self.morph(mesh, morphs);
        dispatch!(Level::new(), _ => self.deform(mesh));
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

    #[inline(always)]
    fn deform(&mut self, mesh: &Mesh) {
        let mut weights = mesh.weights();
        let mut block = Block::default();
        let blocks = self.positions.chunks_mut(BLOCK).zip(self.normals.chunks_mut(BLOCK));
        for (positions, normals) in blocks {
            let vertices = positions.iter_mut().zip(&*normals).zip(&mut weights);
            for (lane, ((position, normal), weights)) in vertices.enumerate() {
                let [x, y, z, origin] = blended(&self.matrices, weights);
                let placed = |row: usize| {
                    origin[row] + x[row] * position.x + y[row] * position.y + z[row] * position.z
                };
                *position = Point3::new(placed(0), placed(1), placed(2));
                block.axes[lane] = [x, y, z, [normal.x, normal.y, normal.z, 0.0]];
            }
            block.skin_normals();
            for (lane, normal) in normals.iter_mut().enumerate() {
                let [x, y, z] = &block.skinned;
                *normal = Vector3::new(x[lane], y[lane], z[lane]);
            }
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

#[inline(always)]
fn blended(matrices: &[Columns], weights: &[(u32, f32)]) -> Columns {
    let mut sum = Columns::default();
    for &(binding, weight) in weights {
        let matrix = matrices[binding as usize].as_flattened();
        for (sum, number) in sum.as_flattened_mut().iter_mut().zip(matrix) {
            *sum += number * weight;
        }
    }
    sum
}

#[derive(Default)]
struct Block {
    /// The three axes of each vertex's matrix, and its normal.
    axes: [Columns; BLOCK],
    skinned: [[f32; BLOCK]; 3],
}

impl Block {
    /// By the inverse transpose but for its size, so that uneven scale and mirrors are right.
    #[inline(always)]
    fn skin_normals(&mut self) {
        for lane in 0..BLOCK {
            let [x, y, z, normal] = &self.axes[lane];
            let cross = |a: &[f32; 4], b: &[f32; 4]| {
                [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
            };
            let (yz, zx, xy) = (cross(y, z), cross(z, x), cross(x, y));
            let row = |row: usize| yz[row] * normal[0] + zx[row] * normal[1] + xy[row] * normal[2];
            let (i, j, k) = (row(0), row(1), row(2));
            let side = x[0] * yz[0] + x[1] * yz[1] + x[2] * yz[2];
            let scale =
                (i * i + j * j + k * k).sqrt().max(f32::MIN_POSITIVE).copysign(side).recip();
            (self.skinned[0][lane], self.skinned[1][lane], self.skinned[2][lane]) =
                (i * scale, j * scale, k * scale);
        }
    }
}
