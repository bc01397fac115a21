//! A centripetal Catmull-Rom curve (Yuksel, Schaefer and Keyser 2011), and steps of a given length along it.

use ik_smooth::cubic_in_time;
use nalgebra::Vector3;

use crate::math::{Real, Vec3};

/// A step is looked for in strides of about this share of its length, so that it takes the first place that fits.
const STRIDE: f64 = 0.25;
const BISECTIONS: usize = 14;

/// It goes through these points, and on in a straight line past the last.
pub(super) struct Curve<'a, T>(pub &'a [Vec3<T>]);

/// A place on a curve. Past the last point, the share is a distance.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place<T> {
    pub span: usize,
    share: T,
}

impl<T: Real> Curve<'_, T> {
    pub fn is_past_end(&self, place: Place<T>) -> bool {
        place.span + 1 >= self.0.len()
    }

    pub fn point(&self, place: Place<T>) -> Vec3<T> {
        let (points, last) = (self.0, self.0.len() - 1);
        if self.is_past_end(place) {
            let mut ways = points.iter().rev().map(|&it| (points[last] - it).unit());
            let way = ways.find(|&way| way != Vec3::zero()).unwrap_or_default();
            return points[last] + way * place.share;
        }
        let [a, b, c, d] =
            [0, 1, 2, 3].map(|it| points[(place.span + it).saturating_sub(1).min(last)]);
        let [first, span, third] = [b - a, c - b, d - c].map(|chord| chord.length().sqrt());
        let keys = [(-first, a), (T::zero(), b), (span, c), (span + third, d)];
        cubic_in_time(keys.map(|(time, it)| (time, Vector3::from(it))), span * place.share).into()
    }

    /// The first place after `from` that is `length` away from it in a straight line.
    pub fn step(&self, from: Place<T>, length: T) -> Place<T> {
        let (origin, mut near) = (self.point(from), from);
        let is_near = |place| (self.point(place) - origin).length() < length;
        let mut far = near;
        // A span that is shorter than the step takes four strides, and a longer one ends it in about as many.
        for _ in 0..8 * self.0.len() + 32 {
            far.share = match self.is_past_end(near) {
                true => near.share + length,
                false => {
                    let chord = (self.0[near.span + 1] - self.0[near.span]).length();
                    let stride = (length / chord).min(T::one()) * T::of(STRIDE);
                    (near.share + stride).at_most(T::one())
                }
            };
            if !is_near(far) {
                break;
            } else if far.share == T::one() && !self.is_past_end(far) {
                far = Place { span: far.span + 1, share: T::zero() };
            }
            near = far;
        }
        for _ in 0..BISECTIONS {
            let middle = Place { share: (near.share + far.share) * T::of(0.5), ..near };
            if is_near(middle) { near = middle } else { far = middle }
        }
        far
    }
}
