//! How far a leg may straighten, and the correction that takes it to its goal.

use super::{
    Vector,
    correction::LegCorrection,
    foot::Foot,
    heel::{Rolled, Rolling},
    legs::{Leg, LegPose},
    twist_of,
};
use crate::math::Lane;

/// Shares of the leg's length. Near straight, a knee moves many times as far as its ankle, and pops.
const COMFORT: f32 = 0.98;
const COMFORT_WHEN_STEEP: f32 = 0.96;
const STRETCH: f32 = 0.985;
/// A leg at some time ahead.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sight {
    /// As the clip has it.
    pub hip: Vector,
    pub ankle: Vector,
    pub floor: Vector,
    /// The clip's distance from hip to ankle.
    pub own_reach: f32,
    pub steepness: f32,
}

/// The farthest that the ankle should be from the hip. With no `care`, a straighter clip is left so.
#[inline]
pub(super) fn comfortable(length: f32, own_reach: f32, steepness: f32, care: f32) -> f32 {
    let comfort = length * (COMFORT + (COMFORT_WHEN_STEEP - COMFORT) * steepness);
    comfort + (own_reach - comfort).at_least(0.0) * (1.0 - care)
}

/// The correction that takes a leg, whose hip is now at `hip`, to its goal, and how far short it falls.
pub(super) fn fit(
    leg: &Leg,
    pose: &LegPose,
    hip: Vector,
    Foot { goal, heel, .. }: &mut Foot,
    care: f32,
    dt: Option<f32>,
) -> (LegCorrection, f32) {
    let (bones, own_reach) =
        ([pose.thigh.length(), pose.shin.length()], (pose.thigh + pose.shin).length());
    let length = bones[0] + bones[1];
    let Rolled { ankle, turn, toe } = if leg.toe.is_some() && care > 0.0 {
        let comfort = comfortable(length, own_reach, goal.steepness, care);
        let rolling = Rolling::new(pose, goal, hip);
        rolling.roll(heel.follow(rolling.needed(leg, bones, comfort), goal.is_down, dt), care)
    } else {
        Rolled::not(goal)
    };
    let (line, soft) = (ankle - hip, (STRETCH * length).at_least(own_reach));
    let (over, room) = (line.length() - soft, (0.9995 * length - soft).at_least(0.0));
    let shortfall = if over > 0.0 { over * over / (over + room) } else { 0.0 };
    let offset = ankle - line.unit() * shortfall - pose.ankle();
    (LegCorrection { offset, turn: turn.turn(), toe, yaw: twist_of(goal.turn) }, shortfall)
}
