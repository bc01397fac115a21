//! Where a foot should land, and where it will be on its way there once its corrections are added.

use crate::{
    feet::{
        PlanterSettings,
        animated::FootPose,
        barriers::Barriers,
        channel::Channel,
        foot::{Foot, Landing, Phase, Timing, gap_between, step_window},
        forecast::Moment,
        geometry::{Vector, Yaw, capped, level},
        legs::Leg,
        steps::{LONGEST_STANCE, Steps},
    },
    math::Lane,
};

/// A landing is moved by up to this much, to centre its stance under the body, and by that much in a turn on the spot.
const MOST_CENTRING: [f32; 2] = [0.25, 0.34];
/// With all its reasons, it is never moved by more than this.
const MOST_LANDING_OFFSET: f32 = 0.7;
/// A splayed leg's is moved less, since its neighbours and its own body are in the way.
const MOST_SPLAYED_OFFSET: f32 = 0.2;
/// A foot is yawed ahead into a turn by up to so much outward, and so much inward.
const MOST_LANDING_YAW: [f32; 2] = [0.5, 0.15];
/// On a slope the feet go uphill of the body, by this times the gradient, and by no more than that. Otherwise the lower
/// leg has so far to reach that the body crouches.
const UPHILL: f32 = 0.4;
const MOST_UPHILL: f32 = 0.18;
/// A walker's go no more than this ahead for that, or it would sit back behind them.
const MOST_AHEAD: f32 = 0.12;
/// A foot that is out to the side stands no more than this above or below the body, and walks no more than that.
const MOST_ACROSS: [f32; 2] = [0.11, 0.1];

/// Where the stride wants a foot to land, before the ground has had its say.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::feet) struct Target {
    pub ball: Vector,
    pub heading: Vector,
    /// Where the animation has the ball then, and where the body is.
    pub animated: Vector,
    pub body: Vector,
    /// Whether the foot is going to stay there.
    pub is_standing: bool,
    /// How fast the offset has to change then, for the foot to be still.
    offset_rate: Vector,
    /// How much of its place is the ground's doing.
    shift: Vector,
    yaw: f32,
    most_offset: f32,
}

impl Target {
    /// `grade` is the gradient of the ground along the body's way.
    pub fn new(
        (foot, leg): (&Foot, &Leg),
        (steps, timing): (&Steps, Timing),
        (barriers, grade): (&Barriers, Vector),
        settings: &PlanterSettings,
    ) -> Self {
        let forecast = steps.forecast;
        let landing = forecast.after(timing.land);
        let pose = steps.at(&landing);
        let (animated, body) = (level(pose.toe), landing.body);
        let mut target = Self {
            ball: animated,
            heading: pose.heading,
            animated,
            body,
            most_offset: if leg.is_splayed { MOST_SPLAYED_OFFSET } else { MOST_LANDING_OFFSET },
            ..Self::default()
        };
        if timing.is_open {
            return target;
        }
        // The foot should be under the animation's in the middle of its stance, which scales and bends the stride.
        let is_standing = timing.next_lift - timing.land > LONGEST_STANCE;
        let half = if is_standing {
            0.14
        } else {
            (0.5 * (timing.next_lift - timing.land)).within(0.03, 0.35)
        };
        target.is_standing = is_standing;
        let middle = forecast.after(timing.land + half);
        let slide = steps.slide([&landing, &middle]);
        target.ball += capped(slide, MOST_CENTRING[usize::from(is_standing)]);
        target.offset_rate = slide * (-1.0 / half);
        target.yaw = leg.side
            * (leg.side * (middle.angle - landing.angle))
                .within(-MOST_LANDING_YAW[1], MOST_LANDING_YAW[0]);
        target.heading = Yaw::new(target.yaw).rotate(pose.heading);
        // Short steps leave the lower leg enough reach as they are.
        let stride =
            forecast.travel.velocity().length() * (timing.next_lift - timing.land).at_most(1.0);
        let striding = (forecast.travel.own_velocity.length() / 0.8).smooth_step()
            * ((stride - 0.3) / 0.35).smooth_step();
        let in_stride = target.ball;
        // Along a stride it is the foothold's shift that finds room, and a sidestep would only stretch the next step.
        let way = forecast.travel.velocity().unit();
        let sidestep = if is_standing { foot.sidestep } else { foot.sidestep.across(way) };
        let uphill = capped(grade * UPHILL, MOST_UPHILL);
        let most = MOST_AHEAD + (MOST_UPHILL - MOST_AHEAD) * forecast.travel.running();
        let uphill = uphill - way * (uphill.dot(way) - most).at_least(0.0);
        target.ball += uphill * striding + sidestep;
        if leg.is_erect {
            // A wide stance or track across a slope is drawn in, since the legs could not make up for it.
            let slope = forecast.travel.floor.gradient;
            let (slope, most) = if is_standing {
                (slope, MOST_ACROSS[0])
            } else {
                (slope.across(pose.heading), MOST_ACROSS[1])
            };
            let rise = slope.dot(target.ball - middle.body);
            target.ball -=
                slope * ((rise - rise.within(-most, most)) / slope.length_squared().at_least(0.01));
        }
        for barrier in barriers.each() {
            let along = target.heading.dot(barrier.normal);
            let extent =
                (along * leg.foot_length).max(-along * leg.forefoot) + settings.half_width() + 0.03;
            target.ball += barrier.normal * (extent - barrier.distance(target.ball)).at_least(0.0);
        }
        target.shift = target.ball - in_stride;
        if matches!(foot.phase, Phase::Step(_)) {
            // A foot that has little time goes only as far as it can without a jerk.
            let coasting = level(foot.ball + capped(foot.velocity, 3.0) * (0.4 * timing.land));
            if foot.step_lift == 0.0 && !steps.contact.is_down {
                target.ball = coasting;
                return target;
            }
            let most = if foot.step_lift > 0.0 { 40.0 } else { 14.0 } * timing.land * timing.land;
            let cut = capped(
                coasting + capped(target.ball - coasting, most) - target.ball,
                if is_standing { 0.8 } else { 0.3 },
            );
            target.ball += cut;
            // A whole step is not taken again for what it could not do.
            target.shift +=
                cut * f32::from(foot.step_lift > 0.0 && foot.plan.is_some_and(|it| !it.is_planar));
        }
        target
    }

    /// Moves it `outward` until it is clear of the ball and the sole of its planted `partner`, which would push it there.
    pub fn avoid(
        &mut self,
        partner: [Vector; 2],
        (outward, leg): (Vector, &Leg),
        settings: &PlanterSettings,
    ) {
        let gap = gap_between([[self.ball, self.heading * leg.foot_length], partner], outward);
        self.ball += outward * (settings.foot_width - gap).at_least(0.0);
    }

    /// The corrections with which a foot lands here, or at its planned foothold.
    pub fn landing(&self, foot: &Foot) -> Landing {
        let ball = match &foot.plan {
            Some(plan) if !plan.is_planar && !plan.is_open => level(plan.foothold.plane.at),
            _ => self.ball,
        };
        // A step that is cut short lands where it has got to, however far the animation is from there.
        let strayed = if matches!(foot.phase, Phase::Step(_)) {
            foot.corrections.offset.value.length()
        } else {
            0.0
        };
        let value = capped(ball - self.animated, self.most_offset.max(strayed));
        Landing {
            shift: self.shift + self.animated + value - self.ball,
            ball: self.animated + value,
            offset: Channel { value, rate: self.offset_rate },
            yaw: self.yaw,
        }
    }
}

/// One foot's future.
pub(in crate::feet) struct Prediction<'a> {
    pub foot: &'a Foot,
    pub steps: &'a Steps<'a>,
    pub timing: Timing,
    /// The offset with which its swing begins.
    start: Channel<Vector>,
}

/// A foot at some later time.
pub(in crate::feet) struct Predicted {
    /// The leg as the animation has it.
    pub pose: FootPose,
    /// The ball, at the height of its floor.
    pub ball: Vector,
    /// The height of the ground under it.
    pub ground: f32,
    pub tilt: Vector,
    pub yaw: Yaw,
    /// How much of the sole's animated height is taken away.
    pub pressed: f32,
    /// How far its corrections have come toward the landing's, from 0 to 1.
    pub progress: f32,
}

impl<'a> Prediction<'a> {
    pub fn new(foot: &'a Foot, steps: &'a Steps<'a>, timing: Timing) -> Self {
        let mut start = foot.corrections.offset;
        if foot.phase == Phase::Stance && timing.lift < 1.0 {
            start.value = level(foot.ball - steps.at(&steps.forecast.after(timing.lift)).toe);
        }
        start.value = capped(start.value, MOST_LANDING_OFFSET);
        Self { foot, steps, timing, start }
    }

    /// As [`at`](Self::at), until the foot goes on from the last ground that is known for it.
    #[inline]
    pub fn known_at(&self, moment: &Moment) -> Option<Predicted> {
        let is_planned = self.foot.phase != Phase::Stance || self.foot.plan.is_some();
        let end = if is_planned { self.timing.next_lift } else { self.timing.lift };
        (moment.seconds <= end).then(|| self.at(moment))
    }

    #[inline]
    pub fn at(&self, moment: &Moment) -> Predicted {
        let Self { foot, timing: Timing { lift, land, .. }, .. } = *self;
        let (seconds, corrections) = (moment.seconds, &foot.corrections);
        let is_in_stance = foot.phase == Phase::Stance && seconds <= lift;
        let (pose, span) = (self.steps.at(moment), (land - lift).at_least(1e-3));
        let (share, animated) = (((seconds - lift) / span).within(0.0, 1.0), level(pose.toe));
        let place = match (is_in_stance, seconds < land) {
            (true, _) => animated + capped(level(foot.ball) - animated, MOST_LANDING_OFFSET),
            (false, true) if matches!(foot.phase, Phase::Step(_)) => {
                let now = Channel { value: level(foot.ball), rate: level(foot.velocity) };
                let [wait, end] = step_window(foot.step_lift, foot.elapsed, land);
                let span = (end - wait).at_least(1e-3);
                now.toward(
                    Channel::still(foot.landing.ball),
                    span,
                    (seconds - wait).within(0.0, span),
                )
                .value
            }
            (false, true) => {
                animated + self.start.toward(foot.landing.offset, span, share * span).value
            }
            (false, false) => animated + capped(foot.landing.ball - animated, MOST_LANDING_OFFSET),
        };
        let ([y, ground], gradient) = match foot.plan.as_ref().filter(|_| !is_in_stance) {
            Some(plan) => (plan.heights(place, share), plan.foothold.plane.gradient),
            None => ([foot.support.plane.height(place); 2], foot.support.plane.gradient),
        };
        let progress = share.smooth_step();
        let between = |now: f32, then: f32| now + (then - now) * progress;
        let press =
            between(corrections.press.value, f32::from(matches!(foot.phase, Phase::Step(_))));
        Predicted {
            ball: Vector { y, ..place },
            tilt: corrections.tilt.value.lerp(gradient, progress),
            yaw: Yaw::new(between(corrections.yaw.value, foot.landing.yaw)),
            pressed: press * pose.clearance(foot.thickness),
            pose,
            ground,
            progress,
        }
    }
}
