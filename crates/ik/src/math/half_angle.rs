//! An angle held as the cosine and sine of its half, which is what a quaternion is made of.

use super::{Lane, Quat, Real, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HalfAngle<L> {
    pub cos: L,
    pub sin: L,
}

impl<L: Lane> HalfAngle<L> {
    /// The angle of the point (`x`, `y`), which is `radius` from the origin. The result is not normalized, and its
    /// cosine is never negative.
    ///
    /// `tan(a / 2)` is both `y / (r + x)` and `(r - x) / y`; each side uses the one that does not
    /// cancel.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn raw_of_point(x: L, y: L, radius: L) -> Self {
        debug_assert!(!L::any(radius.below(x.like(0.0))), "a radius is never negative");
        let (behind, sum) = (x.below(x.like(0.0)), radius + x.unsigned());
        Self {
            cos: L::select(behind, y.unsigned(), sum),
            sin: L::select(behind, sum.signed_as(y), y),
        }
    }

    /// Normalizes it. A length of zero becomes an angle of zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unit(self) -> Self {
        let size = self.cos * self.cos + self.sin * self.sin;
        // Written so, the square root and the division run side by side.
        let factor = size.square_root() * (size.like(1.0) / size);
        let none = size.below(size.like(1e7 * L::TINY));
        Self {
            cos: L::select(none, size.like(1.0), self.cos * factor),
            sin: L::select(none, size.like(0.0), self.sin * factor),
        }
    }

    /// Gives `cos * first + sin * second`, which is how a hinge's local rotation follows from its angle.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn combine(self, [first, second]: [Quat<L>; 2]) -> Quat<L> {
        Quat {
            v: first.v * self.cos + second.v * self.sin,
            w: first.w * self.cos + second.w * self.sin,
        }
    }

    /// As [`Quat::renormalized`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn renormalized(self) -> Self {
        let Self { cos, sin } = self;
        let factor = cos.like(1.5) - cos.like(0.5) * (cos * cos + sin * sin);
        Self { cos: cos * factor, sin: sin * factor }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn plus(self, other: Self) -> Self {
        Self {
            cos: self.cos * other.cos - self.sin * other.sin,
            sin: self.sin * other.cos + self.cos * other.sin,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn negated(self) -> Self {
        Self { cos: self.cos, sin: -self.sin }
    }

    /// The same rotation as an angle between -180° and 180°.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn shortest(self) -> Self {
        Self { cos: self.cos.unsigned(), sin: self.sin * self.cos.like(1.0).signed_as(self.cos) }
    }

    /// Whether this is more than `stop` either way. Neither need be of unit length.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn passes(self, stop: Self) -> L::Mask {
        debug_assert!(!L::any(stop.sin.below(stop.sin.like(0.0))), "a stop is the high one");
        (self.cos.unsigned() * stop.sin).below(self.sin.unsigned() * stop.cos)
    }

    /// This angle, or the nearer of `stop` and `-stop`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn stopped_at(self, stop: Self) -> Self {
        let (angle, past) = (self.shortest(), self.passes(stop));
        Self {
            cos: L::select(past, stop.cos, angle.cos),
            sin: L::select(past, stop.sin.signed_as(angle.sin), angle.sin),
        }
    }

    /// Roughly this share of a normalized angle, and exactly so at 0, one half and 1. The result is not normalized.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn raw_share(self, share: L) -> Self {
        Self { cos: self.cos * share + (share.like(1.0) - share), sin: self.sin * share }
    }

    /// The angle of the point (`x`, `y`).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of_point(x: L, y: L) -> Self {
        Self::raw_of_point(x, y, (x * x + y * y).square_root()).unit()
    }

    /// The twist of a rotation about X. It is normalized only if the rotation has no swing.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn raw_about_x(rotation: Quat<L>) -> Self {
        Self { cos: rotation.w, sin: rotation.v.x }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn about_x(self) -> Quat<L> {
        Quat::new(self.sin, self.sin.like(0.0), self.sin.like(0.0), self.cos)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn from_approx_angle(angle: L) -> Self {
        let (one, squared) = (angle.like(1.0), angle * angle * angle.like(1.0 / 16.0));
        let factor = one / (one + squared);
        Self { cos: (one - squared) * factor, sin: angle * factor * one.like(0.5) }
    }

    /// Gives `4 tan(angle / 4)`, as [`Quat::rotation_vector`] does, for up to a whole angle either way.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn approx_angle(self) -> L {
        let one = self.cos.like(1.0);
        one.like(4.0) * self.sin / (one + self.cos).at_least(one.like(L::ROUNDING))
    }
}

impl<T: Real> HalfAngle<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn zero() -> Self {
        Self { cos: T::one(), sin: T::zero() }
    }

    /// The same angle in every lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn splat<L: Lane>(self, like: L) -> HalfAngle<L> {
        HalfAngle { cos: like.splat(self.cos), sin: like.splat(self.sin) }
    }

    pub fn of(radians: T) -> Self {
        let (sin, cos) = (radians * T::of(0.5)).sin_cos();
        Self { cos, sin }
    }

    pub fn radians(self) -> T {
        self.sin.atan2(self.cos) * T::of(2.0)
    }
}

impl<T: Real> Default for HalfAngle<T> {
    fn default() -> Self {
        Self::zero()
    }
}

impl<L: Lane> Quat<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn about(axis: Vec3<L>, angle: HalfAngle<L>) -> Self {
        Self { v: axis * angle.sin, w: angle.cos }
    }

    /// Gives `self * angle.about_x()`, with half the work.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn then_about_x(self, angle: HalfAngle<L>) -> Self {
        let Self { v: Vec3 { x, y, z }, w } = self;
        angle.combine([self, Self::new(w, z, -y, -x)])
    }
}

impl<T: Real> Quat<T> {
    /// The rotation about the same axis by exactly this share of the angle, taken the short way.
    pub fn fraction(self, share: T) -> Self {
        Self::about(self.shortest().v.unit(), HalfAngle::of(self.angle() * share))
    }

    /// The rotation about the same axis by no more than these radians.
    pub fn at_most(self, radians: T) -> Self {
        if self.angle() > radians { self.fraction(radians / self.angle()) } else { self }
    }
}
