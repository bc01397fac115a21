//! Steps downhill with adaptive damping, a priority at a time.

use alloc::{vec, vec::Vec};

use super::{jacobian::Jacobian, step::Stepper, tree_step::TreeStepper};
use crate::{
    math::{HalfAngle, Quat, Real, Vec3, accelerated},
    rig::freedom::Turning,
    solver::{
        Observer, Phase,
        chain::{Chain, Ending, LinkPose, Target},
        iterate::Method,
    },
};

/// The damping for a squared error of 1. Near the goal it vanishes, and steps become Newton's.
const DAMPING: f64 = 0.1;

/// What the damping grows by after a step that made things worse.
const CAUTION: f64 = 5.0;

/// Each try places the whole chain, so a stalled search gets only a few.
const MOST_SWAPS: usize = 8;

/// A step in task space grows with the cube of the tasks, and is the faster for up to this many.
const MOST_DENSE_TASKS: usize = 12;

/// The rows of the lowest priority in a stage, against those above it.
const OUTRANKED: f64 = 0.1;

#[derive(Clone, Debug)]
pub(super) struct Descent<T: Real> {
    pub pull: T,
    /// A core for each link.
    pub preferred: Vec<Quat<T>>,
    jacobian: Jacobian<T>,
    stepper: Stepper<T>,
    /// If there can be too many tasks for `stepper`.
    tree: Option<TreeStepper>,
    errors: Vec<Vec3<T>>,
    tried_errors: Vec<Vec3<T>>,
    /// The pose before a step.
    before: Vec<LinkPose<T>>,
    /// The pose that a search of several priorities began from.
    origin: Vec<LinkPose<T>>,
}

impl<T: Real> Descent<T> {
    pub fn new(chain: &Chain<T>) -> Self {
        let (jacobian, most_tasks) = (Jacobian::new(chain), 3 * chain.targets.len());
        // A tree step takes each joint by itself, so it cannot keep gears.
        let is_dense = most_tasks <= MOST_DENSE_TASKS || !chain.gears.is_empty();
        let dense_tasks = if is_dense { most_tasks } else { MOST_DENSE_TASKS };
        Self {
            pull: T::zero(),
            preferred: vec![Quat::identity(); chain.links.len()],
            stepper: Stepper::new(jacobian.columns.len(), dense_tasks),
            tree: (!is_dense).then(|| TreeStepper::new(chain)),
            jacobian,
            errors: vec![Vec3::zero(); most_tasks],
            tried_errors: vec![Vec3::zero(); most_tasks],
            before: chain.current.clone(),
            origin: chain.current.clone(),
        }
    }

    /// Chooses the goals of priority `lowest` and above.
    fn select(&mut self, chain: &Chain<T>, lowest: i32) {
        let chosen = |target: &&Target<T>| target.is_active && target.priority >= lowest;
        let outranked = chain.targets.iter().filter(chosen).any(|target| target.priority > lowest);
        // Neighbours mostly share a priority, so the last one's weightiest goal is kept.
        let mut weightiest = None;
        self.jacobian.select(chain, |target| {
            if !chosen(&target) || target.importance <= T::zero() {
                return T::zero();
            }
            weightiest.take_if(|(priority, _)| *priority != target.priority);
            let (_, most) = *weightiest.get_or_insert_with(|| {
                let peers =
                    chain.targets.iter().filter(chosen).filter(|it| it.priority == target.priority);
                (
                    target.priority,
                    peers.fold(T::zero(), |most, other| most.at_least(other.importance)),
                )
            });
            let rank = if outranked && target.priority == lowest { OUTRANKED } else { 1.0 };
            (target.importance / most).sqrt() * T::of(rank)
        });
    }

    /// Levenberg-Marquardt on the chosen goals.
    #[inline(never)]
    fn minimise(
        &mut self,
        chain: &mut Chain<T>,
        until: u32,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        accelerated(
            #[inline(always)]
            || self.iterate(chain, until, observer),
        )
    }

    #[inline(always)]
    fn iterate(
        &mut self,
        chain: &mut Chain<T>,
        until: u32,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        let tolerated = self.jacobian.tolerated_cost(chain);
        let mut cost = self.jacobian.errors(chain, &mut self.errors);
        if cost <= tolerated && self.jacobian.has_arrived(chain) {
            return Ending::Arrived;
        }
        let (mut caution, mut gain, mut idle) = (T::one(), cost.sqrt(), 0);
        let (mut linearised, mut nearly_there) = (false, false);
        let is_large = self.jacobian.task_count() > MOST_DENSE_TASKS;
        self.stepper.unpin();
        self.tree.iter_mut().for_each(TreeStepper::unpin);
        while chain.iteration < until {
            chain.iteration += 1;
            let least = T::of((8.0 * T::ROUNDING).max(1e-9));
            let damping = (cost * T::of(DAMPING) + least) * caution;
            if let Some(tree) = self.tree.as_mut().filter(|_| is_large) {
                tree.solve(chain, &self.jacobian, &self.errors, damping, &mut self.stepper.steps);
            } else if nearly_there {
                self.stepper.solve_again(&self.jacobian, &self.errors);
            } else {
                if !core::mem::replace(&mut linearised, true) {
                    self.jacobian.linearise(chain);
                }
                self.stepper.solve(&self.jacobian, &self.errors, damping);
            }
            self.before.copy_from_slice(&chain.current);
            chain.apply(&self.stepper.steps);
            let tried = self.jacobian.errors(chain, &mut self.tried_errors);
            if tried <= tolerated && self.jacobian.has_arrived(chain) {
                chain.show(observer, Phase::Accepted);
                return Ending::Arrived;
            }
            // If one more step as good as this would arrive, the same matrix will do for it.
            let repeats =
                tried * tried * T::of(64.0) < tolerated * cost && tried * T::of(100.0) < cost;
            nearly_there = repeats && !nearly_there;
            if tried < cost {
                chain.show(observer, Phase::Accepted);
                (gain, cost, linearised) = (cost.sqrt() - tried.sqrt(), tried, false);
                core::mem::swap(&mut self.errors, &mut self.tried_errors);
                caution = (caution * T::of(0.5)).at_least(T::of(0.1));
                let slight = gain < cost.sqrt() * T::of(0.1)
                    && gain < chain.least_gain(cost.sqrt()) * T::of(0.25);
                idle = if slight { idle + 3 } else { 0 };
            } else {
                chain.show(observer, Phase::Rejected);
                chain.restore(&self.before);
                caution *= T::of(CAUTION);
                idle += 1;
            }
            if idle >= 8 {
                let Some(lower) = self.try_other_stops(chain, cost) else { return Ending::Stalled };
                (cost, caution, idle, linearised) = (lower, T::one(), 0, false);
            }
        }
        Ending::spent(chain.iteration, gain, cost.sqrt())
    }

    /// No slope leads from one of a hinge's stops to the other, though the goal may be nearer to
    /// that one. Returns the new cost if a swap lowers it.
    #[cold]
    fn try_other_stops(&mut self, chain: &mut Chain<T>, cost: T) -> Option<T> {
        self.before.copy_from_slice(&chain.current);
        let mut tries = 0..MOST_SWAPS;
        for index in 0..chain.links.len() {
            let (link, core) = (&chain.links[index], chain.current[index].core);
            let Turning::Hinge(span) = link.freedom.turning else { continue };
            let [low, high] = span.room(HalfAngle::raw_about_x(core));
            if link.turns() && high.min(-low) < T::of(1e-4) {
                tries.next()?;
                chain.current[index].core = core.inverse();
                chain.update_kinematics();
                let tried = self.jacobian.errors(chain, &mut self.tried_errors);
                if tried < cost * T::of(0.99) {
                    core::mem::swap(&mut self.errors, &mut self.tried_errors);
                    return Some(tried);
                }
                chain.restore(&self.before);
            }
        }
        None
    }

    /// Strict priorities. All the goals are solved together, with the lowest weighed lightly. If
    /// they cannot all be met, the lowest are dropped and the rest solved from there, and so on up.
    #[inline(never)]
    fn by_priority(
        &mut self,
        chain: &mut Chain<T>,
        until: u32,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        let priorities = |chain: &Chain<T>, skip: usize| {
            core::iter::successors(chain.priority_below(None), |&p| chain.priority_below(Some(p)))
                .nth(skip)
        };
        let levels = (0..).take_while(|&skip| priorities(chain, skip).is_some()).count();
        self.origin.copy_from_slice(&chain.current);
        let (mut first, mut last) = (None, Ending::Arrived);
        for left in (1..=levels).rev() {
            self.select(chain, priorities(chain, left - 1).unwrap_or_default());
            let share = until.saturating_sub(chain.iteration) / left as u32;
            last = self.minimise(chain, chain.iteration + share, observer);
            first.get_or_insert(last);
            if last == Ending::Arrived {
                break;
            }
        }
        if last == Ending::Stalled && chain.iteration < until {
            // The lower goals may have led the highest into a corner that it would not find alone.
            let cornered = self.jacobian.errors(chain, &mut self.errors).sqrt();
            chain.exchange(&mut self.origin);
            self.minimise(chain, until, observer);
            let alone = self.jacobian.errors(chain, &mut self.errors).sqrt();
            if !self.jacobian.has_arrived(chain) && alone > cornered * T::of(0.99) {
                chain.restore(&self.origin);
            }
        }
        if last == Ending::Arrived { first.unwrap_or(last) } else { last }
    }
}

impl<T: Real> Method<T> for Descent<T> {
    #[inline]
    fn prepare(&mut self, chain: &mut Chain<T>) {
        if self.pull == T::zero() {
            return;
        }
        for (index, &preferred) in self.preferred.iter().enumerate() {
            let link = &chain.links[index];
            if link.turns() && chain.turning_matters(index) {
                let core = &mut chain.current[index].core;
                *core = link.freedom.turning.blend(*core, preferred, self.pull * link.compliance);
            }
        }
        chain.update_kinematics();
    }

    #[inline]
    fn descend(
        &mut self,
        chain: &mut Chain<T>,
        until: u32,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        let highest = chain.priority_below(None);
        if chain.priority_below(highest).is_some() {
            return self.by_priority(chain, until, observer);
        }
        self.select(chain, highest.unwrap_or_default());
        self.minimise(chain, until, observer)
    }
}
