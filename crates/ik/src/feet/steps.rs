//! When the animation lifts and lands one foot, and where it will have it. That comes from a gait or the generator.
//! Otherwise each step is expected to be like the last.

use super::{
    animated::FootPose,
    channel::Channel,
    forecast::{Forecast, Moment},
    gait::{FootPath, FootSample},
    generator::Planned,
    geometry::{Vector, Yaw, easing, level},
    space::Drift,
};
use crate::math::Lane;

/// Whatever is farther off than so many seconds is not going to happen.
pub(super) const NEVER: f32 = 10.0;
/// A stance that lasts longer than so many seconds is a stand, and no part of a stride.
pub(super) const LONGEST_STANCE: f32 = 2.0;
/// A blend or a layer that has a sole this much higher than the gait does has lifted the foot.
const BLENDED_LIFT: f32 = 0.07;
/// A foot that may land at any time is expected to do so in this many seconds.
const SOON: f32 = 0.17;
/// The difference between the pose's foot and the gait's is expected to halve in this many seconds.
const BLEND_HALF_LIFE: f32 = 0.12;
/// A body that is slower than this, in legs a second, is not walking.
const SLOWEST_WALK: f32 = 0.25;

/// A foot's timetable, in seconds from now.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contact {
    pub is_down: bool,
    /// This is 0 for a foot that is in the air.
    pub lift: f32,
    pub land: f32,
    pub next_lift: f32,
}

impl Contact {
    /// Whether the foot is down, and is going to stay there.
    #[inline]
    pub fn is_standing(&self) -> bool {
        self.lift > LONGEST_STANCE
    }
}

/// What has been seen of a foot that has no gait.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Cadence {
    /// The animated ankle and toe in the last frame.
    joints: [Vector; 2],
    /// The toe's velocity over the ground.
    velocity: Vector,
    is_down: bool,
    /// Seconds since it last lifted or landed.
    elapsed: f32,
    /// How long its last swing and its last stance took.
    durations: [f32; 2],
    /// It last landed so many seconds of travel ahead of its hip.
    lead: f32,
    /// How near to the floor it came in its last stance.
    lowest: f32,
}

impl Cadence {
    /// Starts with the timing of an ordinary walk.
    pub(super) fn new(pose: &FootPose, is_down: bool) -> Self {
        Self {
            joints: pose.joints(),
            is_down,
            elapsed: 0.2,
            durations: [0.42, 0.65],
            lead: 0.4,
            lowest: if is_down { 0.08 } else { 0.0 },
            ..Self::default()
        }
    }

    /// Watches the foot for a frame. `told` is the game's word on whether it is down, and `body` is the body's velocity.
    pub(super) fn watch(
        &mut self,
        (pose, clearance): (&FootPose, f32),
        told: Option<bool>,
        body: Vector,
        (drift, dt): (&Drift, f32),
    ) {
        /// A toe often pauses just after it has lifted, so no swing is taken to be shorter than this.
        const SHORTEST_SWING: f32 = 0.18;
        let before = core::mem::replace(&mut self.joints, pose.joints());
        if dt <= 1e-4 {
            return;
        }
        let [ankle, toe] =
            [0, 1].map(|it| level(self.joints[it] - drift.point(before[it])) * (1.0 / dt));
        self.velocity = self.velocity.lerp(toe, easing(dt, 0.02));
        self.elapsed += dt;
        let (speed, stillest) = (body.length(), ankle.length().min(toe.length()));
        // A foot that the body drags along the floor is down too, since it is going nowhere by itself.
        let is_dragged = clearance < 0.02 && (toe - body).length() < 0.2;
        // It is not down while it hovers, unless it has done so for longer than a swing takes.
        let overdue = (0.5 * (self.elapsed - self.durations[0])).within(0.0, 0.085);
        if self.is_down {
            self.lowest = self.lowest.min(clearance);
        }
        let is_down = told.unwrap_or(match self.is_down {
            true => is_dragged || clearance < 0.2 && stillest < 0.3 + 0.5 * speed,
            false if self.elapsed > 2.0 * self.durations[0] && is_dragged => true,
            false => {
                self.elapsed > SHORTEST_SWING
                    && clearance < self.lowest + 0.015 + overdue
                    && stillest < 0.2 + 0.3 * speed
            }
        });
        if is_down == self.is_down {
            return;
        }
        if speed > SLOWEST_WALK && (0.08..1.2).contains(&self.elapsed) {
            self.durations[usize::from(self.is_down)] = self.elapsed;
            if is_down {
                self.lead =
                    (level(pose.toe - pose.hip).dot(body) / (speed * speed)).within(0.0, 0.8);
            }
        }
        self.lowest = if is_down { clearance } else { self.lowest };
        (self.is_down, self.elapsed) = (is_down, 0.0);
    }

    /// Whether the foot keeps its place on the ground while the body goes on, or is in the air while it does.
    fn is_striding(&self, body: Vector) -> bool {
        body.length() > SLOWEST_WALK
            && (!self.is_down || (self.velocity - body).length() > SLOWEST_WALK)
    }

    fn contact(&self, body: Vector) -> Contact {
        let ([swing, stance], is_down) = (self.durations, self.is_down);
        let (lift, land) = match (self.is_striding(body), is_down) {
            (true, true) => ((stance - self.elapsed).at_least(0.03), swing),
            (true, false) => (0.0, (swing - self.elapsed).at_least(0.05)),
            (false, true) => {
                return Contact { is_down, lift: NEVER, land: NEVER, next_lift: NEVER };
            }
            (false, false) => {
                return Contact { is_down, lift: 0.0, land: 2.0 * SOON, next_lift: NEVER };
            }
        };
        Contact { is_down, lift, land: lift + land, next_lift: lift + land + stance }
    }
}

/// One leg of the animation, now and to come.
#[derive(Clone, Copy)]
pub(super) struct Steps<'a> {
    pub forecast: &'a Forecast<'a>,
    /// The present pose, with the gait's cleanup and the stride's yaw.
    pub pose: &'a FootPose,
    pub contact: Contact,
    source: Source<'a>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    /// It holds the gait's own pose for this frame, which a blend departs from.
    Gait(&'a FootPath, FootPose),
    /// It holds the sole's thickness.
    Pose(&'a Cadence, [f32; 2]),
    Generated(&'a Planned),
}

/// The timetable of a foot that has a gait. `sample` is the gait's for this frame.
#[inline]
pub(super) fn gait_contact(
    forecast: &Forecast,
    (path, sample): (&FootPath, &FootSample),
    pose: &FootPose,
) -> Contact {
    let contact = path.contact(forecast.now.cursor, forecast.pace);
    let [ours, own] = [pose, &sample.pose].map(|it| it.clearance(path.thickness));
    if !contact.is_down || ours < own + BLENDED_LIFT {
        return contact;
    }
    let is_leaving = contact.lift < 0.3_f32.min(0.5 * (contact.next_lift - contact.land));
    let (land, next_lift) = if is_leaving {
        (contact.land, contact.next_lift)
    } else {
        (SOON, contact.lift.at_least(SOON))
    };
    Contact { is_down: false, lift: 0.0, land, next_lift }
}

/// The timetable of a foot that has none.
pub(super) fn pose_contact(forecast: &Forecast, cadence: &Cadence) -> Contact {
    cadence.contact(forecast.travel.velocity())
}

impl<'a> Steps<'a> {
    pub fn new(
        forecast: &'a Forecast<'a>,
        (leg, pose, contact): (usize, &'a FootPose, Contact),
        (cadence, thickness): (&'a Cadence, [f32; 2]),
        generated: Option<&'a Planned>,
    ) -> Self {
        let now = &forecast.now;
        let without_gait = generated.map_or(Source::Pose(cadence, thickness), Source::Generated);
        let source = forecast.gait.map_or(without_gait, |gait| {
            let path = &gait.feet[leg];
            Source::Gait(
                path,
                path.at(now.cursor).pose.placed(now.trunk, forecast.facing, now.body),
            )
        });
        Self { forecast, pose, contact, source }
    }

    /// How far a blend or a layer has the toe from where the gait does.
    pub fn blend(&self) -> f32 {
        match self.source {
            Source::Gait(_, own) => (self.pose.toe - own.toe).length(),
            Source::Pose(..) | Source::Generated(_) => 0.0,
        }
    }

    /// The animated leg at a later moment.
    #[inline]
    pub fn at(&self, moment: &Moment) -> FootPose {
        let (Self { forecast, pose, .. }, body) = (*self, self.forecast.now.body);
        let later = match self.source {
            Source::Generated(planned) => return planned.at(moment, body),
            Source::Gait(path, own) => {
                let later = path.at(moment.cursor).pose.placed(moment.trunk, forecast.facing, body);
                let halves = moment.seconds / BLEND_HALF_LIFE;
                let left = 1.0 / (1.0 + halves * halves);
                FootPose {
                    hip: later.hip + pose.hip - own.hip,
                    toe: later.toe + (pose.toe - own.toe) * left,
                    foot: later.foot + (pose.foot - own.foot) * left,
                    heading: later.heading + (pose.heading - own.heading) * left,
                    roll: later.roll,
                }
            }
            Source::Pose(cadence, thickness) => {
                self.like_the_last_step(cadence, thickness, moment.seconds)
            }
        };
        later.placed(body, moment.yaw, moment.body)
    }

    /// How far the animation would slide the foot from one moment to a later one, if the clip had it down throughout.
    pub fn slide(&self, [from, to]: [&Moment; 2]) -> Vector {
        let (toe, velocity) = (self.at(from).toe, self.forecast.travel.velocity());
        let own_move = match self.source {
            Source::Generated(_) => return Vector::zero(),
            Source::Gait(..) => self.forecast.facing.rotate(to.trunk - from.trunk),
            Source::Pose(cadence, _) if cadence.is_striding(velocity) => {
                velocity * (to.seconds - from.seconds)
            }
            Source::Pose(..) => Vector::zero(),
        };
        let around = Yaw::new(to.angle - from.angle).rotate(toe - from.body);
        level(to.body + around - to.yaw.rotate(own_move) - toe)
    }

    /// With no gait, the leg after so many seconds, as the body sees it.
    fn like_the_last_step(&self, cadence: &Cadence, thickness: [f32; 2], seconds: f32) -> FootPose {
        let (pose, velocity, Contact { lift, land, .. }) =
            (*self.pose, self.forecast.travel.velocity(), self.contact);
        if !cadence.is_striding(velocity) {
            return pose;
        }
        let passed = (seconds - lift).within(0.0, land - lift);
        let aside = level(pose.toe - pose.hip).across(velocity.unit());
        let landing = level(pose.hip) + aside + velocity * (land + cadence.lead);
        let rate = if cadence.is_down { Vector::zero() } else { cadence.velocity };
        let start = Channel { value: level(pose.toe), rate };
        let toe =
            start.toward(Channel::still(landing), land - lift, passed).value - velocity * seconds;
        // The foot is expected to come down flat, and to stay no higher on its way than it has to.
        let (flat, rise) =
            ((passed / (land - lift) * 2.0).smooth_step(), thickness[1] - thickness[0]);
        let length = (pose.foot.length_squared() - rise * rise).at_least(0.0).square_root();
        FootPose {
            toe: Vector { y: pose.toe.y + (thickness[1] - pose.toe.y) * flat, ..toe },
            foot: pose.foot.lerp(Vector { y: rise, ..pose.heading * length }, flat),
            ..pose
        }
    }
}
