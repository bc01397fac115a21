//! Probes the ground for a swing, and makes a plan from the answers.
//!
//! ```text
//!   (__)  .  .    .      .      .    .  .:.:.(.:.:.).:.:.
//!   start        the path               the landing area
//! ```
//!
//! The probes alternate between the two sides of the sole. Those of the path are evenly spaced in time, so they are
//! closest where the foot is slow. Ground that was one plane in the last survey gets only a few.

use core::ops::Range;

use super::{
    Prediction, SwingPlan, Target, arch,
    foothold::{self, LandingArea},
};
use crate::{
    debug::Verdict,
    feet::{
        PlanterSettings,
        barriers::Barriers,
        foot::{Foot, Phase, Timing},
        geometry::{Plane, PlaneFit, UP, Vector, capped, level},
        legs::Leg,
        pelvis::Pelvis,
        probes::{Patch, Probes},
        spline::{POINTS, SPANS},
        steps::Steps,
        travel::RUNNING,
    },
    math::Lane,
};

/// The landing area has so many probes on rough ground, and so many on a plane.
const AREA_PROBES: [usize; 2] = [20, 4];
/// The probes of the path are at least so far apart on rough ground, and so far on a plane.
const PATH_SPACING: [f32; 2] = [0.025, 0.22];
pub(in crate::feet) const MOST_PROBES: usize = POINTS + AREA_PROBES[0];
/// A probe starts no higher than this above the ground that is expected, so that it stays under a ceiling.
const HEADROOM: f32 = 1.2;
/// Ground that is within this of a plane lies on it.
const FLUSH: f32 = 0.006;
const MOST_RETRIES: u8 = 3;
/// A foothold is moved sideways by no more than this.
const MOST_SIDESTEP: f32 = 0.4;

/// The probes for one swing.
#[derive(Clone, Debug, Default)]
pub(in crate::feet) struct Survey {
    /// The indices of the path's probes, and of the landing area's.
    path: Range<usize>,
    area: Range<usize>,
    /// The index of the probe under the body, where that will be.
    under_body: Option<usize>,
    /// The knot of the arch that each probe of the path is for.
    knots: [u8; POINTS],
    is_coarse: bool,
}

/// What one probe of a survey has found.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    pub place: Vector,
    /// This is `None` where there is nothing within a step of the ground before it.
    pub ground: Option<Patch>,
    /// Whether what is there instead is too high.
    pub is_wall: bool,
    /// How far it is from the probe before it. An edge may be anywhere between the two.
    pub spacing: f32,
}

/// The time of a knot of the arch.
pub(super) fn knot_time(timing: Timing, knot: usize) -> f32 {
    timing.lift + (timing.land - timing.lift) * (knot as f32 - 0.5) / SPANS
}

/// How far a foothold should be drawn toward the body, if that would be astride stairs and could not reach both feet.
/// `floor` is the height of the ground under the body.
fn drawn_in(target: &Target, foothold: Vector, floor: f32) -> Option<Vector> {
    /// A body may stand with a foot this far below its floor, which is a little more than a house's stair.
    const STAIR: f32 = 0.24;
    let (inward, drop) = (level(target.body - foothold), (foothold.y - floor).abs());
    let (most, inward) = match target.is_standing {
        // A leg that reaches farther out than the animation's has less left to reach down with.
        true => {
            let spread = inward.length() - level(target.body - target.animated).length();
            (STAIR - 0.5 * (spread - 0.02).within(0.0, 0.28), inward)
        }
        false => (0.3 + 0.6 * inward.dot(target.heading).abs(), inward.across(target.heading)),
    };
    (drop > most && inward.length() > 0.23)
        .then(|| capped(inward * (1.0 - (most - 0.1) / drop), 0.26))
}

/// The gradient of the ground round the `body`, with stairs taken as a slope. Along a direction in which the samples
/// are hardly spread, it is the one that the body had.
fn incline(path: &[Sample], area: &[Sample], body: Plane) -> Vector {
    /// Samples say little of a direction along which their variance is less than this.
    const NARROW: f32 = 0.05;
    const STEEPEST: f32 = 1.2;
    let mut fit = PlaneFit::default();
    fit.add(body.at, 2.0);
    // The landing area's probes are close together, so each counts for less. So does ground that is far off.
    for (samples, weight) in [(path, 1.0), (area, 0.3)] {
        for at in samples.iter().filter_map(|it| Some(it.ground?.plane.at)) {
            fit.add(at, weight / (1.0 + level(at - body.at).length_squared()));
        }
    }
    capped(fit.plane(body.gradient, NARROW).gradient, STEEPEST)
}

impl Survey {
    /// `floor` is where the ground near the body probably is, and `leeway` is how much less sure than usual that is.
    pub fn new(
        (prediction, target): (&Prediction, &Target),
        (leg, settings): (&Leg, &PlanterSettings),
        (floor, is_coarse, leeway): (Plane, bool, f32),
        probes: &mut Probes,
    ) -> Self {
        let (foot, timing, width) = (prediction.foot, prediction.timing, settings.half_width());
        let ground = |place: Vector, share: f32| match &foot.plan {
            Some(plan)
                if level(place - floor.at).length() > 1.5
                    && level(plan.wanted - target.ball).length() < 0.7 =>
            {
                plan.heights(place, share)[1]
            }
            _ => floor.height(floor.at + capped(level(place - floor.at), 3.0)),
        };
        let add = |probes: &mut Probes, place: Vector, share: f32| {
            let doubt = settings.step_height + 0.1 + leeway + level(place - floor.at).length();
            probes.add_down(
                Vector { y: ground(place, share), ..place },
                [doubt.at_most(HEADROOM), doubt + 0.3],
            )
        };

        let (first, mut knots, mut last) = (probes.count(), [0; POINTS], level(foot.ball));
        if !is_coarse && timing.land > timing.lift {
            // The sole has to leave the ground that it is over now, too.
            [foot.ball - foot.sole, foot.ball]
                .into_iter()
                .for_each(|place| _ = add(probes, place, 0.0));
            knots[..2].fill(1);
        }
        for knot in (2..POINTS - 1).filter(|_| timing.land > timing.lift) {
            let moment = prediction.steps.forecast.after(knot_time(timing, knot));
            let later = prediction.at(&moment);
            let (ball, count) = (level(later.ball), probes.count() - first);
            if (ball - last).length() < PATH_SPACING[usize::from(is_coarse || timing.is_open)] {
                continue;
            }
            // The probe goes at the edge of the sole that leads, to one side of its way.
            let way = (ball - last).unit();
            let out = (way + UP.cross(way) * if count % 2 == 0 { 1.5 } else { -1.5 }).unit();
            let heel = ball - later.yaw.rotate(level(later.pose.foot));
            let toe = ball + later.pose.heading * leg.forefoot;
            let edge = if (toe - heel).dot(out) > 0.0 { toe } else { heel }
                + out * (1.2 * width + foot.step_margin());
            add(probes, edge, (knot as f32 - 0.5) / SPANS);
            (knots[count], last) = (knot as u8, ball);
        }

        let (middle, count) =
            (probes.count(), if timing.is_open { 0 } else { AREA_PROBES[usize::from(is_coarse)] });
        if count == 0 {
            add(probes, target.ball, 1.0);
        }
        let area = LandingArea::new(target, leg, width, count);
        (0..count).for_each(|index| _ = add(probes, area.place(index), 1.0));
        let (area, has_body) = (
            middle..probes.count(),
            leg.is_erect && !timing.is_open && !is_coarse && !target.is_standing,
        );
        let under_body = has_body.then(|| add(probes, target.body, 1.0));
        Self { path: first..middle, area, under_body, knots, is_coarse }
    }

    /// Reads the probes in order along the way. Each must be inside the barriers and within a step of the last good
    /// one, or else beside the `body` and on its floor.
    fn read(
        &self,
        probes: &Probes,
        (start, body): (Plane, Plane),
        (step, barriers): (f32, &Barriers),
        samples: &mut [Sample],
    ) {
        let (mut last_place, mut reference) = (start.at, start);
        let rays = probes.get(self.path.start..self.area.end);
        let mut read = |index: usize, reference: &mut Plane, is_first: bool| {
            let (ray, place) = (&rays[index], level(rays[index].from));
            let spacing = level(place - core::mem::replace(&mut last_place, place)).length();
            let most = step + if is_first { 0.0 } else { 0.5 * (spacing - 0.35).at_least(0.0) };
            let rise = |hit: &Patch| {
                hit.plane.at.y
                    - reference.height(reference.at + capped(level(place - reference.at), 1.0))
            };
            let is_beside_body = |hit: &Patch| {
                (hit.plane.at.y - body.height(place)).abs() < 0.6 * step
                    && level(place - body.at).length() < 2.0
            };
            let is_inside = barriers.each().all(|it| it.distance(place) > 0.0);
            // Stairs may hide between probes that are far apart, but a sudden drop from level ground is taken for a ledge.
            let is_level = (reference.at.y - start.at.y).abs() < 0.05
                && body.gradient.dot(place - body.at) > -0.1;
            let least = if is_level { -step } else { -most };
            let is_near = |hit: &Patch| is_inside && (least..=most).contains(&rise(hit));
            let ground = ray.hit.filter(|hit| is_near(hit) || is_beside_body(hit));
            let is_wall = ground.is_none() && ray.hit.is_some_and(|hit| rise(&hit) > 0.0);
            *reference = ground.map_or(*reference, |it| it.plane);
            samples[index] = Sample { place, ground, is_wall, spacing };
        };
        (0..self.path.len()).for_each(|index| read(index, &mut reference, false));
        // The path ends in the middle of the landing area, so that is read outward from there.
        let middle = self.path.len() + self.area.len() / 2;
        let mut backward = reference;
        (middle..rays.len()).for_each(|index| read(index, &mut reference, index == middle));
        (self.path.len()..middle)
            .rev()
            .for_each(|index| read(index, &mut backward, index + 1 == middle));
    }

    /// Makes the foot's plan from the answers. `body` is the floor under the body. It gives that floor's gradient, as the
    /// answers show it. `note` gets each place that is weighed, and last of all the one that is chosen.
    pub fn plan(
        &self,
        (foot, leg): (&mut Foot, &Leg),
        (steps, timing, target): (&Steps, Timing, &Target),
        (probes, body, pelvis): (&Probes, Plane, &Pelvis),
        settings: &PlanterSettings,
        mut note: Option<impl FnMut(Vector, Verdict)>,
    ) -> Vector {
        let mut samples = [Sample::default(); MOST_PROBES];
        let samples = &mut samples[..self.path.len() + self.area.len()];
        let start = match &foot.plan {
            Some(plan) if foot.phase != Phase::Stance => {
                Plane { at: Vector { y: plan.ground(foot.ball), ..foot.ball }, ..plan.tread() }
            }
            _ => Plane { at: foot.support.plane.under(foot.ball), ..foot.support.plane },
        };
        self.read(probes, (start, body), (settings.step_height, steps.forecast.barriers), samples);
        let (path, under_area) = samples.split_at_mut(self.path.len());
        let area = LandingArea::new(target, leg, settings.half_width(), under_area.len());
        under_area.iter_mut().filter(|_| !timing.is_open).for_each(|it| it.spacing = area.spacing);
        for sample in path.iter_mut().filter(|_| !timing.is_open) {
            // The landing area's probes say more exactly where an edge near it is.
            sample.spacing = sample.spacing.min(area.distance(sample.place) + area.spacing);
        }

        let reached = path.iter().rev().find_map(|it| it.ground).map_or(start, |it| it.plane);
        let plane = under_area[under_area.len() / 2].ground.filter(|it| it.is_walkable);
        let is_on =
            |it: &Patch, plane: &Plane| (it.plane.at.y - plane.height(it.plane.at)).abs() < FLUSH;
        let plane = plane.filter(|plane| {
            path.iter()
                .chain(&*under_area)
                .all(|it| it.ground.is_some_and(|it| is_on(&it, &plane.plane)))
        });
        let floor = match target.is_standing && leg.is_erect {
            true => Some(body.at.y),
            false => self.under_body.and_then(|it| probes.hit(it)).map(|it| it.plane.at.y),
        };
        let before = foot.plan.as_ref();
        let choice = match plane {
            Some(patch) => foothold::Choice::on(patch, target.ball),
            None if timing.is_open => foothold::Choice::on(
                under_area[0].ground.unwrap_or(Patch { plane: reached, ..Patch::default() }),
                target.ball,
            ),
            None => {
                let last = before.filter(|it| !it.is_planar).map(|it| it.foothold.plane.at);
                area.choose(under_area, (last, timing.land), (floor, reached.at.y), &mut note)
            }
        };
        if let Some(note) = note.as_mut().filter(|_| choice.foothold.is_walkable && !timing.is_open)
        {
            note(choice.foothold.plane.at, Verdict::Chosen);
        }

        let retries = before.map_or(0, |it| it.retries);
        let is_hurried = matches!(foot.phase, Phase::Step(_)) && foot.step_lift == 0.0;
        let drawn_in = floor
            .filter(|_| !is_hurried)
            .and_then(|it| drawn_in(target, choice.foothold.plane.at, it));
        let sidestep = drawn_in
            .or(choice.sidestep.filter(|_| !self.is_coarse))
            .filter(|_| retries < MOST_RETRIES && !timing.is_open);
        let is_refused = retries < MOST_RETRIES && !choice.foothold.is_walkable;
        let is_stale = !timing.is_open
            && (self.is_coarse && plane.is_none() || is_refused || sidestep.is_some());
        let has_gaps = timing.land > 0.4 && under_area.iter().any(|it| it.ground.is_none());
        let incline = plane.map_or_else(|| incline(path, under_area, body), |it| it.plane.gradient);
        // A sprinter's foot is often far from its forecast, and would be thrown by the whole slope of the stairs.
        let sprinting = ((steps.forecast.travel.top_speed - RUNNING) / 3.0).smooth_step();
        let mut plan = SwingPlan {
            incline: incline * if plane.is_some() { 1.0 } else { 1.0 - 0.22 * sprinting },
            levelling: 0.1 - 0.05 * sprinting,
            foothold: choice.foothold,
            wanted: target.ball,
            heading: target.heading,
            is_planar: plane.is_some(),
            is_open: timing.is_open,
            retries: retries
                .saturating_add((is_stale && (!self.is_coarse || sidestep.is_some())).into()),
            rise: choice.foothold.plane.height(foot.support.plane.at) - foot.support.plane.at.y,
            seconds: (timing.land - timing.lift).at_least(0.02),
            expiry: if has_gaps { 0.65 * timing.land } else { 0.0 },
            is_stale,
            ..SwingPlan::default()
        };
        foot.sidestep = capped(foot.sidestep + sidestep.unwrap_or_default(), MOST_SIDESTEP);
        let stride = level(plan.foothold.plane.at - foot.support.plane.at);
        foot.grade = plan.foothold.plane.gradient * f32::from(plan.is_planar)
            + stride
                * ((plan.tread().height(foot.support.plane.at) - foot.support.plane.at.y)
                    / stride.length_squared().at_least(0.5));
        if !plan.is_planar {
            arch::trace_ground(&mut plan, start.at.y, path.iter().zip(self.knots));
        }

        // The new arch starts from where the foot is and how it moves, or as nearly as an arch can.
        let now =
            if foot.phase == Phase::Stance { Default::default() } else { foot.corrections.lift };
        let (floor, base) = (foot.floor(foot.ball), plan.floor(foot.ball, foot.velocity));
        let height = [floor.value + now.value - base.value, floor.rate + now.rate - base.rate];
        // An arch that has far to go in no time is left unfinished.
        plan.seconds = plan.seconds.max((height[0].abs() / 25.0).square_root());
        let planned = Foot { plan: Some(plan), ..*foot };
        let planned = Foot { landing: target.landing(&planned), ..planned };
        let samples = if plan.is_planar { &[] } else { &*samples };
        (plan.arch, plan.lack) = arch::fit(
            &Prediction::new(&planned, steps, timing),
            (leg, settings, pelvis),
            height,
            samples,
        );
        foot.landing = planned.landing;
        foot.rebase(|foot| foot.plan = Some(plan));
        incline
    }
}
