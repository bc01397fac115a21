//! How a swinging foot's floor rises and falls, so that the sole clears the ground on its way.

use super::{
    Prediction, SwingPlan, descent,
    prediction::Predicted,
    survey::{Sample, knot_time},
};
use crate::{
    feet::{
        PlanterSettings,
        foot::{Foot, Phase, pointed},
        geometry::{Plane, Vector, level},
        legs::Leg,
        pelvis::Pelvis,
        spline::{Knot, POINTS, SPANS, Spline},
    },
    math::Lane,
};

/// A sole is kept this far from the ground, or as far as the animation keeps it from the floor. A paw is kept
/// farther, since it curls.
const CLEARANCE: f32 = 0.023;
/// The arch is not asked to accelerate faster than this, in legs a second squared, at a walk and at a run. The guard
/// does the rest.
const MOST_ACCELERATION: [f32; 2] = [32.0, 160.0];
/// The same for the lift of a corrective step, and for ducking so as not to fold the leg.
const STEP_ACCELERATION: f32 = 30.0;
const DUCKING: f32 = 30.0;
/// At rest the arch starts no faster than this, in legs a second, since a faster start overshoots.
const FASTEST_START: f32 = 3.0;
/// How strongly the arch is drawn to the straight way, where the weight of a second difference is 1.
const TAUTNESS: f32 = 0.02;
/// A running foot's floor follows the body's at this frequency, in radians a second.
const FOLLOWING: f32 = 18.0;

/// Notes the height of the ground under the foot at each knot. The path's samples come with their knots.
pub(super) fn trace_ground<'a>(
    plan: &mut SwingPlan,
    start: f32,
    path: impl Iterator<Item = (&'a Sample, u8)>,
) {
    let (end, ground) = (plan.foothold.plane.at.y, &mut plan.ground.0);
    ground.fill(start - end);
    for (sample, knot) in path {
        sample
            .ground
            .into_iter()
            .for_each(|it| ground[usize::from(knot)..].fill(it.plane.at.y - end));
    }
    ground[POINTS - 3..].fill(0.0);
    // A pit that only one probe finds is stepped over.
    for knot in 1..POINTS - 1 {
        ground[knot] = ground[knot].max(ground[knot - 1].min(ground[knot + 1]));
    }
}

/// The least height of a foot's floor at which its sole clears the samples. The sole is so far above that floor at
/// the `heel` and the `toe`, the heel is raised by the angle `heel_lift`, and `travel` is how far it has come since the last knot.
fn clear_of(
    samples: &[Sample],
    (foot, leg, half_width): (&Foot, &Leg, f32),
    later: &Predicted,
    ([heel, toe], heel_lift): ([f32; 2], f32),
    travel: f32,
) -> f32 {
    let ball = level(later.ball);
    let (ankle, front) = (
        ball - later.yaw.rotate(level(later.pose.foot)),
        ball + later.pose.heading * (leg.tip + 0.02),
    );
    let ankle =
        ankle - later.pose.heading * (leg.heel + foot.heel_swing(later.pose.foot, heel_lift));
    let sole = [(ankle, heel), (ankle.lerp(front, 0.5), 0.5 * (heel + toe)), (front, toe)];
    let (tilted, half_length) =
        (Plane { at: ball, gradient: later.tilt }, 0.5 * (front - ankle).length());
    let mut least = f32::MIN;
    for (sample, ground) in samples.iter().filter_map(|it| Some((it, it.ground?.plane))) {
        // An edge may be anywhere between two probes, and the foot anywhere between two knots.
        let radius = 1.1 * half_width
            + foot.step_margin()
            + (0.76 * sample.spacing).max(0.7 * travel).at_most(0.4);
        let is_within =
            |point: Vector, radius: f32| (sample.place - point).length_squared() < radius * radius;
        if !is_within(sole[1].0, radius + half_length) {
            continue;
        }
        let margin = if leg.is_erect { toe.at_most(CLEARANCE) } else { 3.0 * CLEARANCE }
            + 0.3 * (sample.spacing - 0.06).within(0.0, 0.15);
        for &(point, own) in sole.iter().filter(|it| is_within(it.0, radius)) {
            least = least.max(ground.height(point) - tilted.height(point) - own + margin);
        }
    }
    least
}

/// How far a foot's floor may be above the body's before its leg folds up. It may be under the ground, for a foot that
/// the animation lifts high.
fn headroom(later: &Predicted) -> f32 {
    let (pose, ankle) = (&later.pose, later.ball - later.yaw.rotate(later.pose.foot));
    let least_drop = 0.5 * (1.0 - level(pose.hip - ankle).length_squared() / (0.7 * 0.7));
    (pose.hip.y - pose.ankle().y - least_drop).at_least(0.0)
}

/// The arch over the plan's base, which starts at this height and with this speed. It also gives how far the
/// arch stays too low just after the foot has lifted.
pub(super) fn fit(
    prediction: &Prediction,
    (leg, settings, pelvis): (&Leg, &PlanterSettings, &Pelvis),
    [height, speed]: [f32; 2],
    samples: &[Sample],
) -> (Spline, f32) {
    let (foot, timing, forecast) = (prediction.foot, prediction.timing, prediction.steps.forecast);
    let Some(plan) = foot.plan.as_ref().filter(|_| timing.land > timing.lift) else {
        return Default::default();
    };
    if samples.is_empty() && foot.step_lift == 0.0 && height.abs() + 0.05 * speed.abs() < 0.01 {
        return Default::default();
    }
    let body_speed = forecast.travel.velocity().length();
    let base = |place: Vector| plan.base(place, Vector::zero()).value;
    let fastest = FASTEST_START + 0.6 * body_speed;
    let speed = speed.within(-fastest, fastest);
    let running = if samples.is_empty() { 0.0 } else { forecast.travel.running() };
    let acceleration =
        MOST_ACCELERATION[0] + (MOST_ACCELERATION[1] - MOST_ACCELERATION[0]) * running;
    let weight = TAUTNESS + Knot::weight_of(FOLLOWING, plan.seconds / SPANS) * running;

    let (mut knots, mut last, mut lack) = ([Knot::fixed(0.0); POINTS], level(foot.ball), 0_f32);
    knots[..2].copy_from_slice(&Knot::starting(height, speed * plan.seconds / SPANS));
    // The base's height at each knot, over the foothold's. A foot follows a plane as it is, and smooths out stairs.
    let rise = |base: f32| if plan.is_planar { 0.0 } else { base - plan.foothold.plane.at.y };
    let (mut rises, half_span) = ([0.0; POINTS], foot.velocity * (0.5 * plan.seconds / SPANS));
    rises[..2].copy_from_slice(&[foot.ball - half_span, foot.ball + half_span].map(base).map(rise));
    for (index, knot) in
        knots.iter_mut().enumerate().take(if timing.is_open { POINTS } else { POINTS - 2 }).skip(2)
    {
        let moment = forecast.after(knot_time(timing, index).at_most(timing.land));
        let later = prediction.at(&moment);
        let (since, until) = (
            moment.seconds - timing.lift,
            if timing.is_open { 1.0 } else { timing.land - moment.seconds },
        );
        // How far an acceleration can take it from the start, and from the end.
        let reached =
            |by: f32| [height + since * (speed + 0.5 * by * since), 0.5 * by * until * until];
        let (ball, below) = (level(later.ball), base(later.ball));
        rises[index] = rise(below);

        // A raised toe may be let down to land flat, so it is not counted on.
        let [heel, toe] =
            later.pose.heights(foot.thickness).map(|it| (it - later.pressed).at_least(0.0));
        let heel_lift = descent(plan.rise) * pointed(until + 0.08);
        let (toe, heel) = (toe.min(heel), heel + 0.85 * heel_lift * leg.foot_length);
        let travel = (ball - core::mem::replace(&mut last, ball)).length();
        let mut low = clear_of(
            samples,
            (foot, leg, settings.half_width()),
            &later,
            ([heel, toe], heel_lift),
            travel,
        );
        if foot.step_lift > 0.0 {
            let so_far = (height + below - foot.support.plane.height(ball)).at_least(0.0)
                + since * speed.at_least(0.0);
            let lift = foot
                .step_lift
                .min(0.5 * STEP_ACCELERATION * until * until)
                .min(so_far + 0.5 * STEP_ACCELERATION * since * since);
            low = (low + (toe - CLEARANCE).at_least(0.0)).max(later.ground) + lift
                - (toe - 0.03).at_least(0.0);
        }
        if since + foot.elapsed * f32::from(foot.phase != Phase::Stance) < 0.2 {
            lack = lack.max(low - below - reached(acceleration)[0]);
        }
        let low = reached(acceleration).into_iter().fold(low - below, f32::min);

        // The body's floor. A walker's pelvis sinks on a slope, and a runner's has been planned.
        let sunk = 0.08 * (foot.grade.length() / 0.3).smooth_step();
        let body =
            Plane { at: foot.support.plane.at, gradient: foot.grade }.height(later.pose.hip) - sunk;
        let body = body
            + (pelvis.lift_after(moment.seconds, moment.body - forecast.now.body) - body) * running
            - below;
        let high = match samples.is_empty() || leg.is_splayed {
            true => f32::MAX,
            false => reached(-DUCKING).into_iter().fold(low.max(body + headroom(&later)), f32::max),
        };
        // A running leg is best left as it is animated, which is with its floor at the height of the body's.
        let straight = (height + rises[0]) * (1.0 - later.progress) - rises[index];
        *knot = Knot { wanted: straight + (body - straight) * running, weight, low, high };
    }
    (Spline::fit_over(knots, rises), lack)
}
