//! The plan for one swing: where the foot lands, and the arch that takes it there.

mod arch;
mod foothold;
mod prediction;
mod survey;

pub(super) use prediction::{Prediction, Target};
pub(super) use survey::{MOST_PROBES, Survey};

use super::{
    channel::Channel,
    foot::Timing,
    geometry::{Plane, Vector, level},
    probes::Patch,
    space::Drift,
    spline::{SPANS, Spline},
};
use crate::math::Lane;

/// From 0 to 1, how much a stride with this rise is one down a stair.
#[inline]
pub(super) fn descent(rise: f32) -> f32 {
    (-rise / 0.18).smooth_step()
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SwingPlan {
    /// Its plane is given at the ball of the foot.
    pub(super) foothold: Patch,
    /// The gradient of the ground on the way, with stairs taken as a slope.
    incline: Vector,
    /// Where that slope is within about this height of the foothold, it levels off into the tread.
    levelling: f32,
    /// Where the stride asked for the ball, and its heading, when the ground was surveyed.
    wanted: Vector,
    heading: Vector,
    /// Whether all the ground on the way is the foothold's plane. Then the foot may land anywhere on it.
    pub(super) is_planar: bool,
    /// Whether it ends in the air. See [`Timing::is_open`].
    is_open: bool,
    /// Whether the survey was not enough, and should be made again.
    pub(super) is_stale: bool,
    /// It is made again once the foot lands within so many seconds, since some probes may have begun under the ground.
    expiry: f32,
    /// How many surveys have been made again for that reason.
    retries: u8,
    /// How far the foothold's plane is above the last support.
    pub(super) rise: f32,
    /// The height of the ball over the [`base`](Self::base) through the swing, and that of the ground under it.
    arch: Spline,
    ground: Spline,
    /// How far the arch stays too low for a riser that is right in front of the foot.
    pub(super) lack: f32,
    /// How long the arch was meant to take, and how much of it has passed, from 0 to 1.
    seconds: f32,
    pub(super) phase: f32,
}

impl SwingPlan {
    #[inline]
    pub(super) fn carry(&mut self, drift: &Drift) {
        self.foothold.plane.carry(drift);
        self.incline = drift.gradient(self.incline);
        (self.wanted, self.heading) = (drift.point(self.wanted), drift.way(self.heading));
    }

    /// The height that the arch is measured from at a place, and how fast that changes for a foot with this velocity. On
    /// stairs it is their slope's, so a foot that goes faster or slower than was forecast still rises as they do.
    #[inline]
    fn base(&self, place: Vector, velocity: Vector) -> Channel<f32> {
        let at = self.foothold.plane.at;
        let (rise, rate) = (self.incline.dot(place - at), self.incline.dot(velocity));
        let share = if self.is_planar {
            1.0
        } else {
            rise * rise / (rise * rise + self.levelling * self.levelling)
        };
        Channel { value: at.y + rise * share, rate: rate * share * (3.0 - 2.0 * share) }
    }

    /// The plane that the ground on the way is measured from.
    #[inline]
    fn tread(&self) -> Plane {
        if self.is_planar { self.foothold.plane } else { Plane::level_at(self.foothold.plane.at) }
    }

    /// Moves on by `dt`, so as to end in so many `seconds` more. An arch is never played much faster than planned.
    #[inline]
    pub(super) fn advance(&mut self, seconds: f32, dt: f32) {
        let share = dt / (seconds + dt).at_least(1e-6);
        if self.is_open {
            return self.phase = (self.phase + dt / self.seconds).at_most(1.0);
        }
        self.phase += ((1.0 - self.phase) * share).at_most(1.6 * dt / self.seconds);
    }

    /// How far the ground has moved the foothold from where the stride asked for it.
    #[inline]
    pub(super) fn shift(&self) -> Vector {
        level(self.foothold.plane.at - self.wanted)
    }

    /// Goes straight to the end of the arch.
    pub(super) fn finish(&mut self) {
        (self.arch, self.ground) = Default::default();
    }

    /// The height of the ball over a place now, and how fast that changes for a foot with this velocity.
    #[inline]
    pub(super) fn floor(&self, place: Vector, velocity: Vector) -> Channel<f32> {
        let (base, arch) = (self.base(place, velocity), self.arch.at(self.phase * SPANS));
        Channel {
            value: base.value + arch.value,
            rate: base.rate + arch.rate * SPANS / self.seconds,
        }
    }

    /// The heights of the ball and of the ground over a place, after a share of what is left of the swing.
    #[inline]
    fn heights(&self, place: Vector, share: f32) -> [f32; 2] {
        let spans = (self.phase + (1.0 - self.phase) * share) * SPANS;
        let ground = self.tread().height(place) + self.ground.at(spans).value;
        if share >= 1.0 && !self.is_open {
            return [ground; 2];
        }
        [self.base(place, Vector::zero()).value + self.arch.at(spans).value, ground]
    }

    /// The height of the ground under the foot, if that is at this place now.
    #[inline]
    pub(super) fn ground(&self, place: Vector) -> f32 {
        self.tread().height(place) + self.ground.at(self.phase * SPANS).value
    }

    /// Whether it still suits a swing that ends at this target.
    pub(super) fn suits(&self, target: &Target, timing: Timing) -> bool {
        /// It is too late to plan again when the foot lands within so many seconds.
        const TOO_LATE: f32 = 0.05;
        /// Within so many seconds, only a foothold that is far out or unusable is given up.
        const COMMITTED: f32 = 0.15;
        /// It is never too late if a stop or a change of clip has moved the landing this far.
        const FAR_OUT: f32 = 0.4;
        let (seconds, land) = (timing.land - timing.lift, timing.land);
        if self.is_open || timing.is_open {
            let (most_yaw, last_phase) = if self.is_planar { (0.6, 0.5) } else { (0.2, 0.24) };
            let is_on_course = (target.heading - self.heading).length() < most_yaw;
            return self.is_open == timing.is_open
                && !self.is_stale
                && self.phase < last_phase
                && is_on_course;
        }
        let tolerance =
            if self.is_planar { 0.15 } else { 0.095 } + 0.4 * (land - 0.28).at_least(0.0);
        let strayed = level(target.ball - self.wanted).length()
            + 0.2 * (target.heading - self.heading).length();
        let is_on_time = ((1.0 - self.phase) * self.seconds - seconds).abs() < 0.2 * seconds + 0.02;
        let is_committed =
            land < COMMITTED && strayed < 0.15 && self.foothold.is_walkable && self.seconds > 0.2;
        land < TOO_LATE && strayed < FAR_OUT
            || is_committed
            || !self.is_stale && land > self.expiry && strayed < tolerance && is_on_time
    }
}
