//! One damped least-squares step for a tree of links, in time that is linear in the tree.
//!
//! Every wish is a spring on one link. From the tips inward, each joint's motions are eliminated from
//! its link's 6 by 6 stiffness, and what is left is added to the parent's. From the root outward, each
//! motion then follows from how its parent has moved. This is the articulated-body algorithm, with
//! stiffness for inertia. All links share one origin, so nothing is transformed on the way.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use super::chain::Chain;
use crate::math::{Real, Vec3, accelerated};

type Vector = Vec3<f64>;

/// A turn about the origin and then a shift; or a torque about it and then a force.
pub(crate) type Screw = [f64; 6];

#[inline(always)]
pub(crate) fn screw(first: Vector, second: Vector) -> Screw {
    [first.x, first.y, first.z, second.x, second.y, second.z]
}

#[inline(always)]
fn dot(a: &Screw, b: &Screw) -> f64 {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]) + (a[4] * b[4] + a[5] * b[5])
}

#[inline(always)]
fn add_times(sum: &mut Screw, part: &Screw, factor: f64) {
    sum.iter_mut().zip(part).for_each(|(sum, part)| *sum += part * factor);
}

/// All the springs on one link.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Springs {
    stiffness: [Screw; 6],
    force: Screw,
}

impl Springs {
    /// On one coordinate, which a motion of the link changes by its product with `row`.
    #[inline(always)]
    pub fn add(&mut self, row: Screw, stiffness: f64, force: f64) {
        for (line, part) in self.stiffness.iter_mut().zip(row) {
            add_times(line, &row, part * stiffness);
        }
        add_times(&mut self.force, &row, force);
    }

    /// On a point, along a unit direction.
    #[inline]
    pub fn push(&mut self, point: Vector, way: Vector, stiffness: f64, force: f64) {
        self.add(screw(point.cross(way), way), stiffness, force);
    }

    /// About a unit axis.
    #[inline]
    pub fn twist(&mut self, axis: Vector, stiffness: f64, torque: f64) {
        self.add(screw(axis, Vector::zero()), stiffness, torque);
    }

    /// On a point, in every direction.
    #[inline]
    pub fn pull(&mut self, point: Vector, stiffness: f64, force: Vector) {
        let Vector { x, y, z } = point;
        let rows = [
            [y * y + z * z, -x * y, -x * z, 0.0, -z, y],
            [-x * y, x * x + z * z, -y * z, z, 0.0, -x],
            [-x * z, -y * z, x * x + y * y, -y, x, 0.0],
            [0.0, z, -y, 1.0, 0.0, 0.0],
            [-z, 0.0, x, 0.0, 1.0, 0.0],
            [y, -x, 0.0, 0.0, 0.0, 1.0],
        ];
        self.stiffness.iter_mut().zip(&rows).for_each(|(sum, row)| add_times(sum, row, stiffness));
        add_times(&mut self.force, &screw(point.cross(force), force), 1.0);
    }

    /// About every axis.
    #[inline]
    pub fn turn(&mut self, stiffness: f64, torque: Vector) {
        (0..3).for_each(|axis| self.stiffness[axis][axis] += stiffness);
        add_times(&mut self.force, &screw(torque, Vector::zero()), 1.0);
    }
}

/// One way that one joint can move, with its own spring.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Axis {
    pub screw: Screw,
    pub stiffness: f64,
    pub force: f64,
    pub room: [f64; 2],
    /// The end of its room that it is held at, and the force with which it presses on that.
    pub pin: Option<usize>,
    pub strain: f64,
    /// Left by the inward pass: it wants to move by `(drive - coupling · parent's motion) * give`.
    coupling: Screw,
    drive: f64,
    give: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Linkage {
    /// For each link. A solve uses them up.
    pub springs: Vec<Springs>,
    /// Each link's turns and then its slides.
    pub axes: Vec<Axis>,
    pub spans: Vec<Range<usize>>,
    parents: Vec<usize>,
    /// The result: how far each axis goes, and how each link moves.
    pub steps: Vec<f64>,
    moves: Vec<Screw>,
}

impl Linkage {
    pub fn new<T: Real>(chain: &Chain<T>) -> Self {
        let (mut spans, mut count) = (Vec::new(), 0);
        for link in &chain.links {
            let own = link.freedom.turning.motion_count() + link.freedom.sliding.motion_count();
            spans.push(count..count + own);
            count += own;
        }
        Self {
            springs: vec![Springs::default(); spans.len()],
            axes: vec![Axis::default(); count],
            parents: chain.links.iter().map(|link| link.parent).collect(),
            steps: vec![0.0; count],
            moves: vec![[0.0; 6]; spans.len()],
            spans,
        }
    }

    /// Finds the steps. A motion that would pass its stop is pinned there, and with `may_let_go`, one
    /// that pulls away from its stop is freed. Says whether the pins were right as they were.
    #[inline(never)]
    pub fn solve(&mut self, may_let_go: bool) -> bool {
        accelerated(
            #[inline(always)]
            || {
                self.inward();
                self.outward(may_let_go)
            },
        )
    }

    #[inline(always)]
    fn inward(&mut self) {
        for link in (0..self.springs.len()).rev() {
            let Springs { mut stiffness, mut force } = self.springs[link];
            for axis in self.axes[self.spans[link].clone()].iter_mut().rev() {
                let mut coupling = [0.0; 6];
                for (line, part) in stiffness.iter().zip(axis.screw) {
                    add_times(&mut coupling, line, part);
                }
                axis.give = 1.0 / (dot(&axis.screw, &coupling).max(0.0) + axis.stiffness);
                (axis.coupling, axis.drive) = (coupling, dot(&axis.screw, &force) + axis.force);
                if let Some(end) = axis.pin {
                    add_times(&mut force, &coupling, -axis.room[end]);
                    continue;
                }
                add_times(&mut force, &coupling, -axis.drive * axis.give);
                for (line, part) in stiffness.iter_mut().zip(coupling) {
                    add_times(line, &coupling, -part * axis.give);
                }
            }
            let parent = &mut self.springs[self.parents[link]];
            parent
                .stiffness
                .iter_mut()
                .zip(&stiffness)
                .for_each(|(sum, it)| add_times(sum, it, 1.0));
            add_times(&mut parent.force, &force, 1.0);
        }
    }

    #[inline(always)]
    fn outward(&mut self, may_let_go: bool) -> bool {
        let mut is_settled = true;
        for (link, span) in self.spans.iter().enumerate() {
            let mut moved = if link == 0 { [0.0; 6] } else { self.moves[self.parents[link]] };
            for (axis, step) in
                self.axes[span.clone()].iter_mut().zip(&mut self.steps[span.clone()])
            {
                let (wanted, [low, high]) =
                    ((axis.drive - dot(&axis.coupling, &moved)) * axis.give, axis.room);
                let passes = if wanted < low { Some(0) } else { (wanted > high).then_some(1) };
                *step = axis.pin.map_or(wanted, |end| axis.room[end]);
                axis.strain = (wanted - *step).abs() / axis.give;
                add_times(&mut moved, &axis.screw, *step);
                // With no room either way, which end holds it makes no difference.
                let is_rigid = axis.pin.is_some() && high - low < 1e-6;
                if passes != axis.pin && !is_rigid && (axis.pin.is_none() || may_let_go) {
                    (axis.pin, is_settled) = (passes.filter(|_| axis.pin.is_none()), false);
                }
            }
            self.moves[link] = moved;
        }
        is_settled
    }

    /// How the last solve turns a link.
    #[inline]
    pub fn turn_of(&self, link: usize) -> Vector {
        let [x, y, z, ..] = self.moves[link];
        Vector::new(x, y, z)
    }

    /// How it moves a point of one.
    #[inline]
    pub fn shift_of(&self, link: usize, point: Vector) -> Vector {
        let [.., x, y, z] = self.moves[link];
        self.turn_of(link).cross(point) + Vector::new(x, y, z)
    }
}
