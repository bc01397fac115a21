//! One damped least-squares step for a tree of links, in time that is linear in the tree.
//! `Dls` uses it for many goals, and the whole-body solver always.
//!
//! Each task is a spring on one link, and the damping is a spring on each axis. The step is where they balance.
//! It is found by the articulated-body algorithm (Featherstone 1983), with stiffness in the place of inertia:
//!
//! 1. From the tips inward, eliminate each joint's axes from its link's 6 by 6 stiffness, and add what is left to
//!    the parent's. All links share one origin, so nothing is transformed on the way.
//! 2. From the root outward, find each axis's step from how its parent has moved, and revise its [`pin`].

pub(crate) mod pin;

use alloc::{vec, vec::Vec};
use core::ops::Range;

use self::pin::Pin;
use super::chain::Chain;
use crate::{
    math::{Real, Vec3, accelerated},
    rig::freedom::Motion,
};

type Vector = Vec3<f64>;

/// A rotation vector about the origin and then a translation, or a torque about it and then a force.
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
    /// Adds a spring on one coordinate, which a motion of the link changes by its product with `row`.
    #[inline(always)]
    pub fn add(&mut self, row: Screw, stiffness: f64, force: f64) {
        for (line, part) in self.stiffness.iter_mut().zip(row) {
            add_times(line, &row, part * stiffness);
        }
        add_times(&mut self.force, &row, force);
    }

    /// Adds a spring on a point, along a unit direction.
    #[inline]
    pub fn add_along(&mut self, point: Vector, direction: Vector, stiffness: f64, force: f64) {
        self.add(screw(point.cross(direction), direction), stiffness, force);
    }

    /// Adds a torsion spring about a unit axis.
    #[inline]
    pub fn add_about(&mut self, axis: Vector, stiffness: f64, torque: f64) {
        self.add(screw(axis, Vector::zero()), stiffness, torque);
    }

    /// Adds a spring on a point, in every direction.
    #[inline]
    pub fn add_position(&mut self, point: Vector, stiffness: f64, force: Vector) {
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

    /// Adds a torsion spring about every axis.
    #[inline]
    pub fn add_rotation(&mut self, stiffness: f64, torque: Vector) {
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
    pub pin: Pin,
    /// The force with which it presses on the stop that it is pinned to.
    pub stop_force: f64,
    /// The inward pass leaves these three. A free axis moves by `(drive - coupling · parent's motion) * compliance`.
    coupling: Screw,
    drive: f64,
    compliance: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Linkage {
    /// The springs on each link. A solve overwrites them.
    pub springs: Vec<Springs>,
    /// Each link's axes of rotation and then its sliding axes. `spans` has the range of each link's.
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
            let own = link.freedom.angular.motion_count() + link.freedom.linear.motion_count();
            spans.push(count..count + own);
            count += own;
        }
        debug_assert!(chain.links.iter().enumerate().all(|(index, link)| link.parent <= index));
        Self {
            springs: vec![Springs::default(); spans.len()],
            axes: vec![Axis::default(); count],
            parents: chain.links.iter().map(|link| link.parent).collect(),
            steps: vec![0.0; count],
            moves: vec![[0.0; 6]; spans.len()],
            spans,
        }
    }

    /// Forgets the pins, which otherwise carry over as the next step's first guess.
    pub fn unpin(&mut self) {
        self.axes.iter_mut().for_each(|axis| axis.pin = Pin::default());
    }

    /// Sets one link's axes from the chain's pose. The link turns about `pivot`, and a step of 1 slides it by
    /// `slide_unit`. `add_spring` gets each axis, with its unit direction and whether it slides.
    #[inline(always)]
    pub fn place_axes<T: Real>(
        &mut self,
        chain: &Chain<T>,
        link: usize,
        pivot: Vector,
        slide_unit: T,
        mut add_spring: impl FnMut(&mut Axis, Vec3<T>, bool),
    ) {
        let mut axes = self.axes[self.spans[link].clone()].iter_mut();
        let mut place = |motion: Motion<T>, screw: Screw, slides: bool| {
            let Some(axis) = axes.next() else { return };
            (axis.screw, axis.room) = (screw, motion.room.map(T::widen));
            add_spring(axis, motion.axis, slides);
            axis.pin.carry_over(axis.room);
        };
        let at = &chain.current[link];
        chain.links[link].freedom.angular.motions(at.core, at.chain_rotation, |it| {
            place(it, screw(it.axis.cast(), pivot.cross(it.axis.cast())), false);
        });
        chain
            .slides(link, |it| place(it, screw(Vec3::zero(), (it.axis * slide_unit).cast()), true));
        debug_assert!(axes.next().is_none(), "a link has one axis for each of its motions");
    }

    /// Cuts each step off at its stops, and then scales it.
    pub fn clamp_steps(&mut self, scale: f64) {
        for (step, axis) in self.steps.iter_mut().zip(&self.axes) {
            *step = step.max(axis.room[0]).min(axis.room[1]) * scale;
        }
    }

    /// Finds the steps for one of the [`pin::rounds`]. Says whether the pins were right as they were.
    #[inline(never)]
    pub fn solve(&mut self, may_release: bool) -> bool {
        accelerated(
            #[inline(always)]
            || {
                self.inward();
                self.outward(may_release)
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
                axis.compliance = 1.0 / (dot(&axis.screw, &coupling).max(0.0) + axis.stiffness);
                (axis.coupling, axis.drive) = (coupling, dot(&axis.screw, &force) + axis.force);
                if let Some(step) = axis.pin.step(axis.room) {
                    add_times(&mut force, &coupling, -step);
                    continue;
                }
                add_times(&mut force, &coupling, -axis.drive * axis.compliance);
                for (line, part) in stiffness.iter_mut().zip(coupling) {
                    add_times(line, &coupling, -part * axis.compliance);
                }
            }
            let parent = &mut self.springs[self.parents[link]];
            for (sum, line) in parent.stiffness.iter_mut().zip(&stiffness) {
                add_times(sum, line, 1.0);
            }
            add_times(&mut parent.force, &force, 1.0);
        }
    }

    #[inline(always)]
    fn outward(&mut self, may_release: bool) -> bool {
        let mut is_settled = true;
        for (link, span) in self.spans.iter().enumerate() {
            let mut moved = if link == 0 { [0.0; 6] } else { self.moves[self.parents[link]] };
            let steps = &mut self.steps[span.clone()];
            for (axis, step) in self.axes[span.clone()].iter_mut().zip(steps) {
                let wanted = (axis.drive - dot(&axis.coupling, &moved)) * axis.compliance;
                *step = axis.pin.step(axis.room).unwrap_or(wanted);
                axis.stop_force = (wanted - *step).abs() / axis.compliance;
                add_times(&mut moved, &axis.screw, *step);
                is_settled &= axis.pin.revise(wanted, axis.room, may_release);
            }
            self.moves[link] = moved;
        }
        is_settled
    }

    /// The rotation vector by which the last solve turns a link.
    #[inline]
    pub fn rotation_of(&self, link: usize) -> Vector {
        let [x, y, z, ..] = self.moves[link];
        Vector::new(x, y, z)
    }

    /// How far the last solve moves a point that is fixed to a link.
    #[inline]
    pub fn translation_of(&self, link: usize, point: Vector) -> Vector {
        let [.., x, y, z] = self.moves[link];
        self.rotation_of(link).cross(point) + Vector::new(x, y, z)
    }
}
