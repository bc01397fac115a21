//! Ground from a grid of heights.

use alloc::vec::Vec;

use nalgebra::{ComplexField, Point3, Vector3};

use super::{Ground, Hit, Probe};
use crate::{Error, Placement};

/// A grid of heights, with bilinear patches between them.
///
/// In its own space Y is up, a row runs along X from the origin, and rows follow each other along Z,
/// all one unit apart. There is no ground beyond its edges, or beside a height that is NaN.
///
/// ```
/// use ik::{Placement, ground::{Ground, HeightField, Probe}};
///
/// let two_metre_cells = Placement::default().with_scale([2.0, 1.0, 2.0]);
/// let mut field = HeightField::new(2, vec![0.0, 0.0, 1.0, 1.0])?.placed(two_metre_cells);
/// let hit = field.probe(&Probe::new([1.0, 5.0, 0.5], [0.0, -9.0, 0.0])).unwrap();
/// assert_eq!(hit.point().y, 0.25);
/// # Ok::<(), ik::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct HeightField {
    columns: usize,
    heights: Vec<f32>,
    placement: Placement,
}

impl HeightField {
    /// `heights` holds whole rows of so many `columns`.
    ///
    /// # Errors
    /// If there are under two rows or columns, or the last row is short.
    pub fn new(columns: usize, heights: Vec<f32>) -> Result<Self, Error> {
        if columns < 2 || heights.len() / 2 < columns || !heights.len().is_multiple_of(columns) {
            let problem = "a height field needs whole rows, and at least two rows and two columns";
            return Err(Error::BadInput { problem });
        }

        Ok(Self { columns, heights, placement: Placement::default() })
    }

    /// Moves, turns and scales it into the world.
    #[must_use]
    pub fn placed(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }
}

impl HeightField {
    /// The shares of a probe at which it enters the grid and leaves it. It goes from `start` by `way`, in the grid's space.
    fn span(&self, start: Point3<f64>, way: Vector3<f64>) -> Option<[f64; 2]> {
        let sizes = [(0, self.columns), (2, self.heights.len() / self.columns)];
        sizes.into_iter().try_fold([0.0_f64, 1.0], |[enter, leave], (axis, count)| {
            let last = (count - 1) as f64;
            if way[axis] == 0.0 {
                return (0.0..=last).contains(&start[axis]).then_some([enter, leave]);
            }
            let [one, other] = [0.0, last].map(|edge| (edge - start[axis]) / way[axis]);
            Some([enter.max(one.min(other)), leave.min(one.max(other))])
                .filter(|it| it[0] <= it[1] && one.is_finite())
        })
    }

    /// Where that probe goes down through the cell that it is in between two of its shares.
    fn hit_in_cell(
        &self,
        start: Point3<f64>,
        way: Vector3<f64>,
        [from, to]: [f64; 2],
    ) -> Option<Hit> {
        let (middle, rows) = (start + way * (0.5 * (from + to)), self.heights.len() / self.columns);
        let (column, row) =
            ((middle.x as usize).min(self.columns - 2), (middle.z as usize).min(rows - 2));
        let [[a, b], [c, d]] = [row, row + 1].map(|row| {
            [column, column + 1].map(|column| f64::from(self.heights[row * self.columns + column]))
        });
        let (entry, twist) = (start + way * from, a - b - c + d);
        let (x, z) = (entry.x - column as f64, entry.z - row as f64);
        let slopes = |x: f64, z: f64| [b - a + twist * z, c - a + twist * x];
        // The probe's height over the patch is a quadratic in its share.
        let (gap, [across, along]) =
            (entry.y - (a + (b - a) * x + (c - a) * z + twist * x * z), slopes(x, z));
        let (closing, bend) = (across * way.x + along * way.z - way.y, twist * way.x * way.z);
        let root = ComplexField::sqrt(closing * closing + 4.0 * bend * gap);
        let share = if closing > 0.0 {
            2.0 * gap / (closing + root)
        } else {
            (root - closing) / (2.0 * bend)
        };
        (-1e-12..=to - from + 1e-12).contains(&share).then(|| {
            let [across, along] = slopes(x + way.x * share, z + way.z * share);
            let normal = self.placement.normal_to_world([-across, 1.0, -along].into());
            Hit::new(self.placement.point_to_world(entry + way * share), normal)
        })
    }
}

/// One field serves any number of characters, on any threads.
impl Ground for &HeightField {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let start = self.placement.point_to_model::<f64>(probe.origin);
        let way = self.placement.point_to_model::<f64>(probe.origin + *probe.direction) - start;
        // An endless probe is cut to a length that no grid has.
        let way = way * probe.length.min(1e12);
        let [mut from, leave] = self.span(start, way)?;
        loop {
            let next_line = |axis: usize| {
                let (at, sign) = (start[axis] + way[axis] * from, way[axis].signum());
                (sign * (ComplexField::floor(sign * at + 1e-9) + 1.0) - start[axis]) / way[axis]
            };
            let to =
                [0, 2].map(next_line).into_iter().filter(|&it| it > from).fold(leave, f64::min);
            let hit = self.hit_in_cell(start, way, [from, to]);
            if hit.is_some() || to >= leave {
                return hit;
            }
            from = to;
        }
    }
}

impl Ground for HeightField {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        (&*self).probe(probe)
    }
}
