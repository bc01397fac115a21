//! The fast path of a [step](super::step), for a robot's arm: a line of hinges with one goal of position and rotation.
//!
//! Its system is always 6 by 6, so the loops unroll and the matrix stays in registers.

use alloc::vec::Vec;

use super::cholesky::{Block, Triangle};
use crate::{
    math::{HalfAngle, Quat, Real, Vec3},
    rig::freedom::{AngleRange, Angular},
    solver::{
        chain::Chain,
        linkage::pin::{self, Pin},
    },
};

/// A column of the Jacobian, or an error or a force: first for the position, then for the rotation.
type Screw<T> = [Vec3<T>; 2];

#[derive(Clone, Debug)]
struct Hinge<T> {
    link: usize,
    span: AngleRange<T>,
    compliance: T,
    column: Screw<T>,
    room: [T; 2],
    pin: Pin,
    step: T,
}

#[derive(Clone, Debug)]
pub(super) struct Arm<T> {
    hinges: Vec<Hinge<T>>,
    matrix: [Block<T>; 3],
}

impl<T: Real> Arm<T> {
    pub fn new(chain: &Chain<T>) -> Option<Self> {
        let mut hinges = Vec::new();
        for (index, link) in chain.links.iter().enumerate() {
            match link.freedom.angular {
                _ if link.slides() => return None,
                _ if !link.rotates() => {}
                Angular::Hinge(span) => hinges.push(Hinge {
                    link: index,
                    span,
                    compliance: link.compliance,
                    column: [Vec3::zero(); 2],
                    room: [T::zero(); 2],
                    pin: Pin::default(),
                    step: T::zero(),
                }),
                _ => return None,
            }
        }
        let matrix = [[Vec3::zero(); 3]; 3];
        (chain.targets.len() == 1 && chain.gears.is_empty()).then_some(Self { hinges, matrix })
    }

    #[inline(always)]
    pub fn unpin(&mut self) {
        self.hinges.iter_mut().for_each(|hinge| hinge.pin = Pin::default());
    }

    /// `scales` are those of the two tasks.
    #[inline(always)]
    pub fn linearise(&mut self, chain: &Chain<T>, scales: [T; 2]) {
        let effector = chain.targets[0].effector(&chain.current);
        for hinge in &mut self.hinges {
            let at = &chain.current[hinge.link];
            let axis = at.chain_rotation.x_axis();
            hinge.column = [axis.cross(effector - at.chain_position) * scales[0], axis * scales[1]];
            hinge.room = hinge.span.room(HalfAngle::raw_about_x(at.core));
        }
    }

    #[inline(always)]
    pub fn solve(&mut self, errors: &[Vec3<T>], damping: T) {
        self.hinges.iter_mut().for_each(|hinge| hinge.pin.carry_over(hinge.room));
        for may_release in pin::rounds(pin::MOST_ROUNDS) {
            let (mut blocks, mut pinned) = ([[Vec3::zero(); 3]; 3], [Vec3::zero(); 2]);
            let mut matrix = Triangle::new(&mut blocks, 2);
            matrix.reset(damping);
            for Hinge { column, compliance, room, pin, .. } in &self.hinges {
                match pin.step(*room) {
                    Some(step) => pinned = [0, 1].map(|task| pinned[task] + column[task] * step),
                    None => matrix.add_outer(0, column, *compliance),
                }
            }
            matrix.factor(damping);
            let mut forces = [errors[0] - pinned[0], errors[1] - pinned[1]];
            matrix.solve(&mut forces);
            self.matrix = blocks;
            let mut settled = true;
            for hinge in &mut self.hinges {
                let (wanted, room) = (hinge.step_for(&forces), hinge.room);
                hinge.step = hinge.pin.step(room).unwrap_or(wanted.within(room[0], room[1]));
                settled &= hinge.pin.revise(wanted, room, may_release);
            }
            if settled {
                break;
            }
        }
    }

    /// Finds a step for new errors with the last solve's matrix, in which pinned hinges stay put.
    #[inline(always)]
    pub fn solve_again(&mut self, mut forces: Screw<T>) {
        Triangle::new(&mut self.matrix, 2).solve(&mut forces);
        for hinge in &mut self.hinges {
            hinge.step = if hinge.pin.0.is_some() { T::zero() } else { hinge.step_for(&forces) };
        }
    }

    /// Takes the step, and updates the kinematics.
    #[inline(always)]
    pub fn apply(&self, chain: &mut Chain<T>) {
        for Hinge { link, span, step, .. } in &self.hinges {
            let core = &mut chain.current[*link].core;
            *core = span.moved(HalfAngle::raw_about_x(*core), *step).about_x();
        }
        let (mut position, mut frame) = (Vec3::zero(), Quat::identity());
        for (link, at) in chain.links.iter().zip(&mut chain.current) {
            let local = match (&link.freedom.angular, link.pre_rotation) {
                (Angular::Hinge(_), Some(pre)) => pre.then_about_x(HalfAngle::raw_about_x(at.core)),
                _ => link.with_pre_rotation(at.core),
            };
            position += frame.rotate(at.offset);
            frame = frame * local;
            (at.chain_position, at.chain_rotation) = (position, frame);
        }
    }
}

impl<T: Real> Hinge<T> {
    #[inline(always)]
    fn step_for(&self, forces: &Screw<T>) -> T {
        (self.column[0].dot(forces[0]) + self.column[1].dot(forces[1])) * self.compliance
    }
}
