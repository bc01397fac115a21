//! Makes up a walk from the body's motion, for a character that has no clip of one.
//!
//! One clock runs through a cycle at the [`Pattern`]'s cadence, and each foot lifts at its own phase of that, if it has
//! anywhere to go. The clock hurries when a foot is about to be out of its range, and stops when none needs to step. The
//! walk is on a level floor, so the rest of the planter takes it over the ground just as it does a clip.

mod pattern;
mod step;
mod sway;

use alloc::{vec, vec::Vec};

use nalgebra::ComplexField;
pub(super) use pattern::Layout;
use pattern::{Pattern, stride_speed};
pub(super) use step::{Planned, Step};
use sway::Bob;
pub(super) use sway::Sway;

use super::{
    PlanterSettings,
    animated::FootPose,
    forecast::Forecast,
    geometry::{UP, Vector, easing, level},
    legs::Leg,
};
use crate::math::Lane;

/// A foot may be this many times its range from its place before it has to have lifted.
const STRETCH: f32 = 1.25;
/// At this many times, it lifts out of turn.
const OVERDUE: f32 = 1.65;
/// The clock hurries to at most this many times the pattern's cadence.
const MOST_HURRY: f32 = 2.0;
/// A foot's turn comes at most this much sooner or later than the clock has it, as it changes to another phase.
const MOST_DRIFT: f32 = 0.35;
/// The body turns through no more than this angle in a stance.
const MOST_YAW: f32 = 0.8;
/// A body whose feet's places are slower than this, in legs a second, is not going to step again.
const STANDING: f32 = 0.05;

#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Generator {
    /// This is `None` while the walk is not being generated.
    pub(super) clock: Option<Clock>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Clock {
    /// The share of a cycle that has passed.
    phase: f32,
    /// The pattern, with the cadence that the clock really has.
    pattern: Pattern,
    /// The speed that chooses the pattern. It changes slowly, so that a gait does not flicker.
    speed: f32,
    is_ticking: bool,
    /// Whether the body is moving, so that each step will be followed by another.
    is_walking: bool,
    /// How far forward the body goes in a cycle.
    stride: f32,
    bob: Bob,
}

/// What the generator is told in a frame.
pub(super) struct Request<'a, H> {
    pub legs: &'a [Leg],
    pub layout: &'a Layout,
    /// It gives each leg as it stands in the input pose.
    pub home: H,
    pub forecast: &'a Forecast<'a>,
    /// The game's own phases, if it has given any.
    pub phases: &'a [f32],
    pub settings: &'a PlanterSettings,
    pub dt: f32,
}

fn fraction(cycles: f32) -> f32 {
    cycles - ComplexField::floor(cycles)
}

impl<H: Fn(usize) -> FootPose> Request<'_, H> {
    /// The velocity of a foot's place over the ground.
    fn velocity(&self, leg: usize) -> Vector {
        let (travel, from_body) =
            (self.forecast.travel, (self.home)(leg).toe - self.forecast.now.body);
        travel.velocity() + UP.cross(from_body) * travel.yaw_rate
    }

    /// The seconds until a planted foot has to lift, whatever the pattern says. A biped's never does, since it would fall.
    fn time_in_range(&self, pattern: &Pattern, index: usize, step: &Step) -> f32 {
        let (leg, velocity) = (&self.legs[index], self.velocity(index));
        let speed = stride_speed(velocity, leg);
        if leg.is_erect || speed < STANDING {
            return f32::MAX;
        }
        let behind = (level((self.home)(index).toe) - step.toe.value).dot(velocity.unit());
        OVERDUE * pattern.range / speed - behind / velocity.length() - 0.02
    }

    fn phase(&self, pattern: &Pattern, leg: usize) -> f32 {
        let given = self.phases.get(leg).copied().filter(|it| it.is_finite());
        given.unwrap_or_else(|| self.layout.phase(pattern, (leg, &self.legs[leg])))
    }
}

impl Generator {
    pub fn new(legs: usize) -> Self {
        Self { clock: None, steps: vec![Step::default(); legs] }
    }

    /// Whether it remembers anything that a later frame depends on.
    #[cfg(feature = "record")]
    pub fn is_in_use(&self) -> bool {
        self.clock.is_some() || self.steps.iter().any(|it| it.pitch.value != 0.0)
    }

    /// Moves the walk on by a frame.
    pub(super) fn advance<H: Fn(usize) -> FootPose>(
        &mut self,
        request: &Request<H>,
        sway: &mut Sway,
    ) {
        let &Request { legs, layout, forecast, settings, dt, .. } = request;
        let speed = forecast.travel.velocity().length();
        let fastest = (0..legs.len())
            .map(|it| stride_speed(request.velocity(it), &legs[it]))
            .fold(0.0, f32::max);
        let mut clock = self.clock.unwrap_or(Clock { speed, ..Clock::default() });
        clock.speed +=
            (speed - clock.speed) * easing(dt, if speed > clock.speed { 0.05 } else { 0.2 });
        let pattern = layout.pattern([clock.speed, fastest], settings);
        let wanted = self.hurried(request, &pattern);
        let cadence = match clock.is_ticking {
            true => {
                let last = clock.pattern.cadence;
                last + (wanted - last) * easing(dt, if wanted > last { 0.04 } else { 0.12 })
            }
            false => wanted,
        };
        clock.pattern = pattern;
        clock.pattern.cadence = cadence;

        self.aim(request, &clock.pattern);
        let is_needed = self.steps.iter().any(|it| it.swing.is_some() || it.is_needed());
        if is_needed && !clock.is_ticking {
            self.set_off(request, &mut clock);
            self.aim(request, &clock.pattern);
        }
        clock.is_ticking = is_needed;
        if is_needed {
            self.tick(request, &mut clock, speed);
        } else {
            self.steps.iter_mut().for_each(|it| it.until = 0.0);
        }
        let first = (clock.phase - request.phase(&clock.pattern, 0), legs[0].side);
        clock.bob =
            Bob::new(&clock.pattern, first, (legs[0].is_erect, legs.len()), [speed, fastest]);
        clock.stride = forecast.travel.velocity().z / cadence;
        clock.is_walking = fastest > STANDING;

        let mut ahead = 0.0;
        for (index, (step, leg)) in self.steps.iter_mut().zip(legs).enumerate() {
            let home = (request.home)(index);
            step.pitch.chase(Planned::new(*step, &clock, (leg, home)).pitch(0.05), 40.0, dt);
            ahead += leg.side * (step.toe.value.z - home.toe.z + 0.07 * step.toe.rate.z);
        }
        sway.follow((&clock.pattern, &clock.bob), (forecast.travel, ahead), dt);
        self.clock = Some(clock);
    }

    /// A foot's step in this frame. `home` is its leg as that stands in the input pose.
    pub(super) fn planned(&self, index: usize, (leg, home): (&Leg, FootPose)) -> Option<Planned> {
        Some(Planned::new(self.steps[index], self.clock.as_ref()?, (leg, home)))
    }

    /// The cadence at which each planted foot comes to its turn in time.
    fn hurried<H: Fn(usize) -> FootPose>(&self, request: &Request<H>, pattern: &Pattern) -> f32 {
        let planted = self.steps.iter().enumerate().filter(|it| it.1.swing.is_none());
        let needed = planted.map(|(index, step)| {
            let (velocity, offset) =
                (request.velocity(index), step.toe.value - level((request.home)(index).toe));
            let room = STRETCH * pattern.range + offset.dot(velocity.unit());
            step.until * velocity.length() / room.at_least(0.03)
        });
        let turning = pattern.duty * request.forecast.travel.yaw_rate.abs() / MOST_YAW;
        let most = (MOST_HURRY * pattern.cadence).at_most(pattern.quickest);
        needed.fold(turning, f32::max).at_most(most).at_least(pattern.cadence)
    }

    fn aim<H: Fn(usize) -> FootPose>(&mut self, request: &Request<H>, pattern: &Pattern) {
        let width = request.settings.foot_width + 0.04;
        for (index, leg) in request.legs.iter().enumerate() {
            let partner = leg.partner.map(|it| &self.steps[it]).map(|it| {
                let is_sooner = it.swing.is_some()
                    || self.steps[index].swing.is_none() && it.until < self.steps[index].until;
                if is_sooner { it.landing } else { it.toe.value }
            });
            let home = level((request.home)(index).toe);
            // A stance that the game has made narrow is left so.
            let width = width.min(2.0 * (home - request.forecast.now.body).x.abs());
            self.steps[index].aim(
                (leg, home, pattern.range),
                (pattern, request.forecast),
                (partner, width),
                request.dt,
            );
        }
    }

    /// Sets the clock by a foot that is in the air, or else so that the foot with the farthest to go lifts at once.
    fn set_off<H: Fn(usize) -> FootPose>(&mut self, request: &Request<H>, clock: &mut Clock) {
        let (pattern, turning) = (&clock.pattern, request.forecast.travel.yaw_rate);
        let need = |index: usize| {
            let step = &self.steps[index];
            // The foot on the inside of a turn goes first, which opens the stance.
            let inside = 0.05 * (turning * request.legs[index].side).within(-1.0, 1.0);
            step.swing.map_or((step.landing - step.toe.value).length() + inside, |it| 100.0 + it)
        };
        let first = (0..self.steps.len()).max_by(|&a, &b| need(a).total_cmp(&need(b))).unwrap_or(0);
        let passed = self.steps[first].swing.map_or(-1e-3, |it| it * (1.0 - pattern.duty));
        clock.phase = fraction(request.phase(pattern, first) + passed);
        for (index, step) in self.steps.iter_mut().enumerate() {
            step.until = fraction(request.phase(pattern, index) - clock.phase);
        }
    }

    /// Runs the clock, moves the swinging feet on, and lifts those whose turn has come.
    fn tick<H: Fn(usize) -> FootPose>(
        &mut self,
        request: &Request<H>,
        clock: &mut Clock,
        speed: f32,
    ) {
        let (pattern, cycles) = (&clock.pattern, clock.pattern.cadence * request.dt);
        clock.phase = fraction(clock.phase + cycles);
        for (index, step) in self.steps.iter_mut().enumerate() {
            step.until -= cycles;
            let late =
                fraction(step.until - request.phase(pattern, index) + clock.phase + 0.5) - 0.5;
            step.until -= late.within(-MOST_DRIFT * cycles, MOST_DRIFT * cycles);
            step.advance(pattern, speed, request.dt);
        }
        let (lift, base) =
            (request.settings.step_lift, if request.legs[0].is_erect { 0.045 } else { 0.09 });
        for index in 0..self.steps.len() {
            let mut neighbours = request.layout.neighbours[index].iter().flatten();
            let must_wait = pattern.duty > 0.5
                && request.phases.is_empty()
                && neighbours.any(|&it| self.steps[it].swing.is_some());
            let step = &mut self.steps[index];
            if step.swing.is_some() {
                continue;
            }
            step.toe.rate = Vector::zero();
            step.height = lift * (base + 0.015 * speed + 0.1 * pattern.running).at_most(0.25);
            let left = request.time_in_range(pattern, index, step);
            step.until = step.until.at_most(left * pattern.cadence);
            if step.until <= 0.0 && (left <= 0.0 || !(must_wait && step.is_needed())) {
                step.swing = step.is_needed().then_some(0.0);
                step.until = (step.until + 1.0).within(0.75, 1.25);
            }
        }
    }
}

impl Clone for Generator {
    fn clone(&self) -> Self {
        Self { clock: self.clock, steps: self.steps.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.clock = source.clock;
        self.steps.clone_from(&source.steps);
    }
}
