//! Forward and backward reaching inverse kinematics (Aristidou and Lasenby 2011).
//!
//! ```text
//! inward:   root    o<---o<---o<---tip=goal     the root comes adrift
//! outward:  root--->o--->o--->o--->tip  goal    the tip falls a little short
//! ```
//!
//! 1. Put the tip on the goal, and drag each joint after it to its bone's length. That is the inward pass.
//! 2. Put the root back, and drag each joint after that. That is the outward pass.
//! 3. Repeat, aiming a little past the goal, since on a taut chain the second pass undoes most of the first.
//! 4. Swing each joint by the least that lays its bone along the solved one (`rotations`).
//!
//! `passes` does steps 1 to 3 on bare points, which is enough for unlimited joints and round cones. `points` feeds it
//! from the working chain, `direct` from the pose itself, and `batch` from SIMD lanes. Other limits need passes that
//! carry rotations too (`limited`), and several tips need forks (`tree_passes`).

mod batch;
mod branches;
mod direct;
mod frames;
mod passes;
mod points;
mod swings;
mod tree;

use alloc::{boxed::Box, vec::Vec};

pub use self::tree::{FabrikTree, TreeGoal};
use self::{direct::Rope, points::Points};
use super::{
    Budget, Goal, Observer, Report, Tolerance,
    chain::{Chain, Ending, LinkPose},
    dls::Geared,
    iterate::{Aiming, Method, Progress, Search, Sweep, position_first},
};
use crate::{
    Error, LocalPose, Settings, Skeleton, SolverKind, SolverSpec,
    math::{Real, Vec3, accelerated},
    rig::tap::{Origin, offer_to_tap},
};

/// The passes may rotate a bone by this many radians for an error of the chain's whole length.
const MOST_STIR: f64 = 2.0;

/// FABRIK: drags the chain to the goal by its tip, then back to where it is fixed, as one would a
/// rope. It suits ropes and tentacles, and is the fastest iterative solver without limits.
///
/// It writes rotations, carried from the input pose so that roll does not build up. Where a goal's
/// position and rotation cannot both be met, the position wins.
///
/// ```
/// use ik::{Fabrik, Goal, Joint, Skeleton, Transform};
///
/// let bone = Transform::from_translation([0.0, -0.2, 0.0]);
/// let skeleton = Skeleton::new((0..11_usize).map(|i| Joint::new("rope", i.checked_sub(1), bone)))?;
/// let mut rope = Fabrik::new(&skeleton, 0, 10)?;
///
/// let mut pose = skeleton.rest_pose();
/// let sagging = Goal::at([1.5_f32, -0.2, 0.0]).pole_direction([0.0, -1.0, 0.0]);
/// assert!(rope.solve(&mut pose, sagging).reached());
/// assert!(skeleton.model_transform(&pose, 5).position().y < -0.5);
/// # Ok::<(), ik::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fabrik<T: Real = f32> {
    chain: Chain<T>,
    search: Search<T>,
    passes: Passes<T>,
    rope: Option<Rope<T>>,
    geared: Option<Box<Geared<T>>>,
    pub(crate) origin: Origin,
}

#[derive(Clone, Debug)]
struct Passes<T: Real> {
    /// This is there if the joints are of kinds that points alone can stand for.
    points: Option<Points<T>>,
    /// Where the inward pass leaves each link.
    dragged: Vec<LinkPose<T>>,
    before: Vec<LinkPose<T>>,
    progress: Progress<T>,
}

impl<T: Real> Fabrik<T> {
    /// A solver that moves the joints from `root` down to `tip`.
    ///
    /// # Errors
    /// If `tip` is neither `root` nor below it.
    pub fn new(skeleton: &Skeleton<T>, root: usize, tip: usize) -> Result<Self, Error> {
        let chain = Chain::new(skeleton, root, &[tip])?.loosened();
        let passes = Passes {
            points: Points::new(&chain),
            dragged: chain.current.clone(),
            before: chain.current.clone(),
            progress: Progress::new(&chain),
        };
        Ok(Self {
            origin: SolverSpec::new(SolverKind::Fabrik, root, &[tip]).origin(skeleton),
            search: Search::new(&chain),
            rope: Rope::new(&chain),
            geared: Geared::new(&chain),
            passes,
            chain,
        })
    }

    /// Sets how near counts as reached.
    pub fn set_tolerance(&mut self, tolerance: Tolerance<T>) {
        self.chain.tolerance = tolerance;
    }

    /// Sets how long it may search. An iteration is both passes, and with limits a CCD sweep.
    pub fn set_budget(&mut self, budget: Budget) {
        self.search.budget = budget;
    }

    /// What has been set, by name.
    pub fn settings(&self) -> Settings {
        Settings::from(self.chain.tolerance).with_budget(self.search.budget)
    }

    /// Sets each of its settings, to its default if `settings` gives no value.
    pub fn configure(&mut self, settings: &Settings) {
        self.set_tolerance(settings.tolerance());
        self.set_budget(settings.budget());
    }

    /// Moves the chain in `pose` toward `goal`.
    pub fn solve(&mut self, pose: &mut (impl LocalPose<T> + ?Sized), goal: Goal<T>) -> Report<T> {
        offer_to_tap!(self, pose, (goal, &mut ()));
        let Self { rope, chain, search, .. } = self;
        let direct = rope.as_mut().and_then(|rope| {
            accelerated(
                #[inline(always)]
                || rope.solve(chain, pose, &goal, search.budget.iterations),
            )
        });
        direct.unwrap_or_else(|| self.solve_observed(pose, goal, &mut ()))
    }

    /// As [`solve`](Self::solve), showing each pass to `observer`.
    pub fn solve_observed(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: Goal<T>,
        observer: &mut impl Observer<T>,
    ) -> Report<T> {
        offer_to_tap!(self, pose, (goal, observer));
        self.run(pose, goal, observer)
    }

    #[inline]
    pub(crate) fn run(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: Goal<T>,
        observer: &mut impl Observer<T>,
    ) -> Report<T> {
        let Self { chain, search, passes, geared, .. } = self;
        match geared {
            Some(geared) => geared.solve(chain, pose, goal.into(), search.budget, observer),
            None => search.solve_one(chain, passes, pose, goal.into(), observer),
        }
    }
}

impl<T: Real> Method<T> for Passes<T> {
    #[inline]
    fn descend(
        &mut self,
        chain: &mut Chain<T>,
        until: u32,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        position_first(chain, until, |chain, aiming, until| {
            if let Some(points) = &mut self.points {
                accelerated(
                    #[inline(always)]
                    || points.solve(chain, aiming, until, observer),
                );
                if aiming.has_arrived(chain) {
                    return Ending::Arrived;
                }
            }
            self.with_frames(chain, aiming, until, observer)
        })
    }
}

impl<T: Real> Passes<T> {
    /// Against limits, passes can lose ground, or swing joints far for a small gain, which shows as a pop. So only the
    /// share of them that has gained something is kept, and a CCD sweep follows.
    #[inline(never)]
    fn with_frames(
        &mut self,
        chain: &mut Chain<T>,
        aiming: Aiming,
        until: u32,
        observer: &mut impl Observer<T>,
    ) -> Ending {
        let Self { dragged, before, progress, .. } = self;
        progress.run(chain, aiming, until, |chain, pace| {
            let (error, gap) = (aiming.error(chain), aiming.gap(chain));
            before.copy_from_slice(&chain.current);
            frames::inward(chain, aiming, dragged, observer);
            frames::outward(chain, aiming, dragged, observer);
            let kept = merit(chain, aiming, before, error, gap);
            if kept > T::zero() {
                chain.blend_toward(before, T::one() - kept);
                aiming.orient_tip(chain);
            } else {
                chain.restore(before);
            }
            if !aiming.has_arrived(chain) {
                Sweep::shared().at(pace).run(chain, aiming, observer);
            }
        })
    }
}

/// The share of the passes to keep, given the pose, the error and the gap before them. It is a continuous function,
/// since any jump in it would be a pop.
fn merit<T: Real>(
    chain: &Chain<T>,
    aiming: Aiming,
    before: &[LinkPose<T>],
    error: T,
    gap: Vec3<T>,
) -> T {
    let gain = (T::one() - aiming.error(chain) / error).smooth_step();
    let moved = gap - aiming.gap(chain);
    let nearest = gap.dot(moved) / (moved.length_squared() + T::of(T::TINY));
    let turned = |(from, to): (&LinkPose<T>, &LinkPose<T>)| {
        (from.chain_rotation.inverse() * to.chain_rotation).v.length_squared()
    };
    let stir =
        before.iter().zip(&chain.current).map(turned).fold(T::of(T::TINY), T::at_least).sqrt()
            * T::of(2.0);
    gain * nearest.within(T::zero(), T::one()) * (error * T::of(MOST_STIR) / stir).at_most(T::one())
}
