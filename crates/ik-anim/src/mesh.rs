//! A triangle mesh that follows a skeleton.

use ik::{
    ModelTransform, Real,
    nalgebra::{Matrix4, Point3, Vector3},
};

use crate::{Error, MorphTarget, error::require};

/// Triangles whose vertices follow joints, by linear blend skinning. See [`Skin`](crate::Skin).
#[derive(Clone, Debug)]
pub struct Mesh {
    positions: Vec<Point3<f32>>,
    normals: Vec<Vector3<f32>>,
    triangles: Vec<[u32; 3]>,
    bindings: Vec<Binding>,
    /// Each vertex's bindings and their weights, which add up to 1, one vertex after another.
    influences: Vec<(u32, f32)>,
    /// How many of those each vertex has. At least 1.
    counts: Vec<u32>,
    targets: Vec<MorphTarget>,
}

/// Ties a [`Mesh`] to one joint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binding {
    joint: Option<usize>,
    inverse_bind: Matrix4<f32>,
}

impl Binding {
    /// `inverse_bind` takes the mesh's vertices into the joint's own frame or, with no joint, into
    /// model space.
    pub fn new(joint: Option<usize>, inverse_bind: Matrix4<f32>) -> Self {
        Self { joint, inverse_bind }
    }

    /// The joint's index.
    pub fn joint(&self) -> Option<usize> {
        self.joint
    }

    /// From the mesh's vertices to the joint's own frame.
    pub fn inverse_bind(&self) -> Matrix4<f32> {
        self.inverse_bind
    }
}

impl Mesh {
    /// A mesh that moves as one piece. With no `normals`, each vertex gets the average of its
    /// triangles', by area.
    ///
    /// # Errors
    /// If a triangle names a missing vertex, or there is not a normal for each position.
    pub fn rigid(
        positions: Vec<Point3<f32>>,
        normals: Option<Vec<Vector3<f32>>>,
        triangles: Vec<[u32; 3]>,
        binding: Binding,
    ) -> Result<Self, Error> {
        let count = positions.len();
        for &vertex in triangles.as_flattened() {
            require!(
                (vertex as usize) < count,
                "a triangle uses vertex {vertex}, and there are {count}"
            );
        }
        let normals = normals.unwrap_or_else(|| average_normals(&positions, &triangles));
        require!(normals.len() == count, "it has {} normals for {count} vertices", normals.len());
        let (bindings, influences, counts, targets) = Default::default();
        let unbound = Self { positions, normals, triangles, bindings, influences, counts, targets };
        Ok(unbound.bound_to(binding))
    }

    /// Makes all of it follow one binding, as a [`rigid`](Self::rigid) mesh does.
    #[must_use]
    pub fn bound_to(self, binding: Binding) -> Self {
        let count = self.positions.len();
        let (influences, counts) = (vec![(0, 1.0); count], vec![1; count]);
        Self { bindings: vec![binding], influences, counts, ..self }
    }

    /// Binds it anew. For each vertex, `weights` gives any number of indices into `bindings`, each
    /// with its weight. They are scaled to add up to 1, and a vertex with none follows the first.
    ///
    /// # Errors
    /// If a weighted binding is missing, or there are not weights for each vertex.
    pub fn skinned<W: IntoIterator<Item = (u32, f32)>>(
        self,
        bindings: Vec<Binding>,
        weights: impl IntoIterator<Item = W>,
    ) -> Result<Self, Error> {
        let (mut influences, mut counts) = (Vec::new(), Vec::with_capacity(self.positions.len()));
        for vertex in weights {
            let start = influences.len();
            influences.extend(vertex.into_iter().filter(|&(_, weight)| weight > 0.0));
            if influences.len() == start {
                influences.push((0, 1.0));
            }
            let own = &mut influences[start..];
            let sum: f32 = own.iter().map(|(_, weight)| weight).sum();
            own.iter_mut().for_each(|(_, weight)| *weight /= sum);
            counts.push(own.len() as u32);
        }
        let (sets, vertices, joints) = (counts.len(), self.positions.len(), bindings.len());
        require!(sets == vertices, "it has {sets} sets of weights for {vertices} vertices");
        for joint in influences.iter().map(|&(binding, _)| binding as usize) {
            require!(joint < joints, "a vertex follows joint {joint} of a skin of {joints}");
        }
        Ok(Self { bindings, influences, counts, ..self })
    }

    /// Adds morph targets.
    ///
    /// # Errors
    /// If one moves a missing vertex.
    pub fn with_targets(
        mut self,
        targets: impl IntoIterator<Item = MorphTarget>,
    ) -> Result<Self, Error> {
        let count = self.positions.len();
        self.targets.extend(targets);
        for vertex in self.targets.iter().flat_map(MorphTarget::offsets).map(|it| it.0 as usize) {
            require!(vertex < count, "a morph moves vertex {vertex}, and there are {count}");
        }
        Ok(self)
    }

    /// Its morph targets.
    pub fn targets(&self) -> &[MorphTarget] {
        &self.targets
    }

    /// For each binding, the matrix that skins its vertices, which is what a vertex shader needs: the inverse
    /// bind, then the joint's transform in `model` space, then the affine `placement`.
    ///
    /// The placement is applied before rounding to `f32`, so it can bring a far character near the origin.
    /// A joint that `model` lacks stands at the model's origin.
    pub fn matrices<T: Real>(
        &self,
        model: &[ModelTransform<T>],
        placement: &Matrix4<T>,
    ) -> impl ExactSizeIterator<Item = Matrix4<f32>> {
        self.bindings.iter().map(move |binding| {
            let joint = binding.joint.and_then(|joint| model.get(joint));
            let placed = joint.map_or(*placement, |joint| placement * joint.matrix());
            placed.map(|number| number.widen() as f32) * binding.inverse_bind
        })
    }

    /// Indices of vertices, anticlockwise from outside.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Its vertices, before skinning.
    pub fn positions(&self) -> &[Point3<f32>] {
        &self.positions
    }

    /// One for each vertex.
    pub fn normals(&self) -> &[Vector3<f32>] {
        &self.normals
    }

    /// What its weights refer to.
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// For each vertex, indices into the [`bindings`](Self::bindings), with weights that add up to 1.
    pub fn weights(&self) -> impl Iterator<Item = &[(u32, f32)]> {
        let mut rest = &self.influences[..];
        self.counts.iter().filter_map(move |&count| rest.split_off(..count as usize))
    }

    /// For each vertex and each joint that moves it: the joint, the vertex in that joint's frame, and the weight. It is
    /// what [`BodyHints::skin`](ik::BodyHints::skin) takes.
    pub fn influences(&self) -> impl Iterator<Item = (usize, Point3<f32>, f32)> {
        self.positions.iter().zip(self.weights()).flat_map(move |(position, weights)| {
            weights.iter().filter_map(move |&(binding, weight)| {
                let Binding { joint, inverse_bind } = &self.bindings[binding as usize];
                Some(((*joint)?, inverse_bind.transform_point(position), weight))
            })
        })
    }

    /// How many vertices it has.
    pub fn vertex_count(&self) -> usize {
        self.positions.len()
    }
}

fn average_normals(positions: &[Point3<f32>], triangles: &[[u32; 3]]) -> Vec<Vector3<f32>> {
    let mut normals = vec![Vector3::zeros(); positions.len()];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
        triangle.iter().for_each(|&vertex| normals[vertex as usize] += (b - a).cross(&(c - a)));
    }
    normals.iter_mut().for_each(|sum| *sum = sum.try_normalize(0.0).unwrap_or_default());
    normals
}
