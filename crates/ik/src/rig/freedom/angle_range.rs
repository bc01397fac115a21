//! The range of a hinge, or of a ball's twist.

use crate::math::{HalfAngle, Lane, Quat, Real};

/// A range of angles about one axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AngleRange<T> {
    /// The middle of the range, in the caller's radians. A core's angle is measured from there.
    pub middle: T,
    /// How far from the middle it may go, either way.
    pub stop: HalfAngle<T>,
}

impl<T: Real> AngleRange<T> {
    pub(super) fn new([low, high]: [T; 2]) -> Self {
        debug_assert!(low <= high, "a skeleton refuses a range that runs backward");
        let half = (high - low) * T::of(0.5);
        if half >= T::pi() - T::of(1e-6) {
            return Self { middle: T::zero(), stop: HalfAngle { cos: T::zero(), sin: T::one() } };
        }
        Self { middle: low + half, stop: HalfAngle::of(half) }
    }

    pub fn has_stops(&self) -> bool {
        self.stop.cos > T::zero()
    }

    /// The nearest core that a hinge with this span allows.
    #[inline(always)]
    pub(super) fn nearest<L: Lane>(&self, core: Quat<L>) -> Quat<L> {
        HalfAngle::raw_about_x(core).unit().stopped_at(self.stop.splat(core.w)).about_x()
    }

    /// The legal angle after a step, which is an approximate angle.
    #[inline(always)]
    pub fn moved(&self, angle: HalfAngle<T>, step: T) -> HalfAngle<T> {
        if step == T::zero() {
            return angle;
        }
        let angle = angle.plus(HalfAngle::from_approx_angle(step));
        if angle.passes(self.stop) { angle.stopped_at(self.stop) } else { angle }.renormalized()
    }

    /// The angles from `angle` to the low stop and to the high one.
    #[inline(always)]
    pub fn room<L: Lane>(&self, angle: HalfAngle<L>) -> [L; 2] {
        let zero = angle.cos.like(0.0);
        if !self.has_stops() {
            return [zero.like(f64::NEG_INFINITY), zero.like(f64::INFINITY)];
        }
        let (stop, back) = (self.stop.splat(zero), angle.shortest().negated());
        let (low, high) =
            (stop.negated().plus(back).approx_angle(), stop.plus(back).approx_angle());
        [low.at_most(zero), high.at_least(zero)]
    }

    /// Roughly the radians from one legal angle to another, by a way that passes no stop.
    pub(super) fn way(&self, from: HalfAngle<T>, to: HalfAngle<T>) -> T {
        match self.has_stops() {
            true => to.shortest().approx_angle() - from.shortest().approx_angle(),
            false => to.plus(from.negated()).shortest().approx_angle(),
        }
    }

    /// The angle that is `share` of that way.
    pub(super) fn ease(&self, from: HalfAngle<T>, to: HalfAngle<T>, share: T) -> HalfAngle<T> {
        let part = self.way(from, to) * share;
        match self.has_stops() {
            true => HalfAngle::from_approx_angle(from.shortest().approx_angle() + part),
            false => from.plus(HalfAngle::from_approx_angle(part)).renormalized(),
        }
    }

    /// The low or the high stop, in the caller's radians.
    pub(super) fn end(&self, high: bool) -> T {
        if high { self.middle + self.stop.radians() } else { self.middle - self.stop.radians() }
    }

    /// The angle at `share` from -1 to 1 of the way to the stops.
    pub(super) fn at(&self, share: T) -> HalfAngle<T> {
        HalfAngle::of(self.stop.radians() * share)
    }
}
