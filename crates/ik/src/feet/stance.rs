//! Makes a pose that stands, for a generated walk to start from.

use super::legs::{Leg, Legs};
use crate::{
    Body, Ccd, Error, Goal, Limb, Pose, Real, Skeleton, TwoBone,
    math::{Lane, Quat, Vec3},
};

type Vector = Vec3<f64>;

/// A biped's leg that is farther out than this from under its hip is splayed. These lengths are in legs.
const WIDEST: f64 = 0.2;
/// Feet that are farther than this from side by side are in a stride.
const STRIDE: f64 = 0.05;
/// A body whose feet are farther than this from the origin would be swung round it in a turn.
const OFF_CENTRE: f64 = 0.5;
/// A foot that is within this of the floor is on it.
const FLUSH: f64 = 0.003;
/// A body on more legs has no room to step if they are all straighter than the first share, and is bent to the second.
const STRAIGHT: [f64; 2] = [0.995, 0.75];

/// The same body in a pose that stands on its floor, which a [generated](super::Motion::generated) walk needs.
///
/// A body's own pose often does not. A robot may rest with its legs straight, and a capture with them splayed, in mid-stride, below
/// the floor or far from the origin. A pose that already stands is kept.
///
/// # Errors
/// As for [`Planter::new`](super::Planter::new).
pub fn standing<T: Real>(skeleton: &Skeleton<T>, body: &Body<T>) -> Result<Body<T>, Error> {
    let legs = Legs::new(skeleton, body)?;
    let mut stance = Stance { skeleton, body, legs: &legs, pose: body.pose().clone() };
    if legs.is_erect() { stance.close_legs() } else { stance.bend_legs() }?;
    stance.centre();
    stance.land()?;
    Ok(Body { pose: stance.pose, ..body.clone() })
}

/// A pose that is being made. Everything is in model space.
struct Stance<'a, T: Real> {
    skeleton: &'a Skeleton<T>,
    body: &'a Body<T>,
    legs: &'a Legs<T>,
    pose: Pose<T>,
}

impl<'a, T: Real> Stance<'a, T> {
    fn each(&self) -> impl Iterator<Item = (&'a Limb, &'a Leg)> + use<'a, T> {
        self.body.legs().iter().zip(&self.legs.each)
    }

    /// Its left, up and forward.
    fn axes(&self) -> [Vector; 3] {
        Vector::axes().map(|it| self.legs.upright.rotation.unrotate(it))
    }

    fn at(&self, joint: usize) -> Vector {
        self.skeleton.model_transform(&self.pose, joint).position().map(T::widen).into()
    }

    /// Moves a leg's ankle by a `shift`, and with a `turn` keeps its foot's rotation but for that.
    fn step(&mut self, limb: &Limb, shift: Vector, turn: Option<Quat<f64>>) -> Result<(), Error> {
        let own = Quat::from(self.skeleton.model_transform(&self.pose, limb.end()).rotation());
        let goal = Goal::at((self.at(limb.end()) + shift).cast::<T>());
        let turned = turn.map_or(goal, |it| goal.rotation(it.cast() * own));
        TwoBone::for_limb(self.skeleton, limb)?.solve(&mut self.pose, turned);
        // A robot's hip is several hinges, of which a two-bone solve turns only the first.
        if self.legs.each.iter().any(|it| !it.hip_hinges.is_empty()) {
            Ccd::new(self.skeleton, limb.root(), limb.end())?.solve(&mut self.pose, goal);
        }
        Ok(())
    }

    /// Brings a biped's feet under it, side by side.
    fn close_legs(&mut self) -> Result<(), Error> {
        let ([left, up, forward], length) = (self.axes(), self.legs.upright.leg);
        for (limb, _) in self.each() {
            let line = self.at(limb.end()) - self.at(limb.root());
            if line.dot(left).abs() > WIDEST * length && line.dot(up) < -0.85 * length {
                self.step(limb, line.across(left).unit() * line.length() - line, None)?;
            }
        }
        let [one, other] = self.body.legs() else { return Ok(()) };
        if (self.at(one.end()) - self.at(other.end())).across(left).length() <= STRIDE * length {
            return Ok(());
        }
        for (limb, leg) in self.each() {
            let ankle = self.at(limb.end());
            let foot = self.at(limb.toe().unwrap_or(limb.end())) - ankle;
            let rise = f64::from(leg.standing[1] - leg.standing[0]) * length;
            let flat = forward * (foot.length_squared() - rise * rise).at_least(0.0).square_root()
                + up * rise;
            let pitch = Quat::between(foot.across(left), flat);
            let turn = Quat::between(pitch.rotate(foot), flat) * pitch;
            self.step(limb, self.at(limb.root()) - up * (0.99 * length) - ankle, Some(turn))?;
        }
        Ok(())
    }

    fn bend_legs(&mut self) -> Result<(), Error> {
        let up = self.axes()[1];
        let is_straight = |(limb, _): (&Limb, _)| {
            let [hip, knee, ankle] = [limb.root(), limb.mid(), limb.end()].map(|it| self.at(it));
            // A robot's thigh is set out from its hip, which is no bend.
            let [thigh, shin] = [knee - hip, ankle - knee].map(|it| it.across(self.axes()[0]));
            !limb.is_one_bone()
                && (thigh + shin).dot(-up) > STRAIGHT[0] * (thigh.length() + shin.length())
        };
        if self.each().all(is_straight) {
            for (limb, _) in self.each() {
                self.step(
                    limb,
                    up * ((1.0 - STRAIGHT[1]) * self.legs.upright.leg),
                    Some(Quat::identity()),
                )?;
            }
        }
        Ok(())
    }

    fn shift(&mut self, by: Vector) {
        let trunk = self.legs.trunk;
        let parent = self.skeleton.joints()[trunk].parent();
        let parent = parent.map(|it| self.skeleton.model_transform(&self.pose, it));
        self.pose[trunk].translation +=
            parent.unwrap_or_default().inverse_direction(by.cast::<T>()).unwrap_or_default();
    }

    fn centre(&mut self) {
        let sum = self.each().fold(Vector::zero(), |sum, (limb, _)| sum + self.at(limb.end()));
        let middle = sum.across(self.axes()[1]) * (1.0 / self.legs.each.len() as f64);
        if middle.length() > OFF_CENTRE * self.legs.upright.leg {
            self.shift(-middle);
        }
    }

    /// Lowers or raises the body until its highest foot is on the floor, and takes the other feet there too.
    fn land(&mut self) -> Result<(), Error> {
        let (up, length) = (self.axes()[1], self.legs.upright.leg);
        let gap = |own: &Self, (limb, leg): (&Limb, &Leg)| {
            let ankle =
                own.skeleton.model_transform(&own.pose, limb.end()).point(limb.offset::<T>());
            Vector::from(ankle.map(T::widen)).dot(up)
                - f64::from(leg.standing[0] + own.legs.floor) * length
        };
        let highest = self.each().map(|it| gap(self, it)).fold(f64::MIN, f64::max);
        if highest.abs() > FLUSH * length {
            self.shift(up * -highest);
        }
        for it @ (limb, _) in self.each() {
            let gap = gap(self, it);
            if gap.abs() > FLUSH * length {
                self.step(limb, up * -gap, Some(Quat::identity()))?;
            }
        }
        Ok(())
    }
}
