//! One foot of a generated walk, on a level floor. The planter takes it for the animation's.

use super::{Bob, Clock, Pattern};
use crate::{
    feet::{
        animated::FootPose,
        channel::Channel,
        forecast::{Forecast, Moment},
        geometry::{LEFT, UP, Vector, about, capped, easing, level},
        legs::Leg,
        space::Drift,
        steps::{Contact, NEVER},
    },
    math::Lane,
};

/// A foot steps only if that takes it farther than this.
const SHORTEST_STEP: f32 = 0.06;
/// A landing stops following the body's way over the last so many seconds of a swing.
const COMMITTING: f32 = 0.14;
/// The most by which a biped's foot is pitched as it pushes off, in radians.
const PUSH_OFF: f32 = 0.6;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Step {
    /// The toe's place on the floor, and its velocity over the ground.
    pub toe: Channel<Vector>,
    /// Where it is going to land next.
    pub landing: Vector,
    /// The share of its swing that has passed, if it is in one.
    pub swing: Option<f32>,
    /// How high that swing goes, or the next would.
    pub height: f32,
    /// The cycles until it is its turn to lift.
    pub until: f32,
    /// The angle by which its heel is up.
    pub pitch: Channel<f32>,
}

/// A step with its timetable, for one frame.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::feet) struct Planned {
    pub step: Step,
    pub contact: Contact,
    /// The leg as it stands in the input pose.
    pub home: FootPose,
    /// How far it is pitched as it pushes off.
    push_off: f32,
    bob: Bob,
}

/// The height of a swing's arc at a share of its way. It leaves the floor steeply, so as not to skim it.
fn arc(share: f32) -> f32 {
    let parabola = (4.0 * share * (1.0 - share)).at_least(0.0);
    parabola * parabola.square_root().square_root()
}

impl Step {
    pub fn carry(&mut self, drift: &Drift) {
        self.toe = Channel {
            value: level(drift.point(self.toe.value)),
            rate: level(drift.way(self.toe.rate)),
        };
        self.landing = level(drift.point(self.landing));
    }

    pub fn is_needed(&self) -> bool {
        (self.landing - self.toe.value).length() > SHORTEST_STEP
    }

    fn contact(&self, pattern: &Pattern, is_walking: bool) -> Contact {
        let ([swing, stance], cycle) = (pattern.durations(), 1.0 / pattern.cadence);
        let (lift, land) = match self.swing {
            Some(share) => (0.0, (1.0 - share) * swing),
            None => {
                let lift = (self.until * cycle).at_least(0.01);
                (lift, lift + swing)
            }
        };
        match self.swing {
            None if !self.is_needed() => {
                Contact { is_down: true, lift: NEVER, land: NEVER, next_lift: NEVER }
            }
            _ => {
                let next_lift = if is_walking { land + stance } else { NEVER };
                Contact { is_down: self.swing.is_none(), lift, land, next_lift }
            }
        }
    }

    /// Heads for where its `home` is going to be in the middle of its next stance (Raibert 1986). `partner` is where
    /// the foot across from it will be then, and `width` is the least room between the two.
    pub(super) fn aim(
        &mut self,
        (leg, home, range): (&Leg, Vector, f32),
        (pattern, forecast): (&Pattern, &Forecast),
        (partner, width): (Option<Vector>, f32),
        dt: f32,
    ) {
        let [swing, stance] = pattern.durations();
        let land = self
            .swing
            .map_or(self.until.at_least(0.0) / pattern.cadence + swing, |it| (1.0 - it) * swing);
        let home_at = |it: &Moment| it.body + it.yaw.rotate(home - forecast.now.body);
        // A biped's heel comes up, so it reaches farther back than forward.
        let lead = if leg.is_erect { 0.44 } else { 0.5 };
        let [landing, middle] = [land, land + lead * stance].map(|it| forecast.after(it));
        let ahead = capped(home_at(&middle) - home_at(&landing), range);
        let mut wanted = home_at(&landing) + ahead;
        if let Some(partner) = partner {
            // A body that goes sideways widens its stance by as much as its feet would come too near.
            let (outward, own) =
                (landing.yaw.rotate(LEFT) * leg.side, (home - forecast.now.body).x * leg.side);
            wanted += outward
                * (ahead.dot(outward).abs() - (own - 0.5 * width).at_least(0.0)).at_least(0.0);
            let (apart, is_near) =
                (wanted - partner, |it: Vector| 1.0 - (it.length() / 0.3 - 1.0).smooth_step());
            wanted += outward
                * ((width - apart.dot(outward)).at_least(0.0) * is_near(apart.across(outward)));
        }
        let share = match self.swing {
            Some(_) => easing(dt, 0.015) * (land / COMMITTING).smooth_step(),
            None => 1.0,
        };
        self.landing = self.landing.lerp(wanted, share);
    }

    /// Moves a swinging foot on by a frame.
    pub(super) fn advance(&mut self, pattern: &Pattern, speed: f32, dt: f32) {
        let (Some(share), [swing, _]) = (self.swing, pattern.durations()) else { return };
        let share = (share + dt / swing).at_most(1.0);
        // However far it has been left behind, it has the acceleration to catch up.
        let most =
            90.0 + 40.0 * speed + 12.0 * (self.landing - self.toe.value).length() / (swing * swing);
        self.toe.steer(Channel::still(self.landing), (1.0 - share) * swing, most, dt);
        self.swing = (share < 1.0).then_some(share);
    }
}

impl Planned {
    pub(super) fn new(step: Step, clock: &Clock, (leg, home): (&Leg, FootPose)) -> Self {
        let push_off = PUSH_OFF
            * (clock.stride / 1.3).smooth_step()
            * f32::from(leg.is_erect && leg.toe.is_some());
        let home = FootPose { toe: Vector { y: leg.standing[1], ..home.toe }, ..home };
        Self {
            step,
            contact: step.contact(&clock.pattern, clock.is_walking),
            home,
            push_off,
            bob: clock.bob,
        }
    }

    /// The share of its swing that has passed after so many seconds, which is negative before that.
    fn share(&self, seconds: f32) -> f32 {
        let Contact { lift, land, .. } = self.contact;
        let done = self.step.swing.unwrap_or(0.0);
        (done + (1.0 - done) * (seconds - lift) / (land - lift).at_least(1e-3)).at_most(1.0)
    }

    /// The pitch that it heads for after so many seconds. It grows before the lift, and is gone before the landing.
    pub fn pitch(&self, seconds: f32) -> f32 {
        let share = self.share(seconds);
        self.push_off * (1.0 + share / 0.6).smooth_step() * ((0.8 - share) / 0.6).smooth_step()
    }

    /// The toe's place now.
    pub fn toe(&self) -> Vector {
        self.step.toe.value
            + UP * (self.home.toe.y + self.step.height * arc(self.step.swing.unwrap_or(0.0)))
    }

    /// The leg at a later moment. `body` is where the body is now.
    pub fn at(&self, moment: &Moment, body: Vector) -> FootPose {
        let (Contact { lift, land, .. }, seconds) = (self.contact, moment.seconds);
        let (span, pose) =
            ((land - lift).at_least(1e-3), self.home.placed(body, moment.yaw, moment.body));
        let toe = self.step.toe.toward(
            Channel::still(self.step.landing),
            span,
            (seconds - lift).within(0.0, span),
        );
        let height = self.home.toe.y + self.step.height * arc(self.share(seconds));
        FootPose {
            hip: pose.hip + moment.yaw.rotate(self.bob.at(seconds)),
            toe: toe.value + UP * height,
            foot: about(UP.cross(pose.heading), self.pitch(seconds)).rotate(pose.foot),
            ..pose
        }
    }
}
