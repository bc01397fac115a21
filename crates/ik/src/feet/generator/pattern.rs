//! The rhythm of a generated walk, which follows from the body and its speed.
//!
//! Cadence grows with speed as Alexander (1976) found for animals of all sizes. Footfalls run from the hind legs to the
//! front ones, and the two sides alternate. One lag between rows of legs then gives a walk or a wave, and half a cycle
//! gives a trot or a tripod (Hildebrand 1965, Wilson 1966).

use alloc::vec::Vec;

use crate::{
    feet::{
        PlanterSettings,
        animated::Animated,
        geometry::{Vector, level},
        legs::Leg,
    },
    math::Lane,
};

/// A biped's foot goes this far ahead of its place or behind it, and no other foot goes farther.
const LONGEST_RANGE: f32 = 0.44;
const SHORTEST_RANGE: f32 = 0.12;
/// Two neighbours that come toward each other keep this much room.
const ROOM: f32 = 0.16;
/// A body crouches by about this much as it walks, which lets its feet go farther out.
const CROUCH: f32 = 0.06;
/// In a walk, a foot lands this share of a cycle before its neighbour lifts.
const OVERLAP: f32 = 0.05;
/// No swing is quicker than so many seconds, in which the planter can still steer it to a foothold.
/// The first is for up to two legs.
const SHORTEST_SWING: [f32; 2] = [0.12, 0.1];
/// A body on more legs keeps each down for at least this share of a cycle, unless it runs.
const LEAST_DUTY: f32 = 0.35;

/// How a body's legs are arranged.
#[derive(Debug, Default)]
pub(in crate::feet) struct Layout {
    /// For each leg, how many are behind it on its side.
    rows: Vec<u8>,
    /// For each leg, those that should be down while it swings in a walk: its partner, the one behind and the one ahead.
    pub neighbours: Vec<[Option<usize>; 3]>,
    /// Whether its sides differ so much that its feet have to step one at a time.
    is_uneven: bool,
    /// How far a foot may be from its place.
    range: f32,
    /// The point of the floor that is amid the feet, and how far the farthest is from there.
    pub middle: Vector,
    pub span: f32,
}

/// The rhythm at one speed.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::feet) struct Pattern {
    /// Cycles in a second. Each foot steps once in a cycle.
    pub cadence: f32,
    /// The share of a cycle for which a foot is down.
    pub duty: f32,
    /// From 0 to 1, how far it has gone over to a gait that leaves the ground.
    pub running: f32,
    /// The shares of a cycle between the two sides, and between one row and the next.
    lags: [f32; 2],
    /// The greatest cadence.
    pub quickest: f32,
    /// How far a foot may be from its place.
    pub range: f32,
}

impl Layout {
    pub fn new(legs: &[Leg], standing: &[Animated]) -> Self {
        let place = |leg: usize| level(standing[leg].ankle() + standing[leg].foot);
        let on_side =
            |leg: usize| (0..legs.len()).filter(move |&it| legs[it].side == legs[leg].side);
        let is_behind = |leg: usize, other: usize| (place(leg).z, leg) < (place(other).z, other);
        let row = |leg: usize| on_side(leg).filter(|&it| is_behind(it, leg)).count();
        let neighbours = |leg: usize| {
            let beside = |is_it: &dyn Fn(usize) -> bool| on_side(leg).find(|&it| is_it(row(it)));
            [legs[leg].partner, beside(&|it| it + 1 == row(leg)), beside(&|it| it == row(leg) + 1)]
        };
        let range = |leg: usize| {
            let (line, length) = (
                standing[leg].thigh + standing[leg].shin,
                standing[leg].thigh.length() + standing[leg].shin.length(),
            );
            let drop = (-line.y - CROUCH).at_least(0.0);
            let radius_squared = (length * length - drop * drop).at_least(0.0);
            // This is how far it can go forward or back.
            let reach =
                (radius_squared - line.x * line.x).at_least(0.0).square_root() - line.z.abs();
            let apart = neighbours(leg).into_iter().skip(1).flatten();
            apart.map(|it| 0.5 * ((place(it) - place(leg)).length() - ROOM)).fold(reach, f32::min)
        };
        let mean = (0..legs.len()).map(range).sum::<f32>() / legs.len() as f32;
        let middle = (0..legs.len())
            .fold(Vector::zero(), |sum, it| sum + place(it) * (1.0 / legs.len() as f32));
        Self {
            middle,
            span: (0..legs.len()).map(|it| (place(it) - middle).length()).fold(0.0, f32::max),
            rows: (0..legs.len()).map(|leg| row(leg) as u8).collect(),
            neighbours: (0..legs.len()).map(neighbours).collect(),
            is_uneven: legs.len() < 6 && 2 * on_side(0).count() != legs.len(),
            range: if legs.len() <= 2 {
                LONGEST_RANGE
            } else {
                mean.within(SHORTEST_RANGE, LONGEST_RANGE)
            },
        }
    }

    /// `speed` is the body's, and `stride_speed` that of the foot whose place moves fastest.
    pub fn pattern(&self, [speed, stride_speed]: [f32; 2], settings: &PlanterSettings) -> Pattern {
        let (count, between) = (self.rows.len(), |a: f32, b: f32, share: f32| a + (b - a) * share);
        let past = |from: f32, to: f32| ((speed - from) / (to - from)).smooth_step();
        // A quick turn needs a quick gait too, though the body goes nowhere.
        let brisk =
            |from: f32, to: f32| ((speed.max(stride_speed) - from) / (to - from)).smooth_step();
        let (mut duty, running, lags) = match count {
            _ if self.is_uneven => {
                ((1.0 + OVERLAP - 1.0 / count as f32).at_least(0.6), 0.0, [0.5; 2])
            }
            2 => (between(0.61, 0.36, past(2.0, 2.8)), past(2.0, 2.8), [0.5; 2]),
            4 => {
                let (lag, running) = (between(0.25, 0.5, brisk(0.7, 1.3)), past(2.2, 3.5));
                (
                    between(1.0 + OVERLAP - lag, 0.36, running),
                    running,
                    [between(0.5, 0.14, past(4.5, 5.5)), lag],
                )
            }
            _ => {
                let lag = between(1.0 / 3.0, 0.5, brisk(0.3, 0.8));
                (1.0 + OVERLAP - lag, 0.0, [0.5, lag])
            }
        };
        // A stance has to fit in the foot's range. A runner shortens it, and a walker quickens its steps.
        // A biped that is told to take slow steps stretches them.
        let range = self.range / if count == 2 { settings.cadence.within(0.7, 1.0) } else { 1.0 };
        let (mut cadence, longest) =
            (0.78 + 0.19 * speed, 2.0 * range / stride_speed.at_least(1e-3));
        duty = between(duty, (longest * cadence).within(0.22, duty), running);
        let shortest_swing = SHORTEST_SWING[usize::from(count > 2)];
        if count > 2 {
            // Where no swing could be quick enough, the stance has to give.
            duty = duty.at_most((longest / (longest + shortest_swing)).at_least(LEAST_DUTY));
        }
        if settings.duty > 0.0 {
            duty = settings.duty.at_least(0.15);
        }
        cadence = (cadence.at_least(0.9) * settings.cadence).max(duty / longest);
        let quickest = (1.0 - duty) / shortest_swing;
        Pattern { cadence: cadence.at_most(quickest), duty, running, lags, quickest, range }
    }

    /// The share of a cycle at which a leg lifts.
    pub fn phase(&self, pattern: &Pattern, (index, leg): (usize, &Leg)) -> f32 {
        if self.is_uneven {
            return index as f32 / self.rows.len() as f32;
        }
        pattern.lags[0] * f32::from(leg.side < 0.0) + pattern.lags[1] * f32::from(self.rows[index])
    }
}

impl Pattern {
    /// The seconds that a swing and a stance take.
    pub fn durations(&self) -> [f32; 2] {
        [1.0 - self.duty, self.duty].map(|share| share / self.cadence)
    }
}

/// The speed that a foot's range has to allow for, if its place has this velocity. A leg that stands
/// under its hip has less room sideways.
pub(super) fn stride_speed(velocity: Vector, leg: &Leg) -> f32 {
    Vector { x: velocity.x * if leg.is_splayed { 1.0 } else { 1.8 }, ..velocity }.length()
}
