//! What a character's meshes say of its joints: which of them deform it, and what shape each one carries.

use alloc::{collections::BTreeMap, vec::Vec};

use super::point_tree::{Vector, mean};
use crate::ModelTransform;

/// A joint deforms the mesh if it has this much weight in some vertex.
const DEFORMING: f64 = 0.05;
/// A vertex is part of a joint's shape from this weight on.
const CARRIED: f64 = 0.4;

/// For each joint that deforms, the corners of the convex hull of its vertices, in its own frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hulls(BTreeMap<usize, Vec<Vector>>);

impl Hulls {
    /// Takes each joint, point and weight. A hull keeps only the farthest point in each of 124 directions.
    pub fn new(influences: impl Iterator<Item = (usize, [f64; 3], f64)>) -> Self {
        let digits =
            |index: i32| [index % 5, index / 5 % 5, index / 25].map(|it| f64::from(it - 2));
        let directions: Vec<_> = (0..125).map(digits).filter(|it| *it != [0.0; 3]).collect();
        let mut farthest = BTreeMap::<usize, Vec<(f64, [f64; 3])>>::new();
        for (joint, point @ [x, y, z], weight) in influences {
            if weight < DEFORMING || !(x + y + z + weight).is_finite() {
                continue;
            }
            let corners = farthest.entry(joint).or_default();
            if weight >= CARRIED {
                corners.resize(directions.len(), (f64::MIN, point));
                for (corner, way) in corners.iter_mut().zip(&directions) {
                    let distance = way[0] * x + way[1] * y + way[2] * z;
                    if distance > corner.0 {
                        *corner = (distance, point);
                    }
                }
            }
        }
        let hull = |corners: Vec<(f64, [f64; 3])>| {
            let mut points: Vec<_> = corners.into_iter().map(|(_, point)| point).collect();
            points.sort_by_key(|point| point.map(f64::to_bits));
            points.dedup();
            points.into_iter().map(Vector::from).collect()
        };
        Self(farthest.into_iter().map(|(joint, corners)| (joint, hull(corners))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn deforms(&self, joint: usize) -> bool {
        self.0.contains_key(&joint)
    }

    /// The corners of a joint's hull, in its own frame.
    pub fn of(&self, joint: usize) -> &[Vector] {
        self.0.get(&joint).map_or(&[], Vec::as_slice)
    }

    /// The corners of a joint's hull, in model space.
    pub fn corners(
        &self,
        joint: usize,
        model: &ModelTransform<f64>,
    ) -> impl Iterator<Item = Vector> {
        self.of(joint).iter().map(|&corner| model.point(corner).coords)
    }

    /// The middle of the far end of a joint's hull, in its own frame. A hull that lies all round its joint has none.
    pub fn tip(&self, joint: usize, model: &ModelTransform<f64>) -> Option<Vector> {
        let origin = model.position().coords;
        let corners: Vec<_> = self.corners(joint, model).map(|corner| corner - origin).collect();
        let size = corners.iter().map(Vector::norm).fold(0.0, f64::max);
        let far_end = |way: Vector| {
            let length = corners.iter().map(|corner| corner.dot(&way)).fold(0.0, f64::max);
            mean(corners.iter().copied().filter(|corner| corner.dot(&way) > 0.75 * length))
        };
        let way = mean(corners.iter().copied()).try_normalize(0.2 * size)?;
        model.inverse_direction(far_end(far_end(way)))
    }
}
