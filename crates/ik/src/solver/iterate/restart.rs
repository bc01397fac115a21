//! What follows a miss: further attempts from other poses, and the choice among them.

use alloc::{vec, vec::Vec};

use oorandom::Rand32;

use super::Method;
use crate::{
    math::{Real, Vec3},
    rig::freedom::Linear,
    solver::{
        Budget, Observer, Phase,
        chain::{Chain, Ending, LinkPose, Target},
    },
};

/// The most restarts of a robot whose budget does not say. An arm meets most goals in the first two or three.
const ROBOT_RESTARTS: u32 = 64;

/// Such a restart is looked at after every so many iterations, and given up unless its goal is in sight. Most that
/// arrive take fewer, and one that does not takes four times as many to stall.
const TRIAL_ITERATIONS: u32 = 7;

#[derive(Clone, Debug)]
pub(super) struct Restarts<T: Real> {
    /// Whether it restarts without being asked to.
    is_automatic: bool,
    /// The best posture so far.
    posture: Vec<LinkPose<T>>,
    /// Each goal's errors of position and of angle in that posture, or zeros where they are within tolerance.
    errors: Vec<[T; 2]>,
    candidate: Vec<[T; 2]>,
}

/// Whether most of the joints that move have a single axis. Such a chain cannot swivel round a stop as a chain of balls
/// can. Its goals have several separate answers, and a search often ends short of all of them.
pub(super) fn is_robot<T: Real>(chain: &Chain<T>) -> bool {
    let moving = || chain.links.iter().filter(|link| link.rotates() || link.slides());
    let balls = moving().filter(|link| link.freedom.angular.motion_count() == 3).count();
    moving().count() + chain.gears.len() > 2 * balls
}

impl<T: Real> Restarts<T> {
    pub fn new(chain: &Chain<T>, is_automatic: bool) -> Self {
        let errors = vec![[T::zero(); 2]; chain.targets.len()];
        Self { is_automatic, posture: chain.current.clone(), candidate: errors.clone(), errors }
    }

    /// Follows a miss. It compares that with the pose that the search began from, and runs any restarts.
    #[inline(never)]
    pub fn run(
        &mut self,
        chain: &mut Chain<T>,
        method: &mut impl Method<T>,
        budget: Budget,
        mut ending: Ending,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        self.posture.copy_from_slice(&chain.start);
        chain.exchange(&mut self.posture);
        measure(chain, &mut self.errors);
        chain.exchange(&mut self.posture);
        self.offer(chain);

        let (mut random, is_unasked) = (Rand32::new(budget.seed), budget.restarts.is_none());
        let is_worth_it = || self.is_automatic && may_arrive_elsewhere(chain, ending, budget);
        let count =
            budget.restarts.unwrap_or_else(|| if is_worth_it() { ROBOT_RESTARTS } else { 0 });
        for restart in 0..count {
            if chain.is_solved() || budget.iterations == 0 {
                break;
            }
            // The first unasked restart is from the middle of the ranges, so that nearby goals get nearby answers.
            scatter(chain, Some(&mut random).filter(|_| !is_unasked || restart > 0));
            chain.show(observer, Phase::Restart);
            let until = chain.iteration.saturating_add(budget.iterations);
            let stride = if is_unasked { TRIAL_ITERATIONS } else { budget.iterations };
            let attempt = loop {
                let next = chain.iteration.saturating_add(stride).min(until);
                let ending = method.descend(chain, next, observer);
                if ending != Ending::CutShort || chain.iteration < next || next == until {
                    break ending;
                }
            };
            // Nobody asked for a jump to another pose, so only an arrival is worth one.
            if is_unasked && attempt == Ending::Arrived {
                return attempt;
            } else if !is_unasked && self.offer(chain) {
                ending = attempt;
            }
        }
        chain.restore(&self.posture);
        ending
    }

    /// Keeps the chain's pose if it is better, and says whether it was.
    fn offer(&mut self, chain: &Chain<T>) -> bool {
        measure(chain, &mut self.candidate);
        let better = self.candidate_wins(chain);
        if better {
            self.errors.copy_from_slice(&self.candidate);
            self.posture.copy_from_slice(&chain.current);
        }
        better
    }

    /// Compares the candidate with the best. The highest priority at which the two differ decides.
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

/// Whether a restart could meet every goal that this search has missed, and would not spoil a fade.
fn may_arrive_elsewhere<T: Real>(chain: &Chain<T>, ending: Ending, budget: Budget) -> bool {
    let is_open = |it: &Target<T>| it.weight == T::one() && chain.out_of_reach(it).is_none();
    // A search that was given a short budget is meant to stop on its way.
    (ending != Ending::CutShort || budget.iterations >= Budget::default().iterations)
        && chain.targets.iter().filter(|it| it.blend > T::zero()).all(is_open)
}

fn measure<T: Real>(chain: &Chain<T>, errors: &mut [[T; 2]]) {
    for (target, errors) in chain.targets.iter().zip(errors) {
        let placed = target.is_placed(&chain.current, &chain.space, T::one());
        let oriented = target.is_oriented(&chain.current, &chain.space, &chain.tolerance, T::one());
        let [position, angle] = chain.errors(target);
        let counted = |error: T, met| if met || !target.is_active { T::zero() } else { error };
        *errors = [counted(position, placed), counted(angle, oriented)];
    }
}

/// Puts every joint that can move an active goal at a `random` legal place, or else in the middle of its range.
fn scatter<T: Real>(chain: &mut Chain<T>, mut random: Option<&mut Rand32>) {
    let is_random = random.is_some();
    let mut share =
        || T::of(random.as_mut().map_or(0.0, |it| f64::from(it.rand_float()) * 2.0 - 1.0));
    chain.restart();
    for index in 0..chain.links.len() {
        let link = &chain.links[index];
        let shares = [(); 3].map(|()| share());
        if !chain.rotation_matters(index) {
            continue;
        }
        // A free joint carries the whole body, which is best left facing the way it was.
        if link.rotates() && !matches!(link.freedom.linear, Linear::Free) {
            chain.current[index].core = link.freedom.angular.sample(shares);
        } else if let (Linear::Rail(rail), true) = (link.freedom.linear, link.slides()) {
            let [low, high] = rail.room(chain.current[index].translation);
            let along = if is_random { shares[0].abs() } else { T::of(0.5) };
            let shift: Vec3<T> = rail.axis * (low + (high - low) * along);
            chain.slide(index, shift);
        }
    }
    for index in 0..chain.gears.len() {
        let gear = &chain.gears[index];
        let (middle, high) = (gear.mimic.middle(), gear.mimic.range[1]);
        if gear.compliance > T::zero() {
            let spread = if high.is_finite() { high - middle } else { T::pi() };
            chain.set_gear(index, middle + spread * share());
        }
    }
    chain.update_kinematics();
}
