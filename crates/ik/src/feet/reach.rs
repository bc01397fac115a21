//! How far a leg may straighten, and the correction that takes it to its goal.

use super::{
    Vector,
    animated::LegPose,
    correction::LegCorrection,
    heel::{Heel, Rolled, Rolling, Stand},
    legs::Leg,
    twist_of,
};
use crate::math::{Lane, Lanes, Vec3};

/// Shares of the leg's length. Near straight, a knee moves many times as far as its ankle, and pops.
const COMFORT: f64 = 0.98;
const COMFORT_WHEN_STEEP: f64 = 0.96;
const STRETCH: f64 = 0.985;

/// A leg at some time ahead.
#[derive(Clone, Copy, Debug)]
pub(super) struct AimAxis {
    /// As the clip has it.
    pub hip: Vector,
    pub ankle: Vector,
    pub floor: Vector,
    /// The clip's distance from hip to ankle.
    pub own_reach: f32,
    pub steepness: f32,
}

/// The farthest that the ankle should be from the hip. With no `care`, a straighter clip is left so.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn comfortable<L: Lane>(length: L, own_reach: L, steepness: L, care: L) -> L {
    let comfort =
        length * (care.like(COMFORT) + care.like(COMFORT_WHEN_STEEP - COMFORT) * steepness);
    comfort + (own_reach - comfort).at_least(care.like(0.0)) * (care.like(1.0) - care)
}

/// A leg, and what is asked of it in one frame.
pub(super) struct Fitting<L> {
    /// Where the body's correction puts it.
    pub hip: Vec3<L>,
    pub goal: Stand<L>,
    pub heel: Heel<L>,
    pub care: L,
    /// Negative in the first frame.
    pub dt: L,
}

impl<L: Lanes<One = f32>> Fitting<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn blank(zero: L) -> Self {
        let (goal, heel) = (Stand::blank(zero), Heel::blank(zero));
        Self { hip: goal.ankle, goal, heel, care: zero, dt: zero }
    }

    /// Moves the heel on. Gives the correction that takes the leg to its goal, and how far short it falls.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fit(&mut self, leg: &Leg, pose: &LegPose<L>) -> (LegCorrection<L>, L) {
        let Self { hip, care, dt, ref goal, .. } = *self;
        let (bones, own_reach) =
            ([pose.thigh.length(), pose.shin.length()], (pose.thigh + pose.shin).length());
        let (length, zero) = (bones[0] + bones[1], care.like(0.0));
        let Rolled { ankle, turn, toe } = if leg.toe.is_some() && L::any(zero.below(care)) {
            let comfort = comfortable(length, own_reach, goal.steepness, care);
            let (rolling, mut heel) = (Rolling::new(pose, goal, hip), self.heel);
            let angle = heel.follow(rolling.needed(leg, bones, comfort), goal.is_down.is_set(), dt);
            self.heel = Heel::select(zero.below(care), heel, self.heel);
            rolling.roll(angle, care)
        } else {
            Rolled::not(goal)
        };
        let (line, soft) = (ankle - hip, (zero.like(STRETCH) * length).at_least(own_reach));
        let (over, room) =
            (line.length() - soft, (zero.like(0.9995) * length - soft).at_least(zero));
        let (mut offset, mut shortfall) = (ankle - pose.ankle(), zero);
        if L::any(zero.below(over)) {
            shortfall = L::select(zero.below(over), over * over / (over + room), zero);
            offset -= line.unit() * shortfall;
        }
        (
            LegCorrection { offset, turn: turn.rotation_vector(), toe, yaw: twist_of(goal.turn) },
            shortfall,
        )
    }
}
