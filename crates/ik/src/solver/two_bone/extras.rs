//! How the fast path takes an offset, a weight, a twist or a pole from the tip: as a plain goal for another point.

use crate::{
    Goal, Pole,
    math::{HalfAngle, Lanes, Quat, Real, Vec3},
    solver::local_goal::LocalGoal,
};

/// What a goal has beyond a position, a rotation and a pole.
#[derive(Clone, Copy)]
pub(super) struct Extras<L> {
    /// This and the next are in the tip's own frame, and are zero if the goal has none.
    pub offset: Vec3<L>,
    pub toes: Vec3<L>,
    pub weight: L,
    /// The twist that is left at that weight.
    pub twist: HalfAngle<L>,
    /// 1 if the goal has a rotation, and 0 if only another lane's has.
    pub has_rotation: L,
}

impl<T: Real> Extras<T> {
    #[inline(always)]
    pub fn new(goal: &Goal<T>) -> Self {
        let twist = goal.twist * goal.weight;
        Self {
            offset: goal.offset,
            toes: if let Some(Pole::FromTip(toes)) = goal.pole { toes } else { Vec3::zero() },
            weight: goal.weight,
            twist: if twist == T::zero() { HalfAngle::zero() } else { HalfAngle::of(twist) },
            has_rotation: if goal.rotation.is_some() { T::one() } else { T::zero() },
        }
    }
}

/// The tip as it comes in, in the root's frame.
pub(super) struct Tip<L> {
    pub position: Vec3<L>,
    pub rotation: Quat<L>,
    pub scale: Vec3<L>,
}

/// What is left over when a goal has been made plain, in the root's frame.
#[derive(Clone, Copy)]
pub(super) struct Reduced<L> {
    /// What the offset adds to the lower bone. That is nothing if the goal turns the tip.
    pub extension: Vec3<L>,
    pub offset_length: L,
    /// The position that was asked for, and the vector to it from the faded one.
    pub requested: Vec3<L>,
    pub withheld: Vec3<L>,
    /// The rotation from the faded rotation to the one that was asked for.
    pub unturned: Quat<L>,
}

impl<L: Lanes> Extras<L> {
    /// Whether there is more to them than a twist.
    #[inline(always)]
    pub fn depend_on_tip(&self) -> bool {
        let sizes = self.offset.length_squared() + self.toes.length_squared();
        L::any(!sizes.below(sizes.like(L::TINY)) | self.weight.below(sizes.like(1.0)))
    }

    /// Fades a goal that is in the root's frame, and gives it its pole. If it turns the tip, it becomes a goal for the
    /// tip's own origin.
    #[inline(always)]
    pub fn reduce(&self, goal: &mut LocalGoal<L>, tip: &Tip<L>) -> Reduced<L> {
        let (zero, one) = (self.weight.like(0.0), self.weight.like(1.0));
        let (nothing, turns) = (Vec3::new(zero, zero, zero), self.has_rotation.is_set());
        let (requested, offset) = (goal.position, self.offset.scaled(tip.scale));
        let mut extension = tip.rotation.rotate(offset);
        let mut rotation = tip.rotation;
        if let Some(wanted) = goal.rotation {
            rotation = Quat::select(turns, wanted.unit(), rotation);
        }
        if L::any(self.toes.length_squared().is_set()) {
            goal.pole += rotation.rotate(self.toes.scaled(tip.scale));
        }
        let withheld = (requested - tip.position - extension) * (one - self.weight);
        let mut unturned = Quat { v: nothing, w: one };
        if goal.rotation.is_some() && L::any(self.weight.below(one) & turns) {
            let (wanted, mut turn) = (rotation, rotation * tip.rotation.inverse());
            for lane in (0..L::LANES).filter(|&lane| self.weight.lane(lane) < one.lane(lane)) {
                turn.set_lane(lane, turn.lane(lane).fraction(self.weight.lane(lane)));
            }
            rotation = turn * tip.rotation;
            unturned = wanted * rotation.inverse();
        }
        goal.position -= withheld;
        if goal.rotation.is_some() {
            goal.position -= Vec3::select(turns, rotation.rotate(offset), nothing);
            (goal.rotation, extension) = (Some(rotation), Vec3::select(turns, nothing, extension));
        }
        // A pole that is a point is measured from the goal, and must not move with it.
        goal.pole += (requested - goal.position) * goal.pole_is_point;
        Reduced { extension, offset_length: offset.length(), requested, withheld, unturned }
    }
}
