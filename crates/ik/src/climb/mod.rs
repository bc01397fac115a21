//! Climbs a wall of holds, one limb at a time, on the [whole-body](crate::whole_body) solver.
//!
//! Everything is in model space, which should stay fixed to the wall during a climb: the climber moves
//! the pose's root. `docs/climbing.md` shows a game loop, and `examples/climb.rs` a whole program.

// The planner works in wall space: X is the climber's left, Y is up the wall and Z is into it, and the
// longest limb is 1 long.

mod activity;
pub(crate) mod climber;
pub(crate) mod motion;
mod physique;
mod planner;
pub(crate) mod search;
pub(crate) mod stance;
mod status;
mod wall;

pub use climber::Climber;
pub use stance::Heading;
pub use status::{Move, Refusal, Rest};
pub use wall::{Hold, Wall};

use nalgebra::{Matrix3, Rotation3, UnitQuaternion};

use crate::whole_body::{Rotation, Vector};

const X: Vector = Vector { x: 1.0, y: 0.0, z: 0.0 };
const Y: Vector = Vector { x: 0.0, y: 1.0, z: 0.0 };
const Z: Vector = Vector { x: 0.0, y: 0.0, z: 1.0 };

/// The rotation that takes Z to `z`, and Y as near to `y` as that allows.
fn facing(z: Vector, y: Vector) -> Rotation {
    let (z, across) = (z.unit(), y.unit().across(z.unit()));
    let y = if across.length() > 1e-6 { across } else { z.perpendicular() }.unit();
    let axes = Matrix3::from_columns(&[y.cross(z), y, z].map(Into::into));
    Rotation::from(UnitQuaternion::from(Rotation3::from_matrix_unchecked(axes))).unit()
}
