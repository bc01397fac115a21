//! The Levenberg-Marquardt loop, and the strict priorities around it.

use alloc::{vec, vec::Vec};

use super::{arm::Arm, jacobian::Jacobian, step::Stepper, tree_step::tree_step};
use crate::{
    math::{HalfAngle, Quat, Real, Vec3, accelerated},
    rig::freedom::Angular,
    solver::{
        Observer, Phase,
        chain::{Chain, Ending, LinkPose, Target},
        iterate::Method,
        linkage::Linkage,
    },
};

/// The damping is this share of the cost. Near the goal it vanishes, and steps become Gauss-Newton's.
const DAMPING: f64 = 0.1;
/// A step that raises the cost multiplies the damping by this, so that the next try is shorter.
const DAMPING_GROWTH: f64 = 5.0;
/// A step that lowers the cost halves the damping, down to this share of its usual value.
const LEAST_DAMPING_FACTOR: f64 = 0.1;
/// A search has stalled at this count. A rejected step adds 1 to it, and one that gains next to nothing adds 3.
const MOST_IDLE: u32 = 8;
/// A jump to a quite different pose has to bring the error under this share, so that near ties do not flicker.
const CLEARLY_LOWER: f64 = 0.99;
/// A stalled search tries this many hinges at their other stop, since each try places the whole chain.
const MOST_SWAPS: usize = 8;
/// The dense step costs the cube of the tasks, and is faster than the tree step for up to this many.
const MOST_DENSE_TASKS: usize = 12;
/// While several priorities are solved together, the rows of the lowest are scaled by this.
const LOW_PRIORITY_SCALE: f64 = 0.1;

#[derive(Clone, Debug)]
pub(crate) struct Descent<T: Real> {
    pub pull: T,
    /// Each link's core in the preferred pose.
    pub preferred: Vec<Quat<T>>,
    jacobian: Jacobian<T>,
    stepper: Stepper<T>,
    /// This is there only if there can be too many tasks for `stepper`.
    tree: Option<Linkage>,
    arm: Option<Arm<T>>,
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
            tree: (!is_dense).then(|| Linkage::new(chain)),
            arm: Arm::new(chain),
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
        let has_higher = chain.targets.iter().filter(chosen).any(|target| target.priority > lowest);
        // Neighbours mostly share a priority, so the last one's greatest importance is kept.
        let mut greatest = None;
        self.jacobian.select(chain, |target| {
            if !chosen(&target) || target.importance <= T::zero() {
                return T::zero();
            }
            greatest.take_if(|(priority, _)| *priority != target.priority);
            let (_, most) = *greatest.get_or_insert_with(|| {
                let peers =
                    chain.targets.iter().filter(chosen).filter(|it| it.priority == target.priority);
                (target.priority, peers.fold(T::zero(), |most, it| most.at_least(it.importance)))
            });
            let scale =
                if has_higher && target.priority == lowest { LOW_PRIORITY_SCALE } else { 1.0 };
            (target.importance / most).sqrt() * T::of(scale)
        });
    }

    /// Runs Levenberg-Marquardt on the chosen goals.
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
        let (mut factor, mut gain, mut idle) = (T::one(), cost.sqrt(), 0);
        let (mut linearised, mut reuses_matrix) = (false, false);
        self.stepper.unpin();
        self.arm.iter_mut().for_each(Arm::unpin);
        self.tree.iter_mut().for_each(Linkage::unpin);
        while chain.iteration < until {
            chain.iteration += 1;
            // Damping under the rounding error would leave the matrix singular.
            let least = T::of((8.0 * T::ROUNDING).max(1e-9));
            let damping = (cost * T::of(DAMPING) + least) * factor;
            self.before.copy_from_slice(&chain.current);
            self.step(chain, damping, (reuses_matrix, &mut linearised));
            let tried = self.jacobian.errors(chain, &mut self.tried_errors);
            if tried <= tolerated && self.jacobian.has_arrived(chain) {
                chain.show(observer, Phase::Accepted);
                return Ending::Arrived;
            }
            // If this step cut the error tenfold, and another like it would arrive with room to spare, the matrix is reused once.
            let repeats =
                tried * tried * T::of(64.0) < tolerated * cost && tried * T::of(100.0) < cost;
            reuses_matrix = repeats && !reuses_matrix;
            if tried < cost {
                chain.show(observer, Phase::Accepted);
                (gain, cost, linearised) = (cost.sqrt() - tried.sqrt(), tried, false);
                core::mem::swap(&mut self.errors, &mut self.tried_errors);
                factor = (factor * T::of(0.5)).at_least(T::of(LEAST_DAMPING_FACTOR));
                let slight = gain < cost.sqrt() * T::of(0.1)
                    && gain < chain.least_gain(cost.sqrt()) * T::of(0.25);
                idle = if slight { idle + 3 } else { 0 };
            } else {
                chain.show(observer, Phase::Rejected);
                chain.restore(&self.before);
                factor *= T::of(DAMPING_GROWTH);
                idle += 1;
            }
            if idle >= MOST_IDLE {
                let Some(lower) = self.try_other_stops(chain, cost) else { return Ending::Stalled };
                (cost, factor, idle, linearised) = (lower, T::one(), 0, false);
            }
        }
        Ending::spent(chain.iteration, gain, cost.sqrt())
    }

    /// Takes one step. The Jacobian is worked out again unless it is still `linearised` at this pose.
    #[inline(always)]
    fn step(
        &mut self,
        chain: &mut Chain<T>,
        damping: T,
        (reuses_matrix, linearised): (bool, &mut bool),
    ) {
        let Self { jacobian, stepper, errors, .. } = self;
        let is_stale = !reuses_matrix && !core::mem::replace(linearised, true);
        if let (Some(arm), Some(scales), None) =
            (&mut self.arm, jacobian.pose_scales(), chain.uneven)
        {
            if is_stale {
                arm.linearise(chain, scales);
            }
            match reuses_matrix {
                true => arm.solve_again([errors[0], errors[1]]),
                false => arm.solve(errors, damping),
            }
            return arm.apply(chain);
        }
        if let Some(tree) = self.tree.as_mut().filter(|_| jacobian.task_count() > MOST_DENSE_TASKS)
        {
            tree_step(tree, chain, jacobian, errors, damping, &mut stepper.steps);
        } else if reuses_matrix {
            stepper.solve_again(jacobian, errors);
        } else {
            if is_stale {
                jacobian.linearise(chain);
            }
            stepper.solve(jacobian, errors, damping);
        }
        chain.apply(&stepper.steps);
    }

    /// No slope leads from one of a hinge's stops to the other, though the goal may be nearer to
    /// that one. Returns the new cost if a swap lowers it.
    #[cold]
    fn try_other_stops(&mut self, chain: &mut Chain<T>, cost: T) -> Option<T> {
        self.before.copy_from_slice(&chain.current);
        let mut tries = 0..MOST_SWAPS;
        for index in 0..chain.links.len() {
            let (link, core) = (&chain.links[index], chain.current[index].core);
            let Angular::Hinge(span) = link.freedom.angular else { continue };
            let [low, high] = span.room(HalfAngle::raw_about_x(core));
            if link.rotates() && high.min(-low) < T::of(1e-4) {
                tries.next()?;
                chain.current[index].core = core.inverse();
                chain.update_kinematics();
                let tried = self.jacobian.errors(chain, &mut self.tried_errors);
                if tried < cost * T::of(CLEARLY_LOWER) {
                    core::mem::swap(&mut self.errors, &mut self.tried_errors);
                    return Some(tried);
                }
                chain.restore(&self.before);
            }
        }
        None
    }

    /// Keeps priorities strict. All the goals are solved together, with the lowest weighed lightly. If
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
            if !self.jacobian.has_arrived(chain) && alone > cornered * T::of(CLEARLY_LOWER) {
                chain.restore(&self.origin);
            }
        }
        if last == Ending::Arrived { first.unwrap_or(last) } else { last }
    }
}

impl<T: Real> Method<T> for Descent<T> {
    const MOVES_ALL_AT_ONCE: bool = true;

    #[inline]
    fn prepare(&mut self, chain: &mut Chain<T>, share: T) {
        let pull = self.pull * share;
        if pull == T::zero() {
            return;
        }
        for (index, &preferred) in self.preferred.iter().enumerate() {
            let link = &chain.links[index];
            if link.rotates() && chain.rotation_matters(index) {
                let core = &mut chain.current[index].core;
                *core = link.freedom.angular.blend(*core, preferred, pull * link.compliance);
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

#[cfg(test)]
mod tests {
    use nalgebra::{UnitQuaternion, Vector3};
    use oorandom::Rand32;

    use super::*;
    use crate::{Goal, Joint, Limit, Skeleton, Transform};

    #[test]
    fn an_arms_fast_path_takes_the_general_steps() {
        let mut random = Rand32::new(1);
        let mut vector = || Vector3::from_fn(|_, _| f64::from(random.rand_float()) - 0.5);
        for _ in 0..100 {
            let joints = (0..8_usize).map(|index| {
                let rest = Transform {
                    translation: vector(),
                    rotation: UnitQuaternion::new(vector()),
                    ..Transform::default()
                };
                let hinge = Limit::Hinge { axis: vector(), range: [-0.4, 1.0] };
                let joint = Joint::new("joint", index.checked_sub(1), rest);
                joint
                    .with_limit(if index == 3 { Limit::Fixed } else { hinge })
                    .with_stiffness(vector().x.abs())
            });
            let skeleton = Skeleton::new(joints.collect::<Vec<_>>()).unwrap();
            let goal = Goal::at(vector()).rotation(UnitQuaternion::new(vector())).offset(vector());
            let [fast, general] = [true, false].map(|is_fast| {
                let mut chain = Chain::new(&skeleton, 0, &[7]).unwrap();
                chain.load(&skeleton.rest_pose(), |_| goal.into()).unwrap();
                let mut descent = Descent::new(&chain);
                descent.arm = Some(descent.arm.unwrap()).filter(|_| is_fast);
                descent.descend(&mut chain, 6, &mut ());
                chain.current
            });
            assert!(fast.iter().zip(general).all(|(a, b)| a.core.chord(b.core) < 1e-9));
        }
    }
}
