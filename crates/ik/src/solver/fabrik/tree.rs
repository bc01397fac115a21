//! FABRIK on a tree: each tip drags its branch, and a fork goes to the mean of where its branches want it.

use alloc::{vec, vec::Vec};

use nalgebra::Point3;

use super::frames::along_hinge;
use crate::{
    Budget, Error, Goal, LocalPose, Observer, Phase, Report, Skeleton, Step, Tolerance,
    math::{Quat, Real, Vec3},
    rig::freedom::Turning,
    solver::{
        chain::{Chain, Ending, Placed},
        check_tips,
        iterate::{Method, Search},
        miss::Flaw,
    },
};

/// It gives up after so many iterations in a row that gain nothing.
const MOST_IDLE: u32 = 4;
/// The share of a tip's gap that is added to how far past its goal it is dragged.
const EAGERNESS: f64 = 0.7;

/// Where one tip of a [`FabrikTree`] should be, in model space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct TreeGoal<T: Real = f32>(Goal<T>);

impl<T: Real> TreeGoal<T> {
    /// Brings the tip here.
    pub fn at(position: impl Into<Point3<T>>) -> Self {
        Self(Goal::at(position))
    }

    /// Fades the goal, as [`Goal::weight`] does.
    pub fn weight(self, weight: T) -> Self {
        Self(self.0.weight(weight))
    }
}

/// FABRIK for several tips that share joints, where positions are enough. Its work grows only in step
/// with the joints, so it suits plants, nets and many-armed things.
///
/// It obeys limits, but meets fewer goals against them than [`Dls`](crate::Dls) does, and has no priorities.
///
/// ```
/// use ik::{FabrikTree, Joint, Skeleton, Transform, TreeGoal};
///
/// let joint = |parent, x: f32| Joint::new("", parent, Transform::from_translation([x, 1.0, 0.0]));
/// let fork = [joint(None, 0.0), joint(Some(0), 0.0), joint(Some(1), -0.5), joint(Some(2), -0.5)];
/// let skeleton = Skeleton::new(fork.into_iter().chain([joint(Some(1), 0.5), joint(Some(4), 0.5)]))?;
/// let mut tree = FabrikTree::new(&skeleton, 0, &[3, 5])?;
///
/// let goals = [TreeGoal::at([-1.2, 3.4, 0.5]), TreeGoal::at([0.8, 3.6, 0.3])];
/// assert!(tree.solve(&mut skeleton.rest_pose(), &goals).iter().all(|report| report.reached()));
/// # Ok::<(), ik::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FabrikTree<T: Real = f32> {
    chain: Chain<T>,
    search: Search<T>,
    passes: Passes<T>,
    reports: Vec<Report<T>>,
}

#[derive(Clone, Debug)]
struct Passes<T: Real> {
    /// Where the inward pass leaves each link.
    dragged: Vec<Placed<T>>,
    /// For each link, the sum of the places that goals ask of it, how many do, and how many are at or below it.
    wanted: Vec<(Vec3<T>, T, T)>,
    /// For each goal, how far past it its tip is dragged.
    lures: Vec<Vec3<T>>,
    best: Vec<Placed<T>>,
}

impl<T: Real> FabrikTree<T> {
    /// A solver that moves the joints from `root` down to each of `tips`.
    ///
    /// # Errors
    /// If a tip is neither `root` nor below it, or there are no tips, or more than 256.
    pub fn new(skeleton: &Skeleton<T>, root: usize, tips: &[usize]) -> Result<Self, Error> {
        check_tips(tips)?;
        let chain = Chain::new(skeleton, root, tips)?;
        let passes = Passes {
            dragged: chain.now.clone(),
            wanted: vec![Default::default(); chain.links.len()],
            lures: vec![Vec3::zero(); tips.len()],
            best: chain.now.clone(),
        };
        Ok(Self {
            search: Search::new(&chain),
            passes,
            reports: vec![Report::default(); tips.len()],
            chain,
        })
    }

    /// Sets how near counts as reached.
    pub fn set_tolerance(&mut self, tolerance: Tolerance<T>) {
        self.chain.tolerance = tolerance;
    }

    /// Sets how long it may search. An iteration is both passes.
    pub fn set_budget(&mut self, budget: Budget) {
        self.search.budget = budget;
    }

    /// Moves the joints in `pose` toward `goals`, which has one for each tip, in the same order, as do
    /// the reports.
    ///
    /// If the number of goals is wrong, or one is not finite, the pose is untouched.
    pub fn solve(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[TreeGoal<T>],
    ) -> &[Report<T>] {
        self.solve_observed(pose, goals, &mut ())
    }

    /// As [`solve`](Self::solve), showing each pass to `observer`.
    pub fn solve_observed(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goals: &[TreeGoal<T>],
        observer: &mut impl Observer<T>,
    ) -> &[Report<T>] {
        let chain = &mut self.chain;
        let loaded = match goals.len() == chain.targets.len() {
            true => chain.load(pose, |index| goals[index].0.into()),
            false => Err((Flaw::NoGoal, chain.links[0].joint)),
        };
        if let Err((flaw, joint)) = loaded {
            self.reports.fill(Report::invalid(flaw, joint));
            return &self.reports;
        }
        let ending = self.search.run(chain, &mut self.passes, observer);
        chain.store(pose);
        chain.show(observer, Phase::Finish);
        self.reports
            .iter_mut()
            .enumerate()
            .for_each(|(index, report)| *report = chain.report(index, ending));
        &self.reports
    }
}

impl<T: Real> Method<T> for Passes<T> {
    fn descend(
        &mut self,
        chain: &mut Chain<T>,
        until: u32,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        let error = |chain: &Chain<T>| {
            let engaged = chain.targets.iter().filter(|target| target.engaged);
            engaged.fold(T::zero(), |sum, target| sum + chain.errors(target)[0]).sqrt()
        };
        let (mut least, mut gain, mut idle) = (error(chain), T::one(), 0);
        self.best.copy_from_slice(&chain.now);
        self.lures.fill(Vec3::zero());
        while chain.iteration < until && idle < MOST_IDLE {
            chain.iteration += 1;
            self.ask(chain);
            self.inward(chain, observer);
            self.outward(chain);
            chain.show(observer, Phase::Outward);
            let inside = T::of(Chain::<T>::INSIDE);
            if chain.targets.iter().all(|target| !target.engaged || chain.meets(target, inside)) {
                return Ending::Arrived;
            }
            let left = error(chain);
            let is_gaining = least - left > chain.least_gain(left);
            // On a taut branch the outward pass undoes most of the inward one, so it is asked for more.
            for (lure, target) in self.lures.iter_mut().zip(&chain.targets) {
                let gap = target.gap(&target.eased, &chain.now).unwrap_or_default();
                let is_slow =
                    is_gaining && left > least * T::of(0.5) && gap.dot(*lure) >= T::zero();
                *lure = if is_slow { *lure + gap * T::of(EAGERNESS) } else { *lure * T::of(0.5) };
                *lure = *lure
                    * (T::of(0.2) * chain.unit * lure.length_squared().inverse_root())
                        .at_most(T::one());
            }
            idle += 1;
            if is_gaining {
                (gain, least, idle) = (least - left, left, 0);
                self.best.copy_from_slice(&chain.now);
            }
        }
        chain.restore(&self.best);
        if idle == MOST_IDLE {
            Ending::Stalled
        } else {
            Ending::spent(chain.iteration, gain, least)
        }
    }
}

impl<T: Real> Passes<T> {
    fn ask(&mut self, chain: &Chain<T>) {
        self.wanted.fill(Default::default());
        for (target, &lure) in chain.targets.iter().zip(&self.lures).filter(|(it, _)| it.engaged) {
            let (sum, own, below) = &mut self.wanted[target.link];
            (*sum, *own) =
                (*sum + target.eased.position.unwrap_or_default() + lure, *own + T::one());
            *below = *own;
        }
        for link in (1..chain.links.len()).rev() {
            let below = self.wanted[link].2;
            self.wanted[chain.links[link].parent].2 += below;
        }
    }

    /// A link's children that lead to a goal.
    fn children<'a>(
        &'a self,
        chain: &'a Chain<T>,
        link: usize,
    ) -> impl Iterator<Item = usize> + Clone + 'a {
        let next = move |child: usize| Some(child).filter(|&it| it < chain.links[link].end);
        core::iter::successors(next(link + 1), move |&child| next(chain.links[child].end))
            .filter(|&child| self.wanted[child].2 > T::zero())
    }

    /// A link's frame, turned about `pivot` so that its children are nearer to where they were dragged.
    #[inline]
    fn fitted(&self, chain: &Chain<T>, link: usize, pivot: Vec3<T>, frame: Quat<T>) -> Quat<T> {
        let (mut sine, mut cosine, mut lengths) = (Vec3::zero(), T::zero(), T::of(T::TINY));
        for child in self.children(chain, link) {
            let (from, to) =
                (frame.rotate(chain.now[child].offset), self.dragged[child].position - pivot);
            (sine, cosine) = (sine + from.cross(to), cosine + from.dot(to));
            lengths += (from.length_squared() * to.length_squared()).sqrt();
        }
        // For one child this is the shortest turn, and for more it is their mean.
        (Quat { v: sine * (T::one() / lengths), w: cosine / lengths + T::of(1.0 + 1e-6) } * frame)
            .unit()
    }

    fn inward<O: Observer<T>>(&mut self, chain: &mut Chain<T>, observer: &mut O) {
        for index in (0..chain.links.len()).rev() {
            let (at, (sum, own, _)) = (chain.now[index], self.wanted[index]);
            let pivot = if own > T::zero() { sum * (T::one() / own) } else { at.position };
            let mut frame = self.fitted(chain, index, pivot, at.frame);
            let mut children = self.children(chain, index);
            if let (Some(child), None) = (children.next(), children.next()) {
                // Where the child's limit is broken, it is the parent that turns.
                let (link, own_frame) = (&chain.links[child], self.dragged[child].frame);
                if self.children(chain, child).next().is_some()
                    && (!link.turns() || link.freedom.is_limited())
                {
                    let core = link.unmounted(frame.inverse() * own_frame);
                    let legal = if link.turns() {
                        link.freedom.turning.nearest(core)
                    } else {
                        chain.now[child].core
                    };
                    frame = own_frame * link.mounted(legal).inverse();
                }
            }
            drop(children);
            let (sum, count) =
                self.children(chain, index).fold((sum, own), |(sum, count), child| {
                    (
                        sum + self.dragged[child].position - frame.rotate(chain.now[child].offset),
                        count + T::one(),
                    )
                });
            let position = if count > T::zero() { sum * (T::one() / count) } else { at.position };
            self.dragged[index] = Placed { position, frame, ..at };
        }
        if O::WATCHING {
            chain.shown.copy_from_slice(&self.dragged);
            observer.observe(&Step { phase: Phase::Inward, chain });
        }
    }

    fn outward(&self, chain: &mut Chain<T>) {
        for index in 0..chain.links.len() {
            let (above, parent) = (chain.parent_frame(index), chain.links[index].parent);
            let origin = if index == 0 { Vec3::zero() } else { chain.now[parent].position };
            if chain.links[index].slides() && self.wanted[index].2 > T::zero() {
                let wish =
                    above.unrotate(self.dragged[index].position - origin) - chain.now[index].offset;
                chain.slide_toward(index, wish * chain.links[index].give);
            }
            let (link, position) =
                (&chain.links[index], origin + above.rotate(chain.now[index].offset));
            let base = link.mount.map_or(above, |mount| above * mount);
            let first = self.children(chain, index).next().filter(|_| link.turns());
            if let Some(child) = first {
                let dragged = self.dragged[index].frame;
                let core = match link.freedom.turning {
                    Turning::Hinge(_) if self.children(chain, index).count() == 1 => {
                        let wanted = base.unrotate(self.dragged[child].position - position);
                        along_hinge(base.inverse() * dragged, chain.now[child].offset, wanted)
                    }
                    _ => base.inverse() * self.fitted(chain, index, position, dragged),
                };
                let (turning, old) = (&link.freedom.turning, chain.now[index].core);
                let core = turning.nearest(core);
                chain.now[index].core =
                    if link.give < T::one() { turning.blend(old, core, link.give) } else { core };
            }
            let at = &mut chain.now[index];
            (at.position, at.frame) = (position, base * at.core);
        }
        if chain.uneven.is_some() {
            chain.place();
        }
    }
}
