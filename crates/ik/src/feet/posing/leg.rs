//! Takes a leg to its foot.

use super::limits::rotate;
use crate::{
    LocalPose, Real,
    feet::{
        animated::Animated,
        geometry::{LEFT, Rotation, UP, Vector, Yaw, about, capped, level, ramp},
        legs::{Leg, Legs},
    },
    math::{Lane, Quat},
    solver::bend_hinged,
};

/// Past this share of its length a leg lags its foot, so that the knee does not snap straight.
const SOFT_EXTENSION: f32 = 0.984;
/// An ankle passes about this far under its hip at least, unless the animation has it nearer.
const LEAST_DROP: f32 = 0.44;
/// It keeps about this share of the leg's length from where the knee would be shut, since the knee flips there.
const LEAST_OPENING: f32 = 0.19;

/// A leg is solved again so many times at most, for an ankle that is at its limit.
const ANKLE_ROUNDS: usize = 2;
/// That raises the ankle by no more than this, and at no more than this many legs a second.
const MOST_RISE: f32 = 0.16;
const FASTEST_RISE: f32 = 2.0;

/// Where a leg should go, seen as if the body had not been rotated.
#[derive(Clone, Copy, Debug)]
pub(in crate::feet) struct LegGoal {
    /// The vector from the hip to the ankle.
    pub line: Vector,
    /// The rotation from the animated foot.
    pub rotation: Rotation,
    /// How far the knee is yawed.
    pub knee_yaw: f32,
    /// How far it is then swivelled to the left.
    pub swivel: f32,
    /// The knee's axis, in its parent's axes.
    pub hinge: Vector,
    /// The angle by which the toes bend up, to stay on the ground under a raised heel.
    pub toe: f32,
    /// How far the sole is above the ground at the heel and at the toe.
    pub room: [f32; 2],
    /// The ground's normal, as long as half of the sole is wide.
    pub normal: Vector,
    /// From 0 on the ground to 1 in the middle of a fast swing, where the leg may stay well short of its foot's path.
    pub freedom: f32,
    /// How far the leg stays from being straight, unless the animation's is straighter.
    pub least_slack: f32,
    /// The [`rise`](PosedLeg::rise) of the last frame, and the seconds since then.
    pub last_rise: f32,
    pub dt: f32,
}

/// What came of a [`LegGoal`].
pub(in crate::feet) struct PosedLeg {
    /// How far the foot was left short.
    pub shortfall: Vector,
    /// The vector from the hip to the knee.
    pub thigh: Vector,
    /// How far the ankle was raised for its limit.
    pub rise: f32,
    /// The angle by which that limit raised the heel.
    pub pitch: f32,
    /// How far the leg is from being straight.
    pub slack: f32,
}

/// Shortens or lengthens a leg's line to what the leg can do smoothly.
#[inline]
fn softened(line: Vector, (leg, animated): (&Leg, &Animated), goal: &LegGoal) -> Vector {
    let freedom = goal.freedom;
    let [thigh, shin] = [animated.thigh, animated.shin].map(Vector::length);
    let (length, own_line) = (thigh + shin, animated.thigh + animated.shin);
    // An ankle that passed close by its hip would swing the knee wildly, so it is made to pass under. A crouching
    // walker has to be let nearer, to get its foot onto a stair.
    let crouch = ((0.85 - animated.hip.y) / 0.15).smooth_step();
    // One that is out to the side is near the knee's axis, which is nearly as bad.
    let out = line.z * line.z + 0.4 * line.x * line.x;
    let least = (LEAST_DROP * length * (1.0 - out / (0.6 * 0.6))).min(-own_line.y - 0.35 * crouch);
    // It passes nearer if it would be pushed into the ground, as a sprinter's would be on stairs.
    let [drop, needed] = [least, least - 0.05].map(|it| ramp(it + line.y, 0.3));
    let drop = drop.at_most(goal.room[0].min(goal.room[1]) + 0.03).max(needed);
    let line = if leg.is_splayed { line } else { line - UP * drop };
    let nearest = ((thigh - shin).abs() + LEAST_OPENING * length).min(own_line.length());
    let line = match line.length_squared() < nearest * nearest {
        // It goes mostly sideways, since the ground may be close below.
        true => {
            line + level(line).lerp(line, 0.35)
                * (ramp(nearest - line.length(), 0.15) / line.length().at_least(1e-3))
        }
        false => line,
    };
    // A leg that the animation has straighter is softened only as far as it departs from the animation.
    let (own, departure) = (own_line.length(), ((line - own_line).length() / 0.2).smooth_step());
    let soft = ((SOFT_EXTENSION - 0.26 * freedom) * length)
        .at_least(own - (0.02 + 0.15 * freedom) * departure);
    let (distance, longest) = (line.length(), ((0.9995 - 0.03 * freedom) * length).at_least(own));
    let over = (distance - soft).at_least(0.0);
    let reached = distance - over * over / (over + longest - soft + 1e-9);
    let reached = reached.at_most((length - goal.least_slack).at_least(own));
    let shortened = line * (reached / distance.at_least(1e-6));
    if leg.is_erect || over == 0.0 {
        return shortened;
    }
    // A body with other legs to stand on lifts the foot instead, which cannot pull it into a riser.
    let out = level(line).length_squared() / (reached * reached);
    let lifted =
        Vector { y: (reached * (1.0 - out).at_least(0.0).square_root()).copysign(line.y), ..line };
    lifted.lerp(shortened, ((out - 0.5) / 0.3).smooth_step())
}

impl<T: Real> Legs<T> {
    #[inline]
    pub(in crate::feet) fn pose_leg(
        &self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        (leg, animated): (&Leg, &Animated),
        goal: &LegGoal,
    ) -> PosedLeg {
        let line = softened(goal.line, (leg, animated), goal);
        let slack = animated.thigh.length() + animated.shin.length() - line.length();
        if !leg.hip_hinges.is_empty() {
            return self.pose_hinged_hip(pose, (leg, animated), goal, line);
        }
        let mut rotations = self.solve_leg(pose, (leg, animated), goal, line);
        let mut shortfall =
            (line - goal.line) * f32::from(line.length_squared() < goal.line.length_squared());
        let (mut rise, mut pitch) = (0.0, 0.0);
        for round in 0..=ANKLE_ROUNDS {
            let Some(allowed) = self.limits.restrain(pose, leg.ankle, rotations.local[2]) else {
                break;
            };
            if round == ANKLE_ROUNDS {
                rotations.local[2] = allowed;
                break;
            }
            // The ankle's limit turns the foot, so the leg is solved again to keep the toe near its place.
            let foot = rotations.shin * animated.parents[2].in_upright(allowed);
            let moved = goal.rotation.rotate(animated.foot) - foot.rotate(animated.foot);
            let across = animated.parents[3].rotation.rotate(leg.across);
            if round == 0 {
                let turn = goal.rotation.inverse() * foot;
                pitch = 2.0 * turn.w * turn.v.dot(across);
                shortfall.y -= moved.y.at_most(0.0) * f32::from(goal.toe > 0.0);
            }
            // A sole that cannot be rolled onto the ground stands on its edge.
            let [rolled, wanted] =
                [foot, goal.rotation].map(|it| it.rotate(across).dot(goal.normal).abs());
            rise = (rolled - wanted + (moved.y - goal.room[1]).max(-goal.room[0]))
                .within(0.0, MOST_RISE);
            rise = (rise * (1.0 - 0.3 * goal.freedom))
                .at_most(goal.last_rise + FASTEST_RISE * goal.dt);
            // A toe that is turned toward the other leg takes its ankle outward, so that they do not meet.
            let inward = if leg.is_erect { ramp(moved.x * leg.side - 0.05, 0.1) } else { 0.0 };
            let outward = LEFT * (0.5 * leg.side * inward);
            // In flight the ankle takes a share of the toe's move, so that neither is jolted by all of it.
            let shared = capped(level(moved), rise + 0.02 * (1.0 - goal.freedom))
                + moved * (0.4 * goal.freedom);
            let line = goal.line + shared + outward + UP * rise;
            let line = softened(line, (leg, animated), goal);
            rotations =
                self.solve_leg(pose, (leg, animated), &LegGoal { rotation: foot, ..*goal }, line);
        }
        for (joint, rotation) in [leg.hip, leg.knee, leg.ankle].into_iter().zip(rotations.local) {
            rotate(pose, joint, rotation);
        }
        if let Some(toe) = leg.toe.filter(|_| goal.toe > 0.0) {
            let axis = UP.cross(animated.foot_pose(leg).heading);
            self.limits.rotate(pose, toe, animated.parents[3].localised(about(axis, -goal.toe)));
        }
        PosedLeg {
            shortfall: shortfall + rotations.miss,
            thigh: rotations.thigh,
            rise,
            pitch,
            slack,
        }
    }

    #[inline(always)]
    fn solve_leg(
        &self,
        pose: &(impl LocalPose<T> + ?Sized),
        (leg, animated): (&Leg, &Animated),
        goal: &LegGoal,
        line: Vector,
    ) -> LegRotations {
        let Animated { thigh, shin, parents, .. } = animated;
        // A rotation in upright space, with what to put before the joint's local one, within its limit.
        let limited = |rotation: Rotation, index: usize, joint: usize| {
            let local = parents[index].localised(rotation);
            match self.limits.restrain(pose, joint, local) {
                None => (rotation, local, false),
                Some(allowed) => (parents[index].in_upright(allowed), allowed, true),
            }
        };
        let axis = parents[1].rotation.rotate(goal.hinge);
        let (mut knee, mut local_knee, _) =
            limited(bend_hinged(*thigh, *shin, axis, line.length_squared()), 1, leg.knee);
        let bent = *thigh + knee.rotate(*shin);
        let aimed = |from: Rotation| Quat::between(from.rotate(bent), line) * from;
        let mut hip = Yaw::new(goal.knee_yaw).rotation();
        if leg.is_erect {
            // A leg swings fore and aft before it swings sideways, since the shortest arc would turn its knee inward.
            let axis = hip.rotate(axis);
            let [from, to] = [hip.rotate(bent), line].map(|it| it.across(axis));
            let share =
                (2.0 * to.length_squared() / line.length_squared().at_least(1e-6)).smooth_step();
            hip = Rotation::identity().nlerp(Quat::between(from, to), share) * hip;
        }
        hip = aimed(hip);
        if goal.swivel != 0.0 {
            hip = about(line.unit(), -goal.swivel) * hip;
        }
        let (mut hip, mut local_hip, is_stopped) = limited(hip, 0, leg.hip);
        if is_stopped {
            // It is mostly the twist that meets a stop, and then the leg can still be aimed.
            (hip, local_hip, _) = limited(aimed(hip), 0, leg.hip);
            // Whatever is still missing, the shin makes up by pointing at the foot.
            let [from, to] =
                [knee.rotate(*shin), hip.unrotate(line) - *thigh].map(|it| it.across(axis));
            (knee, local_knee, _) = limited(Quat::between(from, to) * knee, 1, leg.knee);
        }
        let shin = hip * knee;
        LegRotations {
            local: [local_hip, local_knee, parents[2].localised(shin.inverse() * goal.rotation)],
            shin,
            thigh: hip.rotate(*thigh),
            miss: if is_stopped {
                hip.rotate(*thigh) + shin.rotate(animated.shin) - line
            } else {
                Vector::zero()
            },
        }
    }
}

struct LegRotations {
    /// What to put before the local rotations of the hip, the knee and the ankle.
    local: [Rotation; 3],
    /// How far that rotates the shin in upright space.
    shin: Rotation,
    /// The vector from the hip to the knee.
    thigh: Vector,
    /// How far the hip's limit leaves the ankle from its place.
    miss: Vector,
}
