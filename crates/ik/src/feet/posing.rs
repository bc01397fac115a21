//! Writes corrections into a pose, within its joints' limits.

use alloc::vec::Vec;

use nalgebra::{UnitQuaternion, Vector3};

use super::{
    Turn, UP, Vector,
    animated::{Animated, LegPose, TrunkPose},
    correction::{BodyCorrection, LegCorrection},
    foot::Foot,
    legs::{Leg, Legs, is_fixed},
    space::Drift,
    tilt_onto,
};
use crate::{
    Error, Goal, LocalPose, Real, Skeleton, TwoBone,
    math::{Lane, Quat},
    rig::freedom::Freedom,
};

/// The limits that the planter's joints have. Most rigs have none.
#[derive(Clone, Debug)]
pub(super) struct Limits<T: Real> {
    torso: Option<Freedom<T>>,
    legs: Vec<Option<LegLimits<T>>>,
}

#[derive(Clone, Debug)]
struct LegLimits<T: Real> {
    /// The hip's, the knee's, the ankle's and the toe's.
    joints: [Option<Freedom<T>>; 4],
    /// Those of them that may not turn at all.
    fixed: [Option<usize>; 4],
    solver: TwoBone<T>,
}

impl<T: Real> Limits<T> {
    pub fn new(skeleton: &Skeleton<T>, legs: &Legs<T>) -> Result<Self, Error> {
        let of = |joint: Option<usize>| {
            Some(Freedom::new(&skeleton.joints()[joint?])).filter(Freedom::is_limited)
        };
        let of_leg = |leg: &Leg| {
            let (joints, fixed) = (
                leg.joints().map(of),
                leg.joints().map(|it| it.filter(|&it| is_fixed(skeleton, it))),
            );
            let solver = || {
                Ok(LegLimits {
                    solver: TwoBone::new(skeleton, leg.hip, leg.knee, leg.ankle)?,
                    joints,
                    fixed,
                })
            };
            (joints.iter().any(Option::is_some) || fixed.iter().any(Option::is_some))
                .then(solver)
                .transpose()
        };
        Ok(Self {
            torso: of(legs.torso),
            legs: legs.each.iter().map(of_leg).collect::<Result<_, _>>()?,
        })
    }
}

/// Where a correction takes the trunk and all that hangs from it. It tilts about the `middle` of the hips.
#[inline]
pub(super) fn carriage(body: &BodyCorrection, middle: Vector) -> Drift {
    let mut drift = Drift::default();
    if body.tilt != Vector::zero() {
        drift = Drift::taking(middle, middle, tilt_onto(body.tilt));
    }
    drift.shift.y += body.lift;
    drift
}

/// A pose that is being corrected.
pub(super) struct Poser<'a, T: Real, P> {
    pub pose: &'a mut P,
    pub legs: &'a Legs<T>,
    pub limits: &'a mut Limits<T>,

    /// How far the planter has faded in. Limits that the animation is outside of take hold so far.
    pub weight: f32,
}

/// Puts a turn before a joint's local rotation.
#[inline(always)]
fn turn_joint<T: Real>(pose: &mut impl LocalPose<T>, joint: usize, Quat { v, w }: Turn) {
    let [x, y, z, w] = [v.x, v.y, v.z, w].map(|it| T::of(it.into()));
    pose.set_rotation(joint, (Quat::new(x, y, z, w) * pose.local(joint).rotation.into()).into());
}

/// Says whether the joint had to move.
fn restrain<T: Real>(
    pose: &mut impl LocalPose<T>,
    joint: usize,
    freedom: Option<&Freedom<T>>,
    weight: f32,
) -> bool {
    let rotation = Quat::from(pose.local(joint).rotation);
    let Some(freedom) = freedom.filter(|it| !it.allows(rotation)) else { return false };
    pose.set_rotation(
        joint,
        rotation.nlerp(freedom.nearest_local(rotation), T::of(weight.into())).into(),
    );
    true
}

impl<T: Real, P: LocalPose<T>> Poser<'_, T, P> {
    /// How firmly limits hold for joints that are still as they were animated.
    #[inline]
    fn firmness(&self, joints: &[Option<usize>], freedoms: &[Option<Freedom<T>>]) -> f32 {
        let is_legal = |(joint, freedom): (&Option<usize>, &Option<Freedom<T>>)| {
            joint
                .zip(freedom.as_ref())
                .is_none_or(|(joint, it)| it.allows(self.pose.local(joint).rotation.into()))
        };
        if self.weight >= 1.0 || joints.iter().zip(freedoms).all(is_legal) {
            1.0
        } else {
            self.weight
        }
    }

    #[inline]
    pub fn move_body(&mut self, trunk: &TrunkPose, carriage: &Drift, lean: Vector) {
        let moved = carriage.point(trunk.at) - trunk.at;
        let moved = trunk.parent.turn.unrotate(moved).unscaled(trunk.parent.scale);
        let translation = self.pose.local(self.legs.trunk).translation;
        self.pose.set_translation(
            self.legs.trunk,
            translation + Vector3::from(moved).map(|it| T::of(it.into())),
        );
        if carriage.is_turning() {
            turn_joint(self.pose, self.legs.trunk, trunk.parent.localised(carriage.turn));
        }
        if let Some(torso) = self.legs.torso.filter(|_| lean != Vector::zero()) {
            let firmness = self.firmness(&[Some(torso)], core::slice::from_ref(&self.limits.torso));
            turn_joint(self.pose, torso, trunk.axes.localised(Turn::from_rotation_vector(lean)));
            restrain(self.pose, torso, self.limits.torso.as_ref(), firmness);
        }
    }

    /// `turns` carry out the foot's correction, at the `weight` that it was given.
    #[inline(always)]
    pub fn move_leg(
        &mut self,
        index: usize,
        turns: [Turn; 4],
        animated: &LegPose,
        foot: &Foot,
        weight: f32,
    ) {
        if self.limits.legs[index].is_some() {
            return self.move_limited_leg(index, turns, animated, foot, weight);
        }
        self.turn_leg(index, turns);
    }

    #[inline(always)]
    fn turn_leg(&mut self, index: usize, [hip, knee, ankle, toe]: [Turn; 4]) {
        let leg = &self.legs.each[index];
        turn_joint(self.pose, leg.hip, hip);
        turn_joint(self.pose, leg.knee, knee);
        turn_joint(self.pose, leg.ankle, ankle);
        if let Some(joint) = leg.toe.filter(|_| toe.v != Vector::zero()) {
            turn_joint(self.pose, joint, toe);
        }
    }

    #[inline(never)]
    fn move_limited_leg(
        &mut self,
        index: usize,
        turns: [Turn; 4],
        animated: &LegPose,
        foot: &Foot,
        weight: f32,
    ) {
        let Some(limits) = &self.limits.legs[index] else { return };
        let fixed = limits.fixed.map(|joint| Some((joint?, self.pose.local(joint?).rotation)));
        let firmness = self.firmness(&self.legs.each[index].joints(), &limits.joints);
        self.turn_leg(index, turns);
        let LegCorrection { offset, turn, .. } = foot.correction.weighed(weight);
        let (ankle, toe) =
            (animated.ankle() + offset, Turn::from_rotation_vector(turn).rotate(animated.foot));
        self.obey_limits(index, [ankle, toe, foot.goal.turn.rotate(UP)], firmness);
        for (joint, rotation) in fixed.into_iter().flatten() {
            self.pose.set_rotation(joint, rotation);
        }
    }

    /// Where the ankle's limit would push the toe into the ground, the heel rises instead. `foot` is
    /// from the ankle to the toe, and `normal` is the ground's.
    #[inline]
    fn obey_limits(&mut self, index: usize, [ankle, foot, normal]: [Vector; 3], firmness: f32) {
        const ROUNDS: usize = 4;
        let (legs, leg, pose) = (self.legs, &self.legs.each[index], &mut *self.pose);
        let Some(LegLimits { joints, solver, .. }) = &mut self.limits.legs[index] else { return };
        let is_legal = |pose: &P| {
            let joints = [leg.hip, leg.knee].into_iter().zip(&*joints);
            joints.into_iter().all(|(joint, freedom)| {
                freedom.as_ref().is_none_or(|it| it.allows(pose.local(joint).rotation.into()))
            })
        };
        let read = |pose: &P| Animated::of(leg, &TrunkPose::of(legs, pose), pose);
        let (mut goal, mut must_solve) = (ankle, !is_legal(pose));
        let heel_rise =
            |foot: Vector| (leg.standing[1] - leg.standing[0] - foot.dot(normal)).at_least(0.0);
        for _ in 0..ROUNDS {
            if must_solve {
                let (before, rotation) = (read(pose), pose.local(leg.ankle).rotation);
                let position = Vector3::from(legs.upright.to_model(goal)).map(T::of);
                solver.run(pose, Goal::at(position).weight(T::of(firmness.into())));
                // The foot keeps its rotation, so that the ankle's limit is judged by where it should be.
                let after = read(pose).parents[2];
                pose.set_rotation(leg.ankle, UnitQuaternion::new_unchecked(*rotation));
                turn_joint(
                    pose,
                    leg.ankle,
                    after.localised(before.parents[2].turn * after.turn.inverse()),
                );
            }
            if !restrain(pose, leg.ankle, joints[2].as_ref(), firmness) {
                break;
            }
            let allowed = read(pose).pose.foot;
            let on_toe = (heel_rise(allowed) / 0.02).smooth_step();
            let shift = (foot - allowed).across(normal) * on_toe
                + normal * (heel_rise(allowed) - heel_rise(foot));
            if (ankle + shift - goal).length_squared() < 1e-8 {
                break;
            }
            (goal, must_solve) = (ankle + shift, true);
        }
        leg.toe.into_iter().for_each(|toe| _ = restrain(pose, toe, joints[3].as_ref(), firmness));
    }
}
