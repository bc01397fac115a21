//! Writes corrections into a pose, within its joints' limits.

use alloc::vec::Vec;

use nalgebra::{UnitQuaternion, Vector3};

use super::{
    Turn, UP, Vector,
    correction::{BodyCorrection, LegCorrection},
    foot::Foot,
    legs::{Axes, Leg, LegPose, Legs, TrunkPose, is_fixed},
    space::Drift,
    tilt_onto,
};
use crate::{
    Error, Goal, LocalPose, Real, Skeleton, TwoBone,
    math::{HalfAngle, Lane, Quat},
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
pub(super) struct Poser<'a, T: Real, P: ?Sized> {
    pub pose: &'a mut P,
    pub legs: &'a Legs<T>,
    pub limits: &'a mut Limits<T>,
    pub carriage: Drift,
    /// How far the planter has faded in. Limits that the animation is outside of take hold so far.
    pub weight: f32,
}

/// Turns a joint by a rotation in upright space, as that was before any was made.
#[inline(always)]
fn turn_joint<T: Real>(
    pose: &mut (impl LocalPose<T> + ?Sized),
    joint: usize,
    parent: &Axes,
    turn: Turn,
) {
    let Quat { v, w } = Quat { v: parent.turn.unrotate(turn.v), w: turn.w }.mirrored(parent.scale);
    let [x, y, z, w] = [v.x, v.y, v.z, w].map(|it| T::of(it.into()));
    pose.set_rotation(joint, (Quat::new(x, y, z, w) * pose.local(joint).rotation.into()).into());
}

/// Says whether the joint had to move.
fn restrain<T: Real>(
    pose: &mut (impl LocalPose<T> + ?Sized),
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

impl<T: Real, P: LocalPose<T> + ?Sized> Poser<'_, T, P> {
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
    pub fn move_body(&mut self, trunk: &TrunkPose, lean: Vector) {
        let moved = self.carriage.point(trunk.at) - trunk.at;
        let moved = trunk.parent.turn.unrotate(moved).unscaled(trunk.parent.scale);
        let translation = self.pose.local(self.legs.trunk).translation;
        self.pose.set_translation(
            self.legs.trunk,
            translation + Vector3::from(moved).map(|it| T::of(it.into())),
        );
        if self.carriage.is_turning() {
            turn_joint(self.pose, self.legs.trunk, &trunk.parent, self.carriage.turn);
        }
        if let Some(torso) = self.legs.torso.filter(|_| lean != Vector::zero()) {
            let firmness = self.firmness(&[Some(torso)], core::slice::from_ref(&self.limits.torso));
            turn_joint(self.pose, torso, &trunk.axes, Turn::from_turn(lean));
            restrain(self.pose, torso, self.limits.torso.as_ref(), firmness);
        }
    }

    #[inline]
    pub fn move_leg(
        &mut self,
        index: usize,
        animated: &LegPose,
        foot: &Foot,
        correction: &LegCorrection,
    ) {
        let leg = &self.legs.each[index];
        let held = self.limits.legs[index].as_ref().map(|limits| {
            let fixed = limits.fixed.map(|joint| Some((joint?, self.pose.local(joint?).rotation)));
            (self.firmness(&leg.joints(), &limits.joints), fixed)
        });
        let (ankle, turn) =
            (animated.ankle() + correction.offset, Turn::from_turn(correction.turn));
        let (mut line, mut carried) = (ankle - self.carriage.point(animated.hip), turn);
        if self.carriage.is_turning() {
            (line, carried) =
                (self.carriage.turn.unrotate(line), self.carriage.turn.inverse() * turn);
        }
        let knee =
            bend(animated, animated.parents[1].turn.rotate(foot.hinge), line.length_squared());
        let bent = animated.thigh + knee.rotate(animated.shin);
        let hip = if correction.yaw == 0.0 {
            Turn::between(bent, line)
        } else {
            let yaw = Quat::about(UP, HalfAngle::from_turn(correction.yaw));
            Turn::between(yaw.rotate(bent), line) * yaw
        };
        turn_joint(self.pose, leg.hip, &animated.parents[0], hip);
        turn_joint(self.pose, leg.knee, &animated.parents[1], knee);
        turn_joint(self.pose, leg.ankle, &animated.parents[2], (hip * knee).inverse() * carried);
        if let Some(toe) = leg.toe.filter(|_| correction.toe != Vector::zero()) {
            turn_joint(
                self.pose,
                toe,
                &animated.parents[3],
                Turn::from_turn(turn.unrotate(correction.toe)),
            );
        }
        if let Some((firmness, fixed)) = held {
            let normal = foot.goal.turn.rotate(UP);
            self.obey_limits(index, [ankle, turn.rotate(animated.foot), normal], firmness);
            fixed
                .into_iter()
                .flatten()
                .for_each(|(joint, rotation)| self.pose.set_rotation(joint, rotation));
        }
    }

    /// Where the ankle's limit would push the toe into the ground, the heel rises instead. `foot` is
    /// from the ankle to the toe, and `normal` is the ground's.
    #[inline(never)]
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
        let read = |pose: &P| leg.read(pose, &legs.read_trunk(pose));
        let (mut goal, mut must_solve) = (ankle, !is_legal(pose));
        let heel_rise =
            |foot: Vector| (leg.standing[1] - leg.standing[0] - foot.dot(normal)).at_least(0.0);
        for _ in 0..ROUNDS {
            if must_solve {
                let (before, rotation) = (read(pose), pose.local(leg.ankle).rotation);
                let position = Vector3::from(legs.upright.to_model(goal)).map(T::of);
                solver.solve_unrecorded(pose, Goal::at(position).weight(T::of(firmness.into())));
                // The foot keeps its rotation, so that the ankle's limit is judged by where it should be.
                let after = read(pose).parents[2];
                pose.set_rotation(leg.ankle, UnitQuaternion::new_unchecked(*rotation));
                turn_joint(pose, leg.ankle, &after, before.parents[2].turn * after.turn.inverse());
            }
            if !restrain(pose, leg.ankle, joints[2].as_ref(), firmness) {
                break;
            }
            let allowed = read(pose).foot;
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

/// The turn about `axis` that puts the ankle at a squared distance from the hip.
///
/// The axis is the knee's usual one, and not that of this pose, which says little when it is straight.
#[inline]
fn bend(leg: &LegPose, axis: Vector, distance_squared: f32) -> Turn {
    /// The cosine of the deepest bend.
    const FOLDED: f32 = -0.92;
    let along = leg.thigh.dot(axis) * leg.shin.dot(axis);
    let (x, y) = (leg.thigh.dot(leg.shin) - along, leg.thigh.cross(leg.shin).dot(axis));
    let radius = (x * x + y * y).square_root() + 1e-12;
    let gain = 0.5 * (distance_squared - (leg.thigh + leg.shin).length_squared());
    let cosine = ((x + gain) / radius).within(FOLDED.min(x / radius), 1.0);
    // From the change, so that a straight knee that should stay so is not bent by rounding.
    let sine =
        ((y * y - gain * (2.0 * x + gain)) / (radius * radius)).within(0.0, 1.0).square_root();
    let sine = if cosine <= FOLDED { (1.0 - cosine * cosine).square_root() } else { sine };
    let (own, mut wanted) =
        (HalfAngle::raw_of_point(x, y, radius), HalfAngle::raw_of_point(cosine, sine, 1.0));
    if y < 0.0 {
        // The clip bends the knee backward. It stays so until it is asked to bend much more.
        let (from, to) = (own.unit().turn(), wanted.unit().turn());
        let staying = 1.0 - ((to + from) / 0.3).smooth_step();
        wanted = HalfAngle::from_turn(to + 2.0 * from * staying);
    }
    Quat::about(axis, wanted.plus(own.negated())).unit()
}
