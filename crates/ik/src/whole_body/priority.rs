//! The priorities of a whole body's tasks, from the lowest to the highest.

use crate::math::Lane;

/// A task is a very stiff spring, whose force is capped well under that of the next priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    /// The tips that reach.
    Reach,
    /// The rotations of contacts.
    ContactRotation,
    Collision,
    /// The positions of contacts.
    ContactPosition,
}

impl Priority {
    pub const ALL: [Self; 4] =
        [Self::Reach, Self::ContactRotation, Self::Collision, Self::ContactPosition];

    /// The cap on a task's force. The posture's forces are about 1.
    pub fn most_force(self) -> f64 {
        [6.0, 30.0, 200.0, 5000.0][self as usize]
    }

    /// The stiffness at which a spring that is stretched by `error` pulls with the capped force.
    #[inline]
    pub fn stiffness(self, error: f64) -> f64 {
        self.most_force() / error.at_least(2e-5)
    }
}
