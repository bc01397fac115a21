//! A quaternion of numbers or of SIMD lanes. It is normalized, unless it comes from a function whose name begins with
//! `raw_`.

use core::ops::Mul;

use nalgebra::{Quaternion, UnitQuaternion};

use super::{Lane, Real, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Quat<L> {
    pub v: Vec3<L>,
    pub w: L,
}

impl<L: Lane> Quat<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(x: L, y: L, z: L, w: L) -> Self {
        Self { v: Vec3::new(x, y, z), w }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn inverse(self) -> Self {
        Self { v: -self.v, w: self.w }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn dot(self, other: Self) -> L {
        self.v.dot(other.v) + self.w * other.w
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn times(self, factor: L) -> Self {
        Self { v: self.v * factor, w: self.w * factor }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unit(self) -> Self {
        self.times(self.w.like(1.0) / self.dot(self).square_root())
    }

    /// Removes the rounding from a length that is already near 1, by one Newton step.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn renormalized(self) -> Self {
        self.times(self.w.like(1.5) - self.w.like(0.5) * self.dot(self))
    }

    /// Of the two quaternions for this rotation, the one whose angle is at most half a turn.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn shortest(self) -> Self {
        self.times(self.w.like(1.0).signed_as(self.w))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn rotate(self, vector: Vec3<L>) -> Vec3<L> {
        let once = self.v.cross(vector);
        let twice = once + once;
        vector + twice * self.w + self.v.cross(twice)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unrotate(self, vector: Vec3<L>) -> Vec3<L> {
        let once = vector.cross(self.v);
        let twice = once + once;
        vector + twice * self.w + twice.cross(self.v)
    }

    /// The shortest rotation between unit vectors. For opposite ones it is half a turn about `spare`, which is at right
    /// angles to them.
    ///
    /// Built on their sum, which cancels exactly, it stays accurate beside opposites.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn raw_arc(from: Vec3<L>, to: Vec3<L>, spare: Vec3<L>) -> Self {
        let sum = from + to;
        let size = sum.length_squared();
        let arc = Self { v: from.cross(sum), w: size * size.like(0.5) };
        let opposite = size.below(size.like(256.0 * L::ROUNDING * L::ROUNDING));
        if L::rarely(opposite) {
            let spare = spare.across(from);
            let unusable = spare.length_squared().below(size.like(1e-4));
            let axis = Vec3::select(unusable, from.perpendicular(), spare);
            return Self::select(opposite, Self { v: axis, w: size.like(0.0) }, arc);
        }
        arc
    }

    /// The shortest rotation between vectors of any length. It is the identity if either is zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn raw_between(from: Vec3<L>, to: Vec3<L>) -> Self {
        let lengths = (from.length_squared() * to.length_squared()).square_root();
        let w = lengths + from.dot(to);
        let is_plain = (lengths * w.like(0.01)).below(w) & w.like(1e-18).below(lengths);
        let plain = Self { v: from.cross(to), w };
        if L::rarely(!is_plain) {
            return Self::select(is_plain, plain, Self::between_awkward(from, to));
        }
        plain
    }

    #[cold]
    fn between_awkward(from: Vec3<L>, to: Vec3<L>) -> Self {
        let (least, none) = (from.x.like(1e6 * L::TINY), Quat::<f32>::identity().splat(from.x));
        let is_zero = from.length_squared().below(least) | to.length_squared().below(least);
        Self::select(is_zero, none, Self::raw_arc(from.unit(), to.unit(), none.v).unit())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn between(from: Vec3<L>, to: Vec3<L>) -> Self {
        Self::raw_between(from, to).unit()
    }

    /// This rotation as it looks from the other side of a scale's mirrors.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mirrored(self, scale: Vec3<L>) -> Self {
        if !L::rarely(scale.reverses()) {
            return self;
        }
        let Vec3 { x, y, z } = scale.signs();
        Self { v: self.v.scaled(Vec3::new(y * z, z * x, x * y)), w: self.w }
    }

    /// Swings this rotation by the least that points its own `axis` along `to`. The product of their lengths must be 1.
    /// The result's length falls from 2 to 0 as the swing grows to half a turn.
    ///
    /// With the vectors as quaternions it is `self - to * self * axis`, which is much less work than
    /// finding the swing first.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn raw_swung(self, axis: Vec3<L>, to: Vec3<L>) -> Self {
        let (v, w) = (axis * self.w + self.v.cross(axis), -self.v.dot(axis));
        Self { v: self.v - (to * w + to.cross(v)), w: self.w + to.dot(v) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self { v: Vec3::select(mask, yes.v, no.v), w: L::select(mask, yes.w, no.w) }
    }

    /// The axis times `4 tan(angle / 4)`: within 2% of the angle up to a radian, with no
    /// trigonometry, and exactly undone by [`Self::from_rotation_vector`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn rotation_vector(self) -> Vec3<L> {
        self.v * (self.w.like(4.0).signed_as(self.w) / (self.w.like(1.0) + self.w.unsigned()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn from_rotation_vector(vector: Vec3<L>) -> Self {
        let one = vector.x.like(1.0);
        let squared = vector.length_squared() * one.like(1.0 / 16.0);
        let factor = one / (one + squared);
        Self { v: vector * (factor * one.like(0.5)), w: (one - squared) * factor }
    }

    /// The rotated X, Y and Z axes. They stay at right angles even if rounding has changed the length.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn axes(self) -> [Vec3<L>; 3] {
        let Self { v: Vec3 { x, y, z }, w } = self;
        let (xx, yy, zz, ww) = (x * x, y * y, z * z, w * w);
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let (xy, yz, zx, wx, wy, wz) = (x * y2, y * z2, z * x2, w * x2, w * y2, w * z2);
        [
            Vec3::new(ww + xx - yy - zz, xy + wz, zx - wy),
            Vec3::new(xy - wz, ww - xx + yy - zz, yz + wx),
            Vec3::new(zx + wy, yz - wx, ww - xx - yy + zz),
        ]
    }

    /// The rotated X axis.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn x_axis(self) -> Vec3<L> {
        let Self { v: Vec3 { x, y, z }, w } = self;
        let (y2, z2) = (y + y, z + z);
        Vec3::new(w.like(1.0) - y * y2 - z * z2, x * y2 + w * z2, x * z2 - w * y2)
    }
}

impl<T: Real> Quat<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn identity() -> Self {
        Self { v: Vec3::zero(), w: T::one() }
    }

    /// The same rotation in every lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn splat<L: Lane>(self, like: L) -> Quat<L> {
        Quat { v: self.v.splat(like), w: like.splat(self.w) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cast<U: Real>(self) -> Quat<U> {
        Quat { v: self.v.cast(), w: U::of(self.w.widen()) }
    }

    /// Normalizes it, at little cost if it is normalized already.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn ensure_unit(self) -> Self {
        if (self.dot(self) - T::one()).abs() < T::of(3.0 * T::ROUNDING) {
            self
        } else {
            self.unit()
        }
    }

    /// Its angle in radians, from 0 to π.
    pub fn angle(self) -> T {
        self.v.length().atan2(self.w.abs()) * T::of(2.0)
    }

    /// Roughly the squared radians to another rotation, and accurately so when they are near.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn chord_squared(self, to: Self) -> T {
        let to = to.times(T::one().signed_as(self.dot(to)));
        ((to.v - self.v).length_squared() + (to.w - self.w) * (to.w - self.w)) * T::of(4.0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn chord(self, to: Self) -> T {
        self.chord_squared(to).sqrt()
    }

    /// The short way from `self` to `to`, at nearly even speed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn nlerp(self, to: Self, share: T) -> Self {
        let (from, to) = (self.times(T::one() - share), to.times(share.signed_as(self.dot(to))));
        Self { v: from.v + to.v, w: from.w + to.w }.unit()
    }

    /// The half turn, or none, by which conjugation mirrors a rotation as the signs of `scale` do.
    pub fn flip(scale: Vec3<T>) -> Self {
        let [x, y, z] = scale.to_array().map(|factor| factor < T::zero());
        let odd_one_out = |is: bool| if is { T::one() } else { T::zero() };
        Self::new(
            odd_one_out(y == z && x != y),
            odd_one_out(x == z && x != y),
            odd_one_out(x == y && x != z),
            odd_one_out(x == y && x == z),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_finite(self) -> bool {
        self.dot(self).is_finite()
    }
}

impl<T: Real> Default for Quat<T> {
    fn default() -> Self {
        Self::identity()
    }
}

impl<L: Lane> Mul for Quat<L> {
    type Output = Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn mul(self, other: Self) -> Self {
        let (Vec3 { x, y, z }, w, b) = (self.v, self.w, other.v);
        Self::new(
            (w * b.x + x * other.w) + (y * b.z - z * b.y),
            (w * b.y + y * other.w) + (z * b.x - x * b.z),
            (w * b.z + z * other.w) + (x * b.y - y * b.x),
            (w * other.w - x * b.x) - (y * b.y + z * b.z),
        )
    }
}

impl<T: Real> From<UnitQuaternion<T>> for Quat<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from(rotation: UnitQuaternion<T>) -> Self {
        let [[x, y, z, w]] = rotation.into_inner().coords.data.0;
        Self::new(x, y, z, w)
    }
}

impl<T: Real> From<Quat<T>> for UnitQuaternion<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from(rotation: Quat<T>) -> Self {
        let Quat { v: Vec3 { x, y, z }, w } = rotation;
        Self::new_unchecked(Quaternion::new(w, x, y, z))
    }
}
