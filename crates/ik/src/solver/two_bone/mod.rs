//! The analytic solver for arms and legs (Tolani, Goswami and Badler 2000).
//!
//! ```text
//!            mid       ^ pole
//!           /   \
//!    upper /     \ lower
//!         /       \
//!     root - - - - tip - - - > goal
//! ```
//!
//! 1. Bend the middle joint until the tip is as far from the root as the goal is (`triangle`).
//! 2. Swing the root until the tip is on the line to the goal (`kernel`).
//! 3. Swivel about that line until the middle joint points at the pole.
//! 4. If the root's limit forbids that swivel, take the nearest one that it allows. With no pole, heed the tip's
//!    limit too (`swivel`).
//!
//! `direct` does this straight on local transforms, for one limb or for SIMD lanes, and covers the usual frame.
//! Whatever it cannot vouch for goes to `general`, which runs the same kernel on the working chain.

mod accept;
mod batch;
mod direct;
mod extras;
mod general;
mod hinged;
mod kernel;
mod limb;
mod shape;
mod swivel;
mod tracked;
mod triangle;

use alloc::boxed::Box;

use nalgebra::Vector3;

pub(crate) use self::hinged::bend_hinged;
pub(super) use self::kernel::pole_strength;
pub use self::limb::{LimbPoints, LimbTurns};
use self::{
    extras::Extras,
    shape::{LimbShape, MidJoint},
};
use super::{
    Goal, Observer, Phase, Report, Tolerance,
    ccd::Sweeps,
    chain::Chain,
    geared::Geared,
    iterate::Fade,
    settings::{non_negative, share},
    tracking::{Tracker, Tracking},
};
use crate::{
    Error, Limb, LocalPose, Proxy, Setting, Settings, Skeleton, SolverKind, SolverSpec,
    body::{Proxied, loose::Loose},
    math::{Real, Vec3, accelerated},
    rig::{
        freedom::Freedom,
        tap::{Origin, offer_to_tap},
    },
};

/// The exact solver for an arm or a leg: bends the middle joint, and aims the root.
///
/// It needs no axes. A middle joint with a [hinge](crate::Limit::hinge) stays on it. Any other
/// bends the way that it is already bent, or if it is straight, toward the pole. Joints between the
/// three, such as twist bones, stay as they are. It only turns joints, so sliders and free joints
/// stay where they are too.
///
/// Where the root's limit forbids the pole's side, the limb takes the nearest side that still
/// reaches the goal. With no pole, it also swivels as far as a limited tip needs to meet its rotation.
///
/// ```
/// use ik::{Goal, Joint, Skeleton, Transform, TwoBone};
///
/// let out = |length: f32| Transform::from_translation([length, 0.0, 0.0]);
/// let skeleton = Skeleton::new([
///     Joint::new("shoulder", None, out(0.0)),
///     Joint::new("elbow", Some(0), out(0.30)),
///     Joint::new("wrist", Some(1), out(0.25)),
/// ])?;
/// let mut arm = TwoBone::new(&skeleton, 0, 1, 2)?;
///
/// let mut pose = skeleton.rest_pose();
/// let goal = Goal::at([0.45, 0.0, 0.0]).pole_direction([0.0, -1.0, 0.0]);
/// assert!(arm.solve(&mut pose, goal).reached());
/// assert!((skeleton.model_transform(&pose, 1).position().y + 0.15713).abs() < 1e-5);
/// # Ok::<(), ik::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TwoBone<T: Real = f32> {
    shape: LimbShape<T>,
    chain: Chain<T>,
    fade: Fade<T>,
    /// CCD finishes what a limit keeps the closed form from reaching.
    sweeps: Sweeps<T>,
    geared: Option<Box<Geared<T>>>,
    soften: Option<T>,
    stretch: T,
    /// The axis as it was set.
    pub(crate) hinge: Option<Vector3<T>>,
    /// For a limb whose tip is loose.
    proxy: Option<Box<Proxied<T>>>,
    pub(crate) origin: Origin,
}

impl<T: Real> TwoBone<T> {
    /// A solver for the limb through these three joints, such as the hip, the knee and the ankle. It takes any
    /// [`Limb`](crate::Limb) of a body:
    ///
    /// - The `tip` may be a loose foot, which hangs from above the limb. It is then moved as a child of the shin would be.
    /// - Where no joint is at the end of the limb, the `tip` is the `mid`, and each goal's
    ///   [`offset`](Goal::offset) is the lower bone.
    /// - In a limb of one bone the `mid` is the `root`, and the bone is aimed at the goal.
    ///
    /// # Errors
    /// If the joints are not a limb in any of these ways, each below the one before.
    pub fn new(skeleton: &Skeleton<T>, root: usize, mid: usize, tip: usize) -> Result<Self, Error> {
        let spec =
            SolverSpec { mid: Some(mid), ..SolverSpec::new(SolverKind::TwoBone, root, &[tip]) };
        let (origin, mid_link) = (spec.origin(skeleton), skeleton.path(root, mid)?.len() - 1);
        let loose = skeleton.path(mid, tip).is_err().then(|| Loose::of(skeleton, [root, mid, tip]));
        let proxy = loose.map(|loose| Proxy::of_loose(skeleton, loose?)).transpose()?;
        let skeleton = proxy.as_ref().map_or(skeleton, Proxy::skeleton);
        if mid_link == 0 && skeleton.path(mid, tip)?.len() > 2 {
            return Err(skeleton.not_below(root, mid));
        }
        let mut chain = Chain::new(skeleton, root, &[tip])?.loosened();
        for link in chain.links.iter_mut().filter(|link| ![root, mid, tip].contains(&link.joint)) {
            (link.freedom, link.may_be_blamed) = (Freedom::fixed(), false);
        }
        Ok(Self {
            shape: LimbShape::new(skeleton, &mut chain, mid_link, proxy.is_none()),
            fade: Fade::new(&chain),
            sweeps: Sweeps::new(&chain),
            geared: Geared::new(&chain),
            chain,
            soften: None,
            stretch: T::zero(),
            hinge: None,
            origin,
            proxy: proxy.map(Proxied::new),
        })
    }

    /// A solver for a limb of a body, which bends about that limb's own [hinge](Self::set_hinge).
    ///
    /// # Errors
    /// If the limb is not of this skeleton.
    pub fn for_limb(skeleton: &Skeleton<T>, limb: &Limb) -> Result<Self, Error> {
        let mut solver = Self::new(skeleton, limb.root(), limb.mid(), limb.end())?;
        solver.set_hinge(limb.hinge());
        Ok(solver)
    }

    /// Makes a middle joint that has no hinge limit bend further only about this axis, which is in its parent's frame.
    /// The upper bone then twists to bring it round to the pole. Unlike a limit, this keeps whatever the input pose
    /// has off the axis. An axis that is zero or not finite is none.
    pub fn set_hinge(&mut self, axis: Option<Vector3<T>>) {
        self.hinge = axis.filter(|axis| axis.norm_squared().widen().is_normal());
        if let MidJoint::Free { hinge, .. } = &mut self.shape.knee {
            *hinge = self.hinge.map(|axis| Vec3::from(axis).unit());
        }
    }

    /// Sets how near counts as reached.
    pub fn set_tolerance(&mut self, tolerance: Tolerance<T>) {
        self.chain.tolerance = tolerance;
    }

    /// In this last share of the reach the tip lags its goal, so that the knee does not snap
    /// straight. Try 0.03; the default is 0. An input pose that is straighter is not pulled back.
    pub fn set_soften(&mut self, share_of_reach: T) {
        self.soften = Some(share(share_of_reach)).filter(|&share| share > T::zero());
    }

    /// Lets the bones grow by up to this share of their length, to make up what the reach or
    /// [soft extension](Self::set_soften) leaves. The default is 0.
    ///
    /// It changes local translations, so solve each frame from the animated pose, not from the
    /// last result.
    pub fn set_stretch(&mut self, share_of_length: T) {
        self.stretch = non_negative(share_of_length);
    }

    /// What has been set, by name.
    pub fn settings(&self) -> Settings {
        Settings::from(self.chain.tolerance)
            .with_real(Setting::Soften, self.soften)
            .unless_zero(Setting::Stretch, self.stretch)
    }

    /// Sets each of its settings, to its default if `settings` gives no value.
    pub fn configure(&mut self, settings: &Settings) {
        self.set_tolerance(settings.tolerance());
        self.set_soften(settings.real(Setting::Soften).unwrap_or_default());
        self.set_stretch(settings.real(Setting::Stretch).unwrap_or_default());
    }

    /// Moves the limb in `pose` to `goal`.
    #[inline]
    pub fn solve(&mut self, pose: &mut (impl LocalPose<T> + ?Sized), goal: Goal<T>) -> Report<T> {
        offer_to_tap!(self, pose, (goal, None));
        self.run(pose, goal)
    }

    /// A memory for one character, to give to [`track`](Self::track).
    pub fn tracker(&self) -> Tracker<T> {
        Tracker::new(&self.chain)
    }

    /// As [`solve`](Self::solve), `dt` seconds after the [`Tracker`]'s last frame, and with no pop.
    #[inline]
    pub fn track(
        &mut self,
        tracker: &mut Tracker<T>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: Goal<T>,
        dt: T,
    ) -> Report<T> {
        offer_to_tap!(self, pose, (goal, Some((tracker, dt))));
        self.run_tracked(tracker, pose, goal, dt)
    }

    /// Solves with no offer to a recorder, which suits a solve that is part of another.
    #[inline]
    pub(crate) fn run(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: Goal<T>,
    ) -> Report<T> {
        // The fast path is compiled twice, so that a plain goal pays nothing for the extras.
        match goal.has_extras() {
            true => accelerated(
                #[inline(always)]
                || self.solve_with(pose, &goal, Some(Extras::new(&goal))),
            ),
            false => accelerated(
                #[inline(always)]
                || self.solve_with(pose, &goal, None),
            ),
        }
    }

    /// As [`solve`](Self::solve), showing the limb to `observer` before and after.
    pub fn solve_observed<O: Observer<T>>(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: Goal<T>,
        observer: &mut O,
    ) -> Report<T> {
        self.call(pose, goal, None, observer)
    }

    /// Any of the public solves.
    pub(super) fn call<O: Observer<T>>(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: Goal<T>,
        tracking: Tracking<T>,
        observer: &mut O,
    ) -> Report<T> {
        let mut show = |solver: &mut Self, pose: &_, phase, iteration| {
            let (chain, still) = (&mut solver.chain, |_| goal.weight(T::zero()).into());
            let mut load = || match &mut solver.proxy {
                Some(proxy) => chain.load(proxy.read(pose), still),
                None => chain.load(pose, still),
            };
            if O::WATCHING && load().is_ok() {
                chain.iteration = iteration;
                chain.show(observer, phase);
            }
        };
        show(self, &*pose, Phase::Start, 0);
        let report = match tracking {
            Some((tracker, dt)) => self.track(tracker, pose, goal, dt),
            None => self.solve(pose, goal),
        };
        show(self, &*pose, Phase::Finish, report.iterations());
        report
    }
}
