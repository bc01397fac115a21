//! The bookkeeping of a search for a single goal, which CCD and FABRIK share.

use alloc::vec::Vec;

use super::prebend::prebend;
use crate::{
    math::{Real, Vec3},
    solver::chain::{Chain, Ending, LinkPose},
};

/// What a search for a single goal is working on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Objective {
    /// The position alone. A tip with a rotation to meet does what it can by itself.
    Position,
    /// The position and the rotation. The tip's joint goes where both are met, and the chain takes on whatever rotation
    /// the tip cannot.
    Pose,
}

/// Searches for a goal's position and rotation together, then, if that fails, for its position.
#[inline(always)]
pub(crate) fn position_first<T: Real>(
    chain: &mut Chain<T>,
    until: u32,
    mut search: impl FnMut(&mut Chain<T>, Objective, u32) -> Ending,
) -> Ending {
    if chain.targets[0].faded.rotation.is_none() {
        return search(chain, Objective::Position, until);
    }
    Objective::Pose.orient_tip(chain);
    let reserve = until.saturating_sub(chain.iteration) / 4;
    match search(chain, Objective::Pose, until - reserve) {
        Ending::Arrived => Ending::Arrived,
        pose => match search(chain, Objective::Position, until) {
            Ending::Arrived => pose,
            position => position,
        },
    }
}

impl Objective {
    /// The point to move, in the tip's frame, and where to bring it.
    #[inline(always)]
    pub fn point_and_goal<T: Real>(self, chain: &Chain<T>) -> (Vec3<T>, Vec3<T>) {
        let target = &chain.targets[0];
        match self {
            Self::Pose => (Vec3::zero(), target.wrist().unwrap_or_default()),
            Self::Position => (target.point, target.faded.position.unwrap_or_default()),
        }
    }

    /// The vector from the point to where it should be, in chain space.
    #[inline(always)]
    pub fn gap<T: Real>(self, chain: &Chain<T>) -> Vec3<T> {
        let ((point, goal), at) =
            (self.point_and_goal(chain), &chain.current[chain.targets[0].link]);
        goal - at.chain_position - at.chain_rotation.rotate(point)
    }

    /// Whether the tip's own joint turns to bring the point there.
    #[inline(always)]
    pub fn swings_tip<T: Real>(self, chain: &Chain<T>) -> bool {
        chain.targets[0].has_offset() && chain.targets[0].faded.rotation.is_none()
    }

    /// Rotates the tip toward the goal's rotation, unless that would move a point that is being placed.
    #[inline(always)]
    pub fn orient_tip<T: Real>(self, chain: &mut Chain<T>) {
        let target = &chain.targets[0];
        if let Some(delta) = target.rotation_error(&chain.current)
            && (self == Self::Pose || !target.has_offset())
        {
            let tip = target.link;
            chain.rotate(tip, delta);
            // Under uneven scale, turning the tip also bends its offset.
            if chain.uneven.is_some() { chain.update_kinematics() } else { chain.update_link(tip) }
        }
    }

    /// The error, in units of the chain's length.
    #[inline(always)]
    pub fn error<T: Real>(self, chain: &Chain<T>) -> T {
        let [position, angle] = chain.errors(&chain.targets[0]);
        if self == Self::Pose { (position + angle).sqrt() } else { position.sqrt() }
    }

    #[inline(always)]
    pub fn has_arrived<T: Real>(self, chain: &Chain<T>) -> bool {
        let inside = T::of(Chain::<T>::INSIDE);
        match self {
            Self::Pose => chain.meets(&chain.targets[0], inside),
            Self::Position => chain.targets[0].is_placed(&chain.current, &chain.space, inside),
        }
    }
}

/// A search gives up after this many iterations in a row that gain nothing.
const PATIENCE: u32 = 5;

/// How far a search has come.
#[derive(Clone, Copy)]
pub(crate) struct Progress {
    /// The iterations before this one.
    pub done: u32,
    /// How many in a row have gained nothing.
    pub idle: u32,
}

/// Keeps the best pose of a search, and notices when it stops improving.
#[derive(Clone, Debug)]
pub(crate) struct BestPose<T: Real> {
    best: Vec<LinkPose<T>>,
}

impl<T: Real> BestPose<T> {
    pub fn new(chain: &Chain<T>) -> Self {
        Self { best: chain.current.clone() }
    }

    /// Calls `iterate` until it arrives, runs out of iterations or stops gaining.
    #[inline(always)]
    pub fn run(
        &mut self,
        chain: &mut Chain<T>,
        objective: Objective,
        until: u32,
        mut iterate: impl FnMut(&mut Chain<T>, Progress),
    ) -> Ending {
        if objective.has_arrived(chain) {
            return Ending::Arrived;
        }
        let mut best = objective.error(chain);
        let (mut began, mut idle, mut gain, mut may_prebend) = (chain.iteration, 0, best, true);
        self.best.copy_from_slice(&chain.current);
        while chain.iteration < until && idle < PATIENCE {
            chain.iteration += 1;
            iterate(chain, Progress { done: chain.iteration - began - 1, idle });
            if objective.has_arrived(chain) {
                return Ending::Arrived;
            }
            let error = objective.error(chain);
            if error < best - chain.least_gain(best) {
                (idle, gain, best) = (0, (best - error) / T::of(f64::from(idle + 1)), error);
                self.best.copy_from_slice(&chain.current);
            } else {
                idle += 1;
            }
            // A search can straighten the chain on its way, and is then as stuck as if it had begun so.
            if idle == PATIENCE && core::mem::take(&mut may_prebend) && prebend(chain) {
                (idle, began) = (0, chain.iteration);
            }
        }
        chain.restore(&self.best);
        if idle < PATIENCE { Ending::spent(chain.iteration, gain, best) } else { Ending::Stalled }
    }
}
