//! The soft springs, which use whatever freedom the goals leave: each joint's toward its preferred pose and away from
//! its stops, balance, gaze, and the poles of elbows and knees.
//!
//! Each adds its whole stiffness, and a `share` of its force. A step then goes that share of the way to
//! where they all balance, so the whole posture relaxes at one rate.

use super::{
    Vector,
    engine::{Engine, Mode},
};
use crate::{Pole, math::Lane, rig::freedom::Motion, solver::linkage::screw};

const ROOT_TURN: f64 = 2.0;
const ROOT_SHIFT: f64 = 4.0;
const GAZE: f64 = 12.0;
const POLE: f64 = 3.0;

/// Every motion has at least this stiffness, so that one that nothing holds stays put.
const LEAST_STIFFNESS: f64 = 0.05;
/// The force with which a joint pushes back when it is on its stop.
const STOP_FORCE: f64 = 1.5;
/// A straight limb cannot tell which way to bend, so its hinge always keeps this many radians from its stop.
const LEAST_MARGIN: f64 = 0.06;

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

impl Engine {
    /// Fills in the linkage's axes.
    pub(super) fn spring_joints(&mut self, share: f64) {
        let Self { chain, figure, linkage, layout, habits, state, aims, mode, .. } = self;
        for (index, (link, at)) in chain.links.iter().zip(&chain.current).enumerate() {
            let (habit, pivot) = (&habits[index], layout.at[index]);
            let mut axes = linkage.axes[linkage.spans[index].clone()].iter_mut();
            let mut set = |screw, motion: Motion<f64>, [stiffness, force]: [f64; 2], pull: f64| {
                let (Some(axis), is_frozen) =
                    (axes.next(), link.compliance <= 0.0 || *mode == Mode::Rigid && index > 0)
                else {
                    return;
                };
                let room = if is_frozen { [0.0; 2] } else { motion.room };
                let firmness = 1.0 / link.compliance.at_least(1e-3);
                axis.pin = axis
                    .pin
                    .filter(|&end| room[end].abs() < 1e-3)
                    .or((room[1] - room[0] < 1e-6).then_some(0));
                (axis.screw, axis.room) = (screw, room);
                axis.stiffness =
                    (stiffness * firmness).at_least(LEAST_STIFFNESS) + state.tensions[index];
                axis.force = force * firmness * pull * share;
            };
            let (firmness, pull) = match index == 0 && link.slides() {
                true => (ROOT_TURN, aims.root_pull),
                false => (habit.stiffness, 1.0),
            };
            let lack = at.chain_rotation.rotate((at.core.inverse() * habit.core).rotation_vector());
            let is_middle = link.freedom.turning.motion_count() == 1
                && figure.limbs.iter().any(|limb| limb[1] == index);
            link.freedom.turning.motions(at.core, at.chain_rotation, |motion| {
                let preferred = lack.dot(motion.axis);
                let [stiffness, force] = stop_spring(
                    motion.room,
                    preferred,
                    [if is_middle { LEAST_MARGIN } else { 0.0 }, habit.margin],
                );
                let spring = [firmness + stiffness, firmness * preferred + force];
                set(screw(motion.axis, pivot.cross(motion.axis)), motion, spring, pull);
            });
            if link.freedom.sliding.motion_count() > 0 {
                let lack = chain.parent_frame(index).rotate(chain.start[index].offset - at.offset);
                let mut lack = capped(lack * (1.0 / chain.unit), 0.5);
                if let Some(balance) = aims.balance.filter(|_| index == 0) {
                    lack = balance.free * lack.dot(balance.free);
                }
                let firmness = firmness * if index == 0 { ROOT_SHIFT / ROOT_TURN } else { 1.0 };
                chain.slides(index, |motion| {
                    set(
                        screw(Vector::zero(), motion.axis),
                        motion,
                        [firmness, firmness * lack.dot(motion.axis)],
                        pull,
                    );
                });
            }
        }
    }

    /// Fills in the soft springs on the links.
    pub(super) fn spring_links(&mut self, share: f64) {
        let Self { chain, figure, layout, aims, gentle: springs, .. } = self;
        springs.fill(Default::default());
        if matches!(self.mode, Mode::Asking | Mode::Scouting) {
            return;
        }
        if let Some(balance) = aims.balance {
            let lack =
                (layout.point(balance.point) - layout.centre_of_mass(figure)).across(balance.free);
            let force = capped(lack * balance.stiffness, 8.0) * share;
            // The true stiffness couples every link to every other. This is its bound, link by link.
            for ((springs, &at), flesh) in springs.iter_mut().zip(&layout.at).zip(&figure.flesh) {
                springs.pull(at, balance.stiffness * flesh.mass, force * flesh.mass);
                if balance.free != Vector::zero() {
                    springs.push(at, balance.free, -balance.stiffness * flesh.mass, 0.0);
                }
            }
        }
        if let Some(((head, axis), sight)) = figure.head.zip(aims.gaze) {
            let ahead = chain.current[head]
                .chain_rotation
                .rotate(chain.links[head].vector_from_joint(axis))
                .unit();
            let toward = capped(layout.point(sight) - layout.at[head], 0.1) * 10.0;
            springs[head].turn(GAZE, ahead.cross(toward) * (GAZE * share));
            // Half the stiffness stays about the line of sight, or the head would roll at the least push.
            springs[head].twist(ahead, -0.5 * GAZE, 0.0);
        }
        for (link, bearing) in aims.bearings.iter().enumerate().filter(|(_, it)| it.stiffness > 0.0)
        {
            // The force fades toward half a turn, where the shorter way round would flip.
            let lack = bearing.rotation * chain.current[link].chain_rotation.inverse();
            springs[link]
                .turn(bearing.stiffness, lack.v * (2.0 * lack.w * bearing.stiffness * share));
        }
        for (goal, limb) in aims.goals.iter().zip(&figure.tip_limbs) {
            let Some((pole, limb)) = goal.pole.zip(limb.map(|limb| figure.limbs[limb])) else {
                continue;
            };
            let [root, mid, end] = limb.map(|link| layout.at[link]);
            let toward = match pole {
                Pole::Point(point) => capped(layout.point(point) - root, 0.1) * 10.0,
                Pole::Direction(direction) | Pole::FromTip(direction) => direction,
            };
            let (line, upper, weight) =
                ((end - root).unit(), chain.links[limb[1]].parent, POLE * (1.0 - goal.slack));
            let (side, toward) =
                (capped((mid - root).across(line), 0.05) * 20.0, toward.across(line));
            springs[upper].twist(line, weight, weight * side.cross(toward).dot(line) * share);
            // A straight limb has no side to swivel, and is nudged toward the pole.
            let nudge = toward * (0.1 * weight * (1.0 - side.length_squared()) * share);
            springs[upper].pull(mid, 0.0, nudge);
        }
        self.fences.cushion(springs, share);
    }
}
