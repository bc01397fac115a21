//! One sweep of cyclic coordinate descent.

use super::{Aiming, single::Pace};
use crate::{
    math::{HalfAngle, Quat, Real, Vec3},
    rig::freedom::Turning,
    solver::{
        Observer, Phase,
        chain::{ANGLE_LEVER, Chain, Link},
    },
};

/// A joint with `k` joints left in the sweep, itself included, takes this over `k` of its turn.
const SPREAD: f64 = 1.9;

/// How a sweep shares the work among the joints.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep<T> {
    /// The largest share of its turn that a joint takes.
    most: T,
    /// The largest turn of a joint in one sweep, as a [`Quat::turn`].
    pub cap: T,
    /// How much less than the tip the root takes, from 0 to 1.
    pub taper: T,
    /// How many times the error the [lure](Self::lure) may ask for.
    boldness: T,
}

impl<T: Real> Sweep<T> {
    /// Shares the bend along the chain, and overshoots to make up for the slow creep of CCD.
    pub fn shared() -> Self {
        Self { most: T::of(1.5), cap: T::of(f64::INFINITY), taper: T::zero(), boldness: T::one() }
    }

    /// Grows bolder as the sweeps go on, since early ones make large turns, for which the first
    /// order is a poor guide. Stops overshooting when they gain nothing: no turn can then make
    /// things worse.
    pub fn at(self, pace: Pace) -> Self {
        let boldness = T::of((1.0 + 0.5 * f64::from(pace.done)).min(50.0));
        Self { boldness, most: if pace.idle > 1 { T::one() } else { self.most }, ..self }
    }

    /// Where to aim, so that the sweep ends on the goal.
    ///
    /// On a taut chain, turns hardly move the tip toward or away from the root, and plain CCD creeps.
    /// This follows a unit error in that direction through a sweep, to first order, and asks for as
    /// much more as the sweep would fall short.
    #[inline(always)]
    fn lure(&self, chain: &Chain<T>, aiming: Aiming, turning: usize, mut left: T) -> Vec3<T> {
        let (goal, gap) = (aiming.task(chain).1, aiming.gap(chain));
        let (point, outward) = (goal - gap, goal.unit());
        let mut error = outward;
        for (link, at) in
            chain.links[..turning].iter().zip(&chain.now).rev().filter(|(link, _)| link.turns())
        {
            let lever = point - at.position;
            let along = |axis: Vec3<T>| {
                axis * (error.dot(axis)
                    / (axis.length_squared()
                        + lever.length_squared() * T::of(1e-4)
                        + T::of(T::TINY)))
            };
            let fixed = match link.freedom.turning {
                Turning::Hinge(span) => {
                    // A hinge that the goal presses on its stop is no help.
                    let way = at.frame.x_axis().cross(lever);
                    let room = span.room(HalfAngle::raw_about_x(at.core))
                        [usize::from(gap.dot(way) > T::zero())];
                    along(way) * (room.abs() * T::of(20.0)).at_most(T::one())
                }
                _ if lever == Vec3::zero() => Vec3::zero(),
                _ => error - along(lever),
            };
            error -= fixed * (self.share(link, left) * link.give);
            left -= T::one();
        }
        let met = (T::one() - error.dot(outward)).within(T::one() / self.boldness, T::one());
        let most = goal.length() * T::of(0.25);
        goal + outward * (gap.dot(outward) * (T::one() / met - T::one())).within(-most, most)
    }

    #[inline(always)]
    fn share(&self, link: &Link<T>, left: T) -> T {
        // An unlimited joint that ends the sweep can aim exactly.
        let exact = left == T::one() && !link.freedom.is_limited();
        (T::of(SPREAD) / left).at_most(if exact { T::one() } else { self.most })
    }

    /// Moves each joint from the tip to the root. Only the tip's point is carried along, in the
    /// frame of the joint in hand, so a sweep is linear in the chain.
    #[inline]
    pub fn run(&self, chain: &mut Chain<T>, aiming: Aiming, observer: &mut impl Observer<T>) {
        let (mut point, goal) = aiming.task(chain);
        let target = &chain.targets[0];
        let tip = target.link;
        let stuck = aiming == Aiming::Pose
            && !target.is_turned(&chain.now, &chain.space, &chain.tolerance, T::of(0.1));
        // The frame that the joint in hand would need for the tip's rotation to be met.
        let mut needed = target.eased.rotation.filter(|_| stuck);
        let lever = (chain.unit * T::of(ANGLE_LEVER)).powi(2);
        let turning = tip + usize::from(aiming.swings_tip(chain));
        let mut left = T::of(chain.links[..turning].iter().filter(|l| l.turns()).count() as f64);
        let taper = self.taper / (left - T::one()).at_least(T::one());
        let mut strength = T::one();
        let goal = if self.most > T::one() && self.boldness > T::one() {
            self.lure(chain, aiming, turning, left)
        } else {
            goal
        };

        for index in (0..=tip).rev() {
            let (link, at) = (&chain.links[index], chain.now[index]);
            let (mut core, mut moved) = (at.core, false);
            if index < turning && link.turns() {
                let share = self.share(link, left) * strength * strength * link.give;
                let to = at.frame.unrotate(goal - at.position);
                let twist = needed.map(|frame| (at.frame.inverse() * frame).turn());
                let turn = best_turn(&link.freedom.turning, point, to, twist, lever) * share;
                let size = turn.length_squared();
                let turn =
                    if size > self.cap * self.cap { turn * (self.cap / size.sqrt()) } else { turn };
                core = link.freedom.turning.nearest(core * Quat::from_turn(turn)).tidied();
                (left, strength, moved) = (left - T::one(), strength - taper, true);
            }
            let (turn, joint) = (link.mounted(core), link.joint);
            point = turn.rotate(point);
            needed = needed.map(|frame| frame * turn.inverse());
            chain.now[index].core = core;
            if link.slides() {
                let gap = chain.parent_frame(index).unrotate(goal - at.position) - point;
                let share =
                    (T::of(SPREAD) / (left + T::one())).at_most(self.most.at_most(T::one()));
                chain.slide_toward(index, gap * (share * link.give));
                moved = true;
            }
            point += chain.now[index].offset;
            if moved {
                chain.show(observer, Phase::Joint(joint));
            }
        }
        chain.place();
        aiming.orient_tip(chain);
    }
}

/// The turn, in a joint's own frame, that best takes `from` to `to`. If the tip needs a `twist`
/// too, the two are weighed by their levers, of which the twist's has the square `lever`.
#[inline(always)]
fn best_turn<T: Real>(
    turning: &Turning<T>,
    from: Vec3<T>,
    to: Vec3<T>,
    twist: Option<Vec3<T>>,
    lever: T,
) -> Vec3<T> {
    let (lever, wanted) = twist.map_or((T::zero(), Vec3::zero()), |twist| (lever, twist));
    if let Turning::Hinge(_) = turning {
        let cos = from.y * to.y + from.z * to.z + lever;
        let sin = from.y * to.z - from.z * to.y + lever * wanted.x;
        // With the tip or the goal on the axis, the angle is only rounding.
        let noise = (from.length_squared() + to.length_squared()) * T::of(16.0 * T::ROUNDING);
        return Vec3::new(HalfAngle::of_point(cos + noise, sin).turn(), T::zero(), T::zero());
    }
    let swing = Quat::between(from, to).turn();
    if twist.is_none() {
        return swing;
    }
    let across = wanted.across(from.unit());
    swing.lerp(across, lever / (lever + from.length_squared())) + (wanted - across)
}
