//! How far things have moved since the last frame, and how much of a chain's motion that explains.

use super::{Memory, State};
use crate::{
    math::{Quat, Real, Vec3},
    solver::chain::{Chain, LinkPose, Target},
};

/// A radian of a bone's rotation counts as this much motion, so that a roll that moves no joint is a pop too.
pub(super) const ROTATION_LEVER: f64 = 0.25;

/// The same in a chain that only aims or turns, where a rotation is all that there is to see.
const AIMING_LEVER: f64 = 0.5;

/// A joint that moves up to this many times as far as its goal does has not jumped.
const GAIN: f64 = 3.6;

/// Where a limit holds the chain back, only this share of the step counts.
const HINDERED: f64 = 0.5;

/// The most speed at which a joint moves beyond that.
pub(super) const TOP_SPEED: f64 = 2.25;

/// A longer frame than this is a cut.
const LONGEST_FRAME: f64 = 0.3;

/// A goal has teleported if it moves by more than this distance plus this speed.
const TELEPORT: [f64; 2] = [0.5, 12.0];

/// A rotation or an aim counts as moving this far while its weight goes from 0 to 1.
const FADING_STEP: f64 = 0.8;

/// Postures that are nearer than this are the same.
pub(super) const SAME: f64 = 1e-4;

/// A goal as the last frame had it. Only its position is faded, since a share of half a turn can jump.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct GoalMemory<T: Real> {
    pub position: Option<Vec3<T>>,
    pub rotation: Option<Quat<T>>,
    pub aim: Option<Vec3<T>>,
    pub weight: T,
}

impl<T: Real> GoalMemory<T> {
    fn of(chain: &Chain<T>, target: &Target<T>) -> Self {
        let sight = |it: Vec3<T>| match target.aims_at_direction {
            true => it.unit() * chain.unit,
            false => within_reach(it, chain.unit),
        };
        Self {
            position: target.faded.position.map(|it| within_reach(it, target.reach.farthest())),
            rotation: target.requested.rotation,
            aim: target.requested.aim.map(sight),
            weight: target.weight,
        }
    }

    /// How far it has moved from `last`, in a chain that is `unit` long.
    #[inline(always)]
    pub fn step_from(&self, last: &Self, unit: T) -> T {
        let gap = |a: Option<Vec3<T>>, b| a.zip(b).map_or(T::zero(), |(a, b)| (a - b).length());
        let angle = self.rotation.zip(last.rotation).map_or(T::zero(), |(a, b)| a.chord(b));
        let turns = self.rotation.is_some() || self.aim.is_some();
        let fade =
            if turns { (self.weight - last.weight).abs() * T::of(FADING_STEP) } else { T::zero() };
        (gap(self.position, last.position) + gap(self.aim, last.aim)) / unit
            + angle * T::of(ROTATION_LEVER)
            + fade
    }
}

/// A goal that is out of reach moves the chain only by its direction.
#[inline(always)]
pub(crate) fn within_reach<T: Real>(point: Vec3<T>, reach: T) -> Vec3<T> {
    let squared = point.length_squared();
    if squared > reach * reach { point * (reach / squared.sqrt()) } else { point }
}

/// It is also true if either is NaN.
#[inline(always)]
pub(super) fn is_teleport<T: Real>(step: T, dt: T) -> bool {
    !(dt <= T::of(LONGEST_FRAME) && step <= T::of(TELEPORT[0]) + T::of(TELEPORT[1]) * dt)
}

/// How far a joint may move in a frame in which the goals and the input have moved by `step`, before that is a jump.
///
/// A straight limb's elbow moves by the root of the step, which at a high frame rate is more than the top speed
/// allows. It is then given up to what it would have at 60 frames a second.
#[inline(always)]
pub(super) fn allowance<T: Real>(step: T, dt: T) -> T {
    let unbending = (step * T::of(0.6)).sqrt().at_most(T::of(TOP_SPEED / 60.0));
    step * T::of(GAIN) + (dt * T::of(TOP_SPEED)).at_least(unbending) + T::of(SAME)
}

/// Whether a limit or a weight keeps a chain from being pinned to its goals.
fn is_hindered<T: Real>(chain: &Chain<T>) -> bool {
    chain.targets.iter().any(|it| {
        let is_held_back = || !chain.meets(it, T::one()) && chain.out_of_reach(it).is_none();
        it.blocked_swivel || it.weight < T::one() || it.is_active && is_held_back()
    })
}

/// The farthest that any link has moved between two postures.
#[inline(always)]
pub(super) fn distance<T: Real>(chain: &Chain<T>, from: &[LinkPose<T>], to: &[LinkPose<T>]) -> T {
    let is_placed = chain.targets.iter().any(|it| it.requested.position.is_some());
    let (unit, lever) = (chain.unit, T::of(if is_placed { ROTATION_LEVER } else { AIMING_LEVER }));
    let (mut shift, mut turn) = (T::zero(), T::zero());
    for (from, to) in from.iter().zip(to) {
        shift = shift.at_least((to.chain_position - from.chain_position).length_squared());
        turn = turn.at_least(from.chain_rotation.chord_squared(to.chain_rotation));
    }
    (shift / (unit * unit)).at_least(turn * lever * lever).sqrt()
}

/// The length of the legal path between two postures, in radians and chain lengths.
pub(super) fn way_between<T: Real>(
    chain: &Chain<T>,
    from: &[LinkPose<T>],
    to: &[LinkPose<T>],
) -> T {
    let squares = chain.links.iter().zip(from).zip(to).map(|((link, from), to)| {
        link.freedom.angular.way_squared(from.core, to.core)
            + (to.offset - from.offset).length_squared() / (chain.unit * chain.unit)
    });
    squares.fold(T::zero(), |sum, it| sum + it).sqrt()
}

impl<T: Real> Memory<T> {
    /// Whether the answer that a chain is in has moved by more than its [`allowance`]. One that is
    /// [hindered](is_hindered), or whose swivel has just been blocked, is in no hurry, and gets less.
    #[inline(always)]
    pub(super) fn is_jump(&self, chain: &Chain<T>, moved: T, [step, dt]: [T; 2]) -> bool {
        moved > allowance(step * T::of(HINDERED), dt).at_most(self.steady([step, dt]))
            && (moved > allowance(step, dt) || self.was_blocked || is_hindered(chain))
    }

    /// How far a joint may move without a jerk. A fast goal explains a fast joint, but not one that is suddenly so.
    #[inline(always)]
    pub(super) fn steady(&self, [step, dt]: [T; 2]) -> T {
        let Some([last_step, moved]) = self.pace else { return T::of(f64::INFINITY) };
        moved + allowance((step - last_step).at_least(T::zero()), dt)
    }

    /// Notes this frame's goals, and gives how far they and the input have moved. `None` means a fresh start.
    #[inline(always)]
    pub(super) fn step(&mut self, chain: &Chain<T>, dt: T) -> Option<T> {
        let mut of_goals = T::zero();
        for (last, target) in self.goals.iter_mut().zip(&chain.targets) {
            let now = GoalMemory::of(chain, target);
            of_goals = now.step_from(&core::mem::replace(last, now), chain.unit).at_least(of_goals);
        }
        match self.state {
            State::Fresh | State::Direct(_) => return None,
            State::Following | State::Swinging(_) => {}
        }
        if self.has_new_goal {
            of_goals = T::zero();
        }
        let mut of_input = distance(chain, &self.input, &chain.start);
        // A game that feeds the last result back in has not moved anything itself.
        if of_input > T::zero() && distance(chain, &self.result, &chain.start) < T::of(SAME) {
            self.input.copy_from_slice(&chain.start);
            of_input = T::zero();
        }
        (!is_teleport(of_goals, dt)).then_some(of_goals + of_input)
    }
}

/// What to keep of a posture from the last frame.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keep {
    /// Its correction, which is added to this frame's input. That may break a limit until the chain is relaxed.
    Correction,
    /// The posture itself, with any stretch, except for joints that it left as they came.
    Posture,
}

/// Puts the chain in a posture of the `last` frame, whose input was `was`. It does not update the kinematics.
#[inline(always)]
pub(super) fn recall<T: Real>(chain: &mut Chain<T>, [was, last]: [&[LinkPose<T>]; 2], keep: Keep) {
    chain.current.copy_from_slice(&chain.input);
    for (index, (was, last)) in was.iter().zip(last).enumerate() {
        let (link, now) = (&chain.links[index], &mut chain.current[index]);
        if link.rotates() && last.core != was.core {
            let core = match keep == Keep::Posture || now.core == was.core {
                true => last.core,
                false => (now.core * was.core.inverse() * last.core).renormalized(),
            };
            now.core =
                if keep == Keep::Posture { link.freedom.angular.nearest(core) } else { core };
        }
        if last.translation != was.translation {
            let (shift, now) = (last.translation - was.translation, now.translation);
            match (link.freedom.linear.motion_count(), keep) {
                (0, Keep::Posture) if chain.gears.is_empty() => chain.translate(index, now + shift),
                _ if link.slides() => chain.slide(index, shift),
                _ => {}
            }
        }
    }
    for gear in 0..chain.gears.len() {
        let (first, [low, high]) = (chain.gears[gear].first_link(), chain.gears[gear].mimic.range);
        let (now, shift) =
            (chain.led(gear), last[first].leader_coordinate - was[first].leader_coordinate);
        chain.set_gear(gear, (now + shift).within(low.min(now), high.max(now)));
    }
}
