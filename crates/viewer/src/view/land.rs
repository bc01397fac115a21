//! A walk's ground and platforms, as meshes in view space.

use std::sync::{Arc, LazyLock};

use ik::nalgebra::{Matrix4, Point3, Vector3};
use ik_anim::{Binding, Mesh};

use super::{camera::Lens, skinned::Skinned};
use crate::{explain::course::Course, stage::WalkOutline};

/// In legs: how much ground shows beside the feet and beyond the ends of the walk, and how thick a
/// platform looks.
const MARGIN: [f64; 2] = [0.55, 4.0];
const THICKNESS: f64 = 0.12;

/// From 0 to 1 on each axis.
static CUBE: LazyLock<Option<Mesh>> = LazyLock::new(|| {
    let faces = (0..3).flat_map(|axis| [(axis, 0.0), (axis, 1.0)]).flat_map(|(axis, side)| {
        let [out, u, v] = [0, 1, 2].map(|turn| Vector3::ith((axis + turn) % 3, 1.0));
        let ([u, v], corner) = (if side > 0.0 { [u, v] } else { [v, u] }, (out * side).into());
        [[corner, corner + u, corner + u + v], [corner, corner + u + v, corner + v]]
    });
    faceted(faces, Point3::origin())
});

#[derive(Default)]
pub struct Land {
    /// What can be stood on, and walls.
    pub ground: [Skinned; 2],
    pub platforms: Skinned,
}

/// Each triangle has vertices of its own, so that edges stay sharp.
fn faceted(triangles: impl Iterator<Item = [Point3<f64>; 3]>, from: Point3<f64>) -> Option<Mesh> {
    let corners: Vec<_> = triangles.flatten().map(|at| (at - from).cast().into()).collect();
    let indices = (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]);
    Mesh::rigid(corners, None, indices.collect(), Binding::new(None, Matrix4::identity())).ok()
}

/// The ground around some places, as floors and walls, and the point that its vertices are measured from.
pub fn ground(walk: &WalkOutline, places: &[Point3<f64>]) -> ([Arc<[Mesh]>; 2], Point3<f64>) {
    let triangles = walk.terrain.triangles(places, MARGIN.map(|legs| legs * walk.leg_length));
    let from = places.first().copied().unwrap_or_default();
    let is_wall = |[a, b, c]: &[Point3<f64>; 3]| {
        let normal = (b - a).cross(&(c - a));
        normal.dot(&walk.terrain.up()).abs() < 0.3 * normal.norm()
    };
    let part = |walls| faceted(triangles.iter().copied().filter(|it| is_wall(it) == walls), from);
    ([false, true].map(|walls| part(walls).into_iter().collect()), from)
}

impl Land {
    pub fn pose(&mut self, walk: Option<(&WalkOutline, &Course)>, seconds: f64, lens: &Lens) {
        let Some((walk, Course { ground: (meshes, from), .. })) = walk else {
            self.ground.iter_mut().for_each(Skinned::clear);
            return self.platforms.clear();
        };
        for (part, meshes) in self.ground.iter_mut().zip(meshes) {
            part.place(meshes, vec![lens.view().prepend_translation(&from.coords)]);
        }
        let depth = *walk.terrain.up() * walk.leg_length * THICKNESS;
        let boxes = walk.terrain.platforms(seconds).map(|[corner, along, _, across]| {
            let sides = [across - corner, depth, along - corner].map(|side| side.push(0.0));
            let origin = (corner - depth).to_homogeneous();
            lens.view() * Matrix4::from_columns(&[sides[0], sides[1], sides[2], origin])
        });
        let boxes: Vec<_> = boxes.collect();
        let cubes = match self.platforms.meshes.len() == boxes.len() {
            true => self.platforms.meshes.clone(),
            false => boxes.iter().filter_map(|_| CUBE.clone()).collect(),
        };
        self.platforms.place(&cubes, boxes);
    }
}
