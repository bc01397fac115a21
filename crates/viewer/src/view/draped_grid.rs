//! A grid that lies on a walk's ground. With no edge in sight, nothing else shows its shape, or that it goes by.

use ik::nalgebra::{Point3, Vector3};

use crate::stage::WalkInfo;

/// In legs: how far apart the lines are, and how far above the ground, so that it does not hide them.
const SPACING: f64 = 0.75;
const LIFT: f64 = 0.006;

/// The lines within `reach` of a place, in the world.
pub fn lines(walk: &WalkInfo, at: Point3<f64>, reach: f64) -> Vec<[Point3<f64>; 2]> {
    let (up, along) = (*walk.terrain.up(), *walk.terrain.along());
    let (spacing, lift) = (SPACING * walk.leg_length, up * LIFT * walk.leg_length);
    let (ways, mut lines) = ([along, up.cross(&along)], Vec::new());
    for triangle in walk.terrain.triangles(&[at], [reach; 2]) {
        let spans = ways.map(|way| {
            let ([a, b, c], middle) = (triangle.map(|it| it.coords.dot(&way)), at.coords.dot(&way));
            [a.min(b).min(c).max(middle - reach), a.max(b).max(c).min(middle + reach)]
        });
        if spans.iter().any(|[low, high]| low > high) {
            continue;
        }
        for (way, [low, high]) in ways.into_iter().zip(spans) {
            let steps = (low / spacing).ceil() as i64..=(high / spacing).floor() as i64;
            let cuts = steps.filter_map(|step| cut(triangle, way, step as f64 * spacing));
            lines.extend(cuts);
        }
        // A riser that faces away is hidden, so only its edges tell one tread from the next.
        let [a, b, c] = triangle;
        let is_level = |way: Vector3<f64>| way.dot(&up).abs() < 1e-3 * way.norm();
        if is_level((b - a).cross(&(c - a))) {
            lines.extend(
                [[a, b], [b, c], [c, a]].into_iter().filter(|[from, to]| is_level(to - from)),
            );
        }
    }
    lines.into_iter().map(|ends| ends.map(|end| end + lift)).collect()
}

/// Where a triangle crosses the plane that is this `distance` along a `way`.
fn cut([a, b, c]: [Point3<f64>; 3], way: Vector3<f64>, distance: f64) -> Option<[Point3<f64>; 2]> {
    let mut ends = [[a, b], [b, c], [c, a]].into_iter().filter_map(|[from, to]| {
        let [start, end] = [from, to].map(|at| at.coords.dot(&way) - distance);
        ((start < 0.0) != (end < 0.0)).then(|| from.lerp(&to, start / (start - end)))
    });
    Some([ends.next()?, ends.next()?])
}
