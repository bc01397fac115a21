//! One sweep of cyclic coordinate descent, and the bookkeeping of a search for a single goal.

use alloc::vec::Vec;

use crate::{
    math::{HalfAngle, Quat, Real, Vec3},
    rig::freedom::Turning,
    solver::{
        Observer, Phase,
        chain::{ANGLE_LEVER, Chain, Ending, Placed},
    },
};

/// What a search for a single goal is working on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aiming {
    /// The position alone. A tip with a rotation to meet does what it can by itself.
    Position,
    /// The position and the rotation: the tip's joint goes where both are met, and the chain takes
    /// on whatever turn the tip cannot.
    Pose,
}

/// Searches for a goal's position and rotation together, then, if that fails, for its position.
#[inline(always)]
pub(crate) fn position_first<T: Real>(
    chain: &mut Chain<T>,
    until: u32,
    mut search: impl FnMut(&mut Chain<T>, Aiming, u32) -> Ending,
) -> Ending {
    if chain.targets[0].eased.rotation.is_none() {
        return search(chain, Aiming::Position, until);
    }
    Aiming::Pose.orient_tip(chain);
    let reserve = until.saturating_sub(chain.iteration) / 4;
    match search(chain, Aiming::Pose, until - reserve) {
        Ending::Arrived => Ending::Arrived,
        pose => match search(chain, Aiming::Position, until) {
            Ending::Arrived => pose,
            position => position,
        },
    }
}

impl Aiming {
    /// The point to move, in the tip's frame, and where to bring it.
    #[inline(always)]
    pub fn task<T: Real>(self, chain: &Chain<T>) -> (Vec3<T>, Vec3<T>) {
        let target = &chain.targets[0];
        match self {
            Self::Pose => (Vec3::zero(), target.wrist().unwrap_or_default()),
            Self::Position => (target.point, target.eased.position.unwrap_or_default()),
        }
    }

    /// Whether the tip's own joint turns to bring the point there.
    #[inline(always)]
    pub fn swings_tip<T: Real>(self, chain: &Chain<T>) -> bool {
        chain.targets[0].has_offset() && chain.targets[0].eased.rotation.is_none()
    }

    /// Turns the tip toward its rotation, unless that would move a point that is being placed.
    #[inline(always)]
    pub fn orient_tip<T: Real>(self, chain: &mut Chain<T>) {
        let target = &chain.targets[0];
        if let Some(turn) = target.turn_left(&chain.now)
            && (self == Self::Pose || !target.has_offset())
        {
            let tip = target.link;
            chain.turn(tip, turn);
            chain.place_link(tip);
        }
    }

    /// In units of the chain's length.
    #[inline(always)]
    pub fn error<T: Real>(self, chain: &Chain<T>) -> T {
        let [position, angle] = chain.errors(&chain.targets[0]);
        if self == Self::Pose { (position + angle).sqrt() } else { position.sqrt() }
    }

    #[inline(always)]
    pub fn has_arrived<T: Real>(self, chain: &Chain<T>) -> bool {
        let inside = T::of(Chain::<T>::INSIDE);
        match self {
            Self::Pose => chain.meets(&chain.targets[0], inside),
            Self::Position => chain.targets[0].is_placed(&chain.now, &chain.space, inside),
        }
    }
}

/// Keeps the best pose of a search, and notices when it stops improving.
#[derive(Clone, Debug)]
pub(crate) struct Progress<T: Real> {
    best: Vec<Placed<T>>,
}

impl<T: Real> Progress<T> {
    pub fn new(chain: &Chain<T>) -> Self {
        Self { best: chain.now.clone() }
    }

    /// Calls `iterate` with the number of iterations in a row that have gained nothing, until
    /// there have been `patience` of them.
    #[inline(always)]
    pub fn run(
        &mut self,
        chain: &mut Chain<T>,
        aiming: Aiming,
        until: u32,
        patience: u32,
        mut iterate: impl FnMut(&mut Chain<T>, u32),
    ) -> Ending {
        if aiming.has_arrived(chain) {
            return Ending::Arrived;
        }
        let mut best = aiming.error(chain);
        let (mut idle, mut gain) = (0, best);
        self.best.copy_from_slice(&chain.now);
        while chain.iteration < until && idle < patience {
            chain.iteration += 1;
            iterate(chain, idle);
            if aiming.has_arrived(chain) {
                return Ending::Arrived;
            }
            let error = aiming.error(chain);
            if error < best - chain.least_gain(best) {
                (idle, gain, best) = (0, (best - error) / T::of(f64::from(idle + 1)), error);
                self.best.copy_from_slice(&chain.now);
            } else {
                idle += 1;
            }
        }
        chain.restore(&self.best);
        if idle < patience { Ending::spent(gain, best) } else { Ending::Stalled }
    }
}

/// How a sweep shares the work among the joints.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep<T> {
    /// A joint with `k` joints left in the sweep, itself included, takes `spread / k` of its turn,
    pub spread: T,
    /// but never more than this.
    pub most: T,
    /// The largest turn of a joint in one sweep, as a [`Quat::turn`].
    pub cap: T,
    /// How much less than the tip the root takes, from 0 to 1.
    pub taper: T,
}

impl<T: Real> Sweep<T> {
    /// Shares the bend along the chain, and overshoots to make up for the slow creep of CCD.
    pub fn shared() -> Self {
        Self { spread: T::of(1.9), most: T::of(1.5), cap: T::of(f64::INFINITY), taper: T::zero() }
    }

    /// With no overshoot, no turn can make things worse.
    pub fn careful(self) -> Self {
        Self { most: T::one(), ..self }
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

        for index in (0..=tip).rev() {
            let (link, at) = (&chain.links[index], chain.now[index]);
            let (mut core, mut moved) = (at.core, false);
            if index < turning && link.turns() {
                let share = (self.spread / left).at_most(self.most) * strength * link.give;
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
                let share = (self.spread / (left + T::one())).at_most(self.most.at_most(T::one()));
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
