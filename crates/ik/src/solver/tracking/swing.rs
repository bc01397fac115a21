//! Takes a chain from its last result to an answer that has jumped away.

use super::{
    Attempt, Memory, State, Tracked, from_here,
    motion::{Keep, TOP_SPEED, distance, recall, way_between},
};
use crate::{math::Real, solver::chain::Chain};

/// How fast a swing gathers speed, and loses it at its end.
const ACCELERATION: f64 = 25.0;

/// In a swing, a joint may also move this many times as far as its goal does, so that it can catch a moving answer.
const SWINGING_GAIN: f64 = 2.0;

/// The tip is kept on its goal while that leaves this share of the swing's progress.
const LEAST_PROGRESS: f64 = 0.3;

/// It lets go of its goal once it has made less for this long, or after this long in any case.
const PATIENCE: [f64; 2] = [0.05, 1.0];

/// The search for the share of the way to go in a frame makes so many tries.
const TRIES: usize = 8;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Swing<T> {
    speed: T,
    /// How many times as far as its goal a joint may move, beyond that speed.
    gain: T,
    /// While the tip keeps to its goal, this has the seconds of too little progress, and the seconds in all.
    holding: Option<[T; 2]>,
}

impl<T: Real> Memory<T> {
    /// The chain comes in its answer, and is left there unless that would be a pop.
    #[inline(always)]
    pub(super) fn swing_over(
        &mut self,
        chain: &mut Chain<T>,
        [step, dt]: [T; 2],
        solver: &mut impl Tracked<T>,
    ) {
        let mut gap = distance(chain, &self.result, &chain.current);
        if self.has_new_goal
            || matches!(self.state, State::Swinging(_))
            || self.is_jump(chain, gap, [step, dt])
        {
            self.swing(chain, [gap, step, dt], solver);
            gap = distance(chain, &self.result, &chain.current);
        }
        if dt > T::zero() {
            self.pace = Some([step, gap]);
        }
    }

    #[cold]
    fn swing(
        &mut self,
        chain: &mut Chain<T>,
        [gap, step, dt]: [T; 3],
        solver: &mut impl Tracked<T>,
    ) {
        let mut swing = match self.state {
            State::Swinging(swing) if self.has_new_goal => {
                Swing { gain: T::one(), holding: None, ..swing }
            }
            State::Swinging(swing) => swing,
            _ if self.has_new_goal => Swing { speed: T::zero(), gain: T::one(), holding: None },
            _ => Swing {
                speed: T::of(0.5 * TOP_SPEED),
                gain: T::of(SWINGING_GAIN),
                holding: Some([T::zero(); 2]),
            },
        };
        let braking = (gap * T::of(2.0 * ACCELERATION)).sqrt();
        swing.speed = (swing.speed + dt * T::of(ACCELERATION)).at_most(T::of(TOP_SPEED));
        let most = step * swing.gain + swing.speed.at_most(braking) * dt;
        let most = most.at_most(self.steady([step, dt]));
        if gap <= most || !gap.is_finite() {
            self.state = State::Following;
            return;
        }
        let is_firm = chain.targets.iter().all(|it| it.blend == T::one() || !it.is_active);
        let can_hold = is_firm && chain.is_solved();

        chain.spare.copy_from_slice(&chain.current);
        let held = swing.holding.filter(|_| can_hold).and_then(|[slow, all]| {
            let progress = self.go(chain, [gap, most], |chain| {
                _ = from_here(chain, solver, Attempt::Hold);
            })?;
            let slow = if progress < T::of(LEAST_PROGRESS) { slow + dt } else { T::zero() };
            let is_patient = slow <= T::of(PATIENCE[0]) && all <= T::of(PATIENCE[1]);
            (is_patient && chain.is_solved()).then_some([slow, all + dt])
        });
        if held.is_none() && self.go(chain, [gap, most], |_| {}).is_none() {
            self.recall_result(chain);
        }
        self.state = State::Swinging(Swing { holding: held, ..swing });
        chain.begin_swing();
    }

    fn recall_result(&self, chain: &mut Chain<T>) {
        recall(chain, [&self.input, &self.result], Keep::Posture);
        chain.update_blended();
    }

    /// Goes from the last result toward the answer, which is the chain's spare posture and is `gap` away, and then
    /// lets `settle` move the chain. It goes as far as moves no link by more than `most`, and gives the share of its
    /// progress that is left after settling.
    fn go(
        &self,
        chain: &mut Chain<T>,
        [gap, most]: [T; 2],
        mut settle: impl FnMut(&mut Chain<T>),
    ) -> Option<T> {
        let mut share = most / gap * T::of(0.95);
        for tried in 0..TRIES {
            self.recall_result(chain);
            let before = way_between(chain, &chain.current, &chain.spare);
            chain.ease_toward_spare(share);
            settle(chain);
            let moved = distance(chain, &self.result, &chain.current);
            // The path is curved, so the first guess may be too short as well as too long.
            let is_enough = tried > 0 || moved > most * T::of(0.8);
            if moved <= most && is_enough {
                return Some(
                    (before - way_between(chain, &chain.current, &chain.spare)) / (before * share),
                );
            }
            let factor = most / moved * T::of(if tried < 2 { 0.95 } else { 0.6 });
            share = (share * factor.at_most(T::of(3.0))).at_most(T::one());
        }
        None
    }
}
