//! One foot's state. The foot is the animation's, plus corrections.
//!
//! ```text
//!        ankle
//!        /    \__ toe
//!   (___________o___)    the sole, with `o` at the ball of the foot
//!   ================     the floor: a plane that stands in for the clip's
//! ```
//!
//! Everything is measured at the ball of the foot, which is the point of the floor under the toe joint.

mod bounds;
mod contact;
mod correction;
mod guard;
mod heel;
mod knee;
mod support;

pub(super) use bounds::{Leash, gap_between, keep_apart, keep_behind};
pub(super) use contact::{Duty, Phase, Timing};
pub(super) use correction::step_window;
pub(super) use guard::Guard;
pub(super) use heel::{leaving, planned_heel_lift, pointed, reach};
pub(super) use knee::part_knees;
pub(super) use support::{SOLE_PROBES, SoleProbes};

use super::{
    Footstep,
    animated::FootPose,
    channel::Channel,
    geometry::{Plane, Rotation, UP, Vector, Yaw, about, level, ramp, tilt_onto},
    legs::Leg,
    probes::Patch,
    space::{Drift, Supports},
    steps::Cadence,
    swing::SwingPlan,
};
use crate::math::Lane;

/// A sole that is rolled comes down on its edge, which is about this far from its middle.
const EDGE: f32 = 0.06;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Foot {
    pub(super) phase: Phase,
    /// Whether the animation had it down in the last frame.
    pub(super) was_down: bool,
    /// The seconds since it last lifted or landed.
    pub(super) elapsed: f32,
    /// How many steps it has taken in a row while the animation stood still.
    pub(super) retries: u8,
    /// Where the animation had its ankle, and how fast it was moving that.
    pub(super) animated_ankle: Vector,
    pub(super) animated_speed: f32,
    pub(super) cadence: Cadence,
    /// The ground that it stands on, or last stood on.
    pub(super) support: Patch,
    pub(super) plan: Option<SwingPlan>,
    /// The corrections that it should land with.
    pub(super) landing: Landing,

    /// Where its ball is, and how fast that moves over the ground.
    pub(super) ball: Vector,
    pub(super) velocity: Vector,
    /// How fast its ball was rising, before the guard.
    pub(super) climb: f32,
    /// What is left of the velocity of a landing that was too fast to stop at once.
    pub(super) coasting: Vector,
    /// How far it has slid since it landed.
    pub(super) slid: f32,
    /// The level vector from the ankle to the toe, laid on the floor, and the foot's heading.
    pub(super) sole: Vector,
    pub(super) heading: Vector,
    /// The animated foot, as it was in the last frame.
    pub(super) last: LastPose,
    pub(super) corrections: Corrections,
    /// How far a foot that clings has yet to go to its place on the surface.
    pub(super) easing: Channel<Vector>,

    /// How far the foothold that it stands on was moved from its place in the stride.
    pub(super) shift: Vector,
    /// How far its next foothold has been moved sideways.
    pub(super) sidestep: Vector,
    /// How high it must lift in a step that the animation does not take.
    pub(super) step_lift: f32,
    /// The gradient of the ground along its stride, which on stairs is not that of a tread.
    pub(super) grade: Vector,
    pub(super) underfoot: support::Underfoot,
    pub(super) room: bounds::Room,

    /// The knee's axis in its parent's axes, and how far the sole is below the ankle and the toe.
    pub(super) hinge: Vector,
    pub(super) thickness: [f32; 2],
    /// The most that any clip has let its toe wander up and down while planted.
    pub(super) toe_spread: f32,
    /// How far a blend has the sole deeper in the floor than the leading clip does.
    pub(super) dip: f32,
    pub(super) is_planted: bool,
    /// Whether it has been planted at any time in this stance.
    pub(super) has_landed: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) footstep: Option<Footstep>,
    /// Where its knee was posed, from midway between its hip and its ankle.
    pub(super) knee: Vector,
    /// How far the leg left the foot short of its place.
    pub(super) shortfall: Vector,
    /// How far its ankle was raised, to keep the sole out of the ground at the ankle's limit.
    pub(super) ankle_rise: f32,
    /// The angle by which that limit keeps its heel up.
    pub(super) least_heel: f32,
    /// How far its leg was from being straight.
    pub(super) slack: f32,
}

/// What is added to the animated foot. All of it is zero where the animation is right as it is.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Corrections {
    /// The level offset of the ball.
    pub offset: Channel<Vector>,
    pub yaw: Channel<f32>,
    /// The angle by which the knee is swivelled outward.
    pub swivel: Channel<f32>,
    /// The gradient that the foot is tilted to.
    pub tilt: Channel<Vector>,
    /// How far the ball is above its support or its planned path. This takes up every sudden change in those.
    pub lift: Channel<f32>,
    /// The share of a raised toe that is let down, so as to land flat on a stair.
    pub flatten: Channel<f32>,
    /// From 0 to 1, how freely a leading foot may point its toe, so as to reach down a stair.
    pub point: Channel<f32>,
    /// The angle by which the heel is raised.
    pub heel: Channel<f32>,
    /// The share of the sole's animated height that is taken away, so as to land before the animation does.
    pub press: Channel<f32>,
    /// The share of a raised heel that is let down, so as to stand flat while the animation swings the foot.
    pub heel_drop: Channel<f32>,
    /// How far the ball is pressed into the ground.
    pub sink: Channel<f32>,
    /// How far above the ground the guard keeps the sole.
    pub clearance: Channel<f32>,
    /// From 0 to 1, how far the leg may stay short of the foot's path. See [`LegGoal`](super::posing::LegGoal).
    pub freedom: Channel<f32>,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Landing {
    /// How far the ball has been moved from its place in the stride, for the ground's sake.
    pub shift: Vector,
    pub ball: Vector,
    pub offset: Channel<Vector>,
    pub yaw: f32,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct LastPose {
    pub toe_height: f32,
    /// How far the toe came down in that frame.
    pub fall: f32,
    pub foot: Vector,
    pub cleanup: Vector,
}

/// A foot with its corrections, over a level floor at height 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    /// The rotation from the animated foot, without the tilt.
    pub rotation: Rotation,
    /// The vector from the ankle to the toe.
    pub foot: Vector,
    pub toe_height: f32,
    pub heading: Vector,
}

impl Foot {
    /// A foot that is where the animation has it.
    pub(super) fn new(leg: &Leg, pose: &FootPose, is_down: bool) -> Self {
        let ball = level(pose.toe);
        Self {
            phase: if is_down { Phase::Stance } else { Phase::Swing },
            was_down: is_down,
            cadence: Cadence::new(pose, is_down),
            support: Patch { plane: Plane::level_at(ball), ..Patch::default() },
            sole: level(pose.foot),
            heading: pose.heading,
            hinge: leg.hinge,
            thickness: leg.standing,
            ball,
            ..Self::default()
        }
    }

    /// Starts afresh as the character comes down from the air, and keeps what is left of its corrections.
    pub(super) fn come_down(
        &mut self,
        leg: &Leg,
        (pose, cleanup): (&FootPose, Vector),
        is_down: bool,
    ) {
        let Self { corrections, last, thickness, toe_spread, hinge, .. } = *self;
        *self = Self {
            corrections,
            last,
            thickness,
            toe_spread,
            hinge,
            ..Self::new(leg, pose, is_down)
        };
        self.corrections.lift.rate = 0.0;
        self.corrections.offset.value += level(last.cleanup - cleanup);
        self.ball += self.corrections.offset.value;
    }

    /// Follows the ground into this frame's upright space. `body` is the drift of the ground under the body.
    #[inline]
    pub(super) fn carry(&mut self, supports: &Supports, body: &Drift) {
        let own = supports.drift(self.support.platform);
        self.support.plane.carry(own);
        self.underfoot.carry(own);
        if let Some(plan) = &mut self.plan {
            plan.carry(supports.drift(plan.foothold.platform));
        }
        let drift = if self.phase == Phase::Stance { own } else { body };
        (self.ball, self.landing.ball) =
            (drift.point(self.ball), level(drift.point(self.landing.ball)));
        if !drift.rotates() {
            return;
        }
        let Corrections { offset, tilt, .. } = &mut self.corrections;
        let landing = &mut self.landing.offset;
        for way in [
            &mut offset.value,
            &mut offset.rate,
            &mut landing.value,
            &mut landing.rate,
            &mut self.landing.shift,
        ] {
            *way = level(drift.way(*way));
        }
        (tilt.value, self.grade) = (drift.gradient(tilt.value), drift.gradient(self.grade));
        for way in [
            &mut self.sole,
            &mut self.heading,
            &mut self.velocity,
            &mut self.shift,
            &mut self.sidestep,
        ] {
            *way = drift.way(*way);
        }
    }

    /// The height of the ball over a place, before the `lift`, and the rate at which an arch changes that.
    #[inline]
    pub(super) fn floor(&self, place: Vector) -> Channel<f32> {
        match &self.plan {
            Some(plan) if self.phase != Phase::Stance => plan.floor(place, self.velocity),
            _ => Channel {
                value: self.support.plane.height(place),
                rate: self.support.plane.gradient.dot(self.velocity),
            },
        }
    }

    /// Makes a change to what the [`floor`](Self::floor) is, without moving the foot.
    pub(super) fn rebase(&mut self, change: impl FnOnce(&mut Self)) {
        let before = self.floor(self.ball);
        change(self);
        let (after, lift) = (self.floor(self.ball), &mut self.corrections.lift);
        (lift.value, lift.rate) =
            (lift.value + before.value - after.value, lift.rate + before.rate - after.rate);
    }

    #[inline]
    pub(super) fn shape(&self, pose: &FootPose) -> Shape {
        let Corrections { offset, yaw, flatten, heel, press, heel_drop, sink, .. } =
            self.corrections;
        let (yaw, [heel_height, toe_height]) = (Yaw::new(yaw.value), pose.heights(self.thickness));
        let spare = (pose.clearance(self.thickness) - EDGE * pose.roll).at_least(0.0);
        // A foot that is far from its place is not kicked as high, or its leg would fold up under the hip.
        let astray = 0.3 * ((offset.value.length_squared() - 0.03) / 0.3).smooth_step();
        let mut shape = Shape {
            rotation: yaw.rotation(),
            foot: yaw.rotate(pose.foot),
            toe_height: pose.toe.y - (press.value + astray).within(0.0, 1.0) * spare - sink.value,
            heading: yaw.rotate(pose.heading),
        };
        // A sole that is rolled rolls further as its heel goes up.
        let (raised, size) = (
            toe_height - heel_height.at_least(EDGE * pose.roll * (1.0 + 1.5 * heel.value)),
            level(pose.foot).length().at_least(0.1),
        );
        let lowered = flatten.value * ramp(raised, 0.02);
        // A raised foot that is far ahead of its place hangs less steeply, since its knee is straighter.
        let ahead =
            (offset.value.dot(shape.heading) / 0.7).smooth_step() * (spare / 0.1).smooth_step();
        let dropped = match (heel_drop.value + 0.55 * ahead).at_most(1.0) {
            share if share > 0.0 => share * self.animated_heel_lift(pose),
            _ => 0.0,
        };
        if lowered + heel.value + dropped > 0.0 {
            // A raised toe comes down about the ankle, and then the heel goes up about the toe.
            let angle = lowered / size + heel.value - dropped;
            let pitch = about(UP.cross(shape.heading), angle);
            (shape.rotation, shape.foot) = (pitch * shape.rotation, pitch.rotate(shape.foot));
            let rise = pose.foot.y - shape.foot.y;
            shape.toe_height -= rise.within(0.0, ramp(raised, 0.004).max(lowered));
        }
        shape
    }

    /// The angle by which the animation has the heel up.
    fn animated_heel_lift(&self, pose: &FootPose) -> f32 {
        let (ahead, drop) = (pose.foot.dot(pose.heading), self.thickness[0] - self.thickness[1]);
        let flat =
            (ahead * ahead + pose.foot.y * pose.foot.y - drop * drop).at_least(0.0).square_root();
        let [flat, own] = [Vector::new(drop, 0.0, flat), Vector::new(-pose.foot.y, 0.0, ahead)];
        Yaw::between(flat, own).angle().at_least(0.0)
    }

    /// Where its ankle is, and its rotation from the animated foot's.
    #[inline]
    pub(super) fn placed(&self, shape: &Shape) -> (Vector, Rotation) {
        let (tilt, ankle) = (self.corrections.tilt.value, UP * shape.toe_height - shape.foot);
        if tilt == Vector::zero() {
            return (self.ball + ankle, shape.rotation);
        }
        let tilt = tilt_onto(tilt);
        (self.ball + tilt.rotate(ankle), tilt * shape.rotation)
    }

    /// The platforms that it stands on and is heading for.
    #[inline]
    pub(super) fn platforms(&self) -> [Option<u64>; 2] {
        [self.support.platform, self.plan.as_ref().and_then(|it| it.foothold.platform)]
    }

    /// The ground under its ankle, where it stands or last stood.
    pub(super) fn contact_point(&self) -> Vector {
        self.support.plane.at
    }

    /// Its last foothold or its next, whichever is less far ahead of a `place` or behind it, along a `heading`.
    pub(super) fn foothold_beside(&self, place: Vector, heading: Vector) -> Vector {
        let (last, apart) = (self.contact_point(), |at: Vector| (at - place).dot(heading).abs());
        let next = self.plan.as_ref().map(|it| it.foothold).filter(|it| it.is_walkable);
        next.map(|it| it.plane.at).filter(|&it| apart(it) < apart(last)).unwrap_or(last)
    }

    /// Reports a footstep if it has landed or lifted. A locked foot that has yet to come down is not planted.
    #[inline]
    pub(super) fn report_contact(&mut self, pose: &FootPose, is_grounded: bool) {
        let Corrections { lift, press, .. } = self.corrections;
        let own = if self.was_down {
            -self.dip
        } else {
            (1.0 - press.value) * pose.clearance(self.thickness)
        };
        let height = || lift.value - self.rest_height(pose) + self.shortfall.y + own;
        let is_low = || height() < if self.is_planted { 0.011 } else { 0.008 };
        let is_locked = is_grounded && self.phase == Phase::Stance;
        self.is_planted =
            is_locked && self.support.is_walkable && is_low() && !self.has_rolled_off(pose);
        // A leg that only just reaches comes and goes from the ground as the body sways, which is no footstep.
        let has_landed = self.is_planted || self.has_landed && is_locked;
        let step = if has_landed { Footstep::Landed } else { Footstep::Lifted };
        self.footstep =
            (core::mem::replace(&mut self.has_landed, has_landed) != has_landed).then_some(step);
    }
}
