//! Plans the pelvis's height. Its next 0.7 seconds are the gentlest path that follows the ground under the feet, and
//! from which every leg can reach. Each plan starts from the present height and speed, so the path never jumps.

use super::{Pelvis, TICK};
use crate::{
    feet::{
        PlanterSettings,
        channel::Channel,
        foot::{Phase, leaving, planned_heel_lift, reach},
        forecast::{Forecast, Moment},
        geometry::{Plane, Vector, capped, level, tilt_onto},
        probes::Probes,
        spline::{Knot, POINTS, Spline},
        swing::{Prediction, descent},
        travel::RUNNING,
    },
    math::Lane,
};

/// A leg is not folded to less than this share of its length, or to within that share of shut, unless the animation's is.
const MOST_FOLDED: f32 = 0.45;
const LEAST_OPEN: f32 = 0.25;
/// Going down stairs the body rides as high as its legs allow, by up to this much, so that it does not sit.
const STAIRS_RISE: f32 = 0.06;
/// Going up it does so by this times the gradient.
const CLIMBING_RISE: f32 = 0.15;
/// Whatever the legs ask, the body sinks no more than this under the ground at its feet. It may sink so much more as it
/// stands, and so much less in a fast run.
const MOST_SAG: f32 = 0.255;
const STANDING_SAG: f32 = 0.045;
const RUNNING_SAG: f32 = 0.15;
/// It sinks this much less under its placement, which is ahead of its feet on the way up, and may snap up by a stair.
const PLACEMENT_MARGIN: f32 = 0.105;

/// It sinks no more than this under a tread that it is about to be over, or than that in a turn, which may take it up
/// a stair that was not foreseen.
const MOST_UNDER: [f32; 2] = [0.3, 0.2];
/// Nor does it sink more than this under the lowest tread on its way.
const GRAZING_UNDER: f32 = 0.17;
/// It may sink this much more as it goes steadily down.
const DESCENDING_UNDER: f32 = 0.04;
/// A placement may snap up a stair of this height as the body sets off.
const HIGHEST_SNAP: f32 = 0.2;
/// A body that stands with a foot on such a stair stays within this of it, so that it is not left sitting then.
const MOST_UNDER_A_FOOT: f32 = 0.355;
/// A sprinter that swerves may leave a foot this far out of reach, since a dip for a wrong plan would throw the body.
const SWERVING_SHORTFALL: f32 = 0.15;

/// A body that runs or is low probes the ground along its own way, at so many places.
pub(in crate::feet) const PROBES_AHEAD: usize = 4;

/// The time at which the body comes to one of those places.
fn time_ahead(index: usize, speed: f32) -> f32 {
    (index + 1) as f32 * (0.65 / speed).at_most(0.09)
}

/// Adds those probes if they are needed, and gives the index of the first.
pub(in crate::feet) fn probe_ahead(
    forecast: &Forecast,
    is_low: bool,
    probes: &mut Probes,
) -> Option<usize> {
    let (first, travel, speed) = (probes.count(), forecast.travel, forecast.travel.top_speed);
    (speed > RUNNING || is_low && speed > 0.5).then(|| {
        // A body that goes along a stair's edge may be on the higher tread at any moment.
        let uphill = capped(travel.floor.gradient.across(travel.velocity().unit()) * 0.18, 0.06);
        for index in 0..PROBES_AHEAD {
            let body = forecast.origin(&forecast.after(time_ahead(index, speed))) + uphill;
            let doubt = 0.2 + 0.8 * (body - forecast.now.body).length();
            probes.add_down(
                Vector { y: 0.5 * travel.floor.height(body), ..body },
                [doubt.at_most(1.2), doubt],
            );
        }
        first
    })
}

/// What the legs ask of the pelvis at each knot of its path.
pub(in crate::feet) struct Outlook {
    /// The tilt that the body is expected to have, and the middle of its hips.
    tilts: [Vector; POINTS],
    middles: [Vector; POINTS],
    /// The sum of what each known foot says of the ground under the body, and how many there are.
    grounds: [[f32; 2]; POINTS],
    /// The lowest ground under a foot, and the highest.
    lowest: [f32; POINTS],
    highest: [f32; POINTS],
    /// The least and the greatest lift from which every leg is comfortable.
    bounds: [[f32; 2]; POINTS],
    /// The height of the tread that the body is coming to, and of the lowest that it may be on, where its way has been probed.
    way: [Option<[f32; 2]>; POINTS],
    moments: [Moment; POINTS],
    grade: Vector,
    velocity: Vector,
    span: f32,
    /// The floor that the placement has been following, and how far from that the ground under the body may be.
    floor: Plane,
    leeway: f32,
    /// How far the placement is above the ground under it, as a round capsule is on the edge of a stair.
    gap: f32,
    slack: f32,
    /// How much of the legs' way is down stairs, from 0 to 1.
    descent: f32,
    /// The same for any ground that falls away.
    downhill: f32,
    /// From 0 to 1, how surely the body is going straight on, and not uphill.
    steadiness: f32,
    /// From 0 to 1, how sharply it is turning, and has turned of late.
    turning: f32,
    swerving: f32,
}

impl Outlook {
    /// `middle` is the middle of the hips now.
    pub fn new(
        pelvis: &Pelvis,
        forecast: &Forecast,
        (middle, leeway, gap): (Vector, f32, f32),
    ) -> Self {
        let span = TICK.min(0.25 / forecast.travel.top_speed);
        let moments: [_; POINTS] =
            core::array::from_fn(|knot| forecast.after((knot as f32 - 0.5).at_least(0.0) * span));
        let ahead = middle + pelvis.shift.value - forecast.now.body;
        let (travel, velocity) = (forecast.travel, forecast.travel.velocity());
        let [climb, incline] =
            [pelvis.wanted_grade, travel.floor.gradient].map(|it| it.dot(velocity.unit()));
        Self {
            tilts: moments.map(|it| {
                pelvis.tilt.value.lerp(pelvis.wanted_tilt, (it.seconds / 0.35).smooth_step())
            }),
            middles: moments.map(|it| it.body + it.yaw.rotate(ahead)),
            grounds: [[0.0; 2]; POINTS],
            lowest: [f32::MAX; POINTS],
            highest: [f32::MIN; POINTS],
            bounds: [[f32::MIN, f32::MAX]; POINTS],
            way: [None; POINTS],
            grade: pelvis.wanted_grade,
            velocity: travel.raw_velocity,
            floor: forecast.travel.floor,
            leeway,
            gap,
            span,
            slack: pelvis.slack,
            descent: 0.0,
            turning: travel.turning(),
            swerving: travel.swerving(),
            downhill: (-climb / 0.1).smooth_step(),
            steadiness: (1.0 - travel.yaw_rate.abs() - 5.0 * climb.max(incline).at_least(0.0))
                .smooth_step()
                * (velocity.length() / 0.6).smooth_step(),
            moments,
        }
    }

    /// Takes the ground from the answers to [`probe_ahead`], more so the faster the body is.
    pub fn look_ahead(
        &mut self,
        (probes, first): (&Probes, usize),
        speed: f32,
        settings: &PlanterSettings,
    ) {
        let (share, step) = ((speed - RUNNING).smooth_step(), time_ahead(0, speed));
        let (mut last, mut treads) = (self.floor, [0.0; PROBES_AHEAD + 1]);
        for (index, ray) in probes.get(first..first + PROBES_AHEAD).iter().enumerate() {
            // The body is not going to go over a drop, or up a wall.
            let is_on_the_way = |at: &Vector| {
                (at.y - last.at.y).abs().min((at.y - last.height(*at)).abs()) < settings.step_height
            };
            last.at = ray.hit.map(|it| it.plane.at).filter(is_on_the_way).unwrap_or(last.at);
            treads[index + 1] = last.at.y;
        }
        // Each height is drawn toward its neighbours, which smooths stairs into a slope.
        let mut rough = treads;
        rough[0] = self.floor.at.y;
        let mut heights = rough;
        for (height, around) in heights[1..].iter_mut().zip(rough.windows(3)) {
            *height += 0.3 * (around[0] + around[2] - 2.0 * around[1]);
        }
        for (knot, moment) in self.moments.iter().enumerate() {
            let ([sum, count], way) = (&mut self.grounds[knot], &mut self.way[knot]);
            let index = ((moment.seconds / step) as usize).min(PROBES_AHEAD - 1);
            if moment.seconds <= step * PROBES_AHEAD as f32 {
                let [from, to] = [treads[index], treads[index + 1]];
                // A runner crosses several treads between two probes, so it goes by the lower one.
                *way = Some([from.max(to) - share * (to - from).abs(), from.min(to)]);
            }
            if share == 0.0 {
                continue;
            }
            // The probes are under the trunk, which is behind the middle of a long body.
            let ground = self.tilts[knot].dot(self.middles[knot] - moment.body)
                + heights[index]
                + (heights[index + 1] - heights[index]) * (moment.seconds / step - index as f32);
            let mean = if *count > 0.0 { *sum / *count } else { ground };
            let is_seen = moment.seconds <= step * (PROBES_AHEAD as f32 + 0.5);
            if is_seen {
                (*sum, *count) = (mean + (ground - mean) * share, 1.0);
            } else if share >= 0.5 {
                (*sum, *count) = (0.0, 0.0);
            }
        }
    }

    /// Adds what one leg asks, which is so long with its knee `shut`, and has this `length`.
    pub fn add(&mut self, prediction: &Prediction, [shut, length]: [f32; 2]) {
        let (foot, timing, travel) =
            (prediction.foot, prediction.timing, prediction.steps.forecast.travel);
        let pointing = foot.plan.as_ref().map_or(0.0, |plan| descent(plan.rise));
        self.descent = self.descent.max(pointing).max(foot.corrections.point.value);
        // A body that stands would rather bend its knees than be on tiptoe.
        let striding = (travel.velocity().length() / 0.3).smooth_step()
            * (0.3 + foot.grade.length() / 0.25).smooth_step();
        for knot in 1..POINTS {
            let Some(later) = prediction.known_at(&self.moments[knot]) else { break };
            let (pose, middle, tilt) = (&later.pose, self.middles[knot], self.tilts[knot]);
            let slope = if tilt == Vector::zero() { self.grade } else { tilt };
            self.grounds[knot][0] += later.ground + slope.dot(middle - later.ball);
            self.grounds[knot][1] += 1.0;
            // A long foot that points uphill has its middle well below its ball.
            let drop = 0.5 * later.tilt.dot(later.yaw.rotate(pose.foot)).at_least(0.0);
            self.lowest[knot] =
                self.lowest[knot].min(later.ground - drop + tilt.dot(middle - later.ball));
            self.highest[knot] = self.highest[knot].max(later.ground);

            let hip = if tilt == Vector::zero() {
                pose.hip
            } else {
                middle + tilt_onto(tilt).rotate(pose.hip - middle)
            };
            let (mut bone, own) = (later.yaw.rotate(pose.foot), (pose.hip - pose.ankle()).length());
            let mut toe = Vector { y: pose.toe.y - later.pressed, ..Vector::zero() };
            if later.tilt != Vector::zero() {
                let tilt = tilt_onto(later.tilt);
                (toe, bone) = (tilt.rotate(toe), tilt.rotate(bone));
            }
            let line = hip - (later.ball + toe - bone);
            let point = foot.corrections.point.value
                + (pointing - foot.corrections.point.value) * later.progress;
            let seconds = self.moments[knot].seconds;
            let share = striding * point.max(leaving(timing.lift - seconds));
            let on_tiptoe = line - planned_heel_lift(bone, line, pose.heading, point) * share;
            let height = |line: Vector, distance: f32, least: f32| {
                (distance * distance - level(line).length_squared())
                    .at_least(least * least)
                    .square_root()
                    - line.y
            };
            // A foot that is far out to the side is not worth crouching for.
            let ceiling = |line: Vector| {
                height(line, reach(length, own, self.slack), 0.7 * (pose.hip.y - pose.ankle().y))
            };
            let [low, high] = &mut self.bounds[knot];
            if pose.hip.y - pose.ankle().y > 0.2 {
                // A foot in the middle of a fast swing can be left short of its path.
                let since = if foot.phase == Phase::Stance {
                    seconds - timing.lift
                } else {
                    seconds + foot.elapsed
                };
                let freedom = (since.min(timing.land - seconds) - 0.04).at_least(0.0)
                    * 2.0
                    * (travel.top_speed / 4.0).smooth_step();
                *high = high.min(ceiling(line).max(ceiling(on_tiptoe)) + freedom);
                let folded = (MOST_FOLDED * length).max(shut + LEAST_OPEN * length).min(own);
                *low = low.max(height(line, folded, 0.15) - freedom);
            }
        }
    }

    /// The ground under the body at a knot, if a foot knows of it, and what is asked of the path there.
    fn knot(&self, index: usize, speed: f32, settings: &PlanterSettings) -> Option<(f32, Knot)> {
        let ([sum, count], [low, high]) = (self.grounds[index], self.bounds[index]);
        if count == 0.0 {
            return None;
        }
        // The feet's plans may be out of date, so close by they count only as far as the placement bears them out.
        let (floor, running) =
            (self.floor.height(self.middles[index]), (speed - RUNNING).smooth_step());
        let distance = level(self.middles[index] - self.middles[0]).length();
        let doubt = 0.08 + self.leeway + (0.5 + running) * distance;
        let ground = (sum / count).within(floor - doubt, floor + doubt);
        // The least and the greatest height that the placement may have. A runner has probed its own way.
        let spread = self.leeway + 0.15 * distance;
        let between = |walking: f32, at_a_run: f32| walking + (at_a_run - walking) * running;
        let placement =
            [between(floor - spread, ground - PLACEMENT_MARGIN), between(floor + spread, ground)];

        // A foot that is out of reach is left to hover, instead of having the body sit down to it.
        // A long body may have to sink more on a slope, while its tilt catches up.
        let tilting = (self.grade.length().max(self.tilts[index].length()) / 0.1).smooth_step();
        let for_stairs =
            1.5 * (ground - self.lowest[index]).at_least(0.0) + 0.2 * self.leeway * tilting;
        // A runner that has stopped needs its reach again, though it may be off at any moment.
        let sprinting =
            ((speed - 2.0) / 3.0).smooth_step() * (0.3 + 0.5 * self.velocity.length()).at_most(1.0);
        let sag =
            MOST_SAG + STANDING_SAG * (1.0 - (speed / 0.5).smooth_step()) - RUNNING_SAG * sprinting;
        // A body that goes steadily down has to sink to the next tread before it has left this one.
        let descending = self.descent.max(self.downhill) * self.steadiness;
        let margin = PLACEMENT_MARGIN * (1.0 - descending);
        let deepest = (ground - settings.max_crouch * (1.0 - 0.4 * running) - for_stairs)
            .max(ground.max(placement[0] + margin - self.gap) - sag);
        // This bound drops away as the body gets going, when the probes along its way take over.
        let easing = self.leeway + (self.velocity.length() / 0.5).smooth_step();
        let stair = self.highest[index].at_most(HIGHEST_SNAP);
        let deepest = deepest.max(stair - MOST_UNDER_A_FOOT - easing);
        let under = MOST_UNDER[0] + (MOST_UNDER[1] - MOST_UNDER[0]) * self.turning;
        let deepest = self.way[index].map_or(deepest, |[tread, lowest]| {
            // A body that walks along stairs may reach down with one foot while its own way goes up.
            let is_going_up = tread > 0.05;
            // Unless it is going down, its placement may snap up a stair that it only grazes.
            let deepest = deepest.max(lowest - GRAZING_UNDER - descending);
            deepest.max(tread - under - DESCENDING_UNDER * descending * f32::from(!is_going_up))
        });
        let high = high + SWERVING_SHORTFALL * self.swerving * ((speed - 5.0) / 4.0).smooth_step();
        let (high, highest) = (high.max(deepest), (placement[1] + between(0.05, 0.03)).max(ground));
        // A body that is fast or turning follows the ground more closely, since it cannot know where it is going.
        let frequency = 6.0 + 3.0 * self.turning.max(running) + 0.45 * (speed - 1.5).at_least(0.0);
        let weight = Knot::weight_of(frequency, self.span);
        let climbing = CLIMBING_RISE * self.grade.dot(self.velocity.unit()).at_least(0.0);
        let wanted = (ground + STAIRS_RISE * self.descent).min(highest) + climbing;
        // A long body's legs may disagree on stairs. One that is shut would sink as surely as a short one hovers.
        let high = high + 0.5 * (low - high).at_least(0.0) * f32::from(self.leeway > 0.0);
        // A body that has dipped to reach a foot is not let coast on downward.
        let low = low.max(deepest - 0.02).min(high).min(highest);
        Some((ground, Knot { wanted, weight, low, high }))
    }
}

impl Pelvis {
    /// Plans the path again. A body that `is_new` has no path to go on from. `speed` is the body's over the ground.
    pub(in crate::feet) fn plan_height(
        &mut self,
        outlook: &Outlook,
        (speed, is_new): (f32, bool),
        settings: &PlanterSettings,
    ) {
        let (mut knots, now) = ([Knot::FREE; POINTS], self.lift());
        let mut ground = now.value;
        for (index, knot) in knots.iter_mut().enumerate().skip(1) {
            (ground, *knot) = outlook
                .knot(index, speed, settings)
                .unwrap_or((ground, Knot { wanted: ground, ..Knot::FREE }));
        }
        // The path is measured from the slope, so a body that brakes or turns on stairs stops rising by itself.
        let (slope, start) = (outlook.floor.gradient, outlook.moments[0].body);
        let climb = outlook.moments.map(|it| slope.dot(it.body - start));
        knots.iter_mut().zip(climb).for_each(|(knot, rise)| knot.raise(-rise));
        (self.slope, self.climb_rate) = (slope, slope.dot(outlook.velocity));
        let now = Channel { rate: now.rate - self.climb_rate, ..now };
        knots[0] = knots[1];
        // Bounds that are too near to be met gently are eased, so that they do not throw the body.
        let astray = (now.value - outlook.floor.at.y).abs() - 0.2 - outlook.leeway;
        // A walker that goes straight has seen its stairs coming, so it needs no haste.
        let steady = 10.5 + 20.0 * outlook.swerving.max(speed - 1.7);
        let most = steady.min(9.0 + 3.0 * speed + 0.8 * speed * speed)
            + (400.0 * astray).within(0.0, 60.0);
        if !is_new {
            knots[..2].copy_from_slice(&Knot::starting(now.value, now.rate * outlook.span));
            for (index, knot) in knots.iter_mut().enumerate().skip(2) {
                let coasting = now.value + now.rate * outlook.span * (index as f32 - 0.5);
                let leeway =
                    0.5 * most * outlook.span * outlook.span * (index * (index - 1)) as f32;
                (knot.low, knot.high) =
                    (knot.low.min(coasting + leeway), knot.high.max(coasting - leeway));
            }
        }
        let is_at_rest = |it: &Knot| {
            (it.wanted - now.value).abs() < 1e-5 && (it.low..=it.high + 1e-4).contains(&it.wanted)
        };
        (self.clock, self.span) = (0.0, outlook.span);
        if slope == Vector::zero() && knots.iter().all(is_at_rest) {
            let is_level = ground.abs() < 1e-5;
            return self.path = Spline([if is_level { 0.0 } else { ground }; _]);
        }
        self.path = Spline::fit(&knots);
        for index in (2..POINTS).filter(|_| !is_new) {
            let (path, most) = (&mut self.path.0, most * outlook.span * outlook.span);
            let coasting = 2.0 * path[index - 1] - path[index - 2];
            // The body rises and falls no faster than steep stairs would take it.
            let fastest = (0.6 + 0.85 * speed + 20.0 * (astray - 0.1).at_least(0.0)) * outlook.span;
            let level = path[index - 1] + climb[index - 1] - climb[index];
            let point = path[index].within(level - fastest, level + fastest);
            path[index] = point.within(coasting - most, coasting + most);
        }
    }

    /// Stops the body's rise or fall, as it lands.
    pub(in crate::feet) fn come_to_rest(&mut self) {
        let Channel { value, .. } = self.lift();
        (self.path, self.slope, self.climb_rate) = (Spline([value; _]), Vector::zero(), 0.0);
    }
}
