//! Ground from triangles.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use nalgebra::{Point3, Vector3};
use rstar::{AABB, RTree, RTreeObject};

use super::{Ground, Hit, Probe, Rock};

/// Triangles reach this share past their edges, so that no probe slips between two.
const OVERLAP: f64 = 1e-9;
/// Two triangles are equally near if their distances differ by about this share.
const TIE: f64 = 1e-4;

/// Triangles in world space, which are hit from either side. It needs the `mesh` feature.
///
/// As [`Rock`], each faces the side from which its corners run anticlockwise.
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

    /// Its point that is nearest to another, and its unit normal. One that has no area has neither.
    fn nearest(&self, point: Point3<f64>) -> Option<(Point3<f64>, Vector3<f64>)> {
        let [a, b, c] = self.0;
        let normal = (b - a).cross(&(c - a)).try_normalize(0.0)?;
        let edges = [(a, b - a), (b, c - b), (c, a - c)].into_iter();
        let beyond = edges.filter(|(from, edge)| edge.cross(&(point - from)).dot(&normal) < 0.0);
        let on_edges = beyond.map(|(from, edge)| {
            from + edge * ((point - from).dot(&edge) / edge.norm_squared()).clamp(0.0, 1.0)
        });
        let distance = |it: &Point3<f64>| (it - point).norm_squared();
        let on_edge = on_edges.min_by(|one, other| distance(one).total_cmp(&distance(other)));
        Some((on_edge.unwrap_or(point - normal * (point - a).dot(&normal)), normal))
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

impl Rock for &TriangleMesh {
    fn nearest(&mut self, point: Point3<f64>, within: f64) -> Option<Hit> {
        let [low, high] = [-within, within].map(|it| (point + Vector3::repeat(it)).into());
        let (mut least, mut nearest) = (within, None);
        let _ =
            self.tree.locate_in_envelope_intersecting_int(AABB::from_corners(low, high), |it| {
                if let Some((on, normal)) = it.nearest(point) {
                    // Of the triangles that share an edge, the one that faces the point most squarely tells inside from outside.
                    let distance = (point - on).norm() - TIE * (point - on).dot(&normal).abs();
                    if distance <= least {
                        (least, nearest) = (distance, Some(Hit::new(on, normal)));
                    }
                }
                ControlFlow::<()>::Continue(())
            });
        nearest
    }
}

impl Rock for TriangleMesh {
    fn nearest(&mut self, point: Point3<f64>, within: f64) -> Option<Hit> {
        (&*self).nearest(point, within)
    }
}
