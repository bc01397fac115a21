//! Makes any solver continuous from frame to frame.
//!
//! No function of the goal alone can be continuous all round a limited joint, so this takes memory. A tracker follows
//! one *answer*, which is one of the separate ways to meet the goal, and the pose that it writes follows that.
//!
//! 1. Measure how far the goals and the input pose have moved. After a teleport, start afresh (`motion`).
//! 2. Solve from the last answer, and change to a cold solve's only if that is clearly better (`answer`).
//! 3. If the answer is farther from the last result than step 1 explains, swing over to it at a bounded speed, and
//!    keep the tip on its goal for as long as that gets anywhere (`swing`).
//!
//! The two-bone solver's fast path only checks that none of this is needed (`direct`). Lengths are shares of the chain's length, and times are seconds.

mod answer;
mod direct;
mod motion;
mod swing;

use alloc::{vec, vec::Vec};

pub(super) use self::{direct::LimbMemory, motion::within_reach};
use self::{motion::GoalMemory, swing::Swing};
use super::{
    chain::{Chain, Ending, LinkPose},
    settings::non_negative,
};
use crate::{
    math::{Real, Vec3, accelerated},
    rig::tap::StateStamp,
};

/// What one character remembers of one chain, so that its solver never pops. Get one from a solver's `tracker`, and
/// pass it to that solver's `track` in every frame.
///
/// A tracked chain stays on the answer that it had, and is not late on a fast goal. When it has to change to another
/// answer, it [swings over](crate::Report::is_swinging_over) along a legal path, in under a second for a limb. It starts
/// afresh after a frame of over 0.3 s, or a goal that jumps by over half the chain's length.
///
/// Clone it to roll back. [`clone_from`](Clone::clone_from) does not allocate. The default fits itself to its solver
/// in its first frame, which does.
///
/// ```
/// use ik::{Goal, Joint, Skeleton, Transform, TwoBone};
///
/// let bone = Transform::from_translation([0.3, 0.0, 0.0]);
/// let skeleton = Skeleton::new((0..3_usize).map(|i| Joint::new("", i.checked_sub(1), bone)))?;
/// let mut arm = TwoBone::new(&skeleton, 0, 1, 2)?;
/// let mut tracker = arm.tracker();
///
/// // The pole changes sides, and the elbow goes round while the hand stays where it is.
/// let reach = |side: f32| Goal::at([0.7, 0.0, 0.0]).pole_direction([0.0, side, 0.1]);
/// arm.track(&mut tracker, &mut skeleton.rest_pose(), reach(-1.0), 1.0 / 60.0);
/// let report = arm.track(&mut tracker, &mut skeleton.rest_pose(), reach(1.0), 1.0 / 60.0);
/// assert!(report.is_swinging_over() && report.reached());
/// # Ok::<(), ik::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Tracker<T: Real = f32> {
    pub(crate) memory: Memory<T>,
    pub(crate) stamp: StateStamp,
}

/// A tracker and the seconds since its last frame, if a solve is tracked.
pub(crate) type Tracking<'a, T> = Option<(&'a mut Tracker<T>, T)>;

/// The last frame, in chain space.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Memory<T: Real> {
    state: State<T>,
    goals: Vec<GoalMemory<T>>,
    input: Vec<LinkPose<T>>,
    result: Vec<LinkPose<T>>,
    /// An iterative solver's answer is kept as it was before its pole, or a twist would add up.
    answer: Vec<LinkPose<T>>,
    /// What its last step of least squares had to aim past the goal by.
    lead: Vec3<T>,
    /// For how long the answer has been in doubt, since it misses or is far from an input that would do.
    doubted: T,
    has_missed: bool,
    /// Whether a limit blocked its swivel.
    was_blocked: bool,
    /// For how much longer it relaxes, unless something moves.
    relaxing: T,
    /// How far the goals and the input moved in the last frame, and how far the result did, if those were measured.
    pace: Option<[T; 2]>,
    /// Whether the next goal's jump explains no motion.
    has_new_goal: bool,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum State<T> {
    /// There has been no frame.
    #[default]
    Fresh,
    /// The two-bone solver's fast path keeps only this.
    Direct(LimbMemory<T>),
    Following,
    Swinging(Swing<T>),
}

/// What a tracker asks of a solver. Each begins from the chain's `start` posture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Attempt<T> {
    /// A plain solve, from the input.
    Cold,
    /// A solve from the last answer, which goes this share of the way to a pole or a preferred pose.
    Warm(T),
    /// A short solve that brings the tip back to its goal, and does nothing else.
    Hold,
    /// The swivel that an iterative solver leaves out of the others.
    Poles,
}

/// Where a solver's answer comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strategy {
    /// From a cold solve, since there is only one answer.
    Cold,
    /// From a cold solve unless that jumps. This is for a closed form, which costs the same from any start.
    ColdFirst,
    /// From the last answer, with a cold solve now and then if that is in doubt. This is for a search.
    WarmFirst,
}

/// A solver, as a tracker sees it.
pub(super) trait Tracked<T: Real> {
    const STRATEGY: Strategy;

    fn attempt(&mut self, chain: &mut Chain<T>, attempt: Attempt<T>) -> Ending;
}

impl<T: Real> Tracker<T> {
    pub(super) fn new(chain: &Chain<T>) -> Self {
        Self { memory: Memory::new(chain), stamp: StateStamp::default() }
    }

    /// Forgets the last frame, so that the next is solved as it comes. Call it after a cut.
    pub fn reset(&mut self) {
        self.stamp.mark_replaced();
        self.memory.state = State::Fresh;
    }

    /// Says that the next goal is another one, and not the last one moved. The chain then swings over to it, where it
    /// would have jumped there with its goal.
    pub fn ease_to_next_goal(&mut self) {
        self.stamp.mark_replaced();
        self.memory.has_new_goal = true;
    }

    /// Solves a loaded chain, `dt` seconds after the last frame.
    #[inline(never)]
    pub(super) fn follow(
        &mut self,
        chain: &mut Chain<T>,
        dt: T,
        solver: &mut impl Tracked<T>,
    ) -> Ending {
        self.stamp.mark_replaced();
        if chain.has_flaw() {
            return Ending::Arrived;
        }
        let memory = self.memory.fitted(chain);
        accelerated(
            #[inline(always)]
            || memory.follow(chain, non_negative(dt), solver),
        )
    }
}

impl<T: Real> Clone for Tracker<T> {
    fn clone(&self) -> Self {
        Self { memory: self.memory.clone(), stamp: self.stamp }
    }

    fn clone_from(&mut self, source: &Self) {
        let (own, other) = (&mut self.memory, &source.memory);
        (own.state, own.has_new_goal, self.stamp) = (other.state, other.has_new_goal, source.stamp);
        (own.doubted, own.has_missed, own.relaxing) =
            (other.doubted, other.has_missed, other.relaxing);
        (own.lead, own.pace, own.was_blocked) = (other.lead, other.pace, other.was_blocked);
        own.goals.clone_from(&other.goals);
        own.input.clone_from(&other.input);
        own.answer.clone_from(&other.answer);
        own.result.clone_from(&other.result);
    }
}

impl<T: Real> Memory<T> {
    fn new(chain: &Chain<T>) -> Self {
        let [input, answer, result] = [(); 3].map(|()| chain.current.clone());
        let goals = vec![GoalMemory::default(); chain.targets.len()];
        Self {
            state: State::Fresh,
            goals,
            input,
            answer,
            result,
            doubted: T::zero(),
            has_missed: false,
            lead: Vec3::zero(),
            relaxing: T::zero(),
            pace: None,
            was_blocked: false,
            has_new_goal: false,
        }
    }

    fn fits(&self, chain: &Chain<T>) -> bool {
        [&self.input, &self.answer, &self.result].iter().all(|it| it.len() == chain.links.len())
            && self.goals.len() == chain.targets.len()
    }

    /// It starts afresh if it is of another chain.
    #[inline]
    fn fitted(&mut self, chain: &Chain<T>) -> &mut Self {
        if !self.fits(chain) {
            *self = Self { has_new_goal: self.has_new_goal, ..Self::new(chain) };
        }
        self
    }

    #[inline(always)]
    fn follow(&mut self, chain: &mut Chain<T>, dt: T, solver: &mut impl Tracked<T>) -> Ending {
        // Attempts from other postures replace the chain's `start`, so the input waits here.
        chain.input.copy_from_slice(&chain.start);
        let ending = match self.step(chain, dt) {
            Some(step) => {
                let ending = self.find_answer(chain, [step, dt], solver);
                self.swing_over(chain, [step, dt], solver);
                ending
            }
            None => {
                (self.state, self.doubted, self.relaxing) =
                    (State::Following, T::zero(), T::zero());
                (self.lead, self.has_missed, self.pace) = (Vec3::zero(), false, None);
                let ending = solver.attempt(chain, Attempt::Cold);
                self.keep_answer(chain, ending, solver)
            }
        };
        self.has_new_goal = false;
        self.was_blocked = chain.targets.iter().any(|it| it.blocked_swivel);
        self.result.copy_from_slice(&chain.current);
        self.input.copy_from_slice(&chain.input);
        core::mem::swap(&mut chain.start, &mut chain.input);
        ending
    }
}

/// Makes an attempt from the posture that the chain is in now.
fn from_here<T: Real>(
    chain: &mut Chain<T>,
    solver: &mut impl Tracked<T>,
    attempt: Attempt<T>,
) -> Ending {
    chain.start.copy_from_slice(&chain.current);
    solver.attempt(chain, attempt)
}
