//! A slice of space, with what would happen if the goal were at each place in it.

use ik::{
    Reason,
    nalgebra::{Point3, UnitQuaternion, Vector3},
};

use super::{FLIP, job::Cancel, largest_move};
use crate::stage::{GoalState, Probe};

/// Cells along each side.
pub const CELLS: usize = 72;

/// Halvings of the step between two cells, which leave about 0.2% of the chain's length.
const HALVINGS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Reached,
    Limited,
    TooFar,
    TooClose,
    /// The search gave up, or a weight or another goal held the tip back.
    Unsolved,
}

/// A square that is square to one of the model's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slice {
    corner: Point3<f64>,
    sides: [Vector3<f64>; 2],
}

pub struct ReachMap {
    pub slice: Slice,
    /// Row by row.
    pub cells: Vec<Verdict>,
    pub flips: Vec<Flip>,
}

pub struct Flip {
    pub at: Point3<f64>,
    /// Whether the goal is reached on either side. The other flips matter less.
    pub in_reach: bool,
}

impl Slice {
    /// Through the goal, moved along `axis` by `shift` of the chain's length, and around its root.
    pub fn new(goal: &GoalState, axis: usize, shift: f64) -> Self {
        let reach = Some(goal.reach.farthest()).filter(|it| it.is_normal()).unwrap_or(goal.length);
        let reach = goal.aim.map_or(reach, |_| reach.max((goal.place() - goal.root).norm() * 1.1));
        let sides = [1, 2].map(|next| Vector3::ith((axis + next) % 3, reach * 2.2));
        let mut corner = goal.root - (sides[0] + sides[1]) * 0.5;
        corner[axis] = goal.place()[axis] + shift * goal.length;
        Self { corner, sides }
    }

    /// Each from 0 to 1.
    pub fn at(&self, across: f64, down: f64) -> Point3<f64> {
        self.corner + self.sides[0] * across + self.sides[1] * down
    }

    pub fn cell(&self, index: usize) -> Point3<f64> {
        let share = |cell: usize| (cell as f64 + 0.5) / CELLS as f64;
        self.at(share(index % CELLS), share(index / CELLS))
    }
}

/// A place for the goal, and the chain's joints with it there.
type Sample = (Point3<f64>, Vec<Point3<f64>>);

impl ReachMap {
    pub fn new(
        probe: &mut dyn Probe,
        goal: usize,
        chain: &[usize],
        length: f64,
        slice: Slice,
        cancel: &Cancel,
    ) -> Option<Self> {
        let mut map = Self { slice, cells: Vec::new(), flips: Vec::new() };
        // The last row's samples, overwritten by this row's.
        let mut row: Vec<Option<Sample>> = vec![None; CELLS];
        for index in 0..CELLS * CELLS {
            cancel.check()?;
            let (at, column) = (slice.cell(index), index % CELLS);
            let (reason, joints) = probe.attempt(goal, at, chain);
            map.cells.push(match reason {
                None => Verdict::Reached,
                Some(Reason::Limit) => Verdict::Limited,
                Some(Reason::TooFar) => Verdict::TooFar,
                Some(Reason::TooClose) => Verdict::TooClose,
                Some(_) => Verdict::Unsolved,
            });
            let here = (at, joints);
            let neighbours = [(column.checked_sub(1), 1), (Some(column), CELLS)];
            let mut sample = |at| (at, probe.attempt(goal, at, chain).1);
            map.flips.extend(neighbours.into_iter().find_map(|(column, back)| {
                let at = flip_between(row[column?].as_ref()?, &here, length * FLIP, &mut sample)?;
                Some(Flip {
                    at,
                    in_reach: [map.cells[index], map.cells[index - back]]
                        .contains(&Verdict::Reached),
                })
            }));
            row[column] = Some(here);
        }
        Some(map)
    }

    pub fn share(&self, verdict: Verdict) -> f64 {
        self.cells.iter().filter(|&&cell| cell == verdict).count() as f64 / self.cells.len() as f64
    }
}

/// The farthest that a joint swings round the line from the root to the goal. Bending and
/// straightening do not count, though they are quick near full stretch.
fn swivel(from: &Sample, to: &Sample) -> f64 {
    let [old, new] = [from, to].map(|(goal, joints)| (goal - joints[0]).normalize());
    let carried = UnitQuaternion::rotation_between(&old, &new).unwrap_or_default();
    let out = |line: Vector3<f64>, joint: Vector3<f64>| joint - line * line.dot(&joint);
    let swings = from.1.iter().zip(&to.1).map(|(before, after)| {
        let (before, after) = (carried * out(old, before - from.1[0]), out(new, after - to.1[0]));
        (after - before).norm() - (after.norm() - before.norm()).abs()
    });
    swings.fold(0.0, f64::max)
}

/// A quick swivel, or else a jump that does not shrink with the step.
fn flip_between(
    from: &Sample,
    to: &Sample,
    least: f64,
    sample: &mut impl FnMut(Point3<f64>) -> Sample,
) -> Option<Point3<f64>> {
    if swivel(from, to) > least {
        return Some(from.0.lerp(&to.0, 0.5));
    }
    let jump = |from: &Sample, to: &Sample| largest_move(&from.1, &to.1).1;
    let mut ends = (jump(from, to) > least).then(|| [from.clone(), to.clone()])?;
    for _ in 0..HALVINGS {
        let middle = sample(ends[0].0.lerp(&ends[1].0, 0.5));
        let calmer = usize::from(jump(&ends[0], &middle) > jump(&middle, &ends[1]));
        ends[calmer] = middle;
        (jump(&ends[0], &ends[1]) > least).then_some(())?;
    }
    Some(ends[0].0.lerp(&ends[1].0, 0.5))
}
