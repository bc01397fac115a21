//! Rotating and sliding one link, within its limit.

use super::Chain;
use crate::{
    math::{Quat, Real, Vec3},
    rig::freedom::{Linear, Motion},
};

impl<T: Real> Chain<T> {
    /// The rotation in chain space of the frame that a link's offset is in.
    #[inline(always)]
    pub fn parent_frame(&self, link: usize) -> Quat<T> {
        if link == 0 {
            Quat::identity()
        } else {
            self.current[self.links[link].parent].chain_rotation
        }
    }

    /// Takes a change of a joint's local translation to its parent link's frame.
    #[inline(always)]
    pub fn lift(&self, link: usize, shift: Vec3<T>) -> Vec3<T> {
        if link == 0 { shift } else { self.links[self.links[link].parent].vector_from_joint(shift) }
    }

    /// Visits each way that a joint can slide, with unit axes in chain space and steps in chain
    /// lengths.
    #[inline(always)]
    pub fn slides(&self, link: usize, mut visit: impl FnMut(Motion<T>)) {
        let placed = |axis| self.parent_frame(link).rotate(self.lift(link, axis));
        match self.links[link].freedom.linear {
            Linear::Locked => {}
            sliding @ (Linear::Free | Linear::Plane(_)) => {
                let axes = sliding.axes().into_iter().take(sliding.motion_count());
                axes.for_each(|axis| visit(Motion::unbounded(placed(axis).unit())));
            }
            Linear::Rail(rail) => {
                let (axis, room) = (placed(rail.axis), rail.room(self.current[link].translation));
                let room = room.map(|end| end * axis.length() / self.unit);
                visit(Motion { axis: axis.unit(), room });
            }
        }
    }

    /// Changes a sliding joint's local translation by `shift`, as far as its limit allows.
    pub fn slide(&mut self, link: usize, shift: Vec3<T>) {
        let from = self.current[link].translation;
        let shift = match self.links[link].freedom.linear {
            Linear::Locked => return,
            Linear::Free => shift,
            Linear::Plane(plane) => plane.flatten(shift),
            Linear::Rail(rail) => {
                let [low, high] = rail.room(from);
                rail.axis * shift.dot(rail.axis).within(low, high)
            }
        };
        self.translate(link, from + shift);
    }

    /// Gives a joint a new local translation, legal or not.
    pub fn translate(&mut self, link: usize, to: Vec3<T>) {
        self.current[link].offset =
            if link == 0 { to - self.space.origin } else { self.lift(link, to) };
        self.current[link].translation = to;
    }

    /// Slides a joint as nearly by `wanted` as it may. That is in its parent link's frame.
    pub fn slide_toward(&mut self, link: usize, wanted: Vec3<T>) {
        let along = |axis: Vec3<T>| {
            let lifted = self.lift(link, axis);
            axis * (wanted.dot(lifted) / (lifted.length_squared() + T::of(T::TINY)))
        };
        let axes = self.links[link].freedom.linear.axes();
        self.slide(link, axes.into_iter().fold(Vec3::zero(), |sum, axis| sum + along(axis)));
    }

    /// Rotates a link by a rotation in chain space, as far as its limit allows.
    #[inline]
    pub fn rotate(&mut self, link: usize, delta: Quat<T>) {
        if self.links[link].rotates() {
            self.current[link].core =
                self.links[link].freedom.angular.nearest(self.current[link].core_after(delta));
        }
    }

    /// Moves each joint by its steps, the angular ones first, and updates the kinematics. Any steps after the links'
    /// are the gears'.
    #[inline(always)]
    pub fn apply(&mut self, mut steps: &[T]) {
        for index in 0..self.links.len() {
            let freedom = &self.links[index].freedom;
            let (angular, linear) = (freedom.angular.motion_count(), freedom.linear.motion_count());
            if let Some(steps) = take(&mut steps, angular) {
                self.current[index].core = freedom.angular.moved(self.current[index].core, steps);
            }
            if let Some(steps) = take(&mut steps, linear) {
                self.slide_by_steps(index, steps);
            }
        }
        if !steps.is_empty() {
            self.step_gears(steps);
        }
        self.update_kinematics_inline();
    }

    #[inline(never)]
    fn slide_by_steps(&mut self, link: usize, steps: [T; 3]) {
        let sliding = self.links[link].freedom.linear;
        let motions = sliding.axes().into_iter().zip(steps).take(sliding.motion_count());
        let shift = motions.fold(Vec3::zero(), |sum, (axis, step)| {
            sum + axis * (step * self.lift(link, axis).length_squared().inverse_root())
        });
        self.slide(link, shift * self.unit);
    }
}

/// Takes the next `count` steps off the list, and gives them unless they are all zero.
#[inline(always)]
fn take<T: Real>(steps: &mut &[T], count: usize) -> Option<[T; 3]> {
    let zero = T::zero();
    match *steps.split_off(..count)? {
        [only] if only != zero => Some([only, zero, zero]),
        [x, y] if x != zero || y != zero => Some([x, y, zero]),
        [x, y, z] if x != zero || y != zero || z != zero => Some([x, y, z]),
        _ => None,
    }
}
