//! The turns of a leg's joints that carry out its correction.

use super::{
    Turn, UP, Vector,
    animated::{Animated, LegPose},
};
use crate::math::{HalfAngle, Lanes, Quat, Vec3};

/// What a leg has to do, after the body has moved.
pub(super) struct Bending<L> {
    /// From the hip to the ankle, as the body was before it tilted.
    pub line: Vec3<L>,
    /// The body's, if that of any lane is turned.
    pub tilt: Option<Quat<L>>,
    /// The knee's axis, in its parent's axes.
    pub hinge: Vec3<L>,
    /// As in a [`LegCorrection`](super::correction::LegCorrection).
    pub turn: Vec3<L>,
    pub toe: Vec3<L>,
    pub yaw: L,
}

impl<L: Lanes<One = f32>> Bending<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn blank(zero: L) -> Self {
        let none = Vector::zero().splat(zero);
        Self { line: none, tilt: None, hinge: none, turn: none, toe: none, yaw: zero }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_tilt(&mut self, lane: usize, tilt: Turn) {
        self.tilt.get_or_insert(Turn::identity().splat(self.yaw)).set_lane(lane, tilt);
    }

    /// What to put before the local rotations of the hip, the knee, the ankle and the toe.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn rotates(&self, Animated { pose, parents }: &Animated<L>) -> [Quat<L>; 4] {
        let (turn, zero) = (Quat::from_rotation_vector(self.turn), self.yaw.like(0.0));
        let carried = match self.tilt {
            Some(tilt) => tilt.inverse() * turn,
            None => turn,
        };
        let knee = bend(pose, parents[1].turn.rotate(self.hinge), self.line.length_squared());
        let bent = pose.thigh + knee.rotate(pose.shin);
        let hip = if L::any(zero.below(self.yaw.unsigned())) {
            let yaw = Quat::about(UP.splat(zero), HalfAngle::from_approx_angle(self.yaw));
            Quat::between(yaw.rotate(bent), self.line) * yaw
        } else {
            Quat::between(bent, self.line)
        };
        let mut toe = Turn::identity().splat(zero);
        if L::any(zero.below(self.toe.length_squared())) {
            toe = parents[3].localised(Quat::from_rotation_vector(turn.unrotate(self.toe)));
        }
        let ankle = (hip * knee).inverse() * carried;
        [parents[0].localised(hip), parents[1].localised(knee), parents[2].localised(ankle), toe]
    }
}

/// The turn about `axis` that puts the ankle at a squared distance from the hip.
///
/// The axis is the knee's usual one, and not that of this pose, which says little when it is straight.
#[cfg_attr(not(debug_assertions), inline(always))]
fn bend<L: Lanes>(leg: &LegPose<L>, axis: Vec3<L>, distance_squared: L) -> Quat<L> {
    let (zero, one) = (axis.x.like(0.0), axis.x.like(1.0));
    // The cosine of the deepest bend.
    let folded = one.like(-0.92);
    let along = leg.thigh.dot(axis) * leg.shin.dot(axis);
    let (x, y) = (leg.thigh.dot(leg.shin) - along, leg.thigh.cross(leg.shin).dot(axis));
    let radius = (x * x + y * y).square_root() + one.like(1e-12);
    let gain = one.like(0.5) * (distance_squared - (leg.thigh + leg.shin).length_squared());
    let cosine = ((x + gain) / radius).within(folded.at_most(x / radius), one);
    // From the change, so that a straight knee that should stay so is not bent by rounding.
    let squared = ((y * y - gain * (x + x + gain)) / (radius * radius)).within(zero, one);
    let sine = L::select(folded.below(cosine), squared, one - cosine * cosine).square_root();
    let (own, mut wanted) =
        (HalfAngle::raw_of_point(x, y, radius), HalfAngle::raw_of_point(cosine, sine, one));
    if L::rarely(y.below(zero)) {
        // The clip bends the knee backward. It stays so until it is asked to bend much more.
        let (from, to) = (own.unit().approx_angle(), wanted.unit().approx_angle());
        let staying = one - ((to + from) / one.like(0.3)).smooth_step();
        let backward = HalfAngle::from_approx_angle(to + (from + from) * staying);
        wanted = HalfAngle::select(y.below(zero), backward, wanted);
    }
    Quat::about(axis, wanted.plus(own.negated())).unit()
}
