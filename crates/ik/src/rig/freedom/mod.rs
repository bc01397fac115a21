//! A [`Limit`] compiled for the solvers.
//!
//! A local rotation is split as `before * core * after`. The two constants absorb the rest
//! rotation, the limit's axes and the middle of its ranges, so that the `core` always turns about
//! X, within ranges centred on zero. Hinges and balls then need no trigonometry.

mod angles;
mod ball;
mod motion;
mod outline;

use fearless_simd::Simd;
use nalgebra::{Matrix3, Rotation3, UnitQuaternion};

pub(crate) use self::motion::{Motion, Stop};
use self::{angles::Angles, ball::Ball};
use super::{Joint, Limit};
use crate::math::{HalfAngle, Lane, Quat, Real, Vec3, Wide};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Freedom<T: Real> {
    pub turning: Turning<T>,
    pub sliding: Sliding<T>,
    pub before: Quat<T>,
    pub after: Quat<T>,
    /// A hinge's local rotations when its core is at 0° and at 180°. At any other angle, the local rotation is `cos *
    /// basis[0] + sin * basis[1]`, with the cosine and the sine of half of it.
    pub basis: [Quat<T>; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Turning<T: Real> {
    Never,
    Any,
    Hinge(Span<T>),
    Ball(Ball<T>),
    Angles(Angles<T>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Sliding<T: Real> {
    Never,
    Any,
    Rail(Rail<T>),
    Plane(Plane<T>),
}

/// A range of angles about one axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span<T> {
    /// The middle of the range, in the caller's radians. A core's angle is measured from there.
    pub middle: T,
    /// How far from the middle it may go, either way.
    pub stop: HalfAngle<T>,
}

/// A slider's line, in the parent's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rail<T> {
    pub origin: Vec3<T>,
    pub axis: Vec3<T>,
    pub range: [T; 2],
}

/// A planar joint's plane, in the parent's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane<T> {
    pub origin: Vec3<T>,
    /// Two directions in the plane, of unit length and at right angles.
    pub axes: [Vec3<T>; 2],
}

impl<T: Real> Span<T> {
    fn new([low, high]: [T; 2]) -> Self {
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
    fn nearest<L: Lane>(&self, core: Quat<L>) -> Quat<L> {
        HalfAngle::raw_about_x(core).unit().stopped_at(self.stop.spread(core.w)).about_x()
    }

    /// The angles from `angle` to the low stop and to the high one.
    #[inline(always)]
    pub fn room<L: Lane>(&self, angle: HalfAngle<L>) -> [L; 2] {
        let zero = angle.cos.like(0.0);
        if !self.has_stops() {
            return [zero.like(f64::NEG_INFINITY), zero.like(f64::INFINITY)];
        }
        let (stop, back) = (self.stop.spread(zero), angle.shortest().negated());
        let (low, high) =
            (stop.negated().plus(back).approx_angle(), stop.plus(back).approx_angle());
        [low.at_most(zero), high.at_least(zero)]
    }

    /// The low or the high stop, in the caller's radians.
    fn end(&self, high: bool) -> T {
        if high { self.middle + self.stop.radians() } else { self.middle - self.stop.radians() }
    }

    /// The angle at `share` from -1 to 1 of the way to the stops.
    fn at(&self, share: T) -> HalfAngle<T> {
        HalfAngle::of(self.stop.radians() * share)
    }
}

impl<T: Real> Rail<T> {
    pub fn coordinate(&self, translation: Vec3<T>) -> T {
        (translation - self.origin).dot(self.axis)
    }

    pub fn nearest(&self, translation: Vec3<T>) -> Vec3<T> {
        self.origin + self.axis * self.coordinate(translation).within(self.range[0], self.range[1])
    }

    /// The distances from `translation` to the low stop and to the high one.
    pub fn room(&self, translation: Vec3<T>) -> [T; 2] {
        let at = self.coordinate(translation);
        [(self.range[0] - at).at_most(T::zero()), (self.range[1] - at).at_least(T::zero())]
    }
}

impl<T: Real> Plane<T> {
    /// The part of a shift that lies in the plane.
    pub fn flatten(&self, shift: Vec3<T>) -> Vec3<T> {
        let [first, second] = self.axes.map(|axis| axis * shift.dot(axis));
        first + second
    }
}

impl<T: Real> Sliding<T> {
    /// The nearest legal translation, if this one is illegal by more than rounding.
    pub fn correction(&self, translation: Vec3<T>) -> Option<Vec3<T>> {
        let (legal, origin) = match self {
            Self::Never | Self::Any => return None,
            Self::Rail(rail) => (rail.nearest(translation), rail.origin),
            Self::Plane(plane) => {
                (plane.origin + plane.flatten(translation - plane.origin), plane.origin)
            }
        };
        let rounding = (legal.length() + origin.length()) * T::of(8.0 * T::ROUNDING);
        ((legal - translation).length() > rounding).then_some(legal)
    }
}

impl<T: Real> Freedom<T> {
    pub fn new(joint: &Joint<T>) -> Self {
        let rest = Quat::from(joint.rest().rotation).unit();
        match *joint.limit() {
            Limit::Unlimited => Self::unframed(Turning::Any, Sliding::Never),
            // A mimic never moves by itself. A chain moves it with its leader.
            Limit::Fixed | Limit::Mimic { .. } => Self::fixed(),
            Limit::Planar { normal } => {
                let up = rest.rotate(Vec3::from(normal).unit());
                let ahead = up.perpendicular().unit();
                let (origin, axes) = (joint.rest().translation.into(), [ahead, up.cross(ahead)]);
                let wheel = Self::hinge(rest, normal.into(), [-T::pi(), T::pi()]);
                Self { sliding: Sliding::Plane(Plane { origin, axes }), ..wheel }
            }
            Limit::Free => Self::unframed(Turning::Any, Sliding::Any),
            Limit::Slider { axis, range } => {
                let axis = rest.rotate(Vec3::from(axis).unit());
                let rail = Rail { origin: joint.rest().translation.into(), axis, range };
                Self::unframed(Turning::Never, Sliding::Rail(rail))
            }
            Limit::Hinge { axis, range } => Self::hinge(rest, axis.into(), range),
            Limit::Ball { axis, centre, toward, swing, twist } => {
                let (frame, twist) = (frame(axis.into(), toward.into()), Span::new(twist));
                Self {
                    turning: Turning::Ball(Ball::new(swing, twist)),
                    sliding: Sliding::Never,
                    before: rest * Quat::between(axis.into(), centre.into()) * frame,
                    after: HalfAngle::of(twist.middle).about_x() * frame.inverse(),
                    ..Self::fixed()
                }
            }
            Limit::Angles { order, ranges } => {
                let turns = |axis: &usize| ranges[*axis] != [T::zero(); 2];
                let mut turning = (0..3).filter(turns);
                if let (Some(only), None) = (turning.next(), turning.next()) {
                    return Self::hinge(rest, Vec3::axes()[only], ranges[only]);
                }
                let [first, second, _] = order.indices();
                let frame = frame(Vec3::axes()[first], Vec3::axes()[second]);
                Self {
                    turning: Turning::Angles(Angles::new(order, ranges)),
                    sliding: Sliding::Never,
                    before: rest * frame,
                    after: frame.inverse(),
                    ..Self::fixed()
                }
            }
        }
    }

    pub fn fixed() -> Self {
        Self::unframed(Turning::Never, Sliding::Never)
    }

    fn unframed(turning: Turning<T>, sliding: Sliding<T>) -> Self {
        let none = Quat::identity();
        Self { turning, sliding, before: none, after: none, basis: [none; 2] }
    }

    fn hinge(rest: Quat<T>, axis: Vec3<T>, range: [T; 2]) -> Self {
        let (frame, span) = (frame(axis, axis.perpendicular()), Span::new(range));
        let (before, after) =
            ((rest * frame * HalfAngle::of(span.middle).about_x()).unit(), frame.inverse());
        let half_turn = HalfAngle { cos: T::zero(), sin: T::one() }.about_x();
        let basis = [before * after, before * half_turn * after].map(Quat::unit);
        Self { turning: Turning::Hinge(span), sliding: Sliding::Never, before, after, basis }
    }

    /// Whether some rotations are illegal. If not, `before` and `after` do nothing.
    #[inline(always)]
    pub fn is_limited(&self) -> bool {
        !matches!(self.turning, Turning::Never | Turning::Any)
    }

    /// Whether some translations are illegal, and others are not.
    pub fn is_guided(&self) -> bool {
        matches!(self.sliding, Sliding::Rail(_) | Sliding::Plane(_))
    }

    #[inline(always)]
    pub fn core_of<L: Lane>(&self, local: Quat<L>) -> Quat<L> {
        self.before.inverse().spread(local.w) * local * self.after.inverse().spread(local.w)
    }

    /// The legal core for a local rotation. If the rotation is outside the limit, it also gives the excess.
    #[inline(always)]
    pub fn split(&self, local: Quat<T>) -> (Quat<T>, Option<Quat<T>>) {
        match self.turning {
            Turning::Never | Turning::Any => return (local, None),
            Turning::Hinge(span) => {
                let angle =
                    HalfAngle { cos: local.dot(self.basis[0]), sin: local.dot(self.basis[1]) };
                let legal = angle.combine(self.basis);
                let off_axis = (legal.v - local.v).length_squared() + (legal.w - local.w).powi(2);
                if is_rounding(off_axis) && !angle.passes(span.stop) {
                    return (angle.about_x(), None);
                }
            }
            Turning::Ball(_) | Turning::Angles(_) => {}
        }
        self.turning.split_excess(self.core_of(local))
    }

    /// The local rotation for a legal core.
    #[inline(always)]
    pub fn local_of(&self, core: Quat<T>) -> Quat<T> {
        match self.turning {
            Turning::Never | Turning::Any => core,
            Turning::Hinge(_) => HalfAngle::raw_about_x(core).combine(self.basis),
            Turning::Ball(_) | Turning::Angles(_) => self.before * core * self.after,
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

impl<T: Real> Turning<T> {
    /// The nearest legal core. Swing and twist, or each of three angles, stop separately.
    #[inline(always)]
    pub fn nearest(&self, core: Quat<T>) -> Quat<T> {
        match self {
            Self::Never | Self::Any => core,
            Self::Hinge(span) => span.nearest(core),
            Self::Ball(ball) => ball.nearest(core),
            Self::Angles(angles) => angles.nearest(core),
        }
    }

    /// As [`Self::nearest`], for each lane. Hinges and circular cones do all the lanes at once.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn nearest_each<S: Simd>(&self, core: Quat<Wide<T, S>>) -> Quat<Wide<T, S>> {
        let every = core.w.like(0.0).below(core.w.like(1.0));
        let (legal, unsure) = match self {
            Self::Never | Self::Any => return core,
            Self::Hinge(span) => return span.nearest(core),
            Self::Ball(ball) => ball.nearest_in_cone(core).unwrap_or((core, every)),
            Self::Angles(_) => (core, every),
        };
        legal.replaced(unsure, |lane| self.nearest(core.lane(lane)))
    }

    /// The nearest legal core. If `core` is illegal, it also gives the rotation from that to `core`.
    #[inline(always)]
    fn split_excess(&self, core: Quat<T>) -> (Quat<T>, Option<Quat<T>>) {
        let legal = self.nearest(core);
        let excess = (legal != core).then(|| legal.inverse() * core);
        (legal, excess.filter(|excess| !is_rounding(excess.v.length_squared())))
    }

    /// How far a core is outside the limit, as roughly the square of half the angle.
    #[inline]
    pub fn excess(&self, core: Quat<T>) -> T {
        (self.nearest(core).inverse() * core).v.length_squared()
    }

    #[inline]
    pub fn allows(&self, core: Quat<T>) -> bool {
        self.split_excess(core).1.is_none()
    }

    /// A legal core `share` of the way between two legal ones.
    pub fn blend(&self, from: Quat<T>, to: Quat<T>, share: T) -> Quat<T> {
        match self {
            // The short way may lie across the gap between the stops.
            Self::Hinge(span) if span.has_stops() => {
                let [from, to] =
                    [from, to].map(|core| HalfAngle::raw_about_x(core).shortest().approx_angle());
                HalfAngle::from_approx_angle(from + (to - from) * share).about_x()
            }
            _ => self.nearest(from.nlerp(to, share)),
        }
    }

    /// The legal core that three numbers from -1 to 1 stand for. Zeros give the middle of the ranges.
    pub fn select(&self, shares: [T; 3]) -> Quat<T> {
        match self {
            Self::Never | Self::Any => {
                Quat::from_rotation_vector(Vec3::new(shares[0], shares[1], shares[2]) * T::of(3.0))
            }
            Self::Hinge(span) => span.at(shares[0]).about_x(),
            Self::Ball(ball) => ball.select(shares),
            Self::Angles(angles) => angles.select(shares),
        }
    }
}

/// Whether an [excess](Turning::excess) is no more than splitting a rotation can cause.
#[inline(always)]
pub(crate) fn is_rounding<T: Real>(excess: T) -> bool {
    excess <= T::of(64.0 * T::ROUNDING * T::ROUNDING)
}

/// The rotation that takes X to `x`, and Y toward `y`.
fn frame<T: Real>(x: Vec3<T>, y: Vec3<T>) -> Quat<T> {
    let x = x.unit();
    let y = y.across(x).unit();
    let matrix = Matrix3::from_columns(&[x.into(), y.into(), x.cross(y).into()]);
    Quat::from(UnitQuaternion::from(Rotation3::from_matrix_unchecked(matrix))).unit()
}
