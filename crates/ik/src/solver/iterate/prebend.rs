//! Gives a straight chain a first bend.
//!
//! No small turn shortens a straight chain, so a search from there has nothing to go by. The bend
//! grows with the square root of the error, as the answer's does, and fades out as the input bends
//! by itself. Both keep the result continuous.

use crate::{
    math::{HalfAngle, Lane, Quat, Real, Vec3},
    rig::freedom::{AngleRange, Angular},
    solver::chain::{Chain, Link, Target},
};

/// A hinge within this many radians of its stop, and of straight, is bent.
const NEARLY_STRAIGHT: f64 = 0.2;

/// A chain within this share of its full length is bent.
const NEARLY_TAUT: f64 = 0.002;

/// The most that a straight chain is bent, in radians over all its joints.
const MOST_CURL: f64 = 3.0;

/// Says whether it bent anything.
#[inline]
pub(super) fn prebend<T: Real>(chain: &mut Chain<T>) -> bool {
    let mut bent = false;
    for index in 0..chain.targets.len() {
        if chain.targets[index].is_active && chain.targets[index].faded.position.is_some() {
            let lifted = if chain.has_hinges { lift_off_stops(chain, index) } else { None };
            if let Some(top) = lifted.or_else(|| curl(chain, index)) {
                chain.update_kinematics_from(top);
                bent = true;
            }
        }
    }
    bent
}

/// How many radians to bend a hinge by. It is 0 for a goal that a straight chain comes nearest to.
fn bend_for<T: Real>(chain: &Chain<T>, target: &Target<T>) -> T {
    let goal = target.faded.position.unwrap_or_default();
    let spare = (target.reach.farthest() - goal.length()).at_least(T::zero());
    let error = (goal - target.effector(&chain.current)).length().at_most(spare * T::of(2.0));
    ((error / chain.unit).sqrt() * T::of(2.0)).at_most(T::one())
}

/// Roughly the radians from a hinge's angle to its nearer stop.
#[inline(always)]
fn from_stop<T: Real, L: Lane>(span: &AngleRange<T>, angle: HalfAngle<L>) -> L {
    let stop = span.stop.splat(angle.cos);
    (stop.sin * angle.cos.unsigned() - stop.cos * angle.sin.unsigned()) * stop.cos.like(2.0)
}

/// Whether a hinge is near enough to a stop that it may need lifting off.
#[inline(always)]
pub(crate) fn is_near_stop<T: Real, L: Lane>(span: &AngleRange<T>, angle: HalfAngle<L>) -> L::Mask {
    let near = if span.has_stops() { NEARLY_STRAIGHT } else { f64::NEG_INFINITY };
    from_stop(span, angle).below(angle.cos.like(near))
}

/// Bends each straight hinge that rests on its stop, as the knees and elbows of a T-pose do. Gives the
/// topmost that it bent.
#[inline]
fn lift_off_stops<T: Real>(chain: &mut Chain<T>, index: usize) -> Option<usize> {
    let (mut link, mut bent) = (chain.targets[index].link, None);
    let mut below = chain.targets[index].effector(&chain.current);
    while link > 0 {
        let (this, at) = (&chain.links[link], &chain.current[link]);
        let (parent, lower) = (this.parent, below - at.chain_position);
        if this.length > T::zero() {
            below = at.chain_position;
        }
        if let Angular::Hinge(span) = this.freedom.angular
            && this.rotates()
        {
            let angle = HalfAngle::raw_about_x(at.core).shortest();
            if is_near_stop(&span, angle) && lower != Vec3::zero() {
                let above = chain
                    .lineage(link)
                    .map(|link| at.chain_position - chain.current[link].chain_position);
                let upper = above.take(4).find(|bone| *bone != Vec3::zero()).unwrap_or(-lower);
                let crooked =
                    (upper.unit() - lower.unit()).length().at_least(from_stop(&span, angle));
                let share = (T::one() - crooked * T::of(1.0 / NEARLY_STRAIGHT)).smooth_step();
                let bend = bend_for(chain, &chain.targets[index]).at_most(span.stop.approx_angle())
                    * share;
                if bend > T::zero() {
                    let steps =
                        [bend.signed_as(-angle.sin) * this.compliance, T::zero(), T::zero()];
                    chain.current[link].core = this.freedom.angular.moved(at.core, steps);
                    bent = Some(link);
                }
            }
        }
        link = parent;
    }
    bent
}

/// Bends a straight chain into an arc of about the goal's length, bulging toward its pole or else
/// away from its goal. Gives the link at the top of the arc.
#[inline]
fn curl<T: Real>(chain: &mut Chain<T>, index: usize) -> Option<usize> {
    let target = &chain.targets[index];
    let (top, root) = (target.branch, chain.current[target.branch].chain_position);
    let line = target.effector(&chain.current) - root;
    let bones = target.reach.bones() - chain.links[top].reach.bones();
    if !is_taut(line, bones) {
        return None;
    }
    let goal = target.faded.position.unwrap_or_default() - root;
    let last = target.link + usize::from(target.has_offset());
    let joints = (top + 1..last).filter(|&link| chain.links[link].rotates()).count();
    let middle = chain.current[(top + last) / 2].chain_position - root;
    let bend = Prebend::new(line, bones, joints, [goal, target.pole_from(root), middle])?;
    for link in top + 1..last {
        chain.rotate(link, bend.rotate(&chain.links[link], chain.current[link].chain_rotation));
    }
    // Swing the arc back onto its line, or it would be a hook.
    chain.update_kinematics_from(top);
    let curled = chain.targets[index].effector(&chain.current) - root;
    chain.rotate(top, Quat::between(curled, line).fraction(chain.links[top].compliance));
    Some(top)
}

#[inline(always)]
pub(crate) fn is_taut<L: Lane>(line: Vec3<L>, bones: L) -> L::Mask {
    let nearly = bones * bones.like(1.0 - NEARLY_TAUT);
    (nearly * nearly).below(line.length_squared())
}

/// The bend that [`curl`] gives.
pub(crate) struct Prebend<L> {
    /// The bend at each joint, in radians.
    pub each: L,
    axis: Vec3<L>,
    along: Vec3<L>,
}

impl<L: Lane> Prebend<L> {
    /// `line` runs from the root to the tip, and the other vectors are from the root too. Gives `None` if nothing
    /// bends.
    #[inline(always)]
    pub fn new(
        line: Vec3<L>,
        bones: L,
        joints: usize,
        [goal, pole, middle]: [Vec3<L>; 3],
    ) -> Option<Self> {
        if joints == 0 || !L::any(is_taut(line, bones)) {
            return None;
        }
        let (zero, one, count) = (bones.like(0.0), bones.like(1.0), joints as f64 + 1.0);
        let slack = one - line.length() / bones;
        let fade = (one - slack * one.like(1.0 / NEARLY_TAUT)).smooth_step();
        // An even arc of `n` bones, with `a` radians at each joint, is shorter by `a² (n² - 1) / 24`.
        let shorter = (one - goal.length() / line.length()).at_least(zero);
        let each = (shorter * one.like(24.0 / (count * count - 1.0)))
            .square_root()
            .at_most(one.like(MOST_CURL / count))
            * fade;
        // The side comes from the pole, or else from the bend that it has, or else from the goal. The factors rank
        // them.
        let along = line.unit();
        let side = (goal - middle * one.like(1e2)).across(along) * (one / bones)
            - pole.unit().across(along) * one.like(1e3)
            + along.perpendicular() * one.like(1e-4);
        let bend = Self { each, axis: along.cross(side).unit(), along };
        if L::any(zero.below(each)) { Some(bend) } else { None }
    }

    /// The rotation in chain space for a link whose own rotation there is `frame`.
    #[inline(always)]
    pub fn rotate<T: Real>(&self, link: &Link<T>, frame: Quat<L>) -> Quat<L> {
        let axis = match link.freedom.angular {
            Angular::Hinge(_) => {
                let hinge = frame.x_axis();
                hinge * hinge.cross(self.along).length().signed_as(hinge.dot(self.axis))
            }
            _ => self.axis,
        };
        Quat::from_rotation_vector(axis * (self.each * self.each.splat(link.compliance)))
    }
}
