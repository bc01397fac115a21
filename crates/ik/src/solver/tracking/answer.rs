//! Chooses between the answer that a chain had and that of a cold solve.

use super::{
    Attempt, Memory, Strategy, Tracked, from_here,
    motion::{Keep, SAME, distance, recall, way_between},
};
use crate::{
    math::Real,
    solver::chain::{Chain, Ending},
};

/// An answer relaxes toward the input with this time constant, as far as its goals leave it free to.
const RELAXING_SECONDS: f64 = 0.12;

/// It relaxes no faster than this, which leaves part of the top speed for the goal.
const RELAXING_SPEED: f64 = 1.6;

/// It comes to a complete rest this long after its goals and its input have.
const SETTLING_SECONDS: f64 = 1.5;

/// An iterative answer that is in doubt is compared with a cold solve once in this time.
const RETRY_SECONDS: f64 = 0.1;

/// Where both answers miss, the cold one has to be nearer by this distance, plus this share of the error, plus this
/// much for each radian of the way there.
const CLEARLY_NEARER: [f64; 3] = [0.01, 0.1, 0.06];

/// About how far a swing takes the tip for each radian of its way.
const RADIAN: f64 = 0.3;

/// How well a posture meets its goals.
#[derive(Clone, Copy)]
struct Score<T> {
    is_solved: bool,
    /// The error of what matters most, and that of everything.
    errors: [T; 2],
}

impl<T: Real> Score<T> {
    fn of(chain: &Chain<T>) -> Self {
        let (highest, mut sums) = (chain.priority_below(None), [T::zero(); 2]);
        for target in chain.targets.iter().filter(|it| it.is_active && it.importance > T::zero()) {
            let [position, angle] = chain.errors(target);
            if Some(target.priority) == highest {
                sums[0] += if chain.position_first { position } else { position + angle };
            }
            sums[1] += position + angle;
        }
        Self { is_solved: chain.is_solved(), errors: sums.map(T::sqrt) }
    }

    /// The margins keep a chain from changing back and forth between two answers that are about as good.
    fn beats(self, other: Self, way: T) -> bool {
        let [least, share, for_way] = CLEARLY_NEARER.map(T::of);
        let is_clear = |index: usize| {
            let (own, other) = (self.errors[index], other.errors[index]);
            own + least + way * for_way < other * (T::one() - share)
        };
        self.is_solved && !other.is_solved
            || is_clear(0)
            || is_clear(1) && self.errors[0] <= other.errors[0] + T::of(SAME)
    }
}

impl<T: Real> Memory<T> {
    /// Leaves the chain in this frame's answer.
    #[inline(always)]
    pub(super) fn find_answer<S: Tracked<T>>(
        &mut self,
        chain: &mut Chain<T>,
        [step, dt]: [T; 2],
        solver: &mut S,
    ) -> Ending {
        let ending = match S::STRATEGY {
            _ if self.has_new_goal => solver.attempt(chain, Attempt::Cold),
            Strategy::Cold => solver.attempt(chain, Attempt::Cold),
            Strategy::ColdFirst => self.cold_first(chain, [step, dt], solver),
            Strategy::WarmFirst => self.warm_first(chain, [step, dt], solver),
        };
        self.keep_answer(chain, ending, solver)
    }

    pub(super) fn keep_answer<S: Tracked<T>>(
        &mut self,
        chain: &mut Chain<T>,
        ending: Ending,
        solver: &mut S,
    ) -> Ending {
        self.answer.copy_from_slice(&chain.current);
        if S::STRATEGY == Strategy::WarmFirst {
            solver.attempt(chain, Attempt::Poles);
        }
        ending
    }

    /// A closed form's own answer stands, unless a limit has made it jump to one that is no better.
    fn cold_first(
        &mut self,
        chain: &mut Chain<T>,
        [step, dt]: [T; 2],
        solver: &mut impl Tracked<T>,
    ) -> Ending {
        let ending = solver.attempt(chain, Attempt::Cold);
        let target = &chain.targets[0];
        if target.blend < T::one()
            || chain.is_solved() && !target.blocked_swivel
            || !self.is_jump(chain, distance(chain, &self.answer, &chain.current), [step, dt])
        {
            return ending;
        }
        let cold = Score::of(chain);
        chain.spare.copy_from_slice(&chain.current);
        recall(chain, [&self.input, &self.answer], Keep::Correction);
        chain.relax(T::zero());
        // The pole may be half a turn away, which is about three times the distance that the speed is for.
        let share = relaxing_share(dt, T::of(1.5));
        let warm_ending = from_here(chain, solver, Attempt::Warm(share));
        if !cold.beats(Score::of(chain), way_between(chain, &chain.current, &chain.spare)) {
            return warm_ending;
        }
        chain.exchange_spare();
        ending
    }

    /// A search begins from its last answer, relaxed a little toward the input.
    #[inline(always)]
    fn warm_first(
        &mut self,
        chain: &mut Chain<T>,
        [step, dt]: [T; 2],
        solver: &mut impl Tracked<T>,
    ) -> Ending {
        self.relaxing = if step > T::zero() { T::of(SETTLING_SECONDS) } else { self.relaxing - dt }
            .at_least(T::zero());
        let dt = dt.at_most(self.relaxing);
        let from_input = distance(chain, &self.input, &self.answer);
        let firmest = chain.targets.iter().fold(T::zero(), |most, it| most.at_least(it.blend));
        let share = relaxing_share(dt, from_input);
        if from_input < T::of(SAME) || firmest == T::zero() {
            return solver.attempt(chain, Attempt::Cold);
        }
        let input_error = Score::of(chain).errors[1];
        recall(chain, [&self.input, &self.answer], Keep::Correction);
        // As the last goal fades out, so does the memory.
        chain.relax(T::one() - (T::one() - share) * firmest);
        chain.lead = self.lead;
        let ending = from_here(chain, solver, Attempt::Warm(share));
        self.lead = chain.lead;

        // A straight limb's joints move by the root of its goal's distance, and no answer need move them farther.
        let needed = input_error.sqrt() * T::of(2.0) + T::of(0.01);
        let has_missed = ending != Ending::Arrived;
        let is_first_miss = !core::mem::replace(&mut self.has_missed, has_missed) && has_missed;
        if !has_missed && from_input <= needed * T::of(0.4) {
            self.doubted = T::zero();
            return ending;
        }
        let tries = |seconds: T| (seconds / T::of(RETRY_SECONDS)).floor();
        let before = self.doubted;
        self.doubted += dt;
        if !(is_first_miss && dt > T::zero()) && tries(self.doubted) == tries(before) {
            return ending;
        }
        let is_astray = from_input > needed
            || way_between(chain, &chain.current, &chain.input) * T::of(RADIAN) > needed;
        if !has_missed && !is_astray {
            return ending;
        }
        let warm = Score::of(chain);
        chain.spare.copy_from_slice(&chain.current);
        chain.start.copy_from_slice(&chain.input);
        chain.restart();
        let cold_ending = solver.attempt(chain, Attempt::Cold);
        let cold = Score::of(chain);
        let is_home = || {
            let way = |posture| way_between(chain, posture, &chain.input);
            way(&chain.current) < way(&chain.spare) * T::of(0.5)
        };
        if cold.beats(warm, way_between(chain, &chain.current, &chain.spare))
            || is_astray && cold.is_solved && is_home()
        {
            return cold_ending;
        }
        chain.exchange_spare();
        ending
    }
}

/// The share of a `distance` by which an answer relaxes in a frame.
fn relaxing_share<T: Real>(dt: T, distance: T) -> T {
    let share = T::one() - (-dt / T::of(RELAXING_SECONDS)).exp();
    share.at_most(dt * T::of(RELAXING_SPEED) / distance.at_least(T::of(SAME)))
}
