//! Rigs, seeded cases and independent kinematics for the tests and benchmarks.
//!
//! Nothing here calls the library's own kinematics or limits: it is what they are checked against.

mod excess;
mod kinematics;
mod random;
mod rig;
pub mod rigs;
pub mod solvers;
pub mod walls;
pub mod workloads;

pub use excess::excess;
pub use kinematics::{World, degrees_apart, turn, widen, world};
pub use random::Random;
pub use rig::Rig;

pub type Vector = ik::nalgebra::Vector3<f64>;
pub type Rotation = ik::nalgebra::UnitQuaternion<f64>;

pub const X: Vector = Vector::new(1.0, 0.0, 0.0);
pub const Y: Vector = Vector::new(0.0, 1.0, 0.0);
pub const Z: Vector = Vector::new(0.0, 0.0, 1.0);

/// A vector in the precision under test.
pub fn narrow<T: ik::Real>(vector: Vector) -> ik::nalgebra::Vector3<T> {
    vector.map(T::of)
}

/// A rotation in the precision under test.
pub fn narrow_rotation<T: ik::Real>(rotation: Rotation) -> ik::nalgebra::UnitQuaternion<T> {
    ik::nalgebra::UnitQuaternion::new_normalize(rotation.coords.map(T::of).into())
}

/// Fails, with the figure, unless it is under the bound.
#[macro_export]
macro_rules! assert_under {
    ($value:expr, $bound:expr $(, $case:expr)?) => {{
        let (value, bound): (f64, f64) = ($value, $bound);
        assert!(value < bound, "{} is {value}, not under {bound} {:?}", stringify!($value), ($(&$case)?));
    }};
}

/// Makes the README's code a test.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

/// Likewise that of the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/getting-started.md")]
#[doc = include_str!("../../../docs/solvers.md")]
#[doc = include_str!("../../../docs/whole-body.md")]
#[doc = include_str!("../../../docs/smoothing.md")]
#[doc = include_str!("../../../docs/feet.md")]
#[doc = include_str!("../../../docs/generated-walk.md")]
#[doc = include_str!("../../../docs/animation.md")]
#[doc = include_str!("../../../docs/retargeting.md")]
#[doc = include_str!("../../../docs/characters.md")]
#[doc = include_str!("../../../docs/avatar.md")]
#[doc = include_str!("../../../docs/character-rig.md")]
#[doc = include_str!("../../../docs/climbing.md")]
#[doc = include_str!("../../../docs/recording.md")]
struct Manual;
