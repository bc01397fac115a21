//! The same [damped step](super::step) for many goals, found by a [`Linkage`] in time that is linear in the links.
//!
//! It is in `f64`, since how the joints share the work rests on a damping that `f32` would round away.

use super::jacobian::Jacobian;
use crate::{
    math::{Real, Vec3},
    solver::{
        chain::Chain,
        linkage::{Linkage, Springs, pin},
    },
};

/// Fills `steps`, which has one for each axis.
#[inline(never)]
pub(super) fn tree_step<T: Real>(
    linkage: &mut Linkage,
    chain: &Chain<T>,
    jacobian: &Jacobian<T>,
    errors: &[Vec3<T>],
    damping: T,
    steps: &mut [T],
) {
    debug_assert!(chain.gears.is_empty(), "a linkage moves each joint by itself");
    for (index, (link, at)) in chain.links.iter().zip(&chain.current).enumerate() {
        let stiffness = damping.widen() / link.compliance.widen();
        linkage.place_axes(chain, index, at.chain_position.cast(), chain.unit, |axis, _, _| {
            // No task pulls on an axis whose screw is zero, so a fully stiff joint stays put.
            (axis.screw, axis.stiffness) =
                if link.compliance > T::zero() { (axis.screw, stiffness) } else { ([0.0; 6], 1.0) };
        });
    }
    for may_release in pin::rounds(pin::MOST_ROUNDS) {
        linkage.springs.fill(Springs::default());
        jacobian.add_springs(chain, errors, &mut linkage.springs);
        if linkage.solve(may_release) {
            break;
        }
    }
    linkage.clamp_steps(1.0);
    steps.iter_mut().zip(&linkage.steps).for_each(|(step, &found)| *step = T::of(found));
}
