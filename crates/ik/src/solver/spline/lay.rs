//! Lays a loaded chain along its curve, and says how well that went.

use alloc::vec::Vec;

use super::curve::{Curve, Place};
use crate::{
    Report,
    math::{HalfAngle, Quat, Real, Vec3},
    rig::freedom::{Angular, Stop},
    solver::{
        chain::{Chain, Ending},
        miss::{Cause, Fault},
        tracking::{Attempt, Strategy, Tracked},
    },
};

#[derive(Clone, Debug)]
pub(super) struct Layout<T: Real> {
    /// The root and then each goal, in chain space.
    points: Vec<Vec3<T>>,
    bones: Vec<Bone<T>>,
    /// The radians of twist that the goal adds along the whole chain, in chain space.
    pub twist: T,
}

/// The stretch from one link that rotates to the next, or to the tip.
#[derive(Clone, Debug)]
struct Bone<T: Real> {
    links: [usize; 2],
    length: T,
    /// Where its end should be.
    place: Place<T>,
    point: Vec3<T>,
}

impl<T: Real> Tracked<T> for Layout<T> {
    const STRATEGY: Strategy = Strategy::Cold;

    fn attempt(&mut self, chain: &mut Chain<T>, attempt: Attempt<T>) -> Ending {
        if attempt == Attempt::Cold {
            self.lay(chain);
        }
        Ending::Stalled
    }
}

impl<T: Real> Layout<T> {
    pub fn new(chain: &Chain<T>) -> Self {
        let tip = chain.links.len() - 1;
        let ends: Vec<_> =
            (0..tip).filter(|&link| chain.links[link].rotates()).chain([tip]).collect();
        let bone = |pair: &[usize]| Bone {
            links: [pair[0], pair[1]],
            length: T::zero(),
            place: Place::default(),
            point: Vec3::zero(),
        };
        let points = alloc::vec![Vec3::zero(); chain.targets.len() + 1];
        Self { points, bones: ends.windows(2).map(bone).collect(), twist: T::zero() }
    }

    /// Finds where each bone should end.
    pub fn plan(&mut self, chain: &Chain<T>) {
        let at = |link: usize| chain.current[link].chain_position;
        self.points[0] = at(self.bones.first().map_or(0, |bone| bone.links[0]));
        for (point, target) in self.points[1..].iter_mut().zip(&chain.targets) {
            *point = target.requested.position.unwrap_or_default();
        }
        let (curve, mut place) = (Curve(&self.points), Place::default());
        for bone in &mut self.bones {
            bone.length = (at(bone.links[1]) - at(bone.links[0])).length();
            if bone.length > T::zero() {
                place = curve.step(place, bone.length);
            }
            (bone.place, bone.point) = (place, curve.point(place));
        }
    }

    fn lay(&self, chain: &mut Chain<T>) {
        let (tip, target) = (chain.links.len() - 1, &chain.targets[chain.targets.len() - 1]);
        let post = chain.links[tip].post_rotation.unwrap_or_default();
        let (weight, rotation) =
            (target.weight, target.requested.rotation.map(|it| it * post.inverse()));
        if weight == T::zero() {
            return;
        }
        let turn =
            |chain: &Chain<T>| rotation.map(|it| it * chain.current[tip].chain_rotation.inverse());
        let mut twist = self.twist;
        if let Some(last) =
            self.bones.iter().rfind(|bone| rotation.is_some() && bone.length > T::zero())
        {
            self.aim_bones(chain, twist);
            let Quat { v, w } = turn(chain).unwrap_or_default().shortest();
            twist += HalfAngle { cos: w, sin: v.dot(last.direction(chain)) }.radians();
            chain.restart();
        }
        self.aim_bones(chain, twist);
        turn(chain).into_iter().for_each(|turn| chain.rotate(tip, turn));
        chain.update_kinematics();
        if weight < T::one() {
            chain.ease_toward_start(T::one() - weight);
        }
    }

    /// Each bone swings by the least that points it at its place, and takes its share of the twist by its length.
    fn aim_bones(&self, chain: &mut Chain<T>, twist: T) {
        let length = self.bones.iter().fold(T::of(T::TINY), |sum, bone| sum + bone.length);
        for bone in self.bones.iter().filter(|bone| bone.length > T::zero()) {
            let [first, last] = bone.links;
            let roll =
                Quat::about(bone.direction(chain), HalfAngle::of(twist * bone.length / length));
            chain.rotate(first, bone.swing(chain) * roll);
            // Only the next bone is read before it moves, so the rest need not be placed yet.
            let next = self.bones.partition_point(|it| it.links[0] < last);
            let mut below = self.bones[next..].iter().filter(|it| it.length > T::zero());
            (first..=below.next().map_or(last, |it| it.links[1]))
                .for_each(|link| chain.update_link(link));
        }
        chain.update_kinematics();
    }

    /// The report for the stretch of the curve that leads up to one goal.
    pub fn report(&self, chain: &Chain<T>, goal: usize) -> Report<T> {
        let (tip, target) = (chain.links.len() - 1, &chain.targets[goal]);
        let off = |bone: &Bone<T>| {
            chain.space.length_out(bone.point - chain.current[bone.links[1]].chain_position)
        };
        let is_last = goal + 1 == chain.targets.len();
        let own =
            self.bones.iter().filter(|it| it.place.span == goal || is_last && it.place.span > goal);
        let astray = own.map(off).fold(T::zero(), T::max);
        let ends_early = self.bones.last().is_none_or(|bone| bone.place.span <= goal);
        let to_goal = self.points[goal + 1] - chain.current[tip].chain_position;
        let short = if ends_early { chain.space.length_out(to_goal) } else { T::zero() };
        let left = target.requested.rotation.map(|it| {
            let own = chain.current[tip].chain_rotation
                * chain.links[tip].post_rotation.unwrap_or_default();
            it * own.inverse()
        });
        let left = left.unwrap_or_default();
        let misses_position = astray.max(short) > target.tolerance;
        let misses_angle = left.v.length() > chain.tolerance.half_angle_sine();
        let fault = (misses_position || misses_angle).then(|| {
            let stopped = self.bones.iter().find(|bone| off(bone) > target.tolerance);
            let (cause, link) = match stopped.filter(|_| astray > target.tolerance) {
                _ if chain.is_swinging() => (Cause::Swinging, tip),
                _ if target.weight < T::one() => (Cause::Weight, tip),
                Some(bone) => (refusal(chain, bone.links[0], bone.swing(chain)), bone.links[0]),
                None if misses_position => (Cause::TooFar, tip),
                None => (refusal(chain, tip, left), tip),
            };
            Fault { cause, joint: chain.links[link].joint, misses_position, misses_angle }
        });
        let errors = [astray.max(short), left.rotation_vector().length()];
        Report { swinging: chain.is_swinging(), ..Report::new(errors, 1, fault) }
    }
}

impl<T: Real> Bone<T> {
    fn direction(&self, chain: &Chain<T>) -> Vec3<T> {
        let [from, to] = self.links.map(|link| chain.current[link].chain_position);
        (to - from).unit()
    }

    fn swing(&self, chain: &Chain<T>) -> Quat<T> {
        Quat::between(
            self.direction(chain),
            self.point - chain.current[self.links[0]].chain_position,
        )
    }
}

/// Why a link does not take a further rotation in chain space.
fn refusal<T: Real>(chain: &Chain<T>, link: usize, wanted: Quat<T>) -> Cause<T> {
    let (angular, at) = (&chain.links[link].freedom.angular, &chain.current[link]);
    let mut cause = match angular {
        _ if !chain.links[link].rotates() => return Cause::Stop(Stop::Fixed),
        Angular::Hinge(_) => Cause::OffHinge,
        _ if chain.uneven.is_some() => Cause::UnevenScale,
        _ => Cause::Stalled,
    };
    let (mut most, mut index) = (T::zero(), 0);
    angular.motions(at.core, at.chain_rotation, |motion| {
        let pull = motion.axis.dot(wanted.rotation_vector());
        let is_high = pull > T::zero();
        let refused = pull.abs() - motion.room[usize::from(is_high)].abs();
        if refused > most {
            (most, cause) = (refused, Cause::Stop(angular.stop(at.core, index, is_high)));
        }
        index += 1;
    });
    cause
}
