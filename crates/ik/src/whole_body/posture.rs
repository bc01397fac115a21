//! The soft springs, which use whatever freedom the goals leave: each joint's toward its preferred pose and away from
//! its stops, balance, gaze, and the poles of elbows and knees.
//!
//! Each adds its whole stiffness, and a `share` of its force. A step then goes that share of the way to
//! where they all balance, so the whole posture relaxes at one rate.

use super::{
    Vector,
    solver::{BodySolver, Mode},
};
use crate::{
    Pole,
    math::Lane,
    rig::freedom::Motion,
    solver::linkage::{pin, screw},
};

/// The stiffnesses with which a free root keeps to the animation's rotation and position. A limb's joints have 0.3,
/// so the limbs give way first.
const ROOT_ROTATION: f64 = 2.0;
const ROOT_POSITION: f64 = 4.0;
/// The stiffness with which it is drawn to a point that is given.
const ROOT_GOAL: f64 = 40.0;
/// The stiffnesses of the gaze and of a pole, which outweigh the springs of the joints that they move.
const GAZE: f64 = 12.0;
const POLE: f64 = 3.0;

/// Every motion has at least this stiffness, so that one that nothing holds stays put.
const LEAST_STIFFNESS: f64 = 0.05;
/// The force with which a joint pushes back when it is on its stop.
const STOP_FORCE: f64 = 1.5;
/// A straight limb cannot tell which way to bend, so its hinge always keeps this many radians from its stop.
const LEAST_MARGIN: f64 = 0.06;

/// A query's joints are damped by only this share of their tension. Nobody sees its steps, so they may overshoot.
const QUERY_DAMPING: f64 = 0.25;

/// Shortens a vector smoothly, so that it is never longer than `most`.
#[inline]
fn capped(vector: Vector, most: f64) -> Vector {
    vector * (1.0 + vector.length_squared() / (most * most)).inverse_root()
}

/// The stiffness and the force that keep a motion off its stops. `preferred` is the step to where it
/// would like to be, and is never pushed against.
#[inline]
fn stop_spring([low, high]: [f64; 2], preferred: f64, [least_margin, usual]: [f64; 2]) -> [f64; 2] {
    let (room, way) = if high < -low { (high, 1.0) } else { (-low, -1.0) };
    let widest = usual.at_most(0.33 * (high - low));
    let margin = (room - way * preferred).at_least(least_margin).at_most(widest);
    if room >= margin {
        return [0.0; 2];
    }
    let pressed = (margin - room) / usual;
    [2.0 * STOP_FORCE * pressed / usual, -way * STOP_FORCE * pressed * pressed]
}

impl BodySolver {
    /// Fills in the linkage's axes.
    pub(super) fn add_joint_springs(&mut self, share: f64) {
        let Self { chain, ragdoll, linkage, work, joint_springs, state, chain_tasks, mode, .. } =
            self;
        let damping =
            if matches!(mode, Mode::Query | Mode::CoarseQuery) { QUERY_DAMPING } else { 1.0 };
        for (index, (link, at)) in chain.links.iter().zip(&chain.current).enumerate() {
            let (joint_spring, pivot) = (&joint_springs[index], work.at[index]);
            let mut axes = linkage.axes[linkage.spans[index].clone()].iter_mut();
            let mut set = |screw, motion: Motion<f64>, [stiffness, force]: [f64; 2], pull: f64| {
                let Some(axis) = axes.next() else { return };
                let is_frozen = link.compliance <= 0.0 || *mode == Mode::Rigid && index > 0;
                let room = if is_frozen { [0.0; 2] } else { motion.room };
                let firmness = 1.0 / link.compliance.at_least(1e-3);
                axis.pin.carry_over(room);
                axis.pin.0 = axis.pin.0.or(pin::is_rigid(room).then_some(false));
                (axis.screw, axis.room) = (screw, room);
                axis.stiffness = (stiffness * firmness).at_least(LEAST_STIFFNESS)
                    + damping * state.tensions[index];
                axis.force = force * firmness * pull * share;
            };
            let (firmness, pull) = match index == 0 && link.slides() {
                true => (ROOT_ROTATION, chain_tasks.root_pull),
                false => (joint_spring.stiffness, 1.0),
            };
            let error =
                at.chain_rotation.rotate((at.core.inverse() * joint_spring.core).rotation_vector());
            let is_middle = link.freedom.angular.motion_count() == 1
                && ragdoll.limbs.iter().any(|limb| limb[1] == index);
            let margins = [if is_middle { LEAST_MARGIN } else { 0.0 }, joint_spring.margin];
            link.freedom.angular.motions(at.core, at.chain_rotation, |motion| {
                let preferred = error.dot(motion.axis);
                let [stiffness, force] = stop_spring(motion.room, preferred, margins);
                let spring = [firmness + stiffness, firmness * preferred + force];
                set(screw(motion.axis, pivot.cross(motion.axis)), motion, spring, pull);
            });
            if link.freedom.linear.motion_count() > 0 {
                let error = chain.parent_frame(index).rotate(chain.start[index].offset - at.offset);
                let mut error = capped(error * (1.0 / chain.unit), 0.5);
                if let Some(balance) = chain_tasks.balance.filter(|_| index == 0) {
                    error = balance.free * error.dot(balance.free);
                }
                let firmness =
                    firmness * if index == 0 { ROOT_POSITION / ROOT_ROTATION } else { 1.0 };
                chain.slides(index, |motion| {
                    let spring = [firmness, firmness * error.dot(motion.axis)];
                    set(screw(Vector::zero(), motion.axis), motion, spring, pull);
                });
            }
        }
    }

    /// Fills in the soft springs on the links.
    pub(super) fn add_link_springs(&mut self, share: f64) {
        let Self { chain, ragdoll, work, chain_tasks, soft_springs: springs, .. } = self;
        springs.fill(Default::default());
        if matches!(self.mode, Mode::Query | Mode::CoarseQuery) {
            return;
        }
        if let Some(balance) = chain_tasks.balance {
            let error =
                (work.point(balance.point) - work.centre_of_mass(ragdoll)).across(balance.free);
            let force = capped(error * balance.stiffness, 8.0) * share;
            // The true stiffness couples every link to every other. This is its bound, link by link.
            for ((springs, &at), segment) in springs.iter_mut().zip(&work.at).zip(&ragdoll.segments)
            {
                springs.add_position(at, balance.stiffness * segment.mass, force * segment.mass);
                if balance.free != Vector::zero() {
                    springs.add_along(at, balance.free, -balance.stiffness * segment.mass, 0.0);
                }
            }
        }
        if let Some(point) = chain_tasks.root {
            let force = capped(work.point(point) * ROOT_GOAL, 5.0);
            springs[0].add_position(work.at[0], ROOT_GOAL, force * share);
        }
        if let Some(((head, axis), point)) = ragdoll.head.zip(chain_tasks.gaze) {
            let sight = chain.links[head].vector_from_joint(axis);
            let ahead = chain.current[head].chain_rotation.rotate(sight).unit();
            let toward = capped(work.point(point) - work.at[head], 0.1) * 10.0;
            springs[head].add_rotation(GAZE, ahead.cross(toward) * (GAZE * share));
            // Half the stiffness stays about the line of sight, or the head would roll at the least push.
            springs[head].add_about(ahead, -0.5 * GAZE, 0.0);
        }
        let rotations = chain_tasks.rotations.iter().enumerate();
        for (link, task) in rotations.filter(|(_, it)| it.stiffness > 0.0) {
            // The force fades toward half a turn, where the shorter way round would flip.
            let error = task.rotation * chain.current[link].chain_rotation.inverse();
            springs[link]
                .add_rotation(task.stiffness, error.v * (2.0 * error.w * task.stiffness * share));
        }
        for (goal, limb) in chain_tasks.goals.iter().zip(&ragdoll.tip_limbs) {
            let (Some(pole), &Some(limb)) = (goal.pole, limb) else { continue };
            let limb = ragdoll.limbs[limb];
            let [root, mid, end] = limb.map(|link| work.at[link]);
            let toward = match pole {
                Pole::Point(point) => capped(work.point(point) - root, 0.1) * 10.0,
                Pole::Direction(direction) | Pole::FromTip(direction) => direction,
            };
            let (line, upper, weight) =
                ((end - root).unit(), chain.links[limb[1]].parent, POLE * (1.0 - goal.slack));
            let (side, toward) =
                (capped((mid - root).across(line), 0.05) * 20.0, toward.across(line));
            springs[upper].add_about(line, weight, weight * side.cross(toward).dot(line) * share);
            // A straight limb has no side to swivel, and is nudged toward the pole.
            let nudge = toward * (0.1 * weight * (1.0 - side.length_squared()) * share);
            springs[upper].add_position(mid, 0.0, nudge);
        }
        self.collisions.cushion(springs, share);
    }
}
