//! Inertializes the pops of the solved pose, as when a knee slips off an edge.
//!
//! The solver has no mass, so a joint that comes free moves at once. The pose that is shown follows the solved one exactly
//! until some joint would speed up or slow down too sharply. What it then falls behind by dies away. The solver never sees that
//! offset, so it cannot be set swinging.

use alloc::{vec, vec::Vec};

use nalgebra::ComplexField;

use super::mover::Mover;
use crate::{
    math::Lane,
    whole_body::{Rotation, Vector, solver::BodySolver},
};

/// The radians a second of the critically damped spring that takes an offset away.
const FREQUENCY: f64 = 20.0;
/// No joint is shown to accelerate by more limbs a second squared: with one limb at a time, and with a speed.
const MOST_ACCELERATION: [f64; 2] = [45.0, 70.0];
/// An offset of under so many radians or limbs has gone.
const SETTLED: f64 = 1e-5;

/// The difference from the solved pose to the one that is shown, and its change in a second.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Offset {
    value: Vector,
    rate: Vector,
}

/// A link as it was last shown. Its place is in model space, and its rotations are those of its core.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Shown {
    position: Vector,
    velocity: Vector,
    core: Rotation,
    spin: Vector,
    offset: Offset,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Inertia {
    links: Vec<Shown>,
    /// Of the root's position.
    shift: Offset,
    /// How many frames it has seen, up to the two that give a velocity.
    frames: u8,
    is_offset: bool,
}

impl Offset {
    fn decayed(self, dt: f64) -> Self {
        let (decay, push) =
            (ComplexField::exp(-FREQUENCY * dt), (self.rate + self.value * FREQUENCY) * dt);
        Self { value: (self.value + push) * decay, rate: (self.rate - push * FREQUENCY) * decay }
    }

    fn is_settled(&self, unit: f64) -> bool {
        self.value.length() + self.rate.length() / FREQUENCY < SETTLED * unit
    }

    /// Adds what the value has been held back by in a frame of `dt` seconds.
    fn hold_back(&mut self, by: Vector, dt: f64) {
        self.value += by;
        self.rate += by * (1.0 / dt);
    }
}

/// The rotation vector from one core to another.
fn turn_between(from: Rotation, to: Rotation) -> Vector {
    (from.inverse() * to).rotation_vector()
}

impl Inertia {
    pub fn new(links: usize) -> Self {
        Self {
            links: vec![Shown::default(); links],
            shift: Offset::default(),
            frames: 0,
            is_offset: false,
        }
    }

    #[cfg(feature = "record")]
    pub fn fits(&self, links: usize) -> bool {
        self.links.len() == links
    }

    /// Forgets the last frames, since the next does not follow from them.
    pub fn reset(&mut self) {
        self.links.fill(Shown::default());
        (self.shift, self.frames, self.is_offset) = Default::default();
    }

    /// Changes the solver's posture to the one to show, in which no joint accelerates too sharply, as far as the grips allow.
    /// It may brush the rock for a few frames, since a push out of that would be a pop of its own.
    pub fn apply(&mut self, body: &mut Mover, has_speed: bool, dt: f64) {
        let Mover { solver, moves, .. } = body;
        let was_offset = self.is_offset;
        if was_offset {
            self.add_offsets(solver, dt);
        }
        if dt > 0.0 {
            let misses = self.links.iter().enumerate().map(|(link, it)| {
                (solver.position(link) - it.position - it.velocity * dt).length_squared()
            });
            let most = MOST_ACCELERATION[usize::from(has_speed)] * solver.unit();
            let share = most * dt * dt / misses.fold(0.0, f64::max).square_root();
            if share < 1.0 && self.frames == 2 {
                self.hold_back(solver, share, dt);
            }
            self.remember(solver, dt);
        }
        if was_offset || self.is_offset {
            solver.place_tips(|limb, link, solved| {
                solved.lerp(self.links[link].position, moves.limbs[limb].looseness())
            });
        }
    }

    fn add_offsets(&mut self, solver: &mut BodySolver, dt: f64) {
        self.shift = self.shift.decayed(dt);
        self.links.iter_mut().for_each(|it| it.offset = it.offset.decayed(dt));
        self.is_offset = !(self.shift.is_settled(solver.unit())
            && self.links.iter().all(|it| it.offset.is_settled(1.0)));
        let root = solver.position(0) + self.shift.value;
        solver.turn_cores(root, |link, core| {
            core * Rotation::from_rotation_vector(self.links[link].offset.value)
        });
    }

    /// Goes only a `share` of the way to the solver's posture, from the one that the body would coast to.
    fn hold_back(&mut self, solver: &mut BodySolver, share: f64, dt: f64) {
        let (first, wanted) = (self.links[0], solver.position(0));
        let back = (first.position + first.velocity * dt - wanted) * (1.0 - share);
        self.shift.hold_back(back, dt);
        solver.turn_cores(wanted + back, |link, core| {
            let it = &mut self.links[link];
            let held = (it.core * Rotation::from_rotation_vector(it.spin * dt)).nlerp(core, share);
            it.offset.hold_back(turn_between(core, held), dt);
            held
        });
        self.is_offset = true;
    }

    fn remember(&mut self, solver: &BodySolver, dt: f64) {
        for (link, (it, at)) in self.links.iter_mut().zip(&solver.chain.current).enumerate() {
            let position = solver.position(link);
            it.velocity = (position - it.position) * (1.0 / dt);
            it.spin = turn_between(it.core, at.core) * (1.0 / dt);
            (it.position, it.core) = (position, at.core);
        }
        self.frames = (self.frames + 1).min(2);
    }
}
