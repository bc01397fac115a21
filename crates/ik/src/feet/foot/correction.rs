//! Moves a foot's corrections on by a frame. In a stance they hold the foot still. In a swing they are steered toward
//! what the landing needs, with a bounded acceleration.

use super::{Corrections, Foot, LastPose, Phase, Shape, Timing};
use crate::{
    feet::{
        animated::FootPose,
        channel::Channel,
        geometry::{Plane, Vector, capped, easing, level, tilt_onto},
        steps::LONGEST_STANCE,
        swing::descent,
        travel::Travel,
    },
    math::Lane,
};

/// A correction that is no longer wanted decays at this frequency, in radians a second.
const RELAXING: f32 = 14.0;
/// A foot comes onto its ground, or back to its planned path, at this frequency.
const SETTLING: f32 = 36.0;
/// One that has to stay down while the animation lifts it is pressed down at this frequency.
const PRESSING: f32 = 60.0;
/// A foot that has landed at speed is stopped with this acceleration, in legs a second squared.
const STOPPING: f32 = 220.0;
/// The most that a rotation or a share is accelerated, in a second squared.
const MOST_ANGULAR: f32 = 400.0;

/// When a step starts to travel and when it stops, in seconds from now. One that lifts waits until it is off the ground.
pub(in crate::feet) fn step_window(step_lift: f32, elapsed: f32, left: f32) -> [f32; 2] {
    let margin = if step_lift > 0.0 { 0.035 } else { 0.0 };
    [(margin - elapsed).at_least(0.0), left - margin]
}

impl Foot {
    /// Takes up a jump in the animation, as at a cut to another clip, so that the foot goes on as it was going.
    pub(in crate::feet) fn inertialize(
        &mut self,
        (pose, cleanup): (&FootPose, Vector),
        blend: f32,
        dt: f32,
    ) {
        let offset = &mut self.corrections.offset;
        offset.value += self.last.cleanup - cleanup;
        // A blend that only changes its lead has no jump. It is known by being far from the clip that now leads.
        if blend > 0.06 {
            return;
        }
        let jump = level(self.ball + self.velocity * dt - pose.toe) - offset.value;
        // A foot may stray this far by accelerating.
        let ordinary = 0.02 + (60.0 + 30.0 * self.velocity.length()) * dt * dt;
        // A planted foot needs this too, since the new animation may lift it in this very frame.
        if jump.length() > ordinary {
            (offset.value, offset.rate) = (offset.value + jump, level(self.velocity));
            // Both feet go on as they were, so the room between them is still known.
            let partner = core::mem::take(&mut self.room).partner;
            self.room.partner = partner;
        }
        let dropped = self.last.toe_height - pose.toe.y;
        if dropped.abs() > 0.03 + 5.0 * dt {
            // A foot that has jumped up by its toe alone has no room to go down in.
            let [heel, toe, _] = self.sole_heights(&self.shape(pose));
            self.corrections.lift.value += dropped.at_least(-heel.min(toe).at_least(0.0));
        }
        let pitched = (pose.foot.y - self.last.foot.y) / pose.foot.length().at_least(0.05);
        if pitched > 0.1 + 15.0 * dt {
            self.corrections.heel.value += pitched;
        }
    }

    /// Likewise, at a change to or from a generated walk. That takes over the foot as it is going, and a clip does not.
    pub(in crate::feet) fn change_over(
        &mut self,
        (pose, is_down): (&FootPose, bool),
        is_generated: bool,
        dt: f32,
    ) {
        let Corrections { offset, lift, heel, .. } = &mut self.corrections;
        let (value, rate) = (level(self.ball - pose.toe), level(self.velocity));
        *offset = match (is_generated, is_down) {
            (true, _) => Channel::default(),
            (false, true) => Channel { value, rate },
            // The clip's own swing carries the foot on.
            (false, false) => Channel::still(value + rate * dt),
        };
        lift.value += self.last.toe_height - pose.toe.y;
        heel.value +=
            ((pose.foot.y - self.last.foot.y) / pose.foot.length().at_least(0.05)).at_least(0.0);
        // Its offset has jumped, so the room that it had to its bounds says nothing.
        self.room = Default::default();
    }

    /// Holds a planted foot still. `yawed` is how far the ground has yawed under the stride in this frame.
    #[inline]
    pub(in crate::feet) fn hold(&mut self, pose: &FootPose, is_on_heel: bool, yawed: f32, dt: f32) {
        self.corrections.yaw.value += yawed;
        self.corrections.tilt.chase(self.support.plane.gradient, SETTLING, dt);
        let mut ball = self.ball;
        if self.coasting != Vector::zero() {
            // It may stop as suddenly as the animation does, so it keeps only that one's speed and the corrections'.
            let offset = self.corrections.offset;
            let own = level(pose.toe + offset.value - ball).length() / dt.at_least(1e-4);
            self.coasting = capped(self.coasting, own + offset.rate.length());
            self.coasting -= capped(self.coasting, STOPPING * dt);
            ball += self.coasting * dt;
        }
        if is_on_heel && self.corrections.heel.value < 1e-3 {
            ball += self.sole_of(&self.shape(pose)) - self.sole;
        }
        self.corrections.offset.value = level(ball - pose.toe);
    }

    /// Brings a planted foot down onto its ground. One that `must_bear` the body stays there as the animation lifts it.
    #[inline]
    pub(in crate::feet) fn settle(
        &mut self,
        pose: &FootPose,
        must_bear: bool,
        speed: f32,
        dt: f32,
    ) {
        /// It does so at this frequency under a body that stands, and at that under one with a `speed` of 2 or more.
        const FREQUENCIES: [f32; 2] = [60.0, 95.0];
        /// One that has been locked high above it starts down with no more than this acceleration.
        const MOST_FALL: f32 = 300.0;
        let (rest, is_pressed) = (self.rest_height(pose), !self.was_down || must_bear);
        // A foot that is well behind its hip needs its heel up.
        let behind = (pose.hip - self.ball + self.sole).dot(self.heading);
        let flat = f32::from(!self.was_down) * ((0.47 - behind) / 0.2).smooth_step();
        let reaching = if self.has_landed { 0.0 } else { self.reaching() };
        let Corrections { lift, press, freedom, heel_drop, point, .. } = &mut self.corrections;
        if self.shortfall.y > 0.015 && speed < 1.0 {
            // A slow body reaches down to a lower stair on tiptoe, wherever the foot is.
            point.chase(1.0, RELAXING, dt);
        }
        heel_drop.chase(flat, SETTLING, dt);
        freedom.chase(reaching, 2.0 * SETTLING, dt);
        let [standing, moving] = FREQUENCIES;
        let (before, mut fastest) = (lift.value, MOST_FALL * dt - lift.rate.at_most(0.0));
        lift.chase(rest, standing + (moving - standing) * (speed / 2.0).smooth_step(), dt);
        if self.has_landed {
            // A foot that has slipped off an edge may find it again at once, unless it is sliding away.
            fastest = fastest.min(1.5 + self.velocity.length() + (speed - 2.0).at_least(0.0));
        }
        (lift.value, lift.rate) =
            (lift.value.at_least(before - fastest * dt), lift.rate.at_least(-fastest));
        press.chase(f32::from(is_pressed), if is_pressed { PRESSING } else { RELAXING }, dt);
    }

    /// The freedom of a leg that is too short for its landing. Without it, the knee would snap from straight to bent.
    #[inline]
    fn reaching(&self) -> f32 {
        (1.5 * self.shortfall.y).within(0.0, 0.14)
    }

    /// Takes from a swing's rate what a bound has `pushed` back, or the foot would dart as the bound let it go.
    #[inline]
    pub(in crate::feet) fn yield_to(&mut self, pushed: Vector, dt: f32) {
        let (way, rate) = (pushed.unit(), &mut self.corrections.offset.rate);
        *rate += way * (-rate.dot(way)).within(0.0, 0.6 * pushed.length() / dt.at_least(1e-4));
    }

    /// Lets a foot slide with a clip that means it to.
    pub(in crate::feet) fn skate(&mut self, before: Channel<Vector>, dt: f32) {
        self.corrections.offset = before;
        self.corrections.offset.chase(Vector::zero(), 0.5 * RELAXING, dt);
    }

    /// Steers a swinging foot toward its landing. `speed` is the body's.
    #[inline]
    pub(in crate::feet) fn swing(&mut self, pose: &FootPose, timing: Timing, speed: f32, dt: f32) {
        /// A long swing gets rid of its old corrections in this many seconds.
        const LONGEST_STEERING: f32 = 0.4;
        let seconds = timing.land.at_most(LONGEST_STEERING);
        let (gradient, rise) = match &mut self.plan {
            Some(plan) => {
                plan.advance(timing.land, dt);
                (plan.foothold.plane.gradient, plan.rise)
            }
            None => (self.support.plane.gradient, 0.0),
        };
        // The last frame of a step under a standing body is still its own, or the foot would overshoot.
        let stands = self.step_lift > 0.0 && timing.next_lift > LONGEST_STANCE;
        let is_early =
            matches!(self.phase, Phase::Step(left) if left > 0.0 || !self.was_down || stands);
        let reaching = self.reaching();
        let Corrections {
            offset, yaw, tilt, lift, flatten, point, press, freedom, heel_drop, ..
        } = &mut self.corrections;
        let is_pressed = is_early && self.step_lift == 0.0 && !self.was_down;
        heel_drop.chase(f32::from(is_pressed), RELAXING, dt);
        let most = 42.0 + 15.0 * speed;
        if is_early {
            // A step of its own owes nothing to the animation, so it goes over the ground. It lifts before it travels.
            let mut ball = Channel { value: level(self.ball), rate: level(self.velocity) };
            let most = 2.0 * most + 2.0 * ball.rate.length() / (seconds + dt).at_least(0.03);
            let [wait, travel] = step_window(self.step_lift, self.elapsed, seconds);
            match wait > 0.0 {
                true => {
                    ball = Channel {
                        value: ball.value + ball.rate * dt,
                        rate: ball.rate * (1.0 - easing(dt, 0.02)),
                    }
                }
                false => ball.steer(Channel::still(self.landing.ball), travel, most, dt),
            }
            offset.set(ball.value - level(pose.toe), offset.value, dt);
        } else {
            // An offset that was growing as the foot lifted would go far before a cubic turned it round.
            let away = (offset.value - self.landing.offset.value).unit();
            offset.rate -= away * ((offset.rate.dot(away) - 0.3).at_least(0.0) * easing(dt, 0.035));
            offset.steer(self.landing.offset, seconds, most, dt);
            if let Some(plan) =
                self.plan.as_ref().filter(|it| self.elapsed < 0.09 && it.rise > -0.1)
            {
                // It hangs back from a riser until it has risen far enough.
                offset.rate -= self.heading * (24.0 * (plan.lack / 0.08).smooth_step() * dt);
            }
        }
        yaw.steer(Channel::still(self.landing.yaw), seconds, MOST_ANGULAR, dt);
        tilt.steer(Channel::still(gradient), seconds, 0.25 * MOST_ANGULAR, dt);
        lift.chase(0.0, 0.67 * SETTLING, dt);
        let in_flight = ((timing.land - 0.05) / 0.12).smooth_step();
        let flying = in_flight * (speed / 4.0).smooth_step().max(0.45 * point.value);
        freedom.chase(flying.max(reaching), 27.0, dt);
        flatten.chase((rise.abs() / 0.12).smooth_step(), RELAXING, dt);
        point.chase(descent(rise), RELAXING, dt);
        match is_early && self.step_lift == 0.0 {
            true => press.steer(Channel::still(1.0), seconds, MOST_ANGULAR, dt),
            false => press.chase(0.0, 1.5 * RELAXING, dt),
        }
    }

    /// Takes a share of every correction away, while the character is in the air.
    pub(in crate::feet) fn fade(&mut self, share: f32, dt: f32) {
        let Corrections {
            offset,
            yaw,
            swivel,
            tilt,
            lift,
            flatten,
            point,
            heel,
            press,
            heel_drop,
            sink,
            clearance,
            freedom,
        } = &mut self.corrections;
        [offset, tilt].into_iter().for_each(|it| it.fade(share));
        for channel in
            [yaw, swivel, flatten, point, heel, press, heel_drop, sink, clearance, freedom]
        {
            channel.fade(share);
        }
        // The guard may be holding the foot on a ledge that the body has left, so it comes down by a spring.
        lift.value = self.ball.y;
        match lift.value > 0.0 {
            true => lift.chase(0.0, SETTLING, dt),
            false => lift.fade(share),
        }
        (self.phase, self.plan) = (Phase::Swing, None);
    }

    /// Puts the ball where the corrections have it. `floor` replaces the foot's own, for a character in the air.
    #[inline]
    pub(in crate::feet) fn place(&mut self, pose: &FootPose, floor: Option<Plane>, dt: f32) {
        let ball = level(pose.toe) + self.corrections.offset.value;
        if dt > 1e-4 {
            self.velocity = level(ball - self.ball) * (1.0 / dt);
        }
        let floor = floor.map_or_else(|| self.floor(ball).value, |floor| floor.height(ball));
        self.ball = Vector { y: floor + self.corrections.lift.value, ..ball };
    }

    /// Bounds how a swinging foot has risen or fallen from the `height` that it had. In a sharp turn it may cross a
    /// slope much faster than its arch was planned for. `hip` is the height of its hip.
    #[inline]
    pub(in crate::feet) fn limit_climb(
        &mut self,
        height: f32,
        (pose, hip): (&FootPose, Channel<f32>),
        travel: &Travel,
        dt: f32,
    ) {
        /// Over stairs it starts down with no more than this acceleration, or than that in a straight run, whose plan
        /// can be trusted and whose landing must not be late.
        const MOST_PLUNGE: [f32; 2] = [140.0, 700.0];
        /// It starts up with no more than this.
        const MOST_LEAP: f32 = 220.0;
        if dt <= 1e-4 {
            return;
        }
        let wanted = (self.ball.y - height) / dt;
        let mut climb = wanted;
        if self.phase != Phase::Stance {
            climb = climb.within(-5.0 - travel.top_speed, 5.5 + 0.6 * travel.top_speed);
            climb = climb.at_most(self.climb_under_hip(height, pose, hip, dt));
            if self.plan.as_ref().is_some_and(|it| !it.is_planar) {
                let straight = travel.running() * (1.0 - travel.swerving());
                let most = MOST_PLUNGE[0] + (MOST_PLUNGE[1] - MOST_PLUNGE[0]) * straight;
                climb = climb.at_least(self.climb - most * dt).at_most(self.climb + MOST_LEAP * dt);
            }
        }
        self.climb = climb;
        self.ball.y += (climb - wanted) * dt;
        self.corrections.lift.value += (climb - wanted) * dt;
    }

    /// How fast a ball at this `height` may rise, so that its ankle stays below its hip. A runner that goes down stairs
    /// would otherwise leave a foot above that, and flip its knee.
    #[inline]
    fn climb_under_hip(&self, height: f32, pose: &FootPose, hip: Channel<f32>, dt: f32) -> f32 {
        /// The ankle stays this far below the hip, unless the animation's is nearer.
        const BELOW_HIP: f32 = 0.2;
        /// The sole is not taken nearer than this to the ground for the hip's sake.
        const ABOVE_GROUND: f32 = 0.15;
        /// The time constant with which the foot closes on either bound.
        const BRAKING: f32 = 0.03;
        /// The most that it is accelerated downward, in legs a second squared.
        const DUCKING: f32 = 300.0;
        let ankle = height + pose.ankle().y + self.corrections.heel.value * self.sole.length();
        let above = hip.value - ankle - (pose.hip.y - pose.ankle().y).at_most(BELOW_HIP);
        let below = self.underfoot.gap - ABOVE_GROUND;
        (hip.rate + above / BRAKING).max(-below / BRAKING).max(self.climb - DUCKING * dt)
    }

    /// Notes what the next frame needs to know of this one.
    #[inline]
    pub(in crate::feet) fn remember(&mut self, pose: &FootPose, shape: &Shape, cleanup: Vector) {
        (self.sole, self.heading) = (self.sole_of(shape), shape.heading);
        self.room.held_back = Vector::zero();
        let fall = (self.last.toe_height - pose.toe.y).at_least(0.0);
        self.last = LastPose { toe_height: pose.toe.y, fall, foot: pose.foot, cleanup };
    }

    #[inline]
    pub(super) fn sole_of(&self, shape: &Shape) -> Vector {
        match self.corrections.tilt.value {
            tilt if tilt == Vector::zero() => level(shape.foot),
            tilt => tilt_onto(tilt).rotate(level(shape.foot)),
        }
    }
}
