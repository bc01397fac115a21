//! Cubic curves.

use crate::{Real, Smooth};

/// The cubic from `from` to `to` that leaves and arrives with these tangents, at `share` from 0 to 1.
///
/// A tangent is the change over the whole span. glTF's cubic splines hold velocities, so multiply
/// those by the time between the keys.
pub fn hermite<T: Real, V: Smooth<Scalar = T>>(
    from: V,
    leaving: V::Delta,
    to: V,
    arriving: V::Delta,
    share: T,
) -> V {
    let rest = T::one() - share;
    let along = from.delta_to(to) * (share * share * (T::one() + rest + rest));
    from.moved_by(along + leaving * (share * rest * rest) - arriving * (share * share * rest))
}
