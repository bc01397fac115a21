//! Finds a legal way for a limb's root to point at its goal.
//!
//! Every roll about the goal line reaches the goal, so a root that the pole would take past its
//! limit can often give up some of the pole instead.

use crate::{
    math::{HalfAngle, Quat, Real, Vec3},
    rig::freedom::is_rounding,
    solver::chain::Chain,
};

/// How many rolls to try on each side, up to half a turn.
const SAMPLES: i32 = 18;

/// The legal turn nearest to `turn` that differs only by a roll about `line`, and true; or if there
/// is none, the least illegal one, and false.
pub(super) fn legal_swivel<T: Real>(
    chain: &Chain<T>,
    line: Vec3<T>,
    turn: Quat<T>,
) -> (Quat<T>, bool) {
    let root = &chain.links[0];
    if !root.turns() {
        return (turn, false);
    }
    // Rolls are measured as `HalfAngle::turn`, in which half a turn is 4.
    let rolled = |roll: T| Quat::about(line, HalfAngle::from_turn(roll)) * turn;
    let excess = |roll: T| root.freedom.turning.excess(chain.core_after(0, rolled(roll)));
    let mut least = (T::zero(), excess(T::zero()));
    if is_rounding(least.1) {
        return (turn, true);
    }
    let step = T::of(4.0 / f64::from(SAMPLES));
    for count in 1..=SAMPLES {
        let mut nearest: Option<T> = None;
        for sign in [T::one(), -T::one()] {
            let roll = step * T::of(f64::from(count)) * sign;
            let excess_there = excess(roll);
            if is_rounding(excess_there) {
                let edge = edge(roll, roll - step * sign, excess);
                nearest = nearest.filter(|other| other.abs() <= edge.abs()).or(Some(edge));
            } else if excess_there < least.1 * T::of(0.9999) {
                least = (roll, excess_there);
            }
        }
        if let Some(roll) = nearest {
            return (rolled(roll), true);
        }
    }
    // A hinge is legal at one roll only, which sampling passes by.
    let (mut roll, mut lowest, mut reach) = (least.0, least.1, step);
    for _ in 0..22 {
        reach *= T::of(0.5);
        for tried in [roll - reach, roll + reach] {
            let excess_there = excess(tried);
            if excess_there < lowest {
                (roll, lowest) = (tried, excess_there);
            }
        }
    }
    if is_rounding(lowest) {
        return (rolled(edge(roll, roll - step.signed_as(roll), excess)), true);
    }
    (rolled(roll), false)
}

/// The last legal roll on the way from a legal one to an illegal one.
fn edge<T: Real>(mut legal: T, mut illegal: T, excess: impl Fn(T) -> T) -> T {
    for _ in 0..14 {
        let middle = (legal + illegal) * T::of(0.5);
        if is_rounding(excess(middle)) { legal = middle } else { illegal = middle }
    }
    legal
}
