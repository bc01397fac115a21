//! Linear blend skinning.

use fearless_simd::{Level, dispatch, f32x4, f32x16, prelude::*};
use ik::{
    ModelTransform, Real,
    nalgebra::{Matrix4, Point3, Vector3},
};

use crate::Mesh;

/// A matrix by its columns, in one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Columns([f32; 16]);

/// The normals of so many vertices are skinned side by side.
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
        self.matrices.extend(
            mesh.matrices(model, placement)
                .map(|it| Columns(std::array::from_fn(|index| it[index]))),
        );
        self.morph(mesh, morphs);
        dispatch!(Level::new(), simd => self.deform(simd, mesh));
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
    fn deform<S: Simd>(&mut self, simd: S, mesh: &Mesh) {
        let (mut weights, matrices) = (mesh.weights(), &self.matrices[..]);
        // For each vertex, the three axes of its matrix and then its normal.
        let mut block = [f32x16::splat(simd, 0.0); BLOCK];
        let blocks = self.positions.chunks_mut(BLOCK).zip(self.normals.chunks_mut(BLOCK));
        for (positions, normals) in blocks {
            for ((position, normal), row) in positions.iter_mut().zip(&*normals).zip(&mut block) {
                let mut matrix = f32x16::splat(simd, 0.0);
                for &(binding, weight) in weights.next().unwrap_or_default() {
                    matrix += f32x16::load_array_ref(simd, &matrices[binding as usize].0) * weight;
                }
                let (low, high) = matrix.split();
                let ((x, y), (z, origin)) = (low.split(), high.split());
                let placed = origin + x * position.x + y * position.y + z * position.z;
                *position = Point3::new(placed[0], placed[1], placed[2]);
                let normal = f32x4::load_array(simd, [normal.x, normal.y, normal.z, 0.0]);
                *row = low.combine(z.combine(normal));
            }
            let [x, y, z] = skinned_normals(transposed(block));
            for (lane, normal) in normals.iter_mut().enumerate() {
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

/// Each round moves one bit of a number's column into its row.
#[inline(always)]
fn transposed<S: Simd>(mut rows: [f32x16<S>; BLOCK]) -> [f32x16<S>; BLOCK] {
    for _ in 0..BLOCK.ilog2() {
        let old = rows;
        for pair in 0..BLOCK / 2 {
            (rows[pair], rows[BLOCK / 2 + pair]) = old[2 * pair].deinterleave(old[2 * pair + 1]);
        }
    }
    rows
}

#[inline(always)]
fn cross<S: Simd>(a: [f32x16<S>; 3], b: [f32x16<S>; 3]) -> [f32x16<S>; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// By the inverse transpose but for its size, so that uneven scale and mirrors are right.
#[inline(always)]
fn skinned_normals<S: Simd>(block: [f32x16<S>; BLOCK]) -> [f32x16<S>; 3] {
    let [x0, x1, x2, _, y0, y1, y2, _, z0, z1, z2, _, n0, n1, n2, _] = block;
    let (x, y, z) = ([x0, x1, x2], [y0, y1, y2], [z0, z1, z2]);
    let (yz, zx, xy) = (cross(y, z), cross(z, x), cross(x, y));
    let i = yz[0] * n0 + zx[0] * n1 + xy[0] * n2;
    let j = yz[1] * n0 + zx[1] * n1 + xy[1] * n2;
    let k = yz[2] * n0 + zx[2] * n1 + xy[2] * n2;
    let side = x0 * yz[0] + x1 * yz[1] + x2 * yz[2];
    let scale = 1.0 / (i * i + j * j + k * k).sqrt().max(f32::MIN_POSITIVE).copysign(side);
    [i * scale, j * scale, k * scale]
}
