//! Unit directions, which turn along great circles.

use nalgebra::{Unit, UnitQuaternion, UnitVector2, UnitVector3, Vector2, Vector3};

use crate::{Real, Smooth, lerp};

/// The direction `share` of the way from `from` to `to`, turning at even speed.
///
/// Between opposites it turns about an axis that depends only on `from`.
#[inline]
pub fn slerp_direction<T: Real>(
    from: UnitVector3<T>,
    to: UnitVector3<T>,
    share: T,
) -> UnitVector3<T> {
    lerp(from, to, share)
}

/// The same in the plane. Between opposites it turns from X toward Y.
#[inline]
pub fn slerp_direction_2d<T: Real>(
    from: UnitVector2<T>,
    to: UnitVector2<T>,
    share: T,
) -> UnitVector2<T> {
    lerp(from, to, share)
}

/// A difference is an axis times radians.
impl<T: Real> Smooth for UnitVector3<T> {
    type Scalar = T;
    type Delta = Vector3<T>;

    #[inline]
    fn delta_to(self, to: Self) -> Vector3<T> {
        let cosine = self.dot(&to);
        // Beside opposites, the sum cancels exactly, and leaves an axis that is truly square to both.
        let axis = self.cross(&(*to - *self * T::one().copysign(cosine)));
        let sine = axis.norm();
        if cosine < T::zero() && sine < T::default_epsilon() * T::of(4.0) {
            return self.cross(&Vector3::ith(self.iamin(), T::one())).normalize() * T::pi();
        }
        if sine == T::zero() { axis } else { axis * (sine.atan2(cosine) / sine) }
    }

    #[inline]
    fn moved_by(self, delta: Vector3<T>) -> Self {
        Unit::new_normalize(UnitQuaternion::identity().moved_by(delta) * *self)
    }

    #[inline]
    fn toward(self, to: Self, share: T) -> Self {
        // So near, a straight line is as good.
        if T::one() - self.dot(&to) < T::default_epsilon().sqrt() {
            return Unit::new_normalize(self.lerp(&to, share));
        }
        self.moved_by(self.delta_to(to) * share)
    }
}

/// A difference is radians from X toward Y.
impl<T: Real> Smooth for UnitVector2<T> {
    type Scalar = T;
    type Delta = T;

    #[inline]
    fn delta_to(self, to: Self) -> T {
        // Adding zero turns -0 into 0, which would otherwise pick the way round for opposites.
        (self.perp(&to) + T::zero()).atan2(self.dot(&to))
    }

    #[inline]
    fn moved_by(self, delta: T) -> Self {
        let (sin, cos) = delta.sin_cos();
        Unit::new_normalize(Vector2::new(self.x * cos - self.y * sin, self.x * sin + self.y * cos))
    }
}
