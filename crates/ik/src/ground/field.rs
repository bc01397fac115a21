//! Ground from a grid of heights.

use alloc::vec::Vec;

use nalgebra::Point3;

use super::{Ground, Hit, Probe};
use crate::{Error, Placement};

/// A grid of heights, with bilinear patches between them. Probes are taken to run straight down.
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

/// The cell that a coordinate is in, and how far across it.
fn cell(coordinate: f64, count: usize) -> Option<(usize, f64)> {
    let index = (coordinate as usize).min(count - 2);
    (0.0..=(count - 1) as f64).contains(&coordinate).then_some((index, coordinate - index as f64))
}

/// One field serves any number of characters, on any threads.
impl Ground for &HeightField {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let over = self.placement.point_to_model::<f64>(probe.origin);
        let (column, x) = cell(over.x, self.columns)?;
        let (row, z) = cell(over.z, self.heights.len() / self.columns)?;
        let [[a, b], [c, d]] = [row, row + 1].map(|row| {
            [column, column + 1].map(|column| f64::from(self.heights[row * self.columns + column]))
        });
        let (near, far) = (a + (b - a) * x, c + (d - c) * x);
        let point =
            self.placement.point_to_world(Point3::new(over.x, near + (far - near) * z, over.z));
        let normal = [(a - b) * (1.0 - z) + (c - d) * z, 1.0, near - far];
        probe.spans(point).then(|| Hit::new(point, self.placement.normal_to_world(normal.into())))
    }
}

impl Ground for HeightField {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        (&*self).probe(probe)
    }
}
