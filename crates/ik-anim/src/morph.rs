//! Shapes that a mesh takes on by weight, such as a smile.

use ik::nalgebra::Vector3;

/// One weight of a character's morph targets. A rig has a list of them, and clips and meshes know each by
/// its index there.
#[derive(Clone, Debug, PartialEq)]
pub struct Morph {
    name: String,
    mesh: String,
    rest: f32,
}

impl Morph {
    /// Several meshes may each have a morph of one name.
    pub fn new(name: impl Into<String>, mesh: impl Into<String>, rest: f32) -> Self {
        Self { name: name.into(), mesh: mesh.into(), rest }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the mesh that it shapes.
    pub fn mesh(&self) -> &str {
        &self.mesh
    }

    /// Its weight where no clip moves it.
    pub fn rest(&self) -> f32 {
        self.rest
    }
}

/// What a [`Morph`] does to one [`Mesh`](crate::Mesh) at a weight of 1, before skinning.
#[derive(Clone, Debug, PartialEq)]
pub struct MorphTarget {
    morph: usize,
    offsets: Vec<(u32, Vector3<f32>, Vector3<f32>)>,
}

impl MorphTarget {
    /// Each offset is a vertex's index, what is added to its position, and what to its normal. Those that
    /// add nothing are dropped.
    pub fn new(
        morph: usize,
        offsets: impl IntoIterator<Item = (u32, Vector3<f32>, Vector3<f32>)>,
    ) -> Self {
        let moves = |(_, position, normal): &_| [*position, *normal] != [Vector3::zeros(); 2];
        Self { morph, offsets: offsets.into_iter().filter(moves).collect() }
    }

    /// The index of its weight.
    pub fn morph(&self) -> usize {
        self.morph
    }

    /// As for [`new`](Self::new).
    pub fn offsets(&self) -> &[(u32, Vector3<f32>, Vector3<f32>)] {
        &self.offsets
    }
}
