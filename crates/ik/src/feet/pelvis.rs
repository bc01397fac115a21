//! The body's height and tilt. The next half second is planned as the gentlest path that every leg
//! can reach from, and only its next knots are kept: one, or up to four while nothing changes. So the
//! path is smooth whatever happens, and is the same at any frame rate.

use super::{
    UP, Vector,
    correction::BodyCorrection,
    level,
    reach::{self, AimAxis},
    smoother::{Bound, smooth, spline},
    space::Drift,
    tilt_onto,
};
use crate::math::{Lane, Vec3};

/// Seconds between knots.
const TICK: f32 = 0.05;
const POINTS: usize = 17;
/// The four control points of the present span, and those that a steady walk goes on to use.
const KEPT: usize = 7;
/// Knots from one plan to the next, in a steady walk.
const BAR: usize = KEPT - 3;
pub(super) const LOOK_AHEAD: f32 = TICK * (POINTS - 4) as f32;
/// The longest frame that a plan lasts through.
pub(super) const LONGEST_FRAME: f32 = 0.3;
const STIFFNESS: f32 = 160.0;
const TILT_STIFFNESS: f32 = 40.0;
const FIRMNESS: f32 = 1000.0;
/// In legs a second squared. Past this a foot is left to hover, instead of jerking the body down.
const MOST_ACCELERATION: f32 = 25.0;
/// The share of the gradient by which a torso leans toward uphill, going up and going down.
const LEAN: [f32; 2] = [0.4, 0.08];

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Pelvis {
    /// Control points: how far the body is above the clip's, and the ground's gradient.
    heights: [f32; KEPT],
    gradients: [Vector; KEPT],
    /// How many beyond the fourth are still good.
    spare: u8,
    /// The first plan after an upset lasts so many knots less, so that a crowd that is upset together
    /// falls out of step again.
    stagger: u8,
    is_upset: bool,
    /// Seconds since the second of them.
    clock: f32,
}

/// Sums for fitting a plane to the ground under the feet.
#[derive(Clone, Copy, Default)]
struct Spread {
    count: f32,
    sum: Vector,
    /// Of each coordinate times x, and times z.
    products: [Vector; 2],
}

impl Spread {
    #[inline]
    fn add(&mut self, point: Vector) {
        self.join(&Self { count: 1.0, sum: point, products: [point * point.x, point * point.z] });
    }

    #[inline]
    fn join(&mut self, other: &Self) {
        (self.count, self.sum) = (self.count + other.count, self.sum + other.sum);
        self.products = [0, 1].map(|axis| self.products[axis] + other.products[axis]);
    }

    fn mean(&self) -> Vector {
        self.sum * (1.0 / self.count.at_least(1.0))
    }

    /// The covariance of each coordinate with the distance along a level direction.
    fn along(&self, way: Vector) -> Vector {
        let products = self.products[0] * way.x + self.products[1] * way.z;
        products * (1.0 / self.count.at_least(1.0)) - self.mean() * self.mean().dot(way)
    }

    /// It tends to level along a direction in which the feet are hardly spread.
    fn gradient(&self) -> Vector {
        const NARROW: f32 = 1e-3;
        let [x, _, z] = Vector::axes().map(|axis| self.along(axis));
        let (xx, zz) = (x.x + NARROW, z.z + NARROW);
        Vec3::new(x.y * zz - z.y * x.z, 0.0, z.y * xx - x.y * x.z)
            * (1.0 / (xx * zz - x.z * x.z).at_least(1e-9))
    }
}

/// The legs, as the pelvis needs to know them.
pub(super) trait Prospect {
    /// Shows each leg as it should be in so many seconds, with its length, where that is known. Gives
    /// the middle of the hips.
    fn foresee(&self, seconds: f32, each: impl FnMut(AimAxis, f32)) -> Vector;
    fn count(&self) -> usize;
}

/// Whether a body on so many legs tilts with the ground, instead of staying erect.
pub(super) fn tilts(legs: usize) -> bool {
    legs > 2
}

impl Pelvis {
    /// With no plan yet. Its knots are timed by the clip's `seconds`, so that a crowd that appears in one
    /// frame does not plan in the same frames ever after.
    pub fn starting_at(seconds: f64) -> Self {
        let ticks = seconds.abs() / f64::from(TICK);
        let whole = ticks as u64;
        Self {
            stagger: (whole % BAR as u64) as u8,
            is_upset: true,
            clock: ((ticks - whole as f64) as f32).at_most(0.999) * TICK,
            ..Self::default()
        }
    }

    /// Follows the ground under the `body`, and says whether a knot has been passed.
    #[inline]
    pub fn carry(&mut self, drift: &Drift, body: Vector, dt: f32) -> bool {
        let rise = drift.point(body).y - body.y;
        self.heights.iter_mut().for_each(|height| *height += rise);
        if drift.is_turning() {
            self.gradients.iter_mut().for_each(|it| *it = level(drift.turn.rotate(*it)));
        }
        self.clock += dt;
        self.clock >= TICK
    }

    /// Says that things have not gone as the plan expected.
    #[inline]
    pub fn upset(&mut self) {
        (self.spare, self.is_upset) = (0, true);
    }

    /// Goes on past a knot with the plan that it has, if it can. Otherwise it has to [plan](Self::plan).
    #[inline]
    pub fn go_on(&mut self) -> bool {
        let can = self.spare > 0 && self.clock < 2.0 * TICK;
        if can {
            self.heights.copy_within(1.., 0);
            self.gradients.copy_within(1.., 0);
            (self.spare, self.clock) = (self.spare - 1, self.clock - TICK);
        }
        can
    }

    /// With `is_fresh`, there is no path yet to go on from.
    pub fn plan(&mut self, legs: &impl Prospect, velocity: Vector, care: f32, is_fresh: bool) {
        let (fixed, ticks) = if is_fresh {
            (0, 0)
        } else {
            (4, ((self.clock / TICK) as usize).clamp(1, POINTS - KEPT))
        };
        let (first, tilts) = (fixed.max(1) - 1, tilts(legs.count()));
        let seconds = |knot: usize| (knot as f32 - 1.0) * TICK - self.clock;
        let ceiling = |hip: Vector, sight: &AimAxis, length: f32| {
            let reach = reach::comfortable(length, sight.own_reach, sight.steepness, care);
            // Past this a stride is too long to be worth crouching for.
            let lowest = 0.75 * sight.own_reach;
            let drop = (reach * reach - level(sight.ankle - hip).length_squared())
                .at_least(lowest * lowest);
            sight.ankle.y + drop.square_root() - hip.y
        };

        let (mut floors, mut middles) = ([Spread::default(); POINTS], [Vector::zero(); POINTS]);
        let mut ceilings = [f32::MAX; POINTS];
        let origin = legs.foresee(0.0, |_, _| {});
        for knot in first..POINTS - 1 {
            middles[knot] = legs.foresee(seconds(knot), |sight, length| {
                floors[knot].add(sight.floor - level(origin));
                ceilings[knot] = ceilings[knot].min(ceiling(sight.hip, &sight, length));
            });
        }
        // Where a plan does not reach, the ground is taken to be as it is at the nearest knot that one does.
        let is_known = |knot: &usize| floors[*knot].count == legs.count() as f32;
        let mut source = [(first..POINTS).find(is_known).unwrap_or(first); POINTS];
        for knot in first.max(1)..POINTS {
            source[knot] = if is_known(&knot) { knot } else { source[knot - 1] };
        }

        let gradients = match tilts {
            true => self.tilted_toward(source.map(|knot| floors[knot].gradient()), fixed),
            false => self.eased_toward(grade(&floors, velocity), fixed),
        };
        for knot in (first..POINTS - 1).filter(|_| tilts) {
            let (tilt, middle) = (tilt_onto(gradients[knot]), middles[knot]);
            ceilings[knot] = f32::MAX;
            legs.foresee(seconds(knot), |sight, length| {
                ceilings[knot] = ceilings[knot].min(ceiling(
                    middle + tilt.rotate(sight.hip - middle),
                    &sight,
                    length,
                ));
            });
        }

        middles[POINTS - 1] = middles[POINTS - 2] * 2.0 - middles[POINTS - 3];
        let mut heights: [f32; POINTS] = core::array::from_fn(|knot| {
            let floor = floors[source[knot]].mean();
            floor.y + gradients[knot].dot(middles[knot] - origin - floor)
        });
        heights[..fixed].copy_from_slice(&self.heights[..fixed]);
        let bounds = core::array::from_fn(|knot| {
            // A knot that is all but fixed could only be moved by throwing the next one far off.
            let firmness = if knot + 1 == fixed {
                0.05
            } else if knot == fixed {
                0.4
            } else {
                1.0
            };
            Bound { height: ceilings[knot], weight: FIRMNESS * firmness }
        });
        smooth(&mut heights, [fixed, 0], STIFFNESS, &bounds);
        for knot in (4..KEPT + ticks).filter(|_| !is_fresh) {
            let (coasting, most) =
                (2.0 * heights[knot - 1] - heights[knot - 2], MOST_ACCELERATION * TICK * TICK);
            heights[knot] = heights[knot].within(coasting - most, coasting + most);
        }
        self.heights.copy_from_slice(&heights[ticks..ticks + KEPT]);
        self.gradients.copy_from_slice(&gradients[ticks..ticks + KEPT]);
        let early = if core::mem::take(&mut self.is_upset) { self.stagger } else { 0 };
        self.spare = (BAR as u8 - 1).saturating_sub(early);
        self.clock = (self.clock - ticks as f32 * TICK).at_least(0.0);
    }

    /// The gentlest gradients that follow those `wanted`, after the first `fixed` of its own.
    fn tilted_toward(&self, mut wanted: [Vector; POINTS], fixed: usize) -> [Vector; POINTS] {
        wanted[..fixed].copy_from_slice(&self.gradients[..fixed]);
        let [x, z] = [wanted.map(|it| it.x), wanted.map(|it| it.z)].map(|mut points| {
            smooth(&mut points, [fixed, 0], TILT_STIFFNESS, &[Bound::default(); POINTS]);
            points
        });
        core::array::from_fn(|knot| Vec3::new(x[knot], 0.0, z[knot]))
    }

    /// The same for one gradient throughout, where the answer is a damped spring.
    #[inline]
    fn eased_toward(&self, wanted: Vector, fixed: usize) -> [Vector; POINTS] {
        let mut gradients = [wanted; POINTS];
        gradients[..fixed].copy_from_slice(&self.gradients[..fixed]);
        for knot in fixed.max(2)..POINTS {
            gradients[knot] +=
                (gradients[knot - 1] - wanted) * 1.45 - (gradients[knot - 2] - wanted) * 0.57;
        }
        gradients
    }

    #[inline]
    fn gradient(&self) -> Vector {
        let axis = |of: fn(&Vector) -> f32| {
            spline([0, 1, 2, 3].map(|knot| of(&self.gradients[knot])), self.clock / TICK)
        };
        Vec3::new(axis(|it| it.x), 0.0, axis(|it| it.z))
    }

    /// The share of its speed that a walker gives up on the slope ahead.
    #[inline]
    pub fn slowing(&self, velocity: Vector) -> f32 {
        let grade = self.gradients[KEPT - 1].dot(velocity) / 0.33;
        1.0 - (1.0 + grade * grade / (velocity.length_squared() + 1e-6)).inverse_root()
    }

    #[inline]
    pub fn correction(&self, legs: usize) -> BodyCorrection {
        let (gradient, lift) = (
            self.gradient(),
            spline(core::array::from_fn(|knot| self.heights[knot]), self.clock / TICK),
        );
        if tilts(legs) {
            return BodyCorrection { lift, tilt: gradient, lean: Vector::zero() };
        }
        let share = LEAN[1] + (LEAN[0] - LEAN[1]) * (gradient.z / 0.1 + 0.5).smooth_step();
        BodyCorrection { lift, tilt: Vector::zero(), lean: UP.cross(gradient) * share }
    }
}

/// The gradient along the way that a body is going, fading as it comes to a stand.
fn grade(floors: &[Spread], velocity: Vector) -> Vector {
    let (mut all, way) = (Spread::default(), velocity.unit());
    floors.iter().for_each(|floor| all.join(floor));
    let spread = all.along(way);
    way * (spread.y / (spread.dot(way) + 0.005) * (velocity.length() / 0.4).smooth_step())
}
