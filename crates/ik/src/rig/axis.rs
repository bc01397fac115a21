//! Converts between the local transform of a hinge or a slider and its coordinate.

use nalgebra::{UnitQuaternion, UnitVector3};

use super::{Limit, Transform};
use crate::math::Real;

/// How a hinge, a slider or a mimic moves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SingleAxis<T: Real> {
    pub rest: Transform<T>,
    /// The axis is in the joint's own frame.
    pub axis: UnitVector3<T>,
    pub range: [T; 2],
    pub slides: bool,
}

impl<T: Real> SingleAxis<T> {
    pub fn new(rest: Transform<T>, limit: &Limit<T>) -> Option<Self> {
        let (axis, range, slides) = limit.single_axis()?;
        Some(Self { rest, axis: UnitVector3::new_normalize(axis), range, slides })
    }

    pub fn middle(&self) -> T {
        (self.range[0] + self.range[1]) * T::of(0.5)
    }

    /// Whether no two coordinates in its range give the same transform, the two ends of a whole turn aside.
    pub fn is_unambiguous(&self) -> bool {
        self.slides || self.range[1] - self.range[0] <= T::two_pi() + rounding(self.range)
    }

    /// The distance from rest, or the angle from rest without regard to whole turns.
    pub fn measure(&self, local: &Transform<T>) -> T {
        if self.slides {
            return (local.translation - self.rest.translation)
                .dot(&(self.rest.rotation * self.axis));
        }
        let motion = self.rest.rotation.inverse() * local.rotation;
        motion.imag().dot(&self.axis).atan2(motion.scalar()) * T::of(2.0)
    }

    /// As [`Joint::coordinate`](crate::Joint::coordinate).
    pub fn coordinate(&self, local: &Transform<T>) -> T {
        let measured = self.measure(local);
        match self.slides {
            true => snapped(measured, self.range),
            false => unwrap_into(measured, self.range, T::zero()),
        }
    }

    /// `local`, with the part that the joint moves set to a coordinate.
    pub fn moved(&self, mut local: Transform<T>, coordinate: T) -> Transform<T> {
        if self.slides {
            local.translation =
                self.rest.translation + self.rest.rotation * *self.axis * coordinate;
        } else {
            local.rotation =
                self.rest.rotation * UnitQuaternion::from_axis_angle(&self.axis, coordinate);
        }
        local
    }
}

/// The angle that is a whole number of turns from `angle`, and nearest to `near`.
pub(crate) fn unwrap_near<T: Real>(angle: T, near: T) -> T {
    angle - ((angle - near) / T::two_pi()).round() * T::two_pi()
}

/// As [`unwrap_near`], among the angles in `range`. If there is none, it gives the one that is nearest to the range.
pub(crate) fn unwrap_into<T: Real>(angle: T, range @ [low, high]: [T; 2], near: T) -> T {
    let nearest = snapped(unwrap_near(angle, near.within(low, high)), range);
    if (low..=high).contains(&nearest) {
        return nearest;
    }
    // Aim half a turn inside the end that it has passed, or at the middle of a narrower range.
    let inset = T::pi().min((high - low) * T::of(0.5));
    snapped(unwrap_near(angle, if nearest < low { low + inset } else { high - inset }), range)
}

/// Rounding can put a joint that is on its stop a little past it. This puts it back.
fn snapped<T: Real>(coordinate: T, [low, high]: [T; 2]) -> T {
    let inside = coordinate.within(low, high);
    let slack = rounding([inside, (high - low).min(T::two_pi())]);
    if (inside - coordinate).abs() <= slack { inside } else { coordinate }
}

/// The rounding error of a coordinate that is as large as these numbers.
fn rounding<T: Real>([first, second]: [T; 2]) -> T {
    (first.abs() + second.abs()) * T::of(16.0 * T::ROUNDING)
}
