//! The fast path of the two-bone solve, for a full weight, no offset, and a limb of even scale.
//!
//! The goal is brought down into the root's own frame, where the limb is just its local transforms. The result is
//! measured, and is written only if it arrives, or misses for a plain reason.

use super::{
    TwoBone,
    kernel::{Hinge, Limb},
    shape::MidJoint,
};
use crate::{
    Goal, LocalPose, Report,
    math::{HalfAngle, Lane, Quat, Real, Vec3},
    solver::{
        local_goal::{LocalGoal, NOISE, OnePose, Poses, is_unnormalized, scale_error},
        miss::{Cause, Fault},
    },
};

/// New local rotations, and what is needed to judge them. Lengths are in the root's frame.
#[derive(Clone, Copy)]
pub(super) struct Outcome<L> {
    pub root: Quat<L>,
    pub mid: Quat<L>,
    pub tip: Option<Quat<L>>,
    /// The distance left, in model units. It is infinite if the scale was not even enough.
    pub distance: L,
    /// The sum of the two bones, in model units.
    pub bones: L,
    /// How far the goal is beyond that.
    pub beyond: L,
    /// How far soft extension holds the tip back, in model units.
    pub lag: L,
    pub pole_strength: L,
    /// Only a tracker needs this, so a batch leaves it out.
    pub in_chain_space: Option<ChainSpace<L>>,
}

/// The goal, and the lengths of the limb and of its upper bone.
#[derive(Clone, Copy)]
pub(super) struct ChainSpace<L> {
    pub position: Vec3<L>,
    pub rotation: Option<Quat<L>>,
    pub lengths: [L; 2],
}

impl<T: Real> TwoBone<T> {
    /// Whether the fast path can be tried at all.
    #[inline(always)]
    pub(super) fn is_usual(&self, pose: &(impl LocalPose<T> + ?Sized), goal: &Goal<T>) -> bool {
        self.shape.is_plain
            && pose.joint_count() > self.chain.last_joint
            && goal.is_plain()
            && goal.twist == T::zero()
    }

    #[inline(always)]
    pub(super) fn solve_directly(
        &self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: &Goal<T>,
    ) -> Option<Report<T>> {
        if !self.is_usual(pose, goal) {
            return None;
        }
        let outcome = self.outcome(&OnePose(&*pose), LocalGoal::new(goal));
        self.accept(pose, goal, &outcome)
    }

    #[inline(always)]
    pub(super) fn outcome<P: Poses<T>>(
        &self,
        poses: &P,
        mut goal: LocalGoal<P::Lane>,
    ) -> Outcome<P::Lane> {
        let (links, mid) = (&self.chain.links, self.shape.mid);
        let (zero, one) = (poses.splat(T::zero()), poses.splat(T::one()));
        let (noise, rounding) = (one.like(NOISE), one.like(8.0 * T::ROUNDING));
        let (size, mut unfit) = goal.enter_all(poses, &self.chain.space.ancestors);
        // The root's own scale stays on the limb's side, as a factor on its bones.
        let root = poses.local(links[0].joint);
        let (from_root, rotation) = (goal.position - root.translation, goal.rotation);
        let squared = from_root.length_squared();
        goal.enter(&root);
        unfit = unfit
            | is_unnormalized(root.rotation)
            | !scale_error(root.scale, root.scale.x).below(root.scale.x * noise);

        let (knee, foot) =
            (poses.local(links[mid].joint), poses.local(links[links.len() - 1].joint));
        unfit = unfit | is_unnormalized(knee.rotation);
        let (mut upper, mut shin) = (knee.translation, foot.translation);
        // These are the rotations of any twist bones, above the knee and below it.
        let (mut thigh_twist, mut shin_twist) = (None, None);
        for (index, link) in links.iter().enumerate().take(links.len() - 1).skip(1).rev() {
            if index != mid {
                let local = poses.local(link.joint);
                unfit = unfit
                    | is_unnormalized(local.rotation)
                    | !scale_error(local.scale, one).below(rounding);
                let (bone, twist) = if index < mid {
                    (&mut upper, &mut thigh_twist)
                } else {
                    (&mut shin, &mut shin_twist)
                };
                *bone = local.translation + local.rotation.rotate(*bone);
                *twist = Some(match *twist {
                    Some(below) => local.rotation * below,
                    None => local.rotation,
                });
            }
        }
        // From here on, the frame is that of the knee's parent, moved to the root.
        let (upper, shin) = (upper * root.scale.x, shin.scaled(knee.scale) * root.scale.x);
        let (mut position, mut pole, mut thigh) =
            (goal.position, goal.pole + goal.position * goal.pole_is_point, upper);
        if let Some(twist) = thigh_twist {
            (position, pole, thigh) =
                (twist.unrotate(position), twist.unrotate(pole), twist.unrotate(upper));
        }
        let limb = Limb::at_squared(thigh, knee.rotation.rotate(shin), (position, squared), pole);
        let soften = self.soften.map(|share| poses.splat(share));
        let (mid_rotation, bent) = match self.shape.knee {
            MidJoint::Free { rest_axis, hinge } => {
                let axes =
                    [Some(poses.splat_vector(rest_axis)), hinge.map(|it| poses.splat_vector(it))];
                let (delta, bent) = limb.bend_freely(None, axes, soften);
                ((delta * knee.rotation).renormalized(), bent)
            }
            MidJoint::Hinge { axis, stop, lean, bends_both_ways } => {
                let (axis, lean) = (poses.splat_vector(axis), poses.splat(lean));
                let [centred, half_turned] = links[mid].freedom.basis;
                let (centred, half_turned) =
                    (poses.splat_quat(centred), poses.splat_quat(half_turned));
                let stop = HalfAngle { cos: poses.splat(stop.cos), sin: poses.splat(stop.sin) };
                let side = if bends_both_ways { limb.side(axis, lean) } else { lean };
                let hinge = Hinge { axis, centred: centred.rotate(shin), stop };
                let (angle, bent) = limb.bend_hinge(hinge, side, soften);
                (angle.combine([centred, half_turned]), bent)
            }
        };
        let (mut delta, mut reached) = (limb.aim(&bent, one), bent.tip);
        if let Some(twist) = thigh_twist {
            (delta.v, reached) = (twist.rotate(delta.v), twist.rotate(reached));
        }

        let tip = match goal.rotation {
            None => None,
            Some(rotation) => {
                let Vec3 { x, y, z } = knee.scale;
                unfit = unfit | x.at_most(y).at_most(z).below(zero);
                let mut parent = delta;
                for below in [thigh_twist, Some(mid_rotation), shin_twist].into_iter().flatten() {
                    parent = parent * below;
                }
                Some((parent.inverse() * rotation).unit())
            }
        };
        let gap = delta.rotate(reached.scaled(root.scale) * (one / root.scale.x)) - goal.position;
        let bones = upper.length() + shin.length();
        Outcome {
            root: (root.rotation * delta).renormalized(),
            mid: mid_rotation,
            tip,
            distance: P::Lane::select(unfit, one.like(f64::INFINITY), gap.length() * size),
            bones: bones * size,
            beyond: (limb.distance - bones) * size,
            lag: bent.lag * size,
            pole_strength: limb.pole_strength,
            in_chain_space: Some(ChainSpace {
                position: from_root,
                rotation,
                lengths: [bones, upper.length()],
            }),
        }
    }

    /// Writes an outcome and reports it, unless it needs the general solve.
    #[inline(always)]
    pub(super) fn accept(
        &self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: &Goal<T>,
        outcome: &Outcome<T>,
    ) -> Option<Report<T>> {
        let links = &self.chain.links;
        let (root, mid, tip) = (&links[0], &links[self.shape.mid], &links[links.len() - 1]);
        let Outcome { distance, lag, beyond, .. } = *outcome;
        let tolerance = self.chain.tolerance.distance_for(outcome.bones);
        let stretches = self.stretch > T::zero() && (lag > T::zero() || beyond > T::zero());
        if stretches || !distance.is_finite() {
            return None;
        }
        let cause = if distance <= tolerance {
            None
        } else if beyond > tolerance && distance <= beyond.max(lag) + tolerance {
            Some(Cause::TooFar)
        } else if distance <= lag + tolerance {
            Some(Cause::Softened)
        } else {
            return None;
        };
        let input = |joint: usize| Quat::from(pose.local(joint).rotation);
        let legal = (!root.freedom.is_limited()
            || root.freedom.allows(outcome.root) && root.freedom.allows(input(root.joint)))
            && (matches!(self.shape.knee, MidJoint::Hinge { .. })
                || mid.freedom.allows(outcome.mid))
            && match outcome.tip {
                Some(rotation) => {
                    tip.rotates() && rotation.is_finite() && tip.freedom.allows(rotation)
                }
                None => !tip.freedom.is_limited() || tip.freedom.allows(input(tip.joint)),
            };
        if !legal {
            return None;
        }
        pose.set_rotation(root.joint, outcome.root.into());
        pose.set_rotation(mid.joint, outcome.mid.into());
        if let Some(rotation) = outcome.tip {
            pose.set_rotation(tip.joint, rotation.into());
        }
        Some(Report {
            distance,
            approx_angle: T::zero(),
            iterations: 1,
            weak_pole: outcome.pole_strength < T::one() && goal.pole.is_some(),
            blocked_pole: false,
            swinging: false,
            fault: cause.map(|cause| Fault::short(cause, tip.joint)),
        })
    }
}
