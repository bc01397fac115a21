//! Numbers, the parts of transforms, and limits. An `f64` holds any `f32`, so only poses come in two widths.

use nalgebra::{UnitQuaternion, Vector3};
use serde::{Deserialize, Serialize};

use crate::{
    AxisOrder, Limit, Real, Transform,
    math::{Quat, Vec3},
};

pub type Vector = [f64; 3];
/// X, Y, Z and W.
pub type Rotation = [f64; 4];

pub(crate) fn vector<T: Real>(vector: impl Into<Vec3<T>>) -> Vector {
    vector.into().to_array().map(T::widen)
}

pub(crate) fn rotation<T: Real>(rotation: impl Into<Quat<T>>) -> Rotation {
    let Quat { v, w } = rotation.into();
    [v.x, v.y, v.z, w].map(T::widen)
}

pub fn to_vector<T: Real>(numbers: Vector) -> Vector3<T> {
    numbers.map(T::of).into()
}

/// As it was given, whatever its length.
pub fn to_rotation<T: Real>(numbers: Rotation) -> UnitQuaternion<T> {
    UnitQuaternion::new_unchecked(numbers.map(T::of).into())
}

pub(crate) fn to_vec3(numbers: Vector) -> Vec3<f64> {
    to_vector(numbers).into()
}

pub(crate) fn to_quat(numbers: Rotation) -> Quat<f64> {
    to_rotation(numbers).into()
}

/// A new value for one part of a joint's local transform.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Part {
    Translation32([f32; 3]),
    Rotation32([f32; 4]),
    Scale32([f32; 3]),
    Translation64([f64; 3]),
    Rotation64([f64; 4]),
    Scale64([f64; 3]),
}

impl Part {
    #[inline(always)]
    fn of<T: Real, const N: usize>(
        numbers: [T; N],
        narrow: impl Fn([f32; N]) -> Self,
        wide: impl Fn([f64; N]) -> Self,
    ) -> Self {
        let numbers = numbers.map(T::widen);
        if size_of::<T>() == 4 { narrow(numbers.map(|it| it as f32)) } else { wide(numbers) }
    }

    #[inline(always)]
    pub(crate) fn translation<T: Real>(translation: Vector3<T>) -> Self {
        Self::of(translation.into(), Self::Translation32, Self::Translation64)
    }

    #[inline(always)]
    pub(crate) fn rotation<T: Real>(rotation: UnitQuaternion<T>) -> Self {
        Self::of(rotation.coords.into(), Self::Rotation32, Self::Rotation64)
    }

    /// Gives `each` the parts of `to` that differ from those of `from` in any bit.
    #[inline(always)]
    pub fn between<T: Real>(from: &Transform<T>, to: &Transform<T>, mut each: impl FnMut(Self)) {
        let differ = |from: &[T], to: &[T]| {
            let bits = |it: &T| match size_of::<T>() {
                4 => (it.widen() as f32).to_bits().into(),
                _ => it.widen().to_bits(),
            };
            from.iter().zip(to).fold(0, |all, (from, to)| all | bits(from) ^ bits(to)) != 0
        };
        if differ(from.translation.as_slice(), to.translation.as_slice()) {
            each(Self::translation(to.translation));
        }
        if differ(from.rotation.coords.as_slice(), to.rotation.coords.as_slice()) {
            each(Self::rotation(to.rotation));
        }
        if differ(from.scale.as_slice(), to.scale.as_slice()) {
            each(Self::of(to.scale.into(), Self::Scale32, Self::Scale64));
        }
    }

    pub fn apply<T: Real>(self, local: &mut Transform<T>) {
        match self {
            Self::Translation32(it) => local.translation = to_vector(it.map(f64::from)),
            Self::Rotation32(it) => local.rotation = to_rotation(it.map(f64::from)),
            Self::Scale32(it) => local.scale = to_vector(it.map(f64::from)),
            Self::Translation64(it) => local.translation = to_vector(it),
            Self::Rotation64(it) => local.rotation = to_rotation(it),
            Self::Scale64(it) => local.scale = to_vector(it),
        }
    }
}

/// The file's order of the variants, which is not the library's.
///
/// serde matches on every variant of [`Limit`], so one that is missing here is a compile error. Marking this
/// `non_exhaustive` would make that an error at run time, which [`append`](super::append) does not report.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Limit<f64>")]
pub(super) enum LimitVariants {
    Unlimited,
    Fixed,
    Free,
    Hinge { axis: Axis, range: Span },
    Ball { axis: Axis, centre: Axis, toward: Axis, swing: Span, twist: Span },
    Angles { order: AxisOrder, ranges: [Span; 3] },
    Slider { axis: Axis, range: Span },
    Planar { normal: Axis },
    Mimic { axis: Axis, range: Span, slides: bool, leader: usize, multiplier: f64, offset: f64 },
}

type Axis = Vector3<f64>;
type Span = [f64; 2];
