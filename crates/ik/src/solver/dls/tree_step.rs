//! The [damped step](super::step) for many goals, in time that is linear in the links.
//!
//! Each task is a spring on its link, and the damping a spring on each motion. That gives the same step.
//! It is in `f64`, since how the joints share the work rests on a damping that `f32` would round away.

use super::{jacobian::Jacobian, step::MOST_ROUNDS};
use crate::{
    math::{Real, Vec3},
    rig::freedom::Motion,
    solver::{
        chain::Chain,
        linkage::{Linkage, Screw, Springs, screw},
    },
};

#[derive(Clone, Debug)]
pub(super) struct TreeStepper(Linkage);

impl TreeStepper {
    pub fn new<T: Real>(chain: &Chain<T>) -> Self {
        Self(Linkage::new(chain))
    }

    pub fn unpin(&mut self) {
        self.0.axes.iter_mut().for_each(|axis| axis.pin = None);
    }

    #[inline(never)]
    pub fn solve<T: Real>(
        &mut self,
        chain: &Chain<T>,
        jacobian: &Jacobian<T>,
        errors: &[Vec3<T>],
        damping: T,
        steps: &mut [T],
    ) {
        self.set_axes(chain, damping.widen());
        let linkage = &mut self.0;
        for round in 0..MOST_ROUNDS {
            linkage.springs.fill(Springs::default());
            jacobian.add_springs(chain, errors, &mut linkage.springs);
            if linkage.solve(round < MOST_ROUNDS / 2) {
                break;
            }
        }
        for ((step, &found), axis) in steps.iter_mut().zip(&linkage.steps).zip(&linkage.axes) {
            *step = T::of(found.max(axis.room[0]).min(axis.room[1]));
        }
    }

    fn set_axes<T: Real>(&mut self, chain: &Chain<T>, damping: f64) {
        let mut axes = self.0.axes.iter_mut();
        for (index, (link, at)) in chain.links.iter().zip(&chain.current).enumerate() {
            let moves = link.compliance > T::zero();
            let stiffness = if moves { damping / link.compliance.widen() } else { 1.0 };
            let mut set = |motion: Motion<T>, screw: Screw| {
                let Some(axis) = axes.next() else { return };
                (axis.screw, axis.stiffness) = (if moves { screw } else { [0.0; 6] }, stiffness);
                axis.room = motion.room.map(T::widen);
                axis.pin = axis.pin.filter(|&end| axis.room[end].abs() < 1e-3);
            };
            link.freedom.turning.motions(at.core, at.chain_rotation, |motion| {
                let axis = motion.axis.cast();
                set(motion, screw(axis, at.chain_position.cast().cross(axis)));
            });
            chain.slides(index, |motion| {
                set(motion, screw(Vec3::zero(), (motion.axis * chain.unit).cast()));
            });
        }
    }
}
