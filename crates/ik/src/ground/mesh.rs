//! Ground from triangles.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use nalgebra::Point3;
use rstar::{AABB, RTree, RTreeObject};

use super::{Ground, Hit, Probe};

/// Triangles reach this share past their edges, so that no probe slips between two.
const OVERLAP: f64 = 1e-9;

/// Triangles in world space, which are hit from either side. It needs the `mesh` feature.
///
/// ```
/// use ik::ground::{Ground, Probe, TriangleMesh};
///
/// let mut ramp = TriangleMesh::new([[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 2.0]]]);
/// let hit = ramp.probe(&Probe::new([0.0, 2.0, 1.0], [0.0, -3.0, 0.0])).unwrap();
/// assert_eq!(hit.point().y, 0.5);
/// ```
#[derive(Clone, Debug)]
pub struct TriangleMesh {
    tree: RTree<Triangle>,
}

#[derive(Clone, Debug)]
struct Triangle([Point3<f64>; 3]);

impl RTreeObject for Triangle {
    type Envelope = AABB<[f64; 3]>;

    fn envelope(&self) -> Self::Envelope {
        AABB::from_points(&self.0.map(Into::into))
    }
}

impl Triangle {
    /// The distance along the probe, by Cramer's rule.
    fn distance(&self, probe: &Probe) -> Option<f64> {
        let [corner, second, third] = self.0;
        let (one, other, from) = (second - corner, third - corner, probe.origin - corner);
        let (normal, moment) = (one.cross(&other), from.cross(&probe.direction));
        let facing = -probe.direction.dot(&normal);
        let [u, v, distance] =
            [other.dot(&moment), -one.dot(&moment), from.dot(&normal)].map(|it| it / facing);
        let is_inside = u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP;
        (is_inside && (0.0..=probe.length).contains(&distance)).then_some(distance)
    }
}

impl TriangleMesh {
    /// Triangles that are not finite are left out.
    pub fn new<P: Into<Point3<f64>>>(triangles: impl IntoIterator<Item = [P; 3]>) -> Self {
        let triangles = triangles.into_iter().map(|corners| Triangle(corners.map(Into::into)));
        let finite =
            triangles.filter(|it| it.0.iter().all(|at| at.coords.norm_squared().is_finite()));
        Self { tree: RTree::bulk_load(finite.collect::<Vec<_>>()) }
    }

    /// Its triangles, in no particular order.
    pub fn triangles(&self) -> impl Iterator<Item = [Point3<f64>; 3]> {
        self.tree.iter().map(|triangle| triangle.0)
    }
}

/// One mesh serves any number of characters, on any threads.
impl Ground for &TriangleMesh {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let bounds = AABB::from_corners(probe.origin.into(), probe.at(probe.length).into());
        let mut nearest: Option<(f64, [Point3<f64>; 3])> = None;
        // Unlike the iterator, this walk of the tree never allocates.
        let _ = self.tree.locate_in_envelope_intersecting_int(bounds, |triangle| {
            let distance = triangle.distance(probe);
            let nearer = distance.filter(|&it| nearest.is_none_or(|(best, _)| it < best));
            nearest = nearer.map(|distance| (distance, triangle.0)).or(nearest);
            ControlFlow::<()>::Continue(())
        });
        let (distance, [a, b, c]) = nearest?;
        let normal = (b - a).cross(&(c - a)).normalize();
        Some(Hit::new(probe.at(distance), normal * -normal.dot(&probe.direction).signum()))
    }
}

impl Ground for TriangleMesh {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        (&*self).probe(probe)
    }
}
