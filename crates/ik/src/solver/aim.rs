//! Look-at, shared over several joints.
//!
//! 1. Go through the joints from the root down. That is one pass.
//! 2. Find the rotation of each that would put the goal on the line of sight, and then roll the up axis upright.
//! 3. Take the joint's share of that, by its compliance against that of the joints below, and stop at its limit.
//! 4. Repeat, so that other joints take what a limit refused. If the roll costs the aim, give the roll up by degrees.

use alloc::{boxed::Box, vec, vec::Vec};

use nalgebra::{Point3, Vector3};

use super::{
    Budget, Observer, Phase, Report, Tolerance,
    chain::{ANGLE_LEVER, Chain, Ending, LinkPose},
    geared::Geared,
    goal::{AimAxis, Request},
    iterate::Fade,
    tracking::{Attempt, Strategy, Tracked, Tracker, Tracking},
    two_bone::pole_strength,
};
use crate::{
    Error, LocalPose, Settings, Skeleton, SolverKind, SolverSpec,
    math::{HalfAngle, Quat, Real, Vec3},
    rig::{
        freedom::Angular,
        tap::{Origin, offer_to_tap},
    },
};

/// One pass is exact without limits. The others hand on what limits have refused.
const MOST_PASSES: u32 = 16;
const ROLLING_PASSES: u32 = 8;

/// The up vector is given up altogether when keeping it would cost the aim this many radians.
const WORTH_A_ROLL: f64 = 0.1;

/// What an [`Aim`] should point at.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct AimGoal<T: Real = f32> {
    pub(super) request: Request<T>,
    /// An axis of the tip's frame, and a direction in model space.
    pub(super) up: Option<[Vec3<T>; 2]>,
}

impl<T: Real> AimGoal<T> {
    /// Points `axis`, which is in the tip's own frame, at `point`, which is in model space.
    pub fn new(axis: impl Into<Vector3<T>>, point: impl Into<Point3<T>>) -> Self {
        let sight =
            AimAxis { axis: axis.into().into(), point: point.into().into(), is_direction: false };
        Self { request: Request { aim: Some(sight), ..Request::unplaced() }, up: None }
    }

    /// Also rolls the tip so that `axis`, in its own frame, leans toward `direction`, in model
    /// space. Without this it keeps the input's roll. It fades out as a
    /// [pole](crate::Goal::pole) does, within 5° of the line of sight.
    pub fn up(self, axis: impl Into<Vector3<T>>, direction: impl Into<Vector3<T>>) -> Self {
        Self { up: Some([axis.into().into(), direction.into().into()]), ..self }
    }

    /// Where the line of sight starts, in the tip's own frame: an eye, a muzzle.
    pub fn offset(mut self, offset: impl Into<Vector3<T>>) -> Self {
        self.request.goal = self.request.goal.offset(offset);
        self
    }

    /// Fades the goal, as [`Goal::weight`](crate::Goal::weight) does: 0.5 turns halfway.
    pub fn weight(mut self, weight: T) -> Self {
        self.request.goal = self.request.goal.weight(weight);
        self
    }
}

/// Points a head, an eye or a turret at something, sharing the rotation among the joints above it.
///
/// The joints take equal shares, less their [stiffness](crate::Joint::with_stiffness), and what
/// one's limit refuses goes to the others. The report's [`angle`](Report::angle) is what is left.
///
/// ```
/// use ik::{Aim, AimGoal, Joint, Skeleton, Transform};
///
/// let up = Transform::from_translation([0.0, 0.15, 0.0]);
/// let skeleton = Skeleton::new([
///     Joint::new("chest", None, up).with_stiffness(0.7),
///     Joint::new("neck", Some(0), up),
///     Joint::new("head", Some(1), up),
/// ])?;
/// let mut gaze = Aim::new(&skeleton, 0, 2)?;
///
/// let (ahead, above) = ([0.0, 0.0, 1.0], [0.0, 1.0, 0.0]);
/// let goal = AimGoal::new(ahead, [2.0_f32, 1.0, 1.0]).up(above, above).offset([0.0, 0.1, 0.08]);
/// assert!(gaze.solve(&mut skeleton.rest_pose(), goal).reached());
/// # Ok::<(), ik::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Aim<T: Real = f32> {
    chain: Chain<T>,
    fade: Fade<T>,
    /// Room for two postures.
    spare: [Vec<LinkPose<T>>; 2],
    /// For each link, the sum of the compliances of the links below it that can rotate any way.
    compliance_below: Vec<T>,
    geared: Option<Box<Geared<T>>>,
    pub(crate) origin: Origin,
}

impl<T: Real> Aim<T> {
    /// A solver that turns the joints from `root` down to `tip`, which may be the same joint.
    ///
    /// # Errors
    /// If `tip` is neither `root` nor below it.
    pub fn new(skeleton: &Skeleton<T>, root: usize, tip: usize) -> Result<Self, Error> {
        let chain = Chain::new(skeleton, root, &[tip])?;
        let mut compliance_below = vec![T::zero(); chain.links.len()];
        for (index, link) in chain.links.iter().enumerate().skip(1).rev() {
            let any_way = link.freedom.angular.motion_count() == 3;
            compliance_below[index - 1] =
                compliance_below[index] + if any_way { link.compliance } else { T::zero() };
        }
        Ok(Self {
            origin: SolverSpec::new(SolverKind::Aim, root, &[tip]).origin(skeleton),
            fade: Fade::new(&chain),
            geared: Geared::new(&chain),
            spare: [chain.current.clone(), chain.current.clone()],
            compliance_below,
            chain,
        })
    }

    /// Sets how near counts as reached. Only the angle matters here.
    pub fn set_tolerance(&mut self, tolerance: Tolerance<T>) {
        self.chain.tolerance = tolerance;
    }

    /// What has been set, by name.
    pub fn settings(&self) -> Settings {
        self.chain.tolerance.into()
    }

    /// Sets each of its settings, to its default if `settings` gives no value.
    pub fn configure(&mut self, settings: &Settings) {
        self.set_tolerance(settings.tolerance());
    }

    /// Turns the joints in `pose` toward `goal`.
    pub fn solve(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: AimGoal<T>,
    ) -> Report<T> {
        self.solve_observed(pose, goal, &mut ())
    }

    /// As [`solve`](Self::solve), showing each joint's move to `observer`.
    pub fn solve_observed(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: AimGoal<T>,
        observer: &mut impl Observer<T>,
    ) -> Report<T> {
        self.call(pose, goal, None, observer)
    }

    /// A memory for one character, to give to [`track`](Self::track).
    pub fn tracker(&self) -> Tracker<T> {
        Tracker::new(&self.chain)
    }

    /// As [`solve`](Self::solve), `dt` seconds after the [`Tracker`]'s last frame, and with no pop.
    pub fn track(
        &mut self,
        tracker: &mut Tracker<T>,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: AimGoal<T>,
        dt: T,
    ) -> Report<T> {
        self.call(pose, goal, Some((tracker, dt)), &mut ())
    }

    /// Any of the public solves.
    #[inline]
    pub(in crate::solver) fn call(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: AimGoal<T>,
        tracking: Tracking<T>,
        observer: &mut impl Observer<T>,
    ) -> Report<T> {
        offer_to_tap!(self, pose, (goal, tracking, observer));
        self.run(pose, goal, tracking, observer)
    }

    #[inline]
    pub(crate) fn run(
        &mut self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        goal: AimGoal<T>,
        tracking: Tracking<T>,
        observer: &mut impl Observer<T>,
    ) -> Report<T> {
        let Self { chain, fade, spare, compliance_below, geared, .. } = self;
        let is_finite =
            |[axis, to]: [Vec3<T>; 2]| (axis.length_squared() + to.length_squared()).is_finite();
        if !goal.up.is_none_or(is_finite) {
            return chain.refusal(0);
        } else if let Some(geared) = geared {
            let report =
                geared.solve(chain, pose, (goal.request, tracking), Budget::default(), observer);
            return Report { blocked_pole: goal.up.is_some(), ..report };
        }
        if let Err((flaw, joint)) = chain.load(pose, |_| goal.request) {
            return Report::invalid(flaw, joint);
        }
        chain.show(observer, Phase::Start);
        let mut passes = Passes { fade, spare, compliance_below, up: goal.up, observer };
        let ending = match tracking {
            Some((tracker, dt)) => tracker.follow(chain, dt, &mut passes),
            None => passes.attempt(chain, Attempt::Cold),
        };
        chain.store(pose);
        chain.show(observer, Phase::Finish);
        chain.report(0, ending)
    }
}

/// One solve in progress.
struct Passes<'a, T: Real, O> {
    fade: &'a mut Fade<T>,
    spare: &'a mut [Vec<LinkPose<T>>; 2],
    compliance_below: &'a [T],
    up: Option<[Vec3<T>; 2]>,
    observer: &'a mut O,
}

impl<T: Real, O: Observer<T>> Tracked<T> for Passes<'_, T, O> {
    const STRATEGY: Strategy = Strategy::ColdFirst;

    fn attempt(&mut self, chain: &mut Chain<T>, attempt: Attempt<T>) -> Ending {
        let Self { fade, spare, compliance_below, up, observer } = self;
        fade.run(chain, |chain, _| {
            let up = up.filter(|_| attempt != Attempt::Hold).map(|up| faded_up(chain, up));
            search(chain, compliance_below, up, spare, *observer)
        })
    }
}

/// The up axis in the tip link's frame, and the direction for it in chain space, faded by the
/// weight and by its nearness to the line of sight.
fn faded_up<T: Real>(chain: &mut Chain<T>, [axis, direction]: [Vec3<T>; 2]) -> [Vec3<T>; 2] {
    let target = &mut chain.targets[0];
    let (axis, direction) =
        (chain.links[target.link].vector_from_joint(axis), chain.space.direction_in(direction));
    let line = (target.faded.aim.unwrap_or_default() - target.effector(&chain.current)).unit();
    let swing = Quat::between(target.ahead(&chain.current), line);
    let carried = (swing * chain.current[target.link].chain_rotation).rotate(axis);
    let strength = pole_strength(direction.cross(line), direction);
    target.weak_pole = strength < T::one();
    let share = strength * target.weight;
    let roll = roll_between(carried, direction, line).raw_share(share).unit();
    let rolled = Quat::about(line, roll).rotate(carried.across(line).unit());
    // The line of sight shifts as the eye moves, so the part along it has to be kept.
    let direction = direction.unit();
    let along = direction.dot(line) * share;
    [axis, rolled * (T::one() - along * along).at_least(T::zero()).sqrt() + line * along]
}

fn roll_between<T: Real>(from: Vec3<T>, to: Vec3<T>, axis: Vec3<T>) -> HalfAngle<T> {
    let (from, to) = (from.unit().across(axis), to.unit());
    // The small constant keeps rounding from choosing an angle for vectors along the axis.
    HalfAngle::of_point(from.dot(to) + T::of(4.0 * T::ROUNDING), axis.dot(from.cross(to)))
}

/// Against limits the roll and the aim can pull apart. The aim then wins, and the roll gives way by
/// degrees, according to what it costs.
fn search<T: Real>(
    chain: &mut Chain<T>,
    compliance_below: &[T],
    up: Option<[Vec3<T>; 2]>,
    [best, rolled]: &mut [Vec<LinkPose<T>>; 2],
    observer: &mut impl Observer<T>,
) -> Ending {
    let Some([axis, direction]) = up else {
        return settle(chain, compliance_below, best, observer);
    };
    for _ in 0..ROLLING_PASSES {
        if pass(chain, compliance_below, up, observer) < T::of(1e-3) && is_settled(chain) {
            return Ending::Arrived;
        }
    }
    let mut ending = settle(chain, compliance_below, best, observer);
    if ending != Ending::Arrived {
        let with_roll = error(chain);
        rolled.copy_from_slice(&chain.current);
        chain.restart();
        settle(chain, compliance_below, best, observer);
        let cost = (with_roll - error(chain)) / T::of(WORTH_A_ROLL * ANGLE_LEVER);
        chain.blend_toward(rolled, T::one() - cost.smooth_step());
        ending = settle(chain, compliance_below, best, observer);
    }
    let target = &mut chain.targets[0];
    let (up_axis, ahead) =
        (chain.current[target.link].chain_rotation.rotate(axis), target.ahead(&chain.current));
    target.blocked_pole =
        roll_between(up_axis, direction, ahead).sin.abs() > chain.tolerance.half_angle_sine();
    ending
}

fn error<T: Real>(chain: &Chain<T>) -> T {
    chain.errors(&chain.targets[0])[1].sqrt()
}

/// Whether it is far inside the tolerance, so that the number of passes does not show as jitter.
fn is_settled<T: Real>(chain: &Chain<T>) -> bool {
    chain.meets(&chain.targets[0], T::of(0.05))
}

/// Makes passes for the aim alone, and keeps the best.
fn settle<T: Real>(
    chain: &mut Chain<T>,
    compliance_below: &[T],
    best: &mut [LinkPose<T>],
    observer: &mut impl Observer<T>,
) -> Ending {
    let (mut least, mut idle) = (error(chain), 0);
    best.copy_from_slice(&chain.current);
    for _ in 0..MOST_PASSES {
        pass(chain, compliance_below, None, observer);
        if is_settled(chain) {
            return Ending::Arrived;
        }
        let now = error(chain);
        if now < least - chain.least_gain(least) {
            (least, idle) = (now, 0);
            best.copy_from_slice(&chain.current);
        } else if idle == 2 {
            break;
        } else {
            idle += 1;
        }
    }
    chain.restore(best);
    Ending::Stalled
}

/// From the root down, each joint takes its share of what is left. Returns the roll that the last
/// one was asked for.
fn pass<T: Real>(
    chain: &mut Chain<T>,
    compliance_below: &[T],
    up: Option<[Vec3<T>; 2]>,
    observer: &mut impl Observer<T>,
) -> T {
    chain.iteration += 1;
    let target = &chain.targets[0];
    let sight = target.faded.aim.unwrap_or_default();
    let (mut eye, mut ahead) = (target.effector(&chain.current), target.ahead(&chain.current));
    let mut up_axis = up.map(|[axis, _]| chain.current[target.link].chain_rotation.rotate(axis));
    let mut rolled = T::zero();
    for (index, &below) in compliance_below.iter().enumerate() {
        chain.update_link(index);
        let (link, at) = (&chain.links[index], chain.current[index]);
        if !link.rotates() {
            continue;
        }
        // Find the point on the line of sight that is as far from this joint as the goal is.
        let (start, to) = (eye - at.chain_position, sight - at.chain_position);
        let along = start.dot(ahead);
        let chord =
            (along * along + to.length_squared() - start.length_squared()).at_least(T::zero());
        let from = start + ahead * (chord.sqrt() - along).at_least(to.length() * T::of(1e-3));
        let mut delta = Quat::between(from, to);
        if let (Some(up_axis), Some([_, direction])) = (up_axis, up) {
            let line = to.unit();
            let (carried, wanted) =
                (delta.rotate(up_axis.across(ahead)), direction.across(delta.rotate(ahead)));
            let roll = roll_between(carried, wanted, line);
            (delta, rolled) = (Quat::about(line, roll) * delta, roll.sin.abs());
        }
        let mut sharers = link.compliance + below;
        if let Angular::Hinge(_) = link.freedom.angular {
            let axis = at.chain_rotation.x_axis();
            if from.unit().cross(axis).length() > T::of(1e-3) {
                delta = Quat::about(axis, roll_between(from, to, axis));
            }
            sharers += parallel_compliance(chain, index);
        }
        let joint = link.joint;
        chain.rotate(index, delta.fraction(link.compliance / sharers));
        chain.update_link(index);
        let taken = chain.current[index].chain_rotation * at.chain_rotation.inverse();
        (eye, ahead) = (at.chain_position + taken.rotate(start), taken.rotate(ahead));
        up_axis = up_axis.map(|up_axis| taken.rotate(up_axis));
        chain.show(observer, Phase::Joint(joint));
    }
    chain.update_kinematics();
    rolled
}

/// The compliance of the next few hinges below a hinge, as far as they are parallel to it. A turret's yaw cannot leave
/// any of its work to the pitch.
fn parallel_compliance<T: Real>(chain: &Chain<T>, index: usize) -> T {
    let mut delta = Quat::identity();
    let below = chain.links.iter().zip(&chain.current).skip(index + 1).take(16);
    below.fold(T::zero(), |sum, (link, at)| {
        delta = delta * link.with_pre_rotation(at.core);
        let is_hinge = matches!(link.freedom.angular, Angular::Hinge(_));
        if is_hinge { sum + link.compliance * delta.x_axis().x.powi(2) } else { sum }
    })
}
