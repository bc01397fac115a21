//! Swivels a solved chain toward its pole.
//!
//! A swivel about the line from a joint to the tip leaves the tip where it is, so the pole can never cost the goal.
//! It goes as far as the limits allow.

use crate::{
    math::{HalfAngle, Quat, Real, Vec3},
    solver::{chain::Chain, two_bone::pole_strength},
};

/// A chain that bulges by less than this share of its length has no side to speak of.
const FLAT: f64 = 0.005;

/// Says whether it moved anything.
#[inline]
pub(super) fn swivel_to_poles<T: Real>(chain: &mut Chain<T>) -> bool {
    let mut swivelled = false;
    for index in 0..chain.targets.len() {
        let target = &chain.targets[index];
        if target.is_active && (target.pole.is_some() || target.twist.is_some()) {
            swivelled |= swivel_branch(chain, index);
        }
    }
    swivelled
}

/// Swivels about the topmost joint of the goal's own branch that can, and lets those below finish what its limit stops.
#[inline(never)]
fn swivel_branch<T: Real>(chain: &mut Chain<T>, index: usize) -> bool {
    let target = &chain.targets[index];
    let (tip, twist, weight) = (target.link, target.twist, target.weight);
    let wanted = &target.faded;
    let hold_tip = target.carries_others || wanted.rotation.is_some() || wanted.aim.is_some();
    let end =
        if hold_tip { chain.current[tip].chain_position } else { target.effector(&chain.current) };
    let last = tip + usize::from(target.has_offset() && !hold_tip);
    let (mut wanted, mut swivelled) = (None, false);
    // Each try reads the whole branch, so a long chain gets only a few.
    let mut tries = 0..4;
    let (branch, mut blocked) = (target.branch, false);
    for top in branch..last.saturating_sub(1) {
        let link = &chain.links[top];
        // The first is tried even if it cannot swivel, to learn whether any swivel is needed.
        if top > branch && (!link.rotates() || link.freedom.angular.motion_count() < 3) {
            continue;
        }
        let root = chain.current[top].chain_position;
        let axis = (end - root).unit();
        if axis == Vec3::zero() || tries.next().is_none() {
            break;
        }
        let bulges =
            chain.current[top + 1..last].iter().map(|at| (at.chain_position - root).across(axis));
        let side = bulges.fold(Vec3::zero(), |sum, bulge| sum + bulge);
        let bulge = side.length() / (T::of((last - top - 1) as f64 * FLAT) * chain.unit);
        let angle_to = |to: Vec3<T>| HalfAngle::of_point(side.dot(to), axis.dot(side.cross(to)));
        let angle = match wanted {
            Some(wanted) => angle_to(wanted).raw_share(bulge.smooth_step()).unit(),
            None => {
                let target = &mut chain.targets[index];
                let pole = target.pole_from(root);
                let strength = pole_strength(pole.cross(axis), pole);
                target.weak_pole = target.pole.is_some() && strength < T::one();
                let share = strength * weight * bulge.smooth_step();
                let angle = angle_to(pole).raw_share(share).unit().plus(twist.unwrap_or_default());
                wanted = Some(Quat::about(axis, angle).rotate(side));
                angle.shortest()
            }
        };
        if angle.sin.abs() < T::of(1e-5) {
            blocked = false;
            break;
        }
        let delta = |share: T| Quat::about(axis, angle.raw_share(share).unit());
        let is_legal = |share: T| {
            let allows = |link: usize, delta| {
                let this = &chain.links[link];
                this.rotates() && this.freedom.angular.allows(chain.current[link].core_after(delta))
            };
            allows(top, delta(share)) && (!hold_tip || allows(tip, delta(share).inverse()))
        };
        let share = furthest_legal(is_legal);
        if share > T::zero() {
            chain.rotate(top, delta(share));
            if hold_tip {
                chain.rotate(tip, delta(share).inverse());
            }
            chain.update_kinematics();
            swivelled = true;
        }
        blocked = (T::one() - share) * angle.sin.abs() > T::of(1e-3);
        if share == T::one() {
            break;
        }
    }
    chain.targets[index].blocked_pole = blocked;
    swivelled
}

/// Gives 1 if that is legal. Otherwise it finds, by bisection, a share at the edge of what is legal.
fn furthest_legal<T: Real>(is_legal: impl Fn(T) -> bool) -> T {
    if is_legal(T::one()) {
        return T::one();
    }
    let (mut legal, mut step) = (T::zero(), T::one());
    for _ in 0..14 {
        step *= T::of(0.5);
        if is_legal(legal + step) {
            legal += step;
        }
    }
    legal
}
