//! Gives a straight chain a first bend.
//!
//! No small turn shortens a straight chain, so a search from there has nothing to go by. The bend
//! grows with the square root of the error, as the answer's does, and fades out as the input bends
//! by itself. Both keep the result continuous.

use crate::{
    math::{HalfAngle, Quat, Real, Vec3},
    rig::freedom::Turning,
    solver::chain::{Chain, Target},
};

/// A hinge within this many radians of its stop, and of straight, is bent.
const NEARLY_STRAIGHT: f64 = 0.2;

/// A chain within this share of its full length is bent.
const NEARLY_TAUT: f64 = 0.002;

/// The most that a straight chain is bent in all, in radians.
const MOST_CURL: f64 = 3.0;

/// Says whether it bent anything.
#[inline]
pub(super) fn unbend<T: Real>(chain: &mut Chain<T>) -> bool {
    let mut bent = false;
    for index in 0..chain.targets.len() {
        if chain.targets[index].engaged && chain.targets[index].eased.position.is_some() {
            let moved = (chain.has_hinges && lift_off_stops(chain, index)) || curl(chain, index);
            if moved {
                chain.place();
            }
            bent |= moved;
        }
    }
    bent
}

/// In radians. Nothing for a goal that only a straight chain comes nearest to.
fn bend_for<T: Real>(chain: &Chain<T>, target: &Target<T>) -> T {
    let goal = target.eased.position.unwrap_or_default();
    let spare = (target.reach.farthest() - goal.length()).at_least(T::zero());
    let error = (goal - target.effector(&chain.now)).length().at_most(spare * T::of(2.0));
    ((error / chain.unit).sqrt() * T::of(2.0)).at_most(T::one())
}

/// Bends each straight hinge that rests on its stop, as the knees and elbows of a T-pose do.
#[inline]
fn lift_off_stops<T: Real>(chain: &mut Chain<T>, index: usize) -> bool {
    let (mut link, mut bent) = (chain.targets[index].link, false);
    let mut below = chain.targets[index].effector(&chain.now);
    while link > 0 {
        let (this, at) = (&chain.links[link], &chain.now[link]);
        let (parent, lower) = (this.parent, below - at.position);
        if this.length > T::zero() {
            below = at.position;
        }
        if let Turning::Hinge(span) = this.freedom.turning
            && span.has_stops()
            && this.turns()
        {
            let angle = HalfAngle::raw_about_x(at.core).short();
            let from_stop =
                (span.stop.sin * angle.cos - span.stop.cos * angle.sin.abs()) * T::of(2.0);
            if from_stop < T::of(NEARLY_STRAIGHT) && lower != Vec3::zero() {
                let above = chain.lineage(link).map(|link| at.position - chain.now[link].position);
                let upper = above.take(4).find(|bone| *bone != Vec3::zero()).unwrap_or(-lower);
                let crooked = (upper.unit() - lower.unit()).length().at_least(from_stop);
                let share = (T::one() - crooked * T::of(1.0 / NEARLY_STRAIGHT)).smooth_step();
                let bend = bend_for(chain, &chain.targets[index]).at_most(span.stop.turn()) * share;
                if bend > T::zero() {
                    let steps = [bend.signed_as(-angle.sin) * this.give, T::zero(), T::zero()];
                    chain.now[link].core = this.freedom.turning.moved(at.core, steps);
                    bent = true;
                }
            }
        }
        link = parent;
    }
    bent
}

/// Bends a straight chain into an arc of about the goal's length, bulging toward its pole or else
/// away from its goal.
#[inline]
fn curl<T: Real>(chain: &mut Chain<T>, index: usize) -> bool {
    let target = &chain.targets[index];
    let (top, root) = (target.branch, chain.now[target.branch].position);
    let line = target.effector(&chain.now) - root;
    let bones = target.reach.bones() - chain.links[top].reach.bones();
    if line.length_squared() <= (bones * T::of(1.0 - NEARLY_TAUT)).powi(2) {
        return false;
    }
    let slack = T::one() - line.length() / bones;
    let fade = (T::one() - slack * T::of(1.0 / NEARLY_TAUT)).smooth_step();
    let goal = target.eased.position.unwrap_or_default() - root;
    let last = target.link + usize::from(target.has_offset());
    let joints = (top + 1..last).filter(|&link| chain.links[link].turns()).count();
    // An even arc of `n` bones, with `a` radians at each joint, is shorter by `a² (n² - 1) / 24`.
    let (shorter, count) = (T::one() - goal.length() / line.length(), T::of(joints as f64 + 1.0));
    let each = (shorter.at_least(T::zero()) * T::of(24.0) / (count * count - T::one()))
        .sqrt()
        .at_most(T::of(MOST_CURL) / count)
        * fade;
    if joints == 0 || each <= T::zero() {
        return false;
    }
    let along = line.unit();
    let across = |vector: Vec3<T>| vector.across(along) * (T::one() / bones);
    // Each choice of side gives way to the one before it, wherever that is clear.
    let middle = chain.now[(top + last) / 2].position - root;
    let side = -target.pole_from(root).unit().across(along) * T::of(1e3)
        - across(middle) * T::of(1e2)
        + across(goal)
        + along.perpendicular() * T::of(1e-4);
    let axis = along.cross(side).unit();

    for link in top + 1..last {
        let axis = match chain.links[link].freedom.turning {
            Turning::Hinge(_) => {
                let hinge = chain.now[link].frame.x_axis();
                hinge * (hinge.cross(along).length()).signed_as(hinge.dot(axis))
            }
            _ => axis,
        };
        chain.turn(link, Quat::from_turn(axis * (each * chain.links[link].give)));
    }
    // Back onto its line, so that it is an arch and not a hook.
    chain.place();
    let curled = chain.targets[index].effector(&chain.now) - root;
    chain.turn(top, Quat::between(curled, line).share(chain.links[top].give));
    true
}
