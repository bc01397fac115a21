//! From one parameter, or two, to the weights of the points around it.

use delaunator::Point;
use ik::nalgebra::Vector2;

use crate::{Error, error::require};

/// The search for a triangle is linear in the points, so their number is bounded.
const MOST_POINTS: usize = 10_000;
/// Points that are nearer than this share of the plane's size are in one place.
const NEAREST: f64 = 1e-7;

/// A blend space of one dimension, such as speed.
///
/// ```
/// let speeds = ik_anim::BlendLine::new([0.0, 4.0, 1.0])?;
/// assert_eq!(speeds.weights(1.75), [(2, 0.75), (1, 0.25)]);
/// # Ok::<(), ik_anim::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct BlendLine {
    /// The points in rising order, each with the index that it was given at.
    points: Vec<(f64, usize)>,
}

impl BlendLine {
    /// Takes its points in any order.
    ///
    /// # Errors
    /// If there are none or over 10,000, if one is not finite, or if two are in one place.
    pub fn new(points: impl IntoIterator<Item = f64>) -> Result<Self, Error> {
        let mut points: Vec<_> = points.into_iter().zip(0..).collect();
        check(points.len(), points.iter().map(|it| it.0))?;
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        for pair in points.windows(2) {
            require!(pair[0].0 < pair[1].0, "two points of a blend space are at {}", pair[0].0);
        }
        Ok(Self { points })
    }

    /// The indices of the points on either side, with weights that add up to 1. Beyond an end, that
    /// point has it all, and for NaN the lowest does.
    pub fn weights(&self, at: f64) -> [(usize, f64); 2] {
        let next = self.points.partition_point(|point| point.0 <= at);
        let (low, high) =
            (self.points[next.saturating_sub(1)], self.points[next.min(self.points.len() - 1)]);
        let share = if high.0 > low.0 { (at - low.0) / (high.0 - low.0) } else { 0.0 };
        [(low.1, 1.0 - share), (high.1, share)]
    }
}

/// A blend space of two dimensions, such as speed and direction, in Delaunay triangles.
///
/// Each axis is first scaled to the span of its points, so their units do not matter.
///
/// ```
/// let aims = ik_anim::BlendPlane::new([[0.0, 0.0], [90.0, 0.0], [0.0, 1.0]])?;
/// let mut weights = aims.weights([45.0, 0.25]);
/// weights.sort_by_key(|&(point, _)| point);
/// assert_eq!(weights, [(0, 0.25), (1, 0.5), (2, 0.25)]);
/// # Ok::<(), ik_anim::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct BlendPlane {
    /// The points, scaled to run from 0 to 1 on each axis.
    points: Vec<Vector2<f64>>,
    corner: Vector2<f64>,
    size: Vector2<f64>,
    triangles: Vec<[usize; 3]>,
    /// The edges of the hull, or those from point to point if all the points are in a line.
    edges: Vec<[usize; 2]>,
}

impl BlendPlane {
    /// Takes its points in any order. They may lie in a line.
    ///
    /// # Errors
    /// As for [`BlendLine::new`].
    pub fn new(points: impl IntoIterator<Item = [f64; 2]>) -> Result<Self, Error> {
        let given: Vec<_> = points.into_iter().map(Vector2::from).collect();
        check(given.len(), given.iter().flatten().copied())?;
        let corner = given.iter().fold(given[0], |low, it| low.inf(it));
        let size = given.iter().fold(given[0], |high, it| high.sup(it)) - corner;
        let size = size.map(|span| if span > 0.0 { span } else { 1.0 });
        let points: Vec<_> = given.iter().map(|it| (it - corner).component_div(&size)).collect();
        for (index, point) in points.iter().enumerate() {
            let is_alone = points[..index].iter().all(|other| (other - point).amax() > NEAREST);
            let at = given[index];
            require!(is_alone, "two points of a blend space are at [{}, {}]", at.x, at.y);
        }

        let sites: Vec<_> = points.iter().map(|it| Point { x: it.x, y: it.y }).collect();
        let delaunator::Triangulation { triangles, mut hull, .. } = delaunator::triangulate(&sites);
        let area = |[a, b, c]: [usize; 3]| (points[b] - points[a]).perp(&(points[c] - points[a]));
        let mut triangles = triangles.as_chunks().0.to_vec();
        triangles.retain(|&triangle| area(triangle).abs() > 1e-12);
        if triangles.is_empty() {
            let axis = usize::from(points.iter().all(|it| it.x == 0.0));
            hull = (0..points.len()).collect();
            hull.sort_by(|&a, &b| points[a][axis].total_cmp(&points[b][axis]));
        }
        if !triangles.is_empty() || hull.len() == 1 {
            hull.push(hull[0]);
        }
        let edges = hull.windows(2).map(|pair| [pair[0], pair[1]]).collect();
        Ok(Self { points, corner, size, triangles, edges })
    }

    /// The indices of the corners of the triangle around `at`, with barycentric weights. A place outside
    /// is moved to the nearest one on the hull, and a NaN counts as that axis's lowest.
    pub fn weights(&self, at: [f64; 2]) -> [(usize, f64); 3] {
        let at = (Vector2::from(at) - self.corner).component_div(&self.size);
        let at = at.map(|it| if it.is_nan() { 0.0 } else { it.clamp(-1e6, 1e6) });
        for &corners in &self.triangles {
            let [a, b, c] = corners.map(|corner| self.points[corner] - at);
            let areas = [b.perp(&c), c.perp(&a), a.perp(&b)];
            let whole: f64 = areas.iter().sum();
            if areas.iter().all(|area| area / whole >= -1e-9) {
                return [0, 1, 2].map(|it| (corners[it], (areas[it] / whole).max(0.0)));
            }
        }
        let nearest = self.edges.iter().map(|&[from, to]| {
            let (along, away) = (self.points[to] - self.points[from], at - self.points[from]);
            let share = (away.dot(&along) / along.norm_squared().max(1e-30)).clamp(0.0, 1.0);
            ((away - along * share).norm_squared(), [(from, 1.0 - share), (to, share), (to, 0.0)])
        });
        nearest.min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1).unwrap_or_default()
    }
}

fn check(count: usize, mut numbers: impl Iterator<Item = f64>) -> Result<(), Error> {
    require!(
        (1..=MOST_POINTS).contains(&count),
        "a blend space needs 1 to {MOST_POINTS} points, and this has {count}"
    );
    require!(numbers.all(|it| (it * 2.0).is_finite()), "a point of a blend space is not finite");
    Ok(())
}
