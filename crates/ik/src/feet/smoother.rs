//! The gentlest curve that follows one signal and stays under another. It shapes the pelvis's path
//! and the arch of a swing.
//!
//! The curve is a uniform cubic B-spline. Its control points minimise a sum of squares: the distance
//! from what is wanted, the second differences, and whatever passes the bound. The normal equations
//! have five diagonals, and are solved again until the set of knots that press on the bound settles.

const MOST_ROUNDS: usize = 6;
const BEND: [f32; 3] = [1.0, -2.0, 1.0];
const VALUE: [f32; 3] = [1.0 / 6.0, 4.0 / 6.0, 1.0 / 6.0];

/// The spline between the middle two of four control points.
#[inline]
pub(super) fn spline([a, b, c, d]: [f32; 4], t: f32) -> f32 {
    let (bend, twist) = (a - 2.0 * b + c, d - a + 3.0 * (b - c));
    b + bend / 6.0 + t * (0.5 * (c - a) + t * (0.5 * bend + t * twist / 6.0))
}

/// The spline at the knot of a control point that is not an end.
#[inline]
pub(super) fn at_knot(points: &[f32], knot: usize) -> f32 {
    VALUE[0] * (points[knot - 1] + points[knot + 1]) + VALUE[1] * points[knot]
}

/// A height that the curve should not pass at one knot.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bound {
    pub height: f32,
    /// Beside a weight of 1 for what is wanted. 0 is no bound.
    pub weight: f32,
}

/// The diagonal, the two above it, and the right-hand side.
#[derive(Clone, Copy)]
struct Equations<const N: usize>([[f32; 4]; N]);

/// Changes `points` from what is wanted to what is gentle. The first and last `fixed` stay as they are.
pub(super) fn smooth<const N: usize>(
    points: &mut [f32; N],
    fixed: [usize; 2],
    stiffness: f32,
    bounds: &[Bound; N],
) {
    let (wanted, free) = (*points, fixed[0]..N - fixed[1]);
    let mut plain = Equations(wanted.map(|want| [1.0, 0.0, 0.0, want]));
    (1..N - 1).for_each(|knot| plain.add(knot, BEND, 0.0, stiffness));
    let pressing = |points: &[f32; N]| {
        let presses = |&knot: &usize| {
            bounds[knot].weight > 0.0 && at_knot(points, knot) > bounds[knot].height
        };
        (1..N - 1).filter(presses).fold(0_u32, |set, knot| set | 1 << knot)
    };
    let mut active = pressing(points);
    for _ in 0..MOST_ROUNDS {
        let mut equations = plain;
        for knot in (1..N - 1).filter(|knot| active >> knot & 1 == 1) {
            equations.add(knot, VALUE, bounds[knot].height, bounds[knot].weight);
        }
        equations.solve(points, free.clone());
        if core::mem::replace(&mut active, pressing(points)) == active {
            break;
        }
    }
}

impl<const N: usize> Equations<N> {
    /// Asks that a weighted sum of three neighbours be `target`.
    #[inline]
    fn add(&mut self, knot: usize, [a, b, c]: [f32; 3], target: f32, weight: f32) {
        let rows = [
            [a * a, a * b, a * c, a * target],
            [b * b, b * c, 0.0, b * target],
            [c * c, 0.0, 0.0, c * target],
        ];
        for (row, terms) in self.0[knot - 1..=knot + 1].iter_mut().zip(rows) {
            row.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * term);
        }
    }

    /// By elimination, which needs no pivoting, since the matrix is positive definite.
    fn solve(&mut self, points: &mut [f32; N], free: core::ops::Range<usize>) {
        let rows = &mut self.0;
        for index in 0..free.end {
            let [pivot, next, far, right] = rows[index];
            // A fixed point is a known term in the rows below it.
            let (inverse, known) = if index < free.start {
                (0.0, points[index])
            } else {
                (1.0 / pivot, right / pivot)
            };
            if let Some(row) = rows.get_mut(index + 1) {
                *row = [
                    row[0] - next * next * inverse,
                    row[1] - next * far * inverse,
                    row[2],
                    row[3] - next * known,
                ];
            }
            if let Some(row) = rows.get_mut(index + 2) {
                (row[0], row[3]) = (row[0] - far * far * inverse, row[3] - far * known);
            }
            rows[index] = [0.0, next * inverse, far * inverse, known];
        }
        for index in free.rev() {
            let ([_, next, far, known], later) =
                (rows[index], |by| points.get(index + by).unwrap_or(&0.0));
            points[index] = known - far * later(2) - next * later(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sum that `smooth` should minimise, written out plainly.
    fn cost(points: &[f32; 12], wanted: &[f32; 12], bounds: &[Bound; 12]) -> f64 {
        let points = points.map(f64::from);
        let near: f64 =
            points.iter().zip(wanted).map(|(&at, &want)| (at - f64::from(want)).powi(2)).sum();
        let rest = points.windows(3).zip(&bounds[1..]).map(|(p, bound)| {
            let over = ((p[0] + 4.0 * p[1] + p[2]) / 6.0 - f64::from(bound.height)).max(0.0);
            20.0 * (p[0] - 2.0 * p[1] + p[2]).powi(2) + f64::from(bound.weight) * over * over
        });
        near + rest.sum::<f64>()
    }

    #[test]
    fn no_nudge_of_a_free_point_lowers_the_cost() {
        let wanted: [f32; 12] = core::array::from_fn(|knot| knot as f32 * 0.05);
        let mut bounds = [Bound { height: 1.0, weight: 500.0 }; 12];
        (bounds[5].height, bounds[6].height) = (0.0, 0.1);
        let mut points = wanted;
        smooth(&mut points, [3, 1], 20.0, &bounds);
        assert_eq!((&points[..3], points[11]), (&wanted[..3], wanted[11]));
        assert!(at_knot(&points, 5) < 0.02);
        for (knot, nudge) in (3..11).flat_map(|knot| [(knot, 1e-3), (knot, -1e-3)]) {
            let mut other = points;
            other[knot] += nudge;
            assert!(cost(&other, &wanted, &bounds) > cost(&points, &wanted, &bounds));
        }
    }
}
