//! Climbs a [`Wall`] or any [`Rock`](crate::ground::Rock), on holds or on the bare surface, with no animation.
//! `docs/climbing.md` shows a game loop, and `examples/cliff.rs` a whole program.
//!
//! # Stages
//!
//! 1. The rock and its holds are brought into the climber's space (`crag`, `site`).
//! 2. A few moves ahead of the body, a search finds the next better stance, and a copy of the body tries the way there
//!    (`route`). Getting on and off are sequences of their own (`transition`).
//! 3. The moves are given their times, and carry the limbs from grip to grip (`moves`).
//! 4. The grips give a posture for the trunk (`posture`).
//! 5. The [whole-body](crate::whole_body) solver finds the pose (`mover`), whose pops are smoothed (`inertia`). The
//!    fingers close (`fingers`), and the character's placement follows the body (`carriage`).

// The climber works in the model space that the character had when it got on, which rides on the rock. A *frame* is a
// rotation that takes X to the climber's left, Y to its head and Z into the rock. Lengths that are not in model units are
// in *limbs*, where the longest limb is 1.

pub(crate) mod carriage;
pub(crate) mod climber;
pub(crate) mod crag;
mod fingers;
pub(crate) mod grip;
pub(crate) mod heading;
mod hold;
pub(crate) mod inertia;
pub(crate) mod mover;
pub(crate) mod moves;
mod physique;
mod posture;
pub(crate) mod progress;
mod queries;
#[cfg(feature = "record")]
mod resuming;
pub(crate) mod route;
pub(crate) mod site;
mod starting;
mod status;
mod transition;

pub use climber::Climber;
pub use crag::{Crag, Wall};
pub use heading::Heading;
pub use hold::Hold;
use nalgebra::{Matrix3, Rotation3, UnitQuaternion};
pub use status::{Contact, Move, Refusal, Rest};

use crate::whole_body::{Rotation, Vector};

const X: Vector = Vector { x: 1.0, y: 0.0, z: 0.0 };
const Y: Vector = Vector { x: 0.0, y: 1.0, z: 0.0 };
const Z: Vector = Vector { x: 0.0, y: 0.0, z: 1.0 };

/// The rotation that takes Z to `z`, and Y as near to `y` as that allows.
pub(crate) fn facing(z: Vector, y: Vector) -> Rotation {
    let (z, across) = (z.unit(), y.unit().across(z.unit()));
    let y = if across.length() > 1e-6 { across } else { z.perpendicular() }.unit();
    let axes = Matrix3::from_columns(&[y.cross(z), y, z].map(Into::into));
    Rotation::from(UnitQuaternion::from(Rotation3::from_matrix_unchecked(axes))).unit()
}

/// The frame that stands `up`, and is headed as another is.
fn upright(frame: Rotation, up: Vector) -> Rotation {
    Rotation::between(frame.rotate(Y), up) * frame
}

fn about(axis: Vector, radians: f64) -> Rotation {
    Rotation::from_rotation_vector(axis * radians)
}
