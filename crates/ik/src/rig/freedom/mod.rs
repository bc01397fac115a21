//! A [`Limit`] compiled for the solvers.
//!
//! A local rotation is split as `before * core * after`. The two constants absorb the rest
//! rotation, the limit's axes and the middle of its ranges, so that the `core` always turns about
//! X, within ranges centred on zero. Hinges and balls then need no trigonometry.

mod angle_range;
mod angles;
mod angular;
mod ball;
mod linear;
mod motion;
mod outline;
#[cfg(test)]
mod tests;

use nalgebra::{Matrix3, Rotation3, UnitQuaternion};

pub(crate) use self::{
    angle_range::AngleRange,
    angular::{Angular, is_rounding},
    linear::Linear,
    motion::{Motion, Stop},
};
use self::{
    angles::Angles,
    ball::Ball,
    linear::{Plane, Rail},
};
use super::{Joint, Limit};
use crate::math::{HalfAngle, Lane, Quat, Real, Vec3};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Freedom<T: Real> {
    pub angular: Angular<T>,
    pub linear: Linear<T>,
    pub before: Quat<T>,
    pub after: Quat<T>,
    /// A hinge's local rotations when its core is at 0° and at 180°. At any other angle, the local rotation is `cos *
    /// basis[0] + sin * basis[1]`, with the cosine and the sine of half of it.
    pub basis: [Quat<T>; 2],
}

impl<T: Real> Freedom<T> {
    pub fn new(joint: &Joint<T>) -> Self {
        let rest = Quat::from(joint.rest().rotation).unit();
        match *joint.limit() {
            Limit::Unlimited => Self::unframed(Angular::Free, Linear::Locked),
            // A mimic never moves by itself. A chain moves it with its leader.
            Limit::Fixed | Limit::Mimic { .. } => Self::fixed(),
            Limit::Planar { normal } => {
                let up = rest.rotate(Vec3::from(normal).unit());
                let ahead = up.perpendicular().unit();
                let (origin, axes) = (joint.rest().translation.into(), [ahead, up.cross(ahead)]);
                let wheel = Self::hinge(rest, normal.into(), [-T::pi(), T::pi()]);
                Self { linear: Linear::Plane(Plane { origin, axes }), ..wheel }
            }
            Limit::Free => Self::unframed(Angular::Free, Linear::Free),
            Limit::Slider { axis, range } => {
                let axis = rest.rotate(Vec3::from(axis).unit());
                let rail = Rail { origin: joint.rest().translation.into(), axis, range };
                Self::unframed(Angular::Locked, Linear::Rail(rail))
            }
            Limit::Hinge { axis, range } => Self::hinge(rest, axis.into(), range),
            Limit::Ball { axis, centre, toward, swing, twist } => {
                let (frame, twist) = (frame(axis.into(), toward.into()), AngleRange::new(twist));
                let before = rest * Quat::between(axis.into(), centre.into()) * frame;
                let after = HalfAngle::of(twist.middle).about_x() * frame.inverse();
                let angular = Angular::Ball(Ball::new(swing, twist));
                Self { angular, before, after, ..Self::fixed() }
            }
            Limit::Angles { order, ranges } => {
                let mut angular = (0..3).filter(|&axis| ranges[axis] != [T::zero(); 2]);
                if let (Some(only), None) = (angular.next(), angular.next()) {
                    return Self::hinge(rest, Vec3::axes()[only], ranges[only]);
                }
                let [first, second, _] = order.indices();
                let frame = frame(Vec3::axes()[first], Vec3::axes()[second]);
                let angular = Angular::Angles(Angles::new(order, ranges));
                Self { angular, before: rest * frame, after: frame.inverse(), ..Self::fixed() }
            }
        }
    }

    pub fn fixed() -> Self {
        Self::unframed(Angular::Locked, Linear::Locked)
    }

    fn unframed(angular: Angular<T>, linear: Linear<T>) -> Self {
        let none = Quat::identity();
        Self { angular, linear, before: none, after: none, basis: [none; 2] }
    }

    fn hinge(rest: Quat<T>, axis: Vec3<T>, range: [T; 2]) -> Self {
        let (frame, span) = (frame(axis, axis.perpendicular()), AngleRange::new(range));
        let (before, after) =
            ((rest * frame * HalfAngle::of(span.middle).about_x()).unit(), frame.inverse());
        let half_turn = HalfAngle { cos: T::zero(), sin: T::one() }.about_x();
        let basis = [before * after, before * half_turn * after].map(Quat::unit);
        Self { angular: Angular::Hinge(span), linear: Linear::Locked, before, after, basis }
    }

    /// Whether some rotations are illegal. If not, `before` and `after` do nothing.
    #[inline(always)]
    pub fn is_limited(&self) -> bool {
        !matches!(self.angular, Angular::Locked | Angular::Free)
    }

    /// Whether some translations are illegal, and others are not.
    pub fn is_guided(&self) -> bool {
        matches!(self.linear, Linear::Rail(_) | Linear::Plane(_))
    }

    #[inline(always)]
    pub fn core_of<L: Lane>(&self, local: Quat<L>) -> Quat<L> {
        self.before.inverse().splat(local.w) * local * self.after.inverse().splat(local.w)
    }

    /// The legal core for a local rotation. If the rotation is outside the limit, it also gives the excess.
    #[inline(always)]
    pub fn split(&self, local: Quat<T>) -> (Quat<T>, Option<Quat<T>>) {
        match self.angular {
            Angular::Locked | Angular::Free => return (local, None),
            Angular::Hinge(span) => {
                let angle =
                    HalfAngle { cos: local.dot(self.basis[0]), sin: local.dot(self.basis[1]) };
                let legal = angle.combine(self.basis);
                let off_axis = (legal.v - local.v).length_squared() + (legal.w - local.w).powi(2);
                if is_rounding(off_axis) && !angle.passes(span.stop) {
                    return (angle.about_x(), None);
                }
            }
            Angular::Ball(_) | Angular::Angles(_) => {}
        }
        self.angular.split_excess(self.core_of(local))
    }

    /// The local rotation for a legal core.
    #[inline(always)]
    pub fn local_of(&self, core: Quat<T>) -> Quat<T> {
        match self.angular {
            Angular::Locked | Angular::Free => core,
            Angular::Hinge(_) => HalfAngle::raw_about_x(core).combine(self.basis),
            Angular::Ball(_) | Angular::Angles(_) => self.before * core * self.after,
        }
    }

    /// Whether a local rotation is legal, to within rounding.
    #[inline]
    pub fn allows(&self, local: Quat<T>) -> bool {
        self.split(local).1.is_none()
    }

    /// The legal local rotation nearest to this one.
    pub fn nearest_local(&self, local: Quat<T>) -> Quat<T> {
        self.local_of(self.split(local).0)
    }
}

/// The rotation that takes X to `x`, and Y toward `y`.
fn frame<T: Real>(x: Vec3<T>, y: Vec3<T>) -> Quat<T> {
    let x = x.unit();
    let y = y.across(x).unit();
    let matrix = Matrix3::from_columns(&[x.into(), y.into(), x.cross(y).into()]);
    Quat::from(UnitQuaternion::from(Rotation3::from_matrix_unchecked(matrix))).unit()
}
