//! Shapes that a body stays out of.

use nalgebra::{Point3, Vector3};

use super::{Vector, widen};
use crate::{Real, math::Lane, solver::chain::Space};

/// Something that a [`WholeBody`](super::WholeBody) stays out of, in model space.
///
/// One that is not finite, or has a normal of zero, is left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Obstacle(pub(crate) Shape);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    HalfSpace { point: Vector, normal: Vector },
    Capsule { ends: [Vector; 2], radius: f64 },
}

impl Obstacle {
    /// Everything behind a plane, such as a wall or a floor. `normal` points to the open side.
    pub fn half_space<T: Real>(point: impl Into<Point3<T>>, normal: impl Into<Vector3<T>>) -> Self {
        Self(Shape::HalfSpace { point: widen(point.into()), normal: widen(normal.into()) })
    }

    /// A ball.
    pub fn sphere<T: Real>(centre: impl Into<Point3<T>>, radius: T) -> Self {
        let centre = centre.into();
        Self::capsule(centre, centre, radius)
    }

    /// Everything within `radius` of the line between two points.
    pub fn capsule<T: Real>(
        from: impl Into<Point3<T>>,
        to: impl Into<Point3<T>>,
        radius: T,
    ) -> Self {
        Self(Shape::Capsule { ends: [from.into(), to.into()].map(widen), radius: radius.widen() })
    }

    pub(crate) fn is_usable(&self) -> bool {
        match self.0 {
            Shape::HalfSpace { point, normal } => point.is_finite() && normal.length().is_normal(),
            Shape::Capsule { ends, radius } => (ends[0] + ends[1] * radius).is_finite(),
        }
    }

    pub(crate) fn in_chain(&self, space: &Space<f64>) -> Self {
        Self(match self.0 {
            Shape::HalfSpace { point, normal } => {
                // Under uneven scale, a normal does not turn as its plane does.
                let across = normal.perpendicular();
                let [u, v, out] =
                    [across, normal.cross(across), normal].map(|it| space.direction_in(it.unit()));
                let normal = u.cross(v).unit();
                let normal = normal * 1.0.signed_as(normal.dot(out));
                Shape::HalfSpace { point: space.point_in(point), normal }
            }
            Shape::Capsule { ends, radius } => Shape::Capsule {
                ends: ends.map(|end| space.point_in(end)),
                radius: radius / space.length_out(Vector::one().unit()),
            },
        })
    }
}

/// How far along each of two segments they come nearest, from 0 to 1.
///
/// Between parallel ones that would jump from end to end, so it leans a little toward the middle.
#[inline]
pub(crate) fn nearest_shares([a, b]: [Vector; 2], [c, d]: [Vector; 2]) -> [f64; 2] {
    let (u, v, w) = (b - a, d - c, a - c);
    let (uu, uv, vv) = (u.dot(u) + 1e-12, u.dot(v), v.dot(v) + 1e-12);
    let (uw, vw, lean) = (u.dot(w), v.dot(w), 1e-3 * uu * vv);
    let first = ((uv * vw - vv * uw + 0.5 * lean) / (uu * vv - uv * uv + lean)).within(0.0, 1.0);
    let second = ((first * uv + vw) / vv).within(0.0, 1.0);
    [((second * uv - uw) / uu).within(0.0, 1.0), second]
}
