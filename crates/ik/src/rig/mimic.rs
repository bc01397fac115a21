//! Joints that are geared together.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use super::{
    Limit, LocalPose, Skeleton,
    axis::{SingleAxis, unwrap_into, unwrap_near},
    freedom::Stop,
};
use crate::{Error, math::Real};

/// When the followers can all turn without end, the leader's whole turns are found by trying this many each way.
const MOST_COUNTED_TURNS: i32 = 32;

/// A follower within these radians of where its leader wants it agrees with it.
const AGREEMENT: f64 = 1e-3;

/// A leader and all the joints that [mimic](Limit::mimicking) it, directly or through one another. They have one
/// degree of freedom between them, which is the leader's [coordinate](crate::Joint::coordinate).
///
/// Solvers keep them together. After a clip or your own code has moved a leader, call [`apply`](Self::apply).
///
/// ```
/// use ik::{Dls, DlsGoal, Joint, Limit, Skeleton, Transform};
///
/// let (stage, ahead) = (Limit::slider([1.0, 0.0, 0.0], 0.0..=0.5), Transform::from_translation([0.1, 0.0, 0.0]));
/// let telescope = Skeleton::new([
///     Joint::new("first", None, ahead).with_limit(stage),
///     Joint::new("second", Some(0), ahead).with_limit(stage.mimicking(0, 1.0, 0.0)),
/// ])?;
///
/// let mut pose = telescope.rest_pose();
/// assert!(Dls::new(&telescope, 0, &[1])?.solve(&mut pose, &[DlsGoal::at([1.0_f32, 0.0, 0.0])])[0].reached());
/// assert!(telescope.mimics()[0].coordinates(&pose).all(|(_, slid)| (slid - 0.4).abs() < 1e-3));
/// # Ok::<(), ik::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mimic<T: Real = f32> {
    /// The leader comes first.
    pub(crate) members: Vec<Member<T>>,
    /// The leader's coordinates at which all are in their ranges. It is infinite if they have no stops.
    pub(crate) range: [T; 2],
    /// For each end of that range, the joint that stops there and its stop.
    pub(crate) stops: [(usize, Stop<T>); 2],
}

/// One joint of a [`Mimic`], whose coordinate is `multiplier * leader's + offset`.
#[derive(Clone, Debug)]
pub(crate) struct Member<T: Real> {
    pub joint: usize,
    pub axis: SingleAxis<T>,
    pub multiplier: T,
    offset: T,
}

impl<T: Real> Member<T> {
    /// Its coordinate when the leader's is `led`.
    pub fn follow(&self, led: T) -> T {
        self.multiplier * led + self.offset
    }

    /// The leader's coordinate when its own is `own`.
    fn lead(&self, own: T) -> T {
        (own - self.offset) / self.multiplier
    }

    fn stop(&self, end: usize) -> (usize, Stop<T>) {
        let at = self.axis.range[end];
        (self.joint, if self.axis.slides { Stop::Slider(at) } else { Stop::Hinge(at) })
    }

    /// Whether it is a hinge with no stops.
    fn is_wheel(&self) -> bool {
        let [low, high] = self.axis.range;
        !self.axis.slides && high - low >= T::two_pi() - T::of(2e-6)
    }

    fn measure<U: Real>(&self, pose: &(impl LocalPose<U> + ?Sized)) -> T {
        self.axis.measure(&pose.local(self.joint).cast())
    }
}

impl<T: Real> Mimic<T> {
    /// Fails with a follower whose range leaves the leader no place.
    fn new(members: Vec<Member<T>>) -> Result<Self, usize> {
        let (leader, endless) = (&members[0], T::of(f64::INFINITY));
        let (mut range, mut stops) = ([-endless, endless], [0, 1].map(|end| leader.stop(end)));
        // If a whole turn of the leader brings every joint back to where it was, nothing ever stops.
        let repeats = members.iter().all(|it| it.is_wheel() && it.multiplier.fract() == T::zero());
        let bounding = members.iter().skip(usize::from(leader.is_wheel())).filter(|_| !repeats);
        for member in bounding.filter(|it| it.multiplier != T::zero()) {
            let [low, high] = if member.multiplier > T::zero() { [0, 1] } else { [1, 0] };
            let [least, most] = [low, high].map(|end| member.lead(member.axis.range[end]));
            // Ranges that were made from one another differ by rounding, and then the leader's counts.
            let slack = (least.abs() + most.abs()) * T::of(8.0 * T::ROUNDING);
            if least > range[1] + slack || most < range[0] - slack {
                return Err(member.joint);
            }
            if least > range[0] + slack {
                (range[0], stops[0]) = (least.min(range[1]), member.stop(low));
            }
            if most < range[1] - slack {
                (range[1], stops[1]) = (most.max(range[0]), member.stop(high));
            }
        }
        Ok(Self { members, range, stops })
    }

    /// The index of the joint that the others follow.
    pub fn leader(&self) -> usize {
        self.members[0].joint
    }

    /// The indices of those that follow it.
    pub fn followers(&self) -> impl Iterator<Item = usize> {
        self.members[1..].iter().map(|member| member.joint)
    }

    /// Moves the followers to match their leader, in a local pose.
    ///
    /// A rotation does not count whole turns. Where the leader's range has room for several, it is taken to be
    /// on the turn that the followers were on.
    ///
    /// # Panics
    /// If the pose lacks one of the joints.
    pub fn apply<U: Real>(&self, pose: &mut (impl LocalPose<U> + ?Sized)) {
        let led = self.coordinate(pose);
        if led.is_finite() {
            write(&self.members[1..], pose, led);
        }
    }

    /// Puts the leader at a coordinate, which may be many turns, and the followers where that has them.
    ///
    /// # Panics
    /// If the pose lacks one of the joints.
    pub fn set<U: Real>(&self, pose: &mut (impl LocalPose<U> + ?Sized), coordinate: T) {
        write(&self.members, pose, coordinate);
    }

    /// The index and the coordinate of the leader, and then of each follower, with whole turns counted.
    ///
    /// # Panics
    /// If the pose lacks one of the joints.
    pub fn coordinates(
        &self,
        pose: &(impl LocalPose<T> + ?Sized),
    ) -> impl Iterator<Item = (usize, T)> {
        let (led, repeats) = (self.coordinate(pose), !self.range[0].is_finite());
        self.members.iter().enumerate().map(move |(index, member)| {
            let own = match member.axis.slides || repeats {
                true => member.axis.coordinate(&pose.local(member.joint)),
                false if index == 0 => led,
                false => unwrap_into(member.measure(pose), member.axis.range, member.follow(led)),
            };
            (member.joint, own)
        })
    }

    /// The leader's coordinate, with whole turns counted.
    pub(crate) fn coordinate<U: Real>(&self, pose: &(impl LocalPose<U> + ?Sized)) -> T {
        let (leader, followers) = (&self.members[0], &self.members[1..]);
        let measured = leader.measure(pose);
        if leader.axis.slides {
            return measured;
        }
        let counts_turns = |it: &&Member<T>| it.multiplier != T::zero() && it.axis.is_unambiguous();
        if !self.range[0].is_finite() {
            return unwrap_near(measured, T::zero());
        } else if let Some(counter) = followers.iter().find(counts_turns) {
            let near = counter.lead(counter.axis.coordinate(&pose.local(counter.joint).cast()));
            let near = if near.is_finite() { near } else { measured };
            return unwrap_into(measured, self.range, near);
        }
        let agrees = |led: &T| {
            let off = |it: &Member<T>| unwrap_near(it.measure(pose) - it.follow(*led), T::zero());
            (self.range[0]..=self.range[1]).contains(led)
                && followers.iter().all(|it| it.axis.slides || off(it).abs() < T::of(AGREEMENT))
        };
        let nearest = unwrap_into(measured, self.range, T::zero());
        let counts = (0..=MOST_COUNTED_TURNS).flat_map(|count| [count, -count]);
        let mut candidates = counts.map(|count| nearest + T::two_pi() * T::of(count.into()));
        candidates.find(agrees).unwrap_or(nearest)
    }

    /// The leader's coordinate in the middle of the range, or 0 if there are no stops.
    pub(crate) fn middle(&self) -> T {
        Some((self.range[0] + self.range[1]) * T::of(0.5)).filter(T::is_finite).unwrap_or(T::zero())
    }
}

fn write<T: Real, U: Real>(members: &[Member<T>], pose: &mut (impl LocalPose<U> + ?Sized), led: T) {
    for member in members {
        let local = member.axis.moved(member.axis.rest, member.follow(led)).cast();
        match member.axis.slides {
            true => pose.set_translation(member.joint, local.translation),
            false => pose.set_rotation(member.joint, local.rotation),
        }
    }
}

impl<T: Real> Skeleton<T> {
    /// Each leader with the joints that mimic it. It searches, so keep the answer.
    pub fn mimics(&self) -> Vec<Mimic<T>> {
        // A skeleton for which this fails is refused as it is made.
        self.find_mimics().unwrap_or_default()
    }

    pub(super) fn find_mimics(&self) -> Result<Vec<Mimic<T>>, Error> {
        let joints = self.joints();
        if !joints.iter().any(|joint| matches!(joint.limit(), Limit::Mimic { .. })) {
            return Ok(Vec::new());
        }
        // For each joint, the leader at the head of its line, and its multiplier and offset from that one.
        let (mut ratios, mut reached_from) = (vec![None; joints.len()], vec![None; joints.len()]);
        let (mut groups, mut line) = (BTreeMap::<usize, Vec<Member<T>>>::new(), Vec::new());
        for start in 0..joints.len() {
            let mut head = start;
            while let (None, &Limit::Mimic { leader, multiplier, offset, .. }) =
                (ratios[head], joints[head].limit())
            {
                if reached_from[head].replace(start) == Some(start) {
                    let problem = "it is in a loop of joints that mimic one another";
                    return Err(self.bad_joint(head, problem));
                }
                line.push((head, multiplier, offset));
                head = leader;
            }
            let (leader, mut multiplier, mut offset) =
                ratios[head].unwrap_or((head, T::one(), T::zero()));
            for (joint, own_multiplier, own_offset) in line.drain(..).rev() {
                (multiplier, offset) =
                    (multiplier * own_multiplier, offset * own_multiplier + own_offset);
                if !(multiplier + offset).is_finite() {
                    return Err(self.bad_joint(joint, "its multiplier or its offset is not finite"));
                }
                ratios[joint] = Some((leader, multiplier, offset));
                let member = |joint: usize, multiplier, offset| {
                    Some(Member { joint, axis: joints[joint].single_axis()?, multiplier, offset })
                };
                if let Some(first) = member(leader, T::one(), T::zero()) {
                    let group = groups.entry(leader).or_insert_with(|| vec![first]);
                    group.extend(member(joint, multiplier, offset));
                }
            }
        }
        let refusal =
            |joint| self.bad_joint(joint, "no place in its leader's range has it in its own");
        groups.into_values().map(|members| Mimic::new(members).map_err(refusal)).collect()
    }
}
