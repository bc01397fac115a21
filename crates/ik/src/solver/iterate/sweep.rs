//! One sweep of cyclic coordinate descent.

use super::{Objective, single::Progress};
use crate::{
    math::{HalfAngle, Lane, Quat, Real, Vec3, accelerated},
    rig::freedom::Angular,
    solver::{
        Observer, Phase,
        chain::{ANGLE_LEVER, Chain, Link, LinkPose},
    },
};

/// A joint with `k` joints left in the sweep, itself included, takes this over `k` of its best rotation. At 1 the bend
/// would be even, and near 2 the search converges fastest.
const SPREAD: f64 = 1.9;

/// How a sweep shares the work among the joints.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep<T> {
    /// The largest share of its best rotation that a joint takes.
    most: T,
    /// The largest rotation of a joint in one sweep, as the length of a [`Quat::rotation_vector`].
    pub cap: T,
    /// How much less than the tip the root takes, from 0 to 1.
    pub taper: T,
    /// The [overshoot](Self::overshoot) may ask for up to this many times the error.
    most_overshoot: T,
}

impl<T: Real> Sweep<T> {
    /// Shares the bend along the chain, and overshoots to make up for the slow creep of CCD.
    pub fn shared() -> Self {
        Self {
            most: T::of(1.5),
            cap: T::of(f64::INFINITY),
            taper: T::zero(),
            most_overshoot: T::one(),
        }
    }

    /// The style for one iteration. The overshoot grows as the sweeps go on, since it is a first-order estimate and
    /// early sweeps rotate far. When sweeps gain nothing it stops, so that no joint can make things worse.
    pub fn at(self, progress: Progress) -> Self {
        let most_overshoot = T::of((1.0 + 0.5 * f64::from(progress.done)).min(50.0));
        Self { most_overshoot, most: if progress.idle > 1 { T::one() } else { self.most }, ..self }
    }

    /// The point to aim at, so that the sweep ends on the goal.
    ///
    /// On a taut chain, turns hardly move the tip toward or away from the root, and plain CCD creeps.
    /// This follows a unit error in that direction through a sweep, to first order, and asks for as
    /// much more as the sweep would fall short.
    #[inline(always)]
    pub fn overshoot<L: Lane>(
        &self,
        rotating: &[Link<T>],
        current: &[LinkPose<L>],
        goal: Vec3<L>,
        gap: Vec3<L>,
    ) -> Vec3<L> {
        if self.most <= T::one() || self.most_overshoot <= T::one() {
            return goal;
        }
        let (point, outward, one) = (goal - gap, goal.unit(), goal.x.like(1.0));
        let (mut error, mut left) = (outward, Self::joints_in(rotating));
        for (link, at) in rotating.iter().zip(current).rev() {
            if !link.rotates() {
                continue;
            }
            let (lever, share) =
                (point - at.chain_position, one.splat(self.share(link, left) * link.compliance));
            let reach = lever.length_squared();
            if let Angular::Hinge(span) = link.freedom.angular {
                // A hinge that the goal presses on its stop is no help.
                let way = at.chain_rotation.x_axis().cross(lever);
                let [low, high] = span.room(HalfAngle::raw_about_x(at.core));
                let room = L::select(one.like(0.0).below(gap.dot(way)), high, -low);
                let size = way.length_squared() + reach * one.like(1e-4) + one.like(L::TINY);
                error -=
                    way * (share * (room * one.like(20.0)).at_most(one) / size) * error.dot(way);
            } else {
                let share = L::select(one.like(0.0).below(reach), share, one.like(0.0));
                let kept = lever * (share / (reach * one.like(1.0 + 1e-4) + one.like(L::TINY)));
                error = error * (one - share) + kept * error.dot(lever);
            }
            left -= T::one();
        }
        let met = (one - error.dot(outward)).within(one.splat(T::one() / self.most_overshoot), one);
        let most = goal.length() * one.like(0.25);
        goal + outward * (gap.dot(outward) * (one / met - one)).within(-most, most)
    }

    #[inline(always)]
    fn joints_in(rotating: &[Link<T>]) -> T {
        T::of(rotating.iter().filter(|link| link.rotates()).count() as f64)
    }

    /// The shares of a sweep over these links.
    #[inline(always)]
    pub fn shares(&self, rotating: &[Link<T>]) -> Shares<T> {
        let left = Self::joints_in(rotating);
        let taper = self.taper / (left - T::one()).at_least(T::one());
        Shares { style: *self, left, strength: T::one(), taper }
    }

    /// Gives `share` of a rotation, up to the cap. It has only one division, since each joint waits for the last.
    #[inline(always)]
    pub fn part<L: Lane>(&self, delta: Ratio<L>, share: T) -> Quat<L> {
        let Ratio { mut above, below } = delta;
        above = above * below.splat(share);
        if self.cap.is_finite() {
            let most = below * below.splat(self.cap * T::of(0.25));
            above = above * (most * above.length_squared().inverse_root()).at_most(below.like(1.0));
        }
        let (across, along) = (above.length_squared(), below * below);
        Quat { v: above * (below + below), w: along - across }
            .times(below.like(1.0) / (along + across))
    }

    #[inline(always)]
    fn share(&self, link: &Link<T>, left: T) -> T {
        // An unlimited joint that ends the sweep can aim exactly.
        let exact = left == T::one() && !link.freedom.is_limited();
        (T::of(SPREAD) / left).at_most(if exact { T::one() } else { self.most })
    }

    /// Moves each joint from the tip to the root. Only the tip's point is carried along, in the frame of the present
    /// joint, so the cost of a sweep is linear in the chain.
    #[inline]
    pub fn run(&self, chain: &mut Chain<T>, objective: Objective, observer: &mut impl Observer<T>) {
        accelerated(
            #[inline(always)]
            || self.sweep(chain, objective, observer),
        );
        objective.orient_tip(chain);
    }

    #[inline(always)]
    fn sweep(&self, chain: &mut Chain<T>, objective: Objective, observer: &mut impl Observer<T>) {
        let (mut point, goal) = objective.point_and_goal(chain);
        let target = &chain.targets[0];
        let tip = target.link;
        let stuck = objective == Objective::Pose
            && !target.is_oriented(&chain.current, &chain.space, &chain.tolerance, T::of(0.1));
        // This is the rotation that the present link would need for the tip's rotation to be met.
        let mut needed = target.faded.rotation.filter(|_| stuck);
        let lever = (chain.unit * T::of(ANGLE_LEVER)).powi(2);
        let rotating = tip + usize::from(objective.swings_tip(chain));
        let mut shares = self.shares(&chain.links[..rotating]);
        let goal =
            self.overshoot(&chain.links[..rotating], &chain.current, goal, objective.gap(chain));

        for index in (0..=tip).rev() {
            let (link, at) = (&chain.links[index], chain.current[index]);
            let (mut core, mut moved) = (at.core, false);
            if index < rotating && link.rotates() {
                let to = at.chain_rotation.unrotate(goal - at.chain_position);
                let twist =
                    needed.map(|frame| (at.chain_rotation.inverse() * frame).rotation_vector());
                let delta = best_rotation(&link.freedom.angular, point, to, twist, lever);
                core = link.freedom.angular.nearest(core * self.part(delta, shares.next(link)));
                (chain.current[index].core, moved) = (core.renormalized(), true);
            }
            let (delta, joint) = (link.with_pre_rotation(core), link.joint);
            point = delta.rotate(point);
            needed = needed.map(|frame| frame * delta.inverse());
            if link.slides() {
                let gap = chain.parent_frame(index).unrotate(goal - at.chain_position) - point;
                let share =
                    (T::of(SPREAD) / (shares.left + T::one())).at_most(self.most.at_most(T::one()));
                chain.slide_toward(index, gap * (share * link.compliance));
                moved = true;
            }
            point += chain.current[index].offset;
            if moved {
                chain.show(observer, Phase::Joint(joint));
            }
        }
        chain.update_kinematics_inline();
    }
}

/// Deals out the shares of one sweep, from the tip to the root.
pub(crate) struct Shares<T> {
    style: Sweep<T>,
    /// How many joints have yet to rotate.
    left: T,
    strength: T,
    taper: T,
}

impl<T: Real> Shares<T> {
    #[inline(always)]
    pub fn next(&mut self, link: &Link<T>) -> T {
        let share =
            self.style.share(link, self.left) * self.strength * self.strength * link.compliance;
        (self.left, self.strength) = (self.left - T::one(), self.strength - self.taper);
        share
    }
}

/// A rotation's axis times the tangent of a quarter of its angle, as a fraction whose division is still to do.
#[derive(Clone, Copy)]
pub(crate) struct Ratio<L> {
    above: Vec3<L>,
    below: L,
}

impl<L: Lane> Ratio<L> {
    /// The shortest rotation between vectors. The mask is set where they are too nearly opposite for it to hold.
    #[inline(always)]
    pub fn between(from: Vec3<L>, to: Vec3<L>) -> (Self, L::Mask) {
        let lengths = (from.length_squared() * to.length_squared()).square_root();
        // The tiny term makes this the identity if a vector has no length.
        let w = lengths + (from.dot(to) + lengths.like(L::TINY).square_root());
        let below = ((lengths + lengths) * w).square_root() + w;
        (Self { above: from.cross(to), below }, w.below(lengths * lengths.like(0.01)))
    }

    /// The best rotation about X from `from` to `to`, with `pull` added to the cosine and the sine between them.
    #[inline(always)]
    pub fn about_x(from: Vec3<L>, to: Vec3<L>, pull: [L; 2]) -> Self {
        let cos = from.y * to.y + from.z * to.z + pull[0];
        let sin = from.y * to.z - from.z * to.y + pull[1];
        // With the tip or the goal on the axis, the angle is only rounding.
        let noise = (from.length_squared() + to.length_squared()) * cos.like(16.0 * L::ROUNDING);
        let (angle, zero) = (HalfAngle::of_point(cos + noise, sin), cos.like(0.0));
        Self { above: Vec3::new(angle.sin, zero, zero), below: cos.like(1.0) + angle.cos }
    }
}

/// The rotation in a link's frame that best takes `from` to `to`. If the tip needs a `twist` too, the two are weighed
/// by their lever arms. `lever` is the square of the twist's.
#[inline(always)]
fn best_rotation<T: Real>(
    angular: &Angular<T>,
    from: Vec3<T>,
    to: Vec3<T>,
    twist: Option<Vec3<T>>,
    lever: T,
) -> Ratio<T> {
    if let Angular::Hinge(_) = angular {
        return Ratio::about_x(from, to, twist.map_or([T::zero(); 2], |it| [lever, lever * it.x]));
    }
    if twist.is_none()
        && let (delta, false) = Ratio::between(from, to)
    {
        return delta;
    }
    let mut delta = Quat::between(from, to).rotation_vector();
    if let Some(wanted) = twist {
        let across = wanted.across(from.unit());
        delta = delta.lerp(across, lever / (lever + from.length_squared())) + (wanted - across);
    }
    Ratio { above: delta, below: T::of(4.0) }
}
