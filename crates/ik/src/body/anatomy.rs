//! A person's joint limits, fitted to a detected body.

use alloc::vec::Vec;

use nalgebra::{RealField, UnitQuaternion, Vector3};

use super::{Body, Limb, Side, hinge::CLEAR_BEND};
use crate::{
    Limit, ModelTransform, Pose, Real, Skeleton,
    math::{Quat, Vec3},
};

type Vector = Vector3<f64>;

/// Degrees of swing forward or back, of swing sideways, and of twist, either way from the middle.
type Ranges = [f64; 3];

const HIP: Ranges = [90.0, 60.0, 55.0];
const SHOULDER: Ranges = [115.0, 115.0, 100.0];
const ANKLE: Ranges = [55.0, 35.0, 35.0];
const WRIST: Ranges = [80.0, 80.0, 110.0];
const CLAVICLE: Ranges = [30.0, 30.0, 20.0];
const TOE: Ranges = [60.0, 20.0, 15.0];
/// The back's and the neck's ranges are shared among their joints.
const BACK: Ranges = [90.0, 60.0, 70.0];
const NECK: Ranges = [80.0, 70.0, 90.0];
/// How many degrees a knee or an elbow bends.
const FOLD: f64 = 155.0;
/// A knee or an elbow that is animated this many degrees off its hinge, on average, has none.
const OFF_HINGE: f64 = 30.0;
const LOOSE_FOLD: Ranges = [110.0, 110.0, 150.0];

/// A bone's direction, and a direction square to it that fixes its roll.
#[derive(Clone, Copy)]
struct BoneFrame {
    along: Vector,
    side: Vector,
}

fn shortest_arc(from: Vector, to: Vector) -> UnitQuaternion<f64> {
    Quat::between(Vec3::from(from), Vec3::from(to)).into()
}

/// The radians from one direction to another, about `axis`.
fn angle_about(axis: Vector, from: Vector, to: Vector) -> f64 {
    RealField::atan2(from.cross(&to).dot(&axis), from.dot(&to) - from.dot(&axis) * to.dot(&axis))
}

impl BoneFrame {
    fn new(along: Vector, side: Vector) -> Option<Self> {
        let along = along.try_normalize(0.0)?;
        let side = (side - along * along.dot(&side)).try_normalize(side.norm() * 1e-3);
        let side = side.unwrap_or_else(|| Vec3::from(along).perpendicular().unit().into());
        Some(Self { along, side })
    }

    fn mapped(self, map: impl Fn(Vector) -> Option<Vector>) -> Option<Self> {
        Self::new(map(self.along)?, map(self.side)?)
    }

    fn swung_to(self, along: Vector) -> Self {
        Self { along: along.normalize(), side: shortest_arc(self.along, along) * self.side }
    }
}

struct Fitting<'a> {
    skeleton: &'a Skeleton<f64>,
    pose: Pose<f64>,
    model: Vec<ModelTransform<f64>>,
    up: Vector,
    forward: Vector,
    /// Each middle joint that the animation bends, with the [`bend`] that one of its poses gives it.
    bends: Vec<(usize, Vector)>,
    limits: Vec<(usize, Limit<f64>)>,
}

/// The direction of the lower bone of a limb that is clearly bent, in the frame of its middle joint's parent.
fn bend(skeleton: &Skeleton<f64>, pose: &Pose<f64>, limb: &Limb) -> Option<Vector> {
    let [root, mid, end] = limb.bends().map(|it| skeleton.model_transform(pose, it));
    let [root, mid, end] = [root.position(), mid.position(), end.point(limb.offset)];
    let (upper, lower) = ((mid - root).try_normalize(0.0)?, (end - mid).try_normalize(0.0)?);
    let parent = skeleton.model_transform(pose, skeleton.joints()[limb.mid()].parent()?);
    (upper.angle(&lower) > CLEAR_BEND.to_radians())
        .then(|| parent.inverse_direction(lower)?.try_normalize(0.0))?
}

impl<T: Real> Body<T> {
    /// Limits for the spine, neck, head, arms and legs of a [humanoid](Self::is_humanoid), each with
    /// its joint, or nothing for another body. The pelvis is free, and twist bones are fixed.
    ///
    /// They suit any axes and any rest pose. They are a supple adult's, and a little wider, since an
    /// animation that breaks its limits is changed by a solve.
    ///
    /// `poses` are some from its animation, or none. Where they bend a knee or an elbow, its hinge is
    /// turned to match, and where they show that it has no hinge, it gets a cone.
    ///
    /// # Panics
    /// If `skeleton` is not the one that the body was detected in, or a pose is too short for it.
    pub fn anatomical_limits(
        &self,
        skeleton: &Skeleton<T>,
        poses: impl IntoIterator<Item = Pose<T>>,
    ) -> Vec<(usize, Limit<T>)> {
        let (Ok(skeleton), true) = (&skeleton.cast(), self.is_humanoid()) else {
            return Vec::new();
        };
        let (pose, mut model) = (self.pose().cast(), Vec::new());
        skeleton.model_pose(&pose, &mut model);
        let [up, forward] = [self.up(), self.forward()].map(|way| way.map(T::widen));
        let mut fitting =
            Fitting { skeleton, pose, model, up, forward, bends: Vec::new(), limits: Vec::new() };
        for pose in poses.into_iter().map(|pose| pose.cast()) {
            let bent = |limb: &Limb| Some((limb.mid(), bend(skeleton, &pose, limb)?));
            fitting.bends.extend(self.limbs().filter_map(bent));
        }
        fitting.limits.extend(self.pelvis().map(|pelvis| (pelvis, Limit::Free)));
        fitting.trunk(self.spine(), self.head(), self.arms());
        self.legs().iter().for_each(|leg| _ = fitting.leg(leg));
        self.arms().iter().for_each(|arm| _ = fitting.arm(arm, self.arms()));
        // A loose foot's rotation is not measured from its shin.
        fitting.limits.retain(|&(joint, _)| self.loose.iter().all(|it| it.joint != joint));
        fitting.limits.sort_by_key(|(joint, _)| *joint);
        fitting.limits.into_iter().map(|(joint, limit)| (joint, limit.cast())).collect()
    }
}

impl Fitting<'_> {
    fn bone(&self, from: usize, to: usize) -> Vector {
        self.model[to].position() - self.model[from].position()
    }

    fn lower(&self, limb: &Limb) -> Vector {
        limb.end_in(&self.model) - self.model[limb.mid()].position().coords
    }

    /// Limits a wrist or an ankle, if the limb has one.
    fn end(&mut self, limb: &Limb, side: Vector, room: Ranges) {
        if limb.end() != limb.mid() {
            self.centred_ball(limb.end(), self.lower(limb), side, room);
        }
    }

    fn outward(&self, limb: &Limb) -> Vector {
        self.up.cross(&self.forward) * if limb.side() == Side::Left { 1.0 } else { -1.0 }
    }

    /// Takes a direction from model space to the frame that the joint's limit is in, with its parent as it is now.
    fn at_rest(&self, joint: usize, direction: Vector) -> Option<Vector> {
        let own = &self.skeleton.joints()[joint];
        let parent = own.parent().map(|parent| self.model[parent]).unwrap_or_default();
        Some(own.rest().rotation.inverse() * parent.inverse_direction(direction)?)
    }

    /// As [`Self::at_rest`], for a direction that rotates with the joint. It gives where that is when the joint is at
    /// rest.
    fn carried(&self, joint: usize, direction: Vector) -> Option<Vector> {
        let motion =
            self.skeleton.joints()[joint].rest().rotation.inverse() * self.pose[joint].rotation;
        Some(motion.inverse() * self.at_rest(joint, direction)?)
    }

    /// Adds a ball limit. `now` is the bone in the pose, and `middle` is the bone in the middle of its ranges.
    fn ball(
        &mut self,
        joint: usize,
        now: BoneFrame,
        middle: BoneFrame,
        room: Ranges,
    ) -> Option<()> {
        let [swing, sideways, twist] = room.map(f64::to_radians);
        let own = now.mapped(|it| self.carried(joint, it))?;
        let middle = middle.mapped(|it| self.at_rest(joint, it))?;
        let roll = angle_about(middle.along, own.swung_to(middle.along).side, middle.side);
        let toward = middle.swung_to(own.along).side;
        let limit =
            Limit::oval_ball(own.along, toward, [swing, sideways], roll - twist..=roll + twist);
        self.limits.push((joint, limit.centred_on(middle.along)));
        Some(())
    }

    /// Adds a ball limit that is centred on the bone as the pose has it.
    fn centred_ball(
        &mut self,
        joint: usize,
        along: Vector,
        side: Vector,
        room: Ranges,
    ) -> Option<()> {
        let now = BoneFrame::new(along, side)?;
        self.ball(joint, now, now, room)
    }

    fn trunk(&mut self, spine: &[usize], head: Option<usize>, arms: &[Limb]) {
        let holds_arms =
            |&joint: &usize| arms.iter().all(|arm| self.skeleton.is_at_or_below(arm.root(), joint));
        let (back, neck): (Vec<_>, Vec<_>) =
            spine.iter().copied().chain(head).partition(holds_arms);
        for (joints, room) in [(back, BACK), (neck, NECK)] {
            // A clip seldom shares a bend evenly, so each joint gets more than its part.
            let share = (1.0 / joints.len() as f64).clamp(0.4, 0.7);
            for joint in joints {
                self.centred_ball(joint, self.up, self.forward, room.map(|it| it * share));
            }
        }
    }

    /// Limits the middle joint, and gives the upper bone with the side that the lower one folds to.
    fn fold(&mut self, limb: &Limb, usual: Vector) -> Option<BoneFrame> {
        let (mid, upper, lower) =
            (limb.mid(), self.bone(limb.root(), limb.mid()), self.lower(limb));
        if limb.is_one_bone() {
            return BoneFrame::new(lower, usual);
        }
        let parent = self.model[self.skeleton.joints()[mid].parent()?];
        let bends = self.bends.iter().filter(|(joint, _)| *joint == mid);
        let seen: Vec<_> = bends.map(|(_, way)| parent.direction(*way)).collect();
        let own = bend(self.skeleton, &self.pose, limb).map(|way| parent.direction(way));
        let folds_to = seen.iter().copied().reduce(|sum, way| sum + way).or(own).unwrap_or(usual);
        let now = BoneFrame::new(upper, folds_to)?;
        let rest = now.mapped(|it| self.at_rest(mid, it))?;
        let (axis, resting) = (rest.along.cross(&rest.side), self.carried(mid, lower)?);
        let off_hinge = |way: Vector| (way.angle(&axis) - resting.angle(&axis)).abs();
        let off: f64 = seen.iter().filter_map(|&way| self.at_rest(mid, way)).map(off_hinge).sum();
        if off > OFF_HINGE.to_radians() * seen.len() as f64 {
            self.ball(mid, now.swung_to(lower), now.swung_to(now.along + now.side), LOOSE_FOLD)?;
        } else {
            let [bent, posed] =
                [resting, self.at_rest(mid, lower)?].map(|way| angle_about(axis, rest.along, way));
            self.limits
                .push((mid, Limit::hinge(axis, posed.min(0.0) - bent..=FOLD.to_radians() - bent)));
        }
        let inner = limb.joints().iter().copied().take_while(|&joint| joint != limb.end());
        let twist_bones = inner.filter(|&joint| joint != limb.root() && joint != mid);
        self.limits.extend(twist_bones.map(|joint| (joint, Limit::Fixed)));
        Some(now)
    }

    fn leg(&mut self, leg: &Limb) -> Option<()> {
        let (up, forward) = (self.up, self.forward);
        let thigh = self.fold(leg, -forward)?;
        let middle =
            BoneFrame::new(-up, -forward)?.swung_to(forward * 0.8 + self.outward(leg) * 0.25 - up);
        self.ball(leg.root(), thigh, middle, HIP)?;
        self.end(leg, forward, ANKLE);
        self.centred_ball(leg.toe()?, forward, up, TOE)
    }

    fn arm(&mut self, arm: &Limb, arms: &[Limb]) -> Option<()> {
        let (out, forward) = (self.outward(arm), self.forward);
        let upper = self.fold(arm, forward)?;
        // In a T-pose an elbow folds forward.
        let middle = BoneFrame::new(out, forward)?.swung_to(out + forward * 0.5 - self.up * 0.25);
        self.ball(arm.root(), upper, middle, SHOULDER)?;
        self.end(arm, self.up, WRIST);
        let skeleton = self.skeleton;
        let arms_below =
            |joint| arms.iter().filter(move |it| skeleton.is_at_or_below(it.root(), joint));
        let above = skeleton.lineage(arm.root()).skip(1);
        let mut clavicles = above.take_while(|&joint| arms_below(joint).count() == 1);
        clavicles.try_for_each(|joint| self.centred_ball(joint, out, forward, CLAVICLE))
    }
}
