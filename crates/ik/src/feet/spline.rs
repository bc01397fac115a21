//! The gentlest curve that follows one signal and stays between two others. It shapes the pelvis's path and the arch
//! of a swing.
//!
//! The curve is a uniform quadratic B-spline, so the second differences of its control points are its acceleration.
//! The points minimise a sum of squares: those differences, the distances from what is wanted, and whatever passes a
//! bound. The normal equations have five diagonals. They are solved again for each bound that joins the active set.

use super::channel::Channel;
use crate::math::Lane;

pub(super) const POINTS: usize = 16;
/// Control point `i` lies `i - 0.5` spans along the curve.
pub(super) const SPANS: f32 = (POINTS - 2) as f32;
const MOST_ROUNDS: usize = 8;
/// A bound may be passed by this much before it joins the active set.
const TOLERANCE: f32 = 2e-3;
/// The weight of an active bound, where that of a second difference is 1.
const FIRMNESS: f32 = 30.0;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Spline(pub [f32; POINTS]);

/// What is asked of one control point.
#[derive(Clone, Copy, Debug)]
pub(super) struct Knot {
    pub wanted: f32,
    /// The weight of the distance from that, where that of a second difference is 1.
    pub weight: f32,
    pub low: f32,
    pub high: f32,
}

impl Knot {
    pub const FREE: Self = Self { wanted: 0.0, weight: 1e-6, low: f32::MIN, high: f32::MAX };

    pub fn fixed(at: f32) -> Self {
        Self { wanted: at, weight: f32::INFINITY, ..Self::FREE }
    }

    pub fn raise(&mut self, by: f32) {
        (self.wanted, self.low, self.high) = (self.wanted + by, self.low + by, self.high + by);
    }

    /// The weight with which a curve follows what is wanted at a `frequency`, in radians a second. `span` is in seconds.
    pub fn weight_of(frequency: f32, span: f32) -> f32 {
        let squared = frequency * frequency * span * span;
        squared * squared
    }

    /// The first two knots of a curve that starts at this value, with this change in a span.
    pub fn starting(value: f32, slope: f32) -> [Self; 2] {
        [Self::fixed(value - 0.5 * slope), Self::fixed(value + 0.5 * slope)]
    }
}

impl Spline {
    /// Its value so many spans along, and its change in a span there.
    #[inline]
    pub fn at(&self, spans: f32) -> Channel<f32> {
        let spans = spans.within(0.0, SPANS);
        let first = (spans as usize).min(POINTS - 3);
        let (share, [a, b, c]) = (spans - first as f32, [0, 1, 2].map(|it| self.0[first + it]));
        let (slope, bend) = (b - a, a - 2.0 * b + c);
        Channel {
            value: 0.5 * (a + b) + share * (slope + 0.5 * share * bend),
            rate: slope + share * bend,
        }
    }

    /// As [`fit`](Self::fit), for a curve that is added to a `base`. It is their sum that is gentle.
    pub(super) fn fit_over(mut knots: [Knot; POINTS], base: [f32; POINTS]) -> Self {
        knots.iter_mut().zip(base).for_each(|(knot, by)| knot.raise(by));
        let sum = Self::fit(&knots);
        Self(core::array::from_fn(|it| sum.0[it] - base[it]))
    }

    pub(super) fn fit(knots: &[Knot; POINTS]) -> Self {
        let mut active = [None; POINTS];
        let mut spline = Self::solve(knots, &active);
        for _ in 0..MOST_ROUNDS {
            let (mut worst, mut has_changed) = ((TOLERANCE, None), false);
            for (index, (knot, &point)) in knots.iter().zip(&spline.0).enumerate() {
                let bound = point.within(knot.low, knot.high);
                match active[index] {
                    Some(_) if bound == point => (active[index], has_changed) = (None, true),
                    None if (bound - point).abs() > worst.0 => {
                        worst = ((bound - point).abs(), Some((index, bound)));
                    }
                    _ => {}
                }
            }
            match worst.1 {
                Some((index, bound)) => active[index] = Some(bound),
                None if has_changed => {}
                None => break,
            }
            spline = Self::solve(knots, &active);
        }
        spline
    }

    /// Gaussian elimination needs no pivoting here, since the matrix is positive definite.
    fn solve(knots: &[Knot; POINTS], active: &[Option<f32>; POINTS]) -> Self {
        // Each row has its diagonal, the two entries after that, and its right-hand side.
        let mut rows = [[6.0, -4.0, 1.0, 0.0]; POINTS + 2];
        (rows[0], rows[1]) = ([1.0, -2.0, 1.0, 0.0], [5.0, -4.0, 1.0, 0.0]);
        (rows[POINTS - 2], rows[POINTS - 1]) = ([5.0, -2.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0]);
        for (index, (knot, bound)) in knots.iter().zip(active).enumerate() {
            let [pivot, next, far, right] = rows[index];
            let (firmness, bound) = bound.map_or((0.0, 0.0), |bound| (FIRMNESS, bound));
            let inverse = 1.0 / (pivot + knot.weight + firmness);
            let known = match knot.weight.is_finite() {
                true => (right + knot.weight * knot.wanted + firmness * bound) * inverse,
                false => knot.wanted,
            };
            rows[index + 1][0] -= next * next * inverse;
            rows[index + 1][1] -= next * far * inverse;
            rows[index + 1][3] -= next * known;
            rows[index + 2][0] -= far * far * inverse;
            rows[index + 2][3] -= far * known;
            rows[index] = [0.0, next * inverse, far * inverse, known];
        }
        let (mut points, mut later) = ([0.0; POINTS], [0.0; 2]);
        for (point, [_, next, far, known]) in points.iter_mut().zip(&rows[..POINTS]).rev() {
            *point = known - next * later[0] - far * later[1];
            later = [*point, later[0]];
        }
        Self(points)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sum that `fit` should minimise, written out plainly.
    fn cost(points: &[f32; POINTS], knots: &[Knot; POINTS]) -> f64 {
        let square = |number: f32| f64::from(number).powi(2);
        let bends = points.windows(3).map(|it| square(it[0] - 2.0 * it[1] + it[2]));
        let rest = points.iter().zip(knots).skip(2).map(|(&point, knot)| {
            f64::from(knot.weight) * square(point - knot.wanted)
                + f64::from(FIRMNESS) * square(point - point.clamp(knot.low, knot.high))
        });
        bends.chain(rest).sum()
    }

    #[test]
    fn no_nudge_of_a_free_point_lowers_the_cost() {
        let mut knots: [Knot; POINTS] = core::array::from_fn(|it| Knot {
            wanted: it as f32 * 0.05,
            weight: 0.02,
            ..Knot::FREE
        });
        knots[..2].copy_from_slice(&Knot::starting(0.1, -0.02));
        (knots[6].high, knots[7].high, knots[12].low) = (0.0, 0.3, 0.9);
        let spline = Spline::fit(&knots);
        let start = spline.at(0.0);
        assert!((start.value - 0.1).abs() + (start.rate + 0.02).abs() < 1e-6);
        assert!(spline.0[6] < 0.01 && spline.0[12] > 0.89);
        for (index, nudge) in (2..POINTS).flat_map(|index| [(index, 1e-3), (index, -1e-3)]) {
            let mut other = spline.0;
            other[index] += nudge;
            assert!(cost(&other, &knots) > cost(&spline.0, &knots));
        }
    }
}
