//! What surrounds every search: fading, a first bend, restarts, keeping the best pose, and poles.

mod fade;
mod pole;
mod single;
mod sweep;
mod unbend;

use alloc::{vec, vec::Vec};

use oorandom::Rand32;

pub(super) use self::{
    fade::Fade,
    single::{Aiming, Pace, Progress, position_first},
    sweep::{Ratio, Sweep},
    unbend::{Arch, is_near_stop, is_taut},
};
use super::{
    Budget, Goal, Observer, Phase, Report,
    chain::{Chain, Ending, Placed},
};
use crate::{
    LocalPose,
    math::{Real, Vec3},
    rig::freedom::Sliding,
};

/// A way of bringing a chain nearer to its goals.
pub(super) trait Method<T: Real> {
    /// Iterates while `chain.iteration < until`, and leaves the chain placed in its best pose.
    fn descend(
        &mut self,
        chain: &mut Chain<T>,
        until: u32,
        observer: &mut impl Observer<T>,
    ) -> Ending;

    /// May move the chain before the search.
    fn prepare(&mut self, _: &mut Chain<T>) {}
}

#[derive(Clone, Debug)]
pub(super) struct Search<T: Real> {
    pub budget: Budget,
    fade: Fade<T>,
    best: Best<T>,
}

/// The best pose so far.
#[derive(Clone, Debug)]
struct Best<T: Real> {
    posture: Vec<Placed<T>>,
    /// Each goal's errors of position and of angle, or zeros where they are within tolerance.
    errors: Vec<[T; 2]>,
    candidate: Vec<[T; 2]>,
}

impl<T: Real> Search<T> {
    pub fn new(chain: &Chain<T>) -> Self {
        let errors = vec![[T::zero(); 2]; chain.targets.len()];
        let best = Best { posture: chain.now.clone(), candidate: errors.clone(), errors };
        Self { budget: Budget::default(), fade: Fade::new(chain), best }
    }

    /// The whole of a solve for a chain with one goal.
    #[inline]
    pub fn solve_one(
        &mut self,
        chain: &mut Chain<T>,
        method: &mut impl Method<T>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: Goal<T>,
        observer: &mut impl Observer<T>,
    ) -> Report<T> {
        if let Err((flaw, joint)) = chain.load(pose, |_| goal.into()) {
            return Report::invalid(flaw, joint);
        }
        let ending = self.run(chain, method, observer);
        chain.store(pose);
        chain.show(observer, Phase::Finish);
        chain.report(0, ending)
    }

    /// Solves a loaded chain.
    #[inline]
    pub fn run(
        &mut self,
        chain: &mut Chain<T>,
        method: &mut impl Method<T>,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        let Self { budget, fade, best } = self;
        chain.show(observer, Phase::Start);
        fade.run(chain, |chain, parts| {
            let budget = Budget { iterations: budget.iterations / parts, ..*budget };
            let until = chain.iteration.saturating_add(budget.iterations);
            let mut ending = attempts(chain, method, budget, best, observer);
            if pole::roll_to_poles(chain) {
                chain.show(observer, Phase::Pole);
                // A roll leaves the tip where it was, unless the scale is uneven.
                if ending == Ending::Arrived && !chain.is_solved() {
                    ending = method.descend(chain, until, observer);
                }
            }
            ending
        })
    }
}

/// The chain must be in its `start` pose.
#[inline]
fn attempts<T: Real>(
    chain: &mut Chain<T>,
    method: &mut impl Method<T>,
    budget: Budget,
    best: &mut Best<T>,
    observer: &mut impl Observer<T>,
) -> Ending {
    method.prepare(chain);
    if chain.is_solved() {
        return Ending::Arrived;
    }
    if unbend::unbend(chain) {
        chain.show(observer, Phase::Unbend);
    }
    let ending = method.descend(chain, chain.iteration.saturating_add(budget.iterations), observer);
    if ending == Ending::Arrived {
        ending
    } else {
        retry(chain, method, budget, best, ending, observer)
    }
}

/// After a miss: compares it with the pose that the search began from, and runs any restarts.
#[inline(never)]
fn retry<T: Real>(
    chain: &mut Chain<T>,
    method: &mut impl Method<T>,
    budget: Budget,
    best: &mut Best<T>,
    mut ending: Ending,
    observer: &mut impl Observer<T>,
) -> Ending {
    best.posture.copy_from_slice(&chain.start);
    chain.exchange(&mut best.posture);
    measure(chain, &mut best.errors);
    chain.exchange(&mut best.posture);
    best.offer(chain);
    let mut random = Rand32::new(budget.seed);
    for _ in 0..budget.restarts {
        if chain.is_solved() || budget.iterations == 0 {
            break;
        }
        scatter(chain, &mut random);
        chain.show(observer, Phase::Restart);
        let until = chain.iteration.saturating_add(budget.iterations);
        let attempt = method.descend(chain, until, observer);
        if best.offer(chain) {
            ending = attempt;
        }
    }
    chain.restore(&best.posture);
    ending
}

fn measure<T: Real>(chain: &Chain<T>, errors: &mut [[T; 2]]) {
    for (target, errors) in chain.targets.iter().zip(errors) {
        let placed = target.is_placed(&chain.now, &chain.space, T::one());
        let turned = target.is_turned(&chain.now, &chain.space, &chain.tolerance, T::one());
        let [position, angle] = chain.errors(target);
        let counted = |error: T, met| if met || !target.engaged { T::zero() } else { error };
        *errors = [counted(position, placed), counted(angle, turned)];
    }
}

impl<T: Real> Best<T> {
    /// Keeps the chain's pose if it is better, and says whether it was.
    fn offer(&mut self, chain: &Chain<T>) -> bool {
        measure(chain, &mut self.candidate);
        let better = self.candidate_wins(chain);
        if better {
            self.errors.copy_from_slice(&self.candidate);
            self.posture.copy_from_slice(&chain.now);
        }
        better
    }

    /// The highest priority at which the two differ decides.
    fn candidate_wins(&self, chain: &Chain<T>) -> bool {
        let mut above = None;
        while let Some(priority) = chain.priority_below(above) {
            let total = |errors: &[[T; 2]]| {
                let level =
                    chain.targets.iter().zip(errors).filter(|(t, _)| t.priority == priority);
                let [position, angle] = level.fold([T::zero(); 2], |sum, (target, errors)| {
                    [0, 1].map(|i| sum[i] + errors[i] * target.importance)
                });
                if chain.position_first { [position, angle] } else { [position + angle, T::zero()] }
            };
            for (new, old) in total(&self.candidate).into_iter().zip(total(&self.errors)) {
                let (new, old) = (new.sqrt(), old.sqrt());
                if !new.is_finite() || (new - old).abs() > chain.least_gain(old) {
                    return new < old;
                }
            }
            above = Some(priority);
        }
        false
    }
}

/// Puts every joint that can move an engaged goal somewhere legal.
fn scatter<T: Real>(chain: &mut Chain<T>, random: &mut Rand32) {
    chain.restart();
    for index in 0..chain.links.len() {
        let link = &chain.links[index];
        let shares = [(); 3].map(|()| T::of(f64::from(random.rand_float()) * 2.0 - 1.0));
        if !chain.turning_matters(index) {
            continue;
        }
        // A free joint carries the whole body, which is best left facing the way it was.
        if link.turns() && !matches!(link.freedom.sliding, Sliding::Any) {
            chain.now[index].core = link.freedom.turning.select(shares);
        } else if let (Sliding::Rail(rail), true) = (link.freedom.sliding, link.slides()) {
            let [low, high] = rail.room(chain.now[index].translation);
            let shift: Vec3<T> = rail.axis * (low + (high - low) * shares[0].abs());
            chain.slide(index, shift);
        }
    }
    chain.place();
}
