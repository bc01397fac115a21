//! Cubic curves. All are built from [`lerp`], so they work on rotations as on vectors.

use crate::{Real, Smooth, inverse_lerp, lerp};

/// The cubic Bézier curve with these four control points, at `share` from 0 to 1.
#[inline]
pub fn bezier<T: Real, V: Smooth<Scalar = T>>([a, b, c, d]: [V; 4], share: T) -> V {
    let between = |from, to| lerp(from, to, share);
    let middle = between(b, c);
    between(between(between(a, b), middle), between(middle, between(c, d)))
}

/// The cubic from `from` to `to` that leaves and arrives with these tangents, at `share` from 0 to 1.
///
/// A tangent is the change over the whole span. glTF's cubic splines hold velocities, so multiply
/// those by the time between the keys.
#[inline]
pub fn hermite<T: Real, V: Smooth<Scalar = T>>(
    from: V,
    leaving: V::Delta,
    to: V,
    arriving: V::Delta,
    share: T,
) -> V {
    let third = T::of(1.0 / 3.0);
    bezier([from, from.moved_by(leaving * third), to.moved_by(arriving * -third), to], share)
}

/// The Catmull-Rom curve between the middle two of four evenly timed values, at `share` from 0 to 1.
#[inline]
pub fn catmull_rom<T: Real, V: Smooth<Scalar = T>>([a, b, c, d]: [V; 4], share: T) -> V {
    cubic_in_time([(-T::one(), a), (T::zero(), b), (T::one(), c), (T::of(2.0), d)], share)
}

/// The cubic between the middle two of four `(seconds, value)` keys, however unevenly they are
/// timed, at `seconds` on the keys' own clock.
///
/// This is Barry and Goldman's curve, which Godot's `cubic_interpolate_in_time` computes. At the end
/// of a track, repeat the end key: an outer key at its neighbour's time plays no part.
pub fn cubic_in_time<T: Real, V: Smooth<Scalar = T>>(
    [before, from, to, after]: [(T, V); 4],
    seconds: T,
) -> V {
    let (span, chord) = (to.0 - from.0, from.1.delta_to(to.1));
    // The slope, at a middle key, of the parabola through it and its two neighbours.
    let tangent = |(start, a): (T, V), (end, b): (T, V)| match end - start {
        outer if outer > T::zero() && span > T::zero() => {
            (a.delta_to(b) * (span * span / outer) + chord * outer) * (T::one() / (span + outer))
        }
        _ => chord,
    };
    let share = inverse_lerp(from.0, to.0, seconds);
    hermite(from.1, tangent(before, from), to.1, tangent(to, after), share)
}
