//! One degree of freedom of a joint, with the room that is left before its stops.

use super::{Sliding, Turning};
use crate::math::{HalfAngle, Quat, Real, Vec3};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion<T> {
    /// The axis that it rotates about or slides along.
    pub axis: Vec3<T>,
    /// The steps that would reach the low stop and the high one.
    pub room: [T; 2],
}

/// What holds a joint back, in the caller's terms. Angles are radians.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Stop<T> {
    Fixed,
    Hinge(T),
    Swing(T),
    Twist(T),
    About(char, T),
    Slider(T),
}

impl<T: Real> Stop<T> {
    pub fn cast<U: Real>(self) -> Stop<U> {
        match self {
            Self::Fixed => Stop::Fixed,
            Self::Hinge(at) => Stop::Hinge(U::of(at.widen())),
            Self::Swing(at) => Stop::Swing(U::of(at.widen())),
            Self::Twist(at) => Stop::Twist(U::of(at.widen())),
            Self::About(axis, at) => Stop::About(axis, U::of(at.widen())),
            Self::Slider(at) => Stop::Slider(U::of(at.widen())),
        }
    }
}

#[inline(always)]
pub(crate) fn unbounded<T: Real>() -> [T; 2] {
    [T::of(f64::NEG_INFINITY), T::of(f64::INFINITY)]
}

impl<T: Real> Motion<T> {
    #[inline(always)]
    pub fn unbounded(axis: Vec3<T>) -> Self {
        Self { axis, room: unbounded() }
    }
}

impl<T: Real> Turning<T> {
    pub fn motion_count(&self) -> usize {
        match self {
            Self::Never => 0,
            Self::Hinge(_) => 1,
            Self::Any | Self::Ball(_) | Self::Angles(_) => 3,
        }
    }

    /// Visits each way that a legal `core` can rotate. `frame` is the link's rotation in some space, and the axes come
    /// out in that space.
    #[inline(always)]
    pub fn motions(&self, core: Quat<T>, frame: Quat<T>, mut visit: impl FnMut(Motion<T>)) {
        let motions = match self {
            Self::Never => return,
            Self::Hinge(span) => {
                let room = span.room(HalfAngle::raw_about_x(core));
                return visit(Motion { axis: frame.x_axis(), room });
            }
            Self::Any => Vec3::axes().map(Motion::unbounded),
            Self::Ball(ball) => ball.motions(core),
            Self::Angles(angles) => angles.motions(core),
        };
        let base = frame * core.inverse();
        for motion in motions {
            visit(Motion { axis: base.rotate(motion.axis), room: motion.room });
        }
    }

    /// The legal core after a step along each motion.
    #[inline(always)]
    pub fn moved(&self, core: Quat<T>, steps: [T; 3]) -> Quat<T> {
        match self {
            Self::Never => core,
            Self::Any => (Quat::from_rotation_vector(Vec3::new(steps[0], steps[1], steps[2]))
                * core)
                .renormalized(),
            Self::Hinge(span) => {
                let angle =
                    HalfAngle::raw_about_x(core).plus(HalfAngle::from_approx_angle(steps[0]));
                if angle.passes(span.stop) { angle.stopped_at(span.stop) } else { angle }
                    .renormalized()
                    .about_x()
            }
            Self::Ball(ball) => ball.moved(core, steps),
            Self::Angles(angles) => angles.moved(core, steps),
        }
    }

    /// The stop at the high or the low end of one motion.
    pub fn stop(&self, core: Quat<T>, motion: usize, high: bool) -> Stop<T> {
        match self {
            Self::Never | Self::Any => Stop::Fixed,
            Self::Hinge(span) => Stop::Hinge(span.end(high)),
            Self::Ball(ball) => ball.stop(core, motion, high),
            Self::Angles(angles) => angles.stop(motion, high),
        }
    }
}

impl<T: Real> Sliding<T> {
    /// The direction of each of its motions in the parent's space, and then zeros.
    #[inline(always)]
    pub fn axes(&self) -> [Vec3<T>; 3] {
        let none = Vec3::zero();
        match self {
            Self::Never => [none; 3],
            Self::Rail(rail) => [rail.axis, none, none],
            Self::Plane(plane) => [plane.axes[0], plane.axes[1], none],
            Self::Any => Vec3::axes(),
        }
    }
    #[inline(always)]
    pub fn motion_count(&self) -> usize {
        match self {
            Self::Never => 0,
            Self::Rail(_) => 1,
            Self::Plane(_) => 2,
            Self::Any => 3,
        }
    }
}
