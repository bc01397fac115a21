//! Finds a legal way for a limb's root to point at its goal.
//!
//! Every swivel about the goal line reaches the goal, so a root that the pole would take past its limit can often give
//! up some of the pole instead. Swivels are measured as `HalfAngle::approx_angle`, in which half a turn is 4.

use super::kernel::{Bent, Limb};
use crate::{
    math::{HalfAngle, Quat, Real},
    rig::freedom::is_rounding,
    solver::chain::Chain,
};

/// How many swivels to try on each side, up to half a turn.
const SAMPLES: i32 = 18;

/// The most, in radians, that a straight limb is taken to be bent when its swivel is chosen.
const IMAGINED_BEND: f64 = 0.2;

/// A limb in its own plane of symmetry has two equal answers. The second must be better by this
/// share, or rounding would flick the knee from side to side.
const TIE: f64 = 1e-3;

/// Where a tip cannot meet its rotation at any swivel, a radian of swivel has to bring it this much nearer.
const SWIVEL_COST: f64 = 0.3;

pub(super) struct Swivel<T> {
    /// The root's further rotation, in chain space.
    pub delta: Quat<T>,
    /// Whether that is within its limit, and so reaches the goal line.
    pub is_legal: bool,
    /// Whether the rotation that was asked for could not be had.
    pub is_blocked: bool,
}

/// The legal rotation nearest to `delta` that differs from it only by a swivel. If there is none, it is one from which
/// bending the middle joint gets nearest.
pub(super) fn legal_swivel<T: Real>(
    chain: &Chain<T>,
    limb: &Limb<T>,
    bent: &Bent<T>,
    delta: Quat<T>,
) -> Swivel<T> {
    let root = &chain.links[0];
    if !root.rotates() || root.freedom.angular.allows(chain.current[0].core_after(delta)) {
        return Swivel { delta, is_legal: root.rotates(), is_blocked: !root.rotates() };
    }
    let swivelled =
        |angle: T, delta| Quat::about(limb.line, HalfAngle::from_approx_angle(angle)) * delta;
    let search = |delta| {
        least_excess(|angle| {
            root.freedom.angular.excess(chain.current[0].core_after(swivelled(angle, delta)))
        })
    };
    let (mut angle, is_legal) = search(delta);
    if !is_legal && root.freedom.angular.motion_count() == 3 {
        // A straight limb's swivel makes no difference to its root's swing, but decides whether the knee can make up
        // for the stop. So choose it for a limb that is bent by what is lacking.
        let thigh = chain.current[0].chain_rotation.unrotate(limb.upper.unit());
        let pointed = chain.current[0].core_after(Quat::between(limb.upper, limb.line));
        let lacking =
            (root.freedom.angular.nearest(pointed).rotate(thigh) - pointed.rotate(thigh)).length();
        let more =
            lacking.at_most(T::of(IMAGINED_BEND)) - (limb.upper.unit() - bent.direction).length();
        if more > T::zero() {
            angle = search(delta * Quat::from_rotation_vector(bent.normal * -more)).0;
        }
        // Far out of reach, a limb that has only just met its stop keeps the pole's swivel.
        let beyond = (limb.distance - bent.lag - bent.tip.length()).at_least(T::zero());
        if beyond > chain.unit * T::of(1e-5) {
            angle *= (lacking * chain.unit / beyond).smooth_step();
        }
    }
    Swivel { delta: swivelled(angle, delta), is_legal, is_blocked: true }
}

/// Adds to a legal swivel the least that lets the tip meet its rotation within its limit. If none does, it adds as
/// much as is worth it.
pub(super) fn swivel_for_tip<T: Real>(
    chain: &Chain<T>,
    limb: &Limb<T>,
    legal: Swivel<T>,
) -> Swivel<T> {
    let target = &chain.targets[0];
    let (tip, at) = (&chain.links[target.link], &chain.current[target.link]);
    let Some(wanted) = target.faded.rotation.filter(|_| !tip.rotates_freely()) else {
        return legal;
    };
    let swivelled =
        |angle: T| Quat::about(limb.line, HalfAngle::from_approx_angle(angle)) * legal.delta;
    let of_tip = |delta: Quat<T>| {
        let turn = (delta * at.chain_rotation).inverse() * wanted;
        match tip.rotates() {
            true => tip.freedom.angular.excess((at.core * turn).renormalized()),
            false => turn.v.length_squared(),
        }
    };
    if is_rounding(of_tip(legal.delta)) {
        return legal;
    }
    let of_root = |delta| chain.links[0].freedom.angular.excess(chain.current[0].core_after(delta));
    let both = |angle: T| of_root(swivelled(angle)) + of_tip(swivelled(angle));
    let (mut angle, _) = least_excess(both);
    if both(angle) > chain.tolerance.half_angle_sine().powi(2) * T::of(0.01) {
        // An excess is a squared half angle. That of the root outweighs the rest, so that it stays legal.
        let cost = |angle: T| {
            let [root, tip] = [of_root(swivelled(angle)), of_tip(swivelled(angle))].map(T::sqrt);
            T::one() + root * T::of(8.0) + tip + angle.abs() * T::of(0.5 * SWIVEL_COST)
        };
        angle = least_excess(cost).0;
    }
    if !is_rounding(of_root(swivelled(angle))) {
        angle = edge(T::zero(), angle, |angle| of_root(swivelled(angle)));
    }
    Swivel { delta: swivelled(angle), is_legal: true, is_blocked: true }
}

/// Gives the legal swivel nearest to zero and true, or else the least illegal one and false.
fn least_excess<T: Real>(excess: impl Fn(T) -> T + Copy) -> (T, bool) {
    let mut least = (T::zero(), excess(T::zero()));
    if is_rounding(least.1) {
        return (T::zero(), true);
    }
    let step = T::of(4.0 / f64::from(SAMPLES));
    for count in 1..=SAMPLES {
        let mut nearest: Option<T> = None;
        for sign in [T::one(), -T::one()] {
            let angle = step * T::of(f64::from(count)) * sign;
            let excess_there = excess(angle);
            if is_rounding(excess_there) {
                let edge = edge(angle, angle - step * sign, excess);
                nearest =
                    nearest.filter(|other| other.abs() <= edge.abs() + T::of(TIE)).or(Some(edge));
            } else if excess_there < least.1 * T::of(1.0 - TIE) {
                least = (angle, excess_there);
            }
        }
        if let Some(angle) = nearest {
            return (angle, true);
        }
    }
    // A hinge is legal at only one swivel, which the samples pass by, so close in on the best of them.
    let (mut angle, mut lowest, mut reach) = (least.0, least.1, step);
    for _ in 0..22 {
        reach *= T::of(0.5);
        for tried in [angle - reach, angle + reach] {
            let excess_there = excess(tried);
            if excess_there < lowest {
                (angle, lowest) = (tried, excess_there);
            }
        }
    }
    if is_rounding(lowest) {
        return (edge(angle, angle - step.signed_as(angle), excess), true);
    }
    (angle, false)
}

/// Finds the last legal swivel between a legal one and an illegal one, by bisection.
fn edge<T: Real>(mut legal: T, mut illegal: T, excess: impl Fn(T) -> T) -> T {
    for _ in 0..14 {
        let middle = (legal + illegal) * T::of(0.5);
        if is_rounding(excess(middle)) { legal = middle } else { illegal = middle }
    }
    legal
}
