//! The fast path of the two-bone solve, for a limb of even scale.
//!
//! The goal is brought down into the root's own frame, where the limb is just its local transforms. The result is
//! measured, and `accept` writes it only if the general solve would do no better.

use super::{
    TwoBone,
    extras::{Extras, Tip},
    kernel::Limb,
    shape::MidJoint,
    triangle::Triangle,
};
use crate::{
    Goal, LocalPose, Report,
    math::{HalfAngle, Lane, Lanes, Quat, Real, Vec3},
    solver::{
        chain::FAINT,
        local_goal::{LocalGoal, NOISE, OnePose, Poses, is_unnormalized, scale_error},
    },
};

/// New local rotations, and what is needed to judge them. Lengths are in model units.
#[derive(Clone, Copy)]
pub(super) struct Outcome<L> {
    pub root: Quat<L>,
    pub mid: Quat<L>,
    pub tip: Option<Quat<L>>,
    /// The distance left to the goal. It is infinite if the scale was not even enough.
    pub distance: L,
    /// The angle left to it, as a report has it, and the distance left to the faded goal.
    pub approx_angle: L,
    pub faded_distance: L,
    /// The lengths of the upper bone, the lower bone and the offset. An offset is part of the lower bone unless the tip turns.
    pub lengths: [L; 3],
    /// The sum that the tolerance is a share of.
    pub bones: L,
    /// How far the goal is from the root.
    pub span: L,
    /// How far soft extension holds the tip back, and how far a hinge's stop does.
    pub lag: L,
    pub held: L,
    pub pole_strength: L,
    /// Only a tracker needs this, so a batch leaves it out.
    pub in_chain_space: Option<ChainSpace<L>>,
}

/// The faded position and the rotation that is asked for, and the lengths of the limb and of its upper bone.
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
            && (T::of(FAINT)..=T::one()).contains(&goal.weight)
    }

    /// The plain solve: by the fast path if that can vouch for its result, and otherwise by the general one.
    #[inline(always)]
    pub(super) fn solve_with(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: &Goal<T>,
        extras: Option<Extras<T>>,
    ) -> Report<T> {
        if self.is_usual(pose, goal) {
            let outcome = self.outcome(&OnePose(&*pose), LocalGoal::new(goal), extras);
            if let Some(report) = self.accept(pose, goal, &outcome) {
                return report;
            }
        }
        self.solve_generally(pose, goal, None)
    }

    #[inline(always)]
    pub(super) fn outcome<P: Poses<T>>(
        &self,
        poses: &P,
        mut goal: LocalGoal<P::Lane>,
        extras: Option<Extras<P::Lane>>,
    ) -> Outcome<P::Lane> {
        let (links, mid) = (&self.chain.links, self.shape.mid);
        let (zero, one) = (poses.splat(T::zero()), poses.splat(T::one()));
        let (noise, rounding) = (one.like(NOISE), one.like(8.0 * T::ROUNDING));
        let (size, mut unfit) = goal.enter_all(poses, &self.chain.space.ancestors);
        // The root's own scale stays on the limb's side, as a factor on its bones.
        let root = poses.local(links[0].joint);
        let (mut from_root, rotation) = (goal.position - root.translation, goal.rotation);
        let mut squared = from_root.length_squared();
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
        let (upper, mut shin) = (upper * root.scale.x, shin.scaled(knee.scale) * root.scale.x);
        let (mut lengths, mut bone) = ([upper.length(), shin.length(), zero], None);
        let (span, mut bones, mut reduced) = (squared.square_root(), lengths[0] + lengths[1], None);
        if let Some(extras) = &extras
            && extras.depend_on_tip()
        {
            unfit = unfit
                | is_unnormalized(foot.rotation)
                | !scale_error(knee.scale, knee.scale.x).below(knee.scale.x * rounding);
            let above = thigh_twist.map_or(knee.rotation, |twist| twist * knee.rotation);
            let tip = Tip {
                position: upper + above.rotate(shin),
                rotation: above * shin_twist.map_or(foot.rotation, |twist| twist * foot.rotation),
                scale: foot.scale * (knee.scale.x * root.scale.x),
            };
            let rest = reduced.insert(extras.reduce(&mut goal, &tip));
            if P::Lane::any(zero.below(rest.extension.length_squared())) {
                bone = Some(knee.rotation.rotate(shin));
                shin += above.unrotate(rest.extension);
            }
            let beyond_tip =
                P::Lane::select(extras.has_rotation.is_set(), rest.offset_length, zero);
            (lengths, bones) =
                ([lengths[0], shin.length(), beyond_tip], bones + rest.offset_length);
            squared = goal.position.length_squared();
            from_root = root.rotation.rotate(rest.requested - rest.withheld);
        }
        // From here on, the frame is that of the knee's parent, moved to the root.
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
                let (delta, bent) = limb.bend_freely(bone, axes, soften);
                ((delta * knee.rotation).renormalized(), bent)
            }
            MidJoint::Hinge {
                axis,
                stop,
                lean,
                bends_both_ways,
                ref rest_bones,
                ref rest_triangle,
            } => {
                let (axis, lean) = (poses.splat_vector(axis), poses.splat(lean));
                let [centred, half_turned] = links[mid].freedom.basis;
                let (centred, half_turned) =
                    (poses.splat_quat(centred), poses.splat_quat(half_turned));
                let stop = HalfAngle { cos: poses.splat(stop.cos), sin: poses.splat(stop.sin) };
                let side = if bends_both_ways { limb.side(axis, lean) } else { lean };
                let change = (thigh - rest_bones[0].splat(one)).length_squared()
                    + (shin - rest_bones[1].splat(one)).length_squared();
                let triangle = match P::Lane::any(!change.below(one.like(T::TINY))) {
                    true => Triangle::new(thigh, centred.rotate(shin), axis),
                    false => rest_triangle.splat(one),
                };
                let (angle, bent) = limb.bend_triangle(triangle, side, Some(stop), soften);
                (angle.combine([centred, half_turned]), bent)
            }
        };
        let weight = extras.map_or(one, |it| it.weight);
        let (mut delta, mut reached) = (limb.aim(&bent, weight), bent.tip);
        if let Some(Extras { twist: HalfAngle { cos, sin }, .. }) = extras {
            delta = Quat::about(limb.line, HalfAngle { cos, sin: sin * goal.handedness }) * delta;
        }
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
        // An offset that the tip turns is measured too, since any unevenness of the root's scale acts on it.
        let faded = reduced.map_or(goal.position, |it| it.requested - it.withheld);
        if reduced.is_some() && goal.rotation.is_some() {
            reached += delta.unrotate(faded - goal.position);
        }
        let gap = delta.rotate(reached.scaled(root.scale) * (one / root.scale.x)) - faded;
        let faded_distance = gap.length() * size;
        let (distance, approx_angle) = match reduced {
            Some(it) => {
                ((gap - it.withheld).length() * size, it.unturned.rotation_vector().length())
            }
            None => (faded_distance, zero),
        };
        Outcome {
            root: (root.rotation * delta).renormalized(),
            mid: mid_rotation,
            tip,
            distance: P::Lane::select(unfit, one.like(f64::INFINITY), distance),
            approx_angle,
            faded_distance,
            lengths: [lengths[0] * size, lengths[1] * size, lengths[2] * size],
            bones: bones * size,
            span: span * size,
            lag: bent.lag * size,
            held: bent.held * size,
            pole_strength: limb.pole_strength,
            in_chain_space: Some(ChainSpace {
                position: from_root,
                rotation,
                lengths: [lengths[0] + lengths[1] + lengths[2], lengths[0]],
            }),
        }
    }
}
