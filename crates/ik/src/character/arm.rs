//! An arm with its shoulder.
//!
//! Each kind of help is the difference between what the target needs and what the animated hand would, so a target
//! that is where the hand already is changes nothing.

use alloc::vec::Vec;

use ik_smooth::{Response, Spring};
use nalgebra::Vector3;

use super::{
    Effector, Target, Vector,
    fade::{self, Fade},
    frame::{BodyAxes, Frame, Placed, Turnable, narrow},
    torso::Torso,
};
use crate::{
    Body, CarriedEnd, Error, Limb, LocalPose, Pole, Real, Side, Skeleton, TwistBones, TwoBone,
    body::names::is_twist,
    math::{Lane, Quat},
};

/// How far the shoulder rises for a hand that is straight overhead, and how far it follows one at full stretch. These
/// and the other distances are shares of the arm's length.
const SHRUG: f64 = 0.11;
const STRETCH: f64 = 0.08;

/// The most radians by which a clavicle helps.
const MOST_CLAVICLE: f64 = 0.5;

/// The back begins to lean for a target that is this far, and moves the shoulder by at most the second.
const LEAN: [f64; 2] = [0.9, 0.5];

/// The shoulder and the back follow their target with this smooth time and top speed, since it may jump.
const HELP: [f64; 2] = [0.12, 1.0];

/// With the hand ahead and a little out, the elbow is down and out. These are the two directions, as forward, out and
/// up. Elsewhere the elbow is carried from there by the shortest arc, which fails only behind the other shoulder.
const EASY_REACH: [[f64; 3]; 2] = [[1.0, 0.3, 0.0], [-0.17, 0.57, -1.0]];

/// How strongly the elbow flares out for a hand that is behind the body, since a shoulder does not go far straight back.
const FLARE: f64 = 2.0;

/// The elbow keeps the animation's side for a target at the animated hand, and has its natural one from this far away.
const OWN_ELBOW: f64 = 0.7;

/// How strongly the elbow gives way, to keep the wrist straight under a target's rotation.
const STRAIGHT_WRIST: f64 = 0.6;

/// The side that an elbow is given swivels by at most so many radians a second, however fast its natural side does.
const SWIVEL_SPEED: f64 = 7.0;

#[derive(Clone, Debug)]
pub(super) struct Arm<T: Real> {
    pub limb: Limb,
    pub solver: TwoBone<T>,
    pub length: f64,
    clavicle: Option<Turnable<T>>,
    chest: BodyAxes,
    torso: Torso,
    /// The way that the forearm points in the hand's frame, when the wrist is straight.
    fingers: Vector,
    twist_bones: Option<TwistBones<T>>,
    /// The hand and its carrier, if it is loose.
    loose: Option<(usize, usize)>,
}

/// How far one character's shoulder is being moved, in arm lengths: by its clavicle along the chest's axes, and by its
/// back in model space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shoulder {
    shifts: [Spring<Vector3<f64>>; 2],
    /// The twist bones work only while the target has a rotation.
    twist: Fade,
    /// The last frame's line to the target and the elbow's side of that, along the chest's axes.
    elbow: Option<[Vector; 2]>,
}

impl Shoulder {
    pub fn new() -> Self {
        let still = Spring::new(Vector3::zeros(), Response::smooth_time(HELP[0]));
        Self { shifts: [still.with_top_speed(HELP[1]); 2], twist: Fade::default(), elbow: None }
    }

    pub fn is_leaning(&self) -> bool {
        self.shifts[1].value().norm() > 1e-5
    }

    /// Carries the elbow's side along with the `line` of the arm, and swivels it toward the `wanted` one.
    fn swivel(&mut self, [line, wanted]: [Vector; 2], dt: f64) -> Vector {
        let (line, wanted) = (line.unit(), wanted.across(line.unit()));
        let side = self.elbow.map_or(wanted, |[last_line, last]| {
            let carried = Quat::between(last_line, line).rotate(last);
            Quat::between(carried, wanted).at_most(SWIVEL_SPEED * dt).rotate(carried)
        });
        let side = side.across(line).unit();
        self.elbow = (side.length_squared() > 0.5).then_some([line, side]);
        side
    }

    fn follow(&mut self, index: usize, shift: Vector, dt: f64) -> Vector {
        self.shifts[index].update(shift.into(), dt).into()
    }
}

impl<T: Real> Arm<T> {
    pub fn new(skeleton: &Skeleton<T>, body: &Body<T>, limb: &Limb) -> Result<Self, Error> {
        let placed = |joint: usize| Placed::new(skeleton, body.pose(), Some(joint));
        let ([root, mid], hand) =
            ([limb.root(), limb.mid()].map(|it| placed(it).position()), placed(limb.end()));
        let lower = hand.point(limb.offset::<f64>().into()) - mid;
        let length = (mid - root).length() + lower.length();

        let is_own = |&joint: &usize| {
            let others =
                body.limbs().map(Limb::root).filter(|&it| it != limb.root()).chain(body.head());
            !others.into_iter().any(|it| skeleton.is_at_or_below(it, joint))
        };
        let own: Vec<_> = skeleton.lineage(limb.root()).skip(1).take_while(is_own).collect();
        let chest = skeleton.joints()[own.last().copied().unwrap_or(limb.root())].parent();
        // A helper joint may lie at the shoulder itself, where it could not move it.
        let has_lever =
            |&joint: &usize| (placed(joint).position() - root).length() > SHRUG * length;
        let clavicle =
            own.iter().copied().filter(has_lever).find_map(|it| Turnable::new(skeleton, it));

        let is_twist_bone = |&joint: &usize| {
            let on_forearm = joint != limb.mid() && skeleton.is_at_or_below(joint, limb.mid());
            let is_marked =
                || limb.joints().contains(&joint) || is_twist(skeleton.joints()[joint].name());
            on_forearm && !skeleton.is_at_or_below(joint, limb.end()) && is_marked()
        };
        let bones: Vec<_> = (0..skeleton.joints().len()).filter(is_twist_bone).collect();
        Ok(Self {
            limb: limb.clone(),
            solver: TwoBone::for_limb(skeleton, limb)?,
            length,
            clavicle,
            loose: body.loose_ends().find(|it| it.0 == limb.end()),
            chest: BodyAxes::new(skeleton, body, chest),
            torso: Torso::new(
                body,
                root - Placed::new(skeleton, body.pose(), body.pelvis()).position(),
            ),
            fingers: hand.local_direction(lower).unit(),
            twist_bones: TwistBones::new(skeleton, limb.mid(), limb.end(), &bones)
                .ok()
                .filter(|_| !bones.is_empty()),
        })
    }

    pub fn loose_hand<P: LocalPose<T> + ?Sized>(
        &self,
        frame: &Frame<T, P>,
    ) -> Option<CarriedEnd<T>> {
        self.loose.map(|end| CarriedEnd::take(frame.skeleton, frame.pose(), end))
    }

    /// The shoulder, the elbow and the point of the hand that is to arrive.
    fn points<P: LocalPose<T> + ?Sized>(
        &self,
        frame: &Frame<T, P>,
        target: &Target,
    ) -> [Vector; 3] {
        let [root, mid] = [self.limb.root(), self.limb.mid()].map(|it| frame.placed(it).position());
        [root, mid, frame.placed(self.limb.end()).point(self.offset(target))]
    }

    fn offset(&self, target: &Target) -> Vector {
        target.offset + self.limb.offset::<f64>().into()
    }

    /// How far the back should move the shoulder. It is no use to lean toward a target that is not in the world.
    pub fn lean<P: LocalPose<T> + ?Sized>(
        &self,
        (hand, shoulder): (&Effector<T>, &mut Shoulder),
        frame: &Frame<T, P>,
        is_in_world: bool,
    ) -> Vector {
        let Some((target, weight)) = hand.target().zip(hand.weight) else { return Vector::zero() };
        let [root, _, end] = self.points(frame, target);
        let needed = |point: Vector| {
            let beyond = ((point - root).length() / self.length - LEAN[0]).at_least(0.0);
            // It sets in gently, and then keeps up with the target.
            (beyond * beyond / (beyond + 0.05)).at_most(LEAN[1])
        };
        let shift =
            (target.point - root).unit() * (needed(target.point) - needed(end)).at_least(0.0);
        shoulder.follow(1, if is_in_world { shift } else { Vector::zero() }, hand.scaled(frame.dt))
            * (self.length * weight * target.weight)
    }

    /// `help` is the weight of the clavicle and of the twist bones.
    pub fn reach<P: LocalPose<T> + ?Sized>(
        &mut self,
        (hand, shoulder): (&mut Effector<T>, &mut Shoulder),
        frame: &mut Frame<T, P>,
        help: f64,
    ) {
        let (Some(&target), Some(mut goal)) =
            (hand.target(), hand.goals().next().filter(|_| hand.weight.is_some()))
        else {
            return *shoulder = Shoulder::new();
        };
        let (points, [forward, left, up]) = (self.points(frame, &target), frame.axes(&self.chest));
        let (axes, help) = (
            [forward, if self.limb.side() == Side::Left { left } else { -left }, up],
            help * goal.weight.widen(),
        );
        let dt = hand.scaled(frame.dt);
        let wanted = target.pole.unwrap_or_else(|| self.elbow(frame, &target, points, axes));
        let side = shoulder.swivel([target.point - points[0], wanted].map(|it| on(axes, it)), dt);
        goal.pole = shoulder.elbow.map(|_| Pole::Direction(narrow(along(axes, side.to_array()))));
        goal.offset = narrow(self.offset(&target));

        if let Some(clavicle) = self.clavicle.as_ref().filter(|_| help > 0.0) {
            let needed = |point: Vector| {
                let way = (point - points[0]) * (1.0 / self.length);
                let (height, distance) = (way.dot(up) / way.length().at_least(1.0), way.length());
                // No shoulder is pushed down by a hand that hangs.
                let outward = way.unit() - up * way.unit().dot(up).at_most(0.0);
                up * (SHRUG * height.smooth_step())
                    + outward * (STRETCH * ((distance - 0.75) / 0.35).smooth_step())
            };
            let shift = needed(target.point) - needed(points[2]);

            let shift = along(axes, shoulder.follow(0, on(axes, shift), dt).to_array());
            let bone = points[0] - frame.placed(clavicle.joint).position();
            let loose = self.loose_hand(frame);
            frame.turn(
                clavicle,
                Quat::between(bone, bone + shift * (self.length * help)).at_most(MOST_CLAVICLE),
            );
            loose.iter().for_each(|hand| hand.put_back(frame.skeleton, frame.pose_mut()));
        }
        hand.reports[0] =
            self.solver.track(&mut hand.tracker, frame.pose_mut(), goal.for_chain(), T::of(dt));
        let twist = help * shoulder.twist.advance(target.rotation.is_some(), dt, fade::SECONDS);
        if let Some(bones) = self.twist_bones.as_ref().filter(|_| twist > 0.0) {
            bones.apply_share(frame.pose_mut(), T::of(twist));
        }
    }

    /// The direction that the elbow should point in. `axes` are forward, out and up.
    fn elbow<P: LocalPose<T> + ?Sized>(
        &self,
        frame: &Frame<T, P>,
        target: &Target,
        [root, mid, end]: [Vector; 3],
        axes: [Vector; 3],
    ) -> Vector {
        let (line, own_line) = ((target.point - root).unit(), (end - root).unit());
        let [ahead, easy] = EASY_REACH.map(|it| along(axes, it));
        let mut natural = Quat::between(ahead, line).rotate(easy).unit();
        let behind = (0.25 - line.dot(axes[0])).smooth_step();
        natural = (natural + axes[1].across(line) * (FLARE * behind)).unit();
        if let Some(rotation) = target.rotation {
            let hand = frame.placed(self.limb.end());
            let fingers =
                (rotation * hand.rotation().inverse()).rotate(hand.direction(self.fingers)).unit();
            natural = (natural - fingers.across(line) * STRAIGHT_WRIST).unit();
        }
        // A straight arm shows its elbow's side only by its hinge.
        let upper = frame.placed(frame.skeleton.joints()[self.limb.mid()].parent());
        let hinge = Vector::from(self.limb.hinge::<f64>().unwrap_or_default());
        let by_hinge = upper.direction(upper.local_direction(mid - root).cross(hinge)).unit();
        let own = (mid - root).across(own_line) + by_hinge * (0.02 * self.length);
        let own = Quat::between(own_line, line).rotate(own).unit();
        let side = own.lerp(
            natural,
            ((target.point - end).length() / (OWN_ELBOW * self.length)).smooth_step(),
        );
        let [side, mid, end, goal] =
            [side, mid - root, end - root, target.point - root].map(|it| on(axes, it));
        along(axes, self.torso.clear_side(side, [mid, end], goal).to_array())
    }
}

fn along(axes: [Vector; 3], [x, y, z]: [f64; 3]) -> Vector {
    axes[0] * x + axes[1] * y + axes[2] * z
}

/// The inverse of [`along`].
fn on(axes: [Vector; 3], vector: Vector) -> Vector {
    let [x, y, z] = axes.map(|axis| vector.dot(axis));
    Vector::new(x, y, z)
}
